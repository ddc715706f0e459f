"""How much of each record is fused, and whose records are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.reading import accounts
from mcgurk.reading.columns.presented import Presented
from mcgurk.reading.columns.tallies import answers_counted, counts_categories
from mcgurk.reading.layouts.answered import Scores, score
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.layouts.scored import Amounts, amounts_of
from mcgurk.reading.layouts.tallied import with_categories
from mcgurk.reading.options import Options
from mcgurk.reading.selection import Selection
from mcgurk.scoring.exclusion import accuracy_figures, accuracy_table, exclusion_not_run
from mcgurk.scoring.rules import RULES, counts_more_than_fusions
from mcgurk.scoring.scorer import UNSCORED, Scorer, plain
from mcgurk.scoring.syllables import written
from mcgurk.scoring.trial_types import CONGRUENT, FITTED
from mcgurk.support.arrays import Mask
from mcgurk.support.errors import listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import joined

_ONLY_FOR_ANSWERS = ("rule", "answers", "min_accuracy")
_MOST_MEANINGS_LISTED = 6


@dataclass(frozen=True)
class ScoredRecords:
    amounts: Amounts
    used: Mask
    fates: dict[str, Mask] = field(default_factory=dict)  # of the answers to fitted stimuli
    details: dict[str, Any] = field(default_factory=dict)  # for the audit
    scores: Scores | None = None  # None when the input is already scored
    of_excluded: Mask | None = None  # the records that would be used had nobody been excluded, and are not


def of_numbers(records: Records, presented: Presented, options: Options, notes: list[Note]) -> ScoredRecords:
    if records.layout == "trials" and options.min_accuracy:
        notes.append(exclusion_not_run("scored"))
    if idle := [name for name in options.changed() if name in _ONLY_FOR_ANSWERS]:
        notes.append(_scoring_options_idle(idle))
    if counts_more_than_fusions(options.rule):
        notes.append(_rule_taken_on_trust(options.rule))
    amounts = with_categories(amounts_of(records, options), records, options, notes)
    answered = ~np.isnan(amounts.fused)
    if amounts.trials is not None:
        answered &= amounts.trials > 0
    return ScoredRecords(amounts, answered & presented.where(FITTED))


@note(CAUTION)
def _rule_taken_on_trust(rule: str) -> str:
    return (
        f"The results take these scores to count {RULES[rule][0]}, as {option('rule', rule)} says. The data cannot "
        "confirm it, so check that they were scored in that way."
    )


@note(INFO)
def _scoring_options_idle(options: Sequence[str]) -> str:
    named = " and ".join(map(option, options))
    return f"These data are already scored, so {named} changed no score and excluded nobody."


def of_answers(
    selection: Selection,
    records: Records,
    presented: Presented,
    scorer: Scorer,
    options: Options,
    notes: list[Note],
) -> ScoredRecords:
    scores = score(records, presented, scorer)
    kept = np.ones(len(records), bool)
    details: dict[str, Any] = {}
    checks = presented.where(CONGRUENT) & scores.scored
    if checks.any() and (not scorer.coded or scores.share("auditory", rows=checks).any()):
        kept, details = _exclude(records, scores, checks, options.min_accuracy, notes)
    elif options.min_accuracy:
        notes.append(
            exclusion_not_run("codes" if checks.any() else _why_no_checks(selection, presented, options))
        )
    answered = presented.where(FITTED) & scores.scored
    used = answered & kept
    details |= accounts.answer_tables(records, presented, scores, used, kept, notes)
    if counts_more_than_fusions(options.rule):
        details["fusion_category"] = RULES["fusion"][0]
    fates = {"excluded": ~kept, "used": used, "unscored": scores.category.test(UNSCORED.__eq__)}
    amounts = scores.amounts(scorer)
    if counts_categories(records.roles):
        columns = [
            name for name, each in answers_counted(records.roles).items() if each in scorer.fused_categories
        ]
        amounts = replace(
            amounts, description=f"Counted as fused: {listing(columns) or 'no column'} (rule {options.rule})."
        )
    if scorer.table:
        details["reclassified"] = _reclassified(details["answers"], scorer)
        amounts = replace(amounts, description=amounts.description + _as_sentence(details["reclassified"]))
    return ScoredRecords(amounts, used, fates, details, scores, answered & ~kept)


def _reclassified(answers: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    """Those of the user's table that were given on some trial, the commonest first."""
    meanings = {
        answer: each if isinstance(each, str) else written(each) for answer, each in scorer.table.items()
    }
    spelled = answers["answer"].map(plain)
    given = answers.assign(answer=spelled, meaning=spelled.map(meanings)).dropna(subset="meaning")
    table = given.groupby(["answer", "meaning"], as_index=False)["count"].sum()
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def _as_sentence(reclassified: pd.DataFrame) -> str:
    clauses = [f"'{answer}' as {meaning}" for answer, meaning, _ in reclassified.to_numpy().tolist()]
    if len(clauses) > _MOST_MEANINGS_LISTED:
        clauses[_MOST_MEANINGS_LISTED:] = [
            f"{len(clauses) - _MOST_MEANINGS_LISTED:,} more as their table says"
        ]
    return f" Before that, these answers were reclassified: {joined(clauses)}." if clauses else ""


def _exclude(
    records: Records, scores: Scores, checks: Mask, least: float, notes: list[Note]
) -> tuple[Mask, dict[str, Any]]:
    """The records of the people who are kept, and the figures on accuracy."""
    person = records.person.compact()
    rows = np.flatnonzero(checks)
    checked = person[rows]
    correct = np.bincount(checked.codes, scores.trials_of("auditory", rows=rows), len(person.values))
    trials = np.bincount(checked.codes, scores.times_at(rows), len(person.values)).round().astype(np.intp)
    accuracy = accuracy_table(person.values, correct, trials, least)
    kept = ~accuracy.excluded.to_numpy()[person.codes]
    fusions = float(scores.trials_of("fusion", rows=rows[kept[rows]]).sum())
    return kept, accuracy_figures(accuracy, least, fusions, notes)


def _why_no_checks(selection: Selection, presented: Presented, options: Options) -> str:
    if not any(pair.auditory for pair in presented.pairs):
        return "no_syllables"
    if not options.where:
        return "none"
    if selection.filtered_congruent() and CONGRUENT not in presented.use.present():
        return "filtered"
    return "none_before_filter"

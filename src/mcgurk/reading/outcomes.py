"""How much of each record is fused, and whose records are kept."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcgurk.reading import accounts
from mcgurk.reading.columns.presented import CONGRUENT, FITTED, Presented
from mcgurk.reading.layouts.answered import Scores, score
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.layouts.scored import Amounts, amounts_of
from mcgurk.reading.options import Options
from mcgurk.reading.selection import Selection
from mcgurk.scoring.exclusion import accuracy_table
from mcgurk.scoring.scorer import UNSCORED, Scorer
from mcgurk.support.arrays import Mask
from mcgurk.support.errors import DataError

_NO_EXCLUSION = "Exclusion on congruent accuracy could not run, because {}."


@dataclass(frozen=True)
class Scoring:
    amounts: Amounts
    used: Mask
    fates: dict[str, Mask] = field(default_factory=dict)  # why a fitted stimulus's answer is not used
    details: dict[str, Any] = field(default_factory=dict)  # for the audit
    scores: Scores | None = None  # None when the input is already scored


def of_numbers(records: Records, presented: Presented, options: Options, notes: list[str]) -> Scoring:
    if records.layout == "trials" and options.min_accuracy:
        notes.append(_NO_EXCLUSION.format("the trials are already scored"))
    if idle := [f"--{name}" for name in options.changed() if name in ("rule", "answers", "min_accuracy")]:
        named = " and ".join(idle).replace("_", "-")
        notes.append(f"These data are already scored, so {named} changed no score and excluded nobody.")
    amounts = amounts_of(records, options)
    answered = ~np.isnan(amounts.fused) & (True if amounts.trials is None else amounts.trials > 0)
    return Scoring(amounts, answered & presented.where(FITTED))


def of_answers(
    selection: Selection,
    records: Records,
    presented: Presented,
    scorer: Scorer,
    options: Options,
    notes: list[str],
) -> Scoring:
    scores = score(records, presented, scorer)
    kept, details = np.ones(len(records), bool), dict[str, Any]()
    checks = presented.where(CONGRUENT) & scores.scored
    if checks.any() and (not scorer.coded or scores.share("auditory", rows=checks).any()):
        kept, details = _exclude(records, scores, checks, options.min_accuracy, notes)
    elif options.min_accuracy:
        notes.append(_NO_EXCLUSION.format(_why_not(selection, presented, options, coded=bool(checks.any()))))
    used = presented.where(FITTED) & kept & scores.scored
    details |= accounts.answer_tables(records, presented, scores, used, kept, notes)
    fates = {"excluded": ~kept, "unscored": scores.category.test(UNSCORED.__eq__)}
    return Scoring(scores.amounts(scorer), used, fates, details, scores)


def _exclude(
    records: Records, scores: Scores, checks: Mask, least: float, notes: list[str]
) -> tuple[Mask, dict[str, Any]]:
    """The records of the people who are kept, and the figures on accuracy."""
    person = records.person.compact()
    correct = np.bincount(person.codes[checks], scores.share("auditory", rows=checks), len(person.values))
    accuracy = accuracy_table(person.values, correct, person[checks].counts, least)
    kept = ~accuracy.excluded.to_numpy()[person.codes]
    if not kept.any():
        raise DataError(
            f"Everyone is excluded: the best accuracy on congruent trials is {accuracy.accuracy.max():.0%}. "
            "Check the answer and syllable columns, or lower --min-accuracy.",
            "min_accuracy",
        )
    return kept, accounts.accuracy_figures(
        accuracy, float(scores.share("fusion", rows=checks & kept).sum()), notes
    )


def _why_not(selection: Selection, presented: Presented, options: Options, *, coded: bool) -> str:
    if coded:
        return "the answers are codes. Give each code's syllable with --answers"
    if not any(pair.auditory for pair in presented.pairs):
        return "the stimuli's syllables are not known. Give them in a --stimuli table"
    if options.where and selection.filtered_congruent() and CONGRUENT not in presented.use.present():
        return "--where removed the congruent trials. Keep them in the filter: they are never fitted"
    return "there are no answered congruent trials" + " (--where removed none)" * bool(options.where)

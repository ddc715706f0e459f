"""How much of each record is fused, and whose records are kept."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcgurk.reading import accounts
from mcgurk.reading.counts import Amounts, amounts_of
from mcgurk.reading.design import CONGRUENT, FITTED, Design
from mcgurk.reading.options import Options
from mcgurk.reading.records import Records
from mcgurk.reading.selection import Selection
from mcgurk.reading.table import Flags
from mcgurk.reading.trials import Scores, score
from mcgurk.scoring.answers import UNSCORED, Scorer
from mcgurk.scoring.exclusion import accuracy_table
from mcgurk.support.errors import DataError

_NO_EXCLUSION = "Exclusion on congruent accuracy could not run, because {}."


@dataclass(frozen=True)
class Outcomes:
    amounts: Amounts
    used: Flags
    fates: dict[str, Flags] = field(default_factory=dict)  # why a fitted stimulus's answer is not used
    details: dict[str, Any] = field(default_factory=dict)  # for the audit
    scores: Scores | None = None  # None when the input is already scored


def of_numbers(records: Records, design: Design, options: Options, notes: list[str]) -> Outcomes:
    if records.layout == "trials" and options.min_accuracy:
        notes.append(_NO_EXCLUSION.format("the trials are already scored"))
    if idle := [f"--{name}" for name in options.changed() if name in ("rule", "answers", "min_accuracy")]:
        named = " and ".join(idle).replace("_", "-")
        notes.append(f"These data are already scored, so {named} changed no score and excluded nobody.")
    amounts = amounts_of(records, options)
    answered = ~np.isnan(amounts.fused) & (True if amounts.trials is None else amounts.trials > 0)
    return Outcomes(amounts, answered & design.where(FITTED))


def of_answers(
    selection: Selection, records: Records, design: Design, scorer: Scorer, options: Options, notes: list[str]
) -> Outcomes:
    scores = score(records, design, scorer)
    kept, details = np.ones(len(records), bool), dict[str, Any]()
    checks = design.where(CONGRUENT) & scores.scored
    if checks.any() and (not scorer.coded or scores.share("auditory", rows=checks).any()):
        kept, details = _exclude(records, scores, checks, options.min_accuracy, notes)
    elif options.min_accuracy:
        notes.append(_NO_EXCLUSION.format(_why_not(selection, design, options, coded=bool(checks.any()))))
    used = design.where(FITTED) & kept & scores.scored
    details |= accounts.answer_tables(records, design, scores, used, kept, notes)
    fates = {"excluded": ~kept, "unscored": scores.category.test(UNSCORED.__eq__)}
    return Outcomes(scores.amounts(scorer), used, fates, details, scores)


def _exclude(
    records: Records, scores: Scores, checks: Flags, least: float, notes: list[str]
) -> tuple[Flags, dict[str, Any]]:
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


def _why_not(selection: Selection, design: Design, options: Options, *, coded: bool) -> str:
    if coded:
        return "the answers are codes. Give each code's syllable with --answers"
    if not any(pair.auditory for pair in design.pairs):
        return "the stimuli's syllables are not known. Give them in a --stimuli table"
    if options.where and selection.filtered_congruent() and CONGRUENT not in design.use.present():
        return "--where removed the congruent trials. Keep them in the filter: they are never fitted"
    return "there are no answered congruent trials" + " (--where removed none)" * bool(options.where)

"""Excluding people on their accuracy with congruent syllables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import joined

# Keeps a person who is exactly at the limit, whatever the rounding of thirds.
_MARGIN = 1e-9


def falls_short(accuracy: Array, least: float) -> Mask:
    return accuracy < least - _MARGIN


def accuracy_table(
    people: Sequence[str], correct: NDArray[Any], trials: Indices, least: float
) -> pd.DataFrame:
    """A row for each person. Nobody is excluded without an answered congruent trial."""
    accuracy = correct / np.where(trials > 0, trials, np.nan)
    excluded = falls_short(accuracy, least)
    if excluded.all():
        raise DataError(
            f"Everyone is excluded: the best accuracy on congruent trials is {accuracy.max():.0%}. "
            f"Check the answer and syllable columns, or lower {option('min_accuracy')}.",
            "min_accuracy",
        )
    reason = np.where(trials > 0, "", "no answered congruent trial, so not checked")
    return pd.DataFrame(
        {
            "participant": people,
            "trials": trials,
            "accuracy": accuracy,
            "excluded": excluded,
            "reason": np.where(excluded, reason_for(least), reason),
        }
    )


def accuracy_figures(
    accuracy: pd.DataFrame, least: float, fusions: float, notes: list[Note]
) -> dict[str, Any]:
    """The audit's attributes on accuracy. `fusions` are those on the congruent trials of the people kept."""
    # The excluded come first. Length before letters puts p2 before p10, at little cost for many people.
    people = accuracy.participant.tolist()
    keys = list(zip((~accuracy.excluded).tolist(), map(len, people), people, strict=True))
    accuracy = accuracy.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)
    excluded = tuple(accuracy.participant[accuracy.excluded])
    if excluded:
        notes.append(people_excluded(excluded, len(accuracy), least))
    if unchecked := tuple(accuracy.participant[accuracy.trials == 0]):
        notes.append(_people_unchecked(unchecked))
    kept = accuracy[~accuracy.excluded]
    return {
        "accuracy": accuracy,
        "excluded": excluded,
        "congruent_trials": int(kept.trials.sum()),
        "congruent_fusions": round(fusions, 2),
        "accuracy_mean": float(kept.accuracy.mean()),
        "accuracy_sem": float(kept.accuracy.sem()),
        "accuracy_range": (float(kept.accuracy.min()), float(kept.accuracy.max())),
    }


def reason_for(least: float) -> str:
    return f"congruent accuracy below {100 * least:.4g}%"


def in_groups(by_group: Mapping[str, tuple[int, int]]) -> str:
    """Such as: 14 of 24 in group 'A' and 0 of 24 in group 'B'."""
    return joined([f"{lost:,} of {tested:,} in {group}" for group, (lost, tested) in by_group.items()])


@note(INFO)
def people_excluded(
    participants: Sequence[str], tested: int, least: float, by_group: Mapping[str, tuple[int, int]] = {}
) -> str:
    groups = f" That is {in_groups(by_group)}." if by_group else ""
    return (
        f"{len(participants):,} of {tested:,} people {'is' if len(participants) == 1 else 'are'} excluded for "
        f"{reason_for(least)}: {listing(participants)}.{groups} {option('min_accuracy')} sets the limit."
    )


@note(INFO)
def _people_unchecked(participants: Sequence[str]) -> str:
    verb = "is" if len(participants) == 1 else "are"
    return f"{listing(participants)} answered no congruent trial, and {verb} kept unchecked."


@note(INFO)
def exclusion_not_run(cause: str) -> str:
    because = {
        "scored": "the trials are already scored",
        "codes": f"the answers are codes. Give each code's syllable with {option('answers')}",
        "no_syllables": f"the stimuli's syllables are not known. Give them in a {option('stimuli')} table",
        "filtered": f"{option('where')} removed the congruent trials. Keep them in the filter: they are never fitted",
        "none_before_filter": f"there are no answered congruent trials ({option('where')} removed none)",
        "none": "there are no answered congruent trials",
    }
    return f"Exclusion on congruent accuracy could not run, because {because[cause]}."

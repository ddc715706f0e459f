"""Sums over a Dataset's `controls` that had the sound alone or the face alone."""

from collections.abc import Sequence

import pandas as pd

from mcgurk.data.cells import ANSWERS
from mcgurk.data.labels import labelled

# In `Dataset.controls`, this keeps a condition's column apart from the table's own, whatever it is called.
LEVEL_OF = "level of "
# Participant variables that the unisensory trials give, to whoever names them.
SENSE_VARIABLES = ("auditory_accuracy", "visual_accuracy", "mishearing")


def one_sense_counts(controls: pd.DataFrame, conditions: Sequence[str] = ()) -> pd.DataFrame:
    """The unisensory rows, with the `correct` among `scored` trials, and the trials `of_fitted` sounds."""
    labels = ["participant", "modality", "sound", *(LEVEL_OF + name for name in conditions)]
    alone = controls.reindex(columns=[*labels, *ANSWERS, "fused", "trials"])
    alone = alone[alone["modality"] != "congruent"]
    correct = alone["auditory"].where(alone["modality"] == "auditory", alone["visual"])
    trials = alone["trials"]
    return alone.assign(
        correct=correct,
        scored=trials.where(correct.notna()),
        of_fitted=trials.where(alone["fused"].notna()),
    )


def unisensory_table(controls: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    levels = [LEVEL_OF + name for name in conditions]
    keys = ["participant", "modality", *levels]
    groups = one_sense_counts(controls, conditions).groupby(keys, sort=False, observed=True)
    sums = groups.sum(min_count=1, numeric_only=True).reset_index()
    table = sums[["participant", "modality", "trials"]].assign(
        accuracy=sums["correct"] / sums["scored"], fusion=sums["fusion"] / sums["trials"]
    )
    return labelled(sums[levels].set_axis(list(conditions), axis="columns"), table, after=2)


def sense_table(controls: pd.DataFrame, participants: Sequence[str]) -> pd.DataFrame:
    counts = one_sense_counts(controls)
    heard, seen = (
        counts[counts["modality"] == modality].groupby("participant").sum(min_count=1, numeric_only=True)
        for modality in ("auditory", "visual")
    )
    shares = [
        heard["correct"] / heard["scored"],
        seen["correct"] / seen["scored"],
        heard["fused"] / heard["of_fitted"],
    ]
    table = pd.DataFrame(dict(zip(SENSE_VARIABLES, shares, strict=True)))
    return table.reindex(list(participants)).dropna(axis="columns", how="all")

"""The data before any model: means, spreads and ranges."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.clips import barely_differ, clip_names, fusion_range
from mcgurk.data.dataset import Dataset
from mcgurk.data.variables import as_variable
from mcgurk.model.fitting import require_dataset
from mcgurk.support.arrays import Array
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import mean_and_sem
from mcgurk.support.wording import percent


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Descriptives(Analysis):
    """All rates are proportions.

    summary: measure ("fusion by participant", "fusion by stimulus", and "congruent accuracy" of the people
        kept, when known), n, mean, sem, sd, min, max.
    participants: participant, stimuli (how many seen), mean, sem (across stimuli), all_or_none.
    stimuli: stimulus, participants (how many saw it), mean, sem, sd, min, max (across participants).
    categories: variable, category, stimuli, participants, mean, sem (across participants): fusion for each
        level of each categorical or two-valued stimulus variable. Empty when there is none.
    all_or_none, never_fused, always_fused: numbers of people; the first have only rates of 0 and 1.
    congruent_fusions, congruent_trials: fusion answers among the answered congruent trials, or None.
    """

    title = "Descriptives"

    summary: pd.DataFrame
    participants: pd.DataFrame
    stimuli: pd.DataFrame
    categories: pd.DataFrame
    all_or_none: int
    never_fused: int
    always_fused: int
    congruent_fusions: float | None = None
    congruent_trials: float | None = None

    def body(self) -> list[Block]:
        blocks: list[Block] = [
            self.summary,
            f"All-or-none responders: {self.all_or_none:,} of {len(self.participants):,}, of whom "
            f"{self.never_fused:,} never fused and {self.always_fused:,} always did.",
        ]
        if self.congruent_trials:
            blocks.append(
                f"Fusion answers on congruent trials: {self.congruent_fusions:g} of "
                f"{self.congruent_trials:,.0f}."
            )
        return blocks + [table for table in (self.stimuli, self.categories) if len(table)]


def describe(data: Dataset) -> Descriptives:
    """Mean fusion of each person, stimulus and stimulus category.

    Parameters
    ----------
    data : Dataset
        Each person's answers to a stimulus are added up over any conditions.

    Returns
    -------
    Descriptives

    Examples
    --------
    >>> mcgurk.describe(mcgurk.example_data()).summary
    """
    require_dataset(data)
    rates, observed = data.rates, data.observed
    person_mean, person_sem = mean_and_sem(rates, 1)
    all_or_none = ~((rates > 0) & (rates < 1)).any(axis=1)
    stimuli = _spread(rates).rename(columns={"n": "participants"})
    stimuli.insert(0, "stimulus", data.stimulus_ids)
    measures = {"fusion by participant": person_mean, "fusion by stimulus": stimuli["mean"].to_numpy()}
    congruent = _congruent_counts(data)
    if len(congruent):
        measures["congruent accuracy"] = (congruent["auditory"] / congruent["trials"]).to_numpy(float)
    summary = pd.concat([_spread(values[:, None]) for values in measures.values()], ignore_index=True)
    summary.insert(0, "measure", list(measures))
    return Descriptives(
        estimator=None,
        simulated=data.simulated,
        notes=tuple(_notes(data)),
        summary=summary,
        participants=pd.DataFrame(
            {
                "participant": data.participant_ids,
                "stimuli": observed.sum(axis=1),
                "mean": person_mean,
                "sem": person_sem,
                "all_or_none": all_or_none,
            }
        ),
        stimuli=stimuli,
        categories=_categories(data),
        all_or_none=int(all_or_none.sum()),
        never_fused=int((person_mean == 0).sum()),
        always_fused=int((person_mean == 1).sum()),
        congruent_fusions=round(float(congruent["fusion"].sum()), 2) if len(congruent) else None,
        congruent_trials=round(congruent["trials"].sum()) if len(congruent) else None,
    )


def _congruent_counts(data: Dataset) -> pd.DataFrame:
    """For each participant who answered congruent trials: auditory (which is correct), fusion and trials."""
    counts = ["auditory", "fusion", "trials"]
    controls = data.controls.reindex(columns=["participant", "modality", *counts])
    chosen = (controls["modality"] == "congruent") & controls["participant"].isin(data.participant_ids)
    chosen &= controls["auditory"].notna()  # codes tell only the fusions
    return controls[chosen].groupby("participant", observed=True)[counts].sum().query("trials > 0")


def _notes(data: Dataset) -> Iterator[Note]:
    if not data.observed.all():
        yield cells_not_tested(int((~data.observed).sum()), data.observed.size)
    if data.trials is not None and data.trials.max() <= 1:
        yield single_trials()
    if len(data.participant_ids) > 1 and len(set(clip_names(data))) > 1 and barely_differ(data):
        yield stimuli_barely_differ(*fusion_range(data), pooled=bool(data.conditions))


def _spread(columns: Array) -> pd.DataFrame:
    count = (~np.isnan(columns)).sum(axis=0)
    mean, sem = mean_and_sem(columns, 0)
    low, high = np.nanmin(columns, axis=0), np.nanmax(columns, axis=0)
    return pd.DataFrame(
        {"n": count, "mean": mean, "sem": sem, "sd": sem * np.sqrt(count), "min": low, "max": high}
    )


def _categories(data: Dataset) -> pd.DataFrame:
    rows = []
    for name, column in data.stimulus_variables.items():
        variable = as_variable(column)
        levels = variable.dropna().unique()
        numeric = pd.api.types.is_numeric_dtype(variable)
        if len(levels) < 2 or (len(levels) > 2 and (numeric or len(levels) == len(variable))):
            continue
        for level in levels.sort_values() if not numeric else np.sort(levels):
            rates = data.rates[:, (variable == level).to_numpy()]
            rates = rates[~np.isnan(rates).all(axis=1)]
            mean, sem = mean_and_sem(np.nanmean(rates, axis=1), 0)
            label = f"{level:g}" if numeric else level
            rows.append((name, label, rates.shape[1], len(rates), float(mean), float(sem)))
    return pd.DataFrame(rows, columns=["variable", "category", "stimuli", "participants", "mean", "sem"])


@note(INFO)
def cells_not_tested(empty: int, cells: int) -> str:
    return (
        f"{empty:,} of {cells:,} participant × stimulus cells are empty, so the raw means cover different stimuli "
        "and different people. Where the model can be fitted, compare thresholds and disparities instead."
    )


@note(INFO)
def single_trials() -> str:
    return "Every cell has a single trial, so all-or-none responding says nothing about the people."


@note(CAUTION)
def stimuli_barely_differ(weakest: float, strongest: float, pooled: bool) -> str:
    mean = "each clip's mean fusion over all conditions" if pooled else "their mean fusion"
    return (
        f"The stimuli barely differ: {mean} runs only from {percent(weakest)} to {percent(strongest)}. "
        "Noise is the slope of a person's curve from weak to strong stimuli, so these data say little about it. "
        "Weaker and stronger stimuli would help."
    )

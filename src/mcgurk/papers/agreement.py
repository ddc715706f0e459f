"""Two studies on the stimuli that they share: whether they agree, and how to put one on the other's scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.model.fitted import Fit, require_fits
from mcgurk.support.errors import NotEstimableError, listing
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import pearson, spearman

_TRUSTED_STIMULI, _TRUSTED_CORRELATION = 5, 0.8


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Agreement(Analysis):
    """stimuli: stimulus, first_disparity, second_disparity (on their own scales), first_fusion,
        second_fusion.

    summary: measure ("disparity", "mean fusion"), n, spearman, p_value (two-sided), pearson.
    """

    title = "Agreement of two studies"

    summary: pd.DataFrame
    stimuli: pd.DataFrame

    def body(self) -> list[Block]:
        return [self.summary, self.stimuli]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Link(Analysis):
    """Thresholds and disparities become intercept + slope × value, and noise becomes slope × value.

    participants, stimuli: the fit's tables on the new scale.
    anchors: stimulus, linked, onto, difference: the shared stimuli's disparities.
    """

    title = "Linked to the other study's scale"

    slope: float
    intercept: float
    participants: pd.DataFrame
    stimuli: pd.DataFrame
    anchors: pd.DataFrame

    @property
    def disparities(self) -> dict[str, float]:
        """On the new scale, as a calibration takes them."""
        return self.stimuli.set_index("stimulus")["disparity"].to_dict()

    def body(self) -> list[Block]:
        return [f"New value = {self.intercept:.3f} + {self.slope:.3f} × old value.", self.anchors]


def agreement(first: Fit, second: Fit) -> Agreement:
    """Rank correlations over the stimuli that have the same name in both studies."""
    shared = _shared(first, second, 3)
    rows = []
    for measure, column in [("disparity", "disparity"), ("mean fusion", "fusion")]:
        pair = shared[f"first_{column}"].to_numpy(), shared[f"second_{column}"].to_numpy()
        rows.append((measure, len(shared), *spearman(*pair), pearson(*pair)))
    notes = []
    if fixed := [
        name for name in shared["stimulus"] if name in first.calibration or name in second.calibration
    ]:
        rows.pop(0)
        notes.append(
            f"A calibration fixed the disparities of {listing(fixed)}, so they are not the studies' own and "
            "only mean fusion is compared. Fit both without --calibration to compare disparities."
        )
    if len(shared) < _TRUSTED_STIMULI:
        notes.append(
            f"With {len(shared)} shared stimuli, even the same order in both studies could be chance. A "
            f"test takes at least {_TRUSTED_STIMULI}."
        )
    summary = pd.DataFrame(rows, columns=["measure", "n", "spearman", "p_value", "pearson"])
    if summary["spearman"].isna().all():
        raise NotEstimableError(
            "The shared stimuli do not differ in one of the studies, so they have no order."
        )
    return Agreement(
        estimator=" and ".join(dict.fromkeys([first.method, second.method])),
        simulated=first.data.simulated or second.data.simulated,
        notes=tuple(notes),
        summary=summary,
        stimuli=shared,
    )


def link(fit: Fit, onto: Fit) -> Link:
    """Shifts and stretches `fit` to give the shared disparities the mean and SD that they have in `onto`."""
    shared = _shared(fit, onto, 2)
    old, new = shared["first_disparity"].to_numpy(), shared["second_disparity"].to_numpy()
    correlation = pearson(old, new)
    if not correlation > 0:
        raise NotEstimableError(
            "The two scales cannot be linked: the shared stimuli have equal disparities in one study, or "
            "opposite orders in the two. Check that the same names mean the same stimuli."
        )
    slope = float(new.std() / old.std())
    intercept = float(new.mean() - slope * old.mean())

    def rescaled(table: pd.DataFrame) -> pd.DataFrame:
        for parameter, shift in [("threshold", intercept), ("disparity", intercept), ("noise", 0.0)]:
            for column in table.columns.intersection([parameter, f"{parameter}_low", f"{parameter}_high"]):
                table[column] = shift + slope * table[column]
        return table

    notes = []
    if len(shared) < _TRUSTED_STIMULI or correlation < _TRUSTED_CORRELATION:
        notes.append(
            f"The link rests on {len(shared)} stimuli whose disparities correlate at {correlation:.2f}, and "
            "its error moves everyone together. To compare the two samples, fit them as one study."
        )
    linked = intercept + slope * old
    return Link(
        estimator=fit.method,
        simulated=fit.data.simulated or onto.data.simulated,
        notes=tuple(notes),
        slope=slope,
        intercept=intercept,
        participants=rescaled(fit.participants),
        stimuli=rescaled(fit.stimuli),
        anchors=shared[["stimulus"]].assign(linked=linked, onto=new, difference=linked - new),
    )


def _shared(first: Fit, second: Fit, least: int) -> pd.DataFrame:
    require_fits(first, second)
    left, right = (
        pd.DataFrame(
            {
                "stimulus": fit.data.stimulus_ids,
                f"{name}_disparity": fit.disparity,
                f"{name}_fusion": np.nanmean(fit.data.rates, axis=0),
            }
        )
        for name, fit in [("first", first), ("second", second)]
    )
    shared = left.merge(right, on="stimulus")
    if len(shared) < least:
        raise NotEstimableError(
            f"The studies share {len(shared)} of their stimuli, and this takes at least {least}. Stimuli "
            f"are matched by name: one has {listing(first.data.stimulus_ids, 4)}, the other "
            f"{listing(second.data.stimulus_ids, 4)}."
        )
    return shared[["stimulus", "first_disparity", "second_disparity", "first_fusion", "second_fusion"]]

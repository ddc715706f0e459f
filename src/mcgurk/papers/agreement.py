"""Two studies on the stimuli that they share: whether they agree, and how to put one on the other's scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.model.fitted import Fit, require_fits
from mcgurk.support.errors import NotEstimableError, listing
from mcgurk.support.notes import CAUTION, INFO, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import pearson, spearman

_TRUSTED_STIMULI = 5
_TRUSTED_CORRELATION = 0.8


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
    """Rank correlations over the stimuli that have the same name in both studies.

    Parameters
    ----------
    first, second : Fit
        They must share at least three stimuli.

    Returns
    -------
    Agreement

    Examples
    --------
    >>> first, second = (mcgurk.fit(mcgurk.simulate(seed=seed).data) for seed in (1, 2))
    >>> mcgurk.agreement(first, second).summary
    """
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
        notes.append(disparities_not_compared(fixed))
    if len(shared) < _TRUSTED_STIMULI:
        notes.append(few_shared_stimuli(len(shared)))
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
    """Shifts and stretches `fit` to give the shared disparities the mean and SD that they have in `onto`.

    Parameters
    ----------
    fit : Fit
        The one to rescale.
    onto : Fit
        The one whose scale to take. They must share at least two stimuli.

    Returns
    -------
    Link

    Examples
    --------
    >>> first, second = (mcgurk.fit(mcgurk.simulate(seed=seed).data) for seed in (1, 2))
    >>> mcgurk.link(first, onto=second).participants
    """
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
        notes.append(weak_link(len(shared), correlation))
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


@note(INFO)
def disparities_not_compared(stimuli: Sequence[str]) -> str:
    return (
        f"A calibration fixed the disparities of {listing(stimuli)}, so they are not the studies' own and "
        f"only mean fusion is compared. Fit both without {option('calibration')} to compare disparities."
    )


@note(CAUTION)
def few_shared_stimuli(count: int) -> str:
    return (
        f"With {count} shared stimuli, even the same order in both studies could be chance. A "
        f"test takes at least {_TRUSTED_STIMULI}."
    )


@note(CAUTION)
def weak_link(stimuli: int, correlation: float) -> str:
    return (
        f"The link rests on {stimuli} stimuli whose disparities correlate at {correlation:.2f}, and "
        "its error moves everyone together. To compare the two samples, fit them as one study."
    )

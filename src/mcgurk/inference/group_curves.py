"""Each group's average fusion across disparity, and where the groups' curves cross."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mcgurk.model.hierarchical.effects import population_slopes
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.support.arrays import Array
from mcgurk.support.statistics import Z_95

_POINTS = 81


def group_curves(found: Estimate, typical: Array, groups: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`typical` is each group's row of the design. The curves run a little beyond the stimuli."""
    layout = replace(found.model.layout, design=typical, group=np.arange(len(groups)))
    tested = found.values[layout.disparity]
    room = max(0.25 * np.ptp(tested), 0.2)
    disparity = np.linspace(tested.min() - room, tested.max() + room, _POINTS)

    def curves(values: Array) -> Array:
        return logit(np.clip(layout.mean_fusion(values, disparity), 1e-9, 1 - 1e-9))

    here, slopes = curves(found.values), population_slopes(curves, found)
    # Each point keeps its place among the stimuli as their estimates move. Otherwise the reference group, which
    # fixes the scale, would seem to be known exactly.
    centred = tested - tested.mean()
    follow = 1 / len(tested) + np.outer(disparity - tested.mean(), centred) / (centred @ centred + 1e-3)
    slopes[..., layout.disparity] = np.gradient(here, disparity, axis=1)[..., None] * follow
    predicted = expit(here)
    half = Z_95 * np.sqrt(np.abs((slopes @ found.step.covariance * slopes).sum(axis=-1)))
    table = pd.DataFrame(
        {
            "group": np.repeat(np.array(groups, dtype=object), _POINTS),
            "disparity": np.tile(disparity, len(groups)),
            "predicted": predicted.ravel(),
            "low": expit(here - half).ravel(),
            "high": expit(here + half).ravel(),
        }
    )
    crossings = []
    for first, second in combinations(range(len(groups)), 2):
        gap = predicted[second] - predicted[first]
        for at in np.flatnonzero(gap[:-1] * gap[1:] < 0):
            share = gap[at] / (gap[at] - gap[at + 1])
            place = disparity[at] + share * (disparity[1] - disparity[0])
            crossings.append(
                (
                    groups[second],
                    groups[first],
                    place,
                    np.interp(place, disparity, predicted[first]),
                    groups[second if gap[at] > 0 else first],
                    bool(tested.min() <= place <= tested.max()),
                )
            )
    columns = ["group", "reference", "disparity", "fusion", "more_fusion_below", "among_stimuli"]
    return table, pd.DataFrame(crossings, columns=columns)

"""What keeps disparities in place: some are known, or their mean and SD stay near a target.

Left free, the optimiser shrinks the disparities so that people escape their bounds, and thresholds get worse. So

    objective = error × (1 + (shift / 2)² + ((1 / 2 + wall) × stretch)²)        wall = (stretch / leeway)⁶

where shift and stretch are the changes of the mean and the SD, times a stiffness. A fit with no error can still
drift freely.
"""

from typing import NamedTuple

import numpy as np

from mcgurk.support.arrays import Array, Indices, Mask

# Drift is cheap up to about `_LEEWAY`, a share of the start values' SD, and then meets a wall.
_DRIFT_COST = 0.5
_LEEWAY = 0.12
_WALL_POWER = 3
_MOST_SQUARED_LEEWAYS = 9.0  # the wall rises no further, so that it cannot overflow
_LEAST_SD = 1e-12


class Drift(NamedTuple):
    """The two terms that are squared above, for each candidate, and what their slopes need."""

    of_mean: Array
    of_sd: Array
    wall: Array
    scores: Array  # candidates × stimuli: the disparities, standardised

    @property
    def factor(self) -> Array:
        """The objective over the error."""
        return 1 + self.of_mean * self.of_mean + self.of_sd * self.of_sd


class Scale(NamedTuple):
    """`free` marks the stimuli whose disparity is not known. The rest have an entry for each candidate."""

    free: Mask
    mean: Array
    sd: Array
    stiffness: Array

    @classmethod
    def unheld(cls, free: Mask, candidates: int) -> "Scale":
        return cls(free, *np.zeros((3, candidates)))

    def candidates(self, chosen: Indices) -> "Scale":
        return Scale(self.free, self.mean[chosen], self.sd[chosen], self.stiffness[chosen])

    def drift(self, disparity: Array) -> Drift:
        count = disparity.shape[1]
        mean = np.einsum("cs->c", disparity) / count
        centred = disparity - mean[:, None]
        sd = np.sqrt(np.einsum("cs,cs->c", centred, centred) / count) + _LEAST_SD
        shift = (mean - self.mean) * self.stiffness
        stretch = (sd - self.sd) * self.stiffness
        wall = np.minimum((stretch / _LEEWAY) ** 2, _MOST_SQUARED_LEEWAYS) ** _WALL_POWER
        return Drift(_DRIFT_COST * shift, (_DRIFT_COST + wall) * stretch, wall, centred / sd[:, None])

    def slopes(self, drift: Drift) -> tuple[Array, Array]:
        """Of the two terms by each disparity. That of the mean is the same for all, and so has one column."""
        per_stimulus = self.stiffness / drift.scores.shape[1]
        by_stretch = (_DRIFT_COST + (2 * _WALL_POWER + 1) * drift.wall) * per_stimulus
        return _DRIFT_COST * per_stimulus[:, None], by_stretch[:, None] * drift.scores

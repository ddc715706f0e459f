"""The vector of parameters that everyone shares: its layout, weak priors and scale."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mcgurk.model.equation import with_lapses
from mcgurk.model.hierarchical.lookup import LEAST_DISPERSION
from mcgurk.model.hierarchical.population import Normals
from mcgurk.support.arrays import Array, Indices

# The scale: mean threshold of the reference people, and the thresholds' SD (its geometric mean over groups).
MEAN_THRESHOLD, SD_THRESHOLD = 0.7, 0.4


@dataclass(frozen=True)
class Layout:
    """Disparities; log dispersion (and log lapse); coefficients of threshold, then of log noise; log SD of
    threshold, then of log noise, for each group; atanh of their correlation."""

    stimuli: int
    design: Array  # people × predictors: a column of ones, then predictors of about unit size
    group: Indices  # each person's group, from 0; each group has its own SDs
    lapses: bool = False
    groups: int = 1

    @classmethod
    def plain(cls, people: int, stimuli: int, lapses: bool = False) -> "Layout":
        return cls(stimuli, np.ones((people, 1)), np.zeros(people, np.intp), lapses)

    def of_people(self, people: Indices) -> "Layout":
        return replace(self, design=self.design[people], group=self.group[people])

    @cached_property
    def _parts(self) -> list[slice]:
        predictors, groups = self.design.shape[1], self.groups
        ends = np.cumsum(
            [0, self.stimuli, 1 + self.lapses, predictors, predictors, groups, groups, 1]
        ).tolist()
        return list(map(slice, ends[:-1], ends[1:]))

    @property
    def disparity(self) -> slice:
        return self._parts[0]

    @property
    def cell(self) -> slice:
        return self._parts[1]

    @property
    def threshold(self) -> slice:
        return self._parts[2]

    @property
    def log_noise(self) -> slice:
        return self._parts[3]

    @property
    def log_sd_threshold(self) -> slice:
        return self._parts[4]

    @property
    def log_sd_log_noise(self) -> slice:
        return self._parts[5]

    @property
    def population(self) -> slice:
        return slice(self.cell.stop, self.size)

    @property
    def size(self) -> int:
        return self._parts[-1].stop

    @cached_property
    def to_normals(self) -> Array:
        """People × 5 × population parameters: the linear map to each person's `Normals`."""
        membership = np.eye(self.groups)[self.group]
        blocks = [self.design, self.design, membership, membership, np.ones((len(self.group), 1))]
        matrix = np.zeros((len(self.group), 5, self.size - self.cell.stop))
        for row, (part, block) in enumerate(zip(self._parts[2:], blocks, strict=True)):
            matrix[:, row, part.start - self.cell.stop : part.stop - self.cell.stop] = block
        return matrix

    def normals(self, values: Array) -> Normals:
        return Normals(*(self.to_normals @ values[self.population]).T[:, :, None])

    def lapse(self, values: Array) -> float:
        return float(np.exp(values[self.cell][-1])) if self.lapses else 0.0

    def mean_fusion(self, values: Array, disparity: Array) -> Array:
        """Rows of the design × disparities: the average over each row's population."""
        return with_lapses(self.normals(values).mean_fusion(disparity), self.lapse(values))

    def prior(self, unit: float = 1.0, centre: float = MEAN_THRESHOLD) -> tuple[Array, Array]:
        """Means and SDs of independent normal priors, on a scale with this unit and centre."""
        slopes = self.design.shape[1] - 1
        parts: list[tuple[ArrayLike, ArrayLike]] = [
            ([centre], [2 * unit]),
            (np.log([0.1, 0.02])[: 1 + self.lapses], [2.5, 1.5][: 1 + self.lapses]),
            ([centre] + [0] * slopes, [2 * unit]),
            ([np.log(0.3 * unit)] + [0] * slopes, [1.5] + [2.5] * slopes),
            ([np.log(SD_THRESHOLD * unit)], [0.8]),
            ([np.log(0.5)], [0.7]),
            ([0], [0.7]),
        ]
        mean, sd = np.empty((2, self.size))
        for part, (part_mean, part_sd) in zip(self._parts, parts, strict=True):
            mean[part], sd[part] = part_mean, part_sd
        return mean, sd

    def within_limits(self, values: Array) -> Array:
        low, high = np.log([[LEAST_DISPERSION, 1e-5], [1e3, 0.5]])[:, : 1 + self.lapses]
        limited = values.copy()
        limited[self.cell] = np.clip(values[self.cell], low, high)
        return limited

    @cached_property
    def scale_readings(self) -> Array:
        """2 × size: reads off the reference mean and the pooled log SD of thresholds."""
        readings = np.zeros((2, self.size))
        readings[0, self.threshold.start] = 1
        readings[1, self.log_sd_threshold] = np.bincount(self.group) / len(self.group)
        return readings

    def scale_directions(self, values: Array) -> Array:
        """Size × 2: the shift and the stretch, which change no prediction."""
        shift, stretch = directions = np.zeros((2, self.size))
        for part in (self.disparity, self.threshold):
            stretch[part] = values[part]
        shift[self.disparity] = shift[self.threshold.start] = 1
        stretch -= MEAN_THRESHOLD * shift
        stretch[self.log_noise.start] = stretch[self.log_sd_threshold] = 1
        return directions.T

    def on_scale(self, values: Array) -> tuple[Array, float, float]:
        """The same model on the standard scale, and the origin and stretch that took it there."""
        mean, log_sd = self.scale_readings @ values
        stretch = SD_THRESHOLD / np.exp(log_sd)
        origin = MEAN_THRESHOLD - stretch * mean
        moved = values.copy()
        moved[self.disparity] = origin + stretch * values[self.disparity]
        moved[self.threshold] *= stretch
        moved[self.threshold.start] = MEAN_THRESHOLD
        moved[self.log_noise.start] += np.log(stretch)
        moved[self.log_sd_threshold] += np.log(stretch)
        return moved, origin, stretch

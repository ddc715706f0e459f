"""The parameters that everyone shares: their names, their places in one vector, their weak priors and the scale."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from mcgurk.model.constants import LEAST_DISPERSION, MEAN_THRESHOLD, SD_THRESHOLD
from mcgurk.model.equation import with_lapses
from mcgurk.model.hierarchical.normals import Normals
from mcgurk.support.arrays import Array, Indices

# The mean and SD of each normal prior, on the standard scale.
PRIORS = {
    "disparity": (MEAN_THRESHOLD, 2.0),
    "log_dispersion": (log(0.1), 2.5),
    "log_lapse": (log(0.02), 1.5),
    "mean_threshold": (MEAN_THRESHOLD, 2.0),
    "mean_log_noise": (log(0.3), 1.5),
    "log_sd_threshold": (log(SD_THRESHOLD), 0.8),
    "log_sd_log_noise": (log(0.5), 0.7),
    "atanh_correlation": (0.0, 0.7),
    "logit_guessers": (log(0.03 / 0.97), 1.5),
}
_SD_OF_NOISE_SLOPES = 2.5
_LIMITS = {"log_dispersion": (log(LEAST_DISPERSION), log(1e3)), "log_lapse": (log(1e-5), log(0.5))}


@dataclass(frozen=True)
class Layout:
    """Which shared parameters there are. A group is any set of rows with a population of its own, such as the
    patients at their second visit; the engine takes each row for a person.

    The mean threshold and the mean log noise are linear in `design`, whose first columns indicate the groups and whose
    others are covariates of about unit size. Each group has its own dispersion, lapse rate and SDs. The parameters
    that are named in `common` have just one value, for everybody.
    """

    stimuli: int
    design: Array  # people × columns
    group: Indices
    groups: int = 1
    reference: int = 0  # the group whose mean threshold is the scale's origin
    lapses: bool = False
    fixed_lapse: float = 0.0  # a rate of lapses that is no parameter, in place of those
    guessers: bool = False  # whether a share of each group answers everything by chance
    common: frozenset[str] = frozenset()

    @classmethod
    def plain(cls, people: int, stimuli: int, lapses: bool = False) -> "Layout":
        return cls(stimuli, np.ones((people, 1)), np.zeros(people, np.intp), lapses=lapses)

    def of_people(self, people: Indices) -> "Layout":
        return replace(self, design=self.design[people], group=self.group[people])

    def of_groups(self) -> "Layout":
        """With a row for each group's typical member, whose covariates are at their means."""
        return replace(self, design=np.eye(self.groups, self.design.shape[1]), group=np.arange(self.groups))

    @cached_property
    def predictors(self) -> dict[str, Array]:
        """For each of a person's own parameters, the people × coefficients matrix that gives it."""
        by_group = self.design[:, : self.groups]
        ones = np.ones((len(self.group), 1))
        own = {
            "log_dispersion": by_group,
            **({"log_lapse": by_group} if self.lapses else {}),
            "mean_threshold": self.design,
            "mean_log_noise": self.design,
            "log_sd_threshold": by_group,
            "log_sd_log_noise": by_group,
            "atanh_correlation": ones,
            **({"logit_guessers": by_group} if self.guessers else {}),
        }
        return {name: ones if name in self.common else predictor for name, predictor in own.items()}

    @cached_property
    def parts(self) -> dict[str, slice]:
        """Where each named parameter stands in the vector."""
        sizes = {"disparity": self.stimuli} | {name: each.shape[1] for name, each in self.predictors.items()}
        ends = np.cumsum(list(sizes.values())).tolist()
        return {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}

    def __getitem__(self, name: str) -> slice:
        return self.parts[name]

    @cached_property
    def size(self) -> int:
        return max(part.stop for part in self.parts.values())

    def vector_of(self, named: Mapping[str, ArrayLike]) -> Array:
        """Raises a ValueError unless there are just the right names, each with the right number of values."""
        sizes = {name: part.stop - part.start for name, part in self.parts.items()}
        if {name: np.size(values) for name, values in named.items()} != sizes:
            raise ValueError(f"the model's parameters, and the number of each, must be {sizes}")
        return np.concatenate([np.asarray(named[name], dtype=float).ravel() for name in self.parts])

    def without_slopes(self, name: str) -> slice:
        """The groups' own values of a parameter, which come before any covariates' slopes."""
        part = self[name]
        return slice(part.start, min(part.stop, part.start + self.groups))

    @cached_property
    def links(self) -> Array:
        """The linear map to each person's own parameters: people × those × the parameters after the disparities.

        They are the cell parameters, and then those of `Normals`.
        """
        own = [*self.cell_names, *Normals._fields]
        links = np.zeros((len(self.group), len(own), self.size))
        for row, name in enumerate(own):
            links[:, row, self[name]] = self.predictors[name]
        return np.ascontiguousarray(links[:, :, self.stimuli :])

    def normals(self, values: Array) -> Normals:
        return Normals(*(self.predictors[name] @ values[self[name], None] for name in Normals._fields))

    @property
    def cell_names(self) -> list[str]:
        """Of the parameters that shape the answers in a cell."""
        return ["log_dispersion", "log_lapse"] if self.lapses else ["log_dispersion"]

    def cell_parameters(self, values: Array) -> Array:
        """Groups × (log dispersion, and log lapse if there are lapses)."""
        columns = [values[self[name]] for name in self.cell_names]
        if self.fixed_lapse:
            columns.append(np.log(self.fixed_lapse))
        parameters = np.empty((self.groups, len(columns)))
        for place, column in enumerate(columns):
            parameters[:, place] = column
        return parameters

    def lapse(self, values: Array) -> Array:
        """Of each group."""
        return (
            np.exp(self.cell_parameters(values)[:, 1])
            if self.lapses
            else np.full(self.groups, self.fixed_lapse)
        )

    def mean_fusion(self, values: Array, disparity: Array) -> Array:
        """People × disparities: the average over each one's population."""
        fusion = with_lapses(
            self.normals(values).mean_fusion(disparity), self.lapse(values)[self.group, None]
        )
        return (
            with_lapses(fusion, expit(values[self["logit_guessers"]])[self.group, None])
            if self.guessers
            else fusion
        )

    def prior(self, unit: float = 1.0, centre: float = MEAN_THRESHOLD) -> tuple[Array, Array]:
        """Means and SDs of the independent normal priors, on a scale with this unit and centre."""
        mean, sd = np.zeros((2, self.size))
        sd[self["mean_log_noise"]] = _SD_OF_NOISE_SLOPES
        sd[self["mean_threshold"]] = PRIORS["mean_threshold"][1]
        for name, part in self.parts.items():
            part = part if name == "disparity" else self.without_slopes(name)
            mean[part], sd[part] = PRIORS[name]
        mean[self.positions] = centre
        mean[self._log_sizes] += log(unit)
        sd[self._lengths] *= unit
        return mean, sd

    def within_limits(self, values: Array) -> Array:
        limited = values.copy()
        for name in _LIMITS.keys() & self.parts.keys():
            limited[self[name]] = np.clip(values[self[name]], *_LIMITS[name])
        return limited

    # On a scale where x becomes origin + stretch × x, lengths are stretched, positions are also shifted, and the
    # logs of sizes gain log(stretch). No prediction changes.

    @cached_property
    def positions(self) -> Indices:
        return np.r_[self["disparity"], self.without_slopes("mean_threshold")]

    @cached_property
    def _lengths(self) -> Indices:
        return np.r_[self["disparity"], self["mean_threshold"]]

    @cached_property
    def _log_sizes(self) -> Indices:
        return np.r_[self.without_slopes("mean_log_noise"), self["log_sd_threshold"]]

    @cached_property
    def scale_readings(self) -> Array:
        """2 × size: reads off the reference group's mean threshold, and the pooled log SD of thresholds."""
        readings = np.zeros((2, self.size))
        readings[0, self["mean_threshold"].start + self.reference] = 1
        readings[1, self["log_sd_threshold"]] = self.predictors["log_sd_threshold"].mean(axis=0)
        return readings

    def scale_directions(self, values: Array) -> Array:
        """Size × 2: how the parameters move with a shift of the scale, and with a stretch about its origin."""
        shift, stretch = directions = np.zeros((2, self.size))
        shift[self.positions] = 1
        stretch[self._lengths] = values[self._lengths]
        stretch[self.positions] -= MEAN_THRESHOLD
        stretch[self._log_sizes] = 1
        return directions.T

    def on_scale(self, values: Array) -> tuple[Array, float, float]:
        """The same model on the standard scale, and the origin and stretch that took it there."""
        mean, log_sd = self.scale_readings @ values
        stretch = SD_THRESHOLD / np.exp(log_sd)
        origin = MEAN_THRESHOLD - stretch * mean
        moved = values.copy()
        moved[self._lengths] *= stretch
        moved[self.positions] += origin
        moved[self._log_sizes] += np.log(stretch)
        moved[self["mean_threshold"].start + self.reference] = MEAN_THRESHOLD  # free of rounding
        return moved, origin, stretch

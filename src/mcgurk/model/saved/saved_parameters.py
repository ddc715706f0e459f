"""A hierarchical model's shared parameters in a saved file, with their covariance."""

from collections.abc import Mapping, Sequence

import numpy as np

from mcgurk.model.saved.documents import Ids, Number, Saved, require, require_distinct
from mcgurk.model.shared import Shared
from mcgurk.support.arrays import Array

# Far beyond any estimate, and yet safe to compute with. A lapse rate is below 1, and so is a correlation.
_RANGES = {
    "log_dispersion": (-30, 30),
    "log_lapse": (-30, -0.01),
    "mean_log_noise": (-30, 30),
    "log_sd_threshold": (-30, 30),
    "log_sd_log_noise": (-30, 3),
    "atanh_correlation": (-10, 10),
}
_ROUNDING = 1e-6


class NamedParameters(Saved):
    """A name may have any number of values, such as one for each group. `covariance` is in the model's own order."""

    stimuli: Ids
    named: dict[str, list[Number]]
    covariance: list[list[Number]]

    @classmethod
    def of(cls, stimuli: Sequence[str], named: Mapping[str, Array], covariance: Array) -> "NamedParameters":
        return cls(tuple(stimuli), {name: each.tolist() for name, each in named.items()}, covariance.tolist())

    def arrays(self) -> tuple[dict[str, Array], Array]:
        """The named values and the covariance, for any model."""
        require_distinct("stimuli", self.stimuli)
        named = {name: np.array(values, dtype=float) for name, values in self.named.items()}
        for name in named.keys() & _RANGES.keys():
            low, high = _RANGES[name]
            require(
                ((named[name] >= low) & (named[name] <= high)).all(), f"'{name}' is outside {low} to {high}"
            )
        size = sum(map(len, named.values()))
        square = len(self.covariance) == size and all(len(row) == size for row in self.covariance)
        require(size and square, f"'covariance' is not {size} × {size}, as the parameters need")
        covariance = np.array(self.covariance, dtype=float)
        slack = _ROUNDING * max(1.0, abs(covariance).max())
        require(abs(covariance - covariance.T).max() <= slack, "'covariance' is not symmetric")
        require(covariance.diagonal().min() >= -slack, "'covariance' has a negative variance")
        return named, covariance

    def shared(self) -> Shared:
        """Of the model with one population."""
        return Shared.of_named(self.stimuli, *self.arrays())


class ParameterVector(Saved):
    """The same without names, as in format 1 of fits and of adaptive tests."""

    stimuli: Ids
    lapses: bool
    values: list[Number]
    covariance: list[list[Number]]

    @classmethod
    def of(cls, shared: Shared) -> "ParameterVector":
        names = ["disparity", *_names_after_disparity(shared.lapses)]
        values = np.concatenate([shared.named[name] for name in names])
        return cls(shared.stimuli, shared.lapses, values.tolist(), shared.covariance.tolist())

    def shared(self) -> Shared:
        count = len(self.stimuli)
        names = _names_after_disparity(self.lapses)
        require(len(self.values) == count + len(names), f"'values' must have {count + len(names):,} entries")
        named = {name: [value] for name, value in zip(names, self.values[count:], strict=True)}
        return NamedParameters(
            self.stimuli, {"disparity": self.values[:count], **named}, self.covariance
        ).shared()


def _names_after_disparity(lapses: bool) -> list[str]:
    of_cells = ["log_dispersion", "log_lapse"] if lapses else ["log_dispersion"]
    return [
        *of_cells,
        "mean_threshold",
        "mean_log_noise",
        "log_sd_threshold",
        "log_sd_log_noise",
        "atanh_correlation",
    ]

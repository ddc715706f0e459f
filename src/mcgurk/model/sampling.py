"""Random draws from the model: the one simulator behind examples, checks, planning and validation."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mcgurk.model.equation import fusion_matrix, with_lapses
from mcgurk.model.hierarchical.normals import Normals
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError

_LEAST_SD = 1e-9  # stands in for none, which has no logarithm


@dataclass(frozen=True)
class Population:
    """Threshold and log noise are bivariate normal; a cell's rate is beta around the model's, with `dispersion`.

    A share `lapse` of trials is answered at random.
    """

    disparities: Mapping[str, float]
    threshold_mean: float = 0.7
    threshold_sd: float = 0.4
    noise_median: float = 0.3
    log_noise_sd: float = 0.6
    correlation: float = 0.0
    dispersion: float = 0.0
    lapse: float = 0.0

    def __post_init__(self) -> None:
        rules = {
            "disparities": len(self.disparities) > 0 and np.isfinite(list(self.disparities.values())).all(),
            "threshold_mean": np.isfinite(self.threshold_mean),
            "threshold_sd": 0 <= self.threshold_sd < np.inf,
            "noise_median": 0 < self.noise_median < np.inf,
            "log_noise_sd": 0 <= self.log_noise_sd <= 5,
            "correlation": -1 < self.correlation < 1,
            "dispersion": 0 <= self.dispersion < np.inf,
            "lapse": 0 <= self.lapse < 1,
        }
        for name, holds in rules.items():
            if not holds:
                raise OptionError(f"A population cannot have {name} = {getattr(self, name)}.", name)

    def mean_fusion(self, threshold_shift: Array, log_noise_shift: Array) -> Array:
        """Shifts × stimuli: the average fusion of people like these, with their means moved by each pair of shifts."""
        columns = np.broadcast_arrays(
            self.threshold_mean + threshold_shift[:, None],
            np.log(self.noise_median) + log_noise_shift[:, None],
            np.log(max(self.threshold_sd, _LEAST_SD)),
            np.log(max(self.log_noise_sd, _LEAST_SD)),
            np.arctanh(self.correlation),
        )
        disparity = np.array(list(self.disparities.values()), dtype=float)
        return with_lapses(Normals(*columns).mean_fusion(disparity), self.lapse)

    def people_at(self, first: Array, second: Array) -> tuple[Array, Array]:
        """Threshold and noise at these independent standard normal scores."""
        mixed = self.correlation * first + np.sqrt(1 - self.correlation**2) * second
        threshold = self.threshold_mean + self.threshold_sd * first
        return threshold, self.noise_median * np.exp(self.log_noise_sd * mixed)


def draw_people(population: Population, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    return population.people_at(*rng.standard_normal((2, count)))


def draw_rates(
    population: Population, threshold: Array, noise: Array, disparity: Array, rng: np.random.Generator
) -> Array:
    """Each person's own long-run rate on each stimulus."""
    rate = np.clip(fusion_matrix(threshold, noise, disparity), 1e-12, 1 - 1e-12)
    if population.dispersion > 0:
        rate = rng.beta(rate / population.dispersion, (1 - rate) / population.dispersion)
    return with_lapses(rate, population.lapse)

"""Sharing a budget of trials among stimuli, so that they say the most about people's thresholds.

The measure is the share of the thresholds' variance that the best weighted sum of a person's rates explains. It
has a closed form, and the hierarchical estimate, which need not be a weighted sum, does at least as well.
"""

from dataclasses import dataclass

import numpy as np

from mcgurk.model.equation import beta_shape, fusion_matrix
from mcgurk.model.sampling import Population
from mcgurk.support.arrays import Array, Indices, Mask

_MOST_SWEEPS = 20
# Standard normal scores at which people are integrated out. A steep curve needs the thresholds' to be close.
_THRESHOLD_SCORES = np.linspace(-5, 5, 161)
_NOISE_SCORES = np.linspace(-4, 4, 17)
_LEAST_RATE = 1e-9


@dataclass(frozen=True)
class RateMoments:
    """Over people, for each stimulus."""

    between: Array  # covariance of people's own long-run rates
    within: Array  # variance of one trial around that rate
    with_threshold: Array  # covariance with the standardised threshold

    @classmethod
    def of(cls, population: Population) -> "RateMoments":
        first, second = (axis.ravel() for axis in np.meshgrid(_THRESHOLD_SCORES, _NOISE_SCORES))
        weight = np.exp(-(first**2 + second**2) / 2)
        weight /= weight.sum()
        disparity = np.array(list(population.disparities.values()), dtype=float)
        probability = fusion_matrix(*population.people_at(first, second), disparity)
        mean, dispersion = beta_shape(
            np.clip(probability, _LEAST_RATE, 1 - _LEAST_RATE), population.dispersion, population.lapse
        )
        variance = mean * (1 - mean)
        centred = mean - weight @ mean
        own = weight @ (variance * dispersion / (1 + dispersion))
        between = (weight * centred.T) @ centred + np.diag(own)
        return cls(between, weight @ (variance / (1 + dispersion)), (weight * first) @ centred)

    def gains(self, repetitions: Indices, extra: float = 1) -> tuple[float, Array]:
        """The share explained, and what `extra` more trials of each stimulus would add to it."""
        used = np.flatnonzero(repetitions)
        seen = self.between[np.ix_(used, used)] + np.diag(self.within[used] / repetitions[used])
        slopes = np.linalg.solve(seen, self.between[used])
        left = self.with_threshold - self.with_threshold[used] @ slopes
        unknown = self.between.diagonal() - (self.between[used] * slopes).sum(axis=0)
        explained = self.with_threshold[used] @ np.linalg.solve(seen, self.with_threshold[used])
        return float(explained), left**2 / (unknown + self.within / extra)


def allocate(moments: RateMoments, budget: int, most_stimuli: int) -> Indices:
    """Repetitions of each stimulus: added one by one where they gain most, then moved while that helps."""
    repetitions = np.zeros(len(moments.within), np.intp)
    allowed = np.ones(len(repetitions), bool)
    if most_stimuli < min(len(repetitions), budget):
        allowed = _filled(moments, repetitions, most_stimuli, budget // most_stimuli, allowed, once=True) > 0
    return _filled(moments, repetitions, budget, 1, allowed, once=False)


def _filled(
    moments: RateMoments, start: Indices, parts: int, size: int, allowed: Mask, *, once: bool
) -> Indices:
    """With `parts` lots of `size` trials; with `once`, each on a stimulus of its own."""
    repetitions = start.copy()

    def add_best() -> None:
        gains = moments.gains(repetitions, size)[1]
        repetitions[np.where(allowed & ~(once & (repetitions > 0)), gains, -1).argmax()] += size

    for _ in range(parts):
        add_best()
    for _ in range(_MOST_SWEEPS):
        before = repetitions.copy()
        for stimulus in np.flatnonzero(repetitions):
            repetitions[stimulus] -= size
            add_best()
        if (repetitions == before).all():
            break
    return repetitions

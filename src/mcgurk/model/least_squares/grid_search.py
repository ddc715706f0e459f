"""Everyone's best threshold and noise on a grid, for given disparities.

With P a grid point's predictions, a person's error is Σ seen × P² − 2 Σ rate × P, plus a constant of their own.
So one matrix product ranks every point for every person.
"""

from functools import cache

import numpy as np

from mcgurk.model.equation import normal_cdf
from mcgurk.model.least_squares.problem import Parameters, Problem
from mcgurk.support.arrays import Array

# A steep curve matters only near a disparity, so its thresholds lie at these margins from each, and between each two.
_STEEP_NOISE = (0.001, 0.006, 0.02)
_STEEP_MARGINS = (-1.1, -0.4, 0.4, 1.1)
_NOISE_BETWEEN_DISPARITIES = 0.006
# With more stimuli than this, a sample of their disparities is dense enough.
_MOST_DISPARITIES = 80
# A smooth curve's thresholds are evenly spaced, and the closer the less its noise.
_SMOOTH_NOISE = (0.045, 0.08, 0.14, 0.23, 0.38, 0.62, 1.0)
_FEWEST_THRESHOLDS = 6
_THRESHOLDS_AT_UNIT_NOISE = 3.2
# The size of the grid of one parameter, when everyone shares the other.
_NOISE_POINTS = 40
_THRESHOLD_POINTS = 101
# These keep the products in the cache. A stimulus takes as much room there as several people.
_PEOPLE_AT_ONCE = 512
_PEOPLE_PER_STIMULUS = 4


def search(problem: Problem, disparity: Array, shared_value: Array | None = None) -> Parameters:
    """`shared_value` has one entry for each candidate."""
    if shared_value is None:
        threshold, noise = _grid(problem, disparity)
    else:
        threshold, noise = _grid_of_one_parameter(problem, shared_value[:, None])
    by_person = np.concatenate([problem.seen, -2 * problem.rates], dtype=np.float32).transpose(1, 2, 0)
    # The margins, (threshold − disparity) / noise, are a matrix product too.
    of_stimulus: Array = np.stack([np.ones_like(disparity), -disparity], axis=2, dtype=np.float32)
    stimuli, candidates, people = problem.rates.shape
    of_point: Array = np.empty((candidates, 2, threshold.shape[1]), np.float32)
    of_point[:, 1] = 1 / noise
    np.multiply(threshold, of_point[:, 1], out=of_point[:, 0])

    best = np.empty((candidates, people), np.intp)
    candidates_at_once = max(1, _PEOPLE_AT_ONCE // (people + _PEOPLE_PER_STIMULUS * stimuli))
    for first_candidate in range(0, candidates, candidates_at_once):
        batch = slice(first_candidate, first_candidate + candidates_at_once)
        predicted = normal_cdf(of_stimulus[batch] @ of_point[batch])
        by_point = np.concatenate([predicted * predicted, predicted], axis=1)
        for first_person in range(0, people, _PEOPLE_AT_ONCE):
            some = slice(first_person, first_person + _PEOPLE_AT_ONCE)
            best[batch, some] = (by_person[batch, some] @ by_point).argmin(axis=2)
    chosen = np.arange(candidates)[:, None], best
    found = disparity, threshold[chosen], np.broadcast_to(noise, threshold.shape)[chosen]
    return Parameters(*(part.astype(problem.rates.dtype, copy=False) for part in found))


def _grid(problem: Problem, disparity: Array) -> tuple[Array, Array]:
    """Thresholds as candidates × grid points, and the noise at each point."""
    low, high = problem.position_bounds
    position, smooth_noise = _smooth_pattern()
    thresholds = [np.broadcast_to(low + (high - low) * position, (len(disparity), len(position)))]
    noises = [smooth_noise * problem.noise_bounds[1]]
    if problem.noise_bounds[0] < max(_STEEP_NOISE):
        ordered = np.sort(disparity, axis=1)[:, :: 1 + disparity.shape[1] // _MOST_DISPARITIES]
        between = (ordered[:, 1:] + ordered[:, :-1]) / 2
        offset, steep_noise = _steep_pattern()
        near = ordered.repeat(len(offset), axis=1) + np.tile(offset, ordered.shape[1]).astype(ordered.dtype)
        # Of equally good points the first is taken, so a clean step goes midway between two disparities.
        thresholds = [between, near, *thresholds]
        noises = [
            np.full(between.shape[1], _NOISE_BETWEEN_DISPARITIES),
            np.tile(steep_noise, ordered.shape[1]),
            *noises,
        ]
    threshold = np.concatenate(thresholds, axis=1, dtype=problem.rates.dtype)
    return threshold.clip(low, high, out=threshold), np.concatenate(noises).clip(*problem.noise_bounds)


def _grid_of_one_parameter(problem: Problem, shared: Array) -> tuple[Array, ...]:
    if problem.shared == "threshold":
        return np.broadcast_arrays(shared, np.geomspace(*problem.noise_bounds, _NOISE_POINTS))
    return np.broadcast_arrays(np.linspace(*problem.position_bounds, _THRESHOLD_POINTS), shared)


@cache
def _steep_pattern() -> tuple[Array, Array]:
    """The threshold's offset from a disparity, and the noise, of each steep curve."""
    noise = np.repeat(_STEEP_NOISE, len(_STEEP_MARGINS))
    return noise * np.tile(_STEEP_MARGINS, len(_STEEP_NOISE)), noise


@cache
def _smooth_pattern() -> tuple[Array, Array]:
    """The threshold and the noise of each smooth curve, as shares of their ranges."""
    counts = [int(_FEWEST_THRESHOLDS + _THRESHOLDS_AT_UNIT_NOISE / noise) for noise in _SMOOTH_NOISE]
    return np.concatenate([np.linspace(0, 1, count) for count in counts]), np.repeat(_SMOOTH_NOISE, counts)

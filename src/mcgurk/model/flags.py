"""Flags for values that the data do not measure."""

import numpy as np

from mcgurk.model.least_squares.people import polish
from mcgurk.model.least_squares.problem import Problem
from mcgurk.support.arrays import Array, Mask

NEVER_FUSED = "never fused"
ALWAYS_FUSED = "always fused"
THRESHOLD_AT_BOUND = "threshold at bound"
NOISE_AT_BOUND = "noise at bound"
NOISE_UNDETERMINED = "noise not determined"

# Noise is determined when changing it by this factor, either way, costs at least this much squared error:
# that of missing one cell by half a trial in ten.
_FACTOR, _COST = 3.0, 0.05**2
# Noise below this share of the disparities' SD rests on gaps between disparities that are themselves unknown.
_RESOLUTION = 0.08


def response_flags(rates: Array) -> dict[str, Mask]:
    return {NEVER_FUSED: np.nanmax(rates, axis=1) == 0, ALWAYS_FUSED: np.nanmin(rates, axis=1) == 1}


def steps_cleanly(rates: Array, disparity: Array) -> Mask:
    """Who fuses always up to some disparity and never beyond it: their noise could be as small as one likes."""
    some, not_all = rates > 0, rates < 1
    return np.where(some, disparity, -np.inf).max(axis=1) < np.where(not_all, disparity, np.inf).min(axis=1)


def least_squares_flags(
    problem: Problem, threshold: Array, noise: Array, disparity: Array
) -> dict[str, Mask]:
    return {
        THRESHOLD_AT_BOUND: _at_bound(threshold, problem.position_bounds),
        NOISE_AT_BOUND: _at_bound(noise, problem.noise_bounds),
        NOISE_UNDETERMINED: (_cheapest_change(problem, threshold, noise, disparity) < _COST)
        | (noise < _RESOLUTION * disparity.std()),
    }


def _at_bound(values: Array, bounds: tuple[float, float]) -> Mask:
    return (values <= bounds[0] + 1e-6) | (values >= bounds[1] - 1e-6)


def _cheapest_change(problem: Problem, threshold: Array, noise: Array, disparity: Array) -> Array:
    """The least rise in each person's error when noise changes and the threshold, unbounded, follows."""
    fitted = problem.at(disparity[None], threshold[None], noise[None])
    # Turning the curve about its most informative disparity keeps the prediction there.
    weight = problem.seen * np.exp(-np.minimum(fitted.z[0] ** 2, 500))
    pivot = disparity @ weight / weight.sum(axis=0)
    held = Problem(problem.rates, problem.seen, (-np.inf, np.inf), (0, np.inf), "noise")
    factors = np.array([[_FACTOR], [1 / _FACTOR]])
    turned = held.at(np.tile(disparity, (2, 1)), pivot + (threshold - pivot) * factors, noise * factors)
    return polish(held, turned, 3).error.min(axis=0) - fitted.error[0]

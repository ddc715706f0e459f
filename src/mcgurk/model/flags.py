"""Flags for values that the data do not measure."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from math import log

import numpy as np

from mcgurk.model.least_squares.people import polish
from mcgurk.model.least_squares.problem import Parameters, Problem, margins
from mcgurk.model.least_squares.rivals import SLIGHT_ERROR, Disagreement
from mcgurk.support.arrays import Array, Mask

NEVER_FUSED = "never fused"
ALWAYS_FUSED = "always fused"
THRESHOLD_AT_BOUND = "threshold at bound"
NOISE_AT_BOUND = "noise at bound"
NOISE_UNDETERMINED = "noise not determined"
THRESHOLD_UNSTEADY = "minima disagree on threshold"
NOISE_UNSTEADY = "minima disagree on noise"

# Noise is determined when changing it by this factor, either way, costs more than a slight error.
_FACTOR = 3.0
# Noise below this share of the disparities' SD rests on gaps between disparities that are themselves unknown.
_RESOLUTION = 0.08
_AT_BOUND = 1e-6
_MOST_SQUARED_MARGIN = 500  # keeps a weight from rounding to zero
# Minima disagree on a value that they put further than this from the solution. For positions it is about the most at
# which 99% of the thresholds left unflagged agree within 0.05 between seeds; validation/minima.py measures that.
STEADY_POSITION = 0.02
STEADY_LOG_NOISE = log(2)


def response_flags(rates: Array) -> dict[str, Mask]:
    return {NEVER_FUSED: np.nanmax(rates, axis=1) == 0, ALWAYS_FUSED: np.nanmin(rates, axis=1) == 1}


def as_text(flags: Mapping[str, Mask]) -> list[str]:
    """For each person or stimulus, the flags that it has."""
    return ["; ".join(compress(flags, row)) for row in np.column_stack(list(flags.values())).tolist()]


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
        NOISE_UNDETERMINED: (_cheapest_change(problem, threshold, noise, disparity) < SLIGHT_ERROR)
        | (noise < _RESOLUTION * disparity.std()),
    }


def disagreement_flags(disagreement: Disagreement) -> dict[str, Mask]:
    return {
        THRESHOLD_UNSTEADY: disagreement.threshold > STEADY_POSITION,
        NOISE_UNSTEADY: disagreement.log_noise > STEADY_LOG_NOISE,
    }


def _at_bound(values: Array, bounds: tuple[float, float]) -> Mask:
    return (values <= bounds[0] + _AT_BOUND) | (values >= bounds[1] - _AT_BOUND)


def _cheapest_change(problem: Problem, threshold: Array, noise: Array, disparity: Array) -> Array:
    """The least rise in each person's error when noise changes and the threshold, unbounded, follows."""
    fitted = problem.at(disparity[None], threshold[None], noise[None])
    # Turning the curve about its most informative disparity keeps the prediction there.
    weight = (problem.seen * np.exp(-np.minimum(margins(fitted) ** 2, _MOST_SQUARED_MARGIN)))[:, 0]
    pivot = disparity @ weight / weight.sum(axis=0)
    held = replace(
        problem.repeated(2), position_bounds=(-np.inf, np.inf), noise_bounds=(0, np.inf), shared="noise"
    )
    factors = np.array([[_FACTOR], [1 / _FACTOR]])
    turned = Parameters(np.tile(disparity, (2, 1)), pivot + (threshold - pivot) * factors, noise * factors)
    return polish(held, turned, steps=3).error.min(axis=0) - fitted.error[0]

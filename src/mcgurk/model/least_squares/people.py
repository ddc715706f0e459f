"""Everyone's best threshold and noise for given disparities: a grid search, then Levenberg–Marquardt steps.

People are then independent. With J the stimuli × 2 slopes of a person's predictions by threshold (t) and noise (n),
r their residuals and λ the damping, their step is

    −(JᵀJ + λ I / noise²)⁻¹ Jᵀr

The 2 × 2 matrix has the entries tt, tn and nn, and is inverted in closed form for all people at once.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import fusion_probability, fusion_slopes
from mcgurk.model.least_squares.problem import (
    Point,
    Problem,
    better_per_person,
    clip,
    movable,
    per_person,
)
from mcgurk.support.arrays import Array

_FIRST_DAMPING = 3e-3
# Damping is divided by the first after a step that gains, and multiplied by the second after one that does not.
_EASING = 4
_STIFFENING = 10
_LEAST_DAMPING = 1e-9
_ROUNDING_ERRORS_IN_CURVATURE = 3e3
# One step divides noise by no more than this, since the slopes vanish as the curve steepens.
_MOST_STEEPENING = 3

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


class Linearised(NamedTuple):
    """Each person's J, Jᵀr and damped inverse of JᵀJ. The inverse has zeros for a parameter that is held."""

    by_threshold: Array
    by_noise: Array
    gradient_threshold: Array
    gradient_noise: Array
    inverse_tt: Array
    inverse_tn: Array
    inverse_nn: Array

    def steps(self) -> tuple[Array, Array]:
        """Of threshold and of noise."""
        down_threshold = -self.gradient_threshold
        down_noise = -self.gradient_noise
        return (
            self.inverse_tt * down_threshold + self.inverse_tn * down_noise,
            self.inverse_tn * down_threshold + self.inverse_nn * down_noise,
        )


def linearise(problem: Problem, point: Point, damping: Array | float) -> Linearised:
    by_threshold, by_noise = fusion_slopes(point.z, point.noise[:, None, :])
    by_threshold *= problem.seen
    by_noise *= problem.seen
    gradient_t = per_person(by_threshold, point.residual)
    gradient_n = per_person(by_noise, point.residual)
    free_t = movable(point.threshold, gradient_t, problem.position_bounds) & (problem.shared != "threshold")
    free_n = movable(point.noise, gradient_n, problem.noise_bounds) & (problem.shared != "noise")
    # Noise is the natural unit of a step, for the threshold too.
    ridge = np.asarray(damping, point.noise.dtype) / point.noise**2
    tt = per_person(by_threshold, by_threshold) + ridge
    nn = per_person(by_noise, by_noise) + ridge
    tn = per_person(by_threshold, by_noise) * (free_t & free_n)
    over_determinant = 1 / (tt * nn - tn * tn)
    return Linearised(
        by_threshold,
        by_noise,
        gradient_t,
        gradient_n,
        inverse_tt=nn * over_determinant * free_t,
        inverse_tn=-tn * over_determinant,
        inverse_nn=tt * over_determinant * free_n,
    )


def moved(
    problem: Problem, point: Point, disparity: Array, threshold_step: Array, noise_step: Array
) -> Point:
    threshold = clip(point.threshold + threshold_step, problem.position_bounds)
    noise = clip(np.maximum(point.noise + noise_step, point.noise / _MOST_STEEPENING), problem.noise_bounds)
    return problem.at(disparity, threshold, noise)


def least_damping(problem: Problem) -> float:
    """Enough to keep a singular curvature positive after rounding."""
    return _ROUNDING_ERRORS_IN_CURVATURE * float(np.finfo(problem.rates.dtype).eps) + _LEAST_DAMPING


def polish(problem: Problem, point: Point, steps: int, damping: Array | float = _FIRST_DAMPING) -> Point:
    """Levenberg–Marquardt for all people at once. Nobody's error rises."""
    for _ in range(steps):
        trial = moved(problem, point, point.disparity, *linearise(problem, point, damping).steps())
        eased = np.maximum(damping / _EASING, least_damping(problem))
        damping = np.where(trial.error < point.error, eased, damping * _STIFFENING)
        point = better_per_person(point, trial)
    return point


def search(problem: Problem, disparity: Array, shared_value: Array | None = None) -> Point:
    """Each person's best grid point. `shared_value` has one entry for each candidate.

    With P a grid point's predictions, a person's error is Σ seen × P² − 2 Σ rate × P, plus a constant of their own.
    So one matrix product ranks every point for every person.
    """
    if shared_value is None:
        threshold, noise = _grid(problem, disparity)
    else:
        threshold, noise = _grid_of_one_parameter(problem, shared_value[:, None])
    by_person = np.concatenate([problem.seen, -2 * problem.rates]).T.astype(np.float32)
    grid = [part.astype(np.float32) for part in (threshold[:, None], noise[:, None], disparity[..., None])]
    candidates, stimuli = disparity.shape
    people = len(by_person)
    best = np.empty((candidates, people), np.intp)
    candidates_at_once = max(1, _PEOPLE_AT_ONCE // (people + _PEOPLE_PER_STIMULUS * stimuli))
    for first_candidate in range(0, candidates, candidates_at_once):
        batch = slice(first_candidate, first_candidate + candidates_at_once)
        predicted = fusion_probability(*(part[batch] for part in grid))
        by_point = np.concatenate([predicted * predicted, predicted], axis=1)
        for first_person in range(0, people, _PEOPLE_AT_ONCE):
            some = slice(first_person, first_person + _PEOPLE_AT_ONCE)
            best[batch, some] = (by_person[some] @ by_point).argmin(axis=2)
    return problem.at(disparity, np.take_along_axis(threshold, best, 1), np.take_along_axis(noise, best, 1))


def search_again(problem: Problem, point: Point, steps: int) -> Point:
    """Lets people leave a local minimum for a better one."""
    shared_value = getattr(point, problem.shared)[:, 0] if problem.shared else None
    return better_per_person(point, polish(problem, search(problem, point.disparity, shared_value), steps))


def _grid(problem: Problem, disparity: Array) -> tuple[Array, Array]:
    """Thresholds and noise, as candidates × grid points."""
    low, high = problem.position_bounds
    ordered = np.sort(disparity, axis=1)[:, :: 1 + disparity.shape[1] // _MOST_DISPARITIES]
    candidates = len(ordered)
    between = (ordered[:, 1:] + ordered[:, :-1]) / 2
    offset, steep_noise = _steep_pattern()
    position, smooth_noise = _smooth_pattern()
    thresholds = [
        between,
        (ordered[:, :, None] + offset).reshape(candidates, -1),
        np.tile(low + (high - low) * position, (candidates, 1)),
    ]
    noises = [
        np.full(between.shape, _NOISE_BETWEEN_DISPARITIES),
        np.tile(steep_noise, ordered.shape),
        np.tile(smooth_noise * problem.noise_bounds[1], (candidates, 1)),
    ]
    return clip(np.hstack(thresholds), (low, high)), clip(np.hstack(noises), problem.noise_bounds)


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

"""Everyone's best threshold and noise for given disparities: a grid search, then damped Gauss–Newton steps."""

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

# A steep curve matters only near a disparity, so its grid points follow the disparities.
_STEEP_NOISE = (0.001, 0.006, 0.02)
_STEEP_MARGINS = (-1.1, -0.4, 0.4, 1.1)
_SMOOTH_NOISE = (0.045, 0.08, 0.14, 0.23, 0.38, 0.62, 1.0)
_PEOPLE_AT_ONCE = 512  # keeps the products in the cache


class Linearised(NamedTuple):
    """Each person's slopes per cell, gradient and damped inverse curvature; held parameters get zeros."""

    by_threshold: Array
    by_noise: Array
    gradient_threshold: Array
    gradient_noise: Array
    inverse_tt: Array
    inverse_tn: Array
    inverse_nn: Array

    def solve(self, threshold_side: Array, noise_side: Array) -> tuple[Array, Array]:
        return (
            self.inverse_tt * threshold_side + self.inverse_tn * noise_side,
            self.inverse_tn * threshold_side + self.inverse_nn * noise_side,
        )


def linearise(problem: Problem, point: Point, damping: Array | float) -> Linearised:
    by_threshold, by_noise = fusion_slopes(point.z, point.noise[:, None, :])
    by_threshold *= problem.seen
    by_noise *= problem.seen
    gradient_t, gradient_n = per_person(by_threshold, point.residual), per_person(by_noise, point.residual)
    free_t = movable(point.threshold, gradient_t, problem.position_bounds) & (problem.shared != "threshold")
    free_n = movable(point.noise, gradient_n, problem.noise_bounds) & (problem.shared != "noise")
    # Noise is the natural unit of a step, for the threshold too.
    ridge = np.asarray(damping, point.noise.dtype) / point.noise**2
    tt, nn = per_person(by_threshold, by_threshold) + ridge, per_person(by_noise, by_noise) + ridge
    tn = per_person(by_threshold, by_noise) * (free_t & free_n)
    scale = 1 / (tt * nn - tn * tn)
    return Linearised(
        by_threshold, by_noise, gradient_t, gradient_n, nn * scale * free_t, -tn * scale, tt * scale * free_n
    )


def moved(
    problem: Problem, point: Point, disparity: Array, threshold_step: Array, noise_step: Array
) -> Point:
    threshold = clip(point.threshold + threshold_step, problem.position_bounds)
    noise = clip(np.maximum(point.noise + noise_step, point.noise / 3), problem.noise_bounds)
    return problem.at(disparity, threshold, noise)


def least_damping(problem: Problem) -> float:
    """Enough to keep a singular curvature positive after rounding."""
    return 3e3 * float(np.finfo(problem.rates.dtype).eps) + 1e-9


def polish(problem: Problem, point: Point, steps: int, damping: Array | float = 3e-3) -> Point:
    """Levenberg–Marquardt for all people at once. Nobody's error rises."""
    for _ in range(steps):
        local = linearise(problem, point, damping)
        steps_taken = local.solve(-local.gradient_threshold, -local.gradient_noise)
        trial = moved(problem, point, point.disparity, *steps_taken)
        damping = np.where(
            trial.error < point.error, np.maximum(damping / 4, least_damping(problem)), damping * 10
        )
        point = better_per_person(point, trial)
    return point


def search(problem: Problem, disparity: Array, shared_value: Array | None = None) -> Point:
    """Each person's best grid point. `shared_value` has one entry for each candidate."""
    threshold, noise = _grid(problem, disparity, shared_value)
    by_person = np.concatenate([problem.seen, -2 * problem.rates]).T.astype(np.float32)
    parts = [part.astype(np.float32) for part in (threshold[:, None], noise[:, None], disparity[..., None])]
    best = np.empty((len(disparity), len(by_person)), np.intp)
    people, candidates = _PEOPLE_AT_ONCE, max(1, _PEOPLE_AT_ONCE // (len(by_person) + 4 * disparity.shape[1]))
    for first in range(0, len(best), candidates):
        batch = slice(first, first + candidates)
        predicted = fusion_probability(*(part[batch] for part in parts))
        # Squared error, less a constant per person, is one matrix product.
        by_node = np.concatenate([predicted * predicted, predicted], axis=1)
        for row in range(0, len(by_person), people):
            best[batch, row : row + people] = (by_person[row : row + people] @ by_node).argmin(axis=2)
    return problem.at(disparity, np.take_along_axis(threshold, best, 1), np.take_along_axis(noise, best, 1))


def _grid(problem: Problem, disparity: Array, shared_value: Array | None) -> tuple[Array, Array]:
    low, high = problem.position_bounds
    if shared_value is not None:
        shared = shared_value[:, None]
        if problem.shared == "threshold":
            threshold, noise = np.broadcast_arrays(shared, np.geomspace(*problem.noise_bounds, 40))
        else:
            threshold, noise = np.broadcast_arrays(np.linspace(low, high, 101), shared)
        return threshold, noise
    # With many stimuli, a sample of them is dense enough.
    ordered = np.sort(disparity, axis=1)[:, :: 1 + disparity.shape[1] // 80]
    thresholds = [(ordered[:, 1:] + ordered[:, :-1]) / 2]
    noises = [np.full(thresholds[0].shape, _STEEP_NOISE[1])]
    steep_noise, steep_offset, smooth_noise, smooth_position = _grid_pattern()
    thresholds.append((ordered[:, :, None] + steep_offset).reshape(len(ordered), -1))
    noises.append(np.tile(steep_noise, ordered.shape))
    thresholds.append(np.tile(low + (high - low) * smooth_position, (len(ordered), 1)))
    noises.append(np.tile(smooth_noise * problem.noise_bounds[1], (len(ordered), 1)))
    return clip(np.hstack(thresholds), (low, high)), clip(np.hstack(noises), problem.noise_bounds)


@cache
def _grid_pattern() -> tuple[Array, Array, Array, Array]:
    steep_noise = np.repeat(_STEEP_NOISE, len(_STEEP_MARGINS))
    counts = [int(6 + 3.2 / noise) for noise in _SMOOTH_NOISE]
    return (
        steep_noise,
        steep_noise * np.tile(_STEEP_MARGINS, len(_STEEP_NOISE)),
        np.repeat(_SMOOTH_NOISE, counts),
        np.concatenate([np.linspace(0, 1, count) for count in counts]),
    )


def search_again(problem: Problem, point: Point, steps: int = 3) -> Point:
    """Lets people leave a local minimum for a better one."""
    shared_value = getattr(point, problem.shared)[:, 0] if problem.shared else None
    return better_per_person(point, polish(problem, search(problem, point.disparity, shared_value), steps))

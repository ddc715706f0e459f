"""The 2015 paper's own schedule: 48 jittered starts, each with ten cycles of people then stimuli."""

import numpy as np

from mcgurk.model.equation import fusion_slopes
from mcgurk.model.least_squares.people import polish, search
from mcgurk.model.least_squares.problem import Point, Problem, clip
from mcgurk.support.arrays import Array, Mask

STARTS = 48
JITTER = 0.05
CYCLES = 10
_STEPS_OF_PEOPLE = 6
_STEPS_OF_STIMULI = 3
# A start has converged if its last cycle gained less than this share of its error.
_TOLERANCE = 1e-3
_NEARLY_ZERO = 1e-9
# After a step that does not gain, a disparity's steps are shorter by this factor.
_SHORTENING = 4
_CELLS_AT_ONCE = 30_000


def follow_schedule(problem: Problem, start: Array, free: Mask, seed: int) -> tuple[Point, bool]:
    """The best start's end point, and whether it converged."""
    jitter = np.random.default_rng(seed).normal(0, JITTER, (STARTS, len(start)))
    starts = clip(start + jitter * free, problem.position_bounds)
    at_once = max(1, _CELLS_AT_ONCE // problem.rates.size)
    ends = (_cycle(problem, starts[first : first + at_once], free) for first in range(0, STARTS, at_once))
    return min(ends, key=lambda end: end[0].error.sum())


def _cycle(problem: Problem, starts: Array, free: Mask) -> tuple[Point, bool]:
    point = search(problem, starts)
    for _ in range(CYCLES):
        before = point.error.sum(axis=1)
        point = _fit_stimuli(problem, polish(problem, point, _STEPS_OF_PEOPLE), free)
    after = point.error.sum(axis=1)
    best = after.argmin(keepdims=True)
    return point.candidates(best), bool((before - after <= _TOLERANCE * after + _NEARLY_ZERO)[best][0])


def _fit_stimuli(problem: Problem, point: Point, free: Mask) -> Point:
    """Gauss–Newton steps of each disparity on its own, with the people fixed: Σ slope × residual / Σ slope²."""
    reach = np.ones_like(point.disparity)
    for _ in range(_STEPS_OF_STIMULI):
        slope = fusion_slopes(point.z, point.noise[:, None, :])[0] * problem.seen
        curvature = (slope * slope).sum(axis=2) + _NEARLY_ZERO
        step = reach * free * (slope * point.residual).sum(axis=2) / curvature
        trial = problem.at(
            clip(point.disparity + step, problem.position_bounds), point.threshold, point.noise
        )
        wins = (trial.residual**2).sum(axis=2) < (point.residual**2).sum(axis=2)
        reach = np.where(wins, reach, reach / _SHORTENING)
        point = problem.at(np.where(wins, trial.disparity, point.disparity), point.threshold, point.noise)
    return point

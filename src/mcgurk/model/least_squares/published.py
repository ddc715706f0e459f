"""The 2015 paper's own schedule: 48 jittered starts, each with ten cycles of people then stimuli."""

import numpy as np

from mcgurk.model.equation import fusion_slopes
from mcgurk.model.least_squares.people import polish, search
from mcgurk.model.least_squares.problem import Point, Problem, clip
from mcgurk.support.arrays import Array, Mask

STARTS, JITTER, CYCLES = 48, 0.05, 10
_CELLS_AT_ONCE = 30_000


def follow_schedule(problem: Problem, start: Array, free: Mask, seed: int) -> tuple[Point, bool]:
    """The best start's end point, and whether its last cycle gained less than 0.1%."""
    jitter = np.random.default_rng(seed).normal(0, JITTER, (STARTS, len(start)))
    starts = clip(start + jitter * free, problem.position_bounds)
    at_once = max(1, _CELLS_AT_ONCE // problem.rates.size)
    ends = (_cycle(problem, starts[first : first + at_once], free) for first in range(0, STARTS, at_once))
    return min(ends, key=lambda end: end[0].error.sum())


def _cycle(problem: Problem, starts: Array, free: Mask) -> tuple[Point, bool]:
    point = search(problem, starts)
    for _ in range(CYCLES):
        before = point.error.sum(axis=1)
        point = _fit_stimuli(problem, polish(problem, point, 6), free)
    after = point.error.sum(axis=1)
    best = after.argmin(keepdims=True)
    return point.candidates(best), bool((before - after <= 1e-3 * after + 1e-9)[best][0])


def _fit_stimuli(problem: Problem, point: Point, free: Mask) -> Point:
    """Each disparity on its own, with the people fixed."""
    reach = np.ones_like(point.disparity)
    for _ in range(3):
        slope = fusion_slopes(point.z, point.noise[:, None, :])[0] * problem.seen
        step = reach * free * (slope * point.residual).sum(axis=2) / ((slope * slope).sum(axis=2) + 1e-9)
        trial = problem.at(
            clip(point.disparity + step, problem.position_bounds), point.threshold, point.noise
        )
        wins = (trial.residual**2).sum(axis=2) < (point.residual**2).sum(axis=2)
        reach = np.where(wins, reach, reach / 4)
        point = problem.at(np.where(wins, trial.disparity, point.disparity), point.threshold, point.noise)
    return point

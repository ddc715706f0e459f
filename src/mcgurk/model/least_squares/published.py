"""The 2015 paper's own schedule: 48 jittered starts, each with ten cycles of people then stimuli."""

import numpy as np

from mcgurk.model.equation import normal_cdf
from mcgurk.model.least_squares.grid_search import search
from mcgurk.model.least_squares.people import Slopes, polish
from mcgurk.model.least_squares.problem import Point, Problem, margins, per_stimulus
from mcgurk.support.arrays import Array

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


def follow_schedule(study: Problem, start: Array, seed: int) -> tuple[Point, bool]:
    """The best start's end point, and whether it converged."""
    jitter = np.random.default_rng(seed).normal(0, JITTER, (STARTS, len(start)))
    starts = (start + jitter * study.scale.free).clip(*study.position_bounds)
    at_once = max(1, _CELLS_AT_ONCE // study.rates.size)
    ends = (_cycle(study, starts[first : first + at_once]) for first in range(0, STARTS, at_once))
    return min(ends, key=lambda end: end[0].error.sum())


def _cycle(study: Problem, starts: Array) -> tuple[Point, bool]:
    problem = study.repeated(len(starts))
    point = problem.at(*search(problem, starts))
    for _ in range(CYCLES):
        before = point.error.sum(axis=1)
        point = _fit_stimuli(problem, polish(problem, point, _STEPS_OF_PEOPLE))
    after = point.error.sum(axis=1)
    best = after.argmin(keepdims=True)
    return point.candidates(best), bool((before - after <= _TOLERANCE * after + _NEARLY_ZERO)[best][0])


def _fit_stimuli(problem: Problem, point: Point) -> Point:
    """Gauss–Newton steps of each disparity on its own, with the people fixed: Σ slope × residual / Σ slope²."""
    reach = np.ones_like(point.disparity)
    for _ in range(_STEPS_OF_STIMULI):
        by_threshold, _, residual = Slopes.at(problem, point)
        slope = by_threshold / point.noise
        curvature = per_stimulus(slope, slope) + _NEARLY_ZERO
        step = reach * problem.scale.free * per_stimulus(slope, residual) / curvature
        trial = point._replace(disparity=(point.disparity + step).clip(*problem.position_bounds))
        trial_residual = problem.residuals(normal_cdf(margins(trial)))
        wins = per_stimulus(trial_residual, trial_residual) < per_stimulus(residual, residual)
        reach = np.where(wins, reach, reach / _SHORTENING)
        point = point._replace(disparity=np.where(wins, trial.disparity, point.disparity))
    return problem.at(point.disparity, point.threshold, point.noise)

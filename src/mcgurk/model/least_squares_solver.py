"""Least-squares fits: the full search, the published schedule, and fits with some parameters known or shared."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import fusion_matrix
from mcgurk.model.least_squares.exploring import ROUGH_TOLERANCE, best, explore
from mcgurk.model.least_squares.joint import Scale, descend
from mcgurk.model.least_squares.people import polish, search, search_again
from mcgurk.model.least_squares.problem import Point, Problem, clip
from mcgurk.model.least_squares.published import follow_schedule
from mcgurk.model.least_squares.rivals import Minima, Rivals
from mcgurk.support.arrays import Array
from mcgurk.support.parallel import one_thread

# The relative gains below which a descent has settled, a new search of the people is in vain, and a refit is done.
_TOLERANCE = 3e-5
_SEARCH_TOLERANCE = 10 * _TOLERANCE
_REFIT_TOLERANCE = 1e-4
_NO_GAIN = 1e-12
_MOST_ROUNDS = 12
_LAST_DAMPING = 1e-4
# The error per cell of a fit that may be exact on another scale, and the whole error of one that is.
_NEARLY_EXACT = 0.002
_EXACT = 1e-10
# Start values that hardly differ are taken to have this SD, and are stretched to a calibration by at most these.
_LEAST_START_SD = 0.05
_STRETCH_BOUNDS = (0.2, 5)
# Starts for a parameter that everyone shares. A threshold starts at these quantiles of the disparities.
_SHARED_NOISE = (0.1, 0.3, 0.6)
_SHARED_THRESHOLD_QUANTILES = (0, 0.25, 0.5, 0.75, 1)


class LeastSquaresSolution(NamedTuple):
    """Parameter values as plain arrays, in the order of the rates' rows and columns."""

    threshold: Array
    noise: Array
    disparity: Array
    converged: bool
    rivals: Rivals | None = None  # of the full search

    @property
    def predicted(self) -> Array:
        return fusion_matrix(self.threshold, self.noise, self.disparity)


def solve(
    rates: Array,
    *,
    known: Array | None = None,
    shared: str | None = None,
    seed: int = 0,
    published: bool = False,
) -> LeastSquaresSolution:
    """`rates` is people × stimuli, NaN where unseen; every row and column needs a rate.

    `known` has a disparity for each stimulus, NaN where it is to be fitted. `shared` ("disparity", "threshold"
    or "noise") fits one value of that parameter for all.
    """
    if shared == "disparity":
        # The middle of the bounds lets each person match their own mean, which no other value can beat.
        return solve_people(rates, np.ones(rates.shape[1]))
    if known is not None and not shared and not np.isnan(known).any():
        return solve_people(rates, known)
    # A fixed order of rows makes even the rounding the same, whatever the people are called.
    order = np.lexsort(rates.T)
    problem = Problem.of(rates[order], known, shared)
    start, scale = _start_and_scale(problem, known)
    met: list[Minima] = []
    with one_thread():
        if published:
            point, converged = follow_schedule(problem, start, scale.free, seed)
        elif shared:
            point, converged = _finish(problem, scale, _shared_start(problem, scale, start))
        else:
            rough, met = explore(problem, scale, start, seed)
            point, converged = _finish(problem, scale, rough)
    back = np.argsort(order)
    disparity = np.where(scale.free, point.disparity[0], start)
    rivals = Rivals(scale, Minima.at(point), met, back) if met else None
    return LeastSquaresSolution(point.threshold[0, back], point.noise[0, back], disparity, converged, rivals)


def solve_from(
    start: LeastSquaresSolution, rates: Array, *, shared: str | None = None
) -> LeastSquaresSolution:
    """From a nearby solution, with the same stimuli and any people: several times as fast as the full search."""
    problem = Problem.of(rates, None, shared)
    _, scale = _start_and_scale(problem, None)
    rough = problem.rough()
    with one_thread():
        point = search(rough, start.disparity[None], getattr(start, shared)[:1] if shared else None)
        point, settled = descend(
            rough, scale, polish(rough, point, steps=2), steps=10, tolerance=_REFIT_TOLERANCE
        )
    disparity, threshold, noise = (part[0].astype(float) for part in point[:3])
    return LeastSquaresSolution(threshold, noise, disparity, bool(settled[0]))


def solve_people(rates: Array, disparity: Array, *, noise: float | None = None) -> LeastSquaresSolution:
    """Each row's own threshold, and noise unless it is given, on fixed disparities. Rows are independent."""
    problem = Problem.of(rates, disparity, None if noise is None else "noise")
    if noise is not None:
        problem = replace(problem, noise_bounds=(noise, noise))
    with one_thread():
        point = search(problem, disparity[None], None if noise is None else np.array([noise]))
        point = polish(problem, point, steps=25)
    return LeastSquaresSolution(point.threshold[0], point.noise[0], disparity.copy(), True)


def _start_and_scale(problem: Problem, known: Array | None) -> tuple[Array, Scale]:
    start = problem.start_disparities()
    if known is None:
        stiffness = 1 / max(start.std(), _LEAST_START_SD)
        return start, Scale(np.ones(len(start), bool), start.mean(), start.std(), stiffness)
    free = np.isnan(known)
    stretch = np.clip(known[~free].std() / max(start[~free].std(), _LEAST_START_SD), *_STRETCH_BOUNDS)
    placed = known[~free].mean() + stretch * (start - start[~free].mean())
    return np.where(free, clip(placed, problem.position_bounds), known), Scale(free)


def _shared_start(problem: Problem, scale: Scale, start: Array) -> Point:
    if problem.shared == "noise":
        values = np.array(_SHARED_NOISE)
    else:
        values = np.append(np.quantile(start, _SHARED_THRESHOLD_QUANTILES), problem.position_bounds)
    rough = problem.rough()
    point = search(rough, np.tile(start, (len(values), 1)), values)
    point, _ = descend(rough, scale, point, steps=5, tolerance=ROUGH_TOLERANCE)
    point = search_again(rough, point, steps=2)
    point, _ = descend(rough, scale, point, steps=3, tolerance=ROUGH_TOLERANCE)
    return best(scale, point, 1)


def _finish(problem: Problem, scale: Scale, rough: Point) -> tuple[Point, bool]:
    point, converged = _converge(problem, scale, _in_full_precision(problem, rough))
    if scale.stiffness and point.error.sum() < _NEARLY_EXACT * problem.seen.sum():
        # An exact fit may lie beyond the scale's leeway, where no error is left for the drift to multiply.
        released, settled = _converge(problem, replace(scale, stiffness=0.0), point)
        if released.error.sum() < _EXACT < point.error.sum():
            return released, settled
    return point, converged


def _in_full_precision(problem: Problem, rough: Point) -> Point:
    disparity, threshold, noise = (part.astype(float) for part in rough[:3])
    bounds = problem.position_bounds
    return problem.at(clip(disparity, bounds), clip(threshold, bounds), clip(noise, problem.noise_bounds))


def _converge(problem: Problem, scale: Scale, point: Point) -> tuple[Point, bool]:
    """Done when neither the disparities' step nor a new search of the people gains anything."""
    for _ in range(_MOST_ROUNDS):
        point, settled = descend(problem, scale, point, steps=10, tolerance=_TOLERANCE)
        before = point.error.sum()
        point = search_again(problem, point, steps=2)
        if settled[0] and before - point.error.sum() <= _SEARCH_TOLERANCE * before + _NO_GAIN:
            return polish(problem, point, steps=3, damping=_LAST_DAMPING), True
    return point, False

"""Least-squares fits: the full search, the published schedule, and fits with some parameters known or shared."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import fusion_matrix
from mcgurk.model.least_squares.exploring import ROUGH_TOLERANCE, best, explore
from mcgurk.model.least_squares.grid_search import search
from mcgurk.model.least_squares.joint import descend
from mcgurk.model.least_squares.people import polish, search_again, settle
from mcgurk.model.least_squares.problem import POSITION_BOUNDS, Parameters, Point, Problem, bounds_for
from mcgurk.model.least_squares.published import follow_schedule
from mcgurk.model.least_squares.rivals import Rivals
from mcgurk.model.least_squares.scale import Scale
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.memory import keep_freed_memory
from mcgurk.support.parallel import one_thread

# The relative gains below which a descent has settled, a new search of the people is in vain, and a refit is done.
_TOLERANCE = 3e-5
_SEARCH_TOLERANCE = 10 * _TOLERANCE
_REFIT_TOLERANCE = 1e-4
_NO_GAIN = 1e-12
_MOST_ROUNDS = 12
_MOST_LAST_STEPS = 100
# A person on fixed disparities takes at most so many steps in each precision, until one gains less than these.
_STEPS_OF_PEOPLE = 12
_ROUGH_GAIN_OF_A_PERSON, _LEAST_GAIN_OF_A_PERSON = 1e-7, 1e-8
_LAST_DAMPING = 1e-4
# The error per cell of a fit that may be exact on another scale, and the whole error of one that is.
_NEARLY_EXACT = 0.002
_EXACT = 1e-10
# Start values that hardly differ are taken to have this SD, and are stretched to a calibration by at most these.
_LEAST_START_SD = 0.05
_STRETCH_BOUNDS = (0.2, 5)
# Starts for a parameter that everyone shares. A threshold starts at these quantiles of the disparities.
_SHARED_NOISE = (0.1, 0.3, 0.6)
_SHARED_THRESHOLD_QUANTILES = np.linspace(0, 1, 7)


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

    `known` has a disparity for each stimulus, NaN where it is to be fitted. `shared` ("threshold" or "noise")
    fits one value of that parameter for all.
    """
    return solve_each(rates[None], known=known, shared=shared, seed=seed, published=published)[0]


def solve_each(
    rates: Array,
    *,
    known: Array | None = None,
    shared: str | None = None,
    seed: int = 0,
    published: bool = False,
) -> list[LeastSquaresSolution]:
    """As `solve`, for a stack of studies of one size. Each gets the solution that it would get alone."""
    if known is not None and not shared and not np.isnan(known).any():
        return [solve_people(each, known) for each in rates]
    keep_freed_memory()
    # A fixed order of rows makes even the rounding the same, whatever the people are called.
    order = np.lexsort(rates.transpose(2, 0, 1))
    studies, start = _held(Problem.of(np.take_along_axis(rates, order[..., None], 1), known, shared), known)
    met = None
    with one_thread():
        if published:
            point, converged = _published(studies, start, seed)
        elif shared:
            point, converged = _finish(studies, _shared_start(studies.rough(), start))
        else:
            rough, met = explore(studies.rough(), start, seed)
            point, converged = _finish(studies, rough)
    disparity = np.where(studies.scale.free, point.disparity, start)
    solutions = []
    for study, back in enumerate(np.argsort(order)):
        rivals = None
        if met is not None:
            each = len(met.error) // len(studies)
            own = np.array([study])
            others = met.candidates(slice(study * each, (study + 1) * each))
            rivals = Rivals(studies.scale.candidates(own), point.candidates(own), others, back)
        people = point.threshold[study, back], point.noise[study, back]
        solutions.append(LeastSquaresSolution(*people, disparity[study], bool(converged[study]), rivals))
    return solutions


def solve_each_from(
    start: LeastSquaresSolution, rates: Array, *, shared: str | None = None
) -> list[LeastSquaresSolution]:
    """From a nearby solution, with the same stimuli and any people: several times as fast as the full search."""
    studies = _held(Problem.of(rates, None, shared), None)[0].rough()
    shared_value = np.full(len(studies), getattr(start, shared)[0]) if shared else None
    with one_thread():
        people = search(studies, np.tile(start.disparity, (len(studies), 1)), shared_value)
        point, settled = descend(
            studies, polish(studies, people, steps=2), steps=10, tolerance=_REFIT_TOLERANCE
        )
    disparity, threshold, noise = (part.astype(float) for part in point[:3])
    return list(map(LeastSquaresSolution, threshold, noise, disparity, settled.tolist()))


def solve_people(rates: Array, disparity: Array) -> LeastSquaresSolution:
    """Each row's own threshold and noise, on fixed disparities. Rows are independent."""
    return solve_people_of_each(rates[None], disparity[None])[0]


def solve_people_of_each(
    rates: Array, disparity: Array, noise: Array | None = None
) -> list[LeastSquaresSolution]:
    """The same for a stack of studies, each with its own disparities, and its one noise if that is given."""
    if len(rates) > 1 and bounds_for(disparity) != POSITION_BOUNDS:
        # Each study's own disparities widen its bounds.
        alone = (slice(study, study + 1) for study in range(len(rates)))
        return [
            solve_people_of_each(rates[one], disparity[one], None if noise is None else noise[one])[0]
            for one in alone
        ]
    problem = Problem.of(rates, disparity)
    if noise is not None:
        problem = replace(problem, shared="noise", noise_bounds=(0, np.inf))
    rough = problem.rough()
    with one_thread():
        point = settle(rough, search(rough, disparity, noise), _STEPS_OF_PEOPLE, _ROUGH_GAIN_OF_A_PERSON)
        start = _in_full_precision(problem, point)._replace(disparity=disparity)
        point = settle(problem, start, _STEPS_OF_PEOPLE, _LEAST_GAIN_OF_A_PERSON)
    return [
        LeastSquaresSolution(*each, True)
        for each in zip(point.threshold, point.noise, disparity.copy(), strict=True)
    ]


def _held(studies: Problem, known: Array | None) -> tuple[Problem, Array]:
    """With the scale held; and the start values of the disparities."""
    start = studies.start_disparities()
    if known is None:
        sd = start.std(axis=1)
        scale = Scale(studies.scale.free, start.mean(axis=1), sd, 1 / np.maximum(sd, _LEAST_START_SD))
        return replace(studies, scale=scale), start
    free = np.isnan(known)
    anchors = start[:, ~free]
    stretch = known[~free].std() / np.maximum(anchors.std(axis=1, keepdims=True), _LEAST_START_SD)
    placed = known[~free].mean() + stretch.clip(*_STRETCH_BOUNDS) * (
        start - anchors.mean(axis=1, keepdims=True)
    )
    start = np.where(free, placed.clip(*studies.position_bounds), known)
    return replace(studies, scale=Scale.unheld(free, len(studies))), start


def _published(studies: Problem, start: Array, seed: int) -> tuple[Point, Mask]:
    ends = [
        follow_schedule(studies.candidates(np.array([study])), each, seed) for study, each in enumerate(start)
    ]
    points, converged = zip(*ends, strict=True)
    return Point(*map(np.concatenate, zip(*points, strict=True))), np.array(converged)


def _shared_start(studies: Problem, start: Array) -> Point:
    if studies.shared == "noise":
        values = np.tile(_SHARED_NOISE, (len(studies), 1))
    else:
        quantiles = np.quantile(start, _SHARED_THRESHOLD_QUANTILES, axis=1).T
        values = np.hstack([quantiles, np.tile(studies.position_bounds, (len(studies), 1))])
    problem = studies.repeated(values.shape[1])
    point = problem.at(*search(problem, start.repeat(values.shape[1], axis=0), values.ravel()))
    point, _ = descend(problem, point, steps=10, tolerance=ROUGH_TOLERANCE)
    point = search_again(problem, point, steps=2)
    point, _ = descend(problem, point, steps=6, tolerance=ROUGH_TOLERANCE)
    return best(studies, point, 1)


def _finish(studies: Problem, rough: Point) -> tuple[Point, Mask]:
    rough, converged = _converge(studies.rough(), rough)
    point = studies.at(*_in_full_precision(studies, rough))
    nearly_exact = point.error.sum(axis=1) < _NEARLY_EXACT * studies.seen.sum(axis=(0, 2))
    # Single precision places the disparities well enough, unless its rounding is a fair part of the error.
    if len(fine := np.flatnonzero(nearly_exact | ~converged)):
        moved, settled = descend(
            studies.candidates(fine), point.candidates(fine), _MOST_LAST_STEPS, _TOLERANCE
        )
        point.put(fine, moved)
        converged[fine] &= settled
    point = polish(studies, point, steps=3, damping=_LAST_DAMPING)
    nearly_exact &= point.error.sum(axis=1) > _EXACT
    if len(again := np.flatnonzero(nearly_exact & (studies.scale.stiffness > 0))):
        # An exact fit may lie beyond the scale's leeway, where no error is left for the drift to multiply.
        unheld = replace(studies.candidates(again), scale=Scale.unheld(studies.scale.free, len(again)))
        released, settled = _converge(unheld, point.candidates(again))
        exact = released.error.sum(axis=1) < _EXACT
        point.put(again[exact], released.candidates(exact))
        converged[again[exact]] = settled[exact]
    return point, converged


def _in_full_precision(problem: Problem, rough: Point) -> Parameters:
    disparity, threshold, noise = (part.astype(float) for part in rough[:3])
    bounds = problem.position_bounds
    return Parameters(disparity.clip(*bounds), threshold.clip(*bounds), noise.clip(*problem.noise_bounds))


def _converge(studies: Problem, start: Point) -> tuple[Point, Mask]:
    """A study is done when neither the disparities' step nor a new search of the people gains anything."""
    point = start.copy()
    converged = np.zeros(len(studies), bool)
    for _ in range(_MOST_ROUNDS):
        active = np.flatnonzero(~converged)
        problem = studies.candidates(active)
        moved, settled = descend(problem, point.candidates(active), steps=10, tolerance=_TOLERANCE)
        before = moved.error.sum(axis=1)
        moved = search_again(problem, moved, steps=2)
        point.put(active, moved)
        converged[active] = settled & (
            before - moved.error.sum(axis=1) <= _SEARCH_TOLERANCE * before + _NO_GAIN
        )
        if converged.all():
            break
    return point, converged

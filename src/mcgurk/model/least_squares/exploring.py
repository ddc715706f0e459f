"""The search among local minima.

A person with little noise can exploit the order of two similar disparities, so each order is a minimum of its
own. A small population of solutions is therefore varied (swap, tie or jitter disparities) and thinned.
"""

from dataclasses import replace

import numpy as np

from mcgurk.model.least_squares.joint import Scale, descend
from mcgurk.model.least_squares.people import polish, search, search_again
from mcgurk.model.least_squares.problem import Point, Problem, clip
from mcgurk.model.least_squares.rivals import Minima
from mcgurk.support.arrays import Array

# A round costs about this many cells. A candidate costs its own cells and a fixed part, or its curvature if more.
_CELL_BUDGET = 45_000
_FIXED_COST = 600
_CURVATURE_ENTRIES_PER_CELL = 4
_CHILDREN_PER_PARENT = 5
_ROUNDS = 4
# The relative gain at which a candidate is taken to have settled.
ROUGH_TOLERANCE = 1e-3
_LAST_TOLERANCE = ROUGH_TOLERANCE / 10
# Candidates are copies of one another if no disparity differs by this much.
_SAME = 0.012

_SMOOTH_NOISE = 0.05
_MOST_START_JITTER = 0.15
_JITTER = 0.08
_SHARE_JITTERED = 0.6
# A disparity is swapped or tied with one that is this many places away in their order.
_PLACES_AWAY = (-2, -1, -1, 1, 1, 2)
_GAPS_OF_A_TIE = (-0.003, 0.003)
_LEAST_SD = 1e-9


def explore(problem: Problem, scale: Scale, start: Array, seed: int) -> tuple[Point, list[Minima]]:
    """The best point found and all the minima met, in single precision."""
    problem = problem.rough()
    rng = np.random.default_rng(seed)
    cost = max(problem.rates.size + _FIXED_COST, len(start) ** 2 // _CURVATURE_ENTRIES_PER_CELL)
    count = max(2, _CELL_BUDGET // cost)
    parent_count = max(count // _CHILDREN_PER_PARENT, 1)

    founders = _founders(problem, scale, start, count, rng)
    met = [Minima.at(founders)]
    parents = best(scale, founders, parent_count)
    for _ in range(_ROUNDS):
        varied = _varied(parents.disparity[np.arange(count) % parent_count], scale, rng)
        children = polish(problem, search(problem, clip(varied, problem.position_bounds)), steps=2)
        children = best(scale, children, count // 2)
        children, _ = descend(problem, scale, children, steps=3, tolerance=ROUGH_TOLERANCE)
        met.append(Minima.at(children))
        parents = best(scale, parents.joined(children), parent_count)
    parents = search_again(problem, parents, steps=2)
    parents, _ = descend(problem, scale, parents, steps=4, tolerance=_LAST_TOLERANCE)
    return best(scale, parents, 1), [*met, Minima.at(parents)]


def best(scale: Scale, point: Point, count: int) -> Point:
    """Copies of a better candidate come last, or they would crowd out every other minimum."""
    ranked = np.argsort(scale.objective(point.disparity, point.error), kind="stable")
    disparity = point.disparity[ranked]
    is_copy = np.tril(np.abs(disparity[:, None] - disparity).max(axis=2) < _SAME, -1).any(axis=1)
    return point.candidates(ranked[np.argsort(is_copy, kind="stable")[:count]])


def _founders(problem: Problem, scale: Scale, start: Array, count: int, rng: np.random.Generator) -> Point:
    """The better half of `count` jittered starts."""
    jitter = np.linspace(0, _MOST_START_JITTER, count)[:, None]
    starts = clip(_jittered(np.tile(start, (count, 1)), jitter, scale, rng), problem.position_bounds)
    # With a floor under the noise the surface is smoother, which finds the right region.
    smooth = replace(problem, noise_bounds=(_SMOOTH_NOISE, problem.noise_bounds[1]))
    point, _ = descend(smooth, scale, search(smooth, starts), steps=2, tolerance=ROUGH_TOLERANCE)
    point = search_again(problem, best(scale, point, count // 2), steps=1)
    point, _ = descend(problem, scale, point, steps=3, tolerance=ROUGH_TOLERANCE)
    return point


def _varied(disparity: Array, scale: Scale, rng: np.random.Generator) -> Array:
    """The candidates take turns to be jittered, to have two near disparities swapped, and to have two tied."""
    count, stimuli = disparity.shape
    rows = np.arange(count)
    order = np.argsort(disparity, axis=1, kind="stable")
    place = rng.integers(0, stimuli, count)
    near_place = np.abs(place + rng.choice(_PLACES_AWAY, count))
    near_place = np.where(near_place < stimuli, near_place, stimuli - 2)
    mover = order[rows, place]
    neighbour = order[rows, near_place]

    swapped = disparity.copy()
    swapped[rows, mover] = disparity[rows, neighbour]
    swapped[rows, neighbour] = disparity[rows, mover]
    tied = disparity.copy()
    tied[rows, mover] = disparity[rows, neighbour] + rng.choice(_GAPS_OF_A_TIE, count)
    jitter = np.where(rng.random(disparity.shape) < _SHARE_JITTERED, _JITTER, 0.0)
    variants = np.stack([_jittered(disparity, jitter, scale, rng), swapped, tied])
    return np.where(scale.free, variants[rows % len(variants), rows], disparity)


def _jittered(disparity: Array, sd: Array, scale: Scale, rng: np.random.Generator) -> Array:
    """Where no known disparity holds the scale, the mean and SD are put back afterwards."""
    moved = disparity + sd * rng.standard_normal(disparity.shape) * scale.free
    if not scale.free.all():
        return moved
    mean = disparity.mean(axis=1, keepdims=True)
    spread = disparity.std(axis=1, keepdims=True)
    centred = moved - moved.mean(axis=1, keepdims=True)
    return mean + centred * spread / (centred.std(axis=1, keepdims=True) + _LEAST_SD)

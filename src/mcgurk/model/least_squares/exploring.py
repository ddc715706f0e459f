"""The search among local minima.

A person with little noise can exploit the order of two similar disparities, so each order is a minimum of its
own. A small population of solutions is therefore varied (swap, tie or jitter disparities) and thinned.

Several studies are explored at once. Their candidates stand study by study, and all draw the same random numbers.
"""

from dataclasses import replace

import numpy as np

from mcgurk.model.least_squares.grid_search import search
from mcgurk.model.least_squares.joint import descend
from mcgurk.model.least_squares.people import polish, search_again
from mcgurk.model.least_squares.problem import Point, Problem
from mcgurk.support.arrays import Array, Mask

# A round costs about this many cells. A candidate costs its own cells and a fixed part, or its curvature if more.
_CELL_BUDGET = 33_000
_FIXED_COST = 400
_CURVATURE_ENTRIES_PER_CELL = 4
_CHILDREN_PER_PARENT = 5
_ROUNDS = 2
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


def _population_size(people: int, stimuli: int) -> int:
    cost = max(people * stimuli + _FIXED_COST, stimuli**2 // _CURVATURE_ENTRIES_PER_CELL)
    return max(2, _CELL_BUDGET // cost)


def explore(studies: Problem, start: Array, seed: int) -> tuple[Point, Point]:
    """Each study's best point, and all the minima met."""
    rng = np.random.default_rng(seed)
    stimuli, _, people = studies.rates.shape
    count = _population_size(people, stimuli)
    survivor_count, parent_count = count // 2, max(count // _CHILDREN_PER_PARENT, 1)
    of_all, of_survivors, of_parents = map(studies.repeated, (count, survivor_count, parent_count))

    jitter = np.linspace(0, _MOST_START_JITTER, count)[:, None]
    starts = _jittered(start[:, None].repeat(count, axis=1), jitter, studies.scale.free, rng)
    # With a floor under the noise the surface is smoother, which finds the right region.
    smooth = replace(of_all, noise_bounds=(_SMOOTH_NOISE, studies.noise_bounds[1]))
    founders = smooth.at(*search(smooth, _as_candidates(studies, starts)))
    founders, _ = descend(smooth, founders, steps=2, tolerance=ROUGH_TOLERANCE)
    founders = search_again(of_survivors, best(studies, founders, survivor_count), steps=1)
    founders, _ = descend(of_survivors, founders, steps=3, tolerance=ROUGH_TOLERANCE)

    met = [founders]
    parents = best(studies, founders, parent_count)
    for _ in range(_ROUNDS):
        inherited = parents.disparity.reshape(len(studies), parent_count, stimuli)[
            :, np.arange(count) % parent_count
        ]
        varied = _as_candidates(studies, _varied(inherited, studies.scale.free, rng))
        children = best(studies, polish(of_all, search(of_all, varied), steps=2), survivor_count)
        children, _ = descend(of_survivors, children, steps=3, tolerance=ROUGH_TOLERANCE)
        met.append(children)
        parents = best(studies, _pooled(studies, [parents, children]), parent_count)
    parents = search_again(of_parents, parents, steps=2)
    parents, _ = descend(of_parents, parents, steps=4, tolerance=_LAST_TOLERANCE)
    return best(studies, parents, 1), _pooled(studies, [*met, parents])


def best(studies: Problem, point: Point, count: int) -> Point:
    """Of each study. Copies of a better candidate come last, or they would crowd out every other minimum."""
    each = len(point.error) // len(studies)
    study = np.arange(len(studies))
    objective = (
        point.error.sum(axis=1) * studies.scale.candidates(study.repeat(each)).drift(point.disparity).factor
    )
    ranked = np.argsort(objective.reshape(-1, each), axis=1, kind="stable") + each * study[:, None]
    if count == 1:
        return point.candidates(ranked[:, 0])
    disparity = point.disparity.T.take(ranked, axis=1)
    is_near = np.abs(disparity[..., None] - disparity[:, :, None]).max(axis=0) < _SAME
    # Each candidate is near itself, so the first that is near it is a better one only if it is a copy.
    is_copy = is_near.argmax(axis=2) < np.arange(each)
    return point.candidates(
        ranked[study[:, None], np.argsort(is_copy, axis=1, kind="stable")[:, :count]].ravel()
    )


def _pooled(studies: Problem, points: list[Point]) -> Point:
    def pooled(*parts: Array) -> Array:
        width = parts[0].shape[1]
        return np.concatenate([part.reshape(len(studies), -1, width) for part in parts], axis=1).reshape(
            -1, width
        )

    return Point(*map(pooled, *points))


def _as_candidates(studies: Problem, disparity: Array) -> Array:
    return (
        disparity.reshape(-1, disparity.shape[2]).clip(*studies.position_bounds).astype(studies.rates.dtype)
    )


def _varied(disparity: Array, free: Mask, rng: np.random.Generator) -> Array:
    """Studies × candidates × stimuli. They take turns to be jittered, to have two near ones swapped, and two tied."""
    studies, count, stimuli = disparity.shape
    study, rows = np.arange(studies)[:, None], np.arange(count)
    order = np.argsort(disparity, axis=2, kind="stable")
    place = rng.integers(0, stimuli, count)
    near_place = np.abs(place + rng.choice(_PLACES_AWAY, count))
    near_place = np.where(near_place < stimuli, near_place, stimuli - 2)
    mover = study, rows, order[:, rows, place]
    neighbour = study, rows, order[:, rows, near_place]

    swapped = disparity.copy()
    swapped[mover] = disparity[neighbour]
    swapped[neighbour] = disparity[mover]
    tied = disparity.copy()
    tied[mover] = disparity[neighbour] + rng.choice(_GAPS_OF_A_TIE, count)
    jitter = np.where(rng.random((count, stimuli)) < _SHARE_JITTERED, _JITTER, 0.0)
    variants = np.stack([_jittered(disparity, jitter, free, rng), swapped, tied], axis=1)
    return np.where(free, variants[:, rows % variants.shape[1], rows], disparity)


def _jittered(disparity: Array, sd: Array, free: Mask, rng: np.random.Generator) -> Array:
    """Where no known disparity holds the scale, the mean and SD are put back afterwards."""
    moved = disparity + sd * rng.standard_normal(disparity.shape[1:]) * free
    if not free.all():
        return moved
    mean = disparity.mean(axis=2, keepdims=True)
    spread = disparity.std(axis=2, keepdims=True)
    centred = moved - moved.mean(axis=2, keepdims=True)
    return mean + centred * spread / (centred.std(axis=2, keepdims=True) + _LEAST_SD)

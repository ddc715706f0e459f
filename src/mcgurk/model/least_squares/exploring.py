"""The search among local minima.

A person with little noise can exploit the order of two similar disparities, so each order is a minimum of its
own. A small population of solutions is therefore varied (swap, tie or jitter disparities) and thinned.
"""

from dataclasses import replace

import numpy as np

from mcgurk.model.least_squares.joint import Scale, descend
from mcgurk.model.least_squares.people import polish, search, search_again
from mcgurk.model.least_squares.problem import Point, Problem, clip
from mcgurk.support.arrays import Array

_CELL_BUDGET = 45_000
_ROUNDS = 4
_SMOOTH_NOISE = 0.05
_ROUGH = 1e-3
_SAME = 0.012


def explore(problem: Problem, scale: Scale, start: Array, seed: int) -> Point:
    """The best point found, in single precision."""
    problem, rng = problem.rough(), np.random.default_rng(seed)
    # A candidate costs its cells and a fixed part; with hundreds of stimuli, their curvature costs more.
    count = max(2, _CELL_BUDGET // max(problem.rates.size + 600, len(start) ** 2 // 4))
    parents, half = max(count // 5, 1), count // 2

    # With a floor under the noise the surface is smoother, which finds the right region.
    smooth = replace(problem, noise_bounds=(_SMOOTH_NOISE, problem.noise_bounds[1]))
    starts = _jittered(np.tile(start, (count, 1)), np.linspace(0, 0.15, count)[:, None], scale, rng)
    point, _ = descend(smooth, scale, search(smooth, clip(starts, problem.position_bounds)), 2, _ROUGH)
    point = search_again(problem, best(scale, point, half), 1)
    point = best(scale, descend(problem, scale, point, 3, _ROUGH)[0], parents)

    for _ in range(_ROUNDS):
        varied = clip(
            _varied(point.disparity[np.arange(count) % parents], scale, rng), problem.position_bounds
        )
        children = best(scale, polish(problem, search(problem, varied), 2), half)
        children, _ = descend(problem, scale, children, 3, _ROUGH)
        point = best(scale, Point(*map(np.concatenate, zip(point, children, strict=True))), parents)
    return best(scale, descend(problem, scale, search_again(problem, point, 2), 4, _ROUGH / 10)[0], 1)


def best(scale: Scale, point: Point, count: int) -> Point:
    """Copies of a better candidate come last, or they would crowd out every other minimum."""
    ranked = np.argsort(scale.objective(point), kind="stable")
    disparity = point.disparity[ranked]
    is_copy = np.tril(np.abs(disparity[:, None] - disparity).max(axis=2) < _SAME, -1).any(axis=1)
    return point.candidates(ranked[np.argsort(is_copy, kind="stable")[:count]])


def _varied(disparity: Array, scale: Scale, rng: np.random.Generator) -> Array:
    count, stimuli = disparity.shape
    rows, order = np.arange(count), np.argsort(disparity, axis=1, kind="stable")
    rank = rng.integers(0, stimuli, count)
    near_rank = np.abs(rank + rng.choice([-2, -1, -1, 1, 1, 2], count))
    near_rank = np.where(near_rank < stimuli, near_rank, stimuli - 2)
    mover, neighbour = order[rows, rank], order[rows, near_rank]
    swapped, tied = disparity.copy(), disparity.copy()
    swapped[rows, mover], swapped[rows, neighbour] = disparity[rows, neighbour], disparity[rows, mover]
    tied[rows, mover] = disparity[rows, neighbour] + rng.choice([-0.003, 0.003], count)
    jittered = _jittered(disparity, np.where(rng.random(disparity.shape) < 0.6, 0.08, 0.0), scale, rng)
    return np.where(scale.free, np.stack([jittered, swapped, tied])[rows % 3, rows], disparity)


def _jittered(disparity: Array, sd: Array, scale: Scale, rng: np.random.Generator) -> Array:
    moved = disparity + sd * rng.standard_normal(disparity.shape) * scale.free
    if not scale.free.all():
        return moved
    mean, spread = disparity.mean(axis=1, keepdims=True), disparity.std(axis=1, keepdims=True)
    centred = moved - moved.mean(axis=1, keepdims=True)
    return mean + centred * spread / (centred.std(axis=1, keepdims=True) + 1e-9)

"""Least squares from a nearby solution: several times as fast as the full search, for leave-one-out."""

from mcgurk.estimation.least_squares.joint import descend
from mcgurk.estimation.least_squares.people import polish, search
from mcgurk.estimation.least_squares.problem import Problem
from mcgurk.estimation.least_squares.solver import _start_and_scale
from mcgurk.estimation.solution import Solution
from mcgurk.model import Array
from mcgurk.parallel import one_thread


def solve_from(start: Solution, rates: Array, *, shared: str | None = None) -> Solution:
    """`start` has the same stimuli, and may have other people."""
    problem = Problem.of(rates, None, shared)
    scale, rough = _start_and_scale(problem, None)[1], problem.rough()
    with one_thread():
        point = search(rough, start.disparity[None], getattr(start, shared)[:1] if shared else None)
        point, settled = descend(rough, scale, polish(rough, point, 2), 10, 1e-4)
    disparity, threshold, noise = (part[0].astype(float) for part in point[:3])
    return Solution(threshold, noise, disparity, bool(settled[0]))

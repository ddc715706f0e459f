"""The default least-squares fit, also with known disparities or one shared parameter."""

import numpy as np

from mcgurk.estimation.least_squares.joint import Scale, descend
from mcgurk.estimation.least_squares.people import polish, search, search_again
from mcgurk.estimation.least_squares.problem import Point, Problem, clip
from mcgurk.estimation.solution import Solution
from mcgurk.model import Array
from mcgurk.parallel import one_thread


def solve(rates: Array, *, known: Array | None = None, shared: str | None = None, seed: int = 0) -> Solution:
    """`rates` is people × stimuli, NaN where unseen; every row and column needs a rate.

    `known` has a disparity for each stimulus, NaN where it is to be fitted. `shared` ("disparity", "threshold"
    or "noise") fits one value of that parameter for all.
    """
    order = np.lexsort(rates.T)
    problem = Problem.of(rates[order], known, None if shared == "disparity" else shared)
    start = problem.start_disparities()
    if shared == "disparity":
        known = np.ones_like(start)
    with one_thread():
        if known is None:
            scale = Scale(np.ones(len(start), bool), start.mean(), start.std(), 1 / max(start.std(), 0.05))
        else:
            scale, start = Scale(np.isnan(known)), np.where(np.isnan(known), start, known)
        value = np.array([0.7 if shared == "threshold" else 0.4]) if problem.shared else None
        point = polish(problem, search(problem, start[None], value), 3)
        for _ in range(4):
            point, settled = descend(problem, scale, point, 10, 1e-4)
            point = search_again(problem, point)
    back = np.argsort(order)
    return Solution(point.threshold[0, back], point.noise[0, back], point.disparity[0], bool(settled[0]))


def solve_people(rates: Array, disparity: Array, *, noise: float | None = None) -> Solution:
    """Each row's own threshold, and noise unless it is given, on fixed disparities. Rows are independent."""
    problem = Problem.of(rates, disparity, None if noise is None else "noise")
    with one_thread():
        point = polish(
            problem, search(problem, disparity[None], None if noise is None else np.array([noise])), 25
        )
    return Solution(point.threshold[0], point.noise[0], disparity, True)

"""The other minima that a search met, and how far those that fit nearly as well lie from its solution."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcgurk.model.least_squares.problem import Point
from mcgurk.model.least_squares.scale import Scale
from mcgurk.support.arrays import Array, Indices

# A minimum is nearly equal to the solution if its objective is higher by no more than this share. Most are left
# before they have converged, so this is wider than the differences between the solutions of several seeds.
NEARLY_EQUAL = 0.07
# An error of no account: that of missing one cell by half a trial in ten.
SLIGHT_ERROR = 0.05**2


class Disagreement(NamedTuple):
    """For each value, the root mean square distance of the nearly equal minima from the solution."""

    threshold: Array
    log_noise: Array
    disparity: Array


@dataclass(frozen=True)
class Rivals:
    """Keeping them costs nothing: the work is done only if someone asks for their `disagreement`."""

    scale: Scale
    solution: Point
    others: Point
    people: Indices  # each person's place in the search's order

    def disagreement(self) -> Disagreement:
        found = Point(*map(np.concatenate, zip(self.solution, self.others, strict=True)))
        objective = found.error.sum(axis=1) * self.scale.drift(found.disparity).factor
        near = objective <= objective[0] * (1 + NEARLY_EQUAL) + SLIGHT_ERROR

        def distance(values: Array) -> Array:
            return np.sqrt(np.mean((values[near] - values[0]) ** 2, axis=0))

        return Disagreement(
            threshold=distance(found.threshold)[self.people],
            log_noise=distance(np.log(found.noise))[self.people],
            disparity=distance(found.disparity),
        )

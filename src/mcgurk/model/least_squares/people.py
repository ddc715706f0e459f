"""Levenberg–Marquardt steps of everyone's threshold and noise, for given disparities.

People are then independent. A person's steps are measured in units of their noise. With J the stimuli × 2 slopes of
their predictions by threshold (t) and noise (n), r their residuals and λ the damping, the step is

    −(JᵀJ + λ I)⁻¹ Jᵀr

The 2 × 2 matrix has the entries tt, tn and nn, and is inverted in closed form for all people at once.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import normal_curve
from mcgurk.model.least_squares.grid_search import search
from mcgurk.model.least_squares.problem import (
    Parameters,
    Point,
    Problem,
    better_per_person,
    margins,
    movable,
    per_person,
)
from mcgurk.support.arrays import Array

_FIRST_DAMPING = 3e-3
# Damping is multiplied by the first after a step that gains, and by the second after one that does not.
_EASING = 1 / 4
_STIFFENING = 10
_LEAST_DAMPING = 1e-9
_ROUNDING_ERRORS_IN_CURVATURE = 300
# One step takes no more than this share off the noise, since the slopes vanish as the curve steepens.
_MOST_STEEPENING = 2 / 3


class Slopes(NamedTuple):
    """J and r, in each cell."""

    by_threshold: Array
    by_noise: Array
    residual: Array

    @classmethod
    def at(cls, problem: Problem, point: Parameters | Point) -> "Slopes":
        z = margins(point)
        predicted, by_threshold = normal_curve(z)
        by_threshold *= problem.seen
        z *= by_threshold
        return cls(by_threshold, np.negative(z, out=z), problem.residuals(predicted))

    def summed(self) -> "Sums":
        t, n, r = self
        return Sums(*map(per_person, (r, t, n, t, t, n), (r, r, r, t, n, n)))


class Sums(NamedTuple):
    """rᵀr, Jᵀr and JᵀJ, of each person."""

    error: Array
    gradient_t: Array
    gradient_n: Array
    tt: Array
    tn: Array
    nn: Array


class Inverse(NamedTuple):
    """Of each person's damped JᵀJ. It has zeros for a parameter that is held."""

    tt: Array
    tn: Array
    nn: Array

    @classmethod
    def of(cls, problem: Problem, point: Parameters | Point, sums: Sums, damping: Array | float) -> "Inverse":
        free_t = problem.shared != "threshold" and movable(
            point.threshold, sums.gradient_t, problem.position_bounds
        )
        free_n = problem.shared != "noise" and movable(point.noise, sums.gradient_n, problem.noise_bounds)
        tt = sums.tt + damping
        nn = sums.nn + damping
        tn = sums.tn * (free_t & free_n)
        determinant = tt * nn - tn * tn
        return cls(nn / determinant * free_t, -tn / determinant, tt / determinant * free_n)

    def times(self, of_threshold: Array, of_noise: Array) -> tuple[Array, Array]:
        return self.tt * of_threshold + self.tn * of_noise, self.tn * of_threshold + self.nn * of_noise


def lowered(problem: Problem, point: Parameters | Point, threshold: Array, noise: Array) -> Parameters:
    """With so much taken off each threshold and noise, in units of that noise."""
    return Parameters(
        point.disparity,
        (point.threshold - point.noise * threshold).clip(*problem.position_bounds),
        (point.noise - point.noise * noise.clip(-np.inf, _MOST_STEEPENING)).clip(*problem.noise_bounds),
    )


def least_damping(problem: Problem) -> float:
    """Enough to keep a singular curvature positive after rounding."""
    return _ROUNDING_ERRORS_IN_CURVATURE * float(np.finfo(problem.rates.dtype).eps) + _LEAST_DAMPING


class _Walk(NamedTuple):
    """Where people have got to, with all that their next step needs."""

    point: Point
    sums: Sums
    damping: Array | float

    @classmethod
    def starting(cls, problem: Problem, start: Parameters | Point, damping: float) -> "_Walk":
        sums = Slopes.at(problem, start).summed()
        return cls(Point(start.disparity, start.threshold, start.noise, sums.error), sums, damping)

    def proposal(self, problem: Problem) -> Parameters:
        point, sums, damping = self
        inverse = Inverse.of(problem, point, sums, damping)
        return lowered(problem, point, *inverse.times(sums.gradient_t, sums.gradient_n))

    def stepped(self, problem: Problem) -> tuple["_Walk", Array]:
        """After one step, which only those who gain take; and the errors that the step led to."""
        trial = self.proposal(problem)
        sums = Slopes.at(problem, trial).summed()
        # Few steps fail, so it is quickest to undo those.
        failed = np.flatnonzero(~(sums.error < self.point.error))
        error = sums.error.copy()
        for new, old in zip((*trial[1:], *sums), (*self.point[1:3], *self.sums), strict=True):
            new.put(failed, old.take(failed))
        factor = np.full_like(error, _EASING)
        factor.put(failed, _STIFFENING)
        damping = (factor * self.damping).clip(least_damping(problem), np.inf)
        return _Walk(Point(*trial, sums.error), sums, damping), error


def polish(problem: Problem, start: Parameters | Point, steps: int, damping: float = _FIRST_DAMPING) -> Point:
    """So many steps for everyone. Nobody's error rises."""
    walk = _Walk.starting(problem, start, damping)
    for _ in range(steps - 1):
        walk, _ = walk.stepped(problem)
    return better_per_person(walk.point, problem.at(*walk.proposal(problem)))


def settle(problem: Problem, start: Parameters | Point, most_steps: int, tolerance: float) -> Point:
    """Steps each person until their error changes by no more than `tolerance`."""
    # Each person becomes a candidate, so that those who are done cost nothing more.
    stimuli, candidates, people = problem.rates.shape
    alone = replace(
        problem,
        rates=problem.rates.reshape(stimuli, -1, 1),
        seen=problem.seen.reshape(stimuli, -1, 1),
        scale=problem.scale.candidates(np.arange(candidates).repeat(people)),
    )
    each = Parameters(
        start.disparity.repeat(people, axis=0), start.threshold.reshape(-1, 1), start.noise.reshape(-1, 1)
    )
    walk = _Walk.starting(alone, each, _FIRST_DAMPING)
    found = np.empty((3, len(alone), 1), problem.rates.dtype)
    active = np.arange(len(alone))
    for _ in range(most_steps):
        before = walk.point.error
        walk, error = walk.stepped(alone)
        found[:, active] = walk.point[1:]
        going = np.flatnonzero(np.abs(error - before) > tolerance)
        if not len(going):
            break
        active, alone = active[going], alone.candidates(going)
        sums = Sums(*(part[going] for part in walk.sums))
        walk = _Walk(walk.point.candidates(going), sums, np.asarray(walk.damping)[going])
    return Point(start.disparity, *found.reshape(3, candidates, people))


def search_again(problem: Problem, point: Point, steps: int) -> Point:
    """Lets people leave a local minimum for a better one."""
    shared_value = getattr(point, problem.shared)[:, 0] if problem.shared else None
    return better_per_person(point, polish(problem, search(problem, point.disparity, shared_value), steps))

"""Levenberg–Marquardt steps of the disparities and the people together, with the scale held.

The common parameters are the disparities, and then the threshold or noise that everyone shares, if there is one.
With c their step, p the people's step and g the gradient, the Gauss–Newton equations are

    [ A   B ] [c]      [g_c]
    [ Bᵀ  C ] [p]  = − [g_p]

C has a 2 × 2 block for each person and nothing else, so the people are eliminated (the Schur complement):

    (A − B C⁻¹ Bᵀ) c = −(g_c − B C⁻¹ g_p)        p = −C⁻¹ (g_p + Bᵀ c)

Names that end in _t and _n hold the halves of such a matrix that belong to thresholds and to noise.
"""

from typing import NamedTuple

import numpy as np

from mcgurk.model.least_squares.people import Inverse, Slopes, Sums, least_damping, lowered, polish
from mcgurk.model.least_squares.problem import Parameters, Point, Problem, movable, per_stimulus
from mcgurk.support.arrays import Array, Mask

_FIRST_DAMPING = 4e-3
# Damping is divided by the first after a step that gains, and multiplied by the second after one that does not.
_EASING = 5
_STIFFENING = 8
# A common parameter's curvature is a sum over people, so its damping grows with them.
_DAMPING_PER_PERSON = 2
# Of the step by which people catch up with the disparities, before a trial is judged.
_CATCH_UP_DAMPING = 2e-2
_NO_GAIN = 1e-14
_LEAST_DISTANCE = 1e-8


def descend(problem: Problem, start: Point, steps: int, tolerance: float) -> tuple[Point, Mask]:
    """Steps each candidate until it has settled, with a relative gain below `tolerance`; and says which have."""
    point = start.copy()
    objective = problem.objective(point)
    damping = np.full(len(problem), _FIRST_DAMPING, problem.rates.dtype)
    settled = np.zeros(len(problem), bool)
    active = np.arange(len(problem))
    for _ in range(steps):
        proposal = _step(problem, point.candidates(active), damping)
        trial = polish(problem, proposal, steps=1, damping=_CATCH_UP_DAMPING)
        gain = objective - problem.objective(trial)
        wins = gain > 0
        point.put(active[wins], trial.candidates(wins))
        done = np.abs(gain) <= tolerance * objective + _NO_GAIN
        objective = objective - np.fmax(gain, 0)
        damping = np.where(wins, np.maximum(damping / _EASING, least_damping(problem)), damping * _STIFFENING)
        if done.any():
            settled[active[done]] = True
            going = np.flatnonzero(~done)
            if not len(going):
                break
            problem = problem.candidates(going)
            active, objective, damping = active[going], objective[going], damping[going]
    return point, settled


class _CommonEquations(NamedTuple):
    """A and g_c for each candidate, and B as common parameters × candidates × people."""

    curvature: Array
    gradient: Array
    cross_t: Array
    cross_n: Array


def _step(problem: Problem, point: Point, damping: Array) -> Parameters:
    slopes = Slopes.at(problem, point)
    sums = slopes.summed()
    inverse = Inverse.of(problem, point, sums, damping[:, None])
    curvature, gradient, cross_t, cross_n = _common_equations(problem, point, slopes, sums)

    # B C⁻¹, which says how people follow the common parameters, eliminates them.
    follow_t, follow_n = (each.transpose(1, 0, 2) for each in inverse.times(cross_t, cross_n))
    cross_t, cross_n = cross_t.transpose(1, 2, 0), cross_n.transpose(1, 2, 0)
    curvature -= follow_t @ cross_t + follow_n @ cross_n
    gradient -= (follow_t @ sums.gradient_t[..., None] + follow_n @ sums.gradient_n[..., None])[..., 0]

    _diagonal(curvature)[:] += damping[:, None] * (_DAMPING_PER_PERSON * problem.seen.shape[2])
    moves = _movable_common(problem, point, gradient)
    if not moves.all():
        curvature = np.where(moves[:, None] & moves[..., None], curvature, np.eye(gradient.shape[1]))
    step = -np.linalg.solve(curvature, (gradient * moves)[..., None]).astype(point.disparity.dtype)

    # People follow the step that the bounds allow.
    stimuli = point.disparity.shape[1]
    disparity = (point.disparity + step[:, :stimuli, 0]).clip(*problem.position_bounds)
    step[:, :stimuli, 0] = disparity - point.disparity
    # Damping holds a threshold to its place among the disparities, or they would step past a steep curve and spoil it.
    held = damping[:, None] * _carried(point, step[:, :stimuli, 0]) / point.noise
    drops = inverse.times(
        sums.gradient_t + (cross_t @ step)[..., 0] - held, sums.gradient_n + (cross_n @ step)[..., 0]
    )
    moved = lowered(problem, point, *drops)._replace(disparity=disparity)
    if not problem.shared:
        return moved
    value = getattr(point, problem.shared)
    if problem.shared == "threshold":
        return moved._replace(threshold=(value + step[:, -1]).clip(*problem.position_bounds))
    return moved._replace(noise=lowered(problem, point, drops[0], -step[:, -1] / value).noise)


def _carried(point: Point, step: Array) -> Array:
    """How far the disparities near each threshold move: the mean of their steps, weighted by 1 / distance."""
    weight = np.subtract(point.threshold, point.disparity.T[:, :, None], order="C")
    np.abs(weight, out=weight)
    weight += _LEAST_DISTANCE
    np.reciprocal(weight, out=weight)
    return np.einsum("scp,cs->cp", weight, step) / np.einsum("scp->cp", weight)


def _common_equations(problem: Problem, point: Point, slopes: Slopes, sums: Sums) -> _CommonEquations:
    by_disparity = slopes.by_threshold / -point.noise
    stimuli, candidates, people = by_disparity.shape
    size = stimuli + 1 if problem.shared else stimuli
    disparities = slice(stimuli)
    curvature, gradient = np.zeros((candidates, size, size)), np.empty((candidates, size))
    cross_t, cross_n = np.empty((2, size, candidates, people), by_disparity.dtype)
    np.multiply(by_disparity, slopes.by_threshold, out=cross_t[disparities])
    np.multiply(by_disparity, slopes.by_noise, out=cross_n[disparities])

    # The objective is divided through by 1 + drift², which leaves the two drifts as residuals of this weight.
    drift = problem.scale.drift(point.disparity)
    weight = (point.error.sum(axis=1) / drift.factor)[:, None]
    of_mean, of_sd = problem.scale.slopes(drift)
    gradient[:, disparities] = weight * (drift.of_mean[:, None] * of_mean + drift.of_sd[:, None] * of_sd)
    curvature[:, disparities, disparities] = (weight * of_sd)[:, None] * of_sd[..., None]
    curvature[:, disparities, disparities] += (weight * of_mean**2)[..., None]

    gradient[:, disparities] += per_stimulus(by_disparity, slopes.residual)
    _diagonal(curvature)[:, disparities] += per_stimulus(by_disparity, by_disparity)

    if problem.shared:
        # Its slopes are the people's own, but in the scale's units.
        if problem.shared == "threshold":
            cross, own_gradient, with_t, with_n, own = cross_t, sums.gradient_t, sums.tt, sums.tn, sums.tt
        else:
            cross, own_gradient, with_t, with_n, own = cross_n, sums.gradient_n, sums.tn, sums.nn, sums.nn
        unit = 1 / point.noise
        curvature[:, -1, :-1] = curvature[:, :-1, -1] = np.einsum("scp,cp->cs", cross[disparities], unit)
        curvature[:, -1, -1] = (own * unit * unit).sum(axis=1)
        gradient[:, -1] = (own_gradient * unit).sum(axis=1)
        cross_t[-1] = with_t * unit
        cross_n[-1] = with_n * unit
    return _CommonEquations(curvature, gradient, cross_t, cross_n)


def _diagonal(matrices: Array) -> Array:
    """A view that can be written to."""
    return np.einsum("cii->ci", matrices)


def _movable_common(problem: Problem, point: Point, gradient: Array) -> Mask:
    """Which common parameters are neither known nor pressed against a bound."""
    stimuli = point.disparity.shape[1]
    moves = problem.scale.free & movable(point.disparity, gradient[:, :stimuli], problem.position_bounds)
    if not problem.shared:
        return moves
    bounds = problem.position_bounds if problem.shared == "threshold" else problem.noise_bounds
    return np.column_stack([moves, movable(getattr(point, problem.shared)[:, 0], gradient[:, -1], bounds)])

"""Levenberg–Marquardt steps of the disparities and the people together, with the scale held.

The common parameters are the disparities, and then the threshold or noise that everyone shares, if there is one.
With c their step, p the people's step and g the gradient, the Gauss–Newton equations are

    [ A   B ] [c]      [g_c]
    [ Bᵀ  C ] [p]  = − [g_p]

C has a 2 × 2 block for each person and nothing else, so the people are eliminated (the Schur complement):

    (A − B C⁻¹ Bᵀ) c = −(g_c − B C⁻¹ g_p)        p = −C⁻¹ g_p − (B C⁻¹)ᵀ c

Names that end in _t and _n hold the halves of such a matrix that belong to thresholds and to noise.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcgurk.model.least_squares.people import Linearised, least_damping, linearise, moved, polish
from mcgurk.model.least_squares.problem import Point, Problem, clip, movable
from mcgurk.support.arrays import Array, Mask

# Drift is cheap up to about `_LEEWAY`, a share of the start values' SD, and then meets a wall.
_DRIFT_COST = 0.5
_LEEWAY = 0.12
_WALL_POWER = 3
_MOST_SQUARED_LEEWAYS = 9.0  # the wall rises no further, so that it cannot overflow
_LEAST_SD = 1e-12

_FIRST_DAMPING = 1e-2
# Damping is divided by the first after a step that gains, and multiplied by the second after one that does not.
_EASING = 3
_STIFFENING = 8
# A common parameter's curvature is a sum over people, so its damping grows with them.
_DAMPING_PER_PERSON = 10
# Of the step by which people catch up with the disparities, before a trial is judged.
_CATCH_UP_DAMPING = 2e-2
_NO_GAIN = 1e-14


@dataclass(frozen=True)
class Scale:
    """What keeps disparities in place: some are known, or their mean and SD stay near a target.

    Left free, the optimiser shrinks the disparities so that people escape their bounds, and thresholds get worse. So

        objective = error × (1 + (shift / 2)² + ((1 / 2 + wall) × stretch)²)        wall = (stretch / leeway)⁶

    where shift and stretch are the changes of the mean and the SD, times `stiffness`. A fit with no error can still
    drift freely.
    """

    free: Mask
    mean: float = 0.0
    sd: float = 0.0
    stiffness: float = 0.0

    def drift(self, disparity: Array) -> tuple[Array, Array]:
        """The two terms that are squared above, as candidates × 2, and their slopes by each disparity."""
        count = disparity.shape[1]
        mean = disparity.sum(axis=1, keepdims=True) / count
        centred = disparity - mean
        sd = np.sqrt((centred * centred).sum(axis=1, keepdims=True) / count) + _LEAST_SD
        shift = (mean - self.mean) * self.stiffness
        stretch = (sd - self.sd) * self.stiffness
        wall = np.minimum((stretch / _LEEWAY) ** 2, _MOST_SQUARED_LEEWAYS) ** _WALL_POWER
        drift = np.concatenate([_DRIFT_COST * shift, (_DRIFT_COST + wall) * stretch], axis=1)
        by_shift = np.full_like(centred, _DRIFT_COST)
        by_stretch = (_DRIFT_COST + (2 * _WALL_POWER + 1) * wall) * centred / sd
        return drift, np.stack([by_shift, by_stretch], axis=1) * (self.stiffness / count)

    def objective(self, disparity: Array, error: Array) -> Array:
        """Of each candidate."""
        drift, _ = self.drift(disparity)
        return error.sum(axis=1) * (1 + (drift * drift).sum(axis=1))


def descend(problem: Problem, scale: Scale, point: Point, steps: int, tolerance: float) -> tuple[Point, Mask]:
    """Steps every candidate, and says which have settled: their relative gain fell below `tolerance`."""
    objective = scale.objective(point.disparity, point.error)
    damping = np.full(len(objective), _FIRST_DAMPING)
    settled = np.zeros(len(objective), bool)
    for _ in range(steps):
        trial = polish(problem, _step(problem, scale, point, damping), steps=1, damping=_CATCH_UP_DAMPING)
        trial_objective = scale.objective(trial.disparity, trial.error)
        gain = objective - trial_objective
        wins = gain > 0
        settled |= np.abs(gain) <= tolerance * objective + _NO_GAIN
        if not wins.all():
            for new, old in zip(trial, point, strict=True):
                new[~wins] = old[~wins]
        point = trial
        objective = np.minimum(objective, trial_objective)
        damping = np.where(wins, np.maximum(damping / _EASING, least_damping(problem)), damping * _STIFFENING)
        if settled.all():
            break
    return point, settled


class _CommonEquations(NamedTuple):
    """A, g_c and B, for each candidate."""

    curvature: Array
    gradient: Array
    cross_t: Array
    cross_n: Array


def _step(problem: Problem, scale: Scale, point: Point, damping: Array) -> Point:
    people = linearise(problem, point, damping[:, None])
    curvature, gradient, cross_t, cross_n = _common_equations(problem, scale, point, people)

    # B C⁻¹, which says how people follow the common parameters, eliminates them.
    follow_t = people.inverse_tt[:, None] * cross_t + people.inverse_tn[:, None] * cross_n
    follow_n = people.inverse_tn[:, None] * cross_t + people.inverse_nn[:, None] * cross_n
    curvature -= follow_t @ cross_t.mT + follow_n @ cross_n.mT
    followed = follow_t @ people.gradient_threshold[..., None] + follow_n @ people.gradient_noise[..., None]
    gradient -= followed[..., 0]

    size = gradient.shape[1]
    diagonal = np.arange(size)
    curvature[:, diagonal, diagonal] += damping[:, None] * _DAMPING_PER_PERSON * problem.seen.shape[1]
    moves = _movable_common(problem, scale, point, gradient)
    if not moves.all():
        curvature = np.where(moves[:, None] & moves[..., None], curvature, np.eye(size))
    step = -np.linalg.solve(curvature, (gradient * moves)[..., None])[..., 0].astype(point.disparity.dtype)

    # People follow the step that the bounds allow.
    stimuli = point.disparity.shape[1]
    disparity = clip(point.disparity + step[:, :stimuli], problem.position_bounds)
    step[:, :stimuli] = disparity - point.disparity
    threshold_step, noise_step = people.steps()
    threshold_step -= (step[:, None] @ follow_t)[:, 0]
    noise_step -= (step[:, None] @ follow_n)[:, 0]
    if problem.shared == "threshold":
        threshold_step[:] = step[:, -1:]
    elif problem.shared == "noise":
        noise_step[:] = step[:, -1:]
    return moved(problem, point, disparity, threshold_step, noise_step)


def _common_equations(problem: Problem, scale: Scale, point: Point, people: Linearised) -> _CommonEquations:
    # A prediction's slope by disparity is minus that by threshold.
    by_t, by_n = people.by_threshold, people.by_noise
    cross_t = -by_t * by_t
    cross_n = -by_t * by_n
    gradient = -np.einsum("csp,csp->cs", by_t, point.residual)
    candidates, stimuli = point.disparity.shape
    size = stimuli + 1 if problem.shared else stimuli
    curvature = np.zeros((candidates, size, size))
    diagonal = np.arange(stimuli)
    curvature[:, diagonal, diagonal] = -cross_t.sum(axis=2)

    # The objective is divided through by 1 + drift², which leaves the two drifts as residuals of this weight.
    drift, drift_slopes = scale.drift(point.disparity)
    weight = point.error.sum(axis=1) / (1 + (drift * drift).sum(axis=1))
    gradient += weight[:, None] * (drift[:, None, :] @ drift_slopes)[:, 0]
    curvature[:, :stimuli, :stimuli] += weight[:, None, None] * (drift_slopes.mT @ drift_slopes)

    if problem.shared:
        by_shared, cross_shared = (by_t, cross_t) if problem.shared == "threshold" else (by_n, cross_n)
        curvature[:, -1, :-1] = curvature[:, :-1, -1] = cross_shared.sum(axis=2)
        curvature[:, -1, -1] = (by_shared * by_shared).sum(axis=(1, 2))
        gradient = np.column_stack([gradient, (by_shared * point.residual).sum(axis=(1, 2))])
        cross_t = np.concatenate([cross_t, (by_shared * by_t).sum(axis=1, keepdims=True)], axis=1)
        cross_n = np.concatenate([cross_n, (by_shared * by_n).sum(axis=1, keepdims=True)], axis=1)
    return _CommonEquations(curvature, gradient, cross_t, cross_n)


def _movable_common(problem: Problem, scale: Scale, point: Point, gradient: Array) -> Mask:
    """Which common parameters are neither known nor pressed against a bound."""
    stimuli = point.disparity.shape[1]
    moves = scale.free & movable(point.disparity, gradient[:, :stimuli], problem.position_bounds)
    if not problem.shared:
        return moves
    bounds = problem.position_bounds if problem.shared == "threshold" else problem.noise_bounds
    return np.column_stack([moves, movable(getattr(point, problem.shared)[:, 0], gradient[:, -1], bounds)])

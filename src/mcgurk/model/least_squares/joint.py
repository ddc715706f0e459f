"""Gauss–Newton steps of the disparities, with the people eliminated (Schur complement) and the scale held."""

from dataclasses import dataclass

import numpy as np

from mcgurk.model.least_squares.people import least_damping, linearise, moved, polish
from mcgurk.model.least_squares.problem import Point, Problem, clip, movable
from mcgurk.support.arrays import Array, Mask

# Drift is cheap up to about this share of the start values' SD, and then very dear.
_LEEWAY = 0.12


@dataclass(frozen=True)
class Scale:
    """What keeps disparities in place: some are known, or their mean and SD stay near a target.

    Left free, the optimiser shrinks the disparities so that people escape their bounds, and thresholds get
    worse. So the squared error is multiplied by 1 + drift². A fit with no error can still drift freely.
    """

    free: Mask
    mean: float = 0.0
    sd: float = 0.0
    stiffness: float = 0.0

    def drift(self, disparity: Array) -> tuple[Array, Array]:
        """(candidates, 2) drifts of mean and SD, and their (candidates, 2, stimuli) derivatives."""
        count = disparity.shape[1]
        mean = disparity.sum(axis=1, keepdims=True) / count
        centred = disparity - mean
        sd = np.sqrt((centred * centred).sum(axis=1, keepdims=True) / count) + 1e-12
        shift, stretch = (mean - self.mean) * self.stiffness, (sd - self.sd) * self.stiffness
        wall = np.minimum((stretch / _LEEWAY) ** 2, 9.0) ** 3
        drift = np.concatenate([0.5 * shift, (0.5 + wall) * stretch], axis=1)
        slopes = np.stack([np.full_like(centred, 0.5), (0.5 + 7 * wall) * centred / sd], axis=1)
        return drift, slopes * (self.stiffness / count)

    def objective(self, point: Point) -> Array:
        drift, _ = self.drift(point.disparity)
        return point.error.sum(axis=1) * (1 + (drift * drift).sum(axis=1))


def descend(problem: Problem, scale: Scale, point: Point, steps: int, tolerance: float) -> tuple[Point, Mask]:
    """Levenberg–Marquardt on each candidate, until its relative gain is below `tolerance`."""
    objective = scale.objective(point)
    damping = np.full(len(objective), 1e-2)
    settled = np.zeros(len(objective), bool)
    for _ in range(steps):
        trial = polish(problem, _step(problem, scale, point, damping), 1, 2e-2)
        trial_objective = scale.objective(trial)
        gain = objective - trial_objective
        wins = gain > 0
        settled |= np.abs(gain) <= tolerance * objective + 1e-14
        if not wins.all():
            for new, old in zip(trial, point, strict=True):
                new[~wins] = old[~wins]
        point, objective = trial, np.minimum(objective, trial_objective)
        damping = np.where(wins, np.maximum(damping / 3, least_damping(problem)), damping * 8)
        if settled.all():
            break
    return point, settled


def _step(problem: Problem, scale: Scale, point: Point, damping: Array) -> Point:
    local = linearise(problem, point, damping[:, None])
    by_t, by_n = local.by_threshold, local.by_noise
    # Common parameters: the disparities, then the shared threshold or noise if there is one.
    common, free = point.disparity, scale.free
    with_t, with_n = -by_t * by_t, -by_t * by_n
    gradient = -np.einsum("csp,csp->cs", by_t, point.residual)
    count = common.shape[1]
    size = count + bool(problem.shared)
    curvature = np.zeros((len(common), size, size))
    diagonal = np.arange(size)
    curvature[:, diagonal[:count], diagonal[:count]] = -with_t.sum(axis=2)
    drift, drift_slopes = scale.drift(common)
    weight = point.error.sum(axis=1) / (1 + (drift * drift).sum(axis=1))
    gradient += weight[:, None] * (drift[:, None, :] @ drift_slopes)[:, 0]
    curvature[:, :count, :count] += weight[:, None, None] * (drift_slopes.mT @ drift_slopes)
    if problem.shared:
        by_shared, with_shared = (by_t, with_t) if problem.shared == "threshold" else (by_n, with_n)
        curvature[:, -1, :-1] = curvature[:, :-1, -1] = with_shared.sum(axis=2)
        curvature[:, -1, -1] = (by_shared * by_shared).sum(axis=(1, 2))
        gradient = np.column_stack([gradient, (by_shared * point.residual).sum(axis=(1, 2))])
        with_t = np.concatenate([with_t, (by_shared * by_t).sum(axis=1, keepdims=True)], axis=1)
        with_n = np.concatenate([with_n, (by_shared * by_n).sum(axis=1, keepdims=True)], axis=1)

    follow_t = local.inverse_tt[:, None] * with_t + local.inverse_tn[:, None] * with_n
    follow_n = local.inverse_tn[:, None] * with_t + local.inverse_nn[:, None] * with_n
    curvature -= follow_t @ with_t.mT + follow_n @ with_n.mT
    gradient -= (follow_t @ local.gradient_threshold[..., None] + follow_n @ local.gradient_noise[..., None])[
        ..., 0
    ]
    curvature[:, diagonal, diagonal] += damping[:, None] * 10 * problem.seen.shape[1]

    moves = free & movable(common, gradient[:, :count], problem.position_bounds)
    if problem.shared:
        bounds = problem.position_bounds if problem.shared == "threshold" else problem.noise_bounds
        moves = np.column_stack(
            [moves, movable(getattr(point, problem.shared)[:, 0], gradient[:, -1], bounds)]
        )
    if not moves.all():
        curvature = np.where(moves[:, None] & moves[..., None], curvature, np.eye(size))
    step = -np.linalg.solve(curvature, (gradient * moves)[..., None])[..., 0].astype(common.dtype)
    disparity = clip(common + step[:, :count], problem.position_bounds)
    step[:, :count] = disparity - common

    threshold_step, noise_step = local.solve(-local.gradient_threshold, -local.gradient_noise)
    threshold_step -= (step[:, None] @ follow_t)[:, 0]
    noise_step -= (step[:, None] @ follow_n)[:, 0]
    if problem.shared:
        (threshold_step if problem.shared == "threshold" else noise_step)[:] = step[:, -1:]
    return moved(problem, point, disparity, threshold_step, noise_step)

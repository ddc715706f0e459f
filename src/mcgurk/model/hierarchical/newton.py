"""Newton's method on the marginal likelihood times the weak priors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mcgurk.model.hierarchical.likelihood import Evaluation, evaluate
from mcgurk.model.hierarchical.nodes import Nodes
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.support.arrays import Array, Mask

_MOST_STEPS = 60
# The squared distance to the maximum, in standard errors, at which we stop.
_CLOSE_ENOUGH = 0.004
_SMOOTH_ENOUGH, _MOST_COLUMNS = 0.006, 80


@dataclass(frozen=True)
class Model:
    counts: Counts
    layout: Layout
    free: Mask
    prior_mean: Array
    prior_precision: Array
    own_scale: bool  # False when known disparities fix the scale

    def objective(self, at: Evaluation) -> float:
        penalty = self.free * self.prior_precision * (at.values - self.prior_mean) ** 2
        return float(at.log_evidence.sum() - penalty.sum() / 2)


@dataclass(frozen=True)
class Step:
    """The quadratic model at a point."""

    change: Array
    distance: float
    inverse_information: Array
    to_scale: Array  # turns a change of the parameters into the same change on the standard scale
    is_maximum: bool

    @cached_property
    def response(self) -> Array:
        """How the estimate moves with the scores."""
        return self.to_scale @ self.inverse_information

    @cached_property
    def covariance(self) -> Array:
        return self.response @ self.to_scale.T


@dataclass(frozen=True)
class Estimate:
    model: Model
    at: Evaluation
    step: Step
    converged: bool

    @property
    def values(self) -> Array:
        return self.at.values

    @property
    def objective(self) -> float:
        return self.model.objective(self.at)


def maximise(model: Model, values: Array, nodes: Nodes, most_steps: int = _MOST_STEPS) -> Estimate:
    counts, layout = model.counts, model.layout
    # Far from the maximum, rough nodes do.
    at = evaluate(counts, layout, values, nodes, tolerance=3.0)
    step, settled, reach = newton_step(model, at), False, 1.0
    limits = _step_limits(model)
    for _ in range(most_steps):
        near, grid = step.distance < 10, at.nodes.grid
        if near and len(grid.columns) < _MOST_COLUMNS and grid.roughness(at.weight) > _SMOOTH_ENOUGH:
            at = evaluate(counts, layout, at.values, replace(at.better_nodes, grid=grid.with_finer_columns()))
            step, settled, reach = newton_step(model, at), True, 1.0
            continue
        if settled and step.distance < _CLOSE_ENOUGH:
            break
        share = reach / max(1.0, np.abs(step.change / limits).max())
        values, origin, stretch = layout.within_limits(at.values + share * step.change), 0.0, 1.0
        if model.own_scale:
            values, origin, stretch = layout.on_scale(values)
        trial = evaluate(
            counts, layout, values, at.better_nodes.rescaled(origin, stretch), 1.0 if near else 2.0
        )
        # Moving the nodes changes the objective a little, too.
        slack = (0.002 if settled else 0.02) * np.sqrt(len(counts.trials))
        if model.objective(trial) > model.objective(at) - slack or reach < 0.01:
            previous, at, settled = step.distance, trial, near
            step = newton_step(model, at)
            overshot = near and step.distance > previous
            reach = max(reach / 2, 0.25) if overshot else min(1.0, max(2 * reach, 0.25))
        else:
            reach /= 3
    return Estimate(model, at, step, bool(step.distance < 10 * _CLOSE_ENOUGH and step.is_maximum))


def newton_step(model: Model, at: Evaluation) -> Step:
    layout = model.layout
    size = np.sqrt(np.abs(at.known_people_information) + model.prior_precision)
    basis, to_scale = np.eye(layout.size)[:, model.free], np.eye(layout.size)
    if model.own_scale:
        # Shifts and stretches change nothing, so steps leave them out, in the way that moves people least.
        # Otherwise the curvature of narrow posteriors is a small difference of huge numbers.
        directions = layout.scale_directions(at.values)
        to_scale -= directions @ layout.scale_readings
        basis = basis @ np.linalg.qr((size[:, None] * directions)[model.free], mode="complete")[0][:, 2:]
    basis /= size[:, None]
    information = at.information + to_scale.T @ (model.prior_precision[:, None] * to_scale)
    gradient = at.scores.sum(axis=0) - to_scale.T @ (model.prior_precision * (at.values - model.prior_mean))
    eigenvalues, vectors = np.linalg.eigh(basis.T @ information @ basis)
    root = basis @ vectors / np.sqrt(np.maximum(np.abs(eigenvalues), 1e-6))
    pull = gradient @ root
    return Step(root @ pull, float(pull @ pull), root @ root.T, to_scale, bool((eigenvalues > 0).all()))


def _step_limits(model: Model) -> Array:
    """How far the quadratic model is trusted: a share of each prior SD, and more for the cell parameters."""
    limits = np.minimum(0.7 / np.sqrt(model.prior_precision), 0.7)
    for part in (model.layout.disparity, model.layout.threshold):
        limits[part] = 0.25 / np.sqrt(model.prior_precision[part])
    limits[model.layout.cell] = 1.5
    return limits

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
# Squared distances to the maximum, in standard errors: at which we stop, call it converged, and take more care.
_CLOSE_ENOUGH = 0.004
_CONVERGED = 0.04
_NEAR = 10
# The misfit of the nodes that is tolerated. Far from the maximum, rough nodes do.
_FIRST_MISFIT, _FAR_MISFIT, _NEAR_MISFIT = 3.0, 2.0, 1.0
# The roughness above which columns of nodes are added. A search that stops early is for predictions, which need fewer.
_SMOOTH_ENOUGH, _SMOOTH_ENOUGH_TO_PREDICT = 0.006, 0.02
_MOST_COLUMNS = 80
# Moving the nodes changes the objective too, by about this much times the root of the number of people.
_SLACK, _SETTLED_SLACK = 0.02, 0.002
# The share of Newton's step that is tried: no less after a good step, and below which any step is taken.
_LEAST_REACH, _HOPELESS_REACH = 0.25, 0.01
# The longest step: of a position, in prior SDs; of the log of a rate; of the rest, also in prior SDs if shorter.
_POSITION_STEP, _RATE_STEP, _OTHER_STEP = 0.25, 1.5, 0.7
_LEAST_CURVATURE = 1e-6


@dataclass(frozen=True)
class Model:
    counts: Counts
    layout: Layout
    free: Mask
    prior_mean: Array
    prior_precision: Array
    own_scale: bool  # False when known disparities fix the scale
    # The squared distance within which the search stops, and leaves its step to `after_step`.
    trusted: float = 0.0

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

    @property
    def log_likelihood(self) -> float:
        return float(self.at.log_evidence.sum())

    def after_step(self) -> tuple[Array, Nodes]:
        """The values to which the step leads if it is short, and nodes that nearly suit them."""
        is_short = self.converged or _is_trusted(self.model, self.step)
        return _moved(self.model, self.at, self.step.change if is_short else np.zeros_like(self.values))


def maximise(model: Model, values: Array, nodes: Nodes, most_steps: int = _MOST_STEPS) -> Estimate:
    counts, layout = model.counts, model.layout
    limits = _step_limits(model)
    smooth_enough = _SMOOTH_ENOUGH_TO_PREDICT if model.trusted else _SMOOTH_ENOUGH
    at = evaluate(counts, layout, values, nodes, _FIRST_MISFIT)
    step = newton_step(model, at)
    settled = False  # whether the nodes of `at` were placed with full care
    reach = 1.0
    for _ in range(most_steps):
        near = step.distance < max(_NEAR, model.trusted)
        grid = at.nodes.grid
        if near and len(grid.columns) < _MOST_COLUMNS and grid.roughness(at.weight) > smooth_enough:
            at = evaluate(counts, layout, at.values, replace(at.better_nodes, grid=grid.with_finer_columns()))
            step = newton_step(model, at)
            settled = True
            reach = 1.0
            continue
        if (settled and step.distance < _CLOSE_ENOUGH) or _is_trusted(model, step):
            break
        share = reach / max(1.0, np.abs(step.change / limits).max())
        trial = evaluate(
            counts, layout, *_moved(model, at, share * step.change), _NEAR_MISFIT if near else _FAR_MISFIT
        )
        slack = (_SETTLED_SLACK if settled else _SLACK) * np.sqrt(len(counts.trials))
        if not model.objective(trial) > model.objective(at) - slack and reach >= _HOPELESS_REACH:
            reach /= 3
            continue
        distance_before = step.distance
        at = trial
        step = newton_step(model, at)
        settled = near
        overshot = near and step.distance > distance_before
        reach = min(1.0, max(reach / 2 if overshot else reach * 2, _LEAST_REACH))
    return Estimate(model, at, step, bool(step.distance < _CONVERGED and step.is_maximum))


def _is_trusted(model: Model, step: Step) -> bool:
    return (
        step.distance < model.trusted
        and step.is_maximum
        and bool((np.abs(step.change) <= _step_limits(model)).all())
    )


def _moved(model: Model, at: Evaluation, change: Array) -> tuple[Array, Nodes]:
    values = model.layout.within_limits(at.values + change)
    origin, stretch = 0.0, 1.0
    if model.own_scale:
        values, origin, stretch = model.layout.on_scale(values)
    return values, at.better_nodes.rescaled(origin, stretch)


def newton_step(model: Model, at: Evaluation) -> Step:
    layout = model.layout
    size = np.sqrt(np.abs(at.known_people_information) + model.prior_precision)
    basis = np.eye(layout.size)[:, model.free]
    to_scale = np.eye(layout.size)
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
    root = basis @ vectors / np.sqrt(np.maximum(np.abs(eigenvalues), _LEAST_CURVATURE))
    z_scores = gradient @ root
    is_maximum = bool((eigenvalues > 0).all())
    return Step(root @ z_scores, float(z_scores @ z_scores), root @ root.T, to_scale, is_maximum)


def _step_limits(model: Model) -> Array:
    """How far the quadratic model is trusted."""
    layout = model.layout
    prior_sd = model.prior_precision**-0.5
    limits = _OTHER_STEP * np.minimum(prior_sd, 1)
    for name in ("disparity", "mean_threshold"):
        limits[layout[name]] = _POSITION_STEP * prior_sd[layout[name]]
    for name in layout.parts.keys() & {"log_dispersion", "log_lapse", "logit_guessers"}:
        limits[layout[name]] = _RATE_STEP
    return limits

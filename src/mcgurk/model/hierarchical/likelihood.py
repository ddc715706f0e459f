"""The marginal likelihood with its exact gradient and curvature (Fisher's and Louis's identities)."""

from dataclasses import dataclass

import numpy as np

from mcgurk.model.hierarchical.lookup import Single, look_up
from mcgurk.model.hierarchical.nodes import Nodes
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.population import Normals, features
from mcgurk.model.hierarchical.posterior import Counts, Posterior, posteriors
from mcgurk.support.arrays import Array


@dataclass
class Evaluation:
    values: Array
    nodes: Nodes
    better_nodes: Nodes
    weight: Array  # people × nodes
    log_evidence: Array  # people
    scores: Array  # people × parameters
    sensitivity: Array  # people × 2 × parameters: how the posterior means of threshold and log noise respond
    information: Array  # parameters × parameters
    known_people_information: Array  # the diagonal it would have if thresholds and noise were known


def evaluate(
    counts: Counts, layout: Layout, values: Array, nodes: Nodes, tolerance: float = 1.0
) -> Evaluation:
    people, size = len(counts.trials), layout.size
    found = Evaluation(
        values=values,
        nodes=nodes,
        better_nodes=nodes.copy(),
        weight=np.empty((people, nodes.grid.size)),
        log_evidence=np.empty(people),
        scores=np.empty((people, size)),
        sensitivity=np.empty((people, 2, size)),
        information=np.zeros((size, size)),
        known_people_information=np.zeros(size),
    )
    normals = layout.normals(values)
    disparity, cell = values[layout.disparity], values[layout.cell]
    for batch in posteriors(counts, disparity, cell, normals, nodes, derivatives=True, tolerance=tolerance):
        found.weight[batch.people], found.log_evidence[batch.people] = batch.weight, batch.log_evidence
        found.better_nodes[batch.people] = batch.better_nodes
        _add_derivatives(found, batch, layout, normals.rows(batch.people))
    return found


def _add_derivatives(found: Evaluation, batch: Posterior, layout: Layout, normals: Normals) -> None:
    own, population = slice(layout.cell.stop), layout.population
    weight = batch.weight.astype(np.float32)
    # By node: the scores of the disparities and cell parameters, then the population's five features.
    terms = np.empty((own.stop + 5, *weight.shape), np.float32)
    curvature = np.zeros_like(found.information)
    curvature[own, own] = _cell_terms(batch, weight, layout.stimuli, terms[own])
    terms[population] = features(*normals.standardise(batch.threshold, batch.log_noise))

    means = (terms.transpose(1, 0, 2) @ weight[:, :, None])[:, :, 0]
    terms -= means.T[:, :, None]
    terms *= np.sqrt(weight)
    by_person = terms.transpose(1, 0, 2)
    with_features = (by_person @ by_person[:, population].mT).astype(float)
    flat = terms[own].reshape(own.stop, -1)

    slopes, constants = normals.score_coefficients()
    to_normals = layout.to_normals[batch.people]
    to_features = slopes.mT @ to_normals
    mean_features = means[:, population].astype(float)
    found.scores[batch.people, own] = means[:, own]
    found.scores[batch.people, population] = (
        mean_features[:, None] @ to_features + constants[:, None] @ to_normals
    )[:, 0]
    curvature[population, population] = _summed(
        to_normals, normals.expected_curvature(mean_features) @ to_normals
    )

    # Covariances of the features with every score.
    feature_rows = np.concatenate(
        [with_features[:, own].mT, with_features[:, population] @ to_features], axis=2
    )
    covariance = np.empty_like(curvature)
    covariance[own, own] = flat @ flat.T
    covariance[population] = _summed(to_features, feature_rows)
    covariance[own, population] = covariance[population, own].T
    found.information -= curvature + covariance
    found.known_people_information -= curvature.diagonal()
    sds = np.exp(np.stack([normals.log_sd_threshold, normals.log_sd_log_noise], axis=1))
    found.sensitivity[batch.people] = feature_rows[:, :2] * sds


def _cell_terms(batch: Posterior, weight: Single, stimuli: int, scores: Single) -> Array:
    """Fills in the scores of the disparities and cell parameters, and returns their expected curvature."""
    tables, where = batch.tables, batch.where
    steps_per_disparity = (-tables.steps_per_unit * np.exp(-batch.log_noise)).astype(np.float32)
    curvature = np.zeros((len(scores), len(scores)))

    def expected(terms: Single, factor: Single) -> Single:
        return terms.reshape(stimuli, -1) @ factor.ravel()

    bend = look_up(tables.half_bend, where)
    bend *= 2
    curvature[range(stimuli), range(stimuli)] = expected(bend, weight * steps_per_disparity**2)
    bend *= where.offset
    bend += look_up(tables.slope, where)
    np.multiply(bend, steps_per_disparity, out=scores[:stimuli])
    for row, (value, slope) in enumerate(tables.first, start=stimuli):
        change = look_up(slope, where)
        curvature[row, :stimuli] = curvature[:stimuli, row] = expected(change, weight * steps_per_disparity)
        change *= where.offset
        change += look_up(value, where)
        change.sum(axis=0, out=scores[row])
    for (i, j), table in tables.second.items():
        total = expected(look_up(table, where), weight).sum()
        curvature[stimuli + i, stimuli + j] = curvature[stimuli + j, stimuli + i] = total
    return curvature


def _summed(left: Array, right: Array) -> Array:
    """The sum over people of leftᵀ @ right."""
    return left.reshape(-1, left.shape[2]).T @ right.reshape(-1, right.shape[2])

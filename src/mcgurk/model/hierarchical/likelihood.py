"""The marginal likelihood, with its exact gradient and curvature.

Write u for a person's threshold and log noise, and φ for the parameters that everyone shares. With

    ℓ(u, φ) = log p(the person's answers | u, φ) + log p(u | φ),

the person's evidence is L(φ) = ∫ exp ℓ du. Its derivatives are moments over their posterior of u:

    score          ∂ log L / ∂φ    = E[∂ℓ/∂φ]                       (Fisher's identity)
    information   −∂² log L / ∂φ²  = −E[∂²ℓ/∂φ²] − Cov[∂ℓ/∂φ]       (Louis's identity)

Apart from the disparities, a person meets φ only through their own few parameters: a dispersion, a lapse rate and
the five of `Normals`, which `Layout.links` gives as linear in φ. So moments are taken of a few terms for each person,
and the chain rule carries them to φ. Adding groups or covariates adds no work at the nodes.

A layout may also let a share π of each group answer everything by chance, with likelihood C. Such people would
otherwise seem very noisy, and their group with them. The evidence is then (1 − π) L + π C, of which the first term
is a share w. With s the score above and e that of logit π's own direction,

    score          w s + (1 − w − π) e
    information    w × the information above − w (1 − w) (s − e)(s − e)ᵀ + π (1 − π) e eᵀ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from mcgurk.model.hierarchical.lookup import Single, look_up, misheard_margins
from mcgurk.model.hierarchical.nodes import Nodes
from mcgurk.model.hierarchical.normals import FEATURES, Normals
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts, Posterior, posteriors
from mcgurk.support.arrays import Array


@dataclass
class Evaluation:
    values: Array  # φ
    nodes: Nodes
    better_nodes: Nodes
    weight: Array  # people × nodes
    log_evidence: Array  # people
    attentive: Array  # people: w, the probability that they are not guessing
    scores: Array  # people × φ
    sensitivity: Array  # people × 2 × φ: how the posterior means of threshold and log noise respond
    information: Array  # φ × φ
    known_people_information: Array  # the diagonal of −E[∂²ℓ/∂φ²]: as if thresholds and noise were known


def evaluate(
    counts: Counts, layout: Layout, values: Array, nodes: Nodes, tolerance: float = 1.0
) -> Evaluation:
    """At the shared parameters `values`. `nodes` are moved in place until their misfit is within `tolerance`."""
    people = len(counts.trials)
    found = Evaluation(
        values=values,
        nodes=nodes,
        better_nodes=nodes.copy(),
        weight=np.empty((people, nodes.grid.size)),
        log_evidence=np.empty(people),
        attentive=np.ones(people),
        scores=np.empty((people, layout.size)),
        sensitivity=np.empty((people, 2, layout.size)),
        information=np.zeros((layout.size, layout.size)),
        known_people_information=np.zeros(layout.size),
    )
    normals = layout.normals(values)
    logit_share = values[layout["logit_guessers"]][layout.group] if layout.guessers else np.empty(0)
    for batch in posteriors(counts, layout, values, nodes, derivatives=True, tolerance=tolerance):
        found.weight[batch.people] = batch.weight
        found.log_evidence[batch.people] = batch.log_evidence
        found.better_nodes[batch.people] = batch.better_nodes
        if layout.guessers:
            found.attentive[batch.people] = expit(
                batch.log_evidence - counts.log_chance[batch.people] - logit_share[batch.people]
            )
        _add_derivatives(found, batch, layout.links[batch.people], normals.rows(batch.people))
    if layout.guessers:
        _add_guessers(found, counts, layout, logit_share)
    return found


def _add_guessers(found: Evaluation, counts: Counts, layout: Layout, logit_share: Array) -> None:
    share, attentive = expit(logit_share)[:, None], found.attentive[:, None]
    direction = np.zeros_like(found.scores)
    direction[:, layout["logit_guessers"]] = layout.predictors["logit_guessers"]
    apart = found.scores - direction
    of_share = direction.T @ (share * (1 - share) * direction)
    found.information += of_share - apart.T @ (attentive * (1 - attentive) * apart)
    found.known_people_information += of_share.diagonal()
    found.scores = attentive * found.scores + (1 - attentive - share) * direction
    found.log_evidence = np.logaddexp(found.log_evidence, counts.log_chance + logit_share) + log_expit(
        -logit_share
    )


def _add_derivatives(found: Evaluation, batch: Posterior, links: Array, normals: Normals) -> None:
    weight = batch.weight.astype(np.float32)
    attentive = found.attentive[batch.people, None]
    counted = weight * attentive.astype(np.float32)  # the weight in the information
    stimuli = len(batch.where.entry)
    kinds = len(batch.tables.first)  # of cell parameter
    # These split both the terms and φ: the disparities come first in each.
    disparities, rest = slice(stimuli), slice(stimuli, None)
    # And these split a person's own parameters.
    of_cells, of_normals = slice(kinds), slice(kinds, None)

    # 1. At each node: ∂ℓ by each disparity and cell parameter, then the features in which the rest is linear.
    terms = np.empty((stimuli + kinds + FEATURES, *weight.shape), np.float32)
    by_disparity, by_cell_and_disparity, by_cell = _answer_derivatives(batch, counted, terms[:-FEATURES])
    _fill_features(terms[-FEATURES:], batch.nodes, normals)

    # 2. Their posterior means and covariances.
    means = _posterior_means(terms, weight).astype(float)
    terms -= means.T[:, :, None].astype(np.float32)
    terms *= np.sqrt(counted)
    by_person = terms.transpose(1, 0, 2)
    covariance = by_person @ by_person.mT
    with_terms = covariance[:, rest].astype(float)  # people × the other terms × terms
    among_disparities = covariance[:, disparities, disparities].sum(axis=0, dtype=float)

    # 3. The scores, E[∂ℓ/∂φ].
    slopes, constants = normals.score_coefficients()
    to_own = np.zeros(
        (len(weight), kinds + FEATURES, kinds + FEATURES)
    )  # from the other terms to own parameters
    to_own[:, of_cells, of_cells] = np.eye(kinds)
    to_own[:, of_normals, of_normals] = slopes
    own_scores = means[:, None, rest] @ to_own.mT
    own_scores[:, 0, of_normals] += constants
    found.scores[batch.people, disparities] = means[:, disparities]
    found.scores[batch.people, rest] = (own_scores @ links)[:, 0]

    # 4. E[∂²ℓ] by a person's own parameters. The answers and the population share none, so cross terms are zero.
    curvature = np.zeros_like(to_own)
    curvature[:, of_cells, of_cells] = by_cell
    curvature[:, of_normals, of_normals] = (
        normals.expected_curvature(means[:, -FEATURES:]) * attentive[:, None]
    )
    found.known_people_information[disparities] -= by_disparity
    found.known_people_information[rest] -= np.einsum("pii->pi", curvature).ravel() @ _stacked(links * links)

    # 5. Plus Cov[∂ℓ], and carried to φ.
    terms_with_own = with_terms[:, :, rest] @ to_own.mT
    own_with_own = curvature + to_own @ terms_with_own
    own_with_disparities = to_own @ with_terms[:, :, disparities]
    own_with_disparities[:, of_cells] += by_cell_and_disparity
    across = _stacked(links).T @ _stacked(own_with_disparities)
    found.information[disparities, disparities] -= np.diag(by_disparity) + among_disparities
    found.information[rest, disparities] -= across
    found.information[disparities, rest] -= across.T
    found.information[rest, rest] -= _stacked(links).T @ _stacked(own_with_own @ links)

    # ∂E[u]/∂φ = Cov[u, ∂ℓ/∂φ], and the first two features are u in population SDs.
    u = slice(kinds, kinds + 2)
    sds = np.exp(np.stack([normals.log_sd_threshold, normals.log_sd_log_noise], axis=1))
    found.sensitivity[batch.people, :, disparities] = sds * with_terms[:, u, disparities]
    found.sensitivity[batch.people, :, rest] = (sds * terms_with_own[:, u]) @ links


def _fill_features(features: Single, nodes: Nodes, normals: Normals) -> None:
    """With a, b, a², b² and ab at each node, as `Normals` has them."""
    a, b, aa, bb, ab = features
    centre, of_rows = normals.standardise(nodes.centre, nodes.log_noise)
    a[:] = nodes.along_rows(centre, nodes.sd * np.exp(-normals.log_sd_threshold), dtype=np.float32)
    b[:] = nodes.along_rows(of_rows, dtype=np.float32)
    np.square(a, out=aa)
    np.square(b, out=bb)
    np.multiply(a, b, out=ab)


def _answer_derivatives(batch: Posterior, weight: Single, first: Single) -> tuple[Single, Array, Array]:
    """Fills `first` with ∂ℓ by each disparity and cell parameter, and returns three parts of E[∂²ℓ].

    They are by each disparity twice, summed over people; and, for each person, by cell parameters × disparities and
    by cell parameters × cell parameters. The arrays are large, so they are reused in place.
    """
    tables, where, nodes = batch.tables, batch.where, batch.nodes
    stimuli, people, _ = where.entry.shape
    kinds = len(tables.first)
    # The tables run in steps of the margin, which falls by 1 / noise for each unit of disparity.
    steps_per_disparity = nodes.along_rows(
        -tables.steps_per_unit * np.exp(-nodes.log_noise), dtype=np.float32
    )

    slope, bend = tables.log_likelihood.derivatives(where)
    stretch = None
    if where.before is not None:
        # The chain rule, from the margin that allows for mishearing back to the margin itself.
        stretch, curve = misheard_margins(tables.steps_per_unit).derivatives(where.before)
        bend *= stretch
        bend *= stretch
        bend += np.multiply(curve, slope, out=curve)
        slope *= stretch
    by_disparity = bend.reshape(stimuli, -1) @ (weight * steps_per_disparity**2).ravel()
    np.multiply(slope, steps_per_disparity, out=first[:stimuli])

    by_cell_and_disparity = np.empty((people, kinds, stimuli))
    for kind, (value_table, slope_table) in enumerate(tables.first):
        slope = look_up(slope_table, where)
        by_cell_and_disparity[:, kind] = _posterior_means(
            slope if stretch is None else slope * stretch, weight * steps_per_disparity
        )
        value = np.multiply(slope, where.offset, out=slope)
        value += look_up(value_table, where)
        value.sum(axis=0, out=first[stimuli + kind])

    by_cell = np.empty((people, kinds, kinds))
    for (i, j), table in tables.second.items():
        by_cell[:, i, j] = by_cell[:, j, i] = _posterior_means(look_up(table, where), weight).sum(axis=1)
    return by_disparity, by_cell_and_disparity, by_cell


def _posterior_means(terms: Single, weight: Single) -> Single:
    """People × terms, from terms × people × nodes."""
    return (terms.transpose(1, 0, 2) @ weight[:, :, None])[:, :, 0]


def _stacked(matrices: Array) -> Array:
    """Each person's rows under the last one's, so that a product sums over people."""
    return matrices.reshape(-1, matrices.shape[2])

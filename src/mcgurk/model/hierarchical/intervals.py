"""Summaries of posteriors, widened by the uncertainty of the shared parameters."""

from typing import NamedTuple

import numpy as np

from mcgurk.model.hierarchical.likelihood import Evaluation
from mcgurk.model.hierarchical.normals import Normals
from mcgurk.support.arrays import Array
from mcgurk.support.statistics import TAILS, Z_95

# An interval is read off a histogram that reaches this many SDs to each side of the mean.
_BINS = 96
_REACH = 6.0
# Before that, the nodes are made this much finer.
_REFINEMENT_OF_THRESHOLD = 3
_REFINEMENT_OF_NOISE = 32
_PEOPLE_AT_ONCE = 64


class Summary(NamedTuple):
    """Each person's posterior for one parameter."""

    mean: Array
    low: Array
    high: Array
    sd: Array  # given the shared parameters
    own_data: Array  # the share of the population's variance that the person's answers remove


def moments(values: Array, weight: Array) -> tuple[Array, Array]:
    mean = np.einsum("pn,pn->p", values, weight)
    return mean, np.sqrt(np.einsum("pn,pn->p", (values - mean[:, None]) ** 2, weight))


def central_interval(values: Array, weight: Array, mean: Array, sd: Array) -> tuple[Array, Array]:
    """The 95% interval of each row's weighted values, from a fine histogram."""
    width = 2 * _REACH * sd / _BINS + 1e-300
    places = values - (mean - width * _BINS / 2)[:, None]
    places *= 1 / width[:, None]
    bins = places.clip(0, _BINS - 1, out=places).astype(np.intp)
    people = np.arange(len(values))
    bins += _BINS * people[:, None]
    mass = np.bincount(bins.ravel(), weight.ravel(), _BINS * len(values)).reshape(-1, _BINS)
    below = mass.cumsum(axis=1)

    def quantile(tail: float) -> Array:
        at = (below < tail).sum(axis=1)
        return mean + width * (at + 1 - (below[people, at] - tail) / mass[people, at] - _BINS / 2)

    return quantile(TAILS[0]), quantile(TAILS[1])


def widened(mean: Array, low: Array, high: Array, shared_variance: Array | float) -> tuple[Array, Array]:
    extra = Z_95**2 * np.maximum(shared_variance, 0)
    return mean - np.sqrt((mean - low) ** 2 + extra), mean + np.sqrt((high - mean) ** 2 + extra)


def summarise_people(at: Evaluation, normals: Normals, covariance: Array) -> tuple[Summary, Summary]:
    """Of threshold and of log noise. `covariance` is that of the shared parameters."""
    nodes, weight = at.nodes, at.weight
    (mean_t, sd_t), (mean_n, sd_n) = (moments(values, weight) for values in nodes.positions())
    ends = np.empty((2, 2, len(weight)))
    for first in range(0, len(weight), _PEOPLE_AT_ONCE):
        some = slice(first, first + _PEOPLE_AT_ONCE)
        fine, fine_weight = nodes[some].refined(weight[some], _REFINEMENT_OF_THRESHOLD)
        threshold = fine.along_rows(fine.centre, fine.sd)
        ends[0, :, some] = central_interval(threshold, fine_weight, mean_t[some], sd_t[some])
    ends[1] = central_interval(*nodes.refined_rows(weight, _REFINEMENT_OF_NOISE), mean_n, sd_n)
    shared_variance = ((at.sensitivity @ covariance) * at.sensitivity).sum(axis=2)

    def summary(which: int, mean: Array, sd: Array, population_log_sd: Array) -> Summary:
        own_data = np.clip(1 - (sd / np.exp(population_log_sd[:, 0])) ** 2, 0, 1)
        low, high = widened(mean, ends[which, 0], ends[which, 1], shared_variance[:, which])
        return Summary(mean, low, high, sd, own_data)

    of_threshold = summary(0, mean_t, sd_t, normals.log_sd_threshold)
    return of_threshold, summary(1, mean_n, sd_n, normals.log_sd_log_noise)

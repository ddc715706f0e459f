"""What a hierarchical fit says about stimuli and people in general: all that a calibration needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, tanh
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mcgurk.model.equation import fusion_probability, margin, normal_cdf, with_lapses
from mcgurk.model.hierarchical.intervals import central_interval, moments, widened
from mcgurk.model.hierarchical.likelihood import evaluate
from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts as Counts
from mcgurk.model.hierarchical.posterior import Posterior, posteriors
from mcgurk.model.sampling import Population, draw_people, draw_rates
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.parallel import one_thread
from mcgurk.support.statistics import Z_95

_COLUMNS_OF_NODES = 15
# A mean needs nodes that suit the posterior less closely than an interval does.
_MISFIT_FOR_MEANS = 2.5
_PEOPLE_AT_ONCE = 64
# The interval of a prediction is read off a grid this much finer.
_REFINEMENT = 2
_MOST_LAPSES = 0.5


class PosteriorDraws(NamedTuple):
    """Draws × people, of a batch of people."""

    people: slice
    threshold: Array
    noise: Array


@dataclass(frozen=True)
class Shared:
    """The parameters that everyone shares, by name, and their covariance.

    The names are disparity (one for each of `stimuli`), log_dispersion, log_lapse (if the model has lapses),
    mean_threshold, mean_log_noise, log_sd_threshold, log_sd_log_noise and atanh_correlation. `values` and
    `covariance` run over them in that order, and are for this package's `model` alone.
    """

    stimuli: tuple[str, ...]
    lapses: bool
    values: Array
    covariance: Array

    def __post_init__(self) -> None:
        self.values.flags.writeable = self.covariance.flags.writeable = False

    @classmethod
    def of_named(cls, stimuli: Sequence[str], named: Mapping[str, ArrayLike], covariance: Array) -> "Shared":
        """The inverse of `named`."""
        lapses = "log_lapse" in named
        layout = Layout.plain(1, len(stimuli), lapses)
        return cls(
            tuple(stimuli), lapses, layout.vector_of(named), covariance.reshape(layout.size, layout.size)
        )

    def layout(self, people: int = 1) -> Layout:
        return Layout.plain(people, len(self.stimuli), self.lapses)

    @cached_property
    def named(self) -> dict[str, Array]:
        return {name: self.values[part] for name, part in self.layout().parts.items()}

    def standard_error(self, name: str) -> Array:
        """0 for what the scale, the design or a table of disparities fixes."""
        return np.sqrt(np.maximum(self.covariance.diagonal()[self.layout()[name]], 0))

    @property
    def disparity(self) -> Array:
        return self.named["disparity"]

    @property
    def dispersion(self) -> float:
        return exp(self.named["log_dispersion"].item())

    @property
    def lapse(self) -> float:
        return exp(self.named["log_lapse"].item()) if self.lapses else 0.0

    def population(self) -> Population:
        """For drawing new people."""
        named = self.named
        return Population(
            dict(zip(self.stimuli, self.disparity.tolist(), strict=True)),
            threshold_mean=named["mean_threshold"].item(),
            threshold_sd=exp(named["log_sd_threshold"].item()),
            noise_median=exp(named["mean_log_noise"].item()),
            log_noise_sd=exp(named["log_sd_log_noise"].item()),
            correlation=tanh(named["atanh_correlation"].item()),
            dispersion=self.dispersion,
            lapse=self.lapse,
        )

    def _first_nodes(self, layout: Layout) -> Nodes:
        return Nodes.over(layout.normals(self.values), Grid.of(columns=_COLUMNS_OF_NODES))

    def posteriors(self, counts: Counts) -> Iterator[Posterior]:
        layout = self.layout(len(counts.trials))
        return posteriors(counts, layout, self.values, self._first_nodes(layout))

    def draw_counts(
        self, like: Counts, people: Indices, rng: np.random.Generator
    ) -> tuple[Array, Array, Counts]:
        """The thresholds, noise and answers of new people, who have the trials and mishearing of these."""
        population = self.population()
        trials, misheard = np.ceil(like.trials[people]), like.misheard_of(people)
        threshold, noise = draw_people(population, len(people), rng)
        rates = draw_rates(population, threshold, noise, self.disparity, rng, misheard)
        return (
            threshold,
            noise,
            Counts(rng.binomial(trials.astype(int), rates).astype(float), trials, misheard=misheard),
        )

    def posterior_means(self, counts: Counts, stimuli: Mask | None = None) -> Array:
        """(Threshold, log noise) × people, from their answers to these `stimuli` or to all."""
        values = self.values
        if stimuli is not None:
            counts = counts.of_stimuli(stimuli)
            values = np.delete(values, np.flatnonzero(~stimuli))
        layout = Layout.plain(len(counts.trials), counts.trials.shape[1], self.lapses)
        nodes = Nodes.over(layout.normals(values), Grid.of())
        with one_thread():
            means = [
                [np.einsum("pn,pn->p", each, batch.weight) for each in batch.nodes.positions()]
                for batch in posteriors(counts, layout, values, nodes, tolerance=_MISFIT_FOR_MEANS)
            ]
        return np.hstack(means)

    def posterior_draws(
        self, counts: Counts, draws: int, rng: np.random.Generator
    ) -> Iterator[PosteriorDraws]:
        for batch in self.posteriors(counts):
            # Each person's nodes are drawn so many times each, and then put in a random order.
            times = rng.multinomial(draws, batch.weight / batch.weight.sum(axis=1, keepdims=True))
            node = rng.permuted(np.arange(times.size).repeat(times.ravel()).reshape(-1, draws), axis=1).T
            threshold, log_noise = batch.nodes.positions()
            yield PosteriorDraws(batch.people, threshold.take(node), np.exp(log_noise.take(node)))

    def expected_fusion(self, counts: Counts, disparity: Array) -> Array:
        """People × `disparity`: the equation, averaged over each person's posterior."""
        expected = np.empty((len(counts.trials), len(disparity)))
        with one_thread():
            for batch in self.posteriors(counts):
                threshold, log_noise = batch.nodes.positions()
                noise = np.exp(log_noise)
                for column, value in enumerate(disparity):
                    probability = fusion_probability(threshold, noise, value)
                    expected[batch.people, column] = np.einsum("pn,pn->p", probability, batch.weight)
        return with_lapses(np.clip(expected, 0, 1), self.lapse)

    def fusion_intervals(self, counts: Counts, disparity: Array, *, fitted: bool) -> tuple[Array, Array]:
        """95% intervals of the model's probability. `fitted` says that these are its own, uncertain disparities."""
        people, covariance = len(counts.trials), self.covariance
        layout = self.layout(people)
        ends = np.empty((2, people, len(disparity)))
        with one_thread():
            at = evaluate(counts, layout, self.values, self._first_nodes(layout))
            for first in range(0, people, _PEOPLE_AT_ONCE):
                some = slice(first, first + _PEOPLE_AT_ONCE)
                nodes, weight = at.nodes[some].refined(at.weight[some], _REFINEMENT)
                threshold, log_noise = nodes.positions()
                noise = np.exp(log_noise)
                precision, _ = moments(1 / noise, weight)
                # What the shared parameters' doubt adds to the (co)variances of threshold (t) and log noise (n).
                with_shared = at.sensitivity[some] @ covariance
                (tt, tn), (_, nn) = (with_shared @ at.sensitivity[some].mT).transpose(1, 2, 0)
                for column, value in enumerate(disparity):
                    z = margin(threshold, noise, value)
                    mean, sd = moments(z, weight)
                    # The margin moves by precision × (d threshold − d disparity) − margin × d log noise.
                    gap, cross = tt, tn
                    if fitted:
                        gap = tt - 2 * with_shared[:, 0, column] + covariance[column, column]
                        cross = tn - with_shared[:, 1, column]
                    variance = precision**2 * gap - 2 * precision * mean * cross + mean**2 * nn
                    ends[:, some, column] = widened(mean, *central_interval(z, weight, mean, sd), variance)
        low, high = normal_cdf(ends)
        if not self.lapses:
            return low, high
        # Near 0 and 1 a prediction is all lapses, whose rate is only roughly known: allow any, up to its upper limit.
        most = min(self.lapse * np.exp(Z_95 * self.standard_error("log_lapse").item()), _MOST_LAPSES)
        return np.minimum(low, with_lapses(low, most)), np.maximum(high, with_lapses(high, most))

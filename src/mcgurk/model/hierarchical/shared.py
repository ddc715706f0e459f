"""What a hierarchical fit says about stimuli and people in general: all that a calibration needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, tanh

import numpy as np

from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts, Posterior, posteriors
from mcgurk.model.sampling import Population
from mcgurk.support.arrays import Array


@dataclass(frozen=True)
class Shared:
    """The parameters that everyone shares, in a plain `Layout`, and their covariance."""

    stimuli: tuple[str, ...]
    lapses: bool
    values: Array
    covariance: Array

    def population(self) -> Population:
        """For drawing new people."""
        mean, log_noise, log_sd, log_noise_sd, angle = self.values[-5:].tolist()
        return Population(
            dict(zip(self.stimuli, self.values.tolist(), strict=False)),
            threshold_mean=mean,
            threshold_sd=exp(log_sd),
            noise_median=exp(log_noise),
            log_noise_sd=exp(log_noise_sd),
            correlation=tanh(angle),
            dispersion=self.dispersion,
            lapse=self.lapse,
        )

    def layout(self, people: int = 1) -> Layout:
        return Layout.plain(people, len(self.stimuli), self.lapses)

    @property
    def dispersion(self) -> float:
        return float(np.exp(self.values[len(self.stimuli)]))

    @property
    def lapse(self) -> float:
        return self.layout().lapse(self.values)

    def first_nodes(self, people: int) -> Nodes:
        return Nodes.over(self.layout(people).normals(self.values), Grid.of(columns=15))

    def posteriors(self, counts: Counts, nodes: Nodes | None = None) -> Iterator[Posterior]:
        """Of people with these counts, on all the stimuli. `nodes` is a first guess, moved in place."""
        layout, values = self.layout(len(counts.trials)), self.values
        nodes = nodes or self.first_nodes(len(counts.trials))
        return posteriors(
            counts, values[layout.disparity], values[layout.cell], layout.normals(values), nodes
        )

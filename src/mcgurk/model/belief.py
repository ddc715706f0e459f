"""What one person's answers so far say about them, and which stimulus would say the most next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcgurk.model.equation import beta_shape, fusion_matrix
from mcgurk.model.hierarchical.intervals import Summary, summarise_people
from mcgurk.model.hierarchical.likelihood import Evaluation, evaluate
from mcgurk.model.hierarchical.maximising import estimate_calibrated
from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.shared import Shared
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.parallel import one_thread

_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True)
class Belief:
    """The posterior after `fused` of `trials` on each of the calibration's stimuli."""

    shared: Shared
    fused: Array
    trials: Array
    at: Evaluation

    @classmethod
    def after(cls, shared: Shared, fused: Array, trials: Array, misheard: Array | None = None) -> "Belief":
        """From the counts alone, as a calibrated fit does it, so the order of the answers cannot matter."""
        counts = Counts(fused[None], trials[None], misheard=None if misheard is None else misheard[None])
        if trials.any():
            return cls(shared, fused, trials, estimate_calibrated(counts, shared.values, shared.lapses).at)
        layout = shared.layout()
        nodes = Nodes.over(layout.normals(shared.values), Grid.of().with_finer_columns())
        with one_thread():
            return cls(shared, fused, trials, evaluate(counts, layout, shared.values, nodes))

    @cached_property
    def summaries(self) -> tuple[Summary, Summary]:
        """Of threshold and of log noise. Choosing the next stimulus does not need them."""
        shared = self.shared
        with one_thread():
            return summarise_people(self.at, shared.layout().normals(shared.values), shared.covariance)

    def gains(self, stimuli: Indices) -> Array:
        """By how much one more trial of each is expected to lower the variance of the threshold."""
        (threshold,), (log_noise,) = self.at.nodes.positions()
        (weight,) = self.at.weight
        chances = self._chances(threshold, np.exp(log_noise), stimuli)
        chance = weight @ chances
        covariance = (weight * (threshold - weight @ threshold)) @ chances
        return covariance**2 / np.maximum(chance * (1 - chance), _LEAST_VARIANCE)

    def _chances(self, threshold: Array, noise: Array, stimuli: Indices) -> Array:
        """Nodes × stimuli: that the next trial is fused. Dispersion lets a cell's own answers count too."""
        shared = self.shared
        probability = fusion_matrix(threshold, noise, shared.disparity[stimuli])
        mean, dispersion = beta_shape(probability, shared.dispersion, shared.lapse)
        return (mean + dispersion * self.fused[stimuli]) / (1 + dispersion * self.trials[stimuli])

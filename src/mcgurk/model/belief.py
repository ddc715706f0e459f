"""What one person's answers so far say about them, and which stimulus would say the most next."""

from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import beta_shape, fusion_matrix
from mcgurk.model.hierarchical.intervals import Summary, summarise_people
from mcgurk.model.hierarchical.likelihood import evaluate
from mcgurk.model.hierarchical.maximising import estimate_calibrated
from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.shared import Shared
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.parallel import one_thread

_LEAST_VARIANCE = 1e-12


class Belief(NamedTuple):
    """The posterior after `fused` of `trials` on each of the calibration's stimuli."""

    shared: Shared
    fused: Array
    trials: Array
    threshold: Summary
    log_noise: Summary
    node_threshold: Array
    node_noise: Array
    weight: Array

    @classmethod
    def after(cls, shared: Shared, fused: Array, trials: Array) -> "Belief":
        """From the counts alone, as a calibrated fit does it, so the order of the answers cannot matter."""
        counts = Counts(fused[None], trials[None])
        layout = shared.layout()
        normals = layout.normals(shared.values)
        with one_thread():
            if trials.any():
                at = estimate_calibrated(counts, shared.values, shared.lapses).at
            else:
                at = evaluate(
                    counts, layout, shared.values, Nodes.over(normals, Grid.of().with_finer_columns())
                )
            summaries = summarise_people(at, normals, shared.covariance)
        threshold, log_noise = at.nodes.positions()
        return cls(shared, fused, trials, *summaries, threshold[0], np.exp(log_noise[0]), at.weight[0])

    def chances(self, stimuli: Indices) -> Array:
        """Nodes × stimuli: that the next trial is fused. Dispersion lets a cell's own answers count too."""
        shared = self.shared
        probability = fusion_matrix(self.node_threshold, self.node_noise, shared.disparity[stimuli])
        mean, dispersion = beta_shape(probability, shared.dispersion, shared.lapse)
        return (mean + dispersion * self.fused[stimuli]) / (1 + dispersion * self.trials[stimuli])

    def gains(self, stimuli: Indices) -> Array:
        """By how much one more trial of each is expected to lower the variance of the threshold."""
        chances = self.chances(stimuli)
        chance = self.weight @ chances
        covariance = (self.weight * (self.node_threshold - self.threshold.mean)) @ chances
        return covariance**2 / np.maximum(chance * (1 - chance), _LEAST_VARIANCE)

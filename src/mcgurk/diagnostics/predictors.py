"""What predicts held-out cells: the estimators, and the simpler models that they are compared with."""

from dataclasses import dataclass

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.model.calibration import Calibration
from mcgurk.model.equation import with_mishearing
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import known_disparities
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.least_squares_solver import LeastSquaresSolution, solve, solve_each, solve_each_from
from mcgurk.model.linking import linked_sets
from mcgurk.support.arrays import Array

PERSON_MEAN, STIMULUS_MEAN, SHARED_NOISE = BASELINES = ("person_mean", "stimulus_mean", "shared_noise")
SHARED_THRESHOLD = "shared_threshold"
HIERARCHICAL = "hierarchical"
MEANS = (PERSON_MEAN, STIMULUS_MEAN)
# The models that least squares fits, and the parameter that everyone shares in each.
LEAST_SQUARES = {"least-squares": None, SHARED_NOISE: "noise", SHARED_THRESHOLD: "threshold"}

# Refits that are solved together have about this many cells. Each counts for some more, since it has many starts.
_CELLS_IN_A_STACK = 45_000
_EXTRA_CELLS_OF_A_REFIT = 1_500


@dataclass(frozen=True)
class RefitInputs:
    """All that a refit needs."""

    data: Dataset
    scheme: str
    seed: int
    calibration: Calibration | None

    @property
    def known(self) -> Array | None:
        return known_disparities(self.data, self.calibration)

    @property
    def stack_size(self) -> int:
        """How many refits least squares solves at once."""
        return max(1, _CELLS_IN_A_STACK // (self.data.rates.size + _EXTRA_CELLS_OF_A_REFIT))


def mean_rates(model: str, rates: Array) -> Array:
    """What one of `MEANS` predicts for every cell."""
    return np.broadcast_to(np.nanmean(rates, axis=int(model == PERSON_MEAN), keepdims=True), rates.shape)


def is_linked(rates: Array) -> bool:
    """Whether every stimulus has answers, and all are on one scale."""
    return len(linked_sets(~np.isnan(rates))) == 1


def least_squares_start(study: RefitInputs, model: str, rates: Array) -> LeastSquaresSolution | None:
    """For refits that all have these rates, and some more."""
    return solve(rates, shared=LEAST_SQUARES[model], seed=study.seed) if is_linked(rates) else None


def least_squares_refits(
    study: RefitInputs, model: str, rates: Array, known: Array | None, start: LeastSquaresSolution | None
) -> list[LeastSquaresSolution]:
    """Of a stack of rates."""
    if start is None:
        return solve_each(rates, known=known, shared=LEAST_SQUARES[model], seed=study.seed)
    return solve_each_from(start, rates, shared=LEAST_SQUARES[model])


def predicted_answers(fitted: Fit, misheard: Array | None) -> Array:
    """A fit knows no mishearing for a hidden cell, though trials of the sound alone give it and are not hidden."""
    if misheard is None or not isinstance(fitted, HierarchicalFit):
        return fitted.predicted
    return with_mishearing(fitted.shared.expected_fusion(fitted.counts, fitted.disparity), misheard)

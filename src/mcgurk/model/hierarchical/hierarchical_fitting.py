"""The hierarchical fit of a data set, on its own scale or a calibration's."""

from collections.abc import Mapping

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.model.hierarchical.intervals import summarise_people
from mcgurk.model.hierarchical.maximising import counts_of, estimate, estimate_calibrated
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.model.hierarchical.nodes import Grid
from mcgurk.model.hierarchical.shared import Shared
from mcgurk.model.hierarchical.skew import scale_covariance
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.parallel import one_thread


def fit_hierarchical(
    data: Dataset, disparities: Mapping[str, float], given: Shared | None, seed: int, grid: Grid | None = None
) -> HierarchicalFit:
    """`disparities` are the calibration's; `given` is the rest of it, if it is hierarchical."""
    stimuli = tuple(dict.fromkeys([*data.stimulus_ids, *disparities]))
    counts = counts_of(data, len(stimuli))
    if given is None:
        if len(data.stimulus_ids) == 1:
            raise NotEstimableError(
                "One stimulus cannot show the population's noise. Score these people on a hierarchical fit "
                "(--calibration), or use least squares.",
                "calibration",
            )
        known = np.array([disparities.get(name, np.nan) for name in stimuli]) if disparities else None
        found = estimate(counts, known=known, grid=grid)
        covariance = found.step.covariance + (0 if disparities else scale_covariance(found))
    else:
        values, covariance = _arranged(given, stimuli)
        found = estimate_calibrated(counts, values, given.lapses)
        covariance = _with_calibration_uncertainty(found, covariance)
    layout = found.model.layout
    with one_thread():
        threshold, log_noise = summarise_people(found.at, layout.normals(found.values), covariance)
    return HierarchicalFit(
        data=data,
        method="hierarchical",
        seed=seed,
        calibration=disparities,
        converged=found.converged,
        threshold=threshold.mean,
        noise=np.exp(log_noise.mean),
        disparity=found.values[: len(data.stimulus_ids)].copy(),
        shared=Shared(stimuli, layout.lapses, found.values, covariance),
        threshold_posterior=threshold,
        log_noise_posterior=log_noise,
    )


def _arranged(given: Shared, stimuli: tuple[str, ...]) -> tuple[Array, Array]:
    """The calibration's values and covariance for these stimuli: NaN and 0 for the new ones."""
    position = {name: index for index, name in enumerate(given.stimuli)}
    order = [position.get(name, -1) for name in stimuli] + list(range(len(position), len(given.values)))
    return np.append(given.values, np.nan)[order], np.pad(given.covariance, (0, 1))[np.ix_(order, order)]


def _with_calibration_uncertainty(found: Estimate, given_covariance: Array) -> Array:
    """New disparities move when the calibration's values do."""
    carry = np.eye(len(given_covariance)) - found.step.response @ found.at.information
    return found.step.covariance + carry @ given_covariance @ carry.T

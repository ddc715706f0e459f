"""A hierarchical fit: estimates with intervals, and the population."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model import flags as flag
from mcgurk.model.equation import with_mishearing
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical.intervals import Summary, summarise_people
from mcgurk.model.hierarchical.maximising import counts_of, estimate_calibrated, estimate_population
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.model.hierarchical.nodes import Grid
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.hierarchical.skew import scale_covariance
from mcgurk.model.mishearing import corrected_for_mishearing, misheard_matrix
from mcgurk.model.saved.fit_format import FitDocument, SavedHierarchical, SavedPosterior, as_lists
from mcgurk.model.saved.saved_data import SavedData
from mcgurk.model.saved.saved_parameters import NamedParameters
from mcgurk.model.shared import Shared
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.parallel import one_thread
from mcgurk.support.remedies import option
from mcgurk.support.results import Block, format_number
from mcgurk.support.statistics import Z_95
from mcgurk.support.wording import counted

# Below this share from a person's own answers, their noise is mostly the population's.
_LEAST_OWN_DATA = 0.15
_ROUNDING_ERROR = 3e-5
# What `population` calls each shared parameter, and the function that gives it in its own units.
_POPULATION = {
    "log_dispersion": ("dispersion", np.exp),
    "log_lapse": ("lapse", np.exp),
    "mean_threshold": ("threshold_mean", np.positive),
    "mean_log_noise": ("noise_median", np.exp),
    "log_sd_threshold": ("threshold_sd", np.exp),
    "log_sd_log_noise": ("log_noise_sd", np.exp),
    "atanh_correlation": ("correlation", np.tanh),
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class HierarchicalFit(Fit):
    """A `Fit` by the hierarchical model, which adds 95% intervals and the population.

    A person's `threshold` is their posterior mean, and their `noise` the posterior geometric mean.

    Attributes
    ----------
    participants : DataFrame
        Also threshold_low, threshold_high, noise_low and noise_high; and threshold_own_data and noise_own_data, the
        share of the uncertainty that the person's own answers removed. Where the fit is corrected for mishearing,
        misheard is the rate of fusion answers to the sounds alone that it allowed for.
    stimuli : DataFrame
        Also disparity_low and disparity_high.
    population : DataFrame
        parameter, estimate, low, high.
    skewed : bool
        Whether the intervals allow for skewed thresholds.

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data(), "hierarchical")
    >>> noise = fit.population.set_index("parameter").loc["noise_median"]
    """

    shared: Shared
    threshold_posterior: Summary
    log_noise_posterior: Summary
    misheard: Array | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for array in (
            *self.threshold_posterior,
            *self.log_noise_posterior,
            *([] if self.misheard is None else [self.misheard]),
        ):
            array.flags.writeable = False

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.data, len(self.shared.stimuli), self.misheard)

    def _with_mishearing(self, fusion: Array) -> Array:
        misheard = self.counts.misheard
        return with_mishearing(fusion, None if misheard is None else misheard[:, : fusion.shape[1]])

    def _expected(self, disparity: Array) -> Array:
        return self.shared.expected_fusion(self.counts, disparity)

    def _predictions(self, stimuli: Mapping[str, float], *, fitted: bool) -> dict[str, Array]:
        disparity = np.array(list(stimuli.values()))
        predicted = self._expected(disparity)
        low, high = self.shared.fusion_intervals(self.counts, disparity, fitted=fitted)
        # Near 0 and 1 a thin tail can carry the mean outside the central interval.
        low, high = np.minimum(low, predicted), np.maximum(high, predicted)
        columns = {"predicted": predicted, "predicted_low": low, "predicted_high": high}
        return {name: self._with_mishearing(each) for name, each in columns.items()} if fitted else columns

    def _flags_of_method(self) -> dict[str, Mask]:
        undetermined = (self.log_noise_posterior.own_data < _LEAST_OWN_DATA) | flag.steps_cleanly(
            self.data.rates, self.disparity
        )
        return {flag.NOISE_UNDETERMINED: undetermined}

    def _of_participants(self) -> dict[str, Any]:
        threshold, log_noise = self.threshold_posterior, self.log_noise_posterior
        columns = super()._of_participants() | {
            "threshold_low": threshold.low,
            "threshold_high": threshold.high,
            "noise_low": np.exp(log_noise.low),
            "noise_high": np.exp(log_noise.high),
            "threshold_own_data": threshold.own_data,
            "noise_own_data": log_noise.own_data,
        }
        if self.misheard is not None:
            columns["misheard"] = self.misheard.mean(axis=1, where=self.data.observed)
        return columns

    def _shown(self, value: float, measured: bool) -> str:
        return format_number(value) if measured else f"({format_number(value)})"

    @property
    def stimuli(self) -> pd.DataFrame:
        table = super().stimuli
        half = Z_95 * self.shared.standard_error("disparity")
        flags, disparity = table.pop("flags"), table["disparity"]
        return table.assign(disparity_low=disparity - half, disparity_high=disparity + half, flags=flags)

    @property
    def population(self) -> pd.DataFrame:
        """parameter, estimate, low, high. What the scale or the design fixes has an interval of no width."""
        shared = self.shared
        table = [
            (label, *unlink(shared.named[name] + Z_95 * shared.standard_error(name) * [0, -1, 1]))
            for name, (label, unlink) in _POPULATION.items()
            if name in shared.named
        ]
        return pd.DataFrame(table, columns=["parameter", "estimate", "low", "high"])

    @property
    def skewed(self) -> bool:
        """Whether the intervals allow for skewed thresholds, which alone leave the scale's origin in doubt."""
        return not self.calibration and self.shared.standard_error("mean_threshold").item() > _ROUNDING_ERROR

    @property
    def notes(self) -> tuple[Note, ...]:
        """As for any `Fit`, and whether the model has lapses, or allows for mishearing or skew."""
        notes = list(super().notes)
        if self.shared.lapses and not self.calibration:
            notes.append(_lapses_in_the_fit(self.shared.lapse))
        if self.misheard is not None:
            notes.append(corrected_for_mishearing(float(self.misheard.mean(where=self.data.observed))))
        if self.skewed:
            notes.append(_thresholds_skewed())
        return tuple(notes)

    def _notes_on_people(self) -> list[Note]:
        leaning, people = int((~self.noise_measured).sum()), len(self.noise)
        if leaning > people / 2:
            return [_most_noise_leans_on_population(leaning, people)]
        return [_noise_leans_on_population(leaning, people)] if leaning else []

    def _document(self) -> FitDocument[SavedData, NamedParameters]:
        document = super()._document()
        document.hierarchical = SavedHierarchical(
            NamedParameters.of(self.shared.stimuli, self.shared.named, self.shared.covariance),
            SavedPosterior(**as_lists(self.threshold_posterior)),
            SavedPosterior(**as_lists(self.log_noise_posterior)),
            None if self.misheard is None else self.misheard.tolist(),
        )
        return document

    def blocks(self) -> list[Block]:
        heading, *tables = super().blocks()
        legend = "Intervals are 95%. A value in brackets is not measured: it leans on the population."
        return [heading, legend, *tables, self.population]


@note(INFO)
def _lapses_in_the_fit(lapse: float) -> str:
    return (
        f"About {lapse:.1%} of answers look random, so the model includes lapses at that rate. Without them, "
        "precise people would seem noisy."
    )


@note(INFO)
def _thresholds_skewed() -> str:
    return (
        "Thresholds are skewed, which makes the scale's origin and unit less certain. The intervals are wider to "
        "allow for it; predictions and the order of people and of stimuli are not affected."
    )


@note(INFO)
def _noise_leans_on_population(count: int, people: int) -> str:
    return (
        f"Noise leans on the population for {count:,} of {counted(people, 'participant')}: their own answers do "
        "not determine it. Such values are flagged, and shown in brackets. Go by their intervals."
    )


@note(CAUTION)
def _most_noise_leans_on_population(count: int, people: int) -> str:
    return _noise_leans_on_population(count, people)


def fit_hierarchical(
    data: Dataset, disparities: Mapping[str, float], given: Shared | None, seed: int, grid: Grid | None = None
) -> HierarchicalFit:
    """`disparities` are the calibration's; `given` is the rest of it, if it is hierarchical."""
    stimuli = tuple(dict.fromkeys([*data.stimulus_ids, *disparities]))
    misheard = misheard_matrix(data)
    counts = counts_of(data, len(stimuli), misheard)
    if given is None:
        if len(data.stimulus_ids) == 1:
            raise NotEstimableError(
                "One stimulus cannot show the population's noise. Score these people on a hierarchical fit "
                f"({option('calibration')}), or use least squares.",
                "calibration",
            )
        known = np.array([disparities.get(name, np.nan) for name in stimuli]) if disparities else None
        found = estimate_population(counts, known, grid)
        covariance = found.step.covariance + (0 if disparities else scale_covariance(found))
    else:
        values, covariance = _arranged(given, stimuli)
        found = estimate_calibrated(counts, values, given.lapses)
        covariance = _with_calibration_uncertainty(found, covariance)
    layout, allowed_for = found.model.layout, found.model.counts.misheard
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
        misheard=None if allowed_for is None else allowed_for[:, : len(data.stimulus_ids)],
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

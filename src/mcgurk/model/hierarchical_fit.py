"""A hierarchical fit: estimates with intervals, and the population."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcgurk.model import flags as flag
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical.intervals import Summary
from mcgurk.model.hierarchical.maximising import counts_of
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.hierarchical.prediction import expected_fusion, fusion_intervals
from mcgurk.model.hierarchical.shared import Shared
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.results import Block, format_number
from mcgurk.support.statistics import Z_95

# Below this share from a person's own answers, their noise is mostly the population's.
_LEAST_OWN_DATA = 0.15


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class HierarchicalFit(Fit):
    """`threshold` is the posterior mean and `noise` the posterior geometric mean. Intervals are 95%."""

    shared: Shared
    threshold_posterior: Summary
    log_noise_posterior: Summary

    def __post_init__(self) -> None:
        super().__post_init__()
        for array in (
            self.shared.values,
            self.shared.covariance,
            *self.threshold_posterior,
            *self.log_noise_posterior,
        ):
            array.flags.writeable = False

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.data, len(self.shared.stimuli))

    def _expected(self, disparity: Array) -> Array:
        return expected_fusion(self.counts, self.shared, disparity)

    def _predictions(self, stimuli: Mapping[str, float], *, fitted: bool) -> dict[str, Array]:
        disparity = np.array(list(stimuli.values()))
        predicted = self._expected(disparity)
        low, high = fusion_intervals(self.counts, self.shared, disparity, fitted=fitted)
        # Near 0 and 1 a thin tail can carry the mean outside the central interval.
        low, high = np.minimum(low, predicted), np.maximum(high, predicted)
        return {"predicted": predicted, "predicted_low": low, "predicted_high": high}

    @cached_property
    def flags(self) -> dict[str, Mask]:
        undetermined = (self.log_noise_posterior.own_data < _LEAST_OWN_DATA) | flag.steps_cleanly(
            self.data.rates, self.disparity
        )
        return flag.response_flags(self.data.rates) | {flag.NOISE_UNDETERMINED: undetermined}

    @property
    def participants(self) -> pd.DataFrame:
        threshold, log_noise = self.threshold_posterior, self.log_noise_posterior
        return super().participants.assign(
            threshold_low=threshold.low,
            threshold_high=threshold.high,
            noise_low=np.exp(log_noise.low),
            noise_high=np.exp(log_noise.high),
            threshold_own_data=threshold.own_data,
            noise_own_data=log_noise.own_data,
        )

    def _shown(self, value: float, measured: bool) -> str:
        return format_number(value) if measured else f"({format_number(value)})"

    @property
    def stimuli(self) -> pd.DataFrame:
        table = super().stimuli
        half = Z_95 * np.sqrt(self.shared.covariance.diagonal()[: len(table)])
        return table.assign(disparity_low=table["disparity"] - half, disparity_high=table["disparity"] + half)

    @property
    def population(self) -> pd.DataFrame:
        """parameter, estimate, low, high. What the scale or the design fixes has an interval of no width."""
        names = [
            "dispersion",
            *["lapse"] * self.shared.lapses,
            "threshold_mean",
            "noise_median",
            "threshold_sd",
        ]
        names += ["log_noise_sd", "correlation"]
        first = len(self.shared.stimuli)
        half = Z_95 * np.sqrt(np.maximum(self.shared.covariance.diagonal()[first:], 0))
        rows = self.shared.values[first:, None] + half[:, None] * [0, -1, 1]
        unlink = {"threshold_mean": np.positive, "correlation": np.tanh}
        table = [(name, *unlink.get(name, np.exp)(row)) for name, row in zip(names, rows, strict=True)]
        return pd.DataFrame(table, columns=["parameter", "estimate", "low", "high"])

    @property
    def skewed(self) -> bool:
        """Whether the intervals allow for skewed thresholds, which alone leave the scale's origin in doubt."""
        origin = self.shared.layout().threshold.start
        return bool(not self.calibration and self.shared.covariance[origin, origin] > 1e-9)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(super().notes)
        if self.shared.lapses and not self.calibration:
            notes.append(
                f"About {self.shared.lapse:.1%} of answers look random, so the model includes lapses at that rate. "
                "Without them, precise people would seem noisy."
            )
        if self.skewed:
            notes.append(
                "Thresholds are skewed, which makes the scale's origin and unit less certain. The intervals are "
                "wider to allow for it; predictions and the order of people and of stimuli are not affected."
            )
        return tuple(notes)

    def _unmeasured_note(self, count: str) -> str:
        return (
            f"For {count} participants (see the flags) their own answers do not determine noise, so the estimate "
            "leans on the population. Such values are shown in brackets; go by their intervals."
        )

    def blocks(self) -> list[Block]:
        heading, *tables = super().blocks()
        legend = "Intervals are 95%. A value in brackets is not measured: it leans on the population."
        return [heading, legend, *tables, self.population]

"""The least-squares objective.

For person p and stimulus s, with threshold T, noise σ and disparity D:

    z[s, p]        = (T[p] − D[s]) / σ[p]
    residual[s, p] = Φ(z[s, p]) − rate[s, p], or 0 where the cell is unseen
    error[p]       = Σ_s residual[s, p]²

Several candidate solutions are carried at once, along the first axis of every array.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import margin, normal_cdf
from mcgurk.support.arrays import Array, Indices, Mask

# The papers' bounds. Thresholds and disparities are both positions on the scale.
POSITION_BOUNDS = (0.0, 2.0)
NOISE_BOUNDS = (0.001, 1.0)
# Bounds that are widened for known disparities leave this share of their range free on either side.
_ROOM = 0.25


class Point(NamedTuple):
    """Candidate solutions, and what they give."""

    disparity: Array  # candidates × stimuli
    threshold: Array  # candidates × people
    noise: Array  # candidates × people
    z: Array  # candidates × stimuli × people
    residual: Array  # candidates × stimuli × people
    error: Array  # candidates × people

    def candidates(self, chosen: Indices | Mask) -> "Point":
        return Point(*(part[chosen] for part in self))

    def joined(self, other: "Point") -> "Point":
        return Point(*map(np.concatenate, zip(self, other, strict=True)))


@dataclass(frozen=True)
class Problem:
    """Rates are stimuli × people, so that sums over stimuli run along whole rows."""

    rates: Array  # 0 where unseen
    seen: Array  # 1 or 0
    position_bounds: tuple[float, float] = POSITION_BOUNDS
    noise_bounds: tuple[float, float] = NOISE_BOUNDS
    shared: str | None = None  # "threshold" or "noise", when everyone has the same

    @classmethod
    def of(cls, rates: Array, known: Array | None = None, shared: str | None = None) -> "Problem":
        """From a people × stimuli matrix. Known disparities outside the usual bounds widen them."""
        low, high = POSITION_BOUNDS
        if known is not None and (np.nanmin(known) < low or np.nanmax(known) > high):
            room = (np.nanmax(known) - np.nanmin(known)) * _ROOM
            low = min(low, np.nanmin(known) - room)
            high = max(high, np.nanmax(known) + room)
        widening = (high - low) / (POSITION_BOUNDS[1] - POSITION_BOUNDS[0])
        noise_bounds = (NOISE_BOUNDS[0], NOISE_BOUNDS[1] * widening)
        by_stimulus = np.ascontiguousarray(rates.T)
        return cls(np.nan_to_num(by_stimulus), 1.0 - np.isnan(by_stimulus), (low, high), noise_bounds, shared)

    def rough(self) -> "Problem":
        """In single precision, for exploring."""
        return replace(self, rates=self.rates.astype(np.float32), seen=self.seen.astype(np.float32))

    def at(self, *parameters: Array) -> Point:
        """The point with these disparities, thresholds and noise."""
        disparity, threshold, noise = (part.astype(self.rates.dtype, copy=False) for part in parameters)
        z = margin(threshold[:, None, :], noise[:, None, :], disparity[:, :, None])
        residual = normal_cdf(z)
        residual -= self.rates
        residual *= self.seen
        return Point(disparity, threshold, noise, z, residual, per_person(residual, residual))

    def start_disparities(self) -> Array:
        """The 2015 paper's start values, exp(1 − mean fusion) − 1, which also set the scale."""
        return np.exp(1 - self.rates.sum(axis=1) / self.seen.sum(axis=1)) - 1


def per_person(first: Array, second: Array) -> Array:
    """Sums a product over stimuli."""
    return np.einsum("csp,csp->cp", first, second)


def clip(values: Array, bounds: tuple[float, float]) -> Array:
    """As `np.clip`, which is slower on arrays as small as these."""
    return np.minimum(np.maximum(values, bounds[0]), bounds[1])


def movable(values: Array, gradient: Array, bounds: tuple[float, float]) -> Mask:
    """False where descent would push a value through its bound."""
    return np.where(gradient > 0, values > bounds[0], values < bounds[1])


def better_per_person(kept: Point, offered: Point) -> Point:
    """Of two points with the same disparities, each person's values from the one that suits them better."""
    wins = offered.error < kept.error
    in_each_cell = wins[:, None, :]
    return Point(
        kept.disparity,
        np.where(wins, offered.threshold, kept.threshold),
        np.where(wins, offered.noise, kept.noise),
        np.where(in_each_cell, offered.z, kept.z),
        np.where(in_each_cell, offered.residual, kept.residual),
        np.where(wins, offered.error, kept.error),
    )

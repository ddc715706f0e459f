"""The least-squares objective.

For person p and stimulus s, with threshold T, noise σ and disparity D:

    z[s, p]        = (T[p] − D[s]) / σ[p]
    residual[s, p] = Φ(z[s, p]) − rate[s, p], or 0 where the cell is unseen
    error[p]       = Σ_s residual[s, p]²

Many candidate solutions are carried at once, each with its own rates. So the same array operations serve the starts of
one fit and all the refits of a hold-out. No candidate's numbers depend on another's.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import normal_cdf
from mcgurk.model.least_squares.scale import Scale
from mcgurk.support.arrays import Array, Indices, Mask

# The papers' bounds. Thresholds and disparities are both positions on the scale.
POSITION_BOUNDS = (0.0, 2.0)
NOISE_BOUNDS = (0.001, 1.0)
# Bounds that are widened for known disparities leave this share of their range free on either side.
_ROOM = 0.25


class Parameters(NamedTuple):
    disparity: Array  # candidates × stimuli
    threshold: Array  # candidates × people
    noise: Array  # candidates × people


class Point(NamedTuple):
    """Candidate solutions, with each person's error."""

    disparity: Array
    threshold: Array
    noise: Array
    error: Array

    def candidates(self, chosen: Indices | Mask | slice) -> "Point":
        return Point(*(part[chosen] for part in self))

    def copy(self) -> "Point":
        return Point(*(part.copy() for part in self))

    def put(self, places: Indices, others: "Point") -> None:
        for part, other in zip(self, others, strict=True):
            part[places] = other


@dataclass(frozen=True)
class Problem:
    """Cells are stimuli × candidates × people, so that what belongs to a person applies to long, whole rows."""

    rates: Array  # 0 where unseen
    seen: Array  # 1 or 0
    scale: Scale
    position_bounds: tuple[float, float] = POSITION_BOUNDS
    noise_bounds: tuple[float, float] = NOISE_BOUNDS
    shared: str | None = None  # "threshold" or "noise", when everyone has the same

    @classmethod
    def of(cls, rates: Array, known: Array | None = None, shared: str | None = None) -> "Problem":
        """From a people × stimuli matrix, or a stack of them. Known disparities outside the usual bounds widen them."""
        position_bounds = bounds_for(known)
        widening = np.ptp(position_bounds).item() / np.ptp(POSITION_BOUNDS).item()
        by_stimulus = np.ascontiguousarray(rates.reshape(-1, *rates.shape[-2:]).transpose(2, 0, 1))
        stimuli, candidates, _ = by_stimulus.shape
        return cls(
            np.fmax(by_stimulus, 0),
            1.0 - np.isnan(by_stimulus),
            Scale.unheld(np.ones(stimuli, bool), candidates),
            position_bounds,
            (NOISE_BOUNDS[0], NOISE_BOUNDS[1] * widening),
            shared,
        )

    def __len__(self) -> int:
        return self.rates.shape[1]

    def candidates(self, chosen: Indices) -> "Problem":
        rates, seen = self.rates.take(chosen, axis=1), self.seen.take(chosen, axis=1)
        return replace(self, rates=rates, seen=seen, scale=self.scale.candidates(chosen))

    def repeated(self, times: int) -> "Problem":
        """With the copies of each candidate side by side."""
        return self.candidates(np.arange(len(self)).repeat(times))

    def rough(self) -> "Problem":
        """In single precision, for exploring."""
        return replace(self, rates=self.rates.astype(np.float32), seen=self.seen.astype(np.float32))

    def at(self, *parameters: Array) -> Point:
        """The point with these disparities, thresholds and noise."""
        cast = Parameters(*(part.astype(self.rates.dtype, copy=False) for part in parameters))
        residual = self.residuals(normal_cdf(margins(cast)))
        return Point(*cast, per_person(residual, residual))

    def residuals(self, predicted: Array) -> Array:
        """It uses up `predicted`."""
        predicted -= self.rates
        predicted *= self.seen
        return predicted

    def objective(self, point: Point) -> Array:
        """Of each candidate."""
        return point.error.sum(axis=1) * self.scale.drift(point.disparity).factor

    def start_disparities(self) -> Array:
        """The 2015 paper's start values, exp(1 − mean fusion) − 1, which also set the scale."""
        return np.ascontiguousarray(np.exp(1 - self.rates.sum(axis=2) / self.seen.sum(axis=2)).T - 1)


def bounds_for(known: Array | None) -> tuple[float, float]:
    """Of positions."""
    low, high = POSITION_BOUNDS
    if known is None:
        return low, high
    least, most = float(np.nanmin(known)), float(np.nanmax(known))
    if low <= least and most <= high:
        return low, high
    room = (most - least) * _ROOM
    return min(low, least - room), max(high, most + room)


def margins(point: Parameters | Point) -> Array:
    z = np.subtract(point.threshold, point.disparity.T[:, :, None], order="C")
    z /= point.noise
    return z


def per_person(first: Array, second: Array) -> Array:
    """Sums a product over stimuli."""
    return np.einsum("scp,scp->cp", first, second)


def per_stimulus(first: Array, second: Array) -> Array:
    """Sums a product over people."""
    return np.einsum("scp,scp->cs", first, second)


def movable(values: Array, gradient: Array, bounds: tuple[float, float]) -> Mask:
    """False where descent would push a value through its bound."""
    falling = gradient > 0
    return (falling & (values > bounds[0])) | (~falling & (values < bounds[1]))


def better_per_person(kept: Point, offered: Point) -> Point:
    """Of two points with the same disparities, each person's values from the one that suits them better."""
    wins = offered.error < kept.error
    return Point(
        kept.disparity,
        np.where(wins, offered.threshold, kept.threshold),
        np.where(wins, offered.noise, kept.noise),
        np.minimum(offered.error, kept.error),
    )

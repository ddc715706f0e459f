"""The least-squares objective. Several candidate solutions are carried at once, along a leading axis."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import margin, normal_cdf
from mcgurk.support.arrays import Array, Indices, Mask

POSITION_BOUNDS = (0.0, 2.0)
NOISE_BOUNDS = (0.001, 1.0)


class Point(NamedTuple):
    """Parameters as (candidates, stimuli) and (candidates, people), and what they give."""

    disparity: Array
    threshold: Array
    noise: Array
    z: Array  # (candidates, stimuli, people), as is the residual
    residual: Array
    error: Array  # (candidates, people)

    def candidates(self, chosen: Indices | Mask) -> "Point":
        return Point(*(part[chosen] for part in self))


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
            room = (np.nanmax(known) - np.nanmin(known)) / 4
            low, high = min(low, np.nanmin(known) - room), max(high, np.nanmax(known) + room)
        by_stimulus = np.ascontiguousarray(rates.T)
        noise_bounds = (NOISE_BOUNDS[0], NOISE_BOUNDS[1] * (high - low) / 2)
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
        """The 2015 paper's start values, which also set the scale."""
        return np.exp(1 - self.rates.sum(axis=1) / self.seen.sum(axis=1)) - 1


def per_person(first: Array, second: Array) -> Array:
    """Sums a product over stimuli."""
    return np.einsum("csp,csp->cp", first, second)


def clip(values: Array, bounds: tuple[float, float]) -> Array:
    return np.minimum(np.maximum(values, bounds[0]), bounds[1])


def movable(values: Array, gradient: Array, bounds: tuple[float, float]) -> Mask:
    """False where descent would push a value through its bound."""
    return np.where(gradient > 0, values > bounds[0], values < bounds[1])


def better_per_person(kept: Point, offered: Point) -> Point:
    """Each person's better half of two points with the same disparities."""
    wins = offered.error < kept.error
    return Point(
        kept.disparity,
        *(
            np.where(wins if old.ndim == 2 else wins[:, None, :], new, old)
            for old, new in zip(kept[1:], offered[1:], strict=True)
        ),
    )

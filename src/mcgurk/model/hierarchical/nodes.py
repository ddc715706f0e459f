"""Each person's own quadrature grid, which follows their posterior however narrow or bent it is.

Rows are equally spaced in log noise. Each row has its own equally spaced thresholds, around the posterior's
mean in that row. The trapezoid rule on such a grid converges exponentially.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from mcgurk.model.hierarchical.population import Normals
from mcgurk.support.arrays import Array, Indices, Mask


class Grid(NamedTuple):
    """Node positions in posterior SDs."""

    rows: Array
    columns: Array

    @classmethod
    def of(cls, rows: int = 9, columns: int = 11, reach: float = 4.0) -> "Grid":
        return cls(np.linspace(-reach, reach, rows), np.linspace(-reach, reach, columns))

    def with_finer_columns(self) -> "Grid":
        return Grid.of(len(self.rows), 2 * len(self.columns) - 1, self.columns[-1])

    def roughness(self, weight: Array) -> float:
        """How far odd and even columns disagree, on average: a sign of edges sharper than the spacing."""
        by_row = weight.reshape(-1, len(self.columns)) @ (-1.0) ** np.arange(len(self.columns))
        return float(np.abs(by_row).sum() / len(weight))

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)


@dataclass
class Nodes:
    grid: Grid
    row_centre: Array  # people × 1, in log noise
    row_sd: Array
    centre: Array  # people × rows, in threshold
    sd: Array

    @classmethod
    def over(cls, normals: Normals, grid: Grid) -> "Nodes":
        """Covering the population."""
        sd, angle = np.exp(normals.log_sd_threshold), normals.atanh_correlation
        centre = normals.mean_threshold + sd * np.tanh(angle) * grid.rows
        row_centre, row_sd = normals.mean_log_noise.copy(), np.exp(normals.log_sd_log_noise)
        return cls(grid, row_centre, row_sd, centre, sd / np.cosh(angle) * np.ones_like(centre))

    def __getitem__(self, people: Indices | Mask | slice) -> "Nodes":
        return Nodes(
            self.grid, self.row_centre[people], self.row_sd[people], self.centre[people], self.sd[people]
        )

    def __setitem__(self, people: Indices | Mask | slice, other: "Nodes") -> None:
        self.row_centre[people], self.row_sd[people] = other.row_centre, other.row_sd
        self.centre[people], self.sd[people] = other.centre, other.sd

    def copy(self) -> "Nodes":
        return self.rescaled(0, 1)

    def rescaled(self, origin: float, stretch: float) -> "Nodes":
        """On the scale where x becomes origin + stretch × x."""
        centre, row_centre = origin + stretch * self.centre, self.row_centre + np.log(stretch)
        return Nodes(self.grid, row_centre, self.row_sd.copy(), centre, stretch * self.sd)

    def positions(self) -> tuple[Array, Array]:
        """Threshold and log noise, as people × nodes."""
        threshold = self.centre[:, :, None] + self.sd[:, :, None] * self.grid.columns
        log_noise = np.repeat(self.row_centre + self.row_sd * self.grid.rows, len(self.grid.columns), axis=1)
        return threshold.reshape(log_noise.shape), log_noise

    def weigh(self, log_density: Array) -> "Weighed":
        """Normalises a joint log density given at `positions`, and sees where the nodes ought to be."""
        rows, columns = self.grid
        by_row = log_density.reshape(-1, len(rows), len(columns))
        peak = by_row.max(axis=2)
        within = np.exp(np.maximum(by_row - peak[:, :, None], -40))
        total, shift, stretch = _moments(within, columns)
        top = peak.max(axis=1, keepdims=True)
        mass = np.exp(np.maximum(peak - top, -40)) * self.sd * total
        evidence, row_shift, row_stretch = _moments(mass[:, None], rows)
        mass /= evidence
        weight = (within * (mass / total)[:, :, None]).reshape(log_density.shape)
        area = self.row_sd * (rows[1] - rows[0]) * (columns[1] - columns[0])

        misfit, row_misfit = (
            (mass * _misfit(shift, stretch)).sum(axis=1),
            _misfit(row_shift, row_stretch)[:, 0],
        )
        # Until the columns resolve the rows, the rows' masses mislead.
        stay = ((misfit > 4) | (row_misfit < 0.3))[:, None]
        row_shift, row_stretch = np.where(stay, 0, row_shift), np.where(stay, 1, row_stretch)
        at = (row_shift + row_stretch * rows - rows[0]) / (rows[1] - rows[0])
        better = Nodes(
            self.grid,
            self.row_centre + self.row_sd * row_shift,
            self.row_sd * row_stretch,
            _between_rows(self.centre + self.sd * shift, at),
            _between_rows(self.sd * stretch, np.clip(at, 0, len(rows) - 1)),
        )
        return Weighed(weight, (top + np.log(evidence * area))[:, 0], np.maximum(misfit, row_misfit), better)

    def refined(self, weight: Array, factor: int) -> tuple[Array, Array, Array]:
        """Threshold, log noise and weight on a grid this much finer, by band-limited interpolation."""
        rows, columns = self.grid
        at, down = _upsampling(len(rows), factor)
        _, across = _upsampling(len(columns), factor)
        fine = (down @ np.sqrt(weight).reshape(-1, len(rows), len(columns)) @ across.T) ** 2
        grid = Grid(
            np.linspace(rows[0], rows[-1], len(at)), np.linspace(columns[0], columns[-1], len(across))
        )
        at = np.tile(at, (len(weight), 1))
        nodes = Nodes(
            grid, self.row_centre, self.row_sd, _between_rows(self.centre, at), _between_rows(self.sd, at)
        )
        fine = fine.reshape(len(weight), -1)
        return (*nodes.positions(), fine / fine.sum(axis=1, keepdims=True))

    def refined_rows(self, weight: Array, factor: int) -> tuple[Array, Array]:
        """The same for log noise alone."""
        rows = self.grid.rows
        at, down = _upsampling(len(rows), factor)
        fine = (np.sqrt(weight.reshape(len(weight), len(rows), -1).sum(axis=2)) @ down.T) ** 2
        log_noise = self.row_centre + self.row_sd * np.linspace(rows[0], rows[-1], len(at))
        return log_noise, fine / fine.sum(axis=1, keepdims=True)


class Weighed(NamedTuple):
    weight: Array  # people × nodes, summing to 1 for each person
    log_evidence: Array
    misfit: Array  # up to 1, the nodes suit the posterior
    better: Nodes


def _moments(weight: Array, positions: Array) -> tuple[Array, Array, Array]:
    """Total weight along the last axis, and the shift and stretch that would fit the positions to it."""
    edges = np.abs(positions) == positions[-1]
    powers = np.column_stack([np.ones_like(positions), positions, positions**2, edges])
    sums = (weight.reshape(-1, len(positions)) @ powers).T.reshape(4, *weight.shape[:-1])
    mean, square, at_edge = sums[1:] / sums[0]
    # A peak between two nodes must stay covered, and one beyond the edge must be reached.
    least = np.maximum((0.22 * (positions[1] - positions[0])) ** 2, 9 * at_edge)
    return sums[0], mean, np.sqrt(np.maximum(square - mean * mean, least))


def _misfit(shift: Array, stretch: Array) -> Array:
    return np.maximum(np.abs(shift) / 0.6, np.maximum((stretch - 1) / 0.15, (1 / stretch - 1) / 0.4))


def _between_rows(values: Array, at: Array) -> Array:
    """Linear in the row number, also beyond the ends."""
    below = np.clip(at, 0, values.shape[1] - 2).astype(np.intp)
    flat = below + values.shape[1] * np.arange(len(values))[:, None]
    low, high = values.take(flat), values.take(flat + 1)
    return low + (at - below) * (high - low)


@cache
def _upsampling(count: int, factor: int) -> tuple[Array, Array]:
    at = np.arange((count - 1) * factor + 1) / factor
    return at, np.sinc(at[:, None] - np.arange(count))

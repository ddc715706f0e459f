"""Each person's own quadrature grid, which follows their posterior however narrow or bent it is.

The node in row i and column j of a person's grid is at

    log noise  = row_centre + row_sd × rows[i]
    threshold  = centre[i] + sd[i] × columns[j]

where `rows` and `columns` are equally spaced standard scores. So each row has its own thresholds, around the
posterior's mean in that row. The integral of a density f is the trapezoid rule,

    ∫∫ f ≈ row_sd × Δrow × Δcolumn × Σᵢ sd[i] Σⱼ f[i, j],

which converges exponentially for smooth densities that vanish at the edges. The same sums give the posterior's
mean and SD in each row and over the rows, and so tell where the nodes ought to be.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcgurk.model.hierarchical.normals import Normals
from mcgurk.support.arrays import Array, Indices, Mask

# Densities below exp of this, relative to the peak, are raised to it: subnormal numbers are slow.
_LEAST_LOG_DENSITY = -40
# A misfit of 1 is a posterior this many SDs off centre, this much too wide, or this much too narrow for the nodes.
_TOLERATED_SHIFT = 0.6
_TOLERATED_WIDENING = 0.15
_TOLERATED_NARROWING = 0.4
# Rows stay put while their columns misfit by more than the first, or they themselves by less than the second.
_UNRESOLVED_COLUMNS = 4
_SETTLED_ROWS = 0.3
# The least SD that is believed, in node spacings, so that a peak between two nodes stays covered.
_LEAST_SD = 0.22
# Weight on the outermost nodes means more beyond them. With all of it there, the grid triples its reach.
_VARIANCE_PER_EDGE_WEIGHT = 9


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
        alternating = (-1.0) ** np.arange(len(self.columns))
        by_row = weight.reshape(-1, len(self.columns)) @ alternating
        return float(np.abs(by_row).sum() / len(weight))

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)


class _Moments(NamedTuple):
    """Of weights along a row or over the rows. Nodes that suit them have a shift of 0 and a stretch of 1."""

    total: Array
    shift: Array
    stretch: Array

    @classmethod
    def of(cls, weight: Array, positions: Array) -> "_Moments":
        """Along the last axis."""
        powers = _powers(len(positions), positions[-1])
        sums = (powers @ weight.reshape(-1, len(positions)).T).reshape(len(powers), *weight.shape[:-1])
        total = sums[0]
        mean, mean_square, edge_weight = sums[1:] / total
        least_variance = np.maximum(
            (_LEAST_SD * _spacing(positions)) ** 2, _VARIANCE_PER_EDGE_WEIGHT * edge_weight
        )
        return cls(total, mean, np.sqrt(np.maximum(mean_square - mean * mean, least_variance)))

    @property
    def misfit(self) -> Array:
        too_wide = (self.stretch - 1) / _TOLERATED_WIDENING
        too_narrow = (1 / self.stretch - 1) / _TOLERATED_NARROWING
        return np.maximum(np.abs(self.shift) / _TOLERATED_SHIFT, np.maximum(too_wide, too_narrow))


@dataclass
class Nodes:
    grid: Grid
    row_centre: Array  # people × 1, in log noise
    row_sd: Array
    centre: Array  # people × rows, in threshold
    sd: Array

    @classmethod
    def over(cls, normals: Normals, grid: Grid) -> "Nodes":
        """Covering the population: each row has the mean and SD of thresholds given its noise."""
        centre, sd = normals.threshold_given(grid.rows)
        row_sd = np.exp(normals.log_sd_log_noise)
        return cls(grid, normals.mean_log_noise.copy(), row_sd, centre, sd * np.ones_like(centre))

    def __getitem__(self, people: Indices | Mask | slice) -> "Nodes":
        return Nodes(
            self.grid, self.row_centre[people], self.row_sd[people], self.centre[people], self.sd[people]
        )

    def __setitem__(self, people: Indices | Mask | slice, other: "Nodes") -> None:
        self.row_centre[people] = other.row_centre
        self.row_sd[people] = other.row_sd
        self.centre[people] = other.centre
        self.sd[people] = other.sd

    def copy(self) -> "Nodes":
        return self.rescaled(origin=0, stretch=1)

    def rescaled(self, origin: float, stretch: float) -> "Nodes":
        """On the scale where x becomes origin + stretch × x."""
        row_centre = self.row_centre + np.log(stretch)
        return Nodes(
            self.grid, row_centre, self.row_sd.copy(), origin + stretch * self.centre, stretch * self.sd
        )

    @property
    def log_noise(self) -> Array:
        """People × rows."""
        return self.row_centre + self.row_sd * self.grid.rows

    def along_rows(self, *coefficients: Array, dtype: Any = float) -> NDArray[Any]:
        """People × nodes: a polynomial in the column's position. Its coefficients are people × rows, lowest first."""
        columns = self.grid.columns
        if len(coefficients) == 1:
            return coefficients[0].astype(dtype).repeat(len(columns), axis=1)
        powers = _powers(len(columns), columns[-1])[: len(coefficients)].astype(dtype)
        by_row = np.array(coefficients, dtype).reshape(len(coefficients), -1)
        return (by_row.T @ powers).reshape(len(self.centre), -1)

    def positions(self) -> tuple[Array, Array]:
        """Threshold and log noise, as people × nodes."""
        return self.along_rows(self.centre, self.sd), self.along_rows(self.log_noise)

    def weigh(self, log_density: Array) -> "Weighed":
        """Normalises a joint log density given at `positions`, and sees where the nodes ought to be."""
        rows, columns = self.grid
        # Each row is taken relative to its own peak, so that even a faint one can be centred.
        by_row = log_density.reshape(-1, len(rows), len(columns))
        row_peak = np.ascontiguousarray(by_row.transpose(2, 0, 1)).max(axis=0)
        relative = by_row - row_peak[:, :, None]
        np.exp(np.maximum(relative, _LEAST_LOG_DENSITY, out=relative), out=relative)
        within = _Moments.of(relative, columns)

        peak = row_peak.max(axis=1, keepdims=True)
        row_mass = np.exp(np.maximum(row_peak - peak, _LEAST_LOG_DENSITY)) * self.sd * within.total
        across = _Moments.of(row_mass[:, None], rows)
        row_mass /= across.total

        relative *= (row_mass / within.total)[:, :, None]
        weight = relative.reshape(log_density.shape)
        log_evidence = peak + np.log(across.total * self.row_sd * _spacing(rows) * _spacing(columns))
        column_misfit = (row_mass * within.misfit).sum(axis=1)
        row_misfit = across.misfit[:, 0]
        # Until the columns resolve the rows, the rows' masses mislead.
        rows_stay = (column_misfit > _UNRESOLVED_COLUMNS) | (row_misfit < _SETTLED_ROWS)
        better = self._moved(within, across, rows_stay[:, None])
        return Weighed(weight, log_evidence[:, 0], np.maximum(column_misfit, row_misfit), better)

    def _moved(self, within: _Moments, across: _Moments, rows_stay: Mask) -> "Nodes":
        rows = self.grid.rows
        shift = np.where(rows_stay, 0, across.shift)
        stretch = np.where(rows_stay, 1, across.stretch)
        among_old_rows = (shift + stretch * rows - rows[0]) / _spacing(rows)
        return Nodes(
            self.grid,
            self.row_centre + self.row_sd * shift,
            self.row_sd * stretch,
            _between_rows(self.centre + self.sd * within.shift, among_old_rows),
            _between_rows(self.sd * within.stretch, among_old_rows.clip(0, len(rows) - 1)),
        )

    def refined(self, weight: Array, factor: int) -> tuple["Nodes", Array]:
        """The nodes and their weights on a grid this much finer.

        The root of the weight is interpolated by sinc functions, so that the result cannot be negative.
        """
        rows, columns = self.grid
        row_places, to_fine_rows = _upsampling(len(rows), factor)
        column_places, to_fine_columns = _upsampling(len(columns), factor)
        root = np.sqrt(weight).reshape(-1, len(rows), len(columns))
        fine = (to_fine_rows @ root).reshape(-1, len(columns)) @ to_fine_columns.T
        fine = np.square(fine, out=fine).reshape(len(weight), -1)
        fine *= 1 / fine.sum(axis=1, keepdims=True)

        grid = Grid.of(len(row_places), len(column_places), reach=rows[-1])
        places = np.tile(row_places, (len(weight), 1))
        nodes = Nodes(
            grid,
            self.row_centre,
            self.row_sd,
            _between_rows(self.centre, places),
            _between_rows(self.sd, places),
        )
        return nodes, fine

    def refined_rows(self, weight: Array, factor: int) -> tuple[Array, Array]:
        """The same for log noise alone."""
        rows = self.grid.rows
        places, to_fine_rows = _upsampling(len(rows), factor)
        row_mass = weight.reshape(len(weight), len(rows), -1).sum(axis=2)
        fine = (np.sqrt(row_mass) @ to_fine_rows.T) ** 2
        log_noise = self.row_centre + self.row_sd * np.linspace(rows[0], rows[-1], len(places))
        return log_noise, fine / fine.sum(axis=1, keepdims=True)


class Weighed(NamedTuple):
    weight: Array  # people × nodes, summing to 1 for each person
    log_evidence: Array
    misfit: Array  # up to 1, the nodes suit the posterior
    better: Nodes


@cache
def _powers(count: int, reach: float) -> Array:
    """Of each node's position, up to the square; and then whether it is at an edge."""
    positions = np.linspace(-reach, reach, count)
    return np.stack([np.ones(count), positions, positions**2, np.abs(positions) == reach])


def _spacing(positions: Array) -> float:
    return positions[1] - positions[0]


def _between_rows(values: Array, places: Array) -> Array:
    """Each person's values at fractional row numbers: linear, also beyond the ends."""
    people, rows = values.shape
    row_below = places.clip(0, rows - 2).astype(np.intp)
    entry_below = row_below + rows * np.arange(people)[:, None]
    below, above = values.take(entry_below), values.take(entry_below + 1)
    return below + (places - row_below) * (above - below)


@cache
def _upsampling(count: int, factor: int) -> tuple[Array, Array]:
    """The fine nodes' places among `count` coarse ones, and the fine × coarse matrix that interpolates."""
    places = np.arange((count - 1) * factor + 1) / factor
    return places, np.sinc(places[:, None] - np.arange(count))

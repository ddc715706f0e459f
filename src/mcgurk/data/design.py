"""The design of a study: who is in which group, under which conditions, and with which covariates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import label_heading, quantities
from mcgurk.data.matrices import Coded, cell_means_matrix
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.notes import Note
from mcgurk.support.sandwich import Sandwich

MAX_GROUPS = 12
MAX_DESIGN_CELLS = 100
MAX_MATRIX_ENTRIES = 2_000_000
# Two cells saw different stimuli when the shares of their people who saw one are this far apart, or this unlikely.
_LARGE_GAP = 0.5
_UNLIKELY = 0.001

Names: TypeAlias = str | Iterable[str] | None
References: TypeAlias = str | int | Iterable[str] | Mapping[str, str | int] | None


class Factor(NamedTuple):
    name: str
    levels: tuple[str, ...]
    reference: int
    within: bool

    @property
    def reference_first(self) -> list[int]:
        return sorted(range(len(self.levels)), key=lambda level: level != self.reference)

    @property
    def quantities(self) -> Array | None:
        """The levels as numbers, if all are, and there can be a trend. Groups numbered 1, 2, 3 are only codes."""
        return self._as_quantities(self.levels)

    @property
    def trend(self) -> dict[int, float]:
        """The value of each level that a trend runs over. One word, such as 'quiet', may stand apart from it."""
        numeric = [at for at, level in enumerate(self.levels) if quantities([level]) is not None]
        values = self._as_quantities([self.levels[at] for at in numeric])
        if values is None or len(numeric) < len(self.levels) - 1:
            return {}
        return dict(zip(numeric, values.tolist(), strict=True))

    def _as_quantities(self, levels: Sequence[str]) -> Array | None:
        values = quantities(levels) if len(levels) > 2 else None
        if values is None or (not self.within and values[0] in (0, 1) and (np.diff(values) == 1).all()):
            return None
        return values


@dataclass(frozen=True)
class StudyDesign:
    """A cell of the design is a combination of all the factors' levels, and a row is a person in one cell.

    A group is a combination of the between-person factors' levels, which come first in `factors`, and a condition
    is one of the within-person factors'. `data` holds just the people who are tested.
    """

    data: Dataset
    factors: tuple[Factor, ...]
    covariates: tuple[Coded, ...]
    cells: Indices  # cells that have people × factors: their levels
    person: Indices  # of each row
    cell: Indices  # of each row
    row: Indices  # of each of the data's own cells
    notes: tuple[Note, ...] = ()

    def _combination(self, within: bool) -> Indices:
        chosen = [factor.within == within for factor in self.factors]
        return combinations_of(self.cells[:, chosen])[1]

    @cached_property
    def group(self) -> Indices:
        """Of each person."""
        group = np.empty(len(self.data.participant_ids), np.intp)
        group[self.person] = self._combination(within=False)[self.cell]
        return group

    @cached_property
    def condition(self) -> Indices:
        """Of each cell."""
        return self._combination(within=True)

    @property
    def reference_cell(self) -> int:
        """The one with every factor at its reference, or else the first that comes nearest."""
        return int((self.cells == [factor.reference for factor in self.factors]).sum(axis=1).argmax())

    @property
    def labels(self) -> pd.DataFrame:
        """Cells × factors: the levels' names."""
        return table_with_levels(self.factors, self.cells, {})

    def describe_cell(self, cell: int) -> str:
        return describe_levels(self.factors, self.cells[cell].tolist())

    @cached_property
    def covariate_columns(self) -> Array:
        """People × columns, in their own units."""
        return np.hstack([np.empty((len(self.group), 0)), *(each.columns for each in self.covariates)])

    @cached_property
    def matrix(self) -> Array:
        """Rows × coefficients: each cell's mean at the covariates' means, then slopes per SD in each condition."""
        columns = self.covariate_columns
        standardised = (columns - columns.mean(axis=0)) / columns.std(axis=0)
        return cell_means_matrix(self.cell, self.condition[self.cell], standardised[self.person])

    @cached_property
    def sandwich(self) -> Sandwich:
        return Sandwich(self.matrix, self.person, self.group)

    def on_cells(self, weights: Array) -> Array:
        """Rows of weights on the cells, as weights on all the coefficients."""
        padded = np.zeros((len(weights), self.matrix.shape[1]))
        padded[:, : len(self.cells)] = weights
        return padded

    def by_row(self, values: Array | None, empty: float = 0.0) -> Array:
        """Rows × stimuli, from a value for each of the data's own cells."""
        matrix = np.full((len(self.cell), len(self.data.stimulus_ids)), empty)
        matrix[self.row, self.data.cells.stimulus] = values
        return matrix

    @cached_property
    def seen(self) -> Mask:
        """Rows × stimuli."""
        return self.by_row(np.ones(len(self.row))) > 0

    def row_means(self, values: Array) -> Array:
        """The mean over each row's stimuli, from a value for each of the data's own cells."""
        return np.bincount(self.row, values) / np.bincount(self.row)

    @cached_property
    def sizes(self) -> Indices:
        """The people in each cell."""
        return np.bincount(self.cell)

    def cell_means(self, values: Array | Mask) -> Array:
        """Of an array with an entry, or a row, for each row of the design."""
        return (self.matrix[:, : len(self.cells)] / self.sizes).T @ values

    @cached_property
    def confounded(self) -> set[int]:
        """The factors whose levels saw different stimuli."""
        shares = self.cell_means(self.seen)
        found = set()
        for first, second in combinations(range(len(self.cells)) if not self.seen.all() else (), 2):
            changed = np.flatnonzero(self.cells[first] != self.cells[second]).tolist()
            if len(changed) == 1 and _differ(shares[[first, second]], self.sizes[[first, second]]):
                found.update(changed)
        return found


def _differ(shares: Array, sizes: Indices) -> bool:
    """Whether two cells, of which these shares of people saw each stimulus, were given different stimuli."""
    gap = np.abs(shares[1] - shares[0])
    pooled = sizes @ shares / sizes.sum()
    chi_squared = gap**2 / np.maximum(pooled * (1 - pooled) * (1 / sizes).sum(), 1e-12)
    return bool(gap.max() > _LARGE_GAP or chdtrc(1, chi_squared.max()) * len(gap) < _UNLIKELY)


def table_with_levels(
    factors: Sequence[Factor], levels: Indices, columns: Mapping[str, Any], after: int = 0
) -> pd.DataFrame:
    """A table of these `columns`, with the names of each row's `levels` put in after so many of them."""
    names = [
        (label_heading(factor.name, columns), np.array(factor.levels, dtype=object)[codes])
        for factor, codes in zip(factors, levels.T, strict=True)
    ]
    own = list(columns.items())
    return pd.DataFrame(dict(own[:after] + names + own[after:]))


def describe_levels(factors: Iterable[Factor], levels: Iterable[int]) -> str:
    """Such as: group 'A', visit 'pre'."""
    return ", ".join(
        f"{factor.name} '{factor.levels[level]}'" for factor, level in zip(factors, levels, strict=True)
    )


def combinations_of(codes: Indices) -> tuple[Indices, Indices]:
    """The first of each distinct row of `codes`, in order, and which of these each row is."""
    key = np.zeros(len(codes), np.intp)
    for column in codes.T:
        key = key * (column.max() + 1) + column
    _, firsts, which = np.unique(key, return_index=True, return_inverse=True)
    return firsts, which

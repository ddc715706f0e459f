"""The design of a study: who is in which group, under which conditions, and with which covariates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from mcgurk.data.clips import by_clip
from mcgurk.data.dataset import MAX_CELLS, Dataset
from mcgurk.data.labels import quantities, usual_reference
from mcgurk.data.matrices import Coded, cell_means_matrix
from mcgurk.data.variables import (
    FEWEST_IN_GROUP,
    MAX_VARIABLES,
    as_categories,
    participant_variables,
    predictors,
)
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import NotEstimableError, OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.sandwich import Sandwich
from mcgurk.support.wording import counted, percent, quoted

MAX_GROUPS = 12
MAX_DESIGN_CELLS = 100
MAX_MATRIX_ENTRIES = 2_000_000
# With fewer than this share of people in every condition, the gaps are taken for the design and not for dropouts.
_LEAST_COMPLETE = 0.25
# Covariates that explain this much of who is in a group leave little to compare.
_MOSTLY_EXPLAINED = 0.8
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
        """The levels as numbers, if there can be a trend over them. Groups numbered 1, 2, 3 are only codes."""
        values = quantities(self.levels) if len(self.levels) > 2 else None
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
        return cell_labels(self.factors, self.cells)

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


def study_design(
    data: Dataset, by: Names = None, covariates: Names = None, reference: References = None
) -> StudyDesign:
    """The groups that `by` names, crossed with the data's conditions. People who cannot be tested are left out."""
    groups = participant_variables(data, by or (), "by")
    others = participant_variables(data, covariates or (), "covariates").drop(
        columns=groups.columns, errors="ignore"
    )
    if len(others.columns) > MAX_VARIABLES:
        raise NotEstimableError(
            f"It takes up to {MAX_VARIABLES} participant variables, and there are {len(others.columns):,}. Choose "
            f"some with {option('covariates')}.",
            "covariates",
        )
    files = len(data.stimulus_ids)
    data = by_clip(data.with_variables([*groups.columns, *others.columns]))
    groups = pd.DataFrame(
        {name: _groups(name, column) for name, column in groups.items()}, index=groups.index
    )
    notes = [
        no_group(name, lacking) for name, column in groups.items() if (lacking := int(column.isna().sum()))
    ]
    notes += [one_level(name, levels[0]) for name, levels in data.levels.items() if len(levels) == 1]
    if len(data.stimulus_ids) < files:
        notes.append(files_paired(files, len(data.stimulus_ids)))

    kept = groups.notna().all(axis=1).to_numpy()
    everyone = _arranged(_part(data, kept), groups[kept])
    tested, gap_notes = _without_dropouts(everyone)
    usable = predictors(others[kept][tested], "participants") if len(others.columns) else None
    if usable:
        tested[tested] = usable.rows
    design = everyone if tested.all() else _arranged(_part(everyone.data, tested), groups[kept][tested])
    design = replace(
        design,
        factors=_with_references(design.factors, reference),
        covariates=tuple(usable.variables.values()) if usable else (),
    )
    _require_testable(design)
    notes += [*gap_notes, *(usable.notes if usable else ()), *_confounding(design)]
    return replace(design, notes=tuple(notes))


def cell_labels(factors: Sequence[Factor], cells: Indices) -> pd.DataFrame:
    columns = {
        factor.name: np.array(factor.levels, dtype=object)[codes]
        for factor, codes in zip(factors, cells.T, strict=True)
    }
    return pd.DataFrame(columns, index=range(len(cells)))


def describe_levels(factors: Iterable[Factor], levels: Iterable[int]) -> str:
    """Such as: group 'A', visit 'pre'."""
    return ", ".join(
        f"{factor.name} '{factor.levels[level]}'" for factor, level in zip(factors, levels, strict=True)
    )


def fixed_conditions(data: Dataset) -> list[str]:
    """The columns that were read as conditions, but never change for anyone, and so name groups."""
    return [
        name
        for (name, levels), codes in zip(data.levels.items(), data.cells.level.T, strict=True)
        if len(levels) > 1 and (_last_of_person(data, codes)[data.cells.person] == codes).all()
    ]


def as_participant_variables(data: Dataset, conditions: Sequence[str]) -> Dataset:
    if not conditions:
        return data
    variables = {
        name: np.array(levels, dtype=object)[_last_of_person(data, codes)]
        for (name, levels), codes in zip(data.levels.items(), data.cells.level.T, strict=True)
        if name in conditions
    }
    kept = [name not in conditions for name in data.levels]
    return replace(
        data,
        cells=data.cells.merged(data.cells.stimulus, data.cells.level[:, kept]),
        levels={name: levels for name, levels in data.levels.items() if name not in conditions},
        participant_variables=data.participant_variables.reindex(list(data.participant_ids)).assign(
            **variables
        ),
        excluded_part=data.excluded_part and as_participant_variables(data.excluded_part, conditions),
    )


def _last_of_person(data: Dataset, codes: Indices) -> Indices:
    of_person = np.empty(len(data.participant_ids), np.intp)
    of_person[data.cells.person] = codes
    return of_person


def _part(data: Dataset, people: Mask) -> Dataset:
    if not people.any():
        raise NotEstimableError("No participant has all the variables that were named. Choose fewer.", "by")
    return data if people.all() else data.select(people)


def _groups(name: str, column: pd.Series) -> pd.Series:
    variable = as_categories(column)
    names = list(variable.cat.categories)
    if not 2 <= len(names) <= MAX_GROUPS:
        raise NotEstimableError(
            f"A comparison takes 2 to {MAX_GROUPS} groups, and '{name}' has {len(names)}: {listing(names)}. For a "
            f"quantity such as age, use regress or {option('covariates')}.",
            "by",
        )
    return variable


def combinations_of(codes: Indices) -> tuple[Indices, Indices]:
    """The first of each distinct row of `codes`, in order, and which of these each row is."""
    key = np.zeros(len(codes), np.intp)
    for column in codes.T:
        key = key * (column.max() + 1) + column
    _, firsts, which = np.unique(key, return_index=True, return_inverse=True)
    return firsts, which


def _arranged(data: Dataset, groups: pd.DataFrame) -> StudyDesign:
    varying = [len(levels) > 1 for levels in data.levels.values()]
    factors = [Factor(name, tuple(column.cat.categories), 0, False) for name, column in groups.items()]
    factors += [Factor(name, levels, 0, True) for name, levels in data.levels.items() if len(levels) > 1]
    keys = np.column_stack([data.cells.person, data.cells.level[:, varying]])
    firsts, row = combinations_of(keys)
    person = keys[firsts, 0]
    levels = np.column_stack(
        [*(column.cat.codes.to_numpy()[person] for _, column in groups.items()), keys[firsts, 1:]]
    )
    firsts, cell = combinations_of(levels)
    if len(firsts) > MAX_DESIGN_CELLS:
        raise NotEstimableError(
            f"{quoted([factor.name for factor in factors])} make {len(firsts):,} combinations; the limit is "
            f"{MAX_DESIGN_CELLS}. Use fewer groups or conditions, or keep some levels with {option('where')}.",
            "condition",
        )
    return StudyDesign(data, tuple(factors), (), levels[firsts], person, cell, row)


def _without_dropouts(design: StudyDesign) -> tuple[Mask, list[Note]]:
    """Who has every condition of their group. A change in a mean is then a change in people, not in who came."""
    group_of_cell = np.empty(len(design.cells), np.intp)
    group_of_cell[design.cell] = design.group[design.person]
    complete = np.bincount(design.person) == np.bincount(group_of_cell)[design.group]
    if complete.all():
        return complete, []
    sizes = np.bincount(design.group)
    remaining = np.bincount(design.group, complete).astype(int)
    conditions = [factor.name for factor in design.factors if factor.within]
    if (remaining < np.maximum(FEWEST_IN_GROUP, _LEAST_COMPLETE * sizes)).any():
        return np.ones_like(complete), [few_complete(int(complete.sum()), len(complete), conditions)]
    between = [factor for factor in design.factors if not factor.within]
    by_group = {
        describe_levels(between, design.cells[group_of_cell == group][0, : len(between)]): (size - left, size)
        for group, (size, left) in enumerate(zip(sizes.tolist(), remaining.tolist(), strict=True))
        if between
    }
    ids = np.array(design.data.participant_ids, dtype=object)[~complete].tolist()
    return complete, [dropouts(ids, len(complete), conditions, by_group)]


def _with_references(factors: Sequence[Factor], given: References) -> tuple[Factor, ...]:
    """A level alone belongs to the first factor that has it. 'visit=pre' names the factor too."""
    chosen = {factor.name: factor.levels.index(usual_reference(factor.levels)) for factor in factors}
    if isinstance(given, Mapping):
        given = [f"{name}={level}" for name, level in given.items()]
    if given is None or isinstance(given, str) or not isinstance(given, Iterable):
        given = [] if given is None else [str(given)]
    for wanted in given:
        matches = (
            (factor.name, position)
            for factor in factors
            for position, level in enumerate(factor.levels)
            if _folded(wanted) in (_folded(level), _folded(f"{factor.name}={level}"))
        )
        match = next(matches, None)
        if match is None:
            known = "; or of ".join(f"'{factor.name}': {listing(factor.levels)}" for factor in factors)
            raise OptionError(
                f"'{wanted}' is not a level of {known or 'any group or condition'}.", "reference"
            )
        chosen.update([match])
    return tuple(factor._replace(reference=chosen[factor.name]) for factor in factors)


def _folded(text: object) -> str:
    return "".join(str(text).casefold().split())


def _require_testable(design: StudyDesign) -> None:
    for position, factor in enumerate(design.factors):
        for level in set(range(len(factor.levels))) - set(design.cells[:, position].tolist()):
            raise NotEstimableError(
                f"Nobody of {describe_levels([factor], [level])} has all the variables and conditions.", "by"
            )
    if (design.sizes < FEWEST_IN_GROUP).any():
        raise _too_few_in(design, int(design.sizes.argmin()))
    people, rows = len(design.group), len(design.cell)
    slopes = design.covariate_columns.shape[1]
    if people < (needed := design.group.max() + FEWEST_IN_GROUP + slopes):
        raise NotEstimableError(f"These variables take at least {needed} participants; there are {people}.")
    coefficients = len(design.cells) + slopes * (design.condition.max() + 1)
    if rows * coefficients > MAX_MATRIX_ENTRIES or rows * len(design.data.stimulus_ids) > MAX_CELLS:
        raise NotEstimableError(
            f"This design is too large: {rows:,} rows of a person in a condition, with {coefficients:,} means and "
            f"slopes and {len(design.data.stimulus_ids):,} stimuli. Rows may number {MAX_MATRIX_ENTRIES:,} divided by "
            f"the first, and {MAX_CELLS:,} divided by the second. Use fewer conditions or covariates.",
            "condition",
        )


def _too_few_in(design: StudyDesign, cell: int) -> NotEstimableError:
    size = int(design.sizes[cell])
    if not design.factors:
        return NotEstimableError(
            f"A comparison takes at least {FEWEST_IN_GROUP} participants; there are {size}."
        )
    factor = design.factors[0]
    rest = option("where", f"{factor.name}!={factor.levels[design.cells[cell, 0]]}")
    remedy = f"leave it out with {rest}" if len(design.factors) == 1 else "use fewer groups or conditions"
    return NotEstimableError(
        f"Each group needs {FEWEST_IN_GROUP} participants in each condition, and {design.describe_cell(cell)} has "
        f"{size}. Correct the label if it is a slip, or {remedy}.",
        "condition" if factor.within else "by",
    )


def _confounding(design: StudyDesign) -> list[Note]:
    """Refuses covariates that reproduce the groups, alone or together, and reports those that nearly do."""
    if not design.covariates:
        return []
    between = [factor.name for factor in design.factors if not factor.within]
    shares = {each.name: _share_explained(design.group, each.columns) for each in design.covariates}
    together = _share_explained(design.group, design.covariate_columns)
    if together > 1 - 1e-9:
        alone = [name for name, share in shares.items() if share > 1 - 1e-9]
        finding = f"'{alone[0]}' goes" if alone else f"Together, {quoted(list(shares))} go"
        raise NotEstimableError(
            f"{finding} wholly with {quoted(between)}, so the groups cannot be adjusted for that. Choose other "
            f"{option('covariates')}.",
            "covariates",
        )
    if np.linalg.matrix_rank(design.matrix) < design.matrix.shape[1]:
        raise NotEstimableError(
            f"In some condition, {quoted(list(shares))} cannot be told apart from each other or from the groups. "
            f"Choose other {option('covariates')}.",
            "covariates",
        )
    return (
        [covariates_predict_groups(list(shares), between, together)] if together > _MOSTLY_EXPLAINED else []
    )


def _share_explained(group: Indices, columns: Array) -> float:
    """The largest R² of any contrast between the groups on these columns: their squared canonical correlation."""
    if not group.any():
        return 0.0
    indicators = group[:, None] == np.arange(1, group.max() + 1)
    first, second = (np.linalg.qr(each - each.mean(axis=0))[0] for each in (indicators, columns))
    return float(np.linalg.norm(first.T @ second, 2) ** 2)


@note(INFO)
def no_group(name: str, people: int) -> str:
    return f"{counted(people, 'participant has', 'participants have')} no '{name}', and cannot be compared."


@note(INFO)
def files_paired(files: int, clips: int) -> str:
    return f"The stimulus table pairs {files:,} files as {counted(clips, 'clip')} under different conditions."


@note(CAUTION)
def one_level(name: str, level: str) -> str:
    return f"'{name}' has only one level, '{level}', so there is nothing to compare it with."


@note(CAUTION)
def dropouts(
    participants: Sequence[str],
    total: int,
    conditions: Sequence[str],
    by_group: Mapping[str, tuple[int, int]],
) -> str:
    counts = [f"{lost:,} of {size:,} in {group}" for group, (lost, size) in by_group.items()]
    split = f" ({'; '.join(counts)})" if counts else ""
    verb = "lacks" if len(participants) == 1 else "lack"
    return (
        f"{len(participants):,} of {total:,} participants {verb} some level of {quoted(conditions, 'or')}{split}: "
        f"{listing(participants, 4)}. The means and tests describe the other {total - len(participants):,}."
    )


@note(CAUTION)
def few_complete(complete: int, total: int, conditions: Sequence[str]) -> str:
    return (
        f"Only {complete:,} of {total:,} participants have every level of {quoted(conditions)}, so each mean "
        "describes whoever was tested there. That is sound if the gaps were planned. If people dropped out, a "
        f"difference may reflect who stayed: keep the levels that they share with {option('where')}."
    )


@note(CAUTION)
def covariates_predict_groups(covariates: Sequence[str], groups: Sequence[str], share: float) -> str:
    return (
        f"Who is in which {quoted(groups)} is {percent(share)} predictable from "
        f"{quoted(covariates)}, so their effects can hardly be told apart. The adjusted comparison rests on the "
        "effects being linear."
    )

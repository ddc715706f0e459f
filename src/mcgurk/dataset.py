"""Validated fusion counts, with participant and stimulus variables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mcgurk.audit import Audit
from mcgurk.errors import DataError, OptionError, listing
from mcgurk.model import Array, Mask
from mcgurk.results import Block, Result

MAX_PARTICIPANTS = 100_000
MAX_STIMULI = 1_000
MAX_CELLS = 5_000_000
MAX_TRIALS_PER_CELL = 100_000

# With a condition column, each stimulus under each condition is a stimulus of its own, and these two
# stimulus variables say which it is.
ITEM, CONDITION = "item", "condition"

_DIGITS = re.compile(r"[0-9]+")


def require_size(people: int, stimuli: int) -> None:
    for count, limit, what in [
        (people, MAX_PARTICIPANTS, "participants"),
        (stimuli, MAX_STIMULI, "stimuli"),
        (people * stimuli, MAX_CELLS, "participant × stimulus cells"),
    ]:
        if count > limit:
            raise DataError(
                f"The data have {count:,} {what}; the limit is {limit:,}. "
                "Check that --participant and --stimulus name the right columns."
            )


def natural_key(name: str) -> tuple[str, str]:
    """Sorts 'p2' before 'p10'."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(24), name.casefold()), name


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Result):
    """Fusion rates of people (rows) on stimuli (columns). Build one with `mcgurk.read` or `from_matrix`.

    `rates` is NaN where a person did not see a stimulus. `trials` is 0 there, and None when the input had
    only proportions. The four tables are indexed by id. The `unnamed_` ones hold columns that could serve as
    variables: they are never analysed, saved or exported until `with_variables` names them.
    """

    participant_ids: tuple[str, ...]
    stimulus_ids: tuple[str, ...]
    rates: Array
    trials: Array | None
    participant_variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    stimulus_variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    unnamed_participant_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    unnamed_stimulus_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    condition: str | None = None
    simulated: bool = False
    reading_options: Mapping[str, Any] = field(default_factory=dict)
    audit: Audit | None = None

    def __post_init__(self) -> None:
        for array in (self.rates, self.trials):
            if array is not None:
                array.flags.writeable = False

    @classmethod
    def from_matrix(
        cls,
        rates: ArrayLike,
        trials: ArrayLike | None = None,
        *,
        participant_ids: Sequence[str] | None = None,
        stimulus_ids: Sequence[str] | None = None,
        **details: Any,
    ) -> "Dataset":
        """Checks the numbers, drops people and stimuli with no data, and sorts the rest by id."""
        rates = np.array(rates, dtype=float)
        if rates.ndim != 2:
            raise DataError("Rates must be a table with a row per person and a column per stimulus.")
        require_size(*rates.shape)
        people = _checked_ids(participant_ids, len(rates), "participant")
        stimuli = _checked_ids(stimulus_ids, rates.shape[1], "stimulus")
        checks = [((rates < 0) | (rates > 1), "a fusion rate outside 0 to 1")]
        if trials is not None:
            trials = np.where(np.isnan(rates), 0.0, np.asarray(trials, dtype=float))
            in_range = (trials >= 0) & (trials <= MAX_TRIALS_PER_CELL)
            checks.append((~in_range, f"a number of trials outside 0 to {MAX_TRIALS_PER_CELL:,}"))
            rates[trials == 0] = np.nan
        for wrong, what in checks:
            if wrong.any():
                row, column = np.argwhere(wrong)[0]
                raise DataError(f"Participant '{people[row]}' has {what} for stimulus '{stimuli[column]}'.")
        return cls(people, stimuli, rates, trials, **details).select(_id_order(people), _id_order(stimuli))

    @property
    def observed(self) -> Mask:
        return ~np.isnan(self.rates)

    @property
    def fused(self) -> Array | None:
        # Rounding undoes the division that made the rate: 3 / 10 × 10 is 3 again.
        return None if self.trials is None else np.round(self.rates * self.trials, 9)

    @property
    def counts(self) -> pd.DataFrame:
        """participant, stimulus, fused, trials, rate: a row for each observed cell."""
        unknown = np.full(self.rates.shape, np.nan)
        fused, trials = self.fused, self.trials
        return self.cell_table(
            self.observed,
            fused=unknown if fused is None else fused,
            trials=unknown if trials is None else trials,
            rate=self.rates,
        )

    @property
    def participants(self) -> pd.DataFrame:
        """participant, and the named variables."""
        return _with_id(self.participant_variables, "participant", self.participant_ids)

    @property
    def stimuli(self) -> pd.DataFrame:
        """stimulus, and the named variables."""
        return _with_id(self.stimulus_variables, "stimulus", self.stimulus_ids)

    def cell_table(self, cells: Mask | None = None, **matrices: Array) -> pd.DataFrame:
        """Matrices of this shape as a tidy table, for the chosen cells or for all."""
        rows, columns = np.nonzero(np.ones(self.rates.shape, bool) if cells is None else cells)
        return pd.DataFrame(
            {
                "participant": np.array(self.participant_ids, dtype=object)[rows],
                "stimulus": np.array(self.stimulus_ids, dtype=object)[columns],
                **{name: matrix[rows, columns] for name, matrix in matrices.items()},
            }
        )

    def select(self, people: Any = slice(None), stimuli: Any = slice(None)) -> "Dataset":
        """The people and stimuli at these positions (or masks), less any that are left with no data."""
        rows = np.arange(len(self.participant_ids))[people]
        columns = np.arange(len(self.stimulus_ids))[stimuli]
        seen = self.observed[np.ix_(rows, columns)]
        if not seen.any():
            raise DataError("There are no fusion rates to analyse: every cell is empty.")
        rows, columns = rows[seen.any(axis=1)], columns[seen.any(axis=0)]
        cells = np.ix_(rows, columns)
        participant_ids = tuple(self.participant_ids[row] for row in rows)
        stimulus_ids = tuple(self.stimulus_ids[column] for column in columns)
        return replace(
            self,
            participant_ids=participant_ids,
            stimulus_ids=stimulus_ids,
            rates=self.rates[cells],
            trials=None if self.trials is None else self.trials[cells],
            participant_variables=_rows(self.participant_variables, participant_ids),
            stimulus_variables=_rows(self.stimulus_variables, stimulus_ids),
            unnamed_participant_columns=_rows(self.unnamed_participant_columns, participant_ids),
            unnamed_stimulus_columns=_rows(self.unnamed_stimulus_columns, stimulus_ids),
        )

    def without_cells(self, cells: Mask) -> "Dataset":
        trials = None if self.trials is None else np.where(cells, 0.0, self.trials)
        return replace(self, rates=np.where(cells, np.nan, self.rates), trials=trials).select()

    def counts_only(self) -> "Dataset":
        """Just the ids and numbers: all that a worker process needs."""
        return Dataset(self.participant_ids, self.stimulus_ids, self.rates, self.trials)

    def variable_name(self, name: str) -> str:
        """The data's own spelling of a variable that the user named in any letter case."""
        tables = (
            self.participant_variables,
            self.stimulus_variables,
            self.unnamed_participant_columns,
            self.unnamed_stimulus_columns,
        )
        known = list(dict.fromkeys(column for table in tables for column in table.columns))
        matches = [name] if name in known else [c for c in known if c.casefold() == name.strip().casefold()]
        if len(matches) != 1:
            raise OptionError(
                f"'{name}' is not a variable of these data. A variable is a column that is constant within each "
                "participant or within each stimulus, or a column of the --participants or --stimuli table. "
                + (f"These data have {listing(known, 20)}." if known else "These data have none.")
            )
        return matches[0]

    def with_variables(self, names: Iterable[str]) -> "Dataset":
        """Names columns as variables, so that they are analysed, saved and exported."""
        people, stimuli = self.participant_variables, self.stimulus_variables
        for name in map(self.variable_name, names):
            if name in people or name in stimuli:
                continue
            if name in self.unnamed_participant_columns:
                people[name] = self.unnamed_participant_columns[name]
            else:
                stimuli[name] = self.unnamed_stimulus_columns[name]
        return replace(self, participant_variables=people, stimulus_variables=stimuli)

    def describe(self) -> str:
        people, stimuli = self.rates.shape
        trials = "" if self.trials is None else f", {self.trials.sum():,.0f} trials"
        return (
            f"{'Simulated data: ' if self.simulated else ''}{people:,} participant{'s' * (people != 1)}, "
            f"{stimuli:,} {'stimulus' if stimuli == 1 else 'stimuli'}{trials}"
        )

    def blocks(self) -> list[Block]:
        return [self.describe(), self.counts.dropna(axis="columns", how="all")]


def _checked_ids(ids: Sequence[str] | None, count: int, what: str) -> tuple[str, ...]:
    names = tuple(map(str, range(1, count + 1) if ids is None else ids))
    if len(names) != count or len(set(names)) != count:
        raise DataError(f"There must be one distinct {what} id for each of the table's {count}.")
    return names


def _id_order(ids: tuple[str, ...]) -> list[int]:
    return sorted(range(len(ids)), key=lambda position: natural_key(ids[position]))


def _rows(table: pd.DataFrame, ids: tuple[str, ...]) -> pd.DataFrame:
    return table if table.columns.empty else table.reindex(list(ids))


def _with_id(variables: pd.DataFrame, name: str, ids: tuple[str, ...]) -> pd.DataFrame:
    columns = {column: variables[column].to_numpy() for column in variables.columns if column != name}
    return pd.DataFrame({name: list(ids), **columns})

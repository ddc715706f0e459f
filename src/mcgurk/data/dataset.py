"""A study's answers, with what is known about its people and stimuli."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mcgurk.data.audit import Audit
from mcgurk.data.cells import ANSWERS, Cells, whole_counts
from mcgurk.data.id_tables import checked_ids, id_order, indexed_by_id, rows_of, with_id_column
from mcgurk.data.labels import in_order, labelled
from mcgurk.data.one_sense import SENSE_VARIABLES, sense_table, unisensory_table
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.remedies import option
from mcgurk.support.results import Block, Result
from mcgurk.support.wording import counted

MAX_PARTICIPANTS = 100_000
MAX_STIMULI = 1_000
MAX_CELLS = 5_000_000
MAX_TRIALS_PER_CELL = 100_000

# The stimulus variable that says which files are one clip under different conditions.
ITEM = "item"

_PARTICIPANT_TABLES = ("participant_variables", "unnamed_participant_columns")
_STIMULUS_TABLES = ("stimulus_variables", "unnamed_stimulus_columns")


class Spoken(NamedTuple):
    """What a stimulus says and shows, as text such as 'ba'."""

    auditory: str
    visual: str
    expected: str = ""  # its own fusions, if the stimulus table gives them


@dataclass(frozen=True, repr=False, eq=False)
class Dataset(Result):
    """People's answers to stimuli, under any number of conditions. Build one with `read` or `from_matrix`.

    It is one table of cells, of which `answers`, `counts` and the matrices are views.

    Attributes
    ----------
    answers, counts, unisensory : DataFrame
        The cells with all four kinds of answer, the cells with their fusions, and the trials of one sense alone.
    participants, stimuli : DataFrame
        The ids, with the named variables.
    rates, fused, trials : ndarray
        People × stimuli, over all the conditions. Where a person did not see a stimulus, the first two are NaN and
        `trials` is 0. The last two are None when the input had only proportions.
    participant_ids, stimulus_ids : tuple of str
        The rows and columns of those matrices.
    levels : mapping
        Each condition's levels, in order.
    syllables : mapping
        The auditory and visual syllable of each stimulus for which they are known.
    controls : DataFrame
        The congruent and unisensory trials, which are never fitted: participant, stimulus, modality ("congruent",
        "auditory" or "visual"), sound (the auditory syllable), "level of NAME" for each condition, counts of the
        four answers, fused, and trials. Where the answers are codes, only the fusions are known, and the other three
        counts are NaN. `fused` is how many answers to a sound alone the rule would have counted as fused, had they
        been given to the fitted stimuli with that sound; it is NaN on every other row. Two sounds, here or in
        `syllables`, are the same exactly when `scoring.sounds.sound_key` gives the same for both.
    confusions : DataFrame
        The answers to one sense alone: participant, modality, presented, answer, "level of NAME" for each condition,
        count. Answers are syllables or the study's own words, or else "fusion" or "other".
    participant_variables, stimulus_variables : DataFrame
        Indexed by id.
    unnamed_participant_columns, unnamed_stimulus_columns : DataFrame
        Columns that could serve as variables. They are never analysed, saved or exported until
        `with_variables` names them.
    audit : Audit or None
        How the files became these data. A part that was taken with `select` has none.
    excluded_part : Dataset or None
        The answers of the people who were excluded for their accuracy, from which `compare` gives results with
        everyone kept. It is never saved or exported, and a part that was taken with `select` has none.
    """

    participant_ids: tuple[str, ...]
    stimulus_ids: tuple[str, ...]
    cells: Cells
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    syllables: Mapping[str, Spoken] = field(default_factory=dict)
    controls: pd.DataFrame = field(default_factory=pd.DataFrame)
    participant_variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    stimulus_variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    unnamed_participant_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    unnamed_stimulus_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    simulated: bool = False
    reading_options: Mapping[str, Any] = field(default_factory=dict)
    audit: Audit | None = None
    confusions: pd.DataFrame = field(default_factory=pd.DataFrame)
    excluded_part: "Dataset | None" = None

    @classmethod
    def from_matrix(
        cls,
        rates: ArrayLike,
        trials: ArrayLike | None = None,
        *,
        participant_ids: Sequence[str] | None = None,
        stimulus_ids: Sequence[str] | None = None,
        levels: Mapping[str, Sequence[str]] | None = None,
        **details: Any,
    ) -> "Dataset":
        """Builds a Dataset from arrays. People and stimuli with no data are dropped, and the rest sorted by id.

        Parameters
        ----------
        rates : array_like
            People × stimuli, with a further axis for each of `levels`. NaN is a cell that was not tested.
        trials : array_like, optional
            The number of trials in each cell, or one number for all.
        participant_ids, stimulus_ids : sequence of str, optional
            By default "1", "2" and so on.
        levels : mapping, optional
            The name and levels of each condition, such as ``{"visit": ["pre", "post"]}``.
        **details
            Other attributes, such as `participant_variables`. A table of variables is matched by its index if that
            holds ids, and otherwise row by row.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> data = mcgurk.Dataset.from_matrix([[0.9, 0.4], [0.6, 0.1]], 10)
        """
        rates = _numbers(rates, "Rates")
        levels = {str(name): tuple(map(str, each)) for name, each in (levels or {}).items()}
        if rates.ndim < 2 or rates.shape[2:] != tuple(len(set(each)) for each in levels.values()):
            raise DataError(
                "Rates must be a table with a row per person and a column per stimulus, and a further axis for "
                "the levels of each condition."
            )
        if trials is not None:
            trials = np.where(np.isnan(rates), 0.0, _numbers(trials, "Trials", rates.shape))
            rates[(trials == 0) & (rates >= 0) & (rates <= 1)] = np.nan
        people = checked_ids(participant_ids, rates.shape[0], "participant")
        stimuli = checked_ids(stimulus_ids, rates.shape[1], "stimulus")
        for names, ids in [(_PARTICIPANT_TABLES, people), (_STIMULUS_TABLES, stimuli)]:
            details |= {name: indexed_by_id(details[name], ids, name) for name in names if name in details}
        return cls(people, stimuli, Cells.of_arrays(rates, trials), levels, **details).checked().in_order()

    def checked(self) -> "Dataset":
        """The same data, once their size and numbers are found to be possible."""
        cells = self.cells
        require_size(len(self.participant_ids), len(self.stimulus_ids))
        faults = {"a fusion rate outside 0 to 1": (cells.rate < 0) | (cells.rate > 1)}
        if cells.trials is not None:
            possible = (cells.trials > 0) & (cells.trials <= MAX_TRIALS_PER_CELL)
            faults[f"a number of trials outside 0 to {MAX_TRIALS_PER_CELL:,}"] = ~possible
        for fault, wrong in faults.items():
            if wrong.any():
                person = self.participant_ids[cells.person[wrong.argmax()]]
                stimulus = self.stimulus_ids[cells.stimulus[wrong.argmax()]]
                raise DataError(f"Participant '{person}' has {fault} for stimulus '{stimulus}'.")
        return self

    def in_order(self) -> "Dataset":
        """With ids and levels in their natural order, and without those that no cell has."""
        levels = [[each.index(level) for level in in_order(each)] for each in self.levels.values()]
        return self._arranged(self.cells, id_order(self.participant_ids), id_order(self.stimulus_ids), levels)

    @property
    def conditions(self) -> tuple[str, ...]:
        """The names of the variables that vary within participants."""
        return tuple(self.levels)

    @property
    def rule(self) -> str:
        """The scoring rule that decided which answers are fused."""
        return str(self.reading_options.get("rule", "fusion"))

    @cached_property
    def _matrices(self) -> tuple[Array, Array | None]:
        shape = len(self.participant_ids), len(self.stimulus_ids)
        rates, trials = self.cells.summed(
            self.cells.person * shape[1] + self.cells.stimulus, shape[0] * shape[1]
        )
        for matrix in (rates, trials):
            if matrix is not None:
                matrix.flags.writeable = False
        return rates.reshape(shape), None if trials is None else trials.reshape(shape)

    @property
    def rates(self) -> Array:
        return self._matrices[0]

    @property
    def trials(self) -> Array | None:
        return self._matrices[1]

    @property
    def fused(self) -> Array | None:
        return None if self.trials is None else whole_counts(self.rates, self.trials)

    @property
    def observed(self) -> Mask:
        return ~np.isnan(self.rates)

    @property
    def counts(self) -> pd.DataFrame:
        """participant, stimulus, the conditions, fused, trials, rate: a row for each cell."""
        return self._by_cell(fused=self.cells.fused, trials=self.cells.trials, rate=self.cells.rate)

    @property
    def answers(self) -> pd.DataFrame:
        """participant, stimulus, the conditions, counts of auditory, fusion, visual and other answers, trials.

        Where the input told only fused from not fused, the other three counts are NaN.
        """
        cells = self.cells
        counts = dict.fromkeys(ANSWERS) | {"fusion": cells.fused}
        if cells.answers is not None:
            counts = dict(zip(ANSWERS, cells.answers.T, strict=True))
        return self._by_cell(**counts, trials=cells.trials)

    @property
    def unisensory(self) -> pd.DataFrame:
        """participant, modality ("auditory" or "visual"), the conditions, trials, accuracy, fusion (a share)."""
        return unisensory_table(self.controls, self.conditions)

    @cached_property
    def sense_variables(self) -> pd.DataFrame:
        """Those of `SENSE_VARIABLES` that the trials give, over all conditions, by participant."""
        return sense_table(self.controls, self.participant_ids)

    @property
    def participants(self) -> pd.DataFrame:
        """participant, and the named variables."""
        return with_id_column(self.participant_variables, "participant", self.participant_ids)

    @property
    def stimuli(self) -> pd.DataFrame:
        """stimulus, and the named variables."""
        return with_id_column(self.stimulus_variables, "stimulus", self.stimulus_ids)

    def _by_cell(self, **columns: Array | None) -> pd.DataFrame:
        cells = self.cells
        known = {name: np.nan if values is None else values for name, values in columns.items()}
        table = self._with_ids(cells.person, cells.stimulus, known)
        levels = {
            name: np.array(each, dtype=object)[codes]
            for (name, each), codes in zip(self.levels.items(), cells.level.T, strict=True)
        }
        return labelled(pd.DataFrame(levels), table, after=2) if levels else table

    def cell_table(self, **matrices: Array) -> pd.DataFrame:
        """The observed entries of people × stimuli matrices, as a tidy table."""
        rows, columns = np.nonzero(self.observed)
        return self._with_ids(rows, columns, {name: each[rows, columns] for name, each in matrices.items()})

    def _with_ids(self, person: Indices, stimulus: Indices, columns: Mapping[str, Any]) -> pd.DataFrame:
        ids = {
            "participant": np.array(self.participant_ids, dtype=object)[person],
            "stimulus": np.array(self.stimulus_ids, dtype=object)[stimulus],
        }
        return pd.DataFrame({**ids, **columns})

    def select(self, people: Any = slice(None), stimuli: Any = slice(None)) -> "Dataset":
        """Takes a part of the data, less any people and stimuli that are left with no answers.

        Parameters
        ----------
        people, stimuli : slice, sequence of int or boolean mask
            Positions among `participant_ids` and `stimulus_ids`; by default all.

        Returns
        -------
        Dataset
            It has no `audit` if anything was left out, since that describes the whole sample.
        """
        return self._arranged(self.cells, people, stimuli)

    def with_cells(self, kept: Mask) -> "Dataset":
        """Just these rows of the table of cells."""
        return self._arranged(self.cells.take(kept))

    def without_cells(self, hidden: Mask) -> "Dataset":
        """Without these entries of the people × stimuli matrix, in any condition."""
        return self.with_cells(~hidden[self.cells.person, self.cells.stimulus])

    def _arranged(
        self,
        cells: Cells,
        people: Any = slice(None),
        stimuli: Any = slice(None),
        levels: Sequence[Any] | None = None,
    ) -> "Dataset":
        """Keeps the chosen people, stimuli and levels, in the order chosen, where they have cells."""
        labels = [self.participant_ids, self.stimulus_ids, *self.levels.values()]
        choices = [people, stimuli, *(levels or [slice(None)] * len(self.levels))]
        chosen = [np.arange(len(each))[choice] for each, choice in zip(labels, choices, strict=True)]
        if any(len(np.unique(positions)) < len(positions) for positions in chosen):
            raise OptionError("A participant or a stimulus can be selected only once.")
        cells, used = cells.renumbered(chosen, list(map(len, labels)))
        participant_ids, stimulus_ids, *new_levels = (
            tuple(each[position] for position in positions.tolist())
            for each, positions in zip(labels, used, strict=True)
        )
        tables = {name: rows_of(getattr(self, name), participant_ids) for name in _PARTICIPANT_TABLES}
        tables |= {name: rows_of(getattr(self, name), stimulus_ids) for name in _STIMULUS_TABLES}
        for name in ("controls", "confusions") if len(participant_ids) < len(self.participant_ids) else ():
            if len(table := getattr(self, name)):
                tables[name] = table[table["participant"].isin(participant_ids)].reset_index(drop=True)
        is_whole = len(cells) == len(self.cells)
        return replace(
            self,
            participant_ids=participant_ids,
            stimulus_ids=stimulus_ids,
            cells=cells,
            levels=dict(zip(self.levels, new_levels, strict=True)),
            syllables={name: self.syllables[name] for name in stimulus_ids if name in self.syllables},
            audit=self.audit if is_whole else None,
            excluded_part=self.excluded_part if is_whole else None,
            **tables,
        )

    def uncorrected(self) -> "Dataset":
        """The same data, for a hierarchical model that is not corrected for answers to the sound alone.

        Returns
        -------
        Dataset
            As `read` gives with ``ignore_mishearing=True``.

        Examples
        --------
        >>> mcgurk.example_data().uncorrected().reading_options["ignore_mishearing"]
        True
        """
        return replace(self, reading_options={**self.reading_options, "ignore_mishearing": True})

    def counts_only(self) -> "Dataset":
        """Just the ids and the people × stimuli matrices: all that a worker process needs."""
        return Dataset(self.participant_ids, self.stimulus_ids, Cells.of_arrays(self.rates, self.trials))

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        """Of each table of variables. Every look at a table itself makes a copy."""
        return {name: list(getattr(self, name).columns) for name in (*_PARTICIPANT_TABLES, *_STIMULUS_TABLES)}

    def variable_name(self, name: str) -> str:
        """The data's own spelling of a variable that the user named in any letter case."""
        known = list(dict.fromkeys(chain(*self._columns.values())))
        wanted = name.strip().casefold()
        if wanted not in map(str.casefold, known):  # the user's own column comes first
            known += list(self.sense_variables)
        matches = [name] if name in known else [column for column in known if column.casefold() == wanted]
        if not matches and wanted in SENSE_VARIABLES:
            raise OptionError(
                f"'{name}' is measured on {'visual' if wanted == 'visual_accuracy' else 'auditory'}-only trials, "
                "and these data have none that give it."
            )
        if len(matches) != 1:
            raise OptionError(
                f"'{name}' is not a variable of these data. A variable is a column that is constant within each "
                f"participant or within each stimulus, or a column of the {option('participants')} or "
                f"{option('stimuli')} table. These data have {listing(known, 20) or 'none'}."
            )
        return matches[0]

    def with_variables(self, names: Iterable[str]) -> "Dataset":
        """Names columns as variables, so that they are analysed, saved and exported."""
        named = self._columns["participant_variables"] + self._columns["stimulus_variables"]
        new = [name for name in map(self.variable_name, names) if name not in named]
        if not new:
            return self
        people, stimuli = self.participant_variables, self.stimulus_variables
        for name in new:
            if name in self.unnamed_participant_columns:
                people[name] = self.unnamed_participant_columns[name]
            elif name in self.unnamed_stimulus_columns:
                stimuli[name] = self.unnamed_stimulus_columns[name]
            else:
                people[name] = self.sense_variables[name]
        return replace(self, participant_variables=people, stimulus_variables=stimuli)

    def stimulus_column(self, names: Iterable[str]) -> pd.Series | None:
        """The column of the stimuli, named or not, that has the first of these names in any letter case."""
        found = {
            str(column).casefold(): (table, column)
            for table in reversed(_STIMULUS_TABLES)
            for column in self._columns[table]
        }
        for name in names:
            if name in found:
                table, column = found[name]
                return getattr(self, table)[column]
        return None

    def describe(self) -> str:
        parts = [
            counted(len(self.participant_ids), "participant"),
            counted(len(self.stimulus_ids), "stimulus", "stimuli"),
            *(f"{counted(len(each), 'level')} of '{name}'" for name, each in self.levels.items()),
        ]
        if self.cells.trials is not None:
            parts.append(f"{self.cells.trials.sum():,.0f} trials")
        return f"{'Simulated data: ' if self.simulated else ''}{', '.join(parts)}"

    def blocks(self) -> list[Block]:
        return [self.describe(), self.counts.dropna(axis="columns", how="all")]


def require_size(people: int, stimuli: int) -> None:
    for count, limit, what in [
        (people, MAX_PARTICIPANTS, "participants"),
        (stimuli, MAX_STIMULI, "stimuli"),
        (people * stimuli, MAX_CELLS, "participant × stimulus cells"),
    ]:
        if count > limit:
            raise DataError(
                f"The data have {count:,} {what}; the limit is {limit:,}. "
                f"Check that {option('participant')} and {option('stimulus')} name the right columns."
            )


def _numbers(values: ArrayLike, what: str, shape: tuple[int, ...] | None = None) -> Array:
    try:
        numbers = np.array(values, dtype=float)
        return numbers if shape is None else np.broadcast_to(numbers, shape)
    except (TypeError, ValueError):
        layout = (
            "in rows of equal length"
            if shape is None
            else "one for all cells, or in the same shape as the rates"
        )
        raise DataError(f"{what} must be numbers, {layout}.") from None

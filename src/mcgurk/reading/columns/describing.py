"""Columns that describe a participant, a stimulus or a condition."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.data.one_sense import SENSE_VARIABLES
from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.columns.numbers import is_blank, maybe_thousands, numbers
from mcgurk.reading.columns.tallies import answers_counted
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column, TextTable, combinations, find_name, first_repeat, name_key
from mcgurk.scoring.scorer import plain
from mcgurk.support.arrays import Indices
from mcgurk.support.errors import OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

SIMULATED = "simulated"
# The full-width forms of ASCII, which an East Asian keyboard may type.
_FULL_WIDTH = {ord("！") + offset: ord("!") + offset for offset in range(ord("~") - ord("!") + 1)}
# Most columns vary, and the first rows of a few ids show it at little cost.
_FIRST_IDS = 3
_FIRST_ROWS = 3000


class NoSuchVariableError(OptionError):
    """`name` was asked for as a variable, and is none."""

    def __init__(self, message: str, option: str | None = None, name: str = "") -> None:
        super().__init__(message, option)
        self.name = name


def with_conditions(records: Records, options: Options) -> Records:
    columns = dict(records.column(name, "condition") for name in options.condition)
    return replace(records, levels={name: _levels(each, options) for name, each in columns.items()})


def _levels(column: Column, options: Options) -> Column:
    """Files that were saved by different programs may write one level as 0.5, "0,50" and 5E-01."""
    column = _labels(column.map(_in_plain_characters), options).compact()
    if maybe_thousands(column.values):
        return column
    spelling: dict[float, str] = {}
    values = dict(zip(column.values, numbers(column.values), strict=True))
    for _, level in sorted(zip(-column.counts, column.values, strict=True)):
        if not np.isnan(value := values[level]):
            has_exponent = "e" in level.lower()
            spelling.setdefault(value, np.format_float_positional(value, trim="-") if has_exponent else level)
    return column.map(lambda level: spelling.get(values[level], level))


def _in_plain_characters(cell: str) -> str:
    return cell.translate(_FULL_WIDTH).replace("−", "-")


def variable_tables(records: Records, rows: Indices, options: Options) -> dict[str, Any]:
    """The Dataset's four tables of variables and of unnamed columns, from the records at `rows`."""

    def constants(table: TextTable | None, ids: Column, skip: Collection[str] = ()) -> pd.DataFrame:
        if table is None:
            return pd.DataFrame()
        names = [name for name in table.names if name not in skip and name_key(name) != SIMULATED]
        names = [name for name in names if not find_name(name, records.levels)]
        return _constant_columns(table, names, ids, rows, options)

    def playing(*roles: str) -> set[str]:
        return {name for role, name in records.roles.items() if role in roles}

    keys = []
    if records.layout == "survey" and records.about_stimuli is not None:
        keys = [n for n in records.about_stimuli.names if usual_ranks(n).keys() & {"column", "stimulus"}]
    people = constants(records.about_people, records.person)
    stimuli = constants(records.about_stimuli, records.stimulus, keys)
    taken = playing("participant", "stimulus", "response", "fused", "trials")
    taken |= {*answers_counted(records.roles), *records.header.values, *people.columns, *stimuli.columns}
    of_people = constants(records.table, records.person, taken | playing("auditory", "visual", "expected"))
    of_stimuli = constants(None if records.wide else records.table, records.stimulus, taken | {*of_people})
    return {
        "participant_variables": people,
        "stimulus_variables": stimuli,
        "unnamed_participant_columns": of_people,
        "unnamed_stimulus_columns": of_stimuli,
    }


def with_named_variables(
    data: Dataset, records: Records, rows: Indices, options: Options, notes: list[Note]
) -> Dataset:
    for name in options.variables:
        if find_name(name, data.conditions):
            continue
        # A measure of the senses must not stand in for the user's own column, even one that is no variable.
        if find_name(name, SENSE_VARIABLES) and (message := _where_it_varies(records, name, rows, options)):
            raise NoSuchVariableError(message, "variables", name)
        try:
            data = data.with_variables([name])
        except OptionError as error:
            message = _where_it_varies(records, name, rows, options) or str(error)
            raise NoSuchVariableError(message, "variables", name) from None
    for variables in (data.participant_variables, data.stimulus_variables):
        _note_stray_text(variables, notes)
        _note_missing_codes(variables, records, rows, options, notes)
    return data


def _constant_columns(
    table: TextTable, names: list[str], ids: Column, rows: Indices, options: Options
) -> pd.DataFrame:
    """Those of `names` with one value for each id within `rows`, by id. Empty cells do not count."""
    if not names:
        return pd.DataFrame()
    if not isinstance(table.rows, slice):  # a row of a wide or side table stands behind many records
        rows = rows[combinations(table.rows[rows], ids.codes[rows])[1]]
    ids = ids[rows].compact()
    few = np.flatnonzero(ids.codes < ids.codes[:_FIRST_ROWS].min() + _FIRST_IDS)[:_FIRST_ROWS]
    found = {}
    for name in names:
        if _one_each(_labels(table.sample(name, rows[few]), options), ids[few]) is not None:
            values = _one_each(_labels(table[name][rows], options), ids)
            if values is not None and any(values):
                found[name] = _typed(values)
    return pd.DataFrame(found, index=pd.Index(ids.values, dtype=object))


def _missing_codes(options: Options) -> set[str]:
    return {plain(code) for code in options.missing if code not in ("", "NA")}


def _labels(column: Column, options: Options) -> Column:
    """In one spelling each, and empty where the value is missing."""
    codes = _missing_codes(options)

    def label(cell: str) -> str:
        # "none" can be a level, as of noise or of musical training, and "na" a syllable.
        is_missing = is_blank(cell) and cell.casefold() != "none" and cell != "na"
        return "" if is_missing or (codes and plain(cell) in codes) else " ".join(cell.split())

    return column.map(label).in_one_case()


def _where_it_varies(records: Records, name: str, rows: Indices, options: Options) -> str | None:
    """Why a column that the user named is no variable, if the data have it."""
    if (found := records.table.find(name)) is None:
        return None
    column = _labels(records.table[found], options)
    rows = rows[column.test(bool)[rows]]
    rows = rows[combinations(records.person.codes[rows], column.codes[rows])[1]]
    if not (repeat := first_repeat(records.person.codes[rows])):
        return None
    row, earlier = rows[list(repeat)]
    return (
        f"{records.table.locate(row)}: '{found}' is '{column.at(row)}' for '{records.person.at(row)}', who has "
        f"'{column.at(earlier)}' at {records.table.locate(earlier)}. A variable is constant within each "
        f"participant or within each stimulus. Correct it, or name it with {option('condition')}."
    )


def _note_stray_text(variables: pd.DataFrame, notes: list[Note]) -> None:
    for name, cells in variables.select_dtypes(exclude="number").items():
        values = cells.dropna().tolist()
        words = list(compress(values, np.isnan(numbers(values))))
        if 0 < len(words) <= len(values) / 2:
            notes.append(_variable_taken_as_text(str(name), list(dict.fromkeys(words))))


@note(CAUTION)
def _variable_taken_as_text(variable: str, words: Sequence[str]) -> str:
    return (
        f"'{variable}' is taken as text, not as numbers, because of {listing(words, 3)}. If it is a number, "
        f"correct those cells, empty them, or list their value in {option('missing')}."
    )


def _note_missing_codes(
    variables: pd.DataFrame, records: Records, rows: Indices, options: Options, notes: list[Note]
) -> None:
    """A code that was meant for the answers, such as 0, may be a real value of a variable."""
    if not (codes := _missing_codes(options)):
        return
    for name in variables.columns:
        table = next((table for table in reversed(records.tables) if name in table.cells), None)
        if table is None:
            continue  # a measure of the senses
        if found := [value for value in table[name][rows].present() if plain(value) in codes]:
            notes.append(_variable_has_missing_codes(name, found))


@note(INFO)
def _variable_has_missing_codes(variable: str, codes: Sequence[str]) -> str:
    return f"In '{variable}', {listing(codes)} is taken as no value, since {option('missing')} lists it."


def _one_each(column: Column, ids: Column) -> list[str] | None:
    filled = column.test(bool) if "" in column.values else slice(None)
    codes = column.codes[filled]
    owners = ids.codes[filled]
    chosen = np.full(len(ids.values), -1)
    chosen[owners] = codes
    if (chosen[owners] != codes).any():
        return None
    return [column.values[code] if code >= 0 else "" for code in chosen]


def _typed(values: list[str]) -> np.ndarray:
    column = Column.of(values)
    filled = np.array([not is_blank(value) for value in column.values])
    as_numbers = numbers(column.values)
    if filled.any() and not np.isnan(as_numbers[filled]).any() and not maybe_thousands(column.values):
        return as_numbers[column.codes]
    return np.array([value or None for value in values], dtype=object)

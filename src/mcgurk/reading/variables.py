"""Columns that describe a participant or a stimulus."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
import pandas as pd

from mcgurk.reading.numbers import is_blank, maybe_thousands, numbers
from mcgurk.reading.records import Records
from mcgurk.reading.table import Codes, Column, Table, combinations, first_repeat
from mcgurk.support.errors import OptionError, listing

_TRIAL_RUN = 3000


def constant_columns(table: Table, names: Iterable[str], ids: Column, rows: Codes) -> pd.DataFrame:
    """Those of `names` with one value for each id within `rows`, by id. Empty cells do not count."""
    if not (names := list(names)):
        return pd.DataFrame()
    if not isinstance(table.rows, slice):  # a row of a wide or side table stands behind many records
        rows = rows[combinations(table.rows[rows], ids.codes[rows])[1]]
    ids = ids[rows].compact()
    # Most columns vary, and the first rows of a few ids show it at little cost.
    few = np.flatnonzero(ids.codes <= ids.codes[:_TRIAL_RUN].min() + 2)[:_TRIAL_RUN]
    found = {}
    for name in names:
        if _one_each(table.sample(name, rows[few]), ids[few]) is not None:
            values = _one_each(table[name][rows], ids)
            if values is not None and any(values):
                found[name] = _typed(values)
    return pd.DataFrame(found, index=pd.Index(ids.values, dtype=object))


def label(cell: str) -> str:
    """Empty when the value is missing. "none" can be a level, as of noise or of musical training."""
    missing = is_blank(cell) and cell.casefold() != "none" and cell != "na"
    return "" if missing else " ".join(cell.split())


def require_constant(records: Records, name: str, rows: Codes) -> None:
    """Says where a column that the user named as a variable varies."""
    if (found := records.table.find(name)) is None:
        return
    column = records.table[found].map(label).in_one_case()
    rows = rows[column.test(bool)[rows]]
    rows = rows[combinations(records.person.codes[rows], column.codes[rows])[1]]
    if repeat := first_repeat(records.person.codes[rows]):
        row, earlier = rows[list(repeat)]
        raise OptionError(
            f"{records.table.locate(row)}: '{found}' is '{column.at(row)}' for '{records.person.at(row)}', "
            f"who has '{column.at(earlier)}' at {records.table.locate(earlier)}. A variable is constant "
            "within each participant or within each stimulus. Correct it, or pass it to --condition.",
            "variables",
        )


def note_stray_text(variables: pd.DataFrame, notes: list[str]) -> None:
    for name, cells in variables.select_dtypes(exclude="number").items():
        values = cells.dropna().tolist()
        words = list(compress(values, np.isnan(numbers(values))))
        if 0 < len(words) <= len(values) / 2:
            notes.append(
                f"'{name}' is taken as text, not as numbers, because of {listing(dict.fromkeys(words), 3)}. "
                "If it is a number, correct or empty those cells."
            )


def _one_each(column: Column, ids: Column) -> list[str] | None:
    column = column.map(label).in_one_case()
    filled = column.test(bool)
    codes, owners = column.codes[filled], ids.codes[filled]
    chosen = np.full(len(ids.values), -1)
    chosen[owners] = codes
    if (chosen[owners] != codes).any():
        return None
    return [column.values[code] if code >= 0 else "" for code in chosen]


def _typed(values: list[str]) -> np.ndarray:
    filled = np.array([not is_blank(value) for value in values])
    as_numbers = numbers(values)
    if filled.any() and not np.isnan(as_numbers[filled]).any() and not maybe_thousands(values):
        return as_numbers
    return np.array([value or None for value in values], dtype=object)

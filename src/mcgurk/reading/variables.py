"""Columns that describe a participant or a stimulus."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mcgurk.reading.numbers import is_blank, maybe_thousands, numbers
from mcgurk.reading.table import Codes, Column, Table

_TRIAL_RUN = 3000


def constant_columns(table: Table, names: Iterable[str], ids: Column, rows: Codes) -> pd.DataFrame:
    """Those of `names` that have one value for each id within `rows`, indexed by id. Empty cells do not count."""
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


def _one_each(column: Column, ids: Column) -> list[str] | None:
    column = column.map(
        lambda cell: (
            "" if cell.casefold() != "none" and cell != "na" and is_blank(cell) else " ".join(cell.split())
        )
    )
    column = column.in_one_case()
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

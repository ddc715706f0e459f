"""SoSci Survey: an optional row of labels below the header, test interviews, and codes for no answer."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from mcgurk.reading.table import Column, TextTable, name_key
from mcgurk.support.arrays import Mask

_TEST_MODES = {"pretest", "admin", "debug", "orientation"}
# Three ways to opt out, such as "don't know"; faulty data; and no answer.
_NO_ANSWER = {"-1", "-2", "-3", "-8", "-9"}


def label_rows(names: list[str], below: list[list[str]]) -> int:
    """In a row of data, CASE is a number."""
    first_row = {name_key(name): cell for name, cell in zip(names, below[0], strict=True)}
    return 1 if _is_sosci(names) and not re.match("[0-9]", first_row["case"]) else 0


def mode_columns(table: TextTable) -> list[str]:
    return [name for name in table.names if name_key(name) == "mode"] if _is_sosci(table.names) else []


def tests(table: TextTable) -> Mask:
    rows = np.zeros(len(table), bool)
    for name in mode_columns(table):
        rows |= table[name].test(lambda mode: mode.lower() in _TEST_MODES)
    return rows


def without_opt_outs(table: TextTable, explained: Callable[[], set[str]]) -> dict[str, Column]:
    """The columns that have such codes, with empty cells there. A code that the user has `explained` stays."""
    if not _is_sosci(table.names):
        return {}
    codes = _NO_ANSWER - explained()
    return {
        name: table[name].map(lambda cell: "" if cell in codes else cell)
        for name in table.names
        if codes.intersection(table[name].values)
    }


def _is_sosci(names: Iterable[str]) -> bool:
    return {"case", "questnnr"} <= set(map(name_key, names))

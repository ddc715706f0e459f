"""E-Prime, as E-DataAid exports it: rows that describe the columns, and special keys in braces."""

import re

from mcgurk.reading.platforms.keyboard import typed
from mcgurk.reading.table import Column, Texts, TextTable

# An attribute that was logged at several levels has the level after it.
_RESPONSE = re.compile(r".+\.RESP(\[\w+\])?")
_KEY = re.compile(r"\{([^{}]+)\}|(.)")
_TYPING = re.compile(r"[^{}]\{[^{}]+\}|\{[^{}]+\}[^{}]")


def header_row(top: Texts) -> int | None:
    """The export for E-Prime itself gives each column's type, kind and level above its name."""
    return next((row for row, cells in enumerate(top) if _is_header(set(cells))), None)


def _is_header(cells: set[str]) -> bool:
    return "Subject" in cells and ("ExperimentName" in cells or any(map(_RESPONSE.fullmatch, cells)))


def devices(table: TextTable) -> list[str]:
    """The columns of what was pressed. CRESP, beside each, is the correct response."""
    return list(filter(_RESPONSE.fullmatch, table.names))


def typed_answers(table: TextTable) -> dict[str, Column]:
    """In a column of single presses, a key such as {SPACE} is a choice, and stays as it is."""
    return {
        name: table[name].map(lambda cell: typed(map("".join, _KEY.findall(cell))))
        for name in devices(table)
        if any(map(_TYPING.search, table[name].present()))
    }

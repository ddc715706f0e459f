"""A grid of cells to a table: the header is found, and titles, notes and empty rows are left out."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np

from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.platforms import eprime, survey_header
from mcgurk.reading.table import Origin, RawCells, Texts, TextTable, tidy
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError

_LOOK_AHEAD = 40
_MOST_LABEL_ROWS = 2  # below the header
_MOST_TITLE_ROWS = 5  # that could pass for the header
UNNAMED = re.compile(r"\(column [0-9]+\)|Unnamed: [0-9]+")
_REPEATED = re.compile(r"(.*) \[[0-9]+\]", re.DOTALL)


def repeats_of(originals: Iterable[str], names: Iterable[str]) -> list[str]:
    """Of columns that share a name, the second is called "name [2]", and so on."""
    wanted = set(originals)
    return [name for name in names if (match := _REPEATED.fullmatch(name)) and match[1] in wanted]


def table_of_grid(grid: Sequence[RawCells], lines: Indices, name: str, *, titled: bool) -> TextTable | None:
    """Of a grid's columns, or None without data. `titled` says that other rows may stand above the header."""
    rows = np.flatnonzero(~_matching(grid, [""] * len(grid)))
    if len(rows) < 2:
        return None
    first = _rows(grid, rows[: _LOOK_AHEAD + _MOST_LABEL_ROWS])
    top = _header_row(first[:_LOOK_AHEAD]) if titled else 0
    written = first[top].tolist()
    names, labels = survey_header(
        [tidy(cell) for cell in written], first[top + 1 :][:_MOST_LABEL_ROWS].tolist()
    )
    header = rows[top + labels]
    rows = rows[top + labels + 1 :]
    rows = rows[~_matching(grid, written)[rows]]  # files that were pasted together repeat the header
    if sum(map(bool, names)) > 1:
        notes = list(takewhile(_is_note, _rows(grid, rows[-_LOOK_AHEAD:])[::-1]))
        rows = rows[: len(rows) - len(notes)]
    if not len(rows):
        return None
    # A slice shares the grid's memory.
    body = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows
    named = max((i + 1 for i, each in enumerate(names) if each), default=0)
    cells = {}
    seen = Counter[str]()
    for position, (written_name, column) in enumerate(zip(names, grid, strict=True)):
        if written_name or (filled := column[body] != "").any():
            if position >= named:
                raise DataError(
                    f"{name}, row {lines[rows[filled.argmax()]]}: more cells than the header in row "
                    f"{lines[header]} has names. Name every column, and put quotation marks around any cell "
                    "that contains the separator."
                )
            label = base = written_name or f"(column {position + 1})"
            while label in cells:
                seen[base] += 1
                label = f"{base} [{seen[base] + 1}]"
            cells[label] = column[body]
    return TextTable(
        cells, (Origin(name, tuple(cells)),), np.zeros(len(rows), np.intp), lines[body], rows - header
    )


def _rows(grid: Sequence[RawCells], rows: Indices) -> Texts:
    return np.array([np.asarray(column[rows]) for column in grid], dtype=object).T


def _matching(grid: Sequence[RawCells], cells: list[str]) -> Mask:
    """The rows that hold exactly these cells."""
    found = np.array(grid[0] == cells[0]) if len(grid) else np.zeros(0, bool)
    rows = np.flatnonzero(found)
    for column, cell in zip(grid[1:], cells[1:], strict=True):
        if not len(rows):
            break
        found[rows] = same = column[rows] == cell
        rows = rows[same]
    return found


def _header_row(top: Texts) -> int:
    """The first row that is wide enough, unless a wider one with more usual names follows soon."""
    if (exported := eprime.header_row(top)) is not None:
        return exported
    filled = (top != "").sum(axis=1)

    def known(row: int) -> int:
        return sum(bool(usual_ranks(cell)) for cell in top[row])

    for row in range(len(top) - 1):
        unnamed_ids = filled.max() == 2 and top[row, 0] == ""
        short = 2 * filled[row] <= filled.max() and not unnamed_ids
        wider = row + int(np.argmax(filled[row:] > filled[row]))
        outdone = row < wider <= row + _MOST_TITLE_ROWS and known(wider) > known(row) and known(row) <= 1
        if not short and not outdone:
            return row
    return len(top) - 1


def _is_note(row: Texts) -> bool:
    """A last row such as "END OF FILE" or "Exported on Monday"."""
    filled = [cell for cell in row if cell]
    return len(filled) == 1 and bool(re.match(r"[#*]|\S+ \S+ \S|\S+( \S+)?:", filled[0]))

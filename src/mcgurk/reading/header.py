"""A grid of cells to a table: the header is found, and titles, notes and empty rows are left out."""

import re
from collections import Counter

import numpy as np

from mcgurk.errors import DataError
from mcgurk.reading.exports import survey_header
from mcgurk.reading.names import usual_ranks
from mcgurk.reading.table import Cells, Codes, Flags, Origin, Table, tidy

_LOOK_AHEAD = 40
UNNAMED = re.compile(r"\(column [0-9]+\)|Unnamed: [0-9]+")
REPEATED = re.compile(r"(.*) \[[0-9]+\]", re.DOTALL)


def table_of_grid(grid: Cells, lines: Codes, name: str, *, titled: bool, digest: bytes = b"") -> Table | None:
    """None when there are no rows of data. `titled` says that other rows may stand above the header."""
    rows = np.flatnonzero(~_matching(grid, [""] * grid.shape[1]))
    if len(rows) < 2:
        return None
    top = _header_row(grid[rows[:_LOOK_AHEAD]]) if titled else 0
    written = grid[rows[top]].tolist()
    names, labels = survey_header([tidy(cell) for cell in written], grid[rows[top + 1 : top + 3]].tolist())
    header, rows = rows[top + labels], rows[top + labels + 1 :]
    rows = rows[~_matching(grid, written)[rows]]  # files that were pasted together repeat the header
    while len(rows) and sum(map(bool, names)) > 1 and _is_note(grid[rows[-1]]):
        rows = rows[:-1]
    if not len(rows):
        return None
    # A slice shares the grid's memory.
    body = grid[rows[0] : rows[-1] + 1] if rows[-1] - rows[0] + 1 == len(rows) else grid[rows]
    named = max((i + 1 for i, each in enumerate(names) if each), default=0)
    beyond = (body[:, named:] != "").any(axis=1)
    if beyond.any():
        raise DataError(
            f"{name}, row {lines[rows[beyond.argmax()]]}: more cells than the header in row "
            f"{lines[header]} has names. Name every column, and put quotation marks around any cell that "
            "contains the separator."
        )
    cells, seen = {}, Counter[str]()
    for position, label in enumerate(names):
        if label or (body[:, position] != "").any():
            label = label or f"(column {position + 1})"
            seen[label] += 1
            while label in cells:
                label = f"{label} [{max(seen[label], 2)}]"
            cells[label] = body[:, position]
    origins = (Origin(name, tuple(cells), digest),)
    return Table(cells, origins, np.zeros(len(rows), np.intp), lines[rows], rows - header)


def _matching(grid: Cells, cells: list[str]) -> Flags:
    """The rows that hold exactly these cells."""
    rows = np.arange(len(grid))
    for position, cell in enumerate(cells):
        rows = rows[(grid[rows, position] if position else grid[:, 0]) == cell]
        if not len(rows):
            break
    found = np.zeros(len(grid), bool)
    found[rows] = True
    return found


def _header_row(top: Cells) -> int:
    filled = (top != "").sum(axis=1)

    def known(row: int) -> int:
        return sum(bool(usual_ranks(cell)) for cell in top[row])

    for row in range(len(top) - 1):
        unnamed_ids = filled.max() == 2 and top[row, 0] == ""
        short = 2 * filled[row] <= filled.max() and not unnamed_ids
        wider = row + int(np.argmax(filled[row:] > filled[row]))
        if not short and (wider == row or known(wider) <= known(row) or wider > row + 5 or known(row) > 1):
            return row
    return len(top) - 1


def _is_note(row: Cells) -> bool:
    """A last row such as "END OF FILE" or "Exported on Monday"."""
    filled = [cell for cell in row if cell]
    return len(filled) == 1 and bool(re.match(r"[#*]|\S+ \S+ \S|\S+( \S+)?:", filled[0]))

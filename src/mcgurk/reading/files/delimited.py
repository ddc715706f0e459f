"""Separated text to a grid of cells."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.files.limits import require_lines
from mcgurk.reading.platforms import opensesame
from mcgurk.reading.table import RawCells
from mcgurk.support.arrays import Indices
from mcgurk.support.errors import DataError

# A decimal comma makes commas look regular too, so they lose a tie.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 40
_SAMPLE_BYTES = 2_000_000
_MANY_LINES = 20_000
_END_OF_FILE = b"\x1a"  # as old Windows programs mark it
# In a sample of rows: the share of distinct values above which a column is no category,
_MOST_DISTINCT = 0.8
# and the share of rows without a separator from which on it is none.
_MOST_UNSEPARATED = 0.75
_ROWS_FOR_HEADER = 3


def grid_of_text(text: bytes, name: str, most_rows: int | None = None) -> tuple[list[RawCells], Indices]:
    """The columns of UTF-8 text, and the number of each row. Blank lines are left out."""
    if _has_lone_returns(text):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = text.rstrip(_END_OF_FILE)
    lines = np.count_nonzero(np.frombuffer(text, np.uint8)[:-1] == ord("\n")) + 1
    require_lines(name, int(lines), 1)
    text = opensesame.as_standard_csv(text)
    separator, top = _separator(text[:_SAMPLE_BYTES].decode(errors="ignore"))
    width = max(map(len, top), default=1)
    require_lines(name, int(lines), width)
    if _has_row_names(top):
        text = f'""{separator}'.encode() + text.lstrip(b"\r\n")
    try:
        grid = _large_grid(text, separator, top, width, most_rows) if lines > _MANY_LINES else None
        grid = grid or list(_parse(text, separator, width, object, most_rows).to_numpy().T)
    except pd.errors.ParserError as error:
        _check_rows(text, name, separator, width)
        raise DataError(f"{name} cannot be read as a table ({error}). Save it again as CSV.") from None
    numbers = np.arange(1, len(grid[0]) + 1)
    if len(numbers) != lines:
        if most_rows is None:
            _check_rows(text, name, separator, width)
    elif (grid[0] == "").any() and re.search(rb"\n *\r?\n", text):
        written = np.array([bool(line.strip(b" \r")) for line in text.split(b"\n")[:lines]])
        return [cells[written] for cells in grid], numbers[written]
    return grid, numbers


def _has_lone_returns(text: bytes) -> bool:
    """Whether some line ends in a carriage return alone, as on old Macs. Windows' line ends are parsed as they are."""
    if b"\r" not in text:
        return False
    characters = np.frombuffer(text, np.uint8)
    return bool(((characters[:-1] == ord("\r")) & (characters[1:] != ord("\n"))).any())


def _parse(text: bytes, separator: str, width: int, types: Any, most_rows: int | None) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(text),
        sep=separator,
        names=range(width + 1),  # one spare, for a separator that ends only some rows
        index_col=False,
        dtype=types,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        nrows=most_rows,
        encoding_errors="replace",
    )


def _large_grid(
    text: bytes, separator: str, top: list[list[str]], width: int, most_rows: int | None
) -> list[RawCells] | None:
    """Categories are far quicker to work with, except for columns such as times, whose values all differ."""
    types = dict.fromkeys(range(width + 1), "category")
    for position, cells in enumerate(zip_longest(*top, fillvalue="")):
        if len(set(cells)) > _MOST_DISTINCT * len(cells) and not any(
            map(usual_ranks, cells[:_ROWS_FOR_HEADER])
        ):
            types[position] = "object"
    grid = [cells.values for _, cells in _parse(text, separator, width, types, most_rows).items()]
    # Newer pandas makes numbers of a category whose header is a number too, which would merge 1.1 and 1.10.
    return grid if all(isinstance(cells[0], str) for cells in grid) else None


def _separator(sample: str) -> tuple[str, list[list[str]]]:
    """The separator that gives most of the first rows the same number of cells, and those rows."""
    best = 0
    choice: tuple[str, list[list[str]]] = (",", [])
    for separator in _SEPARATORS + " ":
        if separator not in sample or (separator == " " and best):
            continue
        rows: list[list[str]] = []
        with suppress(csv.Error):  # a quote that never closes; reported later, with its line
            reader = csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)
            rows.extend(islice(filter(None, reader), _SAMPLE_ROWS))
        widths = Counter(map(len, rows))
        regular = max((count for width, count in widths.items() if width > 1), default=0)
        if regular > best and widths[1] < _MOST_UNSEPARATED * len(rows):
            best = regular
            choice = separator, rows
    return choice


def _has_row_names(top: list[list[str]]) -> bool:
    """R's write.table gives its row names no cell in the header."""
    rows = top[1:]
    longer = (
        len(rows) > 1 and len(top[0]) > 1 and all(len(row) == len(top[0]) + 1 and row[-1] for row in rows)
    )
    return longer and len({row[0] for row in rows if not re.fullmatch("0|.*[.,][0-9]+", row[0])}) == len(rows)


def _lines(text: str) -> "map[str]":
    return map(re.Match.group, re.finditer(r"[^\n]*\n|[^\n]+", text))


def _check_rows(text: bytes, name: str, separator: str, width: int) -> None:
    """A slower, stricter pass that finds the line at fault when rows and lines do not match."""
    reader = csv.reader(
        _lines(text.decode(errors="replace")), delimiter=separator, skipinitialspace=True, strict=True
    )
    unclosed = (
        "a quotation mark opens and does not close, which would swallow the rows below. Remove or close it."
    )
    line = 1
    try:
        for row in reader:
            if len(row) > width + 1:
                raise DataError(
                    f"{name}, line {line}: {len(row)} cells, more than the header has. "
                    f"Put quotation marks around any cell that contains {separator!r}."
                )
            # Two stray marks make one cell of whole rows.
            if reader.line_num > line and any(
                cell.count(separator) == cell.count("\n") * (len(row) - 1) > 0 for cell in row
            ):
                raise DataError(f"{name}, line {line}: {unclosed}")
            line = reader.line_num + 1
    except csv.Error:
        raise DataError(f"{name}, line {line}: {unclosed}") from None

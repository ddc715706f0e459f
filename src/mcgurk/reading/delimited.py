"""Separated text to a grid of cells."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from mcgurk.errors import DataError, OptionError
from mcgurk.reading.limits import require_shape, require_within
from mcgurk.reading.table import Cells, Codes

# A decimal comma makes commas look regular too, so they lose a tie.
_SEPARATORS = "\t;|,"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp1252"]
_SAMPLE_ROWS = 40


def decode(content: bytes, name: str, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    remedy = "Save it as CSV in UTF-8, or name its encoding with --encoding."
    try:
        text = content.decode(encoding) if encoding else from_bytes(content, cp_isolation=_ENCODINGS).best()
    except LookupError:
        raise OptionError(f"Unknown encoding '{encoding}'. Try utf-8, cp1252 or cp932.", "encoding") from None
    except ValueError:
        raise DataError(f"{name} is not {encoding} text. {remedy}", "encoding") from None
    if text is None or "\0" in str(text):
        raise DataError(f"{name} is not text in a known encoding. {remedy}", "encoding")
    return str(text).removeprefix("\ufeff")


def grid_of_text(text: str, name: str, most_rows: int | None = None) -> tuple[Cells, Codes]:
    """The cells, and the number of each row. Blank lines are left out."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.rstrip("\n\x1a")
    lines = text.count("\n") + 1
    require_within(name, "rows", lines)
    separator, width = _separator(text[:2_000_000])
    require_shape(name, lines, width)
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode(errors="replace")),
            sep=separator,
            names=range(width + 1),  # one spare, for a separator that ends only some rows
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            nrows=most_rows,
        ).to_numpy()
    except pd.errors.ParserError as error:
        _check_rows(text, name, separator, width)
        raise DataError(f"{name} cannot be read as a table ({error}). Save it again as CSV.") from None
    numbers = np.arange(1, len(grid) + 1)
    if len(grid) != lines and most_rows is None:
        _check_rows(text, name, separator, width)
    elif "\n\n" in text:
        written = np.array([line != "" for line in text.split("\n", len(grid))[: len(grid)]])
        written |= grid[:, 0] != ""
        if len(grid) == lines:
            return grid[written], numbers[written]
    return grid, numbers


def _separator(sample: str) -> tuple[str, int]:
    """The separator that gives most rows the same number of cells, and the most cells in a row."""
    best, choice = 0, (",", 1)
    for separator in _SEPARATORS + " ":
        if separator not in sample or (separator == " " and best):
            continue
        widths: list[int] = []
        with suppress(csv.Error):  # a quote that never closes; reported later, with its line
            rows = filter(None, csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True))
            widths.extend(map(len, islice(rows, _SAMPLE_ROWS)))
        regular = max((n for width, n in Counter(widths).items() if width > 1), default=0)
        if regular > best and widths.count(1) < 3 * len(widths) / 4:
            best, choice = regular, (separator, max(widths))
    return choice


def _lines(text: str) -> "map[str]":
    return map(re.Match.group, re.finditer(r"[^\n]*\n|[^\n]+", text))


def _check_rows(text: str, name: str, separator: str, width: int) -> None:
    """A slower, stricter pass that finds the line at fault when rows and lines do not match."""
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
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

"""Separated text to a grid of cells."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd
from charset_normalizer import CharsetMatch, from_bytes

from mcgurk.errors import DataError, OptionError
from mcgurk.reading.limits import require_shape, require_within
from mcgurk.reading.table import Cells, Codes

# A decimal comma makes commas look regular too, so they lose a tie.
_SEPARATORS = "\t;|,"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp932", "cp1252"]
_JAPANESE = re.compile(r"[ぁ-ヺ！-～]|[一-龠]{2}|[ｶ-ﾎ][ﾞﾟ]|\bﾀ\b")
_SAMPLE_ROWS = 40


def decode(content: bytes, name: str, encoding: str | None) -> str:
    remedy = "Save it as CSV in UTF-8, or name its encoding with --encoding."
    try:
        text = content.decode(encoding) if encoding else _recognised(content)
    except LookupError:
        raise OptionError(f"Unknown encoding '{encoding}'. Try utf-8, cp1252 or cp932.", "encoding") from None
    except ValueError:
        text = None
    if text is None or "\0" in text:
        raise DataError(f"{name} is not text in {encoding or 'a known encoding'}. {remedy}", "encoding")
    return text.removeprefix("\ufeff")


def _recognised(content: bytes) -> str:
    # The library's own ranking is made for prose, and takes a few kana in a table of ids for Western text.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=9, language_threshold=9)
    return str(max(matches, key=_likelihood))


def _likelihood(match: CharsetMatch) -> int:
    if match.encoding == "cp932":
        return 2 if _JAPANESE.search(str(match)) else 0
    return 1 if match.encoding == "cp1252" else 3


def grid_of_text(text: str, name: str, most_rows: int | None = None) -> tuple[Cells, Codes]:
    """The cells, and the number of each row. Blank lines are left out."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.rstrip("\n\x1a")
    lines = text.count("\n") + 1
    require_within(name, "rows", lines)
    separator, top = _separator(text[:2_000_000])
    width = max(map(len, top), default=1)
    if _has_row_names(top):
        text = '""' + separator + text.lstrip("\n")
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
    elif "\n\n" in text and len(grid) == lines:
        written = np.array(list(map(bool, text.split("\n"))))
        return grid[written], numbers[written]
    return grid, numbers


def _separator(sample: str) -> tuple[str, list[list[str]]]:
    """The separator that gives most of the first rows the same number of cells, and those rows."""
    best, choice, top = 0, ",", []
    for separator in _SEPARATORS + " ":
        if separator not in sample or (separator == " " and best):
            continue
        rows: list[list[str]] = []
        with suppress(csv.Error):  # a quote that never closes; reported later, with its line
            reader = csv.reader(_lines(sample), delimiter=separator, skipinitialspace=True)
            rows.extend(islice(filter(None, reader), _SAMPLE_ROWS))
        widths = Counter(map(len, rows))
        regular = max((count for width, count in widths.items() if width > 1), default=0)
        if regular > best and widths[1] < 0.75 * len(rows):
            best, choice, top = regular, separator, rows
    return choice, top


def _has_row_names(top: list[list[str]]) -> bool:
    """R's write.table gives its row names no cell in the header."""
    rows = top[1:]
    longer = (
        len(rows) > 1 and len(top[0]) > 1 and all(len(row) == len(top[0]) + 1 and row[-1] for row in rows)
    )
    return longer and len({row[0] for row in rows if not re.fullmatch("0|.*[.,][0-9]+", row[0])}) == len(rows)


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

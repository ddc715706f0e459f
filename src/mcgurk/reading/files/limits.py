"""Limits on the input, far above any real study."""

from mcgurk.support.errors import DataError

LIMITS = {
    "files": 20_000,
    "bytes": 1_000_000_000,
    "bytes in a workbook, JSON or SPSS file": 100_000_000,
    "rows": 6_000_000,
    "columns": 20_000,
    "cells": 60_000_000,
}
# Lines that a file may have besides its rows of data: a title, a header, labels and notes.
_OTHER_LINES = 100


def require_within(source: str, what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise DataError(
            f"{source}: {count:,} {what}, and the limit is {LIMITS[what]:,}. "
            "Check that this is the right input, or save only the rows and columns that the analysis "
            "needs as CSV."
        )


def require_shape(source: str, rows: int, columns: int) -> None:
    for what, count in [("rows", rows), ("columns", columns), ("cells", rows * columns)]:
        require_within(source, what, count)


def require_lines(source: str, lines: int, columns: int) -> None:
    """Before parsing, when the rows of data are not yet known: refuses what is surely past a limit."""
    require_within(source, "columns", columns)
    rows = lines - _OTHER_LINES
    if rows > LIMITS["rows"] or rows * columns > LIMITS["cells"]:
        require_shape(source, lines - 1, columns)

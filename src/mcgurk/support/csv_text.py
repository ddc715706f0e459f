"""Tables as CSV in which users' text stays text."""

import csv
import io
import re

import numpy as np
import pandas as pd

# Spreadsheets run a cell that starts with one of these characters; an apostrophe in front stops that.
# Text that already has such apostrophes gains one more, so that `unguard` is an exact inverse.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def guard(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell


def csv_text(table: pd.DataFrame, *, simulated: bool = False) -> str:
    """`simulated` adds the column that labels simulated data, and that `read` recognises."""
    columns = {guard(name): _cells(column) for name, column in table.items()}
    if simulated:
        columns["simulated"] = ["yes"] * len(table)
    # pandas takes three times as long to write the same text.
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    return text.getvalue()


def _cells(column: pd.Series) -> list[object]:
    """Each distinct value is written once. A missing one has the code −1, and so takes the empty cell at the end."""
    if column.dtype == object:  # where 1, 1.0 and True would pass for one value
        return [guard(cell) for cell in column.where(column.notna(), "").tolist()]
    codes, values = pd.factorize(column)
    write = "{:.10g}".format if pd.api.types.is_float_dtype(column) else guard
    return np.array([*map(write, values.tolist()), ""], dtype=object)[codes].tolist()


def csv_bytes(table: pd.DataFrame, *, simulated: bool = False) -> bytes:
    text = csv_text(table, simulated=simulated)
    # Excel takes a file for UTF-8 only when it has the mark; plain ASCII needs none.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")

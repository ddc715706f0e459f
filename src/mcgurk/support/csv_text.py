"""Tables as CSV in which users' text stays text."""

import re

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
    safe = table.assign(simulated="yes") if simulated else table.copy()
    for column in safe.columns:
        if not pd.api.types.is_numeric_dtype(safe[column]):
            cells = safe[column].astype(object)
            risky = {cell: guard(cell) for cell in cells.unique() if guard(cell) is not cell}
            safe[column] = cells.replace(risky) if risky else cells
    return safe.rename(columns=guard).to_csv(index=False, lineterminator="\n", float_format="%.10g")


def csv_bytes(table: pd.DataFrame, *, simulated: bool = False) -> bytes:
    text = csv_text(table, simulated=simulated)
    # Excel takes a file for UTF-8 only when it has the mark; plain ASCII needs none.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")

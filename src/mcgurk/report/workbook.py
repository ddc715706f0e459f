"""Tables in one Excel workbook, in which text is never taken for a formula, link or number."""

import io
from collections.abc import Sequence
from datetime import datetime
from math import isfinite
from typing import Any

import pandas as pd
import xlsxwriter

from mcgurk.report.parts import Table

# Longer tables make the workbook slow to write and to open. They are in the CSVs.
MOST_ROWS = 200_000


def workbook(tables: Sequence[Table], about: Sequence[tuple[str, str]], *, simulated: bool) -> bytes:
    """The first sheet holds `about`, as labels and sentences, and says what the other sheets are."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        # A fixed date keeps the file the same from run to run.
        book.set_properties({"title": "NED analysis", "created": datetime(2000, 1, 1)})
        bold = book.add_format({"bold": True, "valign": "top"})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        first = book.add_worksheet("about")
        first.set_column(0, 0, 30, bold)
        first.set_column(1, 1, 120, wrapped)
        contents = []
        for table in tables:
            if len(table.rows) > MOST_ROWS:
                contents.append((table.name, f"Too long for the workbook: see {table.file}."))
                continue
            contents.append((table.name, table.caption))
            rows = table.rows.assign(simulated="yes") if simulated else table.rows
            _write_table(book.add_worksheet(table.name[:31]), rows, bold)
        for row, (label, sentence) in enumerate([*about, ("", ""), ("Sheets", ""), *contents]):
            _write_text(first, row, 0, label)
            _write_text(first, row, 1, sentence)
    return content.getvalue()


def _write_table(sheet: Any, rows: pd.DataFrame, bold: Any) -> None:
    sheet.set_row(0, None, bold)
    sheet.freeze_panes(1, 1)
    for column, (name, series) in enumerate(rows.items()):
        values = series.astype(object).where(series.notna(), None).tolist()
        longest = max(len(value) if isinstance(value, str) else 9 for value in [name, *values[:200]])
        sheet.set_column(column, column, min(longest + 3, 50))
        _write_text(sheet, 0, column, str(name))
        for row, value in enumerate(values, start=1):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and isfinite(value):
                sheet.write_number(row, column, value)
            elif value is not None:
                _write_text(sheet, row, column, str(value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own XML, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)

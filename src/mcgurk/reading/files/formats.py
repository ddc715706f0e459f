"""Workbooks, JSON, SPSS and DataFrames to grids of text."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.columns.numbers import number
from mcgurk.reading.files.limits import require_lines, require_shape, require_within
from mcgurk.reading.options import SIDE_TABLES
from mcgurk.reading.platforms import jatos
from mcgurk.reading.table import Texts, find_name, name_key
from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import counted

_NOT_DATA = {*SIDE_TABLES, "notes", "readme", "codebook", "info", "about", "legend"}
_BYTES_BEFORE_CELLS = 4000  # a sheet states its size within these
_HIDDEN_ROW = re.compile(rb'<row [^>]*hidden="(?:1|true)"[^>]*(?<!/)>')
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument"
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_NEXT_VALUE = re.compile(r"\S")

_Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # half a surrogate pair
    if isinstance(value, list | tuple | dict):
        return cell_text(json.dumps(value, ensure_ascii=False, default=str))
    if pd.isna(value) is True:
        return ""
    return str(value).removesuffix(".0")


def grid_of_frame(frame: pd.DataFrame, name: str) -> Texts:
    """The first row holds the names. An index counts as a column, unless it only numbers the rows."""
    require_shape(name, *frame.shape)
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        labels = [label or "" for label in frame.index.names]
        frame = frame.rename_axis(index=labels).reset_index(allow_duplicates=True)
    grid = np.empty((len(frame) + 1, frame.shape[1]), dtype=object)
    for position, (label, cells) in enumerate(frame.items()):
        codes, values = pd.factorize(cells.map(cell_text) if cells.dtype == object else cells)
        grid[0, position] = cell_text(label[-1] or label[0] if isinstance(label, tuple) else label)
        grid[1:, position] = np.array([*map(cell_text, values.to_numpy()), ""], dtype=object)[codes]
    return grid


def grid_of_workbook(
    content: bytes, name: str, sheet: str | None, purpose: str | None, notes: list[Note]
) -> Texts:
    """`purpose` is a side table's option, and the name of the sheet to prefer for it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _require_small_sheets(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = book.sheet_names
        chosen = find_name(sheet or purpose or "", titles)
        if sheet and not chosen:
            if sheet not in map(str, range(1, len(titles) + 1)):
                raise OptionError(f"{name} has no sheet '{sheet}'. It has {listing(titles, 20)}.", "sheet")
            chosen = titles[int(sheet) - 1]
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        is_ods = _OPEN_DOCUMENT in content[:_BYTES_BEFORE_CELLS]
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=not is_ods)
            for title in ([chosen] if chosen else visible)
        }
        filled = [title for title, cells in sheets.items() if cells.height]
        filled = [title for title in filled if name_key(title) not in _NOT_DATA] or filled
        if len(filled) > 1:
            remedy = f"Call the right one '{purpose}'." if purpose else f"Choose one with {option('sheet')}."
            raise DataError(f"{name} has the sheets {listing(filled, 20)}. {remedy}", purpose or "sheet")
        if not filled:
            return np.empty((0, 0), dtype=object)
        cells = sheets[filled[0]]
        last_row, last_column = cells.end or (0, 0)
        require_lines(name, last_row + 1, last_column + 1)
        grid = np.array([list(map(cell_text, row)) for row in cells.to_python(skip_empty_area=False)], object)
        if hidden := _hidden_rows(content, titles.index(filled[0])):
            notes.append(_hidden_rows_read(name, hidden))
        return _unmerged(grid, _merged_in_ods(content, filled[0]) if is_ods else cells.merged_cell_ranges)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise DataError(
            f"{name} cannot be opened as a workbook ({error}). Save it again, or as CSV."
        ) from None


def _unmerged(grid: Texts, ranges: Iterable[_Range]) -> Texts:
    """A cell that is merged downwards holds for each of its rows. In a header, it names its column once."""
    first_filled = (grid != "").any(axis=1).argmax()
    for (top, left), (bottom, _) in ranges:
        if top < len(grid) and left < grid.shape[1]:
            grid[top : bottom + 1, left] = grid[top, left]
            if top == first_filled:
                grid[top:bottom, left] = ""
    return grid


def _merged_in_ods(content: bytes, title: str) -> Iterator[_Range]:
    """The workbook reader gives these only for Excel's formats."""

    def count(element: ElementTree.Element, what: str) -> int:
        written = element.get(f"{_ODS_TABLE}number-{what}", "")
        return int(written) if written.isdecimal() else 1

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        document = archive.read("content.xml")
    if b"number-rows-spanned" not in document:
        return
    sheets = ElementTree.fromstring(document).iter(f"{_ODS_TABLE}table")
    sheet = next(each for each in sheets if each.get(f"{_ODS_TABLE}name") == title)
    top = 0
    for row in sheet.iter(f"{_ODS_TABLE}table-row"):
        left = 0
        for cell in row:
            if (height := count(cell, "rows-spanned")) > 1:
                yield (top, left), (top + height - 1, left)
            left += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")


def _hidden_rows(content: bytes, position: int) -> int:
    """In the sheet at this position of an xlsx file. The workbook reader does not tell."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            sheet = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")[position]
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            part = {each.get("Id"): each.get("Target", "") for each in links}[link]
            return len(_HIDDEN_ROW.findall(archive.read(part[1:] if part.startswith("/") else f"xl/{part}")))
    except (zipfile.BadZipFile, LookupError, ElementTree.ParseError):  # another kind of workbook
        return 0


@note(CAUTION)
def _hidden_rows_read(file: str, rows: int) -> str:
    return (
        f"{file} has {counted(rows, 'hidden row')}. Hidden and filtered rows are read like all others. To leave "
        f"them out, delete them or use {option('where')}."
    )


def _require_small_sheets(content: bytes, name: str) -> None:
    """The workbook reader allocates a sheet's whole rectangle, so one stray cell could exhaust memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require_within(f"{name}, unpacked", "bytes", sum(part.file_size for part in archive.infolist()))
        for part in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(part) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"', sheet.read(_BYTES_BEFORE_CELLS))
            if corner:
                columns = sum((letter - ord("@")) * 26**i for i, letter in enumerate(corner[1][::-1]))
                reach = f"{name}, which reaches cell {corner[1].decode()}{corner[2].decode()}"
                require_lines(reach, int(corner[2]), columns)


def grid_of_json(text: bytes, name: str) -> Texts:
    """A list of records, as jsPsych writes; such a list inside an object; or several of these in a row."""
    try:
        lines = _lines_of_records(text.decode().strip())
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is not valid JSON ({error}). Export it again, or as CSV.") from None
    if not all(isinstance(record, dict) for line in lines for record in line):
        raise DataError(f"{name} is not a list of records with named fields. Export it as CSV.")
    records = jatos.in_runs(lines)
    names = list(dict.fromkeys(key for record in records for key in record))
    require_shape(name, len(records), len(names))
    return np.array(
        [
            list(map(cell_text, names)),
            *([cell_text(record.get(key, "")) for key in names] for record in records),
        ],
        object,
    )


def _lines_of_records(text: str) -> list[list[Any]]:
    """JATOS appends to a result with nothing in between, and starts a line for the next result."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    lines: list[list[Any]] = [[]]
    position = 0
    while position < len(text):
        value, end = decoder.raw_decode(text, position)
        lines[-1] += _records(value)
        following = _NEXT_VALUE.search(text, end)
        position = following.start() if following else len(text)
        if "\n" in text[end:position]:
            lines.append([])
    return lines


def _records(value: Any) -> list[Any]:
    if isinstance(value, dict):
        lists = [
            key
            for key, each in value.items()
            if isinstance(each, list) and each and isinstance(each[0], dict)
        ]
        if len(lists) == 1:
            shared = {key: each for key, each in value.items() if key != lists[0]}
            return [shared | each if isinstance(each, dict) else each for each in value[lists[0]]]
    return [record for each in value for record in _records(each)] if isinstance(value, list) else [value]


def grid_of_spss(path: Path, name: str, fused: str | None) -> Texts:
    """Value labels stand in for their codes, except in scores. `fused` is a column that the user named as one."""
    try:
        import pyreadstat
    except ImportError:
        raise DataError(f"{name} is an SPSS file. To read it, run: pip install pyreadstat") from None
    try:
        about = pyreadstat.read_sav(str(path), metadataonly=True)[1]
        require_shape(name, about.number_rows or 0, about.number_columns or 0)
        frame = pyreadstat.read_sav(str(path))[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise DataError(f"{name} cannot be opened as an SPSS file ({error}). Export it as CSV.") from None
    labelled = about.variable_value_labels
    for column, labels in labelled.items():
        is_named = "fused" in usual_ranks(column) or find_name(fused or "", [column])
        # The columns of a matrix have any names, but share their labels.
        in_matrix = "fused" in usual_ranks(labels.get(1, "")) and list(labelled.values()).count(labels) > 1
        if not (
            (is_named or (in_matrix and not usual_ranks(column))) and _marks_fusions(frame[column], labels)
        ):
            frame[column] = [labels.get(code, code) for code in frame[column]]
    return grid_of_frame(frame, name)


def _marks_fusions(codes: pd.Series, labels: dict[Any, str]) -> bool:
    """Whether the codes are 0 and 1, and their labels do not say that 0 is the fusion."""
    return set(codes.dropna()) <= {0, 1} and not _says_fused(labels.get(0, ""))


def _says_fused(label: str) -> bool:
    return "fused" in usual_ranks(label) or number(label, truth=True) == 1

"""Finding the input files, and stacking them into one table."""

import glob
import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.reading.files import formats, not_tables
from mcgurk.reading.files.delimited import grid_of_text
from mcgurk.reading.files.encoding import as_utf8, encoding_notes
from mcgurk.reading.files.header import table_of_grid
from mcgurk.reading.files.limits import require_shape, require_within
from mcgurk.reading.options import SIDE_TABLES, Options, is_path
from mcgurk.reading.platforms import as_plain_table, bids, jatos, own_study
from mcgurk.reading.table import Origin, Texts, TextTable
from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.output import MANIFEST
from mcgurk.support.remedies import option

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl")
_SPSS = (".sav", ".zsav")
_TABLES = (".csv", ".tsv", *_WORKBOOKS, *_JSON, *_SPSS)
# How a zip archive (xlsx, ods) and an OLE2 file (xls) start.
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_START_OF_JSON = re.compile(rb'[\s\[]*\{\s*"')


@dataclass
class _Findings:
    """What the audit should say of the files: each text file's encoding, and notes."""

    encodings: dict[str, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def side_paths(options: Options) -> list[Path]:
    return [Path(table) for name in SIDE_TABLES if is_path(table := getattr(options, name))]


def input_paths(source: Any, options: Options) -> list[Path]:
    """Each data file once, however often it was named."""
    given = [source] if is_path(source) or not isinstance(source, Iterable) else list(source)
    if not given or not all(map(is_path, given)):
        raise OptionError("The data must be a path, a list of paths, a folder or a DataFrame.")
    sides = {path.resolve() for path in side_paths(options)}
    paths: dict[Path, Path] = {}
    for path in (match for each in given for match in _matches(Path(each).expanduser())):
        found = _in_folder(path) if os.path.isdir(path) else [path]  # noqa: PTH112 (never raises)
        paths |= {file.resolve(): file for file in found}
    files = [file for resolved, file in paths.items() if resolved not in sides] or list(paths.values())
    require_within("The input", "files", len(files))
    return files


def _matches(path: Path) -> list[Path]:
    """Windows' shells leave * and ? to the program. Excel keeps a ~$ file beside each workbook that is open."""
    if os.path.lexists(path):
        return [path]
    found = map(Path, glob.glob(str(path).replace("[", "[[]"), recursive=True))  # noqa: PTH207 (may be absolute)
    return _in_order(each for each in found if not each.name.startswith("~$")) or [path]


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """The same on every system. Paths themselves compare without letter case on Windows."""
    return sorted(paths, key=lambda path: path.parts)


def _in_folder(folder: Path) -> list[Path]:
    files: list[Path] = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith((".", "__"))
            and name not in bids.FOLDERS_WITHOUT_TRIALS
            and not Path(parent, name, MANIFEST).exists()  # our own results
        ]
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    files = [file for file in files if file.stem.casefold() not in ("participants", "stimuli")] or files
    if own_study.is_study_folder(folder):
        return _in_order(own_study.answer_files(folder, files))
    found = (
        [file for file in files if bids.holds_trials(file)]
        or [file for file in files if jatos.holds_results(file)]
        or [file for file in files if file.suffix.lower() in _TABLES]
        or [file for file in files if file.suffix.lower() in (".txt", ".dat")]
        or [file for file in files if file.suffix.lower() == ".log"]
        or [file for file in files if file.suffix.lower() in jatos.ARCHIVE_SUFFIXES]
    )
    if not found:
        other = next(filter(None, (not_tables.what_it_is(file.name) for file in sorted(files))), "")
        raise DataError(f"The folder '{folder}' holds no CSV, TSV, Excel, JSON or SPSS file. {other}".strip())
    return _in_order(found)


def load(source: Any, options: Options, notes: list[Note]) -> TextTable:
    findings = _Findings()
    if isinstance(source, pd.DataFrame):
        table = _read_one(source, options, findings)
    else:
        table = _read_all(input_paths(source, options), options, findings)
    for purpose in SIDE_TABLES:  # these are read again where they are used
        if is_path(side := getattr(options, purpose)):
            _read_one(side, options, findings, purpose)
    notes += [*encoding_notes(findings.encodings, named=bool(options.encoding)), *findings.notes]
    return _plain(table, options, notes)


def _plain(table: TextTable, options: Options, notes: list[Note]) -> TextTable:
    def explained() -> set[str]:
        if options.answers is None or isinstance(options.answers, Mapping):
            return {*options.fusion, *map(formats.cell_text, options.answers or ())}
        meanings = load_one(options.answers, options, "answers")
        return {
            *options.fusion,
            *meanings.names,
            *(cell for name in meanings.names for cell in meanings[name].values),
        }

    return as_plain_table(table, options, explained, notes)


def _read_all(paths: list[Path], options: Options, findings: _Findings) -> TextTable:
    require_within("The input", "bytes", sum(map(_size, paths)))
    tables = []
    read = []
    empty = []
    rows = 0
    for path, name in zip(paths, _distinct_names(paths), strict=True):
        table = _read_file(path, name, options, findings)
        if table is None:
            empty.append(path.name)
        else:
            tables.append(table)
            read.append(path)
            require_shape("The input", rows := rows + len(table), len(table.cells))
    if not tables:
        raise _no_rows(listing(empty), options)
    # JATOS keeps an empty result of everyone who left, or reloaded, before they answered.
    if empty and not jatos.holds_results(paths[0]):
        findings.notes.append(_files_without_rows(empty))
    if len(tables) == 1:
        return tables[0]
    return _stack([_with_digest(table, path.read_bytes()) for table, path in zip(tables, read, strict=True)])


def _with_digest(table: TextTable, content: bytes) -> TextTable:
    """The files in an archive have their own already."""
    digest = hashlib.sha256(content).digest()
    return replace(
        table, origins=tuple(replace(each, digest=each.digest or digest) for each in table.origins)
    )


def _distinct_names(paths: list[Path]) -> list[str]:
    """The shortest endings of the paths that tell them apart."""
    parts = [path.absolute().parts for path in paths]
    deepest = max(map(len, parts))
    least = jatos.ARCHIVE_DEPTH if jatos.holds_results(paths[0]) else 1
    depth = next(
        (n for n in range(least, deepest) if len({each[-n:] for each in parts}) == len(parts)), deepest
    )
    return ["/".join(each[-depth:]) for each in parts]


@note(CAUTION)
def _files_without_rows(files: Sequence[str]) -> str:
    return f"No rows of data in {listing(files)}, so nothing was taken from there."


def load_one(
    source: Any, options: Options, purpose: str | None = None, most_rows: int | None = None
) -> TextTable:
    """One file or DataFrame. `purpose` is the option that named it, when it is a side table."""
    table = _read_one(source, options, _Findings(), purpose, most_rows)
    return table if purpose else _plain(table, options, [])


def _read_one(
    source: Any,
    options: Options,
    findings: _Findings,
    purpose: str | None = None,
    most_rows: int | None = None,
) -> TextTable:
    if isinstance(source, pd.DataFrame):
        name = f"The {purpose} table" if purpose else "The table"
        table = _table_of_rows(formats.grid_of_frame(source.iloc[:most_rows], name), name)
    elif is_path(source):
        name = Path(source).name
        table = _read_file(Path(source).expanduser(), name, options, findings, purpose, most_rows)
    else:
        raise OptionError(
            f"{option(purpose) if purpose else 'The data'} must be a path or a DataFrame.", purpose
        )
    if table is None:
        raise _no_rows(name, options)
    require_shape(name, len(table), len(table.cells))
    return table


def _no_rows(name: str, options: Options) -> DataError:
    finding = f"{name}: no rows of data. A table needs a header, and at least one row below it."
    if options.encoding:  # a wrong one can hide the ends of the lines
        return DataError(f"{finding} If it has those, check {option('encoding')}.", "encoding")
    return DataError(finding)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: OSError) -> DataError:
    remedy = "Check the name and the folder."
    if isinstance(error, PermissionError):
        remedy = "Close it if it is open in another program, such as Excel, and check that you may read it."
    return DataError(f"Cannot read '{path}': {error.strerror or error}. {remedy}")


def _read_file(
    path: Path,
    name: str,
    options: Options,
    findings: _Findings,
    purpose: str | None = None,
    most_rows: int | None = None,
) -> TextTable | None:
    suffix = path.suffix.lower()
    packed = suffix in (*_WORKBOOKS, *_JSON, *_SPSS)
    require_within(name, "bytes in a workbook, JSON or SPSS file" if packed else "bytes", _size(path))
    try:
        content = path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from None
    if results := jatos.results_in(content, name):
        return _table_of_results(results, options, findings)
    not_tables.require_no_other_format(content, name)
    if content.startswith(_WORKBOOK_MARKS):
        rows = formats.grid_of_workbook(
            content, name, None if purpose else options.sheet, purpose, findings.notes
        )
        return _table_of_rows(rows, name, titled=True)
    if suffix in _SPSS:
        return _table_of_rows(formats.grid_of_spss(path, name, options.fused), name)
    return _table_of_text(content, name, options, findings, most_rows)


def _table_of_results(
    results: Mapping[str, bytes], options: Options, findings: _Findings
) -> TextTable | None:
    tables = [
        _with_digest(table, content)
        for name, content in results.items()
        if (table := _table_of_text(content, name, options, findings)) is not None
    ]
    return _stack(tables) if tables else None


def _table_of_text(
    content: bytes, name: str, options: Options, findings: _Findings, most_rows: int | None = None
) -> TextTable | None:
    content, findings.encodings[name] = as_utf8(content, name, options.encoding)
    not_tables.require_no_log(content, name)
    if not content or content.isspace():
        return None
    if name.lower().endswith(_JSON) or _START_OF_JSON.match(content):
        return _table_of_rows(formats.grid_of_json(content, name), name)
    return table_of_grid(*grid_of_text(content, name, most_rows), name, titled=True)


def _table_of_rows(rows: Texts, name: str, *, titled: bool = False) -> TextTable | None:
    """A sheet numbers its header as a row. In other sources the first record is row 1."""
    return table_of_grid(list(rows.T), np.arange(len(rows)) + titled, name, titled=titled)


def _stack(tables: list[TextTable]) -> TextTable:
    """Columns are matched by name, in any letter case. A file that lacks one has empty cells there."""
    spelling: dict[str, str] = {}
    renamed = []
    for table in tables:
        own = {spelling.setdefault(name.casefold(), name): cells for name, cells in table.cells.items()}
        renamed.append(own if len(own) == len(table.cells) else table.cells)
    names = list(dict.fromkeys(name for own in renamed for name in own))
    sizes = [len(table) for table in tables]
    require_shape("The input", sum(sizes), len(names))
    blank = np.full(max(sizes), "", dtype=object)
    parts = list(zip(renamed, sizes, strict=True))
    origins: list[Origin] = []
    files = []
    for table, own in zip(tables, renamed, strict=True):
        respelled = dict(zip(table.cells, own, strict=True))
        files.append(table.file + len(origins))
        origins += [
            replace(each, columns=tuple(map(respelled.__getitem__, each.columns))) for each in table.origins
        ]
    return TextTable(
        {name: np.concatenate([own.get(name, blank[:size]) for own, size in parts]) for name in names},
        tuple(origins),
        np.concatenate(files),
        np.concatenate([table.line for table in tables]),
        np.concatenate([table.place for table in tables]),
    )

"""JATOS: the results of many runs in one file, a line for each, or in an archive with a folder for each."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from mcgurk.reading.columns.names import candidates
from mcgurk.reading.files.limits import require_within
from mcgurk.reading.table import Column, TextTable, combinations, join, without_suffix
from mcgurk.support.errors import DataError

# A column that numbers the runs of a file, from when it is parsed until the files are stacked.
RUN_IN_FILE = "(run in file)"
RUN_ID = "run_id"
ARCHIVE_DEPTH = 3
ARCHIVE_SUFFIXES = (".zip", ".jrzip")
_IN_ARCHIVE = re.compile(r"(?:.*/)?(study_result_[0-9]+)/comp-result_[0-9]+/data\.txt")


def holds_results(file: Path) -> bool:
    return file.name == "data.txt" and bool(_IN_ARCHIVE.fullmatch(file.absolute().as_posix()))


def results_in(content: bytes, name: str) -> dict[str, bytes]:
    """Each component's result in a results archive that is still packed, by its path. Any other file has none."""
    if not name.lower().endswith(ARCHIVE_SUFFIXES) or not zipfile.is_zipfile(io.BytesIO(content)):
        return {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            results = [each for each in archive.infolist() if _IN_ARCHIVE.fullmatch(each.filename)]
            require_within(name, "files", len(results))
            require_within(f"{name}, unpacked", "bytes", sum(each.file_size for each in results))
            return {f"{name}/{each.filename}": archive.read(each) for each in results}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(f"{name} cannot be unpacked ({error}). Export it from JATOS again.") from None


def in_runs(lines: list[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """The records of a file's lines. A line of several starts a run, unless its trial_index goes on counting."""
    runs: list[list[dict[str, Any]]] = []
    last = None
    for line in filter(None, lines):
        indices = [int(index) for each in line if (index := str(each.get("trial_index"))).isdecimal()]
        starts = indices[0] <= last if indices and last is not None else len(line) > 1
        if not runs or (starts and (last is not None or len(runs[-1]) > 1)):
            runs.append([])
        runs[-1] += line
        last = indices[-1] if indices else last
    if len(runs) == 1:
        return runs[0]
    return [each | {RUN_IN_FILE: number} for number, run in enumerate(runs, 1) for each in run]


def ids_of_runs(table: TextTable) -> dict[str, Column]:
    """An id that a run records once is that of all its rows. With no id, each run is a person."""
    if RUN_IN_FILE in table.cells:
        run = join(_run_name, table.files, table[RUN_IN_FILE])
    elif _IN_ARCHIVE.fullmatch(table.origins[0].name):
        run = table.files.map(_run_name)
    else:
        return {}
    names = [name for group in candidates("participant", table.names) for name in group]
    return {name: _spread(table[name], run) for name in names} or {RUN_ID: run}


def _run_name(file: str, number: str = "") -> str:
    if in_archive := _IN_ARCHIVE.fullmatch(file):
        return in_archive[1]
    return f"{without_suffix(file)} run {number or 1}"


def _spread(ids: Column, run: Column) -> Column:
    named = np.flatnonzero(ids.test(bool))
    if not len(named):
        return ids
    firsts = named[combinations(run.codes[named], ids.codes[named])[1]]
    source = np.zeros(len(run.values), np.intp)
    source[run.codes[firsts]] = firsts
    has_one = np.bincount(run.codes[firsts], minlength=len(source)) == 1
    return ids[np.where(has_one[run.codes], source[run.codes], np.arange(len(run.codes)))]

"""Refusing files and rows that would count the same data twice."""

import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.table import combinations, first_repeat
from mcgurk.support.arrays import Indices
from mcgurk.support.errors import DataError
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option

_COPY = re.compile(r"copy|kopie|copie|コピー|\([0-9]+\)", re.IGNORECASE)
_TALLY = re.compile(r"(n|num|p|prop|count)[_. A-Z].*|.*(count|rate|mean)|auditory|visual|other|\(column 1\)")
_TOO_LONG_FOR_CHANCE = 20
_FEWEST_TO_NUMBER = 3  # two rows that differ in a column may well be two blocks
_REMEDY = "which would count twice. Name only the files to read, or move one away."


def require_no_copies(records: Records) -> None:
    origins = records.table.origins
    # With no id inside, two people who gave the same answers have the same file.
    ids_from_names = "participant" not in records.roles and not records.wide
    seen: dict[object, str] = {}
    for origin in origins:
        for mark in (PurePosixPath(origin.name).with_suffix(""), origin.digest):
            first = seen.setdefault(mark, origin.name)
            by_chance = mark is origin.digest and ids_from_names and not _COPY.search(first + origin.name)
            if first != origin.name and not by_chance:
                raise DataError(
                    f"'{first}' and '{origin.name}' look like two copies of the same data, {_REMEDY}"
                )
    if len(origins) > 1 and not records.wide:
        _require_no_overlap(records)


def _require_no_overlap(records: Records) -> None:
    """A later download holds the people of an earlier one again."""
    table = records.table
    files = table.files
    run, firsts = combinations(records.person.codes, files.codes)
    if len(firsts) == len(records.person.present()):
        return
    seen: dict[tuple[int, bytes, bytes], Indices] = {}
    for rows in pd.Series(run).groupby(run).indices.values():
        mark = (
            records.person.codes[rows[0]],
            records.stimulus.codes[rows].tobytes(),
            records.value.codes[rows].tobytes(),
        )
        earlier = seen.setdefault(mark, rows)
        long = len(rows) >= _TOO_LONG_FOR_CHANCE and records.person.at(rows[0])
        if earlier is not rows and long and _same(records, earlier, rows):
            table.refuse(
                rows[0],
                f"'{records.person.at(rows[0])}' has the very same rows in {files.at(earlier[0])}, {_REMEDY}",
            )


def _same(records: Records, rows: Indices, others: Indices) -> bool:
    """In every column that both files have."""
    table = records.table
    shared = set.intersection(
        *(set(table.origins[table.files.codes[each[0]]].columns) for each in (rows, others))
    )
    return all(np.array_equal(table[name].codes[rows], table[name].codes[others]) for name in shared)


def check_repeats(records: Records, cell: Indices, rows: Indices, notes: list[Note]) -> None:
    """Counts for the same `cell` are pooled only when a column, such as a block, tells their `rows` apart."""
    repeated = np.bincount(cell)[cell] > 1
    if not repeated.any():
        return
    table = records.table
    rows = rows[repeated]
    telling = []
    joint, firsts = combinations(cell[repeated])
    for name in table.names:
        numbers_only = name in records.header.values or _TALLY.fullmatch(name) or "fused" in usual_ranks(name)
        if numbers_only or name in records.roles.values() or name in records.levels:
            continue
        finer, more = combinations(joint, table[name].in_one_case().codes[rows])
        # A column that differs on every row of the table only numbers the rows.
        if len(more) > len(firsts) and len(table[name].present()) < max(len(table.line), _FEWEST_TO_NUMBER):
            joint, firsts = finer, more
            telling.append(name)
    if repeat := first_repeat(joint):
        row, earlier = rows[list(repeat)]
        table.refuse(
            row,
            f"participant '{records.person.at(row)}' has the stimulus '{records.stimulus.at(row)}' again, "
            f"after {table.locate(earlier)}, and no column tells the two apart. Remove one, or add them up.",
        )
    notes.append(_rows_pooled(telling[0]))


@note(CAUTION)
def _rows_pooled(column: str) -> str:
    return (
        f"Rows for the same person and stimulus differ in '{column}', and are pooled. To keep them apart use "
        f"{option('condition')}, and to keep only some use {option('where')}."
    )

"""Refusing files and rows that would count the same data twice."""

import re

import numpy as np
import pandas as pd

from mcgurk.reading.columns.names import TIMING, usual_ranks
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.table import (
    ROWS_TO_JUDGE,
    Column,
    TextTable,
    combinations,
    first_repeat,
    is_constant_within,
    name_key,
    without_suffix,
)
from mcgurk.support.arrays import Indices
from mcgurk.support.errors import DataError
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option

_COPY = re.compile(r"copy|kopie|copie|コピー|\([0-9]+\)", re.IGNORECASE)
_TALLY = re.compile(r"(n|num|p|prop|count)[_. A-Z].*|.*(count|rate|mean)|auditory|visual|other|\(column 1\)")
_TOO_LONG_FOR_CHANCE = 20
_FEWEST_TO_NUMBER = 3  # two rows that differ in a column may well be two blocks
_SHORTEST_PASTE = 3
_MEASURE = re.compile(r"[-0-9.,:/ TZ+]{3,}")
_MOST_ROWS_TO_SEARCH = 20_000
_SHARE_DISTINCT = 0.4  # which a table that is there twice still has
_REMEDY = "which would count twice. Name only the files to read, or move one away."


def require_no_copies(records: Records) -> None:
    origins = records.table.origins
    # With no id inside, two people who gave the same answers have the same file.
    ids_from_names = "participant" not in records.roles and not records.wide
    seen: dict[object, str] = {}
    for origin in origins:
        for mark in (without_suffix(origin.name), origin.digest):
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
    has_two_files = records.person[firsts].counts == 2
    is_timed = any(TIMING.fullmatch(name_key(name)) or _is_measure(records, name) for name in table.names)
    repeated = np.zeros(len(files.values), np.intp)
    for rows in pd.Series(run).groupby(run).indices.values():
        mark = (
            records.person.codes[rows[0]],
            records.stimulus.codes[rows].tobytes(),
            records.value.codes[rows].tobytes(),
        )
        earlier = seen.setdefault(mark, rows)
        if earlier is rows or not records.person.at(rows[0]) or not _same(records, earlier, rows):
            continue
        # A few trials may recur by chance, but not those of everyone in a file of several people.
        both = files.codes[[rows[0], earlier[0]]]
        if has_two_files[records.person.codes[rows[0]]]:
            repeated[both] += len(rows)
        fills_a_file = ((repeated[both] == files.counts[both]) & (repeated[both] > len(rows))).any()
        is_long = len(rows) >= _TOO_LONG_FOR_CHANCE and (is_timed or answers_vary(records, rows))
        if is_long or fills_a_file:
            table.refuse(
                rows[0],
                f"'{records.person.at(rows[0])}' has the very same rows in {files.at(earlier[0])}, {_REMEDY}",
            )


def answers_vary(records: Records, rows: Indices) -> bool:
    """Many people give one answer throughout, so that two of their runs are equal without being copies."""
    answers = records.value.codes[rows]
    cell, firsts = combinations(records.person.codes[rows], records.stimulus.codes[rows])
    has_each_once = len(firsts) == len(rows)
    return not is_constant_within(answers, records.person.codes[rows] if has_each_once else cell)


def _same(records: Records, rows: Indices, others: Indices) -> bool:
    """In every column that both files have."""
    table = records.table
    shared = set.intersection(
        *(set(table.origins[table.files.codes[each[0]]].columns) for each in (rows, others))
    )
    return all(np.array_equal(table[name].codes[rows], table[name].codes[others]) for name in shared)


def require_no_pasted_rows(records: Records, others: list[str]) -> None:
    """Trials in a row that recur whole are a copy, if one of the `others` columns is a measure such as a time."""
    measure = next((name for name in others if _is_measure(records, name)), None)
    if measure is None:
        return
    if len(records) > _MOST_ROWS_TO_SEARCH:  # whoever has a copy has more rows than others
        trials = records.person.counts
        most = np.argsort(-trials, kind="stable")
        searched = np.zeros(len(trials), bool)
        searched[most[: np.searchsorted(np.cumsum(trials[most]), _MOST_ROWS_TO_SEARCH) + 1]] = True
        records = records.take(np.flatnonzero(searched[records.person.codes]))
    table = records.table
    cells = Column.of(table.cells[measure][table.rows]).codes
    twins = np.flatnonzero(np.diff(cells) == 0)[:, None]  # where the table was sorted afterwards
    if len(twins) > len(cells) * _SHARE_DISTINCT:
        _refuse_if_equal(table, twins + 1, twins, measure)
    rows = np.flatnonzero(np.diff(cells, prepend=-1))  # a value that stays, as at a time-out, tells nothing
    joint, firsts = combinations(records.person.codes[rows], cells[rows])
    earlier = rows[firsts[joint]]
    follows = (earlier != rows)[:-1] & (np.diff(rows) == 1) & (np.diff(earlier) == 1)
    starts = np.flatnonzero(follows[:-1] & follows[1:])
    run = np.arange(_SHORTEST_PASTE)
    _refuse_if_equal(table, rows[starts, None] + run, earlier[starts, None] + run, measure)


def _refuse_if_equal(table: TextTable, copy: Indices, original: Indices, measure: str) -> None:
    """Each row of `copy` and of `original` lists rows of the table."""
    for name in table.names:
        column = table.sample(name, np.concatenate([copy, original]).ravel())
        same = np.equal(*column.codes.reshape(2, *copy.shape)).all(axis=1)
        copy, original = copy[same], original[same]
    if len(copy):
        table.refuse(
            copy[0, 0],
            f"this row repeats {table.locate(original[0, 0])}, even in '{measure}', and so do others, so the trials "
            "would count twice. Remove the repeated rows. If they are separate trials, add a column 'block'.",
        )


def _is_measure(records: Records, name: str) -> bool:
    """Numbers or times of several digits, which the stimulus does not decide and which seldom recur."""
    column = records.table.sample(name, slice(ROWS_TO_JUDGE))
    fine = list(filter(_MEASURE.fullmatch, column.present()))
    return len(fine) >= max(len(column.codes) * _SHARE_DISTINCT, _SHORTEST_PASTE) and not is_constant_within(
        column.codes, records.stimulus.codes[:ROWS_TO_JUDGE]
    )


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

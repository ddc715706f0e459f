"""Trials that are there twice, as their numbers show: pasted rows, or an aborted run beside its rerun."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcgurk.reading.columns.names import BLOCK, OCCASION, OUTCOME, TIMING, TRIAL_NUMBER
from mcgurk.reading.columns.numbers import is_blank, number, numbers, numbers_by_row
from mcgurk.reading.copies import answers_vary, require_no_pasted_rows
from mcgurk.reading.files.header import UNNAMED
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import FILE_NAME, Options
from mcgurk.reading.table import (
    ROWS_TO_JUDGE,
    Column,
    combinations,
    first_repeat,
    has_repeats,
    is_constant_within,
    name_key,
)
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import CAUTION, Note, as_routine, note
from mcgurk.support.remedies import option

_FEWEST_FOR_A_CLOCK = 20  # distinct values, for two equal times to be more than chance
_MOST_BLOCKS = 100
# For a column with no usual name to number the trials:
_FEWEST_TO_COUNT = 4
_SHARE_OF_STEPS = 0.7
_MOST_TRIALS = 20_000


def require_each_trial_once(records: Records, options: Options, notes: list[Note]) -> None:
    if records.layout != "trials":
        return
    table = records.table
    free = [name for name in table.names if name not in records.roles.values()]
    counters = [name for name in free if TRIAL_NUMBER.fullmatch(name_key(name)) and _counts(table[name])]
    parts = [name for name in free if BLOCK.fullmatch(name_key(name)) or OCCASION.fullmatch(name_key(name))]
    counters = counters or [name for name in free if name not in parts and _counts_rows(records, name)]
    conditions = [records.column(name, "condition")[1] for name in options.condition]
    if len(table.origins) > 1:
        _check_files(records, counters, [*(table[name] for name in parts), *conditions], conditions, notes)
    if not counters:
        require_no_pasted_rows(records, free)
        return
    keys = [records.person, *(table[name] for name in [*counters, *parts]), *conditions]
    keys += [table.files] if len(table.origins) > 1 else []
    if not has_repeats(*(key.codes for key in keys)):
        return
    trial, firsts = combinations(*(key.codes for key in keys))
    numbered = np.any([table[name].test(lambda cell: not is_blank(cell)) for name in counters], axis=0)
    rows = np.flatnonzero(numbered & records.value.test(lambda cell: not is_blank(cell, options.missing)))
    rows = rows[np.bincount(trial[rows], minlength=len(firsts))[trial[rows]] > 1]
    if len(rows):
        _check_repeated(records, counters[0], trial, rows, notes)


def _counts(column: Column) -> bool:
    values = numbers([value for value in column.values[:_MOST_TRIALS] if not is_blank(value)])
    return len(values) > 1 and bool((values % 1 == 0).all())


def _counts_rows(records: Records, name: str) -> bool:
    """Whether a column of any name goes up by one from trial to trial, and does not just number the stimuli."""
    first = records.table.sample(name, slice(ROWS_TO_JUDGE))
    steps = np.diff(numbers_by_row(first))
    if len(first.present()) < _FEWEST_TO_COUNT or np.mean(steps == 1) < _SHARE_OF_STEPS:
        return False
    # Numbers for all the rows of a large file would be slow to index, and pasted rows show without them.
    last = records.table.sample(name, slice(-1, None)).at(0)
    return number(last) <= _MOST_TRIALS and not is_constant_within(
        first.codes, records.stimulus.codes[:ROWS_TO_JUDGE]
    )


def _check_repeated(
    records: Records, counter: str, trials: Indices, rows: Indices, notes: list[Note]
) -> None:
    """`rows` are answered, and share one of the `trials`. Numbers may also restart with each block or stimulus."""
    trial = trials[rows]
    table = records.table

    def refuse(among: Indices, repeat: tuple[int, int], remedy: str) -> None:
        row, earlier = among[list(repeat)]
        table.refuse(
            row,
            f"'{records.person.at(row)}' has '{counter}' {table[counter].at(row)} again, after "
            f"{table.locate(earlier)}, so the trial would count twice. {remedy}",
        )

    is_guessed = not TRIAL_NUMBER.fullmatch(name_key(counter))
    shown, presentations = combinations(trial, records.stimulus.codes[rows])
    if len(presentations) < len(rows):
        whole, distinct = combinations(shown, *(table[name].codes[rows] for name in table.names))
        # Equal rows may be chance, unless no repeat differs or they agree to the millisecond.
        never_differ = len(distinct) == len(presentations)
        certain = np.full(len(rows), never_differ and (not is_guessed or answers_vary(records, rows)))
        for name in table.names:
            if TIMING.fullmatch(name_key(name)) and len(table[name].present()) >= _FEWEST_FOR_A_CLOCK:
                certain |= table[name].test(re.compile("[1-9]").search)[rows]
        if repeat := first_repeat(whole[certain]):
            remedy = "Remove the repeated rows. If they are separate trials, add a column 'block'."
            refuse(rows[certain], repeat, remedy)
    # The rows' own numbers, which pandas may have named, start again wherever tables were joined.
    if UNNAMED.fullmatch(counter) or counter == "index":
        return
    is_rare = len(records.person[rows].present()) <= len(records.person.present()) / 2
    telling = [] if is_rare else [records.stimulus]
    telling += [
        table[name]
        for name in table.names
        if name not in records.roles.values()
        and not (OUTCOME.fullmatch(name_key(name)) or TIMING.fullmatch(name_key(name)))
        and len(table[name].present()) <= _MOST_BLOCKS
        and not is_constant_within(table[name].codes, records.stimulus.codes)
    ]
    if any(not has_repeats(trial, column.codes[rows]) for column in telling):
        return
    if not is_rare and not has_repeats(trial, *(column.codes[rows] for column in telling)):
        return
    doubtful = np.ones(len(rows), bool) if is_rare else _started_again(records.person, trials)[rows]
    if is_guessed:  # it may as well be a place in a cycle
        doubtful &= _stopped_short(records.person, table[counter])[rows]
    if repeat := first_repeat(trial[doubtful]):
        refuse(
            rows[doubtful], repeat, "If a run was started again, remove one. Otherwise add a column 'block'."
        )
    notes.append(_trial_numbers_restart(counter))


def _started_again(person: Column, trial: Indices) -> Mask:
    """The records of people who repeat only some of their trials, and not as many as anyone else does."""
    owner = np.empty(trial.max() + 1, np.intp)
    owner[trial] = person.codes
    repeated = np.bincount(owner, np.bincount(trial) > 1).astype(np.intp)
    is_alone = np.bincount(repeated)[repeated] == 1
    return np.asarray((is_alone & (repeated < np.bincount(owner)))[person.codes])


def _stopped_short(person: Column, counter: Column) -> Mask:
    """The records of people whose count starts again before it has reached its highest number."""
    count = pd.Series(numbers_by_row(counter))
    by_person = count.groupby(person.codes)
    stops = (by_person.shift(-1) <= count) & (count < by_person.transform("max"))
    return np.isin(person.codes, person.codes[stops])


def _check_files(
    records: Records, counters: list[str], parts: list[Column], conditions: list[Column], notes: list[Note]
) -> None:
    """Of people who have several files."""
    person = records.person
    files = records.table.files
    firsts = combinations(person.codes, files.codes)[1]
    if len(firsts) == len(person.present()):
        return
    if counters:
        _require_no_aborted_run(records, counters, parts)
    cell = combinations(*(key.codes[firsts] for key in [person, *conditions]))[0]
    shared = firsts[np.bincount(cell)[cell] > 1]
    if len(shared):
        ids = person[shared].present()
        example = files[shared[person[shared].test(ids[0].__eq__)]].present()
        told = _ids_in_several_files(ids, example)
        is_routine = len(ids) == len(person.present()) > 1
        notes.append(as_routine(told) if is_routine else told)


def _require_no_aborted_run(records: Records, counters: list[str], parts: list[Column]) -> None:
    """A file was aborted if another has all of its trials and more, and nobody else's file stops there."""
    table = records.table
    files = table.files
    trial = combinations(*(key.codes for key in [*(table[name] for name in counters), *parts]))[0]
    by_file = pd.Series(trial).groupby([records.person.codes, files.codes])
    runs = by_file.agg(frozenset)
    usual = Counter(runs)
    # A file that lacks a trial here and there still starts and ends as the other does.
    ends = by_file.agg(lambda trials: (trials.iloc[0], trials.iloc[-1]))
    for person, own in runs.groupby(level=0):
        for (_, file), trials in own.items():
            fuller = [
                other
                for (_, other), more in own.items()
                if trials < more and usual[trials] == 1 and ends[person, file] != ends[person, other]
            ]
            if fuller:
                raise DataError(
                    f"'{files.values[file]}' looks like an aborted run of '{records.person.values[person]}': "
                    f"'{files.values[fuller[0]]}' repeats its trial numbers and goes on, so they would count twice. "
                    "Move one away. If they are separate sessions, number them in a column 'session'."
                )


@note(CAUTION)
def _trial_numbers_restart(column: str) -> str:
    return (
        f"The numbers in '{column}' recur within people, and no column tells those trials apart. All are counted, as "
        "if they were blocks. Remove any run that was started again."
    )


@note(CAUTION)
def _ids_in_several_files(ids: Sequence[str], files: Sequence[str]) -> str:
    return (
        f"Several files have the same id ({listing(ids, 4)}), such as {listing(files, 3)}, and are pooled as one "
        f"person's. If each file is a person, use {option('participant', FILE_NAME)}."
    )

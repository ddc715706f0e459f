"""Whether each id is one person: someone's group, sex and age do not change from row to row."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from mcgurk.reading.columns.id_columns import is_personal
from mcgurk.reading.columns.names import AGE, KIND_OF_PEOPLE, OCCASION, TRAIT, candidates, words_of
from mcgurk.reading.columns.numbers import is_blank, numbers_by_row
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import FILE_NAME, Options
from mcgurk.reading.table import (
    ROWS_TO_JUDGE,
    Column,
    combinations,
    first_repeat,
    is_constant_within,
    name_key,
)
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.remedies import option

_SEXES = re.compile("m|f|w|(fe)?male|(wo)?man|boy|girl|männlich|weiblich|[男女]性?")
_OF_THE_CLIP = re.compile("talker|speaker|actor|stim|face|voice|video|audio|model|resp|key")
_OF_THE_TRIAL = re.compile(
    "trial|block|item|cond|word|token|clip|movie|noise|mask|button|judg|perceiv|correct"
)
_SHORTEST_STRETCH = 4  # rows of one sex, on average
_BIRTHDAY = 1  # by which an age may change


def with_one_person_each(records: Records, options: Options, notes: list[Note]) -> Records:
    """Takes another column of ids where the likeliest one stands for several people, or else refuses."""
    _require_one_spelling_of_numbers(records)
    if records.layout == "survey" and options.participant is None:
        _require_one_response_each(records)
    if records.wide or not (change := _first_change(records, options)):
        return records
    table = records.table
    trait, row, other = change
    given = records.roles.get("participant")
    for name in chain(*candidates("participant", table.names)) if options.participant is None else ():
        ids = table[name]
        if is_personal(table, name) or not np.array_equal(ids.test(bool), records.person.test(bool)):
            continue
        finer = replace(records, person=ids, roles={**records.roles, "participant": name})
        if len(ids.present()) < len(table) and not _first_change(finer, options):
            notes.append(_ids_from_unique_column(name, trait))
            return finer
    both = f"{trait},{given or FILE_NAME}"
    raise DataError(
        f"{table.locate(row)}: '{trait}' is '{table[trait].at(row)}' for '{records.person.at(row)}', who has "
        f"'{table[trait].at(other)}' at {table.locate(other)}. If these are two people, tell them apart with "
        f"{option('participant', both)}. If it is a slip, correct it. If '{trait}' does change within people, "
        f"name it with {option('condition')}.",
        "participant",
    )


def _require_one_spelling_of_numbers(records: Records) -> None:
    """A program that took the ids for numbers may have saved 7 as 7.0."""
    ids = records.person.present()
    dotted = [name for name in ids if name.endswith(".0")]
    if twice := sorted(set(ids).intersection(name.removesuffix(".0") for name in dotted)):
        records.table.refuse(
            records.person.test(f"{twice[0]}.0".__eq__).argmax(),
            f"the id '{twice[0]}.0' stands beside '{twice[0]}'. Write one person's id in one way, or rename one.",
        )


def _require_one_response_each(records: Records) -> None:
    """A survey gives a new id to someone who takes it again, while the id from a panel stays."""
    table = records.table
    given = records.roles.get("participant")
    if given is None:
        return
    firsts = combinations(records.person.codes)[1]
    *_, of_panels = candidates("participant", table.names)
    for name in of_panels:
        ids = table[name][firsts]
        filled = np.flatnonzero(~ids.test(is_blank))
        if len(ids.present()) > len(filled) / 2 and (repeat := first_repeat(ids.codes[filled])):
            row, earlier = firsts[filled[list(repeat)]]
            table.refuse(
                row,
                f"'{name}' is the same as at {table.locate(earlier)}, so one person may have answered twice. Remove "
                f"one of the rows, or use {option('participant', given)} if they are two people.",
                "participant",
            )


def _first_change(records: Records, options: Options) -> tuple[str, int, int] | None:
    """A column that describes people, and two rows of one id that differ in it."""
    table = records.table
    conditions = [name for name in map(table.find, options.condition) if name]
    for name in table.names:
        if name in conditions or name in records.roles.values() or not _describes_people(records, name):
            continue
        is_age = AGE.fullmatch(name_key(name))
        column = table[name]
        if is_constant_within(column.codes, records.person.codes):
            continue
        column = column.map(lambda cell: _meaning(cell, options))
        rows = np.flatnonzero(column.test(bool) & records.person.test(bool) & records.stimulus.test(bool))
        stimuli = records.stimulus.codes[rows]
        if is_constant_within(column.codes[rows], stimuli):
            continue  # the talker's sex, or a group of clips
        visits = [each for each in table.names if OCCASION.fullmatch(name_key(each))] + conditions
        keys = [records.person.in_one_case(), *(table[each] for each in visits if is_age)]
        person, firsts = combinations(*(key.codes[rows] for key in keys))
        earlier = rows[firsts[person]]
        if (differs := _differ(column, rows, earlier, _BIRTHDAY if is_age else 0)).any():
            return name, int(rows[differs.argmax()]), int(earlier[differs.argmax()])
    return None


def _describes_people(records: Records, name: str) -> bool:
    key = name_key(name)
    if TRAIT.fullmatch(key) or AGE.fullmatch(key):
        return True
    if _OF_THE_CLIP.search(key):
        return False
    words = words_of(name)
    if any(TRAIT.fullmatch(word) or AGE.fullmatch(word) for word in words) and not _OF_THE_TRIAL.search(key):
        return True
    rows = slice(None, None, max(len(records) // ROWS_TO_JUDGE, 1) | 1)
    values = [value.casefold() for value in records.table.sample(name, rows).present() if not is_blank(value)]
    if 0 < len(values) <= 2 * sum(bool(KIND_OF_PEOPLE.fullmatch(value)) for value in values):
        return True
    if not values or not all(map(_SEXES.fullmatch, values)):
        return False
    # Single letters may be keys, which change from trial to trial.
    changes = int(np.count_nonzero(np.diff(records.table[name].codes)))
    is_steady = changes < min(2 * len(records.person.values), len(records) / _SHORTEST_STRETCH)
    return is_steady or any(len(value) > 1 for value in values)


def _meaning(cell: str, options: Options) -> str:
    if is_blank(cell, options.missing):
        return ""
    cell = " ".join(cell.casefold().split())
    return cell[0] if _SEXES.fullmatch(cell) else cell


def _differ(column: Column, rows: Indices, others: Indices, leeway: float) -> Mask:
    values = numbers_by_row(column)
    return np.asarray(
        (column.codes[rows] != column.codes[others]) & ~(abs(values[rows] - values[others]) <= leeway)
    )


@note(INFO)
def _ids_from_unique_column(column: str, trait: str) -> str:
    return f"The ids are taken from '{column}', since people who differ in '{trait}' share the other ids."

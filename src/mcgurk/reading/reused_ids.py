"""Ids that come again in another part of the input, where they may be those of other people."""

import re
from pathlib import PurePosixPath
from string import digits

import numpy as np
import pandas as pd

from mcgurk.data.labels import quantities
from mcgurk.reading.columns.names import (
    AGE,
    BEFORE_OR_AFTER,
    BLOCK,
    FACTOR,
    KIND_OF_PEOPLE,
    OCCASION,
    words_of,
)
from mcgurk.reading.columns.numbers import numbers_by_row
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import FILE_NAME, Options
from mcgurk.reading.table import Column, combinations, find_name, has_repeats, is_constant_within, name_key
from mcgurk.support.errors import DataError, listing
from mcgurk.support.remedies import option

_MOST_RETURNS = 4  # of an id, on average. With more, the rows are not in the order of people
_NAME_OF_DATE = re.compile("date|datum|time|zeit")
_LONGEST_SERIAL = 4  # digits
# For two parts to be of the same people:
_FEWEST_AGES = 4
_FEWEST_TO_CORRELATE = 6
_MOST_PARTS = 20
_FISHER_Z = 3.09  # which unrelated people reach once in a thousand studies


def require_ids_not_reused(records: Records, options: Options) -> None:
    """Two sites or groups may each count their people from 1. Refuses where nothing tells that from two visits."""
    if records.wide or options.participant is not None:
        return
    changing = _columns_that_mark_returns(records)
    if any(_is_within_people(records, options, name) for name in changing):
        return
    given = records.roles.get("participant", FILE_NAME)
    for name in changing:
        column = records.table[name].in_one_case()
        if _could_name_groups(records, name, column) and not _are_same_people(records, column):
            raise DataError(
                f"{records.table.title}: the same ids come again with another value of '{name}'. If these are other "
                f"people, tell them apart with {option('participant', f'{name},{given}')}. If they are the same, "
                f"keep the levels apart with {option('condition', name)}, or pool them with "
                f"{option('participant', given)}.",
                "participant",
            )
    if (places := _places_of_groups(records, options)) and not _are_same_people(records, places):
        raise DataError(
            f"The same ids are in {listing(places.present(), 3)}. If these are other people, give them ids of their "
            f"own, or use {option('participant', f'{FILE_NAME},{given}')} if nobody has several files. If they are "
            f"the same, pool them with {option('participant', given)}.",
            "participant",
        )


def _columns_that_mark_returns(records: Records) -> list[str]:
    """Those that change where an id comes again, and nowhere but between ids."""
    table = records.table
    person = records.person.codes
    is_new = person[1:] != person[:-1]
    people = len(records.person.present())
    if not people <= np.count_nonzero(is_new) < _MOST_RETURNS * people:
        return []
    starts = np.flatnonzero(np.append(True, is_new))
    return [
        name
        for name in table.names
        if name not in (records.roles.get("response"), records.roles.get("fused"))
        and not is_constant_within(table.sample(name, starts).codes, person[starts])
        and is_new[np.diff(table[name].codes) != 0].all()
    ]


def _is_within_people(records: Records, options: Options, name: str) -> bool:
    is_named = name in records.roles.values() or find_name(name, options.condition)
    return bool(is_named or _is_usual_factor(name) or _are_occasions(records.table[name].present()))


def _is_usual_factor(name: str) -> bool:
    key = name_key(name)
    return bool(OCCASION.fullmatch(key) or BLOCK.fullmatch(key) or FACTOR.search(key))


def _are_occasions(labels: list[str]) -> bool:
    """Such as pre and post, or session1 and session2."""
    return any(map(BEFORE_OR_AFTER.match, labels)) or all(
        any(map(_is_usual_factor, words_of(label))) for label in labels
    )


def _could_name_groups(records: Records, name: str, column: Column) -> bool:
    labels = column.present()
    if _NAME_OF_DATE.search(name_key(name)) or not column.test(bool).all():
        return False
    if len(labels) == len(records) or set(labels) <= set(digits):
        return False  # the numbers of rows, or of visits
    most_parts = records.person[combinations(records.person.codes, column.codes)[1]].counts.max()
    if quantities(labels) is not None and len(labels) == most_parts:
        return False  # levels that one person goes through, as ages are not
    cell = combinations(records.person.codes, records.stimulus.codes)[0]
    numbers_repetitions = "response" in records.roles and not has_repeats(cell, column.codes)
    return not (numbers_repetitions or is_constant_within(column.codes, cell))


def _places_of_groups(records: Records, options: Options) -> Column | None:
    """Each record's folder, if folders share people and their stimuli. Or its file, if named for kinds of people."""
    files = records.table.files
    if len(files.values) == 1 or "participant" not in records.roles:
        return None
    places = files.map(lambda file: PurePosixPath(file).parent.name or _kind_of_people(file))
    labels = places.present()
    are_dates_or_numbers = not any(map(words_of, labels))
    if len(labels) < 2 or are_dates_or_numbers or _are_occasions(labels):
        return None
    # Where each folder holds one id, the folders are a person's runs.
    if is_constant_within(records.person.codes, places.codes):
        return None
    firsts = combinations(records.person.codes, places.codes)[1]
    person = records.person[firsts]
    shared = places[firsts[person.counts[person.codes] > 1]].counts
    if not (shared > places[firsts].counts / 2).any():
        return None  # groups that each count from 1 share most ids of the smallest
    cell = combinations(records.person.codes, records.stimulus.codes)[0]
    design = [
        records.table[name].codes
        for name in records.table.names
        if name not in (records.roles.get("response"), records.roles.get("fused"))
        and _is_within_people(records, options, name)
        and is_constant_within(records.table[name].codes, files.codes)
    ]
    return None if is_constant_within(places.codes, combinations(cell, *design)[0]) else places


def _kind_of_people(file: str) -> str:
    return next(filter(KIND_OF_PEOPLE.fullmatch, words_of(file)), "")


def _are_same_people(records: Records, parts: Column) -> bool:
    return (
        not _are_serial(records.person.present())
        or _have_same_ages(records, parts)
        or _answer_alike(records, parts)
    )


def _are_serial(ids: list[str]) -> bool:
    """Such as 1, 2, 3 or P01, P02. Other codes, such as initials or a panel's, are not given out twice."""
    numbered = [name for name in ids if 0 < len(name) - len(name.rstrip(digits)) <= _LONGEST_SERIAL]
    prefixes = {name.rstrip(digits).casefold() for name in numbered}
    return len(numbered) > len(ids) / 2 and len(prefixes) <= max(len(numbered) / 2, 1)


def _have_same_ages(records: Records, parts: Column) -> bool:
    firsts = combinations(records.person.codes, parts.codes)[1]
    person = records.person[firsts]
    returning = firsts[person.counts[person.codes] > 1]
    ages = (
        records.table.sample(name, returning) for name in records.table.names if AGE.fullmatch(name_key(name))
    )
    return any(
        len(age.present()) >= _FEWEST_AGES and is_constant_within(age.codes, records.person.codes[returning])
        for age in ages
    )


def _answer_alike(records: Records, parts: Column) -> bool:
    """People differ widely in the illusion and each is steady, so the same people's answers correlate."""
    if len(parts.present()) > _MOST_PARTS:
        return False
    value = records.value
    if records.layout == "trials":
        scores = pd.Series(value.codes == value.counts.argmax(), dtype=float)
    else:
        scores = pd.Series(numbers_by_row(value))
    # The id may have decided which stimuli someone saw.
    scores -= scores.groupby([records.stimulus.codes, parts.codes]).transform("mean")
    means = scores.groupby([records.person.codes, parts.codes]).mean().unstack()
    people = means.notna().astype(int).T @ means.notna().astype(int)
    correlations = means.corr(min_periods=_FEWEST_TO_CORRELATE)
    least = np.tanh(_FISHER_Z / np.sqrt(np.maximum(people - 3, 1)))
    return bool((correlations > least).all(axis=None))

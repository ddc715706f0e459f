"""Columns of the design that vary within a person's trials of one stimulus: talkers, and factors that are pooled."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgurk.reading.columns.names import (
    AGE,
    BLOCK,
    FACTOR,
    OCCASION,
    OUTCOME,
    TALKER,
    TIMING,
    TRAIT,
    TRIAL_NUMBER,
    words_of,
)
from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.table import ROWS_TO_JUDGE, combinations, is_constant_within, join, name_key
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

_MOST_LEVELS = 20
_FEWEST_CELLS = 4  # for balance to be more than chance
_SHARE_BALANCED = 0.8
_TALKER_CODE = re.compile("(f|m|w|(fe)?male|(wo)?man)[0-9]{1,2}")


def by_talker(records: Records, options: Options, notes: list[Note]) -> Records:
    """Where several talkers share the name of a stimulus, each has a stimulus of their own."""
    conditions = set(map(records.table.find, options.condition))
    names = [] if records.wide else records.table.names
    talkers = [name for name in names if TALKER.fullmatch(name_key(name))]
    for name in talkers or [
        name for name in names if _describes_talkers(name) or _codes_talkers(records, name)
    ]:
        if name in conditions or name in records.roles.values():
            continue
        talker = records.table[name].map(lambda cell: "" if is_blank(cell) else cell).in_one_case()
        named = talker.test(bool)
        if not is_constant_within(talker.codes[named], records.stimulus.codes[named]):
            notes.append(_talkers_kept_apart(name))
            stimulus = join(lambda who, clip: f"{who}_{clip}" if who else clip, talker, records.stimulus)
            records = replace(records, stimulus=stimulus)
    return records


def _describes_talkers(name: str) -> bool:
    """Talkers of two sexes or ages are two talkers."""
    words = words_of(name)
    return any(map(TALKER.fullmatch, words)) and any(TRAIT.fullmatch(w) or AGE.fullmatch(w) for w in words)


def _codes_talkers(records: Records, name: str) -> bool:
    """Under any name, f1 and m2 are talkers if one person meets both sexes."""
    cells = records.table.sample(name, slice(ROWS_TO_JUDGE)).present()
    if not cells or not all(_TALKER_CODE.fullmatch(name_key(cell)) for cell in cells):
        return False
    sex = records.table[name].map(lambda cell: cell[:1].casefold())
    return set(sex.present()) in ({"m", "f"}, {"m", "w"}) and not is_constant_within(
        sex.codes, records.person.codes
    )


def note_pooled_factors(records: Records, fitted: Mask, notes: list[Note]) -> None:
    """A factor has a usual name, or else levels that are equally frequent in most cells, as no outcome has."""
    table = records.table
    routine = (BLOCK, TRIAL_NUMBER, OUTCOME, TIMING)
    names = [name for name in table.names if name not in (*records.roles.values(), *records.levels)]
    names = [name for name in names if not any(each.fullmatch(name_key(name)) for each in routine)]
    if records.layout != "trials" or not names:
        return
    rows = records.rows_of_some_people()
    rows = rows[fitted[rows]]
    cell = combinations(
        *(key.codes[rows] for key in [records.person, records.stimulus, *records.levels.values()])
    )[0]
    pooled = []
    for name in names:
        column = table.sample(name, rows).in_one_case()
        filled = column.test(lambda level: not is_blank(level) or level.casefold() == "none")
        level = column.codes[filled]
        if len(column.present()) > _MOST_LEVELS or is_constant_within(level, cell[filled]):
            continue
        is_usual = OCCASION.fullmatch(name_key(name)) or FACTOR.search(name_key(name))
        if is_usual or _is_balanced(level, cell[filled]):
            pooled.append(name)
    if pooled:
        notes.append(_factors_pooled(pooled))


def _is_balanced(level: Indices, cell: Indices) -> bool:
    joint, firsts = combinations(cell, level)
    levels = np.bincount(cell[firsts])
    trials = np.bincount(cell)
    uneven = np.bincount(cell[firsts], np.bincount(joint) * levels[cell[firsts]] != trials[cell[firsts]])
    balanced = (levels == len(np.unique(level))) & (uneven == 0)
    return bool(balanced.sum() >= max(_SHARE_BALANCED * np.count_nonzero(trials), _FEWEST_CELLS))


@note(INFO)
def _talkers_kept_apart(column: str) -> str:
    return f"Each talker in '{column}' has stimuli of their own. To compare talkers, use {option('condition', column)}."


@note(CAUTION)
def _factors_pooled(columns: Sequence[str]) -> str:
    return (
        f"Trials of the same person and stimulus differ in {listing(columns)}, and are pooled. To keep them apart use "
        f"{option('condition', columns[0])}, and to keep only some use {option('where')}."
    )

"""What the order of the rows gives away, whatever the columns are called and in whatever language."""

import re
from string import digits

import numpy as np

from mcgurk.reading.columns.labelled import kind_in_name
from mcgurk.reading.columns.names import BLOCK, FACTOR, OCCASION, OUTCOME, TALKER, TIMING
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import FILE_NAME, Options
from mcgurk.reading.platforms import bookkeeping_columns, own_study
from mcgurk.reading.table import combinations, find_name, is_constant_within, name_key
from mcgurk.scoring.syllables import stimulus_syllables
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError
from mcgurk.support.remedies import option

_MOST_RETURNS = 4  # of an id, on average. With more, the rows are not in the order of people
_MOST_PARTS = 20
_SHARE_OF_PEOPLE = 0.8
_NAME_OF_DATE = re.compile("date|datum|time|zeit")
_NAME_OF_VISIT = re.compile(f"(?!phase){OCCASION.pattern}")
_BEFORE_OR_AFTER = re.compile(r"(pre|post)(test|training|\b|_)|before|after|retest", re.IGNORECASE)


def require_ids_not_reused(records: Records, options: Options) -> None:
    """Ids that start again further down, just where a column changes, may be those of other people."""
    person = records.person.codes
    if records.wide or options.participant is not None:
        return
    is_new = person[1:] != person[:-1]
    people = len(records.person.present())
    if not people <= np.count_nonzero(is_new) < _MOST_RETURNS * people:
        return
    starts = np.flatnonzero(np.append(True, is_new))
    table = records.table

    def marks_stretches(name: str) -> bool:
        """Whether the column changes where an id comes again, and nowhere else."""
        if is_constant_within(table.sample(name, starts).codes, person[starts]):
            return False
        return bool(np.isin(np.flatnonzero(np.diff(table[name].codes)) + 1, starts).all())

    outcomes = (records.roles.get("response"), records.roles.get("fused"))
    changing = [name for name in table.names if name not in outcomes and marks_stretches(name)]
    if any(_is_within_people(records, options, name) for name in changing):
        return
    for name in changing:
        if is_constant_within(
            table[name].in_one_case().codes, combinations(person, records.stimulus.codes)[0]
        ):
            continue
        values = table[name].present()
        if _NAME_OF_DATE.search(name_key(name)) or not table[name].test(bool).all():
            continue
        if len(values) == len(table) or set(values) <= set(digits):
            continue  # numbers of rows, or of visits
        given = records.roles.get("participant", FILE_NAME)
        raise DataError(
            f"{table.title}: the same ids come again with another value of '{name}'. If these are other people, "
            f"tell them apart with {option('participant', f'{name},{given}')}. If they are the same, keep the levels "
            f"apart with {option('condition', name)}, or pool them with {option('participant', given)}.",
            "participant",
        )


def _is_within_people(records: Records, options: Options, name: str) -> bool:
    key = name_key(name)
    is_usual = OCCASION.fullmatch(key) or BLOCK.fullmatch(key) or FACTOR.search(key)
    is_named = name in records.roles.values() or find_name(name, options.condition)
    return bool(is_usual or is_named or any(map(_BEFORE_OR_AFTER.match, records.table[name].present())))


def require_no_unmarked_practice(records: Records, fitted: Mask, options: Options) -> None:
    """A short part with a label of its own that opens nearly everyone's trials is likely to be practice."""
    table = records.table
    chosen = [*options.condition, *(each.column for each in options.where)]
    names = [
        name
        for name in table.names
        if not (name in records.roles.values() or find_name(name, chosen))
        and not any(each.fullmatch(name_key(name)) for each in (OUTCOME, TIMING, TALKER, _NAME_OF_VISIT))
        and not FACTOR.search(name_key(name).replace("cond", ""))  # which may as well be practice
    ]
    if records.layout != "trials" or not names or own_study.wrote(table):
        return
    rows = records.rows_of_some_people()
    rows = rows[np.argsort(records.person.codes[rows], kind="stable")]
    for name in names:
        column = table.sample(name, rows)
        if len(column.values) > _MOST_PARTS or len(set(map(name_key, column.values))) < 2:
            continue
        if any(_BEFORE_OR_AFTER.match(label) or kind_in_name(label) for label in column.values):
            continue
        opening = _short_opening(column.codes, records.person.codes[rows])
        if (
            opening is not None
            and (label := column.values[opening])
            and fitted[rows][column.codes == opening].any()
        ):
            rest = ",".join(each.replace(",", "\\,") for each in column.values)
            raise DataError(
                f"{table.title}: people start with a few trials whose '{name}' is '{label}', which look like "
                f"practice. Leave them out with {option('where', f'{name}!={label}')}, or keep them with "
                f"{option('where', f'{name}={rest}')}.",
                "where",
            )


def _short_opening(level: Indices, person: Indices) -> int | None:
    """The level that comes first and never again, on at most half as many rows as the level after it."""
    starts = np.flatnonzero(np.diff(level, prepend=-1) | np.diff(person, prepend=-1))
    if len(starts) > len(combinations(person, level)[1]):
        return None  # the levels are mixed
    length = np.diff(starts, append=len(level))
    is_first = np.diff(person[starts], prepend=-1) != 0
    is_short = is_first[:-1] & ~is_first[1:] & (2 * length[:-1] <= length[1:])
    if not is_short.any():
        return None
    openings = np.bincount(level[starts[:-1]][is_short])
    return int(openings.argmax()) if openings.max() >= _SHARE_OF_PEOPLE * is_first.sum() else None


def require_stimulus_on_each_trial(records: Records) -> None:
    """Some people write a stimulus only where it changes. The trials below it would be lost."""
    named = records.stimulus.test(bool)
    if records.layout != "trials" or named.all() or bookkeeping_columns(records.table):
        return
    codes = records.value.codes
    is_answer = np.isin(codes, codes[named]) & records.value.test(bool)
    is_answer |= records.value.test(stimulus_syllables)
    continued = (named & is_answer)[:-1] & (~named & is_answer)[1:]
    if continued.sum() > max(named.sum() / 2, 1):
        records.table.refuse(
            continued.argmax() + 1,
            f"there is an answer but no stimulus, as below most stimuli. Fill it in on every row, or leave out such "
            f"rows with {option('where')}.",
        )

"""What the order of the rows gives away, whatever the columns are called and in whatever language."""

import re
from string import ascii_lowercase

import numpy as np

from mcgurk.reading.columns.labelled import kind_in_name
from mcgurk.reading.columns.names import BEFORE_OR_AFTER, FACTOR, OCCASION, OUTCOME, TALKER, TIMING
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.platforms import bookkeeping_columns, own_study
from mcgurk.reading.table import combinations, find_name, is_constant_within, name_key
from mcgurk.scoring.syllables import stimulus_syllables
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError
from mcgurk.support.remedies import option

_MOST_PARTS = 20
_MOST_PRACTICE_TRIALS = 24
_SHARE_OF_PEOPLE = 0.8
_SHORTEST_FULL_BLOCK = 0.2  # as a share of all the trials
_NAME_OF_VISIT = re.compile(f"(?!phase){OCCASION.pattern}")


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
        if any(BEFORE_OR_AFTER.match(label) or kind_in_name(label) for label in column.values):
            continue
        opening = _short_opening(column.codes, records.person.codes[rows])
        if opening is None or not (label := column.values[opening]) or _starts_a_series(label, column.values):
            continue
        opens = column.codes == opening
        if fitted[rows][opens].any() and not _is_part_of_the_study(records.take(rows), opens):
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
    is_short = (
        is_first[:-1] & ~is_first[1:] & (length[:-1] <= np.minimum(length[1:] / 2, _MOST_PRACTICE_TRIALS))
    )
    if not is_short.any():
        return None
    openings = np.bincount(level[starts[:-1]][is_short])
    return int(openings.argmax()) if openings.max() >= _SHARE_OF_PEOPLE * is_first.sum() else None


def _starts_a_series(label: str, labels: list[str]) -> bool:
    """As block 1 or list A does. Practice that is numbered at all is 0."""
    counted = [str(number) for number in range(1, len(labels) + 1)]
    keys = set(map(name_key, labels))
    return any(
        keys == set(series) and name_key(label) == series[0]
        for series in (counted, ascii_lowercase[: len(labels)])
    )


def _is_part_of_the_study(records: Records, opens: Mask) -> bool:
    """Whether the rows that open are a block in full, or were only sorted to the top by their answers."""
    early = records.stimulus[opens].counts
    late = records.stimulus[~opens].counts
    if not (early * late).any():  # stimuli of their own, which practice would present less often
        return bool(early[early > 0].mean() >= late[late > 0].mean())
    if is_constant_within(opens, combinations(records.stimulus.codes, records.value.codes)[0]):
        return True
    has_each_twice = (early[late > 0] >= 2 * len(records.person.present())).all()
    return bool(has_each_twice and opens.mean() > _SHORTEST_FULL_BLOCK)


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

"""Practice trials: left out where a label marks them, and asked about where only their place suggests them."""

import re
from string import ascii_lowercase

import numpy as np

from mcgurk.reading.columns.labelled import kind_in_name, label_columns, says
from mcgurk.reading.columns.names import BEFORE_OR_AFTER, FACTOR, OCCASION, OUTCOME, TALKER, TIMING, words_of
from mcgurk.reading.columns.numbers import is_blank, number
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options, commas_protected
from mcgurk.reading.platforms import own_study
from mcgurk.reading.table import Column, combinations, find_name, is_constant_within, name_key
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.remedies import option

_PRACTICE = re.compile(
    r"pra[ck]t?|pr[aá]cti[cs][ea]s?|prati(que|ca)|warm ?up|(ü|ue)bung\w*|oefen\w*|練習\w*|练习|연습"
)
# These may also be the very thing that is studied.
_MAYBE_PRACTICE = re.compile(r"train(ing)?|entra[iî]nement|familiari[sz]ation|demo|example|tutorial")
_MOST_WORDS = 4  # of a label
_MOST_PARTS = 20
_MOST_PRACTICE_TRIALS = 24
_SHARE_OF_PEOPLE = 0.8
_SHORTEST_FULL_BLOCK = 0.2  # as a share of all the trials
_NAME_OF_VISIT = re.compile(f"(?!phase){OCCASION.pattern}")


def without_practice(records: Records, options: Options, notes: list[Note]) -> Records:
    """Practice is a part of each person's trials. A label that covers whole people is that of a group."""
    labelled = [(name, name, column) for name, column in label_columns(records, _may_mark_practice)]
    labelled += [("", records.roles.get("stimulus", ""), records.stimulus), ("", "", records.table.files)]
    for name, header, column in labelled:
        filters = [each for each in options.where if name_key(each.column) == name_key(header) and each.keeps]
        is_condition = name_key(name) in map(name_key, options.condition)
        practice = _practice_rows(name, column, surely=is_condition)
        if filters or not practice.any():
            continue
        practised = set(records.person[practice].present())
        if len(practised & set(records.person[~practice].present())) > len(practised) / 2:
            notes.append(_practice_left_out(header, column[practice].present()))
            return without_practice(records.take(~practice), options, notes)
    return records


def _may_mark_practice(name: str, labels: list[str]) -> bool:
    return says(_PRACTICE, name) or any(says(_PRACTICE, v) or says(_MAYBE_PRACTICE, v) for v in labels)


def _practice_rows(name: str, column: Column, *, surely: bool) -> Mask:
    if says(_PRACTICE, name) and name_key(name).endswith("thisn"):  # the counter of a PsychoPy loop
        return column.test(lambda cell: not is_blank(cell))
    if _PRACTICE.fullmatch(re.sub("^is|(trial|block|mode|phase)s?$", "", name_key(name))):
        return column.test(lambda cell: number(cell, truth=True) == 1 or says(_PRACTICE, cell))
    labels = {label for label in column.values if not name or len(words_of(label)) <= _MOST_WORDS}
    practice = column.test(lambda label: label in labels and says(_PRACTICE, label))
    if surely or practice.any() or not name:
        return practice
    maybe = column.test(lambda label: label in labels and says(_MAYBE_PRACTICE, label))
    return maybe if maybe.mean() <= 1 / 2 else practice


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
            rest = ",".join(map(commas_protected, column.values))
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


@note(INFO)
def _practice_left_out(column: str, labels: list[str]) -> str:
    where = f" in '{column}'" if column else ""
    remedy = f"list every value to keep in {option('where')}" if column else "rename them"
    return f"Trials that are marked as practice{where} ({listing(labels, 4)}) are skipped. To fit them, {remedy}."

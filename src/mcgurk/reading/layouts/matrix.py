"""The matrix layout: a column for each stimulus, among columns and rows that are something else."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NoReturn

import numpy as np

from mcgurk.data.dataset import MAX_STIMULI, require_size
from mcgurk.reading.columns.id_columns import are_names, column_of_names, is_personal, numbered
from mcgurk.reading.columns.labelled import kind_in_name
from mcgurk.reading.columns.names import (
    CLIP,
    PERSON_VARIABLE,
    STATISTIC,
    TALKER,
    candidates,
    is_summary,
    usual_ranks,
    words_of,
)
from mcgurk.reading.columns.numbers import is_blank, numbers, numbers_by_row
from mcgurk.reading.columns.roles import Roles, fill_roles
from mcgurk.reading.columns.summaries import sums_up
from mcgurk.reading.files.header import UNNAMED, repeats_of
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.layouts.wide import holds_numbers, melt, require_row_per_person, with_names_numbered
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column, TextTable, name_key
from mcgurk.scoring.syllables import pair_in_name, stimulus_syllables
from mcgurk.support.arrays import Array
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

_MOST_FUSIONS = 10  # that a stimulus usually has trials for
_FEWEST_FOR_A_MARGIN = 3  # people
_MOST_STATISTICS = 6
_NUMBER_OF_PERSON = re.compile(r"[ps]?[\W_]?[0-9]+", re.IGNORECASE)
_SCORE = re.compile("acc|accuracy|correct|scores?|lipreading|speechreading|threshold")
_SHORTEST_SERIES = 3
_QUESTIONNAIRE = re.compile("[A-Z]{2,}[-_ ]?([2-9]|[1-9][0-9])")  # AQ10, SRS-2
_PERCENT_MARK = re.compile(r"[ _]?[(\[]?%[)\]]?$")
_SPREAD = re.compile(r".*[\W_](sd|se|sem|std|rt)\W?", re.IGNORECASE)


def matrix_records(table: TextTable, options: Options, roles: Roles, notes: list[Note]) -> Records:
    if options.fusion or options.answers is not None:
        _not_a_matrix(table)
    _require_header(table)
    fill_roles(table, options, roles, "participant", "trials")
    if not options.trials and name_key(roles.get("trials", "")) == "total":
        del roles["trials"]  # the sum of the row
    first = table.names[0]
    asked = [*options.variables, *(each.column for each in options.where), *options.condition]
    aside = set(map(table.find, asked))
    table = _without_summaries(table, table[roles.get("participant", first)], notes)
    unsettled = "participant" not in roles and options.participant is None
    personal = []
    if unsettled and first not in {*aside, *roles.values()} and _holds_ids(table, first):
        if is_personal(table, first):
            aside.add(first)
            personal = [first]
        else:
            roles["participant"] = first
    aside |= {*roles.values(), "simulated"}

    numeric = [name for name in table.names if name not in aside and holds_numbers(table[name], options)]
    names = _without_scores(_stimulus_columns(table, numeric, notes), notes)
    table, names = _without_margins(table, roles.get("participant"), names, notes)
    if "participant" in roles:
        ids = table[roles["participant"]]
        if all(map(pair_in_name, ids.present() or [""])):
            raise DataError(
                f"{table.title}: the rows are stimuli. Transpose it, so that each row is a person."
            )
        require_row_per_person(table, ids, options)
        if unsettled:
            _require_clear_direction(table, first, names)
    require_size(len(table), len(names))
    records = melt("matrix", table, options, roles, names)
    if of_names := column_of_names(table, *personal):
        records = with_names_numbered(records, table, of_names, options, notes)
    elif personal:
        notes.append(_ids_are_row_numbers(first))
    return replace(records, stimulus=records.header.map(lambda name: _PERCENT_MARK.sub("", name) or name))


def has_people_in_columns(table: TextTable, options: Options) -> bool:
    """Whether the columns are named like people, or else the rows like stimuli."""
    if options.fusion or options.answers is not None or options.participant is not None:
        return False
    first = _column_of_labels(table)
    others = [name for name in table.names if name != first and not is_summary(name)]
    if "participant" in usual_ranks(first or "") or any(map(usual_ranks, others)):
        return False
    others = [name for name in others if holds_numbers(table[name], options)]
    labels = table.sample(first, slice(MAX_STIMULI + 1)).present() if first else []
    if _all_called("participant", others):
        return not _all_called("participant", labels)
    if not (first and others) or len(labels) < len(table):
        return False
    is_of_stimuli = "stimulus" in usual_ranks(first) or TALKER.fullmatch(name_key(first))
    if is_of_stimuli or all(map(_is_two_syllables, labels)):  # as in a table of one person's counts, too
        return len(others) > 1 and all(_NUMBER_OF_PERSON.fullmatch(name) for name in others)
    labels = [label for label in labels if not is_summary(label)]
    are_clips = _all_called("stimulus", labels) or all(
        pair_in_name(v) or CLIP.search(v) for v in labels or [""]
    )
    return are_clips and not any(map(pair_in_name, others))


def _require_clear_direction(table: TextTable, first: str, names: list[str]) -> None:
    """Studies seldom have more stimuli than people. Where this one would, some name must say that it is so."""
    rows = _word_of_series(table[first].present())
    columns = _word_of_series(names)
    if len(names) <= len(table) or not rows or not columns or any(map(pair_in_name, names)):
        return
    are_rows_people = "participant" in usual_ranks(rows) or _NUMBER_OF_PERSON.fullmatch(table[first].at(0))
    are_columns_stimuli = usual_ranks(columns) or TALKER.fullmatch(columns) or len(columns) == 1
    if not (are_rows_people or are_columns_stimuli):
        raise DataError(
            f"{table.title}: either the rows ({listing(table[first].present(), 2)}) or the columns "
            f"({listing(names, 2)}) could be the people. If the rows are, use {option('participant', first)}. If the "
            "columns are, transpose the table.",
            "participant",
        )


def _word_of_series(labels: list[str]) -> str | None:
    """The word that labels such as ppn1 and ppn2 share."""
    words = {"".join(words_of(label)) for label in labels}
    return words.pop() if len(words) == 1 and len(labels) > 1 and all(map(_is_numbered, labels)) else None


def _is_two_syllables(label: str) -> bool:
    words = words_of(label)
    return len(words) == 2 and all(len(word) > 1 and stimulus_syllables(word) for word in words)


def _column_of_labels(table: TextTable) -> str | None:
    """The first that is not named like a person."""
    return next((name for name in table.names if not _all_called("participant", [name])), None)


def _all_called(role: str, names: list[str]) -> bool:
    """Like subj1 and subj2."""
    return bool(names) and all(_is_numbered(n) and role in usual_ranks("".join(words_of(n))) for n in names)


def _is_numbered(name: str) -> bool:
    return any(map(str.isdigit, name))


def transposed_records(table: TextTable, options: Options, roles: Roles, notes: list[Note]) -> Records:
    first = _column_of_labels(table)
    if first:
        table = _without_summaries(table, table[first], notes)
        roles["stimulus"] = first
    numeric = [name for name in table.names if name != first and holds_numbers(table[name], options)]
    names = _stimulus_columns(table, numeric, notes)
    require_size(len(names), len(table))
    records = melt("matrix", table, options, {"participant": first} if first else {}, names)
    if (lost := ~records.person.test(bool) & ~np.isnan(numbers_by_row(records.value))).any():
        records.table.refuse(lost.argmax(), "there are numbers but no stimulus. Name it, or remove the row.")
    notes.append(_people_in_columns(len(names)))
    person = numbered(records.header) if are_names(names) else records.header
    return replace(records, roles=roles, person=person, stimulus=records.person)


def _without_scores(names: list[str], notes: list[Note]) -> list[str]:
    """A column is a score if its name says so, or if it has a plain word where the stimuli are a series."""
    clips = [name for name in names if not kind_in_name(name)]
    series = [name for name in clips if _is_numbered(name) or pair_in_name(name) or CLIP.search(name)]
    scores = [name for name in names if any(map(_SCORE.fullmatch, words_of(name)))]
    if len(scores) >= len(clips):
        scores = []  # as in s1_score and s2_score
    if len(series) > max(len(clips) / 2, 1):
        scores += [name for name in clips if name not in (*series, *scores)]
    stems = Counter(tuple(words_of(name)) for name in series)
    if max(stems.values(), default=0) >= _SHORTEST_SERIES:
        alone = [name for name in series if stems[tuple(words_of(name))] == 1 and name not in scores]
        scores += [name for name in alone if _QUESTIONNAIRE.fullmatch(name) and not pair_in_name(name)]
    if not scores or len(scores) == len(names):
        return names
    notes.append(_columns_are_scores(scores))
    return [name for name in names if name not in scores]


def _without_margins(
    table: TextTable, ids: str | None, names: list[str], notes: list[Note]
) -> tuple[TextTable, list[str]]:
    """Without a row or a last column that is the sum or mean of those before it, and that has a word for a name."""

    @cache
    def grid() -> Array:
        return np.array([numbers_by_row(table[name]) for name in names])

    if not _is_numbered(names[-1]) and not pair_in_name(names[-1]) and len(table) >= _FEWEST_FOR_A_MARGIN:
        *others, last = grid()
        if others and sums_up(last, np.array(others), _FEWEST_FOR_A_MARGIN):
            notes.append(_columns_are_summaries(names[-1]))
            names = names[:-1]
            grid.cache_clear()
    if ids:
        # The statistics follow the last person, whose id has a number.
        people = int(np.flatnonzero(np.append(True, table[ids].test(_is_numbered)))[-1])
        may_have_some = people >= _FEWEST_FOR_A_MARGIN and 0 < len(table) - people <= _MOST_STATISTICS
        if may_have_some and any(sums_up(row, grid().T[:people]) for row in grid().T[people:]):
            notes.append(_summary_rows_left_out(table[ids][people:].present() or ["without an id"]))
            table = table.take(slice(people))
    return table, names


def _not_a_matrix(table: TextTable) -> NoReturn:
    raise DataError(
        f"{table.title}: no column is clearly the stimulus, and this is no matrix of fusion rates. If each "
        f"column is one trial's answer, give a {option('stimuli')} table with the columns 'column', 'stimulus', "
        "'auditory' and 'visual'. If each row is a trial or a count, name its columns with "
        f"{option('stimulus')} and {option('response')} or {option('fused')}. The columns are {table.listed}.",
        "stimulus",
    )


def _require_header(table: TextTable) -> None:
    repeats = repeats_of(table.names, table.names)
    names = [name for name in table.names[1:] if name not in repeats]
    values = numbers(names or table.names[:1])
    rates = ((values >= 0) & (values <= 1)).all() and names != ["1"]
    if (rates or (repeats and not np.isnan(values).any())) and not any(
        candidates("participant", table.names)
    ):
        raise DataError(f"{table.title}: the first row holds numbers. Add a header that names the stimuli.")


def _holds_ids(table: TextTable, name: str) -> bool:
    """Whether a first column with no usual name holds ids: it is unnamed, or counts 1, 2, 3, or is text."""
    ids = table[name]
    values = numbers(ids.values)[ids.codes[~ids.test(is_blank)]]
    counting = len(values) > 1 and np.array_equal(np.sort(values), np.arange(1, len(values) + 1))
    # Out of order, small counts of fusions could look like ids.
    counting = counting and (len(values) > _MOST_FUSIONS or (np.diff(values) == 1).all())
    # And s1, beside s2 and s3, is a stimulus.
    counting = counting and not (_is_numbered(name) and words_of(name) in map(words_of, table.names[1:]))
    text = len(values) > 0 and np.isnan(values).all() and not PERSON_VARIABLE.fullmatch(name_key(name))
    return bool(UNNAMED.fullmatch(name) or counting or text)


def _stimulus_columns(table: TextTable, numeric: list[str], notes: list[Note]) -> list[str]:
    def describes(name: str) -> bool:
        known = PERSON_VARIABLE.fullmatch(name_key(name)) or STATISTIC.fullmatch(name_key(name))
        row_names = name == table.names[0] and UNNAMED.fullmatch(name)
        return bool(known or row_names or _SPREAD.fullmatch(name) or "participant" in usual_ranks(name))

    rest = [name for name in numeric if not describes(name)]
    # Where every column is called like "s1_mean", the word marks no summary of the others.
    names = [n for n in rest if not is_summary(n)] or [n for n in rest if not is_summary(n, whole=True)]
    if not any(table[name].present() for name in names):
        _not_a_matrix(table)
    for wrong, problem in [
        (list(filter(UNNAMED.fullmatch, names)), "has no name"),
        (repeats_of(names, names), "repeats another's name"),
    ]:
        if wrong:
            raise DataError(f"{table.title}: '{wrong[0]}' {problem}. Give each stimulus a name of its own.")
    if others := sorted(name for name in set(numeric) - set(names) if not UNNAMED.fullmatch(name)):
        notes.append(_columns_are_not_stimuli(others))
    return names


def _without_summaries(table: TextTable, labels: Column, notes: list[Note]) -> TextTable:
    summary = labels.test(is_summary)
    if not summary.any() or summary.all():
        return table
    summary |= np.maximum.accumulate(summary) & labels.test(lambda name: STATISTIC.fullmatch(name_key(name)))
    notes.append(_summary_rows_left_out(labels[summary].present()))
    return table.take(~summary)


@note(INFO)
def _ids_are_row_numbers(column: str) -> str:
    return f"'{column}' may identify people, so ids are row numbers. To use it, name it with {option('participant')}."


@note(INFO)
def _columns_are_not_stimuli(columns: Sequence[str]) -> str:
    return f"By their names, the columns {listing(columns)} are not stimuli. To fit one, rename it."


@note(CAUTION)
def _columns_are_scores(columns: Sequence[str]) -> str:
    return (
        f"The columns {listing(columns)} are not named like the stimuli, so they are not fitted. To fit one, name it "
        f"like the others. To use one as a variable, name it with {option('variables')}."
    )


@note(INFO)
def _columns_are_summaries(column: str) -> str:
    return f"The column '{column}' is the sum or the mean of the stimuli, and is left out."


@note(INFO)
def _people_in_columns(people: int) -> str:
    return f"By their names, the rows are stimuli and the {people:,} columns are people."


@note(INFO)
def _summary_rows_left_out(rows: Sequence[str]) -> str:
    return f"The rows {listing(rows)} are summaries, not people, and are left out."

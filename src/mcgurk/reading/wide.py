"""The matrix and survey layouts: a row is a person, and a cell is a record."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from mcgurk.dataset import require_size
from mcgurk.errors import DataError, listing
from mcgurk.reading.header import REPEATED, UNNAMED
from mcgurk.reading.names import PERSON_VARIABLE, STATISTIC, SUMMARY, candidates, usual_ranks
from mcgurk.reading.numbers import is_blank, numbers
from mcgurk.reading.options import Options
from mcgurk.reading.records import Records
from mcgurk.reading.roles import FILE_NAME, Roles, ask, fill_roles, guess, is_personal
from mcgurk.reading.table import Column, Table, combinations, name_key, tidy
from mcgurk.scoring.syllables import pair_in_name

_PERCENT_MARK = re.compile(r"[ _]?[(\[]?%[)\]]?$")
_SURVEY_HELP = (
    "If each column is one trial's answer, pass --stimuli a table with the columns 'column', 'stimulus', "
    "'auditory' and 'visual'. If each row is a trial or a count, name its columns with --stimulus and "
    "--response or --fused."
)


def survey_key(table: Table, options: Options, stimuli: Table | None) -> str | None:
    """The column of the stimulus table that names columns of the data, if these are a survey's."""
    if stimuli is None:
        return None
    key = guess(stimuli, "column", [])
    column = key or guess(stimuli, "stimulus", []) or stimuli.names[0]
    listed = {name.casefold() for name in stimuli[column].present()}
    names = [name for name in table.names if name.casefold() in listed]
    # A table that lists only stimuli may as well describe a matrix.
    typed = key or options.fusion or options.answers is not None
    return column if names and (typed or not any(_holds_numbers(table[n], options) for n in names)) else None


def survey_records(
    table: Table, options: Options, roles: Roles, stimuli: Table, key: str, notes: list[str]
) -> Records:
    spelling = {name.casefold(): name for name in table.names}
    listed = stimuli[key].map(
        lambda name: name if name in table.cells else spelling.get(name.casefold(), name)
    )
    if absent := [name for name in listed.present() if name not in table.cells]:
        notes.append(
            f"{stimuli.title} lists the columns {listing(absent)}, which the data lack. Check their spelling."
        )
    rows = np.flatnonzero(listed.test(table.cells.__contains__))
    names = [listed.at(row) for row in rows]
    seen: set[str] = set()
    for row, name in zip(rows, names, strict=True):
        if name in seen:
            stimuli.refuse(row, f"the column '{name}' is listed twice. List each column once.", "stimuli")
        seen.add(name)
    if twins := [n for n in table.names if (m := REPEATED.fullmatch(n)) and m[1] in seen and n not in seen]:
        raise DataError(
            f"{table.title} has several columns of the same name. In {stimuli.title}, list the later ones as "
            f"{listing(twins)}.",
            "stimuli",
        )
    fill_roles(table, options, roles, ("participant",))
    records = _melt("survey", table, options, roles, names)
    about = stimuli.take(np.tile(rows, len(table)))
    if repeated := len(table) - len(records.person.present()):
        notes.append(
            f"{repeated:,} rows repeat an earlier row's participant, and their trials are pooled. If they "
            "are different people, name another column with --participant."
        )
    return replace(records, stimulus=about[guess(stimuli, "stimulus", [key]) or key], about_stimuli=about)


def matrix_records(table: Table, options: Options, roles: Roles, notes: list[str]) -> Records:
    if options.fusion or options.answers is not None:
        raise DataError(f"{table.title}: no column is clearly the stimulus. {_SURVEY_HELP}", "stimulus")
    _require_header(table)
    fill_roles(table, options, roles, ("participant", "trials"))
    if "trials" in roles and not options.trials and name_key(roles["trials"]) == "total":
        del roles["trials"]  # the sum of the row
    first = table.names[0]
    asked = [*options.variables, *(each.column for each in options.where), options.condition or ""]
    aside = {*map(table.find, asked), *roles.values()}
    if (
        "participant" not in roles
        and options.participant is None
        and first not in aside
        and _holds_ids(table, first)
    ):
        roles["participant"] = first
        aside.add(first)
    if "participant" in roles:
        table = _without_summaries(table, table[roles["participant"]], notes)
        _require_row_per_person(table, table[roles["participant"]], options)
    numeric = [name for name in table.names if name not in aside and _holds_numbers(table[name], options)]
    if not any(table[name].present() for name in numeric):
        raise DataError(
            f"{table.title}: no column holds fusion rates, and none is clearly the stimulus. {_SURVEY_HELP} "
            f"The columns are {listing(table.names, 40)}.",
            "stimulus",
        )
    others = [name for name in numeric if not _is_stimulus(name, name == first)]
    names = [name for name in numeric if name not in set(others)]
    for name in names:
        if UNNAMED.fullmatch(name) or ((twin := REPEATED.fullmatch(name)) and twin[1] in table.cells):
            problem = "has no name" if UNNAMED.fullmatch(name) else "repeats another's name"
            raise DataError(
                f"{table.title}: '{name}' {problem}. Give each stimulus's column a name of its own."
            )
    if not names:
        ask(table, "stimulus", "no column is clearly a stimulus")
    if others := [name for name in others if not UNNAMED.fullmatch(name) and name != "simulated"]:
        notes.append(f"By their names, the columns {listing(others)} are not stimuli. To fit one, rename it.")
    require_size(len(table), len(names))
    records = _melt("matrix", table, options, roles, names)
    return replace(records, stimulus=records.header.map(lambda name: _PERCENT_MARK.sub("", name) or name))


def _melt(layout: str, table: Table, options: Options, roles: Roles, names: list[str]) -> Records:
    if "participant" in roles:
        person = table[roles["participant"]]
    else:
        files, places = table.files.map(lambda name: PurePosixPath(name).stem), table.place[table.rows]
        if options.participant == FILE_NAME or len(files.present()) == len(table) > 1:
            person = files
        else:
            several = len(table.origins) > 1
            person = Column.of(
                [f"{files.at(row)} " * several + str(place) for row, place in enumerate(places)]
            )
    rows = np.repeat(np.arange(len(table)), len(names))
    header = Column(np.tile(np.arange(len(names)), len(table)), names)
    cells = np.column_stack([table.cells[name][table.rows] for name in names]).ravel()
    return Records(layout, roles, table.take(rows), person[rows], header, Column.of(cells).map(tidy), header)


def _require_header(table: Table) -> None:
    values = numbers(table.names[1:] or table.names)
    names = [name for name in table.names[1:] if not REPEATED.fullmatch(name)]
    repeats = len(names) < len(values) and not np.isnan(numbers(names)).any() and bool(names)
    rates = ((values >= 0) & (values <= 1)).all() and table.names[1:] != ["1"]
    if (rates or repeats) and not any(candidates("participant", table.names[:1])):
        raise DataError(f"{table.title}: the first row holds numbers. Add a header that names the stimuli.")


def _require_row_per_person(table: Table, ids: Column, options: Options) -> None:
    if all(map(pair_in_name, ids.present())):
        raise DataError(f"{table.title}: the rows are stimuli. Transpose it, so that each row is a person.")
    ids = ids.in_one_case()
    joint, firsts = combinations(ids.codes)
    again = (firsts[joint] != np.arange(len(table))) & ids.test(bool)
    if again.any() and not options.condition:
        row = again.argmax()
        table.refuse(
            row,
            f"'{ids.at(row)}' has a second row, after {table.locate(firsts[joint[row]])}. If each row is a "
            "trial or a count, name the columns with --stimulus and --response or --fused. If each is a "
            "person, remove one, or tell them apart with --condition or --where. The columns are "
            f"{listing(table.names, 40)}.",
            "stimulus",
        )


def _holds_ids(table: Table, name: str) -> bool:
    """Whether a first column with no usual name holds ids: it is unnamed, or counts 1, 2, 3, or is text."""
    ids = table[name]
    ids = ids[ids.test(lambda value: not is_blank(value) and not SUMMARY.search(value.casefold()))]
    values = numbers(ids.values)[ids.codes]
    counting = len(values) > 1 and np.array_equal(np.sort(values), np.arange(1, len(values) + 1))
    # Out of order, small counts of fusions could look like ids.
    counting = counting and (len(values) > 10 or values[0] == 1 == np.diff(values).min())
    text = len(values) > 0 and np.isnan(values).mean() > 0.5 and not PERSON_VARIABLE.fullmatch(name_key(name))
    return bool(UNNAMED.fullmatch(name) or counting or text) and not is_personal(table, name)


def _holds_numbers(column: Column, options: Options) -> bool:
    """Half is enough, so that a slip in one cell is reported and does not drop the stimulus."""
    filled = column.counts * [not is_blank(value, options.missing) for value in column.values]
    return bool(2 * filled[~np.isnan(numbers(column.values))].sum() >= filled.sum())


def _is_stimulus(name: str, first: bool) -> bool:
    key = name_key(name)
    described = PERSON_VARIABLE.fullmatch(key) or STATISTIC.fullmatch(key) or SUMMARY.search(name.casefold())
    return not (
        described
        or key == "simulated"
        or "participant" in usual_ranks(name)
        or (first and UNNAMED.fullmatch(name))
    )


def _without_summaries(table: Table, ids: Column, notes: list[str]) -> Table:
    summary = ids.test(lambda name: SUMMARY.search(name.casefold()))
    if not summary.any():
        return table
    summary |= np.maximum.accumulate(summary) & ids.test(lambda name: STATISTIC.fullmatch(name_key(name)))
    notes.append(
        f"The rows {listing(ids[summary].present())} are summaries and not people, so they are left out."
    )
    return table.take(~summary)

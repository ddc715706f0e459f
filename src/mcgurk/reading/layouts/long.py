"""The layouts with a row for each trial, or for each person and stimulus."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from mcgurk.reading.columns.id_columns import column_of_names, in_place_of_names
from mcgurk.reading.columns.names import TRIAL_DETAIL, USUAL, candidates, is_absent
from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.columns.roles import Roles, ask, fill_roles
from mcgurk.reading.columns.tallies import answers_counted
from mcgurk.reading.layouts.records import TALLIES, Records, constant
from mcgurk.reading.options import FILE_NAME, Options
from mcgurk.reading.platforms import bids, trials_of_screens
from mcgurk.reading.table import Column, TextTable, combinations, join, name_key, without_suffix
from mcgurk.scoring.scorer import unwrap
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

# More rows than this, each with an id of its own, are trials that have been numbered.
_MOST_SINGLE_TRIALS = 20
_ONE_CLIP = "clip"


def long_records(table: TextTable, options: Options, roles: Roles, notes: list[Note]) -> Records:
    fill_roles(table, options, roles, "participant")
    _check_columns(table, roles, notes)
    person = _people(table, options, roles, notes)
    if "stimulus" in roles or {"auditory", "visual"} <= roles.keys():
        stimulus = stimulus_ids(table, roles)
    else:
        stimulus = constant(_ONE_CLIP, len(table))
        notes.append(_all_of_one_clip())
    if not (scored := roles.get("fused") or roles.get("response")):
        counts = join(_any_count, *(table[name] for name in answers_counted(roles)))
        return Records(TALLIES, roles, table, person, stimulus, counts, constant("", len(table)))
    layout = "counts" if "fused" in roles else "trials"
    value = table[scored]
    if layout == "trials":
        stimulus, value = trials_of_screens(table, stimulus, value)
    return Records(layout, roles, table, person, stimulus, value, constant(scored, len(table)))


def _any_count(*cells: str) -> str:
    return next((cell for cell in cells if not is_blank(cell)), "")


def stimulus_ids(table: TextTable, roles: Roles) -> Column:
    if "stimulus" not in roles:
        return join(_pair_name, table[roles["auditory"]], table[roles["visual"]])
    ids = table[roles["stimulus"]].map(lambda cell: unwrap(cell, first=True))  # jsPsych lists each format
    if "response" in roles:
        ids = ids.map(lambda name: "" if name != "na" and is_blank(name) else name)
    if {"auditory", "visual"} <= roles.keys():

        def named(name: str, auditory: str, visual: str) -> str:
            # A sound with no face often has no movie to name.
            return name or (_pair_name(auditory, visual) if is_absent(auditory) != is_absent(visual) else "")

        return join(named, ids, table[roles["auditory"]], table[roles["visual"]])
    return ids


def _pair_name(auditory: str, visual: str) -> str:
    cells = {"A": auditory, "V": visual}
    sides = {mark: normalize("NFKC", unwrap(cell)) for mark, cell in cells.items() if not is_absent(cell)}
    if all(cell.rstrip(".").isalpha() for cell in sides.values()):
        return "".join(mark + cell.rstrip(".").lower() for mark, cell in sides.items())
    return " + ".join(sides.values())


def _people(table: TextTable, options: Options, roles: Roles, notes: list[Note]) -> Column:
    names = [origin.name for origin in table.origins]
    if "participant" in roles:
        ids = table[roles["participant"]]
        if (
            options.participant is None
            and "response" in roles
            and len(ids.present()) == len(table) > _MOST_SINGLE_TRIALS
        ):
            ask(
                table,
                "participant",
                f"'{roles['participant']}' differs on every row, so it is no participant",
            )
        return _filled_within_files(ids, table.files)
    if options.participant is None:
        if name := column_of_names(table):
            return _filled_within_files(in_place_of_names(table, name, options, notes), table.files)
        several = len(names) > 1 or bids.subject_in(names[0])
        refused = any(candidates("participant", table.names))
        if (refused and len(names) == 1) or (not several and _may_hold_people(table, roles)):
            way = f", or use {option('participant', FILE_NAME)} if each file is one person"
            ask(
                table,
                "participant",
                "no column is clearly the participant (an address is never taken for one)",
                way,
            )
        if not all(map(bids.subject_in, names)):
            notes.append(_each_file_is_a_person())
    stems = map(without_suffix, names)
    named = [bids.subject_in(stem) or stem for stem in stems]
    return Column.of(named)[table.files.codes]


def _may_hold_people(table: TextTable, roles: Roles) -> bool:
    others = (n for n in table.names if n not in roles.values() and not TRIAL_DETAIL.fullmatch(name_key(n)))
    return any(len(table[name].present()) > 1 for name in others)


def _filled_within_files(person: Column, files: Column) -> Column:
    """A file with one id is all that person's, although some programs write the id on only one row."""
    named = person.test(bool)
    if named.all():
        return person
    rows = np.flatnonzero(named)
    firsts = rows[combinations(files.codes[rows], person.codes[rows])[1]]
    only = np.full(len(files.values), -1)
    only[files.codes[firsts]] = person.codes[firsts]
    only[np.bincount(files.codes[firsts], minlength=len(only)) != 1] = -1
    return Column(np.where(named | (only[files.codes] < 0), person.codes, only[files.codes]), person.values)


def _check_columns(table: TextTable, roles: Roles, notes: list[Note]) -> None:
    """Refuses a file that calls a column by another name than the others do."""
    lacking = []
    for origin in table.origins:
        absent = [role for role, name in roles.items() if name not in origin.columns]
        for role in filter(USUAL.__contains__, absent):
            others = [
                n for names in candidates(role, origin.columns)[:2] for n in names if n not in roles.values()
            ]
            if others:
                raise DataError(
                    f"{origin.name} has the column '{others[0]}' where other files have '{roles[role]}'. "
                    "Give it the same name in every file."
                )
        if {"stimulus", "response", "fused"} & set(absent):
            lacking.append(origin.name)
    if lacking:
        notes.append(_files_cut_short(lacking))


@note(CAUTION)
def _files_cut_short(files: Sequence[str]) -> str:
    return (
        f"The stimulus or answer column is missing from {listing(files)}, as in a run that was cut short. "
        "No trials were taken from there."
    )


@note(INFO)
def _all_of_one_clip() -> str:
    return f"No column names the stimulus, so all rows are of one clip. {option('stimulus')} names one."


@note(INFO)
def _each_file_is_a_person() -> str:
    return f"No column names the participant, so each file is one person. {option('participant')} names one."

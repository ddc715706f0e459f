"""The survey layout: a column for each trial, with a table that maps columns to stimuli."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgurk.reading.columns.id_columns import column_of_names
from mcgurk.reading.columns.roles import Roles, fill_roles, guess
from mcgurk.reading.files.header import repeats_of
from mcgurk.reading.layouts.long import stimulus_ids
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.layouts.wide import holds_numbers, melt, require_row_per_person, with_names_numbered
from mcgurk.reading.options import Options
from mcgurk.reading.table import TextTable, first_repeat
from mcgurk.scoring.syllables import stimulus_syllables
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option

# A column seems to hold answers when more than this share of its cells are answers given elsewhere.
_SHARE_OF_ANSWERS = 0.5


def survey_key(table: TextTable, options: Options, stimuli: TextTable) -> str | None:
    """The column of the stimulus table that names columns of the data, if these are a survey's."""
    key = guess(stimuli, "column")
    column = key or guess(stimuli, "stimulus") or stimuli.names[0]
    listed = {name.casefold() for name in stimuli[column].present()}
    names = [name for name in table.names if name.casefold() in listed]
    # A table that lists only stimuli may as well describe a matrix.
    typed = key or options.fusion or options.answers is not None
    return column if names and (typed or not all(holds_numbers(table[n], options) for n in names)) else None


def survey_records(
    table: TextTable, options: Options, roles: Roles, stimuli: TextTable, key: str, notes: list[Note]
) -> Records:
    spelling = {name.casefold(): name for name in table.names}
    listed = stimuli[key].map(
        lambda name: name if name in table.cells else spelling.get(name.casefold(), name)
    )
    if absent := [name for name in listed.present() if name not in table.cells]:
        notes.append(_survey_columns_absent(stimuli.title, absent))
    in_data = listed.test(table.cells.__contains__)
    stimuli = stimuli.take(in_data)
    listed = listed[in_data]
    if repeat := first_repeat(listed.codes):
        stimuli.refuse(repeat[0], f"'{listed.at(repeat[0])}' is listed twice. List it once.", "stimuli")
    names = [listed.values[code] for code in listed.codes]
    if twins := set(repeats_of(names, table.names)) - set(names):
        raise DataError(
            f"{table.title} has several columns of the same name. In {stimuli.title}, list the later ones as "
            f"{listing(sorted(twins))}.",
            "stimuli",
        )
    fill_roles(table, options, roles, "participant")
    if "participant" in roles:
        require_row_per_person(table, table[roles["participant"]], options)
    records = melt("survey", table, options, roles, names)
    records = with_names_numbered(records, table, column_of_names(table), options, notes)
    _note_unlisted(table, records, notes)
    described = {role: name for role in ("stimulus", "auditory", "visual") if (name := guess(stimuli, role))}
    if len(described) < 2:
        described.setdefault("stimulus", key)
    rows = np.tile(np.arange(len(names)), len(table))
    return replace(records, stimulus=stimulus_ids(stimuli, described)[rows], about_stimuli=stimuli.take(rows))


def _note_unlisted(table: TextTable, records: Records, notes: list[Note]) -> None:
    spoken = {answer for answer in records.value.present() if len(answer) > 1 and stimulus_syllables(answer)}
    spoken -= {"NA", "no", "No"}
    others = sorted(set(table.names) - set(records.header.values))
    if unlisted := [
        name for name in others if table[name].test(spoken.__contains__).mean() > _SHARE_OF_ANSWERS
    ]:
        notes.append(_survey_columns_unlisted(unlisted))


@note(CAUTION)
def _survey_columns_absent(table: str, columns: Sequence[str]) -> str:
    return f"{table} lists the columns {listing(columns)}, which the data lack. Check them."


@note(CAUTION)
def _survey_columns_unlisted(columns: Sequence[str]) -> str:
    return (
        f"The columns {listing(columns)} seem to hold answers, but are not in the {option('stimuli')} table, so "
        "they are not scored. List them there unless they are practice."
    )

"""What experiment platforms add to a plain table: rows of labels, rows that are not trials, and codes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.options import Options
from mcgurk.reading.platforms import eprime, gorilla, jatos, jspsych, own_study, psychopy, qualtrics, sosci
from mcgurk.reading.platforms.keyboard import only_go_on
from mcgurk.reading.table import Column, TextTable, find_name
from mcgurk.support.arrays import Mask
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

_RESPONSE = "response"


def survey_header(names: list[str], below: list[list[str]]) -> tuple[list[str], int]:
    """The columns' names, and how many of the two rows below them are labels and not people."""
    if not below:
        return names, 0
    label_rows = qualtrics.label_rows(names, below) or sosci.label_rows(names, below)
    return qualtrics.column_names(names, below), label_rows


def as_plain_table(
    table: TextTable, options: Options, explained: Callable[[], set[str]], notes: list[Note]
) -> TextTable:
    """With keys as the text that they typed, no codes for opting out, and usual names for ids and answers.

    `explained` gives the answers to which the user has given a meaning.
    """
    changed = jatos.ids_of_runs(table)
    if jatos.RUN_ID in changed.keys() - table.cells.keys() and options.participant is None:
        notes.append(_each_run_is_a_person(len(changed[jatos.RUN_ID].present())))
    changed |= psychopy.typed_answers(table) | eprime.typed_answers(table)
    changed |= own_study.amended_columns(table, options, notes)
    changed |= sosci.without_opt_outs(table, explained)
    if changed:
        cells = table.cells | {name: column.texts() for name, column in changed.items()}
        cells.pop(jatos.RUN_IN_FILE, None)
        added = tuple(changed.keys() - table.cells.keys())
        origins = tuple(replace(each, columns=each.columns + added) for each in table.origins)
        table = TextTable(cells, origins, table.file, table.line, table.place)
    if device := _answering_device(table, options):
        notes.append(_answers_from_device(device))
        table = _renamed(table, device, _RESPONSE)
    return table


def _answering_device(table: TextTable, options: Options) -> str | None:
    """The one keyboard or mouse that was used on the trials, unless its name already singles it out."""
    devices = psychopy.devices(table) + eprime.devices(table)
    if not devices or options.response not in (None, _RESPONSE) or options.fused:
        return None
    usual = [name for name in table.names if usual_ranks(name).keys() & {"response", "fused"}]
    if any(name not in devices and ".CRESP" not in name for name in usual):
        return None
    shown = [name for name in table.names if usual_ranks(name).keys() & {"stimulus", "auditory", "visual"}]
    if named := table.find(options.stimulus or options.auditory or ""):
        shown = [named]
    trials = np.zeros(len(table), bool)
    for name in shown:
        trials |= ~table[name].test(is_blank)
    used = [name for name in devices if not only_go_on(table[name][trials].present())]
    spoken_for = [*options.condition, *options.variables, *(each.column for each in options.where)]
    if len(used) != 1 or used == usual or find_name(used[0], spoken_for):
        return None
    return used[0]


def _renamed(table: TextTable, old: str, new: str) -> TextTable:
    def name_of(name: str) -> str:
        return new if name == old else name

    cells = {name_of(name): column for name, column in table.cells.items()}
    origins = tuple(replace(each, columns=tuple(map(name_of, each.columns))) for each in table.origins)
    return TextTable(cells, origins, table.file, table.line, table.place)


@note(INFO)
def _answers_from_device(column: str) -> str:
    return f"Only '{column}' has answers on the trials, so it is read as the column '{_RESPONSE}'."


@note(CAUTION)
def _each_run_is_a_person(runs: int) -> str:
    return (
        f"No column names the participant, so each run is one person, which makes {runs:,}. If a person has "
        f"several runs or components, name a column of ids with {option('participant')}."
    )


def bookkeeping(table: TextTable, options: Options) -> Mask:
    """The rows that the platform wrote for its own ends, or that it knows not to count."""
    of_surveys = qualtrics.tests_and_spam(table) | sosci.tests(table)
    return gorilla.other_events(table) | of_surveys | own_study.rows_left_out(table, options)


def bookkeeping_columns(table: TextTable) -> list[str]:
    """The columns that tell such rows from trials."""
    return [
        *gorilla.kind_columns(table),
        *qualtrics.status_columns(table),
        *sosci.mode_columns(table),
        *jspsych.plugin_columns(table),
        *own_study.bookkeeping_columns(table),
    ]


def trials_of_screens(table: TextTable, stimulus: Column, answer: Column) -> tuple[Column, Column]:
    """Each row's stimulus and answer, where a trial takes several rows. Only one of them keeps the stimulus."""
    stimulus = gorilla.one_response_each(table, stimulus, answer)
    stimulus, answer = jspsych.clips_with_answers(table, stimulus, answer)
    return stimulus, jspsych.with_usual_field(stimulus, answer)

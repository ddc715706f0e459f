"""Which of the layouts a table has."""

from dataclasses import replace
from math import isnan

from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.columns.numbers import number
from mcgurk.reading.columns.roles import Roles, fill_long_roles, fill_roles, fill_word_roles, named_roles
from mcgurk.reading.layouts.long import long_records
from mcgurk.reading.layouts.matrix import has_people_in_columns, matrix_records, transposed_records
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.layouts.scored import are_single_trials
from mcgurk.reading.layouts.survey import survey_key, survey_records
from mcgurk.reading.options import Options
from mcgurk.reading.table import ROWS_TO_JUDGE, TextTable
from mcgurk.scoring.syllables import pair_in_name
from mcgurk.support.errors import DataError
from mcgurk.support.notes import Note


def records_of(
    table: TextTable, options: Options, stimuli: TextTable | None, roles: Roles, notes: list[Note]
) -> Records:
    """`roles` gains each role as it is found, so it is of use even after an error."""
    roles |= named_roles(table, options)
    may_be_survey = not roles.keys() & {"response", "fused", "stimulus"}
    if stimuli is not None and may_be_survey and (key := survey_key(table, options, stimuli)):
        return survey_records(table, options, roles, stimuli, key, notes)
    if not roles:
        _require_header(table)
        if has_people_in_columns(table, options):
            return transposed_records(table, options, roles, notes)
    if not fill_long_roles(table, options, roles):
        for role in ("auditory", "visual"):
            roles.pop(role, None)
        return matrix_records(table, options, roles, notes)
    if options.rule == "expected-fusion":
        fill_roles(table, options, roles, "expected")
        fill_word_roles(table, options, roles, list)
    records = long_records(table, options, roles, notes)
    single = "fused" in roles and are_single_trials(records, options)
    return replace(records, layout="trials") if single else records


def _require_header(table: TextTable) -> None:
    """A first row is data when none of its cells is a usual name, and a word of it is like those below it."""
    if any(map(usual_ranks, table.names)):
        return
    for name in filter(lambda name: isnan(number(name)), table.names):
        below = table.sample(name, slice(ROWS_TO_JUDGE)).present()
        if name in below or (below and all(map(pair_in_name, [name, *below]))):
            raise DataError(
                f"{table.title} has no header: its first row ({table.listed}) holds data. Add a row above it that "
                "names the columns, such as participant, stimulus and response."
            )

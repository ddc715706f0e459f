"""What the matrix and survey layouts share: a row is a person, and a cell is a record."""

from dataclasses import replace
from math import isnan

import numpy as np

from mcgurk.reading.columns.id_columns import in_place_of_names
from mcgurk.reading.columns.numbers import is_blank, number
from mcgurk.reading.columns.roles import Roles
from mcgurk.reading.files.limits import require_within
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import FILE_NAME, Options
from mcgurk.reading.table import Column, TextTable, first_repeat, without_suffix
from mcgurk.support.notes import Note
from mcgurk.support.remedies import option


def melt(layout: str, table: TextTable, options: Options, roles: Roles, names: list[str]) -> Records:
    """A record for each cell of the columns `names`, which stand for the stimuli."""
    require_within(table.title, "rows", len(table) * len(names))
    person = table[roles["participant"]] if "participant" in roles else _ids_by_place(table, options)
    rows = np.repeat(np.arange(len(table)), len(names))
    header = Column(np.tile(np.arange(len(names)), len(table)), names)
    cells = Column.of(np.column_stack([table.cells[name][table.rows] for name in names]).ravel()).tidied()
    return Records(layout, roles, table.take(rows), person[rows], header, cells, header)


def with_names_numbered(
    records: Records, table: TextTable, name: str | None, options: Options, notes: list[Note]
) -> Records:
    """If the column `name` of people's names stands where the ids would, it still tells whose rows they are."""
    if name is None or "participant" in records.roles or options.participant is not None:
        return records
    require_row_per_person(table, table[name], options)
    return replace(records, person=in_place_of_names(records.table, name, options, notes))


def _ids_by_place(table: TextTable, options: Options) -> Column:
    files = table.files.map(without_suffix)
    if options.participant == FILE_NAME or len(files.present()) == len(table) > 1:
        return files
    places = table.place[table.rows]
    if len(table.origins) > 1:
        return Column.of([f"{files.at(row)} {place}" for row, place in enumerate(places)])
    return Column.of(list(map(str, places)))


def require_row_per_person(table: TextTable, ids: Column, options: Options) -> None:
    named = np.flatnonzero(ids.test(bool))
    if not options.condition and (repeat := first_repeat(ids.in_one_case().codes[named])):
        row, earlier = named[list(repeat)]
        table.refuse(
            row,
            f"'{ids.at(row)}' has a second row, after {table.locate(earlier)}. If each row is a person, "
            f"remove one, or tell them apart with {option('participant')}, {option('condition')} or "
            f"{option('where')}. If each is a trial or a count, name the columns with {option('stimulus')} and "
            f"{option('response')} or {option('fused')}. The columns are {table.listed}.",
            "stimulus",
        )


def holds_numbers(column: Column, options: Options) -> bool:
    """One number is enough, so that a stray word is reported and does not drop its stimulus."""
    values = column.present()
    return any(not isnan(number(v)) for v in values) or all(is_blank(v, options.missing) for v in values)

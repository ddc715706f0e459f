"""A look at the input before it is read, for choosing options."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from mcgurk.reading.columns.id_columns import with_joined_ids
from mcgurk.reading.columns.roles import Roles, fill_roles
from mcgurk.reading.columns.side_tables import side_table
from mcgurk.reading.files.loading import input_paths, load, load_one
from mcgurk.reading.layouts.recognising import records_of
from mcgurk.reading.options import ROLES, Options
from mcgurk.reading.reader import Input
from mcgurk.reading.table import TextTable
from mcgurk.scoring.scorer import unwrap
from mcgurk.support.errors import McGurkError
from mcgurk.support.results import Block, Result

_FILES_TO_TRY = 20
_ROWS_TO_GUESS_FROM = 2000
_ROWS_TO_SHOW = 10


@dataclass(frozen=True, repr=False, eq=False)
class Preview(Result):
    """`roles` maps options of `read` to columns. When something is unclear, `layout` is None, `question` says
    what, and `option` names the argument that would settle it.
    """

    rows: pd.DataFrame
    columns: tuple[str, ...]
    layout: str | None
    roles: Roles
    question: str | None = None
    option: str | None = None

    def blocks(self) -> list[Block]:
        roles = ", ".join(f"{role}: {name}" for role, name in self.roles.items())
        return [self.question or f"The {self.layout} layout ({roles})", self.rows]


def preview(source: Input, **options: Any) -> Preview:
    """Of the first file that has rows. Takes `read`'s options, and fails only when there is no table."""
    chosen = Options.of(**options)
    table = _first_table(source, chosen)
    shown = list(range(min(len(table), _ROWS_TO_SHOW)))
    rows = pd.DataFrame({name: [table[name].at(row) for row in shown] for name in table.names})
    roles: Roles = {}
    try:
        layout = records_of(
            with_joined_ids(table, chosen), chosen, side_table(chosen, "stimuli"), roles, []
        ).layout
    except McGurkError as error:
        for role in ROLES:
            try:
                fill_roles(table, chosen, roles, role)
            except McGurkError:
                continue
        return Preview(rows, tuple(table.names), None, roles, str(error), error.option)
    return Preview(rows, tuple(table.names), layout, roles)


def distinct_values(source: Input, column: str, **options: Any) -> pd.DataFrame:
    """value, count: over all the files, commonest first."""
    table = load(source, Options.of(**options), [])
    cells = table[table.require(column, "column")].map(unwrap).compact()
    counted = pd.DataFrame({"value": cells.values, "count": cells.counts})
    return counted.sort_values(["count", "value"], ascending=[False, True], ignore_index=True)


def _first_table(source: Input, options: Options) -> TextTable:
    *others, last = (
        [source] if isinstance(source, pd.DataFrame) else input_paths(source, options)[:_FILES_TO_TRY]
    )
    for each in others:
        try:
            return load_one(each, options, most_rows=_ROWS_TO_GUESS_FROM)
        except McGurkError:
            continue
    return load_one(last, options, most_rows=_ROWS_TO_GUESS_FROM)

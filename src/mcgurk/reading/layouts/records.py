"""What every layout is turned into: a record for each trial or count."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mcgurk.reading.columns.roles import Roles
from mcgurk.reading.table import Column, TextTable, combinations
from mcgurk.support.arrays import Array, Indices

# The layout with a column of counts for each answer.
TALLIES = "answer counts"
_ROWS_TO_JUDGE = 5000


@dataclass(frozen=True)
class Records:
    """`table` has each record's row of the input, and `about_people` and `about_stimuli` its rows of the
    two side tables. `value` is its answer or its number, from the column `header`. `levels` has its
    level of each condition, once the rows have been chosen. A record is one trial, unless `times` says how many.
    """

    layout: str
    roles: Roles
    table: TextTable
    person: Column
    stimulus: Column
    value: Column
    header: Column
    about_people: TextTable | None = None
    about_stimuli: TextTable | None = None
    levels: dict[str, Column] = field(default_factory=dict)
    times: Array | None = None

    def __len__(self) -> int:
        return len(self.table)

    @property
    def wide(self) -> bool:
        return self.layout in ("matrix", "survey")

    @property
    def tables(self) -> list[TextTable]:
        return [table for table in (self.table, self.about_people, self.about_stimuli) if table is not None]

    def count_cells(self) -> int:
        """How many combinations of person, stimulus and conditions there are."""
        keys = [self.person, self.stimulus, *self.levels.values()]
        return len(combinations(*(key.codes for key in keys))[1])

    def rows_of_some_people(self) -> Indices:
        """All the rows of enough people to judge the design by."""
        judged = np.arange(len(self.person.values)) % max(len(self) // _ROWS_TO_JUDGE, 1) == 0
        return np.flatnonzero(judged[self.person.codes])

    def take(self, rows: Any) -> "Records":
        columns: dict[str, Any] = {
            name: getattr(self, name)[rows] for name in ("person", "stimulus", "value", "header")
        }
        columns["times"] = None if self.times is None else self.times[rows]
        columns["levels"] = {name: level[rows] for name, level in self.levels.items()}
        tables = {name: getattr(self, name) for name in ("table", "about_people", "about_stimuli")}
        return replace(self, **columns, **{name: t.take(rows) for name, t in tables.items() if t is not None})

    def column(self, name: str, keyword: str) -> tuple[str, Column]:
        """A column that the user named, of the data or of a side table, with its own spelling."""
        table = next((table for table in self.tables if table.find(name)), self.table)
        found = table.require(name, keyword)
        return found, table[found]


def constant(value: str, rows: int) -> Column:
    return Column(np.zeros(rows, np.intp), [value])

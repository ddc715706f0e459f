"""What all results share: they cannot be changed, and they print well in a terminal and a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from html import escape
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import pandas as pd

from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.notes import Note

Block: TypeAlias = str | pd.DataFrame
_CHANGEABLE = (pd.DataFrame, pd.Series)


class Result:
    """Base of the frozen result dataclasses (declare them with `repr=False, eq=False`)."""

    def blocks(self) -> list[Block]:
        """The sentences and tables to show, in order."""
        raise NotImplementedError

    if not TYPE_CHECKING:

        def __getattribute__(self, name: str) -> Any:
            # pandas has no read-only table, so callers get their own.
            value = super().__getattribute__(name)
            return value.copy() if isinstance(value, _CHANGEABLE) else value

    def text(self, most_rows: int | None = None) -> str:
        return "\n\n".join(
            block if isinstance(block, str) else _as_text(block, most_rows) for block in self.blocks()
        )

    def __repr__(self) -> str:
        return self.text(most_rows=20)

    def _repr_html_(self) -> str:
        return "".join(
            f"<p>{escape(block)}</p>"
            if isinstance(block, str)
            else block.to_html(index=False, max_rows=20, na_rep="", float_format=format_number)
            for block in self.blocks()
        )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Analysis(Result):
    """`estimator` names the method that gave the numbers; it is None when they come from the rates alone."""

    title: ClassVar[str]

    estimator: str | None
    simulated: bool
    rule: str = "fusion"  # of scoring, by which figures name what was counted
    notes: tuple[Note, ...] = ()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every tidy table of the result, by attribute name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}

    def csv_files(self, prefix: str) -> dict[str, bytes]:
        """The tables that have rows, each with its estimator."""
        return {
            f"{prefix}-{name.replace('_', '-')}.csv": csv_bytes(
                table.assign(estimator=table.get("estimator", self.estimator)) if self.estimator else table,
                simulated=self.simulated,
            )
            for name, table in self.tables.items()
            if len(table)
        }

    def files(self, prefix: str) -> dict[str, bytes]:
        """The tables, and the notes as text."""
        return self.csv_files(prefix) | (
            {f"{prefix}-notes.txt": "\n\n".join(self.notes).encode() + b"\n"} if self.notes else {}
        )

    def body(self) -> list[Block]:
        raise NotImplementedError

    def blocks(self) -> list[Block]:
        label = " Simulated data." if self.simulated else ""
        return [f"{self.title} ({self.estimator or 'observed rates'}).{label}", *self.body(), *self.notes]


def table_of(rows: Sequence[tuple[Any, ...]], kind: Any) -> pd.DataFrame:
    """Of named tuples of this `kind`. It has their columns even if there are none."""
    return pd.DataFrame(rows, columns=kind._fields)


def records(table: pd.DataFrame) -> list[Any]:
    """Its rows, with the columns as attributes. For small tables it is many times quicker than `itertuples`."""
    names = list(table.columns)
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in table.to_numpy(object).tolist()]


def format_number(value: float) -> str:
    return f"{value:.3f}" if value == 0 or abs(value) >= 0.0005 else f"{value:.1e}"


def _as_text(table: pd.DataFrame, most_rows: int | None) -> str:
    if table.empty:
        return "(none)"
    return table.to_string(index=False, max_rows=most_rows, na_rep="", float_format=format_number)

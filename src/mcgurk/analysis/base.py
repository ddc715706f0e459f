"""What the results of all analyses share."""

from dataclasses import dataclass, fields
from typing import ClassVar

import pandas as pd

from mcgurk.csv_text import csv_bytes
from mcgurk.errors import OptionError
from mcgurk.estimation.result import Fit
from mcgurk.results import Block, Result


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Analysis(Result):
    """`estimator` names the method that gave the numbers; it is None when they come from the rates alone."""

    title: ClassVar[str]

    estimator: str | None
    simulated: bool
    notes: tuple[str, ...] = ()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every tidy table of the result, by attribute name."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}

    def files(self, prefix: str) -> dict[str, bytes]:
        """The tables that have rows as CSV, each with its estimator, and the notes as text."""
        files = {
            f"{prefix}-{name.replace('_', '-')}.csv": csv_bytes(
                table.assign(estimator=table.get("estimator", self.estimator)) if self.estimator else table,
                simulated=self.simulated,
            )
            for name, table in self.tables.items()
            if len(table)
        }
        return files | (
            {f"{prefix}-notes.txt": "\n\n".join(self.notes).encode() + b"\n"} if self.notes else {}
        )

    def body(self) -> list[Block]:
        raise NotImplementedError

    def blocks(self) -> list[Block]:
        label = " Simulated data." if self.simulated else ""
        return [f"{self.title} ({self.estimator or 'observed rates'}).{label}", *self.body(), *self.notes]


def require_fits(*fits: object) -> None:
    for fit in fits:
        if not isinstance(fit, Fit):
            raise OptionError(
                f"Expected a Fit, not a {type(fit).__name__}. Use mcgurk.fit or mcgurk.load first."
            )

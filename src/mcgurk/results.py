"""What all results share: they cannot be changed, and they print well in a terminal and a notebook."""

from html import escape
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

Block: TypeAlias = str | pd.DataFrame


class Result:
    """Base of the frozen result dataclasses (declare them with `repr=False, eq=False`)."""

    def blocks(self) -> list[Block]:
        """The sentences and tables to show, in order."""
        raise NotImplementedError

    if not TYPE_CHECKING:

        def __getattribute__(self, name: str) -> Any:
            # pandas has no read-only table, so callers get their own.
            value = super().__getattribute__(name)
            return value.copy() if isinstance(value, pd.DataFrame | pd.Series) else value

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


def format_number(value: float) -> str:
    return f"{value:.3f}" if value == 0 or abs(value) >= 0.0005 else f"{value:.1e}"


def _as_text(table: pd.DataFrame, most_rows: int | None) -> str:
    if table.empty:
        return "(none)"
    return table.to_string(index=False, max_rows=most_rows, na_rep="", float_format=format_number)

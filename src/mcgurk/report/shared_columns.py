"""Columns that several sections' tables share."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from mcgurk.data.naming import Labels
from mcgurk.inference.publication import PublicationTables
from mcgurk.report.effect_rows import EffectRows
from mcgurk.report.parts import Column
from mcgurk.support.wording import count, number, p_value, precise, text, words

PARAMETER: dict[str, Column] = {"parameter": ("Parameter", words)}
P: dict[str, Column] = {"p_value": ("p", p_value)}
HOLM: dict[str, Column] = {"p_holm": ("Holm's p", p_value)}
F_TEST: dict[str, Column] = {"f": ("F", number), "df1": ("df₁", count), "df2": ("df₂", count), **P}


def with_interval(
    name: str, heading: str, write: Callable[[Any], str] = precise, *, prefixed: bool = False
) -> dict[str, Column]:
    """An estimate, then its ends: `low` and `high`, or with `prefixed` NAME_low and NAME_high."""
    prefix = f"{name}_" if prefixed else ""
    return {name: (heading, write), f"{prefix}low": ("95% from", write), f"{prefix}high": ("to", write)}


# The headings of the columns that `EffectRows` writes. The first hold words, and the rest numbers.
_WORD_HEADINGS = {"term": "Effect of", "within": "Within", "contrast": "Contrast", "measure": "Measure"}
_NUMBER_HEADINGS = {
    "people": "People",
    "observed": "As observed",
    "sd": "SD",
    "interval": "95% CI",
    "t": "t",
    "df": "df",
    "f": "F",
    "df1": "df₁",
    "df2": "df₂",
    "p_value": "p",
    "p_holm": "Holm's p",
    "effect_size": "d",
    "partial_eta_squared": "Partial η²",
}


def page_rows(tables: PublicationTables) -> EffectRows:
    """A page keeps the data's own names, as its sentences and the CSVs do."""
    return EffectRows(tables, Labels(), words, p_value)


def text_view(shown: pd.DataFrame, factors: Mapping[int, str] = {}) -> dict[Any, Column]:
    """For cells that are already written. `factors` names the columns that hold levels."""

    def column(name: Any) -> Column:
        if name in factors:
            return factors[name], text
        if name in _WORD_HEADINGS:
            return _WORD_HEADINGS[name], words if name == "measure" else text
        return _NUMBER_HEADINGS.get(name, words(name)), precise

    return {name: column(name) for name in shown}


def with_ends(value: float, low: float, high: float, *, measured: bool = True) -> str:
    """An estimate and its interval in one cell. A value that was not measured is in brackets."""
    estimate = number(value) if measured else f"({number(value)})"
    return estimate if low == high else f"{estimate} [{number(low)}, {number(high)}]"

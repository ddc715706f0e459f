"""Columns that several sections' tables share."""

from collections.abc import Callable
from typing import Any

from mcgurk.report.parts import Column
from mcgurk.support.wording import count, number, p_value, precise, words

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

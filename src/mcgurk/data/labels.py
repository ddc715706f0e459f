"""Ids and levels in the order that a reader expects, and which level others are compared with."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.support.arrays import Array

_DIGITS = re.compile(r"[0-9]+")
_QUANTITY = re.compile(r"([-+]?(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+))\s*([^\W\d]{0,8}|%)")
# Words that put levels in order, from the first to the last. Of each scale, a level may have one word.
_SCALES = [
    (
        "pre|pretest|pretraining|before|baseline|first|initial",
        "mid|midtest|during|second",
        "post|posttest|posttraining|after|third|retest",
        "follow|followup|retention|final",
    ),
    ("low", "medium|mid|middle|moderate", "high"),
]
# Words for the usual state, with which the others are compared.
_REFERENCE = re.compile(
    "controls?|ctrl|ctl|hc|healthy|typical|typically|td|nt|neurotypical|nh|normal|placebo|sham|baseline|pre"
    "|pretest|before|quiet|clear|clean|none|congruent|sync|synchronous|young|younger"
)


def natural_key(name: str) -> tuple[str, str]:
    """Sorts 'p2' before 'p10'."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(24), name.casefold()), name


def quantities(levels: Sequence[str]) -> Array | None:
    """The levels as numbers, if they are distinct numbers with at most one unit, such as '-100 ms' and '0'."""
    matches = [_quantity(level) for level in levels]
    found = [match for match in matches if match]
    if len(found) < len(levels) or len({match[2].casefold() for match in found} - {""}) > 1:
        return None
    values = np.array([_number(match) for match in found])
    return values if len(set(values)) == len(values) else None


def in_order(levels: Iterable[str]) -> list[str]:
    """Numbers by size, then words. Words go by time or degree where they tell it, and else by the alphabet."""
    names = sorted(levels, key=natural_key)
    numbers = {name: _number(match) for name in names if (match := _quantity(name))}
    words = [name for name in names if name not in numbers]
    for scale in _SCALES:
        places = {name: _place_on(scale, name) for name in words}
        if None not in places.values():
            words.sort(key=lambda name: places[name] or 0)
            break
    return [*sorted(numbers, key=numbers.__getitem__), *words]


def usual_reference(levels: Sequence[str]) -> str:
    """Of levels that are in order: zero among numbers, a word such as 'control' or 'pre', or else the first."""
    values = quantities(levels)
    if values is not None:
        return levels[int(np.argmax(values == 0))]
    whole = [level for level in levels if _REFERENCE.fullmatch("".join(_words(level)))]
    in_part = [level for level in levels if any(map(_REFERENCE.fullmatch, _words(level)))]
    return [*whole, *in_part, *levels][0]


def labelled(labels: pd.DataFrame, table: pd.DataFrame, after: int = 0) -> pd.DataFrame:
    """`table` with the columns of `labels` put in."""
    table = table.copy(deep=False)
    for place, (name, column) in enumerate(labels.items(), start=after):
        table.insert(place, label_heading(name, table.columns), column.array)
    return table


def label_heading(name: Any, taken: Container[Any]) -> Any:
    """A variable whose name is taken by a table's own column, such as noise, becomes noise_level."""
    return f"{name}_level" if name in taken else name


def _quantity(level: str) -> re.Match[str] | None:
    return _QUANTITY.fullmatch(level.replace("−", "-").strip())


def _number(quantity: re.Match[str]) -> float:
    return float(quantity[1].replace(",", "."))


def _words(level: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", level.casefold())


def _place_on(scale: Sequence[str], level: str) -> int | None:
    words = _words(level)
    return next(
        (place for place, step in enumerate(scale) if any(re.fullmatch(step, w) for w in words)), None
    )


def folded(text: object) -> str:
    """For matching a name that was typed, whatever its letter case and spaces."""
    return "".join(str(text).casefold().split())

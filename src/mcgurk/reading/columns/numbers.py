"""Numbers as people write them: with a decimal comma, or a percent sign."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from mcgurk.reading.table import Column
from mcgurk.scoring.scorer import NOTHING
from mcgurk.support.arrays import Array

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_LONGEST_NUMBER = 40
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_TRUTH = {"true": 1.0, "yes": 1.0, "y": 1.0, "wahr": 1.0, "false": 0.0, "no": 0.0, "n": 0.0, "falsch": 0.0}
_BLANK = (NOTHING - {"-9", "-99"}) | {"na", "#div/0!", "[na] not answered"}


def is_blank(cell: str, missing: Iterable[str] = ()) -> bool:
    return cell.casefold() in _BLANK or cell in missing


def number(cell: str, *, truth: bool = False) -> float:
    """NaN for anything else. A percent sign is ignored; with `truth`, yes is 1 and no is 0."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    cell = cell.removesuffix("%").rstrip()
    if len(cell) < _LONGEST_NUMBER and _NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    return _TRUTH.get(cell.lower(), np.nan) if truth else np.nan


def numbers(cells: Iterable[str], *, truth: bool = False) -> Array:
    return np.array([number(cell, truth=truth) for cell in cells], dtype=float)


def numbers_by_row(column: Column, *, truth: bool = False) -> Array:
    return numbers(column.values, truth=truth)[column.codes]


def maybe_thousands(cells: Iterable[str]) -> str | None:
    """A cell such as 2,000, unless another cell shows that commas are decimal."""
    commas = [cell for cell in cells if "," in cell]
    return commas[0] if commas and all(map(_THOUSANDS.fullmatch, commas)) else None

"""Tables of text, stored so that work is done once for each distinct value and not once for each row."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.csv_text import unguard
from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.remedies import option
from mcgurk.support.wording import counted

Row = int | np.intp
Texts = NDArray[np.object_]
RawCells: TypeAlias = Texts | pd.Categorical


# Enough to tell what a column holds.
ROWS_TO_JUDGE = 200
VALUES_TO_JUDGE = 200

_ALL = slice(None)
_MOST_LISTED = 40
# Below this, a code times the number of another column's values cannot overflow.
_LARGEST_CODE = 2**31
_MOST_GAPS = 16  # for each row, up to which a flag for every possible code is cheaper than hashing
_ROWS_AT_ONCE = 32_768  # few enough to stay in the processor's cache
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")


def tidy(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = _INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).replace("\r\n", "\n")
    return unguard(cell.strip())


def without_suffix(file: str) -> str:
    return str(PurePosixPath(file).with_suffix(""))


def name_key(name: str) -> str:
    """A column's name without case, spaces or punctuation, and without the prefix that Gorilla adds."""
    return re.sub(r"^spreadsheet:|[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`. The values are distinct, and some may be in no row."""

    codes: Indices
    values: list[str]

    @classmethod
    def of(cls, cells: RawCells | Sequence[str]) -> "Column":
        if isinstance(cells, pd.Categorical):
            return cls(cells.codes.astype(np.intp), cells.categories.tolist())
        codes, values = pd.factorize(np.asarray(cells, dtype=object))
        return cls(codes, values.tolist())

    def __getitem__(self, rows: Any) -> "Column":
        return self if rows is _ALL else Column(self.codes[rows], self.values)

    def at(self, row: Row) -> str:
        return self.values[self.codes[row]]

    def texts(self) -> Texts:
        return np.array(self.values, dtype=object)[self.codes]

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.values))

    def present(self) -> list[str]:
        """The values that some row holds, less the empty one."""
        return [value for value, count in zip(self.values, self.counts, strict=True) if count and value]

    def map(self, change: Callable[[str], str]) -> "Column":
        values = list(map(change, self.values))
        return self if values == self.values else Column.of(values)[self.codes]

    def tidied(self) -> "Column":
        """Most columns need no change, which one look at all their text shows."""
        text = "".join(self.values)
        is_tidy = text.isascii() and text.isprintable() and " " not in text and "'" not in text
        return self if is_tidy else self.map(tidy)

    def test(self, holds: Callable[[str], object]) -> Mask:
        each = np.array([bool(holds(value)) for value in self.values], dtype=bool)
        if each.all() or not each.any():
            return np.full(len(self.codes), each.any())
        return each.take(self.codes)

    def emptied(self, rows: Mask) -> "Column":
        return Column.of([*self.values, ""])[np.where(rows, len(self.values), self.codes)]

    def compact(self) -> "Column":
        """Without the values that no row holds."""
        used = self.counts > 0
        if used.all():
            return self
        return Column((np.cumsum(used) - 1)[self.codes], [self.values[i] for i in np.flatnonzero(used)])

    def in_one_case(self) -> "Column":
        """Values that differ only in letter case take the commonest spelling."""
        if len(set(map(str.casefold, self.values))) == len(self.values):
            return self
        commonest: dict[str, str] = {}
        for _, value in sorted(zip(-self.counts, self.values, strict=True)):
            commonest.setdefault(value.casefold(), value)
        return self.map(lambda value: commonest[value.casefold()])


def _joint(codes: Sequence[Indices]) -> Indices:
    """A code for each combination, with gaps."""
    joint = codes[0]
    for more in codes[1:]:
        if joint.max(initial=0) > _LARGEST_CODE:
            joint = pd.factorize(joint)[0]
        if (largest := more.max(initial=0)) > 0:
            joint = joint * (largest + 1)
            joint += more
    return joint


def has_repeats(*codes: Indices) -> bool:
    """Whether two rows have the same combination."""
    joint = _joint(codes)
    if (size := joint.max(initial=0) + 1) > _MOST_GAPS * len(joint):
        return len(pd.unique(joint)) < len(joint)
    seen = np.zeros(size, bool)
    seen[joint] = True
    return bool(np.count_nonzero(seen) < len(joint))


def combinations(*codes: Indices) -> tuple[Indices, Indices]:
    """Numbers the combinations as they appear. Returns each row's number, and each number's first row."""
    joint = _joint(codes)
    size = joint.max(initial=0) + 1
    if size > len(joint):
        joint = pd.factorize(joint)[0]  # which numbers them as they appear
        highest = np.maximum.accumulate(joint)
        return joint, np.searchsorted(highest, np.arange(joint.max(initial=-1) + 1))
    first = np.full(size, len(joint))
    for start in range(0, len(joint), _ROWS_AT_ONCE):
        part = joint[start : start + _ROWS_AT_ONCE]
        new = np.flatnonzero(first.take(part) == len(joint))
        np.minimum.at(first, part[new], new + start)
    firsts = np.sort(first[first < len(joint)])
    number = np.empty(size, np.intp)
    number[joint[firsts]] = np.arange(len(firsts))
    return number.take(joint), firsts


def first_repeat(*codes: Indices) -> tuple[int, int] | None:
    """The first row whose combination an earlier row has, and that earlier row."""
    joint, firsts = combinations(*codes)
    again = np.flatnonzero(firsts[joint] != np.arange(len(joint)))
    return (int(again[0]), int(firsts[joint[again[0]]])) if len(again) else None


def is_constant_within(codes: Indices | Mask, groups: Indices) -> bool:
    """Whether the rows of each group have one code."""
    one = np.empty(groups.max(initial=0) + 1, codes.dtype)
    one[groups] = codes
    return bool((one[groups] == codes).all())


def join(change: Callable[..., str], *columns: Column) -> Column:
    """A column computed from the values of several."""
    joint, first = combinations(*(column.codes for column in columns))
    return Column.of([change(*(column.at(row) for column in columns)) for row in first])[joint]


@dataclass(frozen=True)
class Origin:
    """A file, with the columns that it has itself."""

    name: str
    columns: tuple[str, ...]
    digest: bytes = b""


@dataclass(frozen=True)
class TextTable:
    """The `rows` of `cells`. For each row of the cells, `file` points into `origins`, `line` is its number
    in that file, and `place` is its number under the header.
    """

    cells: dict[str, RawCells]
    origins: tuple[Origin, ...]
    file: Indices
    line: Indices
    place: Indices
    rows: Indices | slice = field(default_factory=lambda: _ALL)
    _columns: dict[str, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.line if isinstance(self.rows, slice) else self.rows)

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column.of(self.cells[name]).tidied()
        return self._columns[name][self.rows]

    @property
    def names(self) -> list[str]:
        return list(self.cells)

    @property
    def files(self) -> Column:
        return Column(self.file[self.rows], [origin.name for origin in self.origins])

    @property
    def title(self) -> str:
        others = len(self.origins) - 1
        first = self.origins[0].name
        return f"{first} and {counted(others, 'more file')}" if others else first

    @property
    def listed(self) -> str:
        """The columns' names, for a message."""
        return listing(self.names, _MOST_LISTED)

    def take(self, rows: Any) -> "TextTable":
        every_row = np.arange(len(self.line)) if isinstance(self.rows, slice) else self.rows
        return replace(self, rows=every_row[rows])

    def sample(self, name: str, rows: Any) -> Column:
        """A few rows of a column, without the cost of indexing all of it."""
        cells = self.cells[name][rows if isinstance(self.rows, slice) else self.rows[rows]]
        return Column.of(np.asarray(cells)).tidied()

    def find(self, name: str) -> str | None:
        return find_name(name, self.cells)

    def require(self, name: str, keyword: str) -> str:
        """The table's spelling of a column that the option `keyword` names."""
        found = self.find(name)
        if found is None:
            raise OptionError(
                f"{self.title} has no column '{name}' for {option(keyword)}. Its columns are {self.listed}.",
                keyword,
            )
        return found

    def locate(self, row: Row) -> str:
        return f"{self.files.at(row)}, row {self.line[self.rows][row]}"

    def refuse(self, row: Row, problem: str, keyword: str | None = None) -> NoReturn:
        raise DataError(f"{self.locate(row)}: {problem}", keyword)


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The name as it is spelled among `names`, given in any letter case."""
    names = list(names)
    for form in (str.strip, lambda text: text.strip().casefold(), name_key):
        wanted = form(name)
        matches = [each for each in names if form(each) == wanted]
        if len(matches) == 1 and wanted:
            return matches[0]
    return None

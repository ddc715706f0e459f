"""What a section is made of. The page, the CSVs, the workbook and the figure files all come from these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd

from mcgurk.model.fitted import Fit
from mcgurk.plot.drawing import Chart
from mcgurk.support.notes import Note
from mcgurk.support.results import Analysis
from mcgurk.support.wording import anything, words

# A heading, and the function that writes each value.
Column = tuple[str, Callable[[Any], str]]


@dataclass(frozen=True)
class Table:
    """Becomes `tables/NAME.csv`, a sheet, and a table on the page.

    `view` picks and words the page's columns: by default all, and with `{}` the table stays off the page.
    Without `csv` it is for people only, so it may hold words where a number is missing.
    """

    name: str
    caption: str
    rows: pd.DataFrame
    view: Mapping[str, Column] | None = None
    estimator: str | None = None
    csv: bool = True
    sheet: bool = True
    folded: bool = False

    @property
    def columns(self) -> Mapping[str, Column]:
        """Those on the page."""
        return {name: (words(name), anything) for name in self.rows} if self.view is None else self.view

    @property
    def exported(self) -> pd.DataFrame:
        labelled = self.estimator and "estimator" not in self.rows
        return self.rows.assign(estimator=self.estimator) if labelled else self.rows


def table_of(
    result: Analysis, prefix: str, name: str, caption: str, view: Mapping[str, Column], **options: bool
) -> Table:
    """One of a result's tables, under the name that `Analysis.files` gives it."""
    rows = getattr(result, name)
    return Table(f"{prefix}-{name.replace('_', '-')}", caption, rows, view, result.estimator, **options)


@dataclass(frozen=True)
class Curves:
    """A small drawing of each person's data and fitted curve."""

    fit: Fit


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Items:
    lines: Sequence[str]


Part = str | Table | Chart | Curves | Code | Items
Kind = TypeVar("Kind")

# Findings are listed in this order: answers to what was asked, the rest, and then housekeeping.
ASKED, USUAL, LAST = range(3)
# The codes of cautions that give way to another, which says the same for each group.
_GIVES_WAY_TO = {"sounds_misheard": "group_mishears", "many_excluded": "exclusions_lopsided"}


@dataclass(frozen=True)
class Section:
    """`findings` and `cautions` go to the top of the page, and are what the result prints."""

    key: str
    title: str
    parts: Sequence[Part]
    findings: Sequence[str] = ()
    cautions: Sequence[Note] = ()
    estimator: str | None = None
    rank: int = USUAL


@dataclass(frozen=True)
class Chapter:
    """A run of sections, under a heading if it has a title. `notes` are cautions about least squares alone."""

    title: str
    sections: Sequence[Section]
    introduction: str = ""
    notes: Sequence[Note] = ()


def sections_in(chapters: Iterable[Chapter]) -> list[Section]:
    return [section for chapter in chapters for section in chapter.sections]


def findings_in(sections: Iterable[Section]) -> dict[str, Section]:
    """Each finding for the top of the report, the most important first, and the section that it is from."""
    ranked = sorted(sections, key=lambda section: section.rank)
    return {sentence: section for section in ranked for sentence in section.findings}


def cautions_in(sections: Iterable[Section]) -> dict[Note, Section]:
    """Likewise each caution, the gravest first. One that several sections share belongs to the first."""
    found: dict[Note, Section] = {}
    for section in sorted(sections, key=lambda section: section.rank > ASKED):
        for caution in section.cautions:
            found.setdefault(caution, section)
    codes = {caution.code for caution in found}
    distinct = [caution for caution in found if _GIVES_WAY_TO.get(caution.code) not in codes]
    return {caution: found[caution] for caution in sorted(distinct, key=lambda each: -each.severity)}


def parts_of(sections: Iterable[Section], kind: type[Kind]) -> list[Kind]:
    return [part for section in sections for part in section.parts if isinstance(part, kind)]

"""What a page is made of. The HTML, the workbook and the figure files all come from these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import pandas as pd

from mcgurk.inference.scores import PersonScores
from mcgurk.plot.drawing import Chart
from mcgurk.support.notes import Note
from mcgurk.support.results import Analysis
from mcgurk.support.wording import anything, words

# A heading, and the function that writes each value.
Column = tuple[str, Callable[[Any], str]]


@dataclass(frozen=True)
class Table:
    """`rows` are the numbers, as the workbook has them, and `file` is where the folder has them.

    `view` picks and words the page's columns, by default all. They are taken from `shown`, if the page needs cells that
    are not just those of `rows` written out.
    """

    name: str
    caption: str
    rows: pd.DataFrame
    view: Mapping[str, Column] | None = None
    shown: pd.DataFrame | None = None
    file: str = ""
    folded: bool = False

    @property
    def cells(self) -> pd.DataFrame:
        return self.rows if self.shown is None else self.shown

    @property
    def columns(self) -> Mapping[str, Column]:
        return {name: (words(name), anything) for name in self.cells} if self.view is None else self.view


def table_file(name: str) -> str:
    return f"tables/{name}.csv"


def table_of(
    result: Analysis,
    prefix: str,
    attribute: str,
    caption: str,
    view: Mapping[str, Column],
    *,
    folded: bool = False,
) -> Table:
    """One of a result's tables, under the name that `Analysis.files` gives it."""
    name = f"{prefix}-{attribute.replace('_', '-')}"
    return Table(name, caption, getattr(result, attribute), view, file=table_file(name), folded=folded)


@dataclass(frozen=True)
class Curves:
    """A small drawing of each person's data and fitted curve."""

    scores: PersonScores


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Items:
    lines: Sequence[str]


Part = str | Table | Chart | Curves | Code | Items
Kind = TypeVar("Kind")

# The codes of cautions that give way to another, which says the same more exactly.
_GIVES_WAY_TO = {
    "sounds_misheard": "group_mishears",
    "many_excluded": "exclusions_lopsided",
    "stimuli_barely_differ": "stimuli_too_alike_for_noise",
}


@dataclass(frozen=True)
class Section:
    """`findings` and `cautions` go to the top of the page. The findings of a `leading` one start in bold."""

    key: str
    title: str
    parts: Sequence[Part]
    findings: Sequence[str] = ()
    cautions: Sequence[Note] = ()
    leading: bool = False


@dataclass(frozen=True)
class Page:
    """`introduction` stands under the title. `elsewhere` names the other files of the folder, with what each holds."""

    title: str
    introduction: str
    elsewhere: Mapping[str, str]
    sections: Sequence[Section]

    @property
    def findings(self) -> dict[str, Section]:
        """Each, with the section that has its numbers."""
        ranked = sorted(self.sections, key=lambda section: not section.leading)
        return {sentence: section for section in ranked for sentence in section.findings}

    @property
    def cautions(self) -> dict[Note, Section]:
        """Likewise, the gravest first. One that several sections share belongs to the first."""
        found: dict[Note, Section] = {}
        for section in self.sections:
            for caution in section.cautions:
                found.setdefault(caution, section)
        codes = {caution.code for caution in found}
        distinct = [caution for caution in found if _GIVES_WAY_TO.get(caution.code) not in codes]
        return {caution: found[caution] for caution in sorted(distinct, key=lambda each: -each.severity)}

    def parts(self, kind: type[Kind]) -> list[Kind]:
        return [part for section in self.sections for part in section.parts if isinstance(part, kind)]


def written(sections: Iterable[Section | None]) -> list[Section]:
    """Those that the study has, without their empty tables."""

    def is_empty(part: Part) -> bool:
        return isinstance(part, Table) and part.cells.empty

    return [
        replace(each, parts=[part for part in each.parts if not is_empty(part)]) for each in sections if each
    ]

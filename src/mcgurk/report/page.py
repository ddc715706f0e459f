"""A page as one HTML file that needs no network."""

import base64
import hashlib
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from mcgurk.data.dataset import Dataset
from mcgurk.plot.drawing import Chart, Picture
from mcgurk.report import curve_cards
from mcgurk.report.parts import Page, Table
from mcgurk.report.wide_rules import reworded, what_was_counted
from mcgurk.support import wording
from mcgurk.support.notes import Note
from mcgurk.support.version import VERSION

# Past this many rows or curves a browser grows slow, and the page points to the CSVs.
MOST_ROWS = 5_000
_LONGEST_ON_A_LINE = 22


class HtmlTable(NamedTuple):
    """`columns` has each heading and whether it stands over numbers."""

    columns: list[tuple[str, bool]]
    body: Markup


def html_of(page: Page, data: Dataset, pictures: Mapping[str, Picture]) -> bytes:
    script = _asset("report.js")
    html = _template().render(
        page=page,
        data=data,
        counted=what_was_counted(data.rule),
        section_numbers={section.key: i for i, section in enumerate(page.sections, start=1)},
        pictures=pictures,
        figure_numbers={chart.name: i for i, chart in enumerate(page.parts(Chart), start=1)},
        table_numbers={table.name: i for i, table in enumerate(page.parts(Table), start=1)},
        most_rows=MOST_ROWS,
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )
    return html.encode("utf-8")


def _grid(table: Table) -> HtmlTable:
    rows = table.cells.head(MOST_ROWS)
    columns, cells = [], []
    for name, (heading, write) in table.columns.items():
        values = rows[name]
        numeric = write is wording.precise or pd.api.types.is_any_real_numeric_dtype(values)
        columns.append((heading, numeric))
        cells.append([_cell(write(value), numeric=numeric) for value in values.tolist()])
    return HtmlTable(columns, Markup("\n".join("<tr>" + "".join(row) for row in zip(*cells, strict=True))))


def _cell(text: str, *, numeric: bool) -> str:
    """A short name stays on one line, though it has hyphens or spaces."""
    start = "<td class=n>" if numeric else "<td class=long>" if len(text) > _LONGEST_ON_A_LINE else "<td>"
    return start + str(escape(text))


def _typeset(sentence: str) -> Markup:
    """Keeps options and equations from breaking across lines."""
    html = re.sub(r"(?<![\w-])--[a-z][a-z-]*", r"<code>\g<0></code>", str(escape(sentence)))
    return Markup(
        re.sub(r"(?<![^ (])[^ (<>]{1,6} (=|±|&lt;) [−\d][\d.%]*", r'<span class="whole">\g<0></span>', html)
    )


def _lead(sentence: str) -> str:
    """The start to set in bold. A finding's runs on past commas, since its verdict may follow "Averaged over X,"."""
    ends = r" \(|[.,:] " if isinstance(sentence, Note) else r" \(|[.:] "
    return re.split(ends, sentence, maxsplit=1)[0]


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode("ascii")


def _asset(name: str) -> str:
    return files("mcgurk.report").joinpath("templates", name).read_text(encoding="utf-8")


@cache
def _template() -> Any:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        base64=lambda content: Markup(_base64(content)),
        grid=_grid,
        kind=lambda part: type(part).__name__,
        reworded=reworded,
        typeset=_typeset,
        lead=_lead,
        thousands=wording.count,
    )
    environment.globals.update(curves=curve_cards, version=VERSION)
    return environment.from_string(_asset("report.html"))

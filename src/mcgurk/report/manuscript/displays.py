"""The manuscript's tables and figures, numbered in the order that the results mention them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from mcgurk.inference.comparison import Comparison
from mcgurk.inference.publication import PublicationTables
from mcgurk.report.analyses import Analyses
from mcgurk.report.effect_rows import ALL_LEVELS, EffectRows, other_shares
from mcgurk.report.manuscript.prose import Prose, apa_p, without_zero
from mcgurk.report.sections.design_section import DESIGN, adjustment
from mcgurk.report.sections.groups_in_model import GROUPS
from mcgurk.report.sections.people_section import STIMULI, shown_disparities
from mcgurk.support.wording import capitalised, count, fine_percent, number

_HEADINGS = {
    "measure": "Measure",
    "people": "n",
    "fusion": "M",
    "observed": "Observed M",
    "sd": "SD",
    "estimate": "Estimate",
    "interval": "95% CI",
    "f": "F",
    "df1": "df1",
    "df2": "df2",
    "p_value": "p",
    "p_holm": "Holm p",
    "effect_size": "d",
    "partial_eta_squared": "Partial η²",
}
_OF_SPANNERS = ("term", "within", "contrast")


@dataclass(frozen=True, kw_only=True)
class Display:
    """`pointer` follows the label in the sentence that first mentions it."""

    title: str
    note: str
    pointer: str
    label: str = ""


@dataclass(frozen=True, kw_only=True)
class PrintedTable(Display):
    """The first `stubs` columns hold words, and the rest numbers. A row of one cell spans the table."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    stubs: int


@dataclass(frozen=True, kw_only=True)
class PrintedFigure(Display):
    chart: str


def displays_of(study: Analyses, charts: Sequence[str]) -> list[Display]:
    """`charts` are the names of the report's figures."""
    prose = Prose.of(study)
    tables: list[Display] = [_stimuli(study, prose)] if len(study.scores.stimuli) > 1 else []
    if study.comparison and study.publication:
        tables += _of_comparison(study.comparison, study.publication, prose)
        if study.comparison.with_everyone and study.publication_with_everyone:
            for table in _of_comparison(
                study.comparison.with_everyone, study.publication_with_everyone, prose
            ):
                pointer = f"{table.pointer} with nobody excluded"
                tables.append(replace(table, title=f"{table.title}, With Nobody Excluded", pointer=pointer))
    figures = [figure for figure in _figures(study, prose) if figure.chart in charts]
    return [*_numbered("Table", tables), *_numbered("Figure", figures)]


def _numbered(kind: str, displays: Sequence[Display]) -> list[Display]:
    return [replace(each, label=f"{kind} {place}") for place, each in enumerate(displays, start=1)]


def _stimuli(study: Analyses, prose: Prose) -> PrintedTable:
    table = study.scores.stimuli
    columns = {
        "Stimulus": list(map(prose.labels.stimulus, table["stimulus"])),
        "n": list(map(count, table["participants"])),
        "M": list(map(fine_percent, table["fusion"])),
        "SD": [number(100 * sd, 1) for sd in table["fusion_sd"]],
    }
    note = f"M and SD (in percentage points) are of participants' rates of {prose.counted} responses."
    if "disparity" in table:
        columns["Disparity [95% CI]" if "disparity_low" in table else "Disparity"] = shown_disparities(
            study.scores
        )
        note += " A higher disparity marks a weaker stimulus."
    rows = list(zip(*columns.values(), strict=True))
    pointer = "describes each stimulus"
    return PrintedTable(
        title="Responses to Each Stimulus",
        note=note,
        pointer=pointer,
        headings=list(columns),
        rows=rows,
        stubs=1,
    )


def _of_comparison(result: Comparison, tables: PublicationTables, prose: Prose) -> Iterator[PrintedTable]:
    written = EffectRows(tables, prose.labels, prose.measure, apa_p)

    factors = {
        position: capitalised(prose.variable(each.name)) for position, each in enumerate(tables.factors)
    }
    names: dict[Any, str] = {
        **factors,
        **_HEADINGS,
        **{share: share.capitalize() for share in other_shares(tables)},
    }

    def printed(cells: pd.DataFrame, title: str, pointer: str, note: str) -> Iterator[PrintedTable]:
        if len(cells):
            yield PrintedTable(
                title=title,
                note=note,
                pointer=pointer,
                headings=[names.get(name, name) for name in cells if name not in _OF_SPANNERS],
                rows=_under_spanners(cells) if "term" in cells else cells.to_numpy().tolist(),
                stubs=1 if "term" in cells else len(factors),
            )

    if tables.factors:
        note = (
            f"M, its confidence interval (CI) and SD are of participants' rates of {prose.counted} responses."
        )
        note += f" The means are {adjustment(result)}." if adjustment(result) else ""
        note += " The last columns are M (SD) of the other responses." if other_shares(tables) else ""
        note += f" “{ALL_LEVELS}” weighs the levels of a factor equally." if len(tables.factors) > 1 else ""
        yield from printed(
            written.means(other_shares(tables)), "Mean Response Rates", "gives the mean rates", note
        )

    # Another kind of response is tabled where the text speaks of it.
    told = {"threshold", "noise", *(share for shares in tables.reported.values() for share in shares)}
    if result.fit and not result.fit.converged:
        told -= {"threshold", "noise"}
    overall = written.overall(written.needed_overall(told))
    if len(overall):
        overall["partial_eta_squared"] = overall["partial_eta_squared"].map(without_zero)
    yield from printed(
        overall, "Omnibus Tests", "gives the omnibus tests", "Degrees of freedom are approximate."
    )
    units = "Rates are in percentage points" + (
        ", and sensory noise is a ratio." if "noise" in set(tables.contrasts["parameter"]) else "."
    )
    if tables.contrasts["level"].eq("").any():
        units += " For a covariate, the estimate is the slope (for noise, of its logarithm), and d is standardised."
    yield from printed(
        written.contrasts(written.main_contrasts(told)), "Tests of Effects", "gives the contrasts", units
    )
    if result.needs_simple_effects:
        simple = written.contrasts(written.simple_contrasts(told))
        yield from printed(simple, "Simple Effects", "gives the simple effects", units)


def _under_spanners(cells: pd.DataFrame) -> list[Sequence[str]]:
    """What a row tests is too long for a column, so it stands across the table above that row's measures."""
    spanned = defaultdict(list)
    for row in cells.to_dict("records"):
        term, within, contrast = (row.pop(name, "") for name in _OF_SPANNERS)
        spanner = (
            capitalised(term)
            + (f": {contrast}" if contrast else "")
            + (f", within {within}" if within else "")
        )
        spanned[spanner].append(list(row.values()))
    return [row for spanner, rows in spanned.items() for row in ([spanner], *rows)]


def _figures(study: Analyses, prose: Prose) -> Iterator[PrintedFigure]:
    rate = f"{prose.counted.title()} Responses"
    if (result := study.comparison) and (result.by or result.conditions):
        by = prose.variables([*result.by, *result.conditions])
        note = "Large marks are means with 95% confidence intervals, and small points are participants."
        note += f" The means are {adjustment(result)}." if adjustment(result) else ""
        pointer = "shows each participant's rate"
        yield PrintedFigure(chart=DESIGN, title=f"{rate} by {_title_case(by)}", note=note, pointer=pointer)
        yield PrintedFigure(
            chart=GROUPS,
            title="The Groups in the Model",
            note="(A) Each group's fitted rate with a 95% confidence band, and its observed mean for each stimulus. "
            "(B, C) Differences from the reference group (dashed line), with 95% confidence intervals.",
            pointer="shows the groups' fitted curves",
        )
        return
    note = "Points are estimates, and lines 95% intervals."
    yield PrintedFigure(
        chart="participants",
        title="Participants' Estimates",
        note=note,
        pointer="shows the participants' estimates",
    )
    yield PrintedFigure(
        chart=STIMULI, title="Disparity of Each Stimulus", note=note, pointer="shows the disparities"
    )


def _title_case(phrase: str) -> str:
    return " ".join(word if word == "and" else capitalised(word) for word in phrase.split())

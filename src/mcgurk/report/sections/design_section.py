"""The answers in each part of the design, before any model."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.inference.comparison import Comparison
from mcgurk.inference.publication import PublicationTables
from mcgurk.papers.descriptives import Descriptives
from mcgurk.plot.answers import cell_names, design_answers, tells_answers_apart
from mcgurk.plot.design_plots import design_layout, design_means
from mcgurk.plot.drawing import WIDTH, Chart, panels, room_beside
from mcgurk.plot.lettering import LONGEST_TERM_EMS
from mcgurk.report.analyses import Analyses
from mcgurk.report.effect_rows import ALL_LEVELS, other_shares
from mcgurk.report.parts import Column, Part, Section, Table, table_file, table_of
from mcgurk.report.shared_columns import page_rows, text_view
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import count, counted, fine_percent, joined, text, words

DESIGN = "design"
_MOST_CELLS_LISTED = 8
# In inches: a bar with its gap, and all the bars.
_BAR = 0.24
_TALLEST = 7.5
_SPREAD: dict[str, Column] = {
    name: (heading, fine_percent)
    for name, heading in {"mean": "Mean", "sem": "SEM", "sd": "SD", "min": "Lowest", "max": "Highest"}.items()
}
_BY_CATEGORY: dict[str, Column] = {
    "variable": ("Variable", text),
    "category": ("Category", text),
    "stimuli": ("Stimuli", count),
    "mean": _SPREAD["mean"],
    "sem": _SPREAD["sem"],
}


def section(study: Analyses) -> Section:
    result, comparison, tables = study.descriptives, study.comparison, study.publication
    parts: list[Part] = []
    findings = [_overall_rate(result)]
    if comparison and tables and tables.factors:
        parts += [*charts(comparison, study.labels), means_table(comparison, tables, "publication-means")]
        findings = [*_cell_rates(comparison, tables), *findings]
    table = partial(table_of, result, "descriptives")
    parts += [
        table(
            "summary",
            "Observed rates in the whole sample.",
            {"measure": ("Measure", words), "n": ("n", count), **_SPREAD},
        ),
        " ".join(_remarks(result)),
        table(
            "categories",
            "Fusion by kind of stimulus, with the SEM across participants.",
            _BY_CATEGORY,
            folded=True,
        ),
    ]
    return Section(DESIGN, "How often people fused", parts, findings, at_least(CAUTION, result.notes))


def means_table(comparison: Comparison, tables: PublicationTables, name: str, opening: str = "") -> Table:
    shown = page_rows(tables).means(other_shares(tables))
    headings = dict(enumerate(factor.name for factor in tables.factors))
    adjusted = f", {adjustment(comparison)}" if adjustment(comparison) else ""
    caption = f"{opening}Participants' mean fusion{adjusted}, with SDs in percentage points."
    if other_shares(tables):
        caption += " The other answers have their SDs in brackets."
    if len(tables.factors) > 1:
        caption += f" '{ALL_LEVELS}' weighs a factor's levels equally."
    return Table(name, caption, tables.means, text_view(shown, headings), shown, table_file(name))


def adjustment(result: Comparison) -> str:
    """What sets the means apart from the plain ones, if anything does."""
    ways = {
        "adjusted for the covariates": bool(result.covariates),
        "put on common stimuli": result.on_common_stimuli,
    }
    return " and ".join(way for way, applies in ways.items() if applies)


def _overall_rate(result: Descriptives) -> str:
    summary = result.summary.set_index("measure")
    people, stimuli = summary.loc["fusion by participant"], summary.loc["fusion by stimulus"]
    ranges = [
        f" {who} ranged from {fine_percent(row['min'])} to {fine_percent(row['max'])}."
        for who, row in [("Participants", people), ("Stimuli", stimuli)]
        if row["min"] < row["max"]
    ]
    return (
        f"The illusion was reported on {fine_percent(people['mean'])} of trials on average.{''.join(ranges)}"
    )


def _cell_rates(comparison: Comparison, tables: PublicationTables) -> list[str]:
    """Unless the test's own sentence gives them all, as it does for two plain means."""
    cells = tables.means.head(len(comparison.means))
    is_told = len(tables.factors) == 1 and (
        comparison.effects.empty or (len(cells) == 2 and not adjustment(comparison))
    )
    if is_told or len(cells) > _MOST_CELLS_LISTED:
        return []
    rates = cells.get("fusion_observed", cells["fusion"])
    places = [
        ", ".join(f"{factor.name} '{level}'" for factor, level in zip(tables.factors, levels, strict=False))
        for levels in cells.to_numpy().tolist()
    ]
    clauses = [f"{fine_percent(rate)} for {place}" for rate, place in zip(rates, places, strict=True)]
    return [f"As observed, fusion was {'; '.join(clauses) if len(tables.factors) > 1 else joined(clauses)}."]


def _remarks(result: Descriptives) -> list[str]:
    """With single trials, everyone's answers are all or none."""
    notes = below(CAUTION, result.notes)
    remarks: list[str] = [note for note in notes if note.code != "single_trials"]
    people = len(result.participants)
    if people == 1 or not result.all_or_none or len(remarks) < len(notes):
        return remarks
    extremes = (
        f"Of {counted(people, 'participant')}, {result.all_or_none:,} answered all-or-none to every stimulus; "
        f"{result.never_fused:,} never fused and {result.always_fused:,} always did."
    )
    return [extremes, *remarks]


def charts(result: Comparison, labels: Labels) -> list[Chart]:
    caption = "Large marks are means, with 95% intervals, and each dot is a participant."
    if adjustment(result):
        caption += f" The means are {adjustment(result)}; the dots are as observed."
    if result.conditions:
        caption += " Any thin lines join a person's conditions."
        caption += " Intervals can overlap although a change within people is clear."
    found = [Chart(DESIGN, "Fusion in each part of the design", caption, partial(_means, result, labels))]
    if tells_answers_apart(result):
        caption = "Participants' mean shares of each kind of answer"
        caption += ", adjusted for the covariates." if result.covariates else "."
        if result.on_common_stimuli:
            caption += " They are not put on common stimuli."
        found.append(Chart("design-answers", "All four answers", caption, partial(_answers, result, labels)))
    return found


def _means(result: Comparison, labels: Labels) -> Figure:
    layout = design_layout(result, labels=labels)
    whole = WIDTH - 0.75
    width = whole if layout.columns > 1 else min(2.4 + 0.6 * len(layout.along.levels), whole)
    width = whole if layout.has_legend and len(layout.colours.levels) > 2 else width
    foot = layout.foot_inches(width / layout.columns - 0.2)
    row = (2.2 if layout.rows == 1 else 1.4) + layout.title_inches + foot
    figure, (ax,) = panels(
        [0.6, width, 0.15], [0.12 + layout.legend_inches, layout.rows * row - foot, foot + 0.3]
    )
    design_means(result, ax=ax, labels=labels)
    return figure


def _answers(result: Comparison, labels: Labels) -> Figure:
    names = cell_names(result, labels=labels)
    height = min(_BAR * len(names) + 0.05, _TALLEST)
    figure, (ax,) = panels([room_beside(names, height, LONGEST_TERM_EMS), 4.2, 0.2], [0.28, height, 0.55])
    design_answers(result, ax=ax, labels=labels)
    return figure

"""What else goes with threshold and noise: the participant variables that the comparison did not take."""

from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.model.constants import PARAMETERS
from mcgurk.papers.regression import CovariateEffects
from mcgurk.plot.drawing import Chart, letter, panels, room_beside
from mcgurk.plot.effect_plots import covariate_sizes, term_names
from mcgurk.plot.lettering import LONGEST_TERM_EMS
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, Table, table_file
from mcgurk.report.shared_columns import HOLM, PARAMETER, P
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.results import records
from mcgurk.support.wording import LEVEL, capitalised, count, counted, joined, number, p_phrase, quoted, text

_MOST_NAMED = 3
_VIEW: dict[str, Column] = {
    **PARAMETER,
    "term": ("Against", text),
    "effect_size": ("Effect size", number),
    "t": ("t", number),
    "df": ("df", count),
    **P,
    **HOLM,
}


def section(study: Analyses) -> Section | None:
    result, rows = study.covariates, study.exploratory_tests
    if result is None or rows.empty:
        return None
    comparison = study.comparison
    told = comparison.notes if comparison else ()
    repeated = {note.code for note in told}
    notes = [note for note in result.notes if note.code not in repeated]
    held = f", with {quoted(comparison.by)} held constant" if comparison and comparison.by else ""
    prose = (
        f"This is exploratory. The variables entered the model together{held}, for "
        f"{counted(result.participants, 'participant')}. Holm's p allows for the {counted(len(rows), 'test')}."
    )
    units = "in SDs between people, for one SD of a number or between two categories"
    draw = partial(_forests, replace(result, effects=rows), study.labels)
    parts: list[Part] = [
        prose,
        Chart(
            "covariates",
            "Effects of the variables",
            f"Estimates {units}, with uncorrected 95% intervals.",
            draw,
        ),
        Table("covariates", f"Effect sizes are {units}.", rows, _VIEW, file=table_file("covariates-effects")),
        Items(below(CAUTION, notes)),
    ]
    title = f"What else goes with {joined(_parameters(rows))}"
    return Section("covariates", title, parts, [_finding(rows)], at_least(CAUTION, notes))


def _parameters(effects: pd.DataFrame) -> list[str]:
    """Noise has no rows where the stimuli cannot show it."""
    return [parameter for parameter in PARAMETERS if parameter in set(effects["parameter"])]


def _finding(effects: pd.DataFrame) -> str:
    """Nobody asked for these tests, so only what survives the correction for their number is told."""
    clear = records(effects[effects["p_holm"] < LEVEL].sort_values("p_value"))
    tests = counted(len(effects), "exploratory test")
    if not clear:
        names = sorted(set(effects["variable"]))
        tried = quoted(names, "or") if len(names) <= _MOST_NAMED else f"any of the {len(names)} variables"
        subject = (
            "Neither threshold nor noise went" if "noise" in _parameters(effects) else "Threshold did not go"
        )
        return f"{subject} reliably with {tried} ({tests}, by Holm's p)."
    clauses = []
    for row in clear[:_MOST_NAMED]:
        moved = (
            ["fell with", "rose with"] if row.term == row.variable else ["was lower for", "was higher for"]
        )
        clauses.append(
            f"{row.parameter} {moved[row.estimate > 0]} '{row.term}' (Holm's {p_phrase(row.p_holm)})"
        )
    return f"{capitalised(joined(clauses))}. Of {tests}, {len(clear)} {'was' if len(clear) == 1 else 'were'} reliable."


def _forests(result: CovariateEffects, labels: Labels) -> Figure:
    terms = term_names(result, result.effects.drop_duplicates("term"), labels)
    height = min(0.25 + 0.2 * len(terms), 6)
    left = room_beside(terms, height, LONGEST_TERM_EMS)
    width = (6.5 - left) / 2
    parameters = _parameters(result.effects)
    widths = [width, 0.35, width] if len(parameters) == 2 else [1.4 * width]
    figure, axes = panels([left, *widths, 0.15], [0.25, height, 0.6])
    for ax, parameter in zip(axes, parameters, strict=True):
        covariate_sizes(result, parameter=parameter, ax=ax, labels=labels)
    reach = max(abs(end) for ax in axes for end in ax.get_xlim())
    for ax in axes:
        ax.set_xlim(-reach, reach)
    for ax in axes[1:]:
        ax.set_yticks([])
    letter(axes, [parameter.capitalize() for parameter in parameters])
    return figure

"""What participant variables do to threshold and noise, inside the hierarchical model."""

from dataclasses import replace
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.model.constants import PARAMETERS
from mcgurk.papers.regression import CovariateEffects
from mcgurk.plot.drawing import Chart, letter, panels, room_beside
from mcgurk.plot.effect_plots import covariate_sizes
from mcgurk.plot.lettering import LONGEST_TERM_EMS
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, Table, table_of
from mcgurk.report.sections.shared_columns import PARAMETER, P, with_interval
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import (
    LEVEL,
    anything,
    capitalised,
    counted,
    joined,
    number,
    p_phrase,
    quoted,
    significant,
    text,
)

_MOST_NAMED = 3
_VIEW: dict[str, Column] = {
    **PARAMETER,
    "term": ("Term", text),
    **with_interval("estimate", "Effect", significant),
    "effect_size": ("Effect size", number),
    **P,
    "p_holm": ("Holm's p", P["p_value"][1]),
}


def section(study: Analyses) -> Section | None:
    result, comparison = study.covariates, study.comparison
    if result is None:
        return None
    # The groups are only held constant here. Their own tests are the comparison's.
    by = comparison.by if comparison else ()
    rows = result.effects[~result.effects["variable"].isin(by)]
    already_tested = bool(comparison and comparison.covariates)
    told = comparison.notes if comparison else ()
    # Of the same covariates, this model's notes would repeat the comparison's with slightly different numbers.
    repeated = {note.code for note in told if already_tested}
    notes = [note for note in result.notes if note not in told and note.code not in repeated]
    held = f", with {quoted(by)} held constant" if by else ""
    prose = (
        f"This is exploratory. All the variables entered a model of their own at once{held}, with no selection, for "
        f"{counted(result.participants, 'participant')}. Unlike a regression on fitted values, this allows for how "
        "well each person was measured. Expect about one p-value in twenty below 0.05 by chance; Holm's p corrects "
        f"for all {counted(len(result.effects), 'test')} of this model{', those of the groups too' if by else ''}."
    )
    if already_tested and by:
        prose += (
            " The findings come from the comparison's model, in which the groups may differ in more ways."
        )
    parts: list[Part] = [
        prose,
        Items(below(CAUTION, notes)),
        *(_effects(study, replace(result, effects=rows)) if len(rows) else []),
        table_of(result, "covariates", "effects", "Effects of variables inside the model.", {}),
    ]
    findings = [] if already_tested or rows.empty else _findings(rows)
    title = f"What goes with {joined(_parameters(result.effects)) or 'threshold'}"
    return Section("covariates", title, parts, findings, at_least(CAUTION, notes), result.estimator)


def _parameters(effects: pd.DataFrame) -> list[str]:
    """Noise has no rows where the stimuli cannot show it."""
    return [parameter for parameter in PARAMETERS if parameter in set(effects["parameter"])]


def _effects(study: Analyses, result: CovariateEffects) -> list[Part]:
    rows = result.effects
    view = _VIEW
    caption = "Effects per unit of each variable, the others held constant"
    caption += "; for noise, on its natural logarithm." if "noise" in _parameters(rows) else "."
    if study.stepwise and len(tests := study.stepwise.tests):
        rows = rows.merge(tests[["parameter", "variable", "kept"]].drop_duplicates(), "left")
        view = {**_VIEW, "kept": ("Stepwise kept it", anything)}
        caption += " The last column is the papers' route, on the least-squares values."
    figure = (
        "Estimates and 95% intervals, for one SD of a number or between two categories. Blue intervals "
        "exclude zero."
    )
    return [
        Chart("covariates", "Effects of the variables", figure, partial(_forests, result), result.estimator),
        Table("covariates", caption, rows, view, result.estimator, csv=False, sheet=False),
    ]


def _findings(effects: pd.DataFrame) -> list[str]:
    effects = effects.sort_values("p_value")
    clear = effects[effects["p_value"] < LEVEL]
    if clear.empty:
        names = sorted(set(effects["variable"]))
        tried = quoted(names, "or") if len(names) <= _MOST_NAMED else f"any of the {len(names)} variables"
        subject = (
            "Neither threshold nor noise went" if "noise" in _parameters(effects) else "Threshold did not go"
        )
        return [f"{subject} reliably with {tried} (exploratory; hierarchical model)."]
    clauses = []
    for row in clear.head(_MOST_NAMED).to_dict("records"):
        moved = (
            ["fell with", "rose with"]
            if row["term"] == row["variable"]
            else ["was lower for", "was higher for"]
        )
        clauses.append(
            f"{row['parameter']} {moved[row['estimate'] > 0]} '{row['term']}' ({p_phrase(row['p_value'])})"
        )
    return [
        f"{capitalised(joined(clauses))}. This is exploratory: {len(clear)} of {len(effects)} uncorrected tests in "
        f"the hierarchical model {'was' if len(clear) == 1 else 'were'} significant."
    ]


def _forests(result: CovariateEffects) -> Figure:
    terms = result.effects["term"].unique().tolist()
    height = min(0.25 + 0.2 * len(terms), 6)
    left = room_beside(terms, height, LONGEST_TERM_EMS)
    width = (6.5 - left) / 2
    parameters = _parameters(result.effects)
    widths = [width, 0.35, width] if len(parameters) == 2 else [1.4 * width]
    figure, axes = panels([left, *widths, 0.15], [0.25, height, 0.6])
    for ax, parameter in zip(axes, parameters, strict=True):
        covariate_sizes(result, parameter=parameter, ax=ax)
    reach = max(abs(end) for ax in axes for end in ax.get_xlim())
    for ax in axes:
        ax.set_xlim(-reach, reach)
    for ax in axes[1:]:
        ax.set_yticks([])
    letter(axes, [parameter.capitalize() for parameter in parameters])
    return figure

"""What participant variables do to threshold and noise, inside the hierarchical model."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.model.constants import PARAMETERS
from mcgurk.model.hierarchical.effects import NOT_CONVERGED
from mcgurk.papers.regression import CovariateEffects
from mcgurk.plot.drawing import Chart, letter, panels, room_beside
from mcgurk.plot.effects import covariate_sizes
from mcgurk.plot.lettering import LONGEST_TERM_EMS
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, Table, table_of
from mcgurk.report.sections.columns import PARAMETER, P, with_interval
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
    result = study.covariates
    if result is None:
        return None
    rows, view = result.effects, _VIEW
    caption = (
        "Effects per unit of each variable, the others held constant; for noise, on its natural logarithm."
    )
    if study.stepwise and len(tests := study.stepwise.tests):
        rows = rows.merge(tests[["parameter", "variable", "kept"]].drop_duplicates(), "left")
        view = {**_VIEW, "kept": ("Stepwise kept it", anything)}
        caption += " The last column is the papers' route, on the least-squares values."
    figure = (
        "Estimates and 95% intervals, for one SD of a number or between two categories. Blue intervals "
        "exclude zero."
    )
    parts: list[Part] = [
        f"All the variables entered the model at once, with no selection, for "
        f"{counted(result.participants, 'participant')}. "
        "Unlike a regression on fitted values, this allows for how well each person was measured. Expect about "
        f"one p-value in twenty below 0.05 by chance; Holm's p corrects for the {len(rows)} tests.",
        Items([note for note in result.notes if note != NOT_CONVERGED]),
        Chart("covariates", "Effects of the variables", figure, partial(_forests, result), result.estimator),
        Table("covariates", caption, rows, view, result.estimator, csv=False, sheet=False),
        table_of(result, "covariates", "effects", "Effects of variables inside the model.", {}),
    ]
    findings = _findings(result, study.groups.by if study.groups else None)
    cautions = [NOT_CONVERGED] * (NOT_CONVERGED in result.notes)
    return Section(
        "covariates", "What goes with threshold and noise", parts, findings, cautions, result.estimator
    )


def _findings(result: CovariateEffects, by: str | None) -> list[str]:
    """The groups have findings of their own."""
    effects = result.effects
    effects = effects[effects["variable"] != by].sort_values("p_value")
    if effects.empty:
        return []
    clear = effects[effects["p_value"] < LEVEL]
    if clear.empty:
        names = sorted(set(effects["variable"]))
        tried = quoted(names, "or") if len(names) <= _MOST_NAMED else f"any of the {len(names)} variables"
        return [f"Neither threshold nor noise went reliably with {tried} (hierarchical model)."]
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
    figure, axes = panels([left, width, 0.35, width, 0.15], [0.25, height, 0.6])
    for ax, parameter in zip(axes, PARAMETERS, strict=True):
        covariate_sizes(result, parameter=parameter, ax=ax)
    reach = max(abs(end) for ax in axes for end in ax.get_xlim())
    for ax in axes:
        ax.set_xlim(-reach, reach)
    axes[1].set_yticks([])
    letter(axes, ["Threshold", "Noise"])
    return figure

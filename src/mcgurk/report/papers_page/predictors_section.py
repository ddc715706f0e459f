"""Which variables go with threshold, noise and disparity."""

from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.model.fitted import Fit
from mcgurk.papers.stepwise import Stepwise
from mcgurk.plot.drawing import Chart, panels
from mcgurk.plot.scatter import predictor
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, table_of
from mcgurk.report.shared_columns import F_TEST, PARAMETER, with_interval
from mcgurk.support.wording import (
    anything,
    capitalised,
    count,
    joined,
    number,
    p_phrase,
    p_value,
    significant,
    text,
)

MOST_PANELS = 6

_MODELS: dict[str, Column] = {
    **PARAMETER,
    "selected": ("Variables kept", lambda names: names or "none"),
    "n": ("n", count),
    "r_squared": ("R²", number),
    **F_TEST,
}
_COEFFICIENTS: dict[str, Column] = {
    **PARAMETER,
    "term": ("Term", text),
    **with_interval("b", "b", significant),
    "t": ("t", number),
    "p_value": ("p", p_value),
}
_TESTS: dict[str, Column] = {
    **PARAMETER,
    "variable": ("Variable", text),
    "kept": ("Kept", anything),
    "beside": ("Beside", text),
    "b": ("b", significant),
    "r_squared_change": ("ΔR²", number),
    **F_TEST,
}


def section(study: Analyses) -> Section | None:
    result = study.stepwise
    if result is None or study.fit is None:
        return None
    outcomes = [_outcome(result, model) for model in result.models.itertuples()]
    clauses = capitalised("; ".join(clause for clause, _ in outcomes))
    finding = f"{clauses}. This is exploratory: the variables were chosen by stepwise regression."
    parts: list[Part] = [
        "Starting from all the variables, the least useful was dropped for as long as that lowered the "
        "Bayesian "
        "information criterion (BIC). " + " ".join(sentence for _, sentence in outcomes),
        Items(result.notes),
    ]
    kept = result.tests.query("kept and beside == 'selected'").head(MOST_PANELS)
    if pairs := list(zip(kept["parameter"], kept["variable"], strict=True)):
        caption = (
            "Each mark is a participant or, for disparity, a stimulus. Nothing is adjusted for other "
            "variables."
        )
        draw = partial(_scatters, study.fit, pairs, study.labels)
        parts.append(Chart("predictors", "Variables that were kept", caption, draw))
    table = partial(table_of, result, "stepwise")
    tests = "Every variable, kept or dropped, tested beside the selected variables, all the others, or none."
    parts += [
        table("models", "The selected models.", _MODELS),
        table("coefficients", "Their coefficients.", _COEFFICIENTS),
        table("tests", tests, _TESTS, folded=True),
    ]
    return Section("predictors", "Stepwise predictors", parts, [finding])


def _outcome(result: Stepwise, model: Any) -> tuple[str, str]:
    """A clause for the findings, and a sentence with the statistics."""
    if not model.selected:
        return f"no variable predicted {model.parameter}", f"No variable was kept for {model.parameter}."
    terms = result.coefficients
    terms = terms[terms["parameter"] == model.parameter].iloc[1:]
    names = [f"'{name}'" for name in pd.unique(terms["variable"])]
    slopes = [f"{term.term}, b = {significant(term.b)}" for term in terms.head(8).itertuples()]
    return (
        f"{model.parameter} went with {joined(names)} (R² = {number(model.r_squared)})",
        f"For {model.parameter}, R² = {number(model.r_squared)}, F({model.df1}, {model.df2}) = "
        f"{number(model.f, 1)}, {p_phrase(model.p_value)} ({'; '.join(slopes)}).",
    )


def _scatters(fit: Fit, pairs: list[tuple[str, str]], labels: Labels) -> Figure:
    across = 2 if len(pairs) == 4 else min(len(pairs), 3)
    figure, axes = panels(
        [*[0.62, 1.66 if across == 3 else 2.3] * across, 0.16],
        [0.25, *[1.5, 0.75] * -(-len(pairs) // across)],
    )
    for (parameter, variable), ax in zip(pairs, axes, strict=False):
        predictor(fit, parameter=parameter, variable=variable, ax=ax, labels=labels)
    for ax in axes[len(pairs) :]:
        ax.remove()
    return figure

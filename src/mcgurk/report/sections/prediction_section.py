"""How well the model predicts cells that it never saw."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.diagnostics.holdout import BASELINE_NAMES, CrossValidation
from mcgurk.plot.drawing import Chart, letter, panels
from mcgurk.plot.error_plots import held_out_error
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Part, Section, Table, table_of
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import (
    counted,
    estimator_phrase,
    joined,
    model_name,
    number,
    p_value,
    points,
    precise,
    text,
    words,
)

SCHEME_NAMES = {"random-cell": "Random cells", "leave-one-out": "Each cell in turn"}

PURPOSE = (
    "A close fit proves little. The fair test hides some cells (one person on one stimulus) from every step "
    "of the fit, predicts them, and asks whether something simpler would have done as well."
)
ERRORS: dict[str, Column] = {
    "model": ("Predicted by", model_name),
    "squared_error": ("Squared error", precise),
    "squared_error_sem": ("SEM", precise),
    "mae": ("MAE", precise),
    "r_squared": ("R²", number),
    "t": ("t", number),
    "p_value": ("p", p_value),
}
_VIEW: dict[str, Column] = {"scheme": ("Held out", text), **ERRORS}


def section(study: Analyses) -> Section | None:
    results = [result for result in (study.random_cell, study.leave_one_out) if result]
    if not results:
        return None
    first = results[0]
    caption = "Shorter is better; whiskers are one SEM across participants. The grey bars are the baselines."
    overview = pd.concat(
        result.summary.merge(result.comparisons, "left", left_on="model", right_on="baseline").assign(
            scheme=SCHEME_NAMES[result.scheme]
        )[list(_VIEW)]
        for result in results
    )
    parts: list[Part] = [
        "" if study.hierarchical_random_cell else PURPOSE,
        *map(_account, results),
        Chart("held-out", "Error on hidden cells", caption, partial(_bars, results), first.estimator),
        Table(
            "held-out",
            "Error on hidden cells, in proportions. t and p compare the model with each baseline across "
            "participants; a negative t favours the model.",
            overview,
            _VIEW,
            first.estimator,
            csv=False,
            sheet=False,
        ),
    ]
    for result in results:
        parts += exported_tables(result, result.scheme, words(result.scheme))
    # Both schemes usually reach the same verdict on a baseline, and once is enough.
    notes = [each for result in reversed(results) for each in at_least(CAUTION, result.notes)]
    cautions = list({each.fields.get("baseline", each.code): each for each in notes}.values())
    title = "The papers' hold-outs" if study.hierarchical else "How well it predicts"
    return Section("prediction", title, parts, [finding_on(first)], cautions, first.estimator)


def exported_tables(result: CrossValidation, prefix: str, label: str) -> list[Table]:
    table = partial(table_of, result, prefix)
    return [
        table("summary", f"{label} hold-out: error of the model and of the baselines.", {}),
        table("comparisons", f"{label} hold-out: the model's squared error less each baseline's.", {}),
        table("predictions", f"{label} hold-out: every prediction.", {}, sheet=False),
    ]


def finding_on(result: CrossValidation) -> str:
    model = result.summary.iloc[0]
    beaten = len(BASELINE_NAMES) - len(result.not_beaten)
    unclear = any(each.code == "baseline_not_reliably_beaten" for each in result.notes)
    verdict = "It beat all 3 baselines, though not all reliably" if unclear else "It beat all 3 baselines"
    if result.not_beaten:
        unbeaten = joined([BASELINE_NAMES[baseline] for baseline in result.not_beaten], "or")
        verdict = (
            f"It beat {beaten} of the 3 baselines, but not {unbeaten}"
            if beaten
            else "It beat none of the 3 baselines"
        )
    explained = "" if pd.isna(model["r_squared"]) else f" (R² = {number(model['r_squared'])})"
    error = f"{estimator_phrase(model['model'])} was off by {points(model['mae'])} on average{explained}"
    return f"On cells hidden from the fit, {error}. {verdict}."


def _account(result: CrossValidation) -> str:
    model = result.summary.iloc[0]
    if result.scheme == "random-cell":
        how = (
            "As in 2015, one random cell of each person was hidden and everything refitted, "
            f"{counted(result.runs, 'time')}."
        )
    else:
        how = (
            "As in 2024, the stimuli were fitted without a person, and that person without each stimulus "
            "in turn."
        )
    outcome = (
        f"Over {counted(len(result.predictions), 'prediction')}, the mean absolute error was "
        f"{points(model['mae'])} and R² was {number(model['r_squared'])}."
    )
    return " ".join([how, outcome, *below(CAUTION, result.notes)])


def _bars(results: Sequence[CrossValidation]) -> Figure:
    widths = [2.55, 0.3, 2.55] if len(results) == 2 else [5.4]
    figure, axes = panels([1.45, *widths, 0.15], [0.25, 1.15, 0.6])
    for result, ax in zip(results, axes, strict=True):
        held_out_error(result, ax=ax)
    for ax in axes:
        ax.set_xlim(0, max(each.get_xlim()[1] for each in axes))
    for ax in axes[1:]:
        ax.set_yticks([])
    letter(axes, [SCHEME_NAMES[result.scheme] for result in results])
    return figure

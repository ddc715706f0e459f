"""How well the model predicts cells that it never saw."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.analysis.holdout import CrossValidation
from mcgurk.analysis.holdout_notes import BASELINE_NAMES
from mcgurk.report.analyses import Analyses
from mcgurk.report.drawing import letter, panels
from mcgurk.report.parts import Chart, Column, Part, Section, Table, table_of
from mcgurk.report.plots.errors import held_out_error
from mcgurk.report.wording import (
    counted,
    estimator_name,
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

_VIEW: dict[str, Column] = {
    "scheme": ("Held out", text),
    "model": ("Predicted by", model_name),
    "squared_error": ("Squared error", precise),
    "squared_error_sem": ("SEM", precise),
    "mae": ("MAE", precise),
    "r_squared": ("R²", number),
    "t": ("t", number),
    "p_value": ("p", p_value),
}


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
        "A model with this many parameters always fits its own data. The fair test hides some cells from "
        "every step of the fit, predicts them, and asks whether something simpler would have done as well.",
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
        table, scheme = partial(table_of, result, result.scheme), words(result.scheme)
        parts += [
            table("summary", f"{scheme} hold-out: error of the model and of the baselines.", {}),
            table("comparisons", f"{scheme} hold-out: the model's squared error less each baseline's.", {}),
            table("predictions", f"{scheme} hold-out: every prediction.", {}, sheet=False),
        ]
    # Both schemes usually reach the same verdict on a baseline, and once is enough at the top.
    cautions: dict[str | None, str] = {}
    for note in (note for result in results for note in result.notes):
        if baseline := _baseline_in(note):
            cautions.setdefault(baseline, note)
    cautions |= {note: note for note in first.notes if "--calibration" in note}
    title = "How well it predicts"
    return Section("prediction", title, parts, [_finding(first)], list(cautions.values()), first.estimator)


def _baseline_in(note: str) -> str | None:
    return next((baseline for baseline, name in BASELINE_NAMES.items() if f"than {name} (" in note), None)


def _finding(result: CrossValidation) -> str:
    model = result.summary.iloc[0]
    beaten = len(BASELINE_NAMES) - len(result.not_beaten)
    verdict = "It beat all 3 baselines"
    if result.not_beaten:
        unbeaten = joined([BASELINE_NAMES[baseline] for baseline in result.not_beaten], "or")
        verdict = (
            f"It beat {beaten} of the 3 baselines, but not {unbeaten}"
            if beaten
            else "It beat none of the 3 baselines"
        )
    explained = "" if pd.isna(model["r_squared"]) else f" (R² = {number(model['r_squared'])})"
    error = f"{estimator_name(model['model'])} was off by {points(model['mae'])} on average{explained}"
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
    return " ".join([how, outcome, *(note for note in result.notes if not _baseline_in(note))])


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

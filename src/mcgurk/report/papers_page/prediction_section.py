"""How well the model predicts cells that it never saw."""

from collections.abc import Sequence
from functools import partial

from matplotlib.figure import Figure

from mcgurk.diagnostics.holdout import CrossValidation
from mcgurk.plot.drawing import Chart, letter, panels
from mcgurk.plot.error_plots import held_out_error
from mcgurk.report.analyses import Analyses
from mcgurk.report.held_out import SCHEME_NAMES, errors_table, finding_on
from mcgurk.report.parts import Part, Section
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import (
    counted,
    number,
    points,
)

_PURPOSE = (
    "A close fit proves little. The fair test hides some cells (one person on one stimulus) from every step "
    "of the fit, predicts them, and asks whether something simpler would have done as well."
)


def section(study: Analyses) -> Section | None:
    results = [result for result in (study.random_cell, study.leave_one_out) if result]
    if not results:
        return None
    caption = "Shorter is better; whiskers are one SEM across participants. The grey bars are the baselines."
    parts: list[Part] = [
        _PURPOSE,
        *map(_account, results),
        Chart("held-out", "Error on hidden cells", caption, partial(_bars, results)),
        errors_table("papers-held-out", "Error on hidden cells.", results),
    ]
    # Both schemes usually reach the same verdict on a baseline, and once is enough.
    notes = [each for result in reversed(results) for each in at_least(CAUTION, result.notes)]
    cautions = list({each.fields.get("baseline", each.code): each for each in notes}.values())
    return Section("prediction", "How well it predicts", parts, [finding_on(results[0])], cautions)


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

"""What each kind of parameter contributes."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.papers.reduced import ReducedModels
from mcgurk.plot.drawing import Chart, panels
from mcgurk.plot.error_plots import error_reduction
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, table_of
from mcgurk.support.results import records
from mcgurk.support.wording import (
    LEVEL,
    count,
    fine_percent,
    joined,
    number,
    p_phrase,
    p_value,
    precise,
    words,
)

_VIEW: dict[str, Column] = {
    "shared": ("One shared", words),
    "rmse_reduced": ("Its RMSE", precise),
    "rmse_full": ("Full model's", precise),
    "reduction": ("Reduction", fine_percent),
    "reduction_sem": ("SEM", fine_percent),
    "t": ("t", number),
    "df": ("df", count),
    "p_value": ("p", p_value),
}
_FREED = {
    "disparity": "when each stimulus had its own disparity",
    "threshold": "when each person had their own threshold",
    "noise": "when each had their own noise",
}


def section(study: Analyses) -> Section | None:
    result = study.reduced_models
    if result is None:
        return None
    fitted, held_out = result.summary.dropna(subset="reduction"), result.held_out.dropna(subset="reduction")
    prose = (
        "Three reduced models each give every stimulus, or every person, one shared value of a parameter, "
        "and refit the rest. The model with shared noise is the usual item-response model. Freeing a "
        "parameter always helps on the fitted cells; only a gain on held-out cells shows real differences."
    )
    findings = []
    if len(held_out):
        effects = [
            f"{_change(row.reduction, row.p_value)} {_FREED[row.shared]} ({p_phrase(row.p_value)})"
            for row in records(held_out)
        ]
        findings.append(f"Held-out error {joined(effects)}.")
    table = partial(table_of, result, "reduced")
    parts: list[Part] = [prose, Items(result.notes)]
    if len(fitted):
        caption = (
            "The fall in root mean square error (RMSE) from one shared value to the full model, with one "
            "SEM across participants. Below zero, the shared value does better."
        )
        parts.append(Chart("reduced", "What each parameter gains", caption, partial(_bars, result)))
    parts += [
        table("summary", "Reduced models on the fitted cells, with paired tests across participants.", _VIEW),
        table("held_out", "Reduced models on the held-out random cells.", _VIEW),
    ]
    return Section("reduced", "What each parameter adds", parts, findings)


def _change(reduction: float, p: float) -> str:
    if not p < LEVEL:
        return "did not change reliably"
    return f"{'fell' if reduction > 0 else 'rose'} by {fine_percent(abs(reduction))}"


def _bars(result: ReducedModels) -> Figure:
    figure, (ax,) = panels([0.65, 3.9, 0.15], [0.25, 1.65, 0.58])
    error_reduction(result, ax=ax)
    return figure

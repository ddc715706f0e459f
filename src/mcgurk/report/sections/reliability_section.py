"""How reliably the study tells people apart."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.inference.reliability import ADEQUATE, Reliability
from mcgurk.plot.check_plots import METHOD_NAMES, reliabilities
from mcgurk.plot.drawing import Chart, panels
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, table_of
from mcgurk.report.sections.shared_columns import PARAMETER, with_interval
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import capitalised, count, number

_VIEW: dict[str, Column] = {
    **PARAMETER,
    "method": ("Method", lambda method: capitalised(METHOD_NAMES[method])),
    **with_interval("reliability", "Reliability", number),
    "participants": ("n", count),
}


def section(study: Analyses) -> Section | None:
    result = study.reliability
    if result is None:
        return None
    values = result.estimates.query("method == 'model'").set_index("parameter")["reliability"]
    finding = (
        f"Individuals were measured with a reliability of {number(values['threshold'])} for threshold and "
        f"{number(values['noise'])} for noise (hierarchical model; 1 is perfect)."
    )
    caption = f"Estimates and 95% intervals. The dashed line, {ADEQUATE}, is the usual least for ranking individuals."
    parts: list[Part] = [
        "Reliability is the share of the differences between people's estimates that is real. It was found from "
        "the model's own uncertainty and, where there were enough stimuli, by scoring everyone on two halves of "
        "them. Halves of the trials would overstate it, since both would share each person's own reaction to "
        "each stimulus.",
        Items(below(CAUTION, result.notes)),
        Chart(
            "reliability",
            "Reliability of threshold and noise",
            caption,
            partial(_dots, result),
            result.estimator,
        ),
        table_of(
            result,
            "reliability",
            "estimates",
            "Reliability; for noise, of its logarithm.",
            _VIEW,
            folded=True,
        ),
    ]
    cautions = at_least(CAUTION, result.notes)
    return Section("reliability", "Reliability", parts, [finding], cautions, result.estimator)


def _dots(result: Reliability) -> Figure:
    figure, (ax,) = panels([1.6, 3.6, 0.2], [0.1, 0.24 * len(result.estimates), 0.6])
    reliabilities(result, ax=ax)
    return figure

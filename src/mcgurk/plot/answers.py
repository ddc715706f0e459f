"""What people reported hearing."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mcgurk.data.dataset import Dataset
from mcgurk.data.naming import GivenLabels
from mcgurk.inference.comparison import Comparison
from mcgurk.plot.lettering import LONGEST_TERM_EMS, axis_inches, name_ticks, row_names, stimulus_names
from mcgurk.plot.rule_words import rule_of
from mcgurk.plot.style import AMBER, BLUE, GREY, INK, PALE, bar_outlines, legend_above, prepared, rate_axis
from mcgurk.scoring.rules import RULES, counts_more_than_fusions
from mcgurk.support.errors import NotEstimableError

_COLOURS = {"fusion": BLUE, "visual": AMBER, "other": GREY, "auditory": PALE}
# A bar's part is labelled from this share, if the bars are this many inches apart.
_LEAST_LABELLED = 0.05
_ROOM_FOR_LABELS = 0.14


def category_name(category: str, rule: str) -> str:
    """Under a rule that counts other answers too, the category of fusion goes by its sounds."""
    return RULES["fusion"][0] if category == "fusion" and counts_more_than_fusions(rule) else category


def category_heading(category: str, rule: str) -> str:
    name = category_name(category, rule)
    return name.capitalize() if name == category else name


def four_shares(table: pd.DataFrame) -> pd.DataFrame:
    """A table's own fusion is what the rule counts, which may overlap the rest. Here it is what they leave."""
    shares = table[["auditory", "visual", "other"]]
    rest = (1 - shares.sum(axis=1)).clip(lower=0)
    # Where they are the same, the table's own number is sure to round as it does elsewhere.
    return shares.assign(fusion=table["fusion"] if np.allclose(rest, table["fusion"]) else rest.round(12))


def tells_answers_apart(result: Comparison) -> bool:
    return "auditory_low" in result.means  # a condition may itself be called auditory


def answer_shares(data: Dataset, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """Each stimulus's shares of fusion, visual, other and auditory answers.

    Parameters
    ----------
    data : Dataset
        As it was read, with answers that were not yet scored.
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.answer_shares(mcgurk.example_data())
    """
    if data.audit is None:
        raise NotEstimableError(
            "These data have no audit, which holds the shares of the answers. Draw them from the data as read, "
            "and not from a matrix, a selection or a saved fit."
        )
    if data.audit.shares.empty:
        raise NotEstimableError("These data were already scored, so the kinds of answer are not known.")
    shares = data.audit.shares.sort_values("auditory", ascending=False, kind="stable")
    ax = prepared(ax, simulated=data.simulated)
    base = np.zeros(len(shares))
    bars = []
    for category, colour in _COLOURS.items():
        top = base + shares[category].to_numpy()
        bars.append(ax.add_collection(PolyCollection(bar_outlines(base, top), facecolors=colour, lw=0)))
        base = top
    rate_axis(ax, label="Answers (%)")
    ax.set(xlim=(-0.6, len(shares) - 0.4), ylim=(0, 1))
    name_ticks(ax, stimulus_names(shares["stimulus"], labels))
    legend_above(ax, bars, [category_heading(category, data.rule) for category in _COLOURS])
    return ax


def design_answers(result: Comparison, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """Each group's mean shares of fusion, visual, other and auditory answers in each condition.

    Parameters
    ----------
    result : Comparison
        Of data that tell the kinds of answer apart.
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.design_answers(mcgurk.compare(mcgurk.example_data(), by="group"))
    """
    if not tells_answers_apart(result):
        raise NotEstimableError(
            "These data tell only fused from not fused, so the kinds of answer are not known."
        )
    shares = four_shares(result.means)
    ax = prepared(ax, simulated=result.simulated)
    has_room = axis_inches(ax, "y") / len(shares) >= _ROOM_FOR_LABELS
    start = np.zeros(len(shares))
    bars = []
    for category, colour in _COLOURS.items():
        share = shares[category].to_numpy()
        outlines = [corners[:, ::-1] for corners in bar_outlines(start, start + share)]
        bars.append(ax.add_collection(PolyCollection(outlines, facecolors=colour, lw=0)))
        ink = "white" if colour in (BLUE, GREY) else INK
        for row in np.flatnonzero((share >= _LEAST_LABELLED) & has_room).tolist():
            middle = start[row] + share[row] / 2
            ax.text(
                middle, row, f"{100 * share[row]:.0f}", ha="center", va="center_baseline", size=7, color=ink
            )
        start = start + share
    rate_axis(ax, "x", "Answers (%)")
    ax.set(xlim=(0, 1), ylim=(len(shares) - 0.45, -0.55))
    name_ticks(ax, cell_names(result, labels), "y", most_ems=LONGEST_TERM_EMS)
    rule = rule_of(result)
    legend_above(ax, bars, [category_heading(category, rule) for category in _COLOURS])
    return ax


def cell_names(result: Comparison, labels: GivenLabels = None) -> list[str]:
    factors = [*result.by, *result.conditions]
    return row_names(factors, result.means.iloc[:, : len(factors)].to_numpy(str).tolist(), labels)

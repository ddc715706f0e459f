"""Groups of people, fitted on one scale."""

import numpy as np
from matplotlib.axes import Axes

from mcgurk.data.naming import GivenLabels
from mcgurk.inference.groups import GroupComparison
from mcgurk.model.constants import PARAMETERS
from mcgurk.plot.interval_plots import forest
from mcgurk.plot.lettering import LONGEST_TERM_EMS, level_names, shortened
from mcgurk.plot.observers import encoding_span, gaussians
from mcgurk.plot.rule_words import rule_of, words_for
from mcgurk.plot.style import (
    INK,
    SERIES,
    dot_size,
    log_axis,
    look,
    name_legend,
    position,
    prepared,
    rate_axis,
)
from mcgurk.support.errors import NotEstimableError, require_choice


def group_curves(result: GroupComparison, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """Each group's average fusion with its 95% band, its observed means, and where the curves cross.

    Parameters
    ----------
    result : GroupComparison
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result = mcgurk.compare_groups(mcgurk.example_data(), "group")
    >>> ax = mcgurk.plot.group_curves(result)
    """
    ax = prepared(ax, simulated=result.simulated)
    names = result.groups["group"].tolist()
    curves, stimuli = result.curves.groupby("group"), result.stimuli.groupby("group")
    handles = []
    for index, name in enumerate(names):
        curve, seen = curves.get_group(name), stimuli.get_group(name)
        colour, marker, dashes = look(index)
        shade = min(0.17, 0.45 / len(names))
        ax.fill_between(curve["disparity"], curve["low"], curve["high"], color=colour, alpha=shade, lw=0)
        (line,) = ax.plot(curve["disparity"], curve["predicted"], color=colour, lw=1.4, ls=dashes)
        size = dot_size(2 * len(result.stimuli))
        dots = ax.plot(
            seen["disparity"], seen["observed"], marker, color=colour, ms=size, mec="white", mew=0.3
        )
        handles.append((line, dots[0]))
    names = level_names(result.by, names, labels)
    crossings = result.crossings
    if len(names) <= 3 and len(crossings := crossings[crossings["among_stimuli"].astype(bool)]):
        handles += ax.plot(
            crossings["disparity"], crossings["fusion"], "o", ms=9, mfc="none", mec=INK, mew=0.9
        )  # type: ignore[arg-type]
        names.append("Curves cross")
    name_legend(ax, handles, shortened(names, LONGEST_TERM_EMS), "upper left", whole=True)
    rate_axis(ax, label=words_for(result).axis)
    ax.set(xlim=(curve["disparity"].max(), curve["disparity"].min()), xlabel="Disparity (weak to strong)")
    return ax


def group_differences(
    result: GroupComparison, *, parameter: str, labels: GivenLabels = None, ax: Axes | None = None
) -> Axes:
    """Each group against the reference, with a 95% interval: a difference in threshold, or a ratio of noise.

    Parameters
    ----------
    result : GroupComparison
    parameter : {"threshold", "noise"}
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result = mcgurk.compare_groups(mcgurk.example_data(), "group")
    >>> ax = mcgurk.plot.group_differences(result, parameter="noise")
    """
    require_choice("parameter", parameter, PARAMETERS)
    ax = prepared(ax, simulated=result.simulated)
    effects = result.effects
    order = result.groups["group"].tolist()
    rows = effects[(effects["parameter"] == parameter) & (effects["reference"] == order[0])]
    if rows.empty:
        raise NotEstimableError(
            f"These data give no difference in {parameter} to draw; the result's notes say why."
        )
    places = [order.index(name) for name in rows["group"]]
    all_names = level_names(result.by, order, labels)
    names = [all_names[place] for place in places]
    colours = [look(place).colour for place in places]
    if parameter == "noise":
        forest(ax, names, rows[["ratio", "ratio_low", "ratio_high"]], null=1, colours=colours)
        log_axis(ax, "x")
    else:
        forest(ax, names, rows[["estimate", "low", "high"]], null=0, colours=colours)
    ax.set_xlabel("Ratio to the reference" if parameter == "noise" else "Difference from the reference")
    return ax


def group_encoding(
    result: GroupComparison, *, stimulus: str, labels: GivenLabels = None, ax: Axes | None = None
) -> Axes:
    """`gaussians` for the typical member of each of the first six groups: Figure 4 of 2015.

    Parameters
    ----------
    result : GroupComparison
    stimulus : str
        Its id.
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result = mcgurk.compare_groups(mcgurk.example_data(), "group")
    >>> ax = mcgurk.plot.group_encoding(result, stimulus="mcgurk12")
    """
    ax = prepared(ax, simulated=result.simulated)
    stimuli = result.stimuli.drop_duplicates("stimulus")
    disparity = stimuli["disparity"].iloc[position(stimuli["stimulus"].tolist(), stimulus, "stimulus")]
    groups = result.groups.head(len(SERIES))
    threshold, noise = groups["threshold"].to_numpy(), groups["noise"].to_numpy()
    return gaussians(
        dict(
            zip(
                level_names(result.by, groups["group"], labels),
                zip(threshold, noise, strict=True),
                strict=True,
            )
        ),
        disparity=disparity,
        span=encoding_span(threshold, noise, np.asarray(stimuli["disparity"])),
        rule=rule_of(result),
        ax=ax,
    )

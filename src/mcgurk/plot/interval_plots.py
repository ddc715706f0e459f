"""The hierarchical model's estimates, each with its 95% interval."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mcgurk.data.naming import GivenLabels
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.plot.error_plots import SYMBOLS
from mcgurk.plot.lettering import LONGEST_EMS, axis_inches, name_ticks, stimulus_names
from mcgurk.plot.style import (
    BLUE,
    GREY,
    INK,
    SKY,
    dot_size,
    legend_above,
    log_axis,
    prepared_for,
    whiskers,
)
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import OptionError

ENDS = ("", "_low", "_high")
# More would be finer than a printer's dots.
_MOST_STROKES = 1500


def threshold_intervals(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Everyone's threshold in a hierarchical fit, from lowest to highest.

    Parameters
    ----------
    fit : HierarchicalFit
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.threshold_intervals(fit)
    """
    ax = _prepared(fit, ax)
    _ranked(ax, fit.participants, "threshold", fit.threshold_measured)
    ax.set_xlabel("Participants, from lowest to highest threshold")
    return ax


def noise_intervals(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Everyone's noise in a hierarchical fit, from lowest to highest, on a log axis.

    Parameters
    ----------
    fit : HierarchicalFit
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.noise_intervals(fit)
    """
    ax = _prepared(fit, ax)
    _ranked(ax, fit.participants, "noise", fit.noise_measured)
    log_axis(ax, "y")
    ax.set_xlabel("Participants, from lowest to highest noise")
    return ax


def disparity_intervals(fit: Fit, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """The disparities in a hierarchical fit, from the strongest stimulus to the weakest.

    Parameters
    ----------
    fit : HierarchicalFit
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.disparity_intervals(fit)
    """
    ax = _prepared(fit, ax)
    stimuli = fit.stimuli.head(len(fit.disparity))
    stimuli = stimuli.assign(stimulus=stimulus_names(stimuli["stimulus"], labels))
    _ranked(ax, stimuli, "disparity", fit.disparity_measured)
    ax.set_xlabel("Stimuli, from strong to weak")
    return ax


def _prepared(fit: Fit, ax: Axes | None) -> Axes:
    if isinstance(fit, Fit) and not isinstance(fit, HierarchicalFit):
        raise OptionError('Only a fit with method="hierarchical" has intervals.', "method")
    return prepared_for(fit, ax)


def _ranked(ax: Axes, table: pd.DataFrame, parameter: str, measured: Mask) -> None:
    """`table` starts with the ids. In a crowd the strokes merge into a band."""
    order = np.argsort(table[parameter].to_numpy(), kind="stable")
    count = len(table)
    value, low, high = (table[parameter + end].to_numpy()[order] for end in ENDS)
    x = np.arange(count)
    size = dot_size(2 * count)
    measured = measured[order]
    width = np.clip(0.55 * 72 * axis_inches(ax, "x") / count, 0.5 if count > _MOST_STROKES else 0.25, 2)
    for who, stroke, dot, marker in [(measured, SKY, BLUE, "o"), (~measured, "#b9bdc2", GREY, "x")]:
        ax.plot(
            *_strokes(x[who], low[who], high[who], ceil(count / _MOST_STROKES)),
            color=stroke,
            lw=width,
            solid_capstyle="butt",
        )
        edge = size / 5 * (marker == "x")
        ax.plot(x[who], value[who], marker, color=dot, ms=size, mew=edge, zorder=3)
    if not measured.all():
        legend_above(
            ax,
            [Line2D([], [], ls="", marker="x", color=GREY, ms=4)],
            ["Only a limit" if parameter == "disparity" else "Leans on the population"],
        )
    name_ticks(ax, table.iloc[order, 0].tolist(), thin=parameter == "disparity")
    margin = max(0.6, count / 100)
    ax.locator_params(axis="y", nbins=5)
    ax.set(xlim=(-margin, count - 1 + margin), ylabel=SYMBOLS[parameter])


def _strokes(x: Indices, low: Array, high: Array, together: int) -> tuple[Array, Array]:
    """One stroke covers the intervals of `together` neighbouring places."""
    firsts = np.unique(x // together, return_index=True)[1]
    middles = x[firsts] // together * together + (together - 1) / 2
    return whiskers(middles, np.fmin.reduceat(low, firsts), middles, np.fmax.reduceat(high, firsts))


def forest(
    ax: Axes,
    names: Sequence[str],
    ends: pd.DataFrame,
    *,
    null: float,
    colours: Sequence[str] | None = None,
    most_ems: float = LONGEST_EMS,
) -> None:
    """A row for each name, from the top. `ends` has the estimate, low and high; a dashed line marks `null`."""
    ax.axvline(null, color=GREY, lw=0.7, ls=(0, (4, 3)))
    for y, (value, low, high) in enumerate(ends.to_numpy(float)):
        colour = colours[y] if colours else BLUE if low > null or high < null else INK
        ax.plot([low, high], [y, y], color=colour, lw=1.3, solid_capstyle="butt")
        ax.plot(value, y, "o", color=colour, ms=4.5, mew=0)
    name_ticks(ax, names, "y", most_ems=most_ems)
    ax.spines["left"].set_visible(False)
    ax.locator_params(axis="x", nbins=4)
    ax.margins(x=0.12)
    ax.set_ylim(len(names) - 0.4, -0.6)

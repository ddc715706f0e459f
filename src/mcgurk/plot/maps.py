"""Participant × stimulus maps. People run from least to most observed fusion, stimuli from strong to weak."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.font_manager import FontProperties

from mcgurk.data.naming import GivenLabels
from mcgurk.model.fitted import Fit
from mcgurk.plot.lettering import ems, name_ticks, stimulus_names
from mcgurk.plot.rule_words import words_for
from mcgurk.plot.style import BLUE, ORANGE, prepared_for
from mcgurk.support.arrays import Array

UNSEEN = "#b9bdc2"
# A shade for each 2% of fusion, or each 4% of a residual: few enough for a PNG's palette to hold them exactly.
_SHADES = 51
# More would be narrower than a pixel, and some people would not be drawn.
_MOST_COLUMNS = 1000
# Left, bottom, width and height, as shares of the map.
_KEY_PLACE = (1.02, 0, 0.018, 1)
_POINTS_TO_NUMBERS = 3


def fusion_map(fit: Fit, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """Every observed fusion rate; grey where a person did not see a stimulus.

    Parameters
    ----------
    fit : Fit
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
    >>> ax = mcgurk.plot.fusion_map(fit)
    """
    ax = prepared_for(fit, ax)
    return _map(fit, fit.data.rates, ax, colormaps["Blues"], (0, 50, 100), words_for(fit).axis, labels)


def residual_map(fit: Fit, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """Observed minus predicted fusion, on a fixed scale so that studies can be compared.

    Parameters
    ----------
    fit : Fit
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
    >>> ax = mcgurk.plot.residual_map(fit)
    """
    ax = prepared_for(fit, ax)
    colours = LinearSegmentedColormap.from_list("residual", ["#6b2f00", ORANGE, "white", BLUE, "#08306b"])
    residuals = fit.data.rates - fit.predicted
    return _map(fit, residuals, ax, colours, (-100, 0, 100), "Data − model", labels)


def _map(
    fit: Fit, cells: Array, ax: Axes, colours: Any, ticks: tuple[int, ...], label: str, labels: GivenLabels
) -> Axes:
    data = fit.data
    colours = colours.resampled(_SHADES)
    # By the mean of the column that is shown, as in `participant_means`. The model settles ties.
    people = np.lexsort([fit.predicted.mean(axis=1), np.nanmean(data.rates, axis=1).round(12)])
    stimuli = np.argsort(fit.disparity, kind="stable")
    together = ceil(len(people) / _MOST_COLUMNS)
    # Colouring the cells before they are enlarged is far cheaper than the reverse.
    ax.imshow(
        100 * _averaged(cells[np.ix_(people, stimuli)], together).T,
        extent=(-0.5, len(people) - 0.5, len(stimuli) - 0.5, -0.5),
        origin="upper",
        cmap=colours.with_extremes(bad=UNSEEN),
        vmin=ticks[0],
        vmax=ticks[-1],
        aspect="auto",
        interpolation="none",
        interpolation_stage="rgba",
    )
    name_ticks(ax, [data.participant_ids[row] for row in people], "x", thin=False)
    name_ticks(ax, stimulus_names([data.stimulus_ids[column] for column in stimuli], labels), "y")
    averaging = f", averaged {together} at a time" if together > 1 else ""
    ax.set_xlabel(f"Participants, {words_for(fit).rising}{averaging}")
    ax.spines[:].set(visible=True, color=UNSEEN, linewidth=0.5)
    _key(ax.inset_axes(_KEY_PLACE), colours, ticks, label)
    return ax


def _averaged(cells: Array, together: int) -> Array:
    """The mean of each few rows, over those that have a value."""
    firsts = np.arange(0, len(cells), together)
    counts = np.add.reduceat(np.isfinite(cells), firsts, dtype=float)
    return np.add.reduceat(np.nan_to_num(cells), firsts) / np.where(counts > 0, counts, np.nan)


def _key(ax: Axes, colours: Any, ticks: tuple[int, ...], label: str) -> None:
    """`Figure.colorbar` would take longer than the map."""
    ax.set_axis_off()
    shades = colours(np.arange(_SHADES))[:, None]
    ax.imshow(shades, origin="lower", extent=(0, 1, ticks[0], ticks[-1]), aspect="auto", interpolation="none")
    size = FontProperties(size=rcParams["ytick.labelsize"]).get_size_in_points()
    numbers = [str(tick).replace("-", "−") for tick in ticks]
    beside: dict[str, Any] = {"textcoords": "offset points", "annotation_clip": False}
    for tick, number in zip(ticks, numbers, strict=True):
        ax.annotate(number, (1, tick), (_POINTS_TO_NUMBERS, 0), va="center_baseline", size=size, **beside)
    past_numbers = 2 * _POINTS_TO_NUMBERS + size * (max(map(ems, numbers)) + 0.5)
    middle = (1, (ticks[0] + ticks[-1]) / 2)
    ax.annotate(
        label, middle, (past_numbers, 0), rotation=90, va="center", size=rcParams["axes.labelsize"], **beside
    )

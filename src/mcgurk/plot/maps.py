"""Participant × stimulus maps. People run from least to most fusion, stimuli from strong to weak."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from mcgurk.data.naming import GivenLabels
from mcgurk.model.fitted import Fit
from mcgurk.plot.lettering import name_ticks, stimulus_names
from mcgurk.plot.style import BLUE, ORANGE, prepared_for
from mcgurk.support.arrays import Array

UNSEEN = "#b9bdc2"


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
    return _map(fit, fit.data.rates, ax, colormaps["Blues"], (0, 50, 100), "Fusion (%)", labels)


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
    # Predictions order people fairly when they saw different stimuli.
    people = np.argsort(fit.predicted.mean(axis=1), kind="stable")
    stimuli = np.argsort(fit.disparity, kind="stable")
    # Colouring the cells before they are enlarged is far cheaper than the reverse.
    image = ax.imshow(
        100 * cells[np.ix_(people, stimuli)].T,
        cmap=colours.with_extremes(bad=UNSEEN),
        vmin=ticks[0],
        vmax=ticks[-1],
        aspect="auto",
        interpolation="none",
        interpolation_stage="rgba",
    )
    name_ticks(ax, [data.participant_ids[row] for row in people], "x", thin=False)
    name_ticks(ax, stimulus_names([data.stimulus_ids[column] for column in stimuli], labels), "y")
    ax.set_xlabel("Participants, from least to most fusion")
    ax.spines[:].set(visible=True, color=UNSEEN, linewidth=0.5)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.018, 1)), ticks=list(ticks), label=label)
    bar.outline.set_visible(False)
    return ax

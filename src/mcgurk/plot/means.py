"""Mean fusion, observed and fitted: Figures 2A and 2B of 2015, and Figure 3 of 2024."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mcgurk.data.naming import GivenLabels
from mcgurk.model.fitted import Fit
from mcgurk.papers.fit_error import FitError, fit_error
from mcgurk.plot.lettering import name_ticks, stimulus_names
from mcgurk.plot.rule_words import RuleWords, words_for
from mcgurk.plot.style import (
    BLUE,
    INK,
    SKY,
    bar_outlines,
    dot_size,
    legend_above,
    prepared,
    rate_axis,
    whiskers,
)

# In a larger crowd, error bars merge into a blot.
MOST_WITH_ERROR_BARS = 200


def stimulus_means(source: Fit | FitError, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """Each stimulus's mean across participants, ± SEM, over the model's.

    Parameters
    ----------
    source : Fit or FitError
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
    >>> ax = mcgurk.plot.stimulus_means(fit)
    """
    errors = source if isinstance(source, FitError) else fit_error(source)
    ax = prepared(ax, simulated=errors.simulated)
    words = words_for(source)
    name_ticks(ax, stimulus_names(_means(ax, errors.stimuli, words)["stimulus"], labels))
    ax.set_xlabel(f"Stimuli, {words.rising}")
    return ax


def participant_means(source: Fit | FitError, *, ax: Axes | None = None) -> Axes:
    """Each participant's mean across stimuli, ± SEM, over the model's.

    Parameters
    ----------
    source : Fit or FitError
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.participant_means(fit)
    """
    errors = source if isinstance(source, FitError) else fit_error(source)
    ax = prepared(ax, simulated=errors.simulated)
    words = words_for(source)
    name_ticks(ax, _means(ax, errors.participants, words)["participant"].tolist(), thin=False)
    ax.set_xlabel(f"Participants, {words.rising}")
    return ax


def _means(ax: Axes, table: pd.DataFrame, words: RuleWords) -> pd.DataFrame:
    table = table.sort_values(["observed", "predicted"], kind="stable")
    count = len(table)
    x = np.arange(count)
    size = dot_size(2 * count)
    observed, predicted = table["observed"].to_numpy(), table["predicted"].to_numpy()
    if count > MOST_WITH_ERROR_BARS:
        (model,) = ax.plot(x, predicted, "o", color=BLUE, alpha=0.6, ms=size, mew=0)
        (data,) = ax.plot(x, observed, color=INK, lw=1.2)
        legend_above(ax, [data, model], ["Data", "Model"])
    else:
        # Each value holds for its own slot: neighbours are different things, not points on a curve.
        half = min(0.5, 0.1 + 0.02 * count)
        spread = table["predicted_sem"].fillna(0).to_numpy()
        boxes = bar_outlines(predicted - spread, predicted + spread, 2 * half)
        band = ax.add_collection(PolyCollection(boxes, facecolors=SKY, alpha=0.35, lw=0))
        strokes = whiskers(x - half, predicted, x + half, predicted)
        (model,) = ax.plot(*strokes, color=BLUE, lw=1.1, solid_capstyle="butt")
        sem = table["observed_sem"].to_numpy()
        ax.plot(*whiskers(x, observed - sem, x, observed + sem), color=INK, lw=size / 7, alpha=0.75)
        (data,) = ax.plot(x, observed, "o", color=INK, ms=size, mew=0)
        legend_above(ax, [data, (band, model)], ["Data ± SEM", "Model ± SEM"])
    rate_axis(ax, label=words.axis)
    margin = max(0.6, count / 200)
    ax.set_xlim(-margin, count - 1 + margin)
    return table

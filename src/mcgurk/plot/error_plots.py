"""The model against simpler ones."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mcgurk.diagnostics.holdout import CrossValidation
from mcgurk.papers.reduced import ReducedModels
from mcgurk.plot.style import BLUE, INK, PALE, SKY, legend_above, prepared, whiskers
from mcgurk.support.wording import model_name, number, precise

SYMBOLS = {"disparity": "Disparity, D", "threshold": "Threshold, T", "noise": "Noise, σ"}


def error_reduction(reduced: ReducedModels, *, ax: Axes | None = None) -> Axes:
    """What letting each parameter vary gains, ± SEM, on fitted and held-out cells: Figure 2C of 2015.

    Parameters
    ----------
    reduced : ReducedModels
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.error_reduction(mcgurk.reduced_models(mcgurk.example_data(), runs=5))
    """
    ax = prepared(ax, simulated=reduced.simulated)
    series = [("Fitted cells", reduced.summary, SKY), ("Held-out cells", reduced.held_out, BLUE)]
    series = [each for each in series if len(each[1])]
    bars = []
    for index, (_, table, colour) in enumerate(series):
        x = np.arange(len(table)) + 0.34 * (index - (len(series) - 1) / 2)
        gain = 100 * table["reduction"].to_numpy(float)
        sem = 100 * table["reduction_sem"].fillna(0).to_numpy()
        bars.append(ax.bar(x, np.nan_to_num(gain), 0.31, color=colour))
        ax.plot(*whiskers(x, gain - sem, x, gain + sem), color=INK, lw=0.8)
        for at, value, top in zip(x, gain, np.fmax(gain + sem, 0), strict=True):
            ax.annotate(
                number(value, 0), (at, top), (0, 4), textcoords="offset points", ha="center", size="small"
            )
    ax.axhline(0, color=INK, lw=0.6)
    ax.set_xticks(range(3), [SYMBOLS[name] for name in reduced.summary["shared"]])
    ax.tick_params(axis="x", length=0)
    ax.spines["bottom"].set_visible(False)
    ax.locator_params(axis="y", nbins=5)
    ax.margins(y=0.14)
    ax.set(ylabel="Error reduction (%)", xlabel="Parameter allowed to vary")
    legend_above(ax, bars, [label for label, _, _ in series])
    return ax


def held_out_error(
    result: CrossValidation, *, beside: CrossValidation | None = None, ax: Axes | None = None
) -> Axes:
    """Squared error on held-out cells, ± SEM, with the baselines'.

    Parameters
    ----------
    result : CrossValidation
    beside : CrossValidation, optional
        Another estimator's result on the same cells.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.held_out_error(mcgurk.cross_validate(mcgurk.example_data(), runs=5))
    """
    ax = prepared(ax, simulated=result.simulated)
    table = result.summary
    colours = {result.estimator: BLUE}
    if beside:
        table = pd.concat([table[:1], beside.summary[:1], table[1:]])
        colours[beside.estimator] = SKY
    y = np.arange(len(table))
    error = table["squared_error"].to_numpy()
    sem = table["squared_error_sem"].fillna(0).to_numpy()
    ax.barh(y, error, 0.68, color=[colours.get(model, PALE) for model in table["model"]])
    ax.plot(*whiskers(error - sem, y, error + sem, y), color=INK, lw=0.8)
    for at, (value, end) in enumerate(zip(error, error + sem, strict=True)):
        ax.text(end, at, f"  {precise(value)}", va="center", size="small")
    ax.set_yticks(y, [model_name(model) for model in table["model"]])
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=4)
    right = max(1.22 * (error + sem).max(), 0.001)
    ax.set(xlim=(0, right), ylim=(len(y) - 0.4, -0.6), xlabel="Squared error on held-out cells")
    return ax

"""How the fitted values are spread. Values that were not measured are grey."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mcgurk.model.fitted import NOT_MEASURED, Fit
from mcgurk.plot.style import BLUE, GREY, INK, legend_above, prepared_for
from mcgurk.support.arrays import Array, Mask

_LEAST_SPAN = 0.1


def thresholds(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """A histogram of thresholds, grey where not measured, over a mark for each stimulus's disparity.

    Parameters
    ----------
    fit : Fit
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.thresholds(fit)
    """
    ax = prepared_for(fit, ax)
    tallest = _histogram(ax, fit.threshold, fit.threshold_measured)
    ax.plot(
        fit.disparity, np.full(len(fit.disparity), -0.06 * tallest), "^", color=INK, ms=4, mew=0, alpha=0.7
    )
    ax.set(xlabel="Threshold, T (bars) and disparity, D (▲)", ylim=(-0.12 * tallest, 1.18 * tallest))
    return ax


def noises(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """A histogram of sensory noise, grey where it was not measured.

    Parameters
    ----------
    fit : Fit
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.noises(fit)
    """
    ax = prepared_for(fit, ax)
    tallest = _histogram(ax, fit.noise, fit.noise_measured)
    ax.set(xlabel="Sensory noise, σ", xlim=(0, None), ylim=(0, 1.18 * tallest))
    return ax


def _histogram(ax: Axes, values: Array, measured: Mask) -> int:
    """Gives the height of the tallest bar. Grey bars stand on the blue ones."""
    span = (values.min(), max(values.max(), values.min() + _LEAST_SPAN))
    heights, edges = np.histogram(values, int(np.clip(2 * len(values) ** 0.45, 10, 40)), span)
    blue = np.histogram(values[measured], edges)[0]
    ax.stairs(blue, edges, fill=True, color=BLUE, alpha=0.75)
    if unmeasured := int((~measured).sum()):
        grey = ax.stairs(heights, edges, baseline=blue, fill=True, color=GREY, alpha=0.45)
        legend_above(ax, [grey], [f"{unmeasured:,} of {len(values):,} {NOT_MEASURED}"])
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    ax.set_ylabel("Participants")
    return int(heights.max())

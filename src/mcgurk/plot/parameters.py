"""How the fitted values are spread. Values that were not measured are counted, but not drawn."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mcgurk.model.fitted import NOT_MEASURED, Fit
from mcgurk.plot.style import BLUE, GREY, INK, prepared_for
from mcgurk.support.arrays import Array, Mask


def thresholds(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """A histogram of thresholds, over a mark for each stimulus's disparity on the same scale."""
    ax = prepared_for(fit, ax)
    tallest = _histogram(ax, fit.threshold, fit.threshold_measured)
    ax.plot(
        fit.disparity, np.full(len(fit.disparity), -0.06 * tallest), "^", color=INK, ms=4, mew=0, alpha=0.7
    )
    ax.set(xlabel="Threshold, T (bars) and disparity, D (▲)", ylim=(-0.12 * tallest, 1.18 * tallest))
    return ax


def noises(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """A histogram of sensory noise."""
    ax = prepared_for(fit, ax)
    tallest = _histogram(ax, fit.noise, fit.noise_measured)
    ax.set(xlabel="Sensory noise, σ", xlim=(0, None), ylim=(0, 1.18 * tallest))
    return ax


def _histogram(ax: Axes, values: Array, measured: Mask) -> int:
    shown = values[measured]
    tallest = 1
    if len(shown):
        span = (shown.min(), shown.max()) if np.ptp(shown) > 0.1 else (shown.min(), shown.min() + 0.1)
        heights, edges = np.histogram(shown, int(np.clip(2 * len(shown) ** 0.45, 10, 40)), span)
        ax.stairs(heights, edges, fill=True, color=BLUE, alpha=0.75)
        tallest = heights.max()
    if missing := len(values) - len(shown):
        note = f"{missing:,} of {len(values):,} {NOT_MEASURED}"
        ax.text(1, 1, note, transform=ax.transAxes, ha="right", va="top", size="small", color=GREY)
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    ax.set_ylabel("Participants")
    return tallest

"""What people reported hearing."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from mcgurk.data.dataset import Dataset
from mcgurk.plot.lettering import name_ticks
from mcgurk.plot.style import AMBER, BLUE, GREY, PALE, bar_outlines, legend_above, prepared, rate_axis
from mcgurk.support.errors import NotEstimableError

_COLOURS = {"fusion": BLUE, "visual": AMBER, "other": GREY, "auditory": PALE}


def answer_shares(data: Dataset, *, ax: Axes | None = None) -> Axes:
    """Each stimulus's shares of fusion, visual, other and auditory answers.

    Parameters
    ----------
    data : Dataset
        As it was read, with answers that were not yet scored.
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
    name_ticks(ax, shares["stimulus"].tolist())
    legend_above(ax, bars, [category.capitalize() for category in _COLOURS])
    return ax

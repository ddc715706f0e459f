"""What all panels share. Colours are from Okabe and Ito's colour-blind-safe set."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from mcgurk.model.fitted import Fit, require_fits
from mcgurk.plot.lettering import lettered, shortened
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError, listing

INK = "#22272e"
GREY = "#7d8590"
PALE = "#d5d9de"
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
SKY = "#56b4e9"
AMBER = "#e69f00"
PINK = "#cc79a7"
SERIES = (BLUE, ORANGE, GREEN, PINK, AMBER, SKY)
SIMULATED = "Simulated data"
_GOLDEN_RATIO = 0.618034
_DARKER = 0.72


class Look(NamedTuple):
    colour: str
    marker: str
    dashes: str


def look(index: int) -> Look:
    """Of a group or condition. Shapes differ too, for print in grey; dashes begin when colours run out."""
    turn, place = divmod(index, len(SERIES))
    return Look(SERIES[place], "os^Dv"[index % 5], ("-", "--", ":", "-.")[turn % 4])


def prepared(ax: Axes | None, *, simulated: bool) -> Axes:
    """The axes to draw on, new if need be. Simulated data is labelled once in each figure."""
    if ax is None:
        ax = Figure(figsize=(6, 3.6), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    figure = ax.figure
    if simulated and not any(text.get_text() == SIMULATED for text in figure.texts):
        figure.text(0.995, 0.008, SIMULATED, ha="right", va="bottom", size=7, color=ORANGE)
    return ax


def prepared_for(fit: Fit, ax: Axes | None) -> Axes:
    require_fits(fit)
    return prepared(ax, simulated=fit.data.simulated)


def rate_axis(ax: Axes, axis: Literal["x", "y"] = "y", label: str = "Fusion (%)") -> None:
    """An axis for proportions, shown as percentages."""
    (ax.xaxis if axis == "x" else ax.yaxis).set_ticks([0, 0.5, 1], ["0", "50", "100"])
    ax.set(**{f"{axis}lim": (-0.04, 1.04), f"{axis}label": label})


def log_axis(ax: Axes, axis: Literal["x", "y"]) -> None:
    """Call it after drawing. The ticks are a few plain numbers."""
    ax.set(**{f"{axis}scale": "log"})
    ax.autoscale(axis=axis)
    ruler = ax.xaxis if axis == "x" else ax.yaxis
    low, high = ruler.get_view_interval()
    steps = (1, 2, 5) if high / low < 60 else (1,)
    ruler.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]) if high / low < 5 else LogLocator(subs=steps))
    ruler.set_major_formatter(FormatStrFormatter("%g"))
    ruler.set_minor_locator(NullLocator())


def name_legend(
    ax: Axes,
    handles: Sequence[Any],
    names: Sequence[str],
    place: Any,
    *,
    columns: int = 1,
    whole: bool = False,
    **settings: Any,
) -> None:
    """A legend of users' own names, which matplotlib would read as markup, or hide if they start with '_'."""
    labels, plain = lettered(names if whole else shortened(names))
    settings = {"loc": place, "ncols": columns, "frameon": False, "fontsize": "small", **settings}
    legend = ax.legend(handles, [""] * len(labels), **settings)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **plain)


def legend_above(ax: Axes, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """A row over the panel's right end, where it hides no data."""
    ax.legend(
        handles,
        labels,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=len(labels),
        frameon=False,
        fontsize="small",
        borderpad=0,
        borderaxespad=0.3,
        handlelength=1.3,
        handletextpad=0.5,
        columnspacing=1.3,
    )


def dot_size(count: int) -> float:
    """A marker's width in points, smaller in a crowd."""
    return min(5.0, max(1.5, 30 / max(count, 1) ** 0.42))


def even_scatter(count: int) -> Array:
    """Offsets from −0.5 to 0.5. Multiples of the golden ratio spread dots evenly, with no random numbers."""
    return np.arange(count) * _GOLDEN_RATIO % 1 - 0.5


def swarm(values: Array, dot_height: float) -> Array:
    """Offsets, in dots' widths, that set the dots of about one height side by side and centred."""
    _, row, sizes = np.unique(np.round(values / dot_height), return_inverse=True, return_counts=True)
    place = np.empty(len(values))
    place[np.argsort(row, kind="stable")] = np.arange(len(values))
    return place - (np.cumsum(sizes) - sizes)[row] - (sizes[row] - 1) / 2


def darker(colour: str) -> tuple[float, ...]:
    """For a mean, which must stand out from its people's dots in print too."""
    return tuple(_DARKER * channel for channel in to_rgb(colour))


def bar_outlines(bottom: Array, top: Array, width: float = 0.76) -> list[Array]:
    """Corners of bars at 0, 1, 2 and so on, for one collection: `Axes.bar` makes an artist of each."""
    x = np.arange(len(top))[:, None] + np.array([-1, -1, 1, 1]) * width / 2
    return list(np.stack([x, np.column_stack([bottom, top, top, bottom])], axis=-1))


def whiskers(x1: ArrayLike, y1: ArrayLike, x2: ArrayLike, y2: ArrayLike) -> tuple[Array, Array]:
    """Many separate strokes as the points of one line, with gaps between them."""
    gap = np.full(np.shape(x1), np.nan)
    return np.column_stack([x1, x2, gap]).ravel(), np.column_stack([y1, y2, gap]).ravel()


def position(ids: Sequence[str], name: str, what: str) -> int:
    if str(name) not in ids:
        raise OptionError(f"There is no {what} '{name}' in this fit. It has {listing(ids)}.", what)
    return ids.index(str(name))

"""The power of a planned study."""

from textwrap import wrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mcgurk.planning.power import USUAL_POWER, Power
from mcgurk.plot.drawing import letter, panels
from mcgurk.plot.style import BLUE, GREY, ORANGE, legend_above, prepared, rate_axis, whiskers
from mcgurk.support.errors import OptionError, require_choice

_AXES = {"people": "People in all", "stimuli": "Stimuli", "trials": "Trials of each stimulus"}
# The second is thinner, so that both show where they coincide.
_TESTS = {"hierarchical": ("Hierarchical", BLUE, 1.6), "raw-rate": ("Raw rate", ORANGE, 0.8)}
# Of the heading above the panels: the letters in a line, and inches for each line and for the room around them.
_HEADING_LETTERS = 115
_LINE_HEIGHT = 0.14
_HEADING_ROOM = 0.47
# In inches: the width of all the panels with the gap after each, their height, and the room for the axes' labels.
_PANELS_WIDTH = 6.3
_GAP = 0.25
_PANEL_HEIGHT = 2.1
_MARGIN = 0.6
_DASHED: dict[str, Any] = {"color": GREY, "lw": 0.6, "ls": (0, (4, 3))}


def power_curve(result: Power, over: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Power, ± one Monte Carlo error, as the study grows. Dashes mark the power wanted and the study's own people.

    Parameters
    ----------
    result : Power
        Made with `curves`.
    over : {"people", "stimuli", "trials"}, optional
        By default the result's first curve.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result = mcgurk.power("2024", parameter="noise", effect=2, people=40, curves=True)
    >>> ax = mcgurk.plot.power_curve(result)
    """
    over = over or _curves_of(result)[0]
    require_choice("over", over, _curves_of(result))
    ax = prepared(ax, simulated=True)
    ax.axhline(result.wanted or USUAL_POWER, **_DASHED)
    if over == "people":
        _mark_own_study(result, ax)
    curves, lines, labels = result.curves, [], []
    for test, points in curves[curves["over"] == over].groupby("test"):
        label, colour, width = _TESTS[str(test)]
        x, y, error = (points[column].to_numpy(float) for column in ("value", "power", "power_se"))
        ax.plot(*whiskers(x, (y - error).clip(0), x, (y + error).clip(max=1)), color=colour, lw=0.8)
        lines += ax.plot(x, y, "o-", color=colour, lw=width, ms=1 + 2.5 * width, mew=0)
        labels.append(label)
    rate_axis(ax, label="Power (%)" if result.raw_rate_is_power else "Significant studies (%)")
    ax.set_yticks([0, 0.2, 0.4, 0.6, 0.8, 1], ["0", "20", "40", "60", "80", "100"])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.set_xlim(left=0)
    ax.set_xlabel(_AXES[over])
    legend_above(ax, lines, labels)
    return ax


def _mark_own_study(result: Power, ax: Axes) -> None:
    ax.axvline(result.people, **_DASHED)
    if result.solved == "people":
        ax.axvspan(result.people - result.error, result.people + result.error, color=GREY, alpha=0.15, lw=0)


def power_figure(result: Power) -> Figure:
    """All the result's curves side by side, under the design that they start from.

    Parameters
    ----------
    result : Power
        Made with `curves`.

    Returns
    -------
    Figure

    Examples
    --------
    >>> result = mcgurk.power("2024", parameter="noise", effect=2, people=40, curves=True)
    >>> figure = mcgurk.plot.power_figure(result)
    """
    names = _curves_of(result)
    design, _, effect = result.design.rpartition("; ")
    heading = [
        *wrap(f"Starting from {design}", _HEADING_LETTERS),
        *wrap(f"Effect: {effect}", _HEADING_LETTERS),
    ]
    if not result.raw_rate_is_power:
        heading.append("Raw rates can differ here even with no such effect, so their curve is not power.")
    widths = [_MARGIN, *[_PANELS_WIDTH / len(names) - _GAP, _GAP] * len(names)]
    heights = [_HEADING_ROOM + _LINE_HEIGHT * len(heading), _PANEL_HEIGHT, _MARGIN]
    figure, axes = panels(widths, heights, Axes)
    for ax, over in zip(axes, names, strict=True):
        power_curve(result, over, ax=ax)
        if ax is not axes[0]:
            ax.set(ylabel="", yticklabels=[])
        if ax is not axes[-1] and (legend := ax.get_legend()):
            legend.remove()
    letter(axes, [""] * len(axes))
    figure.text(
        _MARGIN / figure.get_figwidth(), 0.97, "\n".join(heading), va="top", size="small", parse_math=False
    )
    return figure


def _curves_of(result: Power) -> list[str]:
    if not isinstance(result, Power) or result.curves.empty:
        raise OptionError("There are no curves to draw. Call mcgurk.power with curves=True.", "curves")
    return list(result.curves["over"].unique())

"""A study's design: the mean fusion of each of its cells, over its people's."""

import re
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mcgurk.data.design import Factor
from mcgurk.data.labels import in_order
from mcgurk.data.naming import GivenLabels, Labels
from mcgurk.inference.comparison import Comparison
from mcgurk.plot.interval_plots import ENDS
from mcgurk.plot.lettering import (
    axis_inches,
    ems,
    ems_across,
    fit_names,
    lettered,
    name_axis,
    name_ticks,
    shortened,
)
from mcgurk.plot.rule_words import words_for
from mcgurk.plot.style import (
    Look,
    darker,
    dot_size,
    look,
    name_legend,
    prepared,
    rate_axis,
    swarm,
    whiskers,
)
from mcgurk.support.arrays import Array

_MOST_PANELS_ACROSS = 3
# The legend is planned before the figure, for the narrowest that two series, or more, are given.
_LEGEND_EMS_FOR_TWO = 37
_LEGEND_EMS = 58
_KEY_EMS = 3.4
_LONGEST_LEGEND_NAME_EMS = 25
# In inches: between panels side by side, for a title, and for a row of the legend.
_GAP = 0.2
_LINE = 0.2
_LEGEND_LINE = 0.18
# Of the distance between neighbouring levels: the most that one series takes, and that all take together.
_SERIES_WIDTH = 0.3
_LEVEL_WIDTH = 0.78
# Numbers closer than this share of their axis are ticked at even steps, and not each by name.
_CLOSEST_TICKS = 0.06
# Of a series' width: what its dots may fill.
_SWARM_WIDTH = 0.85
# Each person's dots are joined when a panel has no more of them than this.
_MOST_JOINED_DOTS = 130
# As many bold letters fit in a line as this share of plain ones.
_BOLD_SHARE = 0.95
_PERCENTAGES = (0, 25, 50, 75, 100)


class DesignLayout(NamedTuple):
    """Which factor runs `along` the axis, which has the `colours`, and the levels of the rest in each panel."""

    along: Factor
    colours: Factor
    panels: list[dict[str, str]]
    labels: Labels = Labels()

    def names(self, factor: Factor) -> list[str]:
        return [self.labels.level(factor.name, level) for level in factor.levels]

    @property
    def columns(self) -> int:
        return 2 if len(self.panels) == 4 else min(len(self.panels), _MOST_PANELS_ACROSS)

    @property
    def rows(self) -> int:
        return ceil(len(self.panels) / self.columns)

    @property
    def has_legend(self) -> bool:
        return len(self.colours.levels) > 1 and self.colours != self.along

    @property
    def title_inches(self) -> float:
        return _LINE * len(self.panels[0])

    @property
    def legend_inches(self) -> float:
        """For the variable's name, and its levels under it."""
        return (
            _LEGEND_LINE * (1 + ceil(len(self.colours.levels) / self.legend_columns))
            if self.has_legend
            else 0
        )

    @property
    def legend_columns(self) -> int:
        names = shortened(self.names(self.colours), _LONGEST_LEGEND_NAME_EMS)
        room = _LEGEND_EMS if len(names) > 2 else _LEGEND_EMS_FOR_TWO
        widths = [ems(name) + _KEY_EMS for name in names]
        return len(names) if sum(widths) <= room else int(room / max(widths))

    def foot_inches(self, width: float) -> float:
        """The room for the levels' names under a panel of this width."""
        return fit_names(self.names(self.along), width).depth / 72 + _LINE


# Stands in where the design has no factor for the axis or for the colours.
_EVERYONE = Factor("", ("Everyone",), 0, False)


def design_layout(result: Comparison, labels: GivenLabels = None) -> DesignLayout:
    """Groups take the colours. The axis goes to a numeric condition if there is one, and else to the longest."""
    cells = _levels(result, result.means, 0)
    factors = []
    for name in (*result.by, *result.conditions):
        levels = tuple(in_order(cells[name].unique()))
        factors.append(Factor(name, levels, levels.index(result.references[name]), name in result.conditions))
    along = max(
        factors[1:] if result.by and len(factors) > 1 else factors,
        key=lambda factor: (factor.within, factor.quantities is not None, len(factor.levels)),
        default=_EVERYONE,
    )
    others = [factor for factor in factors if factor != along]
    colours = others[0] if others else _EVERYONE if along.within else along
    rest = [factor.name for factor in others[1:]]
    places = cells[rest].drop_duplicates().itertuples(index=False) if rest else [()]
    named = Labels.among(labels, {factor.name: factor.levels for factor in factors})
    return DesignLayout(along, colours, [dict(zip(rest, place, strict=True)) for place in places], named)


def design_means(result: Comparison, *, labels: GivenLabels = None, ax: Axes | None = None) -> Axes:
    """Draws each cell's mean fusion with its 95% interval, over a point for each of its people.

    Groups have colours, lines join conditions (in a small study each person's too), and numeric levels lie on a
    numeric axis.

    Parameters
    ----------
    result : Comparison
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure. With over two factors it is divided into panels, its `child_axes`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.design_means(mcgurk.compare(mcgurk.example_data(), by="group"))
    """
    ax = prepared(ax, simulated=result.simulated)
    layout = design_layout(result, labels)
    axes = [ax] if len(layout.panels) == 1 else _divided(ax, layout)
    handles: dict[str, object] = {}
    for index, (panel, place) in enumerate(zip(axes, layout.panels, strict=True)):
        handles |= _draw_panel(panel, result, layout, place)
        if index % layout.columns:
            panel.set(ylabel="", yticklabels=[])
        if index + layout.columns < len(axes):
            panel.set_xlabel("")
    if layout.has_legend:
        _legend(ax, layout, handles)
    return ax


def _legend(ax: Axes, layout: DesignLayout, handles: dict[str, object]) -> None:
    factor = layout.colours
    name_legend(
        ax,
        [handles[level] for level in factor.levels],
        shortened(layout.names(factor), _LONGEST_LEGEND_NAME_EMS),
        "lower center",
        columns=layout.legend_columns,
        whole=True,
        bbox_to_anchor=(0.5, 1),
        borderpad=0,
        borderaxespad=0.5,
        columnspacing=1.2,
        handlelength=1.7,
        handletextpad=0.5,
        labelspacing=0.4,
        fontsize=rcParams["xtick.labelsize"],
    )
    (title,), plain = lettered(shortened([layout.labels.variable(factor.name)], ems_across(ax)))
    if legend := ax.get_legend():
        legend.set_title(title)
        legend.get_title().set(**plain)


def _levels(result: Comparison, table: pd.DataFrame, first: int) -> pd.DataFrame:
    """A table's levels under their factors' names. They go by position, since a column may have been renamed."""
    names = [*result.by, *result.conditions]
    labels = table.iloc[:, first : first + len(names)].set_axis(names, axis="columns")
    return labels.assign(**{_EVERYONE.name: _EVERYONE.levels[0]})


def _divided(ax: Axes, layout: DesignLayout) -> list[Axes]:
    ax.set_axis_off()
    width = axis_inches(ax, "x")
    height = axis_inches(ax, "y")
    step_across = (width + _GAP) / layout.columns
    foot = layout.foot_inches(step_across - _GAP)
    step_down = (height + foot) / layout.rows
    tall = max(step_down - foot - layout.title_inches, step_down / 3)
    labels = layout.labels
    axes = []
    for index, place in enumerate(layout.panels):
        row, column = divmod(index, layout.columns)
        bottom = (layout.rows - 1 - row) * step_down
        panel = ax.inset_axes(
            (column * step_across / width, bottom / height, (step_across - _GAP) / width, tall / height)
        )
        titles = [f"{labels.variable(name)}: {labels.level(name, level)}" for name, level in place.items()]
        lines, plain = lettered(shortened(titles, _BOLD_SHARE * ems_across(panel)))
        panel.set_title("\n".join(lines), weight="bold", **plain)
        axes.append(prepared(panel, simulated=False))
    return axes


def _draw_panel(
    ax: Axes, result: Comparison, layout: DesignLayout, place: dict[str, str]
) -> dict[str, object]:
    """Gives each colour's handle for the legend."""
    along = layout.along
    positions = np.arange(len(along.levels), dtype=float) if along.quantities is None else along.quantities
    gap = np.diff(np.sort(positions)).min() if len(positions) > 1 else 1.0
    gap = max(gap, _CLOSEST_TICKS * np.ptp(positions))
    series = len(layout.colours.levels) if layout.has_legend else 1
    width = gap * min(_SERIES_WIDTH, _LEVEL_WIDTH / series)
    position_of = dict(zip(along.levels, positions, strict=True))

    def chosen(table: pd.DataFrame, first: int, level: str) -> tuple[Array, pd.DataFrame]:
        labels = _levels(result, table, first)
        wanted = {**place, layout.colours.name: level}
        rows = (labels[list(wanted)] == list(wanted.values())).all(axis=1)
        return labels[along.name][rows].map(position_of).to_numpy(float), table[rows]

    rate_axis(ax, label=words_for(result).axis)
    ax.set_yticks([percentage / 100 for percentage in _PERCENTAGES], list(map(str, _PERCENTAGES)))
    ax.set_xlim(positions.min() - 0.6 * gap, positions.max() + 0.6 * gap)
    _name_levels(ax, layout)

    everyone = [chosen(result.participants, 1, level) for level in layout.colours.levels]
    dots = sum(len(x) for x, _ in everyone)
    size = dot_size(len(result.participants) // layout.rows)
    opacity = min(0.35, 8 / max(dots, 1) ** 0.5)  # a crowd must not hide its mean
    swarms = _swarms(
        ax, [(x, people["fusion"].to_numpy()) for x, people in everyone], size, _SWARM_WIDTH * width
    )
    handles: dict[str, object] = {}
    for index, (level, (x, people)) in enumerate(zip(layout.colours.levels, everyone, strict=True)):
        style = look(layout.colours.reference_first.index(index))  # as in the groups' figures
        offset = width * (index - (series - 1) / 2) if layout.has_legend else 0
        x, y = x + offset + swarms[index], people["fusion"].to_numpy()
        if along.within and dots <= _MOST_JOINED_DOTS:
            _join_people(ax, x, y, people.iloc[:, 0], style.colour)
        # This marker is half as wide as its size.
        ax.plot(x, y, ".", color=style.colour, ms=2 * size, mew=0, alpha=opacity)
        x, means = chosen(result.means, 0, level)
        if len(x):
            handles[level] = _draw_means(ax, x + offset, means, style, joined=along.within)
    return handles


def _swarms(ax: Axes, series: list[tuple[Array, Array]], size: float, width: float) -> list[Array]:
    """Each dot's offset from its level. All are squeezed alike, until the widest row of dots fits in `width`."""
    dot_width = size * np.ptp(ax.get_xlim()) / (72 * axis_inches(ax, "x"))
    dot_height = size * np.ptp(ax.get_ylim()) / (72 * axis_inches(ax, "y"))
    offsets = [np.zeros(len(x)) for x, _ in series]
    for offset, (x, y) in zip(offsets, series, strict=True):
        for position in np.unique(x):
            offset[x == position] = swarm(y[x == position], dot_height)
    widest = max(1, *(2 * offset.max(initial=0) for offset in offsets))
    return [offset * min(dot_width, width / widest) for offset in offsets]


def _join_people(ax: Axes, x: Array, y: Array, ids: pd.Series, colour: str) -> None:
    person = pd.factorize(ids)[0]
    order = np.lexsort([x, person])
    is_same_person = np.diff(person[order]) == 0
    start, end = order[:-1][is_same_person], order[1:][is_same_person]
    ax.plot(*whiskers(x[start], y[start], x[end], y[end]), color=colour, lw=0.4, alpha=0.25, gid="people")


def _draw_means(ax: Axes, x: Array, means: pd.DataFrame, style: Look, *, joined: bool) -> Line2D:
    colour = darker(style.colour)
    mean, low, high = (means[f"fusion{end}"].to_numpy() for end in ENDS)
    ax.plot(*whiskers(x, low, x, high), color=colour, lw=1.2, solid_capstyle="butt", zorder=3)
    ax.plot(np.tile(x, 2), np.concatenate([low, high]), "_", color=colour, ms=8, mew=1.2, zorder=3)
    line = style.dashes if joined else ""
    (drawn,) = ax.plot(
        x, mean, marker=style.marker, ls=line, lw=1.4, color=colour, ms=5.5, mec="white", mew=0.5, zorder=4
    )
    return drawn


def _name_levels(ax: Axes, layout: DesignLayout) -> None:
    factor = layout.along
    values = factor.quantities
    if values is None:
        name_ticks(ax, layout.names(factor))
    else:
        closest = np.diff(np.sort(values)).min() / np.ptp(values)
        if closest >= _CLOSEST_TICKS:
            names = [re.sub("^-", "−", name) for name in layout.names(factor)]
            ticks = fit_names(names, axis_inches(ax, "x") * closest * len(values))
            ax.set_xticks(values[:: ticks.step], ticks.labels, **ticks.properties)
    name_axis(ax, layout.labels.variable(factor.name))

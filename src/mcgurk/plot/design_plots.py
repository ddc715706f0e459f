"""A study's design: the mean fusion of each of its cells, over its people's."""

from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mcgurk.data.design import Factor
from mcgurk.data.labels import in_order
from mcgurk.data.naming import GivenLabels, Labels
from mcgurk.inference.comparison import Comparison
from mcgurk.plot.lettering import axis_inches, fit_names, lettered, name_axis, name_ticks, shortened
from mcgurk.plot.style import dot_size, even_scatter, look, name_legend, prepared, rate_axis, whiskers
from mcgurk.support.arrays import Array

_MOST_PANELS_ACROSS = 3
_LEGEND_COLUMNS = 4
# In inches: between panels side by side, and for a title or a row of the legend.
_GAP = 0.2
_LINE = 0.2
# Of the distance between neighbouring levels: the most that one series takes, and that all take together.
_SERIES_WIDTH = 0.24
_LEVEL_WIDTH = 0.7
# Numbers closer than this share of their axis are ticked at even steps, and not each by name.
_CLOSEST_TICKS = 0.06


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
        return _LINE * ceil(len(self.colours.levels) / _LEGEND_COLUMNS) if self.has_legend else 0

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
    """Draws each cell's mean fusion with its 95% interval, over a faint point for each of its people.

    Groups have colours, lines join conditions, and numeric levels lie on a numeric axis.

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
        levels = [level for level in layout.colours.levels if level in handles]
        name = shortened([layout.labels.variable(layout.colours.name)])[0]
        names = [
            f"{name} {level}"
            for level in shortened([layout.labels.level(layout.colours.name, level) for level in levels])
        ]
        lines = [handles[level] for level in levels]
        name_legend(ax, lines, names, "lower right", columns=_LEGEND_COLUMNS, whole=True, above=True)
    return ax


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
    axes = []
    for index, place in enumerate(layout.panels):
        row, column = divmod(index, layout.columns)
        bottom = (layout.rows - 1 - row) * step_down
        panel = ax.inset_axes(
            (column * step_across / width, bottom / height, (step_across - _GAP) / width, tall / height)
        )
        lines, plain = lettered(
            shortened(
                [
                    f"{layout.labels.variable(name)} {layout.labels.level(name, level)}"
                    for name, level in place.items()
                ],
                16,
            )
        )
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

    handles: dict[str, object] = {}
    for index, level in enumerate(layout.colours.levels):
        colour, marker, dashes = look(
            layout.colours.reference_first.index(index)
        )  # as in the groups' figures
        offset = width * (index - (series - 1) / 2) if layout.has_legend else 0
        x, people = chosen(result.participants, 1, level)
        size = 0.8 * dot_size(len(result.participants) // layout.rows // 2)
        scattered = x + offset + 0.75 * width * even_scatter(len(x))
        ax.plot(scattered, people["fusion"], ".", color=colour, ms=1.6 * size, mew=0, alpha=0.3)
        x, means = chosen(result.means, 0, level)
        if len(x):
            x = x + offset
            ax.plot(
                *whiskers(x, means["fusion_low"], x, means["fusion_high"]), color=colour, lw=1.4, zorder=3
            )
            line = dashes if along.within else ""
            (handles[level],) = ax.plot(
                x, means["fusion"], marker=marker, ls=line, color=colour, ms=6, mec="white", mew=0.6, zorder=4
            )
    rate_axis(ax)
    ax.set_xlim(positions.min() - 0.6 * gap, positions.max() + 0.6 * gap)
    _name_levels(ax, layout)
    return handles


def _name_levels(ax: Axes, layout: DesignLayout) -> None:
    factor = layout.along
    values = factor.quantities
    if values is None:
        name_ticks(ax, layout.names(factor))
    else:
        closest = np.diff(np.sort(values)).min() / np.ptp(values)
        if closest >= _CLOSEST_TICKS:
            ticks = fit_names(layout.names(factor), axis_inches(ax, "x") * closest * len(values))
            ax.set_xticks(values[:: ticks.step], ticks.labels, **ticks.properties)
    name_axis(ax, layout.labels.variable(factor.name))

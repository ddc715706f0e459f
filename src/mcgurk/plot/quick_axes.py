"""Axes that draw their ticks directly. matplotlib makes five artists for each tick, which is most of its work."""

from collections.abc import Iterable, Sequence
from math import cos, radians, sin
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick, XAxis, YAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.ticker import FixedFormatter, FixedLocator, NullFormatter, NullLocator
from matplotlib.transforms import IdentityTransform

from mcgurk.plot.lettering import LINE_SPACING, SLANTED, UPRIGHT
from mcgurk.support.arrays import Array

# Of a line of text, in ems from its baseline.
_ASCENT = 0.76
_MIDDLE = 0.36
_DESCENT = 0.24
_EDGE_PIXELS = 1e-6
_OF_THE_FONT = ("family", "size", "parse_math", "usetex")


class _QuickAxis(Axis):
    """Puts off making ticks. Asked for them, or for a look that it cannot draw, it becomes an ordinary axis."""

    axis_name: str

    def __init__(self, axes: Axes) -> None:
        self.takes_any_setting = True
        self._is_ordinary = False
        self._put_off: list[dict[str, Any]] = []
        self._lettering: dict[str, Any] = {}
        self._tick_points: float = self._setting("major.size")
        super().__init__(axes, clear=False)

    def _setting(self, name: str) -> Any:
        return rcParams[f"{self.axis_name}tick.{name}"]  # type: ignore[index]

    def _become_ordinary(self) -> None:
        if not self._is_ordinary:
            self._is_ordinary = True
            for settings in self._put_off:
                super().set_tick_params(**settings)
            for tick in super().get_major_ticks():
                tick.label1.update(self._lettering)

    def get_major_ticks(self, numticks: int | None = None) -> list[Tick]:
        self._become_ordinary()
        return super().get_major_ticks(numticks)

    def set_clip_path(self, path: Any, transform: Any = None) -> None:
        (Axis if self._is_ordinary else Artist).set_clip_path(self, path, transform)

    def set_tick_params(self, which: Any = "major", reset: bool = False, **settings: Any) -> None:
        if not self.takes_any_setting and (which, reset, list(settings)) != ("major", False, ["length"]):
            self._become_ordinary()
        if self._is_ordinary:
            super().set_tick_params(which, reset, **settings)
        else:
            self._put_off.append({"which": which, "reset": reset, **settings})
            self._tick_points = settings.get("length", self._tick_points)

    def set_ticks(self, ticks: Any, labels: Any = None, *, minor: bool = False, **lettering: Any) -> Any:
        if minor or self._is_ordinary:
            return super().set_ticks(ticks, labels, minor=minor, **lettering)
        if len(ticks):
            self.set_view_interval(min(ticks), max(ticks))
        self.set_major_locator(FixedLocator(ticks))
        return [] if labels is None else self.set_ticklabels(labels, **lettering)

    def set_ticklabels(self, labels: Iterable[Any], **lettering: Any) -> Any:
        turn = {key: value for key, value in lettering.items() if key not in _OF_THE_FONT}
        if self._is_ordinary or (turn and (self.axis_name == "y" or turn not in (SLANTED, UPRIGHT))):
            return super().set_ticklabels(labels, **lettering)
        texts = list(labels)
        self.set_major_formatter(FixedFormatter(texts) if texts else NullFormatter())
        self._lettering = lettering
        return []

    def draw(self, renderer: RendererBase) -> None:
        if (
            self._is_ordinary
            or not self.get_visible()
            or not isinstance(self.get_minor_locator(), NullLocator)
        ):
            return super().draw(renderer)
        values = self.get_majorticklocs()
        formatter = self.get_major_formatter()
        texts = formatter.format_ticks(list(values))
        if formatter.get_offset():
            return super().draw(renderer)
        along = "xy".index(self.axis_name)
        start, end = self.axes.bbox.get_points()
        places = self.axes.transData.transform(np.column_stack([values, values]).astype(float))[:, along]
        in_view = (places >= start[along] - _EDGE_PIXELS) & (places <= end[along] + _EDGE_PIXELS)
        edge = start[1 - along]
        if in_view.any():
            edge = self._draw_marks(renderer, places[in_view], edge)
            shown = [(place, texts[i]) for i, place in enumerate(places.tolist()) if in_view[i] and texts[i]]
            edge = self._draw_texts(renderer, shown, edge)
        if self.label.get_text():
            edge -= _pixels(renderer, self.labelpad)
            (self.label.set_y if self.axis_name == "x" else self.label.set_x)(edge)
            self.label.draw(renderer)
        return None

    def _draw_marks(self, renderer: RendererBase, places: Array, edge: float) -> float:
        """Like `_draw_texts`, it works outwards from `edge`, and gives the edge of what it drew."""
        outer = edge - _pixels(renderer, self._tick_points)
        if self._tick_points:
            ends = np.column_stack([places.repeat(2), np.tile([edge, outer], len(places))])
            codes = [Path.MOVETO, Path.LINETO] * len(places)
            pen = renderer.new_gc()
            pen.set_foreground(self._setting("color"))
            pen.set_linewidth(self._setting("major.width"))
            marks = Path(ends if self.axis_name == "x" else ends[:, ::-1], codes)
            renderer.draw_path(pen, marks, IdentityTransform())
            pen.restore()
        return outer

    def _draw_texts(self, renderer: RendererBase, texts: Sequence[tuple[float, str]], edge: float) -> float:
        if not texts:
            return edge
        edge -= _pixels(renderer, self._setting("major.pad"))
        size = self._lettering.get("size", self._setting("labelsize"))
        font = FontProperties(family=self._lettering.get("family"), size=size)
        em = _pixels(renderer, font.get_size_in_points())
        angle = self._lettering.get("rotation", 0)
        cosine, sine = cos(radians(angle)), sin(radians(angle))
        pen = renderer.new_gc()
        pen.set_foreground(self._setting("labelcolor"))
        depths = []
        lines = [(place, *line) for place, text in texts for line in enumerate(text.split("\n"))]
        for place, lines_above, text in lines:
            width = renderer.get_text_width_height_descent(text, font, ismath=False)[0]
            # How far the start of the baseline lies before, and below, the point that the text hangs from.
            if self.axis_name == "y" or angle == 90:
                before, below = width, _MIDDLE * em
                depths.append(width)
            else:
                before = width if angle else width / 2
                below = (_ASCENT + lines_above * LINE_SPACING) * em
                depths.append(width * sine + (below + _DESCENT * em) * cosine)
            anchor = (place, edge) if self.axis_name == "x" else (edge, place)
            x = anchor[0] - before * cosine + below * sine
            y = anchor[1] - before * sine - below * cosine
            if renderer.flipy():
                y = renderer.get_canvas_width_height()[1] - y
            renderer.draw_text(pen, x, y, text, font, angle)
        pen.restore()
        return edge - max(depths)


def _pixels(renderer: RendererBase, points: float) -> float:
    return float(np.asarray(renderer.points_to_pixels(points)))


class _QuickXAxis(_QuickAxis, XAxis):
    pass


class _QuickYAxis(_QuickAxis, YAxis):
    pass


class QuickAxes(Axes):
    """For the house style only: ticks point outwards from the foot and the left side, and there is no grid."""

    def __init__(self, *place: Any, **settings: Any) -> None:
        super().__init__(*place, **settings)
        self.patch.set_visible(False)
        # Otherwise it is the first tick that puts a spine in its place.
        self.spines[:].set_position(("outward", 0))
        for axis in self._quick_axes:
            axis.takes_any_setting = False

    def _init_axis(self) -> None:
        """The hook by which a custom projection supplies its own kind of axis."""
        self._quick_axes = _QuickXAxis(self), _QuickYAxis(self)
        self.xaxis, self.yaxis = self._quick_axes
        for side, spine in self.spines.items():
            spine.register_axis(self.xaxis if side in ("bottom", "top") else self.yaxis)

    def inset_axes(self, bounds: Any, **settings: Any) -> Axes:
        return super().inset_axes(bounds, **{"axes_class": QuickAxes, **settings})

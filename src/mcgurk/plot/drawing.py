"""Charts as PNG and PDF bytes, in one look whatever the user's matplotlib settings are."""

import gc
import io
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mcgurk.plot.lettering import LONGEST_EMS, fit_names
from mcgurk.plot.palette_png import palette_png
from mcgurk.plot.quick_axes import QuickAxes
from mcgurk.plot.style import GREY, INK
from mcgurk.plot.twin_renderer import TwinRenderer
from mcgurk.plot.typeface import FAMILY, register_typefaces

DPI = 300
WIDTH = 7.0
_TRUETYPE = 42
_OUTLINES = 3
_LOOK: dict[str, Any] = {
    "font.family": [FAMILY, "DejaVu Sans"],
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize"], 7.5),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 2.5),
    **dict.fromkeys(["xtick.major.width", "ytick.major.width"], 0.6),
}
# matplotlib's settings and fonts are shared by all threads.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Chart:
    """Becomes `figures/NAME.pdf` and `.png`. `draw` must pickle: use `functools.partial`."""

    name: str
    title: str
    caption: str
    draw: Callable[[], Figure]


class Picture(NamedTuple):
    png: bytes
    pdf: bytes
    inches: tuple[float, float]


@contextmanager
def house_style() -> Iterator[None]:
    with _LOCK, matplotlib.style.context(["default", _LOOK]):
        register_typefaces()
        yield


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """A figure is thousands of objects that die together. Looked at sooner, they would pass for long-lived."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def render(chart: Chart) -> Picture:
    with house_style(), _collecting_afterwards():
        return _picture(chart.draw(), chart.title)


def _picture(figure: Figure, title: str) -> Picture:
    figure.set(dpi=DPI, frameon=False)
    inches = figure.get_figwidth(), figure.get_figheight()
    renderer = TwinRenderer(round(inches[0] * DPI), round(inches[1] * DPI), DPI)
    figure.draw(renderer)
    fonts = renderer.other_fonts
    pdf = _pdf_with(fonts, figure, title) if fonts else renderer.page.finished(title)
    return Picture(palette_png(renderer.pixels, DPI), pdf, inches)


def _pdf_with(fonts: set[str], figure: Figure, title: str) -> bytes:
    """Journals want TrueType, but most East Asian fonts are not, and matplotlib would embed them mislabelled."""
    matplotlib.rcParams["pdf.fonttype"] = _TRUETYPE if fonts <= set(_LOOK["font.family"]) else _OUTLINES
    pdf = io.BytesIO()
    figure.savefig(pdf, format="pdf", metadata={"Title": title, "CreationDate": None})
    return pdf.getvalue()


def panels(
    widths: Sequence[float], heights: Sequence[float], kind: type[Axes] = QuickAxes
) -> tuple[Figure, list[Axes]]:
    """A grid measured in inches: margin, panel, gap, panel, ..., margin, from the left and from the top.

    A layout engine would draw each figure several times over. A figure that is drawn outside `house_style`
    needs ordinary Axes as its `kind`.
    """
    width, height = sum(widths), sum(heights)
    figure = Figure(figsize=(round(width, 2), round(height, 2)), dpi=DPI)
    return figure, [
        figure.add_axes(
            (sum(widths[:x]) / width, sum(heights[y + 1 :]) / height, widths[x] / width, heights[y] / height),
            axes_class=kind,
        )
        for y in range(1, len(heights), 2)
        for x in range(1, len(widths), 2)
    ]


def room_for(names: Sequence[str]) -> tuple[float, float]:
    """The width of a panel with these names along its foot, and the depth that they take, in inches."""
    width = min(max(WIDTH - 0.7, 0.09 * len(names)), 9.1)
    return width, fit_names(names, width).depth / 72 + 0.08


def depth_of_people(names: Sequence[str], width: float) -> float:
    """In inches, under a panel that names people if all fit and counts them if not."""
    ticks = fit_names(names, width)
    return (ticks.depth if ticks.step == 1 else 14) / 72 + 0.08


def room_beside(names: Sequence[str], height: float, most_ems: float = LONGEST_EMS) -> float:
    """The margin, in inches, to the left of a panel with these names down its side."""
    return max(fit_names(names, height, "y", most_ems).depth / 72 + 0.15, 0.3)


def letter(axes: Sequence[Axes], titles: Sequence[str]) -> None:
    for index, (ax, title) in enumerate(zip(axes, titles, strict=True)):
        ax.set_title(f"{'ABCDEFGHIJKL'[index]}  {title}" if len(axes) > 1 else title, weight="bold")

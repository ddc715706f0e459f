"""Charts as PNG and PDF bytes, in one look whatever the user's matplotlib settings are."""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from mcgurk.plot.lettering import LONGEST_EMS, fit_names
from mcgurk.plot.style import GREY, INK

DPI = 300
WIDTH = 7.0
_FONT = "DejaVu Sans, abridged"
_FONT_FILES = {400: "DejaVuSans.ttf", 700: "DejaVuSans-Bold.ttf"}
_TRUETYPE = 42
_OUTLINES = 3
_LOOK: dict[str, Any] = {
    "font.family": [_FONT, "DejaVu Sans"],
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
    estimator: str | None = None


class Picture(NamedTuple):
    png: bytes
    pdf: bytes
    inches: tuple[float, float]


@cache
def _register_font() -> None:
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(
            str(Path(__file__).with_name("fonts") / file), name=_FONT, weight=weight, size="scalable"
        )
        for weight, file in _FONT_FILES.items()
    ]


@contextmanager
def house_style() -> Iterator[None]:
    with _LOCK, matplotlib.style.context(["default", _LOOK]):
        _register_font()
        yield


def render(chart: Chart) -> Picture:
    png, pdf = io.BytesIO(), io.BytesIO()
    with house_style():
        figure = chart.draw()
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        image.convert("RGB").save(png, "png", dpi=(DPI, DPI), compress_level=3)
        matplotlib.rcParams["pdf.fonttype"] = _font_type(figure)
        figure.savefig(pdf, format="pdf", metadata={"Title": chart.title, "CreationDate": None})
    return Picture(png.getvalue(), pdf.getvalue(), (figure.get_figwidth(), figure.get_figheight()))


def _font_type(figure: Figure) -> int:
    """Journals want TrueType, but most East Asian fonts are not, and matplotlib would embed them mislabelled."""
    families = {
        family for text in figure.findobj(Text) if text.get_text() for family in text.get_fontfamily()
    }
    return _TRUETYPE if families <= set(_LOOK["font.family"]) else _OUTLINES


def panels(widths: Sequence[float], heights: Sequence[float]) -> tuple[Figure, list[Axes]]:
    """A grid measured in inches: margin, panel, gap, panel, ..., margin, from the left and from the top.

    A layout engine would draw each figure several times over.
    """
    width, height = sum(widths), sum(heights)
    figure = Figure(figsize=(round(width, 2), round(height, 2)), dpi=DPI)
    return figure, [
        figure.add_axes(
            (sum(widths[:x]) / width, sum(heights[y + 1 :]) / height, widths[x] / width, heights[y] / height)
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

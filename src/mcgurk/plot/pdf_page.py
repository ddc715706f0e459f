"""What matplotlib draws, put on a page by ReportLab.

matplotlib's own PDF backend would lay each figure out a second time, which takes longer than all the rest.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.path import Path
from matplotlib.transforms import Transform
from PIL.Image import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from mcgurk.plot.typeface import EM, SetLine, Typeface, typeface
from mcgurk.support.arrays import Array

_CAPS = {"butt": 0, "round": 1, "projecting": 2}
_JOINS = {"miter": 0, "round": 1, "bevel": 2}
# A mitred corner reaches at most this many line widths beyond its point.
_MITRE_LIMIT = 10


@cache
def _font(face: Typeface) -> str:
    """The name under which ReportLab knows it."""
    name = f"mcgurk-{face.file.stem}"
    pdfmetrics.registerFont(TTFont(name, face.file))
    return name


class PdfPage:
    """It is drawn on in pixels, from the lower left corner."""

    def __init__(self, width: float, height: float, dpi: float) -> None:
        self._pixels_per_point = dpi / 72
        size = width / self._pixels_per_point, height / self._pixels_per_point
        # Without a first font of our own, the file would name one that it does not embed.
        self._canvas = Canvas(io.BytesIO(), size, invariant=True, initialFontName=_font(typeface("normal")))
        self._canvas.scale(1 / self._pixels_per_point, 1 / self._pixels_per_point)
        self._markers = 0

    def path(self, pen: GraphicsContextBase, path: Path, transform: Transform, fill: Any) -> None:
        with self._with_pen(pen, fill):
            self._paint(pen, path, transform, fill)

    def markers(
        self, pen: GraphicsContextBase, marker: Path, transform: Transform, places: Array, fill: Any
    ) -> None:
        canvas = self._canvas
        self._markers += 1
        name = f"marker{self._markers}"
        reach = np.abs(transform.transform(marker.vertices)).max() + _MITRE_LIMIT * self._line_width(pen)
        canvas.beginForm(name, -reach, -reach, reach, reach)
        self._paint(pen, marker, transform, fill)
        canvas.endForm()
        with self._with_pen(pen, fill):
            # Each step starts from the last, so places are rounded first, or the errors would add up.
            for step in np.diff(places.round(1), axis=0, prepend=0).tolist():
                canvas.translate(*step)
                canvas.doForm(name)

    def image(self, pen: GraphicsContextBase, image: Image, bounds: tuple[float, ...]) -> None:
        with self._with_pen(pen, None):
            self._canvas.drawImage(ImageReader(image), *bounds)

    def text(
        self,
        pen: GraphicsContextBase,
        face: Typeface,
        line: SetLine,
        start: tuple[float, float],
        size: float,
        angle: float,
    ) -> None:
        canvas, font = self._canvas, _font(face)
        # ReportLab does not kern, so the letters share the difference, and the line ends where it should.
        spacing = (line.width * size / EM - canvas.stringWidth(line.text, font, size)) / len(line.text)
        with self._with_pen(pen, pen.get_rgb()):
            canvas.translate(*start)
            canvas.rotate(angle)
            canvas.setFont(font, size)
            canvas.drawString(0, 0, line.text, charSpace=spacing)

    def finished(self, title: str) -> bytes:
        self._canvas.setTitle(title)
        self._canvas.setCreator("mcgurk")
        return bytes(self._canvas.getpdfdata())

    def _line_width(self, pen: GraphicsContextBase) -> float:
        return pen.get_linewidth() * self._pixels_per_point

    @contextmanager
    def _with_pen(self, pen: GraphicsContextBase, fill: Any) -> Iterator[None]:
        canvas = self._canvas
        canvas.saveState()
        if (box := pen.get_clip_rectangle()) is not None:
            outline = canvas.beginPath()
            outline.rect(*box.bounds)
            canvas.clipPath(outline, stroke=0)
        if fill is not None:
            opacity = pen.get_alpha() if pen.get_forced_alpha() or len(fill) == 3 else fill[3]
            canvas.setFillColorRGB(*fill[:3], opacity)
        if _is_stroked(pen):
            canvas.setStrokeColorRGB(*pen.get_rgb())
            canvas.setLineWidth(self._line_width(pen))
            canvas.setLineCap(_CAPS[pen.get_capstyle()])
            canvas.setLineJoin(_JOINS[pen.get_joinstyle()])
            offset, dashes = pen.get_dashes()
            if dashes is not None:
                canvas.setDash(
                    (np.asarray(dashes) * self._pixels_per_point).tolist(), offset * self._pixels_per_point
                )
        yield
        canvas.restoreState()

    def _paint(self, pen: GraphicsContextBase, path: Path, transform: Transform, fill: Any) -> None:
        outline = self._canvas.beginPath()
        steps = {Path.MOVETO: outline.moveTo, Path.LINETO: outline.lineTo, Path.CURVE4: outline.curveTo}
        # A PDF has only cubic curves, so others become short lines.
        is_cubic = path.codes is None or Path.CURVE3 not in np.asarray(path.codes)
        segments = list(path.iter_segments(transform, curves=is_cubic, simplify=False))
        for points, code in segments:
            if code == Path.CLOSEPOLY:
                outline.close()
            else:
                steps[code](*points.tolist())
        if segments:
            self._canvas.drawPath(
                outline, stroke=_is_stroked(pen), fill=fill is not None, fillMode=FILL_NON_ZERO
            )


def _is_stroked(pen: GraphicsContextBase) -> bool:
    return bool(pen.get_linewidth() > 0 and pen.get_rgb()[3] > 0)

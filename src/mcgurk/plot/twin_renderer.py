"""One pass over a figure that draws both its pixels and its PDF."""

from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform
from PIL import Image

from mcgurk.plot.pdf_page import PdfPage
from mcgurk.plot.typeface import EM, typeface_for

_WHITE = 255


class TwinRenderer(RendererBase):
    """Draws on white what our figures hold: paths and markers clipped to rectangles, text, and opaque maps.

    Text that the figures' own font cannot set is left out of `page`, and `other_fonts` says what it asked for.
    """

    def __init__(self, width: int, height: int, dpi: int) -> None:
        super().__init__()
        self._width = width
        self._height = height
        self._dpi = dpi
        self._agg = RendererAgg(width, height, dpi)
        self.pixels = np.asarray(self._agg.buffer_rgba())
        self.pixels.fill(_WHITE)
        self.page = PdfPage(width, height, dpi)
        self.other_fonts: set[str] = set()

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._width, self._height

    def points_to_pixels(self, points: Any) -> Any:
        return points * self._dpi / 72

    def flipy(self) -> bool:
        return False

    def option_scale_image(self) -> bool:
        return True

    def option_image_nocomposite(self) -> bool:
        return True

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        self._agg.draw_path(gc, path, transform, rgbFace)
        self.page.path(gc, path, transform, rgbFace)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        self._agg.draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
        places = trans.transform(path.vertices)
        self.page.markers(gc, marker_path, marker_trans, places[np.isfinite(places).all(axis=1)], rgbFace)

    def draw_image(self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None) -> None:
        """`im` has an entry for each cell of a map."""
        rows, columns, _ = im.shape
        transform = transform or Affine2D().scale(columns, rows)
        box = Bbox(transform.transform([(0, 0), (1, 1)])).translated(x, y)
        upright = im[:: -1 if box.height > 0 else 1, :: 1 if box.width > 0 else -1, :3]
        left, bottom, right, top = (round(side) for side in (*box.min, *box.max))
        width, height = max(right - left, 1), max(top - bottom, 1)
        cells = Image.fromarray(upright)
        self.page.image(gc, cells, (*box.min, abs(box.width), abs(box.height)))
        enlarged = cells.convert("RGBA").resize((width, height), Image.Resampling.NEAREST)
        self._agg.draw_image(gc, left, bottom, np.asarray(enlarged)[::-1])

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        face = None if ismath else typeface_for(s, prop)
        if face is None:
            return self._agg.get_text_width_height_descent(s, prop, ismath)
        line = face.line(s)
        scale = self.points_to_pixels(prop.get_size_in_points()) / EM
        return scale * line.width, scale * (line.top - line.bottom), -scale * line.bottom

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if not s:
            return
        face = None if ismath else typeface_for(s, prop)
        if face is None:
            self.other_fonts.update(prop.get_family())
            self._agg.draw_text(gc, x, self._height - y, s, prop, angle, ismath, mtext)
            return
        line = face.line(s)
        size = self.points_to_pixels(prop.get_size_in_points())
        gc.set_linewidth(0)
        gc.set_snap(False)
        # Level text is sharper when it stands on the edge of a row of pixels.
        placing = Affine2D().scale(size / EM).rotate_deg(angle).translate(round(x), round(y))
        self._agg.draw_path(gc, line.outline, placing, gc.get_rgb())
        self.page.text(gc, face, line, (x, y), size, angle)

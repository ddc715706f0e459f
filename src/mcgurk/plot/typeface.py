"""The figures' own font, and its lines of text as outlines."""

import pathlib
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

FAMILY = "DejaVu Sans, abridged"
# Lengths are in thousandths of the font's size, as in a PDF.
EM = 1000
_FOLDER = pathlib.Path(__file__).with_name("fonts")
_FILES = {"normal": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf"}
_SOFT_HYPHEN = "\xad"
_FIXED_POINT = 2**16
_LINES_REMEMBERED = 2048


class SetLine(NamedTuple):
    text: str
    outline: Path
    width: float
    top: float
    bottom: float


class Typeface:
    def __init__(self, file: pathlib.Path) -> None:
        self.file = file
        self.font = FT2Font(str(file))
        self.font.set_size(EM, 72)
        self.alphabet = frozenset(map(chr, self.font.get_charmap())) - {_SOFT_HYPHEN}
        self._outlines: dict[Any, Any] = {}
        self.line = lru_cache(_LINES_REMEMBERED)(self._line)

    def _line(self, text: str) -> SetLine:
        placed = text_to_path.get_glyphs_with_font(self.font, text, self._outlines)[0]
        starts = [float(start) for _, start, _, _ in placed]
        vertices, codes = zip(*(self._outlines[key] for key, *_ in placed), strict=True)
        points = np.concatenate(vertices).reshape(-1, 2)
        points[:, 0] += np.repeat(starts, list(map(len, vertices)))
        outline = Path(points, np.concatenate(codes))
        heights = points[outline.codes != Path.CLOSEPOLY, 1]
        width = starts[-1] + self.font.load_char(ord(text[-1])).linearHoriAdvance / _FIXED_POINT
        return SetLine(text, outline, width, heights.max(initial=0), heights.min(initial=0))


@cache
def typeface(weight: str) -> Typeface:
    return Typeface(_FOLDER / _FILES[weight])


def typeface_for(text: str, font: FontProperties) -> Typeface | None:
    """None if the text needs other letters, or another style."""
    weight = font.get_weight()
    if not text or font.get_family()[0] != FAMILY or font.get_style() != "normal" or weight not in _FILES:
        return None
    face = typeface(weight)
    return face if face.alphabet.issuperset(text) else None


@cache
def register_typefaces() -> None:
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(str(_FOLDER / file), name=FAMILY, weight=weight, size="scalable")
        for weight, file in _FILES.items()
    ]

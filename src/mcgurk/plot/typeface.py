"""The figures' own font: its letters as outlines for a PNG, and whole for a PDF."""

import pathlib
import zlib
from functools import cache, cached_property, lru_cache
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
_LINES_REMEMBERED = 2048


class Glyph(NamedTuple):
    number: int
    advance: float


class SetLine(NamedTuple):
    """A line of text, with each letter's distance from the start."""

    text: str
    starts: list[float]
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
        self.glyph = cache(self._glyph)
        self.line = lru_cache(_LINES_REMEMBERED)(self._line)

    @cached_property
    def deflated(self) -> bytes:
        return zlib.compress(self.file.read_bytes())

    def _glyph(self, letter: str) -> Glyph:
        advance = self.font.load_char(ord(letter)).linearHoriAdvance / 2**16
        return Glyph(self.font.get_char_index(ord(letter)), advance)

    def _line(self, text: str) -> SetLine:
        placed = text_to_path.get_glyphs_with_font(self.font, text, self._outlines)[0]
        starts = [float(start) for _, start, _, _ in placed]
        vertices, codes = zip(*(self._outlines[key] for key, *_ in placed), strict=True)
        points = np.concatenate(vertices).reshape(-1, 2)
        points[:, 0] += np.repeat(starts, list(map(len, vertices)))
        outline = Path(points, np.concatenate(codes))
        heights = points[outline.codes != Path.CLOSEPOLY, 1]
        width = starts[-1] + self.glyph(text[-1]).advance
        return SetLine(text, starts, outline, width, heights.max(initial=0), heights.min(initial=0))


@cache
def _typeface(weight: str) -> Typeface:
    return Typeface(_FOLDER / _FILES[weight])


def typeface_for(text: str, font: FontProperties) -> Typeface | None:
    """None if the text needs other letters, or another style."""
    weight = font.get_weight()
    if not text or font.get_family()[0] != FAMILY or font.get_style() != "normal" or weight not in _FILES:
        return None
    face = _typeface(weight)
    return face if face.alphabet.issuperset(text) else None


@cache
def register_typefaces() -> None:
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(str(_FOLDER / file), name=FAMILY, weight=weight, size="scalable")
        for weight, file in _FILES.items()
    ]

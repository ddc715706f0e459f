"""A one-page PDF of paths, images and text in the figures' own font. Section numbers are of ISO 32000-1.

matplotlib's own writer would lay the figure out again, and cut a new subset of each font, for every file.
"""

import zlib
from math import cos, radians, sin
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.path import Path
from matplotlib.transforms import Transform
from PIL.Image import Image

from mcgurk.plot.typeface import EM, SetLine, Typeface
from mcgurk.support.arrays import Array

_CAPS = {"butt": 0, "round": 1, "projecting": 2}
_JOINS = {"miter": 0, "round": 1, "bevel": 2}
# By matplotlib's code for a vertex. The last of a curve's three vertices is given the code after theirs.
_END_OF_CURVE = int(Path.CURVE4) + 1
_OPERATORS = {
    int(Path.MOVETO): "%.1f %.1f m ",
    int(Path.LINETO): "%.1f %.1f l ",
    int(Path.CURVE4): "%.1f %.1f ",
    _END_OF_CURVE: "%.1f %.1f c ",
    int(Path.CLOSEPOLY): "h ",
}
# By whether a path is filled, and whether it is stroked.
_PAINTING = {(True, True): "B", (True, False): "f", (False, True): "S", (False, False): "n"}
_COMPRESSION = 3
_SYMBOLIC = 4
_MOST_IN_CMAP_BLOCK = 100
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class PdfPage:
    """It is drawn on in pixels, from the lower left corner."""

    def __init__(self, width: float, height: float, dpi: float) -> None:
        self._pixels_per_point = dpi / 72
        self._size = f"{width * 72 / dpi:.2f} {height * 72 / dpi:.2f}"
        self._content = [f"{72 / dpi:.6f} 0 0 {72 / dpi:.6f} 0 0 cm"]
        self._objects: list[bytes] = []
        self._opacities: dict[tuple[float, float], str] = {}
        self._stamps: list[int] = []
        self._letters: dict[Typeface, set[str]] = {}

    def path(self, pen: GraphicsContextBase, path: Path, transform: Transform, fill: Any) -> None:
        if outline := _outline(path, transform):
            self._content.append(f"q {self._state(pen, fill)} {outline}{_painting(pen, fill)} Q")

    def markers(
        self, pen: GraphicsContextBase, marker: Path, transform: Transform, places: Array, fill: Any
    ) -> None:
        reach = np.abs(transform.transform(marker.vertices)).max() + 10 * self._line_width(pen) + 1
        form = f"/Subtype /Form /BBox [{-reach:.0f} {-reach:.0f} {reach:.0f} {reach:.0f}] /Resources << >>"
        stamp = self._stamp(form, f"{_outline(marker, transform)}{_painting(pen, fill)}".encode())
        # Each step starts from the last, so places are rounded first, or the errors would add up.
        steps = np.diff(places.round(1), axis=0, prepend=0)
        stamps = f"1 0 0 1 %.1f %.1f cm {stamp} Do\n" * len(steps) % tuple(steps.ravel().tolist())
        self._content.append(f"q {self._state(pen, fill)} {stamps}Q")

    def image(self, pen: GraphicsContextBase, image: Image, bounds: tuple[float, ...]) -> None:
        kind = "/Subtype /Image /ColorSpace /DeviceRGB /BitsPerComponent 8"
        stamp = self._stamp(f"{kind} /Width {image.width} /Height {image.height}", image.tobytes())
        left, bottom, width, height = bounds
        place = f"{width:.1f} 0 0 {height:.1f} {left:.1f} {bottom:.1f} cm"
        self._content.append(f"q {_clip(pen)} {place} {stamp} Do Q")

    def text(
        self,
        pen: GraphicsContextBase,
        face: Typeface,
        line: SetLine,
        start: tuple[float, float],
        size: float,
        angle: float,
    ) -> None:
        self._letters.setdefault(face, set()).update(line.text)
        shown = []
        reached = 0.0
        for letter, place in zip(line.text, line.starts, strict=True):
            glyph = face.glyph(letter)
            kerning = round(reached - place)
            shown.append(f">{kerning}<{glyph.number:04x}" if kerning else f"{glyph.number:04x}")
            reached += round(glyph.advance) - kerning
        cosine, sine = cos(radians(angle)), sin(radians(angle))
        place_and_turn = f"{cosine:.4f} {sine:.4f} {-sine:.4f} {cosine:.4f} {start[0]:.1f} {start[1]:.1f} Tm"
        self._content.append(
            f"q {_clip(pen)} {self._colours(pen, pen.get_rgb())} BT /{face.file.stem} {size:.2f} Tf "
            f"{place_and_turn} [<{''.join(shown)}>] TJ ET Q"
        )

    def _line_width(self, pen: GraphicsContextBase) -> float:
        return pen.get_linewidth() * self._pixels_per_point

    def _state(self, pen: GraphicsContextBase, fill: Any) -> str:
        offset, dashes = pen.get_dashes()
        pattern = [] if dashes is None else np.asarray(dashes).tolist()
        lengths = " ".join(f"{dash * self._pixels_per_point:.2f}" for dash in pattern)
        return (
            f"{_clip(pen)} {self._colours(pen, fill)} {self._line_width(pen):.2f} w {_CAPS[pen.get_capstyle()]} J "
            f"{_JOINS[pen.get_joinstyle()]} j [{lengths}] {offset * self._pixels_per_point:.2f} d"
        )

    def _colours(self, pen: GraphicsContextBase, fill: Any) -> str:
        stroke = pen.get_rgb()
        fill = stroke if fill is None else fill
        opacities = stroke[3], pen.get_alpha() if pen.get_forced_alpha() or len(fill) == 3 else fill[3]
        colours = "{:.3f} {:.3f} {:.3f} RG {:.3f} {:.3f} {:.3f} rg".format(*stroke[:3], *fill[:3])
        if opacities == (1, 1):
            return colours
        return f"{colours} {self._opacities.setdefault(opacities, f'/A{len(self._opacities)}')} gs"

    def _add(self, entries: str) -> int:
        self._objects.append(f"<< {entries} >>".encode())
        return len(self._objects)

    def _add_stream(self, entries: str, deflated: bytes) -> int:
        number = self._add(f"{entries} /Filter /FlateDecode /Length {len(deflated)}")
        self._objects[-1] += b"\nstream\n%b\nendstream" % deflated
        return number

    def _stamp(self, entries: str, content: bytes) -> str:
        """Adds an external object (8.8), and gives its name."""
        self._stamps.append(
            self._add_stream(f"/Type /XObject {entries}", zlib.compress(content, _COMPRESSION))
        )
        return f"/X{self._stamps[-1]}"

    def _add_font(self, face: Typeface) -> int:
        """A composite TrueType font (9.7) whose codes are its glyphs' numbers, with the map back to text (9.10)."""
        glyphs = [(face.glyph(letter), letter) for letter in sorted(self._letters[face])]
        pairs = [f"<{glyph.number:04x}> <{ord(letter):04x}>" for glyph, letter in glyphs]
        blocks = [pairs[i : i + _MOST_IN_CMAP_BLOCK] for i in range(0, len(pairs), _MOST_IN_CMAP_BLOCK)]
        cmap = _CMAP.format(
            "\n".join(f"{len(each)} beginbfchar {' '.join(each)} endbfchar" for each in blocks)
        )
        to_text = self._add_stream("", zlib.compress(cmap.encode()))
        file = self._add_stream(f"/Length1 {face.file.stat().st_size}", face.deflated)
        font = face.font
        name = f"/MCGURK+{font.postscript_name}"  # the six letters mark it as a part of that font
        ascent, descent, *box = (
            round(length * EM / font.units_per_EM) for length in (font.ascender, font.descender, *font.bbox)
        )
        descriptor = self._add(
            f"/Type /FontDescriptor /FontName {name} /Flags {_SYMBOLIC} /FontBBox [{' '.join(map(str, box))}] "
            f"/Ascent {ascent} /Descent {descent} /CapHeight {face.line('H').top:.0f} /ItalicAngle 0 /StemV 0 "
            f"/FontFile2 {file} 0 R"
        )
        widths = " ".join(f"{glyph.number} [{round(glyph.advance)}]" for glyph, _ in glyphs)
        glyph_font = self._add(
            f"/Type /Font /Subtype /CIDFontType2 /BaseFont {name} /FontDescriptor {descriptor} 0 R /W [{widths}] "
            "/CIDToGIDMap /Identity /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>"
        )
        return self._add(
            f"/Type /Font /Subtype /Type0 /BaseFont {name} /Encoding /Identity-H "
            f"/DescendantFonts [{glyph_font} 0 R] /ToUnicode {to_text} 0 R"
        )

    def finished(self, title: str) -> bytes:
        fonts = " ".join(f"/{face.file.stem} {self._add_font(face)} 0 R" for face in self._letters)
        stamps = " ".join(f"/X{number} {number} 0 R" for number in self._stamps)
        opacities = " ".join(
            f"{name} << /CA {stroke:.3f} /ca {fill:.3f} >>"
            for (stroke, fill), name in self._opacities.items()
        )
        content = self._add_stream("", zlib.compress("\n".join(self._content).encode(), _COMPRESSION))
        # The page and the list of pages each name the other.
        page = self._add(
            f"/Type /Page /Parent {content + 2} 0 R /MediaBox [0 0 {self._size}] /Contents {content} 0 R "
            f"/Resources << /Font << {fonts} >> /XObject << {stamps} >> /ExtGState << {opacities} >> >>"
        )
        pages = self._add(f"/Type /Pages /Kids [{page} 0 R] /Count 1")
        catalogue = self._add(f"/Type /Catalog /Pages {pages} 0 R")
        about = self._add(f"/Title <feff{title.encode('utf-16-be', 'replace').hex()}> /Producer (mcgurk)")
        return _file(self._objects, f"/Root {catalogue} 0 R /Info {about} 0 R")


def _file(objects: list[bytes], trailer: str) -> bytes:
    """The header, the numbered objects, the table of where each starts, and the trailer (7.5)."""
    file = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    end = f"trailer\n<< /Size {len(objects) + 1} {trailer} >>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + (table + end).encode()


def _outline(path: Path, transform: Transform) -> str:
    # A PDF has only cubic curves, so others become short lines.
    is_cubic = path.codes is None or Path.CURVE3 not in np.asarray(path.codes)
    clean = path.cleaned(transform, remove_nans=True, curves=is_cubic, simplify=False)
    codes = np.array(clean.codes)[:-1]  # the last says stop
    codes[np.flatnonzero(codes == Path.CURVE4)[2::3]] = _END_OF_CURVE
    points = np.asarray(clean.vertices)[:-1][codes != Path.CLOSEPOLY]
    return "".join(map(_OPERATORS.__getitem__, codes.tolist())) % tuple(points.ravel().tolist())


def _painting(pen: GraphicsContextBase, fill: Any) -> str:
    return _PAINTING[fill is not None, bool(pen.get_linewidth() > 0 and pen.get_rgb()[3] > 0)]


def _clip(pen: GraphicsContextBase) -> str:
    box = pen.get_clip_rectangle()
    return "" if box is None else "{:.1f} {:.1f} {:.1f} {:.1f} re W n".format(*box.bounds)

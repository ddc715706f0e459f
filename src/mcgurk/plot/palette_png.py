"""A figure's pixels as a PNG of 256 colours, which is half the size of a full-colour one and quicker to write."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_COLOURS = 256
# So many of the colours that cover most area are kept exactly. The rest of the palette serves the smoothed edges.
_EXACT_COLOURS = 144
# A run of so many equal pixels is part of an area.
_LEAST_RUN = 4
_COMPRESSION = 4


def palette_png(pixels: NDArray[np.uint8], dpi: int) -> bytes:
    """`pixels` is rows × columns × RGBA, and opaque."""
    height, width, _ = pixels.shape
    flat = pixels.view(np.uint32).ravel()
    # Few pixels differ from the one before, so the work is done on runs.
    changes = np.empty(len(flat), bool)
    changes[0] = True
    np.not_equal(flat[1:], flat[:-1], out=changes[1:])
    starts = np.flatnonzero(changes)
    lengths = np.diff(starts, append=len(flat))
    palette, entries = _palette(flat[starts], lengths)
    image = Image.frombuffer("P", (width, height), entries.repeat(lengths), "raw", "P", 0, 1)
    image.putpalette(palette)
    file = io.BytesIO()
    image.save(file, "png", dpi=(dpi, dpi), compress_level=_COMPRESSION)
    return file.getvalue()


def _palette(colours: NDArray[np.uint32], lengths: NDArray[np.intp]) -> tuple[bytes, NDArray[np.uint8]]:
    """The palette as RGB, and each run's entry in it."""
    in_area = lengths >= min(_LEAST_RUN, lengths.max())
    distinct, which = np.unique(colours[in_area], return_inverse=True)
    commonest = np.argsort(-np.bincount(which, lengths[in_area]), kind="stable")[:_EXACT_COLOURS]
    exact = distinct[np.sort(commonest)]
    entries = np.searchsorted(exact[:-1], colours).astype(np.uint8)
    palette = exact.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    others = np.flatnonzero(exact[entries] != colours)
    if len(others):
        edges = Image.frombuffer("RGBA", (len(others), 1), colours[others], "raw", "RGBA", 0, 1)
        reduced = edges.convert("RGB").quantize(_COLOURS - len(exact), Image.Quantize.FASTOCTREE)
        entries[others] = np.asarray(reduced)[0] + len(exact)
        palette += bytes(reduced.getpalette() or ())
    return palette[: 3 * _COLOURS], entries

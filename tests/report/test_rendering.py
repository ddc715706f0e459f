"""The quick route to a PNG and a PDF, against matplotlib's own."""

import gc
import io
import re
import shutil
import subprocess
from functools import partial

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.axes import Axes
from PIL import Image, ImageFilter

import mcgurk
from mcgurk import plot
from mcgurk.plot.drawing import DPI, Chart, house_style, letter, panels, render
from mcgurk.plot.lettering import name_ticks
from mcgurk.plot.palette_png import palette_png
from mcgurk.plot.quick_axes import QuickAxes

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="Poppler is not installed")


def names_along(names, ax):
    ax.plot(range(len(names)))
    name_ticks(ax, names)


def far_from_zero(ax):
    ax.plot([1e6, 1e6 + 1], [1, 1000], "x--")
    ax.set_yscale("log")


def restyled(ax):
    ax.plot([0, 1])
    ax.tick_params(labelleft=False, top=True)


@pytest.fixture(scope="module")
def drawings():
    data = mcgurk.simulate(people=20, stimuli=6, seed=1, noise_effect=2).data
    fit = mcgurk.fit(data)
    return {
        "design": partial(plot.design_means, mcgurk.compare(data, by="group")),
        "curves": partial(plot.group_curves, mcgurk.compare_groups(data, "group")),
        "encoding": partial(plot.encoding, fit, participants=["p1", "p2"], stimulus="s3"),
        "map": partial(plot.residual_map, fit),
        "means": partial(plot.stimulus_means, fit),
        "log": partial(plot.noise_intervals, fit),
        "histogram": partial(plot.thresholds, fit),
        "slanted": partial(names_along, [f"stimulus{n}" for n in range(10)]),
        "upright": partial(names_along, [f"AV{n}" for n in range(30)]),
        "wrapped": partial(names_along, ["Before the long course of training", "$a_b$ (x)\\", "After"]),
        "cyrillic": partial(names_along, ["Пациенты", "Контроль"]),
        "offset": far_from_zero,
        "restyled": restyled,
    }


CASES = [
    *("design", "curves", "encoding", "map", "means", "log", "histogram"),
    *("slanted", "upright", "wrapped", "cyrillic", "offset", "restyled"),
]


def figure_of(draw, kind=QuickAxes):
    figure, (ax,) = panels([0.7, 3.5, 0.8], [0.4, 1.8, 0.8], kind)
    draw(ax=ax)
    letter([ax], ["Title"])
    return figure


def rendered(draw):
    return render(Chart("name", "Tïtle (1)", "", partial(figure_of, draw)))


def poppler(*command, pdf):
    finished = subprocess.run(command, input=pdf, capture_output=True, check=True)
    assert finished.stderr == b""
    return finished.stdout


def assert_alike(first, second):
    """Blurring forgives a shift of a pixel or two, but not a mark or a letter that is missing."""
    blurred = [
        np.asarray(Image.open(io.BytesIO(file)).convert("RGB").filter(ImageFilter.GaussianBlur(7)), int)
        for file in (first, second)
    ]
    assert blurred[0].min() < 200
    assert np.abs(blurred[0] - blurred[1]).max() < 32


@pytest.mark.parametrize("case", CASES)
def test_the_png_is_what_matplotlib_draws(drawings, case):
    theirs = io.BytesIO()
    with house_style():
        figure_of(drawings[case], Axes).savefig(theirs, format="png")
    assert_alike(rendered(drawings[case]).png, theirs.getvalue())


@needs_poppler
@pytest.mark.parametrize("case", CASES)
def test_the_pdf_shows_what_the_png_does(drawings, case):
    picture = rendered(drawings[case])
    assert_alike(picture.png, poppler("pdftoppm", "-png", "-r", str(DPI), "-", pdf=picture.pdf))
    fonts = poppler("pdffonts", "-", pdf=picture.pdf).decode().splitlines()[2:]
    assert fonts
    assert all(re.search(r"TrueType +\S+ +yes yes yes", font) for font in fonts)


@needs_poppler
def test_a_pdf_is_vector_with_text_that_can_be_copied(drawings):
    pdf = rendered(drawings["log"]).pdf
    text = poppler("pdftotext", "-", "-", pdf=pdf).decode()
    assert all(words in text for words in ("Noise, σ", "from lowest to highest noise", "Simulated data"))
    assert "Tïtle (1)" in poppler("pdfinfo", "-", pdf=pdf).decode()
    assert b"/Subtype /Image" not in pdf


def test_files_depend_neither_on_earlier_figures_nor_on_the_users_settings(drawings):
    first = [rendered(drawings[case]) for case in CASES]
    with matplotlib.rc_context({"font.size": 20, "axes.grid": True, "xtick.direction": "in"}):
        assert [rendered(drawings[case]) for case in reversed(CASES)] == first[::-1]
    assert gc.isenabled()


@given(st.integers(0, 2**32), st.integers(1, 100), st.integers(0, 400))
def test_a_palette_keeps_areas_exact_and_edges_close(seed, areas, edges):
    random = np.random.default_rng(seed)
    flat = random.integers(0, 256, (areas, 4)).repeat(20, axis=0)
    share = random.random((edges, 1))
    pixels = np.vstack([flat, share * flat[0] + (1 - share) * 255]).astype(np.uint8)
    pixels[:, 3] = 255
    read = np.asarray(Image.open(io.BytesIO(palette_png(pixels[None], DPI))).convert("RGBA"), int)[0]
    assert (read[: len(flat)] == flat.astype(np.uint8) | np.uint8([0, 0, 0, 255])).all()
    assert np.abs(read - pixels).max() < 16

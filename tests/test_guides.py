"""What the worked guides quote is what a fresh run of their commands gives."""

import re
from contextlib import chdir
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import docx
import numpy as np
import pytest
from manual import BLOCK, GUIDES, run_examples
from PIL import Image

NUMBER = re.compile(r"(?<![\w.])(?:\d[\d,]*\.\d+|\.\d+|\d+)%?")
# A figure is compared as a small grey picture, so that another release's lettering does not count.
THUMBNAIL = (60, 40)
MOST_GREY_DIFFERENCE = 1.5


@dataclass
class Guide:
    page: Path
    text: str
    folder: Path
    printed: list[str]
    manuscript: list[str]


def plain(text):
    return " ".join(text.replace("*", "").split())


def quotations(text):
    paragraphs = re.findall(r"(?:^> .*\n)+", text, re.MULTILINE)
    return [plain(re.sub(r"^> ", "", paragraph, flags=re.MULTILINE)) for paragraph in paragraphs]


def assert_quoted_whole(text, paragraphs):
    assert quotations(text)
    for quotation in quotations(text):
        assert [quotation] == get_close_matches(quotation, paragraphs, n=1, cutoff=0)


@pytest.fixture(scope="module", params=GUIDES, ids=lambda page: page.name)
def guide(request, tmp_path_factory):
    page = request.param
    folder = tmp_path_factory.mktemp(page.stem)
    with chdir(folder):
        transcript = run_examples(page)
    printed = [plain(line.removeprefix("Caution: ")) for line in transcript.splitlines()]
    document = docx.Document(folder / "results" / "manuscript.docx")
    manuscript = [plain(paragraph.text) for paragraph in document.paragraphs]
    return Guide(page, page.read_text(encoding="utf-8"), folder, printed, manuscript)


def test_the_findings_are_those_printed(guide):
    assert_quoted_whole(guide.text.partition("\n## The paragraph")[0], guide.printed)


def test_the_paragraphs_are_the_manuscripts(guide):
    assert_quoted_whole(guide.text.partition("\n## The paragraph")[2], guide.manuscript)


def test_every_number_in_the_prose_comes_from_the_run(guide):
    prose = re.sub(r"`.*?`|\]\(.*?\)|^\d\. ", "", BLOCK.sub("", guide.text), flags=re.MULTILINE)
    given = NUMBER.findall(" ".join(guide.printed + guide.manuscript).replace(",", ", "))
    assert set(NUMBER.findall(prose)) - set(given) == set()


def test_the_rows_shown_are_in_the_files(guide):
    files = [file.read_text(encoding="utf-8-sig").splitlines() for file in guide.folder.glob("*/*.csv")]
    samples = [code.splitlines() for language, code in BLOCK.findall(guide.text) if language == "csv"]
    assert samples
    for header, *rows in samples:
        assert any(lines[0] == header and set(rows) <= set(lines) for lines in files), rows


def test_the_files_named_are_written(guide):
    named = re.findall(r"`(results/[\w./-]+)`", guide.text)
    assert named
    assert [name for name in named if not (guide.folder / name).is_file()] == []


def grey_thumbnail(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("L").resize(THUMBNAIL, Image.Resampling.BOX), float)


def test_the_figure_is_the_runs(guide):
    ((shown, written),) = re.findall(r"\]\((\S+\.png)\)\n\nThis is `(\S+)`", guide.text)
    difference = grey_thumbnail(guide.page.parent / shown) - grey_thumbnail(guide.folder / written)
    assert np.abs(difference).mean() < MOST_GREY_DIFFERENCE, f"Copy {guide.folder / written} to {shown}."

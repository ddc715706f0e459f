"""Writing a study into its folder, without touching the answers or the texts that are there."""

import re
import uuid
from collections.abc import Mapping
from pathlib import Path

import jinja2

from mcgurk.experiment.building.jatos_archive import ARCHIVE_FILE, jatos_archive
from mcgurk.experiment.building.jspsych_package import JSPSYCH_VERSION, jspsych_files
from mcgurk.experiment.building.videos import Video
from mcgurk.experiment.study_format import (
    BLANK_TEST_FILE,
    PAGE_FILE,
    TEXTS_FOR_PAGE,
    Procedure,
    StudyDocument,
    readable_json,
)
from mcgurk.experiment.texts import has_consent
from mcgurk.reading.platforms.own_study import DATA_FOLDER
from mcgurk.support.errors import OutputError
from mcgurk.support.output import STUDY_FILE
from mcgurk.support.remedies import option

_PACKAGE = Path(__file__).parents[1]
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_PACKAGE / "templates"),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def identity_for(folder: Path, procedure: Procedure, scoring: Mapping[str, bytes]) -> str:
    """That of the study in the folder if only its wording changes. Otherwise this is another study."""
    if not (folder / STUDY_FILE).is_file():
        return str(uuid.uuid4())
    earlier = StudyDocument.of(folder)
    if earlier.procedure == procedure and _test_in(folder) == _settings_of(scoring.get(BLANK_TEST_FILE)):
        return earlier.identity
    if any(not path.name.startswith(".") for path in (folder / DATA_FOLDER).glob("*")):
        raise OutputError(
            f"Nothing was written: '{folder}' holds answers to a study with other clips, trials or calibration. "
            f"Choose another folder with {option('out')}. If those were only try-outs, move "
            f"'{folder / DATA_FOLDER}' away.",
            "out",
        )
    return str(uuid.uuid4())


def _test_in(folder: Path) -> object:
    path = folder / BLANK_TEST_FILE
    return _settings_of(path.read_bytes() if path.is_file() else None)


def _settings_of(test: bytes | None) -> object:
    """A saved test, apart from the release that wrote it."""
    return test and re.sub(rb'"package_version": "[^"]*"', b"", test)


def study_files(
    study: StudyDocument, videos: Mapping[str, Video], texts: Mapping[str, str], completion_url: str | None
) -> dict[str, bytes]:
    """All that is generated. The archive is made of these alone, so nothing else in the folder can get into it."""
    public = {
        STUDY_FILE: readable_json(study),
        TEXTS_FOR_PAGE: readable_json(texts),
        **{f"page/{path.name}": path.read_bytes() for path in sorted((_PACKAGE / "page").glob("[!.]*"))},
        **jspsych_files(),
        **{clip.file: videos[clip.name].path.read_bytes() for clip in study.procedure.clips},
    }

    def rendered(template: str, **values: object) -> bytes:
        page = _TEMPLATES.get_template(template)
        return page.render(study=study, texts=texts, jspsych_version=JSPSYCH_VERSION, **values).encode()

    files = public | {PAGE_FILE: rendered(PAGE_FILE, online=False), "README.txt": rendered("README.txt")}
    # An archive keeps its texts, so one with the placeholder would show that to participants after any edit here.
    if study.procedure.sharing != "adaptive" and has_consent(texts):
        online = {PAGE_FILE: rendered(PAGE_FILE, online=True), "endPage.html": rendered("endPage.html")}
        files[ARCHIVE_FILE] = jatos_archive(study.identity, public | online, completion_url)
    return files

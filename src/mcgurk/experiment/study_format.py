"""The files of a built study. The page reads study.json too, so its names are also those of the scripts."""

from pathlib import Path
from typing import Literal

import msgspec

from mcgurk.model.saved.documents import Document, DocumentKind, Number, Saved
from mcgurk.reading.platforms.own_study import STUDY_FORMAT
from mcgurk.support.output import STUDY_FILE

BUILT_STUDY = DocumentKind(STUDY_FORMAT, newest=1)
CALIBRATION_PEOPLE = DocumentKind("mcgurk-calibration-people", newest=1)

# The browser gets study.json, these two files, and what is in the three folders. It gets nothing else.
PAGE_FILE = "index.html"
TEXTS_FOR_PAGE = "texts.json"
MEDIA_FOLDER = "media"
PUBLIC_FOLDERS = (MEDIA_FOLDER, "page", "jspsych")

BLANK_TEST_FILE = "calibration/adaptive-test.json"
PEOPLE_FILE = "calibration/thresholds.json"

Modality = Literal["audiovisual", "auditory", "visual"]
# How the McGurk trials are shared among the clips.
Sharing = Literal["equal", "short", "adaptive"]


class StudyClip(Saved):
    name: str
    file: str
    auditory: str
    visual: str
    expected_fusion: str
    congruent: bool
    bytes: int
    sha256: str


class Showing(Saved):
    """A clip in one modality. With no clip, the adaptive test chooses one each time."""

    clip: str | None
    modality: Modality
    repetitions: int = 1


class Procedure(Saved):
    """All that must stay the same from the first participant to the last."""

    sharing: Sharing
    clips: list[StudyClip]
    sound_check: Showing
    practice: list[Showing]
    trials: list[Showing]
    buttons: list[str]
    width: int
    height: int

    @property
    def planned(self) -> int:
        """The answers that each person gives, with those of the practice."""
        return sum(showing.repetitions for showing in (*self.practice, *self.trials))


class StudyDocument(Document):
    identity: str
    language: str
    minutes: int
    procedure: Procedure

    @classmethod
    def of(cls, folder: Path) -> "StudyDocument":
        return BUILT_STUDY.read(folder / STUDY_FILE, {1: cls})


class PeopleDocument(Document):
    """The thresholds of the calibration's people, sorted and without their ids."""

    simulated: bool
    thresholds: list[Number]


def readable_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"

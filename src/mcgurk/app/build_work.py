"""Building the Experiment view's study, as a worker process does it."""

import os
import re
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import mcgurk
from mcgurk.app.build_fields import BUILD
from mcgurk.app.field_names import speaking_of
from mcgurk.support.errors import McGurkError, OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.parallel import Progress
from mcgurk.support.remedies import option

if TYPE_CHECKING:
    from mcgurk.experiment.building.builder import BuiltExperiment

STUDY = "study"
# The search for clips passes over folders whose names start with a dot.
_HIDDEN = "."


@dataclass(frozen=True)
class StudyRequest:
    """`version` tells a clip from an earlier one of the same name."""

    folder: Path
    clips: tuple[Path, ...]
    version: int
    consent: str
    wants_calibration: bool
    options: dict[str, Any]  # of `build_experiment`


@dataclass(frozen=True)
class Built:
    """The downloads are files in `folder`, since they can be too large to keep in memory."""

    summary: str
    stimuli: pd.DataFrame
    notes: tuple[Note, ...]
    is_calibrated: bool
    is_adaptive: bool
    folder: Path
    study: Path
    jatos: Path | None


def build(request: StudyRequest, *, progress: Progress) -> Built:
    with speaking_of(BUILD), tempfile.TemporaryDirectory(prefix=_HIDDEN, dir=request.folder) as scratch:
        _require_complete(request)
        progress("Building the study", 0, 0)
        built = _built(request, Path(scratch))
        progress("Packing it", 0, 0)
        folder = Path(tempfile.mkdtemp(prefix=_HIDDEN, dir=request.folder))
        study = _packed(built.folder, folder / f"{STUDY}.zip")
        jatos = built.archive and built.archive.replace(folder / built.archive.name)
        return Built(
            summary=str(built.blocks()[0]),
            stimuli=built.stimuli,
            notes=_notes(built, request),
            is_calibrated=request.wants_calibration,
            is_adaptive=request.options.get("adaptive", False),
            folder=folder,
            study=study,
            jatos=jatos,
        )


def _require_complete(request: StudyRequest) -> None:
    if not request.clips:
        raise OptionError(f"There are no clips yet. Add some under {option('clips')}.", "clips")
    if request.wants_calibration and request.options["calibration"] is None:
        raise OptionError(
            f"{option('calibration')} has nothing to go on. Choose a file, or first analyse a pilot study of two or "
            "more of these clips.",
            "calibration",
        )


def _built(request: StudyRequest, scratch: Path) -> "BuiltExperiment":
    consent = None
    if request.consent.strip():
        consent = scratch / "consent.txt"
        consent.write_text(request.consent, encoding="utf-8")
    try:
        return mcgurk.build_experiment(request.folder, scratch / STUDY, consent=consent, **request.options)
    except McGurkError as error:
        raise McGurkError(_without_paths(BUILD.reworded(error), request.folder), error.option) from error


def _without_paths(message: str, folder: Path) -> str:
    """The user knows the files by their names, and not the folder in which the app keeps them."""
    return message.replace(f"'{folder}'", option("clips")).replace(f"{folder}{os.sep}", "")


def _packed(folder: Path, archive: Path) -> Path:
    """Videos do not shrink, so nothing is compressed."""
    with zipfile.ZipFile(archive, "w") as packed:
        for path in sorted(folder.rglob("*")):
            packed.write(path, path.relative_to(folder.parent))
    return archive


def _notes(built: "BuiltExperiment", request: StudyRequest) -> tuple[Note, ...]:
    from mcgurk.experiment.building.videos import videos_in

    notes = [_no_consent_typed() if each.code == "consent_not_written" else each for each in built.notes]
    playable = {video.path for video in videos_in(request.folder).values()}
    if others := [path.name for path in request.clips if path not in playable]:
        notes.append(_files_that_are_no_clips(others))
    return tuple(notes)


def items_typed(text: str) -> list[str]:
    """Between commas, as any keyboard types them, or semicolons."""
    return [item.strip() for item in re.split("[,;、，]", text) if item.strip()]


@note(CAUTION)
def _no_consent_typed() -> str:
    return (
        f"The consent is still a placeholder. Before anyone takes part, put your lab's own in {option('consent')}, "
        "and build the study again."
    )


@note(INFO)
def _files_that_are_no_clips(names: list[str]) -> str:
    return f"These files are left out, since each is no video, or another version of a clip in use: {listing(names)}."

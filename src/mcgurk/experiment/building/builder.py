"""`build_experiment`: from a folder of clips to a study that runs in the lab or on JATOS."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mcgurk.data.dataset import Spoken
from mcgurk.experiment.adaptive import USUAL_TRIALS
from mcgurk.experiment.building import calibrating, composing
from mcgurk.experiment.building.jatos_archive import ARCHIVE_FILE
from mcgurk.experiment.building.labelling import syllables_of_clips
from mcgurk.experiment.building.study_folder import identity_for, study_files
from mcgurk.experiment.building.videos import MEGABYTE, videos_in
from mcgurk.experiment.marking import GivenSyllables, pair_of
from mcgurk.experiment.scheduling import MAX_TRIALS, usual_congruent_trials
from mcgurk.experiment.study_format import (
    BUILT_STUDY,
    MEDIA_FOLDER,
    Procedure,
    Sharing,
    Showing,
    StudyDocument,
)
from mcgurk.experiment.texts import TEXTS_FILE, read_text, texts_in, usual_texts, with_consent
from mcgurk.model.calibration import Calibration, read_calibration
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.support.errors import DataError, OptionError, listing, require_count
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.output import PathLike, write_file, write_folder
from mcgurk.support.remedies import option
from mcgurk.support.results import Block, Result
from mcgurk.support.version import VERSION
from mcgurk.support.wording import counted, joined

_PAPER_REPETITIONS = 10
_MOST_PRACTICE = 50
_LEAST_SHOWN = 0.1  # megabytes
_WIDTHS = (160, 1920)
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"]+")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BuiltExperiment(Result):
    """stimuli: stimulus, kind ("mcgurk" or "congruent"), auditory, visual, and the trials of it that each person
    has: audiovisual ("adaptive" where that test chooses), auditory_only and visual_only.
    `trials` counts each kind of trial. `archive` is the file for JATOS. An adaptive study has none, nor has one whose
    consent is still the placeholder.
    """

    folder: Path
    archive: Path | None
    stimuli: pd.DataFrame
    trials: Mapping[str, int]
    minutes: int
    megabytes: float
    notes: tuple[Note, ...]

    def blocks(self) -> list[Block]:
        kinds = joined([f"{count:,} {kind}" for kind, count in self.trials.items() if count])
        heading = (
            f"Each person has {kinds} trials, which should take about {counted(self.minutes, 'minute')} with the "
            f"consent and instructions. The clips come to {max(self.megabytes, _LEAST_SHOWN):,.1f} MB."
        )
        return [heading, self.stimuli, *self.notes]


def build_experiment(
    clips: PathLike,
    out: PathLike,
    *,
    stimuli: PathLike | pd.DataFrame | None = None,
    syllables: GivenSyllables = None,
    repetitions: int | None = None,
    calibration: Calibration | PathLike | None = None,
    trials: int | None = None,
    adaptive: bool = False,
    congruent: int | None = None,
    auditory_only: int = 0,
    visual_only: int = 0,
    practice: int = 3,
    buttons: str | Iterable[str] = (),
    language: str = "en",
    consent: PathLike | None = None,
    width: int = 640,
    completion_url: str | None = None,
) -> BuiltExperiment:
    """Builds a jsPsych study from a folder of clips, to run with ``mcgurk collect`` or on a JATOS server.

    The first build on a computer downloads jsPsych. Building again keeps the folder's answers and its texts.txt.

    Parameters
    ----------
    clips : path
        A folder of MP4 or WebM videos. Those whose two syllables agree are the congruent ones.
    out : path
        The study's folder.
    stimuli : path or DataFrame, optional
        A table with the columns stimulus, auditory and visual, for clips that are not named like "AbaVga_2".
    syllables : pair of str, or mapping, optional
        The auditory and visual syllable of the clips that lack them, or such a pair for each clip.
    repetitions : int, optional
        Of each McGurk clip, when there is no calibration: by default 10.
    calibration : Fit, mapping or path, optional
        A fit of these clips, or their disparities. The study is then the short test that `schedule` designs.
    trials : int, optional
        The McGurk trials of the short test: by default 28.
    adaptive : bool, default False
        Whether each McGurk clip is chosen from the answers so far. This needs a hierarchical fit as the
        calibration, and runs only in the lab.
    congruent : int, optional
        The congruent trials in all: by default 3 for every 5 McGurk trials, rounded up to a ten, and at least 20.
    auditory_only, visual_only : int, default 0
        The trials in all that play a McGurk clip without its picture, or without its sound.
    practice : int, default 3
        The practice trials.
    buttons : list of str, optional
        Answers to choose from, such as ``["ba", "da", "ga", "other"]``. By default answers are typed.
    language : str, default "en"
        "en", "ja", or one that has been added to the study's texts.txt.
    consent : path, optional
        A text file with the lab's consent text, which goes into texts.txt.
    width : int, default 640
        The clips' width on the screen, in pixels.
    completion_url : str, optional
        Where JATOS sends those who finish, such as Prolific's completion link.

    Returns
    -------
    BuiltExperiment
        With `folder`, `archive`, `stimuli`, `trials`, `minutes`, `megabytes` and `notes`.

    Raises
    ------
    DataError
        If a clip cannot be played. The message says how to convert it.
    OutputError
        If the folder holds answers to another procedure, or a file that would be lost.

    Examples
    --------
    >>> study = mcgurk.build_experiment("clips", "study", auditory_only=12)  # doctest: +SKIP
    >>> study.minutes  # doctest: +SKIP
    24
    """
    source, folder = Path(clips).expanduser(), Path(out).expanduser()
    if source.resolve() in (folder.resolve(), (folder / MEDIA_FOLDER).resolve()):
        raise OptionError(f"The study needs a folder of its own. Name another with {option('out')}.", "out")
    if isinstance(calibration, str | os.PathLike):
        calibration = read_calibration(calibration)
    sharing = _sharing(calibration, repetitions, trials, adaptive)
    for name, count in {"auditory_only": auditory_only, "visual_only": visual_only}.items():
        require_count(name, count, 0, MAX_TRIALS)
    require_count("practice", practice, 0, _MOST_PRACTICE)
    require_count("width", width, *_WIDTHS)
    _check_link(completion_url, sharing)
    notes: list[Note] = []

    videos = videos_in(source)
    if calibration is not None:
        spelling = calibrating.calibrations_spelling(calibration, list(videos))
        videos = {spelling.get(name, name): video for name, video in videos.items()}
    calibrated = calibration.data if isinstance(calibration, Fit) else None
    spoken = syllables_of_clips(list(videos), stimuli, syllables, calibrated, notes)
    controls = {name: each for name, each in spoken.items() if pair_of(each).congruent}
    mcgurk = {name: each for name, each in spoken.items() if name not in controls}
    if not mcgurk:
        raise DataError(
            f"Every clip in '{source}' is congruent. Add McGurk clips, such as AbaVga.mp4.", "clips"
        )

    mcgurk, tested = _mcgurk_trials(mcgurk, sharing, calibration, repetitions, trials, notes)
    budget = sum(each.repetitions for each in tested)
    kinds = {
        "McGurk": tested,
        "congruent": _congruent_trials(controls, congruent, budget, notes),
        "auditory-only": composing.spread(mcgurk, auditory_only, "auditory"),
        "visual-only": composing.spread(mcgurk, visual_only, "visual"),
    }
    showings = [each for kind in kinds.values() for each in kind]
    (sound_check,) = composing.warm_up(controls, mcgurk, 1)
    practised = composing.warm_up(controls, mcgurk, practice)
    shown = {*mcgurk, *(each.clip for each in (sound_check, *practised, *showings))}
    videos = {name: video for name, video in videos.items() if name in shown}
    procedure = Procedure(
        sharing=sharing,
        clips=composing.study_clips(videos, spoken),
        sound_check=sound_check,
        practice=practised,
        trials=showings,
        buttons=composing.checked_buttons(buttons, {name: spoken[name] for name in videos}, notes),
        width=int(width),
        height=composing.height_for(videos.values(), width),
    )
    scoring = {} if calibration is None else calibrating.calibration_files(calibration, mcgurk, budget)
    study = StudyDocument(
        format=BUILT_STUDY.name,
        format_version=BUILT_STUDY.newest,
        package_version=VERSION,
        identity=identity_for(folder, procedure, scoring),
        language=language.lower(),
        minutes=composing.minutes_of(procedure, videos),
        procedure=procedure,
    )
    written = read_text(folder / TEXTS_FILE) if (folder / TEXTS_FILE).exists() else None
    wording = usual_texts() if written is None else written
    if consent is not None:
        wording = with_consent(wording, study.language, read_text(Path(consent).expanduser()))
    files = study_files(study, videos, texts_in(wording, study.language, notes), completion_url) | scoring
    write_folder(folder, files)
    # The texts are the lab's, so they stay off the list of files that a later build may replace.
    if wording != written:
        write_file(folder / TEXTS_FILE, BOM_UTF8 + wording.encode())
    return BuiltExperiment(
        folder=folder,
        archive=folder / ARCHIVE_FILE if ARCHIVE_FILE in files else None,
        stimuli=_table_of(procedure),
        trials={
            name: sum(each.repetitions for each in kind)
            for name, kind in (kinds | {"practice": practised}).items()
        },
        minutes=study.minutes,
        megabytes=sum(clip.bytes for clip in procedure.clips) / MEGABYTE,
        notes=tuple(notes),
    )


def _sharing(
    calibration: Calibration | None, repetitions: int | None, trials: int | None, adaptive: bool
) -> Sharing:
    if adaptive and not isinstance(calibration, HierarchicalFit):
        raise OptionError(
            f"An adaptive study needs a hierarchical fit of its clips as {option('calibration')}, such as the file "
            "hierarchical/fit.json that analyze writes.",
            "calibration",
        )
    if calibration is None and trials is not None:
        raise OptionError(
            f"{option('trials')} is the length of a short test, which needs {option('calibration')}. Without one, "
            f"set {option('repetitions')}.",
            "trials",
        )
    if calibration is not None and repetitions is not None:
        raise OptionError(
            f"With a calibration the clips are not repeated equally. Set {option('trials')} in place of "
            f"{option('repetitions')}.",
            "repetitions",
        )
    if calibration is None:
        return "equal"
    return "adaptive" if adaptive else "short"


def _check_link(completion_url: str | None, sharing: Sharing) -> None:
    if completion_url is None:
        return
    if sharing == "adaptive":
        raise OptionError(
            f"An adaptive study runs only in the lab, so it has no use for {option('completion_url')}.",
            "completion_url",
        )
    if not _WEB_ADDRESS.fullmatch(completion_url):
        raise OptionError(
            f"{option('completion_url')} is a whole address that starts with https://, not '{completion_url}'.",
            "completion_url",
        )


def _mcgurk_trials(
    clips: dict[str, Spoken],
    sharing: Sharing,
    calibration: Calibration | None,
    repetitions: int | None,
    trials: int | None,
    notes: list[Note],
) -> tuple[dict[str, Spoken], list[Showing]]:
    """The clips that may be shown, and their trials."""
    if calibration is None:
        repetitions = _PAPER_REPETITIONS if repetitions is None else repetitions
        require_count("repetitions", repetitions, 1, MAX_TRIALS // len(clips))
        if unusual := [name for name, spoken in clips.items() if not pair_of(spoken).is_fitted("fusion")]:
            notes.append(_clips_outside_the_usual_rule(unusual))
        return clips, [Showing(name, "audiovisual", int(repetitions)) for name in clips]
    trials = USUAL_TRIALS if trials is None else trials
    require_count("trials", trials, 2, MAX_TRIALS)
    clips = calibrating.calibrated_clips(calibration, clips, notes)
    if sharing == "adaptive":
        return clips, [Showing(None, "audiovisual", int(trials))]
    chosen = calibrating.short_test(calibration, clips, trials, notes)
    return {name: clips[name] for name in chosen}, [
        Showing(name, "audiovisual", chosen[name]) for name in chosen
    ]


def _congruent_trials(
    clips: Mapping[str, Spoken], trials: int | None, mcgurk_trials: int, notes: list[Note]
) -> list[Showing]:
    if trials is not None:
        require_count("congruent", trials, 0, MAX_TRIALS)
    if not clips and trials:
        raise OptionError(
            "No clip is congruent, so there can be no congruent trials. Add clips such as AbaVba.mp4.",
            "congruent",
        )
    if not clips and trials is None:
        notes.append(_no_congruent_clips())
    return composing.spread(
        clips, usual_congruent_trials(mcgurk_trials) if trials is None else trials, "audiovisual"
    )


def _table_of(procedure: Procedure) -> pd.DataFrame:
    times = {(each.clip, each.modality): each.repetitions for each in procedure.trials}
    is_adaptive = procedure.sharing == "adaptive"
    rows = [
        {
            "stimulus": clip.name,
            "kind": "congruent" if clip.congruent else "mcgurk",
            "auditory": clip.auditory,
            "visual": clip.visual,
            "audiovisual": "adaptive"
            if is_adaptive and not clip.congruent
            else times.get((clip.name, "audiovisual"), 0),
            "auditory_only": times.get((clip.name, "auditory"), 0),
            "visual_only": times.get((clip.name, "visual"), 0),
        }
        for clip in sorted(procedure.clips, key=lambda clip: clip.congruent)
    ]
    return pd.DataFrame(rows)


@note(CAUTION)
def _no_congruent_clips() -> str:
    return (
        "No clip is congruent, so the study cannot tell who is attending, and its practice has the sounds alone. Add "
        "clips such as AbaVba.mp4 and AdaVda.mp4."
    )


@note(CAUTION)
def _clips_outside_the_usual_rule(names: Sequence[str]) -> str:
    return (
        f"The usual McGurk pair is auditory b or p with visual g or k. {listing(names)} will be shown as often as "
        f"those, but analysed only with {option('all_pairs', True)} or another {option('rule')}. Check that the two "
        "syllables are not swapped."
    )

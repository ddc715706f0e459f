"""What a study takes from a calibration: its clips, their repetitions, and the means to score one person."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mcgurk.data.dataset import Spoken
from mcgurk.experiment.adaptive import AdaptiveTest
from mcgurk.experiment.scheduling import schedule
from mcgurk.experiment.study_format import (
    BLANK_TEST_FILE,
    CALIBRATION_PEOPLE,
    PEOPLE_FILE,
    PeopleDocument,
    readable_json,
)
from mcgurk.model.calibration import Calibration, disparities_of
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.reading.platforms.own_study import DISPARITIES_FILE
from mcgurk.scoring.scorer import Scorer
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.version import VERSION


def calibrations_spelling(calibration: Calibration, names: list[str]) -> dict[str, str]:
    """For each clip that the calibration has, its name there, which may have a folder and an ending."""
    return dict(zip(disparities_of(calibration, names), disparities_of(calibration), strict=True))


def calibrated_clips(
    calibration: Calibration, incongruent: Mapping[str, Spoken], notes: list[Note]
) -> dict[str, Spoken]:
    known = disparities_of(calibration)
    shared = {name: spoken for name, spoken in incongruent.items() if name in known}
    if not shared:
        raise OptionError(
            f"None of the McGurk clips is in the calibration: it has {listing(known, 4)}, and the folder has "
            f"{listing(incongruent, 4)}. Give the clips the calibration's names.",
            "calibration",
        )
    if others := [name for name in incongruent if name not in known]:
        notes.append(_clips_not_calibrated(others))
    if absent := [name for name in known if name not in incongruent]:
        notes.append(_calibrated_without_a_clip(absent))
    return shared


def short_test(
    calibration: Calibration, clips: Mapping[str, Spoken], trials: int, notes: list[Note]
) -> dict[str, int]:
    """The repetitions of each clip that is used."""
    plan = schedule(calibration, trials=trials, stimuli=list(clips), congruent=0, syllables=_pairs(clips))
    notes += [each for each in plan.notes if each.code != "psychopy_may_change_names"]
    return plan.repetitions


def calibration_files(calibration: Calibration, clips: Mapping[str, Spoken], trials: int) -> dict[str, bytes]:
    """Its disparities, for the analysis. A hierarchical fit also gives the means to score one person."""
    table = pd.DataFrame(disparities_of(calibration).items(), columns=["stimulus", "disparity"])
    files = {
        DISPARITIES_FILE: csv_bytes(
            table, simulated=isinstance(calibration, Fit) and calibration.data.simulated
        )
    }
    return files | (
        _scoring_files(calibration, clips, trials) if isinstance(calibration, HierarchicalFit) else {}
    )


def _scoring_files(fit: HierarchicalFit, clips: Mapping[str, Spoken], trials: int) -> dict[str, bytes]:
    """A test with no answers yet, and the thresholds to compare with. Neither has anybody's id or answers."""
    options = fit.data.reading_options
    rule = options.get("rule", "fusion")
    meanings = options.get("answers", {})
    test = AdaptiveTest(
        fit,
        trials=trials,
        stimuli=clips,
        syllables=_pairs(clips),
        # This study's answers are syllables, even if the calibration's were the numbers of buttons.
        rule=rule if Scorer(rule, options.get("fusion", ())).coded else None,
        answers=meanings if isinstance(meanings, Mapping) else {},
    )
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "test.json")
        test.save(saved)
        blank = saved.read_bytes()
    people = PeopleDocument(
        format=CALIBRATION_PEOPLE.name,
        format_version=CALIBRATION_PEOPLE.newest,
        package_version=VERSION,
        simulated=fit.data.simulated,
        thresholds=sorted(fit.threshold.round(4).tolist()),
    )
    return {BLANK_TEST_FILE: blank, PEOPLE_FILE: readable_json(people)}


def _pairs(clips: Mapping[str, Spoken]) -> dict[str, tuple[str, str]]:
    return {name: (spoken.auditory, spoken.visual) for name, spoken in clips.items()}


@note(CAUTION)
def _clips_not_calibrated(names: Sequence[str]) -> str:
    return f"The calibration lacks {listing(names)}, which the study therefore leaves out."


@note(INFO)
def _calibrated_without_a_clip(names: Sequence[str]) -> str:
    return f"The folder has no clip for the calibration's {listing(names)}, so the study uses the others."

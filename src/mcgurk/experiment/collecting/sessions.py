"""Where each participant is in the study. The files are the only record, so a restart loses nothing."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from mcgurk.experiment.adaptive import AdaptiveTest
from mcgurk.experiment.collecting.answer_files import FILE_PREFIX, AnswerRow, append_row, file_of, rows_in
from mcgurk.experiment.collecting.standing import standing_of
from mcgurk.experiment.study_format import (
    BLANK_TEST_FILE,
    CALIBRATION_PEOPLE,
    PEOPLE_FILE,
    PeopleDocument,
    StudyDocument,
)
from mcgurk.reading.platforms.own_study import DATA_FOLDER
from mcgurk.support.errors import McGurkError
from mcgurk.support.output import write_file

ESTIMATES_FOLDER = "estimates"


class SessionState(msgspec.Struct):
    participant: str
    answered: int
    finished: bool
    next_clip: str | None  # the adaptive test's choice


class Sessions:
    """`tell` gets lines for the experimenter's window. A participant may see that, so they hold no score."""

    def __init__(self, folder: Path, study: StudyDocument, tell: Callable[[str], None]) -> None:
        self.estimates: list[str] = []
        self._folder = folder
        self._study = study
        self._tell = tell
        self._mcgurk = {clip.name for clip in study.procedure.clips if not clip.congruent}
        self._is_adaptive = study.procedure.sharing == "adaptive"
        self._people: PeopleDocument | None = None
        # Each person's test, and the rows that it has been given. It saves replaying them for every trial.
        self._tests: dict[str, tuple[AdaptiveTest, list[AnswerRow]]] = {}
        if self._is_adaptive or (folder / BLANK_TEST_FILE).exists():
            self._people = CALIBRATION_PEOPLE.read(folder / PEOPLE_FILE, {1: PeopleDocument})
            AdaptiveTest.load(folder / BLANK_TEST_FILE)  # a damaged one is found before anybody starts

    def state_of(self, participant: str) -> SessionState:
        return self._state(participant, self._rows(participant))

    def record(self, row: AnswerRow) -> SessionState | None:
        """None if this is not the person's next trial, as when a second window has their id."""
        rows = self._rows(row.participant)
        state = self._state(row.participant, rows)
        if rows and row == rows[-1]:
            return state  # the page never got the reply, and has sent the answer again
        expected = (state.participant, state.answered + 1, self._study.identity)
        if state.finished or (row.participant, row.trial_number, row.mcgurk_study) != expected:
            return None
        append_row(self._file(row.participant), row)
        state = self._state(row.participant, [*rows, row])
        if not rows:
            self._tell(f"{row.participant} has started.")
        if state.finished:
            self._tell(f"{row.participant} has finished. The answers are in {self._file(row.participant)}")
        return state

    def write_estimates(self) -> None:
        """For all who have finished and have none yet, so that one that a crash prevented is made later."""
        for path in sorted((self._folder / DATA_FOLDER).glob(f"{FILE_PREFIX}*.csv")):
            target = self._folder / ESTIMATES_FOLDER / f"{path.stem}.txt"
            if self._people is None or target.exists():
                continue
            try:
                rows = rows_in(path, self._study.identity)
                if rows and self._state(rows[0].participant, rows).finished:
                    alone = [
                        (row.stimulus, row.response)
                        for row in rows
                        if (row.phase, row.modality) == ("test", "auditory")
                    ]
                    estimate = self._test(rows[0].participant, rows).corrected_estimate(alone)
                    standing = standing_of(rows[0].participant, estimate, len(alone), self._people, path)
                    target.parent.mkdir(exist_ok=True)
                    write_file(target, f"{standing}\n".encode())
                    self.estimates.append(standing)
                    self._tell(f"The estimate for {rows[0].participant} is in {target}")
            except (McGurkError, OSError) as error:
                self._tell(str(error))

    def _file(self, participant: str) -> Path:
        return file_of(self._folder / DATA_FOLDER, participant)

    def _rows(self, participant: str) -> list[AnswerRow]:
        return rows_in(self._file(participant), self._study.identity)

    def _state(self, participant: str, rows: list[AnswerRow]) -> SessionState:
        participant = rows[0].participant if rows else participant
        finished = len(rows) >= self._study.procedure.planned
        if not self._is_adaptive:
            return SessionState(participant, len(rows), finished, None)
        test = self._test(participant, rows)
        return SessionState(participant, len(rows), finished and test.finished, test.next_stimulus())

    def _test(self, participant: str, rows: list[AnswerRow]) -> AdaptiveTest:
        test, given = self._tests.get(participant, (None, []))
        if test is None or given != rows[: len(given)]:
            test, given = AdaptiveTest.load(self._folder / BLANK_TEST_FILE), []
        for row in rows[len(given) :]:
            if row.stimulus in self._mcgurk and row.modality == "audiovisual":
                test.record(row.stimulus, row.response)
        self._tests[participant] = (test, rows)
        return test

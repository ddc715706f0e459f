"""A short test of one person, which picks each stimulus from the answers so far."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from math import exp
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mcgurk.experiment.marking import GivenSyllables, Scoring, spoken_in
from mcgurk.model.belief import Belief
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.saving import read_document, shared_from_document, shared_to_document, write_document
from mcgurk.model.shared import Shared
from mcgurk.planning.sources import opened
from mcgurk.planning.study import named, require_between
from mcgurk.support.errors import DataError, McGurkError, OptionError, OutputError, require_count
from mcgurk.support.output import PathLike
from mcgurk.support.results import Block, Result
from mcgurk.support.version import VERSION

FORMAT_NAME, FORMAT = "mcgurk-adaptive-test", 1
USUAL_TRIALS, PAPER_TRIALS, MAX_TRIALS = 28, 140, 10_000
# Skipped trials spend no budget, so without this a test of someone who has left would never end.
MOST_SKIPPED = 10


class Answer(NamedTuple):
    stimulus: str
    response: str | None  # as typed, if it was
    fused: float | None


@dataclass(frozen=True, repr=False, eq=False)
class AdaptiveEstimate(Result):
    """As in a hierarchical fit: the posterior mean threshold and geometric mean noise, with 95% intervals."""

    trials: int
    threshold: float
    threshold_low: float
    threshold_high: float
    noise: float
    noise_low: float
    noise_high: float

    @property
    def precision(self) -> float:
        """Half the width of the threshold's interval."""
        return (self.threshold_high - self.threshold_low) / 2

    def blocks(self) -> list[Block]:
        return [pd.DataFrame([asdict(self)])]


class AdaptiveTest:
    """Measures a threshold on the scale of `calibration`, a hierarchical fit or its file.

    It is `finished` after `trials` scored trials (28; or 140 with a `precision`), or once the threshold's 95%
    interval is within ± `precision`. `stimuli` are the only ones to choose from. Typed answers are scored as the
    calibration's were; `syllables`, `rule` and `answers` supply what it lacks.
    """

    def __init__(
        self,
        calibration: HierarchicalFit | PathLike,
        *,
        trials: int | None = None,
        precision: float | None = None,
        stimuli: Iterable[str] | None = None,
        participant: str | None = None,
        syllables: GivenSyllables = None,
        rule: str | None = None,
        answers: Mapping[str, str] | None = None,
    ) -> None:
        fit = opened(calibration)
        if not isinstance(fit, HierarchicalFit):
            what = f"a {fit.method} fit" if isinstance(fit, Fit) else f"a {type(fit).__name__}"
            raise OptionError(
                f"An adaptive test needs a hierarchical fit, which knows how people vary, and this is {what}. Use "
                "mcgurk.fit(data, 'hierarchical'), or the file hierarchical/fit.json that analyze writes.",
                "calibration",
            )
        if answers is not None and not isinstance(answers, Mapping):
            raise OptionError("answers is a mapping of answer to meaning, such as {'1': 'ba'}.", "answers")
        options = dict(fit.data.reading_options)
        if rule is not None:
            options |= {"rule": rule, "fusion": ()}
        if answers is not None:
            options["answers"] = answers
        spoken = spoken_in(fit.shared.stimuli, fit.data, syllables, simulated=fit.data.simulated)
        self._start(fit.shared, Scoring.of(spoken, options), [], trials, precision, stimuli, participant)

    def _start(
        self,
        shared: Shared,
        scoring: Scoring,
        history: list[Answer],
        trials: int | None,
        precision: float | None,
        stimuli: Iterable[str] | None,
        participant: str | None,
    ) -> None:
        if trials is None:
            trials = USUAL_TRIALS if precision is None else PAPER_TRIALS
        require_count("trials", trials, 1, MAX_TRIALS)
        if precision is not None:
            require_between("precision", precision, 0, np.inf)
        self._population, self._scoring, self._history = shared.population(), scoring, history
        self._position = {name: index for index, name in enumerate(shared.stimuli)}
        self._stimuli = list(
            named(self._population, shared.stimuli if stimuli is None else stimuli, "stimuli")
        )
        self._choices = np.array([self._position[name] for name in self._stimuli])
        self._budget, self._precision = int(trials), None if precision is None else float(precision)
        self._participant = None if participant is None else str(participant)
        # One throwaway trial loads all that the loop needs.
        scoring.warm_up()
        self._believe(shared, [Answer(self._stimuli[0], None, 1.0)]).gains(self._choices)
        self._belief = self._believe(shared, history)

    def _believe(self, shared: Shared, history: list[Answer]) -> Belief:
        fused, trials = np.zeros((2, len(shared.stimuli)))
        for stimulus, _, score in history:
            if score is not None:
                fused[self._position[stimulus]] += score
                trials[self._position[stimulus]] += 1
        return Belief.after(shared, fused, trials)

    def next_stimulus(self) -> str:
        """The one expected to narrow the threshold most. A finished test may go on, so there is always one."""
        return self._stimuli[int(self._belief.gains(self._choices).argmax())]

    def record(self, stimulus: str, fused: bool | float | str | None) -> float | None:
        """Takes a score from 0 to 1, or a typed answer, and returns the score.

        That is None for an empty answer or one that is no syllable, which does not count as a trial.
        """
        (stimulus,) = named(self._population, [stimulus], "stimulus")
        if isinstance(fused, str):
            answer = Answer(stimulus, str(fused), self._scoring.score(stimulus, fused))
        else:
            answer = Answer(stimulus, None, _checked_score(fused))
        if answer.fused is not None:
            self._belief = self._believe(self._belief.shared, [*self._history, answer])
        self._history.append(answer)
        return answer.fused

    @property
    def estimate(self) -> AdaptiveEstimate:
        threshold, log_noise = self._belief.threshold, self._belief.log_noise
        return AdaptiveEstimate(
            int(self._belief.trials.sum()),
            *(float(value[0]) for value in (threshold.mean, threshold.low, threshold.high)),
            *(exp(value[0]) for value in (log_noise.mean, log_noise.low, log_noise.high)),
        )

    @property
    def stop_reason(self) -> str | None:
        """Why the test is finished: "precision", "budget", or "unanswered" (ten skipped trials in a row)."""
        estimate, latest = self.estimate, self._history[-MOST_SKIPPED:]
        if self._precision is not None and estimate.trials and estimate.precision <= self._precision:
            return "precision"
        if estimate.trials >= self._budget:
            return "budget"
        return "unanswered" if sum(answer.fused is None for answer in latest) == MOST_SKIPPED else None

    @property
    def finished(self) -> bool:
        return self.stop_reason is not None

    @property
    def history(self) -> pd.DataFrame:
        """participant, stimulus, response (if typed), fused (empty if skipped): a row for each answer."""
        table = pd.DataFrame(self._history, columns=list(Answer._fields)).astype({"fused": float})
        table.insert(0, "participant", self._participant or "1")
        return table

    def save(self, path: PathLike) -> None:
        """Writes versioned JSON, atomically. It replaces an earlier state of this test, and no other file."""
        document = {
            "format": FORMAT_NAME,
            "format_version": FORMAT,
            "package_version": VERSION,
            "settings": {
                "trials": self._budget,
                "precision": self._precision,
                "stimuli": self._stimuli,
                "participant": self._participant,
            },
            "calibration": shared_to_document(self._belief.shared),
            "scoring": asdict(self._scoring),
            "history": [list(answer) for answer in self._history],
        }
        _require_same_test(Path(path), document)
        write_document(path, json.dumps(document, allow_nan=False).encode("ascii"), FORMAT_NAME)

    @classmethod
    def load(cls, path: PathLike) -> "AdaptiveTest":
        """Resumes a saved test. The calibration's file is not needed."""
        document, test = read_document(path, FORMAT_NAME, FORMAT), cls.__new__(cls)
        try:
            shared, scoring = shared_from_document(document["calibration"]), document["scoring"]
            history = [
                Answer(name, typed, _checked_score(score)) for name, typed, score in document["history"]
            ]
            test._start(shared, Scoring.of(scoring["spoken"], scoring), history, **document["settings"])
        except (KeyError, TypeError, ValueError, AttributeError, IndexError, McGurkError) as error:
            raise DataError(f"'{path}' is damaged ({type(error).__name__}: {error}).") from error
        return test

    def __repr__(self) -> str:
        state = f"finished: {self.stop_reason}" if self.finished else f"up to {self._budget:,} trials"
        return f"Adaptive test ({state})\n{self.estimate}"


def _checked_score(value: object) -> float | None:
    if value is None or value is pd.NA or (isinstance(value, Real) and np.isnan(float(value))):
        return None
    if not isinstance(value, Real | np.bool_) or not 0 <= float(value) <= 1:
        raise OptionError(
            f"An answer is typed text, True or False, or a fused share from 0 to 1, not {value!r}.", "fused"
        )
    return float(value)


def _require_same_test(path: Path, document: dict[str, Any]) -> None:
    """A script that forgets to change the file's name must not cost the previous person's answers."""
    try:
        earlier = read_document(path, FORMAT_NAME, FORMAT)
        answers, participant = list(earlier["history"]), earlier["settings"]["participant"]
    except (DataError, KeyError, TypeError):
        return  # `write_document` guards files of other kinds
    same_person = participant == document["settings"]["participant"]
    if answers and not (same_person and answers == document["history"][: len(answers)]):
        raise OutputError(
            f"'{path}' holds the answers of another test, so it is left as it is. Choose another name, or resume "
            "that test with AdaptiveTest.load."
        )

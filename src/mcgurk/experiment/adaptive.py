"""A short test of one person, which picks each stimulus from the answers so far."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from math import exp
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec import structs

from mcgurk.experiment.adaptive_format import (
    ADAPTIVE_TEST,
    AdaptiveDocument,
    AdaptiveSettings,
    AnsweredTrial,
    SavedMarking,
)
from mcgurk.experiment.marking import GivenSyllables, Marking, spoken_in
from mcgurk.model.belief import Belief
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.saved.documents import damage_reported, require
from mcgurk.model.saved.saved_parameters import ParameterVector
from mcgurk.model.shared import Shared
from mcgurk.planning.sources import opened
from mcgurk.planning.study import named
from mcgurk.scoring.sounds import sound_key
from mcgurk.support.errors import DataError, OptionError, OutputError, require_between, require_count
from mcgurk.support.output import PathLike, write_file
from mcgurk.support.results import Block, Result
from mcgurk.support.version import VERSION

USUAL_TRIALS = 28
PAPER_TRIALS = 140
MAX_TRIALS = 10_000
# Skipped trials spend no budget, so without this a test of someone who has left would never end.
MOST_SKIPPED = 10
_FORMATS = {1: AdaptiveDocument}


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
    """Measures one person's threshold, choosing each stimulus from their answers so far.

    Parameters
    ----------
    calibration : HierarchicalFit or path
        A hierarchical fit, or its file. It gives the stimuli, the scale and how typed answers are scored.
    trials : int, optional
        The test is finished after this many scored trials: by default 28, or 140 with a `precision`.
    precision : float, optional
        It is also finished once the threshold's 95% interval is within ± this.
    stimuli : iterable of str, optional
        The only ones to choose from.
    participant : str, optional
        The id for `history` and the saved file.
    syllables : pair of str, or mapping, optional
        The auditory and visual syllable of the stimuli that lack them, or such a pair for each stimulus.
    rule : str, optional
        A scoring rule, in place of the calibration's.
    answers : mapping, optional
        The meaning of each typed answer, such as ``{"1": "ba"}``, in place of the calibration's.

    Attributes
    ----------
    estimate : AdaptiveEstimate
        trials, threshold and noise, the two with _low and _high, and precision.
    finished : bool
        Whether there is a `stop_reason`.
    stop_reason : {"precision", "budget", "unanswered"} or None
        "unanswered" means ten skipped trials in a row.
    history : DataFrame
        participant, stimulus, response (if typed), fused (empty if skipped). `read` takes it, and uses the scores.

    Examples
    --------
    >>> test = mcgurk.AdaptiveTest(mcgurk.fit(mcgurk.example_data()), trials=10)
    >>> while not test.finished:
    ...     score = test.record(test.next_stimulus(), "da")
    >>> test.estimate.trials
    10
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
        self._start(fit.shared, Marking.of(spoken, options), [], trials, precision, stimuli, participant)

    def _start(
        self,
        shared: Shared,
        marking: Marking,
        history: list[AnsweredTrial],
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
        self._population = shared.population()
        self._marking = marking
        self._history = history
        self._position = {name: index for index, name in enumerate(shared.stimuli)}
        self._stimuli = list(
            named(self._population, shared.stimuli if stimuli is None else stimuli, "stimuli")
        )
        self._choices = np.array([self._position[name] for name in self._stimuli])
        self._budget = int(trials)
        self._precision = None if precision is None else float(precision)
        self._participant = None if participant is None else str(participant)
        # One throwaway trial loads all that the loop needs.
        marking.warm_up()
        self._believe(shared, [AnsweredTrial(self._stimuli[0], None, 1.0)]).gains(self._choices)
        self._belief = self._believe(shared, history)

    def _believe(self, shared: Shared, history: list[AnsweredTrial]) -> Belief:
        fused, trials = np.zeros((2, len(shared.stimuli)))
        for stimulus, _, score in history:
            if score is not None:
                fused[self._position[stimulus]] += score
                trials[self._position[stimulus]] += 1
        return Belief.after(shared, fused, trials)

    def next_stimulus(self) -> str:
        """Chooses the stimulus that is expected to narrow the threshold most, other than the last one shown.

        Returns
        -------
        str
            Its name. A finished test may go on, so there is always one.

        Examples
        --------
        >>> stimulus = mcgurk.AdaptiveTest(mcgurk.fit(mcgurk.example_data())).next_stimulus()
        """
        gains = self._belief.gains(self._choices)
        if self._history:
            gains[self._choices == self._position[self._history[-1].stimulus]] = -np.inf
        return self._stimuli[int(gains.argmax())]

    def record(self, stimulus: str, fused: bool | float | str | None) -> float | None:
        """Takes an answer, and updates the estimate.

        Parameters
        ----------
        stimulus : str
            Any stimulus of the calibration.
        fused : bool, float, str or None
            The answer as it was typed, True or False, or a score from 0 to 1. Where answers are numbered, as by
            ``answers={0: "ba", 1: "ga", 2: "da"}``, a whole number is that answer and not a score.

        Returns
        -------
        float or None
            The score. It is None for an empty answer or one that is no syllable, which does not count as a trial.

        Examples
        --------
        >>> test = mcgurk.AdaptiveTest(mcgurk.fit(mcgurk.example_data()))
        >>> test.record(test.next_stimulus(), "da")
        1.0
        """
        (stimulus,) = named(self._population, [stimulus], "stimulus")
        if isinstance(fused, Real) and not isinstance(fused, bool) and fused % 1 == 0:
            fused = self._marking.button(int(fused)) or fused
        if isinstance(fused, str):
            answer = AnsweredTrial(stimulus, str(fused), self._marking.score(stimulus, fused))
        else:
            answer = AnsweredTrial(stimulus, None, _checked_score(fused))
        if answer.fused is not None:
            self._belief = self._believe(self._belief.shared, [*self._history, answer])
        self._history.append(answer)
        return answer.fused

    @property
    def estimate(self) -> AdaptiveEstimate:
        return _estimate_of(self._belief)

    def corrected_estimate(self, sounds_alone: Iterable[tuple[str, str]]) -> AdaptiveEstimate:
        """Gives the estimate, allowing for how often this person gives a fusion answer without the face.

        Parameters
        ----------
        sounds_alone : iterable of pairs
            For each auditory-only trial, the stimulus whose sound was played, and the typed answer.

        Returns
        -------
        AdaptiveEstimate

        Examples
        --------
        >>> test = mcgurk.AdaptiveTest(mcgurk.fit(mcgurk.example_data()))
        >>> score = test.record(stimulus := test.next_stimulus(), "da")
        >>> test.corrected_estimate([(stimulus, "da"), (stimulus, "ba")]).threshold < test.estimate.threshold
        True
        """
        sounds = {name: sound_key(spoken.auditory) for name, spoken in self._marking.spoken.items()}
        scores = defaultdict(list)
        for given, answer in sounds_alone:
            (stimulus,) = named(self._population, [given], "sounds_alone")
            if (score := self._marking.score(stimulus, answer)) is not None:
                scores[sounds.get(stimulus)].append(score)
        belief = self._belief
        misheard = np.array([np.mean(scores.get(sounds.get(name), 0.0)) for name in belief.shared.stimuli])
        if not misheard.any():
            return self.estimate
        return _estimate_of(Belief.after(belief.shared, belief.fused, belief.trials, misheard))

    @property
    def stop_reason(self) -> str | None:
        """Why the test is finished: "precision", "budget", or "unanswered" (ten skipped trials in a row)."""
        trials = self._belief.trials.sum()
        latest = self._history[-MOST_SKIPPED:]
        if self._precision is not None and trials and self.estimate.precision <= self._precision:
            return "precision"
        if trials >= self._budget:
            return "budget"
        return "unanswered" if sum(answer.fused is None for answer in latest) == MOST_SKIPPED else None

    @property
    def finished(self) -> bool:
        return self.stop_reason is not None

    @property
    def history(self) -> pd.DataFrame:
        """participant, stimulus, response (if typed), fused (empty if skipped): a row for each answer."""
        table = pd.DataFrame(self._history, columns=list(AnsweredTrial._fields)).astype({"fused": float})
        table.insert(0, "participant", self._participant or "1")
        return table

    def save(self, path: PathLike) -> None:
        """Writes the test so far as versioned JSON, atomically.

        Parameters
        ----------
        path : str or path
            It may replace an earlier state of this test, but no other file.

        Raises
        ------
        OutputError
            If some other file has that name, or it cannot be written.

        Examples
        --------
        >>> mcgurk.AdaptiveTest(mcgurk.fit(mcgurk.example_data()), participant="p1").save("p1.json")
        """
        document = AdaptiveDocument(
            format=ADAPTIVE_TEST.name,
            format_version=ADAPTIVE_TEST.newest,
            package_version=VERSION,
            settings=AdaptiveSettings(self._budget, self._precision, tuple(self._stimuli), self._participant),
            calibration=ParameterVector.of(self._belief.shared),
            scoring=SavedMarking(**asdict(self._marking)),
            history=self._history,
        )
        _require_same_test(Path(path), document)
        write_file(Path(path), document.json())

    @classmethod
    def load(cls, path: PathLike) -> "AdaptiveTest":
        """Resumes a saved test. The calibration's file is not needed.

        Parameters
        ----------
        path : str or path
            A file that `save` wrote.

        Returns
        -------
        AdaptiveTest

        Raises
        ------
        DataError
            If the file is not a saved test, is damaged, or comes from a newer release.

        Examples
        --------
        >>> mcgurk.AdaptiveTest(mcgurk.fit(mcgurk.example_data()), participant="p1").save("p1.json")
        >>> mcgurk.AdaptiveTest.load("p1.json").finished
        False
        """
        document = ADAPTIVE_TEST.read(path, _FORMATS)
        test = cls.__new__(cls)
        with damage_reported(path):
            shared = document.calibration.shared()
            answered = {trial.stimulus for trial in document.history}
            require(answered <= set(shared.stimuli), "'history' has a stimulus that the calibration lacks")
            marking = Marking.of(document.scoring.spoken, structs.asdict(document.scoring))
            test._start(shared, marking, document.history, **structs.asdict(document.settings))
        return test

    def __repr__(self) -> str:
        state = f"finished: {self.stop_reason}" if self.finished else f"up to {self._budget:,} trials"
        return f"Adaptive test ({state})\n{self.estimate}"


def _estimate_of(belief: Belief) -> AdaptiveEstimate:
    threshold, log_noise = belief.summaries
    return AdaptiveEstimate(
        int(belief.trials.sum()),
        *(float(value[0]) for value in (threshold.mean, threshold.low, threshold.high)),
        *(exp(value[0]) for value in (log_noise.mean, log_noise.low, log_noise.high)),
    )


def _checked_score(value: object) -> float | None:
    if value is None or value is pd.NA or (isinstance(value, Real) and np.isnan(float(value))):
        return None
    if not isinstance(value, Real | np.bool_) or not 0 <= float(value) <= 1:
        raise OptionError(
            f"An answer is typed text, True or False, or a fused share from 0 to 1, not {value!r}.", "fused"
        )
    return float(value)


def _require_same_test(path: Path, document: AdaptiveDocument) -> None:
    """A script that forgets to change the file's name must not cost the previous person's answers."""
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        earlier = ADAPTIVE_TEST.read(path, _FORMATS)
    except DataError as error:
        raise OutputError(
            f"'{path}' exists and is not an adaptive test that this release can read, so it is left as it is. Choose "
            "another name."
        ) from error
    same_person = earlier.settings.participant == document.settings.participant
    if earlier.history and not (same_person and earlier.history == document.history[: len(earlier.history)]):
        raise OutputError(
            f"'{path}' holds the answers of another test, so it is left as it is. Choose another name, or resume "
            "that test with AdaptiveTest.load."
        )

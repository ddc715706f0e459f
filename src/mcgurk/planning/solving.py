"""The people, or the effect, that give a wanted power.

A test's z-score grows about in proportion to the effect and to the root of the number of people. So small pilots
find the neighbourhood, a larger one the answer, and new studies then measure the power there.
"""

from dataclasses import dataclass, replace
from math import ceil, inf, sqrt
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mcgurk.data.dataset import MAX_CELLS
from mcgurk.data.variables import FEWEST_IN_GROUP
from mcgurk.model.equation import normal_density
from mcgurk.planning import effect_sizes as effects
from mcgurk.planning.replicates import HIERARCHICAL, RAW_RATE, Runner, share_error
from mcgurk.planning.study import Study
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError

_MOST_PEOPLE = {HIERARCHICAL: 2_000, RAW_RATE: 20_000}
_PILOT_STUDIES = {HIERARCHICAL: 32, RAW_RATE: 200}
_PILOT_PEOPLE = 100
_MOST_PILOTS, _MOST_CONFIRMATIONS = 8, 4
_PILOT_STREAM = 10  # apart from those of the confirming runs


class Solution(NamedTuple):
    study: Study
    outcomes: pd.DataFrame
    error: float  # Monte Carlo error, in people or in the effect's unit
    notes: tuple[str, ...]


def fewest_people(predictor: str | None, share: float) -> int:
    return ceil(FEWEST_IN_GROUP / (min(share, 1 - share) if predictor == "group" else 0.5) - 1e-9)


def most_people(study: Study, test: str) -> int:
    return min(_MOST_PEOPLE[test], MAX_CELLS // len(study.repetitions))


def usual_studies(study: Study, test: str) -> int:
    """Fewer for large studies, so that an answer takes about as long."""
    least, most, people_in_all = (200, 1000, 80_000) if test == HIERARCHICAL else (500, 2000, 1_500_000)
    return min(max(round(people_in_all // study.people, -2), least), most)


@dataclass(frozen=True)
class Search:
    """Over a size to which the z-score is proportional: the root of `people`, or the effect's shift."""

    study: Study
    runner: Runner
    unknown: str  # "people" or "effect"
    power: float
    studies: int | None
    sign: int = 1

    def solve(self) -> Solution:
        size = self._by_pilots(self._first_guess())
        pilot = self.runner.run(
            self._at(size), ceil(self._studies(size) / 2), "Narrowing down", _PILOT_STREAM
        )
        size = self._moved(size, pilot)
        for stream in range(_MOST_CONFIRMATIONS):
            study, count, tried = self._at(size), self._studies(size), size
            outcomes = self.runner.run(study, count, "Confirming", stream=stream)
            reached = float(np.mean(self._own(outcomes)["p_value"] < self.runner.level))
            on_target = abs(reached - self.power) < 2.5 * share_error(self.power, count)
            if on_target:
                break
            size = self._moved(size, outcomes, reached)
            if reached < self.power:
                size = max(size, self._next_up(tried))
            elif self._at(size) == study:
                break
        if on_target:
            return Solution(study, outcomes, self._error(tried, outcomes, stream), ())
        if reached < self.power:
            raise NotEstimableError(
                f"No {'number of people' if self.unknown == 'people' else 'effect'} was found that gives "
                f"{self._wanted}: it levels off, and was {reached:.0%} with {study.describe()} and "
                f"{effects.describe_effect(study, self.runner.parameter)}. Plan for more people, stimuli or trials, "
                "or ask for less power.",
                "power",
            )
        note = (
            f"This study has more power than was asked for, {reached:.0%}: in small studies power moves in steps, "
            "and groups cannot be smaller than three. Go by the power in the table."
        )
        return Solution(study, outcomes, self._error(tried, outcomes, stream), (note,))

    @property
    def _wanted(self) -> str:
        return f"a power of {100 * self.power:g}% with the {self.runner.test} test"

    @property
    def _limits(self) -> tuple[float, float]:
        if self.unknown == "effect":
            return 1e-6, effects.largest_shift(self.study, self.runner.parameter)
        fewest = fewest_people(self.study.predictor, self.study.share)
        return sqrt(fewest), sqrt(most_people(self.study, self.runner.test))

    @property
    def _step(self) -> int:
        """Equal groups grow in pairs."""
        return 2 if self.study.predictor == "group" and self.study.share == 0.5 else 1

    def _at(self, size: float) -> Study:
        if self.unknown == "effect":
            return effects.with_shift(self.study, self.runner.parameter, self.sign * size)
        people = self._step * ceil(size**2 / self._step - 1e-6)
        return replace(self.study, people=min(people, most_people(self.study, self.runner.test)))

    def _next_up(self, size: float) -> float:
        return sqrt(self._at(size).people + self._step) if self.unknown == "people" else size

    def _studies(self, size: float) -> int:
        return self.studies or usual_studies(self._at(size), self.runner.test)

    def _needed(self, spread: float = 1.0) -> float:
        """The mean z-score that gives the power."""
        return max(float(ndtri(1 - self.runner.level / 2) + spread * ndtri(self.power)), 0.1)

    def _first_guess(self) -> float:
        """From a test of people's true values, which no real test beats."""
        study, parameter, (least, most) = self.study, self.runner.parameter, self._limits
        predictor_sd = sqrt(study.share * (1 - study.share)) if study.predictor == "group" else 1.0
        product = self._needed() * effects.spread_of(study, parameter) / predictor_sd  # shift × √people
        if self.unknown == "effect":
            return min(max(product / sqrt(study.people), most / 500), most)
        shift = effects.shift_of(study, parameter)
        size = product / abs(shift)
        if size > most:
            self._refuse()
        if size**2 > _PILOT_PEOPLE >= least**2:
            # A small study of a larger effect tells as much as a large one, and sooner.
            small = effects.with_shift(study, parameter, shift * size / sqrt(_PILOT_PEOPLE))
            size *= self._ratio(self._pilot(replace(small, people=_PILOT_PEOPLE), 0))
            if size > 1.2 * most:
                self._refuse()
        return min(max(size, least), most)

    def _by_pilots(self, size: float) -> float:
        for attempt in range(1, _MOST_PILOTS + 1):
            before, size = size, self._moved(size, self._pilot(self._at(size), attempt))
            if 0.8 < size / before < 1.25:
                break
        return size

    def _pilot(self, study: Study, attempt: int) -> pd.DataFrame:
        return self.runner.run(study, _PILOT_STUDIES[self.runner.test], "Pilot", _PILOT_STREAM + 1 + attempt)

    def _own(self, outcomes: pd.DataFrame) -> pd.DataFrame:
        return outcomes[outcomes["test"] == self.runner.test]

    def _scores(self, outcomes: pd.DataFrame) -> Array:
        """The z-score of each study's p-value, with the sign of its estimate; 0 where there is none."""
        own = self._own(outcomes)
        return np.nan_to_num(-np.sign(own["estimate"]) * ndtri(np.maximum(own["p_value"] / 2, 1e-300)))

    def _ratio(self, outcomes: pd.DataFrame) -> float:
        """By how much the size falls short."""
        z = self._scores(outcomes)
        return self._needed(float(z.std(ddof=1))) / abs(z.mean()) if z.mean() else inf

    def _moved(self, size: float, outcomes: pd.DataFrame, reached: float | None = None) -> float:
        """With `reached`, by the share of significant studies, since the z-scores have misled."""
        (least, most), ratio = self._limits, self._ratio(outcomes)
        if reached is not None:
            seen = ndtri(1 - self.runner.level / 2) + ndtri(np.clip(reached, 0.001, 0.999))
            ratio = self._needed() / max(float(seen), 0.1)
        if self.unknown == "people":
            size = sqrt(self._at(size).people)
        if size >= most * (1 - 1e-9) and ratio > 1:
            self._refuse()
        return min(max(size * min(max(ratio, 1 / 3), 3), least), most)

    def _error(self, size: float, outcomes: pd.DataFrame, stream: int) -> float:
        """The error of the measured power, over how steeply power rises with the size."""
        z = self._scores(outcomes)
        z_error = (
            z.std(ddof=1) * share_error(self.power, len(z)) / normal_density(ndtri(np.array(self.power)))
        )
        if self.unknown == "people":
            return float(2 * size**2 * z_error / max(abs(z.mean()), z_error, 1e-9))
        # Large effects saturate, so the slope is measured: on the same simulated people, with a smaller effect.
        count = min(len(z), _PILOT_STUDIES[self.runner.test])
        smaller = self._scores(self.runner.run(self._at(0.8 * size), count, "Measuring the error", stream))
        slope = abs(z[:count].mean() - smaller.mean()) / 0.2
        low, high = (
            effects.effect_of(
                self._at(size * (1 + side * z_error / max(slope, z_error, 1e-9))), self.runner.parameter
            )
            for side in (-1, 1)
        )
        return abs(high - low) / 2

    def _refuse(self) -> NoReturn:
        if self.unknown == "effect":
            raise NotEstimableError(
                f"No effect on {self.runner.parameter}, however large, gives {self._wanted} in a study of "
                f"{self.study.describe()}. Plan for more people, stimuli or trials, or ask for less power.",
                "people",
            )
        raise NotEstimableError(
            f"This effect is out of reach: {self._wanted} takes more than "
            f"{most_people(self.study, self.runner.test):,} people, the most that are simulated. Plan for a larger "
            "effect, or for more stimuli or trials.",
            "effect",
        )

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

from mcgurk.analysis.groups import FEWEST_IN_GROUP
from mcgurk.dataset import MAX_CELLS
from mcgurk.errors import NotEstimableError
from mcgurk.model import Array, normal_density
from mcgurk.planning import effects
from mcgurk.planning.replicates import HIERARCHICAL, RAW_RATE, Runner, share_error
from mcgurk.planning.study import Study

_MOST_PEOPLE = {HIERARCHICAL: 2_000, RAW_RATE: 20_000}
_PILOT_STUDIES = {HIERARCHICAL: 32, RAW_RATE: 200}
_PILOT_PEOPLE = 100
_MOST_PILOTS, _MOST_CONFIRMATIONS = 8, 3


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
        pilot = self.runner.run(self._at(size), ceil(self._studies(size) / 2), "Narrowing down", stream=1)
        size = self._moved(size, pilot)
        for attempt in range(_MOST_CONFIRMATIONS):
            study, count = self._at(size), self._studies(size)
            outcomes = self.runner.run(study, count, "Confirming", stream=attempt and 1 + attempt)
            reached = float(np.mean(self._own(outcomes)["p_value"] < self.runner.level))
            error = share_error(self.power, count)
            if abs(reached - self.power) < 2.5 * error:
                return Solution(study, outcomes, self._error(size, error), ())
            better = self._moved(size, outcomes, reached)
            if reached > self.power and self._at(better).people == study.people and self.unknown == "people":
                break
            size = better if reached > self.power else max(better, self._next_up(size))
        note = (
            f"The search for a power of {self.power:.0%} ended at {reached:.0%}: in small studies power moves in "
            "steps, and near a test's limits it hardly moves. Go by the power in the table."
        )
        return Solution(study, outcomes, self._error(size, error), (note,))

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
        return self.runner.run(study, _PILOT_STUDIES[self.runner.test], "Pilot", stream=10 + attempt)

    def _own(self, outcomes: pd.DataFrame) -> pd.DataFrame:
        return outcomes[outcomes["test"] == self.runner.test]

    def _ratio(self, outcomes: pd.DataFrame) -> float:
        """By how much the size falls short."""
        own = self._own(outcomes)
        z: Array = np.nan_to_num(-np.sign(own["estimate"]) * ndtri(np.maximum(own["p_value"] / 2, 1e-300)))
        spread = float(z.std(ddof=1)) if len(z) >= 100 else 1.0
        return self._needed(spread) / abs(z.mean()) if z.mean() else inf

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

    def _error(self, size: float, power_error: float) -> float:
        relative = power_error / float(normal_density(ndtri(np.array(self.power)))) / self._needed()
        if self.unknown == "people":
            return 2 * relative * size**2
        low, high = (
            effects.effect_of(self._at(size * (1 + side * relative)), self.runner.parameter)
            for side in (-1, 1)
        )
        return abs(high - low) / 2

    def _refuse(self) -> NoReturn:
        wanted = f"a power of {100 * self.power:g}% with the {self.runner.test} test"
        if self.unknown == "effect":
            raise NotEstimableError(
                f"No effect on {self.runner.parameter}, however large, gives {wanted} in a study of "
                f"{self.study.describe()}. Plan for more people, stimuli or trials, or ask for less power.",
                "people",
            )
        raise NotEstimableError(
            f"This effect is out of reach: {wanted} takes more than "
            f"{most_people(self.study, self.runner.test):,} people, the most that are simulated. Plan for a larger "
            "effect, or for more stimuli or trials.",
            "effect",
        )

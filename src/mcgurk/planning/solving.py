"""The people, or the effect, that give a wanted power.

The search is over a size s: the root of the number of people, or the effect's shift. Each simulated study's p-value
is put as a z-score, with the sign of its estimate. Over studies these are about normal, with a mean in proportion
to the size, so at the two-sided level α

    power = Φ((mean z − z_α) / SD z),    where z_α = Φ⁻¹(1 − α / 2).

Studies of one size therefore tell the size that is needed:

    s′ = s × (z_α + SD z × Φ⁻¹(wanted power)) / mean z

That holds only roughly, since large effects saturate, so it is applied in steps:

1. A first guess comes from a test of people's true values.
2. Small pilots move the size until it settles, and a larger one narrows it down.
3. New studies measure the power there. If it misses, they move the size by that power and are drawn afresh.

An increase and a decrease are sought apart, since a floor or ceiling of fusion makes one harder to find.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, inf, sqrt
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mcgurk.data.variables import FEWEST_IN_GROUP
from mcgurk.model.equation import normal_density
from mcgurk.planning import effect_sizes as effects
from mcgurk.planning.replicates import (
    HIERARCHICAL,
    RAW_RATE,
    Runner,
    fewest_people,
    most_people,
    share_error,
    usual_studies,
)
from mcgurk.planning.study import EQUAL_SHARE, Study
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import CAUTION, Note, note

_PILOT_STUDIES = {HIERARCHICAL: 32, RAW_RATE: 200}
# Where more people than this are needed, the first pilot has this many, and a larger effect.
_PILOT_PEOPLE = 100
# That pilot is rough, so it must overshoot the most people that are simulated by this factor to end the search.
_CLEARLY_BEYOND = 1.2
_MOST_PILOTS = 8
_MOST_CONFIRMATIONS = 4
# The pilots' random numbers start at this stream, apart from those of the confirming runs.
_PILOT_STREAM = 10
# One move changes the size by at most the first factor. The pilots end with a move by less than the second.
_LARGEST_MOVE = 3
_SETTLED_MOVE = 1.25
# A measured power is on target within this many Monte Carlo errors.
_TOLERATED_ERRORS = 2.5
# The least shift that is tried; and the least first guess, as a share of the largest shift.
_LEAST_SHIFT = 1e-6
_LEAST_FIRST_GUESS = 1 / 500
# The slope of mean z is measured by taking this share off the effect.
_SLOPE_STEP = 0.2
# Limits that keep z-scores and their ratios finite.
_POWER_LIMITS = (0.001, 0.999)
_LEAST_MEAN_Z = 0.1
_LEAST_P = 1e-300
_ROUNDING = 1e-9

INCREASE, DECREASE = "increase", "decrease"
_SIGNS = {INCREASE: 1, DECREASE: -1}


class Solution(NamedTuple):
    study: Study
    outcomes: pd.DataFrame
    error: float  # Monte Carlo error, in people or in the effect's unit
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Search:
    study: Study
    runner: Runner
    unknown: str  # "people" or "effect"
    power: float
    studies: int | None
    direction: str = INCREASE  # of an effect that is sought

    def solve(self) -> Solution:
        return self._confirmed(self._by_pilots(self._first_guess()))

    def solve_each(self, directions: Sequence[str]) -> dict[str, Solution | None]:
        """None for a direction in which no effect gives the power. It is an error if that is so in all."""
        found: dict[str, Solution | None] = dict.fromkeys(directions)
        for direction in directions:
            try:
                found[direction] = replace(self, direction=direction).solve()
            except NotEstimableError:
                if len(directions) == 1:
                    raise
        if not any(found.values()):
            self._refuse_effects(" or ".join(directions))
        return found

    def _first_guess(self) -> float:
        """From mean z = shift × √people / SD, for a test of people's true values, which no real test beats."""
        study, parameter = self.study, self.runner.parameter
        least, most = self._limits
        shift_by_root_people = self._needed_z() * _sd_of_true_contrast(study, parameter)
        if self.unknown == "effect":
            return min(max(shift_by_root_people / sqrt(study.people), _LEAST_FIRST_GUESS * most), most)
        shift = effects.shift_of(study, parameter)
        size = shift_by_root_people / abs(shift)
        if size > most:
            self._refuse()
        if size**2 > _PILOT_PEOPLE >= least**2:
            # A small study of a larger effect tells as much as a large one, and sooner.
            small = effects.with_shift(study, parameter, shift * size / sqrt(_PILOT_PEOPLE))
            size *= self._shortfall(self._pilot(replace(small, people=_PILOT_PEOPLE), 0))
            if size > _CLEARLY_BEYOND * most:
                self._refuse()
        return min(max(size, least), most)

    def _by_pilots(self, size: float) -> float:
        for attempt in range(1, _MOST_PILOTS + 1):
            before = size
            size = self._moved(size, self._shortfall(self._pilot(self._at(size), attempt)))
            if 1 / _SETTLED_MOVE < size / before < _SETTLED_MOVE:
                break
        larger = self.runner.run(
            self._at(size), ceil(self._studies(size) / 2), "Narrowing down", _PILOT_STREAM
        )
        return self._moved(size, self._shortfall(larger))

    def _confirmed(self, size: float) -> Solution:
        for stream in range(_MOST_CONFIRMATIONS):
            tried = size
            study = self._at(tried)
            count = self._studies(tried)
            outcomes = self.runner.run(study, count, "Confirming", stream)
            reached = float(np.mean(self._own(outcomes)["p_value"] < self.runner.level))
            if abs(reached - self.power) < _TOLERATED_ERRORS * share_error(self.power, count):
                return Solution(study, outcomes, self._error(tried, outcomes, stream))
            # The z-scores have misled, so the move goes by the mean z that this power implies.
            implied_z = self._mean_z_for(float(np.clip(reached, *_POWER_LIMITS)))
            size = self._moved(tried, self._needed_z() / implied_z)
            if reached < self.power:
                size = max(size, self._next_up(tried))
            elif self._at(size) == study:
                break
        if reached < self.power:
            raise NotEstimableError(
                f"No {'number of people' if self.unknown == 'people' else self.direction} was found that gives "
                f"{self._wanted}: it levels off, and was {reached:.0%} with {study.describe()} and "
                f"{effects.describe_effect(study, self.runner.parameter)}. Plan for more people, stimuli or trials, "
                "or ask for less power.",
                "power",
            )
        caution = more_power_than_asked(reached, None if self.unknown == "people" else self.direction)
        return Solution(study, outcomes, self._error(tried, outcomes, stream), (caution,))

    @property
    def _limits(self) -> tuple[float, float]:
        if self.unknown == "effect":
            return _LEAST_SHIFT, effects.largest_shift(self.study, self.runner.parameter)
        return sqrt(fewest_people(self.study)), sqrt(most_people(self.study, self.runner.test))

    @property
    def _step(self) -> int:
        """Equal groups grow by a person each."""
        return self.study.factors.groups if self.study.share == EQUAL_SHARE else 1

    def _at(self, size: float) -> Study:
        if self.unknown == "effect":
            return effects.with_shift(self.study, self.runner.parameter, _SIGNS[self.direction] * size)
        people = self._step * ceil(size**2 / self._step - _ROUNDING)
        return replace(self.study, people=min(people, most_people(self.study, self.runner.test)))

    def _next_up(self, size: float) -> float:
        return sqrt(self._at(size).people + self._step) if self.unknown == "people" else size

    def _moved(self, size: float, factor: float) -> float:
        least, most = self._limits
        if self.unknown == "people":
            size = sqrt(self._at(size).people)
        if size >= most * (1 - _ROUNDING) and factor > 1:
            self._refuse()
        return float(np.clip(size * np.clip(factor, 1 / _LARGEST_MOVE, _LARGEST_MOVE), least, most))

    def _studies(self, size: float) -> int:
        return self.studies or usual_studies(self._at(size), self.runner.test)

    def _pilot(self, study: Study, attempt: int) -> pd.DataFrame:
        return self.runner.run(study, _PILOT_STUDIES[self.runner.test], "Pilot", _PILOT_STREAM + 1 + attempt)

    def _own(self, outcomes: pd.DataFrame) -> pd.DataFrame:
        return outcomes[outcomes["test"] == self.runner.test]

    def _z_scores(self, outcomes: pd.DataFrame) -> Array:
        """They are 0 for studies that could not be tested."""
        own = self._own(outcomes)
        return np.nan_to_num(-np.sign(own["estimate"]) * ndtri(np.maximum(own["p_value"] / 2, _LEAST_P)))

    def _mean_z_for(self, power: float, sd: float = 1.0) -> float:
        return max(float(ndtri(1 - self.runner.level / 2) + sd * ndtri(power)), _LEAST_MEAN_Z)

    def _needed_z(self, sd: float = 1.0) -> float:
        return self._mean_z_for(self.power, sd)

    def _shortfall(self, outcomes: pd.DataFrame) -> float:
        """s′ / s."""
        z = self._z_scores(outcomes)
        return self._needed_z(float(z.std(ddof=1))) / abs(z.mean()) if z.mean() else inf

    def _error(self, size: float, outcomes: pd.DataFrame, stream: int) -> float:
        """The Monte Carlo error of the answer, from that of the power:

        error of mean z = SD z × error of the power / φ(Φ⁻¹(power))
        error of s / s  = error of mean z / (s × the slope of mean z)
        """
        z = self._z_scores(outcomes)
        z_error = float(
            z.std(ddof=1) * share_error(self.power, len(z)) / normal_density(ndtri(np.array(self.power)))
        )
        if self.unknown == "people":
            # Here s × the slope is mean z itself; and people are s², so their relative error is twice that of s.
            return float(2 * size**2 * z_error / max(abs(z.mean()), z_error, _ROUNDING))
        # Large effects saturate, so the slope is measured: on the same simulated people, with a smaller effect.
        count = min(len(z), _PILOT_STUDIES[self.runner.test])
        smaller = self.runner.run(self._at((1 - _SLOPE_STEP) * size), count, "Measuring the error", stream)
        slope = abs(z[:count].mean() - self._z_scores(smaller).mean()) / _SLOPE_STEP
        relative = z_error / max(slope, z_error, _ROUNDING)
        low, high = (
            effects.effect_of(self._at(size * factor), self.runner.parameter)
            for factor in (1 - relative, 1 + relative)
        )
        return abs(high - low) / 2

    @property
    def _wanted(self) -> str:
        return f"a power of {100 * self.power:g}% with the {self.runner.test} test"

    def _refuse_effects(self, which: str) -> NoReturn:
        raise NotEstimableError(
            f"No {which} in {self.runner.parameter}, however large, was found to give {self._wanted} in a study of "
            f"{self.study.describe()}. Plan for more people, stimuli or trials, or ask for less power.",
            "people",
        )

    def _refuse(self) -> NoReturn:
        if self.unknown == "effect":
            self._refuse_effects(self.direction)
        raise NotEstimableError(
            f"This effect is out of reach: {self._wanted} takes more than "
            f"{most_people(self.study, self.runner.test):,} people, the most that are simulated. Plan for a larger "
            "effect, or for more stimuli or trials.",
            "effect",
        )


def _sd_of_true_contrast(study: Study, parameter: str) -> float:
    """The standard error × √people of the term's effect, if everyone's true values were known.

    With w a group's weights on its conditions, and r the correlation between conditions, its square is

        SD² × Σ_groups (r (Σ w)² + (1 − r) Σ w²) / the share of all people who are in that group and stay.
    """
    factors, r = study.factors, study.stability
    weights = factors.effect_weights.reshape(factors.groups, factors.conditions)
    variances = r * weights.sum(axis=1) ** 2 + (1 - r) * (weights**2).sum(axis=1)
    shares = np.array([1 - study.share, study.share]) if factors.groups == 2 else 1 / factors.groups
    return effects.spread_of(study, parameter) * sqrt((variances / shares).sum() / (1 - study.dropout))


@note(CAUTION)
def more_power_than_asked(reached: float, direction: str | None) -> str:
    """`direction` is that of an effect that was sought, and None where people were."""
    if direction:
        return (
            f"The {direction} that was found has more power than was asked for, {reached:.0%}: the search came no "
            "closer, so a smaller one may do."
        )
    return (
        f"This study has more power than was asked for, {reached:.0%}: in small studies power moves in steps, and "
        f"groups cannot be smaller than {FEWEST_IN_GROUP}. Go by the power in the table."
    )

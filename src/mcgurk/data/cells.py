"""The table behind a Dataset: a row for each person, stimulus and combination of conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import DataError

ANSWERS = ("auditory", "fusion", "visual", "other")


@dataclass(frozen=True)
class Cells:
    """Each array has an entry for each cell that has answers.

    person, stimulus   positions among the Dataset's ids
    level              cells × conditions: positions among each condition's levels
    rate               the share of the trials that the scoring rule counts as fused
    trials             None when the input had only proportions
    answers            cells × `ANSWERS`: counts; None when the input told only fused from not fused
    misheard           the rate of fusion answers to the sound alone, where it is given and not to be estimated
    """

    person: Indices
    stimulus: Indices
    level: Indices
    rate: Array
    trials: Array | None = None
    answers: Array | None = None
    misheard: Array | None = None

    def __post_init__(self) -> None:
        for array in self._arrays():
            if array is not None:
                array.flags.writeable = False

    @classmethod
    def of_arrays(cls, rates: Array, trials: Array | None, answers: Array | None = None) -> "Cells":
        """From people × stimuli arrays, with a further axis for each condition. A NaN rate is no cell."""
        seen = ~np.isnan(rates)
        person, stimulus, *levels = np.nonzero(seen)
        return cls(
            person,
            stimulus,
            np.array(levels, np.intp).reshape(len(levels), len(person)).T,
            rates[seen],
            None if trials is None else trials[seen],
            None if answers is None else answers[seen],
        )

    def __len__(self) -> int:
        return len(self.rate)

    def _arrays(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]

    @property
    def fused(self) -> Array | None:
        return None if self.trials is None else whole_counts(self.rate, self.trials)

    def take(self, cells: Mask | Indices) -> "Cells":
        parts: list[Any] = [None if array is None else array[cells] for array in self._arrays()]
        return Cells(*parts)

    def renumbered(self, chosen: Sequence[Indices], sizes: Sequence[int]) -> tuple["Cells", list[Indices]]:
        """The cells of the `chosen` people, stimuli and levels, sorted in that order; and the chosen that have any.

        Both arguments have an entry for the people, one for the stimuli, and one for each condition.
        """
        codes = [self.person, self.stimulus, *self.level.T]
        kept = np.ones(len(self), bool)
        for size, positions, code in zip(sizes, chosen, codes, strict=True):
            if len(positions) < size:
                kept &= np.isin(code, positions)
        if not kept.any():
            raise DataError("There are no fusion rates to analyse: every cell is empty.")

        used, new_codes = [], []
        for size, positions, code in zip(sizes, chosen, codes, strict=True):
            code = code[kept]
            occurring = positions[np.bincount(code, minlength=size)[positions] > 0]
            new_position = np.empty(size, np.intp)
            new_position[occurring] = np.arange(len(occurring))
            used.append(occurring)
            new_codes.append(new_position[code])
        order = np.argsort(np.ravel_multi_index(new_codes, list(map(len, used))), kind="stable")
        keys = np.array(new_codes)[:, order]
        in_order = self.take(np.flatnonzero(kept)[order])
        return replace(in_order, person=keys[0], stimulus=keys[1], level=keys[2:].T), used

    def summed(self, place: Indices, places: int) -> tuple[Array, Array | None]:
        """The rate and the trials at each of some places, over the cells that `place` sends there.

        A rate is NaN where there is no cell. Without trial counts, every cell weighs the same.
        """
        cells = np.bincount(place, minlength=places)
        trials = None if self.trials is None else np.bincount(place, self.trials, places).astype(float)
        if cells.max() == 1:
            rate = np.full(places, np.nan)
            rate[place] = self.rate
            return rate, trials
        total = np.bincount(place, self.rate if trials is None else self.fused, places).round(9)
        return total / np.where(cells > 0, cells if trials is None else trials, np.nan), trials

    def merged(self, stimulus: Indices, level: Indices) -> "Cells":
        """With these stimuli and levels in place of its own. Cells that then coincide are added up."""
        keys, place = np.unique(np.column_stack([self.person, stimulus, level]), axis=0, return_inverse=True)
        place = place.ravel()
        answers = self.answers
        if answers is not None:
            answers = np.column_stack([np.bincount(place, counts) for counts in answers.T])
        return Cells(keys[:, 0], keys[:, 1], keys[:, 2:], *self.summed(place, len(keys)), answers)


def whole_counts(rate: Array, trials: Array) -> Array:
    # Rounding undoes the division that made the rate: 3 / 10 × 10 is 3 again.
    return np.round(rate * trials, 9)

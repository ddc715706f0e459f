"""The data of a fit in format 1, and their migration.

Format 1 has people × stimuli matrices. With a condition, each stimulus under each level is a stimulus of its own, such
as "s1 | pre", and two stimulus variables hold those parts. Such stimuli stay as they are, since each has its own
disparity: each occurs in its own level only, and the variable `item` pairs them.
"""

from dataclasses import replace

import numpy as np

from mcgurk.data.cells import Cells
from mcgurk.data.dataset import ITEM, Dataset, Spoken
from mcgurk.data.labels import in_order
from mcgurk.model.saved.documents import NonNegative, Share, require, require_length
from mcgurk.model.saved.saved_data import SavedDescription
from mcgurk.reading.columns.names import candidates
from mcgurk.scoring.syllables import pair_in_name, stimulus_syllables
from mcgurk.support.arrays import Array

_LEVEL = "condition"


class MatrixData(SavedDescription):
    rates: list[list[Share | None]]
    trials: list[list[NonNegative]] | None
    condition: str | None

    def dataset(self) -> Dataset:
        rates = self._matrix("rates", self.rates)
        trials = None if self.trials is None else self._matrix("trials", self.trials)
        seen = ~np.isnan(rates)
        require(seen.any(axis=0).all() and seen.any(axis=1).all(), "a participant or a stimulus has no rates")
        require_length(len(self.stimuli), "stimuli", self.stimulus_variables)
        data = self.described(Cells.of_arrays(rates, trials), syllables=self._syllables())
        return data if self.condition is None else self._with_condition(data, self.condition)

    def _matrix(self, name: str, rows: list[list[float]] | list[list[float | None]]) -> Array:
        require_length(len(self.participants), "participants", {name: rows})
        require(set(map(len, rows)) == {len(self.stimuli)}, f"a row of '{name}' has the wrong length")
        return np.array(rows, dtype=float)

    def _with_condition(self, data: Dataset, name: str) -> Dataset:
        variables = self.stimulus_variables
        require(
            {ITEM, _LEVEL} <= variables.keys(), f"the stimuli lack their levels of the condition '{name}'"
        )
        own_level = [str(level) for level in variables[_LEVEL]]
        levels = tuple(in_order(set(own_level)))
        position = np.array([levels.index(level) for level in own_level], np.intp)
        cells = replace(data.cells, level=position[data.cells.stimulus, None])
        return replace(data, cells=cells, levels={name: levels})

    def _syllables(self) -> dict[str, Spoken]:
        """From the stimulus variables, or else from the names. Those of a trial file's columns were not saved."""
        auditory, visual, expected = map(self._column_for, Spoken._fields)
        found = {}
        for name in self.stimuli:
            listed = (auditory[name], visual[name]) if name in auditory and name in visual else None
            if sides := listed or pair_in_name(name):
                found[name] = Spoken(*sides, expected.get(name, ""))
        return found

    def _column_for(self, role: str) -> dict[str, str]:
        """Stimulus to its cell, in the variable that `read` took for this role."""
        variables = self.stimulus_variables
        chosen = self.reading_options.get(role)
        named = [name for name in variables if chosen and name.casefold() == str(chosen).casefold()]
        usual = [] if chosen == "" else [name for rank in candidates(role, variables) for name in rank]
        for name in named + usual:
            cells = {
                stimulus: cell
                for stimulus, cell in zip(self.stimuli, variables[name], strict=True)
                if isinstance(cell, str) and (role == "expected" or stimulus_syllables(cell))
            }
            if cells:
                return cells
        return {}

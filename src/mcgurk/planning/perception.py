"""How simulated people hear and lipread: mishearing, visual answers, and trials of one sense alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcgurk.model.equation import with_lapses
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.wording import counted, fine_percent, joined

# What simulated stimuli say and show, and the fusion of the two.
AUDITORY, VISUAL, FUSION = "ba", "ga", "da"
SOUND_ALONE, FACE_ALONE = f"A{AUDITORY}", f"V{VISUAL}"
# The columns of counts, by the answer that they count.
COUNT_COLUMNS = {answer: f"n_{answer}" for answer in (AUDITORY, FUSION, VISUAL)}

_LIPREADING = 0.6
# The sum of the two shapes of people's beta distribution. Around a mean of a third, their SD is 0.14.
_CONCENTRATION = 11


class Traits(NamedTuple):
    """Each person's true rates, which are the same in every condition."""

    mishearing: Array
    visual_share: Array
    lipreading: Array


class SenseDraw(NamedTuple):
    """The people's traits, and counts in which a row is a person in a condition."""

    traits: Traits
    visual: Indices  # rows × stimuli: visual answers to the McGurk stimuli
    trials: Indices  # of each sense alone
    misheard: Indices
    lipread: Indices

    def tallies(self, stimuli: Sequence[str], fused: Indices, trials: Indices) -> pd.DataFrame:
        """stimulus, its syllables, the `COUNT_COLUMNS` and trials: a row for each cell, indexed by its row."""
        none = np.zeros_like(self.trials)
        # Whoever does not lipread the face sees the fusion in it.
        fusions = np.column_stack([fused, self.misheard, self.trials - self.lipread])
        visual = np.column_stack([self.visual, none, self.lipread])
        total = np.column_stack([trials, self.trials, self.trials])
        kinds = [(name, AUDITORY, VISUAL) for name in stimuli]
        kinds += [(SOUND_ALONE, AUDITORY, ""), (FACE_ALONE, "", VISUAL)]
        row, kind = np.nonzero(total)
        table = pd.DataFrame(kinds, columns=["stimulus", "auditory", "visual"]).iloc[kind].set_axis(row)
        counts = {AUDITORY: total - fusions - visual, FUSION: fusions, VISUAL: visual}
        columns = {COUNT_COLUMNS[answer]: each[row, kind] for answer, each in counts.items()}
        return table.assign(**columns, trials=total[row, kind])


@dataclass(frozen=True)
class Perception:
    """Each group's mean rates, and the trials of each sense alone in each condition."""

    mishearing: tuple[float, ...]
    visual_share: tuple[float, ...]
    trials: int

    def draw_traits(self, group: Indices, rng: np.random.Generator) -> Traits:
        means = np.take(self.mishearing, group), np.take(self.visual_share, group)
        return Traits(*(_around(each, rng) for each in (*means, np.full(len(group), _LIPREADING))))

    def draw_counts(
        self, traits: Traits, fused: Indices, trials: Indices, lapse: float, rng: np.random.Generator
    ) -> SenseDraw:
        """Given the `fused` among the `trials` of the McGurk stimuli, as rows × stimuli."""
        conditions = len(trials) // len(traits.mishearing)
        mishearing, visual_share, lipreading = (each.repeat(conditions) for each in traits)
        alone = np.where(trials.any(axis=1), self.trials, 0)
        misheard = rng.binomial(alone, with_lapses(mishearing, lapse))
        lipread = rng.binomial(alone, with_lapses(lipreading, lapse))
        visual = rng.binomial(trials - fused, visual_share[:, None])
        return SenseDraw(traits, visual, alone, misheard, lipread)

    def describe(self) -> str:
        rates = self.mishearing if len(set(self.mishearing)) > 1 else self.mishearing[:1]
        return (
            f"mishearing of {joined([fine_percent(rate) for rate in rates])} measured on "
            f"{counted(self.trials, 'auditory-only trial')}"
        )


def _around(means: Array, rng: np.random.Generator) -> Array:
    """A mean of 0 or 1 is everyone's own rate."""
    varies = (means > 0) & (means < 1)
    inside = np.where(varies, means, 0.5)
    return np.where(varies, rng.beta(_CONCENTRATION * inside, _CONCENTRATION * (1 - inside)), means)

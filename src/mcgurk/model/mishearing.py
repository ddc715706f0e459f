"""How often each person would give a fusion answer to a stimulus's sound even without its face.

The hierarchical model takes that rate, m, as a floor:

    P(fusion answer) = m + (1 − m) Φ((threshold − disparity) / noise)

A few trials measure m roughly, so each person's rate is shrunk towards their group's mean, by as much as the group's
differences look like chance.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.data.one_sense import LEVEL_OF
from mcgurk.scoring.sounds import sound_key
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.notes import INFO, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import fine_percent

# How much trials of one person agree beyond chance, where the data say little; and the trials that this guess is worth.
_USUAL_CORRELATION = 0.1
_WORTH_OF_THE_GUESS = 20


def misheard_rates(data: Dataset, group: Indices | None = None) -> Array | None:
    """m for each of the data's cells, or None if there is nothing to correct. `group` gives each person's."""
    cells = data.cells
    if cells.misheard is not None:
        return cells.misheard
    alone = _sounds_alone(data)
    if alone is None:
        return None
    people = len(data.participant_ids)
    group = np.zeros(people, np.intp) if group is None else group
    person = pd.Index(data.participant_ids).get_indexer(alone["participant"])
    fused, trials = alone["fused"].to_numpy(float), alone["trials"].to_numpy(float)
    # A stimulus whose syllables are unknown can still have been played alone under its own name.
    keys = {sound: sound_key(sound) for sound in alone["sound"].unique() if sound}
    played = alone["sound"].astype(object).map(keys)
    played = played.astype(object).where(played.notna(), alone["stimulus"].astype(object))
    sounds = [
        sound_key(data.syllables[name].auditory) if name in data.syllables else name
        for name in data.stimulus_ids
    ]
    codes = pd.factorize(np.fromiter([*sounds, *played], object))[0]
    sound_of_cell, sound_of_trial = codes[cells.stimulus], codes[len(sounds) :]

    rates = np.zeros(len(cells))
    kinds = pd.DataFrame(np.column_stack([sound_of_cell, cells.level]))
    for members in kinds.groupby(list(kinds.columns)).indices.values():
        same_sound = sound_of_trial == sound_of_cell[members[0]]
        matching = same_sound & _in_condition(data, alone, cells.level[members[0]].tolist())
        for in_group in group == np.unique(group[cells.person[members]])[:, None]:
            theirs = in_group[person]
            rows = theirs & (matching if (matching & theirs).any() else same_sound)
            if rows.any():
                own = _shrunk(
                    *(np.bincount(person[rows], each[rows], people).astype(float) for each in (fused, trials))
                )
                chosen = members[in_group[cells.person[members]]]
                rates[chosen] = own[cells.person[chosen]]
    return rates if rates.any() else None


def misheard_matrix(data: Dataset) -> Array | None:
    """The same as people × stimuli, over all conditions. Where a stimulus was not seen, it is its mean over people."""
    rates = misheard_rates(data)
    if rates is None or data.trials is None or data.cells.trials is None:
        return None
    total = np.zeros(data.trials.shape)
    np.add.at(total, (data.cells.person, data.cells.stimulus), rates * data.cells.trials)
    means = total.sum(axis=0) / data.trials.sum(axis=0)
    return np.where(data.observed, total / np.where(data.observed, data.trials, 1), means)


def counts_for_refits(data: Dataset) -> Dataset:
    """`Dataset.counts_only`, with the correction carried along. No fitted answer enters it, so it leaks none."""
    counts, misheard = data.counts_only(), misheard_matrix(data)
    return (
        counts
        if misheard is None
        else replace(counts, cells=replace(counts.cells, misheard=misheard[data.observed]))
    )


def _sounds_alone(data: Dataset) -> pd.DataFrame | None:
    controls = data.controls
    if controls.empty or data.reading_options.get("ignore_mishearing"):
        return None
    alone = controls[controls["fused"].notna()]
    return alone if alone["fused"].any() else None


def _in_condition(data: Dataset, alone: pd.DataFrame, levels: Sequence[int]) -> Mask:
    """A trial without a level fits every one. So does one whose level is part of it, as 'Ahi' is of 'Vlo_Ahi'."""
    fits = np.ones(len(alone), bool)
    for (name, labels), level in zip(data.levels.items(), levels, strict=True):
        codes, written = pd.factorize(alone[LEVEL_OF + name])
        wanted = labels[level]
        exact = wanted in written
        suits = [each in ("", wanted) or (not exact and _words(each) < _words(wanted)) for each in written]
        fits &= np.array(suits)[codes]
    return fits


def _words(level: str) -> set[str]:
    return set(re.split(r"[\s_,/]+", level.casefold()))


def _shrunk(fused: Array, trials: Array) -> Array:
    """Each person's posterior mean under a beta distribution that is fitted to the group by its moments."""
    total, tested = trials.sum(), trials > 0
    mean = fused.sum() / total
    if mean in (0, 1):
        return np.full(len(trials), mean)
    # Pearson's χ² has an expected value of (people − 1) + correlation × exposure.
    chi_squared = ((fused - trials * mean)[tested] ** 2 / trials[tested]).sum() / (mean * (1 - mean))
    excess = chi_squared - (tested.sum() - 1)
    exposure = total - trials @ trials / total - (tested.sum() - 1)
    correlation = (excess + _USUAL_CORRELATION * _WORTH_OF_THE_GUESS) / (exposure + _WORTH_OF_THE_GUESS)
    correlation = np.clip(correlation, 1e-3, 1 - 1e-3)
    strength = 1 / correlation - 1  # the group's mean counts for this many trials
    return (fused + strength * mean) / (trials + strength)


@note(INFO)
def corrected_for_mishearing(rate: float) -> str:
    return (
        "Threshold and noise are corrected for mishearing: they allow for each person's fusion answers to the sound "
        f"alone, {fine_percent(rate)} on average. Observed rates are not corrected. For the uncorrected model, "
        f"read the data with {option('ignore_mishearing', True)}."
    )

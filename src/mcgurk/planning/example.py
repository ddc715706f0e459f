"""The bundled example: a simulated raw study, shaped like the 2024 paper's. No real person is in it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model.sampling import draw_people, draw_rates
from mcgurk.planning.clinical_example import clinical_tables
from mcgurk.planning.sources import PAPER_LIKE
from mcgurk.reading.reader import read
from mcgurk.support.errors import require_choice

STANDARD, CLINICAL = EXAMPLES = ("standard", "clinical")

_PEOPLE = 85
_INATTENTIVE = 5
_REPEATS = 10
_CONGRUENT_REPEATS = 5
_NOISE_RATIO = 2.0  # of group B to group A
_SEED = 2024
# The share of trials on which people slip, and on which the inattentive do.
_SLIPS = 0.02
_INATTENTIVE_SLIPS = 0.3
# Shares of the answers: left empty; empty or unreadable; of two syllables, where the first is heard as it was said.
_EMPTY = 0.003
_UNREADABLE = 0.004
_HALF_HEARD = 0.1
# The share of the people who type in each of the scripts below.
_SCRIPT_SHARES = [0.25, 0.05, 0.45, 0.25]

# The syllables of the paper's 15 stimuli, from the weakest to the strongest.
_AUDITORY = ["baba", "baba", *["ba"] * 4, "baba", *["ba"] * 5, "papa", "pa", "pa"]
_CONGRUENT = ["ba", "ga", "da", "pa", "ka", "ta"]
_SCRIPTS = [
    dict(zip([*_CONGRUENT, "ha"], spellings.split(), strict=True))
    for spellings in [
        "ba ga da pa ka ta ha",
        "Ba Ga Da Pa Ka Ta Ha",
        "ば が だ ぱ か た は",
        "バ ガ ダ パ カ タ ハ",
    ]
]


def example_tables(name: str = STANDARD) -> dict[str, pd.DataFrame]:
    """The raw `trials`, and the `participants` and `stimuli` tables. They are the same on every call."""
    require_choice("example", name, EXAMPLES)
    return clinical_tables() if name == CLINICAL else _standard_tables()


def _standard_tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(_SEED)
    population = PAPER_LIKE["2024"]
    people = _people(rng)
    stimuli = _stimuli()
    threshold, noise = draw_people(population, _PEOPLE, rng)
    noise = noise * _NOISE_RATIO ** np.where(people.group == "B", 0.5, -0.5)
    rates = draw_rates(population, threshold, noise, np.array(list(population.disparities.values())), rng)
    rates = np.pad(rates, [(0, 0), (0, len(stimuli) - rates.shape[1])])  # congruent stimuli never fuse

    playlist = np.repeat(
        stimuli.index, np.where(stimuli.auditory == stimuli.visual, _CONGRUENT_REPEATS, _REPEATS)
    )
    shown = rng.permuted(np.tile(playlist, (_PEOPLE, 1)), axis=1).ravel()
    person = np.repeat(np.arange(_PEOPLE), len(playlist))
    slips = np.full(_PEOPLE, _SLIPS)
    slips[rng.choice(_PEOPLE, _INATTENTIVE, replace=False)] = _INATTENTIVE_SLIPS
    fused = rng.random(len(shown)) < rates[person, shown]
    slipped = rng.random(len(shown)) < slips[person]
    script = rng.choice(len(_SCRIPTS), _PEOPLE, p=_SCRIPT_SHARES)[person]
    auditory, visual = stimuli.auditory.to_numpy()[shown], stimuli.visual.to_numpy()[shown]
    answers = map(_typed, auditory, visual, fused, slipped, script, rng.random(len(shown)))
    trials = pd.DataFrame(
        {
            "participant": people.participant.to_numpy()[person],
            "trial": np.tile(np.arange(1, len(playlist) + 1), _PEOPLE),
            "stimulus": stimuli.stimulus.to_numpy()[shown],
            "response": list(answers),
        }
    )
    return {"trials": trials, "participants": people, "stimuli": stimuli}


def example_data(name: str = STANDARD, **options: Any) -> Dataset:
    """Reads a bundled, simulated study.

    Parameters
    ----------
    name : {"standard", "clinical"}, default "standard"
        In the standard study, group B has twice the noise of group A. In the clinical one, implant users have the
        same thresholds and noise as their controls, but mishear the sound and give more visual answers.
    **options
        Any of `read`'s options.

    Returns
    -------
    Dataset
        Labelled as simulated. Its participant variables are group and, in the standard study, age, gender and english.

    Examples
    --------
    >>> mcgurk.fit(mcgurk.example_data()).participants
    """
    tables = example_tables(name)
    given = {keyword: value for keyword, value in options.items() if value is not None}
    return replace(read(tables.pop("trials"), **(tables | given)), simulated=True)


def _people(rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "participant": [f"p{number:02}" for number in range(1, _PEOPLE + 1)],
            "group": np.resize(["A", "B"], _PEOPLE),
            "age": np.minimum(18 + rng.gamma(1.6, 7, _PEOPLE), 63).astype(int),
            "gender": rng.choice(["female", "male"], _PEOPLE, p=[0.55, 0.45]),
            "english": rng.binomial(6, 0.4, _PEOPLE),
        }
    )


def _stimuli() -> pd.DataFrame:
    names = [f"mcgurk{number:02}" for number in range(1, len(_AUDITORY) + 1)]
    names += [f"congruent_{syllable}_{talker}" for syllable in _CONGRUENT for talker in (1, 2, 3)]
    congruent = [syllable for syllable in _CONGRUENT for _ in range(3)]
    auditory = _AUDITORY + congruent
    return pd.DataFrame(
        {
            "stimulus": names,
            "auditory": auditory,
            "visual": [each.replace("b", "g").replace("p", "k") for each in _AUDITORY] + congruent,
            "voiced": ["yes" if each[0] in "bgd" else "no" for each in auditory],
            "talker_gender": np.resize(["female", "male"], len(names)),
        }
    )


def _typed(auditory: str, visual: str, fused: bool, slipped: bool, script: int, chance: float) -> str:
    if chance < _UNREADABLE:
        return "" if chance < _EMPTY else "?"
    heard = auditory[:2]
    if fused:
        syllable = "da" if heard == "ba" else "ta"
    else:
        syllable = ("ha" if auditory == visual or chance < 0.5 else visual[:2]) if slipped else heard
    syllables = [syllable] * (len(auditory) // 2)
    if len(syllables) == 2 and chance > 1 - _HALF_HEARD:
        syllables[0] = heard
    return "".join(_SCRIPTS[script][each] for each in syllables)

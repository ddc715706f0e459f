"""The clinical example: simulated implant users who fuse as their controls do, but hear less well."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcgurk.planning.perception import AUDITORY, FUSION, VISUAL
from mcgurk.planning.simulation import Simulation, simulate
from mcgurk.planning.sources import PAPER_LIKE

# Chosen so that the groups' true means agree, and the tests come out as they do in most such studies.
_SEED = 54
_UNUSED_STREAM = 3  # of random numbers, which the study itself leaves alone
_DISPERSION = 0.25
_CONGRUENT = {f"A{syllable}V{syllable}": syllable for syllable in (AUDITORY, FUSION, VISUAL)}
_CONGRUENT_REPEATS = 10
# With the face to help, both groups seldom slip.
_SLIPS = 0.02
_SLIP = "ha"


def clinical_study() -> Simulation:
    """With the truth, but without the congruent trials."""
    return simulate(
        replace(PAPER_LIKE["2015"], dispersion=_DISPERSION),
        people=48,
        stimuli=6,
        groups={"group": ["control", "implant"]},
        mishearing={"control": 0.02, "implant": 0.35},
        visual_share={"control": 0.05, "implant": 0.4},
        seed=_SEED,
    )


def clinical_tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng([_SEED, _UNUSED_STREAM])
    study = clinical_study()
    people = study.data.participants
    playlist = pd.DataFrame({"stimulus": np.repeat(list(_CONGRUENT), _CONGRUENT_REPEATS)})
    congruent = people[["participant"]].merge(playlist, how="cross")
    said = congruent["stimulus"].map(_CONGRUENT)
    slipped = rng.random(len(said)) < _SLIPS
    congruent = congruent.assign(auditory=said, visual=said, response=said.mask(slipped, _SLIP))

    trials = pd.concat([study.trials, congruent], ignore_index=True)
    stimuli = trials[["stimulus", "auditory", "visual"]].drop_duplicates()
    person = pd.factorize(trials["participant"])[0]
    trials = trials.iloc[np.lexsort([rng.random(len(trials)), person])].reset_index(drop=True)
    trials["trial"] = trials.groupby("participant").cumcount() + 1
    return {
        "trials": trials[["participant", "trial", "stimulus", "response"]],
        "participants": people,
        "stimuli": stimuli.sort_values("stimulus", ignore_index=True),
    }

"""Simulated studies, with the true parameters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.planning.effect_sizes import with_effect
from mcgurk.planning.sources import Source, population_of
from mcgurk.planning.study import Stimuli, Trials, participant_ids, plan
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import OptionError, require_seed
from mcgurk.support.results import Block, Result

PAPER_PEOPLE = {"2015": 165, "2024": 80}
MAX_RAW_TRIALS = 5_000_000
# What simulated stimuli say and show, and the fusion of the two.
AUDITORY, VISUAL, FUSION = "ba", "ga", "da"


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """`participants` (participant, threshold, noise, and any group or covariate) and `stimuli` (stimulus,
    disparity) hold the truth."""

    data: Dataset
    participants: pd.DataFrame
    stimuli: pd.DataFrame
    seed: int = 0
    notes: tuple[str, ...] = ()

    @property
    def counts(self) -> pd.DataFrame:
        """participant, stimulus, fused, trials, and any group or covariate."""
        counts = self.data.counts.drop(columns="rate").astype({"fused": int, "trials": int})
        return counts.merge(self.data.participants)

    @property
    def trials(self) -> pd.DataFrame:
        """The same counts as raw trials, in a random order for each person: participant, trial, stimulus,
        auditory, visual, response, and any group or covariate."""
        counts = self.counts
        sizes = counts["trials"].to_numpy()
        if sizes.sum() > MAX_RAW_TRIALS:
            raise OptionError(
                f"This study has {sizes.sum():,} trials; raw trials are limited to {MAX_RAW_TRIALS:,}. Use its "
                "counts.",
                "trials",
            )
        cell = np.repeat(np.arange(len(counts)), sizes)
        fused = np.arange(len(cell)) < (sizes.cumsum() - sizes + counts["fused"].to_numpy())[cell]
        person = pd.factorize(counts["participant"])[0][cell]
        order = np.lexsort([np.random.default_rng([self.seed, 1]).random(len(cell)), person])
        rows = counts.drop(columns=["fused", "trials"]).iloc[cell[order]].reset_index(drop=True)
        rows.insert(1, "trial", rows.groupby(person).cumcount() + 1)
        return rows.assign(
            auditory=AUDITORY, visual=VISUAL, response=np.where(fused[order], FUSION, AUDITORY)
        )

    def files(self, *, raw: bool = False) -> dict[str, bytes]:
        tables = {"trials.csv": self.trials} if raw else {"counts.csv": self.counts}
        tables |= {"truth/participants.csv": self.participants, "truth/stimuli.csv": self.stimuli}
        return {name: csv_bytes(table, simulated=True) for name, table in tables.items()}

    def blocks(self) -> list[Block]:
        return [self.data.describe(), "True values", self.participants, self.stimuli, *self.notes]


def simulate(
    source: Source = "2015",
    *,
    people: int | None = None,
    stimuli: Stimuli = None,
    trials: Trials = 10,
    threshold_effect: float | None = None,
    noise_effect: float | None = None,
    fusion_effect: float | None = None,
    predictor: str = "group",
    share: float = 0.5,
    design: str | None = None,
    seen: int | None = None,
    seed: int = 0,
) -> Simulation:
    """Draws a study of new `people` from `source`: "2015", "2024", a fit or its file, or a `Population`.

    `stimuli` is a number, spread over the source's disparities, or names. `trials` is the repetitions of each,
    or a mapping of stimulus to repetitions. With `seen`, each person gets only that many stimuli, at random.

    An effect (a difference in threshold, a ratio of noise, or points of mean fusion) is of group B, a `share` of
    the people, against group A; with `predictor="covariate"` it is for each SD of a normal covariate.

    `design` is "complete"; "by-group", where the groups share only the middle third of the stimuli; or "paper",
    where stimuli reach from the weakest to the strongest and "2015" has that paper's gaps. The default is
    "complete" with an effect, as in `power`, and "paper" without.
    """
    require_seed(seed)
    if threshold_effect is not None and fusion_effect is not None:
        raise OptionError(
            "An effect on mean fusion is brought about by threshold, so give only one of the two.",
            "fusion_effect",
        )
    population, notes = population_of(source)
    paper = source if isinstance(source, str) else None
    given = {"noise": noise_effect, "threshold": threshold_effect, "fusion": fusion_effect}
    effects = {parameter: effect for parameter, effect in given.items() if effect is not None}
    varies = bool(effects) or predictor != "group" or design == "by-group" or share != 0.5
    study = plan(
        population,
        PAPER_PEOPLE.get(paper or "", 80) if people is None else people,
        stimuli,
        trials,
        design=design or ("complete" if varies else "paper"),
        paper=paper,
        seen=seen,
        predictor=predictor if varies else None,
        share=share,
    )
    for parameter, effect in effects.items():
        study = with_effect(study, parameter, effect, f"{parameter}_effect")
    draw = study.draw(seed)
    truth = {"participant": participant_ids(study.people), "threshold": draw.threshold, "noise": draw.noise}
    return Simulation(
        study.dataset(draw),
        pd.DataFrame({**truth, **study.variables(draw)}),
        pd.DataFrame({"stimulus": list(study.population.disparities), "disparity": study.disparity}),
        seed,
        notes,
    )

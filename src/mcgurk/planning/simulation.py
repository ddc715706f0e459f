"""Simulated studies, with the true parameters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.planning.effect_sizes import Background, background_terms, with_background, with_effect
from mcgurk.planning.factorial import GROUP, NO_FACTORS, Factors, factorial
from mcgurk.planning.sources import Source, population_of
from mcgurk.planning.study import BY_GROUP, COMPLETE, EQUAL_SHARE, PAPER, Stimuli, Trials, plan
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import OptionError, require_seed
from mcgurk.support.notes import Note
from mcgurk.support.remedies import option
from mcgurk.support.results import Block, Result

PAPER_PEOPLE = {"2015": 165, "2024": 80}
_USUAL_PEOPLE = 80
MAX_RAW_TRIALS = 5_000_000
# What simulated stimuli say and show, and the fusion of the two.
AUDITORY, VISUAL, FUSION = "ba", "ga", "da"


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """A simulated study, and the truth behind it.

    Attributes
    ----------
    data : Dataset
        Labelled as simulated. It has the groups and the covariate as variables, and the conditions.
    counts : DataFrame
        participant, stimulus, the conditions, fused, trials, and the groups or covariate.
    trials : DataFrame
        The same counts as raw trials: participant, trial, stimulus, the conditions, the groups or covariate,
        auditory, visual, response. Each person has one condition after another, each in a random order.
    participants : DataFrame
        The truth, with a row for each person in each condition, whether or not they came to it: participant,
        threshold, noise, the groups, the conditions and the covariate.
    stimuli : DataFrame
        The truth: stimulus, disparity.
    seed : int
    notes : tuple of Note

    Examples
    --------
    >>> mcgurk.simulate(people=20, stimuli=4).counts
    """

    data: Dataset
    participants: pd.DataFrame
    stimuli: pd.DataFrame
    seed: int = 0
    notes: tuple[Note, ...] = ()

    @property
    def counts(self) -> pd.DataFrame:
        counts = self.data.counts.drop(columns="rate").astype({"fused": int, "trials": int})
        return counts.merge(self.data.participants)

    @property
    def trials(self) -> pd.DataFrame:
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
        chance = np.random.default_rng([self.seed, 1]).random(len(cell))
        order = np.lexsort([chance, *self.data.cells.level[cell].T[::-1], person])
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
    groups: Factors = None,
    conditions: Factors = None,
    term: str | None = None,
    background: Background = None,
    change_sd: float | None = None,
    dropout: float = 0.0,
    predictor: str = GROUP,
    share: float = EQUAL_SHARE,
    design: str | None = None,
    seen: int | None = None,
    seed: int = 0,
) -> Simulation:
    """Draws a study of new people, and gives the truth with it.

    Parameters
    ----------
    source : {"2015", "2024"}, Fit, path, Population or mapping, default "2015"
        The people and stimuli: like those of a paper or of a fit, your own values, or disparities alone.
    people : int, optional
        In all. By default 165 for "2015", and otherwise 80.
    stimuli : int or sequence of str, optional
        A number, which is spread over the source's disparities, or names. By default all.
    trials : int or mapping, default 10
        The repetitions of each stimulus in each condition, or stimulus to repetitions.
    threshold_effect, noise_effect, fusion_effect : float, optional
        The effect on `term`, from its first level to its last: a difference in threshold, a ratio of noise, or
        percentage points of mean fusion, which threshold brings about.
    groups : mapping, optional
        Between-person factors and their levels, baseline first, such as ``{"group": ["control", "autism"]}``. Where
        groups are needed and none are named, they are A and B of "group".
    conditions : mapping, optional
        Within-person factors, likewise: ``{"visit": ["pre", "post"]}``.
    term : str, optional
        A factor, or several joined by ":" for their interaction. By default the interaction of all the factors.
    background : mapping, optional
        Differences in threshold on other terms, such as ``{"group": 0.6, "visit": 0.3}``.
    change_sd : float, optional
        How much people differ in their change of threshold between two conditions. By default it is 0.15, or as
        large a share of the source's SD of thresholds as that is of 0.4.
    dropout : float, default 0
        The share of each group, up to 0.7, who have only the first level of the first condition.
    predictor : {"group", "covariate"}, default "group"
        With "covariate", the effect is for each SD of a normal covariate.
    share : float, default 0.5
        Of the people who are in the second of two groups.
    design : {"complete", "by-group", "paper"}, optional
        In "by-group", two groups share only the middle third of the stimuli. In "paper", stimuli reach from the
        weakest to the strongest, and "2015" has that paper's gaps. The default is "paper" for a study with no
        effect, groups or conditions, and otherwise "complete".
    seen : int, optional
        Each person gets only this many of the stimuli, at random.
    seed : int, default 0

    Returns
    -------
    Simulation
        With the `data`, its `counts` and `trials`, and the true `participants` and `stimuli`.

    Examples
    --------
    >>> visits = {"visit": ["pre", "post"]}
    >>> study = mcgurk.simulate(people=40, conditions=visits, term="group:visit", threshold_effect=0.3)
    >>> mcgurk.compare(study.data, by="group").findings
    """
    require_seed(seed)
    if threshold_effect is not None and fusion_effect is not None:
        raise OptionError(
            f"An effect on mean fusion is brought about by threshold, so give only one of "
            f"{option('threshold_effect')} and {option('fusion_effect')}.",
            "fusion_effect",
        )
    population, notes = population_of(source)
    paper = source if isinstance(source, str) else None
    # Points of fusion come last, since they are the total that noise and threshold give together.
    given = {"noise": noise_effect, "threshold": threshold_effect, "fusion": fusion_effect}
    effects = {parameter: effect for parameter, effect in given.items() if effect is not None}
    needs_groups = design == BY_GROUP or share != EQUAL_SHARE
    varies = any([effects, groups, conditions, term, background, needs_groups, predictor != GROUP])
    factors = factorial(
        groups,
        conditions,
        term,
        predictor,
        other_terms=background_terms(background),
        needs_groups=needs_groups,
    )
    study = plan(
        population,
        PAPER_PEOPLE.get(paper or "", _USUAL_PEOPLE) if people is None else people,
        stimuli,
        trials,
        factors=factors if varies else NO_FACTORS,
        design=design or (COMPLETE if varies else PAPER),
        paper=paper,
        seen=seen,
        share=share,
        change_sd=change_sd,
        dropout=dropout,
    )
    study = with_background(study, background)
    for parameter, effect in effects.items():
        study = with_effect(study, parameter, effect, f"{parameter}_effect")
    draw = study.draw(seed)
    disparities = pd.DataFrame({"stimulus": list(study.population.disparities), "disparity": study.disparity})
    return Simulation(study.dataset(draw), study.truth(draw), disparities, seed, notes)

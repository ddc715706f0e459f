"""Simulated studies, with the true parameters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.planning.effect_sizes import (
    Background,
    ByGroup,
    background_terms,
    names_groups,
    with_background,
    with_effect,
    with_perception,
)
from mcgurk.planning.factorial import GROUP, NO_FACTORS, Factors, factorial
from mcgurk.planning.perception import AUDITORY, COUNT_COLUMNS, FUSION, VISUAL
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
# In a cell, before its trials are shuffled. The order must stay, so that a seed keeps giving the same trials.
_ORDER_OF_ANSWERS = (FUSION, AUDITORY, VISUAL)
_STREAM_OF_ORDER = 1


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """A simulated study, and the truth behind it.

    Attributes
    ----------
    data : Dataset
        Labelled as simulated. It has the groups and the covariate as variables, and the conditions.
    counts : DataFrame
        participant, stimulus, the conditions, fused, trials, and the groups or covariate. With mishearing, visual
        answers or unisensory trials, it has auditory, visual, n_ba, n_da and n_ga in place of fused.
    trials : DataFrame
        The same counts as raw trials: participant, trial, stimulus, the conditions, the groups or covariate,
        auditory, visual, response. Each person has one condition after another, each in a random order.
    participants : DataFrame
        The truth, with a row for each person in each condition, whether or not they came to it: participant,
        threshold, noise, the groups, the conditions and the covariate; and with any of those three, mishearing,
        visual_share and lipreading.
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
    _tallies: pd.DataFrame | None = None

    @property
    def counts(self) -> pd.DataFrame:
        counts = self._tallies
        if counts is None:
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
        if self._tallies is None:
            fused = counts.pop("fused").to_numpy()
            answers = np.column_stack([fused, sizes - fused, np.zeros_like(sizes)])
            counts = counts.assign(auditory=AUDITORY, visual=VISUAL)
        else:
            answers = np.column_stack([counts.pop(COUNT_COLUMNS[answer]) for answer in _ORDER_OF_ANSWERS])
            counts = counts.assign(auditory=counts.pop("auditory"), visual=counts.pop("visual"))
        cell, answer = np.divmod(np.repeat(np.arange(answers.size), answers.ravel()), len(_ORDER_OF_ANSWERS))
        person = pd.factorize(counts["participant"])[0][cell]
        levels = [pd.Index(each).get_indexer(counts[name])[cell] for name, each in self.data.levels.items()]
        chance = np.random.default_rng([self.seed, _STREAM_OF_ORDER]).random(len(cell))
        order = np.lexsort([chance, *reversed(levels), person])
        rows = counts.drop(columns="trials").iloc[cell[order]].reset_index(drop=True)
        rows.insert(1, "trial", rows.groupby(person).cumcount() + 1)
        return rows.assign(response=pd.Series(_ORDER_OF_ANSWERS).array.take(answer[order]))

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
    mishearing: ByGroup = None,
    visual_share: ByGroup = None,
    unisensory_trials: int | None = None,
    seed: int = 0,
) -> Simulation:
    """Draws a study of new people, and gives the truth with it.

    Parameters
    ----------
    source : {"2015", "2024"}, Fit, path, Dataset, Population or mapping, default "2015"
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
    mishearing : float or mapping, optional
        The mean rate of hearing the sound alone as the fusion, around which people vary: one for all, or one for
        each group, such as ``{"A": 0.02, "B": 0.35}``. A group that is not named has none. By default it is the
        source's.
    visual_share : float or mapping, optional
        Likewise, the mean share of the unfused answers that are the visual syllable.
    unisensory_trials : int, optional
        Auditory-only trials, and as many visual-only ones, in each condition. By default 18 where people mishear,
        and otherwise none.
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
    needs_groups = design == BY_GROUP or share != EQUAL_SHARE or names_groups(mishearing, visual_share)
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
    study = with_perception(study, mishearing, visual_share, unisensory_trials)
    for parameter, effect in effects.items():
        study = with_effect(study, parameter, effect, f"{parameter}_effect")
    draw = study.draw(seed)
    disparities = pd.DataFrame({"stimulus": list(study.population.disparities), "disparity": study.disparity})
    return Simulation(study.dataset(draw), study.truth(draw), disparities, seed, notes, study.tallies(draw))

"""Simulated studies with groups and visits, for the error rates of `compare`.

People's shifts, guessers, people who never fuse and the logistic model are all outside the model that is fitted.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import expit
from studies import PAPER

import mcgurk
from mcgurk.model.sampling import draw_people, draw_rates

TRIALS = 10
USUAL = replace(PAPER, dispersion=0.25)


@dataclass(frozen=True)
class Group:
    """People from the usual population, but for `changes`. The tuples have an entry for each visit."""

    people: int = 40
    changes: dict = field(default_factory=dict)
    shifts: tuple = (0.0,)
    noise_ratios: tuple = (1.0, 1.0)
    shift_sd: float = 0.15  # how much people differ in their change between visits
    guessers: float = 0.0  # the share of people who answer every trial at random
    never_fuse: float = 0.0
    dropouts: float = 0.0  # the share who miss the later visits: mostly those with high thresholds
    by_answers: bool = False  # or mostly those who fused most at the first visit
    unseen: tuple = ()
    logistic: bool = False
    mishearing: tuple | None = None  # the beta distribution of people's fusion answers to the sound alone
    trials_alone: int = 18

    def rates(self, disparity, rng, added, misheard):
        """People × stimuli × visits."""
        population = replace(USUAL, **self.changes)
        threshold, noise = draw_people(population, self.people, rng)
        threshold = threshold + added
        own_reactions = rng.normal(0, 0.7, (self.people, len(disparity)))
        visits = []
        for visit, shift in enumerate(self.shifts):
            now = threshold + shift + rng.normal(0, self.shift_sd if visit else 0, self.people)
            noise_now = noise * self.noise_ratios[visit]
            if self.logistic:
                # Random intercepts and normal random slopes, with reactions to stimuli that last between visits.
                slope = np.maximum(5.5 * (1 - 0.5 * np.log(noise / population.noise_median)), 0.5)
                margin = (now[:, None] - disparity) * slope[:, None] / self.noise_ratios[visit]
                visits.append(expit(margin + own_reactions))
            else:
                visits.append(draw_rates(population, now, noise_now, disparity, rng))
        true = 1 - (1 - np.stack(visits, axis=2)) * (1 - misheard[:, None, None])
        true[: round(self.guessers * self.people)] = 0.5
        true[: round(self.never_fuse * self.people)] = 0
        rates = rng.binomial(TRIALS, true) / TRIALS
        keenness = (rates[:, :, 0].mean(axis=1) if self.by_answers else threshold) + rng.normal(
            0, 0.2, self.people
        )
        rates[np.argsort(-keenness)[: round(self.dropouts * self.people)], :, 1:] = np.nan
        rates[:, list(self.unseen)] = np.nan
        return rates


def stimuli(count, weakest=1.2, strongest=0.2):
    """Evenly spread, by default around the usual threshold."""
    return np.linspace(strongest, weakest, count) if count > 1 else np.array([(strongest + weakest) / 2])


def study(groups, disparity, seed, age_slope=None):
    """With `age_slope`, people have skewed ages, and thresholds change by that much for each SD of age."""
    rng = np.random.default_rng(seed)
    ages = [rng.gamma(1.6, 7, group.people) for group in groups]
    added = [(age_slope or 0) * (age - 11.2) / 8.85 for age in ages]
    misheard = [
        rng.beta(*each.mishearing, each.people) if each.mishearing else np.zeros(each.people)
        for each in groups
    ]
    rates = np.concatenate(
        [group.rates(disparity, rng, *own) for group, *own in zip(groups, added, misheard, strict=True)]
    )
    variables = pd.DataFrame(
        {
            "group": np.repeat(list("abcdef")[: len(groups)], [group.people for group in groups]),
            "age": 18 + np.concatenate(ages),
        }
    )
    levels = {"visit": ["pre", "post"]} if rates.shape[2] > 1 else {}
    data = mcgurk.Dataset.from_matrix(
        rates if levels else rates[:, :, 0],
        TRIALS,
        levels=levels,
        participant_variables=variables,
        simulated=True,
    )
    if not any(group.mishearing for group in groups):
        return data
    # Through the reader, as counts of ba and da with and without the face.
    columns = data.counts.merge(data.participants).assign(auditory="ba", visual="ga")
    trials = groups[0].trials_alone
    lapses = np.repeat(
        [group.changes.get("lapse", 0) for group in groups], [group.people for group in groups]
    )
    fused = rng.binomial(trials, 1 - (1 - np.concatenate(misheard)) * (1 - lapses / 2))
    alone = data.participants.assign(stimulus="alone", auditory="ba", visual="", fused=fused, trials=trials)
    table = pd.concat([columns.drop(columns="rate"), alone], ignore_index=True)
    rows = table.loc[table.index.repeat(table["trials"])]
    is_fused = rows.groupby(level=0).cumcount() < rows["fused"]
    trials = rows.drop(columns=["fused", "trials"]).assign(
        response=np.where(is_fused, "da", "ba"), simulated="yes"
    )
    return mcgurk.read(trials.reset_index(drop=True))

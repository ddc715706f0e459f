"""False positives and power of the tests of groups, covariates and conditions, at the 5% level."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from studies import PAPER, answer, as_dataset, percent, print_table, repeat, spread_disparities, study_count

import mcgurk
from mcgurk.inference.groups import estimate_groups
from mcgurk.model.constants import PARAMETERS
from mcgurk.model.hierarchical.effects import coefficient_test
from mcgurk.model.hierarchical.invariance import stimulus_invariance
from mcgurk.model.sampling import draw_people
from mcgurk.papers.regression import covariate_effects
from mcgurk.planning.sources import PAPER_LIKE
from mcgurk.support.statistics import welch

DISPARITY = spread_disparities(PAPER, 12)


def group_tests(sizes, populations, seed, unseen=0, odd_stimulus=0.0):
    """The first group lacks the `unseen` weakest stimuli and the second the strongest."""
    rng, trials = np.random.default_rng(seed), np.full((2, 12), 10)
    trials[0, 12 - unseen :] = trials[1, :unseen] = 0
    disparities = [DISPARITY, DISPARITY + odd_stimulus * (np.arange(12) == 5)]
    rates = [answer(*each, rng) for each in zip(populations, sizes, disparities, trials, strict=True)]
    data = as_dataset(np.vstack(rates))
    found = estimate_groups(data, np.repeat([0, 1], sizes))
    p_values = [coefficient_test(found, name, np.array([0.0, 1.0])).p_value for name in PARAMETERS]
    raw = welch(*(np.nanmean(group, axis=1) for group in rates)).p_value
    named = stimulus_invariance(found, data.stimulus_ids, ["a", "b"])["differs"].any()
    return [*np.less([*p_values, raw], 0.05), named]


def covariate_tests(people, seed):
    rng = np.random.default_rng(seed)
    ids = [str(i) for i in range(1, people + 1)]
    variables = pd.DataFrame(
        {"age": rng.gamma(4, 5, people), "hand": rng.choice(["l", "r"], people)}, index=ids
    )
    data = as_dataset(answer(PAPER, people, DISPARITY, 10, rng), participant_variables=variables)
    return covariate_effects(data).effects.query("variable == 'age'")["p_value"] < 0.05


def condition_test(population, people, mean, sd, seed):
    rng, disparity = np.random.default_rng(seed), spread_disparities(population, 6)
    threshold, noise = draw_people(population, people, rng)
    shifted = threshold - rng.normal(mean, sd, people)
    rates = np.hstack(
        [answer(population, (each, noise), disparity, 10, rng) for each in (threshold, shifted)]
    )
    stimuli = pd.DataFrame({"item": list("abcdef") * 2, "condition": np.repeat(["1", "2"], 6)})
    stimuli.index = stimuli["item"] + stimuli["condition"]
    data = as_dataset(rates, stimulus_ids=stimuli.index, stimulus_variables=stimuli, condition="level")
    return mcgurk.compare_conditions(data).effects.loc[0, ["p_value", "raw_p_value"]] < 0.05


if __name__ == "__main__":
    count = study_count(2000)
    wide, narrow = (replace(PAPER, threshold_sd=t, log_noise_sd=n) for t, n in [(0.6, 0.9), (0.3, 0.45)])
    groups = {
        "40 + 40, no difference": ((40, 40), (PAPER, PAPER), {}),
        "40 + 40, sharing 4 of their 8 stimuli": ((40, 40), (PAPER, PAPER), {"unseen": 4}),
        "40 + 40, noise doubled": ((40, 40), (PAPER, replace(PAPER, noise_median=0.6)), {}),
        "40 + 40, threshold 0.3 higher": ((40, 40), (PAPER, replace(PAPER, threshold_mean=1.0)), {}),
        "8 + 24, no difference": ((8, 24), (PAPER, PAPER), {}),
        "8 + 24, the 8 twice as spread": ((8, 24), (wide, narrow), {}),
        "8 + 24, the 24 twice as spread": ((8, 24), (narrow, wide), {}),
    }

    def rates(function, studies=count):
        return map(percent, repeat(function, studies, first_seed=10_000).T)

    def group_rows():
        for name, (sizes, populations, options) in groups.items():
            yield [name, count, *rates(partial(group_tests, sizes, populations, **options))]
        odd = partial(group_tests, (40, 40), (PAPER, PAPER), odd_stimulus=0.5)
        yield ["40 + 40, one disparity 0.5 apart", count // 5, *rates(odd, count // 5)]

    print_table(
        ["simulated groups", "studies", "threshold", "noise", "raw rate", "a stimulus named"], group_rows()
    )
    count //= 2
    print_table(
        ["simulated covariate with no effect", "studies", "threshold", "noise"],
        ([f"{people} people", count, *rates(partial(covariate_tests, people), count)] for people in (30, 80)),
    )
    conditions = {
        "16 people like 2015, shifts 0 ± 0.25": (PAPER, 16, 0, 0.25),
        "32 people like 2015, shifts 0 ± 0.25": (PAPER, 32, 0, 0.25),
        "32 people like 2024, shifts 0 ± 0.25": (PAPER_LIKE["2024"], 32, 0, 0.25),
        "32 people like 2015, shifts 0.15 ± 0.15": (PAPER, 32, 0.15, 0.15),
    }
    print_table(
        ["simulated conditions", "studies", "shift", "raw rate"],
        ([name, count, *rates(partial(condition_test, *case), count)] for name, case in conditions.items()),
    )

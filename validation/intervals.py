"""How often the hierarchical 95% intervals hold the simulated truth, also when the model is wrong."""

from dataclasses import replace
from functools import partial

import numpy as np
from studies import PAPER, answer, as_dataset, percent, print_table, repeat, study_count

import mcgurk
from mcgurk.model.equation import fusion_matrix, with_lapses
from mcgurk.model.sampling import draw_people
from mcgurk.planning.sources import PAPER_LIKE


def skewed(rng, count):
    return (rng.gamma(2, size=count) - 2) / np.sqrt(2)


def two_peaked(rng, count):
    return 0.9 * rng.choice([-1, 1], count) + np.sqrt(1 - 0.9**2) * rng.standard_normal(count)


def covered(population, trials, shape, seed):
    rng = np.random.default_rng(seed)
    threshold, noise = draw_people(population, len(trials), rng)
    if shape:
        threshold = population.threshold_mean + population.threshold_sd * shape(rng, len(trials))
    disparity = np.quantile(list(population.disparities.values()), np.linspace(1, 0, trials.shape[1]))
    fit = mcgurk.fit(
        as_dataset(answer(population, (threshold, noise), disparity, trials, rng), trials), "hierarchical"
    )
    fusion = with_lapses(fusion_matrix(threshold, noise, disparity), population.lapse).ravel()
    truths = [
        (fit.participants, "threshold", threshold),
        (fit.participants, "noise", noise),
        (fit.stimuli, "disparity", disparity),
        (fit.predict(), "predicted", fusion),
    ]
    # A probability of 1e-12 and one of 1e-15 are the same prediction.
    shares = [
        ((t[f"{n}_low"] - 1e-9 <= true) & (true <= t[f"{n}_high"] + 1e-9)).mean() for t, n, true in truths
    ]
    return [*shares, fit.shared.lapses, fit.converged]


if __name__ == "__main__":
    count, design = study_count(200), mcgurk.simulate().data.trials.astype(int)
    cases = {
        "like 2015, 165 × 14": (PAPER, design, None),
        "like 2024, 80 × 15": (PAPER_LIKE["2024"], np.full((80, 15), 10), None),
        "like 2015, 20 × 6": (PAPER, np.full((20, 6), 10), None),
        "single trials, 120 × 56": (PAPER, np.full((120, 56), 1), None),
        "skewed thresholds": (PAPER, design, skewed),
        "thresholds skewed the other way": (PAPER, design, lambda rng, count: -skewed(rng, count)),
        "two-peaked thresholds": (PAPER, design, two_peaked),
        "3% lapses": (replace(PAPER, lapse=0.03), design, None),
    }
    print_table(
        [
            f"simulated, {count} studies each",
            "threshold",
            "noise",
            "disparity",
            "prediction",
            "lapses kept",
            "converged",
        ],
        ([name, *map(percent, repeat(partial(covered, *case), count).T)] for name, case in cases.items()),
    )

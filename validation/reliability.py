"""Each reliability beside the simulated truth: the squared correlation of estimates with true values."""

from functools import partial

import numpy as np
from studies import (
    PAPER,
    answer,
    as_dataset,
    print_table,
    repeat,
    spread_disparities,
    study_count,
    with_error,
)

import mcgurk
from mcgurk.model.sampling import draw_people
from mcgurk.planning.sources import PAPER_LIKE


def reliabilities(population, people, stimuli, seed):
    rng, disparity = np.random.default_rng(seed), spread_disparities(population, stimuli)
    truth = draw_people(population, people, rng)
    first, second = (as_dataset(answer(population, truth, disparity, 10, rng)) for _ in range(2))
    fit = mcgurk.fit(first, "hierarchical")
    table = mcgurk.reliability(fit, retest=second).estimates
    rows = []
    for name, true, link in zip(("threshold", "noise"), truth, (np.positive, np.log), strict=True):
        real = np.corrcoef(link(getattr(fit, name)), link(true))[0, 1] ** 2
        rows.append([real, *table.query("parameter == @name")["reliability"]])
    return rows


def rows(count):
    designs = {"like 2015, 165 × 14": (PAPER, 165, 14), "like 2024, 80 × 15": (PAPER_LIKE["2024"], 80, 15)}
    for name, design in (designs | {"like 2015, 60 × 6": (PAPER, 60, 6)}).items():
        results = repeat(partial(reliabilities, *design), count)
        for index, parameter in enumerate(["threshold", "noise"]):
            yield [name, parameter, *map(with_error, results[:, index].T)]


if __name__ == "__main__":
    count = study_count(60)
    print_table(
        [f"simulated, {count} studies each", "parameter", "truth", "model", "halves", "visits"], rows(count)
    )

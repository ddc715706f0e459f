"""Whether a hold-out's verdict on a baseline is as sure as it says: how often its test rejects the true difference."""

from functools import partial

import numpy as np
from studies import percent, print_table, repeat, study_count

import mcgurk
from mcgurk.diagnostics.predictors import BASELINES
from mcgurk.support.statistics import t_p_value
from mcgurk.support.wording import LEVEL

METHODS = ("least-squares", "hierarchical")
ALIKE = mcgurk.Population({f"s{number}": 0.5 + 0.02 * number for number in range(5)}, dispersion=0.25)
DESIGNS = {
    "like 2015, 20 × 6": partial(mcgurk.simulate, people=20, stimuli=6),
    "stimuli alike, 16 × 5": partial(mcgurk.simulate, ALIKE, people=16),
}


def measure(design, seed):
    """(Difference, its standard error, df) × methods × baselines."""
    data, result, tables = DESIGNS[design](seed=seed).data, None, []
    for method in METHODS:
        result = mcgurk.cross_validate(data, method=method, reuse=result)
        tables.append(result.comparisons[["difference", "difference_sem", "df"]].to_numpy(float))
    return np.moveaxis(tables, 2, 0)


def rows(design, count):
    difference, sem, df = repeat(partial(measure, design), count).swapaxes(0, 1)
    # The mean over studies stands for the true difference.
    t = (difference - difference.mean(axis=0)) / sem
    rejected = t_p_value(t, df) <= LEVEL
    wrong_way = (t_p_value(difference / sem, df) <= LEVEL) & (difference * difference.mean(axis=0) < 0)
    faults = np.stack([wrong_way, rejected & (t < 0), rejected & (t > 0)])
    for index, method in enumerate(METHODS):
        cells = (" / ".join(map(percent, each)) for each in np.moveaxis(faults[:, :, index], 2, 0))
        yield [f"simulated, {design}", method, *cells]


if __name__ == "__main__":
    count = study_count(200)
    header = [
        f"% wrong verdicts / too kind / too harsh (2.5 is exact), {count} studies",
        "estimator",
        *BASELINES,
    ]
    print_table(header, (row for design in DESIGNS for row in rows(design, count)))

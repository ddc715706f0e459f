"""Simulated studies with groups and conditions."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import norm

import mcgurk


def crossed_table(disparities=(0.2, 0.6, 1.0, 1.4), **conditions):
    """12 controls and 12 patients. The controls' thresholds rise by 0.5 at the first condition's last level."""
    rng = np.random.default_rng(0)
    rows = []
    for person in range(24):
        group = ["control", "patient"][person % 2]
        threshold = rng.normal(0.7, 0.2)
        for levels in product(*conditions.values()):
            shifted = bool(levels) and levels[0] == next(iter(conditions.values()))[-1] and group == "control"
            for stimulus, disparity in enumerate(disparities):
                fused = rng.binomial(12, norm.cdf(threshold + 0.5 * shifted, disparity, 0.3))
                rows.append(
                    (f"p{person}", group, person % 3 + 1, 20 + person, *levels, f"s{stimulus}", fused, 12)
                )
    columns = ["participant", "group", "wave", "age", *conditions, "stimulus", "fused", "trials"]
    return pd.DataFrame(rows, columns=columns)


def crossed(disparities=(0.2, 0.6, 1.0, 1.4), **conditions):
    data = mcgurk.read(crossed_table(disparities, **conditions), condition=list(conditions))
    return replace(data, simulated=True)

import numpy as np
import pytest

import mcgurk


@pytest.fixture
def fit_with():
    """Builds a fit that has the given values and variables, to test an analysis apart from the estimator."""

    def build(threshold=(0.5, 0.9), disparity=(0.4, 1.0), noise=None, people=None, stimuli=None, rates=None):
        threshold, disparity = np.array(threshold, float), np.array(disparity, float)
        variables = {
            f"{kind}_variables": table.set_axis([str(row + 1) for row in range(len(table))])
            for kind, table in [("participant", people), ("stimulus", stimuli)]
            if table is not None
        }
        rates = np.full((len(threshold), len(disparity)), 0.5) if rates is None else rates
        return mcgurk.Fit(
            data=mcgurk.Dataset.from_matrix(rates, **variables),
            method="least-squares",
            threshold=threshold,
            noise=np.full(len(threshold), 0.3) if noise is None else np.array(noise, float),
            disparity=disparity,
            converged=True,
            seed=0,
        )

    return build

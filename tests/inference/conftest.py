import numpy as np
import pandas as pd
import pytest

import mcgurk
from mcgurk.model.sampling import draw_people, draw_rates

PEOPLE = mcgurk.Population({"any": 0.7}, dispersion=0.1)
SIX = np.linspace(0.2, 1.2, 6)


@pytest.fixture
def visits():
    """Simulates group × visit. `shifts` and `noise` are groups × visits; `people` is of each group."""

    def make(shifts, *, noise=1.0, people=30, disparity=SIX, levels=("pre", "post"), seed=0, **variables):
        rng = np.random.default_rng(seed)
        shifts = np.array(shifts, dtype=float)
        group = np.repeat(np.arange(len(shifts)), people)
        threshold, own_noise = draw_people(PEOPLE, len(group), rng)
        threshold = threshold[:, None] + shifts[group] + rng.normal(0, 0.1, shifts[group].shape)
        own_noise = own_noise[:, None] * np.broadcast_to(noise, shifts.shape)[group]
        true = draw_rates(PEOPLE, threshold, own_noise, np.asarray(disparity), rng).transpose(0, 2, 1)
        rates = rng.binomial(10, true) / 10
        several = shifts.shape[1] > 1
        return mcgurk.Dataset.from_matrix(
            rates if several else rates[:, :, 0],
            10,
            levels={"visit": levels} if several else {},
            participant_variables=pd.DataFrame({"group": np.array(list("abcd"))[group], **variables}),
            simulated=True,
        )

    return make

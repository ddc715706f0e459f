import pytest
from experiment.lab import DISPARITIES, make_clips

import mcgurk


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    return make_clips(tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="session")
def pilot():
    """A simulated calibration of the generated clips."""
    study = mcgurk.simulate(mcgurk.Population(DISPARITIES), people=40, seed=3)
    return mcgurk.fit(study.data, "hierarchical")

import pytest
from hypothesis import HealthCheck, settings

import mcgurk

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def calibration():
    return mcgurk.fit(mcgurk.simulate(people=60, seed=1).data, "hierarchical")


@pytest.fixture(scope="session")
def unlabelled():
    """Makes a calibration that does not say it is simulated, from raw trials with these stimulus names."""

    def make(names, **options):
        trials = mcgurk.simulate(people=30, stimuli=len(names), seed=2).trials
        trials["stimulus"] = trials["stimulus"].map({f"s{i}": name for i, name in enumerate(names, start=1)})
        data = mcgurk.read(trials[["participant", "stimulus", "response"]], **options)
        return mcgurk.fit(data, "hierarchical")

    return make

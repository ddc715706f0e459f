import numpy as np
import pytest

import mcgurk
from mcgurk.planning.replicates import study_seeds


def test_it_reports_what_separate_fits_give():
    design = {"people": 30, "stimuli": 6, "design": "complete"}
    summary = mcgurk.recovery(studies=2, **design).summary.set_index(["method", "parameter"])
    studies = [mcgurk.simulate(seed=seed, **design) for seed in study_seeds(0, 0, 2)]
    pairs = [
        (mcgurk.fit(each.data, "hierarchical").threshold, each.participants["threshold"]) for each in studies
    ]
    row = summary.loc["hierarchical", "threshold"]
    assert row["correlation"] == pytest.approx(np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs]))
    assert row["rmse"] == pytest.approx(np.mean([np.sqrt(np.mean((a - b) ** 2)) for a, b in pairs]))


def test_errors_are_in_the_sources_unit():
    def errors(origin, unit):
        disparities = {name: origin + unit * value for name, value in {"a": -1, "b": 0, "c": 1}.items()}
        people = mcgurk.Population(disparities, origin, unit, 0.8 * unit, dispersion=0.2)
        return mcgurk.recovery(people, people=30, studies=2).summary["rmse"].to_numpy()[:2]

    np.testing.assert_allclose(errors(5, 2), errors(0, 1) * [2, 1], rtol=1e-3)


def test_a_schedule_on_its_calibration_does_as_promised(calibration):
    plan = mcgurk.schedule(calibration)
    found = mcgurk.recovery(calibration, trials=plan.repetitions, people=200, calibrated=True, studies=4)
    row = found.summary.iloc[0]
    assert row["correlation"] == pytest.approx(plan.correlation, abs=0.02)
    assert row["coverage"] == pytest.approx(0.95, abs=0.03)


def test_refusals(calibration):
    with pytest.raises(mcgurk.NotEstimableError, match="One stimulus"):
        mcgurk.recovery(stimuli=1)
    with pytest.raises(mcgurk.OptionError, match="by name"):
        mcgurk.recovery(calibration, stimuli=4, calibrated=True)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcgurk
from mcgurk import OptionError, Population, simulate


def test_the_paper_like_study_has_the_papers_shape():
    data = simulate().data
    assert data.simulated and data.rates.shape == (165, 14) and data.observed.sum() == 1837


def test_a_seed_keeps_giving_the_same_study():
    assert np.nansum(simulate().data.fused) == 7959
    assert np.nansum(simulate("2024", people=30, stimuli=4, trials=3, seed=4).data.fused) == 88


def test_counts_have_the_beta_binomial_variance():
    alike = Population({"a": 0.7}, threshold_sd=0, log_noise_sd=0, dispersion=0.5)
    fused = simulate(alike, people=20_000).data.fused
    assert fused.mean() == pytest.approx(5, abs=0.08)
    assert fused.var() == pytest.approx(10 * 0.25 * (1 + 9 * 0.5 / 1.5), rel=0.03)


def test_group_effects_are_in_the_true_values():
    plain = simulate(people=50, design="complete").participants
    people = simulate(people=50, threshold_effect=0.3, noise_effect=2, share=0.2).participants
    second = people["group"] == "B"
    assert second.sum() == 10
    np.testing.assert_allclose(people["threshold"] - plain["threshold"], 0.3 * second, atol=1e-12)
    np.testing.assert_allclose(people["noise"] / plain["noise"], 1 + second)


@pytest.mark.parametrize("predictor", ["group", "covariate"])
def test_an_effect_in_points_changes_mean_fusion_by_that_much(predictor):
    people = Population({"a": 0.4, "b": 1.2}, correlation=0.5, dispersion=0.3, lapse=0.1)
    study = simulate(people, people=40_000, fusion_effect=-12, noise_effect=1.5, predictor=predictor)
    values = study.participants[predictor].replace({"A": 0, "B": 1}).astype(float)
    assert np.polyfit(values, study.data.rates.mean(axis=1), 1)[0] == pytest.approx(-0.12, abs=0.008)


def test_incomplete_designs():
    assert (simulate(people=20, seen=5, design="complete").data.observed.sum(axis=1) == 5).all()
    seen = simulate(people=20, stimuli=9, design="by-group").data.observed
    assert seen[0].tolist() == [True] * 6 + [False] * 3 and seen[1].tolist() == [False] * 3 + [True] * 6
    data = simulate(people=4, trials={"s3": 2, "s14": 7}).data
    assert data.stimulus_ids == ("s3", "s14") and data.trials.tolist() == [[2, 7]] * 4


def test_a_saved_fit_is_a_source(calibration, tmp_path):
    calibration.save(tmp_path / "fit.json")
    study = simulate(tmp_path / "fit.json", people=3000)
    np.testing.assert_array_equal(study.stimuli["disparity"], calibration.disparity)
    np.testing.assert_allclose(study.data.rates.mean(0), np.nanmean(calibration.data.rates, 0), atol=0.17)
    assert "hierarchical" in simulate(mcgurk.fit(calibration.data, "least-squares")).notes[0]


@given(st.integers(2, 12), st.integers(2, 6), st.integers(1, 8), st.integers(0, 99))
def test_raw_trials_read_back_as_the_counts(people, stimuli, trials, seed):
    study = simulate(people=people, stimuli=stimuli, trials=trials, threshold_effect=0.1, seed=seed)
    back = mcgurk.read(study.trials, variables=["group"])
    pd.testing.assert_frame_equal(back.counts, study.data.counts)
    assert back.participants["group"].tolist() == study.participants["group"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "2016"}, "Unknown source"),
        ({"people": 0}, "people must be"),
        ({"trials": 0}, "trials must be"),
        ({"trials": 2.5}, "trials must be"),
        ({"stimuli": 0}, "stimuli must be"),
        ({"stimuli": ["s1", "nine"]}, "no stimulus 'nine'"),
        ({"people": 100_000, "stimuli": 1000}, "people must be"),
        ({"noise_effect": 0}, "ratio of noise"),
        ({"threshold_effect": float("nan")}, "must be a number"),
        ({"threshold_effect": 10}, "out of reach"),
        ({"fusion_effect": 0.1}, "For 10 points, give 10"),
        ({"fusion_effect": 70}, "cannot be reached"),
        ({"fusion_effect": 5, "threshold_effect": 0.1}, "only one"),
        ({"seen": 15}, "seen must be"),
        ({"design": "by-group", "stimuli": 3}, "at least 4"),
        ({"predictor": "age"}, "Unknown predictor"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(OptionError, match=message):
        simulate(**options)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

import mcgurk
from mcgurk import OptionError, Population, simulate

VISITS = {"visit": ["pre", "post"]}


def test_the_paper_like_study_has_the_papers_shape():
    data = simulate().data
    assert data.simulated and data.rates.shape == (165, 14) and data.observed.sum() == 1837


def test_a_seed_keeps_giving_the_same_study():
    assert np.nansum(simulate().data.fused) == 7959
    assert np.nansum(simulate("2024", people=30, stimuli=4, trials=3, seed=4).data.fused) == 88


def test_a_single_stimulus_is_a_typical_one():
    (disparity,) = simulate(stimuli=1).stimuli["disparity"]
    assert disparity == pytest.approx(simulate().stimuli["disparity"].median())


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


def test_by_group_the_second_group_sees_the_stronger_stimuli():
    study = simulate(people=2, stimuli=6, design="by-group")
    shown = study.counts.merge(study.stimuli).groupby("group")["disparity"].mean()
    assert shown["B"] < shown["A"]


def test_numbered_stimuli_can_be_chosen():
    study = simulate(Population({1: 0.5, 2: 0.7}), people=4, stimuli=[2])
    assert study.stimuli.to_numpy().tolist() == [["2", 0.7]]


def test_a_saved_fit_is_a_source(calibration, tmp_path):
    calibration.save(tmp_path / "fit.json")
    study = simulate(tmp_path / "fit.json", people=3000)
    np.testing.assert_array_equal(study.stimuli["disparity"], calibration.disparity)
    np.testing.assert_allclose(study.data.rates.mean(0), np.nanmean(calibration.data.rates, 0), atol=0.17)
    assert simulate(mcgurk.fit(calibration.data, "least-squares")).notes[0].code == "source_fitted_again"


def test_a_comparisons_fit_gives_its_disparities():
    fitted = mcgurk.compare(simulate(people=20, stimuli=3, threshold_effect=0).data, "group").fit
    study = simulate(fitted)
    assert study.stimuli["disparity"].tolist() == fitted.stimuli["disparity"].tolist()
    assert study.notes[0].code == "source_people_assumed"


def shifts(factors, **effects):
    """Each cell's true mean threshold, less that of the same people with no effect or background."""
    plain, moved = (simulate(people=12, **factors, **each).participants for each in ({}, effects))
    cells = [moved[name] for name in moved.columns[3:]]
    return (moved["threshold"] - plain["threshold"]).groupby(cells, sort=False).mean().round(9).to_dict()


def test_an_interaction_lies_in_the_last_cell_on_top_of_the_background():
    factors = {"conditions": VISITS, "term": "group:visit"}
    found = shifts(factors, threshold_effect=0.2, background={"group": 0.6, "Visit": 0.3})
    assert found == {("A", "pre"): 0, ("A", "post"): 0.3, ("B", "pre"): 0.6, ("B", "post"): 1.1}


def test_an_interaction_in_the_background_leaves_the_tested_main_effect_alone():
    factors = {"groups": {"group": ["A", "B"]}, "conditions": VISITS, "term": "visit"}
    found = shifts(factors, threshold_effect=0.3, background={"group:visit": 0.2})
    assert found == {("A", "pre"): 0, ("A", "post"): 0.2, ("B", "pre"): 0, ("B", "post"): 0.4}


def test_levels_between_the_first_and_the_last_get_their_part_of_the_effect():
    assert shifts({"conditions": {"lag": [0, 100, 400]}}, threshold_effect=0.4) == {
        "0": 0,
        "100": 0.1,
        "400": 0.4,
    }
    assert shifts({"groups": {"dose": ["z", "y", "x"]}}, threshold_effect=0.4) == {"z": 0, "y": 0.2, "x": 0.4}


@pytest.mark.parametrize(("change_sd", "expected"), [(None, 0.15), (0, 0), (0.3, 0.3)])
def test_people_differ_in_their_change_and_each_visit_has_the_sources_spread(change_sd, expected):
    truth = simulate(people=20_000, stimuli=1, conditions=VISITS, change_sd=change_sd).participants
    threshold = truth.pivot_table("threshold", "participant", "visit")
    assert (threshold["post"] - threshold["pre"]).std() == pytest.approx(expected, rel=0.02)
    assert threshold.std().tolist() == pytest.approx([0.4, 0.4], rel=0.02)
    assert np.log(truth["noise"]).std() == pytest.approx(0.6, rel=0.02)


def test_points_of_fusion_come_on_top_of_what_the_background_gives():
    def interaction(points):
        design = {"conditions": VISITS, "term": "group:visit", "background": {"group": 0.6, "visit": 0.3}}
        counts = simulate(people=20_000, stimuli=4, fusion_effect=points, **design).counts
        means = 10 * counts.pivot_table("fused", "group", "visit")
        return (means["post"] - means["pre"]).diff()["B"]

    without = interaction(0)
    assert without < -5 and interaction(-10) - without == pytest.approx(-10, abs=1)


def test_the_answers_follow_each_rows_truth():
    precise = Population({"b": 0.5, "a": 0.9})
    factors = {"conditions": {"visit": ["post", "pre"], "noise": [5, 0, -5]}, "term": "group:visit:noise"}
    study = simulate(precise, people=11, trials=100_000, threshold_effect=0.5, noise_effect=2, **factors)
    rows = (
        study.counts.rename(columns={"noise": "noise_level"}).merge(study.participants).merge(study.stimuli)
    )
    assert len(rows) == 11 * 2 * 6
    expected = ndtr((rows["threshold"] - rows["disparity"]) / rows["noise"])
    np.testing.assert_allclose(rows["fused"] / rows["trials"], expected, atol=0.007)


def test_dropouts_come_to_the_first_visit_only_and_everyone_keeps_their_stimuli():
    conditions = {"visit": ["pre", "post", "follow-up"], "ear": ["left", "right"]}
    study = simulate(people=40, conditions=conditions, term="group:visit", dropout=0.25, seen=3)
    people = study.counts.pivot_table("participant", "visit", "group", "nunique")
    assert people.loc[["pre", "post", "follow-up"]].to_numpy().tolist() == [[20, 20], [15, 15], [15, 15]]
    assert (study.counts.groupby("participant")["stimulus"].nunique() == 3).all()
    assert len(study.participants) == 40 * 6


@given(
    st.integers(2, 9),
    st.sampled_from([["quiet", "babble"], [0, -6.5, 12], ["none", "loud"]]),
    st.integers(0, 99),
)
def test_counts_and_trials_with_conditions_read_back(people, levels, seed):
    conditions = VISITS | {"noise": levels}
    study = simulate(
        people=people, stimuli=2, conditions=conditions, term="group:visit", dropout=0.3, seed=seed
    )
    for table in (study.counts, study.trials):
        back = mcgurk.read(table, variables=["group"], condition=list(conditions))
        pd.testing.assert_frame_equal(back.counts, study.data.counts)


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
        ({"people": 0}, "people= must be"),
        ({"trials": 0}, "trials= must be"),
        ({"trials": 2.5}, "trials= must be"),
        ({"stimuli": 0}, "stimuli= must be"),
        ({"stimuli": ["s1", "nine"]}, "no stimulus 'nine'"),
        ({"people": 100_000, "stimuli": 1000}, "people= must be"),
        ({"noise_effect": 0}, "ratio of noise"),
        ({"threshold_effect": float("nan")}, "must be a number"),
        ({"threshold_effect": 10}, "out of reach"),
        ({"fusion_effect": 0.1}, "For 10 points, give 10"),
        ({"fusion_effect": 70}, "cannot be reached"),
        ({"fusion_effect": 5, "threshold_effect": 0.1}, "only one"),
        ({"seen": 15}, "seen= must be"),
        ({"design": "by-group", "stimuli": 3}, "at least 4"),
        ({"predictor": "age"}, "Unknown predictor"),
        ({"term": "visit"}, "not a term"),
        ({"conditions": {"visit": "pre,post"}}, "list of its levels"),
        ({"conditions": "visit"}, "list of its levels"),
        ({"conditions": {"visit": ["pre", "Pre"]}}, "different levels"),
        ({"conditions": {"visit": ["pre"]}}, "different levels"),
        ({"conditions": {"stimulus": ["a", "b"]}}, "cannot be called"),
        ({"conditions": VISITS, "groups": VISITS}, "name of its own"),
        ({"conditions": {"a": range(20), "b": range(20)}}, "400 combinations"),
        ({"conditions": VISITS, "background": {"visit": 0.1}}, "the term that the effect is on"),
        ({"conditions": VISITS, "background": {"age": 0.1}}, "not a term"),
        ({"conditions": VISITS, "background": {"group": 20}}, "always in threshold"),
        ({"conditions": VISITS, "background": 0.3}, "maps terms"),
        ({"conditions": VISITS, "dropout": 20}, "from 0 to 0.7"),
        ({"conditions": VISITS, "change_sd": 1}, "from 0 to 0.566"),
        ({"conditions": VISITS, "term": "visit", "predictor": "covariate"}, "leave out term="),
        ({"dropout": 0.1}, "more than once"),
        ({"groups": {"site": [1, 2, 3]}, "share": 0.3}, "two groups"),
        ({"predictor": "covariate", "share": 0.3}, "two groups"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(OptionError, match=message):
        simulate(**options)

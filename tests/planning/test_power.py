from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mcgurk
from mcgurk import McGurkError, Population, power, simulate
from mcgurk.planning import replicates
from mcgurk.plot.planning import power_curve, power_figure

raw_power = partial(power, test="raw-rate")
# Mean fusion is nearly linear in threshold here, so it is normal and the t-test's power has a closed form.
LINEAR = Population({"a": 0.7}, threshold_sd=0.2, noise_median=2, log_noise_sd=0)


def t_test_power(d, people):
    df = people - 2
    return stats.nct.sf(stats.t.isf(0.025, df), df, d * np.sqrt(people) / 2)


@pytest.mark.parametrize("predictor", ["group", "covariate"])
@pytest.mark.parametrize(("parameter", "effect"), [("threshold", 0.2), ("noise", 1.5), ("fusion", 15)])
def test_it_runs_the_tests_that_compare_runs(parameter, effect, predictor):
    design = {"people": 25, "stimuli": 6, "share": 0.4, "predictor": predictor}
    ours = power(parameter=parameter, effect=effect, studies=10, **design).studies.iloc[-2:]
    data = simulate(seed=int(ours["seed"].iloc[0]), **{f"{parameter}_effect": effect}, **design).data
    theirs = mcgurk.compare(data, **{"by" if predictor == "group" else "covariates": predictor}).effects
    rows = theirs.set_index("parameter").loc[["noise" if parameter == "noise" else "threshold", "fusion"]]
    for column in ("estimate", "p_value"):
        assert ours[column].tolist() == pytest.approx(rows[column].tolist(), rel=1e-9)


@pytest.mark.parametrize("level", [0.05, 0.2])
def test_with_no_effect_power_is_the_level(level):
    result = raw_power(effect=0, people=60, level=level, studies=3000)
    assert result.power == pytest.approx(level, abs=3 * result.error)
    assert result.summary[["inflation", "wrong_sign"]].isna().all(axis=None)


def test_power_inflation_and_sign_match_the_normal_closed_forms():
    row = raw_power(LINEAR, effect=0.01, people=400, trials=100_000, studies=4000).summary.iloc[0]
    mean, limit = 0.05 * np.sqrt(400) / 2, stats.norm.isf(0.025)
    right, wrong = stats.norm.sf(limit - mean), stats.norm.sf(limit + mean)
    size = mean * (right - wrong) + stats.norm.pdf(limit - mean) + stats.norm.pdf(limit + mean)
    assert row.power == pytest.approx(right + wrong, abs=3 * row.power_se)
    assert row.inflation == pytest.approx(size / (right + wrong) / mean, abs=3 * row.inflation_se)
    assert row.wrong_sign == pytest.approx(wrong / (right + wrong), abs=3 * row.wrong_sign_se)


def test_solving_matches_the_t_tests_closed_form():
    solve = partial(raw_power, LINEAR, trials=100_000)
    people = solve(effect=0.1)
    assert people.solved == "people" and people.people == pytest.approx(128, abs=3 * people.error)
    assert people.error < 5
    effect = solve(people=50, power=0.9, lower=True)
    assert t_test_power(-effect.effect / 0.2, 50) == pytest.approx(0.9, abs=0.02)


def test_the_hierarchical_search_reaches_the_power():
    result = power("2024", effect=0.5, stimuli=5, studies=60)
    assert result.power == pytest.approx(0.8, abs=0.13)
    assert 20 <= result.people <= 40  # people's true thresholds would need 22
    assert result.summary["inflation"].between(0.9, 1.5).all()


def test_an_effect_too_large_to_miss_needs_the_fewest_people():
    result = raw_power(LINEAR, effect=3, trials=1000, studies=200)
    assert (result.people, result.power) == (6, 1) and "Go by the power" in result.notes[0]


def test_studies_that_cannot_be_fitted_are_counted():
    rare = Population({"a": 1.6, "b": 1.8})
    result = power(rare, effect=0.1, people=6, trials=1, studies=20)
    row = result.summary.iloc[0]
    assert row.studies == 20 and 0 < row.failed < 20
    assert f"could not be run on {row.failed}" in result.notes[0]


def test_curves_and_their_figure():
    result = raw_power(effect=0.2, people=100, curves=True, studies=800)
    curves = result.curves.set_index(["over", "value"])["power"]
    assert curves["people", 100] == curves["stimuli", 14] == curves["trials", 10] == result.power
    assert curves["people"].is_monotonic_increasing and curves["stimuli", 1] < curves["stimuli", 8]
    line = power_curve(result, "stimuli").lines[-1]
    np.testing.assert_array_equal(line.get_ydata(), curves["stimuli"])
    figure = power_figure(result)
    assert len(figure.axes) == 3 and "Simulated data" in [text.get_text() for text in figure.texts]
    with pytest.raises(McGurkError, match="curves=True"):
        power_curve(raw_power(effect=0.2, people=20, studies=10))


def test_one_stimulus_on_a_curve_gets_the_raw_test_alone():
    curves = power(effect=0.3, people=12, stimuli=3, studies=10, curves={"stimuli": [1]}).curves
    assert curves[["value", "test"]].to_numpy().tolist() == [
        [1, "raw-rate"],
        [3, "hierarchical"],
        [3, "raw-rate"],
    ]


def test_a_dask_cluster_gives_the_same_numbers():
    distributed = pytest.importorskip("distributed")
    request = partial(power, effect=0.3, people=60, stimuli=4, studies=20)
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(n_workers=1, threads_per_worker=2, **local) as client:
        with joblib.parallel_config(backend="dask"):
            there = request()
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    pd.testing.assert_frame_equal(there.studies, request().studies)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to start from"),
        ({"people": 40, "effect": 0.2, "power": 0.8}, "Leave out one"),
        ({"people": 5, "effect": 0.2}, "Too few people"),
        ({"people": 20, "effect": 0.2, "share": 0.1}, "at least 30"),
        ({"people": 5000, "effect": 0.2}, "up to 2,000"),
        ({"effect": 0}, "With no effect"),
        ({"effect": 1, "parameter": "noise"}, "With no effect"),
        ({"effect": 0.01}, "out of reach"),
        ({"effect": 80, "parameter": "fusion"}, "cannot be reached"),
        ({"effect": 0.2, "power": 1}, "power must be"),
        ({"effect": 0.2, "power": 0.01}, "power must be"),
        ({"effect": 0.2, "stimuli": 1}, "One stimulus"),
        ({"effect": 0.2, "test": "raw-rate", "design": "by-group"}, "nothing to solve"),
        ({"effect": 0.2, "curves": ["age"]}, "Unknown curves"),
        ({"effect": 0.2, "curves": {"people": [2]}}, "people must be"),
    ],
)
def test_impossible_requests_are_refused_before_any_simulation(options, message, monkeypatch):
    monkeypatch.setattr(replicates, "run_all", None)
    with pytest.raises(McGurkError, match=message):
        power(**options)


def test_a_power_that_no_effect_gives_is_refused():
    with pytest.raises(mcgurk.NotEstimableError, match="however large"):
        raw_power(parameter="noise", people=10)


def test_a_power_that_levels_off_below_the_wanted_one_is_no_answer(monkeypatch):
    def three_in_ten_fail(study, draw):
        found = raw_rate(study, draw)
        return found._replace(p_value=1.0 if draw.noise[0] < 0.22 else found.p_value)

    raw_rate = replicates._raw_rate
    monkeypatch.setattr(replicates, "_raw_rate", three_in_ten_fail)
    with pytest.raises(mcgurk.NotEstimableError, match=r"levels off|however large"):
        raw_power(people=20, stimuli=2, studies=400)

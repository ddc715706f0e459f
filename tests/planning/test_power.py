from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import UNDER_WINE

import mcgurk
from mcgurk import McGurkError, Population, power, simulate
from mcgurk.data.contrasts import terms_of
from mcgurk.inference.comparison import evidence_for
from mcgurk.planning import replicates
from mcgurk.planning.study_tests import raw_rate_tests
from mcgurk.plot.planning import power_curve, power_figure

raw_power = partial(power, test="raw-rate")
# Mean fusion is nearly linear in threshold here, so it is normal and the t-test's power has a closed form.
LINEAR = Population({"a": 0.7}, threshold_sd=0.2, noise_median=2, log_noise_sd=0)


def t_test_power(d, people):
    df = people - 2
    return stats.nct.sf(stats.t.isf(0.025, df), df, d * np.sqrt(people) / 2)


VISITS = {"visit": ["pre", "post"]}
GROUP_BY_VISIT = {"conditions": VISITS, "term": "group:visit"}
# Each has the names of its groups, for `compare`, and its arguments.
DESIGNS = {
    "two groups": (["group"], {"share": 0.4, "seen": 5}),
    "covariate": ([], {"predictor": "covariate"}),
    "visits": ([], {"conditions": VISITS}),
    "group × visit": (["group"], GROUP_BY_VISIT | {"background": {"group": 0.3}, "dropout": 0.2}),
    "baselines that compare puts last": (
        ["dx"],
        {"groups": {"dx": ["autism", "control"]}, "conditions": {"ear": ["right", "left"]}, "term": "ear"},
    ),
    "three groups": (["site"], {"groups": {"site": ["x", "y", "z"]}}),
    "numeric levels": (["group"], {"conditions": {"lag": [0, 100, 400]}, "term": "group:lag"}),
    "covariate in groups and visits": (
        ["site"],
        {"predictor": "covariate", "groups": {"site": ["x", "y"]}, "conditions": VISITS, "dropout": 0.3},
    ),
    "four factors": (
        ["sex", "age"],
        {"groups": {"sex": ["f", "m"], "age": ["young", "old"]}, "term": "Noise:age"}
        | {"conditions": VISITS | {"noise": ["quiet", "babble"]}, "dropout": 0.2},
    ),
}


def compared(data, by):
    covariates = ["covariate"] if "covariate" in data.participants else None
    return mcgurk.compare(data, by, covariates=covariates)


@pytest.mark.parametrize(
    ("design", "parameter", "effect", "stimuli"),
    [(name, "threshold", 0.2, 6) for name in DESIGNS]
    + [("two groups", "noise", 1.5, 6), ("two groups", "fusion", 15, 6), ("covariate", "noise", 1.5, 6)]
    + [("group × visit", "noise", 2, 6), ("group × visit", "fusion", 10, 2), ("visits", "threshold", 0.2, 1)],
)
def test_it_runs_the_tests_that_compare_runs(design, parameter, effect, stimuli):
    by, options = DESIGNS[design]
    options = options | {"people": 25, "stimuli": stimuli}
    result = power(parameter=parameter, effect=effect, studies=10, **options)
    ours = result.studies.iloc[-2:]
    data = simulate(seed=int(ours["seed"].iloc[0]), **{f"{parameter}_effect": effect}, **options).data
    theirs = compared(data, by)
    rows = [(result.term, "noise" if parameter == "noise" else "threshold"), (result.term, "fusion")]
    p_values = theirs.overall.set_index(["term", "parameter"])["p_value"][rows]
    assert ours["p_value"].tolist() == pytest.approx(p_values.tolist(), rel=1e-9)
    # One of compare's contrasts is the last level less the first, or the reverse.
    sizes = theirs.effects.set_index(["term", "parameter"])["estimate"].abs().sort_index()
    for estimate, row in zip(ours["estimate"], rows, strict=True):
        assert np.isclose(sizes[[row]], abs(estimate), rtol=1e-9).any()


@given(st.sampled_from(list(DESIGNS)), st.integers(20, 45), st.integers(1, 9), st.integers(0, 99))
def test_the_raw_rate_test_is_the_plain_test_of_fusion(design, people, trials, seed):
    by, options = DESIGNS[design]
    options = options | {
        "people": people,
        "trials": {f"s{number}": trials + number for number in range(1, 7)},
    }
    result = raw_power(effect=0.1, studies=10, seed=seed, **options)
    last = result.studies.iloc[-1]
    data = simulate(seed=int(last["seed"]), threshold_effect=0.1, **options).data
    evidence = evidence_for(data, by, ["covariate"] if "predictor" in options else None, None, None)
    (term,) = (term for term in terms_of(evidence.design) if term.name == result.term)
    repeated = any(name in data.conditions for name in term.name.split(":"))
    test = evidence.design.sandwich.joint_test(evidence.plain("fusion"), term.joint, repeated=repeated)
    assert last["p_value"] == pytest.approx(test.p_value, rel=1e-9)


def test_group_by_visit_is_welchs_test_of_the_changes():
    options = GROUP_BY_VISIT | {"people": 31, "dropout": 0.25}
    first = raw_power(effect=0.2, studies=10, **options).studies.iloc[0]
    counts = simulate(seed=int(first["seed"]), threshold_effect=0.2, **options).counts
    means = counts.pivot_table("fused", ["group", "participant"], "visit").dropna() / 10
    change = means["post"] - means["pre"]
    assert first["p_value"] == pytest.approx(
        stats.ttest_ind(change["B"], change["A"], equal_var=False).pvalue
    )
    assert first["estimate"] == pytest.approx(change["B"].mean() - change["A"].mean())


def test_an_effect_has_its_sign_whichever_level_compare_takes_for_the_reference():
    summary = power(
        groups={"dx": ["autism", "control"]}, effect=0.5, people=40, stimuli=4, studies=10
    ).summary
    assert (summary["wrong_sign"] == 0).all()


def test_solving_group_by_visit_matches_the_t_test_of_changes():
    solve = partial(raw_power, LINEAR, trials=100_000, change_sd=0.2, **GROUP_BY_VISIT)
    people = solve(effect=0.1, dropout=0.2)
    assert people.people == pytest.approx(128 / 0.8, abs=3 * people.error) and people.error < 6
    assert "test of group:visit needs" in people.answer and "before any drop out" in people.answer
    assert t_test_power(solve(people=50).effect / 0.2, 50) == pytest.approx(0.8, abs=0.03)


def test_solving_for_three_groups_matches_the_anovas_closed_form():
    result = raw_power(LINEAR, trials=100_000, groups={"site": ["x", "y", "z"]}, effect=0.1)
    df = 2, result.people - 3
    noncentrality = result.people * np.var([0, 0.05, 0.1]) / 0.2**2
    assert result.people % 3 == 0
    assert stats.ncf.sf(stats.f.isf(0.05, *df), *df, noncentrality) == pytest.approx(0.8, abs=0.035)


def test_an_interaction_from_equal_shifts_is_not_called_power():
    options = GROUP_BY_VISIT | {"background": {"group": 0.6, "visit": 0.3}, "stimuli": 6}
    result = raw_power(effect=0, people=200, studies=300, curves={"trials": [5]}, **options)
    (note,) = result.notes
    assert result.power > 0.4 and "not its power" in result.answer
    assert note.code == "raw_rates_show_background"
    assert "Power" not in power_curve(result).get_ylabel()
    assert result.summary[["inflation", "wrong_sign"]].isna().all(axis=None)
    assert note.fields["points"] == pytest.approx(100 * result.studies["estimate"].mean(), abs=0.5)
    with pytest.raises(mcgurk.NotEstimableError, match="nothing to solve"):
        raw_power(effect=0.2, **options)
    # Groups that only start apart give none.
    apart = raw_power(effect=0, people=60, background={"group": 0.6}, **GROUP_BY_VISIT)
    assert not apart.notes and apart.power == pytest.approx(0.05, abs=3 * apart.error)


def test_the_design_is_described_as_it_is_drawn():
    options = {"people": 40, "stimuli": 8, "design": "by-group", "seen": 7}
    observed = simulate(**options).data.observed
    assert set(observed.sum(axis=1)) == {6} and observed.all(axis=0).sum() == 4
    described = raw_power(effect=0.2, studies=10, **options).design
    assert "each person sees 6, the groups sharing the middle 4," in described


def test_curves_keep_the_design():
    options = GROUP_BY_VISIT | {"effect": 0.2, "dropout": 0.3, "background": {"group": 0.3}, "studies": 100}
    curves = raw_power(people=40, curves=True, **options).curves.set_index(["over", "value"])["power"]
    assert curves["people"].index.min() == 8
    assert curves["people", 80] == raw_power(people=80, **options).power
    assert curves["stimuli", 2] == raw_power(people=40, stimuli=2, **options).power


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


def test_the_least_effect_is_given_in_both_directions():
    design = {"source": "2024", "parameter": "fusion", "people": 40, "stimuli": 14}
    result = raw_power(studies=1000, **design)
    up, down = result.effects.itertuples()
    assert (up.direction, down.direction) == ("increase", "decrease")
    assert result.effect == up.effect
    # These people seldom fuse, and the floor squeezes their spread, so a decrease is the easier to find.
    assert 0 < -down.effect < 0.8 * up.effect
    assert f"an increase of {up.effect:.3g} ± " in result.answer
    assert f"or a decrease of {-down.effect:.3g} ± " in result.answer
    for row, lower in [(up, False), (down, True)]:
        assert raw_power(effect=row.effect, seed=1, **design).power == pytest.approx(0.8, abs=0.05)
        assert raw_power(studies=1000, lower=lower, **design).effects["effect"].tolist() == [row.effect]


def test_strong_stimuli_leave_room_only_for_a_decrease():
    strong = Population({"a": -0.1, "b": 0.0, "c": 0.1, "d": 0.2})
    solve = partial(raw_power, strong, parameter="fusion", people=20, studies=400)
    assert solve(effect=-50).power > 0.9
    result = solve()
    assert -50 < result.effect < -30 and result.effects["effect"].isna().tolist() == [True, False]
    assert "needs a decrease of" in result.answer and "No increase, however large" in result.answer
    with pytest.raises(mcgurk.NotEstimableError, match="No increase"):
        solve(lower=False)


@pytest.mark.parametrize("seed", range(4))
def test_a_measured_power_that_is_not_the_wanted_one_is_explained(seed):
    result = raw_power(parameter="fusion", effect=20, studies=200, curves="people", seed=seed)
    on_curve = result.curves.set_index("value")["power"][result.people]
    explained = [note.fields["measured"] for note in result.notes if note.code == "power_measured_again"]
    assert explained == ([] if f"{on_curve:.0%}" == "80%" else [on_curve])


def test_a_pilot_of_one_stimulus_gives_people_who_answer_like_its_own():
    pilot = simulate(Population({"clip": 0.9}, dispersion=0.9), people=200, seed=1).data
    again = simulate(pilot, people=4000)
    assert again.data.rates.mean() == pytest.approx(pilot.rates.mean(), abs=0.025)
    assert again.data.rates.std() == pytest.approx(pilot.rates.std(), abs=0.015)
    assert [note.code for note in again.notes] == ["source_has_one_stimulus"]


@pytest.mark.parametrize(
    ("people", "trials", "message"), [(12, None, "without their numbers of trials"), (3, 10, "at least 5")]
)
def test_a_pilot_that_describes_no_population_is_the_fault_of_the_source(people, trials, message):
    data = mcgurk.Dataset.from_matrix(simulate(people=people, stimuli=4).data.rates, trials)
    with pytest.raises(mcgurk.NotEstimableError, match=message) as refusal:
        raw_power(mcgurk.fit(data), effect=0.2)
    assert refusal.value.option == "source"


def test_the_hierarchical_search_reaches_the_power():
    result = power("2024", effect=0.5, stimuli=5, studies=60)
    assert result.power == pytest.approx(0.8, abs=0.13)
    assert 20 <= result.people <= 40  # people's true thresholds would need 22
    assert result.summary["inflation"].between(0.9, 1.5).all()


def test_an_effect_too_large_to_miss_needs_the_fewest_people():
    result = raw_power(LINEAR, effect=3, trials=1000, studies=200)
    assert (result.people, result.power) == (6, 1) and result.notes[0].code == "more_power_than_asked"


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


@pytest.mark.parametrize(
    ("parameter", "tests"), [("threshold", ["hierarchical", "raw-rate"]), ("noise", ["raw-rate"])]
)
def test_two_stimuli_on_a_curve_can_show_threshold_but_not_noise(parameter, tests):
    result = power(parameter=parameter, effect=0.5, people=12, stimuli=3, studies=10, curves={"stimuli": [2]})
    assert result.curves.query("value == 2")["test"].tolist() == tests


@pytest.mark.skipif(UNDER_WINE, reason="Dask never finishes setting its clock under Wine")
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
        ({"effect": 0.2, "power": 1}, "power= must be"),
        ({"effect": 0.2, "power": 0.01}, "power= must be"),
        ({"effect": 2, "parameter": "noise", "stimuli": 2}, "at least 3 stimuli"),
        ({"effect": 2, "parameter": "noise", "source": Population(dict.fromkeys("abcd", 0.7))}, "different"),
        ({"people": 10, "effect": 0.2, "dropout": 0.5, **GROUP_BY_VISIT}, "at least 12"),
        ({"people": 1500, "effect": 0.2, **GROUP_BY_VISIT}, "up to 1,000"),
        ({"effect": 0.2, "test": "raw-rate", "design": "by-group"}, "nothing to solve"),
        ({"effect": 0.2, "curves": ["age"]}, "Unknown curves"),
        ({"effect": 0.2, "curves": {"people": 60}}, "a list of values"),
        ({"effect": 0.2, "curves": {"people": [2]}}, "people= must be"),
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
    def three_in_ten_fail(study, draws):
        draws = list(draws)
        pairs = zip(draws, raw_rate_tests(study, draws), strict=True)
        return [found._replace(p_value=1.0) if draw.noise[0] < 0.22 else found for draw, found in pairs]

    monkeypatch.setattr(replicates, "raw_rate_tests", three_in_ten_fail)
    with pytest.raises(mcgurk.NotEstimableError, match=r"levels off|however large"):
        raw_power(people=20, stimuli=2, studies=400)


def test_a_decrease_with_too_much_power_is_pointed_out_beside_the_increase(monkeypatch):
    def finds_every_decrease(study, draws):
        found = raw_rate_tests(study, draws)
        return (
            [each._replace(p_value=min(each.p_value, 0.04)) for each in found]
            if study.threshold_shift < 0
            else found
        )

    monkeypatch.setattr(replicates, "raw_rate_tests", finds_every_decrease)
    result = raw_power(people=20, stimuli=2, studies=200)
    assert result.effects["power"].tolist() == [pytest.approx(0.8, abs=0.08), 1]
    (note,) = (each for each in result.notes if each.code == "more_power_than_asked")
    assert note.fields == {"reached": 1, "direction": "decrease"}

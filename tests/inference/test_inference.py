from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import REAL_DATA, needs_real_data, run

import mcgurk
from mcgurk import Dataset, NotEstimableError, OptionError
from mcgurk.model.sampling import draw_people, draw_rates
from mcgurk.planning.sources import PAPER_LIKE
from mcgurk.support.statistics import holm, welch

PAPER, DISPARITY = PAPER_LIKE["2024"], np.linspace(0.2, 1.3, 8)


def rates_of(threshold, noise, rng, disparity=DISPARITY):
    return rng.binomial(10, draw_rates(PAPER, threshold, noise, disparity, rng)) / 10


def study(people=120, *, shift=0.0, factor=1.0, age_slope=0.0, odd=0.0, labels="ab", seed=0):
    """The last label's people have the shift, the factor on noise, and the odd fourth stimulus. They are older."""
    rng = np.random.default_rng(seed)
    group = np.array(list(labels))[np.arange(people) % len(labels)]
    last = group == labels[-1]
    age = rng.normal(30, 8, people) + 12 * last
    threshold, noise = draw_people(PAPER, people, rng)
    disparity = DISPARITY + odd * np.outer(last, np.arange(8) == 3)
    threshold, noise = threshold + shift * last + age_slope * (age - 30), noise * factor**last
    rates = rates_of(threshold[:, None], noise[:, None], rng, disparity)[:, 0]
    columns = pd.DataFrame({"Group": group, "age": age}, index=[str(i + 1) for i in range(people)])
    return Dataset.from_matrix(rates, 10, unnamed_participant_columns=columns, simulated=True)


def with_rates(data, rates, trials):
    return Dataset.from_matrix(rates, trials, unnamed_participant_columns=data.unnamed_participant_columns)


def effects(result):
    return result.effects.set_index("parameter")


def test_welch_and_holm_match_references():
    first, second = np.array([1.0, 2, 4, 7]), np.array([3.0, 9, 8, 12, 15])
    theirs, ours = stats.ttest_ind(second, first, equal_var=False), welch(first, second)
    assert (ours.p_value, ours.low, ours.high) == pytest.approx(
        (theirs.pvalue, *theirs.confidence_interval())
    )
    # As R's p.adjust(c(0.04, NA, 0.01, 0.03), "holm").
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )


def test_a_noise_difference_is_found_and_the_curves_cross():
    result = mcgurk.compare_groups(study(factor=2.5), by="group")
    noise, threshold = effects(result).loc["noise"], effects(result).loc["threshold"]
    assert noise["ratio_low"] < 2.5 < noise["ratio_high"]
    assert noise["p_value"] < 0.001 < threshold["p_value"]
    assert noise["direction"] == "Noise is higher in b than in a."
    assert result.crossings["more_fusion_below"].tolist() == ["a"]
    assert not result.invariance["differs"].any()
    assert result.simulated
    for group, observed in result.stimuli.groupby("group"):
        curve = result.curves[result.curves["group"] == group]
        expected = np.interp(observed["disparity"], curve["disparity"], curve["predicted"])
        assert observed["observed"].tolist() == pytest.approx(expected, abs=0.08)


def test_the_reference_only_changes_the_sign():
    data = study(shift=0.3)
    first, second = (effects(mcgurk.compare_groups(data, "group", reference=name)) for name in "aB")
    assert first["low"]["threshold"] < 0.3 < first["high"]["threshold"]
    assert second["estimate"].tolist() == pytest.approx(-first["estimate"], abs=0.01)
    assert second["se"].tolist() == pytest.approx(first["se"], rel=0.03)


def test_three_groups():
    result = mcgurk.compare_groups(study(shift=0.5, labels="abc"), "group")
    found = result.effects.query("parameter == 'threshold'")
    assert (found["p_holm"] < 0.05).tolist() == [False, True, True]
    assert (result.overall["p_value"] < 0.01).tolist() == [True, False]


def test_a_covariate_explains_a_group_difference_away():
    data = study(200, age_slope=0.04)
    assert effects(mcgurk.compare_groups(data, "group"))["p_value"]["threshold"] < 0.001
    assert effects(mcgurk.compare_groups(data, "group", covariates=["age"]))["p_value"]["threshold"] > 0.05
    result = mcgurk.regress(data, ["age", "group"])
    age = result.effects.query("variable == 'age' and parameter == 'threshold'").iloc[0]
    assert age["low"] < 0.04 < age["high"]
    assert "age" in result.stepwise.models["selected"][0]


def test_a_stimulus_that_differs_between_groups_is_named():
    result = mcgurk.compare_groups(study(odd=0.4), "group")
    named = result.invariance.query("differs")
    assert named["stimulus"].tolist() == ["4"]
    assert named["shift"].iloc[0] == pytest.approx(0.4, abs=0.2)
    assert any("'4'" in note for note in result.notes)


def test_a_stimulus_that_one_small_group_always_fuses_is_named():
    data = study(45, labels="abc")
    rates = data.rates.copy()
    rates[2::3, 6] = 1
    named = mcgurk.compare_groups(with_rates(data, rates, 10), "group").invariance.query("differs")
    assert ("7", "c") in zip(named["stimulus"], named["group"], strict=True)
    assert set(named["stimulus"]) == {"7"}


def test_different_stimuli_fool_the_raw_rates_but_not_the_model():
    data = study(300)
    last = np.arange(300)[:, None] % 2 == 1
    result = mcgurk.compare_groups(
        data.without_cells(np.where(last, DISPARITY < 0.5, DISPARITY > 1)), "group"
    )
    assert result.other_tests["p_value"][0] < 0.001
    assert (result.effects["p_value"] > 0.05).all()


def test_impossible_comparisons_say_why():
    data = study(30)
    with pytest.raises(OptionError, match="not a variable"):
        mcgurk.compare_groups(data, "diagnosis")
    twice = Dataset.from_matrix(np.dstack([data.rates] * 2), 10, levels={"visit": ["pre", "post"]})
    with pytest.raises(OptionError, match="gives the groups"):
        mcgurk.compare_groups(twice, None)
    with pytest.raises(NotEstimableError, match="use regress"):
        mcgurk.compare_groups(data, "age")
    with pytest.raises(NotEstimableError, match="Each group needs 3"):
        mcgurk.compare_groups(data.select([0, 1, 2, 3, 4, 6]), "group")
    with pytest.raises(OptionError, match="trials="):
        mcgurk.compare_groups(with_rates(data, data.rates, None), "group")
    assert mcgurk.regress(with_rates(data, data.rates, None), ["age"]).hierarchical is None


@pytest.fixture
def two_conditions(tmp_path):
    rng = np.random.default_rng(0)
    threshold, noise = draw_people(PAPER, 50, rng)
    tables = [
        Dataset.from_matrix(rates_of(threshold - shift, noise, rng), 10).counts.assign(level=level)
        for level, shift in [("clear", 0), ("noisy", rng.normal(0.2, 0.1, 50))]
    ]
    pd.concat(tables).drop(columns="rate").assign(simulated="yes").to_csv(
        tmp_path / "counts.csv", index=False
    )
    return tmp_path / "counts.csv"


def test_a_conditions_shift_is_recovered(two_conditions):
    result = mcgurk.compare_conditions(mcgurk.read(two_conditions, condition="level"))
    shift = result.effects.iloc[0]
    assert 0 < shift["low"] < 0.2 < shift["high"]
    assert len(result.stimuli) == 16
    assert shift["direction"] == "Fusion is lower with level = noisy than with clear."


def test_a_conditions_sentence_says_what_a_wide_rule_counted(two_conditions):
    data = replace(mcgurk.read(two_conditions, condition="level"), reading_options={"rule": "non-auditory"})
    (sentence,) = mcgurk.compare_conditions(data).effects["direction"]
    assert sentence.startswith("The share of non-auditory answers is lower")


def test_reliabilities_are_near_the_truth(two_conditions):
    simulated = mcgurk.simulate("2024", people=300)
    fit = mcgurk.fit(simulated.data, "hierarchical")
    for row in mcgurk.reliability(fit).estimates.itertuples():
        link = np.log if row.parameter == "noise" else np.positive
        truth = (
            np.corrcoef(link(getattr(fit, row.parameter)), link(simulated.participants[row.parameter]))[0, 1]
            ** 2
        )
        assert row.reliability == pytest.approx(truth, abs=0.08)
        assert row.low < row.reliability < row.high
    assert "visits" in run("reliability", two_conditions, "--visit", "level").stdout


def test_checks_find_a_reversed_person_and_an_unrelated_stimulus():
    rates = study().rates.copy()
    clean = mcgurk.check_model(Dataset.from_matrix(rates, 10))
    assert clean.participants["fits_badly"].sum() <= 2
    assert clean.spread["observed"].tolist() == pytest.approx(clean.spread["simulated"], abs=0.03)
    rates[0], rates[1:, 3] = [0, 0, 0, 0, 1, 1, 1, 1], rates[:0:-1, 3].copy()
    checks = mcgurk.check_model(Dataset.from_matrix(rates, 10))
    assert checks.participants["fits_badly"][0]
    assert checks.stimuli.query("fits_badly")["stimulus"].tolist() == ["4"]


def test_the_compare_command_writes_the_librarys_numbers(tmp_path):
    assert (
        run("compare", "--example", "--by", "group", "--covariates", "age", "--out", tmp_path).exit_code == 0
    )
    expected = mcgurk.compare_groups(mcgurk.example_data(), "group", covariates=["age"]).effects
    assert pd.read_csv(tmp_path / "groups-effects.csv")["p_value"].tolist() == pytest.approx(
        expected["p_value"]
    )


@needs_real_data
def test_gau_shows_less_fusion_in_the_incongruent_context():
    options = {"where": "trial_type=2", "rule": "expected-fusion", "condition": "block_type"}
    result = mcgurk.compare_conditions(mcgurk.read(REAL_DATA / "gau-2016/trials.csv", **options))
    assert result.conditions["observed"].round(3).tolist() == [0.730, 0.677]
    assert result.effects["estimate"][0] > 0

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from clinic import clinical_study
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import REAL_DATA, needs_real_data

import mcgurk
from mcgurk import DataError, Dataset, NotEstimableError, OptionError
from mcgurk.model.group_model import GroupModel

DESIGNS = REAL_DATA.parent / "cases" / "designs"
SCORES = np.array(
    [
        [0.1, 0.3, 0.2, 0.6, 0.4, 0.5, 0.2, 0.9],
        [0.3, 0.4, 0.2, 0.9, 0.5, 0.9, 0.1, 1.0],
        [0.2, 0.8, 0.5, 0.7, 0.9, 0.6, 0.6, 0.9],
    ]
)


def row(result, term, parameter, table="effects"):
    (found,) = getattr(result, table).query("term == @term and parameter == @parameter").itertuples()
    return found


def codes(result):
    return {note.code for note in result.notes}


def by_visit(data):
    """People × visits: mean fusion."""
    means = data.counts.pivot_table("rate", "participant", "visit")
    return means.loc[list(data.participant_ids), list(data.levels["visit"])].to_numpy()


def assert_same_test(ours, theirs):
    assert (ours.estimate / ours.se, ours.df, ours.p_value, ours.low, ours.high) == pytest.approx(
        (theirs.statistic, theirs.df, theirs.pvalue, *theirs.confidence_interval())
    )


@given(sizes=st.tuples(st.integers(4, 12), st.integers(4, 12)), seed=st.integers(0, 99))
def test_fusion_rows_are_the_paired_or_welch_test(sizes, seed):
    rates = np.random.default_rng(seed).random((sum(sizes), 3, 2))
    is_b = np.repeat([False, True], sizes)
    people = pd.DataFrame({"group": np.where(is_b, "b", "a")})
    data = Dataset.from_matrix(rates, levels={"visit": ["pre", "post"]}, participant_variables=people)
    pre, post = rates.mean(axis=1).T
    assert_same_test(row(mcgurk.compare(data), "visit", "fusion"), stats.ttest_rel(post, pre))
    mixed = mcgurk.compare(data, by="group")
    for term, score in [("group", (pre + post) / 2), ("group:visit", post - pre)]:
        assert_same_test(
            row(mixed, term, "fusion"), stats.ttest_ind(score[is_b], score[~is_b], equal_var=False)
        )
    within_b = mixed.simple_effects.query("within == \"group 'b'\"").iloc[0]
    assert_same_test(within_b, stats.ttest_rel(post[is_b], pre[is_b]))


def test_overall_tests_match_r():
    # anova(lm(y ~ 1), X = ~1, test = "Spherical"), with Greenhouse and Geisser's correction.
    repeated = mcgurk.compare(Dataset.from_matrix(SCORES.T[:, None], levels={"level": "xyz"}))
    test = row(repeated, "level", "fusion", "overall")
    assert (test.f, test.p_value) == pytest.approx((4.51178, 0.06126871356), rel=1e-4)
    # oneway.test(y ~ g)
    people = pd.DataFrame({"g": np.repeat(list("abc"), [5, 7, 8])})
    between = mcgurk.compare(
        Dataset.from_matrix(SCORES.reshape(-1, 1)[:20], participant_variables=people), "g"
    )
    test = row(between, "g", "fusion", "overall")
    assert (test.f, test.df1, test.df2, test.p_value) == pytest.approx(
        (1.7798931803, 2.0000000000, 11.2272273473, 0.2130919919)
    )


def test_an_adjusted_difference_is_that_of_least_squares(visits):
    age = np.random.default_rng(1).normal(40, 10, 60) + np.repeat([0, 8], 30)
    data = visits([[0], [0.3]], age=age)
    result = mcgurk.compare(data, "group", covariates="age")
    columns = np.column_stack([np.ones(60), np.repeat([0, 1], 30), age])
    _, group, slope = np.linalg.lstsq(columns, data.rates.mean(axis=1))[0]
    assert [row(result, term, "fusion").estimate for term in ("group", "age")] == pytest.approx(
        [group, slope]
    )
    assert np.diff(result.means["fusion"]) == pytest.approx(group)
    assert result.means["fusion_observed"].tolist() == pytest.approx(data.rates.reshape(2, -1).mean(axis=1))


def test_equal_shifts_near_the_ceiling_explain_an_interaction(visits):
    result = mcgurk.compare(visits([[0, 0.4], [0.8, 1.2]], people=40), "group")
    assert row(result, "group:visit", "fusion").p_value < 0.001
    assert row(result, "group:visit", "threshold").p_value > 0.05
    assert row(result, "visit", "threshold").low < 0.4 < row(result, "visit", "threshold").high
    assert "Equal shifts of threshold would give most" in result.findings[-1]


def test_a_shift_in_one_group_is_no_ceiling_effect(visits):
    result = mcgurk.compare(visits([[0, 0], [0, 0.3]]), "group")
    shift = row(result, "group:visit", "threshold")
    assert (shift.level, shift.reference) == ("b:post", "a:pre")
    assert 0 < shift.low < 0.3 < shift.high
    assert result.needs_simple_effects
    assert "Equal shifts" not in " ".join(result.findings)


def test_a_change_of_noise_is_no_shift(visits):
    result = mcgurk.compare(visits([[0, 0]], noise=[1, 2], people=60, disparity=np.linspace(0.6, 1.6, 10)))
    assert row(result, "visit", "fusion").p_value < 0.01 < row(result, "visit", "threshold").p_value
    assert row(result, "visit", "noise").low < np.log(2) < row(result, "visit", "noise").high


def test_each_group_has_its_own_lapses_and_dispersion():
    disparities = {f"s{i}": value for i, value in enumerate(np.linspace(0, 1.4, 12))}
    truths = [{"dispersion": 0.05, "lapse": 0.0}, {"dispersion": 0.5, "lapse": 0.12}]
    parts = [
        mcgurk.simulate(mcgurk.Population(disparities, **truth), people=150).data.rates for truth in truths
    ]
    people = pd.DataFrame({"group": np.repeat(["a", "b"], 150)})
    result = mcgurk.compare(Dataset.from_matrix(np.vstack(parts), 10, participant_variables=people), "group")
    assert result.fit.population["lapse"].tolist() == pytest.approx([0, 0.12], abs=0.03)
    assert result.fit.population["dispersion"].tolist() == pytest.approx([0.05, 0.5], rel=0.4)
    assert row(result, "group", "noise").p_value > 0.05


def test_people_who_guess_are_named_and_do_not_pass_for_noise(visits):
    data = visits([[0], [0]], people=40, disparity=np.linspace(0, 1.4, 12))
    rates = data.rates.copy()
    rates[-5:] = np.random.default_rng(0).binomial(10, 0.5, (5, 12)) / 10
    result = mcgurk.compare(
        Dataset.from_matrix(rates, 10, participant_variables=data.participant_variables), "group"
    )
    (named,) = (note.fields["participants"] for note in result.notes if note.code == "answers_like_guesses")
    # Now and then a real person is as flat.
    assert set(named) >= set(data.participant_ids[-5:]) and len(named) <= 6
    assert row(result, "group", "noise").p_value > 0.05
    assert result.means["people"].tolist() == [40, 40]


@pytest.mark.parametrize("disparity", [[0.7], [0.4, 1.0], [0.7] * 5])
def test_few_or_equal_stimuli_give_a_threshold_and_no_claim_about_noise(visits, disparity):
    result = mcgurk.compare(visits([[0], [0.5]], disparity=disparity), "group")
    assert set(result.effects["parameter"]) == {"fusion", "threshold"}
    assert row(result, "group", "threshold").low > 0
    assert "noise" not in result.participants
    assert codes(result) & {"too_few_stimuli_for_noise", "stimuli_too_alike_for_noise"}


def test_groups_with_no_stimulus_in_common_get_their_rates_and_the_reason(visits):
    data = visits([[0, 0.3], [0, 0.3]])
    apart = data.without_cells((np.arange(60) < 30)[:, None] == (np.arange(6) < 3))
    result = mcgurk.compare(apart, "group")
    assert set(result.effects["term"]) == {"visit"}
    assert result.means["fusion"].tolist() == pytest.approx(
        by_visit(apart).reshape(2, 30, 2).mean(axis=1).ravel()
    )
    assert "levels_saw_different_stimuli" in codes(result)
    assert result.fit is None
    known = dict(zip(data.stimulus_ids, np.linspace(0.2, 1.2, 6), strict=True))
    assert row(mcgurk.compare(apart, "group", calibration=known), "group", "fusion").p_value > 0.05


@pytest.mark.parametrize("factors", ["on other stimuli", "changing together"])
def test_rates_that_are_called_observed_are_not_adjusted(visits, factors):
    is_b = np.arange(60) >= 30
    data = visits([[0], [0]], site=np.where(is_b, "x", "y"))
    data = replace(
        data, participant_variables=data.participant_variables.assign(age=50 * data.rates[:, 2] + 15 * is_b)
    )
    if factors == "on other stimuli":
        data = data.without_cells(is_b[:, None] == (np.arange(6) < 3))
    result = mcgurk.compare(
        data, "group" if factors == "on other stimuli" else ["group", "site"], covariates="age"
    )
    (sentence,) = (each for each in result.findings if "As observed" in each)
    observed = np.nanmean(data.rates, axis=1).reshape(2, 30).mean(axis=1)
    assert re.findall(r"[\d.]+%", sentence) == [f"{rate:.1%}" for rate in observed]
    assert np.abs(result.means["fusion"] - observed).min() > 0.01


def test_a_model_that_did_not_converge_is_quoted_nowhere(visits, monkeypatch):
    monkeypatch.setattr(GroupModel, "converged", False)
    data = visits([[0], [0]], age=np.append(np.linspace(19, 25, 59), 80))
    result = mcgurk.compare(
        data.without_cells((np.arange(60) < 30)[:, None] & (np.arange(6) < 2)), "group", covariates="age"
    )
    notes = {note.code: note for note in result.notes}
    assert list(notes["great_leverage"].fields["without"]) == ["fusion"]
    assert "threshold" not in " ".join(result.findings)
    assert "fusion on common stimuli" in notes["comparison_not_converged"]


def test_noise_that_was_played_is_kept_apart_from_the_models(visits):
    result = mcgurk.compare(visits([[0]], noise_exposure=np.arange(30) % 7), covariates="noise_exposure")
    assert ", and sensory noise " in result.findings[-1]


def test_partly_different_stimuli_are_put_on_common_ones(visits):
    data = visits([[0], [0]], people=150)
    hidden = np.where((np.arange(300) < 150)[:, None], np.arange(6) < 2, np.arange(6) > 3)
    result = mcgurk.compare(data.without_cells(hidden), "group")
    assert np.diff(result.means["fusion_observed"]) > 0.15
    assert result.means["fusion"].tolist() == pytest.approx(data.rates.reshape(2, -1).mean(axis=1), abs=0.02)
    ours, complete = row(result, "group", "fusion"), row(mcgurk.compare(data, "group"), "group", "fusion")
    assert (ours.estimate, ours.se) == pytest.approx((complete.estimate, complete.se), abs=0.025)
    assert not result.fit.shares_spread


def test_dropouts_are_counted_and_the_means_describe_the_rest(visits):
    data = visits([[0, 0], [0, 0]])
    keen = by_visit(data)[:, 0] > 0.6
    result = mcgurk.compare(data.with_cells(~(keen[data.cells.person] & (data.cells.level[:, 0] == 1))))
    (note,) = (note for note in result.notes if note.code == "dropouts")
    assert len(note.fields["participants"]) == keen.sum()
    assert result.means["fusion"].tolist() == pytest.approx(by_visit(data)[~keen].mean(axis=0))
    assert result.means["people"].tolist() == [(~keen).sum()] * 2


def test_dropouts_are_not_the_only_people_left_out(visits):
    data = visits([[0, 0]], age=np.append(np.arange(27.0) % 9, [np.nan] * 3))
    result = mcgurk.compare(
        data.with_cells((data.cells.person >= 4) | (data.cells.level[:, 0] == 0)), covariates="age"
    )
    (note,) = (note for note in result.notes if note.code == "dropouts")
    assert result.means["people"].tolist() == [23, 23]
    assert note.endswith("describe 23 of the others.")


def test_controls_who_came_once_leave_the_simple_effects(visits):
    data = visits([[0, 0], [-0.4, 0]])
    result = mcgurk.compare(
        data.with_cells((data.cells.person >= 30) | (data.cells.level[:, 0] == 0)), "group"
    )
    assert result.effects.empty
    fusion = result.simple_effects.query("parameter == 'fusion'")
    assert fusion[["term", "within"]].to_numpy().tolist() == [
        ["group", "visit 'pre'"],
        ["visit", "group 'b'"],
    ]
    assert len(result.findings) == 2
    assert "empty_cells" in codes(result)


def test_a_condition_that_never_changes_for_anyone_names_groups(visits):
    data = visits([[0], [0.3]])
    is_b = (data.participants["group"] == "b").to_numpy()[:, None]
    rates = np.stack([np.where(is_b, np.nan, data.rates), np.where(is_b, data.rates, np.nan)], axis=2)
    result = mcgurk.compare(Dataset.from_matrix(rates, 10, levels={"group": ["a", "b"]}))
    assert (result.by, result.conditions) == (("group",), ())
    assert result.findings == mcgurk.compare(data, "group").findings


def test_groups_that_were_read_as_a_condition_keep_their_exclusions():
    as_condition, as_group = (
        mcgurk.compare(clinical_study(condition="group")),
        mcgurk.compare(clinical_study(), "group"),
    )
    assert as_condition.exclusions["excluded"].tolist() == [0, 7]
    assert as_condition.findings == as_group.findings


def test_conditions_that_change_together_get_their_rates():
    rates = np.full((8, 1, 2, 2), np.nan)
    rates[:, 0, 0, 0], rates[:, 0, 1, 1] = SCORES[:2]
    result = mcgurk.compare(Dataset.from_matrix(rates, 10, levels={"visit": ["1", "2"], "list": ["a", "b"]}))
    (finding,) = result.findings
    assert "change together" in finding
    assert "40.0% for visit '1', list 'a'" in finding


def test_sentences_say_what_a_wide_rule_counted():
    answers = np.random.default_rng(0).multinomial(30, [[0.2, 0.5, 0.3]] * 8 + [[0.8, 0.1, 0.1]] * 8)
    table = pd.DataFrame(answers, columns=["n_ba", "n_da", "n_ga"]).assign(
        participant=range(16), stimulus="s", auditory="ba", visual="ga", group=["a"] * 8 + ["b"] * 8
    )
    text = " ".join(mcgurk.compare(mcgurk.read(table, rule="non-auditory"), "group").findings)
    assert text.startswith("The share of non-auditory answers was lower for group 'b'")
    assert "fusion" not in text.lower()
    assert "share of auditory" not in text


def test_numeric_levels_are_in_order_with_trends():
    soa = np.array([100, -400, 0, -200, 400])
    truth = 0.5 + 0.1 * soa / 400 - 0.3 * (soa / 400) ** 2
    rates = truth + np.linspace(-0.05, 0.05, 8)[:, None, None]
    result = mcgurk.compare(Dataset.from_matrix(rates, levels={"soa": [f"{each} ms" for each in soa]}))
    assert result.means["soa"].tolist() == ["-400 ms", "-200 ms", "0 ms", "100 ms", "400 ms"]
    assert result.references == {"soa": "0 ms"}
    estimates = result.effects.set_index("level")["estimate"]
    assert estimates["quadratic"] == pytest.approx(-0.3)
    assert estimates["linear"] == pytest.approx(800 * stats.linregress(soa, truth).slope)


def test_a_word_among_numeric_levels_stays_out_of_the_trend():
    levels = ["quiet", "-12", "-6", "0", "12"]
    truth = np.array([0.1, 0.7, 0.6, 0.5, 0.3])
    rates = truth + np.random.default_rng(1).normal(0, 0.02, (12, 1, 5))
    result = mcgurk.compare(Dataset.from_matrix(rates, levels={"snr": levels}))
    slopes = [24 * stats.linregress([-12, -6, 0, 12], person[0, 1:]).slope for person in rates]
    (linear,) = result.effects.query("level == 'linear' and parameter == 'fusion'").itertuples()
    assert (linear.estimate, linear.se) == pytest.approx((np.mean(slopes), stats.sem(slopes)))
    assert "Without 'quiet', its linear trend was downward" in result.findings[0]
    assert "higher for '-12' than for 'quiet'" in result.findings[0]


def test_references_can_be_named(visits):
    data = visits([[0, 0.2], [0.2, 0.2]])
    usual = mcgurk.compare(data, "group")
    for reference in (["B", "post"], {"group": "b", "visit": "post"}, ["group=b", "visit = POST"]):
        other = mcgurk.compare(data, "group", reference=reference)
        for term, sign in [("group", -1), ("visit", -1), ("group:visit", 1)]:
            ours, theirs = row(usual, term, "threshold"), row(other, term, "threshold")
            assert (sign * theirs.estimate, theirs.se) == pytest.approx((ours.estimate, ours.se), rel=0.005)
    with pytest.raises(OptionError, match="not a level"):
        mcgurk.compare(data, "group", reference="later")


def test_one_extreme_person_is_named_with_the_result_without_them(visits):
    data = visits([[0]], people=40, age=np.append(np.linspace(19, 25, 39), 80))
    result = mcgurk.compare(data, covariates="age")
    (note,) = (note for note in result.notes if note.code == "great_leverage")
    rest = row(mcgurk.compare(data.select(slice(39)), covariates="age"), "age", "threshold")
    assert note.fields["participants"] == ["40"]
    assert note.fields["without"]["threshold"]["estimate"] == pytest.approx(rest.estimate)
    assert row(result, "age", "threshold").high - row(result, "age", "threshold").low < 0.1


def test_a_tiny_category_is_no_reference_and_codes_are_categories(visits):
    data = visits([[0]], people=45, gender=["diverse", *["female", "male"] * 22], site=[1, 2, 3] * 15)
    effects = mcgurk.compare(data, covariates=["gender", "site"]).effects.query("parameter == 'threshold'")
    assert effects[["level", "reference"]].to_numpy().tolist() == [["male", "female"], ["2", "1"], ["3", "1"]]


@pytest.mark.parametrize(("floored", "tested"), [("a", []), ("b", ["c"])])
def test_a_category_that_never_fuses_has_no_threshold_to_test(visits, floored, tested):
    people = visits([[0], [0], [0]], people=12)
    rates = people.rates * (people.participants[["group"]] != floored).to_numpy()
    data = Dataset.from_matrix(rates, 10, participant_variables=people.participant_variables)
    result = mcgurk.regress(data, "group").hierarchical
    assert result.comparison.effects.query("parameter == 'threshold'")["level"].tolist() == tested
    assert len(result.effects) == 2 * len(tested)
    (note,) = (note for note in result.notes if note.code == "cells_without_variation")
    assert note.fields["cells"] == [f"group '{floored}'"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_groups_that_never_and_always_fuse_differ_in_their_answers_alone():
    is_b = np.arange(20) >= 10
    data = Dataset.from_matrix(
        np.outer(is_b, np.ones(4)), 10, participant_variables={"group": np.where(is_b, "b", "a")}
    )
    assert mcgurk.compare(data, "group").effects[["parameter", "estimate"]].to_numpy().tolist() == [
        ["fusion", pytest.approx(1)]
    ]


def test_covariates_that_together_reproduce_the_groups_are_reported(visits):
    first = np.random.default_rng(0).normal(size=60)
    second = np.repeat([0, 1], 30) - first
    with pytest.raises(NotEstimableError, match="Together, 'x' and 'y' go wholly with 'group'"):
        mcgurk.compare(visits([[0], [0]], x=first, y=second), "group", covariates=["x", "y"])
    nearly = visits([[0], [0]], x=first, y=second + 0.1 * np.sin(np.arange(60)))
    assert "covariates_predict_groups" in codes(mcgurk.compare(nearly, "group", covariates=["x", "y"]))


def test_peoples_intervals_hold_their_true_values_in_each_condition():
    rng = np.random.default_rng(0)
    threshold = rng.normal(0.7, 0.4, (150, 1, 1)) + np.array([0, 0.3])
    noise = 0.3 * np.exp(rng.normal(0, 0.5, (150, 1, 1)))
    disparities = dict(zip("12345678", np.linspace(0.1, 1.5, 8), strict=True))
    true = stats.norm.cdf(threshold, np.array([*disparities.values()])[:, None], noise)
    data = Dataset.from_matrix(rng.binomial(10, true) / 10, 10, levels={"noise": ["low", "high"]})
    people = mcgurk.compare(data, calibration=disparities).participants
    assert people["noise_level"][:2].tolist() == ["low", "high"]
    for name, truth in [("threshold", threshold.ravel()), ("noise", noise.repeat(2))]:
        assert 0.92 < pd.Series(truth).between(people[f"{name}_low"], people[f"{name}_high"]).mean() < 0.99


def test_a_group_model_opens_whole_and_an_edited_one_is_refused(visits, tmp_path):
    fit = mcgurk.compare(
        visits([[0, 0], [0, 0.3]], people=8, age=np.arange(16) % 5), "group", covariates="age"
    ).fit
    fit.save(tmp_path / "groups.json")
    opened = mcgurk.load(tmp_path / "groups.json")
    for table in ("participants", "stimuli", "population"):
        pd.testing.assert_frame_equal(getattr(opened, table), getattr(fit, table))
    pd.testing.assert_frame_equal(opened.data.answers, fit.data.answers)
    assert mcgurk.fit(fit.data, calibration=opened).disparities == fit.disparities
    for key, value in [
        ("cell", [0]),
        ("cells", [[5, 0]] * 4),
        ("misheard", [0.5]),
        ("factors", []),
        ("participant", []),
    ]:
        document = json.loads(fit.to_json())
        document["groups"][key] = value
        (tmp_path / "edited.json").write_text(json.dumps(document))
        with pytest.raises(DataError, match="damaged"):
            mcgurk.load(tmp_path / "edited.json")


@st.composite
def odd_studies(draw):
    """Not from our model: rates anywhere, floors and ceilings, few people, gaps and extreme ages."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    groups, visits = draw(st.sampled_from([(2, 1), (1, 2), (2, 2), (3, 2), (2, 3)]))
    stimuli, trials = draw(st.sampled_from([1, 2, 5])), draw(st.sampled_from([1, 4, 20]))
    group = np.repeat(np.arange(groups), rng.integers(5, 14, groups))
    shape = len(group), stimuli, visits
    cells = rng.normal(0, draw(st.sampled_from([0.3, 1.5, 8])), (groups, 1, visits))[group]
    true = stats.logistic.cdf(
        cells + rng.normal(0, 1.5, (1, stimuli, 1)) + rng.standard_t(3, (len(group), 1, 1))
    )
    rates = rng.binomial(trials, true, shape) / trials
    rates[1:, 1:][rng.random(rates[1:, 1:].shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    people = pd.DataFrame({"group": np.array(list("abc"))[group], "age": rng.lognormal(3, 1, len(group))})
    levels = {"visit": ["v1", "v2", "v3"][:visits]}
    data = Dataset.from_matrix(rates, trials, levels=levels, participant_variables=people)
    return data, "group" if groups > 1 else None, draw(st.sampled_from([None, "age"]))


@given(odd_studies())
def test_no_sentence_about_more_or_less_fusion_disagrees_with_the_means(study):
    data, by, covariates = study
    result = mcgurk.compare(data, by, covariates=covariates)
    means = result.means
    for sentence in result.findings:
        if sentence.startswith(("In the model", "Equal shifts")):
            assert "fusion" not in sentence.lower()
        pair = re.search(
            r"usion was (\w+) for (\w+) '(\w+)' than for \w+ '(\w+)': (\S+)% against (\S+)%", sentence
        )
        if pair:
            direction, factor, level, reference, *quoted = pair.groups()
            rates = means.groupby(factor)["fusion"].mean()[[level, reference]].tolist()
            assert (rates[0] > rates[1]) == (direction == "higher")
            assert list(map(float, quoted)) == pytest.approx(np.multiply(rates, 100), abs=0.051)
        if factor := re.search(r"usion differed among the \d+ levels of '(\w+)'", sentence):
            rates = means.groupby(factor[1])["fusion"].mean()
            for direction, level, reference in re.findall(
                r"(higher|lower) for '(\w+)' than for '(\w+)'", sentence
            ):
                assert (rates[level] > rates[reference]) == (direction == "higher")


@given(odd_studies())
def test_no_p_is_missing_and_no_interval_is_absurd(study):
    data, by, covariates = study
    result = mcgurk.compare(data, by, covariates=covariates)
    effects = pd.concat([result.effects, result.simple_effects])
    assert len(effects)
    assert effects["p_value"].between(0, 1).all() and result.overall["p_value"].between(0, 1).all()
    assert (effects["low"] <= effects["estimate"]).all() and (effects["estimate"] <= effects["high"]).all()
    assert (effects["high"] - effects["low"]).max() < 30
    assert ((effects["low"] > 0) | (effects["high"] < 0)).tolist() == (effects["p_value"] < 0.05).tolist()


@needs_real_data
def test_gau_has_less_fusion_in_the_incongruent_context():
    options = {"where": "trial_type=2", "rule": "expected-fusion", "condition": "block_type"}
    result = mcgurk.compare(mcgurk.read(REAL_DATA / "gau-2016/trials.csv", **options))
    assert row(result, "block_type", "fusion").high < 0
    assert row(result, "block_type", "fusion").p_value < 0.01
    assert "stimuli_too_alike_for_noise" in codes(result)


@needs_real_data
@pytest.mark.parametrize(
    ("name", "options", "by", "means"),
    [
        ("fusion-doubles", {"condition": "c"}, None, [13.5, 27.3]),
        ("one-stimulus", {}, "group", [32.2, 75.6]),
        ("dropouts", {"condition": "session"}, None, [64.6, 64.5]),
        (
            "a-file-for-each-level",
            {"condition": "noise", "stimuli": DESIGNS / "a-file-for-each-level-stimuli.csv"},
            None,
            [56.9, 14.6],
        ),
    ],
)
def test_known_means_of_other_designs(name, options, by, means):
    result = mcgurk.compare(mcgurk.read(DESIGNS / f"{name}.csv", **options), by)
    assert (100 * result.means["fusion"]).round(1).tolist() == means
    assert "threshold" in set(result.effects["parameter"])


@pytest.mark.parametrize("seed", range(6))
def test_a_slope_that_holms_correction_undoes_is_not_told_as_sure(visits, seed):
    names = [f"x{number}" for number in range(8)]
    variables = dict(zip(names, np.random.default_rng([seed, 1]).normal(size=(8, 60)), strict=True))
    result = mcgurk.regress(visits([[0.0]], people=60, seed=seed, **variables), names).hierarchical
    effects = result.effects
    undone = effects["variable"][(effects["p_value"] < 0.05) & (effects["p_holm"] >= 0.05)]
    doubted = [
        re.search(r"with '(x\d)'", each)[1]
        for each in result.comparison.findings
        if "correction for the 16 such tests" in each
    ]
    assert doubted == sorted(set(undone))

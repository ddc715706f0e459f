"""Which estimator the findings come from, and what they say."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from designs import crossed, crossed_table
from reading_reports import page, page_tables, text_of
from scipy.stats import ttest_ind

import mcgurk
from mcgurk.workflow import analysing

pytestmark = pytest.mark.usefixtures("quick")


@pytest.fixture(scope="module")
def study():
    """Simulated: group B has a much higher threshold."""
    data = mcgurk.simulate("2024", people=18, stimuli=5, threshold_effect=0.9).data
    people = data.participant_variables.assign(age=np.arange(18) * 5 % 17, site=list("xyz") * 6)
    stimuli = pd.DataFrame({"talker": list("ababa")}, list(data.stimulus_ids))
    return replace(data, participant_variables=people, stimulus_variables=stimuli)


def codes(report):
    return [note.code for note in report.notes]


def test_findings_come_from_the_hierarchical_model_and_the_papers_follow(report):
    assert report.findings[:2] == report.comparison.findings
    assert not any("(least squares" in sentence or "stepwise" in sentence for sentence in report.findings)
    assert all(
        note.severity >= mcgurk.Severity.CAUTION for note in (*report.notes, *report.least_squares_notes)
    )
    assert "Noise is not measured" in page(report, "papers.html")
    assert not set(report.least_squares_notes) & set(report.notes)
    keys = ["findings", "design", "tests", "covariates", "people", "care", "audit", "methods"]
    assert re.findall(r'<section id="(\w+)">', page(report)) == keys
    assert "least squares" not in text_of(report).casefold()
    assert '<a href="papers.html">' in page(report)
    assert '<a href="report.html">' in page(report, "papers.html")


def test_the_findings_give_each_cells_observed_rate():
    table = crossed_table(visit=["pre", "post"])
    findings = " ".join(mcgurk.analyze(crossed(visit=["pre", "post"]), by="group").findings)
    for (group, visit), fused in table.groupby(["group", "visit"])["fused"].mean().items():
        assert f"{fused / 12:.1%} for group '{group}', visit '{visit}'" in findings


def test_exploratory_tests_are_counted_as_their_table_has_them(study):
    report = mcgurk.analyze(study, by="group")
    rows = page_tables(report)["covariates"]
    assert len(rows) == 6
    assert any("6 exploratory tests" in sentence for sentence in report.findings)
    tests = report.exploratory_tests
    assert tests["p_holm"].min() == pytest.approx(min(1, 6 * tests["p_value"].min()))


def test_both_estimators_are_scored_on_the_same_hidden_cells(report):
    ours, theirs = report.hierarchical_random_cell.predictions, report.random_cell.predictions
    assert ours[["participant", "stimulus", "run"]].equals(theirs[["participant", "stimulus", "run"]])
    errors = [((table["observed"] - table["predicted"]) ** 2).mean() for table in (ours, theirs)]
    table = pd.read_csv(io.BytesIO(report.files["tables/estimators.csv"]))
    assert table["model"][:2].tolist() == ["hierarchical", "least-squares"]
    assert table["squared_error"][:2].tolist() == pytest.approx(errors)
    assert report.estimator_difference["difference"][0] == pytest.approx(errors[0] - errors[1])
    assert errors[0] < errors[1]
    assert (
        page_tables(report, "papers.html")["estimators"][1][-1] == report.estimator_difference["verdict"][0]
    )


def test_the_reference_sets_the_direction_and_only_named_covariates_adjust(study):
    plain = mcgurk.analyze(study, by="GROUP")
    assert plain.findings[0].startswith("Fusion was higher for group 'B' than for group 'A'")
    assert plain.groups.covariates == ()
    assert set(plain.covariates.effects["variable"]) == {"group", "age", "site"}

    adjusted = mcgurk.analyze(study, by="group", reference="b", covariates=["Age", "talker"])
    assert adjusted.findings[0].startswith(
        "Adjusted for 'age', fusion was lower for group 'A' than for group 'B'"
    )
    assert adjusted.groups.effects.equals(
        mcgurk.compare_groups(study, "group", reference="B", covariates=["age"]).effects
    )


def test_covariates_that_are_named_are_tested_without_any_group(study):
    report = mcgurk.analyze(study, covariates="age")
    assert report.findings[:2] == mcgurk.compare(study, covariates="age").findings
    assert report.exploratory_tests.empty


def test_several_groups_get_an_overall_test(study):
    report = mcgurk.analyze(study, by="site", covariates=["talker"])
    assert "among the 3 levels of 'site'" in report.findings[0]
    assert "Holm's p" in page(report)
    assert report.covariates is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "grop"}, "'grop' is not a variable"),
        ({"by": "talker"}, "describes stimuli"),
        ({"by": "age"}, "2 to 12 groups"),
        ({"by": "group", "reference": "C"}, "'C' is not a level"),
        ({"reference": "A"}, "needs by= or condition="),
    ],
)
def test_a_wrong_comparison_is_refused_before_the_long_work(study, monkeypatch, options, cause):
    monkeypatch.setattr(analysing, "cross_validate", lambda *_, **__: pytest.fail("the work began"))
    with pytest.raises(mcgurk.McGurkError, match=cause):
        mcgurk.analyze(study, **options)


def test_conditions_lead_the_findings(conditions):
    report = mcgurk.analyze(conditions, reference="quiet")
    assert report.findings[0].startswith("Fusion was lower for level '<b>noise</b>' than for level 'quiet'")
    assert {"figures/design.png", "tables/conditions-effects.csv"} <= set(report.files)
    assert b"<b>noise" not in report.files["report.html"]


def test_proportions_alone_say_what_to_pass(study):
    report = mcgurk.analyze(replace(study, cells=replace(study.cells, trials=None, answers=None)), by="group")
    assert report.hierarchical is report.groups is None
    assert any("no intervals" in note and "trials=" in note for note in report.notes)
    assert "no_model" in codes(report)
    assert report.findings[0].startswith("Fusion was higher for group 'B'")
    assert "least squares was off by" in text_of(report, "care")
    assert not any(name.startswith("hierarchical/") for name in report.files)
    assert "bivariate normal" not in page(report)


def test_one_person_has_intervals_only_on_a_hierarchical_calibration(study):
    person, others = study.select([3]), study.select(slice(4, None))
    calibration = mcgurk.fit(others, "hierarchical")
    report = mcgurk.analyze(person, calibration=calibration)
    own = mcgurk.fit(person, "hierarchical", calibration=calibration).participants.iloc[0]
    assert f"noise is {own['noise']:.2f} (95% CI {own['noise_low']:.2f} to" in report.findings[0]
    assert "taken from an earlier calibration" in page(report)

    report = mcgurk.analyze(person, calibration=calibration.disparities)
    assert any("Too few people" in note and "calibration=" in note for note in report.notes)


def test_the_methods_mention_lapses_and_dispersion_only_when_they_were_fitted(awkward):
    report = mcgurk.analyze(awkward)
    assert not report.hierarchical.shared.lapses
    assert "left out because the data did not show one" in page(report)
    assert "beta-binomial" in page(report)
    single_trials = page(mcgurk.analyze(mcgurk.simulate(people=8, stimuli=5, trials=1).data))
    assert "Bernoulli" in single_trials
    assert "beta-binomial" not in single_trials


def test_an_interaction_is_reported_from_one_model():
    data = crossed(visit=["pre", "post"])
    report = mcgurk.analyze(data, by="group")
    expected = mcgurk.compare(data, by="group")
    assert report.findings[: len(expected.findings)] == expected.findings
    assert any(
        sentence.startswith("The effect of 'visit' on fusion depended on 'group'")
        for sentence in report.findings
    )
    shifts = report.comparison.effects.query("parameter == 'threshold'").set_index("term")["estimate"]
    assert report.groups.effects["estimate"][0] == pytest.approx(shifts["group"])
    assert report.conditions.effects["estimate"][0] == pytest.approx(-shifts["visit"])
    assert 'id="table-publication-simple"' in page(report)
    assert "their own parameters in each condition" in page(report)
    assert "Johansen" not in page(report)


def test_several_groups_and_references_and_the_python_that_repeats_them():
    data = crossed(visit=["pre", "post"])
    report = mcgurk.analyze(data, by=["group", "wave"], reference={"visit": "post", "wave": 2})
    assert dict(report.comparison.references) == {"group": "control", "wave": "2", "visit": "post"}
    assert "by=['group', 'wave'], reference={'visit': 'post', 'wave': 2}" in report.command
    assert "Johansen" in page(report)


def test_groups_coded_as_numbers_are_categories_everywhere():
    report = mcgurk.analyze(crossed().with_variables(["age"]), by="wave")
    assert {"wave: 2 vs 1", "wave: 3 vs 1"} <= set(report.covariates.effects["term"])
    assert set(report.stepwise.tests.query("variable == 'wave'")["df1"]) == {2}


def test_a_person_with_great_leverage_is_named_on_top():
    table = crossed_table()
    table.loc[table["participant"] == "p3", "age"] = 400
    report = mcgurk.analyze(mcgurk.read(table, variables=["age"]))
    (caution,) = [note for note in report.notes if note.code == "great_leverage"]
    assert caution.fields["participants"] == ["p3"]
    assert any("exploratory" in sentence for sentence in report.findings)
    adjusted = mcgurk.analyze(mcgurk.read(table), by="group", covariates="age")
    (proviso,) = [note for note in adjusted.comparison.notes if note.code == "great_leverage"]
    assert proviso in adjusted.findings
    assert "great_leverage" not in codes(adjusted)


def test_one_stimulus_gets_its_comparison_and_no_fit():
    data = crossed(disparities=[0.7]).with_variables(["age"])
    report = mcgurk.analyze(data, by="group")
    assert report.fit is report.hierarchical is report.random_cell is None
    assert "only one stimulus" in " ".join(report.left_out.values())
    controls = data.with_variables(["group"]).participants["group"] == "control"
    welch = ttest_ind(data.rates[~controls, 0], data.rates[controls, 0], equal_var=False)
    assert report.comparison.effects["p_value"][0] == pytest.approx(welch.pvalue)
    assert set(report.covariates.effects["parameter"]) == {"threshold"}
    assert "stimuli_barely_differ" not in codes(report)
    assert not any(name.startswith(("least-squares/", "hierarchical/")) for name in report.files)
    assert "minimising the squared error" not in page(report)
    assert mcgurk.analyze(data.counts_only()).findings[0].startswith("The illusion was reported")


@pytest.mark.parametrize("disparities", [[0.7], [0.4, 1.0], [0.7] * 4])
def test_stimuli_that_cannot_show_noise_get_no_claim_or_figure_of_it(disparities):
    report = mcgurk.analyze(crossed(disparities, visit=["pre", "post"]), by="group")
    assert not {"figures/groups.png", "figures/groups-encoding.png"} & set(report.files)
    assert "noise" not in (text_of(report, "design") + text_of(report, "tests")).casefold()
    assert not any(note.fields.get("parameter") == "noise" for note in report.notes)


def test_groups_with_no_stimulus_in_common_get_their_rates_alone():
    table = crossed_table()
    table = table[(table["group"] == "control") == (table["stimulus"] < "s2")]
    report = mcgurk.analyze(mcgurk.read(table, variables=["age"]), by="group")
    assert report.fit is report.groups is report.covariates is None
    assert "cannot be compared" in report.findings[0]
    assert "levels_saw_different_stimuli" in codes(report)
    assert report.comparison.effects.empty


def test_least_squares_ranges_cover_everyone(report):
    threshold = report.fit.threshold
    assert not report.fit.threshold_measured.all()
    assert f"Threshold ran from {threshold.min():.3f} to {threshold.max():.3f} over all 12" in page(
        report, "papers.html"
    )


def test_lopsided_exclusions_come_with_the_tables_of_everyone():
    table = crossed_table()
    rows = [
        (row.participant, row.group, row.stimulus, "ba", "ga", "da" if trial < row.fused else "ba")
        for row in table.itertuples()
        for trial in range(row.trials)
    ]
    for person in range(24):
        answer = "ma" if person % 2 and person < 14 else "ba"
        rows += [(f"p{person}", ["control", "patient"][person % 2], "congruent", "ba", "ba", answer)] * 10
    trials = pd.DataFrame(
        rows, columns=["participant", "group", "stimulus", "auditory", "visual", "response"]
    )
    report = mcgurk.analyze(mcgurk.read(trials), by="group")
    assert 'id="table-with-everyone-contrasts"' in page(report)
    for name, column, expected in [
        ("exclusions", "excluded", [0, 7]),
        ("with-everyone-means", "people", [12, 12]),
    ]:
        assert (
            pd.read_csv(io.BytesIO(report.files[f"tables/comparison-{name}.csv"]))[column].tolist()
            == expected
        )

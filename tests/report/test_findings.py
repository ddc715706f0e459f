"""Which estimator the findings come from, and what they say."""

import html
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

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


def page(report):
    return html.unescape(report.files["report.html"].decode())


def test_findings_come_from_the_hierarchical_model_and_the_papers_follow(report):
    assert "hierarchical model" in report.findings[0]
    assert not any("(least squares" in sentence or "stepwise" in sentence for sentence in report.findings)
    assert any("Noise is not measured" in note for note in report.least_squares_notes)
    assert not set(report.least_squares_notes) & set(report.notes)
    keys = ["groups", "intervals", "covariates", "estimators", "checks", "fit", "prediction", "predictors"]
    places = [page(report).index(f'<section id="{key}">') for key in keys]
    assert places == sorted(places)


def test_both_estimators_are_scored_on_the_same_hidden_cells(report):
    ours, theirs = report.hierarchical_random_cell.predictions, report.random_cell.predictions
    assert ours[["participant", "stimulus", "run"]].equals(theirs[["participant", "stimulus", "run"]])
    errors = [((table["observed"] - table["predicted"]) ** 2).mean() for table in (ours, theirs)]
    table = pd.read_csv(io.BytesIO(report.files["tables/estimators.csv"]))
    assert table["model"][:2].tolist() == ["hierarchical", "least-squares"]
    assert table["squared_error"][:2].tolist() == pytest.approx(errors)
    assert report.estimator_difference["difference"][0] == pytest.approx(errors[0] - errors[1])
    assert errors[0] < errors[1]
    assert f"{1 - errors[0] / errors[1]:.0%} below that of least squares" in str(report)


def test_the_reference_sets_the_direction_and_only_named_covariates_adjust(study):
    plain = mcgurk.analyze(study, by="GROUP")
    assert plain.findings[0].startswith("Threshold was higher in group 'B' than in group 'A'")
    assert plain.groups.covariates == ()
    assert set(plain.covariates.effects["variable"]) == {"group", "age", "site"}

    adjusted = mcgurk.analyze(study, by="group", reference="b", covariates=["Age", "talker"])
    assert adjusted.findings[0].startswith("Threshold was lower in group 'A' than in group 'B'")
    assert "adjusted for 'age')" in adjusted.findings[0]
    assert adjusted.groups.effects.equals(
        mcgurk.compare_groups(study, "group", reference="B", covariates=["age"]).effects
    )


def test_several_groups_get_an_overall_test(study):
    report = mcgurk.analyze(study, by="site", covariates=["talker"])
    assert all("among the 3 groups of 'site'" in sentence for sentence in report.findings[:2])
    assert "Holm's p" in page(report)
    assert report.covariates is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "grop"}, "'grop' is not a variable"),
        ({"by": "talker"}, "describes stimuli"),
        ({"by": "age"}, "2 to 12 groups"),
        ({"by": "group", "reference": "C"}, "'C' is not a level"),
        ({"reference": "A"}, "needs --by or --condition"),
    ],
)
def test_a_wrong_comparison_is_refused_before_the_long_work(study, monkeypatch, options, cause):
    monkeypatch.setattr(analysing, "cross_validate", lambda *_, **__: pytest.fail("the work began"))
    with pytest.raises(mcgurk.McGurkError, match=cause):
        mcgurk.analyze(study, **options)


def test_conditions_lead_the_findings(conditions):
    report = mcgurk.analyze(conditions, reference="quiet")
    assert report.findings[0].startswith("There was less fusion when 'level' was '<b>noise</b>' than")
    assert {"figures/conditions.png", "tables/conditions-effects.csv"} <= set(report.files)
    assert b"<b>noise" not in report.files["report.html"]


def test_proportions_alone_say_what_to_pass(study):
    report = mcgurk.analyze(replace(study, trials=None), by="group")
    assert report.hierarchical is report.groups is None
    assert any("no intervals" in note and "--trials" in note for note in report.notes)
    assert any(note.startswith("The groups were not compared") for note in report.notes)
    assert any("least squares was off by" in sentence for sentence in report.findings)
    assert not any(name.startswith("hierarchical/") for name in report.files)
    assert "bivariate normal" not in page(report)


def test_one_person_has_intervals_only_on_a_hierarchical_calibration(study):
    person, others = study.select([3]), study.select(slice(4, None))
    calibration = mcgurk.fit(others, "hierarchical")
    report = mcgurk.analyze(person, calibration=calibration)
    own = mcgurk.fit(person, "hierarchical", calibration=calibration).participants.iloc[0]
    assert f"noise is {own['noise']:.2f} (95% CI {own['noise_low']:.2f} to" in report.findings[0]
    assert "taken from a hierarchical calibration" in page(report)

    report = mcgurk.analyze(person, calibration=calibration.disparities)
    assert any("Too few people" in note and "--calibration" in note for note in report.notes)


def test_the_methods_mention_lapses_and_dispersion_only_when_they_were_fitted(report):
    assert not report.hierarchical.shared.lapses
    assert "left out because the data did not show one" in page(report)
    assert "beta-binomial" in page(report)
    single_trials = page(mcgurk.analyze(mcgurk.simulate(people=8, stimuli=5, trials=1).data))
    assert "Bernoulli" in single_trials
    assert "beta-binomial" not in single_trials

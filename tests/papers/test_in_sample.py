"""Descriptives, fit error, reduced models and the correlates of noise."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import ndtri
from support import REAL_DATA, needs_real_data

import mcgurk
from mcgurk.model.least_squares_solver import solve
from mcgurk.papers.variability import correlations_with_noise
from mcgurk.planning.sources import PAPER_LIKE

FIGURES = REAL_DATA / "published-figures"


@pytest.fixture(scope="module")
def fit():
    return mcgurk.fit(mcgurk.simulate(people=30).data, "least-squares")


def test_descriptives_by_hand(fit_with):
    rates = [[0, 0, 0], [1, 0, np.nan], [0.2, 0.4, 0.9], [1, 1, 1]]
    stimuli = pd.DataFrame({"voiced": ["yes", "Yes", "no"], "length": [1, 2, 3]})
    result = mcgurk.describe(fit_with(np.ones(4), np.ones(3), rates=rates, stimuli=stimuli).data)
    means = pd.Series([0, 0.5, 0.5, 1])
    assert list(result.summary.iloc[0])[1:] == pytest.approx([4, 0.5, means.sem(), means.std(), 0, 1])
    np.testing.assert_allclose(result.stimuli["sem"], pd.DataFrame(rates).sem())
    assert (result.all_or_none, result.never_fused, result.always_fused) == (3, 1, 1)
    assert list(result.categories["mean"]) == pytest.approx([1.9 / 3, 1.8 / 4])
    assert result.congruent_trials is None and "1 of 12" in result.notes[0]


def test_congruent_trials_come_from_the_people_kept():
    data = mcgurk.example_data()
    result = mcgurk.describe(data)
    accuracy = result.summary.set_index("measure").loc["congruent accuracy"]
    assert accuracy["n"] == len(data.rates) and accuracy["min"] >= 0.9
    assert accuracy["mean"] == pytest.approx(data.audit.accuracy_mean)
    assert result.congruent_trials == data.audit.accuracy.query("not excluded")["trials"].sum()


def test_fit_error_at_three_levels(fit):
    result = mcgurk.fit_error(fit)
    cells = fit.data.counts.merge(fit.predict())
    residual = cells["rate"] - cells["predicted"]
    levels = [residual.groupby(cells[name]).mean() for name in ("stimulus", "participant")]
    for row, errors in zip(result.summary.itertuples(), [*levels, residual], strict=True):
        assert (row.n, row.rmse, row.mae) == pytest.approx(
            (len(errors), (errors**2).mean() ** 0.5, errors.abs().mean())
        )
    assert result.summary["mae_sem"][0] == pytest.approx(levels[0].abs().sem())


def test_parameter_counts_are_the_papers(fit_with):
    fit = fit_with(np.ones(165), np.ones(14))
    assert list(mcgurk.fit_error(fit).parameters["parameters"]) == [344, 4620]
    assert mcgurk.fit_error(replace(fit, calibration={"1": 1, "x": 2})).parameters["parameters"][0] == 343
    assert "6 parameters for 4 rates" in mcgurk.fit_error(fit_with()).notes[1]


def test_reduced_models_against_plain_formulas(fit):
    result = mcgurk.reduced_models(fit, runs=2)
    people = result.participants
    for row in result.summary.itertuples():
        rates = fit.data.rates
        means = np.nanmean(rates, axis=1, keepdims=True)
        predicted = means if row.shared == "disparity" else solve(rates, shared=row.shared).predicted
        error = np.nansum((predicted - rates) ** 2)
        assert row.reduction == pytest.approx(1 - np.sqrt(fit.squared_error / error), abs=1e-4)
        test = stats.ttest_rel(people[f"shared_{row.shared}"], people["full"])
        assert (row.t, row.df, row.p_value) == pytest.approx((test.statistic, test.df, test.pvalue))
    validation = mcgurk.cross_validate(fit.data, runs=2)
    errors = validation.summary["squared_error"]
    assert list(result.held_out["reduction"][[0, 2]]) == pytest.approx(
        list(1 - (errors[0] / errors[[1, 3]]) ** 0.5)
    )
    pd.testing.assert_frame_equal(
        mcgurk.reduced_models(fit.data, runs=2, reuse=validation).held_out, result.held_out
    )


def test_hold_out_exposes_a_gain_that_is_only_overfitting():
    same_noise = replace(PAPER_LIKE["2015"], log_noise_sd=0.0)
    result = mcgurk.reduced_models(mcgurk.simulate(same_noise, people=40, stimuli=8).data, runs=8)
    assert result.summary["reduction"][2] > 0 > result.held_out["reduction"][2]
    assert "Letting noise vary does not improve" in result.notes[-1]


def test_reduced_models_without_a_hold_out_say_why():
    result = mcgurk.reduced_models(mcgurk.simulate(people=8, stimuli=2).data)
    assert result.held_out.empty and "No cell can be held out" in result.notes[0]


def test_variability_is_the_mean_binomial_sd(fit):
    result, cells = mcgurk.noise_correlates(fit), fit.data.counts
    sd = pd.Series(stats.binom.std(10, cells["rate"])).groupby(cells["participant"], sort=False).mean()
    np.testing.assert_allclose(result.participants["variability"], sd)
    expected = stats.spearmanr(fit.noise.round(10), sd.round(10))
    assert tuple(result.correlations.loc[0, ["spearman", "p_value"]]) == pytest.approx(tuple(expected))
    proportions = mcgurk.noise_correlates(replace(fit, data=mcgurk.Dataset.from_matrix(fit.data.rates)))
    assert proportions.unit == "proportion"
    np.testing.assert_allclose(proportions.correlations["spearman"], result.correlations["spearman"])


def test_single_trials_have_no_variability():
    with pytest.raises(mcgurk.NotEstimableError, match="A single trial cannot show variability"):
        mcgurk.noise_correlates(
            mcgurk.fit(mcgurk.simulate(people=8, stimuli=5, trials=1).data, "least-squares")
        )


@pytest.mark.parametrize("first_stimulus", [1, 2], ids=["part credit", "a stray repeat"])
def test_rates_between_0_and_1_do_not_make_single_trials_variable(first_stimulus):
    rates = mcgurk.simulate(people=8, stimuli=5, trials=1).data.rates.copy()
    rates[:5, 0] = 0.5
    data = mcgurk.Dataset.from_matrix(rates, [first_stimulus, 1, 1, 1, 1])
    with pytest.raises(mcgurk.NotEstimableError, match="these data have 0"):
        mcgurk.noise_correlates(mcgurk.fit(data, "least-squares"))


def test_variability_comes_from_repeated_cells_alone():
    rates = mcgurk.simulate(people=8, stimuli=5).data.rates
    trials = np.full((8, 5), 10)
    trials[:, 0], trials[0, :3] = 1, 1
    result = mcgurk.noise_correlates(mcgurk.fit(mcgurk.Dataset.from_matrix(rates, trials), "least-squares"))
    expected = stats.binom.std(10, rates[1:, 1:]).mean(axis=1)
    np.testing.assert_allclose(result.participants["variability"], expected)
    assert result.correlations["n"][0] == 7 and result.notes[0].fields == {"count": 1, "people": 8}


def test_all_or_none_answers_have_no_variability():
    rates = mcgurk.simulate(people=8, stimuli=5, trials=1).data.rates
    with pytest.raises(mcgurk.NotEstimableError, match="Every fusion rate is 0 or 1"):
        mcgurk.noise_correlates(mcgurk.fit(mcgurk.Dataset.from_matrix(rates, 10), "least-squares"))


def test_a_dataset_and_a_fit_are_not_mistaken_for_each_other(fit):
    for analysis in (mcgurk.fit_error, mcgurk.noise_correlates, mcgurk.stepwise):
        with pytest.raises(mcgurk.OptionError, match="Expected a Fit"):
            analysis(fit.data)
    for analysis in (mcgurk.describe, mcgurk.rank_consistency, mcgurk.cross_validate):
        with pytest.raises(mcgurk.OptionError, match="Expected a Dataset"):
            analysis(fit)


@needs_real_data
def test_published_error_of_stimulus_means(fit_with):
    means = pd.read_csv(FIGURES / "2015-stimulus-means.csv").query("stimulus != 'grand_mean'")
    fit = fit_with([0], -ndtri(means["predicted"]), noise=[1], rates=[means["observed"]])
    assert mcgurk.fit_error(fit).summary["rmse"][0] == pytest.approx(0.0264, abs=5e-5)


@needs_real_data
def test_published_correlates_of_noise():
    people = pd.read_csv(FIGURES / "2015-participants.csv").assign(noise_measured=True)
    table = correlations_with_noise(
        people.rename(columns={"sensory_noise": "noise", "behavioural_variability": "variability"})
    )
    assert list(table["spearman"].round(2)) == [0.59, 0.11]
    assert table["p_value"][0] < 1e-15 and table["p_value"][1] == pytest.approx(0.15, abs=0.01)


@needs_real_data
def test_published_fusion_by_voicing(fit_with):
    table = pd.read_csv(FIGURES / "2024-stimuli.csv")
    fit = fit_with([0], np.ones(15), rates=[table["observed"]], stimuli=table[["voiced"]])
    result = mcgurk.describe(fit.data)
    assert list(result.categories["mean"].round(2)) == [0.65, 0.12]
    assert list(result.summary.loc[1, ["mean", "min", "max"]].astype(float).round(2)) == [0.23, 0.03, 0.78]


def test_congruent_accuracy_is_of_the_people_in_the_data():
    data = mcgurk.example_data()
    whole = mcgurk.describe(data)
    assert (whole.congruent_fusions, whole.congruent_trials) == (0, data.audit.congruent_trials)
    part = data.select(slice(10))
    assert part.audit is None
    expected = data.audit.accuracy.set_index("participant")["accuracy"][list(part.participant_ids)]
    found = mcgurk.describe(part).summary.set_index("measure").loc["congruent accuracy"]
    assert (found["n"], found["mean"]) == (10, pytest.approx(expected.mean()))

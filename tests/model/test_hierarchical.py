from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln, gammaln

import mcgurk
from mcgurk import Dataset, NotEstimableError, OptionError
from mcgurk.model.hierarchical.likelihood import evaluate
from mcgurk.model.hierarchical.maximising import counts_of
from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.hierarchical_fit import fit_hierarchical
from mcgurk.model.sampling import draw_fusions
from mcgurk.planning.sources import PAPER_LIKE

PAPER = PAPER_LIKE["2024"]
COMMON = frozenset({"log_lapse", "mean_log_noise", "log_sd_threshold"})


@pytest.fixture(scope="module")
def fit():
    return mcgurk.fit(mcgurk.simulate("2024", people=60, stimuli=8, seed=2).data, "hierarchical")


def plain_posterior(population, fused, trials):
    """One person on a large fixed grid, with SciPy's distributions: threshold, log noise, density × area."""
    threshold, log_noise = np.meshgrid(np.linspace(-1.5, 3, 451), np.linspace(-5, 2, 141))
    sds = np.array([population.threshold_sd, population.log_noise_sd])
    covariance = np.outer(sds, sds) * [[1, population.correlation], [population.correlation, 1]]
    prior = stats.multivariate_normal(
        [population.threshold_mean, np.log(population.noise_median)], covariance
    )
    log_density = prior.logpdf(np.dstack([threshold, log_noise]))
    for disparity, k, n in zip(population.disparities.values(), fused, trials, strict=True):
        mean = np.clip(stats.norm.cdf(threshold, disparity, np.exp(log_noise)), 1e-12, 1 - 1e-12)
        a, b = mean / population.dispersion, (1 - mean) / population.dispersion
        log_density += (
            betaln(k + a, n - k + b) - betaln(a, b) + gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
        )
    return threshold.ravel(), log_noise.ravel(), np.exp(log_density).ravel() * 0.01 * 0.05


@pytest.mark.parametrize(
    "fused",
    [[0] * 8, [10] * 8, [0, 0, 0, 0, 0, 0, 10, 10], [0, 1, 0.5, 2, 3.5, 4, 7, 9], [9, 0, 9, 0, 9, 0, 9, 0]],
)
def test_a_persons_posterior_matches_a_plain_integral(fit, fused):
    data = Dataset.from_matrix([np.divide(fused, 10)], 10, stimulus_ids=fit.data.stimulus_ids)
    exact = replace(fit, shared=replace(fit.shared, covariance=0 * fit.shared.covariance))
    ours = mcgurk.fit(data, "hierarchical", calibration=exact)
    threshold, log_noise, mass = plain_posterior(fit.shared.population(), fused, [10] * 8)
    evidence = next(fit.shared.posteriors(counts_of(data))).log_evidence[0]
    assert evidence == pytest.approx(np.log(mass.sum()), abs=0.01)
    weight = mass / mass.sum()
    for values, summary in [(threshold, ours.threshold_posterior), (log_noise, ours.log_noise_posterior)]:
        distinct, position = np.unique(values, return_inverse=True)
        marginal = np.bincount(position, weight)
        ends = np.interp([0.025, 0.975], marginal.cumsum() - marginal / 2, distinct)
        assert summary.mean[0] == pytest.approx(values @ weight, abs=0.03 * summary.sd[0])
        assert [summary.low[0], summary.high[0]] == pytest.approx(ends, abs=0.15 * summary.sd[0])
    expected = stats.norm.cdf(threshold, fit.disparity[:, None], np.exp(log_noise)) @ weight
    assert ours.predicted[0] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("lapses", "own"), [(False, True), (True, True), (True, False)])
def test_gradient_and_curvature_match_finite_differences(lapses, own):
    data = mcgurk.simulate("2024", people=12, stimuli=4).data
    group = np.tile([0, 1], 6)
    counts = Counts(data.fused, data.trials, group, None if own else np.linspace(0, 0.6, 48).reshape(12, 4))
    design = np.column_stack([np.eye(2)[group], np.linspace(-1, 1, 12)])
    layout = Layout(
        4, design, group, groups=2, lapses=lapses, guessers=lapses, common=frozenset() if own else COMMON
    )
    values = layout.prior()[0] + np.random.default_rng(0).normal(0, 0.2, layout.size)

    def at(values):
        return evaluate(counts, layout, values, Nodes.over(layout.normals(values), Grid.of(25, 41, reach=6)))

    here = at(values)
    for index, step in enumerate(0.005 * np.eye(layout.size)):
        up, down = at(values + step), at(values - step)
        slope = (up.log_evidence - down.log_evidence) / 0.01
        assert here.scores[:, index] == pytest.approx(slope, rel=0.01, abs=0.01)
        bend = (down.scores - up.scores).sum(axis=0) / 0.01
        assert here.information[index] == pytest.approx(bend, rel=0.03, abs=0.15)


def test_a_large_study_recovers_its_population():
    truth = replace(PAPER, correlation=0.4)
    study = mcgurk.simulate(truth, people=1200, stimuli=8)
    fit = mcgurk.fit(study.data, "hierarchical")
    assert fit.converged
    assert not fit.shared.lapses
    for row in fit.population.itertuples():
        assert row.estimate == pytest.approx(
            getattr(truth, row.parameter), abs=0.8 * (row.high - row.low) + 1e-9
        )
    errors = (fit.disparity - study.stimuli["disparity"]) / np.sqrt(fit.shared.covariance.diagonal()[:8])
    assert np.abs(errors).max() < 3
    for name in ("threshold", "noise"):
        inside = study.participants[name].between(
            fit.participants[f"{name}_low"], fit.participants[f"{name}_high"]
        )
        assert 0.93 < inside.mean() < 0.97


def test_lapses_are_found_and_do_not_inflate_noise():
    fit = mcgurk.fit(mcgurk.simulate(replace(PAPER, lapse=0.05), people=150).data, "hierarchical")
    assert fit.shared.lapse == pytest.approx(0.05, abs=0.015)
    assert fit.shared.population().noise_median == pytest.approx(0.25, rel=0.2)


def test_2000_trials_a_cell_are_accurate_and_a_finer_grid_changes_little():
    study = mcgurk.simulate(replace(PAPER, dispersion=0), people=30, stimuli=10, trials=2000)
    usual = mcgurk.fit(study.data, "hierarchical")
    fine = fit_hierarchical(study.data, {}, None, 0, Grid.of(21, 31, reach=5))
    assert usual.converged
    assert usual.predicted == pytest.approx(study.data.rates, abs=0.04)
    assert (
        np.abs(usual.disparity - fine.disparity) < 0.1 * np.sqrt(fine.shared.covariance.diagonal()[:10])
    ).all()


def test_many_distinct_outcomes_are_tabulated_in_blocks_with_the_same_result(fit, monkeypatch):
    monkeypatch.setattr("mcgurk.model.hierarchical.posterior._MOST_OUTCOMES", 9)
    again = mcgurk.fit(fit.data, "hierarchical")
    assert len(again.counts.blocks) == 60
    assert again.threshold == pytest.approx(fit.threshold, abs=1e-3)


def test_single_trials_leave_the_dispersion_alone():
    fit = mcgurk.fit(mcgurk.simulate(people=60, stimuli=20, trials=1).data, "hierarchical")
    dispersion = fit.population.set_index("parameter").loc["dispersion"]
    assert fit.converged
    assert dispersion["low"] == dispersion["high"] < 1e-5


def test_a_hierarchical_calibration_gives_a_person_the_same_result_alone(fit):
    alone = mcgurk.fit(fit.data.select([7]), "hierarchical", calibration=fit)
    numbers = ["threshold", "noise", "threshold_low", "threshold_high", "noise_low", "noise_high"]
    assert alone.participants[numbers].iloc[0].tolist() == pytest.approx(
        fit.participants[numbers].iloc[7], rel=0.02
    )
    assert alone.stimuli["disparity_low"].tolist() == pytest.approx(fit.stimuli["disparity_low"])


def test_a_calibrations_names_match_in_any_letter_case(fit):
    person = fit.data.select([7], [6, 2, 4])
    shouted = replace(person, stimulus_ids=tuple(name.upper() for name in person.stimulus_ids))
    first, second = (mcgurk.fit(data, "hierarchical", calibration=fit) for data in (person, shouted))
    assert first.participants.equals(second.participants)


def test_unseen_and_new_stimuli_under_a_calibration(fit):
    old = mcgurk.fit(fit.data.select(stimuli=slice(0, 7)), "hierarchical")
    new = mcgurk.fit(fit.data.select(stimuli=slice(2, 8)), "hierarchical", calibration=old)
    stimuli = new.stimuli.set_index("stimulus")
    assert stimuli["disparity"]["s1"] == old.disparities["s1"]
    assert stimuli["disparity_low"]["s8"] < fit.disparities["s8"] < stimuli["disparity_high"]["s8"]
    predictions = new.predict()
    assert len(predictions) == 60 * 8
    assert predictions["predicted"].between(predictions["predicted_low"], predictions["predicted_high"]).all()


def test_disparities_alone_fix_the_scale_whatever_its_unit(fit):
    stretched = mcgurk.fit(
        fit.data, "hierarchical", calibration={s: 10 * d - 3 for s, d in fit.disparities.items()}
    )
    assert stretched.threshold == pytest.approx(10 * fit.threshold - 3, abs=0.15)
    with pytest.raises(NotEstimableError, match="Too few people"):
        mcgurk.fit(fit.data.select([0, 1]), "hierarchical", calibration=fit.disparities)


def test_a_stimulus_that_nobody_fuses_stays_finite(fit):
    rates = fit.data.rates * (np.arange(8) > 0)
    again = mcgurk.fit(Dataset.from_matrix(rates, 10), "hierarchical")
    assert again.converged
    assert again.disparity[1:].max() < again.disparity[0] < 8
    assert any("only a limit" in note for note in again.notes)


def test_proportions_alone_are_refused_with_the_remedy(fit):
    with pytest.raises(OptionError, match="trials="):
        mcgurk.fit(Dataset.from_matrix(fit.data.rates), "hierarchical")


@pytest.mark.parametrize("trials", [[1, 4, 10], [0, 10, 40]], ids=["one by one", "at once"])
@pytest.mark.parametrize(("dispersion", "lapse"), [(0, 0), (0.4, 0), (0.4, 0.2)])
def test_drawn_fusions_follow_the_models_distribution(trials, dispersion, lapse):
    population = mcgurk.Population({"clip": 0.7}, dispersion=dispersion, lapse=lapse)
    drawn = draw_fusions(population, np.full((40_000, 3), 0.3), np.array(trials), np.random.default_rng(0))
    own_rates = stats.beta(0.3 / (dispersion or 1e-6), 0.7 / (dispersion or 1e-6)).ppf(
        np.arange(0.5, 2000) / 2000
    )
    for fusions, count in zip(drawn.T, trials, strict=True):
        exact = stats.binom.pmf(np.arange(count + 1)[:, None], count, lapse / 2 + (1 - lapse) * own_rates)
        shares = np.bincount(fusions.astype(int), minlength=count + 1) / len(fusions)
        assert shares == pytest.approx(exact.mean(axis=1), abs=0.008)


def test_posterior_draws_have_the_posteriors_mean_and_spread_in_any_part(fit):
    (draws,) = fit.shared.posterior_draws(fit.counts, 4000, np.random.default_rng(0))
    posterior, first = fit.threshold_posterior, draws.threshold[:2000]
    assert (np.abs(first.mean(axis=0) - posterior.mean) < 0.1 * posterior.sd).all()
    assert first.std(axis=0) == pytest.approx(posterior.sd, rel=0.12)


def test_posterior_means_from_some_stimuli_are_those_of_a_calibrated_fit(fit):
    half = np.arange(8) % 2 == 0
    alone = mcgurk.fit(fit.data.select(stimuli=half), calibration=fit)
    summaries = alone.threshold_posterior, alone.log_noise_posterior
    for means, summary in zip(fit.shared.posterior_means(fit.counts, half), summaries, strict=True):
        assert (np.abs(means - summary.mean) < 0.1 * summary.sd).all()


def test_mean_fusion_of_a_population_matches_a_simulation(fit):
    rates = mcgurk.simulate(fit.shared.population(), people=40_000).data.rates
    expected = fit.shared.layout().mean_fusion(fit.shared.values, fit.disparity)[0]
    assert rates.mean(axis=0) == pytest.approx(expected, abs=0.006)

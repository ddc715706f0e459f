from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mcgurk
from mcgurk.inference.comparison import evidence_for
from mcgurk.inference.scores import Misfits, person_scores
from mcgurk.model.mishearing import misheard_rates

DISPARITY = np.linspace(0.1, 1.5, 6)


def trials_of(counts):
    """Raw trials, from rows that say how many of them got the answer da."""
    rows = counts.loc[counts.index.repeat(counts["trials"])]
    said_da = rows.groupby(level=0).cumcount() < rows["da"]
    return rows.drop(columns=["da", "trials"]).assign(response=np.where(said_da, "da", rows["auditory"]))


def table(*rows):
    columns = ["participant", "auditory", "visual", "noise", "da", "trials"]
    return mcgurk.read(trials_of(pd.DataFrame(rows, columns=columns)), condition="noise", min_accuracy=0)


@pytest.fixture(scope="module")
def clinic():
    """Simulated controls and patients with the same thresholds and noise, and the truth."""
    rng = np.random.default_rng(0)
    threshold, noise = np.tile([rng.normal(0.7, 0.4, 60), 0.3 * np.exp(rng.normal(0, 0.4, 60))], 2)
    misheard = np.append(np.zeros(60), rng.beta(4, 7, 60))
    fusion = stats.norm.cdf(threshold[:, None], [*DISPARITY, np.inf], noise[:, None])
    counts = pd.DataFrame(
        {
            "participant": np.repeat(np.arange(120), 7),
            "group": np.repeat(["control", "patient"], 60 * 7),
            "stimulus": [*"abcdef", "sound"] * 120,
            "auditory": "ba",
            "visual": [*["ga"] * 6, ""] * 120,
            "da": rng.binomial(20, 1 - (1 - fusion) * (1 - misheard[:, None])).ravel(),
            "trials": 20,
        }
    )
    return mcgurk.read(trials_of(counts).reset_index(drop=True)), threshold


def test_mishearing_does_not_pass_for_threshold_or_noise(clinic):
    corrected, plain = (mcgurk.compare(data, "group") for data in (clinic[0], clinic[0].uncorrected()))
    ours, theirs = (result.effects.set_index("parameter") for result in (corrected, plain))
    assert ours.loc[["threshold", "noise"], "estimate"].tolist() == pytest.approx([0, 0], abs=0.12)
    assert theirs["p_value"][["threshold", "noise"]].max() < 0.01
    assert ours.loc["fusion"].equals(theirs.loc["fusion"])
    assert "Mishearing would give most" in " ".join(corrected.findings)
    assert ["corrected_for_mishearing" in {n.code for n in each.notes} for each in (corrected, plain)] == [
        True,
        False,
    ]


def test_peoples_scores_do_not_depend_on_how_their_group_was_typed(clinic):
    clean = clinic[0].with_variables(["group"])
    groups = clean.participant_variables["group"].astype(str)
    typed = replace(
        clean, participant_variables=groups.mask(np.arange(120) % 9 == 0, groups.str.upper()).to_frame()
    )
    expected, found = (
        person_scores(data, evidence_for(data, "group", None, None, None), None, Misfits()).participants
        for data in (clean, typed)
    )
    assert found[["misheard", "threshold"]].equals(expected[["misheard", "threshold"]])


def test_a_corrected_fit_tracks_the_truth_predicts_the_answers_and_opens_whole(clinic, tmp_path):
    data, truth = clinic
    fit = mcgurk.fit(data)
    assert (
        np.corrcoef(fit.threshold, truth)[0, 1]
        > 0.93
        > np.corrcoef(mcgurk.fit(data.uncorrected()).threshold, truth)[0, 1]
    )
    assert fit.predicted[60:].mean(axis=0) == pytest.approx(data.rates[60:].mean(axis=0), abs=0.04)
    fit.save(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(mcgurk.load(tmp_path / "fit.json").predict(), fit.predict())


def test_the_uncorrected_fit_and_least_squares_are_those_of_the_rates_alone(clinic):
    data = clinic[0]
    bare = mcgurk.Dataset.from_matrix(data.rates, data.trials)
    assert mcgurk.fit(data.uncorrected()).threshold.tolist() == mcgurk.fit(bare).threshold.tolist()
    assert (
        mcgurk.fit(data, "least-squares").threshold.tolist()
        == mcgurk.fit(bare, "least-squares").threshold.tolist()
    )


def test_a_corrected_posterior_matches_a_plain_integral(clinic):
    fit = mcgurk.fit(clinic[0].uncorrected().select(slice(60)))
    fused, misheard, people = np.array([19, 17, 12, 9, 8, 7]), 0.37, fit.shared.population()
    person = mcgurk.Dataset.from_matrix([fused / 20], 20, stimulus_ids=list("abcdef"))
    ours = mcgurk.fit(
        replace(person, cells=replace(person.cells, misheard=np.full(6, misheard))), calibration=fit
    )

    threshold, log_noise = (
        axis.ravel() for axis in np.meshgrid(np.linspace(-1, 2.5, 351), np.linspace(-4, 1, 101))
    )
    sds = np.array([people.threshold_sd, people.log_noise_sd])
    covariance = np.outer(sds, sds) * [[1, people.correlation], [people.correlation, 1]]
    mass = stats.multivariate_normal([0.7, np.log(people.noise_median)], covariance).pdf(
        np.c_[threshold, log_noise]
    )
    mean = misheard + (1 - misheard) * stats.norm.cdf(threshold, fit.disparity[:, None], np.exp(log_noise))
    shapes = np.clip([mean, 1 - mean], 1e-12, 1) / people.dispersion
    mass *= stats.betabinom.pmf(fused[:, None], 20, *shapes).prod(axis=0)
    assert [ours.threshold[0], np.log(ours.noise[0])] == pytest.approx(
        [threshold, log_noise] @ mass / mass.sum(), abs=0.004
    )


def test_a_rate_comes_from_the_same_sound_and_condition_where_there_is_one():
    fitted = [
        ("p", sound, "ga", level, 5, 10) for sound in ("ba", "pa") for level in ("babble", "quiet", "hum")
    ]
    alone = [
        ("p", "ba", "", "babble", 6, 10),
        ("p", "ba", "", "quiet", 1, 10),
        ("p", "da", "", "quiet", 10, 10),
    ]
    data = table(*fitted, *alone)
    rates = data.counts.assign(m=misheard_rates(data)).set_index(["stimulus", "noise"])["m"]
    assert rates["AbaVga"].to_dict() == pytest.approx({"babble": 0.6, "quiet": 0.1, "hum": 0.35})
    assert rates["ApaVga"].tolist() == [0, 0, 0]


def test_a_rate_is_shrunk_towards_the_persons_own_group():
    said = {"c1": 0, "c2": 1, "c3": 0, "p1": 1, "p2": 5, "p3": 6}
    fitted = [(name, "ba", "ga", "quiet", 5, 10) for name in [*said, "p4"]]
    data = table(*fitted, *((name, "ba", "", "quiet", count, 10) for name, count in said.items()))
    rates = dict(zip(data.participant_ids, misheard_rates(data, np.repeat([0, 1], [3, 4])), strict=True))
    assert 1 / 30 < rates["c2"] < 0.1 < rates["p1"] < 0.4
    assert rates["p4"] == pytest.approx(0.4)

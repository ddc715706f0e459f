import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mcgurk
from mcgurk.support.statistics import spearman


def plain_correlations(rates):
    """Each row against the column means."""
    means = np.nanmean(rates, axis=0).round(10)
    pairs = [(row[~np.isnan(row)], means[~np.isnan(row)]) for row in rates]
    return np.array([stats.spearmanr(x, y)[0] if np.ptp(x) and np.ptp(y) else np.nan for x, y in pairs])


def gappy(seed, shape=(9, 6)):
    rng = np.random.default_rng(seed)
    return mcgurk.Dataset.from_matrix(
        np.where(rng.random(shape) < 0.25, np.nan, rng.integers(0, 4, shape) / 10)
    )


@given(st.integers(0, 10_000))
def test_correlations_match_scipy_with_ties_and_gaps(seed):
    data = gappy(seed)
    result = mcgurk.rank_consistency(data, shuffles=19)
    np.testing.assert_allclose(result.participants["spearman"], plain_correlations(data.rates), atol=1e-12)
    np.testing.assert_allclose(result.stimuli["spearman"], plain_correlations(data.rates.T), atol=1e-12)


def test_null_matches_a_plain_shuffle():
    data, rng, plain = gappy(1), np.random.default_rng(0), []
    for _ in range(300):
        rates = data.rates.copy()
        for row, seen in zip(rates, data.observed, strict=True):
            row[seen] = rng.permutation(row[seen])
        plain.append(np.nanmean(plain_correlations(rates)))
    null = mcgurk.rank_consistency(data).null.query("ranking_of == 'stimuli'")["mean"]
    assert stats.ks_2samp(null, plain).pvalue > 0.01


def test_null_means_are_the_papers_on_simulated_data_of_its_design():
    summary = mcgurk.rank_consistency(mcgurk.simulate().data).summary
    assert list(summary["null_mean"]) == pytest.approx([0.26, 0.07], abs=0.015)
    assert list(summary["p_value"]) == [0.001, 0.001]


def test_constant_rankings_are_counted_and_chance_order_is_noted():
    rates = np.random.default_rng(2).random((12, 5))
    rates[:2] = 0.5
    result = mcgurk.rank_consistency(mcgurk.Dataset.from_matrix(rates))
    assert list(result.summary.iloc[1][["n", "left_out"]]) == [10, 2]
    assert "no more consistent than in shuffled data" in result.notes[0]


@pytest.mark.parametrize("rates", [np.zeros((4, 3)), [[0.1, 0.5, 0.9]]])
def test_nothing_to_rank(rates):
    with pytest.raises(mcgurk.NotEstimableError, match="rank"):
        mcgurk.rank_consistency(mcgurk.Dataset.from_matrix(rates))


def test_spearman_p_values():
    x, y = np.random.default_rng(0).integers(0, 9, (2, 30)).astype(float)
    assert spearman(x, y) == pytest.approx(tuple(stats.spearmanr(x, y)))
    # Of 120 orders, the identity, four neighbour swaps and their five mirrors reach 0.9.
    assert spearman(np.arange(5.0), np.array([1.0, 0, 2, 3, 4])) == pytest.approx((0.9, 10 / 120))
    assert spearman(np.arange(10.0), np.arange(10.0))[1] == pytest.approx(2 / 3_628_800)

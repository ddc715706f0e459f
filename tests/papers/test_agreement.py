from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mcgurk
from mcgurk.model.equation import fusion_matrix


def test_stimuli_are_matched_by_name():
    first = mcgurk.fit(mcgurk.simulate(people=20).data.select(stimuli=slice(0, 12)), "least-squares")
    second = mcgurk.fit(mcgurk.simulate(people=20, seed=1).data.select(stimuli=slice(2, 14)), "least-squares")
    result = mcgurk.agreement(first, second)
    expected = stats.spearmanr(first.disparity[2:], second.disparity[:10])
    assert tuple(result.summary.loc[0, ["n", "spearman", "p_value"]]) == pytest.approx((10, *expected))
    assert result.simulated and result.estimator == "least-squares"


def test_calibrated_disparities_are_not_counted_as_agreement():
    first = mcgurk.fit(mcgurk.simulate(people=10, stimuli=6).data, "least-squares")
    second = mcgurk.fit(
        mcgurk.simulate(people=10, stimuli=6, seed=1).data, "least-squares", calibration=first
    )
    result = mcgurk.agreement(first, second)
    assert list(result.summary["measure"]) == ["mean fusion"] and "calibration fixed" in result.notes[0]


@given(st.floats(0.2, 5), st.floats(-1, 1))
def test_link_recovers_a_change_of_scale_and_keeps_predictions(fit_with, slope, intercept):
    fit = fit_with([0.3, 0.8], [0.2, 0.5, 1.1, 1.4], noise=[0.1, 0.4])
    linked = mcgurk.link(fit, fit_with(disparity=intercept + slope * fit.disparity[:3]))
    assert (linked.slope, linked.intercept) == pytest.approx((slope, intercept), abs=1e-9)
    people, disparity = linked.participants, np.array(list(linked.disparities.values()))
    predicted = fusion_matrix(people["threshold"].to_numpy(), people["noise"].to_numpy(), disparity)
    np.testing.assert_allclose(predicted, fit.predicted)


def test_refusals(fit_with):
    fit = fit_with(disparity=[0.2, 0.5, 1.1])
    with pytest.raises(mcgurk.NotEstimableError, match="opposite orders"):
        mcgurk.link(fit, fit_with(disparity=[1.1, 0.5, 0.2]))
    with pytest.raises(mcgurk.NotEstimableError, match="no order"):
        mcgurk.agreement(fit, fit_with(disparity=[1, 1, 1]))
    renamed = replace(fit, data=replace(fit.data, stimulus_ids=("1", "b", "c")))
    for analysis in (mcgurk.agreement, mcgurk.link):
        with pytest.raises(mcgurk.NotEstimableError, match="share 1 of their stimuli"):
            analysis(fit, renamed)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import run

import mcgurk
from mcgurk import Dataset, Severity
from mcgurk.model.fitting import as_hierarchical


@pytest.fixture(scope="module")
def data():
    return mcgurk.simulate("2024", people=12, stimuli=4).data


def by_code(fit):
    return {note.code: note for note in fit.notes}


def test_the_default_is_hierarchical_and_says_so(data):
    default, named = mcgurk.fit(data), mcgurk.fit(data, "hierarchical")
    assert (default.method, default.reason, named.reason) == ("hierarchical", "data_allow", "asked")
    assert default.participants.equals(named.participants)
    assert by_code(default).keys() - by_code(named).keys() == {"hierarchical_by_default"}
    assert "hierarchical (converged), because the data allow it" in repr(default)


@pytest.mark.parametrize(
    ("reason", "part", "calibrated"),
    [
        ("no_trials", lambda data: Dataset.from_matrix(data.rates), False),
        ("few_people", lambda data: data.select(slice(0, 4)), False),
        ("one_stimulus", lambda data: data.select(stimuli=[0]), True),
        ("one_answer", lambda data: Dataset.from_matrix(0 * data.rates, 10), False),
    ],
)
def test_least_squares_stands_in_and_says_why(data, reason, part, calibrated):
    data, calibration = part(data), {"s1": 0.4} if calibrated else None
    fit = mcgurk.fit(data, calibration=calibration)
    assert (fit.method, fit.reason) == ("least-squares", reason)
    assert (fit.threshold == mcgurk.fit(data, "least-squares", calibration=calibration).threshold).all()
    note = by_code(fit)["least_squares_by_default"]
    assert (note.fields, note.severity) == ({"reason": reason}, Severity.CAUTION)
    assert ", because " in fit.blocks()[0]
    with pytest.raises(mcgurk.McGurkError):
        mcgurk.fit(data, "hierarchical", calibration=calibration)


def test_a_hierarchical_calibration_allows_one_person_and_one_stimulus(data, calibration):
    assert mcgurk.fit(data.select([0], [0]), calibration=calibration).method == "hierarchical"


@given(
    rates=arrays(
        float, st.tuples(st.integers(3, 7), st.integers(1, 3)), elements=st.sampled_from([0, 0.5, 1])
    ),
    trials=st.sampled_from([None, 2, 10]),
)
def test_the_default_is_hierarchical_just_where_that_can_be_fitted(rates, trials):
    data, calibration = Dataset.from_matrix(rates, trials), {"1": 0.3, "2": 0.9}
    try:
        expected = mcgurk.fit(data, "hierarchical", calibration=calibration).method
    except mcgurk.McGurkError:
        expected = "least-squares"
    assert mcgurk.fit(data, calibration=calibration).method == expected


def test_the_command_has_the_same_default(tmp_path):
    path = tmp_path / "rates.csv"
    path.write_text("s1,s2,s3\n0.9,0.5,0.1\n1,0.8,0.3\n0.4,,0\n0.7,0.6,0.5\n1,0.2,0\n")
    assert "NED fit, hierarchical" in run("fit", path, "--trials", 10).stdout
    result = run("fit", path)
    assert "least-squares (converged), because the numbers of trials are not known" in result.stdout
    assert "--trials" in result.stderr


def test_conditions_are_pooled_with_a_note(data):
    other = mcgurk.simulate("2024", people=12, stimuli=4, seed=1).data.rates
    both = Dataset.from_matrix(np.dstack([data.rates, other]), 10, levels={"visit": ["pre", "post"]})
    fit, pooled = mcgurk.fit(both), mcgurk.fit(Dataset.from_matrix((data.rates + other) / 2, 20))
    assert fit.threshold == pytest.approx(pooled.threshold)
    assert by_code(fit)["fitted_over_conditions"].fields == {"conditions": ("visit",)}


@pytest.mark.parametrize("method", ["hierarchical", "least-squares"])
def test_a_calibration_given_with_a_fit_is_used(data, calibration, method):
    again = as_hierarchical(mcgurk.fit(data, method), calibration)
    assert again.participants.equals(mcgurk.fit(data, calibration=calibration).participants)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize
from scipy.stats import norm

import mcgurk
from mcgurk import Dataset, NotEstimableError, OptionError
from mcgurk.model.equation import normal_cdf, normal_curve
from mcgurk.model.least_squares.rivals import Rivals
from mcgurk.model.least_squares_solver import solve, solve_each, solve_people

LEAST_SQUARES = ["least-squares", "published"]


def squared_error(rates, threshold, noise, disparity):
    return np.nansum((norm.cdf(threshold[:, None], disparity, noise[:, None]) - rates) ** 2)


@pytest.mark.parametrize(("precision", "within"), [(np.float64, 1e-12), (np.float32, 0.0005)])
def test_the_curve_and_its_slope_are_the_normal_ones(precision, within):
    z = np.linspace(-12, 12, 1001)
    cdf, density = normal_curve(z.astype(precision))
    assert cdf == pytest.approx(norm.cdf(z), abs=within)
    assert density == pytest.approx(norm.pdf(z), abs=within)


@pytest.mark.parametrize("shared", [None, "threshold", "noise"])
def test_studies_that_are_solved_together_get_what_they_get_alone(shared):
    rates = np.stack([mcgurk.simulate(people=15, stimuli=5, seed=seed).data.rates for seed in range(6)])
    rates[:, 0, 0] = np.nan
    for own, together in zip(rates, solve_each(rates, shared=shared), strict=True):
        np.testing.assert_array_equal(together.predicted, solve(own, shared=shared).predicted)


def test_the_quick_formula_is_as_close_as_it_says():
    z = np.linspace(-3000, 3000, 600_001)
    assert np.abs(normal_cdf(z.astype(np.float32)) - norm.cdf(z)).max() < 0.0002


def test_autism_example():
    fit = mcgurk.fit(Dataset.from_matrix([[0.56, 0.38], [0.88, 0.28]]), "least-squares")
    closed_form = (norm.ppf(0.88) - norm.ppf(0.28)) / (norm.ppf(0.56) - norm.ppf(0.38))
    assert fit.noise[0] / fit.noise[1] == pytest.approx(closed_form, abs=1e-3)
    assert closed_form == pytest.approx(3.851, abs=1e-3)
    assert fit.squared_error < 1e-10


@pytest.mark.parametrize("method", LEAST_SQUARES)
def test_participant_18_on_published_disparities(method):
    data = Dataset.from_matrix([[0.9, 0.6, 0, 0]], stimulus_ids=list("abcd"))
    fit = mcgurk.fit(data, method, calibration={"a": 0.277, "b": 0.333, "c": 0.75, "d": 1.49, "unseen": 0.3})
    assert (round(fit.threshold[0], 3), round(fit.noise[0], 3)) == (0.347, 0.054)
    assert fit.participants["flags"][0] == ""
    unseen = fit.predict().set_index("stimulus")["predicted"]["unseen"]
    assert unseen == pytest.approx(norm.cdf(fit.threshold[0], 0.3, fit.noise[0]))


@pytest.mark.parametrize("seed", range(4))
def test_no_more_error_than_the_published_schedule_with_the_scale_held(seed):
    data = mcgurk.simulate(people=30, stimuli=8, seed=seed).data
    fit, published = (mcgurk.fit(data, method) for method in LEAST_SQUARES)
    assert fit.converged
    assert squared_error(data.rates, fit.threshold, fit.noise, fit.disparity) <= published.squared_error
    start = np.exp(1 - np.nanmean(data.rates, axis=0)) - 1
    assert fit.disparity.std() == pytest.approx(start.std(), rel=0.15)


def test_people_match_a_plain_search():
    study = mcgurk.simulate("2024", people=25, stimuli=7)
    rates, disparity = study.data.rates, study.stimuli["disparity"].to_numpy()
    errors = ((solve_people(rates, disparity).predicted - rates) ** 2).sum(axis=1)
    grid = np.stack(np.meshgrid(np.linspace(0, 2, 401), np.geomspace(0.001, 1, 40)), axis=-1).reshape(-1, 2)
    on_grid = norm.cdf(grid[:, :1], disparity, grid[:, 1:])
    for row, ours in zip(rates, errors, strict=True):
        start = grid[((on_grid - row) ** 2).sum(axis=1).argmin()]
        plain = minimize(
            lambda x, row=row: squared_error(row, x[:1], x[1:], disparity), start, bounds=[(0, 2), (0.001, 1)]
        )
        assert ours <= plain.fun + 1e-4


@pytest.mark.parametrize("shared", ["threshold", "noise"])
def test_a_shared_parameter_recovers_exact_data(shared):
    rng, disparity = np.random.default_rng(0), np.linspace(0.3, 1.2, 6)
    truth = {"threshold": rng.uniform(0.4, 1.1, 12), "noise": rng.uniform(0.15, 0.6, 12)}
    truth[shared] = np.full(12, {"threshold": 0.7, "noise": 0.3}[shared])
    rates = norm.cdf(truth["threshold"][:, None], disparity, truth["noise"][:, None])
    found = solve(rates, shared=shared)
    assert np.ptp(getattr(found, shared)) == 0
    assert found.predicted == pytest.approx(rates, abs=1e-3)


def test_new_stimuli_are_placed_on_the_calibrations_scale():
    rng, disparity = np.random.default_rng(1), np.array([0.3, 0.6, 0.9, 1.3])
    rates = norm.cdf(rng.uniform(0.4, 1.2, (20, 1)), disparity, rng.uniform(0.2, 0.5, (20, 1)))
    fit = mcgurk.fit(Dataset.from_matrix(rates), "least-squares", calibration={"1": 0.3, "3": 0.9})
    assert fit.disparity == pytest.approx(disparity, abs=1e-3)
    assert (fit.disparity[0], fit.disparity[2]) == (0.3, 0.9)
    assert [note.fields for note in fit.notes if note.code == "stimuli_not_in_calibration"] == [
        {"stimuli": ["2", "4"]}
    ]


@pytest.mark.parametrize("method", [*LEAST_SQUARES, "hierarchical"])
def test_order_of_rows_and_columns_does_not_matter(method):
    counts = mcgurk.simulate(people=20, stimuli=6).data.counts.drop(columns="rate")
    first, second = (
        mcgurk.fit(mcgurk.read(table), method) for table in (counts, counts.sample(frac=1, random_state=1))
    )
    assert first.participants.equals(second.participants)
    assert first.stimuli.equals(second.stimuli)


def test_rows_without_ids_give_the_same_numbers_in_any_order():
    rates = mcgurk.simulate(people=20, stimuli=6).data.rates
    assert (solve(rates).threshold == solve(rates[::-1]).threshold[::-1]).all()


@pytest.mark.parametrize("method", [*LEAST_SQUARES, "hierarchical"])
def test_extreme_responders_are_kept_finite_and_flagged(method):
    rates = mcgurk.simulate("2024", people=30, stimuli=5).data.rates.copy()
    rates[:3] = [[0] * 5, [1] * 5, [0, 0, 0, 1, 1]]
    fit = mcgurk.fit(Dataset.from_matrix(rates, 10), method)
    table = fit.participants
    assert np.isfinite(table[["threshold", "noise"]]).all(axis=None)
    assert "never fused" in table["flags"][0]
    assert "always fused" in table["flags"][1]
    assert all("noise not determined" in flags for flags in table["flags"][:3])
    assert all(
        shown == "not measured" or shown.startswith("(") for shown in fit.shown_participants["noise"][:3]
    )
    assert fit.shown_participants["noise"][0] in repr(fit)


def test_thresholds_that_the_seed_moves_are_flagged():
    fits = [mcgurk.fit(mcgurk.example_data(), "least-squares", seed=seed) for seed in range(6)]
    thresholds = np.ma.array([fit.threshold for fit in fits], mask=[~fit.threshold_measured for fit in fits])
    assert (np.ptp(thresholds.data, axis=0) > 0.05).sum() >= 3
    assert (thresholds.max(axis=0) - thresholds.min(axis=0)).max() <= 0.05
    assert thresholds.count() > 0.3 * thresholds.size
    unsteady = fits[0].flags["minima disagree on threshold"]
    assert set(fits[0].shown_participants["threshold"][unsteady]) == {"not measured"}
    (note,) = (note for note in fits[0].notes if note.code.endswith("thresholds"))
    assert note.fields == {"count": unsteady.sum(), "people": 80}


def test_one_clear_minimum_and_known_disparities_raise_no_such_flag():
    rng, disparity = np.random.default_rng(1), np.array([0.3, 0.6, 0.9, 1.3])
    data = Dataset.from_matrix(
        norm.cdf(rng.uniform(0.4, 1.2, (20, 1)), disparity, rng.uniform(0.2, 0.5, (20, 1)))
    )
    for calibration in ({"1": 0.3, "3": 0.9}, dict(zip("1234", disparity, strict=True))):
        assert mcgurk.fit(data, "least-squares", calibration=calibration).threshold_measured.all()


def test_hold_outs_never_compare_minima(monkeypatch):
    monkeypatch.setattr(Rivals, "disagreement", lambda _: pytest.fail("the flags were computed"))
    assert len(mcgurk.cross_validate(mcgurk.simulate(people=10, stimuli=4).data, runs=2, jobs=1).summary)


def test_designs_that_share_no_scale_are_refused_unless_a_calibration_links_them():
    nan = np.nan
    rates = [[0.9, 0.2, nan, nan], [0.7, 0.1, nan, nan], [nan, nan, 0.8, 0.4], [nan, nan, 0.6, 0.3]]
    data = Dataset.from_matrix(rates, stimulus_ids=list("abcd"))
    with pytest.raises(NotEstimableError, match=r"2 sets.*'1', '2' saw 'a', 'b'.*'3', '4' saw 'c', 'd'"):
        mcgurk.fit(data, "least-squares")
    with pytest.raises(NotEstimableError, match="cannot place 'c', 'd'"):
        mcgurk.fit(data, "least-squares", calibration={"a": 0.3, "b": 0.9})
    assert (
        mcgurk.fit(data, "least-squares", calibration={"a": 0.3, "b": 0.9, "c": 0.5, "d": 0.7}).squared_error
        < 1e-8
    )
    with pytest.raises(NotEstimableError, match="only one stimulus"):
        mcgurk.fit(data.select(stimuli=[0]), "least-squares")
    with pytest.raises(NotEstimableError, match="only one participant"):
        mcgurk.fit(data.select([0]), "least-squares")


@pytest.mark.parametrize(
    "options", [{"method": "bayes"}, {"seed": -1}, {"calibration": {}}, {"calibration": {"s1": "high"}}]
)
def test_bad_options(options):
    with pytest.raises(OptionError):
        mcgurk.fit(mcgurk.simulate(people=5).data, **options)


def test_results_cannot_be_changed():
    fit = mcgurk.fit(mcgurk.simulate(people=8, stimuli=3).data, "least-squares")
    table = fit.participants
    table["threshold"] = -1.0
    assert (fit.participants["threshold"] >= 0).all()
    with pytest.raises(ValueError, match="read-only"):
        fit.threshold[0] = 1
    with pytest.raises(AttributeError):
        fit.method = "other"


cells = st.sampled_from([np.nan, 0, 0, 0.05, 0.1, 0.5, 0.9, 1, 1])
tables = arrays(float, st.tuples(st.integers(1, 9), st.integers(1, 5)), elements=cells, fill=st.nothing())


@pytest.mark.parametrize("method", [*LEAST_SQUARES, "hierarchical"])
@given(rates=tables, trials=st.sampled_from([1, 10, 2000]))
def test_any_table_is_refused_or_fitted_finite_and_within_bounds(tmp_path, method, rates, trials):
    try:
        fit = mcgurk.fit(Dataset.from_matrix(rates, trials), method)
    except mcgurk.McGurkError:
        return
    for table in (fit.participants, fit.stimuli, fit.predict()):
        assert np.isfinite(table.select_dtypes("number")).all(axis=None)
    fit.save(tmp_path / "fit.json")
    assert mcgurk.load(tmp_path / "fit.json").participants.equals(fit.participants)
    assert ((fit.predicted >= 0) & (fit.predicted <= 1)).all()
    if method != "hierarchical":
        positions = np.concatenate([fit.threshold, fit.disparity])
        assert ((positions >= 0) & (positions <= 2)).all()
        assert ((fit.noise >= 0.001) & (fit.noise <= 1)).all()

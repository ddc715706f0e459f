import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, ttest_rel
from support import REAL_DATA, needs_real_data

import mcgurk
from mcgurk.diagnostics import left_out_people, predictors, refits, splits
from mcgurk.diagnostics.holdout import BASELINE_NAMES
from mcgurk.model.fitting import METHODS
from mcgurk.model.linking import linked_sets
from mcgurk.planning.sources import PAPER_LIKE

MODELS = ["predicted", "person_mean", "stimulus_mean", "shared_noise"]


def study(people=10, stimuli=5, seed=0):
    return mcgurk.simulate(people=people, stimuli=stimuli, seed=seed).data


def assert_cell_reaches_nothing(data, runs=1, **options):
    before = mcgurk.cross_validate(data, runs=runs, **options).predictions
    cell = before.iloc[len(before) // 2]
    rates = data.rates.copy()
    place = data.participant_ids.index(cell["participant"]), data.stimulus_ids.index(cell["stimulus"])
    rates[place] = float(cell["observed"] < 0.5)
    ids = {"participant_ids": data.participant_ids, "stimulus_ids": data.stimulus_ids}
    after = mcgurk.cross_validate(
        mcgurk.Dataset.from_matrix(rates, data.trials, **ids), runs=runs, **options
    ).predictions
    assert after["observed"][cell.name] != cell["observed"]
    assert list(after.loc[cell.name, MODELS]) == list(cell[MODELS])
    if options["scheme"] == "leave-one-out":
        assert not after["predicted"].equals(before["predicted"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scheme", splits.SCHEMES)
def test_changing_a_held_out_cell_leaves_its_prediction(scheme, method):
    assert_cell_reaches_nothing(study(6, 4), scheme=scheme, method=method)


def test_shared_start_values_never_see_the_held_out_person():
    assert_cell_reaches_nothing(study(45), scheme="leave-one-out")


@pytest.mark.parametrize("method", ["least-squares", "hierarchical"])
@pytest.mark.parametrize("most_searched", [0, 10**6], ids=["shared starts", "full searches"])
def test_runs_that_are_refitted_together_keep_their_cells_from_each_other(monkeypatch, method, most_searched):
    monkeypatch.setattr(refits, "_MOST_CELLS_SEARCHED", most_searched)
    assert_cell_reaches_nothing(study(30, 12), runs=8, scheme="random-cell", method=method)


@pytest.mark.parametrize(
    ("people", "stimuli", "lapse"), [(20, 5, 0), (80, 12, 0), (80, 12, 0.012), (80, 12, 0.1)]
)
def test_hierarchical_refits_predict_as_plain_fits_do(people, stimuli, lapse):
    data = mcgurk.simulate(replace(PAPER_LIKE["2024"], lapse=lapse), people=people, stimuli=stimuli).data
    result = mcgurk.cross_validate(data, method="hierarchical", runs=4)
    for _, table in result.predictions.groupby("run"):
        held = np.array(data.stimulus_ids) == table["stimulus"].to_numpy(str)[:, None]
        plain = mcgurk.fit(data.without_cells(held), "hierarchical").predict()[held.ravel()]
        gap = np.abs(table["predicted"].to_numpy() - plain["predicted"])
        assert (gap < 0.05 * (plain["predicted_high"] - plain["predicted_low"]) + 0.002).all()


@pytest.mark.parametrize("scheme", splits.SCHEMES)
def test_a_large_study_predicts_as_well_from_shared_starts(monkeypatch, scheme):
    data = study(310, 12)
    full = mcgurk.cross_validate(data, scheme=scheme, runs=8).summary
    monkeypatch.setattr(refits, "_MOST_CELLS_SEARCHED", 0)
    quick = mcgurk.cross_validate(data, scheme=scheme, runs=8).summary
    assert 0 < (abs(quick["squared_error"] - full["squared_error"]) / full["squared_error_sem"]).max() < 1


def test_folds_never_see_the_held_out_person(monkeypatch):
    monkeypatch.setattr(splits, "MOST_PEOPLE_ONE_AT_A_TIME", 5)
    monkeypatch.setattr(splits, "FOLDS", 3)
    assert_cell_reaches_nothing(study(12), scheme="leave-one-out")


def test_random_cell_is_a_plain_refit():
    data = study()
    table = mcgurk.cross_validate(data, runs=2).predictions.query("run == 2")
    assert list(table["participant"]) == list(data.participant_ids)
    held = np.array(data.stimulus_ids) == table["stimulus"].to_numpy(str)[:, None]
    training = data.without_cells(held)
    np.testing.assert_allclose(table["observed"], data.rates[held])
    np.testing.assert_allclose(table["predicted"], mcgurk.fit(training, "least-squares").predicted[held])
    np.testing.assert_allclose(table["person_mean"], np.nanmean(training.rates, axis=1))
    np.testing.assert_allclose(table["stimulus_mean"], held @ np.nanmean(training.rates, axis=0))


@pytest.mark.parametrize("calibration", [None, {"s1": 1.3, "s5": 0.2}])
def test_leave_one_out_is_the_papers_two_loops(calibration):
    data = study(6)
    table = mcgurk.cross_validate(data, scheme="leave-one-out", calibration=calibration).predictions
    assert len(table) == 30
    others = mcgurk.fit(data.select(np.arange(6) != 2), "least-squares", calibration=calibration)
    for column, row in enumerate(table.query("participant == 'p3'").itertuples()):
        rest = data.select([2]).without_cells(np.arange(5)[None] == column)
        expected = (
            mcgurk.fit(rest, "least-squares", calibration=others).predict().set_index("stimulus")["predicted"]
        )
        assert row.predicted == pytest.approx(expected[row.stimulus], abs=0.01)
        assert row.person_mean == pytest.approx(rest.rates.mean())
        assert row.stimulus_mean == pytest.approx(others.data.rates[:, column].mean())


def test_shared_starts_predict_as_well_as_full_searches(monkeypatch):
    data = study(45, 8)
    quick = mcgurk.cross_validate(data, scheme="leave-one-out").summary
    monkeypatch.setattr(refits, "_MOST_FULL_SEARCHES", 100)
    full = mcgurk.cross_validate(data, scheme="leave-one-out").summary
    assert (abs(quick["squared_error"] - full["squared_error"]) < full["squared_error_sem"]).all()


def test_summary_has_the_usual_formulas():
    result = mcgurk.cross_validate(study(), runs=3)
    table, row = result.predictions, result.summary.iloc[0]
    error = table["observed"] - table["predicted"]
    assert row["mae"] == pytest.approx(error.abs().mean())
    assert row["mae_sem"] == pytest.approx(error.abs().groupby(table["participant"]).mean().sem())
    assert row["r_squared"] == pytest.approx(1 - (error**2).mean() / table["observed"].var(ddof=0))
    assert row["squared_correlation"] == pytest.approx(table["observed"].corr(table["predicted"]) ** 2)
    gain = (error**2 - (table["observed"] - table["person_mean"]) ** 2).groupby(table["participant"]).mean()
    assert result.comparisons["t"][0] == pytest.approx(gain.mean() / gain.sem())
    assert result.simulated and "Held-out error (least-squares). Simulated data." in result.text()


@pytest.mark.parametrize("seed", range(4))
def test_verdicts_follow_the_paired_test_and_the_words_follow_the_verdicts(seed):
    result = mcgurk.cross_validate(study(8 + 8 * seed, seed=seed), runs=5)
    table = result.predictions
    errors = table[MODELS].sub(table["observed"], axis=0).pow(2).groupby(table["participant"]).mean()
    cautions = {note.fields["baseline"]: note.code for note in result.notes}
    for row in result.comparisons.itertuples():
        test = ttest_rel(errors["predicted"], errors[row.baseline])
        verdict, code, phrase = "better", None, "reliably better than"
        if test.pvalue > 0.05:
            verdict, code, phrase = "unclear", "baseline_not_reliably_beaten", "not reliably different from"
        elif test.statistic > 0:
            verdict, code, phrase = "worse", "baseline_not_beaten", "reliably worse than"
        assert (row.verdict, cautions.get(row.baseline)) == (verdict, code)
        assert (row.baseline in result.not_beaten) == (verdict != "better")
        assert re.search(f"{phrase}[^;]* {BASELINE_NAMES[row.baseline]}", result.body()[-1])


@pytest.mark.parametrize(("scheme", "people"), [("random-cell", 10), ("leave-one-out", 42)])
def test_two_workers_give_the_same_numbers(scheme, people):
    one, two = (mcgurk.cross_validate(study(people), scheme=scheme, runs=3, jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.predictions, two.predictions, check_exact=True)


def test_many_people_are_left_out_in_folds():
    data, steps = study(320, 4), []
    result = mcgurk.cross_validate(
        data, scheme="leave-one-out", progress=lambda *step: steps.append(step[1:])
    )
    assert result.folds == 20 and any("20 random folds" in note for note in result.notes)
    assert len(result.predictions.drop_duplicates(["participant", "stimulus"])) == data.rates.size
    assert len(steps) > 1 and steps[-1] == (len(steps), len(steps))


def test_chunks_of_people_change_nothing(monkeypatch):
    monkeypatch.setattr(splits, "MOST_PEOPLE_ONE_AT_A_TIME", 5)
    monkeypatch.setattr(splits, "FOLDS", 2)
    data = study(12)
    whole = mcgurk.cross_validate(data, scheme="leave-one-out").predictions
    monkeypatch.setattr(left_out_people, "_CELLS_AT_ONCE", 40)
    pd.testing.assert_frame_equal(mcgurk.cross_validate(data, scheme="leave-one-out").predictions, whole)


def test_reuse_repeats_no_refit(monkeypatch):
    data = study()
    first, alone = (
        mcgurk.cross_validate(data, runs=2),
        mcgurk.cross_validate(data, runs=2, method="published"),
    )
    monkeypatch.setattr(predictors, "solve_each", None)
    again = mcgurk.cross_validate(data, runs=2, method="published", reuse=first)
    pd.testing.assert_frame_equal(again.predictions, alone.predictions)
    for other in [{"data": study(seed=1)}, {"seed": 1}, {"runs": 3}, {"calibration": {"s1": 1, "s2": 0}}]:
        with pytest.raises(mcgurk.OptionError, match="same data"):
            mcgurk.cross_validate(**{"data": data, "runs": 2} | other, reuse=first)


@pytest.mark.parametrize("scheme", splits.SCHEMES)
def test_sparse_people_and_lone_stimuli_stay_in_training(scheme):
    gaps = np.zeros((8, 6), bool)
    gaps[0, 1:], gaps[1, 2:], gaps[:7, 5] = True, True, True
    result = mcgurk.cross_validate(study(8, 6).without_cells(gaps), scheme=scheme, runs=5)
    table = result.predictions
    assert not {"p1", "p2"} & set(table["participant"]) and "s6" not in set(table["stimulus"])
    assert np.isfinite(table[MODELS]).all().all()
    assert "2 of 8 participants were never held out" in result.notes[-1]


@given(st.integers(0, 10_000))
def test_no_split_unlinks_the_design(seed):
    rng = np.random.default_rng(seed)
    rates = np.where(rng.random((7, 9)) < 0.35, 0.5, np.nan)
    rates[0, 0] = 0.5
    data = mcgurk.Dataset.from_matrix(rates)
    observed, sets = data.observed, len(linked_sets(data.observed))
    for split in splits.random_cells(observed, 3, seed):
        training = observed.copy()
        training[split] = False
        assert observed[split].all() and len(set(split.rows)) == len(split.rows)
        assert len(linked_sets(training)) == sets and (training[split.rows].sum(axis=1) >= 2).all()
    for split in splits.left_out_people(data, None, seed):
        rest = splits.without_people(data, split)
        assert len(linked_sets(rest.observed)) == sets
        assert {data.stimulus_ids[column] for column in split.columns} <= set(rest.stimulus_ids)


def test_the_only_viewer_of_an_anchor_stays_in():
    gaps = np.zeros((5, 5), bool)
    gaps[1:, 0] = True
    data = study(5).without_cells(gaps)
    result = mcgurk.cross_validate(data, scheme="leave-one-out", calibration={"s1": 1.3, "s5": 0.2})
    assert set(result.predictions["participant"]) == {"p2", "p3", "p4", "p5"}


@pytest.mark.parametrize("method", ["least-squares", "hierarchical"])
@pytest.mark.parametrize(
    ("calibrated", "tested"), [(range(12), range(12)), (range(6), range(12)), (range(12), range(8))]
)
def test_a_calibration_from_the_same_answers_is_set_aside(method, calibrated, tested):
    everyone = mcgurk.simulate(people=12, stimuli=5).data
    data, calibration = everyone.select(people=tested), mcgurk.fit(everyone.select(people=calibrated), method)
    result = mcgurk.cross_validate(data, method=method, runs=2, calibration=calibration)
    assert result.notes[-1].code == "calibration_set_aside"
    assert result.predictions.equals(mcgurk.cross_validate(data, method=method, runs=2).predictions)


def test_a_calibration_from_other_people_of_the_same_ids_is_used():
    data, others = (mcgurk.simulate(people=12, stimuli=5, seed=seed).data for seed in (0, 1))
    calibration = mcgurk.fit(others, "least-squares")
    by_fit, by_values = (
        mcgurk.cross_validate(data, runs=2, calibration=each)
        for each in (calibration, calibration.disparities)
    )
    assert by_fit.predictions.equals(by_values.predictions)


@pytest.mark.parametrize("scheme", splits.SCHEMES)
def test_two_stimuli_cannot_be_held_out(scheme):
    with pytest.raises(mcgurk.NotEstimableError, match="at least 3 stimuli"):
        mcgurk.cross_validate(study(10, 2), scheme=scheme)


@pytest.mark.parametrize(
    "option", [{"scheme": "half"}, {"method": "x"}, {"runs": 0}, {"seed": -1}, {"jobs": 0}]
)
def test_bad_options_are_named(option):
    with pytest.raises(mcgurk.OptionError) as caught:
        mcgurk.cross_validate(study(), **option)
    assert caught.value.option in option


@needs_real_data
def test_on_gaus_data_least_squares_is_worse_than_each_persons_mean():
    data = mcgurk.read(REAL_DATA / "gau-2016" / "trials.csv", where="trial_type=2", rule="expected-fusion")
    result = mcgurk.cross_validate(data)
    assert "person_mean" in result.not_beaten
    assert result.notes[0].startswith("Least squares predicts worse than each person's mean")
    hierarchical = mcgurk.cross_validate(data, method="hierarchical", reuse=result)
    assert list(hierarchical.comparisons["verdict"][:2]) == ["unclear", "unclear"]


def files_in_two_levels():
    """Simulated: the same answers with a clip as one stimulus, and with a file for each of its levels."""
    halves = [mcgurk.simulate(people=8, stimuli=4, seed=seed).data.counts for seed in (1, 2)]
    table = pd.concat([half.assign(level=level) for half, level in zip(halves, "ab", strict=True)])
    table = table.drop(columns="rate")
    files = table.assign(item=table["stimulus"], stimulus=table["stimulus"] + table["level"])
    return mcgurk.read(table, condition="level"), mcgurk.read(files, condition="level")


def test_a_clip_is_held_out_with_all_its_files():
    clips, files = files_in_two_levels()
    assert len(files.stimulus_ids) == 8
    expected, found = (mcgurk.cross_validate(data, runs=2) for data in (clips, files))
    pd.testing.assert_frame_equal(found.predictions, expected.predictions)
    pd.testing.assert_frame_equal(
        mcgurk.reduced_models(files, runs=2, reuse=found).held_out,
        mcgurk.reduced_models(clips, runs=2).held_out,
    )
    with pytest.raises(mcgurk.NotEstimableError, match="whole clip"):
        mcgurk.cross_validate(files, calibration={"s1a": 0.2, "s2a": 0.9})


@needs_real_data
def test_a_condition_does_not_flatter_gau():
    options = {"where": "trial_type=2", "rule": "expected-fusion"}
    for condition in ({}, {"condition": "block_type"}):
        data = mcgurk.read(REAL_DATA / "gau-2016/trials.csv", **options, **condition)
        summary = mcgurk.cross_validate(data, method="hierarchical").summary
        assert summary["r_squared"][0] == pytest.approx(-0.04, abs=0.01)
        assert "stimuli_barely_differ" in [note.code for note in mcgurk.describe(data).notes]


@pytest.fixture(scope="module")
def mishearing():
    """Simulated: half the people give a fusion answer to 60% of sounds, whatever the face."""
    rng = np.random.default_rng(0)
    floor = np.repeat([0.0, 0.6], 20)[:, None] * np.ones(6)
    fusion = norm.cdf(rng.normal(0.7, 0.4, (40, 1)), np.linspace(0.2, 1.6, 6), 0.25)
    data = mcgurk.Dataset.from_matrix(rng.binomial(20, floor + (1 - floor) * fusion) / 20, 20)
    return data, replace(data, cells=replace(data.cells, misheard=floor.ravel()))


@pytest.mark.parametrize("scheme", splits.SCHEMES)
def test_hold_outs_are_of_the_model_that_allows_for_mishearing(mishearing, scheme):
    plain, corrected = (data.select(slice(14, 26)) for data in mishearing)
    errors = [
        mcgurk.cross_validate(data, scheme=scheme, method="hierarchical", runs=4).summary["squared_error"][0]
        for data in (plain, corrected)
    ]
    assert errors[1] < errors[0]


def test_model_checks_simulate_the_mishearing_too(mishearing):
    checks = mcgurk.check_model(mishearing[1])
    assert checks.stimuli["misfit"].between(0.5, 1.5).all()
    assert not [note for note in checks.notes if note.severity >= mcgurk.Severity.CAUTION]

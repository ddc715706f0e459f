import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import mcgurk
from mcgurk import AdaptiveTest, DataError, OptionError, OutputError
from mcgurk.model.belief import Belief
from mcgurk.support.version import VERSION

FIXTURE = Path(__file__).with_name("adaptive-test-format-1.json")
ENDS = ["threshold", "threshold_low", "threshold_high", "noise", "noise_low", "noise_high"]


def run(test, answer, count=None):
    while not test.finished and test.estimate.trials != count:
        stimulus = test.next_stimulus()
        test.record(stimulus, answer(stimulus))
    return test


def fuses_strong(stimulus):
    return int(stimulus[1:]) > 7


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(1, 14), st.sampled_from([0, 0.5, 1])), min_size=1, max_size=20))
def test_the_estimate_is_that_of_a_calibrated_fit(calibration, answers):
    test = AdaptiveTest(calibration)
    for number, score in answers:
        test.record(f"s{number}", score)
    cells = test.history.groupby("stimulus")["fused"]
    data = mcgurk.Dataset.from_matrix([cells.mean()], [cells.count()], stimulus_ids=list(cells.mean().index))
    fitted = mcgurk.fit(data, "hierarchical", calibration=calibration).participants.iloc[0]
    assert [getattr(test.estimate, name) for name in ENDS] == pytest.approx(list(fitted[ENDS]), abs=1e-4)


def test_gains_match_a_plain_grid_with_scipys_beta_binomial(calibration):
    people = calibration.shared.population()
    assert not people.lapse
    first, second = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-5, 5, 121)] * 2))
    threshold, noise = people.people_at(first, second)
    rate = stats.norm.cdf((threshold[:, None] - calibration.disparity) / noise[:, None]).clip(1e-9, 1 - 1e-9)

    def posterior(fused, trials):
        """The evidence for these answers in one order, and the threshold's variance."""
        cells = stats.betabinom.pmf(fused, trials, rate / people.dispersion, (1 - rate) / people.dispersion)
        orders = stats.binom.pmf(fused, trials, 0.5) * 2.0**trials
        weight = (cells / orders).prod(axis=1) * np.exp(-(first**2 + second**2) / 2)
        return weight.sum(), np.cov(threshold, aweights=weight, ddof=0)

    fused, trials = np.zeros((2, 14))
    fused[[2, 8, 13]], trials[[2, 8, 13]] = [0, 3, 2], [2, 3, 3]
    evidence, variance = posterior(fused, trials)
    stimuli, expected = np.array([2, 7, 8, 13]), []
    for one in np.eye(14)[stimuli]:
        outcomes = [posterior(fused + answer * one, trials + one) for answer in (0, 1)]
        expected.append(variance - sum(chance / evidence * left for chance, left in outcomes))
    np.testing.assert_allclose(
        Belief.after(calibration.shared, fused, trials).gains(stimuli), expected, rtol=0.03
    )


def test_it_starts_from_the_population_and_follows_the_person(calibration):
    assert AdaptiveTest(calibration).estimate.threshold == pytest.approx(0.7, abs=0.001)
    always, never = (run(AdaptiveTest(calibration, trials=8), lambda _, a=a: a) for a in (True, False))
    assert never.estimate.threshold_high < always.estimate.threshold_low
    shown = [test.history["stimulus"].map(calibration.disparities).mean() for test in (never, always)]
    assert shown[0] < shown[1]


def test_it_stops_at_its_budget_its_precision_or_when_nobody_answers(calibration):
    test = run(AdaptiveTest(calibration, stimuli=["s2", "s9"]), fuses_strong)
    assert (test.stop_reason, test.estimate.trials) == ("budget", 28)
    assert set(test.history["stimulus"]) == {"s2", "s9"}
    test = run(AdaptiveTest(calibration, precision=0.25), fuses_strong)
    earlier = run(AdaptiveTest(calibration), fuses_strong, test.estimate.trials - 1)
    assert test.stop_reason == "precision" and test.estimate.precision <= 0.25 < earlier.estimate.precision
    test = run(AdaptiveTest(calibration), lambda _: "")
    assert (test.stop_reason, test.estimate.trials, len(test.history)) == ("unanswered", 0, 10)


def test_typed_answers_are_scored_as_read_scores_them(calibration):
    answers = {"da": 1, " THA.": 1, "だ": 1, "bada": 0.5, "ba": 0, "ga": 0, "NA": 0, '{"Q0":"da"}': 1}
    answers |= dict.fromkeys(["", "None", "?", "didn't hear", "2", None, np.nan])
    test = AdaptiveTest(calibration)
    assert {answer: test.record("s1", answer) for answer in answers} == answers
    assert test.estimate.trials == 8 and test.record("s1", np.True_) == 1


def test_the_calibrations_rule_and_syllables_are_used(unlabelled):
    names = ["AbaVga", "AbaVka", "AbaVga_2"]
    assert AdaptiveTest(unlabelled(names, rule="non-auditory")).record("AbaVka", "ka") == 1
    table = pd.DataFrame(
        {"stimulus": list("xyz"), "Audio": "ba", "Video": "ga", "expected": ["da", "da", "la"]}
    )
    test = AdaptiveTest(unlabelled(list("xyz"), stimuli=table, rule="expected-fusion"))
    assert [test.record("x", "da"), test.record("z", "da"), test.record("z", "la")] == [1, 0, 1]
    by_value = unlabelled(list("xyz"), fusion="da")
    assert AdaptiveTest(by_value).record("x", "da") == 1
    with pytest.raises(OptionError, match="syllables of 'x'"):
        AdaptiveTest(by_value, rule="fusion").record("x", "da")
    assert AdaptiveTest(by_value, rule="fusion", syllables=("ta", "ka")).record("x", "ta") == 0


def test_a_table_of_answers_that_the_fit_lacks_is_asked_for(unlabelled):
    table = pd.DataFrame({"answer": ["1"], "meaning": ["da"]})
    fitted = unlabelled(["AbaVga", "AbaVka", "AbaVga_2"], answers=table)
    with pytest.raises(OptionError, match="Give it again"):
        AdaptiveTest(fitted).record("AbaVga", "1")
    assert AdaptiveTest(fitted, answers={"1": "da"}).record("AbaVga", "1") == 1


def test_refusals_leave_the_test_as_it_was(calibration):
    for wrong in (
        mcgurk.fit(calibration.data, "least-squares"),
        calibration.disparities,
        calibration.data,
        "2015",
    ):
        with pytest.raises(OptionError, match="needs a hierarchical fit"):
            AdaptiveTest(wrong)
    test = AdaptiveTest(calibration)
    for stimulus, answer, message in [("s99", 1, "no stimulus"), ("s1", 2, "0 to 1"), ("s1", [1], "0 to 1")]:
        with pytest.raises(OptionError, match=message):
            test.record(stimulus, answer)
    assert test.history.empty


def test_a_resumed_test_goes_on_exactly_as_it_would_have(calibration, tmp_path):
    def typed(stimulus):
        return "だ" if fuses_strong(stimulus) else "ba"

    run(AdaptiveTest(calibration, trials=12), typed, 5).save(tmp_path / "test.json")
    resumed = run(AdaptiveTest.load(tmp_path / "test.json"), typed)
    unbroken = run(AdaptiveTest(calibration, trials=12), typed)
    pd.testing.assert_frame_equal(resumed.history, unbroken.history)
    assert resumed.estimate.threshold == unbroken.estimate.threshold
    resumed.save(tmp_path / "test.json")
    assert AdaptiveTest.load(tmp_path / "test.json").finished


def test_the_file_holds_nobody_else_and_replaces_nothing_else(calibration, tmp_path):
    path, notes = tmp_path / "test.json", tmp_path / "notes.json"
    run(AdaptiveTest(calibration, participant="007"), fuses_strong, 3).save(path)
    saved = path.read_text(encoding="ascii")
    assert not any(f'"{name}"' in saved for name in calibration.data.participant_ids)
    assert set(json.loads(saved)["calibration"]) == {"stimuli", "lapses", "values", "covariance"}
    notes.write_text("mine")
    same_answers = run(AdaptiveTest(calibration, participant="008"), fuses_strong, 3)
    for test, target in [
        (AdaptiveTest(calibration, participant="007"), path),
        (same_answers, path),
        (same_answers, notes),
    ]:
        with pytest.raises(OutputError, match="left as it is"):
            test.save(target)
    assert path.read_text(encoding="ascii") == saved and notes.read_text() == "mine"


def test_format_1_is_still_written_byte_for_byte(tmp_path):
    AdaptiveTest.load(FIXTURE).save(tmp_path / "test.json")
    expected = FIXTURE.read_bytes().replace(b'"0.1.0"', f'"{VERSION}"'.encode())
    assert (tmp_path / "test.json").read_bytes() == expected


def test_a_damaged_test_is_not_overwritten(tmp_path):
    damaged = json.dumps(json.loads(FIXTURE.read_bytes()) | {"settings": {}})
    (tmp_path / "test.json").write_text(damaged)
    with pytest.raises(OutputError, match="left as it is"):
        AdaptiveTest.load(FIXTURE).save(tmp_path / "test.json")
    assert (tmp_path / "test.json").read_text() == damaged


def test_format_1_still_opens():
    test = AdaptiveTest.load(FIXTURE)
    assert test.history["fused"].fillna(-1).tolist() == [1, -1, 0.5, 0]
    assert test.estimate.threshold == pytest.approx(0.899, abs=0.005)
    assert test.record(test.next_stimulus(), "da") == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"format": "mcgurk-fit"}, "not a mcgurk-adaptive-test"),
        ({"history": [["s99", None, 1]]}, "damaged"),
        ({"history": [["s1", None, 7]]}, "damaged"),
        ({"history": [["s1", 5, 1]]}, "damaged"),
        ({"history": [["s1", None, float("nan")]]}, "damaged"),
        ({"history": [[["s1"], None, 1]]}, "damaged"),
        ({"settings": {}}, "damaged"),
        ({"settings": {"trials": 0, "precision": None, "stimuli": ["s1"], "participant": None}}, "damaged"),
        ({"settings": {"trials": 9, "precision": None, "stimuli": ["s1"], "participant": [1]}}, "damaged"),
        ({"scoring": {"spoken": {"s1": [1, 2]}}}, "damaged"),
        ({"calibration": {"stimuli": ["s1"], "lapses": False, "values": [1], "covariance": []}}, "damaged"),
    ],
)
def test_newer_or_damaged_files(change, message, tmp_path):
    (tmp_path / "test.json").write_text(json.dumps(json.loads(FIXTURE.read_bytes()) | change))
    with pytest.raises(DataError, match=message):
        AdaptiveTest.load(tmp_path / "test.json")


def test_the_loop_imports_nothing():
    script = """
import sys, mcgurk
test = mcgurk.AdaptiveTest.load(sys.argv[1])
before = set(sys.modules)
for answer in ["\\u3060", "\\u0434\\u0430", "['d']", "", True]:
    test.record(test.next_stimulus(), answer), test.finished, test.estimate
print(set(sys.modules) - before)
"""
    assert subprocess.check_output([sys.executable, "-c", script, FIXTURE], text=True).strip() == "set()"


def test_a_number_is_a_button_where_answers_are_numbered(calibration, unlabelled, tmp_path):
    AdaptiveTest(calibration, answers={0: "ba", 1: "ga", 2: "da"}).save(tmp_path / "test.json")
    test = AdaptiveTest.load(tmp_path / "test.json")
    assert [test.record("s1", each) for each in (0, 1, np.int64(2), 1.0, "1", True, 0.5)] == [
        0,
        0,
        1,
        0,
        0,
        1,
        0.5,
    ]
    assert test.history["response"].tolist()[:4] == ["0", "1", "2", "1"]
    with pytest.raises(OptionError, match="3 is none of them"):
        test.record("s1", 3)
    trials = mcgurk.simulate(people=30, stimuli=3, seed=2).trials[["participant", "stimulus", "response"]]
    trials["response"] = np.where(trials["response"] == "da", 2, 1)
    coded = AdaptiveTest(mcgurk.fit(mcgurk.read(trials, fusion=2), "hierarchical"))
    assert [coded.record("s1", each) for each in (1, 2)] == [0, 1]
    table = pd.DataFrame({"answer": ["1"], "meaning": ["ga"]})
    with pytest.raises(OptionError, match="Give it again"):
        AdaptiveTest(unlabelled(["AbaVga", "AbaVka", "AbaVga_2"], answers=table)).record("AbaVga", 1)


@pytest.mark.parametrize("answer", [True, False, ""])
def test_no_clip_follows_itself_unless_it_is_the_only_one(calibration, answer):
    shown = run(AdaptiveTest(calibration), lambda _: answer).history["stimulus"]
    assert not shown.eq(shown.shift()).any()
    alone = run(AdaptiveTest(calibration, trials=3, stimuli=["s4"]), lambda _: answer)
    assert set(alone.history["stimulus"]) == {"s4"}


@pytest.mark.parametrize(
    "answers",
    [["da", "ba", "", "bada", "?", "badaga"], [True, False, None, 0.25], ["だ", False], ["ba"], [True]],
)
@pytest.mark.parametrize("count", [2, 24])
def test_the_history_reads_back_to_the_same_estimate(answers, count, calibration, tmp_path):
    test = AdaptiveTest(calibration, participant="007")
    for answer in (answers * count)[:count]:
        test.record(test.next_stimulus(), answer)
    test.history.to_csv(tmp_path / "history.csv", index=False)
    test.history.to_csv(tmp_path / "indexed.csv")
    for source in (test.history, tmp_path / "history.csv", tmp_path / "indexed.csv"):
        data = mcgurk.read(source)
        assert data.counts["trials"].sum() == test.estimate.trials
        (fitted,) = mcgurk.fit(data, "hierarchical", calibration=calibration).participants.itertuples()
        assert (fitted.participant, fitted.threshold) == (
            "007",
            pytest.approx(test.estimate.threshold, abs=1e-4),
        )

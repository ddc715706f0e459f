import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcgurk
from mcgurk import OptionError, Population, schedule
from mcgurk.experiment.allocation import RateMoments, allocate
from mcgurk.experiment.ordering import interleaved

PEOPLE = Population({"a": 0.2, "b": 0.6, "c": 1.0, "d": 2.2}, correlation=0.3, dispersion=0.3, lapse=0.04)


def test_the_promised_correlation_is_that_of_a_regression_on_simulated_rates():
    plan = schedule(PEOPLE, trials=9, syllables=("ba", "ga"))
    study = mcgurk.simulate(PEOPLE, people=30_000, trials=plan.repetitions)
    rates, truth = np.column_stack([study.data.rates, np.ones(30_000)]), study.participants["threshold"]
    fitted = rates @ np.linalg.lstsq(rates, truth)[0]
    assert plan.correlation == pytest.approx(np.corrcoef(fitted, truth)[0, 1], abs=0.005)


@pytest.mark.parametrize(("budget", "most"), [(3, 4), (8, 4), (12, 4), (12, 2), (5, 1)])
def test_the_allocation_is_the_best_of_all(budget, most):
    moments = RateMoments.of(PEOPLE)
    every = [np.array(each) for each in product(range(budget + 1), repeat=4) if sum(each) == budget]
    best = max((each for each in every if (each > 0).sum() <= most), key=lambda each: moments.gains(each)[0])
    assert allocate(moments, budget, most).tolist() == best.tolist()


@given(st.lists(st.integers(1, 9), min_size=1, max_size=6), st.integers(0, 9), st.integers(0, 99))
def test_orders_hold_every_trial_and_repeat_only_when_they_must(counts, controls, seed):
    first, second = {f"s{i}": count for i, count in enumerate(counts)}, {"x": controls, "y": controls}
    order = interleaved(first, second, np.random.default_rng(seed))
    assert Counter(order) == +Counter(first | second)
    if 2 * max(counts) <= sum(counts) + 1:
        assert all(one != other for one, other in pairwise(order))
    assert abs(sum(name in second for name in order[: len(order) // 2]) - controls) <= 2


def test_the_default_mix_is_the_2024_papers():
    plan = schedule("2024", trials=150, lists=2)
    assert plan.stimuli.groupby("kind")["repetitions"].sum().to_dict() == {"congruent": 90, "mcgurk": 150}
    first, second = (rows["stimulus"].tolist() for _, rows in plan.lists.groupby("list"))
    assert first != second and sorted(first) == sorted(second)


def test_the_files_suit_psychopy_and_jspsych(calibration, tmp_path):
    schedule(calibration).save(tmp_path)
    conditions = pd.read_csv(tmp_path / "list-1.csv", encoding="utf-8-sig")
    # PsychoPy makes a variable of each column, beside these of its own.
    assert all(name.isidentifier() and name.isascii() for name in conditions)
    assert not {"visual", "sound", "data", "event", "core", "trial", "trials", "list"} & set(conditions)
    assert json.loads((tmp_path / "list-1.json").read_bytes()) == conditions.to_dict("records")


def test_read_understands_answered_lists(calibration, tmp_path):
    plan = schedule(calibration, lists=3, congruent_stimuli={"clip1": "ba", "ApaVpa_2": None})
    plan.save(tmp_path / "lists")
    paths = [tmp_path / f"person{number}.csv" for number in (1, 2, 3)]
    for number, path in enumerate(paths, start=1):
        rows = pd.read_csv(tmp_path / "lists" / f"list-{number}.csv")
        fused = (rows["auditory_syllable"] != rows["visual_syllable"]) & (number == 1) | (number == 3)
        rows.assign(response=rows["auditory_syllable"].mask(fused, "da")).to_csv(path, index=False)
    data = mcgurk.read(paths)
    assert data.participant_ids == ("person1", "person2")  # the third fails the congruent trials
    assert dict(zip(data.stimulus_ids, data.trials[0], strict=True)) == plan.repetitions
    assert data.rates.mean(axis=1).tolist() == [1, 0]


def test_syllables_come_from_the_calibration_and_are_never_guessed(unlabelled):
    listed = schedule(unlabelled(["AbaVga_1", "AbaVka", "AbaVga_2"])).stimuli.set_index("stimulus")
    assert listed.loc["AbaVka", ["auditory", "visual"]].tolist() == ["ba", "ka"]
    with pytest.raises(OptionError, match="syllables of 'one'"):
        schedule({"one": 0.5, "two": 0.9})


def test_data_and_a_comparisons_fit_give_their_syllables_and_say_if_they_are_simulated():
    simulated = mcgurk.simulate(people=12, stimuli=3, threshold_effect=0)
    data = replace(mcgurk.read(simulated.trials.assign(visual="ka")), simulated=True)
    for source in (data, mcgurk.compare(data, "group").fit):
        plan = schedule(source)
        assert set(plan.stimuli.query("kind == 'mcgurk'")["visual"]) == {"ka"}
        assert "schedule_of_simulated_stimuli" in [note.code for note in plan.notes]


def test_names_that_psychopy_would_change_are_pointed_out():
    notes = schedule({"1.10": 0.5, "two": 0.9}, syllables=("ba", "ga")).notes
    assert [note.fields["names"] for note in notes if note.code == "psychopy_may_change_names"] == [["1.10"]]


@pytest.mark.parametrize("scoring", [{}, {"fusion": "da"}])
def test_syllables_from_the_trial_file_survive_saving(scoring, tmp_path):
    trials = mcgurk.simulate(people=12, stimuli=3).trials[["participant", "stimulus", "response"]]
    fit = mcgurk.fit(mcgurk.read(trials.assign(auditory="ba", visual="ka"), **scoring))
    fit.save(tmp_path / "fit.json")
    plan = schedule(tmp_path / "fit.json")
    assert set(plan.stimuli.query("kind == 'mcgurk'")["visual"]) == {"ka"}
    assert plan.lists.equals(schedule(fit).lists)
    assert mcgurk.AdaptiveTest(tmp_path / "fit.json", rule="neither").record("s1", "ka") == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 1}, "trials.* must be"),
        ({"trials": 2000, "lists": 1000}, "lists.* must be"),
        ({"stimuli": ["s1", "x"]}, "no stimulus 'x'"),
        ({"congruent_stimuli": ["AbaVga"]}, "Not a congruent"),
        ({"congruent_stimuli": ["clip"]}, "Not a congruent"),
        ({"congruent_stimuli": {"s14": "ba"}}, "Not a congruent"),
        ({"syllables": "ba"}, "an auditory and a visual"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(OptionError, match=message):
        schedule("2015", **options)

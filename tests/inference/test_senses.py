"""Hearing, lipreading, and exclusions by group."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mcgurk
from mcgurk.data.excluded import with_everyone
from mcgurk.inference.exclusions import are_lopsided


def clinic(failing=0, people=24):
    """Simulated. Patients mishear 'ba', everyone mishears the unfitted 'pa', and `failing` patients fail the check."""
    rng = np.random.default_rng(5)
    rows = []
    for number in range(2 * people):
        patient = number < people
        who = f"p{number}", "patient" if patient else "control", 20 + number % 17
        misheard = rng.binomial(20, 0.35 if patient else 0.01)
        errors = 4 * (number < failing)
        threshold = rng.normal(0.5 + (number < failing), 0.4)
        fused = rng.binomial(10, stats.norm.cdf((threshold - np.array([0, 0.5, 1])) / 0.3))
        rows += [(*who, f"AbaVga{clip}", 10 - count, count, 0, 0) for clip, count in enumerate(fused)]
        rows += [(*who, "Aba", 20 - misheard, misheard, 0, 0), (*who, "Apa", 5, 0, 0, 5)]
        rows += [
            (*who, "AbaVba", 10 - errors, errors, 0, 0),
            (*who, "Vga", 0, number % 5, 10 - number % 5, 0),
        ]
    return pd.DataFrame(
        rows, columns=["participant", "group", "age", "stimulus", "n_ba", "n_da", "n_ga", "n_pa"]
    )


@pytest.fixture(scope="module")
def data():
    return mcgurk.read(clinic())


def by_code(notes, code):
    return [note for note in notes if note.code == code]


def test_accuracy_by_person_and_group(data):
    table = clinic().set_index("participant")
    heard = table.query("stimulus == 'Aba'")
    accuracy = (heard.n_ba + 5) / 30
    result = mcgurk.senses(data, by="group")
    people = result.participants.query("modality == 'auditory'").set_index("participant")
    assert people.accuracy.to_dict() == pytest.approx(accuracy.to_dict())
    assert people.mishearing.to_dict() == pytest.approx((heard.n_da / 20).to_dict())
    patients = accuracy[heard.group == "patient"]
    mean = result.means.query("group == 'patient' and modality == 'auditory'").iloc[0]
    student = stats.ttest_1samp(patients, 0).confidence_interval()
    wilson = stats.binomtest(round(30 * patients.sum()), 720).proportion_ci(method="wilson")
    assert [mean.people, mean.accuracy, mean.accuracy_low, mean.accuracy_high] == pytest.approx(
        [24, patients.mean(), min(student.low, wilson.low), max(student.high, wilson.high)]
    )
    confusions = result.confusions.set_index(["group", "modality", "presented", "answer"])
    assert confusions.share["patient", "auditory", "ba", "da"] == heard.n_da[:24].sum() / 480
    assert result.participant_confusions["count"].sum() == 48 * 40


def test_only_a_group_that_mishears_a_fitted_sound_is_warned_of(data):
    (note,) = mcgurk.senses(data, by="group").notes
    assert note.fields["group"] == {"group": "patient"}
    assert [(each["sound"], each["heard_as"]) for each in note.fields["sounds"]] == [("ba", "da")]
    assert note in mcgurk.compare(data, "group").notes
    assert by_code(data.audit.notes, "sounds_misheard")[0].fields["stimuli"] == ["Aba"]


def test_a_sound_that_is_misheard_in_one_condition_only():
    rows = [("p", "AbaVga", noise, 5, 5) for noise in ("quiet", "loud")]
    rows += [("p", "Aba", "quiet", 400, 0), ("p", "Aba", "loud", 25, 15)]
    data = mcgurk.read(
        pd.DataFrame(rows, columns=["id", "stimulus", "noise", "n_ba", "n_da"]), condition="noise"
    )
    (sound,) = mcgurk.senses(data).notes[0].fields["sounds"]
    assert (sound["within"], sound["accuracy"]) == ({"noise": "loud"}, 25 / 40)


def test_confusions_are_syllables_and_are_saved(tmp_path):
    typed = ["1", "2", "だ", "DAH", "bada", "Tam", "didn't hear"]
    trials = pd.DataFrame({"id": "p1", "stimulus": "Aba", "response": typed})
    fitted = mcgurk.simulate(people=4, stimuli=3).trials.rename(columns={"participant": "id"})
    fitted = fitted.assign(stimulus="AbaVga_" + fitted.stimulus)[trials.columns]
    trials = pd.concat([trials.assign(id=fitted.id.iloc[0]), fitted])
    data = mcgurk.read(trials, answers={1: "ba", 2: "da"})
    assert dict(data.confusions[["answer", "count"]].to_numpy()) == {"ba": 1.5, "da": 3.5, "ta": 1}
    mcgurk.fit(data, "least-squares").save(tmp_path / "fit.json")
    assert mcgurk.load(tmp_path / "fit.json").data.confusions.to_dict() == data.confusions.to_dict()


def test_codes_give_mishearing_but_no_accuracy():
    trials = pd.DataFrame({"id": "p", "stimulus": ["AbaVga", "Aba", "Aba"], "response": [2, 1, 2]})
    data = mcgurk.read(trials, fusion=2)
    result = mcgurk.senses(data)
    assert data.sense_variables.to_dict("list") == {"mishearing": [0.5]}
    assert result.confusions.empty and data.audit.misheard.empty
    assert result.notes[0].fields["sounds"][0]["fused"] == 0.5


def test_without_such_trials():
    data = mcgurk.example_data()
    with pytest.raises(mcgurk.NotEstimableError, match="no auditory-only"):
        mcgurk.senses(data)
    with pytest.raises(mcgurk.OptionError, match="visual-only trials"):
        mcgurk.compare(data, covariates="visual_accuracy")


def test_the_measures_are_covariates_once_named(data):
    assert data.participant_variables.empty
    by_hand = clinic().assign(lips=lambda table: 1 - table.participant.str[1:].astype(int) % 5 / 10)
    ours = mcgurk.compare(data, "group", covariates="Visual_Accuracy").effects
    theirs = mcgurk.compare(mcgurk.read(by_hand), "group", covariates="lips").effects
    assert ours.estimate.tolist() == pytest.approx(theirs.estimate.tolist(), abs=1e-5)
    assert "auditory_accuracy" in set(
        mcgurk.regress(data, ["auditory_accuracy"]).effects.iloc[:, 0:3].stack()
    )


def test_a_column_of_the_users_own_comes_first():
    data = mcgurk.read(clinic().rename(columns={"age": "Mishearing"}), variables="mishearing")
    assert data.participants["Mishearing"].min() == 20


@pytest.mark.parametrize(
    ("losses", "lopsided"),
    [
        ([(14, 24), (0, 24)], True), ([(1, 24), (0, 24)], False), ([(1, 3), (0, 100)], False),
        ([(2, 5), (0, 24)], True), ([(4, 24), (0, 24)], False), ([(12, 24), (11, 24)], False),
        ([(30, 500), (5, 500)], True), ([(0, 24), (0, 24), (8, 24)], True), ([(3, 9)], False),
    ],
)  # fmt: skip
def test_the_rule_for_lopsided(losses, lopsided):
    assert are_lopsided(dict(enumerate(losses))) is lopsided


@given(st.integers(2, 40), st.integers(0, 40))
def test_a_narrow_gap_goes_by_fishers_test(first, second):
    table = [[first, 300 - first], [second, 250 - second]]
    tails = [stats.fisher_exact(table, side).pvalue for side in ("greater", "less")]
    expected = tails[0] < 0.025 or (second >= 2 and tails[1] < 0.025)
    assert are_lopsided({"a": (first, 300), "b": (second, 250)}) == expected


def test_lopsided_exclusions_bring_the_result_with_everyone():
    result = mcgurk.compare(mcgurk.read(clinic(failing=14)), "group", covariates="age")
    assert result.exclusions.iloc[:, :3].to_numpy().tolist() == [["control", 24, 0], ["patient", 24, 14]]
    assert by_code(result.notes, "exclusions_lopsided")
    everyone = mcgurk.compare(mcgurk.read(clinic(failing=14), min_accuracy=0), "group", covariates="age")
    pd.testing.assert_frame_equal(result.with_everyone.effects, everyone.effects)
    opening, *on_groups = result.findings[:5]
    assert opening.startswith("The exclusions are lopsided") and "14 of 24" in opening
    assert all(each.startswith("Among those who passed, ") for each in on_groups[:2])
    assert on_groups[2:] == [
        f"With everyone kept, {each[0].lower()}{each[1:]}" for each in everyone.findings[:2]
    ]
    assert not any(b"p13," in content for content in result.files("comparison").values())


def test_a_difference_that_only_the_exclusions_make_is_not_told_as_firm():
    result = mcgurk.compare(mcgurk.read(clinic(failing=14)), "group")
    passed, everyone = (
        each.effects.set_index("parameter")["p_value"] for each in (result, result.with_everyone)
    )
    assert passed["threshold"] < 0.05 < min(everyone["threshold"], passed["fusion"], everyone["fusion"])
    assert "The verdict on the threshold depends on whether they are kept" in result.findings[0]


def test_even_exclusions_are_only_listed():
    result = mcgurk.compare(mcgurk.read(clinic(failing=1)), "group")
    assert result.with_everyone is None
    assert by_code(result.notes, "exclusions_by_group")[0].fields["by_group"]["group 'patient'"] == (1, 24)


@pytest.mark.parametrize("failing", [22, 24])
def test_a_group_that_exclusion_empties(failing):
    data = mcgurk.read(clinic(failing), variables=["group", "age"])
    with pytest.raises(
        mcgurk.NotEstimableError, match=f"excluded.*{failing} of 24 in group 'patient'"
    ) as error:
        mcgurk.compare(data, "group")
    assert error.value.option == "min_accuracy"
    (note,) = by_code(data.audit.notes, "people_excluded")
    assert note.fields["by_group"] == {"group 'control'": (0, 24), "group 'patient'": (failing, 24)}


def test_the_data_with_everyone_are_those_that_no_exclusion_gives():
    table = clinic(failing=3).assign(visit="pre")
    table.loc[0, ["stimulus", "visit"]] = "AbaVka", "post"  # which only an excluded person has
    names = ["age", "mishearing"]
    data = pickle.loads(pickle.dumps(mcgurk.read(table, condition="visit"))).with_variables(names)
    ours = with_everyone(data)
    theirs = mcgurk.read(table, condition="visit", min_accuracy=0).with_variables(names)
    for name in ("answers", "participants", "sense_variables"):
        pd.testing.assert_frame_equal(getattr(ours, name), getattr(theirs, name))
    assert (ours.levels, ours.syllables) == (theirs.levels, theirs.syllables)
    assert data.select(slice(5)).excluded_part is None
    assert b'"p0"' not in mcgurk.fit(data, "least-squares").to_json()

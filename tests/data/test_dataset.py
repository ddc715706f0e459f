import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcgurk
from mcgurk import DataError, Dataset
from mcgurk.data.clips import barely_differ, by_clip
from mcgurk.data.labels import in_order, usual_reference
from mcgurk.data.matrices import cell_means_matrix
from mcgurk.support.remedies import as_flag, options_spelled


@given(st.integers(0, 999))
def test_the_matrices_are_views_of_the_cells(seed):
    rng = np.random.default_rng(seed)
    trials = rng.integers(0, 6, (4, 3, 2, 2))
    trials[:, :, 0, 0] += 1
    fused = rng.binomial(trials, 0.4)
    levels = {"visit": ["post", "pre"], "noise": ["6", "-6"]}
    data = Dataset.from_matrix(fused / np.maximum(trials, 1), trials, levels=levels)
    assert data.trials.tolist() == trials.sum(axis=(2, 3)).tolist()
    assert data.fused.tolist() == fused.sum(axis=(2, 3)).tolist()
    for cell in data.answers.itertuples():
        visit, noise = levels["visit"].index(cell.visit), levels["noise"].index(cell.noise)
        place = int(cell.participant) - 1, int(cell.stimulus) - 1, visit, noise
        assert (cell.fusion, cell.trials) == (fused[place], trials[place])
    assert data.answers["auditory"].isna().all()


@pytest.mark.parametrize("index", [None, [7, 8, 9], ["1", "2", "3"], [1, 2, 3]])
def test_variables_follow_their_ids_or_else_their_rows(index):
    people = pd.DataFrame({"age": [20, 30, 40]}, index=index)
    data = Dataset.from_matrix(np.eye(3), participant_variables=people)
    assert data.participants["age"].tolist() == [20, 30, 40]


def test_variables_stay_with_their_people_when_these_are_sorted():
    data = Dataset.from_matrix(np.eye(2), participant_ids=["b", "a"], participant_variables={"age": [20, 30]})
    assert data.participants.to_numpy().tolist() == [["a", 30], ["b", 20]]
    with pytest.raises(DataError, match="one row for each"):
        Dataset.from_matrix(np.eye(3), participant_variables={"age": [20, 30]})


def test_a_variable_may_be_named_by_a_number():
    data = Dataset.from_matrix(np.eye(6), participant_variables={1: list("aaabbb")})
    assert mcgurk.compare(data, [1]).by == ("1",)


def test_arrays_of_the_wrong_shape_are_refused():
    with pytest.raises(DataError, match="equal length"):
        Dataset.from_matrix([[0.1, 0.2], [0.3]])
    with pytest.raises(DataError, match="same shape"):
        Dataset.from_matrix(np.eye(3), [10, 10])


def test_a_part_has_its_own_controls_and_not_the_whole_samples_audit():
    data = mcgurk.example_data()
    part = data.select([3, 1])
    assert part.audit is None
    assert data.select().audit is data.audit
    assert set(part.controls["participant"]) == set(part.participant_ids)
    assert part.rates.tolist() == data.rates[[3, 1]].tolist()


@pytest.mark.parametrize(
    ("levels", "reference"),
    [
        (["-400", "-100", "0", "200"], "0"),
        (["-12 dB", "−6 dB", "+6 dB"], "-12 dB"),
        (["-6", "0,5", "12", "quiet"], "quiet"),
        (["Pre", "Post", "follow-up"], "Pre"),
        (["before training", "after training"], "before training"),
        (["low", "medium", "high"], "low"),
        (["visit-1", "visit-2", "visit-10"], "visit-1"),
        (["autism", "control"], "control"),
        (["CI", "NH"], "NH"),
        (["incongruent", "the congruent one"], "the congruent one"),
        (["age-matched controls", "patients"], "age-matched controls"),
    ],
)
def test_levels_have_their_usual_order_and_reference(levels, reference):
    assert in_order(reversed(levels)) == levels
    assert usual_reference(levels) == reference


@pytest.mark.parametrize(("items", "clips"), [("xxyy", ("x", "y")), ("xxxx", ("1", "2", "3", "4"))])
def test_an_item_pairs_files_unless_two_share_a_level(items, clips):
    rates = np.full((3, 4, 2), np.nan)
    rates[:, [0, 2], 0], rates[:, [1, 3], 1] = 0.2, 0.6
    data = Dataset.from_matrix(
        rates, 5, levels={"noise": ["quiet", "babble"]}, stimulus_variables={"item": list(items)}
    )
    assert by_clip(data).stimulus_ids == clips
    assert by_clip(data).counts["rate"].sum() == pytest.approx(np.nansum(rates))
    assert barely_differ(data) == (len(clips) == 2)


def test_weak_stimuli_can_differ_enough_within_a_narrow_range():
    rng = np.random.default_rng(0)
    assert not barely_differ(Dataset.from_matrix(rng.binomial(10, [0.03, 0.1, 0.2], (40, 3)) / 10))
    assert barely_differ(Dataset.from_matrix(rng.binomial(10, [0.45, 0.5, 0.55], (400, 3)) / 10))


def test_the_design_matrix_has_cell_means_and_a_slope_in_each_condition():
    matrix = cell_means_matrix(np.array([0, 1, 2]), np.array([0, 1, 1]), np.array([[2.0, 5], [3, 6], [4, 7]]))
    assert matrix.tolist() == [[1, 0, 0, 2, 0, 5, 0], [0, 1, 0, 0, 3, 0, 6], [0, 0, 1, 0, 4, 0, 7]]


def test_a_note_is_text_with_a_code_and_names_options_as_its_reader_meets_them():
    def notes():
        people = {"age": [np.nan, *range(9)]}
        data = Dataset.from_matrix(np.linspace(0, 1, 20).reshape(10, 2), participant_variables=people)
        return {note.code: note for note in mcgurk.compare(data, covariates="age").notes}

    note = pickle.loads(pickle.dumps(notes()["rows_lack_variables"]))
    assert (note.severity, note.fields["lacking"]) == (mcgurk.Severity.INFO, 1)
    assert note.endswith("covariates=.")
    with options_spelled(as_flag):
        assert notes()["rows_lack_variables"].endswith("--covariates.")

"""What the Analyse view says before a run holds for the run, and files find their places."""

import io
from itertools import permutations

import pandas as pd
import pytest

pytest.importorskip("shiny")
from app.studies import assert_the_command_repeats, small_study
from starlette.datastructures import UploadFile

import mcgurk
from mcgurk.app import jobs
from mcgurk.app.field_names import ANALYSE
from mcgurk.app.inspection import inspect
from mcgurk.app.request import FormRequest
from mcgurk.app.uploads import DATA, Uploads


def inspected(table, folder, **choices):
    table.to_csv(path := folder / "data.csv", index=False)
    return inspect((FormRequest((path,), **choices), []))


def test_the_cells_are_those_of_the_comparison(tmp_path):
    trials = small_study()
    trials["visit"] = trials.groupby(["participant", "stimulus"]).cumcount() % 2
    trials = trials[(trials.participant != "p01") | (trials.visit == 0)]
    outlook = inspected(trials, tmp_path, options={"condition": ["visit"]}, by=("group",)).outlook
    means = mcgurk.compare(mcgurk.read(trials, condition="visit"), by="group").means
    assert [(*cell.levels, cell.people) for cell in outlook.cells] == [
        ("A", "0", 3), ("A", "1", 3), ("B", "0", 4), ("B", "1", 4)
    ]  # fmt: skip
    assert [cell.fusion for cell in outlook.cells] == pytest.approx(means.fusion.tolist())
    assert outlook.comparison == "Compares 'group' between people, and 'visit' within people."
    assert "dropouts" in [note.code for note in outlook.notes]


def test_levels_with_stimuli_of_their_own_are_not_tested(tmp_path):
    outlook = inspected(small_study(), tmp_path, options={"condition": ["voiced"]}).outlook
    assert [cell.stimuli for cell in outlook.cells] == [2, 2]
    assert "levels_saw_different_stimuli" in [getattr(each, "code", None) for each in outlook.untested]


def test_two_levels_cannot_share_a_name(tmp_path):
    found = inspected(small_study(), tmp_path, by=("group",), labels={"group:A": "B", "gone:x": "X"})
    assert found.problem.option == "labels"
    assert "would both be called 'B'" in str(found.problem)


def test_a_column_cannot_be_both_groups_and_a_condition(tmp_path):
    problem = inspected(small_study(), tmp_path, options={"condition": ["group"]}, by=("group",)).problem
    assert (problem.option, "already a condition" in str(problem)) == ("by", True)


def test_counted_answers_can_be_ticked_before_their_syllables_are_known(tmp_path):
    counts = pd.DataFrame({"participant": [1, 2], "stimulus": "clip", "n_G": 3, "n_D": 5, "n_B": 2})
    found = inspected(counts, tmp_path)
    assert (found.problem.option, [answer for answer, _, _ in found.answers]) == ("fusion", ["g", "d", "b"])
    assert inspected(counts, tmp_path, options={"fusion": ["d"]}).outlook.cells[0].fusion == 0.5


def test_a_wrong_encoding_is_named(tmp_path):
    (path := tmp_path / "data.csv").write_bytes(b"id,stimulus,response\n1,AbaVga,da\n1,AbaVga,ba\n\n")
    problem = inspect((FormRequest((path,), options={"encoding": "utf-16"}), [])).problem
    assert problem.option == "encoding"


def test_a_filter_is_suggested_as_the_page_sets_it():
    assert ANALYSE("where", "group!=A") == "“Filter rows by” set to ‘group’, dropping 'A'"


@pytest.mark.parametrize("order", list(permutations(["trials.csv", "participants.csv", "Stimuli.xlsx"])))
def test_side_tables_join_the_data_in_any_order(tmp_path, order):
    uploads = Uploads(tmp_path)
    for name in order:
        uploads.store(DATA, [UploadFile(io.BytesIO(name.encode()), filename=name)])
    assert uploads.names == {
        DATA: ["trials.csv"],
        "participants": ["participants.csv"],
        "stimuli": ["Stimuli.xlsx"],
    }
    assert sorted(path.read_text() for path in uploads.folder.iterdir()) == sorted(order)


def test_the_clinical_example_has_commands_that_repeat_it(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    one_clip = {"where": ["stimulus=" + mcgurk.example_data("clinical").stimulus_ids[0]]}
    request = FormRequest(example="clinical", options=one_clip, by=("group",))
    result = jobs.analyse(request, progress=lambda *step: None)
    assert result.data.simulated
    # The files that the first command writes have a column that marks them as simulated, which the audit lists.
    assert_the_command_repeats(dict(result.files), tmp_path, but=["report.html", "tables/audit-columns.csv"])

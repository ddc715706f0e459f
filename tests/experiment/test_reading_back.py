"""What `read` makes of a study's rows, in all the ways that they can arrive."""

import json
import zipfile
from itertools import count

import pandas as pd
import pytest
from experiment.lab import counts_in

import mcgurk
from mcgurk.reading.preview import preview

CLOCK = count(1000)


def sitting(participant, answers, *, start=1, **columns):
    """Answers to a study of four trials, which shows two clips in turn."""
    return [
        {
            "participant": participant,
            "phase": "test",
            "trial_number": number,
            "stimulus": f"AbaVga_{2 - number % 2}",
            "modality": "audiovisual",
            "auditory": "ba",
            "visual": "ga",
            "response": answer,
            "timestamp": f"2027-01-01T10:00:00.{next(CLOCK)}Z",
            "planned": 4,
            "sharing": "equal",
            "mcgurk_study": "a",
        }
        | columns
        for number, answer in enumerate(answers.split(), start=start)
    ]


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def archive(path, results):
    """`results` are the rows of each component result."""
    with zipfile.ZipFile(path, "w") as zipped:
        zipped.writestr("metadata.json", '{"data": []}')
        zipped.writestr("study_result_99/comp-result_99/data.txt", "")
        for number, rows in enumerate(results):
            zipped.writestr(f"study_result_{rows[0]['jatos_run']}/comp-result_{number}/data.txt", lines(rows))
    return path


def codes(data):
    return {note.code for note in data.audit.notes} - {"exclusion_not_run"}


def fusions(data):
    return data.counts.groupby("participant")[["fused", "trials"]].sum().T.to_dict("list")


@pytest.mark.parametrize("form", ["zip", "unpacked", "text", "in the study"])
def test_each_online_trial_counts_once(form, clips, tmp_path):
    before_reload = sitting("p1", "da da", jatos_run="1")
    results = [
        before_reload + before_reload[-1:],
        sitting("p1", "ba ba ba", start=2, jatos_run="1"),
        sitting("p2", "da", jatos_run="2"),
        sitting("p2", "ba ba ba NA", jatos_run="3"),
        sitting("p3", "da ba", jatos_run="4"),
    ]
    source = archive(tmp_path / "jatos_results_1.jrzip", results)
    if form == "unpacked":
        with zipfile.ZipFile(source) as zipped:
            zipped.extractall(source := tmp_path / "unpacked")
    elif form == "text":
        (source := tmp_path / "results.txt").write_text("\n".join(map(lines, reversed(results))))
    elif form == "in the study":
        study = mcgurk.build_experiment(clips, tmp_path / "study").folder
        source.rename(study / source.name)
        source = study
    data = mcgurk.read(source)
    assert fusions(data) == {"p1": [2, 4], "p2": [1, 4], "p3": [1, 2]}
    notes = {note.code: note.fields for note in data.audit.notes}
    assert codes(data) == {"trials_arrived_twice", "sittings_not_finished"}
    assert notes["trials_arrived_twice"]["trials"] == 3 and notes["sittings_not_finished"]["ids"] == ["p3"]
    assert preview(source).roles["response"] == "response"


def test_overlapping_exports_count_once(tmp_path):
    first, second = sitting("p1", "da da ba ba", jatos_run="1"), sitting("p2", "da ba ba ba", jatos_run="2")
    exports = [archive(tmp_path / "monday.zip", [first]), archive(tmp_path / "friday.zip", [first, second])]
    assert fusions(mcgurk.read(exports)) == {"p1": [2, 4], "p2": [1, 4]}


@pytest.mark.parametrize("pasted", [False, True])
def test_a_second_visit_is_a_session_and_a_backup_is_not(pasted, tmp_path):
    visits = {"pre": sitting("p1", "ba ba ba"), "post": sitting("p1", "da da da ba", mcgurk_study="b")}
    visits["backup"] = visits["post"][:2]
    for name, rows in visits.items():
        pd.DataFrame(rows).to_csv(tmp_path / f"{name}.csv", index=False)
    source = pd.concat(map(pd.DataFrame, visits.values()), ignore_index=True) if pasted else tmp_path
    assert "ids_with_several_sittings" in codes(mcgurk.read(source))
    by_visit = mcgurk.read(source, condition="session").counts.groupby("session")[["fused", "trials"]].sum()
    assert by_visit.T.to_dict("list") == {"1": [0, 3], "2": [3, 4]}


def test_two_whole_sittings_of_one_id_are_never_pooled(tmp_path):
    for name, answers in {"one": "da da da da", "two": "ba ba ba ba"}.items():
        pd.DataFrame(sitting("p1", answers)).to_csv(tmp_path / f"{name}.csv", index=False)
    data = mcgurk.read(tmp_path)
    assert fusions(data) == {"p1": [4, 4]} and "ids_with_several_sittings" in codes(data)
    assert fusions(mcgurk.read(tmp_path, where="session=2")) == {"p1": [0, 4]}


def test_a_sitting_that_was_soon_given_up_does_not_count():
    rows = [*sitting("p1", "ba"), *sitting("p2", "ba"), *sitting("p2", "da da ba da", mcgurk_study="b")]
    data = mcgurk.read(pd.DataFrame(rows))
    assert fusions(data) == {"p2": [3, 4]}
    assert codes(data) == {"sittings_given_up"}
    assert fusions(mcgurk.read(pd.DataFrame(sitting("p1", "da")))) == {"p1": [1, 1]}


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize("names", [("田中", "鈴木"), ("Alpha", "Bravo"), ("007", "7"), ("AB", "CD")])
def test_people_stay_apart_and_whole_whatever_their_ids(names, online, tmp_path):
    results = [
        sitting(names[0], "da da", jatos_run="1"),
        sitting(names[0], "da ba", start=3, jatos_run="1"),
        sitting(names[1], "da ba ba ba", jatos_run="2"),
    ]
    if online:
        archive(tmp_path / "results.zip", results)
    else:
        for name, rows in zip(names, [results[0] + results[1], results[2]], strict=True):
            pd.DataFrame(rows).drop(columns="jatos_run").to_csv(
                tmp_path / f"participant-{name}.csv", index=False
            )
    assert sorted(fusions(mcgurk.read(tmp_path)).values()) == [[1, 4], [3, 4]]


def test_adaptive_answers_warn_against_raw_rates():
    data = mcgurk.read(pd.DataFrame(sitting("p1", "da ba da ba", sharing="adaptive")))
    assert "clips_chosen_adaptively" in codes(data)
    assert counts_in(data.counts) == {("p1", "AbaVga_1"): (2, 2), ("p1", "AbaVga_2"): (0, 2)}


def test_a_study_without_answers_says_so(clips, tmp_path):
    with pytest.raises(mcgurk.DataError, match="has no answers yet"):
        mcgurk.read(mcgurk.build_experiment(clips, tmp_path / "study").folder)

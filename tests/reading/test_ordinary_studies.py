"""Valid studies that resemble a fault, such as reused ids, practice or pasted rows, and are read in full."""

import numpy as np
import pandas as pd
import pytest

from mcgurk import DataError
from mcgurk.reading.reader import read

CLIPS = ["AbaVga_1", "AbaVga_2", "AbaVga_3"]


def study(ids=range(1, 7), repeats=4, clips=CLIPS, rates=0.5, seed=0):
    random = np.random.default_rng(seed)
    rows = [
        (person, clip, "da" if random.random() < rate else "ba")
        for person, rate in zip(ids, np.broadcast_to(rates, len(ids)), strict=True)
        for clip in list(clips) * repeats
    ]
    return pd.DataFrame(rows, columns=["participant", "stimulus", "response"])


def stacked(column, labels, repeats=(4, 4), **design):
    parts = [
        study(repeats=each, seed=seed, **design).assign(**{column: label})
        for seed, (label, each) in enumerate(zip(labels, repeats, strict=True))
    ]
    return pd.concat(parts, ignore_index=True)


def by_person(rows):
    return rows.sort_values("participant", kind="stable", ignore_index=True)


def place(rows):
    return rows.groupby("participant").cumcount()


def assert_counted(rows, source=None):
    counts = read(rows if source is None else source).counts
    answered = rows[rows.response.isin(["ba", "da"])]
    expected = answered.response.eq("da").groupby([answered.participant.astype(str), answered.stimulus])
    assert counts.set_index(["participant", "stimulus"]).fused.to_dict() == expected.sum().to_dict()
    assert counts.trials.sum() == len(answered)


def saved(rows, write, name):
    """The folder of files, in which each row's `name` is its file."""
    paths = [write(part.to_csv(index=False), f"study/{file}") for file, part in rows.groupby(name)]
    return next(folder for folder in paths[0].parents if folder.name == "study")


TABLES = {
    "levels in turn": lambda: stacked("delay", ["0 ms", "200 ms"]),
    "ids that nobody gives out twice": lambda: stacked("ear", "LR", ids=["KB", "MS", "JT"]),
    "people of the same ages": lambda: stacked("ear", "LR").eval("age = participant + 20"),
    "people who answer alike": lambda: stacked("ear", "LR", ids=range(20), rates=np.linspace(0, 1, 20)),
    "melted repetitions": lambda: stacked("variable", ["r1", "r2"], repeats=(1, 1)),
    "a short first block": lambda: by_person(stacked("block", [1, 2], repeats=(1, 4))),
    "a short first list": lambda: by_person(stacked("list", "AB", repeats=(1, 4))),
    "a shorter baseline": lambda: by_person(stacked("phase", ["baseline", "test"], repeats=(2, 6))),
    "a long first part": lambda: by_person(stacked("part", ["x", "y"], repeats=(10, 60))),
    "blocked by stimulus": lambda: (
        study()
        .assign(face=lambda rows: np.where(rows.stimulus == CLIPS[0], "near", "far"))
        .sort_values(["participant", "stimulus"], ignore_index=True)
    ),
    "sorted by a coding of the answers": lambda: (
        study(repeats=10, rates=0.85)
        .assign(veridical=lambda rows: rows.response == "ba")
        .sort_values(["participant", "response"], ignore_index=True)
    ),
    "an index that was kept": lambda: pd.concat([study(), study([1], repeats=6, seed=1)]).reset_index(),
    "two runs of one answer": lambda: pd.concat([study(rates=1), study(rates=1)]),
    "a place in a cycle": lambda: (
        study(repeats=9)[:-21].assign(slot=lambda rows: place(rows) % 7 + 1).drop([26])
    ),
    "a ladder of levels": lambda: study([1], 10, CLIPS[:1], rates=1).assign(step=[1, 2, 3, 4, 5] * 2),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(name):
    assert_counted(TABLES[name]())


def test_ids_whose_people_neither_look_nor_answer_alike_are_asked_about():
    rows = stacked("site", ["Leeds", "York"], ids=range(20))
    with pytest.raises(DataError, match="same ids come again"):
        read(rows)
    with pytest.raises(DataError, match="same ids come again"):
        read(rows.assign(site=rows.participant + np.where(rows.site == "York", 40, 10)))


@pytest.mark.parametrize("folders", [("pre", "post"), ("session1", "session2"), ("2024-03-01", "2024-04-01")])
def test_a_folder_for_each_visit(write, folders):
    rows = stacked("folder", folders)
    files = rows.pop("folder") + "/" + rows.participant.astype(str) + ".csv"
    assert_counted(rows, saved(rows, write, files))


def test_a_folder_for_each_level(write):
    rows = stacked("noise", ["quiet", "babble"])
    assert_counted(rows, saved(rows, write, rows.noise + "/" + rows.participant.astype(str) + ".csv"))


@pytest.mark.parametrize("name", ["{group}/{participant}.csv", "{group}.csv"])
def test_a_folder_or_file_for_each_group_is_asked_about(write, name):
    rows = stacked("group", ["asd", "td"])
    folder = saved(rows.drop(columns="group"), write, rows.apply(lambda row: name.format(**row), axis=1))
    with pytest.raises(
        DataError, match=r"same ids are in 'asd', 'td'.*'filename,participant'.*'participant'"
    ):
        read(folder)
    assert len(read(folder, participant="filename,participant").participant_ids) == 12
    assert len(read(folder, participant="participant").participant_ids) == 6


def test_someone_who_went_on_at_another_computer(write):
    rows = pd.concat([study([1, 2, 3]), study([3, 4, 5], seed=1)], ignore_index=True)
    assert_counted(rows, saved(rows, write, np.repeat(["laptop/data.csv", "desktop/data.csv"], 36)))


def test_someone_who_is_mostly_unsure_stops_nothing(write):
    rows = study()
    rows.loc[3:11, "response"] = "not sure"
    assert_counted(rows, saved(rows, write, rows.participant.astype(str) + ".csv"))


def test_someone_who_always_fuses_has_the_same_rows_on_two_days(write):
    rows = stacked("day", [1, 2], repeats=(8, 8), ids=[1, 2], rates=[1, 0.5])
    assert_counted(rows, saved(rows, write, rows.pop("day").astype(str) + ".csv"))


def test_one_trial_a_day_recurs_by_chance(write):
    rows = study([1, 2], 3, CLIPS[:1]).assign(response=["da", "da", "ba", "da", "ba", "ba"])
    assert_counted(rows, saved(rows, write, place(rows).astype(str) + ".csv"))


def test_a_file_that_lacks_one_trial_is_no_aborted_run(write):
    rows = stacked("day", [1, 2], ids=[1])
    rows = rows.assign(trial=rows.groupby("day").cumcount()).drop(5)
    assert_counted(rows, saved(rows, write, rows.pop("day").astype(str) + ".csv"))


def test_a_stimulus_with_twice_the_trials_is_no_subtotal():
    counts = pd.DataFrame({"id": list("pppqqq"), "stimulus": list("abc") * 2, "trials": [4, 4, 8] * 2})
    assert read(counts.assign(fused=counts.trials)).trials.sum() == 32


def test_a_survey_with_a_second_number_that_recurs():
    rows = pd.DataFrame({"participant": list("abcd"), "child": [1, 2, 1, 3], "Q1": "da"})
    assert read(rows, stimuli=pd.DataFrame({"column": ["Q1"], "stimulus": "AbaVga"})).trials.sum() == 4

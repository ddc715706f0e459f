import numpy as np
import pandas as pd
import pytest
from support import run

from mcgurk import DataError
from mcgurk.reading.preview import preview
from mcgurk.reading.reader import read


def study(people=4, trials=12, seed=0):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "subject": np.repeat(np.arange(1, people + 1), trials),
            "trial": np.tile(np.arange(1, trials + 1), people),
            "stimulus": np.resize(["AbaVga_1", "AbaVga_2"], people * trials),
        }
    )
    return rows.assign(response=random.choice(["da", "ba"], len(rows)))


def codes(data):
    return {note.code for note in data.audit.notes}


def two_groups(name, first, second):
    return pd.concat([study().assign(**{name: first}), study(seed=1).assign(**{name: second})])


@pytest.mark.parametrize(
    "trait", [("Group", "asd", "td"), ("Geschlecht", 1, 2), ("age", 8, 30), ("kön", "female", "male")]
)
def test_an_id_whose_traits_change_is_two_people(trait):
    rows = two_groups(*trait)
    with pytest.raises(DataError, match=f"participant='{trait[0]},subject'"):
        read(rows)
    for participant in ([trait[0], "subject"], f"{trait[0]},subject"):
        data = read(rows, participant=participant)
        assert (len(data.participant_ids), data.trials.sum()) == (8, 96)
    assert preview(rows, participant=participant).layout == "trials"
    assert len(read(rows, condition=trait[0]).participant_ids) == 4


def test_a_column_that_is_unique_is_preferred():
    rows = two_groups("group", "a", "b")
    data = read(rows.assign(ID=rows.group + rows.subject.astype(str)))
    assert data.participant_ids == ("a1", "a2", "a3", "a4", "b1", "b2", "b3", "b4")


def test_ids_that_restart_in_each_file(write, tmp_path):
    for name in "ab":
        write(study(2, seed=ord(name)).to_csv(index=False), f"{name}.csv")
    assert "ids_in_several_files" in codes(read(tmp_path))
    assert read(tmp_path, participant="filename,subject").participant_ids == ("a-1", "a-2", "b-1", "b-2")
    assert "b-2" in run("score", tmp_path, "--participant", "filename", "--participant", "subject").output


def test_traits_that_may_change():
    assert len(read(two_groups("age", 8, 11).assign(visit=[1] * 48 + [2] * 48)).participant_ids) == 4
    assert len(read(study().assign(gender=["f", "m"] * 24)).participant_ids) == 4  # of the talker
    assert len(read(study().assign(sex=["F", "female", "NA"] * 16)).participant_ids) == 4


@pytest.mark.parametrize("extra", [slice(None), slice(0, 12), slice(5, 6)])
@pytest.mark.parametrize("shuffled", [False, True])
def test_pasted_rows_are_refused(extra, shuffled):
    rows = pd.concat([study(), study()[extra]])
    with pytest.raises(DataError, match="count twice"):
        read(rows.sample(frac=1, random_state=0) if shuffled else rows)


@pytest.mark.parametrize("people", [1, 4])
def test_a_run_that_was_started_again_is_refused(people, write, tmp_path):
    aborted = study(1, 5, seed=3).assign(stimulus="AbaVga_2")
    with pytest.raises(DataError, match="started again"):
        read(pd.concat([aborted, study(people)]))
    for order in (1, -1):
        write(aborted[::order].to_csv(index=False), "first.csv")
        write(study(people)[::order].to_csv(index=False), "second.csv")
        with pytest.raises(DataError, match=r"'first\.csv' looks like an aborted run"):
            read(tmp_path)


def test_trial_numbers_may_restart():
    blocks = pd.concat([study(), study(seed=1)])
    assert read(blocks).trials.sum() == 96
    assert "trial_numbers_restart" in codes(read(blocks))
    of_stimulus = study().assign(trial=lambda rows: (rows.trial + 1) // 2)
    one_came_back = pd.concat([study().assign(Termin=1), study(1).assign(Termin=2)])
    for rows in (pd.concat([study().assign(block=1), study().assign(block=2)]), of_stimulus, one_came_back):
        assert read(rows).trials.sum() == len(rows)
        assert "trial_numbers_restart" not in codes(read(rows))


@pytest.mark.parametrize(
    "names",
    [["Ann Lee", "Bo Chen"], ["anna.berg", "tom.ek"], ["Иван", "Мария"], ["佐藤", "田中"], ["Ann", "Tom"]],
)
def test_names_are_ids_only_when_named(names):
    trials = pd.DataFrame({"participant": names, "stimulus": "AbaVga", "response": ["da", "ba"]})
    matrix = pd.DataFrame({"wer": names, "s1": [1, 0], "s2": [0.5, 0.2]})
    for rows, column in [(trials, "participant"), (matrix, "wer")]:
        data = read(rows)
        assert (data.participant_ids, data.rates[:, 0].tolist()) == (("1", "2"), [1, 0])
        assert not any(name in " ".join(data.audit.notes) for name in names)
        assert set(read(rows, participant=column).participant_ids) == set(names)


@pytest.mark.parametrize(
    "ids",
    [
        ["AB", "CD"],
        ["Control A", "Control B"],
        ["Subject 1", "Subject 2"],
        ["abc", "xyz"],
        ["R_aBcD", "R_xYzW"],
    ],
)
def test_codes_are_no_names(ids):
    rows = pd.DataFrame({"participant": ids, "stimulus": "AbaVga", "response": "da"})
    assert read(rows).participant_ids == tuple(ids)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (",subj1,subj2", "xy"),
        ("stimulus,P1,P2", "xy"),
        (",101,102", ["AbaVga", "ApaVka"]),
        ("k,a,b", ["x.mp4", "y.mp4"]),
    ],
)
def test_people_in_columns(parse, header, rows):
    data = parse(f"{header}\n{rows[0]},0.1,0.2\n{rows[1]},0.3,0.4\n")
    assert (data.participant_ids, data.stimulus_ids) == (tuple(header.split(",")[1:]), tuple(rows))
    assert data.rates.tolist() == [[0.1, 0.3], [0.2, 0.4]]
    assert data.audit.columns.role.tolist() == ["stimulus", "participant", "participant"]


@pytest.mark.parametrize("column", ["kind", "visit"])
def test_the_option_that_a_refusal_of_by_names_is_accepted(write, column):
    rows = pd.concat([study(8).assign(visit=1), study(8, seed=1).assign(visit=2)])
    path = write(rows.assign(kind=rows.stimulus.str[-1]).to_csv(index=False))
    assert "--condition" in run("compare", path, "--by", column).output.partition("Error")[2]
    assert run("compare", path, "--condition", column).exit_code == 0


def test_names_tell_whose_rows_of_a_matrix_they_are(parse):
    text = "Teilnehmerin,visit,s1\nAnn Lee,1,0\nAnn Lee,2,1\nBo Chen,1,0.5\n"
    assert parse(text, condition="visit").counts.participant.tolist() == ["1", "1", "2"]
    with pytest.raises(DataError, match="participant='Teilnehmerin'"):
        parse(text, condition="visit", participants=pd.DataFrame({"id": [1, 2], "age": [5, 6]}))


@pytest.mark.parametrize(
    "text",
    [
        "subj1,subj2\n0.1,0.2\n0.3,0.4\n",
        "subj1,subj2,what,note\n0.1,0.2,x,good\n0.3,0.4,y,loud\n",
        ",subj1,subj2\n,rate,rate\nx,0.1,0.2\ny,0.3,0.4\n",
    ],
)
def test_people_in_columns_among_other_things(parse, text):
    data = parse(text)
    assert (data.participant_ids, data.rates.tolist()) == (("subj1", "subj2"), [[0.1, 0.3], [0.2, 0.4]])


def test_a_first_stimulus_that_counts_up_is_no_id(parse):
    assert parse("s1,s2\n1,5\n2,2\n3,7\n", trials=10).fused.sum() == 20


@pytest.mark.parametrize("text", ["1,AbaVga,da\n2,AbaVba,ba\n", "x,one,da\nx,two,ba\n"])
def test_a_table_without_a_header(parse, text):
    with pytest.raises(DataError, match="has no header"):
        parse(text)

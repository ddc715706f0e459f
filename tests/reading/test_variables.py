import json

import pandas as pd
import pytest

import mcgurk
from mcgurk import DataError
from mcgurk.reading.reader import read

TEXT = """id;stimulus;fused;trials;group;height;voiced;email;rt
1;a;1;5;ASD;1,5;yes;x@y.org;1
1;b;2;5; asd;;no;x@y.org;2
2;a;3;5;ASD;1,75;yes;z@y.org;3
3;b;4;5;typical;NA;no;w@y.org;4
"""


def test_columns_are_variables_only_when_named(parse):
    data = parse(TEXT)
    assert list(data.participants) == ["participant"]
    assert list(data.unnamed_participant_columns) == ["group", "height", "email"]
    data = parse(TEXT, variables=["Group", "height", "voiced"])
    assert data.participants.group.tolist() == ["ASD", "ASD", "typical"]
    assert data.participants.height.fillna(0).tolist() == [1.5, 1.75, 0]
    assert data.stimuli.voiced.tolist() == ["yes", "no"]
    assert "@" not in data.audit.text() + json.dumps(data.reading_options)


def test_side_tables_filter_and_report(parse, fates):
    people = pd.DataFrame({"site": ["x", "y", "x"], "Subject": [1, 2, 9]})
    data = parse(TEXT, participants=people, where="site=x")
    assert data.participants.to_numpy().tolist() == [["1", "x"]]
    assert fates(data) == {"used": 2, "filtered": 2}
    assert "no row for '3'" in data.audit.notes[0]
    assert "lists '9'" in data.audit.notes[1]


@pytest.mark.parametrize(
    ("table", "message"),
    [("id,age\n1,20\n1,21\n", "row 3: '1' is listed twice"), ("id,age\n01,20\n", "'01'")],
)
def test_bad_side_tables(parse, write, table, message):
    with pytest.raises(DataError, match=message):
        parse(TEXT, participants=write(table, "people.csv"))


def test_ids_stay_text_through_a_join_a_save_and_a_load(parse, write, tmp_path):
    ids = ["007", "7", "1e3", "NA"]
    rows = "".join(
        f"{name},{item},{i + j},9\n" for i, name in enumerate(ids) for j, item in enumerate(["1.1", "1.10"])
    )
    people = write("id,age\n" + "".join(f"{name},{20 + i}\n" for i, name in enumerate(ids)), "people.csv")
    stimuli = write("item,size\n1.10,2\n1.1,1\n", "stimuli.csv")
    data = parse("id,item,fused,n\n" + rows, participants=people, stimuli=stimuli)
    mcgurk.fit(data, "least-squares").save(tmp_path / "fit.json")
    for each in (data, mcgurk.load(tmp_path / "fit.json").data):
        assert dict(each.participants.to_numpy()) == {"007": 20, "7": 21, "1e3": 22, "NA": 23}
        assert dict(each.stimuli.to_numpy()) == {"1.1": 1, "1.10": 2}


def test_condition_for_trials(parse):
    rows = (
        "id,stimulus,noise,response\n1,AbaVga,Loud,da\n1,AbaVga,loud,da\n1,AbaVga,loud,ba\n1,AbaVga,none,ba\n"
    )
    assert parse(rows, condition="noise").counts.drop(columns="rate").to_numpy().tolist() == [
        ["1", "AbaVga", "loud", 2, 3],
        ["1", "AbaVga", "none", 0, 1],
    ]
    with pytest.raises(DataError, match="row 6: the condition 'noise' is empty"):
        parse(rows + "1,AbaVga,,da\n", condition="noise")


def test_the_simulated_label_is_no_stimulus_or_variable():
    data = read(pd.DataFrame({"a": [0.1], "b": [0.2], "simulated": ["yes"]}))
    assert (data.simulated, data.stimulus_ids) == (True, ("a", "b"))
    assert data.unnamed_participant_columns.columns.empty


def test_a_variable_that_varies_is_located(parse):
    with pytest.raises(
        mcgurk.OptionError, match=r"row 3: 'rt' is '2' for '1', who has '1' at data\.csv, row 2"
    ):
        parse(TEXT, variables="rt")


def test_a_word_among_numbers_is_reported(parse):
    people = pd.DataFrame({"id": [1, 2, 3], "age": [20, 31, "about 40"]})
    assert "'about 40'" in parse(TEXT, participants=people).audit.notes[0]


def test_most_people_missing_from_the_table(parse):
    data = parse(TEXT, participants=pd.DataFrame({"id": [3], "age": [20]}))
    assert data.participants.age.fillna(0).tolist() == [0, 0, 20]

"""The matrix and counts layouts."""

import pandas as pd
import pytest

from mcgurk import DataError
from mcgurk.reading.reader import read

RATES = {("1", "a"): 0.1, ("1", "b"): 0.9, ("2", "a"): 0.5, ("2", "b"): 1}
COUNTS = "participant,stimulus,fused,trials\n"


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0.1,0.9\n0.5,1\n",
        '"","a","b"\n"1",0.1,0.9\n"2",0.5,1\n',
        '"a" "b"\n"1" 0.1 0.9\n"2" 0.5 1\n',
        "nr,a,b\n1,0.1,0.9\n2,0.5,1\n",
        "a,b,Subject\n0.5,1,2\n0.1,0.9,1\n",
        "a;b\n0,1;0,9\n0,5;1\n",
        "a,b\n10%,90 %\n50%,100%\n",
        "a (%),b (%)\n10,90\n50,100\n",
        "a,b\n0.1,0.9,\n0.5,1,\n",
        "Fusion rates\n\na,b\n0.1,0.9\n\n0.5,1\n\nSource: our lab\n",
        "id,age,group,a,b,Mean\n1,23,x,0.1,0.9,0.5\n2,31,y,0.5,1,0.75\nAverage,27,,0.3,0.95,0.6\nSD,4,,0.2,0.1,0.1\n",
        "name,a,b\nAnn,0.1,0.9\nBo,0.5,1\nMean,0.3,0.95\n",
        "a,b\n0.1,0.9\n  \n0.5,1\n",
        "id,a,a_sd,b,male\n1,0.1,0.2,0.9,0\n2,0.5,0.3,1,1\n",
        "email,a,b\nx@y.org,0.1,0.9\nz@y.org,0.5,1\n",
        "id,a,b,AbaVba\n1,0.1,0.9,0\n2,0.5,1,0\n",
        "id,stimulus,rate\n1,a,0.1\n1,b,0.9\n2,a,0.5\n2,b,1\n",
        "id,item,percent_fused\n1,a,10\n1,b,90\n2,a,50\n2,b,100\nTotal,,62\n",
    ],
)
def test_forms_of_the_same_rates(parse, cells, text):
    assert cells(parse(text)) == pytest.approx(RATES)


def test_data_frames(cells):
    frame = pd.DataFrame({"a": [0.1, 0.5], "b": [0.9, 1]})
    long = pd.DataFrame(
        [(int(p), s, rate) for (p, s), rate in RATES.items()], columns=["id", "stimulus", "rate"]
    )
    for each in (frame, long, long.pivot(index="id", columns="stimulus", values="rate"), long[::-1]):
        assert cells(read(each)) == RATES


def test_untested_cells_are_missing_and_rows_do_not_shift(parse, cells):
    data = parse("a,b\n0.1,NA\n,\n,0\n")
    assert cells(data) == {("1", "a"): 0.1, ("3", "b"): 0}
    assert parse("a,b\n0.1,0\nNA,NA\n1,0\n").audit.no_data == ("2",)


def test_proportions_stay_proportions_with_trials(parse, cells):
    data = parse("a,b\n0.5,1\n", trials=10)
    assert cells(data) == {("1", "a"): (5, 10), ("1", "b"): (10, 10)}
    assert "proportions" in data.audit.summary


def test_counts_in_a_matrix(parse, cells):
    assert cells(parse("a,b,Total\n7,1,8\n", trials=10)) == {("1", "a"): (7, 10), ("1", "b"): (1, 10)}
    assert cells(parse("id,trials,a\nx,20,7\n")) == {("x", "a"): (7, 20)}


def test_counts(parse, cells):
    assert cells(parse("participant;stimulus;fused\nA;s1;0,5\n")) == {("A", "s1"): 0.5}
    data = parse(COUNTS + "A,s1,0.5,10\nA,s2,1,10\nA,s3,0,0\nA,s4,,\n")
    assert cells(data) == {("A", "s1"): (0.5, 10), ("A", "s2"): (1, 10)}
    assert cells(parse(COUNTS + "A,s1,1999,2000\n")) == {("A", "s1"): (1999, 2000)}
    assert cells(parse("id,item,rate,n\nA,s1,0.25,8\n")) == {("A", "s1"): (2, 8)}


def test_rows_that_a_column_tells_apart(parse, cells):
    text = "id,stimulus,block,fused,trials\nA,s,1,2,5\nA,s,2,3,5\nB,s,1,0,5\n"
    assert cells(parse(text)) == {("A", "s"): (5, 10), ("B", "s"): (0, 5)}
    data = parse(text, condition="Block")
    assert data.counts[["participant", "stimulus", "block", "fused"]].to_numpy().tolist() == [
        ["A", "s", "1", 2],
        ["A", "s", "2", 3],
        ["B", "s", "1", 0],
    ]
    assert (data.conditions, list(data.stimuli)) == (("block",), ["stimulus"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n0.1,0.2\n0.3,7\n", {}, "row 3: '7' in the column 'b'.*counts or percent"),
        ("a,b\n0.1,0.2\n0.3,O.5\n0,0\n", {}, "row 3: 'O.5' in the column 'b' is not a number"),
        ("a,b\n10%,120%\n", {}, "row 2: '120%'"),
        ("a,b\n10%,50\n", {}, "row 2: '50'"),
        ("a,b\n3,11\n", {"trials": 10}, "row 2: '11'.*more than the 10 trials"),
        ("a,b,c\n0.3,0.1,7\n", {"trials": 10}, "'7' in the column 'c'.*variables="),
        ("a,a\n0.1,0.2\n", {}, "repeats"),
        ("0.1,0.2\n0.3,0.4\n", {}, "Add a header"),
        ("p1,0.1,0.2\np2,0.3,0.4\n", {}, "Add a header"),
        ("id,a,\n1,0.1,0.2\n2,0.3,0.4\n", {}, "row 2: more cells"),
        ("id,a\nx,0.1\nX,0.2\n", {}, "row 3: .* second row"),
        ("id,a\nx,0.1\ny,0.3\n,0.2\n", {}, "row 4: .* no participant"),
        ("id,p1,p2\nAbaVga,0.1,0.2\nApaVka,0.3,0.4\n", {}, "Transpose"),
        ("id,talker,k,n\nx,t1,3,9\nx,t2,4,9\n", {}, "stimulus="),
        ("a,b\n0,1\n1,0\n", {"fusion": 0}, "stimuli="),
        (COUNTS + "A,s,1,10\nB,s,11,10\n", {}, "row 3: '11'"),
        (COUNTS + "A,s,-1,10\n", {}, "row 2: '-1'.*negative"),
        (COUNTS + "A,s,1,10\nB,s,1,10\nA,s,2,10\n", {}, "row 4: .* again, after data.csv, row 2"),
        (",id,item,fused,n\n1,A,s,1,9\n2,B,s,1,9\n3,A,s,2,9\n", {}, "row 4: .* again"),
        (COUNTS + "A,s,1,\nB,s,1,2\n", {}, "row 2: .*whole number of trials"),
        (COUNTS + 'A,s,1,"2,000"\n', {}, "thousands"),
        (COUNTS + "A,s,1.200,2.000\n", {}, "row 2: '2.000'"),
        ("a,b\n0.1,nt\n0.2,nt\n0.3,0.4\n", {}, "row 2: 'nt'.*missing="),
        ("id,item,rep,fused\nA,s,1,1\nA,s,2,0\nA,s,3,0\n", {"trials": 3}, "looks like one trial"),
        (COUNTS + "A,,1,10\nA,s,1,10\n", {}, "row 2: .* no stimulus"),
        ("id,stimulus,fused\nA,s,7\n", {}, "row 2: '7'.*trials="),
        ("id,stimulus,rate\nA,s,0,5\nA,t,0,3\n", {}, "row 2: more cells"),
    ],
)
def test_bad_numbers_name_the_place(parse, text, options, message):
    with pytest.raises(DataError, match=f"data.csv.*{message}"):
        parse(text, **options)


def test_codes_for_missing_and_columns_that_are_variables(parse, cells):
    data = parse("id,a,b,score\nx,0.1,999,0.7\n", missing=999, variables="Score")
    assert cells(data) == {("x", "a"): 0.1}
    assert data.participants.score.item() == 0.7


def test_columns_that_are_all_called_mean(parse):
    assert parse("id,a_mean,a_sd,b_mean,Mean\n1,0.1,0.2,0.3,0.2\n").stimulus_ids == ("a_mean", "b_mean")

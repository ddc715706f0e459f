"""What `read` puts in a Dataset: conditions, the four answers, control trials and syllables."""

from math import nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import run

from mcgurk import DataError
from mcgurk.data.cells import ANSWERS
from mcgurk.data.dataset import Spoken
from mcgurk.reading import assembly
from mcgurk.reading.reader import read
from mcgurk.scoring.sounds import sound_key

# For auditory ba with visual ga: shares of auditory, fusion, visual and other.
SHARES = {
    "ba": (1, 0, 0, 0),
    "da": (0, 1, 0, 0),
    "ga": (0, 0, 1, 0),
    "la": (0, 0, 0, 1),
    "badaga": (1 / 3, 1 / 3, 1 / 3, 0),
}
FUSED = {"fusion": (0, 1, 0, 0), "non-auditory": (0, 1, 1, 1), "neither": (0, 1, 0, 1)}
TRIAL = st.tuples(
    st.sampled_from(["p1", "p2", "p10"]),
    st.sampled_from(["AbaVga_1", "AbaVga_2"]),
    st.sampled_from(["pre", "post"]),
    st.sampled_from(["-100", "0", "20"]),
    st.sampled_from(list(SHARES)),
)
COLUMNS = ["participant", "stimulus", "visit", "soa", "response"]


def rows_of(table):
    return table.to_numpy().tolist()


@given(st.lists(TRIAL, min_size=1, max_size=20), st.sampled_from(list(FUSED)))
def test_cells_agree_with_plain_counting(trials, rule):
    expected = {}
    for *cell, answer in trials:
        expected[tuple(cell)] = expected.get(tuple(cell), 0) + np.array(SHARES[answer])
    data = read(pd.DataFrame(trials, columns=COLUMNS), condition=["visit", "soa"], rule=rule)
    assert list(data.answers) == [*COLUMNS[:4], *ANSWERS, "trials"]
    assert len(data.answers) == len(expected)
    for row, fused in zip(rows_of(data.answers), data.counts.fused, strict=True):
        counts = expected[tuple(row[:4])]
        assert [*row[4:], fused] == pytest.approx([*counts, counts.sum(), counts @ FUSED[rule]])
    backwards = read(pd.DataFrame(trials[::-1], columns=COLUMNS), condition=["visit", "soa"], rule=rule)
    assert backwards.answers.equals(data.answers)


def test_scores_with_conditions_read_back(write):
    trials = [("p1", "AbaVga", visit, soa, "bada") for visit in ("post", "pre") for soa in (20, -100, 0)]
    path = write(pd.DataFrame(trials, columns=COLUMNS).to_csv(index=False), "trials.csv")
    printed = run("score", path, "--condition", "visit", "--condition", "soa").stdout
    assert printed.splitlines()[:2] == [
        "participant,stimulus,visit,soa,fused,trials,rate,n_auditory,n_fusion,n_visual,n_other",
        "p1,AbaVga,pre,-100,0.5,1,0.5,0.5,0.5,0,0",
    ]
    assert run("score", write(printed), "--condition", "visit", "--condition", "soa").stdout == printed


def test_counts_of_0_and_1_in_many_conditions_are_not_taken_for_trials(parse):
    rows = "".join(f"p,s,{level},{level % 2},5\n" for level in range(4))
    assert parse("id,stimulus,noise,fused,trials\n" + rows, condition="noise").counts.fused.tolist() == [
        0,
        1,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("written", "levels"),
    [
        ("0;0;0.0;０;−0.5;-0.5;-0,50", ("-0.5", "0")),
        ("1E-01;-2E-01;quiet", ("-0.2", "0.1", "quiet")),
        ("1;1,000", ("1", "1,000")),
        ("pre;pre;ＰＲＥ;post", ("pre", "post")),
    ],
)
def test_one_level_in_several_spellings(written, levels):
    trials = pd.DataFrame({"id": "p", "stimulus": "AbaVga", "response": "da", "c": written.split(";")})
    assert read(trials, condition="c").levels == {"c": levels}


def test_a_condition_in_the_stimulus_table(parse):
    stimuli = pd.DataFrame({"stimulus": ["a", "a_n"], "item": "t1", "noise": ["quiet", "babble"]})
    data = parse(
        "id,stimulus,fused,n\np,a.avi,1,5\np,a_n.avi,4,5\n",
        stimuli=stimuli,
        condition="noise",
        variables="noise",
    )
    assert rows_of(data.counts[["stimulus", "noise", "fused"]]) == [
        ["a.avi", "quiet", 1],
        ["a_n.avi", "babble", 4],
    ]
    assert rows_of(data.stimuli) == [["a.avi", "t1"], ["a_n.avi", "t1"]]
    assert dict(rows_of(data.audit.columns))["noise (stimulus table)"] == "condition"


def test_the_datas_own_item_is_available_and_a_condition_is_not(parse):
    data = parse(
        "id,stimulus,item,noise,fused,n\np,a,t1,quiet,1,5\np,b,t1,loud,4,5\np,c,t2,loud,2,5\n",
        condition="noise",
    )
    assert list(data.unnamed_stimulus_columns) == ["item"]


def test_a_name_has_one_pair_in_all_conditions(parse):
    with pytest.raises(
        DataError, match=r"row 3: the stimulus 's' is p \+ k here, but b \+ g at data.csv, row 2"
    ):
        parse("id,stimulus,audio,video,c,response\n1,s,ba,ga,x,da\n1,s,pa,ka,y,ta\n", condition="c")


def test_sparse_conditions_take_no_room():
    """As one array, these cells would take 8 GB."""
    rows = np.arange(1000)
    table = pd.DataFrame(
        {"id": rows % 100, "stimulus": rows % 10, "a": rows, "b": rows[::-1], "fused": 1, "n": 2}
    )
    assert len(read(table, condition=["a", "b"]).cells) == 1000


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_CELLS", "4 cells"), ("MAX_LEVELS", "'a' has 4 levels"), ("MAX_LEVEL_COMBINATIONS", "in 4 ways")],
)
def test_limits_on_conditions(parse, monkeypatch, limit, message):
    monkeypatch.setattr(assembly, limit, 3)
    with pytest.raises(DataError, match=f"{message}.*the limit is 3"):
        parse("id,stimulus,a,fused,n\n" + "".join(f"p,s,{level},2,5\n" for level in "wxyz"), condition="a")


@pytest.mark.parametrize(
    ("answers", "options", "expected"),
    [
        ("1 2 3", {"fusion": 2}, None),
        ("1 2 3", {"fusion": 2, "answers": {1: "ba"}}, None),
        ("1 2 3", {"answers": {1: "other", 2: "fusion", 3: "other"}}, None),
        ("ba da ga", {"fusion": "da", "name": "clip"}, None),
        ("1 2 3", {"fusion": 2, "answers": {1: "ba", 3: "ga"}}, [1, 1, 1, 0]),
        ("1 2 3", {"answers": {1: "auditory", 2: "fusion", 3: "other"}, "name": "clip"}, [1, 1, 0, 1]),
        ("ba da ta", {"fusion": "da"}, [1, 1, 0, 1]),
    ],
)
def test_answers_that_cannot_be_told_apart_are_not_zero(answered, answers, options, expected):
    data = answered(*answers.split(), **options)
    assert rows_of(data.answers[["fusion", "trials"]]) == [[1, 3]]
    assert data.cells.answers is None if expected is None else data.cells.answers.tolist() == [expected]


@pytest.mark.parametrize("text", ["id,stimulus,fused\np,AbaVga,1\np,AbaVga,0\n", "AbaVga,ApaVka\n0.5,0.1\n"])
def test_scored_data_have_no_answers(parse, text):
    data = parse(text)
    assert data.cells.answers is None
    assert data.syllables["AbaVga"] == Spoken("ba", "ga")


CONTROLS = """id,stimulus,modality,noise,response
p,AbaVga,AV,quiet,da
p,AbaVba,AV,,ba
p,AgaVba,AV,quiet,bga
p,AbaVga,A,quiet,ba
p,AbaVga,A,quiet,ba
p,AbaVga,A,quiet,da
p,AbaVga,A,quiet,ga
p,AbaVga,A,quiet,
p,AbaVga,A,loud,da
p,AbaVba,V,quiet,ba
p,clip,A,quiet,ba
excluded,AbaVga,AV,quiet,da
excluded,AbaVba,AV,quiet,la
excluded,AbaVga,A,quiet,ba
unfitted,AbaVga,A,quiet,ba
"""


def test_controls(parse):
    data = parse(CONTROLS, condition="noise")
    assert list(data.controls) == [
        "participant",
        "stimulus",
        "modality",
        "sound",
        "level of noise",
        *ANSWERS,
        "fused",
        "trials",
    ]
    assert data.controls.fused.tolist() == pytest.approx([nan, nan, 1, 1], nan_ok=True)
    assert rows_of(data.controls.drop(columns="fused")) == [
        ["p", "AbaVba", "congruent", "ba", "", 1, 0, 0, 0, 1],
        ["p", "AbaVba", "visual", "", "quiet", 0, 0, 1, 0, 1],
        ["p", "AbaVga", "auditory", "ba", "loud", 0, 1, 0, 0, 1],
        ["p", "AbaVga", "auditory", "ba", "quiet", 2, 1, 0, 1, 4],
    ]
    assert sorted(rows_of(data.unisensory)) == [
        ["p", "auditory", "loud", 1, 0, 1],
        ["p", "auditory", "quiet", 4, 0.5, 0.25],
        ["p", "visual", "quiet", 1, 1, 0],
    ]


def test_codes_give_no_false_accuracy(parse):
    data = parse("id,stimulus,modality,response\np,AbaVga,AV,2\np,AbaVga,A,1\np,AbaVga,A,2\n", fusion=2)
    assert rows_of(data.controls[["fusion", "fused", "trials"]]) == [[1, 1, 2]]
    assert data.controls[["auditory", "visual", "other"]].isna().all(axis=None)
    assert data.unisensory.accuracy.isna().all()


@pytest.mark.parametrize(
    ("options", "fused"),
    [
        ({}, 2 + 4),
        ({"rule": "expected-fusion"}, 2),
        ({"rule": "non-auditory"}, 2 + 4 + 8 + 16),
        ({"rule": "neither"}, 2 + 4 + 16),
        ({"fusion": "ta"}, 4),
    ],
)
def test_answers_to_a_sound_alone_are_scored_as_with_its_face(parse, options, fused):
    answers = ["ba"] + 2 * ["da"] + 4 * ["ta"] + 8 * ["ga"] + 16 * ["fa"]
    text = "id,stimulus,response\np,AbabaVgaga,ta\np,Ada,da\n" + "".join(f"p,Aba,{a}\n" for a in answers)
    data = parse(text, **options)
    assert data.controls.fused.tolist() == pytest.approx([fused, nan], nan_ok=True)
    assert sound_key(data.controls.sound[0]) == sound_key(data.syllables["AbabaVgaga"].auditory) == "ba"


def test_syllables_from_every_source(parse):
    stimuli = pd.DataFrame(
        {"stimulus": ["listed"], "auditory": "/aba/", "visual": "aga", "fusion": "tha, da"}
    )
    rows = "p,own,sounds/PA_1.wav,KA,ta\np,listed,,,da\np,V_Ge_A_Be,,,de\np,unknown,,,da\n"
    rows += "p,two,ba,ga,da\np,two,bi,gi,di\n"
    assert parse("id,stimulus,audio,video,response\n" + rows, stimuli=stimuli, fusion="da").syllables == {
        "own": Spoken("pa", "ka"),
        "listed": Spoken("aba", "aga", "da tha"),
        "V_Ge_A_Be": Spoken("be", "ge"),
        "two": Spoken("b", "g"),
    }


def test_missing_codes_in_variables_and_conditions(parse):
    people = pd.DataFrame({"id": ["p", "q"], "age": [20, 9999.0], "site": ["x", "Unknown"]})
    text = "id,stimulus,iq,level,soa,fused,n\np,a,9999.0,1,0,2,5\nq,a,100,1,0,2,5\n"
    text += "q,b,100,9999,0,2,5\nq,b,100,9999,9999,9999,5\n"
    options = {"participants": people, "missing": [9999, "unknown"], "condition": "soa"}
    data = parse(text, variables=["iq", "level"], **options)
    assert rows_of(data.participants.astype(object).fillna(-1)) == [
        ["p", 20, "x", -1, 1],
        ["q", -1, -1, 100, 1],
    ]
    assert data.levels == {"soa": ("0",)}
    noted = [
        note.fields["variable"] for note in data.audit.notes if note.code == "variable_has_missing_codes"
    ]
    assert noted == ["age", "site", "iq", "level"]
    with pytest.raises(DataError, match="row 6: the condition 'soa' is empty, or marked as missing"):
        parse(text + "p,b,,,9999,2,5\n", **options)
    stimuli = pd.DataFrame({"stimulus": ["a", "b"], "size": [3, 9999]})
    assert parse(text, stimuli=stimuli, **options).stimuli["size"].isna().tolist() == [False, True]


def test_notes_are_typed(parse):
    notes = {note.code: note for note in parse(CONTROLS).audit.notes}
    assert set(notes) == {
        "not_mcgurk_pairs",
        "people_excluded",
        "people_unchecked",
        "people_without_data",
        "sounds_misheard",
    }
    assert notes["people_excluded"].fields["participants"] == ("excluded",)

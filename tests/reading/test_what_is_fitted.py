import pandas as pd
import pytest

from mcgurk import DataError
from mcgurk.reading.reader import read

TRIALS = pd.DataFrame({"id": "p", "stimulus": "AbaVga", "response": ["ba", "da", "da"]})


def totals(data):
    return len(data.stimulus_ids), data.fused.sum(), data.trials.sum()


def notes(data):
    return {note.code: note for note in data.audit.notes}


@pytest.mark.parametrize(
    "column",
    [
        {"phase": ["Practice", "main", "main"]},
        {"Running": ["PracList", "List1", "List1"]},
        {"Teil": ["Übung", "Test", "Test"]},
        {"block": ["training", "1", "2"]},
        {"is_practice": [True, False, False]},
        {"practice_loop.thisN": [0, None, None]},
        {"stimulus": ["practice/AbaVga.mp4", "AbaVga.mp4", "AbaVga.mp4"]},
    ],
)
def test_practice_stays_out(column, fates):
    data = read(TRIALS.assign(**column))
    assert (totals(data), fates(data)) == ((1, 2, 2), {"used": 2, "skipped": 1})


def test_practice_stays_out_of_the_other_layouts(parse):
    key = pd.DataFrame({"column": ["Q1", "Q2"], "stimulus": "AbaVga", "part": ["practice", "test"]})
    assert totals(parse("id,Q1,Q2\np,ba,da\n", stimuli=key)) == (1, 1, 1)
    assert parse("id,practice1,s1,s2\np,1,0.5,0\n").stimulus_ids == ("s1", "s2")
    counts = "id,stimulus,phase,n_ba,n_da\np,AbaVga,practice,2,0\np,AbaVga,test,1,3\n"
    assert totals(parse(counts)) == (1, 3, 4)


def test_what_only_looks_like_practice_is_fitted():
    phases = TRIALS.assign(phase=["practice", "main", "main"])
    assert totals(read(phases, where="phase=practice,main")) == (1, 2, 3)
    assert totals(read(TRIALS.assign(id=["p", "q", "r"], group=["practice", "rest", "rest"]))) == (1, 2, 3)
    assert totals(read(TRIALS.assign(phase=["pre-training", "post-training", "post-training"]))) == (1, 2, 3)
    assert read(TRIALS.assign(phase=["training", "test", "test"]), condition="phase").counts.trials.sum() == 3


@pytest.mark.parametrize(
    "column",
    [
        {"condition": ["McGurk", "congruent"]},
        {"Art": ["AV_M", "AV_C"]},
        {"Art": ["illusion", "auditory only"]},
        {"congruent": [0, 1]},
        {"is_mcgurk": [1, 0]},
        {"stimulus": ["incongruent_1", "congruent_1"]},
    ],
)
def test_labelled_controls_stay_out(column):
    rows = pd.DataFrame({"id": "p", "stimulus": ["s", "c"], "fused": [3, 1], "trials": 4}).assign(**column)
    assert totals(read(rows, fused="fused")) == (1, 3, 4)
    assert totals(read(rows, fused="fused", modality="")) == (2, 4, 8)


def test_a_congruent_context_is_no_control():
    context = ["congruent", "incongruent", "incongruent"]
    assert totals(read(TRIALS.assign(condition=context))) == (1, 2, 3)
    assert totals(read(TRIALS.assign(stimulus="s", context=context), fusion="da")) == (1, 2, 3)


def test_a_flag_of_the_design_is_no_outcome(parse):
    text = "id,stimulus,is_mcgurk,{}\np,AbaVga,1,ba\np,AbaVga,1,ba\np,AbaVba,0,ba\n"
    assert totals(parse(text.format("response"))) == (1, 0, 2)
    with pytest.raises(DataError, match="response="):
        parse(text.format("said"))
    assert totals(parse("id,stimulus,is_mcgurk\np,s,1\np,s,0\n")) == (1, 1, 2)


@pytest.mark.parametrize("header", ["s1,s2,Lippenlesen", "AbaVga,ApaVka,vocabulary", "one,two,av_accuracy"])
def test_a_score_beside_the_stimuli(parse, header):
    data = parse(f"id,{header}\np,0.1,0.5,0.9\nq,0,1,0.8\n")
    assert data.stimulus_ids == tuple(header.split(",")[:2])
    assert header.split(",")[2] in notes(data)["columns_are_scores"]


@pytest.mark.parametrize("header", ["a,b,c", "s1_score,s2_score,s3_score", "anna,ben,s1"])
def test_stimuli_are_no_scores(parse, header):
    assert len(parse(f"id,{header}\np,0.1,0.5,0.9\nq,0,1,0.8\n").stimulus_ids) == 3


def test_talkers_are_stimuli():
    rows = TRIALS.assign(speaker=["Ava", "m2", "m2"])
    for table in (rows, rows.drop(columns="stimulus").assign(auditory="ba", visual="ga")):
        data = read(table)
        assert (data.stimulus_ids, data.rates.tolist()) == (("Ava_AbaVga", "m2_AbaVga"), [[0, 1]])
    assert read(rows, condition="speaker").stimulus_ids == ("AbaVga",)


def test_a_pooled_factor_is_named():
    rows = pd.DataFrame({"id": list("pqrs") * 4, "stimulus": "AbaVga", "response": "da"})
    rows = rows.assign(Lärm=["leise"] * 8 + ["laut"] * 8, sure=[1] * 13 + [2] * 3, block=[1] * 8 + [2] * 8)
    assert notes(read(rows))["factors_pooled"].fields["columns"] == ["Lärm"]
    assert "factors_pooled" not in notes(read(rows, condition="Lärm"))
    assert "condition='visit'" in notes(read(TRIALS.assign(visit=[1, 2, 2])))["factors_pooled"]


def test_a_stimulus_table_is_matched_by_the_column_that_has_the_names():
    key = pd.DataFrame({"file": ["t1", "t2"], "stimulus": "bg", "Audio part": "ba", "Video part": "ga"})
    assert totals(read(TRIALS.assign(stimulus=["t1.avi", "t2.avi", "t2.avi"]), stimuli=key)) == (2, 2, 3)


def test_one_clip_needs_no_stimulus_column(parse):
    assert totals(parse("id,trial,fused\np,1,1\np,2,0\n")) == (1, 1, 2)
    assert totals(parse("id,group,fused,trials\np,a,3,10\nq,b,4,10\n")) == (1, 7, 20)
    assert totals(parse("id,response\np,da\np,ba\n", fusion="da")) == (1, 1, 2)
    with pytest.raises(DataError, match="stimulus="):
        parse("id,film,fused\np,x,1\np,y,0\n")

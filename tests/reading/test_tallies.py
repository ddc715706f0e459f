"""Counts with a column for each answer."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import mcgurk
from mcgurk.cli.score import score
from mcgurk.scoring.rules import RULES

ANSWERS = ["ba", "da", "ga", "bada"]
PAIRS = [("ba", "ga"), ("ba", "ba"), ("ba", ""), ("", "ga"), ("ga", "ba")]


def random_counts(seed):
    rng = np.random.default_rng(seed)
    rows = [
        (f"p{person}", visit, *pair) for person in range(5) for visit in ("pre", "post") for pair in PAIRS
    ]
    table = pd.DataFrame(rows, columns=["participant", "visit", "auditory", "visual"])
    table[ANSWERS] = rng.poisson([3, 1, 1, 0.3], (len(table), 4)) * (rng.random((len(table), 1)) > 0.1)
    return table


def as_trials(counts):
    long = counts.melt(["participant", "visit", "auditory", "visual"], ANSWERS, "response", "times")
    return long.loc[long.index.repeat(long.pop("times"))]


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 1000), st.sampled_from(list(RULES)))
def test_counts_give_what_their_single_trials_give(seed, rule):
    counts = random_counts(seed)
    options = {"condition": "visit", "rule": rule, "min_accuracy": 0.45}
    ours = mcgurk.read(counts.rename(columns={answer: f"n_{answer}" for answer in ANSWERS}), **options)
    plain = mcgurk.read(as_trials(counts), **options)
    for name in ("counts", "answers", "controls", "confusions"):
        pd.testing.assert_frame_equal(getattr(ours, name), getattr(plain, name))
    for name in ("answers", "shares", "accuracy", "misheard"):
        pd.testing.assert_frame_equal(getattr(ours.audit, name), getattr(plain.audit, name))
    assert ours.audit.rows["count"].sum() == len(counts)


@pytest.mark.parametrize(
    "header",
    [
        "n_ba,n_da,n_ga", "resp_A,resp_F,resp_V", "BA count,DA count,GA count", "nB,nD,nG", "ba,da,ga",
        "auditory,fusion,visual", "n_auditory,n_fusion,n_visual", "Anzahl.ba,Anzahl.da,Anzahl.ga",
        "n_ば,n_だ,n_が", "A,F,V", "ba_resp,da_resp,ga_resp", "n_b,n_d,n_g",
    ],
)  # fmt: skip
def test_the_columns_are_known_by_a_rule(parse, header):
    data = parse(f"id,stimulus,age,{header},n_trials,rt_A,rt_F\np,AbaVga,30,2,5,3,10,800,900\n")
    assert data.audit.layout == "answer counts"
    assert data.answers.iloc[0, 2:].tolist() == [2, 5, 3, 0, 10]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("stimulus,n_B,n_D,n_F,n_V\np,AbaVga,1,2,3,4", {}, [1, 2, 0, 7, 10]),
        ("stimulus,n_A,n_F,n_V,n_C,n_other\np,clip,1,2,3,4,5", {}, [1, 2, 3, 9, 15]),
        ("stimulus,n_ba,n_da,n_missing,n_total\np,AbaVga,1,2,4,7", {}, [1, 2, 0, 0, 3]),
        ("stimulus,n_ba,n_da,n_ga\np,AbaVga,,2,NA", {}, [0, 2, 0, 0, 2]),
        ("auditory,visual,n_bait,n_date,n_gate\np,bait,gate,1,2,3", {"fusion": "date"}, [1, 2, 3, 0, 6]),
        ("stimulus,n_1,n_2\np,AbaVga,1,2", {"answers": {1: "ba", 2: "da"}}, [1, 2, 0, 0, 3]),
        ("stimulus,n_ba,n_da,trials\np,AbaVga,1,2,5", {"trials": ""}, [1, 2, 0, 0, 3]),
        ("stimulus,n_auditory,n_fusion,trials\np,s,1,2,5", {}, [np.nan, 2, np.nan, np.nan, 5]),
        ("stimulus,n_ba,n_da,trials\np,s,1,2,5", {"fused": "n_da"}, [np.nan, 2, np.nan, np.nan, 5]),
    ],
)
def test_labels(parse, text, options, expected):
    assert parse(f"id,{text}\n", **options).answers.iloc[0, 2:].tolist() == pytest.approx(
        expected, nan_ok=True
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n_ba,n_da,trials\np,AbaVga,1,2,5", "row 2.*add up to 3, but there are 5"),
        ("n_ba,n_da\np,AbaVga,0.25,0.75", "proportions"),
        ("n_ba,n_da\np,AbaVga,1,-2", "negative"),
        ("n_ba,n_da\np,AbaVga,1.3,2", "'1.3' in the column 'n_ba' is not a count"),
        ("n_ba,n_da\np,AbaVga,1,2\nq,AbaVga,1,2\nr,AbaVga,l,2", "row 4.*not a number"),
        ("n_ba,n_da\np,AbaVga,1,0\np,AbaVga,0,2", "again"),
        ("n_ba,n_da\np,AbaVga,0,2\nq,AbaVga,3,", "row 3.*'n_da' has no count"),
        ("n_ba,n_da\np,clip,1,2", "syllables of 'clip' are not known"),
        ("n_ba,n_da,resp_A,resp_F\np,AbaVga,1,2,1,2", "Keep one set"),
    ],
)
def test_doubtful_counts_are_refused(parse, text, cause):
    with pytest.raises(mcgurk.DataError, match=cause):
        parse(f"id,stimulus,{text}\n")


@pytest.mark.parametrize("rule", RULES)
def test_the_output_of_score_reads_back_with_all_four_answers(write, parse, rule):
    trials = as_trials(random_counts(1)).replace({"bada": "badaga"})
    path = write(trials.to_csv(index=False), "trials.csv")
    printed = CliRunner().invoke(
        score, [str(path), "--condition", "visit", "--rule", rule, "--min-accuracy", "0"]
    )
    again = parse(printed.stdout, condition="visit")
    data = mcgurk.read(path, condition="visit", rule=rule, min_accuracy=0)
    pd.testing.assert_frame_equal(again.answers, data.answers)
    pd.testing.assert_frame_equal(again.counts, data.counts)


def test_counts_with_one_syllable_column_are_not_taken_for_a_matrix(parse):
    with pytest.raises(mcgurk.DataError, match="no column is clearly the stimulus"):
        parse("id,auditory,n_ba,n_da\np,ba,0,1\n")

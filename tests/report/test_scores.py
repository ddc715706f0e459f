"""The file of each person's scores."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from designs import crossed_table
from reading_reports import page_tables, text_of
from scipy.stats import norm, ttest_ind
from support import REAL_DATA, needs_real_data

import mcgurk
from mcgurk.inference.comparison import evidence_for
from mcgurk.inference.scores import Misfits, person_scores
from mcgurk.plot.drawing import Chart
from mcgurk.report.papers_page import papers_page

pytestmark = pytest.mark.usefixtures("quick")


def read(report, name):
    return pd.read_csv(io.BytesIO(report.files[name]), keep_default_na=False)


def test_everyone_has_a_row_in_each_condition_on_the_scale_of_the_tests():
    table = crossed_table(visit=["pre", "post"]).query("not (participant == 'p3' and visit == 'post')")
    report = mcgurk.analyze(mcgurk.read(table, condition="visit"), by="group")
    scores = read(report, "scores.csv").set_index(["participant", "visit"])
    expected = table.groupby(["participant", "visit"])["fused"].mean() / 12
    assert scores["fusion"].to_dict() == pytest.approx(expected.to_dict())
    assert scores.index[scores["flags"].str.contains("not in the comparison")].tolist() == [("p3", "pre")]
    model = report.comparison.fit
    assert report.scores.stimuli["disparity"].tolist() == pytest.approx(model.stimuli["disparity"].tolist())
    assert report.scores.stimuli["disparity_low"].tolist() == pytest.approx(
        model.stimuli["disparity_low"].tolist()
    )
    own = model.participants.set_index(["participant", "visit"])["threshold"]
    assert np.abs(scores["threshold"] - own).dropna().mean() < 0.08
    assert "do not suit testing or measuring" in report.files["scores.txt"].decode()


def test_scores_know_nothing_of_the_groups():
    """Two people who answer alike score alike, so a test of the groups cannot find the model's own pull."""
    table = crossed_table()
    table.loc[table["group"] == "patient", "fused"] //= 2
    table.loc[table["participant"] == "p1", "fused"] = table["fused"][table["participant"] == "p0"].to_numpy()
    report = mcgurk.analyze(mcgurk.read(table), by="group")
    blind, knowing = (each.participants["threshold"][:2] for each in (report.scores, report.comparison))
    assert blind[0] == pytest.approx(blind[1])
    assert knowing[0] > knowing[1] + 0.02


def test_a_t_test_on_the_scores_is_seldom_wrong_where_one_on_the_models_own_values_is_often():
    false = np.zeros(2)
    for seed in range(40):
        data = mcgurk.simulate(people=24, stimuli=5, seed=seed, noise_effect=1.0001).data
        evidence = evidence_for(data, "group", None, None, None)
        tables = (
            person_scores(data, evidence, None, Misfits()).participants,
            evidence.model.fit().participants,
        )
        false += [
            ttest_ind(*(np.log(each) for _, each in rows.groupby("group")["noise"])).pvalue < 0.05
            for rows in tables
        ]
    assert false[0] <= 5 < 12 <= false[1]


def test_noise_has_no_column_where_the_stimuli_cannot_show_it():
    report = mcgurk.analyze(mcgurk.read(crossed_table([0.7])), by="group")
    scores = read(report, "scores.csv")
    assert "noise" not in " ".join([*scores.columns, *scores["flags"]])
    assert scores["threshold"].corr(scores["fusion"], method="spearman") > 0.98


def test_someone_who_fits_badly_is_flagged_in_the_file_the_table_and_their_card():
    table = crossed_table(np.linspace(0, 1.4, 8))
    theirs = table["participant"] == "p5"
    table.loc[theirs, "fused"] = [0, 0, 12, 0, 12, 0, 12, 12]
    report = mcgurk.analyze(mcgurk.read(table))
    scores = read(report, "scores.csv")
    assert scores["participant"][scores["flags"].str.contains("fits badly")].tolist() == ["p5"]
    assert text_of(report, "people").count("fits badly") == 2


def test_a_stimulus_that_nobody_fuses_gives_only_a_limit():
    rng = np.random.default_rng(0)
    rates = rng.binomial(10, norm.cdf(rng.normal(0.7, 0.3, (20, 1)), [0.3, 0.6, 0.9, 1.1, 9], 0.25)) / 10
    report = mcgurk.analyze(replace(mcgurk.Dataset.from_matrix(rates, 10), simulated=True))
    *_, disparity, flags = page_tables(report)["stimuli"][-1]
    assert disparity.startswith("above ")
    assert flags == "never fused"
    for name in ("hierarchical/stimuli.csv", "least-squares/stimuli.csv", "tables/scores-stimuli.csv"):
        assert read(report, name)["flags"].tolist() == ["", "", "", "", "never fused"]
    titles = {ax.get_title("center") for ax in papers_page(report).parts(Chart)[0].draw().axes}
    assert {"Stimulus 1", "Stimulus 4"} <= titles
    assert "Stimulus 5" not in titles


@needs_real_data
def test_in_politzer_ahles_nobody_mistakes_one_stimulus():
    data = mcgurk.read(REAL_DATA / "politzer-ahles-2019/trials.csv", rule="non-auditory", min_accuracy=0)
    stimuli = mcgurk.fit(data).stimuli.set_index("stimulus")
    assert stimuli["flags"]["AdVt"] == "never fused"

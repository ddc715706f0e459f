from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import ROOT, run

import mcgurk
from mcgurk import NotEstimableError, OptionError, Population, power, simulate
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.shared import Shared
from mcgurk.planning.clinical_example import clinical_study

PATIENTS = {"A": 0.02, "B": 0.35}
# The model's probability is a half for everyone.
ALIKE = Population({"a": 0.7}, threshold_sd=0, log_noise_sd=0, dispersion=0.5)


def assert_same_data(ours, theirs):
    for name in ("answers", "controls", "confusions", "participants"):
        pd.testing.assert_frame_equal(getattr(ours, name), getattr(theirs, name), obj=name)
    assert ours.syllables == theirs.syllables and ours.simulated and theirs.simulated


@pytest.mark.parametrize("raw", [[], ["--raw"]])
@pytest.mark.parametrize("visits", [False, True])
def test_the_files_read_back_as_the_same_data(raw, visits, tmp_path):
    words = [
        "--people",
        12,
        "--stimuli",
        4,
        "--seen",
        3,
        "--mishearing",
        "a=0.1,B=0.4",
        "--visual-share",
        0.3,
    ]
    options = {"people": 12, "stimuli": 4, "seen": 3, "mishearing": {"A": 0.1, "B": 0.4}, "visual_share": 0.3}
    if visits:
        words += ["--conditions", "visit=pre,post", "--dropout", 0.3, "--unisensory-trials", 5]
        options |= {"conditions": {"visit": ["pre", "post"]}, "dropout": 0.3, "unisensory_trials": 5}
    assert run("simulate", *words, *raw, "--out", tmp_path).exit_code == 0
    study = simulate(**options)
    path = tmp_path / ("trials.csv" if raw else "counts.csv")
    assert_same_data(study.data, mcgurk.read(path, condition=study.data.conditions, variables="group"))
    assert study.data.unisensory["trials"].tolist() == ([5] * 2 * 20 if visits else [18] * 2 * 12)
    truth = pd.read_csv(tmp_path / "truth" / "participants.csv")
    assert truth["mishearing"].tolist() == pytest.approx(study.participants["mishearing"].tolist())


def test_each_persons_answers_follow_their_truth():
    people = Population({"a": 0.7}, threshold_sd=0, log_noise_sd=0, lapse=0.1)
    study = simulate(
        people, people=30, trials=100_000, unisensory_trials=100_000, mishearing=0.3, visual_share=0.4
    )
    truth, answers, senses = study.participants, study.data.answers, study.data.sense_variables
    found = [
        (answers["fusion"] / answers["trials"], 0.05 + 0.9 * (1 + truth["mishearing"]) / 2),
        (answers["visual"] / (answers["visual"] + answers["auditory"]), truth["visual_share"]),
        (senses["mishearing"], 0.05 + 0.9 * truth["mishearing"]),
        (senses["visual_accuracy"], 0.05 + 0.9 * truth["lipreading"]),
    ]
    for observed, expected in found:
        np.testing.assert_allclose(observed, expected, atol=0.012)


def test_people_vary_around_their_groups_means():
    groups = {"dx": ["control", "implant"], "age": ["young", "old"]}
    study = simulate(ALIKE, people=8000, groups=groups, mishearing={"implant:old": 1 / 3}, visual_share=1)
    rates = study.participants.groupby(["dx", "age"])["mishearing"].agg(["mean", "std"])
    assert rates.loc["implant", "old"].tolist() == pytest.approx([1 / 3, 0.136], abs=0.01)
    assert not rates.drop(("implant", "old")).any(axis=None) and not study.data.answers["auditory"].any()


def test_visual_answers_leave_the_people_and_their_fusions_alone():
    plain, visual = simulate(people=20), simulate(people=20, visual_share=0.5)
    pd.testing.assert_frame_equal(plain.data.counts, visual.data.counts)
    assert visual.data.answers["visual"].any() and visual.data.unisensory.empty


def test_drawn_counts_are_beta_binomial_around_the_rate_with_mishearing():
    named = {"disparity": [0.7], "log_dispersion": np.log(0.5), "mean_threshold": 0.7, "mean_log_noise": 0}
    named |= {"log_sd_threshold": -20, "log_sd_log_noise": -20, "atanh_correlation": 0}
    shared = Shared.of_named(["a"], named, np.zeros((7, 7)))
    like = Counts(np.zeros((1, 1)), np.full((1, 1), 10.0), misheard=np.full((1, 1), 0.6))
    fused = shared.draw_counts(like, np.zeros(20_000, int), np.random.default_rng(0))[2].fused
    assert fused.mean() == pytest.approx(8, abs=0.06)
    assert fused.var() == pytest.approx(10 * 0.8 * 0.2 * (1 + 9 * 0.5 / 1.5), rel=0.05)


def test_points_of_fusion_come_on_top_of_mishearing():
    def difference(points):
        counts = simulate(ALIKE, people=10_000, mishearing={"B": 0.4}, fusion_effect=points).counts
        return 10 * counts[counts["stimulus"] == "a"].groupby("group")["n_da"].mean().diff()["B"]

    assert [difference(0), difference(-10)] == pytest.approx([20, 10], abs=1.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mishearing": 35}, "from 0 to 1"),
        ({"visual_share": [0.1, 0.2]}, "from 0 to 1"),
        ({"mishearing": {"implant": 0.3}}, "the groups are 'A', 'B'"),
        ({"mishearing": {"B": 0.3, "b": 0.2}}, "twice"),
        ({"unisensory_trials": -1}, "whole number"),
        ({"mishearing": 0.1, "source": {"Aba": 0.5}}, "called 'Aba'"),
        ({"mishearing": 0.1, "conditions": {"visit": ["NA", "post"]}}, "choose another"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        simulate(people=6, **options)


@pytest.mark.parametrize("text", ["much", "A=", "A=0.1,A=0.2", "0.1,0.3"])
def test_a_malformed_flag_is_refused(text):
    result = run("simulate", "--mishearing", text)
    assert result.exit_code == 2 and "--mishearing" in result.output


def test_power_runs_compares_corrected_test_and_does_not_call_mishearing_power():
    design = {"people": 24, "stimuli": 4, "mishearing": PATIENTS, "unisensory_trials": 6}
    result = power(effect=0.2, studies=10, **design)
    first = result.studies.iloc[0]
    data = simulate(seed=int(first["seed"]), threshold_effect=0.2, **design).data
    effects = mcgurk.compare(data, by="group").effects.set_index("parameter")
    assert first["p_value"] == pytest.approx(effects.loc["threshold", "p_value"])
    assert not result.raw_rate_is_power and "raw_rates_show_mishearing" in [
        each.code for each in result.notes
    ]
    with pytest.raises(NotEstimableError, match="nothing to solve for"):
        power(effect=0.2, test="raw-rate", mishearing=PATIENTS)
    with pytest.raises(NotEstimableError, match="Without auditory-only trials"):
        power(effect=0.2, mishearing=PATIENTS, unisensory_trials=0)


@pytest.mark.parametrize("stimuli", [1, 4])
def test_people_drawn_from_a_pilot_mishear_and_fuse_as_its_people_did(stimuli):
    pilot = simulate(people=60, stimuli=stimuli, mishearing=0.35, design="complete").data
    again = simulate(pilot, people=1000)
    assert again.notes[0].code == "source_mishears"
    assert again.participants["mishearing"].mean() == pytest.approx(
        pilot.sense_variables["mishearing"].mean(), abs=0.02
    )
    assert again.data.rates.mean() == pytest.approx(pilot.rates.mean(), abs=0.03)
    assert not simulate(pilot, mishearing=0).participants["mishearing"].any()
    assert "mishearing" not in simulate(pilot.uncorrected()).participants


def test_a_pilots_mishearing_costs_power_and_precision():
    clear = mcgurk.Population({f"s{number}": 0.2 * number for number in range(1, 7)}, dispersion=0.25)
    both = clear, replace(clear, mishearing=0.5)
    powers = [power(each, effect=0.25, people=60, test="raw-rate", studies=1000).power for each in both]
    assert powers[1] < powers[0] - 0.1
    recovered = [mcgurk.recovery(each, people=60, studies=3).summary["correlation"][0] for each in both]
    assert recovered[1] < recovered[0] - 0.03


def test_a_stimulus_that_the_reader_would_leave_out_is_refused():
    with pytest.raises(OptionError, match="'practice', 'total' would not be taken"):
        simulate(Population({"practice": 0.3, "clip": 0.7, "total": 1.1}, mishearing=0.3))


def test_equal_mishearing_leaves_the_raw_rate_test_valid():
    result = power(parameter="fusion", effect=15, test="raw-rate", mishearing=0.3, studies=200)
    assert result.raw_rate_is_power
    assert result.studies["estimate"].mean() == pytest.approx(0.15, abs=0.01)


def test_the_clinical_examples_files_are_its_data(tmp_path):
    assert "--by group" in run("example", "--clinical", "--out", tmp_path).output
    tables = {name: tmp_path / f"{name}.csv" for name in ("participants", "stimuli")}
    data = mcgurk.example_data("clinical")
    assert_same_data(data, mcgurk.read(tmp_path / "trials.csv", **tables))
    pd.testing.assert_frame_equal(data.answers, clinical_study().data.answers)
    assert set(data.controls["modality"]) == {"congruent", "auditory", "visual"}
    with pytest.raises(OptionError, match="Choose from 'standard', 'clinical'"):
        mcgurk.example_data("implant")


def test_the_clinical_example_is_as_the_manual_says():
    truth = clinical_study().participants
    means = truth.assign(noise=np.log(truth["noise"])).groupby("group")[["threshold", "noise"]].mean()
    assert (means.diff().loc["implant"].abs() < 0.05).all()

    page = (ROOT / "docs" / "hearing.md").read_text(encoding="utf-8")
    data = mcgurk.example_data("clinical")
    for label, each, differs in [("corrected", data, False), ("uncorrected", data.uncorrected(), True)]:
        effects = mcgurk.compare(each, by="group").effects.set_index("parameter")
        assert (effects.loc[["threshold", "noise"], "p_value"] < 0.05).tolist() == [differs] * 2
        ends = effects[["estimate", "low", "high"]]
        cells = [
            "{:.2f} ({:.2f} to {:.2f})".format(*row)
            for row in (ends.loc["threshold"], np.exp(ends.loc["noise"]))
        ]
        assert f"| {label} | {' | '.join(cells)} |".replace("-", "−") in page

    answers = data.answers.merge(data.participants).groupby("group").sum(numeric_only=True)
    heard = mcgurk.senses(data, by="group").means.query("modality == 'auditory'")["mishearing"]
    for shares in (heard, answers["fusion"] / answers["trials"], answers["visual"] / answers["trials"]):
        assert "{1:.0%} against {0:.0%}".format(*shares) in " ".join(page.split())

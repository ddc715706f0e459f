import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from support import run

import mcgurk


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_simulated_files_read_back_labelled_and_with_their_truth(raw, tmp_path):
    options = [
        "simulate",
        "--people",
        12,
        "--noise-effect",
        2,
        "--disparities",
        "0.3,0.9",
        "--lapse",
        0.1,
        *raw,
    ]
    assert run(*options, "--out", tmp_path).exit_code == 0
    path = tmp_path / ("trials.csv" if raw else "counts.csv")
    assert run(*options).stdout == path.read_text(encoding="utf-8")
    people = mcgurk.Population({"s1": 0.3, "s2": 0.9}, dispersion=0.9, lapse=0.1)
    study, data = mcgurk.simulate(people, people=12, noise_effect=2), mcgurk.read(path)
    assert data.simulated
    pd.testing.assert_frame_equal(data.counts, study.data.counts)
    truth = pd.read_csv(tmp_path / "truth" / "participants.csv")
    assert truth["noise"].tolist() == pytest.approx(study.participants["noise"].tolist())


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_simulated_visits_read_back_through_compare(raw, tmp_path):
    design = [
        "--groups",
        "dx=control,autism",
        "--conditions",
        "visit=pre,post",
        "--background",
        "dx=0.2,visit=0.1",
    ]
    effect = ["--threshold-effect", 0.3, "--change-sd", 0.1, "--dropout", 0.1]
    assert (
        run("simulate", "--people", 20, "--stimuli", 4, *design, *effect, *raw, "--out", tmp_path).exit_code
        == 0
    )
    path = tmp_path / ("trials.csv" if raw else "counts.csv")
    expected = mcgurk.simulate(
        people=20,
        stimuli=4,
        groups={"dx": ["control", "autism"]},
        conditions={"visit": ["pre", "post"]},
        background={"dx": 0.2, "visit": 0.1},
        threshold_effect=0.3,
        change_sd=0.1,
        dropout=0.1,
    )
    pd.testing.assert_frame_equal(mcgurk.read(path, condition="visit").counts, expected.data.counts)
    truth = pd.read_csv(tmp_path / "truth" / "participants.csv")
    assert truth[["dx", "visit"]].value_counts().tolist() == [10] * 4
    result = run("compare", path, "--by", "dx", "--condition", "visit")
    assert result.exit_code == 0 and "2 of 20 participants lack" in result.output


def test_power_for_group_by_visit():
    options = [
        "--conditions",
        "visit=pre,post",
        "--term",
        "group:visit",
        "--effect",
        0.2,
        "--test",
        "raw-rate",
    ]
    expected = mcgurk.power(
        conditions={"visit": ["pre", "post"]}, term="group:visit", effect=0.2, test="raw-rate", studies=200
    )
    assert expected.answer in run("power", *options, "--studies", 200, "--jobs", 1).stdout


def test_power_writes_its_tables_and_figure(tmp_path):
    options = ["--people", 40, "--effect", 0.3, "--test", "raw-rate", "--studies", 50, "--jobs", 1]
    result = run("power", *options, "--out", tmp_path)
    expected = mcgurk.power(people=40, effect=0.3, test="raw-rate", studies=50)
    assert expected.answer in result.stdout
    assert pd.read_csv(tmp_path / "power.csv")["power"].tolist() == [expected.power]
    assert set(pd.read_csv(tmp_path / "curves.csv")["over"]) == {"people", "stimuli", "trials"}
    assert (tmp_path / "power.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "directions"),
    [([], ["increase", "decrease"]), (["--lower"], ["decrease"]), (["--higher"], ["increase"])],
)
def test_power_seeks_an_effect_in_each_direction(flags, directions, tmp_path):
    options = ["--people", 40, "--test", "raw-rate", "--studies", 100, "--jobs", 1, "--curves", "none"]
    result = run("power", *options, *flags, "--out", tmp_path)
    assert pd.read_csv(tmp_path / "effects.csv")["direction"].tolist() == directions
    assert all(f"{direction} of" in result.stdout for direction in directions)


def test_schedule_and_recovery_from_a_saved_fit(calibration, tmp_path):
    calibration.save(path := tmp_path / "fit.json")
    options = ["--lists", 10, "--congruent-stimuli", "a=ba, AgaVga", "--out", tmp_path]
    assert "28 McGurk trials" in run("schedule", path, *options).stdout
    assert len(pd.read_csv(tmp_path / "list-01.csv")) == 48 and path.exists()
    options = ["--trials", "s3=4,s9=6", "--calibrated", "--studies", 2, "--jobs", 1]
    assert "2 stimuli, 4 to 6 trials" in run("recovery", "--source", path, *options).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["power", "--people", 4, "--effect", 0.2], "Too few people"),
        (["power", "--effect", 0.2, "--source", "nowhere.json"], "no file"),
        (["simulate", "--trials", "ten"], "whole number"),
        (["simulate", "--trials", "s1=4,s1=6"], "'s1' is given twice"),
        (["simulate", "--conditions", "visit=pre,post", "--background", "0.6"], "as in group=0.6"),
        (["simulate", "--threshold-sd", -1], "cannot have threshold_sd"),
        (["simulate", "--conditions", "visit"], "as in visit=pre,post"),
        (["simulate", "--conditions", "visit=pre,post,ear=left,right"], "Repeat the option"),
        (["simulate", "--background", "group"], "as in group=0.6"),
        (["power", "--effect", 0.2, "--term", "group:visit"], "--conditions"),
        (["schedule", "2015", "--trials", 0], "trials must be"),
    ],
)
def test_bad_requests_get_a_message_and_write_nothing(arguments, message, tmp_path):
    result = run(*arguments, "--out", tmp_path / "out")
    assert result.exit_code != 0 and message in result.stderr and not any(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize("whole_group", [True, False], ids=["as a terminal does", "to the command alone"])
def test_ctrl_c_leaves_no_workers_and_no_files(whole_group, tmp_path):
    psutil = pytest.importorskip("psutil")
    # A shell starts background jobs with Ctrl-C ignored, and they would pass that on.
    script = (
        "import signal, mcgurk.cli as c; signal.signal(signal.SIGINT, signal.default_int_handler); c.main()"
    )
    options = [
        "power",
        "--people",
        "80",
        "--effect",
        "0.2",
        "--studies",
        "100000",
        "--jobs",
        "2",
        "--out",
        "plan",
    ]
    command = [sys.executable, "-c", script, *options]
    process = subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    children, deadline = [], time.monotonic() + 90
    try:
        while sum(child.cpu_times().user > 2 for child in children) < 2:
            assert time.monotonic() < deadline and process.poll() is None
            time.sleep(0.1)
            children = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if whole_group else os.kill)(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
        alive = psutil.wait_procs(children, timeout=3)[1]
        assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    finally:
        for each in [process, *(child for child in children if child.is_running())]:
            each.kill()
    assert process.returncode == 1 and errors.strip() == "Aborted!"
    assert not any(tmp_path.iterdir())

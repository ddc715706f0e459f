"""Real processes under hardship: each ends with a plain message, and earlier results survive."""

import os
import subprocess
import sys

import pytest
from support import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")

MATRIX = "id,強い,弱い\n田中1,0.9,0.2\nRenée2,0.7,0.4\np3,1,0.5\n"
MEMORY_CAP = "resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))"


def command(*words, prelude="pass", **environment):
    code = f"import os, resource; from mcgurk.cli import main; {prelude}; main()"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment
    arguments = [sys.executable, "-c", code, *map(str, words)]
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", env=environment, timeout=300)


@pytest.fixture
def earlier(tmp_path):
    """A data file and a folder of results, which must be the same afterwards."""
    (tmp_path / "rates.csv").write_text(MATRIX, encoding="utf-8")
    assert run("fit", tmp_path / "rates.csv", "--out", tmp_path / "out").exit_code == 0

    def contents():
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*")}

    before = contents()
    yield tmp_path / "rates.csv", tmp_path / "out"
    assert contents() == before


def assert_refused(finished, message):
    assert finished.returncode == 1
    assert message in finished.stderr
    assert "Traceback" not in finished.stderr


def test_a_disk_with_no_room(earlier):
    no_room = "resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    assert_refused(command("fit", "--example", "--out", earlier[1], prelude=no_room), "Cannot write")


def test_standard_output_with_no_room(earlier):
    full = "os.dup2(os.open('/dev/full', os.O_WRONLY), 1)"
    assert_refused(command("score", earlier[0], prelude=full), "No space")


@pytest.mark.parametrize("name", ["fit", "analyze"])
def test_a_folder_that_cannot_be_written(earlier, name):
    # Permissions do not stop root, but nobody can write here.
    assert_refused(command(name, earlier[0], "--out", "/proc/results"), "Cannot write")


def test_a_calibration_that_is_cut_short(earlier):
    data, out = earlier
    data.with_name("cut.json").write_bytes((out / "fit.json").read_bytes()[:200])
    assert_refused(
        command("fit", data, "--calibration", data.with_name("cut.json"), "--out", out), "cut short"
    )


def counts(cells):
    return "participant,stimulus,fused,trials\n" + "".join(f"p{p},s{s},2,5\n" for p, s in cells)


PAST_A_LIMIT = {
    "rows": lambda: "a,b\n" + "0,1\n" * 6_000_001,
    "columns": lambda: ",".join(f"s{i}" for i in range(20_001)) + "\n" + "0," * 20_000 + "1\n",
    "cells": lambda: ",".join(f"s{i}" for i in range(19_000)) + "\n" + "0,1\n" * 100_000,
    "participants": lambda: counts((p, p % 2) for p in range(100_001)),
    "stimuli": lambda: counts((s % 2, s) for s in range(1_001)),
    "participant × stimulus cells": lambda: counts((p, p % 1000) for p in range(90_000)),
}


@pytest.mark.parametrize("what", [*PAST_A_LIMIT, "bytes"])
def test_input_past_each_limit_under_a_memory_cap(earlier, what):
    path = earlier[0].with_name("large.csv")
    if what == "bytes":
        path.touch()
        os.truncate(path, 1_000_000_001)
    else:
        path.write_text(PAST_A_LIMIT[what]())
    finished = command("fit", path, "--out", earlier[1], prelude=MEMORY_CAP)
    path.unlink()
    assert_refused(finished, what)
    assert "limit" in finished.stderr


def test_an_ascii_locale_with_no_display_or_home(earlier, tmp_path):
    hostile = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "DISPLAY": "", "HOME": "/proc"}
    finished = command("analyze", earlier[0], "--out", tmp_path / "new", "--jobs", 1, **hostile)
    assert finished.returncode == 0, finished.stderr
    assert "田中" in (tmp_path / "new" / "report.html").read_text(encoding="utf-8")
    assert "田中" in command("fit", earlier[0], **hostile).stdout

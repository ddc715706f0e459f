import io
import subprocess
import sys

import pandas as pd
import pytest
from support import run

import mcgurk

MATRIX = "s1,s2,s3\n0.9,0.5,0.1\n1,0.8,0.3\n0.4,,0\n0.7,0.6,0.5\n1,0.2,0\n"


@pytest.fixture
def matrix(tmp_path):
    (tmp_path / "rates.csv").write_text(MATRIX)
    return tmp_path / "rates.csv"


def test_help_loads_no_numerical_library():
    code = (
        "import sys; from mcgurk.cli import main\n"
        "for words in [[], *([name] for name in main.commands)]: main([*words, '--help'], standalone_mode=False)\n"
        "sys.exit(len({'numpy', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize("method", ["least-squares", "published", "hierarchical"])
def test_fit_then_predict_give_the_librarys_numbers(matrix, tmp_path, method):
    out = tmp_path / "out"
    assert run("fit", matrix, "--trials", 10, "--method", method, "--out", out).exit_code == 0
    fit = mcgurk.fit(mcgurk.read(matrix, trials=10), method)
    assert pd.read_csv(out / "participants.csv")["noise"].tolist() == pytest.approx(fit.noise)
    assert pd.read_csv(out / "stimuli.csv")["disparity"].tolist() == pytest.approx(fit.disparity)
    predicted = pd.read_csv(io.StringIO(run("predict", out / "fit.json").stdout))["predicted"]
    assert predicted.tolist() == pytest.approx(fit.predicted.ravel())


def test_calibration_from_a_fit_or_a_table(matrix, tmp_path):
    run("fit", matrix, "--out", tmp_path / "old")
    (tmp_path / "new.csv").write_text("s1,s3\n0.8,0.2\n")
    disparities = mcgurk.load(tmp_path / "old/fit.json").disparities
    typed = "My stimuli\nStimulus;Disparity\n" + "".join(f"{s};{d}\n" for s, d in disparities.items())
    (tmp_path / "typed.csv").write_text(typed.replace(".", ",").upper() + "Total;2,5\n")
    for calibration in ("old/fit.json", "old/stimuli.csv", "typed.csv"):
        run("fit", tmp_path / "new.csv", "--calibration", tmp_path / calibration, "--out", tmp_path / "new")
        assert len(mcgurk.load(tmp_path / "new/fit.json").disparities) == 3
        # Rates of 0.8 and 0.2 put the threshold halfway.
        halfway = (disparities["s1"] + disparities["s3"]) / 2
        assert mcgurk.load(tmp_path / "new/fit.json").threshold == pytest.approx([halfway], abs=1e-4)


@pytest.mark.parametrize(("rows", "message"), [("s1,high\n", "'high'"), ("s1,1\ns1,2\n", "second disparity")])
def test_a_bad_calibration_table_is_named(matrix, tmp_path, rows, message):
    (tmp_path / "table.csv").write_text("stimulus,disparity\n" + rows)
    result = run("fit", matrix, "--calibration", tmp_path / "table.csv", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "table.csv" in result.stderr
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_calibration_is_not_overwritten_by_the_fit_that_uses_it(matrix, tmp_path):
    run("fit", matrix, "--out", tmp_path / "out")
    before = (tmp_path / "out/fit.json").read_bytes()
    result = run("fit", matrix, "--calibration", tmp_path / "out/fit.json", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert (tmp_path / "out/fit.json").read_bytes() == before

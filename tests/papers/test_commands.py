import pandas as pd
import pytest
from support import run

import mcgurk
from mcgurk.support.csv_text import csv_bytes


def counts_file(folder, stimuli=5):
    data = mcgurk.simulate(people=8, stimuli=stimuli).data
    table = data.counts.drop(columns="rate").replace({"s1": "=1+1"})
    (folder / "counts.csv").write_bytes(csv_bytes(table, simulated=True))
    return folder / "counts.csv"


def test_validate_prints_and_writes_the_librarys_numbers(tmp_path):
    path, out, other = counts_file(tmp_path), tmp_path / "out", tmp_path / "other.json"
    mcgurk.fit(mcgurk.simulate(people=12, stimuli=5, seed=1).data, "least-squares").save(other)
    result = run("validate", path, "--runs", 2, "--jobs", 1, "--seed", 3, "--against", other, "--out", out)
    assert result.exit_code == 0, result.stderr
    for title in ("Fit error", "Rank consistency", "leave-one-out", "Reduced models", "Agreement", "Linked"):
        assert title in result.stdout
    assert "errors of means cancel" in result.stderr and "errors of means cancel" not in result.stdout
    written = pd.read_csv(out / "random-cell-predictions.csv")
    expected = mcgurk.cross_validate(mcgurk.read(path), runs=2, seed=3).predictions
    assert list(written["predicted"]) == pytest.approx(list(expected["predicted"]))
    assert set(written["simulated"]) == {"yes"} and set(written["estimator"]) == {"least-squares"}
    assert "'=1+1" in set(pd.read_csv(out / "fit-error-stimuli.csv")["stimulus"])


def test_validate_runs_only_the_chosen_scheme(tmp_path):
    result = run("validate", counts_file(tmp_path), "--scheme", "random-cell", "--runs", 1, "--jobs", 1)
    assert "Scheme: random-cell" in result.stdout and "leave-one-out" not in result.stdout


def test_validate_leaves_out_what_the_data_cannot_support(tmp_path):
    result = run("validate", counts_file(tmp_path, stimuli=2), "--jobs", 1)
    assert result.exit_code == 0 and "Fit error" in result.stdout
    assert "Left out (random-cell): No cell can be held out" in result.stderr


def test_regress_on_chosen_covariates(tmp_path):
    result = run("regress", "--example", "--covariates", "Age, voiced", "--out", tmp_path)
    assert "voiced: yes vs no" in result.stdout and "exploratory" in result.stderr
    assert set(pd.read_csv(tmp_path / "stepwise-tests.csv")["variable"]) == {"age", "voiced"}


def test_regress_without_variables_names_the_remedy(tmp_path):
    result = run("regress", counts_file(tmp_path))
    assert result.exit_code == 1 and "--covariates" in result.stderr

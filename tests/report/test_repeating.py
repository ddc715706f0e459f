"""The command that repeats a run, as shells read it."""

import shlex
from types import SimpleNamespace

import pytest
from support import run

from mcgurk.support import shell
from mcgurk.support.remedies import as_flag
from mcgurk.workflow.repeating import command_line


@pytest.mark.parametrize("system", ["nt", "posix"])
def test_one_line_suits_every_shell(monkeypatch, system):
    monkeypatch.setattr(shell, "os", SimpleNamespace(name=system))
    files = ["data(1).csv", "R&D.csv", "a,b.csv", "-x.csv"]
    assert command_line(files, {"missing": "", "where": "block!=1,2"}) == (
        'mcgurk analyze "data(1).csv" "R&D.csv" "a,b.csv" ./-x.csv --where "block!=1,2" --missing= '
        "--seed 0 --out results"
    )


def test_a_remedy_suits_every_shell():
    assert as_flag("where", "block!=a b") == '--where "block!=a b"'


def test_a_dollar_is_never_expanded(monkeypatch):
    monkeypatch.setattr(shell, "os", SimpleNamespace(name="nt"))
    assert "'Jo''s $1.csv'" in command_line(["Jo's $1.csv"], {})
    monkeypatch.setattr(shell, "os", SimpleNamespace(name="posix"))
    assert shlex.split(command_line(["Jo's $1.csv"], {}))[2] == "Jo's $1.csv"


def test_a_comma_in_the_name_of_a_variable_is_protected():
    line = command_line(["a.csv"], {"variables": ["Age, years"]}, covariates=["Age, years", "iq"])
    assert r'--variables "Age\, years" --covariates "Age\, years,iq"' in line


def test_a_protected_comma_reaches_its_column(tmp_path, monkeypatch):
    rows = "".join(f"p{i},{20 + i},s{j},{(3 * i + j) % 11},10\n" for i in range(8) for j in range(3))
    (tmp_path / "a.csv").write_text(f'id,"Age, years",stimulus,fused,trials\n{rows}')
    monkeypatch.chdir(tmp_path)
    line = command_line(["a.csv"], {"variables": ["Age, years"]}, covariates=["Age, years"])
    assert "Age, years" in run("regress", *shlex.split(line)[2:]).stdout

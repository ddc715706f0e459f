import inspect
import json
import os
import shlex
import subprocess
import sys

import click
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from support import run

from mcgurk import DataError
from mcgurk.cli.reading import reading_options
from mcgurk.cli.score import score
from mcgurk.planning.example import example_data
from mcgurk.reading.files.loading import input_paths
from mcgurk.reading.options import DECLARED, DEFAULTS, Options, command_words
from mcgurk.reading.reader import read
from mcgurk.support.csv_text import csv_bytes


def test_the_example_is_shaped_like_the_2024_study():
    data = example_data()
    assert (data.rates.shape, data.simulated, len(data.audit.excluded)) == ((80, 15), True, 5)
    assert list(data.participants) == ["participant", "group", "age", "gender", "english"]
    assert {"だ", "ダダ", "bada"} <= set(data.audit.answers.answer)
    assert data.counts.equals(example_data().counts)


def test_the_example_files_and_the_scores_read_back(tmp_path, write):
    told = run("example", "--out", tmp_path / "raw").stderr
    scored = run("score", *shlex.split(told.splitlines()[-1])[2:-2])
    assert scored.stdout == run("score", "--example").stdout
    assert "5 of 85 people are excluded" in scored.stderr
    again = read(write(scored.stdout), variables="group")
    assert again.simulated
    assert again.counts.equals(example_data().counts)


@given(st.lists(st.text("=+-@'\"<b>$_,; \n1", min_size=1, max_size=5), min_size=1, max_size=3))
def test_any_ids_read_back(write, names):
    rows = [(f"{name}x", f"{name}y", answer) for name in names for answer in ("da", "babada")]
    data = read(pd.DataFrame(rows, columns=["id", "stimulus", "response"]), fusion="da")
    pd.testing.assert_frame_equal(read(write(csv_bytes(data.counts))).counts, data.counts)


def test_formulas_and_markup_stay_text(write):
    path = write("id,stimulus,fused\n=1+1,$a_b$,1\n<b>x</b>,$a_b$,0\n")
    assert "\n'=1+1,$a_b$," in run("score", path).stdout
    assert "<b>x" not in read(path)._repr_html_()


def test_the_audit_is_printed_or_written(write, tmp_path):
    path = write("id,stimulus,response\n1,AbaVga,da\n1,AbaVga,=2\n", "counts.csv")
    assert "How each column was understood" in run("score", path, "--audit").stdout
    assert run("score", path, "--out", tmp_path / "out").exit_code == 0
    assert "'=2" in (tmp_path / "out" / "audit-answers.csv").read_text()
    assert run("score", path, "--out", tmp_path).exit_code == 1
    assert path.read_text().startswith("id,")


def test_bad_input_prints_no_table(write):
    result = run("score", write("a,b\n0.1,7\n"))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "data.csv, row 2" in result.stderr
    assert run("score").exit_code == run("score", "x.csv", "--example").exit_code == 2


@pytest.mark.parametrize(
    "options",
    [
        {"where": {"site": ["a,b"]}, "answers": {"=": "da", 2: "ba"}, "missing": "", "all_pairs": True},
        {"fusion": ["="], "min_accuracy": 80, "variables": ["site"], "condition": "site"},
    ],
)
def test_words_repeat_a_reading(write, options):
    path = write('id,stimulus,response,site\n1,AbaVga,=,"a,b"\n1,AbaVga,2,"a,b"\n2,AbaVga,2,c\n')
    data = read(path, **options)
    words = command_words(json.loads(json.dumps(data.reading_options)))
    sources = []
    command = click.command()(reading_options(lambda source: sources.append(source)))
    CliRunner().invoke(command, [str(path), *words], catch_exceptions=False)
    assert sources[0].read().counts.equals(data.counts)
    assert sources[0].paths == [path]


def test_read_and_the_commands_have_the_declared_options():
    _, *keywords = inspect.signature(read).parameters.values()
    assert [(keyword.name, keyword.default) for keyword in keywords] == list(DEFAULTS.items())
    flags = {parameter.name: parameter for parameter in score.params}
    assert {name: flags[name].help for name in DECLARED} == {
        name: each.help for name, each in DECLARED.items()
    }
    sources = []
    CliRunner().invoke(click.command()(reading_options(lambda source: sources.append(source))), ["x.csv"])
    assert Options.of(**sources[0].options) == Options()


def test_a_remedy_is_a_keyword_or_a_flag(write):
    path = write("id,stimulus,response\n1,AgaVba,bga\n")
    with pytest.raises(DataError, match="use all_pairs=True or rule='non-auditory'"):
        read(path)
    assert "use --all-pairs or --rule non-auditory" in run("score", path).stderr


def test_a_typed_word_is_no_pattern_and_a_tilde_is_home(tmp_path):
    """In a process of its own, since only there does click take the words from the system."""
    (tmp_path / "a[1].csv").write_text("id,stimulus,response\nmeant,AbaVga,da\nmeant,AbaVga,*\n")
    (tmp_path / "a1.csv").write_text("id,stimulus,response\nother,AbaVga,da\n")
    command = [sys.executable, "-m", "mcgurk", "score", "a[1].csv", "--missing", "*", "--out", "~/out"]
    home = dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path))
    subprocess.run(command, cwd=tmp_path, env=os.environ | home, capture_output=True, check=True)
    counts = pd.read_csv(tmp_path / "out" / "counts.csv")
    assert counts[["participant", "fused", "trials"]].to_numpy().tolist() == [["meant", 1, 1]]


@pytest.mark.parametrize("pattern", ["site[1]/*/*.csv", "site[1]/?/answers.csv", "site[1]/*"])
def test_a_pattern_finds_data_in_one_order_on_every_system(tmp_path, pattern):
    for name in "aB":
        (folder := tmp_path / "site[1]" / name).mkdir(parents=True)
        (folder / "answers.csv").write_text(f"id,stimulus,response\n{name},AbaVga,da\n")
        (folder / "~$answers.csv").write_bytes(b"\x05Excel\0")
    found = input_paths(tmp_path / pattern, Options.of())
    assert found == [tmp_path / "site[1]" / name / "answers.csv" for name in "Ba"]

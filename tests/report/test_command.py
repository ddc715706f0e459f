import html
import re
import shlex

import pandas as pd
import pytest
from designs import crossed_table
from support import REAL_DATA, needs_real_data, run

import mcgurk
from mcgurk.workflow.repeating import command_line


def analysed(tmp_path, *arguments):
    outcome = run("analyze", *arguments, "--out", tmp_path / "out", "--jobs", 1)
    assert outcome.exit_code == 0, outcome.stderr
    return outcome, (tmp_path / "out/report.html").read_text(encoding="utf-8")


def words(page, start="<main>", end="</main>"):
    return html.unescape(re.sub("<[^>]*>", "", page.split(start)[1].split(end)[0]))


def test_the_command_in_the_report_repeats_the_run(tmp_path, monkeypatch, quick):
    private = tmp_path / "private-folder"
    private.mkdir()
    truth = mcgurk.simulate(people=8, stimuli=4)
    truth.data.counts.drop(columns="rate").to_csv(private / "my counts.csv", index=False)
    truth.stimuli.to_csv(private / "scale.csv", index=False)
    truth.data.participants.assign(age=[20, 31, 25, 60, 44, 19, 38, 52], arm=list("abababab")).to_csv(
        private / "people.csv", index=False
    )
    options = ["--participants", private / "people.csv", "--calibration", private / "scale.csv"]
    outcome, page = analysed(
        tmp_path,
        private / "my counts.csv",
        *options,
        "--covariates",
        "age",
        "--by",
        "arm",
        "--reference",
        "b",
        "--seed",
        4,
    )
    assert "The illusion was reported" in outcome.stdout
    assert "Adjusted for 'age'" in outcome.stdout
    assert "Caution" not in outcome.stdout
    for path in (tmp_path / "out").rglob("*.*"):
        assert b"private-folder" not in path.read_bytes()

    monkeypatch.chdir(private)
    assert run(*shlex.split(words(page, "<pre>", "</pre>"))[1:], "--jobs", 1).exit_code == 0
    assert (private / "results/report.html").read_text(encoding="utf-8") == page


def test_a_folder_of_inputs_is_not_named(tmp_path):
    assert command_line([tmp_path], {"rule": "neither"}) == (
        "mcgurk analyze DATA_FOLDER --rule neither --seed 0 --out results"
    )


def test_bad_input_writes_nothing(tmp_path):
    (tmp_path / "bad.csv").write_text("participant,stimulus,fused,trials\na,s,11,10\n")
    for arguments, cause in [
        ([tmp_path / "bad.csv"], "11"),
        (["--example", "--covariates", "height"], "height"),
    ]:
        outcome = run("analyze", *arguments, "--out", tmp_path / "out", "--jobs", 1)
        assert outcome.exit_code == 1
        assert cause in outcome.stderr
        assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(report, tmp_path):
    report.save(tmp_path)
    outcome = run("analyze", tmp_path / "tables/counts.csv", "--out", tmp_path, "--jobs", 1)
    assert outcome.exit_code == 1
    assert "tables/counts.csv" in outcome.stderr


def test_the_example_is_audited(tmp_path, quick):
    _, page = analysed(
        tmp_path, "--example", "--where", "participant=" + ",".join(f"p{i}" for i in range(41, 53))
    )
    assert "2 of 12 participants were excluded" in words(page, 'id="findings"', "</section>")
    assert re.findall(r"<tr><td>(\w+)", page.split('id="table-excluded"')[1].split("</table>")[0]) == [
        "p47",
        "p52",
    ]
    assert "mcgurk analyze --example --where" in page
    assert "figures/answers.pdf" in page


GAU = [REAL_DATA / "gau-2016/trials.csv", "--rule", "expected-fusion"]


@needs_real_data
def test_gau_is_reported_with_its_cautions(tmp_path, undrawn):
    outcome, page = analysed(tmp_path, *GAU, "--where", "trial_type=2")
    papers = (tmp_path / "out/papers.html").read_text(encoding="utf-8")
    top = words(page, 'id="cautions"', "</aside>")
    assert "not reliably different from each person's mean" in outcome.stdout
    assert "reliably better than each" not in outcome.stdout
    assert "Least squares" in words(papers, 'id="cautions"', "</aside>")
    assert "Least squares" not in top
    assert "barely differ" in top
    assert "barely differ" in outcome.stderr


@needs_real_data
def test_gau_unfiltered_warns_of_its_exclusions(tmp_path, quick):
    _, page = analysed(tmp_path, *GAU)
    assert "7 of 16 participants were excluded" in words(page, 'id="cautions"', "</aside>")


@needs_real_data
def test_lindborg_is_reported(tmp_path, quick):
    _, page = analysed(
        tmp_path, REAL_DATA / "lindborg-2021/counts.csv", "--fused", "n_D", "--trials", "n_trials"
    )
    assert "16 participants, 10 stimuli, 4,000 trials" in page


def test_compare_takes_several_groups_conditions_and_references(tmp_path):
    crossed_table(visit=["pre", "post"], face=["clear", "blurred"]).to_csv(
        tmp_path / "counts.csv", index=False
    )
    options = "--by group --by wave --condition visit --condition face --reference wave=3 --reference post"
    outcome = run("compare", tmp_path / "counts.csv", *options.split(), "--out", tmp_path / "out")
    assert outcome.exit_code == 0, outcome.stderr
    assert "The data tell only fused from not fused" in outcome.stderr
    effects = pd.read_csv(tmp_path / "out/comparison-effects.csv").groupby("term")["reference"].first()
    assert effects["group:wave:visit:face"] == "control:3:post:clear"
    assert isinstance(mcgurk.load(tmp_path / "out/comparison-fit.json"), mcgurk.GroupFit)
    assert {"groups-effects.csv", "conditions-effects.csv"} <= {
        path.name for path in (tmp_path / "out").iterdir()
    }
    assert "--by group --by wave --reference wave=3 --reference post" in command_line(
        [], {}, by=["group", "wave"], reference=["wave=3", "post"]
    )


def test_compare_takes_covariates_alone_and_refuses_nothing_at_all():
    assert "with 'age'" in run("compare", "--example", "--covariates", "age").stdout
    assert run("compare", "--example").exit_code == 2


DESIGNS = REAL_DATA.parent / "cases" / "designs"


@needs_real_data
@pytest.mark.parametrize(
    ("command", "said"),
    [
        (
            "compare fusion-doubles.csv --condition c",
            r"Fusion was higher .* 27.3% against 13.5% .* t\(39\) = 4.42",
        ),
        (
            "compare only-noise-changes.csv --condition c",
            "noise was higher .* threshold did not differ reliably",
        ),
        ("compare only-lapses-differ.csv --by group", "noise did not differ reliably"),
        ("compare one-stimulus.csv --by group", r"32.2% against 75.6% .* t\(47.6\) = −5.00"),
        (
            "compare asynchrony.csv --by group --condition soa",
            "effect of 'soa' on fusion depended on 'group'",
        ),
        (
            "compare a-file-for-each-level.csv --stimuli a-file-for-each-level-stimuli.csv --condition noise",
            "56.9% against 14.6%",
        ),
        ("compare dropouts.csv --condition session --reference pre", "did not differ .* 64.5% against 64.6%"),
        ("regress one-older-person.csv --covariates age,gender", r"Without them, .*\(0.1[56]\d a unit"),
        ("regress one-person-category.csv --covariates age,gender", "'male' than for 'female' .* p < 0.001"),
        (
            "regress missing-code.csv --participants missing-code-people.csv --covariates age --missing 9999",
            r"rose with 'age' \(0.03\d a unit.*p < 0.001[\s\S]*58 participants",
        ),
    ],
)
def test_each_design_gives_its_right_result(monkeypatch, command, said):
    monkeypatch.chdir(DESIGNS)
    outcome = run(*command.split())
    assert outcome.exit_code == 0, outcome.stderr
    assert re.search(said, outcome.stdout)

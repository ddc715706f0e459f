import html
import re
import shlex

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
    assert "adjusted for 'age'" in outcome.stdout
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
    verdict, top = (
        "Least squares predicts worse than each person's mean",
        words(page, 'id="cautions"', "</aside>"),
    )
    assert verdict in outcome.stdout
    assert verdict in words(page, 'class="findings"', "</ul>")
    assert verdict in words(page, 'id="least-squares-notes"', "</aside>")
    assert verdict not in top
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

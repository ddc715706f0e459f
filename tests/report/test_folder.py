import dataclasses
import html
import io
import zipfile

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mcgurk
from mcgurk.plot.drawing import Chart, render
from mcgurk.report import page, workbook
from mcgurk.report.parts import Curves, Page, Section, Table
from mcgurk.report.sections import report_page
from mcgurk.workflow import analysing

AUTISM = [[0.56, 0.38], [0.88, 0.28]]


def sheet(content, name):
    return pd.read_excel(io.BytesIO(content), name, engine="calamine", dtype=object, na_filter=False)


def test_the_folder_holds_exactly_the_results_files(report, folder):
    saved = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*") if path.name[0] != "."}
    assert {name: path.read_bytes() for name, path in saved.items()} == dict(report.files)
    assert {"report.html", "results.xlsx", "least-squares/participants.csv", "tables/counts.csv"} <= set(
        saved
    )
    for name in ("model", "means", "map", "held-out", "estimates", "reduced", "noise", "predictors"):
        assert report.files[f"figures/{name}.pdf"].startswith(b"%PDF")
        assert Image.open(saved[f"figures/{name}.png"]).width > 800
    assert mcgurk.load(folder / "least-squares/fit.json").noise == pytest.approx(report.fit.noise)
    assert mcgurk.load(folder / "hierarchical/fit.json").noise == pytest.approx(report.hierarchical.noise)
    assert mcgurk.load(folder / "comparison/fit.json").participants.equals(report.comparison.fit.participants)


def test_pdfs_embed_truetype_unless_they_need_another_script(report):
    for name in ("held-out", "reduced", "noise", "estimates"):
        assert b"/FontFile2" in report.files[f"figures/{name}.pdf"]
        assert b"/Type3" not in report.files[f"figures/{name}.pdf"]
    assert not any(b"CJK" in pdf and b"/FontFile2" in pdf for pdf in report.files.values())


def test_every_table_of_every_analysis_is_exported_as_its_own_command_would(report):
    prefixes = {
        "descriptives": report.descriptives,
        "fit-error": report.fit_error,
        "consistency": report.consistency,
        "noise": report.noise_correlates,
        "random-cell": report.random_cell,
        "leave-one-out": report.leave_one_out,
        "reduced": report.reduced_models,
        "stepwise": report.stepwise,
        "comparison": report.comparison,
        "groups": report.groups,
        "covariates": report.covariates,
        "reliability": report.reliability,
        "checks": report.checks,
        "hierarchical-random-cell": report.hierarchical_random_cell,
    }
    for prefix, result in prefixes.items():
        for name, content in result.files(prefix).items():
            assert name.endswith((".txt", ".json")) or report.files[f"tables/{name}"] == content
    other = pd.read_csv(io.BytesIO(report.files["tables/groups-other-tests.csv"]))
    assert other["estimator"].tolist() == ["observed rates", "least-squares", "least-squares"]


def test_simulated_data_is_labelled_everywhere(report):
    for name, content in report.files.items():
        if name.endswith(".csv"):
            assert set(pd.read_csv(io.BytesIO(content))["simulated"]) == {"yes"}, name
    assert set(sheet(report.files["results.xlsx"], "scores")["simulated"]) == {"yes"}
    assert b"These data are simulated" in report.files["report.html"]
    assert str(report).startswith("Simulated data")


def test_unnamed_columns_and_local_folders_stay_out(report, folder):
    archives = [
        zipfile.ZipFile(io.BytesIO(report.files[name])) for name in ("results.xlsx", "manuscript.docx")
    ]
    for content in [
        *report.files.values(),
        *(each.read(name) for each in archives for name in each.namelist()),
    ]:
        assert b"Secret" not in content
        assert folder.parent.parent.name.encode() not in content


def test_the_workbook_keeps_text_as_text_and_hides_unmeasured_values(report):
    content, fit = report.files["results.xlsx"], report.fit
    people = sheet(content, "least-squares-participants")
    assert tuple(people["participant"]) == fit.data.participant_ids
    assert tuple(sheet(content, "stimuli")["stimulus"]) == fit.data.stimulus_ids
    assert set(people["noise"][~fit.noise_measured]) == {"not measured"}
    assert people["noise"][fit.noise_measured].tolist() == pytest.approx(fit.noise[fit.noise_measured])
    book = zipfile.ZipFile(io.BytesIO(content))
    assert not any(tag in book.read(name) for name in book.namelist() for tag in (b"<f>", b"<hyperlink"))


def test_what_is_too_long_for_the_page_or_the_workbook_says_so(report, monkeypatch):
    table = Table(
        "long",
        "A long table.",
        pd.DataFrame({"value": [1.5, np.inf, np.nan, 4, 5, 6]}),
        file="tables/long.csv",
    )
    assert sheet(workbook.workbook([table], [], simulated=False), "long")["value"][:3].tolist() == [
        1.5,
        "inf",
        "",
    ]
    monkeypatch.setattr(workbook, "MOST_ROWS", 5)
    monkeypatch.setattr(page, "MOST_ROWS", 5)
    about = sheet(workbook.workbook([table], [("a", "b")], simulated=False), "about")
    assert "see tables/long.csv" in about["b"].iloc[-1]
    text = page.html_of(
        Page("Title", "", {}, [Section("key", "Title", [table, Curves(report.scores)])]), report.data, {}
    ).decode()
    assert "The first 5 of 6 rows" in text
    assert "the first of 12" in text
    assert text.count("<svg") == 5


def test_the_result_prints_its_findings_and_cannot_be_changed(report):
    mean = report.data.rates.mean()
    assert f"The illusion was reported on {mean:.1%} of trials" in str(report)
    assert all(sentence in str(report) for sentence in (*report.findings, *report.notes))
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.seed = 1
    with pytest.raises(TypeError):
        report.files["report.html"] = b""


def test_workers_and_matplotlib_settings_change_no_byte(report, awkward, few_runs):
    tasks = set()
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "text.usetex": True}):
        assert (
            mcgurk.analyze(awkward, by="$g$", jobs=2, progress=lambda task, *_: tasks.add(task)).files
            == report.files
        )
        assert render(report_page(report).parts(Chart)[-1]).pdf in report.files.values()
        assert matplotlib.rcParams["font.size"] == 30
    assert "Figures" in tasks


def test_what_the_data_cannot_support_is_left_out_with_its_reason(undrawn):
    data = mcgurk.Dataset.from_matrix(AUTISM)
    report = mcgurk.analyze(data)
    text = html.unescape(
        (report.files["report.html"] + report.files["papers.html"].split(b"</style>")[1]).decode()
    )
    assert report.random_cell is None
    assert "figures/held-out.png" not in report.files
    assert "at least 3 stimuli" in report.left_out["Holding out random cells"]
    assert "Noise and variability. Correlating noise with behaviour takes at least 4" in text
    assert "nothing here shows that the model predicts" in text
    assert "simulated" not in text.split("</style>")[1].casefold()


def test_one_person_is_scored_on_a_calibration(undrawn):
    # Participant 18 of the 2024 paper.
    data = mcgurk.Dataset.from_matrix([[0.9, 0.6, 0, 0]], 10)
    report = mcgurk.analyze(data, calibration={"1": 0.277, "2": 0.333, "3": 0.75, "4": 1.49})
    assert "threshold is 0.347 and their noise is 0.054" in str(report)


def test_an_unusable_folder_is_refused_before_any_fitting(report, awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(analysing, "fit", lambda *_, **__: pytest.fail("the work began"))
    report.save(tmp_path / "edited")
    theirs = ["file", "foreign/report.html", "blocked/figures", "edited/tables/counts.csv"]
    for name in theirs:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    for out in ("file", "file/inside", "foreign", "blocked", "edited"):
        with pytest.raises(mcgurk.OutputError):
            mcgurk.analyze(awkward, out=tmp_path / out)
    assert {(tmp_path / name).read_text() for name in theirs} == {"mine"}

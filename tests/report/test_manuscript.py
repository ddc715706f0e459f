"""The manuscript's methods, its effect sizes, and the user's labels."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from clinic import clinical_study, clinical_trials
from designs import crossed, crossed_table
from matplotlib.text import Text
from reading_reports import manuscript, manuscript_rows, text_of, under
from scipy.stats import ttest_ind
from support import run

import mcgurk
from mcgurk.plot.drawing import Chart
from mcgurk.report.sections import report_page

pytestmark = pytest.mark.usefixtures("quick")


def test_means_sds_and_effect_sizes_are_the_textbook_ones():
    table = crossed_table(visit=["pre", "post"]).assign(rate=lambda rows: rows["fused"] / rows["trials"])
    tables = mcgurk.analyze(crossed(visit=["pre", "post"]), by="group").publication
    means = tables.means.set_index(["group", "visit"])
    sizes = tables.contrasts.query("parameter == 'fusion' and within == ''").set_index("term")["effect_size"]
    for factor, level, reference in [("group", "patient", "control"), ("visit", "post", "pre")]:
        rates = table.groupby([factor, "participant"])["rate"].mean()
        first, second = rates[level], rates[reference]
        row = means.loc[(level, "") if factor == "group" else ("", level)]
        assert row[["people", "fusion", "fusion_sd"]].tolist() == pytest.approx(
            [len(first), first.mean(), first.std()]
        )
        assert sizes[factor] == pytest.approx(
            (first.mean() - second.mean()) / np.sqrt((first.var() + second.var()) / 2)
        )


def test_eta_squared_is_that_of_welchs_test():
    data = crossed([0.7]).with_variables(["group"])
    rates, groups = data.rates[:, 0], data.participants["group"]
    welch = ttest_ind(rates[groups == "control"], rates[groups == "patient"], equal_var=False)
    overall = mcgurk.analyze(data, by="group").publication.overall
    assert overall["partial_eta_squared"][0] == pytest.approx(
        welch.statistic**2 / (welch.statistic**2 + welch.df)
    )


def test_the_methods_give_every_choice_that_moved_a_number():
    trials = clinical_trials().assign(block="main")
    fitted = trials.index[(trials["auditory"] == "ba") & (trials["visual"] == "ga")]
    trials.loc[fitted[:7], "response"] = "j"
    trials.loc[fitted[7:10], "response"] = ""
    trials.loc[fitted[10:12], "response"] = "too soft"
    trials.loc[fitted[12:16], "response"] = "bada"
    trials.loc[fitted[16:20], "block"] = "extra"
    report = mcgurk.analyze(mcgurk.read(trials, answers={"j": "fusion"}, where="block!=extra"), by="group")
    method = under(report, "Method")
    for choice in [
        "Trials in which block was “extra” were left out",
        "3 trials with no response",
        "2 trials whose response was not an attempt",
        "an equal share of the trial (4 responses)",
        "we classified “j” as “fusion” (7 responses in all)",
        "below 90% (0 of 12 in the control group and 7 of 12 in the patient group)",
        "repeated the comparison with nobody excluded",
        "was corrected for mishearing",
    ]:
        assert choice in method
        assert choice in text_of(report, "methods")
    assert "reclassified: 'j' as fusion" in report.data.audit.summary
    assert "With nobody excluded" in under(report, "Results")


def test_the_methods_tell_no_exclusion_from_none_that_could_be_made():
    assert "No participant was excluded" in under(mcgurk.analyze(clinical_study(min_accuracy=0)), "Method")
    method = under(mcgurk.analyze(crossed()), "Method")
    assert "No exclusion for accuracy could be made" in method
    assert "No correction for mishearing could be made" in method


def test_labels_reach_the_figures_and_the_manuscript_and_change_no_table():
    data = crossed(visit=["pre", "post"])
    labels = {"group": "hearing status", "patient": "implant", "visit:pre": "$first$\x07", "s0": "Talker 1"}
    plain, report = (mcgurk.analyze(data, by="group", labels=each) for each in (None, labels))
    results = under(report, "Results")
    assert "The Hearing status × Visit interaction" in results
    assert "in the implant group (M = 42.4%" in results
    assert "patient" not in results + str(manuscript_rows(report))
    assert "Talker 1" in [row[0] for row in manuscript_rows(report)]
    design, *_ = report_page(report).parts(Chart)
    assert {"hearing status", "implant"} <= {text.get_text() for text in design.draw().findobj(Text)}
    assert all(
        content == plain.files[name] for name, content in report.files.items() if name.endswith(".csv")
    )


@pytest.mark.parametrize(
    ("label", "cause"), [("grup=Status", "'grup' is not a variable"), ("group", "NAME=LABEL")]
)
def test_a_wrong_label_is_refused(tmp_path, label, cause):
    outcome = run(
        "analyze", "--example", "--by", "group", "--label", label, "--out", tmp_path / "out", "--jobs", 1
    )
    assert outcome.exit_code
    assert cause in outcome.stderr
    assert not (tmp_path / "out").exists()


def test_the_file_is_labelled_simulated_has_its_figures_and_keeps_ids_as_text(report):
    document = manuscript(report)
    assert "Simulated data" in document.sections[0].header.paragraphs[0].text
    assert [row[0] for row in manuscript_rows(report)[1:7]] == list(report.data.stimulus_ids)
    archive = zipfile.ZipFile(io.BytesIO(report.files["manuscript.docx"]))
    pictures = {archive.read(name) for name in archive.namelist() if name.startswith("word/media/")}
    assert pictures == {report.files[f"figures/{name}.png"] for name in ("design", "groups")}
    italics = {run.text for paragraph in document.paragraphs for run in paragraph.runs if run.italic}
    assert {"M", "SD", "t", "p", "d"} <= italics
    assert pd.Series([paragraph.text for paragraph in document.paragraphs]).eq("Table 1").sum() == 1

"""All four answers, hearing and lipreading, exclusions by group, and the name of what was counted."""

import io
import re

import pandas as pd
import pytest
from clinic import clinical_study, clinical_trials
from matplotlib.text import Text
from reading_reports import text_of, under
from support import REAL_DATA, needs_real_data, run

import mcgurk
from mcgurk.plot.drawing import Chart, house_style
from mcgurk.plot.style import BLUE, ORANGE
from mcgurk.report.papers_page import papers_page
from mcgurk.report.sections import report_page
from mcgurk.report.wide_rules import reworded

pytestmark = pytest.mark.usefixtures("quick")
LOSSES = "0 of 12 in group 'control' and 7 of 12 in group 'patient'"
SAYS_FUSION = re.compile(r".{0,40}\b(?:fus(?:ion|e)|illusion).{0,40}", re.IGNORECASE)


def table(report, name):
    return pd.read_csv(io.BytesIO(report.files[f"tables/{name}.csv"]))


@pytest.mark.parametrize(("rule", "column"), [("fusion", "fusion"), ("non-auditory", "d_t_or_th")])
def test_the_four_shares_are_those_of_the_trials(rule, column):
    report = mcgurk.analyze(clinical_study(rule=rule, min_accuracy=0), by="group")
    trials = clinical_trials().query("auditory == 'ba' and visual == 'ga'")
    for name, key in [("answers-means", "group"), ("answers-participants", "participant")]:
        shares = table(report, name).set_index(key)[["auditory", column, "visual", "other"]]
        expected = pd.crosstab(trials[key], trials["response"], normalize="index")[["ba", "da", "ga", "ma"]]
        assert shares.to_numpy() == pytest.approx(expected.loc[shares.index].to_numpy())
        assert len(shares) == len(expected)
    assert "figures/design-answers.pdf" in report.files


def test_a_clinical_study_is_told_by_group_and_each_caution_once():
    report = mcgurk.analyze(clinical_study(), by="group")
    codes = [note.code for note in report.notes]
    assert codes.count("group_mishears") == codes.count("exclusions_lopsided") == 1
    assert not {"sounds_misheard", "many_excluded"} & set(codes)
    assert any(sentence.startswith("With everyone kept, fusion") for sentence in report.findings)
    for key in ("findings", "audit"):
        assert LOSSES in text_of(report, key)
    assert "100.0% for group 'control' and 70.0% for group 'patient'" in " ".join(report.findings)
    assert table(report, "senses-means")["accuracy"].tolist() == pytest.approx([1, 0.5, 0.7, 0.8])
    sheets = pd.ExcelFile(io.BytesIO(report.files["results.xlsx"]), engine="calamine").sheet_names
    assert {"senses-means", "senses-confusions"} <= set(sheets)
    assert "was corrected for mishearing" in text_of(report, "methods")


def test_a_group_has_one_colour_in_every_figure():
    charts = report_page(mcgurk.analyze(clinical_study(), by="group", reference="patient")).parts(Chart)
    drawn = {chart.name: chart.draw().axes[0] for chart in charts if chart.name in ("design", "senses")}
    dots = [[line.get_color() for line in ax.lines if line.get_marker() == "."] for ax in drawn.values()]
    assert dots[0] == dots[1] == [ORANGE, BLUE]


def test_the_methods_say_when_mishearing_was_ignored():
    report = mcgurk.analyze(clinical_study(ignore_mishearing=True), by="group")
    methods = text_of(report, "methods")
    assert "No result was corrected for mishearing" in methods
    assert "(1 − m)" not in methods
    assert "overdispersion, lapse rate and share of participants who respond at chance" in methods
    assert ("The SD of T was pooled" in methods) == report.comparison.fit.shares_spread


def test_senses_need_no_groups_and_are_absent_without_their_trials():
    report = mcgurk.analyze(clinical_study(min_accuracy=0))
    assert [note.code for note in report.notes].count("group_mishears") == 1
    assert "over all sounds was 85.0%." in " ".join(report.findings)
    (chart,) = [each for each in report_page(report).parts(Chart) if each.name == "senses"]
    assert [ax.lines[-1].get_xdata()[0] for ax in chart.draw().axes] == pytest.approx([0.85, 0.15, 0.65])
    plain = mcgurk.analyze(mcgurk.read(clinical_trials().query("auditory != '' and visual != ''")))
    assert plain.senses is None
    assert "lipreading" not in text_of(plain)


@pytest.mark.parametrize(("rule", "name"), [("non-auditory", "non-auditory"), ("neither", "neither-sense")])
def test_a_wide_rule_never_says_fusion(rule, name):
    report = mcgurk.analyze(clinical_study(rule=rule), by="group")
    assert f"A {name} answer is anything but" in text_of(report)
    texts = [text_of(report), text_of(report, name="papers.html"), under(report, "Results"), str(report)]
    assert SAYS_FUSION.findall("\n".join(texts)) == []
    with house_style():
        figures = [chart.draw() for page in (report_page, papers_page) for chart in page(report).parts(Chart)]
    labels = "\n".join(text.get_text() for figure in figures for text in figure.findobj(Text))
    assert f"{name.capitalize()} (%)" in labels
    assert SAYS_FUSION.findall(labels) == []


def test_rewording_leaves_the_users_words():
    sentence = "Each person's fusion was higher for fusion type 'fusion' than for 'never fused' (--fusion)."
    assert reworded(sentence, "neither", ["fusion type"]) == sentence.replace(
        "s fusion", "s neither-sense rate"
    )
    assert reworded(sentence, "expected-fusion") == sentence


def test_the_commands_write_the_senses_and_print_no_caution_twice(tmp_path):
    clinical_trials().to_csv(tmp_path / "trials.csv", index=False)
    arguments = tmp_path / "trials.csv", "--by", "group", "--out"
    assert run("compare", *arguments, tmp_path / "compared").exit_code == 0
    assert pd.read_csv(tmp_path / "compared/senses-means.csv")["mishearing"].max() == pytest.approx(0.3)
    outcome = run("analyze", *arguments, tmp_path / "analysed", "--jobs", 1)
    assert outcome.stderr.count("Without the face") == 1


def test_unscored_answers_agree_with_the_summary_and_are_a_caution_only_when_many():
    audit = mcgurk.example_data().audit
    (few,) = [note for note in audit.notes if note.code == "answers_unscored"]
    assert few.fields["fitted"] == audit.rows.set_index("fate")["count"]["unscored"] < few.fields["count"]
    assert few.severity == mcgurk.Severity.INFO
    trials = clinical_trials()
    trials.loc[:4, "response"] = "?"
    (many,) = [note for note in mcgurk.read(trials).audit.notes if note.code == "answers_unscored"]
    assert many.severity == mcgurk.Severity.CAUTION


@needs_real_data
def test_in_lindborg_asynchrony_cuts_visual_answers_and_leaves_fusion_alone(tmp_path):
    options = "--condition timing --condition clarity --min-accuracy 0 --jobs 1"
    outcome = run("analyze", REAL_DATA / "lindborg-2021/answers.csv", *options.split(), "--out", tmp_path)
    assert outcome.exit_code == 0, outcome.stderr
    top = " ".join(outcome.stdout.split("\n\n")[1:4])
    assert "fusion did not differ reliably between timing 'asynchronous' and timing 'synchronous'" in top
    assert (
        "visual answers was lower for timing 'asynchronous' than for timing 'synchronous': 26.9% against 48.2%"
        in top
    )

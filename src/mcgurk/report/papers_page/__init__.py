"""papers.html: everything that the 2015 and 2024 papers do, by least squares."""

from mcgurk.report.analyses import FITS, OF_THE_PAPERS, Analyses
from mcgurk.report.file_names import REPORT
from mcgurk.report.papers_page import (
    consistency_section,
    estimates_section,
    estimators_section,
    fit_section,
    model_section,
    noise_section,
    papers_methods,
    prediction_section,
    predictors_section,
    reduced_section,
    two_groups_section,
)
from mcgurk.report.parts import Items, Page, Section, written
from mcgurk.report.wide_rules import in_words_of_rule

_SECTIONS = (
    model_section,
    fit_section,
    prediction_section,
    estimates_section,
    reduced_section,
    consistency_section,
    noise_section,
    predictors_section,
    two_groups_section,
    estimators_section,
)


def papers_page(study: Analyses) -> Page:
    sections = written(
        [*(each.section(study) for each in _SECTIONS), _left_out(study), papers_methods.section(study)]
    )
    introduction = (
        "This page follows the 2015 and 2024 papers, for comparison with published work. It fits each person's "
        "values by least squares, without intervals."
    )
    if study.fit and not study.fit.calibration and study.scores.estimator != study.fit.method:
        introduction += " Its scale is not the main report's, whose findings do not rest on this page."
    page = Page(
        "The papers' analyses of this study", introduction, {REPORT: "the study's findings"}, sections
    )
    return in_words_of_rule(page, study.data)


def _left_out(study: Analyses) -> Section | None:
    lines = [
        f"{title}. {reason}" for title, reason in study.left_out.items() if title in (FITS, *OF_THE_PAPERS)
    ]
    return Section("left-out", "Left out", ["These data cannot support:", Items(lines)]) if lines else None

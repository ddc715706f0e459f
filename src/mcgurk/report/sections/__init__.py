"""report.html, which answers the study's question. Each section is a function of the analyses, and may give None."""

from dataclasses import replace

from mcgurk.report.analyses import Analyses
from mcgurk.report.file_names import MANUSCRIPT, PAPERS, SCORES, WORKBOOK
from mcgurk.report.parts import Page, written
from mcgurk.report.sections import (
    audit_section,
    care_section,
    covariates_section,
    design_section,
    methods_section,
    people_section,
    senses_section,
    tests_section,
)
from mcgurk.report.wide_rules import in_words_of_rule

_SECTIONS = (
    design_section,
    tests_section,
    senses_section,
    covariates_section,
    people_section,
    care_section,
    audit_section,
)
_ELSEWHERE = {
    MANUSCRIPT: "methods and results for a paper",
    SCORES: "each person's scores",
    WORKBOOK: "these tables",
    PAPERS: "the analyses of the 2015 and 2024 papers",
}
_INTRODUCTIONS = {
    "hierarchical": "Thresholds, noise and disparities are from the hierarchical model, all on one scale.",
    "least-squares": "Thresholds, noise and disparities are from least squares, all on one scale.",
    None: "",
}


def report_page(study: Analyses) -> Page:
    sections = written(each.section(study) for each in _SECTIONS)
    page = Page(
        "The McGurk effect in this study", _INTRODUCTIONS[study.scores.estimator], _ELSEWHERE, sections
    )
    page = in_words_of_rule(page, study.data)
    # The methods are written in the rule's own words, and have the user's labels unquoted.
    return replace(page, sections=[*page.sections, methods_section.section(study)])

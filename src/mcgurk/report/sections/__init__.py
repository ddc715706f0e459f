"""The report's sections, in order. Each is a function from the analyses to a `Section`, or to None."""

from collections.abc import Callable
from dataclasses import replace

from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Chapter, Section, Table
from mcgurk.report.sections import (
    audit_section,
    checks_section,
    conditions_section,
    consistency_section,
    covariates_section,
    curves_section,
    design_section,
    estimates_section,
    estimators_section,
    fit_section,
    fusion_section,
    groups_section,
    intervals_section,
    left_out_section,
    methods_section,
    model_section,
    noise_section,
    prediction_section,
    predictors_section,
    reduced_section,
    reliability_section,
    senses_section,
)
from mcgurk.report.wide_rules import in_words_of_rule

Writer = Callable[[Analyses], Section | None]

OPENING = (
    design_section.section,
    audit_section.section,
    fusion_section.section,
    senses_section.section,
    model_section.section,
)
HIERARCHICAL = (
    groups_section.section,
    conditions_section.section,
    intervals_section.section,
    covariates_section.section,
    estimators_section.section,
    reliability_section.section,
    checks_section.section,
)
PAPERS = (
    fit_section.section,
    prediction_section.section,
    estimates_section.section,
    reduced_section.section,
    consistency_section.section,
    noise_section.section,
    predictors_section.section,
)
CLOSING = (left_out_section.section, curves_section.section, methods_section.section)


def chapters_of(study: Analyses) -> list[Chapter]:
    return in_words_of_rule(_chapters(study), study.data)


def _chapters(study: Analyses) -> list[Chapter]:
    """Without a hierarchical fit, the papers' analysis supplies the findings."""

    def written(*writers: Writer) -> list[Section]:
        return [_without_empty_tables(section) for write in writers if (section := write(study))]

    papers = written(*PAPERS)
    if study.hierarchical is None:
        return [Chapter("", [*written(*OPENING, *HIERARCHICAL), *papers, *written(*CLOSING)])]
    return [
        Chapter("", written(*OPENING)),
        Chapter(
            "Estimates and tests",
            written(*HIERARCHICAL),
            "This part treats the participants as a sample from a population. That gives every estimate "
            "an interval, and tests that allow for how well each person was measured.",
        ),
        Chapter(
            "The papers' analysis",
            [_for_reference(section) for section in papers],
            "This part follows the 2015 and 2024 papers, for comparison with published work. It fits each person's "
            "values by least squares, without intervals"
            + ("." if study.hierarchical.calibration else " and on a scale of its own."),
            [note for section in papers if section.estimator for note in section.cautions],
        ),
        Chapter("Appendix", written(*CLOSING)),
    ]


def _without_empty_tables(section: Section) -> Section:
    return replace(section, parts=[p for p in section.parts if not (isinstance(p, Table) and p.rows.empty)])


def _for_reference(section: Section) -> Section:
    """Its findings open the section in place of the report. Only cautions about the data themselves stay on top."""
    cautions = () if section.estimator else section.cautions
    return replace(section, parts=[*section.findings, *section.parts], findings=(), cautions=cautions)

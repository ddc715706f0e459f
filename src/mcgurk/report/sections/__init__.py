"""The report's sections, in order. Each is a function from the analyses to a `Section`, or to None."""

from dataclasses import replace

from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Section, Table
from mcgurk.report.sections import (
    audit,
    consistency,
    curves,
    estimates,
    fit,
    fusion,
    left_out,
    methods,
    model,
    noise,
    prediction,
    predictors,
    reduced,
)

SECTIONS = (
    audit.section,
    fusion.section,
    model.section,
    fit.section,
    prediction.section,
    estimates.section,
    reduced.section,
    consistency.section,
    noise.section,
    predictors.section,
    left_out.section,
    curves.section,
    methods.section,
)


def sections_of(study: Analyses) -> list[Section]:
    """Tables that have no rows are dropped."""
    return [
        replace(section, parts=[p for p in section.parts if not (isinstance(p, Table) and p.rows.empty)])
        for write in SECTIONS
        if (section := write(study))
    ]

"""Everyone's data and fitted curve."""

from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Curves, Section
from mcgurk.report.sections.model_section import WITHOUT_MISHEARING


def section(study: Analyses) -> Section | None:
    fit = study.main_fit
    if fit is None:
        return None
    dotted = (
        "It is dotted, and the value in brackets, where an estimate leans on the population."
        if study.hierarchical
        else "It is dotted when the threshold or the noise was not measured: other curves would then fit about "
        "as well."
    )
    key = (
        "Dots are a person's fusion rates, from 0 at the bottom to 100% at the top, for stimuli from weak "
        f"on the left to strong on the right. The line is the model. {dotted}"
    )
    if study.hierarchical and study.hierarchical.misheard is not None:
        key += f" {WITHOUT_MISHEARING}"
    return Section("curves", "Each participant", [key, Curves(fit)], estimator=fit.method)

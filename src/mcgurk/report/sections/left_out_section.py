"""The analyses that these data cannot support."""

from mcgurk.report.analyses import CONDITIONS, FITS, HIERARCHICAL, Analyses
from mcgurk.report.parts import ASKED, Items, Section
from mcgurk.support.notes import CAUTION, note

_CONSEQUENCES = {
    FITS: "The report has no fit of each person's curve, and so no hold-outs, reliability or checks of the model.",
    HIERARCHICAL: "Participants' values are from least squares, and have no intervals.",
    CONDITIONS: "The conditions were not compared.",
}


def section(study: Analyses) -> Section | None:
    if not study.left_out:
        return None
    reasons = Items([f"{title}. {reason}" for title, reason in study.left_out.items()])
    cautions = [
        analysis_left_out(title, reason) for title, reason in study.left_out.items() if title in _CONSEQUENCES
    ]
    if study.fit and study.random_cell is None and study.leave_one_out is None:
        cautions.append(nothing_held_out())
    return Section(
        "left-out", "Left out", ["These data cannot support:", reasons], cautions=cautions, rank=ASKED
    )


@note(CAUTION)
def analysis_left_out(analysis: str, reason: str) -> str:
    return f"{_CONSEQUENCES[analysis]} {reason}"


@note(CAUTION)
def nothing_held_out() -> str:
    return "No cell could be held out, so nothing here shows that the model predicts these answers."

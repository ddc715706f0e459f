"""The analyses that these data cannot support."""

from mcgurk.report.analyses import CONDITIONS, GROUPS, HIERARCHICAL, Analyses
from mcgurk.report.parts import ASKED, Items, Section

_MISSED = {
    HIERARCHICAL: "There are no intervals, and every estimate is from least squares.",
    GROUPS: "The groups were not compared.",
    CONDITIONS: "The conditions were not compared.",
}


def section(study: Analyses) -> Section | None:
    if not study.left_out:
        return None
    reasons = Items([f"{title}. {reason}" for title, reason in study.left_out.items()])
    cautions = [
        f"{consequence} {study.left_out[title]}"
        for title, consequence in _MISSED.items()
        if title in study.left_out
    ]
    if study.random_cell is None and study.leave_one_out is None:
        cautions.append(
            "No cell could be held out, so nothing here shows that the model predicts these answers."
        )
    return Section(
        "left-out", "Left out", ["These data cannot support:", reasons], cautions=cautions, rank=ASKED
    )

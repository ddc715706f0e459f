"""The analyses that these data cannot support."""

from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Items, Section


def section(study: Analyses) -> Section | None:
    if not study.left_out:
        return None
    reasons = Items([f"{title}. {reason}" for title, reason in study.left_out.items()])
    cautions = []
    if study.random_cell is None and study.leave_one_out is None:
        cautions.append(
            "No cell could be held out, so nothing here shows that the model predicts these answers."
        )
    return Section("left-out", "Left out", ["These data cannot support:", reasons], cautions=cautions)

"""What a reader should be told about a hold-out."""

import numpy as np
import pandas as pd

from mcgurk.diagnostics import splits
from mcgurk.diagnostics.refits import PERSON_MEAN, SHARED_NOISE, STIMULUS_MEAN, Refits
from mcgurk.model.fitted import Fit

BASELINE_NAMES = {
    PERSON_MEAN: "each person's mean",
    STIMULUS_MEAN: "each stimulus's mean",
    SHARED_NOISE: "the model with shared noise",
}
_IF_NOT_BEATEN = {
    PERSON_MEAN: (
        "The fitted curves do not carry over to another stimulus, as when stimuli are about equally strong. "
        "Do not interpret noise; stimuli of more varied strength would help."
    ),
    STIMULUS_MEAN: (
        "The fitted differences between people do not carry over to another stimulus. Do not interpret them "
        "one by one; more stimuli for each person would help."
    ),
    SHARED_NOISE: "Each person's own noise adds nothing to prediction, so interpret it with caution.",
}
_IF_UNCLEAR = {
    PERSON_MEAN: "These data do not show that the fitted curves carry over to another stimulus.",
    STIMULUS_MEAN: "These data do not show that differences between people carry over to another stimulus.",
}


def verdicts(method: str, scheme: str, summary: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    return list(verdicts_by_baseline(method, scheme, summary, comparisons).values())


def verdicts_by_baseline(
    method: str, scheme: str, summary: pd.DataFrame, comparisons: pd.DataFrame
) -> dict[str, str]:
    """A caution for each baseline that the model does not clearly beat."""
    errors = summary.set_index("model")["squared_error"]
    subject = (
        "Least squares"
        if method == "least-squares"
        else f"The {method} {'model' if method == 'hierarchical' else 'fit'}"
    )
    notes = {}
    for baseline, difference, p_value in comparisons[["baseline", "difference", "p_value"]].to_numpy():
        if difference >= 0:
            verdict = "predicts worse than" if difference > 1e-6 else "predicts no better than"
            meaning = _IF_NOT_BEATEN[baseline]
        elif baseline in _IF_UNCLEAR and not p_value <= 0.05:
            verdict, meaning = "is not reliably better than", _IF_UNCLEAR[baseline]
        else:
            continue
        test = "" if np.isnan(p_value) else f"; p = {p_value:.2g}"
        notes[baseline] = (
            f"{subject} {verdict} {BASELINE_NAMES[baseline]} (held-out squared error "
            f"{errors[method]:.4f} against {errors[baseline]:.4f}, {scheme}{test}). "
            f"{meaning}"
        )
    return notes


def design_notes(refits: Refits, folds: int | None) -> list[str]:
    data = refits.study.data
    notes = []
    if folds:
        notes.append(
            f"With more than {splits.MOST_PEOPLE_ONE_AT_A_TIME} participants, the stimuli were fitted "
            f"without each of {folds} random folds of people, rather than without one person at a time."
        )
    if untested := len(data.rates) - len(np.unique(refits.cells[0])):
        notes.append(
            f"{untested:,} of {len(data.rates):,} participants were never held out: they have fewer than "
            f"{splits.LEAST_CELLS} usable stimuli, or the design needs them to stay on one scale. The errors "
            "describe the others."
        )
    return [*notes, *calibration_notes(refits)]


def calibration_notes(refits: Refits) -> list[str]:
    data, calibration = refits.study.data, refits.study.calibration
    if not isinstance(calibration, Fit):
        return []
    if len(calibration.data.counts.merge(data.counts)) <= 0.95 * data.observed.sum():
        return []
    return [
        "The calibration was fitted to these same answers, so the held-out cells helped to set the "
        "disparities and the errors are too small. Leave out --calibration, or use one from other people."
    ]

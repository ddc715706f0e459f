"""What a reader should be told about a hold-out."""

import numpy as np
import pandas as pd

from mcgurk.analysis import splits
from mcgurk.analysis.refits import PERSON_MEAN, SHARED_NOISE, STIMULUS_MEAN, Refits
from mcgurk.estimation.result import Fit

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


def verdicts(method: str, scheme: str, summary: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    errors = summary.set_index("model")["squared_error"]
    subject = "Least squares" if method == "least-squares" else f"The {method} fit"
    notes = []
    for baseline, difference, p_value in comparisons[["baseline", "difference", "p_value"]].to_numpy():
        if difference >= 0:
            verdict = "worse than" if difference > 1e-6 else "no better than"
        elif baseline != SHARED_NOISE and not p_value <= 0.05:
            verdict = "not reliably better than"
        else:
            continue
        test = "" if np.isnan(p_value) else f"; p = {p_value:.2g}"
        notes.append(
            f"{subject} predicts {verdict} {BASELINE_NAMES[baseline]} (held-out squared error "
            f"{errors[method]:.4f} against {errors[baseline]:.4f}, {scheme}{test}). "
            f"{_IF_NOT_BEATEN[baseline]}"
        )
    return notes


def design_notes(refits: Refits, folds: int | None) -> list[str]:
    data, calibration = refits.study.data, refits.study.calibration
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
    if (
        isinstance(calibration, Fit)
        and len(calibration.data.counts.merge(data.counts)) > 0.95 * data.observed.sum()
    ):
        notes.append(
            "The calibration was fitted to these same answers, so the held-out cells helped to set the "
            "disparities and the errors are too small. Leave out --calibration, or use one from other "
            "people."
        )
    return notes

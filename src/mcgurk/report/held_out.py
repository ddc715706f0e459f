"""A hold-out's table and its sentence, for either page. Both come from the result's own verdicts."""

from collections.abc import Sequence

import pandas as pd

from mcgurk.diagnostics.holdout import CrossValidation
from mcgurk.report.parts import Column, Table
from mcgurk.support.wording import estimator_phrase, model_name, number, p_value, points, text

SCHEME_NAMES = {"random-cell": "Random cells", "leave-one-out": "Each cell in turn"}
ERRORS: dict[str, Column] = {
    "model": ("Predicted by", model_name),
    "mae": ("Mean error, points", lambda error: points(error, unit="")),
    "r_squared": ("R²", number),
    "squared_error": ("Squared error", lambda error: number(error, 4)),
    "t": ("t", number),
    "p_value": ("p", p_value),
    "verdict": ("The model is", text),
}
ABOUT_THE_TEST = (
    "t, p and the verdict compare the model's squared error with that row's, across participants."
)


def finding_on(result: CrossValidation) -> str:
    model = result.summary.iloc[0]
    explained = "" if pd.isna(model["r_squared"]) else f" (R² = {number(model['r_squared'])})"
    error = f"{estimator_phrase(model['model'])} was off by {points(model['mae'])} on average{explained}"
    return f"On answers hidden from the fit, {error}. {result.verdict}"


def errors_table(
    name: str, caption: str, results: Sequence[CrossValidation], *, folded: bool = False
) -> Table:
    rows = pd.concat(
        result.summary.merge(result.comparisons, "left", left_on="model", right_on="baseline").assign(
            scheme=SCHEME_NAMES[result.scheme]
        )[["scheme", *ERRORS]]
        for result in results
    )
    view: dict[str, Column] = {"scheme": ("Held out", text)} if len(results) > 1 else {}
    return Table(name, f"{caption} {ABOUT_THE_TEST}", rows, view | ERRORS, folded=folded)

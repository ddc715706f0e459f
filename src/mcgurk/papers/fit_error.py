"""How closely a fit follows the data that it was fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.model.fitted import Fit, require_fits
from mcgurk.support.arrays import Array
from mcgurk.support.notes import CAUTION, INFO, note
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import jackknife, mean_and_sem, root_mean


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FitError(Analysis):
    """In-sample error. Means of predictions cover the observed cells only.

    summary: level ("stimulus means", "participant means", "cells"), n, rmse, rmse_sem, mae, mae_sem.
    stimuli: stimulus, observed, observed_sem, predicted, predicted_sem, residual (observed − predicted), and
        cell_rmse over its cells.
    participants: participant, and the same columns.
    cells: participant, stimulus, observed, predicted, residual.
    parameters: model ("NED", "fuzzy logical"), parameters, cells (the rates to be explained).
    """

    title = "Fit error"

    summary: pd.DataFrame
    stimuli: pd.DataFrame
    participants: pd.DataFrame
    cells: pd.DataFrame
    parameters: pd.DataFrame

    def body(self) -> list[Block]:
        return [self.summary, self.parameters]


def fit_error(fit: Fit) -> FitError:
    """Error of stimulus means, of participant means and of single cells, and the count of parameters.

    Parameters
    ----------
    fit : Fit

    Returns
    -------
    FitError

    Examples
    --------
    >>> mcgurk.fit_error(mcgurk.fit(mcgurk.example_data(), "least-squares")).summary
    """
    require_fits(fit)
    data = fit.data
    predicted = np.where(data.observed, fit.predicted, np.nan)
    residual = data.rates - predicted
    stimuli = _means("stimulus", data.stimulus_ids, data.rates, predicted, 0)
    participants = _means("participant", data.participant_ids, data.rates, predicted, 1)
    levels = {
        "stimulus means": stimuli[["residual"]].to_numpy(),
        "participant means": participants[["residual"]].to_numpy(),
        "cells": residual,
    }
    people = len(participants)
    cells = int(data.observed.sum())
    count = 2 * people + sum(name not in fit.calibration for name in data.stimulus_ids)
    notes = [errors_are_in_sample()]
    if count >= cells:
        notes.append(as_many_parameters_as_rates(count, cells))
    return FitError(
        estimator=fit.method,
        simulated=data.simulated,
        rule=data.rule,
        notes=tuple(notes),
        summary=pd.DataFrame([{"level": level, **error_sizes(errors)} for level, errors in levels.items()]),
        stimuli=stimuli,
        participants=participants,
        cells=data.cell_table(observed=data.rates, predicted=predicted, residual=residual),
        parameters=pd.DataFrame(
            {"model": ["NED", "fuzzy logical"], "parameters": [count, 2 * data.rates.size], "cells": cells}
        ),
    )


def error_sizes(residuals: Array) -> dict[str, float]:
    """RMSE and MAE of all the residuals, with standard errors across rows."""
    count = (~np.isnan(residuals)).sum(axis=1)
    rmse, rmse_sem = jackknife(root_mean, np.nansum(residuals**2, axis=1), count)
    mae, mae_sem = jackknife(np.divide, np.nansum(np.abs(residuals), axis=1), count)
    return {"n": int(count.sum()), "rmse": rmse, "rmse_sem": rmse_sem, "mae": mae, "mae_sem": mae_sem}


def _means(name: str, ids: tuple[str, ...], observed: Array, predicted: Array, axis: int) -> pd.DataFrame:
    table = pd.DataFrame({name: ids})
    for column, matrix in [("observed", observed), ("predicted", predicted)]:
        table[column], table[f"{column}_sem"] = mean_and_sem(matrix, axis)
    table["residual"] = table["observed"] - table["predicted"]
    table["cell_rmse"] = np.sqrt(np.nanmean((observed - predicted) ** 2, axis=axis))
    return table


@note(INFO)
def errors_are_in_sample() -> str:
    return (
        "These errors are of the data that were fitted, and errors of means cancel. For accuracy of "
        "prediction, see the held-out error."
    )


@note(CAUTION)
def as_many_parameters_as_rates(parameters: int, rates: int) -> str:
    return (
        f"The model has {parameters:,} parameters for {rates:,} rates, so a close fit is no evidence for it. "
        "Testing it takes more stimuli for each person."
    )

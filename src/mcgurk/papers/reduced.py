"""What each kind of parameter contributes: the full model against three that share one value of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.diagnostics.holdout import CrossValidation, clips_of, error_difference, person_sums, plan_refits
from mcgurk.diagnostics.predictors import (
    LEAST_SQUARES,
    PERSON_MEAN,
    SHARED_NOISE,
    SHARED_THRESHOLD,
    mean_rates,
)
from mcgurk.diagnostics.refits import Refits
from mcgurk.diagnostics.splits import RANDOM_CELL
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import known_disparities, require_dataset
from mcgurk.model.least_squares_solver import solve
from mcgurk.model.linking import require_one_scale
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError, require_seed
from mcgurk.support.notes import CAUTION, note
from mcgurk.support.parallel import Progress
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import jackknife, paired_t, ratio

_FULL = "least-squares"
# With one disparity, a person has one prediction for all stimuli, and the best is their mean.
_REDUCED = {"disparity": PERSON_MEAN, "threshold": SHARED_THRESHOLD, "noise": SHARED_NOISE}
_HELD_OUT_COLUMNS = [
    "shared",
    "rmse_full",
    "rmse_reduced",
    "reduction",
    "reduction_sem",
    "t",
    "df",
    "p_value",
]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ReducedModels(Analysis):
    """summary: shared ("disparity", "threshold", "noise"), parameters (of the reduced model), rmse_full,
        rmse_reduced, reduction (1 − full / reduced, a proportion), reduction_sem, and the paired test of
        people's RMSEs: t (positive when the full model is better), df, p_value.
    held_out: the same but `parameters`, on the random-cell hold-out; the test is of squared error. Empty,
        with a note, when no cell can be held out.
    participants: participant, and their RMSE under full, shared_disparity, shared_threshold, shared_noise.
    """

    title = "Reduced models"

    summary: pd.DataFrame
    held_out: pd.DataFrame
    participants: pd.DataFrame
    seed: int

    def body(self) -> list[Block]:
        return ["On the fitted cells:", self.summary, "On held-out cells:", self.held_out]


def reduced_models(
    source: Dataset | Fit,
    *,
    runs: int = 25,
    seed: int | None = None,
    calibration: Calibration | None = None,
    reuse: CrossValidation | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> ReducedModels:
    """Compares the model with three that share one disparity, threshold or noise, all fitted by least squares.

    Parameters
    ----------
    source : Dataset or Fit
        A fit supplies its data, seed and calibration. A clip is one stimulus in all its conditions.
    runs, seed, calibration, jobs, progress
        As for `cross_validate`.
    reuse : CrossValidation, optional
        A random-cell hold-out with the same settings, which leaves only the shared threshold to be refitted.

    Returns
    -------
    ReducedModels

    Examples
    --------
    >>> mcgurk.reduced_models(mcgurk.example_data(), runs=5).held_out
    """
    data = source.data if isinstance(source, Fit) else source
    require_dataset(data)
    if isinstance(source, Fit):
        seed = source.seed if seed is None else seed
        calibration = calibration or source.calibration or None
    seed = 0 if seed is None else seed
    require_seed(seed)
    data = clips_of(data, calibration)
    people, stimuli = data.rates.shape
    if min(people, stimuli) < 2:
        raise NotEstimableError("Comparing reduced models takes at least two participants and two stimuli.")
    known = known_disparities(data, calibration)
    require_one_scale(data, known)
    squares = {
        name: np.nansum((_fitted_rates(model, data.rates, known, seed) - data.rates) ** 2, axis=1)
        for name, model in {"full": _FULL, **_REDUCED}.items()
    }
    cells = data.observed.sum(axis=1)
    rmse = {name: np.sqrt(values / cells) for name, values in squares.items()}
    free = stimuli if known is None else int(np.isnan(known).sum())
    summary = pd.DataFrame(
        [
            {
                "shared": shared,
                "parameters": 2 * people + 1 if shared == "disparity" else people + 1 + free,
                **_reduction(squares["full"], squares[shared], cells),
                **paired_t(rmse[shared] - rmse["full"]),
            }
            for shared in _REDUCED
        ]
    )
    try:
        refits = plan_refits(data, RANDOM_CELL, runs, seed, calibration, reuse)
    except NotEstimableError as error:
        held_out = pd.DataFrame(columns=_HELD_OUT_COLUMNS)
        notes = [gain_not_checked(str(error))]
    else:
        held_out = _held_out(refits.including([_FULL, *_REDUCED.values()], jobs, progress))
        notes = [
            no_gain_when_held_out(*row)
            for row in held_out.query("rmse_full >= rmse_reduced")[
                ["shared", "rmse_full", "rmse_reduced"]
            ].to_numpy()
        ]
    return ReducedModels(
        estimator=_FULL,
        simulated=data.simulated,
        notes=tuple(notes),
        summary=summary,
        held_out=held_out,
        participants=pd.DataFrame(
            {"participant": data.participant_ids, "full": rmse["full"]}
            | {f"shared_{shared}": rmse[shared] for shared in _REDUCED}
        ),
        seed=seed,
    )


def _fitted_rates(model: str, rates: Array, known: Array | None, seed: int) -> Array:
    if model not in LEAST_SQUARES:
        return mean_rates(model, rates)
    return solve(rates, known=known, shared=LEAST_SQUARES[model], seed=seed).predicted


def _reduction(full: Array, reduced: Array, cells: Array) -> dict[str, float]:
    """From each person's sums of squared errors."""
    reduction, sem = jackknife(lambda first, second: 1 - np.sqrt(ratio(first, second)), full, reduced)
    return {
        "rmse_full": np.sqrt(full.sum() / cells.sum()),
        "rmse_reduced": np.sqrt(reduced.sum() / cells.sum()),
        "reduction": reduction,
        "reduction_sem": sem,
    }


def _held_out(refits: Refits) -> pd.DataFrame:
    rows, columns = refits.cells
    observed = refits.study.data.rates[rows, columns]
    full = refits.predicted[_FULL]
    table = []
    for shared, model in _REDUCED.items():
        reduced = refits.predicted[model]
        sums = person_sums(rows, (observed - full) ** 2, (observed - reduced) ** 2)
        table.append(
            {"shared": shared, **_reduction(*sums), **error_difference(rows, observed, reduced, full)}
        )
    return pd.DataFrame(table, columns=_HELD_OUT_COLUMNS)


@note(CAUTION)
def gain_not_checked(reason: str) -> str:
    return f"More parameters always fit better, and here that gain cannot be checked. {reason}"


@note(CAUTION)
def no_gain_when_held_out(parameter: str, rmse_full: float, rmse_reduced: float) -> str:
    return (
        f"Letting {parameter} vary does not improve the prediction of held-out cells (RMSE {rmse_full:.3f} against "
        f"{rmse_reduced:.3f} with one shared value). Its gain on the fitted cells may be overfitting, so do not cite "
        "it as evidence of real differences."
    )

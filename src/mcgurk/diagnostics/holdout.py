"""How well the model predicts cells that it never saw, beside three baselines."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.diagnostics import splits
from mcgurk.diagnostics.holdout_notes import BASELINE_NAMES as BASELINE_NAMES
from mcgurk.diagnostics.holdout_notes import design_notes, verdicts
from mcgurk.diagnostics.refits import (
    BASELINES,
    Refits,
    Study,
)
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitting import METHODS, known_disparities, require_dataset
from mcgurk.model.linking import require_one_scale
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError, OptionError, require_choice, require_count, require_seed
from mcgurk.support.parallel import Progress
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import jackknife, pearson, ratio, t_p_value

MAX_RUNS = 1_000


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CrossValidation(Analysis):
    """predictions: participant, stimulus, observed, predicted, run (the refit, from 1), and the baselines'
        predictions person_mean, stimulus_mean, shared_noise.
    summary: model (the estimator, then "person_mean", "stimulus_mean", "shared_noise"), squared_error (mean),
        mae, r_squared (1 − squared error / variance), each with a _sem across participants, and
        squared_correlation.
    comparisons: baseline, difference (the model's squared error less the baseline's: negative is better),
        difference_sem, t, df, p_value.
    not_beaten: the baselines that predict at least as well as the model; `notes` says so first.
    runs: the number of refits.
    folds: how many folds of people were left out; None when it was one at a time, or cells.
    refits: what `reuse` takes over.
    """

    title = "Held-out error"

    predictions: pd.DataFrame
    summary: pd.DataFrame
    comparisons: pd.DataFrame
    not_beaten: tuple[str, ...]
    scheme: str
    runs: int
    folds: int | None
    seed: int
    refits: Refits

    def body(self) -> list[Block]:
        size = f"{len(self.predictions):,} predictions from {self.runs:,} refits"
        return [f"Scheme: {self.scheme}; {size}.", self.summary, self.comparisons]


def cross_validate(
    data: Dataset,
    *,
    scheme: str = "random-cell",
    method: str = "least-squares",
    runs: int = 25,
    seed: int = 0,
    calibration: Calibration | None = None,
    reuse: CrossValidation | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> CrossValidation:
    """Predicts held-out cells.

    "random-cell" removes a random cell of each person and refits everything, `runs` times. "leave-one-out"
    fits the stimuli without a person, and then that person without each stimulus in turn. One seed gives
    every method the same cells. `reuse`, a result for the same data and settings, lends its refits.
    """
    require_dataset(data)
    require_choice("method", method, METHODS)
    refits = plan_refits(data, scheme, runs, seed, calibration, reuse)
    refits = refits.including([method, *BASELINES], jobs, progress)
    rows, columns = refits.cells
    observed, predicted = data.rates[rows, columns], refits.predicted
    summary = pd.DataFrame(
        [{"model": model, **_accuracy(rows, observed, predicted[model])} for model in (method, *BASELINES)]
    )
    comparisons = pd.DataFrame(
        [
            {"baseline": name, **error_difference(rows, observed, predicted[method], predicted[name])}
            for name in BASELINES
        ]
    )
    count = len(refits.splits)
    folds = count if scheme == splits.LEAVE_ONE_OUT and len(np.unique(rows)) > count else None
    return CrossValidation(
        estimator=method,
        simulated=data.simulated,
        notes=(*verdicts(method, scheme, summary, comparisons), *design_notes(refits, folds)),
        predictions=pd.DataFrame(
            {
                "participant": np.array(data.participant_ids, dtype=object)[rows],
                "stimulus": np.array(data.stimulus_ids, dtype=object)[columns],
                "observed": observed,
                "predicted": predicted[method],
                "run": np.repeat(np.arange(count) + 1, [len(split.rows) for split in refits.splits]),
                **{name: predicted[name] for name in BASELINES},
            }
        ),
        summary=summary,
        comparisons=comparisons,
        not_beaten=tuple(comparisons["baseline"][comparisons["difference"] >= 0]),
        scheme=scheme,
        runs=count,
        folds=folds,
        seed=seed,
        refits=refits,
    )


def plan_refits(
    data: Dataset,
    scheme: str,
    runs: int,
    seed: int,
    calibration: Calibration | None,
    reuse: CrossValidation | None,
) -> Refits:
    require_choice("scheme", scheme, splits.SCHEMES)
    require_count("runs", runs, 1, MAX_RUNS)
    require_seed(seed)
    study = Study(data.counts_only(), scheme, seed, calibration)
    known = known_disparities(data, calibration)
    if reuse is not None:
        if _identity(reuse.refits.study, reuse.refits.runs) != _identity(study, runs):
            raise OptionError(
                "`reuse` must be a hold-out of the same data, with the same scheme, runs, seed and "
                "disparities.",
                "reuse",
            )
        # The baselines depend on a calibration's disparities alone; an estimator may take more from it.
        predicted = reuse.refits.predicted
        if calibration is not reuse.refits.study.calibration:
            predicted = {model: values for model, values in predicted.items() if model != "hierarchical"}
        return Refits(study, runs, reuse.refits.splits, predicted)
    require_one_scale(data, known)
    if scheme == splits.RANDOM_CELL:
        chosen = splits.random_cells(data.observed, runs, seed)
    else:
        chosen = splits.left_out_people(study.data, known, seed)
    if not chosen:
        raise NotEstimableError(
            f"No cell can be held out ({scheme}). That takes a participant with at least "
            f"{splits.LEAST_CELLS} stimuli, so that two remain for their threshold and noise, and enough "
            "other participants who saw those stimuli."
        )
    return Refits(study, runs, chosen)


def _identity(study: Study, runs: int) -> tuple[object, ...]:
    data = study.data
    arrays = (data.rates, data.trials, known_disparities(data, study.calibration))
    contents = [None if array is None else array.tobytes() for array in arrays]
    return data.participant_ids, data.stimulus_ids, contents, study.scheme, study.seed, runs


def person_sums(rows: Indices, *values: Array) -> list[Array]:
    """Each person's total of each array, and then their number of predictions."""
    person = np.unique(rows, return_inverse=True)[1]
    return [np.bincount(person, weights).astype(float) for weights in (*values, np.ones(len(rows)))]


def _accuracy(rows: Indices, observed: Array, predicted: Array) -> dict[str, float]:
    # Predictions of one person are not independent, least of all across runs: people are the units.
    sums, error = partial(person_sums, rows), observed - predicted
    measures = {
        "squared_error": jackknife(np.divide, *sums(error**2)),
        "mae": jackknife(np.divide, *sums(np.abs(error))),
        "r_squared": jackknife(_r_squared, *sums(error**2, observed, observed**2)),
    }
    row = {}
    for name, (value, sem) in measures.items():
        row[name], row[f"{name}_sem"] = value, sem
    return row | {"squared_correlation": pearson(observed, predicted) ** 2}


def _r_squared(error: Array, total: Array, squares: Array, count: Array) -> Array:
    return 1 - ratio(error / count, squares / count - (total / count) ** 2)


def error_difference(rows: Indices, observed: Array, first: Array, second: Array) -> dict[str, float]:
    """Mean squared error of the first predictions less that of the second, tested across participants."""
    sums = person_sums(rows, (observed - first) ** 2 - (observed - second) ** 2)
    difference, sem = jackknife(np.divide, *sums)
    t, df = float(ratio(difference, sem)), len(sums[0]) - 1
    return {
        "difference": difference,
        "difference_sem": sem,
        "t": t,
        "df": df,
        "p_value": float(t_p_value(t, df)),
    }

"""Predictions of held-out cells, each from a refit that never saw the cell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from mcgurk.analysis.splits import RANDOM_CELL, Split, without_people
from mcgurk.dataset import Dataset
from mcgurk.estimation.fitting import METHODS, Calibration, fit
from mcgurk.estimation.least_squares.solver import solve, solve_people
from mcgurk.estimation.result import Fit, checked_disparities
from mcgurk.model import Array, Indices
from mcgurk.parallel import Progress, run_all

PERSON_MEAN, STIMULUS_MEAN, SHARED_NOISE = BASELINES = ("person_mean", "stimulus_mean", "shared_noise")
SHARED_THRESHOLD = "shared_threshold"

_CELLS_AT_ONCE = 100_000
_MOST_TASKS = 26


@dataclass(frozen=True)
class Study:
    """All that a refit needs."""

    data: Dataset
    scheme: str
    seed: int
    calibration: Calibration | None


@dataclass(frozen=True)
class Refits:
    """`predicted` holds, for each model tried so far, a value for each cell of each split in turn."""

    study: Study
    runs: int
    splits: Sequence[Split]
    predicted: Mapping[str, Array] = field(default_factory=dict)

    @property
    def cells(self) -> tuple[Indices, Indices]:
        rows, columns = map(np.concatenate, zip(*self.splits, strict=True))
        return rows, columns

    def including(self, models: Sequence[str], jobs: int | None, progress: Progress | None) -> "Refits":
        """Adds the models that are not there yet: estimators, baselines or shared threshold."""
        missing = [model for model in models if model not in self.predicted]
        if not missing:
            return self
        size = -(-len(self.splits) // _MOST_TASKS)
        batches = [self.splits[first : first + size] for first in range(0, len(self.splits), size)]
        work = partial(_predict_batch, self.study, missing)
        task = f"Hold-out, {self.study.scheme}"
        values = np.hstack(run_all(work, batches, task=task, jobs=jobs, progress=progress))
        return replace(self, predicted={**self.predicted, **dict(zip(missing, values, strict=True))})


def known_disparities(data: Dataset, calibration: Calibration | None) -> Array | None:
    if calibration is None:
        return None
    known = calibration.disparities if isinstance(calibration, Fit) else checked_disparities(calibration)
    return np.array([known.get(name, np.nan) for name in data.stimulus_ids])


def _predict_batch(study: Study, models: Sequence[str], splits: Sequence[Split]) -> Array:
    predict = _predict_cells if study.scheme == RANDOM_CELL else _predict_people
    return np.hstack([predict(study, models, split) for split in splits])


def _predict_cells(study: Study, models: Sequence[str], split: Split) -> Array:
    held = np.zeros(study.data.rates.shape, bool)
    held[split] = True
    training = study.data.without_cells(held)  # the split leaves no row or column empty
    return np.array([fitted_rates(model, training, study.seed, study.calibration)[split] for model in models])


def fitted_rates(model: str, data: Dataset, seed: int, calibration: Calibration | None) -> Array:
    """What a model that is fitted to `data` predicts for every cell."""
    if model in METHODS:
        return fit(data, model, seed=seed, calibration=calibration).predicted
    if model in (PERSON_MEAN, STIMULUS_MEAN):
        return np.broadcast_to(
            np.nanmean(data.rates, axis=int(model == PERSON_MEAN), keepdims=True), data.rates.shape
        )
    known = known_disparities(data, calibration)
    return solve(data.rates, known=known, shared=model.removeprefix("shared_"), seed=seed).predicted


def _predict_people(study: Study, models: Sequence[str], split: Split) -> Array:
    training = without_people(study.data, split)
    return np.array([np.concatenate(list(_new_people(study, model, training, split))) for model in models])


def _new_people(study: Study, model: str, training: Dataset, split: Split) -> Iterator[Array]:
    """Fits the stimuli to `training`, and then each held-out cell's person to their other cells."""
    if model in METHODS:
        trained = fit(training, model, seed=study.seed, calibration=study.calibration)
    elif model == SHARED_NOISE:
        known = known_disparities(training, study.calibration)
        shared = solve(training.rates, known=known, shared="noise", seed=study.seed)
    position = {name: index for index, name in enumerate(training.stimulus_ids)}
    for variants, held in _variants(study.data, split):
        stimuli = [position[name] for name in variants.stimulus_ids]
        if model in METHODS:
            rates = fit(variants, model, seed=study.seed, calibration=trained).predicted
        elif model == SHARED_NOISE:
            rates = solve_people(variants.rates, shared.disparity[stimuli], noise=shared.noise[0]).predicted
        elif model == STIMULUS_MEAN:
            rates = np.broadcast_to(np.nanmean(training.rates, axis=0)[stimuli], variants.rates.shape)
        else:
            rates = fitted_rates(model, variants, study.seed, None)
        yield rates[np.arange(len(held)), held]


def _variants(data: Dataset, split: Split) -> Iterator[tuple[Dataset, Indices]]:
    """A row for each held-out cell, with the person's other cells; and the column of the cell that it lacks."""
    first_of_person = np.searchsorted(split.rows, split.rows)
    chunk_of = first_of_person * data.rates.shape[1] // _CELLS_AT_ONCE
    for chunk in np.unique(chunk_of):
        rows = split.rows[chunk_of == chunk]
        columns, held = np.unique(split.columns[chunk_of == chunk], return_inverse=True)
        hidden = np.arange(len(columns)) == held[:, None]
        cells = np.ix_(rows, columns)
        variants = Dataset(
            tuple(map(str, range(len(rows)))),
            tuple(data.stimulus_ids[column] for column in columns),
            np.where(hidden, np.nan, data.rates[cells]),
            None if data.trials is None else np.where(hidden, 0.0, data.trials[cells]),
        )
        yield variants, held

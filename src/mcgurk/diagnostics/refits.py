"""Predictions of held-out cells, each from a refit that never saw the cell."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil

import numpy as np

from mcgurk.data.cells import Cells
from mcgurk.data.dataset import Dataset
from mcgurk.diagnostics.splits import RANDOM_CELL, Split, without_people
from mcgurk.model.calibration import Calibration
from mcgurk.model.equation import with_mishearing
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import METHODS, fit, known_disparities
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.least_squares_solver import LeastSquaresSolution, solve, solve_from, solve_people
from mcgurk.model.linking import linked_sets
from mcgurk.model.mishearing import misheard_matrix
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.parallel import Progress, run_all

PERSON_MEAN, STIMULUS_MEAN, SHARED_NOISE = BASELINES = ("person_mean", "stimulus_mean", "shared_noise")
SHARED_THRESHOLD = "shared_threshold"

_CELLS_AT_ONCE = 100_000
_MOST_TASKS = 25
# With more people than this left out in turn, each batch of them shares a start for least squares.
_MOST_FULL_SEARCHES = 40
_WARM_BATCHES = 8
_LEAST_SQUARES = {"least-squares": None, SHARED_NOISE: "noise"}


@dataclass(frozen=True)
class RefitInputs:
    """All that a refit needs."""

    data: Dataset
    scheme: str
    seed: int
    calibration: Calibration | None


@dataclass(frozen=True)
class Refits:
    """`predicted` holds, for each model tried so far, a value for each cell of each split in turn."""

    study: RefitInputs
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
        study = self.study
        count = len(self.splits)
        warm = study.scheme != RANDOM_CELL and study.calibration is None and count > _MOST_FULL_SEARCHES
        size = ceil(count / (_WARM_BATCHES if warm else _MOST_TASKS))
        batches = [self.splits[first : first + size] for first in range(0, count, size)]
        work = partial(_predict_batch, study, missing, warm)
        task = f"Hold-out, {self.study.scheme}"
        values = np.hstack(run_all(work, batches, task=task, jobs=jobs, progress=progress))
        return replace(self, predicted={**self.predicted, **dict(zip(missing, values, strict=True))})


def _predict_batch(study: RefitInputs, models: Sequence[str], warm: bool, splits: Sequence[Split]) -> Array:
    if study.scheme == RANDOM_CELL:
        return np.hstack([_predict_cells(study, models, split) for split in splits])
    starts = _starts(study, models, splits) if warm else {}
    return np.hstack([_predict_people(study, models, starts, split) for split in splits])


def _predict_cells(study: RefitInputs, models: Sequence[str], split: Split) -> Array:
    held = np.zeros(study.data.rates.shape, bool)
    held[split] = True
    training = study.data.without_cells(held)  # the split leaves no row or column empty
    misheard = misheard_matrix(study.data)

    def predicted(model: str) -> Array:
        if model not in METHODS:
            return fitted_rates(model, training, study.seed, study.calibration)
        return _answers(fit(training, model, seed=study.seed, calibration=study.calibration), misheard)

    return np.array([predicted(model)[split] for model in models])


def _answers(fitted: Fit, misheard: Array | None) -> Array:
    """A fit knows no mishearing for a hidden cell, though trials of the sound alone give it and are not hidden."""
    if misheard is None or not isinstance(fitted, HierarchicalFit):
        return fitted.predicted
    return with_mishearing(fitted.shared.expected_fusion(fitted.counts, fitted.disparity), misheard)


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


def _starts(
    study: RefitInputs, models: Sequence[str], splits: Sequence[Split]
) -> dict[str, LeastSquaresSolution]:
    """Fits without anyone whom these splits leave out, so that no held-out cell reaches a start value."""
    rates = np.delete(study.data.rates, np.concatenate([split.rows for split in splits]), axis=0)
    if len(linked_sets(~np.isnan(rates))) > 1:
        return {}
    return {
        model: solve(rates, shared=shared, seed=study.seed)
        for model, shared in _LEAST_SQUARES.items()
        if model in models
    }


def _predict_people(
    study: RefitInputs, models: Sequence[str], starts: Mapping[str, LeastSquaresSolution], split: Split
) -> Array:
    training = without_people(study.data, split)
    scorers = [_trained(study, model, training, starts.get(model)) for model in models]
    position = {name: index for index, name in enumerate(training.stimulus_ids)}
    predicted = []
    for variants, held, misheard in _variants(study.data, split):
        stimuli = [position[name] for name in variants.stimulus_ids]
        predicted.append(
            [score(variants, stimuli, misheard)[np.arange(len(held)), held] for score in scorers]
        )
    return np.hstack(predicted)


def _trained(
    study: RefitInputs, model: str, training: Dataset, start: LeastSquaresSolution | None
) -> Callable[[Dataset, list[int], Array | None], Array]:
    """Fits the stimuli. The function returned fits new people, given their stimuli's positions and mishearing."""
    if model == PERSON_MEAN:
        return lambda new, *_: fitted_rates(model, new, study.seed, None)
    if model == STIMULUS_MEAN:
        means = np.nanmean(training.rates, axis=0)
        return lambda new, stimuli, _: np.broadcast_to(means[stimuli], new.rates.shape)
    if model not in _LEAST_SQUARES:
        trained = fit(training, model, seed=study.seed, calibration=study.calibration)
        return lambda new, _, misheard: _answers(
            fit(new, model, seed=study.seed, calibration=trained), misheard
        )
    shared = _LEAST_SQUARES[model]
    known = known_disparities(training, study.calibration)
    if start is None:
        solution = solve(training.rates, known=known, shared=shared, seed=study.seed)
    else:
        solution = solve_from(start, training.rates, shared=shared)
    noise = solution.noise[0] if shared else None
    return lambda new, stimuli, _: solve_people(new.rates, solution.disparity[stimuli], noise=noise).predicted


def _variants(data: Dataset, split: Split) -> Iterator[tuple[Dataset, Indices, Array | None]]:
    """A row for each held-out cell, with the person's other cells; the column that each lacks; and mishearing."""
    first_of_person = np.searchsorted(split.rows, split.rows)
    chunk_of = first_of_person * data.rates.shape[1] // _CELLS_AT_ONCE
    misheard = misheard_matrix(data)
    for chunk in np.unique(chunk_of):
        rows = split.rows[chunk_of == chunk]
        columns, held = np.unique(split.columns[chunk_of == chunk], return_inverse=True)
        hidden = np.arange(len(columns)) == held[:, None]
        cells = np.ix_(rows, columns)
        rates = np.where(hidden, np.nan, data.rates[cells])
        seen = Cells.of_arrays(rates, None if data.trials is None else data.trials[cells])
        if misheard is not None:
            seen = replace(seen, misheard=misheard[cells][~np.isnan(rates)])
        stimuli = tuple(data.stimulus_ids[column] for column in columns)
        yield (
            Dataset(tuple(map(str, range(len(rows)))), stimuli, seen),
            held,
            None if misheard is None else misheard[cells],
        )

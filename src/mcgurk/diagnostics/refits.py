"""Predictions of held-out cells, each from a refit that never saw the cell: which refits go together as one task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from mcgurk.diagnostics.hidden_cells import predict_cells
from mcgurk.diagnostics.left_out_people import predict_people
from mcgurk.diagnostics.predictors import HIERARCHICAL, LEAST_SQUARES, MEANS, RefitInputs
from mcgurk.diagnostics.splits import RANDOM_CELL, Split
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.parallel import Progress, run_all

_MOST_TASKS = 25
# Least squares shares starts when it leaves out more people than this in turn, or has more cells than this.
_MOST_FULL_SEARCHES = 40
_MOST_CELLS_SEARCHED = 15_000
# A shared start lacks no more than about these shares of the people, or of the cells.
_SHARE_OF_PEOPLE = 0.2
_SHARE_OF_CELLS = 0.4
# Fewer refits than this do not repay the cost of their start.
_FEWEST_SHARING = 3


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
        batches = [batch for model in missing for batch in _batches(self.study, model, self.splits)]
        task = f"Hold-out, {self.study.scheme}"
        values = run_all(partial(_predict, self.study), batches, task=task, jobs=jobs, progress=progress)
        by_split: dict[tuple[str, int], Array] = {}
        for batch, predicted in zip(batches, values, strict=True):
            ends = np.cumsum([len(split.rows) for split in batch.splits])
            by_split |= {
                (batch.model, place): part
                for place, part in zip(batch.places, np.split(predicted, ends[:-1]), strict=True)
            }
        added = {
            model: np.concatenate([by_split[model, place] for place in range(len(self.splits))])
            for model in missing
        }
        return replace(self, predicted={**self.predicted, **added})


class _Batch(NamedTuple):
    model: str
    places: range  # among all the splits
    splits: Sequence[Split]
    share_start: bool


def _predict(study: RefitInputs, batch: _Batch) -> Array:
    predict = predict_cells if study.scheme == RANDOM_CELL else predict_people
    return predict(study, batch.model, batch.splits, batch.share_start)


def _batches(study: RefitInputs, model: str, splits: Sequence[Split]) -> list[_Batch]:
    """The design alone decides, so neither the answers nor the number of workers can change a start."""
    size = _refits_per_start(study, model, splits)
    share_start = size >= _FEWEST_SHARING
    if model in MEANS:
        size = len(splits)
    elif not share_start:
        size = max(ceil(len(splits) / _MOST_TASKS), study.stack_size if model in LEAST_SQUARES else 1)
    # Splits are dealt out in turn: a start without neighbouring people could lack most of a stimulus's viewers.
    count = ceil(len(splits) / size)
    return [
        _Batch(model, range(first, len(splits), count), splits[first::count], share_start)
        for first in range(count)
    ]


def _refits_per_start(study: RefitInputs, model: str, splits: Sequence[Split]) -> int:
    """0 where each refit has to start afresh."""
    if study.calibration is not None:
        return 0
    data = study.data
    is_large = model in LEAST_SQUARES and data.rates.size > _MOST_CELLS_SEARCHED
    if study.scheme == RANDOM_CELL:
        most = int(_SHARE_OF_CELLS * data.observed.sum() / len(splits[0].rows))
        return min(most, len(splits)) if is_large or model == HIERARCHICAL else 0
    is_long = model in LEAST_SQUARES and len(splits) > _MOST_FULL_SEARCHES
    return ceil(_SHARE_OF_PEOPLE * len(splits)) if is_large or is_long else 0

"""Which cells each hold-out scheme predicts. Only the design and the seed decide, never a rate."""

from typing import NamedTuple

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.model.linking import linked_sets, require_one_scale
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import NotEstimableError

RANDOM_CELL, LEAVE_ONE_OUT = SCHEMES = ("random-cell", "leave-one-out")

# A threshold and a noise need two cells to remain.
LEAST_CELLS = 3
MOST_PEOPLE_ONE_AT_A_TIME = 300
FOLDS = 20


class Split(NamedTuple):
    """The cells to predict after one refit, person by person."""

    rows: Indices
    columns: Indices


def random_cells(observed: Mask, runs: int, seed: int) -> list[Split]:
    """In each run, one cell of each person. Run k is the same however many runs follow."""
    candidates = observed & (observed.sum(axis=0) > 1) & (observed.sum(axis=1) >= LEAST_CELLS)[:, None]
    rows = np.flatnonzero(candidates.any(axis=1))
    so_far = candidates[rows].cumsum(axis=1)
    rng = np.random.default_rng(seed)
    splits = []
    for _ in range(runs):
        columns = (so_far > rng.integers(so_far[:, -1])[:, None]).argmax(axis=1)
        held = np.zeros_like(observed)
        held[rows, columns] = True
        # A cell goes back when it is all that ties its stimulus to the person's other stimuli.
        while True:
            training = observed & ~held
            labels = _set_labels(training)
            ties = np.argwhere(held & (labels != labels[training.argmax(axis=1)][:, None]))
            if not len(ties):
                break
            held[tuple(rng.choice(ties))] = False
        splits.append(Split(*np.nonzero(held)))
    return [split for split in splits if len(split.rows)]


def left_out_people(data: Dataset, known: Array | None, seed: int) -> list[Split]:
    """Every cell of each person in turn, or of each random fold of people."""
    observed = data.observed
    people = np.flatnonzero(observed.sum(axis=1) >= LEAST_CELLS)
    folds = list(people[:, None])
    if len(people) > MOST_PEOPLE_ONE_AT_A_TIME:
        folds = np.array_split(np.random.default_rng(seed).permutation(people), FOLDS)
    splits = [_fold_split(observed, np.sort(fold)) for fold in folds]
    return [split for split in splits if len(split.rows) and _can_fit_rest(data, known, split)]


def _fold_split(observed: Mask, fold: Indices) -> Split:
    while True:
        training = np.delete(observed, fold, axis=0)
        cells = observed[fold] & training.any(axis=0)
        labels = _set_labels(training)
        # People stay in when they alone join two sets of stimuli, or have too few cells that others share.
        joins = (cells & (labels != labels[cells.argmax(axis=1)][:, None])).any(axis=1)
        stays = joins | (cells.sum(axis=1) < LEAST_CELLS)
        if not stays.any():
            rows, columns = np.nonzero(cells)
            return Split(fold[rows], columns)
        fold = np.delete(fold, stays.argmax())


def _can_fit_rest(data: Dataset, known: Array | None, split: Split) -> bool:
    if known is None:
        return len(data.rates) - len(np.unique(split.rows)) >= 2
    rest = without_people(data, split)
    try:
        require_one_scale(rest, known[np.isin(data.stimulus_ids, rest.stimulus_ids)])
    except NotEstimableError:
        return False
    return True


def without_people(data: Dataset, split: Split) -> Dataset:
    return data.select(np.delete(np.arange(len(data.rates)), split.rows))


def _set_labels(observed: Mask) -> Indices:
    return np.argmax(linked_sets(observed), axis=0)

"""The refits of the leave-one-out scheme: the stimuli without some people, and then each of those without each cell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mcgurk.data.cells import Cells
from mcgurk.data.dataset import Dataset
from mcgurk.diagnostics.predictors import (
    LEAST_SQUARES,
    PERSON_MEAN,
    STIMULUS_MEAN,
    RefitInputs,
    least_squares_refits,
    least_squares_start,
    predicted_answers,
)
from mcgurk.diagnostics.splits import Split, without_people
from mcgurk.model.equation import fusion_probability
from mcgurk.model.fitting import fit
from mcgurk.model.least_squares_solver import LeastSquaresSolution, solve_people_of_each
from mcgurk.model.mishearing import misheard_matrix
from mcgurk.support.arrays import Array, Indices

_CELLS_AT_ONCE = 250_000


class _Variants(NamedTuple):
    """A row for each held-out cell, with the person's other cells."""

    people: Indices  # of each row
    stimuli: Indices  # of each column
    held: Indices  # the column that each row lacks
    rates: Array


def predict_people(study: RefitInputs, model: str, splits: Sequence[Split], share_start: bool) -> Array:
    """With `share_start`, every refit starts from a fit that lacks the people of all these splits."""
    rates = study.data.rates
    predicted: Iterator[Array]
    if model == PERSON_MEAN:
        predicted = (np.nanmean(each.rates, axis=1) for split in splits for each in _variants(rates, split))
    elif model == STIMULUS_MEAN:
        predicted = (_stimulus_means(rates, split) for split in splits)
    elif model in LEAST_SQUARES:
        predicted = _by_least_squares(study, model, splits, share_start)
    else:
        predicted = (each for split in splits for each in _by_plain_fit(study, model, split))
    return np.concatenate(list(predicted))


def _variants(rates: Array, split: Split) -> Iterator[_Variants]:
    """Some people at a time, to bound memory."""
    first_of_person = np.searchsorted(split.rows, split.rows)
    chunk_of = first_of_person * rates.shape[1] // _CELLS_AT_ONCE
    for chunk in np.unique(chunk_of):
        people = split.rows[chunk_of == chunk]
        stimuli, held = np.unique(split.columns[chunk_of == chunk], return_inverse=True)
        theirs = rates[people][:, stimuli]
        theirs[np.arange(len(held)), held] = np.nan
        yield _Variants(people, stimuli, held, theirs)


def _stimulus_means(rates: Array, split: Split) -> Array:
    stimuli, column = np.unique(split.columns, return_inverse=True)
    return np.nanmean(np.delete(rates, split.rows, axis=0)[:, stimuli], axis=0)[column]


def _by_least_squares(
    study: RefitInputs, model: str, splits: Sequence[Split], share_start: bool
) -> Iterator[Array]:
    rates, start = study.data.rates, None
    if share_start:
        everyone_left_out = np.concatenate([split.rows for split in splits])
        start = least_squares_start(study, model, np.delete(rates, everyone_left_out, axis=0))
    for first in range(0, len(splits), study.stack_size):
        some = splits[first : first + study.stack_size]
        trained = zip(some, _fitted_stimuli(study, model, some, start), strict=True)
        work = ((variants, found) for split, found in trained for variants in _variants(rates, split))
        for _, alike in groupby(work, key=lambda each: each[0].rates.shape):
            yield from _scored(model, *zip(*alike, strict=True))


def _fitted_stimuli(
    study: RefitInputs, model: str, splits: Sequence[Split], start: LeastSquaresSolution | None
) -> Iterator[LeastSquaresSolution]:
    """Without each split's people. A stimulus that only they saw has a disparity of NaN."""

    def layout(rates: Array) -> tuple[int, list[bool]]:
        return len(rates), list(np.any(~np.isnan(rates), axis=0))

    known = study.known
    training = (np.delete(study.data.rates, split.rows, axis=0) for split in splits)
    for (_, seen), alike in groupby(training, key=layout):
        rates = np.stack(list(alike))[:, :, seen]
        for found in least_squares_refits(study, model, rates, None if known is None else known[seen], start):
            disparity = np.full(len(seen), np.nan)
            disparity[seen] = found.disparity
            yield found._replace(disparity=disparity)


def _scored(
    model: str, variants: Sequence[_Variants], trained: Sequence[LeastSquaresSolution]
) -> Iterator[Array]:
    """Each row is fitted on the trained disparities, and predicts the cell that it lacks."""
    at_once = max(1, _CELLS_AT_ONCE // variants[0].rates.size)
    for first in range(0, len(variants), at_once):
        some, fits = variants[first : first + at_once], trained[first : first + at_once]
        disparity = np.stack([found.disparity[each.stimuli] for each, found in zip(some, fits, strict=True)])
        noise = np.array([found.noise[0] for found in fits]) if LEAST_SQUARES[model] else None
        people = solve_people_of_each(np.stack([each.rates for each in some]), disparity, noise)
        for each, found in zip(some, people, strict=True):
            yield fusion_probability(found.threshold, found.noise, found.disparity[each.held])


def _by_plain_fit(study: RefitInputs, method: str, split: Split) -> Iterator[Array]:
    data = study.data
    trained = fit(without_people(data, split), method, seed=study.seed, calibration=study.calibration)
    misheard = misheard_matrix(data)
    for people, stimuli, held, rates in _variants(data.rates, split):
        cells = np.ix_(people, stimuli)
        seen = Cells.of_arrays(rates, None if data.trials is None else data.trials[cells])
        if misheard is not None:
            seen = replace(seen, misheard=misheard[cells][~np.isnan(rates)])
        ids = tuple(map(str, range(len(people)))), tuple(data.stimulus_ids[column] for column in stimuli)
        scored = fit(Dataset(*ids, seen), method, seed=study.seed, calibration=trained)
        yield predicted_answers(scored, None if misheard is None else misheard[cells])[
            np.arange(len(held)), held
        ]

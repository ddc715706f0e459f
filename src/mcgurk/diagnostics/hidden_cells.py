"""The refits of the random-cell scheme: everything is fitted again without one cell of each person."""

from collections.abc import Iterator, Sequence

import numpy as np

from mcgurk.diagnostics.predictors import (
    HIERARCHICAL,
    LEAST_SQUARES,
    MEANS,
    RefitInputs,
    least_squares_refits,
    least_squares_start,
    mean_rates,
    predicted_answers,
)
from mcgurk.diagnostics.splits import Split
from mcgurk.model.equation import fusion_probability
from mcgurk.model.fitting import fit
from mcgurk.model.hierarchical_refits import predict_hidden
from mcgurk.model.mishearing import misheard_matrix
from mcgurk.support.arrays import Array, Mask


def predict_cells(study: RefitInputs, model: str, splits: Sequence[Split], share_start: bool) -> Array:
    """With `share_start`, every refit starts from a fit that lacks the cells of all these splits."""
    if model == HIERARCHICAL and study.calibration is None:
        return predict_hidden(study.data, splits, share_start)
    predicted: Iterator[Array]
    if model in MEANS:
        predicted = (mean_rates(model, _rates_without(study, [split]))[split] for split in splits)
    elif model in LEAST_SQUARES:
        predicted = _by_least_squares(study, model, splits, share_start)
    else:
        predicted = (_by_plain_fit(study, model, split) for split in splits)
    return np.concatenate(list(predicted))


def _hidden(study: RefitInputs, splits: Sequence[Split]) -> Mask:
    hidden = np.zeros(study.data.rates.shape, bool)
    for split in splits:
        hidden[split] = True
    return hidden


def _rates_without(study: RefitInputs, splits: Sequence[Split]) -> Array:
    return np.where(_hidden(study, splits), np.nan, study.data.rates)


def _by_least_squares(
    study: RefitInputs, model: str, splits: Sequence[Split], share_start: bool
) -> Iterator[Array]:
    start = least_squares_start(study, model, _rates_without(study, splits)) if share_start else None
    for first in range(0, len(splits), study.stack_size):
        some = splits[first : first + study.stack_size]
        rates = np.stack([_rates_without(study, [split]) for split in some])
        for (rows, columns), found in zip(
            some, least_squares_refits(study, model, rates, study.known, start), strict=True
        ):
            yield fusion_probability(found.threshold[rows], found.noise[rows], found.disparity[columns])


def _by_plain_fit(study: RefitInputs, method: str, split: Split) -> Array:
    training = study.data.without_cells(_hidden(study, [split]))  # the split leaves no row or column empty
    return predicted_answers(
        fit(training, method, seed=study.seed, calibration=study.calibration), misheard_matrix(study.data)
    )[split]

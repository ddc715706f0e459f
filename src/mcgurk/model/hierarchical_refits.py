"""What the hierarchical model predicts for cells that are hidden from it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.model.equation import fusion_probability, with_lapses, with_mishearing
from mcgurk.model.hierarchical.maximising import counts_of
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.model.hierarchical.posterior import Counts, posteriors
from mcgurk.model.hierarchical.refitting import Nearby, refit
from mcgurk.model.mishearing import misheard_matrix
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.parallel import one_thread

# The rows and columns of hidden cells, with at most one in a row.
Hidden = tuple[Indices, Indices]


def predict_hidden(data: Dataset, runs: Sequence[Hidden], share_start: bool) -> Array:
    """Of each run in turn. With `share_start`, every refit starts from a fit that lacks the cells of all the runs."""
    misheard = misheard_matrix(data)
    counts = counts_of(data, misheard=misheard)
    nearby = None
    with one_thread():
        if share_start:
            with suppress(NotEstimableError):
                nearby = Nearby.of(_without(counts, runs))
        predicted = [_expected(refit(_without(counts, [run]), nearby), run) for run in runs]
    rows, columns = map(np.concatenate, zip(*runs, strict=True))
    # Trials of the sound alone are not hidden, so they give a hidden cell's mishearing too.
    return with_mishearing(np.concatenate(predicted), None if misheard is None else misheard[rows, columns])


def _without(counts: Counts, runs: Sequence[Hidden]) -> Counts:
    kept = np.ones(counts.trials.shape, bool)
    for run in runs:
        kept[run] = False
    return counts.part(kept=kept)


def _expected(found: Estimate, hidden: Hidden) -> Array:
    """The equation, averaged over each person's posterior."""
    rows, columns = hidden
    counts, layout = found.model.counts, found.model.layout
    values, nodes = found.after_step()
    disparity, expected = np.zeros((2, len(counts.trials)))
    disparity[rows] = values[layout["disparity"]][columns]
    for batch in posteriors(counts, layout, values, nodes):
        threshold, log_noise = batch.nodes.positions()
        fusion = fusion_probability(threshold, np.exp(log_noise), disparity[batch.people, None])
        expected[batch.people] = np.einsum("pn,pn->p", fusion, batch.weight)
    return with_lapses(expected[rows].clip(0, 1), layout.lapse(values).item())

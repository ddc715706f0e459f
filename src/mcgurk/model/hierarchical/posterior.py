"""Each person's posterior over threshold and log noise, given the shared parameters."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcgurk.model.hierarchical.lookup import Located, Outcomes, Tables
from mcgurk.model.hierarchical.nodes import Nodes, Weighed
from mcgurk.model.hierarchical.population import Normals
from mcgurk.support.arrays import Array, Indices

_MOST_OUTCOMES = 3000  # bounds the tables' memory
_LOOKUPS_AT_ONCE = 260_000
_MOST_PASSES = 40


class Counts:
    """People × stimuli counts (0 of 0 where unseen), in blocks of people who share tables."""

    def __init__(self, fused: Array, trials: Array) -> None:
        self.fused, self.trials = np.nan_to_num(fused), trials
        people, stimuli = trials.shape
        self.blocks = [(0, Outcomes(self.fused, trials))]
        if self.blocks[0][1].count > _MOST_OUTCOMES:
            size = max(1, _MOST_OUTCOMES // stimuli)
            self.blocks = [
                (first, Outcomes(self.fused[first : first + size], trials[first : first + size]))
                for first in range(0, people, size)
            ]


class Posterior(NamedTuple):
    """Of a batch of people. Node arrays are people × nodes."""

    people: slice
    nodes: Nodes
    threshold: Array
    log_noise: Array
    weight: Array
    log_evidence: Array
    better_nodes: Nodes
    tables: Tables
    where: Located


def posteriors(
    counts: Counts,
    disparity: Array,
    cell_parameters: Array,
    normals: Normals,
    nodes: Nodes,
    *,
    derivatives: bool = False,
    tolerance: float = 1.0,
) -> Iterator[Posterior]:
    """Batch by batch, to bound memory. `nodes` is a first guess, which is moved in place until it fits."""
    size = max(1, _LOOKUPS_AT_ONCE // (len(disparity) * nodes.grid.size))
    for block_start, outcomes in counts.blocks:
        tables = Tables(outcomes, cell_parameters, derivatives)
        for first in range(0, outcomes.codes.shape[1], size):
            codes = outcomes.codes[:, first : first + size]
            people = slice(block_start + first, block_start + first + codes.shape[1])
            yield _settled(people, tables, codes, disparity, normals.rows(people), nodes[people], tolerance)


def _settled(
    people: slice,
    tables: Tables,
    codes: Indices,
    disparity: Array,
    normals: Normals,
    nodes: Nodes,
    tolerance: float,
) -> Posterior:
    def weigh(who: Indices | slice) -> tuple[Weighed, Located]:
        theirs = nodes[who]
        threshold, log_noise = theirs.positions()
        where = tables.locate(codes[:, who], disparity, threshold, np.exp(log_noise))
        return theirs.weigh(
            tables.log_likelihood(where) + normals.rows(who).log_density(threshold, log_noise)
        ), where

    found, where = weigh(slice(None))
    for _ in range(_MOST_PASSES):
        unsettled = np.flatnonzero(found.misfit > tolerance)
        if not len(unsettled):
            break
        nodes[unsettled] = found.better[unsettled]
        again, where_again = weigh(unsettled)
        for whole, part in zip(found, again, strict=True):
            whole[unsettled] = part  # type: ignore[index]
        where.entry[:, unsettled], where.offset[:, unsettled] = where_again
        # A posterior with two peaks may never sit quite still.
        tolerance *= 1.05
    return Posterior(
        people, nodes, *nodes.positions(), found.weight, found.log_evidence, found.better, tables, where
    )

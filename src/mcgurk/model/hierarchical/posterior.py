"""Each person's posterior over threshold and log noise, given the shared parameters."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from mcgurk.model.hierarchical.lookup import Located, Outcomes, Tables, tables_at
from mcgurk.model.hierarchical.nodes import Nodes, Weighed
from mcgurk.model.hierarchical.normals import Normals
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.memory import keep_freed_memory

_MOST_OUTCOMES = 3000  # bounds the tables' memory
_LOOKUPS_AT_ONCE = 400_000
# The fusion rates of guessing among two, three or four answers, and how usual each is.
_CHANCE_RATES = {1 / 2: 0.6, 1 / 3: 0.2, 1 / 4: 0.2}
_MOST_PASSES = 40
# A posterior with two peaks may never sit quite still, so each pass asks a little less.
_RELENTING = 1.05


class Counts:
    """People × stimuli counts (0 of 0 where unseen), and any rates of mishearing. Blocks of people share tables."""

    def __init__(
        self, fused: Array, trials: Array, group: Indices | None = None, misheard: Array | None = None
    ) -> None:
        self.fused = np.nan_to_num(fused)
        self.trials = trials
        self.misheard = misheard
        self.group = np.zeros(len(trials), np.intp) if group is None else group

    @cached_property
    def blocks(self) -> list[tuple[int, Outcomes]]:
        """Each block's first person, and its outcomes."""
        people, stimuli = self.trials.shape
        whole = self._block(0, people)
        if whole[1].count <= _MOST_OUTCOMES:
            return [whole]
        size = max(1, _MOST_OUTCOMES // stimuli)
        return [self._block(first, size) for first in range(0, people, size)]

    def _block(self, first: int, size: int) -> tuple[int, Outcomes]:
        people = slice(first, first + size)
        return first, Outcomes(
            self.fused[people], self.trials[people], self.group[people], self.misheard_of(people)
        )

    def misheard_of(self, people: Indices | slice) -> Array | None:
        return None if self.misheard is None else self.misheard[people]

    @cached_property
    def log_chance(self) -> Array:
        """The log-likelihood of each person's answers if all of them were guesses."""
        fused, unfused = self.fused, self.trials - self.fused
        orders = (gammaln(self.trials + 1) - gammaln(fused + 1) - gammaln(unfused + 1)).sum(axis=1)
        rates, weights = np.array(list(_CHANCE_RATES.items())).T
        by_rate = np.outer(fused.sum(axis=1), np.log(rates)) + np.outer(unfused.sum(axis=1), np.log1p(-rates))
        return orders + np.logaddexp.reduce(by_rate + np.log(weights), axis=1)

    def part(self, people: Indices | slice = slice(None), kept: Mask | bool = True) -> "Counts":
        """Of these people, with just the cells that are `kept`."""
        return Counts(
            self.fused[people] * kept,
            self.trials[people] * kept,
            self.group[people],
            self.misheard_of(people),
        )

    def of_stimuli(self, stimuli: Mask) -> "Counts":
        misheard = None if self.misheard is None else self.misheard[:, stimuli]
        return Counts(self.fused[:, stimuli], self.trials[:, stimuli], self.group, misheard)


class Posterior(NamedTuple):
    """Of a batch of people. `weight` is people × nodes."""

    people: slice
    nodes: Nodes
    weight: Array
    log_evidence: Array
    better_nodes: Nodes
    tables: Tables
    where: Located


def posteriors(
    counts: Counts,
    layout: Layout,
    values: Array,
    nodes: Nodes,
    *,
    derivatives: bool = False,
    tolerance: float = 1.0,
) -> Iterator[Posterior]:
    """Batch by batch, to bound memory. `nodes` is a first guess, which is moved in place until it fits."""
    keep_freed_memory()
    disparity = values[layout["disparity"]]
    normals = layout.normals(values)
    cell_parameters = tuple(map(tuple, layout.cell_parameters(values).tolist()))
    size = max(1, _LOOKUPS_AT_ONCE // (len(disparity) * nodes.grid.size))
    for block_start, outcomes in counts.blocks:
        tables = tables_at(outcomes, cell_parameters, len(layout.cell_names) if derivatives else 0)
        for first in range(0, outcomes.codes.shape[1], size):
            some = slice(first, first + size)
            codes = outcomes.codes[:, some]
            misheard = None if outcomes.misheard_codes is None else outcomes.misheard_codes[:, some]
            people = slice(block_start + first, block_start + first + codes.shape[1])
            yield _settled(
                people, tables, codes, misheard, disparity, normals.rows(people), nodes[people], tolerance
            )


def _settled(
    people: slice,
    tables: Tables,
    codes: Indices,
    misheard: Indices | None,
    disparity: Array,
    normals: Normals,
    nodes: Nodes,
    tolerance: float,
) -> Posterior:
    def weigh(who: Indices | slice) -> tuple[Weighed, Located]:
        theirs = nodes[who]
        where = tables.locate(
            codes[:, who], None if misheard is None else misheard[:, who], disparity, theirs
        )
        log_density = theirs.along_rows(
            *normals.rows(who).log_density(theirs.centre, theirs.sd, theirs.log_noise)
        )
        log_density += tables.log_likelihood.at(where).sum(axis=0)
        return theirs.weigh(log_density), where

    found, where = weigh(slice(None))
    for _ in range(_MOST_PASSES):
        unsettled = np.flatnonzero(found.misfit > tolerance)
        if not len(unsettled):
            break
        nodes[unsettled] = found.better[unsettled]
        again, where_again = weigh(unsettled)
        for whole, part in zip(found, again, strict=True):
            whole[unsettled] = part  # type: ignore[index]
        where.update(unsettled, where_again)
        tolerance *= _RELENTING
    return Posterior(people, nodes, found.weight, found.log_evidence, found.better, tables, where)

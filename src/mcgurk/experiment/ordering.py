"""Pseudorandom orders of trials."""

from collections.abc import Mapping

import numpy as np


def interleaved(first: Mapping[str, int], second: Mapping[str, int], rng: np.random.Generator) -> list[str]:
    """Two kinds of trial (name to count), each spread over the whole list, at places that cannot be foreseen."""
    kinds = [_without_repeats(counts, rng) for counts in (first, second)]
    places = np.concatenate([(np.arange(len(kind)) + rng.random(len(kind))) / len(kind) for kind in kinds])
    names = kinds[0] + kinds[1]
    return [names[index] for index in places.argsort()]


def _without_repeats(counts: Mapping[str, int], rng: np.random.Generator) -> list[str]:
    """No name follows itself, unless it is more than half of the trials."""
    names = list(counts)
    left = np.array(list(counts.values()), dtype=float)
    order: list[int] = []
    for remaining in range(int(left.sum()), 0, -1):
        weight = left.copy()
        if order and left[order[-1]] < remaining:
            weight[order[-1]] = 0
        if order and 2 * left[order[-1]] > remaining + 1:
            weight = left.copy()  # repeats cannot be avoided, so they fall anywhere
        elif 2 * weight.max() > remaining:
            weight = 1.0 * (weight == weight.max())  # any other choice would force a repeat later
        order.append(int(rng.choice(len(left), p=weight / weight.sum())))
        left[order[-1]] -= 1
    return [names[index] for index in order]

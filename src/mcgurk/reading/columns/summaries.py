"""Totals and means that their numbers give away, in whatever language they are labelled."""

import numpy as np

from mcgurk.reading.columns.numbers import numbers_by_row
from mcgurk.reading.table import Column, combinations
from mcgurk.support.arrays import Array, Mask

_ROUNDING = 0.0051  # of a mean that is written with two decimals


def sums_up(last: Array, others: Array, evidence: int = 1) -> bool:
    """Whether `last` is the sum or the mean of the rows of `others`, which differ in `evidence` places or more."""
    filled = ~np.isnan(last) & ~np.isnan(others).all(axis=0)
    last, others = last[filled], others[:, filled]
    if len(last) < 2 or np.count_nonzero(np.nanmax(others, axis=0) > np.nanmin(others, axis=0)) < evidence:
        return False
    # Any row is the sum of its like and zeros.
    has_parts = int(np.count_nonzero(np.nansum(others, axis=1))) > 1
    return has_parts and any(
        np.allclose(last, total(others, axis=0), 0, _ROUNDING) for total in (np.nansum, np.nanmean)
    )


def subtotals(label: Column, within: Column, fused: Column, trials: Column) -> Mask:
    """The rows of a label whose fusions and trials, in every group `within`, are the sums of two or more others."""
    group = combinations(within.codes)[0]
    is_sum = np.bincount(group)[group] > 2
    counts = [np.nan_to_num(numbers_by_row(column)) for column in (fused, trials)]
    for values in counts:
        is_sum &= np.isclose(2 * values, np.bincount(group, values)[group])
    is_always = np.bincount(label.codes, is_sum, len(label.values)) == label.counts
    # With no fusions, or nothing else, a stimulus that has twice the trials of two others would pass for their sum.
    is_mixed = np.bincount(label.codes, (counts[0] > 0) & (counts[0] < counts[1]), len(label.values)) > 0
    return np.asarray((is_always & is_mixed & (label.counts > 1))[label.codes])

"""Small statistics that several analyses use. Importing scipy.stats would take longer than most analyses."""

from collections.abc import Callable
from itertools import permutations
from math import exp, lgamma
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr, stdtrit

from mcgurk.support.arrays import Array

# Numbers closer than this differ only by rounding.
DECIMALS = 10
# Every interval is a central 95% one.
TAILS = (0.025, 0.975)
Z_95 = float(ndtri(TAILS[1]))
# Up to this many pairs, every order of them is tried.
_MOST_FOR_EXACT_TEST = 8


def mean_and_sem(matrix: Array, axis: int) -> tuple[Array, Array]:
    """Ignores NaN. The SEM of a single value is NaN."""
    count = (~np.isnan(matrix)).sum(axis=axis)
    mean = np.nanmean(matrix, axis=axis)
    squares = np.nansum((matrix - np.expand_dims(mean, axis)) ** 2, axis=axis)
    return mean, np.sqrt(ratio(squares, count * (count - 1.0)))


def ratio(numerator: Array | float, denominator: Array | float) -> Array:
    """NaN where the denominator is zero, or only rounding error."""
    return numerator / np.where(np.abs(denominator) > 1e-12, denominator, np.nan)


def jackknife(statistic: Callable[..., Array], *sums: Array) -> tuple[float, float]:
    """A statistic of the totals of `sums`, and its standard error from leaving out each entry in turn."""
    value = float(statistic(*(part.sum() for part in sums)))
    if len(sums[0]) < 2:
        return value, np.nan
    without = statistic(*(part.sum() - part for part in sums))
    return value, float(np.sqrt((len(without) - 1) * without.var()))


def root_mean(total: Array, count: Array) -> Array:
    return np.sqrt(total / count)


def t_p_value(t: Array | float, df: Array | float) -> Array:
    return 2 * stdtr(df, -np.abs(t))


def paired_t(differences: Array) -> dict[str, float]:
    mean, sem = mean_and_sem(differences, 0)
    t, df = float(ratio(mean, sem)), len(differences) - 1
    return {"t": t, "df": df, "p_value": float(t_p_value(t, df))}


class Test(NamedTuple):
    estimate: float
    low: float
    high: float
    p_value: float
    se: float
    df: float

    @classmethod
    def of(cls, estimate: float, se: float, df: float) -> "Test":
        half = float(stdtrit(df, TAILS[1])) * se
        p_value = float(t_p_value(estimate / se, df)) if se > 1e-12 else np.nan
        return cls(float(estimate), estimate - half, estimate + half, p_value, float(se), float(df))


def welch(first: Array, second: Array) -> Test:
    """The second mean less the first."""
    variances = np.array([values.var(ddof=1) / len(values) for values in (first, second)])
    shares = (variances + 1e-300) / (variances + 1e-300).sum()
    df = 1 / (shares**2 / [len(first) - 1, len(second) - 1]).sum()
    return Test.of(second.mean() - first.mean(), np.sqrt(variances.sum()), df)


def holm(p_values: Array) -> Array:
    """Adjusted for the number of tests; NaN is no test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def mid_ranks(values: Array) -> Array:
    """Along the last axis; NaN stays NaN."""
    return pd.DataFrame(np.round(values, DECIMALS).T).rank().to_numpy().T.reshape(values.shape)


def standardised(values: Array) -> Array:
    """Centred and of length 1 along the last axis, so that dot products are correlations. NaN if constant."""
    centred = values - np.nanmean(values, axis=-1, keepdims=True)
    return ratio(centred, np.sqrt(np.nansum(centred * centred, axis=-1, keepdims=True)))


def pearson(first: Array, second: Array) -> float:
    return float(np.clip(standardised(first) @ standardised(second), -1, 1))


def spearman(first: Array, second: Array) -> tuple[float, float]:
    """The correlation and its two-sided p-value: exact for a few pairs, and from Student's t beyond."""
    x, y = standardised(mid_ranks(first)), standardised(mid_ranks(second))
    r, count = float(np.clip(x @ y, -1, 1)), len(x)
    if np.isnan(r):
        return r, r
    if count <= _MOST_FOR_EXACT_TEST:
        return r, float(np.mean(np.abs(np.array(list(permutations(x))) @ y) >= abs(r) - 1e-9))
    approximate = t_p_value(r * np.sqrt((count - 2) / max(1 - r * r, 1e-300)), count - 2)
    # No ordering is rarer than one in n!, whatever the approximation says.
    return r, float(np.maximum(approximate, 2 * exp(-lgamma(count + 1))))

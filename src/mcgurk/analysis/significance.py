"""t-tests with their intervals, and the adjustment for several of them."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from mcgurk.analysis.statistics import t_p_value
from mcgurk.model import Array


class Test(NamedTuple):
    estimate: float
    low: float
    high: float
    p_value: float
    se: float
    df: float

    @classmethod
    def of(cls, estimate: float, se: float, df: float) -> "Test":
        half = float(stdtrit(df, 0.975)) * se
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

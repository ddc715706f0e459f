"""Tests of linear contrasts, with standard errors from how much people differ.

To first order, an estimate's error is a sum of independent terms, one for each person: their influence function ψ,
summed over their rows. So its variance is, group by group,

    V = Σ_groups Σ_people c ψ²

where c makes up for residuals being smaller than errors. With a the weight of a person in the contrast and h their
leverage, c = r Σ a² / Σ r a²(1 − h) over the group, which is n / (n − 1) without covariates. The restraint r is 1,
except for the two people of greatest weight, whom it brings down to the third: a variance that rested on one extreme
person's residual would be worthless. The degrees of freedom are Welch and Satterthwaite's. For cell means, all this
is exactly the paired t-test or Welch's test.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from mcgurk.support.arrays import Array, Indices
from mcgurk.support.statistics import TAILS, t_p_value

# Smaller variances are rounding error.
_NO_VARIANCE = 1e-22
# Nobody counts for more in a variance than the person of this rank in their group.
_RANK_OF_LIMIT = 3
# Beyond this condition number, a covariance is not inverted.
_WORST_CONDITION = 1e10
# Added to both sides of a ratio, so that 0 / 0 is 1.
_TINY = 1e-150
_UNIT_NODES, _UNIT_WEIGHTS = np.polynomial.hermite_e.hermegauss(11)
# In SDs of the unit's logarithm: where an interval's end is looked for. They reach past the nodes.
_STRETCHES = 5.2 * np.linspace(-1, 1, 21) ** 3


class Coefficients(NamedTuple):
    """Estimates of the coefficients of a design matrix.

    influence   rows × coefficients
    held        the covariance that no row shows: where priors hold an estimate, people agree too well
    step        the least by which one row can differ from another; it stands in when none does
    unit_sd     the SD of the log of the estimates' unit, which widens intervals and leaves tests alone
    """

    values: Array
    influence: Array
    held: Array | None = None
    step: float = 0.0
    unit_sd: float = 0.0


class Tests(NamedTuple):
    """An entry for each contrast."""

    estimate: Array
    low: Array
    high: Array
    se: Array
    df: Array
    p_value: Array


class JointTest(NamedTuple):
    f: float
    df1: float
    df2: float
    p_value: float


@dataclass(frozen=True)
class Sandwich:
    """`person` gives each row's person, in order, and `group` each person's group.

    For `test_each` alone, `matrix` may be a stack of matrices of full rank, one for each outcome.
    """

    matrix: Array
    person: Indices
    group: Indices

    @cached_property
    def solver(self) -> Array:
        """Coefficients × rows: the weights of least squares."""
        matrix = self.matrix
        if matrix.ndim > 2:  # the normal equations are many times quicker
            return np.asarray(np.linalg.inv(matrix.mT @ matrix) @ matrix.mT, dtype=float)
        return np.asarray(np.linalg.pinv(matrix), dtype=float)

    @cached_property
    def leverage(self) -> Array:
        return np.minimum(np.einsum("...rk,...kr->...r", self.matrix, self.solver), 1)

    def regress(self, outcome: Array, step: float = 0.0) -> Coefficients:
        values = self.solver @ outcome
        return Coefficients(values, (self.solver * (outcome - self.matrix @ values)).T, step=step)

    @cached_property
    def _first_rows(self) -> Indices:
        return np.searchsorted(self.person, np.arange(len(self.group)))

    @cached_property
    def _members(self) -> Array:
        return (self.group == np.arange(self.group.max() + 1)[:, None]).astype(float)

    def _by_person(self, values: Array) -> Array:
        return values if len(values) == len(self.group) else np.add.reduceat(values, self._first_rows)

    def _corrections(self, squared_weights: Array) -> tuple[Array, Array]:
        """c as people × contrasts, and the degrees of freedom as groups × contrasts, from a² as rows × contrasts."""
        members = self._members
        leverage = np.atleast_2d(self.leverage).T
        whole = self._by_person(squared_weights)
        limit = np.array([np.sort(whole[each > 0], axis=0)[-_RANK_OF_LIMIT:][0] for each in members])
        restraint = np.minimum((limit[self.group] + _TINY) / (whole + _TINY), 1)
        shown = restraint * self._by_person(squared_weights * (1 - leverage))
        total = members @ shown
        # In a model, a group that has no weight in a contrast can still move it, through the disparities.
        takes_part = total > 1e-14 * whole.sum(axis=0)
        total = np.where(takes_part, total, 1)
        correction = np.where(takes_part[self.group], restraint * (members @ whole / total)[self.group], 1)
        sizes = members.sum(axis=1, keepdims=True)
        people = np.where(takes_part, total**2 / np.maximum(members @ shown**2, 1e-300), sizes)
        leverage = self._by_person(leverage) / np.bincount(self.person)[:, None]
        return correction, np.maximum(people * (1 - members @ leverage / sizes), 1)

    def _errors(
        self, weights: Array, influence: Array, step: Array | float, held: Array | float = 0.0
    ) -> tuple[Array, Array]:
        """Each estimate's standard error and degrees of freedom, from a and ψ as rows × estimates."""
        squared_weights = weights**2
        correction, df = self._corrections(squared_weights)
        parts = self._members @ (correction * self._by_person(influence) ** 2)
        variance = parts.sum(axis=0) + held
        variance = np.where(variance > _NO_VARIANCE, variance, squared_weights.max(axis=0) * step**2)
        return np.sqrt(variance), _welch_df(parts, df)

    def test_each(self, outcomes: Array, steps: Array, contrast: Array) -> tuple[Array, Array]:
        """The estimates and p-values of `regress` and `tests`, for one contrast of many outcomes (outcomes × rows)."""
        values = self.solver @ outcomes[:, :, None]
        residuals = outcomes - (self.matrix @ values)[:, :, 0]
        weights = np.atleast_2d(contrast @ self.solver)
        se, df = self._errors(weights.T, (weights * residuals).T, steps)
        estimate = values[:, :, 0] @ contrast
        return estimate, t_p_value(estimate / se, df)

    def tests(self, found: Coefficients, contrasts: Array) -> Tests:
        held = 0.0 if found.held is None else np.einsum("ck,ck->c", contrasts @ found.held, contrasts)
        se, df = self._errors((contrasts @ self.solver).T, found.influence @ contrasts.T, found.step, held)
        estimate = contrasts @ found.values
        estimate[np.abs(estimate) < 1e-14] = 0
        half = stdtrit(df, TAILS[1]) * se
        tests = Tests(estimate, estimate - half, estimate + half, se, df, t_p_value(estimate / se, df))
        return _with_unit_in_doubt(tests, found.unit_sd) if found.unit_sd else tests

    def joint_test(self, found: Coefficients, contrasts: Array, *, repeated: bool) -> JointTest:
        """That orthonormal contrasts are all zero.

        Between people this is Johansen's test, which for one factor is Welch's ANOVA. For `repeated` measures, or
        where some groups do not vary, it is Box's approximation, which for one group is Greenhouse and Geisser's.
        """
        count = len(contrasts)
        if count == 1:
            test = self.tests(found._replace(unit_sd=0.0), contrasts)
            return JointTest((test.estimate / test.se).item() ** 2, 1.0, test.df.item(), test.p_value.item())
        squared_weights = ((contrasts @ self.solver) ** 2).sum(axis=0)
        correction, df = (each[:, 0] for each in self._corrections(squared_weights[:, None]))
        influence = self._by_person(found.influence @ contrasts.T)
        parts = np.array([(influence.T * correction * members) @ influence for members in self._members])
        covariance = parts.sum(axis=0) + (0 if found.held is None else contrasts @ found.held @ contrasts.T)
        if covariance.trace() <= _NO_VARIANCE:
            covariance = np.eye(count) * squared_weights.max() * found.step**2 / count
            parts = np.array([covariance / len(parts)] * len(parts))
        values = contrasts @ found.values
        if repeated or np.linalg.cond(covariance) > _WORST_CONDITION:
            f = values @ values / covariance.trace()
            df1 = covariance.trace() ** 2 / (covariance**2).sum()
            df2 = covariance.trace() ** 2 / max(((parts**2).sum(axis=(1, 2)) / df).sum(), 1e-300)
        else:
            shares = parts @ np.linalg.inv(covariance)
            a = ((np.einsum("gij,gji->g", shares, shares) + np.einsum("gii->g", shares) ** 2) / df).sum() / 2
            f = values @ np.linalg.solve(covariance, values) / (count + 2 * a - 6 * a / (count + 2))
            df1, df2 = count, count * (count + 2) / (3 * max(a, 1e-300))
        df2 = min(df2, df1 * df.sum())
        return JointTest(float(f), float(df1), float(df2), float(fdtrc(df1, df2, f)))


def _welch_df(variances: Array, df: Array) -> Array:
    shares = (variances + _TINY) / (variances + _TINY).sum(axis=0)
    return 1 / (shares**2 / df).sum(axis=0)


def _with_unit_in_doubt(tests: Tests, unit_sd: float) -> Tests:
    """The intervals of each t-distributed estimate times a log-normal unit."""
    units = np.exp(unit_sd * _UNIT_NODES)
    estimate, se, df = (each[:, None, None] for each in (tests.estimate, tests.se, tests.df))
    ends = []
    for end, tail in zip((tests.low, tests.high), TAILS, strict=True):
        # An end is only ever stretched, so an interval excludes zero just when its test is significant.
        tried = np.sort(np.outer(end, np.exp(unit_sd * _STRETCHES)))
        below = stdtr(df, (tried[:, :, None] / units - estimate) / se) @ _UNIT_WEIGHTS / _UNIT_WEIGHTS.sum()
        ends.append(np.array([np.interp(tail, *pair) for pair in zip(below, tried, strict=True)]))
    return tests._replace(low=ends[0], high=ends[1])

"""A cell's log-likelihood, tabulated.

With k fusions in n trials, a mean rate μ and a dispersion θ, the beta-binomial log-likelihood is

    log C(n, k) + R(μ / θ, k) + R((1 − μ) / θ, n − k) − R(1 / θ, n),    where R(a, k) = log Γ(a + k) − log Γ(a).

It depends on person and stimulus only through the margin z = (threshold − disparity) / noise. So it is computed once
over a range of margins for each distinct outcome, and then looked up by quadratic interpolation. Tables are single
precision, which halves the time.

With mishearing, the probability is m + (1 − m) Φ(z), which is Φ(z′) for another margin z′. That z′ is looked up first,
in a table that never changes, so the same tables of outcomes serve every m.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammaln, ndtri

from mcgurk.model.equation import beta_shape, normal_cdf, with_mishearing
from mcgurk.support.arrays import Array, Indices

Single = NDArray[np.float32]

_MARGIN_LIMIT = 7.0
# Entries for each unit of margin. More trials make a sharper peak, which needs the finer steps.
_STEPS, _FINE_STEPS = 16, 48
_MOST_TRIALS_FOR_STEPS = 50
# The step of the finite differences in log dispersion and log lapse.
_DELTA = 0.02
# The mean of offset² when offsets are spread evenly over ± half a step (Sheppard's correction).
_MEAN_SQUARED_OFFSET = 1 / 12
# Rates of mishearing are rounded to this. Above the last, hardly anything of the face would show.
_MISHEARD_STEP = 0.01
_MOST_MISHEARD = 0.95
# A log-gamma function takes as long as about this many logarithms.
_LOGS_PER_GAMMA = 4


class _Counted(NamedTuple):
    """The distinct pairs of a group and a count, and which pair each of the originals is."""

    group: Indices
    counts: Array
    of: Indices

    @classmethod
    def distinct(cls, group: Indices, count: Array) -> "_Counted":
        pairs, which = np.unique(group + 1j * count, return_inverse=True)
        return cls(pairs.real.astype(np.intp), pairs.imag, which.reshape(count.shape))

    def log_rising(self, shape: Array) -> Array:
        """R(shape, count) for each pair. `shape` is parameter values × groups × margins."""
        most = self.counts.max()
        if most * shape.shape[1] > _LOGS_PER_GAMMA * len(self.counts) or (self.counts % 1).any():
            return gammaln(shape[:, self.group] + self.counts[:, None]) - gammaln(shape)[:, self.group]
        # For whole counts it is log a + log(a + 1) + … + log(a + k − 1).
        sums = np.zeros((int(most) + 1, *shape.shape))
        for count in range(int(most)):
            np.add(sums[count], np.log(shape + count), out=sums[count + 1])
        return sums[self.counts.astype(np.intp), :, self.group].transpose(1, 0, 2)


class Outcomes:
    """The distinct outcomes (a group, k and n) among some cells. `codes`, stimuli × people, gives each cell's."""

    def __init__(self, fused: Array, trials: Array, group: Indices, misheard: Array | None) -> None:
        result_of, results = pd.factorize((fused + 1j * trials).T.ravel())
        codes, keys = pd.factorize((group * len(results) + result_of.reshape(fused.T.shape)).ravel())
        self.codes: Indices = codes.reshape(fused.T.shape)
        self.count = len(keys)
        self.misheard_codes = None
        if misheard is not None:
            self.misheard_codes = np.rint(np.minimum(misheard.T, _MOST_MISHEARD) / _MISHEARD_STEP).astype(
                np.intp
            )
        group_of, result = np.divmod(keys, len(results))
        successes, totals = results.real[result], results.imag[result]
        self._tallies = _Counted.distinct(group_of, np.stack([successes, totals - successes]))
        self._totals = _Counted.distinct(group_of, totals)
        self._constant = gammaln(totals + 1) - gammaln(successes + 1) - gammaln(totals - successes + 1)
        self.steps_per_unit = _STEPS if totals.max() <= _MOST_TRIALS_FOR_STEPS else _FINE_STEPS
        self._probability = normal_cdf(_margins(self.steps_per_unit))

    def log_likelihood(self, parameters: Array) -> Array:
        """Values × outcomes × margins, for values × groups × (log dispersion, and log lapse if there are lapses)."""
        dispersion, *lapses = np.exp(parameters).transpose(2, 0, 1)[..., None]
        mean, spread = beta_shape(self._probability, dispersion, lapses[0] if lapses else 0.0)
        # 1 − μ at a margin is μ at minus that margin, so one row serves a count of either kind.
        rising = self._tallies.log_rising(mean / spread)
        successes, failures = self._tallies.of
        all_rising = self._totals.log_rising(1 / (spread if lapses else dispersion))
        return (
            rising[:, successes]
            + rising[:, failures, ::-1]
            - all_rising[:, self._totals.of]
            + self._constant[:, None]
        )


class Located(NamedTuple):
    """Where margins fall in a table: the nearest entry, and the distance from it in steps.

    With mishearing these are of z′, and `before` has where z fell in the table that gave z′.
    """

    entry: Indices
    offset: Single
    before: "Located | None" = None

    @classmethod
    def of(cls, steps: Single, codes: Indices, half: int) -> "Located":
        """In the rows `codes` of a table with `half` entries on each side of zero. It uses up `steps`."""
        np.clip(steps, -half, half, out=steps)
        nearest = np.rint(steps)
        steps -= nearest
        # Single precision holds these whole numbers exactly, and adds them faster.
        nearest += (codes * (2 * half + 1) + half).astype(np.float32)[:, :, None]
        return cls(nearest.astype(np.intp), steps)

    def update(self, people: Indices, theirs: "Located") -> None:
        self.entry[:, people] = theirs.entry
        self.offset[:, people] = theirs.offset
        if self.before is not None and theirs.before is not None:
            self.before.update(people, theirs.before)


class Quadratics(NamedTuple):
    """Near an entry, a tabulated function is value + slope × offset + half_bend × offset²."""

    value: Single
    slope: Single
    half_bend: Single

    @classmethod
    def through(cls, table: Array) -> "Quadratics":
        return cls(_value(table), _slope(table), _half_bend(table))

    def at(self, where: Located) -> Single:
        terms = look_up(self.half_bend, where)
        terms *= where.offset
        terms += look_up(self.slope, where)
        terms *= where.offset
        terms += look_up(self.value, where)
        return terms

    def derivatives(self, where: Located) -> tuple[Single, Single]:
        """The first and the second, for each step."""
        second = look_up(self.half_bend, where)
        second *= 2
        first = second * where.offset
        first += look_up(self.slope, where)
        return first, second


@cache
def misheard_margins(steps_per_unit: int) -> Quadratics:
    """z′ in steps, for each rounded rate of mishearing and each z."""
    rates = np.linspace(0, _MOST_MISHEARD, round(_MOST_MISHEARD / _MISHEARD_STEP) + 1)[:, None]
    margins = _margins(steps_per_unit)
    # Each half is computed from its own tail, where the probability keeps its digits.
    lower = with_mishearing(normal_cdf(margins), rates)
    moved = np.where(lower < 0.5, ndtri(lower), -ndtri((1 - rates) * normal_cdf(-margins)))
    return Quadratics.through(steps_per_unit * moved)


def _margins(steps_per_unit: int) -> Array:
    """One more entry at each end serves the differences."""
    half = round(_MARGIN_LIMIT * steps_per_unit) + 1
    return np.arange(-half, half + 1) / steps_per_unit


class Tables:
    """Lookups for one value of the cell parameters: groups × (log dispersion, and log lapse if there are lapses).

    With `derivatives`, `first` has the value and slope of the log-likelihood's derivative by each cell parameter, and
    `second` the value of that by each pair.
    """

    def __init__(self, outcomes: Outcomes, parameters: Array, derivatives: bool) -> None:
        self.steps_per_unit = outcomes.steps_per_unit
        kinds = parameters.shape[1]
        shifts = [np.zeros(kinds)]
        if derivatives:
            steps = _DELTA * np.eye(kinds)
            shifts += [*steps, *-steps, *([steps.sum(axis=0)] if kinds == 2 else [])]
        centre, *shifted = outcomes.log_likelihood(parameters + np.array(shifts)[:, None])
        self._half = centre.shape[1] // 2 - 1
        self.log_likelihood = Quadratics.through(centre)
        if not derivatives:
            return
        up, down = shifted[:kinds], shifted[kinds : 2 * kinds]
        first = [(up[i] - down[i]) / (2 * _DELTA) for i in range(kinds)]
        second = {(i, i): (up[i] + down[i] - 2 * centre) / _DELTA**2 for i in range(kinds)}
        if kinds == 2:
            second[0, 1] = (shifted[-1] - up[0] - up[1] + centre) / _DELTA**2
        # These lookups stop at the linear and the constant term. The correction stands in for the rest.
        self.first = [(_value(each, _MEAN_SQUARED_OFFSET), _slope(each)) for each in first]
        self.second = {pair: _value(each, -_MEAN_SQUARED_OFFSET) for pair, each in second.items()}

    def locate(
        self, codes: Indices, misheard_codes: Indices | None, disparity: Array, threshold: Array, noise: Array
    ) -> Located:
        """For people × nodes of threshold and noise; the result is stimuli × people × nodes."""
        steps = threshold.astype(np.float32) - disparity.astype(np.float32)[:, None, None]
        steps *= (self.steps_per_unit / noise).astype(np.float32)
        if misheard_codes is None:
            return Located.of(steps, codes, self._half)
        before = Located.of(steps, misheard_codes, self._half)
        moved = misheard_margins(self.steps_per_unit).at(before)
        return Located.of(moved, codes, self._half)._replace(before=before)


def look_up(table: Single, where: Located) -> Single:
    return table.take(where.entry, mode="wrap")  # entries are in range; "wrap" skips the costly check


def _value(table: Array, share_of_bend: float = 0.0) -> Single:
    values = table[:, 1:-1].astype(np.float32).ravel()
    if share_of_bend:
        values += share_of_bend * _half_bend(table)
    return values


def _slope(table: Array) -> Single:
    return _flat_beyond_ends((table[:, 2:] - table[:, :-2]) / 2)


def _half_bend(table: Array) -> Single:
    return _flat_beyond_ends((table[:, 2:] + table[:, :-2]) / 2 - table[:, 1:-1])


def _flat_beyond_ends(derivative: Array) -> Single:
    """Margins past the limit are clipped to it, so nothing changes there."""
    derivative[:, [0, -1]] = 0
    return derivative.astype(np.float32).ravel()

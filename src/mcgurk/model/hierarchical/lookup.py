"""A cell's log-likelihood, tabulated.

With k fusions in n trials, a mean rate μ and a dispersion θ, the beta-binomial log-likelihood is

    log C(n, k) + R(μ / θ, k) + R((1 − μ) / θ, n − k) − R(1 / θ, n),    where R(a, k) = log Γ(a + k) − log Γ(a).

It depends on person and stimulus only through the margin z = (threshold − disparity) / noise. So it is computed once
over a range of margins for each distinct outcome, and then looked up by quadratic interpolation. Tables are single
precision, which halves the time.

With mishearing, the probability is m + (1 − m) Φ(z), which is Φ(z′) for another margin z′. That z′ is looked up first,
in a table that never changes, so the same tables of outcomes serve every m.
"""

from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammaln, ndtri

from mcgurk.model.equation import beta_shape, normal_cdf, with_mishearing
from mcgurk.model.hierarchical.nodes import Nodes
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
# A log-gamma function, and one more factor of a product, take as long as about this many logarithms.
_LOGS_PER_GAMMA = 4
_LOGS_PER_FACTOR = 0.5
# A product of this many factors of a rising factorial cannot overflow.
_FACTORS_AT_ONCE = 16
# Finite differences, by how many cell parameters vary: the shifts of the parameters, in steps; and the weights on the
# shifted values that give each first derivative, and then the second derivative by each of `_PAIRS`.
_SHIFTS = {
    0: np.array([[0, 0]]),
    1: np.array([[0, 0], [1, 0], [-1, 0]]),
    2: np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1], [1, 1]]),
}
_FIRST_DIFFERENCES = {
    1: np.array([[0, 1, -1]]) / (2 * _DELTA),
    2: np.array([[0, 1, 0, -1, 0, 0], [0, 0, 1, 0, -1, 0]]) / (2 * _DELTA),
}
_SECOND_DIFFERENCES = {
    1: np.array([[-2, 1, 1]]) / _DELTA**2,
    2: np.array([[-2, 1, 0, 1, 0, 0], [-2, 0, 1, 0, 1, 0], [1, -1, -1, 0, 0, 1]]) / _DELTA**2,
}
_PAIRS = [(0, 0), (1, 1), (0, 1)]


class _Counted(NamedTuple):
    """The distinct pairs of a group and a count, and which pair each of the originals is."""

    group: Indices
    counts: Array
    of: Indices
    stops: (
        list[int] | None
    )  # the counts at which a running product is taken in logs; None if log Γ is quicker

    @classmethod
    def distinct(cls, group: Indices, count: Array) -> "_Counted":
        pairs, which = np.unique(group + 1j * count, return_inverse=True)
        counts = pairs.imag
        stops = np.union1d(counts, np.arange(0, counts.max(), _FACTORS_AT_ONCE)).astype(int).tolist()
        logs = (len(stops) + counts.max() * _LOGS_PER_FACTOR) * (group.max() + 1)
        use_gamma = (counts % 1).any() or logs > _LOGS_PER_GAMMA * (len(counts) + group.max() + 1)
        return cls(
            pairs.real.astype(np.intp), counts, which.reshape(count.shape), None if use_gamma else stops
        )

    def log_rising(self, shape: Array) -> Array:
        """R(shape, count) for each pair. `shape` is parameter values × groups × margins."""
        if self.stops is None:
            return gammaln(shape[:, self.group] + self.counts[:, None]) - gammaln(shape)[:, self.group]
        # For whole counts it is the logarithm of a (a + 1) … (a + k − 1).
        sums = np.zeros((len(self.stops), *shape.shape))
        for place, (start, stop) in enumerate(pairwise(self.stops)):
            product = shape + start
            for count in range(start + 1, stop):
                product *= shape + count
            np.add(sums[place], np.log(product, out=product), out=sums[place + 1])
        return sums[np.searchsorted(self.stops, self.counts), :, self.group].transpose(1, 0, 2)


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
        all_rising = all_rising.take(self._totals.of, axis=1)
        all_rising -= self._constant[:, None]
        tables = rising.take(successes, axis=1)
        tables += rising[:, failures, ::-1]
        tables -= all_rising
        return tables


class Located(NamedTuple):
    """Where margins fall in a table: the nearest entry, and the distance from it in steps.

    With mishearing these are of z′, and `before` has where z fell in the table that gave z′.
    """

    entry: Indices
    offset: Single
    before: "Located | None" = None

    @classmethod
    def of(cls, steps: Single, codes: Indices, half: int) -> "Located":
        """In the rows `codes` of a table that reaches `half` steps to each side of zero. It uses up `steps`."""
        np.clip(steps, -half, half, out=steps)
        nearest = np.rint(steps)
        steps -= nearest
        # Single precision holds these whole numbers exactly, and adds them faster.
        nearest += (codes * (2 * (half + 1) + 1) + half).astype(np.float32)[:, :, None]
        return cls(nearest.astype(np.intp), steps)

    def update(self, people: Indices, theirs: "Located") -> None:
        self.entry[:, people] = theirs.entry
        self.offset[:, people] = theirs.offset
        if self.before is not None and theirs.before is not None:
            self.before.update(people, theirs.before)


class Quadratics(NamedTuple):
    """Near an entry, a tabulated function is value + slope × offset + half_bend × offset².

    The rows stand end to end, which makes the differences several times quicker. Each row of margins has one more
    entry at both ends, which serves the differences and is never looked up.
    """

    value: Single
    slope: Single
    half_bend: Single

    @classmethod
    def through(cls, tables: Array | Single) -> "Quadratics":
        """Of rows × margins, or of a stack of such tables."""
        *stack, _, margins = tables.shape
        entries = tables.reshape(*stack, -1)
        before, value, after = entries[..., :-2], entries[..., 1:-1], entries[..., 2:]
        rise, fall = after - value, before - value
        slope = np.subtract(rise, fall).astype(np.float32, copy=False)
        half_bend = np.add(rise, fall, out=rise).astype(np.float32, copy=False)
        for derivative in (slope, half_bend):
            derivative *= 0.5
            # Margins past the limit are clipped to it, so nothing changes there.
            derivative[..., ::margins] = 0
            derivative[..., margins - 3 :: margins] = 0
        return cls(value.astype(np.float32), slope, half_bend)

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
    half = round(_MARGIN_LIMIT * steps_per_unit) + 1
    return np.arange(-half, half + 1) / steps_per_unit


class Tables:
    """Lookups for one value of the cell parameters: groups × (log dispersion, and log lapse if there are lapses).

    For the first so many `kinds` of them, `first` has the value and slope of the log-likelihood's derivative by each,
    and `second` the value of that by each pair.
    """

    def __init__(self, outcomes: Outcomes, parameters: Array, kinds: int) -> None:
        self.steps_per_unit = outcomes.steps_per_unit
        shifts = _SHIFTS[kinds][:, : parameters.shape[1]]
        shifted = outcomes.log_likelihood(parameters + _DELTA * shifts[:, None])
        self._half = shifted.shape[2] // 2 - 1
        self.log_likelihood = Quadratics.through(shifted[0])
        if not kinds:
            return
        differences = np.vstack([_FIRST_DIFFERENCES[kinds], _SECOND_DIFFERENCES[kinds]])
        by_parameters = (differences @ shifted.reshape(len(shifts), -1)).astype(np.float32)
        value, slope, half_bend = Quadratics.through(by_parameters.reshape(-1, *shifted.shape[1:]))
        # These lookups stop at the linear and the constant term. The correction stands in for the rest.
        half_bend *= _MEAN_SQUARED_OFFSET
        self.first = list(zip(value[:kinds] + half_bend[:kinds], slope[:kinds], strict=True))
        self.second = dict(zip(_PAIRS, value[kinds:] - half_bend[kinds:], strict=False))

    def locate(
        self, codes: Indices, misheard_codes: Indices | None, disparity: Array, nodes: Nodes
    ) -> Located:
        """As stimuli × people × nodes."""
        # The margins, (threshold − disparity) / noise, are quickest as a matrix product.
        per_unit = self.steps_per_unit * np.exp(-nodes.log_noise)
        of_nodes = np.stack(
            [
                nodes.along_rows(nodes.centre * per_unit, nodes.sd * per_unit, dtype=np.float32),
                nodes.along_rows(per_unit, dtype=np.float32),
            ]
        )
        of_stimuli = np.stack([np.ones_like(disparity), -disparity], axis=1, dtype=np.float32)
        steps = (of_stimuli @ of_nodes.reshape(2, -1)).reshape(len(disparity), *of_nodes.shape[1:])
        if misheard_codes is None:
            return Located.of(steps, codes, self._half)
        before = Located.of(steps, misheard_codes, self._half)
        moved = misheard_margins(self.steps_per_unit).at(before)
        return Located.of(moved, codes, self._half)._replace(before=before)


@lru_cache(maxsize=1)
def tables_at(outcomes: Outcomes, parameters: tuple[tuple[float, ...], ...], kinds: int) -> Tables:
    """The last are kept, since a finer grid or another origin of the scale needs the same again."""
    return Tables(outcomes, np.array(parameters), kinds)


def look_up(table: Single, where: Located) -> Single:
    return table.take(where.entry, mode="wrap")  # entries are in range; "wrap" skips the costly check

"""A cell's log-likelihood: beta-binomial around the model's probability.

It depends on the person and stimulus only through the margin z, so it is tabulated once for each distinct
outcome (fused of trials) and then looked up. Tables are single precision, which halves the time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from mcgurk.model.equation import normal_cdf, with_lapses
from mcgurk.support.arrays import Array, Indices

Single = NDArray[np.float32]

LEAST_DISPERSION = 1e-6  # binomial, for all purposes
_MARGIN_LIMIT = 7.0
_DELTA = 0.02  # step of the finite differences in log dispersion and log lapse


def beta_shape(probability: Array, dispersion: float, lapse: float) -> tuple[Array, Array]:
    """Mean and dispersion of a cell's rate. With lapses, those of the beta with the same two moments."""
    if not lapse:
        return probability, np.full_like(probability, dispersion)
    mean = with_lapses(probability, lapse)
    share = (
        dispersion
        / (1 + dispersion)
        * (1 - lapse) ** 2
        * probability
        * (1 - probability)
        / (mean * (1 - mean))
    )
    return mean, LEAST_DISPERSION + share / (1 - share)


class Outcomes:
    """The distinct outcomes among some cells; `codes` says which each cell has, as stimuli × people."""

    def __init__(self, fused: Array, trials: Array) -> None:
        distinct, codes = np.unique(fused.T + 1j * trials.T, return_inverse=True)
        self.codes: Indices = codes.reshape(fused.T.shape)
        self.count = len(distinct)
        successes, totals = distinct.real, distinct.imag
        self._tallies, tally = np.unique(np.stack([successes, totals - successes]), return_inverse=True)
        self._successes, self._failures = tally.reshape(2, -1)
        self._totals, self._total = np.unique(totals, return_inverse=True)
        self._constant = gammaln(totals + 1) - gammaln(successes + 1) - gammaln(totals - successes + 1)
        # More trials make a sharper peak.
        self.steps_per_unit = 16 if totals.max() <= 50 else 48
        half = round(_MARGIN_LIMIT * self.steps_per_unit)
        self._probability = normal_cdf(np.arange(-half - 1, half + 2) / self.steps_per_unit)

    def log_likelihood(self, dispersion: float, lapse: float = 0.0) -> Array:
        """Outcomes × margins. The margins are symmetric, so one row serves a count of either kind."""
        mean, spread = beta_shape(self._probability, dispersion, lapse)
        alpha, total = mean / spread, 1 / (spread if lapse else spread[:1])
        rising = gammaln(self._tallies[:, None] + alpha) - gammaln(alpha)
        all_rising = gammaln(self._totals[:, None] + total) - gammaln(total)
        return (
            rising[self._successes]
            + rising[self._failures, ::-1]
            - all_rising[self._total]
            + self._constant[:, None]
        )


class Located(NamedTuple):
    """Where margins fall in the tables: the nearest entry, and the distance from it in steps."""

    entry: Indices
    offset: Single


class Tables:
    """Lookups for one value of the cell parameters: log dispersion, then log lapse if the model has it."""

    def __init__(self, outcomes: Outcomes, parameters: Array, derivatives: bool) -> None:
        self.steps_per_unit = outcomes.steps_per_unit

        def table(shift: Array | float) -> Array:
            return outcomes.log_likelihood(*np.exp(parameters + shift))

        centre = table(0.0)
        self._width = centre.shape[1] - 2
        self.value, self.slope = _value(centre), _slope(centre)
        self.half_bend = _half_bend(centre)
        if not derivatives:
            return
        shifts = _DELTA * np.eye(len(parameters))
        up, down = [table(shift) for shift in shifts], [table(-shift) for shift in shifts]
        first = [(u - d) / (2 * _DELTA) for u, d in zip(up, down, strict=True)]
        second = {(i, i): (up[i] + down[i] - 2 * centre) / _DELTA**2 for i in range(len(shifts))}
        if len(shifts) == 2:
            second[0, 1] = (table(shifts.sum(axis=0)) - up[0] - up[1] + centre) / _DELTA**2
        # These lookups stop at the linear and the constant term. Sheppard's correction stands in for the rest.
        self.first = [(_value(change, sheppard=1 / 12), _slope(change)) for change in first]
        self.second = {pair: _value(change, sheppard=-1 / 12) for pair, change in second.items()}

    def locate(self, codes: Indices, disparity: Array, threshold: Array, noise: Array) -> Located:
        """For people × nodes of threshold and noise; the result is stimuli × people × nodes."""
        steps = threshold.astype(np.float32) - disparity.astype(np.float32)[:, None, None]
        steps *= (self.steps_per_unit / noise).astype(np.float32)
        half = self._width // 2
        np.clip(steps, -half, half, out=steps)
        nearest = np.rint(steps)
        steps -= nearest
        entry = nearest.astype(np.intp)
        entry += (codes * self._width + half)[:, :, None]
        return Located(entry, steps)

    def log_likelihood(self, where: Located) -> Single:
        """People × nodes, summed over stimuli."""
        terms = look_up(self.half_bend, where)
        terms *= where.offset
        terms += look_up(self.slope, where)
        terms *= where.offset
        terms += look_up(self.value, where)
        return terms.sum(axis=0)


def look_up(table: Single, where: Located) -> Single:
    return table.take(where.entry, mode="wrap")  # entries are in range; "wrap" skips the costly check


def _value(table: Array, sheppard: float = 0.0) -> Single:
    values = table[:, 1:-1].astype(np.float32).ravel()
    if sheppard:
        values += sheppard * _half_bend(table)
    return values


def _slope(table: Array) -> Single:
    return _flat_beyond_ends((table[:, 2:] - table[:, :-2]) / 2)


def _half_bend(table: Array) -> Single:
    return _flat_beyond_ends((table[:, 2:] + table[:, :-2]) / 2 - table[:, 1:-1])


def _flat_beyond_ends(derivative: Array) -> Single:
    """Margins past the limit are clipped to it, so nothing changes there."""
    derivative[:, [0, -1]] = 0
    return derivative.astype(np.float32).ravel()

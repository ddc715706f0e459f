"""The bivariate normal population of threshold and log noise, and its derivatives.

With a and b the standardised threshold and log noise, and a correlation of tanh α, the log density is

    log(cosh α / 2π) − log SD(threshold) − log SD(log noise) − ((a cosh α − b sinh α)² + b²) / 2.

Its derivatives by the five parameters are linear in the features a, b, a², b² and ab.
"""

from typing import NamedTuple

import numpy as np

from mcgurk.model.equation import fusion_matrix
from mcgurk.support.arrays import Array, Indices

FEATURES = 5
_HERMITE_NODES, _HERMITE_WEIGHTS = np.polynomial.hermite_e.hermegauss(21)


class Normals(NamedTuple):
    """Each person's population: five parameters, each as a column with a row for each person."""

    mean_threshold: Array
    mean_log_noise: Array
    log_sd_threshold: Array
    log_sd_log_noise: Array
    atanh_correlation: Array

    def rows(self, people: Indices | slice) -> "Normals":
        return Normals(*(column[people] for column in self))

    def standardise(self, threshold: Array, log_noise: Array) -> tuple[Array, Array]:
        return (
            (threshold - self.mean_threshold) * np.exp(-self.log_sd_threshold),
            (log_noise - self.mean_log_noise) * np.exp(-self.log_sd_log_noise),
        )

    def log_density(self, threshold: Array, unit: Array, log_noise: Array) -> tuple[Array, Array, Array]:
        """At `threshold` + `unit` × x, it is a quadratic in x. These are its coefficients, the lowest first."""
        a, b = self.standardise(threshold, log_noise)
        cosh, sinh = np.cosh(self.atanh_correlation), np.sinh(self.atanh_correlation)
        constant = np.log(cosh / (2 * np.pi)) - self.log_sd_threshold - self.log_sd_log_noise
        residual = cosh * a - sinh * b
        slope = unit * (cosh * np.exp(-self.log_sd_threshold))
        return constant - 0.5 * (residual * residual + b * b), -residual * slope, -0.5 * slope * slope

    def threshold_given(self, b: Array) -> tuple[Array, Array]:
        """The mean and SD of threshold at each standardised log noise."""
        sd, angle = np.exp(self.log_sd_threshold), self.atanh_correlation
        return self.mean_threshold + sd * np.tanh(angle) * b, sd / np.cosh(angle)

    def mean_fusion(self, disparity: Array) -> Array:
        """Rows × disparities: each population's average. Given noise, the integral over thresholds is exact."""
        noise = np.exp(self.mean_log_noise + np.exp(self.log_sd_log_noise) * _HERMITE_NODES)
        threshold, sd = self.threshold_given(_HERMITE_NODES)
        weight = _HERMITE_WEIGHTS / _HERMITE_WEIGHTS.sum()
        return weight @ fusion_matrix(threshold, np.hypot(noise, sd), disparity)

    def _terms(self) -> tuple[Array, ...]:
        """Entries of the inverse correlation matrix (p, −q), dq by the fifth parameter (r), and 1 / each SD."""
        angle = self.atanh_correlation[:, 0]
        p, q = np.cosh(angle) ** 2, np.sinh(2 * angle) / 2
        return p, q, 2 * p - 1, np.exp(-self.log_sd_threshold[:, 0]), np.exp(-self.log_sd_log_noise[:, 0])

    def score_coefficients(self) -> tuple[Array, Array]:
        """The log density's gradient is `slopes @ features + constants`, for each person."""
        p, q, r, t, n = self._terms()
        zero, one = np.zeros_like(p), np.ones_like(p)
        slopes = [
            [p * t, -q * t, zero, zero, zero],
            [-q * n, p * n, zero, zero, zero],
            [zero, zero, p, zero, -q],
            [zero, zero, zero, p, -q],
            [zero, zero, -q, -q, r],
        ]
        return np.array(slopes).transpose(2, 0, 1), np.column_stack([zero, zero, -one, -one, q / p])

    def expected_curvature(self, mean_features: Array) -> Array:
        """People × 5 × 5 second derivatives of the log density, which are linear in the features too."""
        p, q, r, t, n = self._terms()
        a, b, aa, bb, ab = mean_features.T
        upper = [
            [-p * t * t, q * t * n, (q * b - 2 * p * a) * t, q * b * t, (2 * q * a - r * b) * t],
            [-p * n * n, q * a * n, (q * a - 2 * p * b) * n, (2 * q * b - r * a) * n],
            [q * ab - 2 * p * aa, q * ab, 2 * q * aa - r * ab],
            [q * ab - 2 * p * bb, 2 * q * bb - r * ab],
            [1 / p - r * (aa + bb) + 4 * q * ab],
        ]
        full = [[upper[min(i, j)][abs(i - j)] for j in range(len(upper))] for i in range(len(upper))]
        return np.array(full).transpose(2, 0, 1)

"""The model's equation, P(fusion) = Φ((threshold − disparity) / noise), and its derivatives."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from mcgurk.model.constants import LEAST_DISPERSION
from mcgurk.support.arrays import Array

# Φ(z) is close to (1 + tanh(linear × z + cubic × z³)) / 2.
_LINEAR, _CUBIC = 0.7978846, 0.0356774
# Keeps products of densities out of the slow subnormal range.
_MOST_SQUARED_MARGIN = 200.0


def margin(threshold: ArrayLike, noise: ArrayLike, disparity: ArrayLike) -> Array:
    """How far the threshold lies above the disparity, in units of noise."""
    return np.subtract(threshold, disparity) / np.asarray(noise)


def normal_cdf(z: Array) -> Array:
    """Φ. Single precision, used only to rank candidates, gets a far quicker formula that is right to 0.0002."""
    if z.dtype != np.float32:
        return ndtr(z)
    cdf = z * z
    cdf *= _CUBIC
    cdf += _LINEAR
    cdf *= z
    np.tanh(cdf, out=cdf)
    cdf *= 0.5
    cdf += 0.5
    return cdf


def normal_curve(z: Array) -> tuple[Array, Array]:
    """`normal_cdf` and its derivative."""
    cdf = normal_cdf(z)
    if z.dtype != np.float32:
        return cdf, normal_density(z)
    density = z * z
    density *= 6 * _CUBIC
    density += 2 * _LINEAR
    density *= cdf
    density *= 1 - cdf
    return cdf, density


def fusion_probability(threshold: ArrayLike, noise: ArrayLike, disparity: ArrayLike) -> Array:
    return normal_cdf(margin(threshold, noise, disparity))


def fusion_matrix(threshold: Array, noise: Array, disparity: Array) -> Array:
    """People by stimuli."""
    return fusion_probability(threshold[..., None], noise[..., None], disparity[..., None, :])


def with_lapses(probability: Array, lapse: Array | float) -> Array:
    """A share `lapse` of trials is answered at random."""
    return lapse / 2 + (1 - lapse) * probability


def with_mishearing(probability: Array, misheard: Array | None) -> Array:
    """A share `misheard` of trials gets a fusion answer from the sound alone."""
    return probability if misheard is None else misheard + (1 - misheard) * probability


def normal_density(z: Array) -> Array:
    return np.exp(-0.5 * (z * z).clip(0, _MOST_SQUARED_MARGIN)) * (2 * np.pi) ** -0.5


def beta_shape(probability: Array, dispersion: ArrayLike, lapse: ArrayLike) -> tuple[Array, Array]:
    """The mean and dispersion of a person's own rate on a stimulus.

    That rate is Beta(μ / θ, (1 − μ) / θ) around the model's probability μ, with variance μ(1 − μ) θ / (1 + θ).
    Lapses shrink it towards a half, and the result is taken as the beta with the same mean and variance.
    """
    dispersion, lapse = np.asarray(dispersion), np.asarray(lapse)
    if not lapse.any():
        return probability, dispersion * np.ones_like(probability)
    mean = with_lapses(probability, lapse)
    variance = (1 - lapse) ** 2 * probability * (1 - probability) * dispersion / (1 + dispersion)
    share = variance / (mean * (1 - mean))
    return mean, LEAST_DISPERSION + share / (1 - share)

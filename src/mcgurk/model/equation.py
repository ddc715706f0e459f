"""The model's equation, P(fusion) = Φ((threshold − disparity) / noise), and its derivatives."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from mcgurk.model.constants import LEAST_DISPERSION
from mcgurk.support.arrays import Array


def margin(threshold: ArrayLike, noise: ArrayLike, disparity: ArrayLike) -> Array:
    """How far the threshold lies above the disparity, in units of noise."""
    return np.subtract(threshold, disparity) / np.asarray(noise)


def normal_cdf(z: Array) -> Array:
    """Φ. Single precision, used only to rank candidates, gets a far quicker formula that is right to 0.0002."""
    if z.dtype == np.float32:
        return 0.5 + 0.5 * np.tanh(z * (0.7978846 + 0.0356774 * z * z))
    return ndtr(z)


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
    # The cap keeps products of densities out of the slow subnormal range.
    return np.exp(-0.5 * np.minimum(z * z, 36.0 if z.dtype == np.float32 else 200.0)) * (2 * np.pi) ** -0.5


def fusion_slopes(z: Array, noise: ArrayLike) -> tuple[Array, Array]:
    """Derivatives by threshold and by noise at margin `z`. That by disparity is minus the first."""
    by_threshold = normal_density(z) / np.asarray(noise)
    return by_threshold, -by_threshold * z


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

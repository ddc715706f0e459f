"""Extra uncertainty of the scale when thresholds are skewed.

The scale is set by the thresholds' mean and SD. A normal curve that is fitted to a skewed population misses both,
by an amount that depends on a tail which the stimuli barely reach. No prediction or test is affected, but
disparities and thresholds are all shifted and stretched together, and their intervals must allow for it.
"""

import numpy as np

from mcgurk.model.constants import SD_THRESHOLD
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.support.arrays import Array
from mcgurk.support.statistics import Z_95

_MOST_SKEW = 2.0


def threshold_skew(found: Estimate) -> float:
    """From a score test of the third Hermite term; 0 unless it is significant."""
    at = found.at
    a, _ = found.model.layout.normals(at.values).standardise(*at.nodes.positions())
    scores = np.einsum("pn,pn->p", (a * a - 3) * a, at.weight) / 6
    efficient = scores - at.scores @ (found.step.inverse_information @ (scores @ at.scores))
    information = efficient @ efficient
    if abs(scores.sum()) <= Z_95 * np.sqrt(information):
        return 0.0
    return float(np.clip(scores.sum() / information, -_MOST_SKEW, _MOST_SKEW))


def scale_covariance(found: Estimate) -> Array:
    """A skew moves quantiles by about a sixth of itself, in SDs (Cornish–Fisher). Origin and unit share that."""
    directions = found.model.layout.scale_directions(found.values) * [SD_THRESHOLD, 1]
    return directions @ directions.T * (threshold_skew(found) / 6) ** 2 / 2

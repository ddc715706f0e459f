"""Predicted fusion, averaged over each person's posterior, and its intervals."""

import numpy as np

from mcgurk.model.equation import fusion_probability, margin, normal_cdf, with_lapses
from mcgurk.model.hierarchical.intervals import central_interval, moments, widened
from mcgurk.model.hierarchical.likelihood import evaluate
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.hierarchical.shared import Shared
from mcgurk.support.arrays import Array
from mcgurk.support.parallel import one_thread
from mcgurk.support.statistics import Z_95

_PEOPLE_AT_ONCE = 64


def expected_fusion(counts: Counts, shared: Shared, disparity: Array) -> Array:
    """People × `disparity`."""
    expected = np.empty((len(counts.trials), len(disparity)))
    with one_thread():
        for batch in shared.posteriors(counts):
            noise = np.exp(batch.log_noise)
            for column, value in enumerate(disparity):
                probability = fusion_probability(batch.threshold, noise, value)
                expected[batch.people, column] = np.einsum("pn,pn->p", probability, batch.weight)
    return with_lapses(np.clip(expected, 0, 1), shared.lapse)


def fusion_intervals(
    counts: Counts, shared: Shared, disparity: Array, *, fitted: bool
) -> tuple[Array, Array]:
    """95% intervals of the model's probability. `fitted` says that these are the fit's own, uncertain disparities."""
    people, covariance = len(counts.trials), shared.covariance
    ends = np.empty((2, people, len(disparity)))
    with one_thread():
        at = evaluate(counts, shared.layout(people), shared.values, shared.first_nodes(people))
        for first in range(0, people, _PEOPLE_AT_ONCE):
            some = slice(first, first + _PEOPLE_AT_ONCE)
            threshold, log_noise, weight = at.nodes[some].refined(at.weight[some], 2)
            noise, sensitivity = np.exp(log_noise), at.sensitivity[some]
            precision, _ = moments(1 / noise, weight)
            with_shared = sensitivity @ covariance
            (tt, tn), (_, nn) = (with_shared @ sensitivity.mT).transpose(1, 2, 0)
            for column, value in enumerate(disparity):
                z = margin(threshold, noise, value)
                mean, sd = moments(z, weight)
                # The margin moves by precision × (d threshold − d disparity) − margin × d log noise.
                gap, cross = tt, tn
                if fitted:
                    gap = tt - 2 * with_shared[:, 0, column] + covariance[column, column]
                    cross = tn - with_shared[:, 1, column]
                variance = precision**2 * gap - 2 * precision * mean * cross + mean**2 * nn
                ends[:, some, column] = widened(mean, *central_interval(z, weight, mean, sd), variance)
    low, high = normal_cdf(ends)
    # Near 0 and 1 a prediction is all lapses, whose rate is only roughly known: allow any, up to its upper limit.
    row = len(shared.stimuli) + 1
    most = min(shared.lapse * np.exp(Z_95 * np.sqrt(abs(covariance[row, row]))), 0.5)
    return np.minimum(low, with_lapses(low, most)), np.maximum(high, with_lapses(high, most))

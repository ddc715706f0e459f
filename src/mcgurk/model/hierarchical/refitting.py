"""Refits of one population that serve only to predict, and so need no standard errors and no intervals.

Near the maximum, Newton's next step lands on it to well within a standard error. A refit takes that step on trust,
where a fit would evaluate everything again to confirm it.
"""

from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from mcgurk.model.hierarchical.maximising import (
    estimate,
    glance_at_lapses,
    net_of_lapses,
    require_enough,
    set_up,
    with_lapses_if_shown,
)
from mcgurk.model.hierarchical.newton import Estimate, maximise
from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts

# When lapses change the log-likelihood by this much, either way, half as many cells again cannot reverse the verdict.
_CLEAR_LOSS, _CLEAR_GAIN = 8, 15
# A step of squared length d, in standard errors, misses by about d² / (5 × people). Both limits on d keep that small.
_TRUSTED_PER_PERSON = 0.08
_TRUSTED_SQUARE_PER_PERSON = 2


class Nearby(NamedTuple):
    """An estimate from some of a refit's answers."""

    found: Estimate
    lapses_decided: bool

    @classmethod
    def of(cls, counts: Counts) -> "Nearby":
        plain = estimate(counts, Layout.plain(*counts.trials.shape), None)
        glance = glance_at_lapses(plain)
        lapsing = with_lapses_if_shown(plain, glance)
        if lapsing and lapsing.log_likelihood > plain.log_likelihood + _CLEAR_GAIN:
            return cls(lapsing, lapses_decided=True)
        return cls(plain, lapses_decided=glance.gain < -_CLEAR_LOSS)


def refit(counts: Counts, nearby: Nearby | None) -> Estimate:
    """As `estimate_population`, except that the maximum is at the estimate's `after_step`."""
    require_enough(counts)
    layout = nearby.found.model.layout if nearby else Layout.plain(*counts.trials.shape)
    model, values = set_up(counts, layout, None)
    if nearby and not np.array_equal(model.free, nearby.found.model.free):
        return refit(counts, None)
    people = len(counts.trials)
    model = replace(
        model, trusted=min(_TRUSTED_PER_PERSON * people, sqrt(_TRUSTED_SQUARE_PER_PERSON * people))
    )
    if nearby:
        found = maximise(model, nearby.found.values, nearby.found.at.better_nodes.copy())
    else:
        found = maximise(model, values, Nodes.over(layout.normals(values), Grid.of()))
    if not (nearby and nearby.lapses_decided) and (glance := glance_at_lapses(found)).is_promising:
        # A close contest takes the exact maximum of both models.
        found = maximise(replace(model, trusted=0.0), *found.after_step())
        found = with_lapses_if_shown(found, glance) or found
    return net_of_lapses(found)

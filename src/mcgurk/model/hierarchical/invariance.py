"""Whether each stimulus behaves alike in all groups: a score test of a disparity of the group's own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mcgurk.model.hierarchical.likelihood import evaluate
from mcgurk.model.hierarchical.newton import Estimate, maximise
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.support.arrays import Array
from mcgurk.support.parallel import one_thread
from mcgurk.support.statistics import holm, t_p_value

# Below this share of a group's information on a stimulus, a shift cannot be told from the group's own means.
_LEAST_SEPARABLE = 0.03
_FEWEST_PEOPLE, _LEVEL, _MOST_REFITS = 3, 0.05, 5


def stimulus_invariance(found: Estimate, stimuli: Sequence[str], groups: Sequence[str]) -> pd.DataFrame:
    """stimulus, group, shift (its disparity there less that in the other groups), se, p_value, p_holm, differs.

    An odd stimulus drags its group's means along, which casts suspicion on the rest. So the oddest is set aside
    for that group, and the rest are tested again.
    """
    layout = found.model.layout
    df = len(layout.group) - len(groups)
    # Of two groups, one's shift is the other's with its sign changed; known disparities break that tie.
    tested = np.arange(len(groups) == 2 and found.model.own_scale, len(groups))
    shift, se = np.full((2, len(tested), len(stimuli)), np.nan)
    with one_thread():
        for refits in range(_MOST_REFITS + 1):
            new_shift, new_se = np.array([_shifts(found, int(group)) for group in tested]).transpose(1, 0, 2)
            testable = ~np.isnan(new_shift)
            shift[testable], se[testable] = new_shift[testable], new_se[testable]
            p_values = np.where(testable, t_p_value(new_shift / new_se, df), 1)
            if refits == _MOST_REFITS or p_values.min() * max(np.isfinite(shift).sum(), 1) >= _LEVEL:
                break
            row, stimulus = np.unravel_index(p_values.argmin(), p_values.shape)
            kept = ~np.outer(layout.group == tested[row], np.arange(len(stimuli)) == stimulus)
            counts = Counts(found.model.counts.fused * kept, found.model.counts.trials * kept)
            found = maximise(replace(found.model, counts=counts), found.values, found.at.better_nodes.copy())
    names = np.array(groups, dtype=object)[tested].repeat(len(stimuli))
    columns = {"stimulus": [*stimuli] * len(tested), "group": names, "shift": shift.ravel(), "se": se.ravel()}
    table = pd.DataFrame(columns).dropna(ignore_index=True)
    p_values = t_p_value((table["shift"] / table["se"]).to_numpy(), df)
    return table.assign(p_value=p_values, p_holm=holm(p_values), differs=holm(p_values) < _LEVEL)


def _shifts(found: Estimate, group: int) -> Array:
    """Each stimulus's shift in one group, and its standard error; NaN where there is no test."""
    layout, counts, at = found.model.layout, found.model.counts, found.at
    part, members = layout.disparity, np.flatnonzero(layout.group == group)
    theirs = Counts(counts.fused[members], counts.trials[members])
    own = evaluate(theirs, layout.of_people(members), at.values, at.better_nodes[members])
    rows = own.information[part]
    absorbed = found.step.inverse_information @ rows.T
    score = own.scores.sum(axis=0)[part] - rows @ found.step.change
    information = rows.diagonal() - (rows @ absorbed).diagonal()

    seen = (theirs.trials > 0).sum(axis=0)
    comparable = seen >= _FEWEST_PEOPLE
    if found.model.own_scale:
        comparable &= (counts.trials > 0).sum(axis=0) - seen >= _FEWEST_PEOPLE
    pull = at.scores @ absorbed
    pull[members] -= at.scores[members, part]
    separable = (pull**2).sum(axis=0) > _LEAST_SEPARABLE * (at.scores[members, part] ** 2).sum(axis=0)
    # The curvature can be small by chance with few people, and negative when a stimulus is far off. The spread
    # of people's pulls then knows better.
    pull[members] -= pull[members].mean(axis=0)
    variance = np.maximum(information, (pull**2).sum(axis=0)) + 1e-12
    # Two stimuli only fix the group's origin and unit.
    variance = np.where(comparable & separable & (comparable.sum() > 2), variance, np.nan)
    return np.array([score / variance, variance**-0.5])

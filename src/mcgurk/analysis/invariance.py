"""Whether each stimulus behaves alike in all groups: a score test of a disparity of the group's own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcgurk.analysis.significance import holm
from mcgurk.analysis.statistics import t_p_value
from mcgurk.estimation.hierarchical.likelihood import evaluate
from mcgurk.estimation.hierarchical.newton import Estimate
from mcgurk.estimation.hierarchical.posterior import Counts
from mcgurk.parallel import one_thread

# Below this share of a group's information on a stimulus, a shift cannot be told from the group's own means.
_LEAST_SEPARABLE = 0.03


def stimulus_invariance(found: Estimate, stimuli: Sequence[str], groups: Sequence[str]) -> pd.DataFrame:
    """stimulus, group, shift (its disparity there less that in the other groups), se, p_value, p_holm, differs."""
    layout, counts, at = found.model.layout, found.model.counts, found.at
    tables = []
    # Of two groups, one's shift is the other's with its sign changed; known disparities break that tie.
    for index in range(len(groups) == 2 and found.model.own_scale, len(groups)):
        members = np.flatnonzero(layout.group == index)
        theirs = Counts(counts.fused[members], counts.trials[members])
        with one_thread():
            own = evaluate(theirs, layout.of_people(members), at.values, at.better_nodes[members])
        rows = own.information[layout.disparity]
        score = own.scores.sum(axis=0)[layout.disparity] - rows @ found.step.change
        variance = rows.diagonal() - ((rows @ found.step.inverse_information) * rows).sum(axis=1)
        seen = (counts.trials[members] > 0).sum(axis=0)
        testable = (variance > _LEAST_SEPARABLE * np.abs(rows.diagonal())) & (seen >= 3)
        if found.model.own_scale:
            testable &= ((counts.trials > 0).sum(axis=0) - seen >= 3) & (len(stimuli) > 2)
        # With few people the curvature can be small by chance; the scores' own spread then knows better.
        influence = at.scores @ found.step.inverse_information @ rows.T
        influence[members] -= at.scores[members][:, layout.disparity]
        variance = np.where(testable, variance, np.nan)
        se = np.sqrt(np.maximum(variance, (influence**2).sum(axis=0))) / variance
        columns = {"stimulus": stimuli, "group": groups[index], "shift": score / variance, "se": se}
        tables.append(pd.DataFrame(columns)[testable])
    table = pd.concat(tables, ignore_index=True)
    p_values = t_p_value((table["shift"] / table["se"]).to_numpy(), len(layout.group) - len(groups))
    return table.assign(p_value=p_values, p_holm=holm(p_values), differs=holm(p_values) < 0.05)

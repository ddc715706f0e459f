"""Whether each stimulus behaves alike in all groups: a score test of a disparity of the group's own."""

from dataclasses import replace

import numpy as np

from mcgurk.model.hierarchical.likelihood import evaluate
from mcgurk.model.hierarchical.newton import Estimate, maximise
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.parallel import one_thread
from mcgurk.support.statistics import t_p_value
from mcgurk.support.wording import LEVEL

# Below this share of a group's information on a stimulus, a shift cannot be told from the group's own means.
_LEAST_SEPARABLE = 0.03
_FEWEST_PEOPLE = 3
_MOST_REFITS = 5


def stimulus_shifts(found: Estimate, group: Indices, person: Indices) -> tuple[Indices, Array, Array]:
    """For each row's `group` and `person`: the groups tested, and their shifts and SEs, NaN where there is no test.

    An odd stimulus drags its group's means along, which casts suspicion on the rest. So the oddest is set aside
    for that group, and the rest are tested again.
    """
    groups, stimuli = group.max() + 1, found.model.layout.stimuli
    df = person.max() + 1 - groups
    # Of two groups, one's shift is the other's with its sign changed; known disparities break that tie.
    tested = np.arange(groups == 2 and found.model.own_scale, groups)
    shift, se = np.full((2, len(tested), stimuli), np.nan)
    with one_thread():
        for refits in range(_MOST_REFITS + 1):
            new_shift, new_se = np.array(
                [_shifts(found, group == each, person) for each in tested]
            ).transpose(1, 0, 2)
            testable = ~np.isnan(new_shift)
            shift[testable] = new_shift[testable]
            se[testable] = new_se[testable]
            p_values = np.where(testable, t_p_value(new_shift / new_se, df), 1)
            if refits == _MOST_REFITS or p_values.min() * max(np.isfinite(shift).sum(), 1) >= LEVEL:
                break
            row, stimulus = np.unravel_index(p_values.argmin(), p_values.shape)
            counts = found.model.counts.part(
                kept=~np.outer(group == tested[row], np.arange(stimuli) == stimulus)
            )
            found = maximise(replace(found.model, counts=counts), found.values, found.at.better_nodes.copy())
    return tested, shift, se


def _shifts(found: Estimate, is_member: Mask, person: Indices) -> Array:
    """Each stimulus's shift in one group, and its standard error."""
    layout, counts, at = found.model.layout, found.model.counts, found.at
    part, members = layout["disparity"], np.flatnonzero(is_member)
    theirs = counts.part(members)
    own = evaluate(theirs, layout.of_people(members), at.values, at.better_nodes[members])
    rows = own.information[part]
    absorbed = found.step.inverse_information @ rows.T
    score = own.scores.sum(axis=0)[part] - rows @ found.step.change
    information = rows.diagonal() - (rows @ absorbed).diagonal()

    seen = (theirs.trials > 0).sum(axis=0)
    comparable = seen >= _FEWEST_PEOPLE
    if found.model.own_scale:
        comparable &= (counts.trials > 0).sum(axis=0) - seen >= _FEWEST_PEOPLE
    influence = at.scores @ absorbed
    influence[members] -= at.scores[members, part]
    separable = (influence**2).sum(axis=0) > _LEAST_SEPARABLE * (at.scores[members, part] ** 2).sum(axis=0)
    # The curvature can be small by chance with few people, and negative when a stimulus is far off. The spread
    # of people's influence then knows better.
    influence[members] -= influence[members].mean(axis=0)
    by_person = np.add.reduceat(influence, np.unique(person, return_index=True)[1])
    variance = np.maximum(information, (by_person**2).sum(axis=0)) + 1e-12
    # Two stimuli only fix the group's origin and unit.
    variance = np.where(comparable & separable & (comparable.sum() > 2), variance, np.nan)
    return np.array([score / variance, variance**-0.5])

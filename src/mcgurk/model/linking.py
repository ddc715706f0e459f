"""Whether the design puts everyone on one scale."""

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import NotEstimableError, listing
from mcgurk.support.remedies import option


def linked_sets(observed: Mask) -> list[Mask]:
    """The sets of stimuli that are joined by people who saw more than one."""
    sets = []
    left = np.ones(observed.shape[1], bool)
    while left.any():
        members = np.zeros_like(left)
        reached = np.arange(len(left)) == left.argmax()
        while (reached != members).any():
            members = reached
            reached = members | observed[observed[:, members].any(axis=1)].any(axis=0)
        sets.append(members)
        left &= ~members
    return sets


def require_one_scale(data: Dataset, known: Array | None, anchors_needed: int = 2) -> None:
    """`anchors_needed` known disparities place a set's new stimuli: two fix an origin and a unit."""
    observed = data.observed
    sets = linked_sets(observed)
    stimuli, people = np.array(data.stimulus_ids), np.array(data.participant_ids)
    remedy = f"Give a calibration ({option('calibration')}) with the disparities of these stimuli"

    def described(members: Mask) -> str:
        return f"participants {listing(people[observed[:, members].any(axis=1)], 4)} saw {listing(stimuli[members], 4)}"

    if known is not None:
        for members in sets:
            anchors = np.unique(known[members & ~np.isnan(known)])
            if np.isnan(known[members]).any() and len(anchors) < anchors_needed:
                raise NotEstimableError(
                    f"The calibration cannot place {listing(stimuli[members & np.isnan(known)])} on its scale: "
                    f"{described(members)}, and it gives {len(anchors)} distinct disparities for these where "
                    f"{anchors_needed} are needed. Check the stimulus names, or leave the new stimuli out.",
                    "calibration",
                )
    elif len(stimuli) == 1:
        raise NotEstimableError(
            f"There is only one stimulus ('{stimuli[0]}'), so threshold, noise and disparity cannot be told "
            f"apart. Test at least two. {remedy} to score people on a known scale.",
            "calibration",
        )
    elif len(people) == 1:
        raise NotEstimableError(
            f"There is only one participant ('{people[0]}'), so threshold and noise cannot be told apart from the "
            f"stimuli's disparities. {remedy}.",
            "calibration",
        )
    elif len(sets) > 1:
        raise NotEstimableError(
            f"The data fall into {len(sets)} sets with no stimulus in common, so differences between the people "
            f"cannot be told from differences between the stimuli: {'; '.join(map(described, sets[:4]))}. "
            f"{remedy}, or fit each set alone.",
            "calibration",
        )

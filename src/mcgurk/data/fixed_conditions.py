"""Conditions that never change for anyone, which are groups by another name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.support.arrays import Indices


def fixed_conditions(data: Dataset) -> list[str]:
    """The columns that were read as conditions, but never change for anyone, and so name groups."""
    return [
        name
        for (name, levels), codes in zip(data.levels.items(), data.cells.level.T, strict=True)
        if len(levels) > 1 and (_last_of_person(data, codes)[data.cells.person] == codes).all()
    ]


def as_participant_variables(data: Dataset, conditions: Sequence[str]) -> Dataset:
    if not conditions:
        return data
    variables = {
        name: np.array(levels, dtype=object)[_last_of_person(data, codes)]
        for (name, levels), codes in zip(data.levels.items(), data.cells.level.T, strict=True)
        if name in conditions
    }
    kept = [name not in conditions for name in data.levels]
    return replace(
        data,
        cells=data.cells.merged(data.cells.stimulus, data.cells.level[:, kept]),
        levels={name: levels for name, levels in data.levels.items() if name not in conditions},
        participant_variables=data.participant_variables.reindex(list(data.participant_ids)).assign(
            **variables
        ),
        excluded_part=data.excluded_part and as_participant_variables(data.excluded_part, conditions),
    )


def _last_of_person(data: Dataset, codes: Indices) -> Indices:
    of_person = np.empty(len(data.participant_ids), np.intp)
    of_person[data.cells.person] = codes
    return of_person

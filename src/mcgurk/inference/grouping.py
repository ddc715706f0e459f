"""Who belongs to which group, and whether the groups can be compared."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.data.variables import as_variable, predictors
from mcgurk.model.hierarchical import effects
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError, listing

MAX_GROUPS, FEWEST_IN_GROUP = 12, 3


class Groups(NamedTuple):
    data: Dataset
    names: list[str]
    membership: Indices
    covariates: dict[str, Array]
    notes: list[str]


def groups_of(data: Dataset, by: str, covariates: Iterable[str], reference: str | None) -> Groups:
    variable = as_variable(effects.participant_variables(data, by, "by")[by])
    if variable.dtype.kind == "f":
        variable = variable.astype("category").cat.rename_categories(lambda value: f"{value:.15g}")
    names, notes = list(variable.cat.categories), []
    if not 2 <= len(names) <= MAX_GROUPS:
        raise NotEstimableError(
            f"A comparison takes 2 to {MAX_GROUPS} groups, and '{by}' has {len(names)}: {listing(names)}. For a "
            "quantity such as age, use regress.",
            "by",
        )
    if missing := int(variable.isna().sum()):
        notes.append(f"{missing:,} participants have no '{by}' and are left out of the comparison.")
    table = effects.participant_variables(data, covariates, "covariates").drop(columns=by, errors="ignore")
    usable = predictors(table[variable.notna().to_numpy()], "participants")
    rows = np.flatnonzero(variable.notna())[usable.rows]
    names = effects.reference_first(names, reference, by)
    index = variable.cat.reorder_categories(names).cat.codes.to_numpy(dtype=np.intp)[rows]
    sizes = np.bincount(index, minlength=len(names))
    if small := [name for name, size in zip(names, sizes, strict=True) if size < FEWEST_IN_GROUP]:
        raise NotEstimableError(
            f"Each group needs {FEWEST_IN_GROUP} participants, and {listing(small)} of '{by}' has fewer. Correct "
            f"the label if it is a slip, or leave the group out with --where '{by}!={small[0]}'.",
            "by",
        )
    for name, columns in usable.columns.items():
        design = np.hstack([np.eye(len(names))[index], columns])
        if np.linalg.matrix_rank(design) < design.shape[1]:
            raise NotEstimableError(
                f"'{name}' goes wholly with '{by}', so it cannot be adjusted for.", "covariates"
            )
    return Groups(data.select(rows), names, index, usable.columns, [*notes, *usable.notes])

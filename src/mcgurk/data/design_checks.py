"""Whether a design can be tested: enough people in each cell, and covariates that leave the groups apart."""

from collections.abc import Sequence

import numpy as np

from mcgurk.data.dataset import MAX_CELLS
from mcgurk.data.design import MAX_MATRIX_ENTRIES, StudyDesign, describe_levels
from mcgurk.data.variables import (
    FEWEST_IN_GROUP,
)
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import percent, quoted

# Covariates that explain this much of who is in a group leave little to compare.
_MOSTLY_EXPLAINED = 0.8
_WHOLLY_EXPLAINED = 1 - 1e-9


def require_testable(design: StudyDesign) -> None:
    for position, factor in enumerate(design.factors):
        if empty := set(range(len(factor.levels))) - set(design.cells[:, position].tolist()):
            raise NotEstimableError(
                f"Nobody of {describe_levels([factor], [min(empty)])} has all the variables and conditions.",
                "by",
            )
    if (design.sizes < FEWEST_IN_GROUP).any():
        raise _too_few_in(design, int(design.sizes.argmin()))
    people, rows = len(design.group), len(design.cell)
    slopes = design.covariate_columns.shape[1]
    if people < (needed := design.group.max() + FEWEST_IN_GROUP + slopes):
        raise NotEstimableError(f"These variables take at least {needed} participants; there are {people}.")
    coefficients = len(design.cells) + slopes * (design.condition.max() + 1)
    if rows * coefficients > MAX_MATRIX_ENTRIES or rows * len(design.data.stimulus_ids) > MAX_CELLS:
        raise NotEstimableError(
            f"This design is too large: {rows:,} rows of a person in a condition, with {coefficients:,} means and "
            f"slopes and {len(design.data.stimulus_ids):,} stimuli. Rows may number {MAX_MATRIX_ENTRIES:,} divided by "
            f"the first, and {MAX_CELLS:,} divided by the second. Use fewer conditions or covariates.",
            "condition",
        )


def _too_few_in(design: StudyDesign, cell: int) -> NotEstimableError:
    size = int(design.sizes[cell])
    if not design.factors:
        return NotEstimableError(
            f"A comparison takes at least {FEWEST_IN_GROUP} participants; there are {size}."
        )
    factor = design.factors[0]
    rest = option("where", f"{factor.name}!={factor.levels[design.cells[cell, 0]]}")
    remedy = f"leave it out with {rest}" if len(design.factors) == 1 else "use fewer groups or conditions"
    return NotEstimableError(
        f"Each group needs {FEWEST_IN_GROUP} participants in each condition, and {design.describe_cell(cell)} has "
        f"{size}. Correct the label if it is a slip, or {remedy}.",
        "condition" if factor.within else "by",
    )


def covariate_notes(design: StudyDesign) -> list[Note]:
    """Refuses covariates that reproduce the groups, alone or together, and reports those that nearly do."""
    if not design.covariates:
        return []
    between = [factor.name for factor in design.factors if not factor.within]
    shares = {each.name: _share_explained(design.group, each.columns) for each in design.covariates}
    together = _share_explained(design.group, design.covariate_columns)
    if together > _WHOLLY_EXPLAINED:
        alone = [name for name, share in shares.items() if share > _WHOLLY_EXPLAINED]
        finding = f"'{alone[0]}' goes" if alone else f"Together, {quoted(list(shares))} go"
        raise NotEstimableError(
            f"{finding} wholly with {quoted(between)}, so the groups cannot be adjusted for that. Choose other "
            f"{option('covariates')}.",
            "covariates",
        )
    if np.linalg.matrix_rank(design.matrix) < design.matrix.shape[1]:
        raise NotEstimableError(
            f"In some condition, {quoted(list(shares))} cannot be told apart from each other or from the groups. "
            f"Choose other {option('covariates')}.",
            "covariates",
        )
    return (
        [covariates_predict_groups(list(shares), between, together)] if together > _MOSTLY_EXPLAINED else []
    )


def _share_explained(group: Indices, columns: Array) -> float:
    """The largest R² of any contrast between the groups on these columns: their squared canonical correlation."""
    if not group.any():
        return 0.0
    indicators = group[:, None] == np.arange(1, group.max() + 1)
    first, second = (np.linalg.qr(each - each.mean(axis=0))[0] for each in (indicators, columns))
    return float(np.linalg.norm(first.T @ second, 2) ** 2)


@note(CAUTION)
def covariates_predict_groups(covariates: Sequence[str], groups: Sequence[str], share: float) -> str:
    return (
        f"Who is in which {quoted(groups)} is {percent(share)} predictable from "
        f"{quoted(covariates)}, so their effects can hardly be told apart. The adjusted comparison rests on the "
        "effects being linear."
    )

"""Variables as columns, and the design matrix that is made of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mcgurk.support.arrays import Array, Indices


class Coded(NamedTuple):
    """A variable as columns: a quantity as it is, or an indicator for each category but the reference."""

    name: str
    columns: Array
    levels: tuple[str, ...] = ()  # empty for a quantity
    reference: str = ""

    @property
    def usual_change(self) -> float:
        """What an effect size is given for: one SD of a quantity, or the step from one category to another."""
        return 1.0 if self.levels else float(self.columns.std())

    @property
    def labels(self) -> list[str]:
        return [contrast_label(self.name, level, self.reference) for level in self.levels or [""]]


def contrast_label(name: str, level: str, reference: str) -> str:
    return f"{name}: {level} vs {reference}" if level else name


def coded(name: str, variable: pd.Series) -> Coded:
    """Of a variable with no gaps. Its first category is the reference."""
    if not isinstance(variable.dtype, pd.CategoricalDtype):
        return Coded(name, variable.to_numpy(float)[:, None])
    reference, *levels = list(variable.cat.categories) or [""]
    columns = np.eye(len(levels) + 1)[variable.cat.codes, 1:]
    return Coded(name, columns, tuple(levels), reference)


def cell_means_matrix(cell: Indices, condition: Indices, covariates: Array) -> Array:
    """An indicator of each cell of the design; then, for each covariate, a slope in each condition."""
    in_condition = np.eye(condition.max() + 1)[condition]
    slopes = (column[:, None] * in_condition for column in covariates.T)
    return np.hstack([np.eye(cell.max() + 1)[cell], *slopes])

"""The one builder of design matrices. Users' names never enter a formula, so none of their text is evaluated."""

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
    if not covariates.size:
        # This spares a command the fifth of a second that formulaic takes to load.
        return np.eye(cell.max() + 1)[cell]
    slopes = {f"covariate_{number}": column for number, column in enumerate(covariates.T)}
    formula = " + ".join(["0", "cell", *(f"condition:{name}" for name in slopes)])
    return _built(formula, cell=pd.Categorical(cell), condition=pd.Categorical(condition), **slopes)


def _built(formula: str, **variables: object) -> Array:
    from formulaic import model_matrix

    table = pd.DataFrame(variables)
    return np.asarray(
        model_matrix(formula, table, context={}, output="numpy", na_action="ignore"), dtype=float
    )

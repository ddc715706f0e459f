"""Participant and stimulus variables as predictors: typed, screened and coded as columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.labels import natural_key
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import listing

MAX_CATEGORIES = 50


def as_variable(column: pd.Series) -> pd.Series:
    """Floats when every entry is a number; otherwise categories in natural order, in any letter case."""
    if column.dtype.kind in "iuf":
        return _usable_numbers(column)
    text = column.astype(object).map(lambda value: str(value).strip(), na_action="ignore").astype(object)
    text = text.where(text != "")
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.count() == text.count():
        return _usable_numbers(numbers)
    spelling: dict[str, str] = {}
    for value in text.value_counts().index:
        spelling.setdefault(value.casefold(), value)
    merged = text.map(lambda value: spelling[value.casefold()], na_action="ignore")
    return merged.astype(pd.CategoricalDtype(sorted(spelling.values(), key=natural_key)))


def _usable_numbers(column: pd.Series) -> pd.Series:
    numbers = column.astype(float)
    return numbers.where(numbers.abs() < 1e100)


@dataclass(frozen=True)
class Predictors:
    """`columns` codes each usable variable for the `rows` that have them all; `labels` names those columns.

    A categorical variable has an indicator for each category but its first.
    """

    rows: Mask
    columns: dict[str, Array]
    labels: dict[str, list[str]]
    notes: tuple[str, ...]


def predictors(table: pd.DataFrame, unit: str) -> Predictors:
    """Screens the variables of `table`, whose rows are `unit` ("participants" or "stimuli")."""
    variables = {str(name): as_variable(column) for name, column in table.items()}
    left_out: dict[str, str] = {}
    for name, variable in variables.items():
        if fault := _fault(variable, unit):
            left_out[name] = fault
    # Leaving out a variable brings back the rows that lacked only it, so the rest are looked at again.
    while True:
        usable = {name: variable for name, variable in variables.items() if name not in left_out}
        rows = pd.DataFrame(usable, index=table.index).notna().all(axis=1).to_numpy()
        coded = {name: _coded(name, variable[rows]) for name, variable in usable.items()}
        columns = {name: frame.to_numpy(dtype=float) for name, frame in coded.items()}
        redundant = _first_redundant(columns, int(rows.sum()))
        if redundant is None:
            break
        name, others = redundant
        left_out[name] = (
            f"it is collinear with {listing(others)}, so their effects cannot be told apart. To test it "
            "instead, choose it with --covariates"
            if others
            else f"it is the same for all {unit} that have the other variables"
        )
    notes = [f"'{name}' is left out: {fault}." for name, fault in left_out.items()]
    if not rows.all():
        gaps = [name for name, variable in usable.items() if variable.isna().any()]
        notes.append(
            f"{(~rows).sum():,} of {len(rows):,} {unit} lack a value of {listing(gaps)} and are left out of "
            "the regression, so that all models are compared on the same rows. To keep them, fill in the "
            "values or choose other --covariates."
        )
    labels = {name: list(frame.columns) for name, frame in coded.items()}
    return Predictors(rows, columns, labels, tuple(notes))


def _fault(variable: pd.Series, unit: str) -> str | None:
    present, distinct = variable.count(), variable.nunique()
    if present < len(variable) / 2:
        return f"only {present:,} of {len(variable):,} {unit} have a value"
    if distinct < 2:
        return f"it is the same for all {unit}"
    if pd.api.types.is_numeric_dtype(variable):
        ids = pd.to_numeric(variable.index.to_series(), errors="coerce")
        return "it repeats the ids" if (variable == ids).all() else None
    categories = variable.cat.categories
    words = categories[pd.to_numeric(categories, errors="coerce").isna()]
    if len(categories) - len(words) > max(len(words), 4):
        return f"it mixes numbers with text ({listing(words, 4)}). Correct or empty those entries"
    if distinct > min(max(present / 2, 2), MAX_CATEGORIES):
        return f"with {distinct:,} categories for {present:,} {unit}, it is more like an id than a predictor"
    return None


def _coded(name: str, variable: pd.Series) -> pd.DataFrame:
    if pd.api.types.is_numeric_dtype(variable):
        return variable.to_frame(name)
    indicators = pd.get_dummies(variable.cat.remove_unused_categories())
    return indicators.iloc[:, 1:].rename(columns=lambda level: f"{name}: {level} vs {indicators.columns[0]}")


def _first_redundant(columns: dict[str, Array], rows: int) -> tuple[str, list[str]] | None:
    """A variable that repeats what others say, and those others. The one with fewer categories stays."""

    def independent(names: list[str]) -> bool:
        block = np.hstack([columns[name] for name in names])
        return (
            np.linalg.matrix_rank((block - block.mean(axis=0)) / block.std(axis=0), rtol=1e-7)
            == block.shape[1]
        )

    earlier: list[str] = []
    for name in sorted(columns, key=lambda name: columns[name].shape[1]):
        if sum(columns[each].shape[1] for each in [*earlier, name]) >= rows:
            break  # too few rows for any test, which the regression reports
        if columns[name].size == 0 or np.ptp(columns[name], axis=0).min() == 0:
            return name, []
        if not independent([*earlier, name]):
            for other in list(earlier):
                if not independent([*(each for each in earlier if each != other), name]):
                    earlier.remove(other)
            return name, earlier
        earlier.append(name)
    return None

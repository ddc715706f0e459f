"""Participant and stimulus variables as predictors: typed, screened and coded as columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import in_order, usual_reference
from mcgurk.data.matrices import Coded, coded
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import OptionError, listing
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.remedies import option

MAX_CATEGORIES = 50
MAX_VARIABLES = 50
# A category with fewer members than this cannot be tested.
FEWEST_IN_GROUP = 3
# Nor is one the reference when it is smaller than this share of the largest.
_LEAST_SHARE_OF_REFERENCE = 0.1
_LARGEST_NUMBER = 1e100
_MOST_CODES = 12
# Under a name that ends in one of these, whole numbers are codes for categories.
_NAMES_OF_GROUPS = re.compile(
    r"(.*[\W_]|sub)?(group|grp|gruppe|cohort|site|cent(er|re)|arm|diagnosis|dx|category|condition|sex|gender"
    r"|language|ethnicity|talker|speaker|list)([\W_]?(id|code|no|nr|number))?"
)


def participant_variables(data: Dataset, names: str | Iterable[str], keyword: str) -> pd.DataFrame:
    """The variables that the option `keyword` names, for every participant."""
    given = names_of_participant_variables(data, names, keyword)
    return data.with_variables(given).participant_variables.reindex(
        index=list(data.participant_ids), columns=given
    )


def names_of_participant_variables(data: Dataset, names: str | Iterable[str], keyword: str) -> list[str]:
    """Under the data's own spelling. Refuses a condition, or a variable of the stimuli."""
    names = [names] if isinstance(names, str) else list(map(str, names))
    for name in names:
        if name.strip().casefold() in map(str.casefold, data.conditions):
            raise OptionError(
                f"'{name}' is already a condition, which is compared within participants. Leave it out of "
                f"{option(keyword)}.",
                keyword,
            )
    if not names:
        return []
    given = list(dict.fromkeys(map(data.variable_name, names)))
    table = data.with_variables(given).participant_variables
    for name in given:
        if name not in table:
            raise OptionError(
                f"'{name}' describes stimuli, not participants. For a column that changes within a person, use "
                f"{option('condition')}.",
                keyword,
            )
    return given


def as_variable(column: pd.Series) -> pd.Series:
    """Floats when every entry is a number and no code for a group; otherwise categories, in any letter case."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return as_categories(column)
    numbers = column
    if column.dtype.kind not in "iuf":
        text = column.astype(object).map(_written, na_action="ignore").astype(object)
        text = text.where(text != "")
        numbers = pd.to_numeric(text, errors="coerce")
        if numbers.count() < text.count():
            return as_categories(column)
    numbers = numbers.astype(float)
    numbers = numbers.where(numbers.abs() < _LARGEST_NUMBER)
    return as_categories(numbers) if _are_codes(numbers) else numbers


def as_categories(column: pd.Series) -> pd.Series:
    codes, levels = category_codes(column)
    return pd.Series(pd.Categorical.from_codes(codes, levels), column.index, name=column.name)


def category_codes(column: pd.Series) -> tuple[Indices, list[str]]:
    """Each entry's place among the categories, or −1; and those in order, each under its commonest spelling."""
    codes, values = pd.factorize(column.to_numpy(object))
    texts = list(map(_written, values))
    spelling: dict[str, str] = {}
    for value in np.argsort(-np.bincount(codes[codes >= 0]), kind="stable"):
        spelling.setdefault(texts[value].casefold(), texts[value])
    levels = in_order(text for text in spelling.values() if text)
    position = {level.casefold(): place for place, level in enumerate(levels)}
    # A gap has the code −1, and so takes the last entry.
    places = np.array([*(position.get(text.casefold(), -1) for text in texts), -1])
    return places[codes], levels


def _written(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _are_codes(numbers: pd.Series) -> bool:
    if not _NAMES_OF_GROUPS.fullmatch(re.sub("(?<=[a-z])(?=[A-Z])", " ", str(numbers.name)).casefold()):
        return False
    values = numbers.dropna().unique()
    return len(values) <= _MOST_CODES and bool((values % 1 == 0).all())


@dataclass(frozen=True)
class Predictors:
    """`variables` codes each usable variable for the `rows` that have them all."""

    rows: Mask
    variables: dict[str, Coded]
    notes: tuple[Note, ...]

    @property
    def columns(self) -> dict[str, Array]:
        return {name: variable.columns for name, variable in self.variables.items()}

    @property
    def labels(self) -> dict[str, list[str]]:
        return {name: variable.labels for name, variable in self.variables.items()}


def predictors(table: pd.DataFrame, unit: str) -> Predictors:
    """Screens the variables of `table`, whose rows are `unit` ("participants" or "stimuli")."""
    variables = {str(name): as_variable(column) for name, column in table.items()}
    left_out = {
        name: fault for name, variable in variables.items() if (fault := _fault(name, variable, unit))
    }
    # Leaving out a variable brings back the rows that lacked only it, so the rest are looked at again.
    while True:
        usable = {name: variable for name, variable in variables.items() if name not in left_out}
        rows = pd.DataFrame(usable, index=table.index).notna().all(axis=1).to_numpy()
        codings = {name: coded(name, _reference_first(variable[rows])) for name, variable in usable.items()}
        redundant = first_redundant({name: each.columns for name, each in codings.items()}, int(rows.sum()))
        if redundant is None:
            break
        name, others = redundant
        left_out[name] = (
            variable_collinear(name, others) if others else variable_constant(name, unit, among_rest=True)
        )
    notes = list(left_out.values())
    if not rows.all():
        gaps = [name for name, variable in usable.items() if variable.isna().any()]
        notes.append(rows_lack_variables(int((~rows).sum()), len(rows), unit, gaps))
    return Predictors(rows, codings, tuple(notes))


def _fault(name: str, variable: pd.Series, unit: str) -> Note | None:
    present, distinct = variable.count(), variable.nunique()
    if present < len(variable) / 2:
        return variable_mostly_empty(name, present, len(variable), unit)
    if distinct < 2:
        return variable_constant(name, unit)
    if pd.api.types.is_numeric_dtype(variable):
        ids = pd.to_numeric(variable.index.to_series(), errors="coerce")
        return variable_repeats_ids(name) if (variable == ids).all() else None
    categories = variable.cat.categories
    words = categories[pd.to_numeric(categories, errors="coerce").isna()]
    if len(words) and len(categories) - len(words) > max(len(words), 4):
        return variable_mixes_kinds(name, list(words))
    if distinct > min(max(present / 2, 2), MAX_CATEGORIES):
        return variable_like_an_id(name, distinct, present, unit)
    return None


def _reference_first(variable: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(variable) or variable.empty:
        return variable
    variable = variable.cat.remove_unused_categories()
    sizes = variable.value_counts(sort=False)
    least = min(max(FEWEST_IN_GROUP, _LEAST_SHARE_OF_REFERENCE * sizes.max()), sizes.max())
    reference = usual_reference(sizes.index[sizes >= least].tolist())
    return variable.cat.reorder_categories([reference, *sizes.index.drop(reference)])


def first_redundant(columns: dict[str, Array], rows: int) -> tuple[str, list[str]] | None:
    """A variable that repeats what others say, and those others. The one with fewer categories stays."""

    def independent(names: list[str]) -> bool:
        block = np.hstack([columns[name] for name in names])
        standardised = (block - block.mean(axis=0)) / block.std(axis=0)
        return bool(np.linalg.matrix_rank(standardised, rtol=1e-7) == block.shape[1])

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


@note(INFO)
def variable_mostly_empty(name: str, present: int, total: int, unit: str) -> str:
    return f"'{name}' is left out: only {present:,} of {total:,} {unit} have a value."


@note(INFO)
def variable_constant(name: str, unit: str, among_rest: bool = False) -> str:
    which = " that have the other variables" if among_rest else ""
    return f"'{name}' is left out: it is the same for all {unit}{which}."


@note(INFO)
def variable_repeats_ids(name: str) -> str:
    return f"'{name}' is left out: it repeats the ids."


@note(INFO)
def variable_mixes_kinds(name: str, words: Sequence[str]) -> str:
    return f"'{name}' is left out: it mixes numbers with text ({listing(words, 4)}). Correct or empty those entries."


@note(INFO)
def variable_like_an_id(name: str, categories: int, total: int, unit: str) -> str:
    return (
        f"'{name}' is left out: with {categories:,} categories for {total:,} {unit}, it is more like an id than a "
        "predictor."
    )


@note(INFO)
def variable_collinear(name: str, others: Sequence[str]) -> str:
    return (
        f"'{name}' is left out: it is collinear with {listing(others)}, so their effects cannot be told apart. To "
        f"test it instead, choose it with {option('covariates')}."
    )


@note(INFO)
def rows_lack_variables(lacking: int, total: int, unit: str, names: Sequence[str]) -> str:
    return (
        f"{lacking:,} of {total:,} {unit} lack a value of {listing(names)} and are left out of the regression, so "
        "that all models are compared on the same rows. To keep them, fill in the values or choose other "
        f"{option('covariates')}."
    )

"""The things in a study to which the user can give names of their own."""

from collections.abc import Sequence
from typing import NamedTuple

from mcgurk.data.dataset import Dataset
from mcgurk.data.variables import MAX_CATEGORIES, as_categories, as_variable

_MOST_STIMULI = 200


class Nameable(NamedTuple):
    key: str  # as `labels=` takes it
    name: str
    kind: str


def levels_of(data: Dataset, column: str) -> tuple[str, ...]:
    """Of a condition or a participant variable, spelled as the analysis spells them."""
    if column in data.participant_variables:
        return tuple(as_categories(data.participant_variables[column]).cat.categories)
    return data.levels.get(column, ())


def nameables(data: Dataset, by: Sequence[str], covariates: Sequence[str]) -> list[Nameable]:
    people = data.participant_variables
    categories = [
        name for name in covariates if name in people and as_variable(people[name]).dtype == "category"
    ]
    found = []
    for column in dict.fromkeys([*by, *data.conditions, *covariates]):
        found.append(Nameable(column, column, "column"))
        levels = levels_of(data, column) if column in (*by, *data.conditions, *categories) else ()
        if len(levels) <= MAX_CATEGORIES:
            found += [Nameable(f"{column}:{level}", level, f"level of {column}") for level in levels]
    return found + [
        Nameable(f"stimulus:{name}", name, "stimulus") for name in data.stimulus_ids[:_MOST_STIMULI]
    ]

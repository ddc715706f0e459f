"""Ids, and the tables of variables that are indexed by them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from mcgurk.data.labels import natural_key
from mcgurk.support.errors import DataError


def checked_ids(ids: Sequence[str] | None, count: int, what: str) -> tuple[str, ...]:
    names = tuple(map(str, range(1, count + 1) if ids is None else ids))
    if len(names) != count or len(set(names)) != count:
        raise DataError(f"There must be one distinct {what} id for each of the table's {count}.")
    return names


def id_order(ids: tuple[str, ...]) -> list[int]:
    return sorted(range(len(ids)), key=lambda position: natural_key(ids[position]))


def indexed_by_id(variables: Any, ids: tuple[str, ...], name: str) -> pd.DataFrame:
    table = pd.DataFrame(variables).rename(columns=str)
    if table.columns.empty:
        return table
    labels = table.index.map(str)
    # pandas numbers rows from 0, which would otherwise be mistaken for the ids "1", "2", ... one row off.
    only_numbered = table.index.equals(pd.RangeIndex(len(table)))
    if labels.is_unique and labels.isin(ids).any() and not only_numbered:
        return table.set_axis(labels)
    if len(table) != len(ids) or not pd.api.types.is_integer_dtype(table.index):
        raise DataError(f"{name} needs ids as its index, or else one row for each of {len(ids):,}, in order.")
    return table.set_axis(list(ids))


def rows_of(table: pd.DataFrame, ids: tuple[str, ...]) -> pd.DataFrame:
    return table if table.columns.empty else table.reindex(list(ids))


def with_id_column(variables: pd.DataFrame, name: str, ids: tuple[str, ...]) -> pd.DataFrame:
    columns = {column: variables[column].to_numpy() for column in variables.columns if column != name}
    return pd.DataFrame({name: list(ids), **columns})

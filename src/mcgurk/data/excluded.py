"""The people whom the accuracy rule excluded: how they fall into groups, and the data with them put back."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.cells import Cells
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import MAX_GROUPS
from mcgurk.data.labels import labelled
from mcgurk.data.one_sense import SENSE_VARIABLES
from mcgurk.data.variables import as_categories, as_variable
from mcgurk.support.arrays import Indices


def with_everyone(data: Dataset) -> Dataset:
    """The data as they would be had nobody been excluded, with the variables that have been named since."""
    others = data.excluded_part
    if others is None:
        return data
    parts = [data, others]
    stimuli = _union(data.stimulus_ids, others.stimulus_ids)
    levels = {name: _union(each, others.levels[name]) for name, each in data.levels.items()}
    level = [
        _places(others.levels[name], each)[codes]
        for (name, each), codes in zip(levels.items(), others.cells.level.T, strict=True)
    ]
    added = replace(
        others.cells,
        person=others.cells.person + len(data.participant_ids),
        stimulus=_places(others.stimulus_ids, stimuli)[others.cells.stimulus],
        level=np.array(level, np.intp).reshape(len(levels), len(others.cells)).T,
    )
    new_stimuli = list(stimuli[len(data.stimulus_ids) :])
    of_stimuli = pd.concat([others.stimulus_variables, others.unnamed_stimulus_columns], axis="columns")
    return replace(
        data,
        participant_ids=data.participant_ids + others.participant_ids,
        stimulus_ids=stimuli,
        cells=_stacked_cells(data.cells, added),
        levels=levels,
        syllables={**others.syllables, **data.syllables},
        controls=pd.concat([part.controls for part in parts], ignore_index=True),
        confusions=pd.concat([part.confusions for part in parts], ignore_index=True),
        participant_variables=_with_excluded(data.participant_variables, others),
        unnamed_participant_columns=_with_excluded(data.unnamed_participant_columns, others),
        stimulus_variables=_extended(data.stimulus_variables, of_stimuli, new_stimuli),
        unnamed_stimulus_columns=_extended(data.unnamed_stimulus_columns, of_stimuli, new_stimuli),
        reading_options={**data.reading_options, "min_accuracy": 0.0},
        audit=None,
        excluded_part=None,
    ).in_order()


def exclusions_by(data: Dataset, by: Sequence[str]) -> pd.DataFrame:
    """The variables `by`, then tested, excluded and share: a row for each group, unless nobody was excluded."""
    others = data.excluded_part
    if others is None or not by:
        return pd.DataFrame(columns=["tested", "excluded", "share"])
    own = data.with_variables(by).participant_variables[list(by)]
    variables = _with_excluded(own, others)
    is_excluded = pd.Series(variables.index.isin(others.participant_ids), variables.index)
    groups = is_excluded.groupby([as_categories(variables[name]) for name in by], observed=True)
    table = groups.agg(tested="size", excluded="sum", share="mean")
    return labelled(table.index.to_frame(index=False).astype(str), table.reset_index(drop=True))


def by_group(exclusions: pd.DataFrame, by: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Such a table as the excluded and the tested people of each group, which is named like: group 'A', site 'x'."""
    return {
        ", ".join(f"{name} '{level}'" for name, level in zip(by, levels, strict=True)): (excluded, tested)
        for *levels, tested, excluded, _ in exclusions.itertuples(index=False)
    }


def makes_groups(data: Dataset, name: str) -> bool:
    """Whether a participant variable has a few categories, or just two numbers."""
    assert data.excluded_part is not None
    others = data.excluded_part
    variable = as_variable(_with_excluded(data.participant_variables[[name]], others)[name])
    return 2 <= variable.nunique() <= (2 if pd.api.types.is_numeric_dtype(variable) else MAX_GROUPS)


def _with_excluded(table: pd.DataFrame, others: Dataset) -> pd.DataFrame:
    """A table of participant variables, with the rows of these other people."""
    sources = [others.participant_variables, others.unnamed_participant_columns]
    if table.columns.isin(SENSE_VARIABLES).any():
        sources.append(others.sense_variables)
    return _extended(table, pd.concat(sources, axis="columns"), others.participant_ids)


def _extended(table: pd.DataFrame, source: pd.DataFrame, ids: Sequence[str]) -> pd.DataFrame:
    """`table` with rows for these ids, from the first column of each name in `source`."""
    if table.columns.empty or not ids:
        return table
    source = source.loc[:, ~source.columns.duplicated()]
    return pd.concat([table, source.reindex(index=list(ids), columns=table.columns)])


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))


def _places(labels: Sequence[str], among: Sequence[str]) -> Indices:
    return pd.Index(among).get_indexer(pd.Index(labels))


def _stacked_cells(first: Cells, second: Cells) -> Cells:
    pairs = [(getattr(first, field.name), getattr(second, field.name)) for field in fields(Cells)]
    arrays: list[Any] = [
        None if upper is None or lower is None else np.concatenate([upper, lower]) for upper, lower in pairs
    ]
    return Cells(*arrays)

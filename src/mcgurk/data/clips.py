"""Clips, which keep their identity across conditions even when each level has a file of its own."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from mcgurk.data.dataset import ITEM, Dataset
from mcgurk.data.variables import as_categories
from mcgurk.support.arrays import Array

_NAMES_OF_CLIPS = (ITEM, "clip", "token")
# Stimuli show too little of anyone's curve to give its slope when their mean fusion spans less than this,
_LEAST_SPAN = 0.25
# unless that span is this long on the probit scale, as it can be near the floor, and is beyond chance at this level.
_LEAST_PROBIT_SPAN = 0.5
_LEVEL = 0.001
# Beyond these, differences between rates rest on a handful of answers.
_RATE_LIMITS = (0.02, 0.98)


def clip_names(data: Dataset) -> list[str]:
    """The clip of each stimulus: its own name, unless a stimulus variable such as `item` pairs files across levels."""
    column = data.stimulus_column(_NAMES_OF_CLIPS) if data.levels else None
    own = list(data.stimulus_ids)
    if column is None:
        return own
    names = [name if pd.isna(clip) else clip for name, clip in zip(own, as_categories(column), strict=True)]
    presented = pd.DataFrame(data.cells.level).assign(stimulus=data.cells.stimulus).drop_duplicates()
    # Two files of one item at the same level are different clips, such as two talkers' versions of a word.
    clashes = presented.assign(stimulus=np.array(names)[presented["stimulus"]]).duplicated().any()
    return own if clashes or len(set(names)) == len(own) else names


def by_clip(data: Dataset) -> Dataset:
    """The same answers, with each clip's files as one stimulus."""
    names = clip_names(data)
    if names == list(data.stimulus_ids):
        return data
    clip, clip_ids = pd.factorize(np.array(names, dtype=object))

    def common_to_files(table: pd.DataFrame) -> pd.DataFrame:
        if table.columns.empty:
            return table
        of_clip = table.groupby(np.array(names, dtype=object))
        return of_clip.first().loc[:, (of_clip.nunique() <= 1).all()]

    clip_of = dict(zip(data.stimulus_ids, names, strict=True))
    return replace(
        data,
        stimulus_ids=tuple(clip_ids),
        cells=data.cells.merged(clip[data.cells.stimulus], data.cells.level),
        syllables={clip_of[name]: spoken for name, spoken in data.syllables.items()},
        stimulus_variables=common_to_files(data.stimulus_variables),
        unnamed_stimulus_columns=common_to_files(data.unnamed_stimulus_columns),
    ).in_order()


def fusion_range(data: Dataset) -> tuple[float, float]:
    """Mean fusion of the weakest and of the strongest clip, over all conditions."""
    means = np.nanmean(by_clip(data).rates, axis=0)
    return float(means.min()), float(means.max())


def barely_differ(data: Dataset) -> bool:
    """Whether the clips are about equally strong, as a single one is."""
    clips = by_clip(data)
    ends = np.array(fusion_range(clips))
    if np.ptp(ends) >= _LEAST_SPAN:
        return False
    return bool(
        np.ptp(ndtri(np.clip(ends, *_RATE_LIMITS))) < _LEAST_PROBIT_SPAN
        or _p_of_stimuli(clips.rates) > _LEVEL
    )


def _p_of_stimuli(rates: Array) -> float:
    """Of the stimuli, in an analysis of variance of each rate's distance from its person's mean."""
    deviations = rates - np.nanmean(rates, axis=1, keepdims=True)
    cells = np.isfinite(rates).sum(axis=0)
    means = np.nanmean(deviations, axis=0)
    df1 = len(cells) - 1
    df2 = cells.sum() - len(rates) - df1
    if df2 < 1:
        return 1.0
    error = max(np.nansum((deviations - means) ** 2) / df2, 1e-12)
    return float(fdtrc(df1, df2, cells @ means**2 / df1 / error))

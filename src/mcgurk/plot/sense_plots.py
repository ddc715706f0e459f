"""Hearing and lipreading, from the trials with the sound alone and with the face alone."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mcgurk.data.naming import GivenLabels
from mcgurk.inference.senses import Senses
from mcgurk.plot.lettering import LONGEST_TERM_EMS, name_ticks, row_names
from mcgurk.plot.rule_words import words_for
from mcgurk.plot.style import dot_size, even_scatter, look, prepared, rate_axis, whiskers
from mcgurk.support.errors import NotEstimableError, require_choice


class SenseMeasure(NamedTuple):
    modality: str
    column: str
    label: str


MEASURES = {
    "hearing": SenseMeasure("auditory", "accuracy", "Correct with the sound alone (%)"),
    "mishearing": SenseMeasure("auditory", "mishearing", "{counted} answers to the sound alone (%)"),
    "lipreading": SenseMeasure("visual", "accuracy", "Correct with the face alone (%)"),
}


def sense_means(
    result: Senses,
    *,
    measure: str = "hearing",
    references: Mapping[str, str] = {},
    labels: GivenLabels = None,
    ax: Axes | None = None,
) -> Axes:
    """Draws each group's mean in each condition with its 95% interval, over a faint point for each person.

    Parameters
    ----------
    result : Senses
    measure : {"hearing", "mishearing", "lipreading"}
        Accuracy with the sound alone, fusion answers to it, or accuracy with the face alone.
    references : mapping, optional
        Those of a comparison, so that the groups have the colours of its figures.
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> trials = pd.DataFrame({"id": "p1", "stimulus": ["AbaVga", "Aba", "Aba"], "response": ["da", "ba", "da"]})
    >>> ax = mcgurk.plot.sense_means(mcgurk.senses(mcgurk.read(trials)), measure="mishearing")
    """
    require_choice("measure", measure, MEASURES)
    means = measured(result, result.means, measure)
    if means.empty:
        raise NotEstimableError(f"These data have no trials that measure {measure}.")
    column = MEASURES[measure].column
    people = measured(result, result.participants.drop(columns="participant"), measure)
    groups = list(dict.fromkeys(place[: len(result.by)] for place in places(result, result.means)))
    groups.sort(
        key=lambda levels: [
            level != references.get(name) for name, level in zip(result.by, levels, strict=True)
        ]
    )
    values = people[column].groupby(pd.Series(places(result, people), people.index)).agg(list).to_dict()
    ax = prepared(ax, simulated=result.simulated)
    for row, (place, mean) in enumerate(zip(places(result, means), means.to_dict("records"), strict=True)):
        colour, marker, _ = look(groups.index(place[: len(result.by)]))
        theirs = values[place]
        scattered = row + 0.55 * even_scatter(len(theirs))
        ax.plot(theirs, scattered, ".", color=colour, ms=1.3 * dot_size(len(theirs)), mew=0, alpha=0.3)
        ends = whiskers([mean[f"{column}_low"]], [row], [mean[f"{column}_high"]], [row])
        ax.plot(*ends, color=colour, lw=1.4, zorder=3)
        ax.plot(mean[column], row, marker, color=colour, ms=6, mec="white", mew=0.6, zorder=4)
    rate_axis(ax, "x", MEASURES[measure].label.format(counted=words_for(result).adjective.capitalize()))
    ax.set_ylim(len(means) - 0.4, -0.6)
    name_ticks(ax, place_names(result, means, labels), "y", most_ems=LONGEST_TERM_EMS)
    return ax


def measured(result: Senses, table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The rows that have this measure, of a table that starts with the groups."""
    modality, column, _ = MEASURES[measure]
    return table[(table.iloc[:, len(result.by)] == modality) & np.isfinite(table[column].astype(float))]


def places(result: Senses, table: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each row's groups and levels. They go by position, since a column may have been renamed."""
    modality = len(result.by)
    positions = [*range(modality), *range(modality + 1, modality + 1 + len(result.conditions))]
    return [tuple(map(str, row)) for row in table.iloc[:, positions].to_numpy(object)]


def place_names(result: Senses, table: pd.DataFrame, labels: GivenLabels = None) -> list[str]:
    return row_names([*result.by, *result.conditions], places(result, table), labels)

"""What conditions and covariates do, in the hierarchical model."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mcgurk.data.dataset import ITEM
from mcgurk.data.labels import in_order
from mcgurk.data.matrices import contrast_label
from mcgurk.data.naming import GivenLabels, Labels
from mcgurk.inference.conditions import ConditionComparison
from mcgurk.model.constants import PARAMETERS
from mcgurk.papers.regression import CovariateEffects
from mcgurk.plot.error_plots import SYMBOLS
from mcgurk.plot.interval_plots import ENDS, forest
from mcgurk.plot.lettering import LONGEST_TERM_EMS, name_ticks, standalone_names
from mcgurk.plot.style import dot_size, look, name_legend, prepared, whiskers
from mcgurk.support.errors import NotEstimableError, require_choice


def condition_disparities(
    result: ConditionComparison, *, labels: GivenLabels = None, ax: Axes | None = None
) -> Axes:
    """Each stimulus's disparity in each condition, with a 95% interval.

    Parameters
    ----------
    result : ConditionComparison
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result = mcgurk.compare_conditions(mcgurk.read("trials.csv", condition="visit"))
    >>> ax = mcgurk.plot.condition_disparities(result)
    """
    ax = prepared(ax, simulated=result.simulated)
    stimuli = result.stimuli
    items = stimuli.groupby(ITEM)["disparity"].mean().sort_values(kind="stable").index
    names = in_order(result.conditions["condition"])
    handles = []
    size = dot_size(2 * len(stimuli))
    step = min(0.18, 0.7 / len(names))
    for index, name in enumerate(names):
        rows = stimuli[stimuli["condition"] == name]
        colour, marker, _ = look(index)
        x = items.get_indexer(rows[ITEM]) + step * (index - (len(names) - 1) / 2)
        value, low, high = (rows["disparity" + end] for end in ENDS)
        ax.plot(*whiskers(x, low, x, high), color=colour, lw=size / 5, alpha=0.7)
        handles += ax.plot(x, value, marker, color=colour, ms=size, mew=0)
    named = Labels.among(labels, {result.condition: names}, items)
    name_ticks(ax, list(map(named.stimulus, items)))
    entries = standalone_names(result.condition, names, named)
    name_legend(ax, handles, entries, "upper left", columns=4)
    bottom, top = ax.get_ylim()
    ax.set_ylim(bottom, top + 0.12 * np.ceil(len(names) / 4) * (top - bottom))
    ax.locator_params(axis="y", nbins=5)
    ax.set(xlim=(-0.6, len(items) - 0.4), xlabel="Stimuli, from strong to weak", ylabel=SYMBOLS["disparity"])
    return ax


def covariate_sizes(
    result: CovariateEffects, *, parameter: str, labels: GivenLabels = None, ax: Axes | None = None
) -> Axes:
    """Each covariate's effect size on "threshold" or "noise", with a 95% interval.

    Parameters
    ----------
    result : CovariateEffects
    parameter : {"threshold", "noise"}
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result = mcgurk.regress(mcgurk.example_data(), ["age"]).hierarchical
    >>> ax = mcgurk.plot.covariate_sizes(result, parameter="noise")
    """
    require_choice("parameter", parameter, PARAMETERS)
    ax = prepared(ax, simulated=result.simulated)
    effects = result.effects
    rows = effects[effects["parameter"] == parameter]
    if rows.empty:
        raise NotEstimableError(
            f"These data give no effect on {parameter} to draw; the result's notes say why."
        )
    in_sds = rows[["estimate", "low", "high"]].mul(rows["effect_size"] / rows["estimate"], axis=0)
    forest(ax, term_names(result, rows, labels), in_sds, null=0, most_ems=LONGEST_TERM_EMS)
    ax.set_xlabel("Effect, in SDs between people")
    return ax


def term_names(result: CovariateEffects, rows: pd.DataFrame, labels: GivenLabels = None) -> list[str]:
    """Of some rows of the result's effects."""
    contrasts = {}
    levels: dict[str, list[str]] = {}
    for variable, level, reference in result.comparison.effects[["term", "level", "reference"]].to_numpy():
        contrasts[contrast_label(variable, level, reference)] = variable, level, reference
        levels.setdefault(variable, []).extend([level, reference] if level else [])
    named = Labels.among(labels, levels)
    return [
        contrast_label(
            named.variable(variable), named.level(variable, level), named.level(variable, reference)
        )
        for variable, level, reference in map(contrasts.__getitem__, rows["term"])
    ]

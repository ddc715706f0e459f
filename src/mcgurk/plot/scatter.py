"""One value against another. A value that was not measured is a grey cross, never a dot."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mcgurk.data.naming import GivenLabels, Labels
from mcgurk.data.variables import as_variable
from mcgurk.model.fitted import NOT_MEASURED, Fit
from mcgurk.papers.agreement import Agreement
from mcgurk.papers.variability import NoiseCorrelates, noise_correlates
from mcgurk.plot.error_plots import SYMBOLS
from mcgurk.plot.lettering import name_axis, name_ticks
from mcgurk.plot.rule_words import words_for
from mcgurk.plot.style import (
    BLUE,
    GREY,
    dot_size,
    even_scatter,
    legend_above,
    prepared,
    prepared_for,
    rate_axis,
)
from mcgurk.support.arrays import Mask
from mcgurk.support.errors import OptionError, require_choice


def noise_against_variability(source: Fit | NoiseCorrelates, *, ax: Axes | None = None) -> Axes:
    """Each person's noise against the variability of their answers: Figure 3A of 2015.

    Parameters
    ----------
    source : Fit or NoiseCorrelates
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.noise_against_variability(fit)
    """
    ax, result = _noise_against("variability", source, ax)
    ax.set_xlabel(
        f"Variability (mean binomial SD, {'in trials' if result.unit == 'trials' else 'one trial'})"
    )
    return ax


def noise_against_fusion(source: Fit | NoiseCorrelates, *, ax: Axes | None = None) -> Axes:
    """Each person's noise against their mean fusion: Figure 3B of 2015.

    Parameters
    ----------
    source : Fit or NoiseCorrelates
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.noise_against_fusion(fit)
    """
    ax, _ = _noise_against("mean_fusion", source, ax)
    rate_axis(ax, "x", f"Mean {words_for(source).rate} (%)")
    return ax


def _noise_against(
    measure: str, source: Fit | NoiseCorrelates, ax: Axes | None
) -> tuple[Axes, NoiseCorrelates]:
    result = source if isinstance(source, NoiseCorrelates) else noise_correlates(source)
    ax = prepared(ax, simulated=result.simulated)
    people = result.participants
    _dots(ax, people[measure], people["noise"], people["noise_measured"].to_numpy())
    ax.set_ylabel(SYMBOLS["noise"])
    return ax, result


def predictor(
    fit: Fit, *, parameter: str, variable: str, labels: GivenLabels = None, ax: Axes | None = None
) -> Axes:
    """Fitted threshold or noise against a participant variable, or disparity against a stimulus variable.

    Parameters
    ----------
    fit : Fit
    parameter : {"threshold", "noise", "disparity"}
    variable : str
        Its name in the data.
    labels : mapping, optional
        Your own names for variables, levels and stimuli, such as ``{"CI": "Implant users"}``.
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.predictor(fit, parameter="noise", variable="age")
    """
    ax = prepared_for(fit, ax)
    require_choice("parameter", parameter, SYMBOLS)
    data = fit.data.with_variables([variable])
    name = fit.data.variable_name(variable)
    of_stimuli = parameter == "disparity"
    variables = data.stimulus_variables if of_stimuli else data.participant_variables
    if name not in variables:
        unit = "stimuli" if of_stimuli else "participants"
        raise OptionError(f"'{name}' is not a variable of the {unit}, as {parameter} needs.", "variable")
    x = as_variable(variables[name])
    y = getattr(fit, parameter)
    measured = np.ones(len(y), bool) if of_stimuli else getattr(fit, f"{parameter}_measured")
    is_numeric = pd.api.types.is_numeric_dtype(x)
    levels = [] if is_numeric else list(x.cat.categories)
    named = Labels.among(labels, {name: levels})
    if is_numeric:
        _dots(ax, x, y, measured)
    else:
        _dots(ax, x.cat.codes.where(x.notna()) + 0.4 * even_scatter(len(y)), y, measured)
        name_ticks(ax, [named.level(name, level) for level in levels])
        ax.set_xlim(-0.6, len(levels) - 0.4)
    name_axis(ax, named.variable(name))
    ax.set_ylabel(SYMBOLS[parameter])
    return ax


def two_studies(result: Agreement, *, ax: Axes | None = None) -> Axes:
    """The disparities of the stimuli that two studies share, each on its own scale.

    Parameters
    ----------
    result : Agreement
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> first, second = (mcgurk.fit(mcgurk.simulate(seed=seed).data) for seed in (1, 2))
    >>> ax = mcgurk.plot.two_studies(mcgurk.agreement(first, second))
    """
    ax = prepared(ax, simulated=result.simulated)
    shared = result.stimuli
    _dots(ax, shared["first_disparity"], shared["second_disparity"], np.ones(len(shared), bool))
    ax.set(xlabel="Disparity in the first study", ylabel="Disparity in the second study")
    return ax


def _dots(ax: Axes, across: Any, up: Any, measured: Mask) -> None:
    x = np.asarray(across, float)
    y = np.asarray(up, float)
    size = dot_size(len(measured) // 2)
    ax.plot(x[measured], y[measured], "o", color=BLUE, ms=size, mew=0, alpha=0.75, zorder=3)
    if not measured.all():
        crosses = ax.plot(x[~measured], y[~measured], "x", color=GREY, ms=max(size - 0.5, 2), mew=size / 6)
        legend_above(ax, crosses, [NOT_MEASURED.capitalize()])
    ax.locator_params(nbins=5)

"""How far the hierarchical model can be trusted: its reliability, and its own simulations beside the data."""

from matplotlib.axes import Axes

from mcgurk.diagnostics.checks import ModelChecks
from mcgurk.inference.reliability import ADEQUATE, Reliability
from mcgurk.plot.interval_plots import forest
from mcgurk.plot.rule_words import words_for
from mcgurk.plot.style import BLUE, ORANGE, PALE, legend_above, prepared, whiskers

METHOD_NAMES = {"model": "by the model", "stimulus halves": "by halves", "visits": "between visits"}


def reliabilities(result: Reliability, *, ax: Axes | None = None) -> Axes:
    """The reliability of threshold and of noise by each method, with a 95% interval.

    Parameters
    ----------
    result : Reliability
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.reliabilities(mcgurk.reliability(mcgurk.example_data()))
    """
    ax = prepared(ax, simulated=result.simulated)
    rows = result.estimates
    names = rows["parameter"].str.capitalize() + ", " + rows["method"].map(METHOD_NAMES)
    colours = [BLUE if parameter == "threshold" else ORANGE for parameter in rows["parameter"]]
    forest(ax, names.tolist(), rows[["reliability", "low", "high"]], null=ADEQUATE, colours=colours)
    ax.set_xticks([0, 0.5, ADEQUATE, 1], ["0", "0.5", f"{ADEQUATE}", "1"])
    ax.set(xlim=(min(0, rows["low"].min()) - 0.02, 1.02), xlabel="Reliability")
    return ax


def rate_spread(checks: ModelChecks, *, ax: Axes | None = None) -> Axes:
    """The share of cells at each fusion rate, observed and in 95% of the fitted model's simulations.

    Parameters
    ----------
    checks : ModelChecks
    ax : Axes, optional
        By default that of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.rate_spread(mcgurk.check_model(mcgurk.example_data()))
    """
    ax = prepared(ax, simulated=checks.simulated)
    spread = 100 * checks.spread
    rate = spread["rate"]
    bars = ax.bar(rate, spread["observed"], 8, color=PALE)
    (stroke,) = ax.plot(*whiskers(rate, spread["low"], rate, spread["high"]), color=BLUE, lw=1.1)
    (dots,) = ax.plot(rate, spread["simulated"], "o", color=BLUE, ms=3.2, mew=0)
    legend_above(ax, [bars, (stroke, dots)], ["Observed", "Simulated by the model"])
    ax.locator_params(axis="y", nbins=5)
    counted = words_for(checks).adjective.capitalize()
    ax.set(
        xticks=range(0, 101, 20),
        xlabel=f"{counted} answers of one person to one stimulus (%)",
        ylabel="Cells (%)",
    )
    return ax

"""The model at work in single people: their noisy encoding of a stimulus, and their fusion curve."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from mcgurk.model.equation import fusion_probability, normal_density
from mcgurk.model.fitted import NOT_MEASURED, Fit
from mcgurk.papers.variability import binomial_sd
from mcgurk.plot.lettering import shortened
from mcgurk.plot.rule_words import rule_of, rule_words, words_for
from mcgurk.plot.style import (
    BLUE,
    GREY,
    INK,
    SERIES,
    dot_size,
    name_legend,
    position,
    prepared,
    prepared_for,
    rate_axis,
)
from mcgurk.scoring.rules import RULES
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError, require_choice

_LONGEST_NAME_EMS = 20


def gaussians(
    observers: Mapping[str, tuple[float, float]],
    *,
    disparity: float,
    ax: Axes | None = None,
    colours: Sequence[str] = SERIES,
    span: tuple[float, float] | None = None,
    unmeasured: Collection[str] = (),
    rule: str = "fusion",
) -> Axes:
    """How observers, each a name with (threshold, noise), encode a stimulus; the shaded share is fused.

    Parameters
    ----------
    observers : mapping
        Up to six names, each with (threshold, noise).
    disparity : float
        Of the stimulus.
    ax : Axes, optional
        By default that of a new figure.
    colours : sequence of str, optional
        One for each curve.
    span : tuple of float, optional
        The range of disparity to show.
    unmeasured : collection of str
        The observers whose curves are dotted.
    rule : str
        The scoring rule, by which the shaded share is named.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = mcgurk.plot.gaussians({"precise": (0.7, 0.1), "noisy": (0.7, 0.4)}, disparity=0.5)
    """
    if not 0 < len(observers) <= len(colours) or not all(noise > 0 for _, noise in observers.values()):
        raise OptionError(f"Give from 1 to {len(colours)} observers, each with a noise above zero.")
    require_choice("rule", rule, RULES)
    ax = prepared(ax, simulated=False)
    thresholds, noises = np.array(list(observers.values()), dtype=float).T
    low, high = span or encoding_span(thresholds, noises, np.array([disparity]))
    # One needle-thin curve must not flatten the others, so it is cut off. The legend has the room above.
    peak = normal_density(np.zeros(1))[0] / max(noises.min(), noises.max() / 6)
    share = min(0.74, 0.94 - 0.08 * len(observers))
    lines, labels = [], []
    short = dict(zip(observers, shortened(list(observers), _LONGEST_NAME_EMS), strict=True))
    for (name, (threshold, noise)), colour in zip(observers.items(), colours, strict=False):
        x = np.sort([low, high, threshold, *(disparity + noise * np.linspace(-6, 6, 121))])
        density = normal_density((x - disparity) / noise) / noise
        ax.fill_between(
            x[x <= threshold], density[x <= threshold].clip(max=peak), color=colour, alpha=0.3, lw=0
        )
        density[density > 1.001 * peak] = np.nan
        lines += ax.plot(x, density, color=colour, lw=1.2, ls=":" if name in unmeasured else "-")
        ax.plot([threshold] * 2, [0, share], color=colour, lw=1, ls="--", transform=ax.get_xaxis_transform())
        fused = f"{fusion_probability(threshold, noise, disparity):.0%} {rule_words(rule).adjective}"
        caveat = f" ({NOT_MEASURED})" if name in unmeasured else ""
        labels.append(f"{short[name]}{caveat}: {fused}" if len(observers) > 1 else fused)
    ax.plot([disparity] * 2, [0, peak], color=GREY, lw=0.7)
    ax.set(xlim=(low, high), ylim=(0, peak / share), yticks=[], xlabel="Encoded disparity")
    ax.spines["left"].set_visible(False)
    if len(labels) == 1:
        ax.text(0.5, 0.8, labels[0], transform=ax.transAxes, ha="center", size="small", color=INK)
    else:
        # The legend takes the side that the curves leave free.
        name_legend(
            ax, lines, labels, "upper left" if disparity > (low + high) / 2 else "upper right", whole=True
        )
    return ax


def encoding(
    fit: Fit,
    *,
    participants: str | Sequence[str],
    stimulus: str,
    ax: Axes | None = None,
    colours: Sequence[str] = SERIES,
    span: tuple[float, float] | None = None,
) -> Axes:
    """`gaussians` for people and a stimulus of a fit: Figures 1 and 4 of 2015, Figure 2A of 2024.

    Parameters
    ----------
    fit : Fit
    participants : str or sequence of str
        Up to six ids.
    stimulus : str
        Its id.
    ax : Axes, optional
        By default that of a new figure.
    colours : sequence of str, optional
        One for each curve.
    span : tuple of float, optional
        The range of disparity to show.

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.encoding(fit, participants=["p01", "p02"], stimulus="mcgurk12")
    """
    ax = prepared_for(fit, ax)
    names = [participants] if isinstance(participants, str) else participants
    rows = {str(name): position(fit.data.participant_ids, name, "participant") for name in names}
    position(list(fit.disparities), stimulus, "stimulus")
    measured = fit.threshold_measured & fit.noise_measured
    return gaussians(
        {name: (fit.threshold[row], fit.noise[row]) for name, row in rows.items()},
        disparity=fit.disparities[str(stimulus)],
        ax=ax,
        colours=colours,
        span=span,
        unmeasured=[name for name, row in rows.items() if not measured[row]],
        rule=rule_of(fit),
    )


def fusion_curve(fit: Fit, *, participant: str, ax: Axes | None = None, colour: str = BLUE) -> Axes:
    """A person's rates and the model, with one binomial SD when trials are known: Figure 2B of 2024.

    Parameters
    ----------
    fit : Fit
    participant : str
        Their id.
    ax : Axes, optional
        By default that of a new figure.
    colour : str, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data())
    >>> ax = mcgurk.plot.fusion_curve(fit, participant="p01")
    """
    ax = prepared_for(fit, ax)
    data = fit.data
    row = position(data.participant_ids, participant, "participant")
    low, high = disparity_span(fit)
    x, y = (values[row] for values in curve_points(fit, 80))
    if data.trials is not None:
        trials = float(np.median(data.trials[row, data.observed[row]]))
        spread = binomial_sd(y, trials) / trials
        ax.fill_between(x, (y - spread).clip(0), (y + spread).clip(max=1), color=colour, alpha=0.2, lw=0)
    measured = fit.threshold_measured[row] and fit.noise_measured[row]
    ax.plot(x, y, color=colour, lw=1.4, ls="-" if measured else ":")
    ax.plot(fit.disparity, data.rates[row], "o", color=INK, ms=dot_size(8 * len(fit.disparity)), mew=0)
    rate_axis(ax, label=words_for(fit).axis)
    ax.set(xlim=(high, low), xlabel="Disparity (weak to strong)")
    return ax


def encoding_span(thresholds: Array, noises: Array, disparities: Array) -> tuple[float, float]:
    reach = max(2.6 * noises.max(), 0.1)
    return (
        min(disparities.min() - reach, thresholds.min() - reach / 4),
        max(disparities.max() + reach, thresholds.max() + reach / 4),
    )


def disparity_span(fit: Fit) -> tuple[float, float]:
    margin = max(0.08 * float(np.ptp(fit.disparity)), 0.05)
    return fit.disparity.min() - margin, fit.disparity.max() + margin


def curve_points(fit: Fit, count: int) -> tuple[Array, Array]:
    """Disparity and fusion along everyone's curve, with the points spent where it bends."""
    low, high = disparity_span(fit)
    threshold, noise = fit.threshold[:, None], fit.noise[:, None]
    start = (threshold - 3 * noise).clip(low, high)
    stop = (threshold + 3 * noise).clip(low, high)
    bend = start + (stop - start) * np.linspace(0, 1, count)
    x = np.pad(bend, [(0, 0), (1, 1)], constant_values=(low, high))
    return x, fusion_probability(threshold, noise, x)

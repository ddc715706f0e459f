"""The model, explained with three of the study's own participants."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.model.fitted import Fit
from mcgurk.plot.drawing import Chart, panels
from mcgurk.plot.lettering import lettered, shortened
from mcgurk.plot.observers import encoding, encoding_span, fusion_curve
from mcgurk.plot.style import SERIES
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Section
from mcgurk.support.arrays import Array, Indices


def section(study: Analyses) -> Section | None:
    fit = study.fit
    if fit is None:
        return None
    people = _examples_of_people(fit)
    band = "" if fit.data.trials is None else ", with a band of one binomial SD"
    caption = (
        "Each row is a participant, from a low threshold to a high one, taken where possible from those whose "
        "values were measured. Left: the disparities that "
        "they encode from a stimulus whose true disparity is the grey line. The shaded share, below their "
        "dashed threshold, is fused. Right: their fusion rate for every stimulus (dots) and the model "
        f"(line{band}). "
    )
    if not (fit.threshold_measured & fit.noise_measured)[people].all():
        caption += "Dotted curves rest on a value that was not measured."
    chart = Chart("model", "The model at work", caption, partial(_examples, fit, people, study.labels))
    return Section("model", "The model", [chart])


def _spread(values: Array, among: Indices, quantiles: list[float]) -> list[int]:
    """Positions that span the values, from low to high."""
    ranked = among[np.argsort(values[among], kind="stable")]
    if len(ranked) <= len(quantiles):
        return ranked.tolist()
    return [int(ranked[round(quantile * (len(ranked) - 1))]) for quantile in quantiles]


def _examples_of_people(fit: Fit) -> list[int]:
    """Where it can, takes people whose values were measured, and whose curves are wide enough to see."""
    measured = fit.threshold_measured & fit.noise_measured
    visible = measured & (fit.noise > 0.05 * np.ptp(fit.disparity))
    among = next((mask for mask in (visible, measured) if mask.sum() >= 2), np.ones_like(measured))
    return _spread(fit.threshold, np.flatnonzero(among), [0.1, 0.5, 0.9])


def _titled(kind: str, name: str) -> str:
    return f"{kind} {name}" if name.isdigit() else name


def _examples(fit: Fit, people: list[int], labels: Labels) -> Figure:
    # The disparity of a stimulus that nobody fuses, or everybody, is only a limit, and would teach nothing.
    measured = fit.disparity_measured
    stimuli = _spread(fit.disparity, np.flatnonzero(measured if measured.any() else ~measured), [0, 0.5, 1])
    span = encoding_span(fit.threshold[people], fit.noise[people], fit.disparity[stimuli])
    width = 4.25 / len(stimuli) - 0.15
    figure, axes = panels(
        [0.2, *([width, 0.15] * len(stimuli))[:-1], 0.8, 1.75, 0.15],
        [0.45, *([0.85, 0.3] * len(people))[:-1], 0.62],
    )
    names, plain = lettered(
        shortened([_titled("Participant", fit.data.participant_ids[row]) for row in people], 30)
        + shortened(
            [_titled("Stimulus", labels.stimulus(fit.data.stimulus_ids[column])) for column in stimuli],
            8.4 * width,
        )
    )
    rows = np.array(axes, dtype=object).reshape(len(people), -1)
    for person, name, row, colour in zip(people, names, rows, SERIES, strict=False):
        participant = fit.data.participant_ids[person]
        for column, ax in zip(stimuli, row, strict=False):
            stimulus = fit.data.stimulus_ids[column]
            encoding(fit, participants=participant, stimulus=stimulus, ax=ax, colours=[colour], span=span)
        fusion_curve(fit, participant=participant, ax=row[-1], colour=colour)
        row[0].text(0, 1.02, name, transform=row[0].transAxes, color=colour, weight="bold", **plain)
    for ax in rows[:-1].flat:
        ax.set(xlabel="", xticks=[])
    for ax in rows[-1]:
        ax.locator_params(axis="x", nbins=4)
    for name, ax in zip(names[len(people) :], rows[0], strict=False):
        ax.set_title(name, loc="center", pad=17, **plain)
    rows[0, -1].set_title("Stimulus" if len(fit.disparity) == 1 else "All stimuli", loc="center", pad=17)
    return figure

"""Each person's scores and each stimulus's strength, on the scale of the tests."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.inference.scores import PersonScores
from mcgurk.model.fitted import NOT_MEASURED, Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.plot.drawing import WIDTH, Chart, depth_of_people, letter, panels, room_for
from mcgurk.plot.interval_plots import disparity_intervals, noise_intervals, threshold_intervals
from mcgurk.report.analyses import Analyses
from mcgurk.report.file_names import SCORES
from mcgurk.report.parts import Column, Curves, Items, Part, Section, Table, table_file
from mcgurk.report.shared_columns import with_ends
from mcgurk.support.arrays import Mask
from mcgurk.support.notes import CAUTION, Note, at_least, below
from mcgurk.support.wording import anything, count, fine_percent, interval, number, precise, text

STIMULI = "stimuli"
# The comparison tells these of its own model. The fit behind the scores only borrows that model.
_OF_THE_POPULATION = ("lapses_in_the_fit", "thresholds_skewed", "corrected_for_mishearing")


def section(study: Analyses) -> Section:
    scores = study.scores
    fit, notes = scores.fit, _notes(study)
    parts: list[Part] = [_the_model(scores), *charts(scores, study.labels), _stimulus_table(scores)]
    parts += [
        _people_table(study),
        f"For use elsewhere, these rows are in {SCORES}. {' '.join(scores.suitability)}",
    ]
    if fit:
        parts.append(Curves(scores))
    parts.append(Items(below(CAUTION, notes)))
    findings = [_one_person(scores)] if fit and len(study.data.participant_ids) == 1 else []
    cautions = at_least(CAUTION, notes)
    return Section("people", "People and stimuli", parts, findings, cautions, leading=bool(findings))


def _notes(study: Analyses) -> list[Note]:
    scores = study.scores
    if scores.fit is None:
        return []
    borrowed = _OF_THE_POPULATION if study.comparison and study.comparison.fit else ()
    notes = [note for note in scores.fit.notes if note.code not in borrowed]
    if "noise" not in scores.parameters:
        notes = [note for note in notes if not note.code.endswith("noise_leans_on_population")]
    return notes


def _the_model(scores: PersonScores) -> str:
    if scores.fit is None:
        return ""
    sentences = [
        "In the model, each stimulus has a disparity, D: how much its sound and its face conflict. A high disparity "
        "makes a weak stimulus. On each trial a person measures it with sensory noise, σ, and reports the illusion "
        "when the measurement falls below their threshold, T. So the chance of fusion is Φ((T − D) / σ)."
    ]
    if isinstance(scores.fit, HierarchicalFit):
        sentences.append(
            "A person's estimate weighs their own answers against what is usual, so it is finite even for someone "
            "who never fused."
        )
    return " ".join(sentences)


def _written(table: pd.DataFrame, parameter: str, measured: Mask) -> list[str]:
    """With its interval, if the estimator gives one."""
    if f"{parameter}_low" not in table:
        return [
            precise(value) if known else NOT_MEASURED
            for value, known in zip(table[parameter], measured, strict=True)
        ]
    ends = table[[parameter, f"{parameter}_low", f"{parameter}_high"]].to_numpy().tolist()
    return [with_ends(*each, measured=known) for each, known in zip(ends, measured, strict=True)]


def shown_disparities(scores: PersonScores) -> list[str]:
    """A stimulus that nobody fused, or everybody, gives a limit and no estimate."""
    table = scores.stimuli
    assert scores.fit is not None
    measured = scores.fit.disparity_measured
    if "disparity_low" not in table:
        return _written(table, "disparity", measured)
    limits = np.where(
        table["fusion"] == 0,
        [f"above {number(low)}" for low in table["disparity_low"]],
        [f"below {number(high)}" for high in table["disparity_high"]],
    )
    return np.where(measured, _written(table, "disparity", measured), limits).tolist()


def _stimulus_table(scores: PersonScores) -> Table:
    shown = scores.stimuli
    view: dict[str, Column] = {
        "stimulus": ("Stimulus", text),
        "participants": ("People", count),
        "fusion": ("Fusion", fine_percent),
        "fusion_sd": ("SD", lambda sd: number(100 * sd, 1)),
    }
    if "disparity" in shown:
        view["disparity"] = ("Disparity [95% CI]" if "disparity_low" in shown else "Disparity", precise)
        shown["disparity"] = shown_disparities(scores)
    if "calibrated" in shown:
        view["calibrated"] = ("From the calibration", anything)
    if shown["flags"].any():
        view["flags"] = ("Flags", text)
    return Table(STIMULI, "The stimuli.", scores.stimuli, view, shown, table_file("scores-stimuli"))


def _people_table(study: Analyses) -> Table:
    scores = study.scores
    shown, fit = scores.participants, scores.fit
    view: dict[Any, Column] = {"participant": ("Participant", text)}
    # After the id come the conditions and then the variables, under names that may have been changed.
    names = [
        *scores.conditions,
        *(name for name in study.data.participant_variables if name not in scores.conditions),
    ]
    of_design = {*scores.conditions, *(study.comparison.by if study.comparison else ())}
    view |= {
        column: (name, text)
        for column, name in zip(shown.columns[1:], names, strict=False)
        if name in of_design
    }
    view["fusion"] = ("Fusion", fine_percent)
    if "misheard" in shown:
        view["misheard"] = ("Misheard", fine_percent)
    caption = "Each participant" + (" in each condition." if scores.conditions else ".")
    if fit:
        has_intervals = isinstance(fit, HierarchicalFit)
        measured = {"threshold": fit.threshold_measured, "noise": fit.noise_measured}
        for name in scores.parameters:
            view[name] = (name.capitalize() + (" [95% CI]" if has_intervals else ""), precise)
            shown[name] = _written(shown, name, measured[name])
        if has_intervals:
            caption += " A value in round brackets rests more on the sample than on the person's own answers."
    view["flags"] = ("Flags", text)
    return Table("scores", caption, scores.participants, view, shown, SCORES)


def _one_person(scores: PersonScores) -> str:
    assert scores.fit is not None
    person = scores.participants.iloc[0]
    if isinstance(scores.fit, HierarchicalFit):
        threshold, noise = (
            f"{number(person[name])} ({interval(person[f'{name}_low'], person[f'{name}_high'])})"
            for name in ("threshold", "noise")
        )
    else:
        threshold, noise = scores.fit.shown_participants.iloc[0][["threshold", "noise"]]
    return (
        f"On the calibration's scale, this participant's threshold is {threshold} and their noise is {noise}."
    )


def charts(scores: PersonScores, labels: Labels) -> list[Chart]:
    fit = scores.fit
    if not isinstance(fit, HierarchicalFit) or len(fit.threshold) == 1:
        return []
    who = "a participant's estimate" + (" in one condition" if scores.conditions else "")
    caption = f"Each dot is {who}, and each stroke its 95% interval."
    if "noise" in scores.parameters:
        caption += " Noise is on a log axis."
    title = f"Each person's {' and '.join(scores.parameters)}"
    found = [Chart("participants", title, caption, partial(_people, fit, scores.parameters))]
    if len(fit.disparity) > 1:
        draw = partial(_stimuli, fit, labels)
        found.append(Chart(STIMULI, "Each stimulus's disparity", "Estimates and 95% intervals.", draw))
    return found


def _people(fit: Fit, parameters: list[str]) -> Figure:
    width = WIDTH - 0.8
    below = depth_of_people(fit.data.participant_ids, width)
    rows = [1.3, below + 0.6] * len(parameters)
    figure, axes = panels([0.65, width, 0.15], [0.25, *rows[:-1], below + 0.38])
    for draw, ax in zip((threshold_intervals, noise_intervals), axes, strict=False):
        draw(fit, ax=ax)
    letter(axes, [name.capitalize() for name in parameters])
    return figure


def _stimuli(fit: Fit, labels: Labels) -> Figure:
    width, depth = room_for(list(map(labels.stimulus, fit.data.stimulus_ids)))
    figure, (ax,) = panels([0.65, width - 0.1, 0.15], [0.25, 1.35, depth + 0.4])
    disparity_intervals(fit, ax=ax, labels=labels)
    return figure

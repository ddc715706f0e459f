"""Hearing and lipreading: the trials with the sound alone and with the face alone."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.inference.senses import Senses
from mcgurk.plot.answers import category_name
from mcgurk.plot.drawing import Chart, letter, panels, room_beside
from mcgurk.plot.lettering import LONGEST_TERM_EMS
from mcgurk.plot.sense_plots import MEASURES, measured, place_names, places, sense_means
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Part, Section, table_of
from mcgurk.report.shared_columns import with_interval
from mcgurk.support.remedies import option
from mcgurk.support.wording import count, fine_percent, joined, quoted, text

_MODALITY = "Alone"
_ALONE = {"auditory": "Sound", "visual": "Face"}
_OPENINGS = {
    "hearing": "With the sound alone, mean accuracy over all sounds",
    "lipreading": "With the face alone, mean accuracy",
}
_MOST_LISTED = 4
# In inches: a row of a panel, and the tallest panel.
_ROW = 0.26
_TALLEST = 2.6


def section(study: Analyses) -> Section | None:
    result = study.senses
    if result is None:
        return None
    measures = [measure for measure in MEASURES if len(measured(result, result.means, measure))]
    table = partial(table_of, result, "senses")
    means: dict[str, Column] = {"people": ("People", count)}
    people: dict[str, Column] = {"trials": ("Trials", count)}
    for column in dict.fromkeys(MEASURES[measure].column for measure in measures):
        means |= with_interval(column, column.capitalize(), fine_percent, prefixed=True)
        people[column] = (column.capitalize(), fine_percent)
    confusions: dict[str, Column] = {
        "presented": ("Presented", text),
        "answer": ("Answer", partial(category_name, rule=study.data.rule)),
        "count": ("Times", count),
        "share": ("Share", fine_percent),
    }
    caption = "Large marks are means, with 95% intervals, and each faint point is a participant."
    if names := [
        name for name, _ in _labels_view(result, result.means.columns).values() if name != _MODALITY
    ]:
        caption += f" The rows are by {quoted(names)}."
    references = dict(study.comparison.references) if study.comparison else {}
    chart = Chart(
        "senses", "Each sense alone", caption, partial(_figure, result, measures, references, study.labels)
    )
    parts: list[Part] = [
        _introduction(study, measures),
        *([chart] if measures else []),
        table("means", "Means over participants.", _labels_view(result, result.means.columns) | means),
        table(
            "confusions",
            "Confusions: each answer's share of the trials with what was presented.",
            _labels_view(result, result.confusions.columns) | confusions,
            folded=True,
        ),
        table(
            "participants",
            "Each participant with one sense alone.",
            {"participant": ("Participant", text)}
            | _labels_view(result, result.participants.columns[1:])
            | people,
            folded=True,
        ),
    ]
    # The comparison gives these notes too, for the people whom it compares.
    told = {note.code for note in study.comparison.notes} if study.comparison else set()
    cautions = [note for note in result.notes if note.code not in told]
    return Section("senses", result.title, parts, _findings(result, measures), cautions)


def _introduction(study: Analyses, measures: list[str]) -> str:
    sentences = ["These trials had only the sound or only the face."]
    if {"hearing", "lipreading"} & set(measures):
        sentences.append("Accuracy is over everything that was presented in that way.")
    if "mishearing" in measures:
        sentences.append(
            "Mishearing is the share of answers to the fitted stimuli's sounds that would have counted as fused, "
            "though there was no face."
        )
        if study.corrected_for_mishearing:
            sentences.append(
                "The hierarchical model allows for it; observed rates do not. For the uncorrected "
                f"model, read the data with {option('ignore_mishearing', True)}."
            )
        else:
            sentences.append("No result here is corrected for it.")
    if study.data.audit and study.data.audit.excluded:
        sentences.append("The excluded participants are left out here too.")
    return " ".join(sentences)


def _findings(result: Senses, measures: list[str]) -> list[str]:
    clauses = [
        f"{opening} {_accuracies(result, measure)}."
        for measure, opening in _OPENINGS.items()
        if measure in measures
    ]
    return [" ".join(clauses)] if clauses else []


def _accuracies(result: Senses, measure: str) -> str:
    means = measured(result, result.means, measure)
    names = [*result.by, *result.conditions]
    figures = []
    for accuracy, place in zip(means["accuracy"], places(result, means), strict=True):
        where = " in ".join(f"{name} '{level}'" for name, level in zip(names, place, strict=True) if level)
        figures.append(fine_percent(accuracy) + (f" for {where}" if where else ""))
    if len(figures) <= _MOST_LISTED:
        return f"was {joined(figures)}"
    return f"ran from {figures[means['accuracy'].argmin()]} to {figures[means['accuracy'].argmax()]}"


def _labels_view(result: Senses, columns: pd.Index) -> dict[str, Column]:
    """`columns` start with the groups, the modality and the conditions, which may have been renamed."""
    headings: list[Column] = [
        *((name, text) for name in result.by),
        (_MODALITY, _ALONE.__getitem__),
        *((name, text) for name in result.conditions),
    ]
    view = dict(zip(columns, headings, strict=False))
    means = result.means
    return {name: column for name, column in view.items() if name not in means or means[name].ne("").any()}


def _figure(result: Senses, measures: list[str], references: dict[str, str], labels: Labels) -> Figure:
    names = [
        place_names(result, measured(result, result.means, measure), labels=labels) for measure in measures
    ]
    heights = [min(_ROW * len(each) + 0.1, _TALLEST) for each in names]
    left = max(room_beside(*each, LONGEST_TERM_EMS) for each in zip(names, heights, strict=True))
    rows = [inches for height in heights for inches in (height, 0.75)]
    figure, axes = panels([left, 4.2, 0.2], [0.25, *rows[:-1], 0.6])
    for ax, measure in zip(axes, measures, strict=True):
        sense_means(result, measure=measure, references=references, ax=ax, labels=labels)
    letter(axes, [measure.capitalize() for measure in measures])
    return figure

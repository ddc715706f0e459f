"""The hierarchical model beside least squares and the baselines, on the same hidden cells."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.diagnostics.holdout import CrossValidation
from mcgurk.diagnostics.holdout_notes import BASELINE_NAMES, calibration_notes
from mcgurk.diagnostics.refits import PERSON_MEAN, STIMULUS_MEAN
from mcgurk.plot.drawing import Chart, panels
from mcgurk.plot.errors import held_out_error
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Part, Section, Table
from mcgurk.report.sections.prediction import ERRORS, PURPOSE, exported_tables, finding_on, verdicts_of
from mcgurk.support.wording import LEVEL, counted, joined, p_phrase, percent


def section(study: Analyses) -> Section | None:
    result, other, contrast = study.hierarchical_random_cell, study.random_cell, study.estimator_difference
    if result is None or other is None or contrast is None:
        return None
    rows = pd.concat([result.summary[:1], other.summary], ignore_index=True).merge(
        pd.concat([contrast, result.comparisons]), "left", left_on="model", right_on="baseline"
    )
    own, theirs = rows["squared_error"][:2]
    change = own / theirs - 1 if theirs > 0 else 0
    relation = (
        f"{percent(abs(change))} {'below' if change < 0 else 'above'}"
        if abs(change) >= 0.005
        else "the same as"
    )
    comparison = f"squared error was {relation} that of least squares"
    worse = other.comparisons.query("difference > 0")["baseline"].tolist()
    if means := [BASELINE_NAMES[baseline] for baseline in (PERSON_MEAN, STIMULUS_MEAN) if baseline in worse]:
        comparison += f". Least squares predicts worse than {joined(means)}"
    caption = "Shorter is better; whiskers are one SEM across participants. The grey bars are the baselines."
    parts: list[Part] = [
        f"{PURPOSE} One random cell of each person was hidden, {counted(result.runs, 'time')}, and both "
        f"estimators predicted the same {counted(len(result.predictions), 'cell')}. "
        f"The hierarchical model's {comparison}.",
        Chart("estimators", "Both estimators on hidden cells", caption, partial(_bars, result, other)),
        Table(
            "estimators",
            "Error on hidden cells, in proportions. t and p compare the hierarchical model with each other row, "
            "across participants; a negative t favours it. The model with shared noise is fitted by least squares.",
            rows[list(ERRORS)],
            ERRORS,
        ),
        *exported_tables(result, "hierarchical-random-cell", "Hierarchical model, random-cell"),
    ]
    cautions = [*verdicts_of(result).values(), *calibration_notes(result.refits)]
    if change > 0 and contrast["p_value"][0] < LEVEL:
        cautions.append(
            f"The hierarchical model predicts worse than least squares ({p_phrase(contrast['p_value'][0])}). People "
            "may differ in ways that one normal population misses: look at the checks of the model."
        )
    findings = [f"{finding_on(result)} Its {comparison}."]
    return Section("estimators", "How well it predicts", parts, findings, cautions, result.estimator)


def _bars(result: CrossValidation, other: CrossValidation) -> Figure:
    figure, (ax,) = panels([1.6, 4.4, 0.15], [0.1, 1.35, 0.6])
    held_out_error(result, beside=other, ax=ax)
    return figure

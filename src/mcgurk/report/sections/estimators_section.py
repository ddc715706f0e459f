"""The hierarchical model beside least squares and the baselines, on the same hidden cells."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.diagnostics.holdout import BASELINE_NAMES, CrossValidation
from mcgurk.diagnostics.predictors import PERSON_MEAN, STIMULUS_MEAN
from mcgurk.plot.drawing import Chart, panels
from mcgurk.plot.error_plots import held_out_error
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Part, Section, Table
from mcgurk.report.sections.prediction_section import ERRORS, PURPOSE, exported_tables, finding_on
from mcgurk.support.notes import CAUTION, at_least, note
from mcgurk.support.wording import LEVEL, counted, joined, p_phrase, percent

# Anything less would read as 0%.
_LEAST_CHANGE = 0.005


def section(study: Analyses) -> Section | None:
    result, other, contrast = study.hierarchical_random_cell, study.random_cell, study.estimator_difference
    if result is None or other is None or contrast is None:
        return None
    rows = pd.concat([result.summary[:1], other.summary], ignore_index=True).merge(
        pd.concat([contrast, result.comparisons]), "left", left_on="model", right_on="baseline"
    )
    change, p_value = contrast[["change", "p_value"]].iloc[0]
    relation = (
        f"{percent(abs(change))} {'below' if change < 0 else 'above'}"
        if abs(change) >= _LEAST_CHANGE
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
    cautions = at_least(CAUTION, result.notes)
    if change > 0 and p_value < LEVEL:
        cautions.append(hierarchical_predicts_worse(p_value))
    findings = [f"{finding_on(result)} Its {comparison}."]
    return Section("estimators", "How well it predicts", parts, findings, cautions, result.estimator)


@note(CAUTION)
def hierarchical_predicts_worse(p_value: float) -> str:
    return (
        f"The hierarchical model predicts worse than least squares ({p_phrase(p_value)}). People may differ in ways "
        "that one normal population misses: look at the checks of the model."
    )


def _bars(result: CrossValidation, other: CrossValidation) -> Figure:
    figure, (ax,) = panels([1.6, 4.4, 0.15], [0.1, 1.35, 0.6])
    held_out_error(result, beside=other, ax=ax)
    return figure

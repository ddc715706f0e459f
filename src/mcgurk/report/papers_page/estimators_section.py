"""Least squares beside the main report's hierarchical model, on the same hidden cells."""

import pandas as pd

from mcgurk.diagnostics.holdout import BETTER, UNCLEAR
from mcgurk.report.analyses import Analyses
from mcgurk.report.held_out import ABOUT_THE_TEST, ERRORS
from mcgurk.report.parts import Section, Table, table_file
from mcgurk.support.wording import counted

ESTIMATORS = "estimators"


def estimator_rows(study: Analyses) -> pd.DataFrame:
    """The hierarchical model, and then least squares and the baselines, each tested against it."""
    result, other, contrast = study.hierarchical_random_cell, study.random_cell, study.estimator_difference
    if result is None or other is None or contrast is None:
        return pd.DataFrame()
    rows = pd.concat([result.summary[:1], other.summary], ignore_index=True)
    rows = rows.merge(pd.concat([contrast, result.comparisons]), "left", left_on="model", right_on="baseline")
    return rows[
        ["model", "squared_error", "squared_error_sem", "mae", "r_squared", "t", "p_value", "verdict"]
    ]


def section(study: Analyses) -> Section | None:
    rows = estimator_rows(study)
    if rows.empty or study.random_cell is None:
        return None
    relation = {BETTER: "reliably better than", UNCLEAR: "not reliably better or worse than"}
    prose = (
        f"On the same {counted(len(study.random_cell.predictions), 'hidden cell')}, the main report's hierarchical "
        f"model was {relation.get(rows['verdict'][1], 'reliably worse than')} least squares."
    )
    caption = f"Error on hidden cells. The model here is the hierarchical one. {ABOUT_THE_TEST}"
    table = Table(ESTIMATORS, caption, rows, ERRORS, file=table_file(ESTIMATORS))
    return Section(ESTIMATORS, "Beside the hierarchical model", [prose, table])

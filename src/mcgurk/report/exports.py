"""The numbers of every analysis, as the files of the results folder."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from mcgurk.model.saving import fit_files
from mcgurk.report import answer_tables
from mcgurk.report.analyses import Analyses
from mcgurk.report.file_names import ABOUT_SCORES, SCORES
from mcgurk.report.papers_page.estimators_section import ESTIMATORS, estimator_rows
from mcgurk.report.parts import table_file
from mcgurk.report.wide_rules import what_was_counted
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.results import Analysis

COMPARISON_FIT = "comparison/fit.json"


def data_files(study: Analyses) -> dict[str, bytes]:
    """All but those of the hold-outs."""
    data, scores = study.data, study.scores
    files = {
        SCORES: csv_bytes(scores.participants, simulated=data.simulated),
        ABOUT_SCORES: "\n\n".join(_about_scores(study)).encode("utf-8-sig") + b"\n",
    }
    for fit in study.fits:
        files |= {f"{fit.method}/{name}": content for name, content in fit_files(fit).items()}
    if study.comparison and study.comparison.fit:
        files[COMPARISON_FIT] = study.comparison.fit.to_json()
    return files | _csv_files(study, _results(study), _other_tables(study))


def hold_out_files(study: Analyses) -> dict[str, bytes]:
    results = {
        "hierarchical-random-cell": study.hierarchical_random_cell,
        "random-cell": study.random_cell,
        "leave-one-out": study.leave_one_out,
        "reduced": study.reduced_models,
    }
    return _csv_files(study, results, [(ESTIMATORS, estimator_rows(study))])


def _csv_files(
    study: Analyses, results: Mapping[str, Analysis | None], others: Iterable[tuple[str, pd.DataFrame]]
) -> dict[str, bytes]:
    """The keys of `results` start their files' names."""
    files = {
        table_file(name): csv_bytes(rows, simulated=study.data.simulated)
        for name, rows in others
        if len(rows)
    }
    for prefix, result in results.items():
        if result:
            files |= {f"tables/{name}": content for name, content in result.csv_files(prefix).items()}
    return files


def _results(study: Analyses) -> dict[str, Analysis | None]:
    return {
        "descriptives": study.descriptives,
        "senses": study.senses,
        "comparison": study.comparison,
        "publication": study.publication,
        "with-everyone": study.publication_with_everyone,
        "groups": study.groups,
        "conditions": study.conditions,
        "covariates": study.covariates,
        "reliability": study.reliability,
        "checks": study.checks,
        "fit-error": study.fit_error,
        "consistency": study.consistency,
        "noise": study.noise_correlates,
        "stepwise": study.stepwise,
    }


def _other_tables(study: Analyses) -> Iterator[tuple[str, pd.DataFrame]]:
    data, comparison = study.data, study.comparison
    yield "counts", data.counts.dropna(axis="columns", how="all")
    yield "scores-stimuli", study.scores.stimuli
    yield "answers-participants", answer_tables.of_participants(data, comparison.by if comparison else ())
    if comparison:
        yield "answers-means", answer_tables.of_design(comparison, data.rule)
    for name, rows in data.audit.tables().items() if data.audit else ():
        yield f"audit-{name}", rows
    if fit := study.hierarchical:
        yield "hierarchical-population", fit.population.assign(estimator=fit.method)
        yield "hierarchical-predictions", fit.predict().assign(estimator=fit.method)


def _about_scores(study: Analyses) -> Iterator[str]:
    scores = study.scores
    rows = "each participant in each condition" if scores.conditions else "each participant"
    yield f"{SCORES} has a row for {rows}. {study.data.describe()}."
    counted = what_was_counted(study.data.rule)
    yield (
        "Shares are proportions, averaged over stimuli."
        + (f" {counted} The column 'fusion' counts those." if counted else "")
        + (" _low and _high are the ends of 95% intervals." if scores.estimator == "hierarchical" else "")
    )
    yield from scores.suitability

"""Runs every analysis that the data support."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.diagnostics.checks import check_model
from mcgurk.diagnostics.holdout import CrossValidation, cross_validate, error_difference
from mcgurk.inference.conditions import compare_conditions
from mcgurk.inference.groups import compare_groups
from mcgurk.inference.reliability import reliability
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import as_hierarchical, fit
from mcgurk.model.hierarchical.effects import participant_variables
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.papers.consistency import rank_consistency
from mcgurk.papers.descriptives import describe
from mcgurk.papers.fit_error import fit_error
from mcgurk.papers.reduced import reduced_models
from mcgurk.papers.regression import covariate_effects
from mcgurk.papers.stepwise import stepwise
from mcgurk.papers.variability import noise_correlates
from mcgurk.report.analyses import CONDITIONS, GROUPS, HIERARCHICAL, Analyses
from mcgurk.support.errors import NotEstimableError, OptionError
from mcgurk.support.parallel import Progress

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Request:
    """What was asked for, and the reasons so far why some of it cannot be done."""

    seed: int
    calibration: Calibration | None
    by: str | None
    reference: str | None
    covariates: list[str]
    jobs: int | None
    progress: Progress | None
    left_out: dict[str, str] = field(default_factory=dict)

    def attempt(
        self, title: str, analysis: Callable[..., Outcome], *data: Any, **options: Any
    ) -> Outcome | None:
        try:
            return analysis(*data, **options)
        except NotEstimableError as error:
            self.left_out[title] = str(error)
            return None

    @property
    def refits(self) -> dict[str, Any]:
        return {
            "seed": self.seed,
            "calibration": self.calibration,
            "jobs": self.jobs,
            "progress": self.progress,
        }


def run_analyses(data: Dataset, request: Request, command: str) -> Analyses:
    """The hierarchical part comes first: it is quick, and it finds the faults in `by` and `reference`."""
    if request.by:
        participant_variables(data, request.by, "by")
    elif request.reference and not data.conditions:
        raise OptionError("--reference names a group or a condition, so it needs --by or --condition.", "by")
    fitted = fit(data, "least-squares", seed=request.seed, calibration=request.calibration)
    results = _hierarchical(data, request)
    results |= _papers(fitted, request)
    if "hierarchical" in results and results["random_cell"]:
        results |= _both_held_out(data, request, results["random_cell"])
    left_out = MappingProxyType(request.left_out)
    return Analyses(data=data, **results, left_out=left_out, seed=request.seed, command=command)


def _papers(fitted: Fit, request: Request) -> dict[str, Any]:
    data, attempt = fitted.data, request.attempt
    hold_out = partial(cross_validate, data, **request.refits)
    random_cell = attempt("Holding out random cells", hold_out, scheme="random-cell")
    return {
        "fit": fitted,
        "descriptives": describe(data),
        "fit_error": fit_error(fitted),
        "random_cell": random_cell,
        "leave_one_out": attempt("Holding out each cell in turn", hold_out, scheme="leave-one-out"),
        "reduced_models": attempt(
            "Reduced models", reduced_models, fitted, reuse=random_cell, **request.refits
        ),
        "consistency": attempt("Consistency of ranks", rank_consistency, data, seed=request.seed),
        "noise_correlates": attempt("Noise and variability", noise_correlates, fitted),
        "stepwise": attempt("Predictors", stepwise, fitted, covariates=request.covariates or None),
    }


def _hierarchical(data: Dataset, request: Request) -> dict[str, Any]:
    attempt, calibration, seed = request.attempt, request.calibration, request.seed
    fitted = attempt(HIERARCHICAL, _fit_hierarchical, data, request)
    if fitted is None:
        for title, asked in [(GROUPS, request.by), (CONDITIONS, data.conditions)]:
            if asked:
                request.left_out[title] = "It takes the hierarchical model."
        return {}
    results: dict[str, Any] = {
        "hierarchical": fitted,
        "population_given": isinstance(calibration, HierarchicalFit),
    }
    by = [data.variable_name(request.by)] if request.by else []
    of_people = data.participant_variables.columns.drop(by).tolist()
    chosen = [name for name in map(data.variable_name, request.covariates) if name in of_people]
    if by:
        # Groups that cannot be compared are a slip to put right, so this is no mere attempt.
        results["groups"] = compare_groups(
            data, by[0], covariates=chosen, reference=request.reference, calibration=calibration, seed=seed
        )
    if data.conditions:
        reference = None if by else request.reference
        results["conditions"] = attempt(
            CONDITIONS, compare_conditions, data, reference=reference, calibration=calibration
        )
    if covariates := chosen if request.covariates else of_people:
        results["covariates"] = attempt(
            "Covariates inside the model",
            covariate_effects,
            data,
            [*by, *covariates],
            calibration=calibration,
        )
    results["reliability"] = attempt("Reliability", reliability, fitted, seed=seed)
    results["checks"] = attempt("Checks of the model", check_model, fitted, seed=seed)
    return results


def _fit_hierarchical(data: Dataset, request: Request) -> HierarchicalFit:
    try:
        return as_hierarchical(fit(data, "hierarchical", seed=request.seed, calibration=request.calibration))
    except OptionError as error:
        if error.option != "trials":
            raise
        raise NotEstimableError(str(error), error.option) from error


def _both_held_out(data: Dataset, request: Request, least_squares: CrossValidation) -> dict[str, Any]:
    title = "Holding out cells from the hierarchical model"
    result = request.attempt(
        title, cross_validate, data, method="hierarchical", reuse=least_squares, **request.refits
    )
    if result is None:
        return {}
    cells, predicted = result.refits.cells, result.refits.predicted
    difference = error_difference(
        cells[0], data.rates[cells], predicted["hierarchical"], predicted["least-squares"]
    )
    return {
        "hierarchical_random_cell": result,
        "estimator_difference": pd.DataFrame([{"baseline": "least-squares", **difference}]),
    }

"""Runs every analysis that the data support."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

from mcgurk.data.clips import by_clip
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import References
from mcgurk.data.naming import Labels
from mcgurk.data.variables import as_categories, participant_variables
from mcgurk.diagnostics.checks import ModelChecks, check_model
from mcgurk.diagnostics.holdout import CrossValidation, cross_validate, estimator_difference
from mcgurk.inference.comparison import evidence_for
from mcgurk.inference.evidence import Evidence
from mcgurk.inference.publication import publication_tables
from mcgurk.inference.reliability import reliability
from mcgurk.inference.scores import Misfits, person_scores
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.papers.consistency import rank_consistency
from mcgurk.papers.descriptives import describe
from mcgurk.papers.fit_error import fit_error
from mcgurk.papers.reduced import reduced_models
from mcgurk.papers.regression import covariate_effects
from mcgurk.papers.stepwise import stepwise
from mcgurk.papers.variability import noise_correlates
from mcgurk.report.analyses import (
    CONDITIONS,
    CONSISTENCY,
    COVARIATES,
    FITS,
    HIERARCHICAL,
    LEAVE_ONE_OUT,
    PREDICTORS,
    RANDOM_CELL,
    REDUCED,
    VARIABILITY,
    Analyses,
)
from mcgurk.support.errors import NotEstimableError, OptionError
from mcgurk.support.parallel import Progress
from mcgurk.support.remedies import option
from mcgurk.workflow.comparing import compare_with_views, senses_if_tested

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Request:
    """What was asked for, and the reasons so far why some of it cannot be done."""

    seed: int
    calibration: Calibration | None
    by: list[str]
    reference: References
    covariates: list[str]
    labels: Labels
    jobs: int | None
    progress: Progress | None
    left_out: dict[str, str] = field(default_factory=dict)

    def attempt(
        self, title: str, analysis: Callable[..., Outcome], *data: Any, **options: Any
    ) -> Outcome | None:
        try:
            return analysis(*data, **options)
        except (NotEstimableError, OptionError) as error:
            # Proportions without their numbers of trials are valid data, though few analyses can use them.
            if isinstance(error, OptionError) and error.option != "trials":
                raise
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
    """All but the hold-outs. The comparison comes first, since it finds the faults in `by` and `reference`."""
    data = _with_groups_as_categories(data, request.by)
    evidence = evidence_of(data, request)
    results = _compared(evidence, request.seed) if evidence else {}
    fitted = _least_squares(data, request)
    if fitted:
        results |= _hierarchical(data, request)
    # A single clip needs no linking, so the model of the covariates stands without a fit of each person.
    if "hierarchical" in results or len(by_clip(data).stimulus_ids) == 1:
        results |= _covariates(data, request)
    if fitted:
        results |= _papers(fitted, request)
    return Analyses(
        data=data,
        descriptives=describe(data),
        scores=person_scores(
            data, evidence, results.get("hierarchical", fitted), _misfits(results.get("checks"))
        ),
        senses=senses_if_tested(data, request.by),
        consistency=request.attempt(CONSISTENCY, rank_consistency, data, seed=request.seed),
        **results,
        left_out=MappingProxyType(dict(request.left_out)),
        labels=request.labels,
        seed=request.seed,
        command=command,
    )


def with_hold_outs(study: Analyses, request: Request) -> Analyses:
    """The slow part, which worker processes share."""
    fitted, attempt = study.fit, request.attempt
    if fitted is None:
        return study
    hold_out = partial(cross_validate, fitted.data, **request.refits)
    random_cell = attempt(RANDOM_CELL, hold_out, scheme="random-cell")
    results: dict[str, Any] = {
        "random_cell": random_cell,
        "leave_one_out": attempt(LEAVE_ONE_OUT, hold_out, scheme="leave-one-out"),
        "reduced_models": attempt(REDUCED, reduced_models, fitted, reuse=random_cell, **request.refits),
    }
    if study.hierarchical and random_cell:
        results |= _both_held_out(study.data, request, random_cell)
    return replace(study, **results, left_out=MappingProxyType(request.left_out))


def _with_groups_as_categories(data: Dataset, by: list[str]) -> Dataset:
    """So that no analysis takes groups 1, 2 and 3 for a quantity."""
    variables = data.participant_variables
    for name, column in participant_variables(data, by, "by").items():
        variables[name] = as_categories(column)
    return replace(data, participant_variables=variables)


def _of_people(data: Dataset, names: list[str]) -> list[str]:
    return [name for name in map(data.variable_name, names) if name in data.participant_variables]


def evidence_of(data: Dataset, request: Request) -> Evidence | None:
    covariates = _of_people(data, request.covariates)
    compared = partial(evidence_for, data, request.by, covariates, request.reference, request.calibration)
    if request.by:
        return compared()  # groups that cannot be compared are a slip to put right
    if data.conditions:
        return request.attempt(CONDITIONS, compared)
    if request.reference not in (None, "", (), []):
        raise OptionError(
            f"{option('reference')} names a group or a condition, so it needs {option('by')} or "
            f"{option('condition')}.",
            "by",
        )
    return request.attempt(COVARIATES, compared) if covariates else None


def _compared(evidence: Evidence, seed: int) -> dict[str, Any]:
    found = compare_with_views(evidence, seed)
    results = {**found._asdict(), "publication": publication_tables(evidence, found.comparison)}
    if evidence.with_everyone and (everyone := found.comparison.with_everyone):
        results["publication_with_everyone"] = publication_tables(evidence.with_everyone, everyone)
    return results


def _least_squares(data: Dataset, request: Request) -> Fit | None:
    fitting = partial(fit, data, "least-squares", seed=request.seed, calibration=request.calibration)
    # A calibration that does not serve is a slip, and one person without any leaves nothing to report.
    if request.calibration is not None or len(data.participant_ids) == 1:
        return fitting()
    return request.attempt(FITS, fitting)


def _papers(fitted: Fit, request: Request) -> dict[str, Any]:
    attempt = request.attempt
    return {
        "fit": fitted,
        "fit_error": fit_error(fitted),
        "noise_correlates": attempt(VARIABILITY, noise_correlates, fitted),
        "stepwise": attempt(PREDICTORS, stepwise, fitted, covariates=request.covariates or None),
    }


def _hierarchical(data: Dataset, request: Request) -> dict[str, Any]:
    seed = request.seed
    fitted = request.attempt(
        HIERARCHICAL, fit, data, "hierarchical", seed=seed, calibration=request.calibration
    )
    if fitted is None:
        return {}
    return {
        "hierarchical": fitted,
        "population_given": isinstance(request.calibration, HierarchicalFit),
        "reliability": request.attempt("Reliability", reliability, fitted, seed=seed),
        "checks": request.attempt("Checks of the model", check_model, fitted, seed=seed),
    }


def _misfits(checks: ModelChecks | None) -> Misfits:
    tables = (checks.participants, checks.stimuli) if checks else ()
    return Misfits(*(table.iloc[:, 0][table["fits_badly"]].tolist() for table in tables))


def _covariates(data: Dataset, request: Request) -> dict[str, Any]:
    """Those that were asked for, or else all that are named, with the groups held constant."""
    by = _of_people(data, request.by)
    chosen = _of_people(data, request.covariates or list(data.participant_variables))
    if not (others := [name for name in chosen if name not in by]):
        return {}
    found = request.attempt(
        COVARIATES, covariate_effects, data, [*by, *others], calibration=request.calibration, held=by
    )
    return {"covariates": found}


def _both_held_out(data: Dataset, request: Request, least_squares: CrossValidation) -> dict[str, Any]:
    title = "Holding out cells from the hierarchical model"
    result = request.attempt(
        title, cross_validate, data, method="hierarchical", reuse=least_squares, **request.refits
    )
    if result is None:
        return {}
    return {
        "hierarchical_random_cell": result,
        "estimator_difference": estimator_difference(result, least_squares),
    }

"""Runs every analysis that the data support, and writes the report."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

from mcgurk.analysis.consistency import rank_consistency
from mcgurk.analysis.descriptives import describe
from mcgurk.analysis.fit_error import fit_error
from mcgurk.analysis.holdout import cross_validate
from mcgurk.analysis.reduced import reduced_models
from mcgurk.analysis.stepwise import stepwise
from mcgurk.analysis.variability import noise_correlates
from mcgurk.dataset import Dataset
from mcgurk.errors import NotEstimableError, require_count
from mcgurk.estimation.calibration import Calibration
from mcgurk.estimation.fitting import fit, require_dataset
from mcgurk.output import PathLike
from mcgurk.parallel import MAX_JOBS, Progress
from mcgurk.report.analyses import Analyses
from mcgurk.report.files import report_files
from mcgurk.report.sections import sections_of
from mcgurk.workflow.folder import require_usable
from mcgurk.workflow.repeating import python_call
from mcgurk.workflow.result import Report

Outcome = TypeVar("Outcome")

# Below this many cells, starting workers takes longer than they save.
LEAST_CELLS_FOR_WORKERS = 40


def analyze(
    data: Dataset,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    calibration: Calibration | None = None,
    by: str | None = None,
    reference: str | None = None,
    covariates: Iterable[str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    inputs: Iterable[PathLike] = (),
    command: str | None = None,
) -> Report:
    """Runs the analyses of both papers and makes the report. With `out`, saves it in that folder.

    `covariates` are the variables to regress on; by default, all the named ones. `inputs` are files that must
    not be overwritten. `command` is shown as the way to repeat the run, in place of this call.
    """
    require_dataset(data)
    if jobs not in (None, -1):
        require_count("jobs", jobs, 1, MAX_JOBS)
    inputs = tuple(inputs)
    if out is not None:
        require_usable(out, inputs)
    names = [covariates] if isinstance(covariates, str) else list(covariates or ())
    data = data.with_variables([by, *names] if by else names)
    if jobs == -1 and data.rates.size < LEAST_CELLS_FOR_WORKERS:
        jobs = 1
    command = command or python_call(
        data, seed=seed, calibrated=calibration is not None, by=by, reference=reference, covariates=names
    )
    study = _run(data, seed, calibration, names, jobs, progress, command)
    sections = sections_of(study)
    report = Report(
        **{field.name: getattr(study, field.name) for field in fields(study)},
        findings=tuple(sentence for section in sections for sentence in section.findings),
        notes=tuple(sentence for section in sections for sentence in section.cautions),
        files=MappingProxyType(report_files(study, sections, jobs=jobs, progress=progress)),
    )
    if out is not None:
        report.save(out, inputs=inputs)
    return report


def _run(
    data: Dataset,
    seed: int,
    calibration: Calibration | None,
    covariates: list[str],
    jobs: int | None,
    progress: Progress | None,
    command: str,
) -> Analyses:
    left_out = {}

    def attempt(title: str, analysis: Callable[[], Outcome]) -> Outcome | None:
        try:
            return analysis()
        except NotEstimableError as error:
            left_out[title] = str(error)
            return None

    fitted = fit(data, seed=seed, calibration=calibration)
    refits: dict[str, Any] = {"seed": seed, "calibration": calibration, "jobs": jobs, "progress": progress}
    hold_out = partial(cross_validate, data, **refits)
    random_cell = attempt("Holding out random cells", partial(hold_out, scheme="random-cell"))
    return Analyses(
        data=data,
        fit=fitted,
        descriptives=describe(data),
        fit_error=fit_error(fitted),
        random_cell=random_cell,
        leave_one_out=attempt("Holding out each cell in turn", partial(hold_out, scheme="leave-one-out")),
        reduced_models=attempt(
            "Reduced models", partial(reduced_models, fitted, reuse=random_cell, **refits)
        ),
        consistency=attempt("Consistency of ranks", partial(rank_consistency, data, seed=seed)),
        noise_correlates=attempt("Noise and variability", partial(noise_correlates, fitted)),
        stepwise=attempt("Predictors", partial(stepwise, fitted, covariates=covariates or None)),
        left_out=MappingProxyType(left_out),
        seed=seed,
        command=command,
    )

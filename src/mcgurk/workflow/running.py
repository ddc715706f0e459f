"""Runs every analysis that the data support, and writes the report."""

from collections.abc import Iterable
from dataclasses import fields
from types import MappingProxyType

from mcgurk.data.dataset import Dataset
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitting import require_dataset
from mcgurk.report.files import report_files
from mcgurk.report.parts import headlines, sections_in
from mcgurk.report.sections import chapters_of
from mcgurk.support.errors import require_count
from mcgurk.support.output import PathLike
from mcgurk.support.parallel import MAX_JOBS, Progress
from mcgurk.workflow.analysing import Request, run_analyses
from mcgurk.workflow.folder import require_usable
from mcgurk.workflow.repeating import python_call
from mcgurk.workflow.result import Report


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
    """Runs the hierarchical analyses and those of both papers, and makes the report. With `out`, saves it there.

    `by` names the variable whose groups to compare, and `reference` the group, or without `by` the condition, to
    compare with. `covariates` are the variables to regress on, by default all the named ones; those of
    participants that are given here also adjust the comparison of groups. `inputs` are files that must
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
    command = command or python_call(
        data, seed=seed, calibrated=calibration is not None, by=by, reference=reference, covariates=names
    )
    request = Request(seed, calibration, by, reference, names, jobs, progress)
    study = run_analyses(data, request, command)
    chapters = chapters_of(study)
    sections = sections_in(chapters)
    report = Report(
        **{field.name: getattr(study, field.name) for field in fields(study)},
        findings=tuple(headlines(sections, "findings")),
        notes=tuple(headlines(sections, "cautions")),
        least_squares_notes=tuple(note for chapter in chapters for note in chapter.notes),
        files=MappingProxyType(report_files(study, chapters, jobs=jobs, progress=progress)),
    )
    if out is not None:
        report.save(out, inputs=inputs)
    return report

"""`analyze`, and the `Report` that it returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from types import MappingProxyType

from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Names, References
from mcgurk.data.naming import Labels
from mcgurk.data.variables import participant_variables
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitting import require_dataset
from mcgurk.report.analyses import Analyses
from mcgurk.report.files import first_files, report_files, require_usable
from mcgurk.report.papers_page import papers_page
from mcgurk.report.sections import report_page
from mcgurk.report.wide_rules import reworded
from mcgurk.support.errors import require_count
from mcgurk.support.notes import Note
from mcgurk.support.output import PathLike, write_folder
from mcgurk.support.parallel import MAX_JOBS, Progress, meanwhile
from mcgurk.support.results import Block
from mcgurk.workflow.analysing import Request, run_analyses, with_hold_outs
from mcgurk.workflow.repeating import as_list, python_call


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Report(Analyses):
    """What `analyze` returns: every attribute of `Analyses`, and these.

    Attributes
    ----------
    findings : tuple of str
        The sentences that open the report.
    notes : tuple of Note
        The cautions under them.
    least_squares_notes : tuple of Note
        Those of papers.html that do not touch the findings.
    files : mapping
        The content of each path in the results folder.
    """

    findings: tuple[str, ...]
    notes: tuple[Note, ...]
    least_squares_notes: tuple[Note, ...]
    files: Mapping[str, bytes]

    def save(self, folder: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
        """Writes all the files or none. It replaces an earlier run's unchanged files, and nothing else.

        Parameters
        ----------
        folder : str or path
        inputs : iterable of str or path
            Files that must not be overwritten.

        Examples
        --------
        >>> mcgurk.analyze(mcgurk.example_data()).save("results")
        """
        write_folder(folder, self.files, inputs)

    @property
    def warnings(self) -> list[str]:
        """The cautions, and the other analyses that were left out."""
        told = {note.fields.get("analysis") for note in self.notes}
        others = [(title, reason) for title, reason in self.left_out.items() if title not in told]
        return [
            *(f"Caution: {note}" for note in self.notes),
            *(reworded(f"Left out: {title}. {reason}", self.data.rule) for title, reason in others),
        ]

    def blocks(self) -> list[Block]:
        return [f"{self.data.describe()}.", *self.findings, *self.warnings]


def analyze(
    data: Dataset,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    calibration: Calibration | None = None,
    by: Names = None,
    reference: References = None,
    covariates: Names = None,
    labels: Mapping[str, str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    inputs: Iterable[PathLike] = (),
    command: str | None = None,
) -> Report:
    """Runs the comparison, the hierarchical analyses and those of both papers, and makes the report.

    Parameters
    ----------
    data : Dataset
        Its conditions are compared.
    out : str or path, optional
        The folder to save the report in.
    seed : int, default 0
        Of the searches, hold-outs, shuffles and checks.
    calibration : Fit or mapping, optional
        Fixes the disparities, and so the scale.
    by : str or sequence of str, optional
        Participant variables whose groups to compare.
    reference : str, sequence of str or mapping, optional
        The levels to compare with, as for `compare`.
    covariates : str or sequence of str, optional
        The variables to regress on; by default all the named ones. Those of participants that are given here also
        adjust the comparison.
    labels : mapping, optional
        What to call variables, levels and stimuli in the figures and the manuscript, such as
        ``{"CI": "Implant users", "visit:pre": "Before training"}``.
    jobs : int, optional
        Worker processes: one by default, and -1 for one on each core. The files are the same.
    progress : callable, optional
        Is given a task's name, the steps done and the steps in all.
    inputs : iterable of str or path
        Files that must not be overwritten.
    command : str, optional
        Shown as the way to repeat the run, in place of this call.

    Returns
    -------
    Report
        An analysis that the data cannot support is None, and `left_out` has the reason.

    Examples
    --------
    >>> report = mcgurk.analyze(mcgurk.example_data(), by="group", out="results")
    >>> report.comparison.effects
    """
    require_dataset(data)
    if jobs not in (None, -1):
        require_count("jobs", jobs, 1, MAX_JOBS)
    inputs = tuple(inputs)
    if out is not None:
        require_usable(out, inputs)
    groups = as_list(by)
    names = as_list(covariates)
    participant_variables(data, groups, "by")  # says best what is wrong with a name
    data = data.with_variables([*groups, *names])
    command = command or python_call(
        data,
        seed=seed,
        calibrated=calibration is not None,
        by=groups,
        reference=reference,
        covariates=names,
        labels=labels,
    )
    request = Request(seed, calibration, groups, reference, names, Labels.of(data, labels), jobs, progress)
    study = run_analyses(data, request, command)
    with meanwhile(partial(first_files, study), jobs) as first:
        study = with_hold_outs(study, request)
        if progress:
            progress("Figures", 0, 1)
    page, papers = report_page(study), papers_page(study)
    report = Report(
        **{field.name: getattr(study, field.name) for field in fields(study)},
        findings=tuple(page.findings),
        notes=tuple(page.cautions),
        least_squares_notes=tuple(note for note in papers.cautions if note not in page.cautions),
        files=MappingProxyType(report_files(study, page, papers, first())),
    )
    if progress:
        progress("Figures", 1, 1)
    if out is not None:
        report.save(out, inputs=inputs)
    return report

"""The commands that analyse data: `analyze`, `compare`, `regress`, `reliability` and `validate`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcgurk.cli.analysis_options import (
    by_option,
    covariates_option,
    deliver,
    labels_option,
    reference_option,
    tables_option,
)
from mcgurk.cli.fit import calibration_option, existing_file, load_calibration, load_fit, method_option
from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import jobs_option, progress_bars, seed_option, tell
from mcgurk.support.errors import McGurkError, NotEstimableError

if TYPE_CHECKING:
    from mcgurk.data.dataset import Dataset

_SCHEMES = ["random-cell", "leave-one-out"]


@click.command()
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="Folder for report.html, manuscript.docx, the scores, the tables and the figures.",
)
@reading_options
@by_option
@reference_option
@covariates_option(
    "Variables to regress on; those of participants also adjust the comparison.  [default: all the named ones, "
    "and no adjustment]"
)
@labels_option
@calibration_option
@seed_option
@jobs_option
def analyze(
    source: Source,
    out: Path,
    by: tuple[str, ...],
    reference: tuple[str, ...],
    covariates: list[str],
    labels: dict[str, str],
    calibration: Path | None,
    seed: int,
    jobs: int,
) -> None:
    """Run every analysis, and write a report with its tables and figures."""
    from mcgurk.workflow.workers import workers_starting

    with workers_starting(jobs):
        from mcgurk.workflow import running
        from mcgurk.workflow.repeating import command_line

        data = source.read([*by, *covariates], quiet=True)
        known = load_calibration(calibration)
        with _audit_told(data), progress_bars() as progress:
            report = running.analyze(
                data,
                out=out,
                seed=seed,
                calibration=known,
                by=by,
                reference=reference,
                covariates=covariates,
                labels=labels,
                jobs=jobs,
                progress=progress,
                inputs=[*source.paths, *filter(None, [calibration])],
                command=command_line(
                    source.files,
                    source.options,
                    seed=seed,
                    by=by,
                    reference=reference,
                    covariates=covariates,
                    labels=labels,
                    calibration=calibration,
                ),
            )
    click.echo("\n\n".join([f"{data.describe()}.", *report.findings]))
    tell(f"\n{warning}" for warning in report.warnings)
    click.echo(f"\nThe report is {out / 'report.html'}")


@contextmanager
def _audit_told(data: "Dataset") -> Iterator[None]:
    """Tells how the data were read. Cautions wait for the report's, unless there is to be no report."""
    from mcgurk.report.sections.audit_section import belongs_on_top

    assert data.audit is not None
    notes = data.audit.notes
    tell([data.audit.summary, *(note for note in notes if not belongs_on_top(note))])
    try:
        yield
    except McGurkError:
        tell([*filter(belongs_on_top, notes), f"{data.describe()}."])
        raise


@click.command()
@reading_options
@by_option
@reference_option
@covariates_option("Participant variables to test, and to adjust the groups and conditions for.")
@calibration_option
@seed_option
@tables_option
def compare(
    source: Source,
    by: tuple[str, ...],
    reference: tuple[str, ...],
    covariates: list[str],
    calibration: Path | None,
    seed: int,
    out: str | None,
) -> None:
    """Compare groups (--by) and conditions (--condition), with their interactions and covariates."""
    if not (by or covariates or source.options["condition"]):
        raise click.UsageError(
            "Name the column of groups with --by, of conditions with --condition, or variables with --covariates."
        )
    from mcgurk.inference.comparison import evidence_for
    from mcgurk.workflow.comparing import compare_with_views, senses_if_tested

    data = source.read([*by, *covariates])
    found = compare_with_views(
        evidence_for(data, by, covariates, reference, load_calibration(calibration)), seed
    )
    senses = senses_if_tested(data, by) if out else None
    views = {"groups": found.groups, "conditions": found.conditions, "senses": senses}
    deliver(
        {"comparison": found.comparison},
        out,
        [*source.paths, calibration],
        unprinted={name: view for name, view in views.items() if view},
    )


@click.command()
@reading_options
@covariates_option("Participant or stimulus variables to try.  [default: all the named ones]")
@calibration_option
@seed_option
@tables_option
def regress(
    source: Source,
    covariates: list[str],
    calibration: Path | None,
    seed: int,
    out: str | None,
) -> None:
    """Find predictors of threshold, noise and disparity: inside the model, and stepwise."""
    from mcgurk.papers import regression

    data = source.read(covariates)
    result = regression.regress(
        data, covariates or None, calibration=load_calibration(calibration), seed=seed
    )
    routes = {"covariates": result.hierarchical, "stepwise": result.stepwise}
    deliver({name: route for name, route in routes.items() if route}, out, [*source.paths, calibration])
    tell(result.notes)


@click.command()
@reading_options
@click.option("--visit", metavar="COL", help="Column that tells two visits apart.")
@click.option(
    "--retest", metavar="FILE", multiple=True, help="The second visit's data, read with the same options."
)
@calibration_option
@seed_option
@tables_option
def reliability(
    source: Source,
    visit: str | None,
    retest: tuple[str, ...],
    calibration: Path | None,
    seed: int,
    out: str | None,
) -> None:
    """How reliably threshold and noise are measured: by the model, by halves, and between visits."""
    from mcgurk.inference import reliability as analysis

    if visit and (retest or source.options["condition"]):
        raise click.UsageError("--visit goes with neither --retest nor --condition.")
    again = None
    inputs = [*source.paths, calibration]
    if visit:
        data, again = analysis.split_visits(
            replace(source, options=source.options | {"condition": visit}).read()
        )
    else:
        data = source.read()
    if retest:
        second = replace(source, files=retest)
        again = second.read()
        inputs += second.paths
    result = analysis.reliability(data, retest=again, calibration=load_calibration(calibration), seed=seed)
    deliver({"reliability": result}, out, inputs)


@click.command()
@reading_options
@method_option
@click.option("--scheme", type=click.Choice(["both", *_SCHEMES]), default="both", help="Which hold-out.")
@click.option("--runs", type=click.IntRange(1, 1000), default=25, help="Runs of the random-cell hold-out.")
@click.option("--against", type=existing_file, help="Another study's saved fit, to compare and to link to.")
@calibration_option
@seed_option
@jobs_option
@tables_option
def validate(
    source: Source,
    method: str,
    scheme: str,
    runs: int,
    against: Path | None,
    calibration: Path | None,
    seed: int,
    jobs: int,
    out: str | None,
) -> None:
    """Test the model: fit error, rank consistency, held-out error and reduced models."""
    import mcgurk

    other = load_fit(against) if against else None
    known = load_calibration(calibration)
    data = source.read()
    fit = mcgurk.fit(data, method, seed=seed, calibration=known)
    tell(fit.notes)
    results: dict[str, Any] = {}

    def attempt(name: str, analysis: Callable[[], Any]) -> None:
        try:
            results[name] = analysis()
        except NotEstimableError as error:
            tell([f"Left out ({name}): {error}"])

    attempt("fit-error", partial(mcgurk.fit_error, fit))
    attempt("consistency", partial(mcgurk.rank_consistency, data, seed=seed))
    attempt("noise", partial(mcgurk.noise_correlates, fit))
    with progress_bars() as progress:
        options: dict[str, Any] = {"runs": runs, "seed": seed, "calibration": known}
        options |= {"jobs": jobs, "progress": progress}
        for name in _SCHEMES if scheme == "both" else [scheme]:
            attempt(name, partial(mcgurk.cross_validate, data, scheme=name, method=method, **options))
        attempt("reduced", partial(mcgurk.reduced_models, fit, reuse=results.get("random-cell"), **options))
    if other:
        attempt("agreement", partial(mcgurk.agreement, fit, other))
        attempt("link", partial(mcgurk.link, fit, other))
    deliver(results, out, [*source.paths, calibration, against])

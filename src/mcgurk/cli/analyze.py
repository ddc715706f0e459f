"""The `analyze` command."""

from pathlib import Path

import click

from mcgurk.cli.analyses import by_option, covariates_option, reference_option
from mcgurk.cli.fit import calibration_option, load_calibration
from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import jobs_option, progress_bars, seed_option, tell


@click.command()
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="Folder for report.html, the tables and the figures.",
)
@reading_options
@by_option
@reference_option
@covariates_option(
    "Variables to regress on; those of participants also adjust --by.  [default: all the named ones, "
    "and no adjustment]"
)
@calibration_option
@seed_option
@jobs_option
def analyze(
    source: Source,
    out: Path,
    by: str | None,
    reference: str | None,
    covariates: list[str],
    calibration: Path | None,
    seed: int,
    jobs: int,
) -> None:
    """Run every analysis, and write a report with its tables and figures."""
    from mcgurk.workflow.workers import workers_starting

    with workers_starting(jobs):
        from mcgurk.workflow import running
        from mcgurk.workflow.repeating import command_line

        data, known = source.read([by, *covariates] if by else covariates), load_calibration(calibration)
        with progress_bars() as progress:
            report = running.analyze(
                data,
                out=out,
                seed=seed,
                calibration=known,
                by=by,
                reference=reference,
                covariates=covariates,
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
                    calibration=calibration,
                ),
            )
    click.echo("\n\n".join([f"{data.describe()}.", *report.findings]))
    tell(f"\n{warning}" for warning in report.warnings)
    click.echo(f"\nThe report is {out / 'report.html'}")

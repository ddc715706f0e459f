"""The `analyze` command."""

from pathlib import Path

import click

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
@click.option(
    "--covariates",
    metavar="COL,COL",
    multiple=True,
    help="Participant or stimulus variables to regress on.  [default: all the named ones]",
)
@calibration_option
@seed_option
@jobs_option
def analyze(
    source: Source, out: Path, covariates: tuple[str, ...], calibration: Path | None, seed: int, jobs: int
) -> None:
    """Run every analysis, and write a report with its tables and figures."""
    from mcgurk.workflow import running
    from mcgurk.workflow.repeating import command_line

    names = [name.strip() for listed in covariates for name in listed.split(",") if name.strip()]
    data, known = source.read(names), load_calibration(calibration)
    with progress_bars() as progress:
        report = running.analyze(
            data,
            out=out,
            seed=seed,
            calibration=known,
            covariates=names,
            jobs=jobs,
            progress=progress,
            inputs=[*source.paths, *filter(None, [calibration])],
            command=command_line(
                source.files, source.options, seed=seed, covariates=names, calibration=calibration
            ),
        )
    click.echo("\n\n".join([f"{data.describe()}.", *report.findings]))
    tell(f"\n{warning}" for warning in report.warnings)
    click.echo(f"\nThe report is {out / 'report.html'}")

"""The `regress` command."""

from pathlib import Path

import click

from mcgurk.cli.fit import calibration_option, load_calibration, method_option
from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import seed_option, tell
from mcgurk.cli.validate import show_analysis, tables_option


@click.command()
@reading_options
@click.option(
    "--covariates",
    metavar="COL,COL",
    multiple=True,
    help="Participant or stimulus variables to try.  [default: all the named ones]",
)
@method_option
@calibration_option
@seed_option
@tables_option
def regress(
    source: Source,
    covariates: tuple[str, ...],
    method: str,
    calibration: Path | None,
    seed: int,
    out: str | None,
) -> None:
    """Find predictors of threshold, noise and disparity."""
    from mcgurk.analysis.stepwise import stepwise
    from mcgurk.estimation.fitting import fit
    from mcgurk.output import write_folder

    names = [name.strip() for listed in covariates for name in listed.split(",") if name.strip()]
    fitted = fit(source.read(names), method, seed=seed, calibration=load_calibration(calibration))
    tell(fitted.notes)
    result = stepwise(fitted, covariates=names or None)
    show_analysis(result)
    if out:
        write_folder(out, result.files("stepwise"), [*source.paths, *filter(None, [calibration])])

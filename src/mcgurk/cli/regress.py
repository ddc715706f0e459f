"""The `regress` command."""

from pathlib import Path

import click

from mcgurk.cli.analyses import covariates_option, deliver, tables_option
from mcgurk.cli.fit import calibration_option, load_calibration
from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import seed_option, tell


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

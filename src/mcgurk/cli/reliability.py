"""The `reliability` command."""

from dataclasses import replace
from pathlib import Path

import click

from mcgurk.cli.analyses import deliver, tables_option
from mcgurk.cli.fit import calibration_option, load_calibration
from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import seed_option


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
    again, inputs = None, [*source.paths, calibration]
    if visit:
        data, again = analysis.split_visits(
            replace(source, options=source.options | {"condition": visit}).read()
        )
    else:
        data = source.read()
    if retest:
        second = replace(source, files=retest)
        again, inputs = second.read(), [*inputs, *second.paths]
    result = analysis.reliability(data, retest=again, calibration=load_calibration(calibration), seed=seed)
    deliver({"reliability": result}, out, inputs)

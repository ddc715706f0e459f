"""`mcgurk simulate`."""

from typing import Any

import click

from mcgurk.cli.planning import design_options, own_values_options, predictor_options, take_source
from mcgurk.cli.terminal import seed_option, show_csv, tell
from mcgurk.support.output import write_folder


@click.command()
@click.option("--people", type=int, help="In all.  [default: 165 for 2015, otherwise 80]")
@design_options
@click.option(
    "--design",
    type=click.Choice(["complete", "by-group", "paper"]),
    help="by-group: groups share a third of the stimuli. paper: with the 2015 paper's gaps.  [default: complete "
    "with an effect, otherwise paper]",
)
@click.option("--threshold-effect", type=float, help="A difference in threshold.")
@click.option("--noise-effect", type=float, help="A ratio of noise.")
@click.option("--fusion-effect", type=float, help="A difference in mean fusion, in percentage points.")
@predictor_options
@own_values_options
@click.option("--raw", is_flag=True, help="A row for each trial, in place of counts.")
@seed_option
@click.option("--out", metavar="DIR", help="Write the data, and the true values, to this folder.")
def simulate(raw: bool, out: str | None, **options: Any) -> None:
    """Draw a simulated study, and print it as CSV."""
    import mcgurk

    inputs = [options["source"]]
    result = mcgurk.simulate(take_source(options), **options)
    if out:
        write_folder(out, result.files(raw=raw), inputs)
    else:
        show_csv(result.trials if raw else result.counts, simulated=True)
    tell([result.data.describe(), *result.notes])

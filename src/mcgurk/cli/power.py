"""The `power` and `recovery` commands."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from mcgurk.cli.planning import (
    deliver,
    design_options,
    items,
    own_values_options,
    predictor_options,
    take_source,
)
from mcgurk.cli.terminal import jobs_option, progress_bars, seed_option
from mcgurk.support.output import check_folder

if TYPE_CHECKING:
    from mcgurk.planning.power import Power


@click.command()
@click.option("--parameter", type=click.Choice(["threshold", "noise", "fusion"]), default="threshold")
@click.option(
    "--effect", type=float, help="A difference in threshold, a ratio of noise, or points of mean fusion."
)
@click.option("--people", type=int, help="In all.")
@click.option("--power", type=float, help="The power wanted.  [default: 0.8]")
@click.option("--test", type=click.Choice(["hierarchical", "raw-rate"]), default="hierarchical")
@click.option("--level", type=float, default=0.05, help="The test's two-sided level.")
@click.option("--lower", is_flag=True, help="Solve for an effect that lowers the parameter.")
@predictor_options
@design_options
@click.option(
    "--design",
    type=click.Choice(["complete", "by-group"]),
    default="complete",
    help="by-group: groups share a third of the stimuli.",
)
@own_values_options
@click.option(
    "--curves",
    metavar="people,stimuli,trials",
    help="Curves to simulate, or none.  [default: all three with --out, otherwise none]",
)
@click.option(
    "--studies", type=int, help="Simulated studies.  [default: 200 to 2,000, by their size and test]"
)
@seed_option
@jobs_option
@click.option("--out", metavar="DIR", help="Folder for the tables and the figure.")
def power(curves: str | None, out: str | None, **options: Any) -> None:
    """Find the power, the people or the effect of a study, from the other two."""
    import mcgurk

    source = options["source"]
    wanted = bool(out) if curves is None else [name for name in items(curves.lower()) if name != "none"]
    if out:
        check_folder(out, ["power.csv", *["curves.csv", "power.png", "power.pdf"] * bool(wanted)], [source])
    with progress_bars() as progress:
        result = mcgurk.power(take_source(options), curves=wanted, progress=progress, **options)
    deliver(result, out, lambda: result.files() | _figure_files(result), source)


def _figure_files(result: "Power") -> dict[str, bytes]:
    if result.curves.empty:
        return {}
    from mcgurk.plot.drawing import Chart, render
    from mcgurk.plot.planning import power_figure

    picture = render(Chart("power", "Power", result.design, partial(power_figure, result)))
    return {"power.png": picture.png, "power.pdf": picture.pdf}


@click.command()
@click.option("--people", type=int, default=80)
@design_options
@click.option(
    "--design",
    type=click.Choice(["complete", "paper"]),
    default="complete",
    help="paper: with the 2015 gaps.",
)
@click.option("--calibrated", is_flag=True, help="Score the people on the source, as a calibration.")
@own_values_options
@click.option("--studies", type=int, default=40, help="Simulated studies.")
@seed_option
@jobs_option
@click.option("--out", metavar="DIR", help="Folder for the table.")
def recovery(out: str | None, **options: Any) -> None:
    """Show how well a design will measure threshold and noise."""
    import mcgurk

    source = options["source"]
    if out:
        check_folder(out, ["recovery.csv"], [source])
    with progress_bars() as progress:
        result = mcgurk.recovery(take_source(options), progress=progress, **options)
    deliver(result, out, result.files, source)

"""The `simulate`, `power`, `recovery` and `schedule` commands."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from mcgurk.cli.planning_options import (
    by_group_option,
    count_or_names,
    design_option,
    factor_options,
    hearing_options,
    items,
    own_values_options,
    source_named,
    stimulus_options,
    take_source,
)
from mcgurk.cli.terminal import jobs_option, progress_bars, seed_option, show, show_csv, tell
from mcgurk.support.output import check_folder, write_folder

if TYPE_CHECKING:
    from mcgurk.planning.power import Power


@click.command()
@click.option("--people", type=int, help="In all.  [default: 165 for 2015, otherwise 80]")
@stimulus_options
@design_option(
    "complete", "by-group", "paper", by_default="paper for a study with no effect or factor, else complete"
)
@click.option("--threshold-effect", type=float, help="A difference in threshold.")
@click.option("--noise-effect", type=float, help="A ratio of noise.")
@click.option("--fusion-effect", type=float, help="A difference in mean fusion, in percentage points.")
@factor_options
@hearing_options
@by_group_option("--visual-share", "The mean share of the unfused answers that are the visual syllable.")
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


@click.command()
@click.option("--parameter", type=click.Choice(["threshold", "noise", "fusion"]), default="threshold")
@click.option(
    "--effect", type=float, help="A difference in threshold, a ratio of noise, or points of mean fusion."
)
@click.option("--people", type=int, help="In all.")
@click.option("--power", type=float, help="The power wanted.  [default: 0.8]")
@click.option("--test", type=click.Choice(["hierarchical", "raw-rate"]), default="hierarchical")
@click.option("--level", type=float, default=0.05, help="The test's two-sided level.")
@click.option(
    "--lower/--higher",
    default=None,
    help="Solve only for an effect that lowers, or raises, the parameter.  [default: both]",
)
@factor_options
@hearing_options
@stimulus_options
@design_option("complete", "by-group")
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
    """Find the power, the people or the effect of a study, from the other two.

    Two groups at two visits: mcgurk power --conditions visit=pre,post --term group:visit --effect 0.2
    """
    import mcgurk

    source = options["source"]
    wanted = bool(out) if curves is None else [name for name in items(curves.lower()) if name != "none"]
    if out:
        of_curves = ["curves.csv", "power.png", "power.pdf"] if wanted else []
        of_effects = ["effects.csv"] if options["effect"] is None else []
        check_folder(out, ["power.csv", *of_effects, *of_curves], [source])
    with progress_bars() as progress:
        result = mcgurk.power(take_source(options), curves=wanted, progress=progress, **options)
    _deliver(result, out, lambda: result.files() | _figure_files(result), source)


def _figure_files(result: "Power") -> dict[str, bytes]:
    if result.curves.empty:
        return {}
    from mcgurk.plot.drawing import Chart, render
    from mcgurk.plot.planning import power_figure

    picture = render(Chart("power", "Power", result.design, partial(power_figure, result)))
    return {"power.png": picture.png, "power.pdf": picture.pdf}


@click.command()
@click.option("--people", type=int, default=80)
@stimulus_options
@design_option("complete", "paper")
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
    _deliver(result, out, result.files, source)


@click.command()
@click.argument("calibration")
@click.option("--trials", type=int, default=28, help="The budget of McGurk trials.")
@click.option(
    "--stimuli",
    metavar="N|NAME,NAME",
    callback=count_or_names,
    help="The most to use, or which to choose from.",
)
@click.option(
    "--congruent",
    type=int,
    help="Congruent trials to add.  [default: about 3 for every 5 McGurk trials, at least 20]",
)
@click.option(
    "--congruent-stimuli",
    metavar="NAME[=SYLLABLE],...",
    help="Their names, such as AbaVba_2 or clip7=ba.  [default: AbaVba, AgaVga and so on]",
)
@click.option(
    "--syllables", metavar="BA,GA", help="Auditory and visual syllable, where the calibration has none."
)
@click.option("--lists", type=int, default=1, help="Lists, each in its own order.")
@seed_option
@click.option("--out", metavar="DIR", help="Folder for the lists: CSV for PsychoPy, JSON for jsPsych.")
def schedule(
    calibration: str, congruent_stimuli: str | None, syllables: str | None, out: str | None, **options: Any
) -> None:
    """Choose stimuli and repetitions for a short test, and write its trial lists.

    CALIBRATION is a saved fit, or a table with the columns stimulus and disparity.
    """
    import mcgurk

    controls = None
    if congruent_stimuli is not None:
        parts = [item.partition("=") for item in items(congruent_stimuli)]
        controls = {name.strip(): syllable.strip() or None for name, _, syllable in parts}
    result = mcgurk.schedule(
        source_named(calibration),
        congruent_stimuli=controls,
        syllables=None if syllables is None else items(syllables),
        **options,
    )
    _deliver(result, out, result.files, calibration)


def _deliver(result: Any, out: str | None, files: Callable[[], dict[str, bytes]], source: str) -> None:
    """Prints first, so that a folder that cannot be written does not cost the answer."""
    show(replace(result, notes=()))
    tell(result.notes)
    if out:
        write_folder(out, files(), [source])

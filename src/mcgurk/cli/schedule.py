"""`mcgurk schedule`."""

from typing import Any

import click

from mcgurk.cli.planning import count_or_names, deliver, items, source_named
from mcgurk.cli.terminal import seed_option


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
    "--congruent", type=int, help="Congruent trials to add.  [default: 3 for every 5 McGurk trials]"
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
    deliver(result, out, result.files, calibration)

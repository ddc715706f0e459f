"""The `experiment` and `collect` commands."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mcgurk.cli.fit import existing_file
from mcgurk.cli.planning_options import items
from mcgurk.cli.terminal import show, tell
from mcgurk.support.shell import typed_line

# Always the same, so that a page that is open finds the server again after a restart.
_USUAL_PORT = 8642
_existing_folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("clips", type=_existing_folder)
@click.option("--out", metavar="DIR", required=True, help="Folder for the study.")
@click.option("--stimuli", type=existing_file, help="A table with the columns stimulus, auditory and visual.")
@click.option(
    "--syllables", metavar="BA,GA", help="Auditory and visual syllable of the clips that lack them."
)
@click.option("--repetitions", type=int, help="Of each McGurk clip, with no calibration.  [default: 10]")
@click.option(
    "--calibration",
    type=existing_file,
    help="A saved fit of the clips, or their disparities: makes a short test.",
)
@click.option("--trials", type=int, help="McGurk trials of the short test.  [default: 28]")
@click.option("--adaptive", is_flag=True, help="Choose each clip from the answers so far. In the lab only.")
@click.option(
    "--congruent",
    type=int,
    help="Congruent trials in all.  [default: about 3 for every 5 McGurk trials, at least 20]",
)
@click.option("--auditory-only", type=int, default=0, help="Trials of a McGurk clip without its picture.")
@click.option("--visual-only", type=int, default=0, help="Trials of a McGurk clip without its sound.")
@click.option("--practice", type=int, default=3, help="Practice trials.")
@click.option(
    "--buttons", metavar="ba,da,ga,other", help="Answers to choose from.  [default: answers are typed]"
)
@click.option("--language", default="en", help="en, ja, or one that you have added to texts.txt.")
@click.option("--consent", type=existing_file, help="A text file with your lab's consent text.")
@click.option("--width", type=int, default=640, help="Of the clips on the screen, in pixels.")
@click.option(
    "--completion-url", metavar="URL", help="Where JATOS sends those who finish, such as Prolific's link."
)
def experiment(clips: Path, out: str, syllables: str | None, buttons: str | None, **options: Any) -> None:
    """Build a study from a folder of video clips, for the lab or for JATOS.

    Name each clip by its auditory and visual syllable, as in AbaVga_2.mp4, or give a table.
    """
    import mcgurk
    from mcgurk.experiment.texts import TEXTS_FILE

    built = mcgurk.build_experiment(
        clips,
        out,
        syllables=None if syllables is None else items(syllables),
        buttons=buttons or (),
        **options,
    )
    show(replace(built, notes=()))
    tell(f"\n{note}" for note in built.notes)
    click.echo(f"\nThe texts are in {built.folder / TEXTS_FILE}")
    click.echo(f"In the lab, run: {typed_line(['mcgurk', 'collect', str(built.folder)])}")
    if built.archive:
        click.echo(f"Online, import this into JATOS: {built.archive}")


@click.command()
@click.argument("folder", metavar="DIR", type=_existing_folder)
@click.option("--port", type=click.IntRange(1, 65535), default=_USUAL_PORT, help="Port to listen on.")
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
def collect(folder: Path, port: int, no_browser: bool) -> None:
    """Run a built study in this computer's browser, and save the answers in DIR/data."""
    from mcgurk.experiment.collecting import lab_server

    def announce(address: str) -> None:
        click.echo(
            f"The study is at {address}\nKeep this window open while people take part. Ctrl-C stops it."
        )
        if not no_browser:
            click.launch(address)

    # Scores wait for Ctrl-C, since a participant who closes the browser sees this window.
    for estimate in lab_server.collect(folder, port=port, announce=announce, tell=lambda line: tell([line])):
        click.echo(f"\n{estimate}")
    command = typed_line(["mcgurk", "analyze", str(folder), "--out", "results"])
    click.echo(f"\nTo analyse the answers, run: {command}")

"""The commands with which to start: `example` and `app`."""

from importlib.util import find_spec
from pathlib import Path

import click

from mcgurk.cli.terminal import tell
from mcgurk.support.shell import typed_line


@click.command()
@click.option("--clinical", is_flag=True, help="Implant users and controls, with trials of one sense alone.")
@click.option("--out", metavar="DIR", required=True, help="Folder for the three files.")
def example(clinical: bool, out: str) -> None:
    """Write the raw files of a bundled, simulated study."""
    from mcgurk.planning.example import CLINICAL, STANDARD, example_tables
    from mcgurk.support.csv_text import csv_bytes
    from mcgurk.support.output import write_folder

    tables = example_tables(CLINICAL if clinical else STANDARD)
    write_folder(out, {f"{name}.csv": csv_bytes(table, simulated=True) for name, table in tables.items()})
    trials, people, stimuli = (Path(out, f"{name}.csv").as_posix() for name in tables)
    command = ["mcgurk", "analyze", trials, "--participants", people, "--stimuli", stimuli]
    command += ["--by", "group"] if clinical else []
    tell(["Wrote a simulated study. To analyse it:", typed_line([*command, "--out", "results"])])


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Port to listen on.  [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
def app(port: int | None, no_browser: bool) -> None:
    """Open a page in your browser that analyses files, explores the model and plans studies."""
    if find_spec("shiny") is None:
        raise click.ClickException(
            'The app needs Shiny for Python. Install it with: pip install "shiny>=1.8" pyreadstat\n'
            'or, in a checkout of mcgurk, with: pip install ".[app]"'
        )
    from mcgurk.app.serving import serve

    def announce(address: str) -> None:
        click.echo(f"The app is at {address}\nKeep this window open while you use it. Ctrl-C stops it.")
        if not no_browser:
            click.launch(address)

    serve(port=port, announce=announce)

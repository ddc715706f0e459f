"""`mcgurk example`."""

import shlex
from pathlib import Path

import click

from mcgurk.cli.terminal import tell


@click.command()
@click.option("--out", metavar="DIR", required=True, help="Folder for the three files.")
def example(out: str) -> None:
    """Write the raw files of the bundled, simulated study."""
    from mcgurk.planning.example import example_tables
    from mcgurk.support.csv_text import csv_bytes
    from mcgurk.support.output import write_folder

    tables = example_tables()
    write_folder(out, {f"{name}.csv": csv_bytes(table, simulated=True) for name, table in tables.items()})
    trials, people, stimuli = (shlex.quote(Path(out, f"{name}.csv").as_posix()) for name in tables)
    tell(
        [
            "Wrote a simulated study. To analyse it:",
            f"mcgurk analyze {trials} --participants {people} --stimuli {stimuli} --out results",
        ]
    )

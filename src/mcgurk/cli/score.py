"""`mcgurk score`."""

import click

from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import show, show_csv


@click.command()
@click.option("--audit", is_flag=True, help="Print the full audit in place of the counts.")
@click.option("--out", metavar="DIR", help="Write the counts and each table of the audit to this folder.")
@reading_options
def score(source: Source, audit: bool, out: str | None) -> None:
    """Score trials, and print the counts as CSV."""
    from mcgurk.data.cells import ANSWERS
    from mcgurk.support.csv_text import csv_bytes
    from mcgurk.support.output import write_folder

    data = source.read(quiet=audit)
    assert data.audit is not None
    counts = data.counts.dropna(axis="columns", how="all")
    if data.cells.answers is not None:
        counts[[f"n_{name}" for name in ANSWERS]] = data.cells.answers
    for key, variables in [("participant", data.participants), ("stimulus", data.stimuli)]:
        counts = counts.merge(variables, on=key, how="left", suffixes=("", f"_of_{key}"))
    if out is not None:
        tables = {"counts": counts} | {f"audit-{name}": table for name, table in data.audit.tables().items()}
        files = {f"{name}.csv": csv_bytes(table, simulated=data.simulated) for name, table in tables.items()}
        write_folder(
            out, files | {"audit.txt": f"{data.describe()}\n\n{data.audit.text()}\n".encode()}, source.paths
        )
    if audit:
        click.echo(f"{data.describe()}\n")
        show(data.audit)
    elif out is None:
        show_csv(counts, simulated=data.simulated)

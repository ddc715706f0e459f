"""Results go to standard output; progress and warnings go to standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import pandas as pd

    from mcgurk.support.parallel import Progress
    from mcgurk.support.results import Result

seed_option = click.option("--seed", type=int, default=0, help="Seed of every random choice.")
jobs_option = click.option(
    "--jobs",
    type=int,
    default=-1,
    help="Worker processes; -1 is one for each core. The numbers are the same.",
)


def show(result: "Result") -> None:
    click.echo(result.text())


def show_csv(table: "pd.DataFrame", *, simulated: bool) -> None:
    from mcgurk.support.csv_text import csv_text

    click.echo(csv_text(table, simulated=simulated), nl=False)


def tell(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line, err=True)


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import Progress, TaskID

    console = Console(stderr=True)
    tasks: dict[str, TaskID] = {}
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:

        def advance(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task)
            bars.update(tasks[task], completed=done, total=total)

        yield advance

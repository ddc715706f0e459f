"""What the commands that print analyses share."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcgurk.cli.terminal import tell
from mcgurk.support.output import write_folder

if TYPE_CHECKING:
    from mcgurk.support.results import Analysis

tables_option = click.option("--out", metavar="DIR", help="Also write every table to this folder, as CSV.")
by_option = click.option(
    "--by", metavar="COL", multiple=True, help="Compare the groups that this column names. Repeatable."
)
reference_option = click.option(
    "--reference",
    metavar="LEVEL",
    multiple=True,
    help="The group or condition to compare with, as LEVEL or COL=LEVEL. Repeatable.  [default: zero, a word such "
    "as control or pre, or else the first]",
)


def column_names(lists: Iterable[str]) -> list[str]:
    """Commas separate the names, and a backslash protects a comma within one."""
    names = (name.strip() for listed in lists for name in re.split(r"(?<!\\),", listed))
    return [name.replace("\\,", ",") for name in names if name]


def covariates_option(help: str) -> Callable[..., Any]:
    def names(_context: object, _parameter: object, lists: tuple[str, ...]) -> list[str]:
        return column_names(lists)

    return click.option("--covariates", metavar="COL,COL", multiple=True, callback=names, help=help)


def _labels(_context: object, _parameter: object, pairs: tuple[str, ...]) -> dict[str, str]:
    if unpaired := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"write NAME=LABEL, such as \"CI=Implant users\", not '{unpaired[0]}'.")
    return dict(pair.split("=", 1) for pair in pairs)


labels_option = click.option(
    "--labels",
    "--label",
    "labels",
    metavar="NAME=LABEL",
    multiple=True,
    callback=_labels,
    help="What to call a variable, a level (COL:LEVEL if it is ambiguous) or a stimulus in the figures and the "
    "manuscript. Repeatable.",
)


def deliver(
    results: Mapping[str, "Analysis"],
    out: str | None,
    inputs: Iterable[Path | None],
    *,
    unprinted: Mapping[str, "Analysis"] | None = None,
) -> None:
    """Prints the results, and writes their tables, named by the keys, if there is a folder for them.

    Of the `unprinted` results the tables are written too, and the notes told if they are new.
    """
    unprinted = unprinted or {}
    if out:
        named = {**results, **unprinted}
        files = {file: text for name, result in named.items() for file, text in result.files(name).items()}
        write_folder(out, files, filter(None, inputs))
    for result in results.values():
        click.echo(replace(result, notes=()).text() + "\n")
        tell(f"{note}\n" for note in result.notes)
    told = {note.code for result in results.values() for note in result.notes}
    tell(f"{note}\n" for result in unprinted.values() for note in result.notes if note.code not in told)

"""The arguments with which every command reads its data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcgurk.cli.terminal import tell
from mcgurk.reading.options import Options, command_words
from mcgurk.scoring.rules import RULES

if TYPE_CHECKING:
    from mcgurk.data.dataset import Dataset


@dataclass(frozen=True)
class Source:
    """The data that a command was given: `read`'s options, and files (or none, for the bundled example)."""

    files: tuple[str, ...]
    options: dict[str, Any]

    def read(self, variables: Iterable[str] = (), *, quiet: bool = False) -> "Dataset":
        """Reads, and tells how on standard error. `variables` are columns that the command will use."""
        from mcgurk.reading.reader import read

        options: dict[str, Any] = self.options | {"variables": [*self.options["variables"], *variables]}
        if self.files:
            data = read(self.files, **options)
        else:
            from mcgurk.planning.example import example_data

            data = example_data(**options)
        if data.audit is not None and not quiet:
            tell([data.audit.summary, *data.audit.notes, f"{data.describe()}."])
        return data

    @property
    def paths(self) -> list[Path]:
        """Every input file, so that no result overwrites one."""
        from mcgurk.reading.files.loading import input_paths, side_paths

        options = Options.of(**self.options)
        return (input_paths(self.files, options) if self.files else []) + side_paths(options)

    @property
    def arguments(self) -> list[str]:
        """The words that repeat this reading."""
        return [*(self.files or ["--example"]), *command_words(self.options)]


def _column(name: str, help: str) -> Callable[..., Any]:
    return click.option(f"--{name}", metavar="COL", help=help)


_PARAMETERS = [
    click.argument("files", metavar="FILE...", nargs=-1, type=click.Path()),
    click.option("--example", is_flag=True, help="Use the bundled, simulated study in place of FILE."),
    _column("participant", "Column of participant ids, or 'filename' if each file is one person."),
    _column("stimulus", "Column of stimulus names."),
    _column("response", "Column of typed or chosen answers."),
    _column("auditory", "Column of auditory syllables."),
    _column("visual", "Column of visual syllables."),
    _column("modality", "Column that says audiovisual, auditory or visual."),
    _column("fused", "Column of fusion counts, proportions, or 0 and 1."),
    click.option("--trials", metavar="COL|N", help="Column with the number of trials, or that number."),
    click.option(
        "--condition", metavar="COL", multiple=True, help="A column that varies within people. Repeatable."
    ),
    click.option("--variables", metavar="COL,COL", multiple=True, help="Columns to keep as variables."),
    click.option(
        "--where", metavar="COL=A,B", multiple=True, help="Keep only these rows; != drops them. Repeatable."
    ),
    click.option("--rule", type=click.Choice(list(RULES)), default="fusion", help="What counts as fused."),
    click.option(
        "--fusion", metavar="VALUE", multiple=True, help="The coded answer that is a fusion. Repeatable."
    ),
    click.option("--answers", metavar="FILE", help="Table of answers and their meanings."),
    click.option(
        "--answer", metavar="ANSWER=MEANING", multiple=True, help="One answer's meaning. Repeatable."
    ),
    click.option(
        "--missing",
        metavar="VALUE",
        multiple=True,
        help='A value that means no answer; "" for only empty cells.',
    ),
    click.option(
        "--min-accuracy", metavar="SHARE", default="0.9", help="Exclude people below this congruent accuracy."
    ),
    click.option("--all-pairs", is_flag=True, help="Fit every incongruent pair, and not only McGurk pairs."),
    click.option("--participants", metavar="FILE", help="Table of participant variables."),
    click.option(
        "--stimuli",
        metavar="FILE",
        help="Table of syllables and stimulus variables, or of a survey's columns.",
    ),
    click.option("--sheet", metavar="NAME", help="Sheet of a workbook."),
    click.option(
        "--encoding", metavar="NAME", help="Text encoding, such as cp1251, if it is not recognised."
    ),
]


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds FILE... and the reading options to a command, which receives them as one `source`."""

    @wraps(command)
    def with_source(
        *args: Any, files: tuple[str, ...], example: bool, answer: tuple[str, ...], **others: Any
    ) -> Any:
        if bool(files) == example:
            raise click.UsageError("Give either the data's files or folder, or --example.")
        options = {option.name: others.pop(option.name) for option in fields(Options)}
        options["variables"] = [name for names in options["variables"] for name in names.split(",") if name]
        if answer:
            if options["answers"] or not all("=" in each for each in answer):
                raise click.UsageError("Write --answer as ANSWER=MEANING, and do not give --answers with it.")
            options["answers"] = dict(each.rsplit("=", 1) for each in answer)
        return command(*args, source=Source(files, options), **others)

    for parameter in reversed(_PARAMETERS):
        with_source = parameter(with_source)
    return with_source

"""The arguments with which every command reads its data."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcgurk.cli.analysis_options import column_names
from mcgurk.cli.terminal import tell
from mcgurk.reading.options import DECLARED, DEFAULTS, OptionKind, Options
from mcgurk.scoring.rules import RULES
from mcgurk.support.remedies import as_flag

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


def _flag(name: str) -> Callable[..., Any]:
    """The command line's option for one of `read`'s."""
    declared = DECLARED[name]
    settings: dict[str, Any] = {"multiple": declared.kind.repeats or name == "participant"}
    match declared.kind:
        case OptionKind.SWITCH:
            settings = {"is_flag": True}
        case OptionKind.RULE:
            settings = {"type": click.Choice(list(RULES)), "default": DEFAULTS[name]}
        case OptionKind.SHARE:
            settings = {"default": str(DEFAULTS[name])}  # as text, so that it may be a percentage
    return click.option(as_flag(name, None), metavar=declared.metavar, help=declared.help, **settings)


def _parameters() -> Iterator[Callable[..., Any]]:
    yield click.argument("files", metavar="FILE...", nargs=-1, type=click.Path())
    yield click.option("--example", is_flag=True, help="Use the bundled, simulated study in place of FILE.")
    for name in DECLARED:
        yield _flag(name)
        if name == "answers":  # the library takes a mapping for it too
            yield click.option(
                "--answer", metavar="ANSWER=MEANING", multiple=True, help="One answer's meaning. Repeatable."
            )


def _calibration_of_study(files: tuple[str, ...]) -> Path | None:
    from mcgurk.reading.platforms.own_study import own_calibration

    if found := own_calibration(files):
        tell(["The study's own calibration fixes the scale."])
    return found


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds FILE... and the reading options to a command, which receives them as one `source`."""

    @wraps(command)
    def with_source(
        *args: Any, files: tuple[str, ...], example: bool, answer: tuple[str, ...], **others: Any
    ) -> Any:
        if bool(files) == example:
            raise click.UsageError("Give either the data's files or folder, or --example.")
        options = {name: others.pop(name) for name in DECLARED}
        options["participant"] = ",".join(options["participant"]) if options["participant"] else None
        options["variables"] = column_names(options["variables"])
        if answer:
            if options["answers"] or not all("=" in each for each in answer):
                raise click.UsageError("Write --answer as ANSWER=MEANING, and do not give --answers with it.")
            options["answers"] = dict(each.rsplit("=", 1) for each in answer)
        if "calibration" in others and others["calibration"] is None:
            others["calibration"] = _calibration_of_study(files)
        return command(*args, source=Source(files, options), **others)

    for parameter in reversed(list(_parameters())):
        with_source = parameter(with_source)
    return with_source

"""The command line. Commands import the library inside their bodies, so that help appears at once."""

import io
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from mcgurk.cli import (
    analysis_commands,
    experiment_commands,
    fit,
    planning_commands,
    score,
    starting_commands,
)
from mcgurk.support.errors import McGurkError
from mcgurk.support.remedies import as_flag, options_spelled


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            with options_spelled(as_flag):
                return super().invoke(context)
        except McGurkError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader has seen enough
        except OSError as error:
            raise click.ClickException(f"The system refused an operation: {error}") from error
        except MemoryError as error:
            raise click.ClickException("The computer ran out of memory. Nothing was written.") from error

    def main(self, args: Sequence[str] | None = None, *others: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8")
        # Left to find the words itself, click would on Windows take even a quoted "*" or "a[1].csv" for a pattern.
        words = [_with_home(word) for word in (sys.argv[1:] if args is None else args)]
        return super().main(words, *others, **kwargs)


def _with_home(word: str) -> str:
    """Windows' shells leave ~ to the program."""
    return os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word  # noqa: PTH111 (never raises)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="mcgurk")
def main() -> None:
    """Fit the Noisy Encoding of Disparity model to McGurk data.

    Start with: mcgurk analyze FILE --out DIR
    """


for command in (
    analysis_commands.analyze,
    starting_commands.example,
    score.score,
    fit.fit,
    fit.predict,
    analysis_commands.validate,
    analysis_commands.compare,
    analysis_commands.regress,
    analysis_commands.reliability,
    planning_commands.simulate,
    planning_commands.power,
    planning_commands.recovery,
    planning_commands.schedule,
    experiment_commands.experiment,
    experiment_commands.collect,
    starting_commands.app,
):
    main.add_command(command)

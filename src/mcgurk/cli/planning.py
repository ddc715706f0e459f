"""The options that `simulate`, `power`, `recovery` and `schedule` share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcgurk.cli.fit import load_calibration
from mcgurk.cli.terminal import show, tell
from mcgurk.support.errors import OptionError
from mcgurk.support.output import write_folder

if TYPE_CHECKING:
    from mcgurk.planning.sources import Source

Command = Callable[..., Any]

_OWN_VALUES = {
    "threshold_mean": "Mean threshold.",
    "threshold_sd": "SD of thresholds.",
    "noise_median": "Median noise.",
    "log_noise_sd": "SD of log noise.",
    "correlation": "Of threshold with log noise.",
    "dispersion": "How far people's own rates stray from the model's.",
    "lapse": "Share of trials answered at random.",
}


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def count_or_names(_context: object, _parameter: object, text: str | None) -> int | list[str] | None:
    if text is None:
        return None
    return int(text) if text.strip().removeprefix("-").isdecimal() else items(text)


def _trials(_context: object, _parameter: object, text: str) -> int | dict[str, int]:
    try:
        if "=" not in text:
            return int(text)
        return {name.strip(): int(count) for name, _, count in (item.rpartition("=") for item in items(text))}
    except ValueError as error:
        raise click.BadParameter("give a whole number, or one for each stimulus, as in s1=4,s2=6.") from error


def _disparities(_context: object, _parameter: object, text: str | None) -> dict[str, float] | None:
    if text is None:
        return None
    try:
        return {f"s{number}": float(item) for number, item in enumerate(items(text), start=1)}
    except ValueError as error:
        raise click.BadParameter("give numbers with commas between them, as in 0.3,0.6,1.1.") from error


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


design_options = _together(
    click.option(
        "--source",
        default="2015",
        help="The people and stimuli: like those of 2015 or 2024, a saved fit, or a table of disparities.",
    ),
    click.option(
        "--stimuli",
        metavar="N|NAME,NAME",
        callback=count_or_names,
        help="How many, or which.  [default: all the source's]",
    ),
    click.option(
        "--trials",
        metavar="N|NAME=N,...",
        default="10",
        callback=_trials,
        help="Repetitions of each stimulus.",
    ),
    click.option("--seen", type=int, help="Each person gets only this many of the stimuli, at random."),
)
own_values_options = _together(
    click.option("--disparities", metavar="D,D", callback=_disparities, help="Replace the source's stimuli."),
    *(
        click.option(f"--{name.replace('_', '-')}", type=float, help=f"{text}  [default: the source's]")
        for name, text in _OWN_VALUES.items()
    ),
)
predictor_options = _together(
    click.option(
        "--predictor",
        type=click.Choice(["group", "covariate"]),
        default="group",
        help="Effects are of group B against A, or for each SD of a covariate.",
    ),
    click.option("--share", type=float, default=0.5, help="The share of the people who are in group B."),
)


def source_named(name: str) -> "Source":
    from mcgurk.planning.sources import PAPER_LIKE

    if name in PAPER_LIKE:
        return name
    if not Path(name).is_file() or (found := load_calibration(Path(name))) is None:
        raise OptionError(f"There is no file '{name}'. Give 2015, 2024, or a saved fit.", "source")
    return found


def take_source(options: dict[str, Any]) -> "Source":
    """Removes the source and the user's own values from `options`, and puts them together."""
    from mcgurk.planning.sources import population_of

    source = source_named(options.pop("source"))
    own = {name: value for name in ("disparities", *_OWN_VALUES) if (value := options.pop(name)) is not None}
    if not own:
        return source
    population, notes = population_of(source)
    tell(notes)
    return replace(population, **own)


def deliver(result: Any, out: str | None, files: Callable[[], dict[str, bytes]], source: str) -> None:
    """Prints first, so that a folder that cannot be written does not cost the answer."""
    show(replace(result, notes=()))
    tell(result.notes)
    if out:
        write_folder(out, files(), [source])

"""The options that `simulate`, `power`, `recovery` and `schedule` share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from mcgurk.cli.terminal import tell
from mcgurk.support.errors import OptionError

if TYPE_CHECKING:
    from mcgurk.planning.sources import Source

Command = Callable[..., Any]
Number = TypeVar("Number", int, float)

_OWN_VALUES = {
    "threshold_mean": "Mean threshold.",
    "threshold_sd": "SD of thresholds.",
    "noise_median": "Median noise.",
    "log_noise_sd": "SD of log noise.",
    "correlation": "Of threshold with log noise.",
    "dispersion": "How far people's own rates stray from the model's.",
    "lapse": "Share of trials answered at random.",
}
_DESIGNS = {
    "complete": "everyone sees everything",
    "by-group": "two groups share a third of the stimuli",
    "paper": "with the 2015 paper's gaps",
}


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def count_or_names(_context: object, _parameter: object, text: str | None) -> int | list[str] | None:
    if text is None:
        return None
    return int(text) if text.strip().removeprefix("-").isdecimal() else items(text)


def _numbers_by_name(text: str, number: Callable[[str], Number]) -> dict[str, Number]:
    """Of NAME=NUMBER,NAME=NUMBER. Raises ValueError for anything else."""
    numbers = {}
    for item in items(text):
        name, _, value = (part.strip() for part in item.rpartition("="))
        if not name:
            raise ValueError(item)
        if name in numbers:
            raise click.BadParameter(f"'{name}' is given twice.")
        numbers[name] = number(value)
    return numbers


def _trials(_context: object, _parameter: object, text: str) -> int | dict[str, int]:
    try:
        return _numbers_by_name(text, int) if "=" in text else int(text)
    except ValueError as error:
        raise click.BadParameter("give a whole number, or one for each stimulus, as in s1=4,s2=6.") from error


def _disparities(_context: object, _parameter: object, text: str | None) -> dict[str, float] | None:
    if text is None:
        return None
    try:
        return {f"s{number}": float(item) for number, item in enumerate(items(text), start=1)}
    except ValueError as error:
        raise click.BadParameter("give numbers with commas between them, as in 0.3,0.6,1.1.") from error


def _factors(_context: object, _parameter: object, texts: tuple[str, ...]) -> dict[str, list[str]] | None:
    factors: dict[str, list[str]] = {}
    for text in texts:
        name, _, levels = (part.strip() for part in text.partition("="))
        if not levels or "=" in levels:
            raise click.BadParameter(
                "give one factor and its levels, as in visit=pre,post. Repeat the option for each further factor."
            )
        if name in factors:
            raise click.BadParameter(f"'{name}' is given twice.")
        factors[name] = items(levels)
    return factors or None


def _background(_context: object, _parameter: object, texts: tuple[str, ...]) -> dict[str, float] | None:
    try:
        return _numbers_by_name(",".join(texts), float) or None
    except ValueError as error:
        raise click.BadParameter(
            "give terms and differences in threshold, as in group=0.6,visit=0.3."
        ) from error


def _by_group(_context: object, _parameter: object, text: str | None) -> float | dict[str, float] | None:
    if text is None:
        return None
    try:
        return _numbers_by_name(text, float) if "=" in text else float(text)
    except ValueError as error:
        raise click.BadParameter(
            "give a number from 0 to 1, or one for each group, as in A=0.02,B=0.35."
        ) from error


def by_group_option(flag: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar="P|GROUP=P,...", callback=_by_group, help=meaning)


def design_option(*designs: str, by_default: str | None = None) -> Callable[[Command], Command]:
    """The first design is the default, unless the library chooses, as `by_default` then tells."""
    meanings = " ".join(f"{name}: {_DESIGNS[name]}." for name in designs)
    return click.option(
        "--design",
        type=click.Choice(designs),
        default=None if by_default else designs[0],
        help=f"{meanings}  [default: {by_default}]" if by_default else meanings,
    )


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


stimulus_options = _together(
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
factor_options = _together(
    click.option(
        "--groups",
        metavar="NAME=LEVEL,...",
        multiple=True,
        callback=_factors,
        help="A between-person factor, baseline first. Repeat it for more.  [default: group=A,B where needed]",
    ),
    click.option(
        "--conditions",
        metavar="NAME=LEVEL,...",
        multiple=True,
        callback=_factors,
        help="A within-person factor, such as visit=pre,post. Repeat it for more.",
    ),
    click.option(
        "--term",
        help="What the effect is on, such as visit or group:visit.  [default: all the factors' interaction]",
    ),
    click.option(
        "--background",
        metavar="TERM=SIZE,...",
        multiple=True,
        callback=_background,
        help="Differences in threshold on other terms, such as group=0.6,visit=0.3.",
    ),
    click.option(
        "--change-sd",
        type=float,
        help="SD of people's changes in threshold between conditions.  [default: 0.15, where thresholds have 0.4]",
    ),
    click.option(
        "--dropout", type=float, default=0.0, help="The share of people who leave after the first condition."
    ),
    click.option(
        "--predictor",
        type=click.Choice(["group", "covariate"]),
        default="group",
        help="covariate: the effect is for each SD of a covariate.",
    ),
    click.option(
        "--share",
        type=float,
        default=0.5,
        help="The share of people in the second of two groups.",
    ),
)
hearing_options = _together(
    by_group_option(
        "--mishearing", "The mean rate of hearing the sound alone as the fusion.  [default: the source's]"
    ),
    click.option(
        "--unisensory-trials",
        type=int,
        help="Auditory-only trials, and as many visual-only ones.  [default: 18 where people mishear, otherwise 0]",
    ),
)


def source_named(name: str) -> "Source":
    from mcgurk.model.calibration import read_calibration
    from mcgurk.planning.sources import PAPER_LIKE

    if name in PAPER_LIKE:
        return name
    if not Path(name).is_file():
        raise OptionError(f"There is no file '{name}'. Give 2015, 2024, or a saved fit.", "source")
    return read_calibration(name)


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

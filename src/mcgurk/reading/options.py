"""The options of `read`: checked, saved as plain values, and spelled as a command line."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from mcgurk.scoring.rules import RULES
from mcgurk.support.errors import OptionError, require_choice

SIDE_TABLES = ("participants", "stimuli", "answers")
MIN_ACCURACY = 0.9


@dataclass(frozen=True)
class Filter:
    column: str
    values: tuple[str, ...]
    keeps: bool = True

    @classmethod
    def parse(cls, text: str) -> "Filter":
        column, equals, values = text.partition("=")
        if not equals or not column.strip("! "):
            raise OptionError(f"Write --where as COLUMN=A,B or COLUMN!=A,B, not '{text}'.", "where")
        # A backslash protects a comma within a value.
        parts = values.removeprefix("=").replace("\\,", "\0").split(",")
        wanted = tuple(part.replace("\0", ",").strip() for part in parts)
        return cls(column.removesuffix("!").strip(), wanted, not column.endswith("!"))

    def __str__(self) -> str:
        values = ",".join(value.replace(",", "\\,") for value in self.values)
        return f"{self.column}{'=' if self.keeps else '!='}{values}"


@dataclass(frozen=True)
class Options:
    participant: str | None = None
    stimulus: str | None = None
    response: str | None = None
    auditory: str | None = None
    visual: str | None = None
    modality: str | None = None
    fused: str | None = None
    trials: str | None = None
    condition: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    where: tuple[Filter, ...] = ()
    rule: str = "fusion"
    fusion: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    min_accuracy: float = MIN_ACCURACY
    all_pairs: bool = False
    participants: Any = None
    stimuli: Any = None
    answers: Any = None
    sheet: str | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """From `read`'s keywords, in any of the forms that it accepts."""
        convert: dict[str, Any] = {"where": _filters, "min_accuracy": _share, "all_pairs": bool}
        convert["condition"] = lambda names: tuple(filter(None, _texts(names)))
        convert |= dict.fromkeys(("variables", "fusion", "missing"), _texts)
        convert |= dict.fromkeys(SIDE_TABLES, lambda table: table)
        options = cls(**{k: convert.get(k, str)(value) for k, value in given.items() if value is not None})
        require_choice("rule", options.rule, RULES)
        if options.fusion and RULES[options.rule][1] != ("fusion",):
            raise OptionError(
                f"--fusion and --rule {options.rule} both say what counts as fused. Give one of them.",
                "fusion",
            )
        if "" in options.fusion:
            raise OptionError(
                "--fusion needs the answer that is a fusion, and an empty one is none.", "fusion"
            )
        if options.fused and (options.response or options.fusion):
            raise OptionError(
                "--fused names a column that is already scored, so it goes with neither --response nor "
                "--fusion.",
                "fused",
            )
        return options

    def changed(self, *, folders: bool = False) -> dict[str, Any]:
        """What differs from the defaults, as JSON values. Files keep their `folders` only on request."""
        found: dict[str, Any] = {}
        for option in fields(self):
            value = getattr(self, option.name)
            if option.name not in SIDE_TABLES:
                if value != option.default:
                    found[option.name] = list(map(str, value)) if isinstance(value, tuple) else value
            elif is_path(value):
                found[option.name] = os.fspath(value) if folders else Path(value).name
            elif option.name == "answers" and isinstance(value, Mapping):
                found[option.name] = {str(answer): str(meaning) for answer, meaning in value.items()}
            elif value is not None:
                found[option.name] = f"{option.name}.csv"  # stands for a table that was never a file
        return found


def command_words(options: Mapping[str, Any]) -> list[str]:
    """The command line's words for `read`'s keyword options, or for a Dataset's `reading_options`."""
    words = []
    for name, value in Options.of(**options).changed(folders=True).items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, dict):
            flag, value = "--answer", [f"{answer}={meaning}" for answer, meaning in value.items()]
        for each in value if isinstance(value, list) else [value]:
            words += [flag] if each is True else [flag, str(each)]
    return words


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _texts(value: Any) -> tuple[str, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(str(each).strip() for each in (value if several else [value]))


def _filters(where: Any) -> tuple[Filter, ...]:
    if isinstance(where, Mapping):
        return tuple(Filter(str(column), _texts(values)) for column, values in where.items())
    return tuple(map(Filter.parse, _texts(where)))


def _share(value: Any) -> float:
    text = str(value).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise OptionError(f"--min-accuracy is a share such as 0.9 or 90%, not '{value}'.", "min_accuracy")
    return number / 100 if number > 1 or text.endswith("%") else number

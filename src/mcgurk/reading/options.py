"""The options of `read`, declared once for the library, the commands and the app.

The command line's help is built from this file, so it imports no numerical library.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, get_args

from mcgurk.scoring.rules import MIN_ACCURACY, RULES, counts_more_than_fusions
from mcgurk.support.errors import OptionError, require_choice
from mcgurk.support.remedies import as_flag, option

FILE_NAME = "filename"  # as the participant, takes ids from the files' names


class OptionKind(Enum):
    """What an option holds. That settles how its value is converted, and which flag or field stands for it."""

    ROLE = auto()  # the column that plays the role of the option's name
    TEXT = auto()
    COLUMNS = auto()
    VALUES = auto()  # of cells, in which an empty one counts too
    FILTERS = auto()
    RULE = auto()
    SHARE = auto()
    SWITCH = auto()
    TABLE = auto()

    @property
    def repeats(self) -> bool:
        return self in (OptionKind.COLUMNS, OptionKind.VALUES, OptionKind.FILTERS)


@dataclass(frozen=True)
class Declared:
    """`label` is that of the app's field. `metavar` and `help` are the command line's."""

    kind: OptionKind
    label: str
    metavar: str | None
    help: str


def _role(label: str, help: str, metavar: str = "COL") -> Declared:
    return Declared(OptionKind.ROLE, label, metavar, help)


@dataclass(frozen=True)
class Filter:
    column: str
    values: tuple[str, ...]
    keeps: bool = True

    @classmethod
    def parse(cls, text: str) -> "Filter":
        column, equals, values = text.partition("=")
        if not equals or not column.strip("! "):
            raise OptionError(
                f"Write a filter for {option('where')} as COLUMN=A,B or COLUMN!=A,B, not '{text}'.", "where"
            )
        # A backslash protects a comma within a value.
        parts = values.removeprefix("=").replace("\\,", "\0").split(",")
        wanted = tuple(part.replace("\0", ",").strip() for part in parts)
        return cls(column.removesuffix("!").strip(), wanted, not column.endswith("!"))

    def __str__(self) -> str:
        values = ",".join(map(commas_protected, self.values))
        return f"{self.column}{'=' if self.keeps else '!='}{values}"


def commas_protected(item: str) -> str:
    """In an option's list a comma separates, unless it follows a backslash."""
    return item.replace(",", "\\,")


@dataclass(frozen=True)
class Options:
    """Each field is an option: its name, its type once converted, its declaration and its default."""

    participant: Annotated[
        str | None,
        _role("Participant", f"Column of ids, two as COL,COL, or '{FILE_NAME}' if each file is one person."),
    ] = None
    stimulus: Annotated[str | None, _role("Stimulus", "Column of stimulus names.")] = None
    response: Annotated[str | None, _role("Answer", "Column of typed or chosen answers.")] = None
    auditory: Annotated[str | None, _role("Syllable in the sound", "Column of auditory syllables.")] = None
    visual: Annotated[str | None, _role("Syllable on the lips", "Column of visual syllables.")] = None
    modality: Annotated[
        str | None, _role("Modality", "Column that says audiovisual, auditory or visual.")
    ] = None
    fused: Annotated[
        str | None, _role("Fused (already scored)", "Column of fusion counts, proportions, or 0 and 1.")
    ] = None
    trials: Annotated[
        str | None, _role("Number of trials", "Column with the number of trials, or that number.", "COL|N")
    ] = None
    condition: Annotated[
        tuple[str, ...],
        Declared(OptionKind.COLUMNS, "Condition", "COL", "Column that varies within people. Repeatable."),
    ] = ()
    variables: Annotated[
        tuple[str, ...],
        Declared(
            OptionKind.COLUMNS, "Columns to keep as variables", "COL,COL", "Columns to keep as variables."
        ),
    ] = ()
    where: Annotated[
        tuple[Filter, ...],
        Declared(
            OptionKind.FILTERS,
            "Filter rows by",
            "COL=A,B",
            "Keep only these rows; != drops them. Repeatable.",
        ),
    ] = ()
    rule: Annotated[str, Declared(OptionKind.RULE, "What counts as fused", None, "What counts as fused.")] = (
        "fusion"
    )
    fusion: Annotated[
        tuple[str, ...],
        Declared(
            OptionKind.VALUES,
            "The answers that are fusions",
            "VALUE",
            "The coded answer that is a fusion. Repeatable.",
        ),
    ] = ()
    missing: Annotated[
        tuple[str, ...],
        Declared(
            OptionKind.VALUES,
            "Missing values",
            "VALUE",
            'A code for a missing answer, count or variable; "" for only empty cells. Repeatable.',
        ),
    ] = ()
    min_accuracy: Annotated[
        float,
        Declared(
            OptionKind.SHARE,
            "Least accuracy on congruent trials (%)",
            "SHARE",
            "Exclude people below this congruent accuracy.",
        ),
    ] = MIN_ACCURACY
    all_pairs: Annotated[
        bool,
        Declared(
            OptionKind.SWITCH,
            "Pairs of syllables to fit",
            None,
            "Fit every incongruent pair, and not only McGurk pairs.",
        ),
    ] = False
    ignore_mishearing: Annotated[
        bool,
        Declared(
            OptionKind.SWITCH,
            "Mishearing",
            None,
            "Do not correct the hierarchical model for answers to the sound alone.",
        ),
    ] = False
    participants: Annotated[
        Any, Declared(OptionKind.TABLE, "Participants", "FILE", "Table of participant variables.")
    ] = None
    stimuli: Annotated[
        Any,
        Declared(
            OptionKind.TABLE,
            "Stimuli",
            "FILE",
            "Table of syllables and stimulus variables, or of a survey's columns.",
        ),
    ] = None
    answers: Annotated[
        Any, Declared(OptionKind.TABLE, "Review the answers", "FILE", "Table of answers and their meanings.")
    ] = None
    sheet: Annotated[str | None, Declared(OptionKind.TEXT, "Sheet", "NAME", "Sheet of a workbook.")] = None
    encoding: Annotated[
        str | None,
        Declared(
            OptionKind.TEXT,
            "Text encoding",
            "NAME",
            "Text encoding, such as cp1251, if it is not recognised.",
        ),
    ] = None

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """From `read`'s keywords, in any of the forms that it accepts."""
        if unknown := given.keys() - DECLARED.keys():
            raise TypeError(f"'{min(unknown)}' is not an option of read.")
        chosen = {name: value for name, value in given.items() if value is not None}
        return cls(**{name: _CONVERT[DECLARED[name].kind](value) for name, value in chosen.items()})

    def __post_init__(self) -> None:
        require_choice("rule", self.rule, RULES)
        if self.fusion and counts_more_than_fusions(self.rule):
            raise OptionError(
                f"{option('fusion')} and {option('rule', self.rule)} both say what counts as fused. Give one "
                "of them.",
                "fusion",
            )
        if "" in self.fusion:
            raise OptionError(
                f"{option('fusion')} needs the answer that is a fusion, and an empty one is none.", "fusion"
            )
        if self.fused and (self.response or self.fusion):
            raise OptionError(
                f"{option('fused')} names a column that is already scored, so it goes with neither "
                f"{option('response')} nor {option('fusion')}.",
                "fused",
            )

    def changed(self, *, folders: bool = False) -> dict[str, Any]:
        """What differs from the defaults, as JSON values. Files keep their `folders` only on request."""
        found: dict[str, Any] = {}
        for name, default in DEFAULTS.items():
            value = getattr(self, name)
            if name not in SIDE_TABLES:
                if value != default:
                    found[name] = list(map(str, value)) if isinstance(value, tuple) else value
            elif is_path(value):
                found[name] = os.fspath(value) if folders else Path(value).name
            elif name == "answers" and isinstance(value, Mapping):
                found[name] = {str(answer): str(meaning) for answer, meaning in value.items()}
            elif value is not None:
                found[name] = f"{name}.csv"  # stands for a table that was never a file
        return found


DECLARED: dict[str, Declared] = {field.name: get_args(field.type)[1] for field in fields(Options)}
DEFAULTS: dict[str, Any] = {field.name: field.default for field in fields(Options)}
ROLES = tuple(name for name, declared in DECLARED.items() if declared.kind is OptionKind.ROLE)
SIDE_TABLES = tuple(name for name, declared in DECLARED.items() if declared.kind is OptionKind.TABLE)


def command_words(options: Mapping[str, Any]) -> list[str]:
    """The command line's words for `read`'s keyword options, or for a Dataset's `reading_options`."""
    words = []
    for name, value in Options.of(**options).changed(folders=True).items():
        flag = as_flag(name, None)
        if isinstance(value, dict):
            flag = as_flag("answer", None)
            value = [f"{answer}={meaning}" for answer, meaning in value.items()]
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
        raise OptionError(
            f"{option('min_accuracy')} is a share from 0 to 100%, such as 90%, not '{value}'.", "min_accuracy"
        )
    return number / 100 if number > 1 or text.endswith("%") else number


_CONVERT: dict[OptionKind, Callable[[Any], Any]] = {
    OptionKind.ROLE: lambda name: ",".join(map(str, name)) if isinstance(name, list | tuple) else str(name),
    OptionKind.TEXT: str,
    OptionKind.COLUMNS: lambda names: tuple(filter(None, _texts(names))),
    OptionKind.VALUES: _texts,
    OptionKind.FILTERS: _filters,
    OptionKind.RULE: str,
    OptionKind.SHARE: _share,
    OptionKind.SWITCH: bool,
    OptionKind.TABLE: lambda table: table,
}

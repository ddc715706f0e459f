"""The labels and units of the fields, in which the page's messages speak of the library's options.

www/app.js makes a link of each label that stands in curly quotation marks.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mcgurk.reading.options import DECLARED, FILE_NAME, ROLES, Filter
from mcgurk.scoring.rules import RULES
from mcgurk.support.errors import McGurkError, OptionError, OutOfLimitsError, listing
from mcgurk.support.remedies import as_flag, options_spelled
from mcgurk.support.wording import capitalised

EMPTY = ""  # stands for a number that was not typed, since None would ask the library for its default
_PERCENT_DECIMALS = 8  # enough to undo the division by 100


@dataclass(frozen=True)
class FieldNames:
    """One view's spelling of options. `labels` is by option, and a menu's `choices` by option and value.

    The fields named in `percentages` show in percent what the library takes as a share.
    """

    labels: Mapping[str, str]
    choices: Mapping[str, Mapping[object, str]] = field(default_factory=dict)
    percentages: Collection[str] = ()

    def __call__(self, name: str, value: object) -> str:
        if name not in self.labels:
            return f"the command line's {as_flag(name, value)}"
        if value is None:
            return f"“{self.labels[name]}”"
        if name == "where":
            return f"“{self.labels[name]}” {_in_words(Filter.parse(str(value)))}"
        chosen = self.choices.get(name, {}).get(value, self._as_typed(name, value))
        return f"“{self.labels[name]}” set to ‘{chosen}’"

    def in_library_units(self, typed: Mapping[str, Any]) -> dict[str, Any]:
        """Options as the fields hold them, with each percentage made a share."""
        options = dict(typed)
        for name in self.percentages:
            if isinstance(number := typed.get(name), int | float):
                if 0 < number < 1:
                    raise OptionError(
                        f"“{self.labels[name]}” is a percentage, and {number:g} looks like a share. For "
                        f"{100 * number:g}%, type {100 * number:g}.",
                        name,
                    )
                options[name] = number / 100
        return options

    def reworded(self, error: McGurkError) -> str:
        """A number that was refused, and its limits, are given as they are typed."""
        if not isinstance(error, OutOfLimitsError) or (name := error.option or "") not in self.labels:
            return str(error)
        low, high = (self._as_typed(name, end) for end in (error.limits.low, error.limits.high))
        limits = error.limits._replace(low=low, high=high)
        if error.value == EMPTY:
            return f"“{self.labels[name]}” has no number. Type {limits}."
        return f"“{self.labels[name]}” must be {limits}, not {self._as_typed(name, error.value)}."

    def _as_typed(self, name: str, value: Any) -> Any:
        if name not in self.percentages or not isinstance(value, int | float):
            return value
        percentage = round(100.0 * value, _PERCENT_DECIMALS)
        return int(percentage) if percentage.is_integer() else percentage


def _in_words(rows: Filter) -> str:
    return f"set to ‘{rows.column}’, {'keeping only' if rows.keeps else 'dropping'} {listing(rows.values)}"


NO_COLUMN = "No such column"
EACH_FILE = "Each file's name"
ALL_PAIRS = "Every incongruent pair"
UNCORRECTED = "Do not correct for it"
NA_IS_SYLLABLE = "NA is a syllable"
NA_IS_MISSING = "NA is no answer"
RULE_NAMES = {rule: f"{capitalised(what)} ({rule})" for rule, (what, _) in RULES.items()} | {
    "fusion": "An answer that starts with d, t or th (fusion)"
}
ANALYSE = FieldNames(
    {name: declared.label for name, declared in DECLARED.items()}
    | {
        "calibration": "Calibration",
        "by": "Compare groups by",
        "reference": "Reference levels",
        "labels": "Names for figures and the manuscript",
        "covariates": "Predictors",
    },
    {
        **{role: {"": NO_COLUMN} for role in ROLES},
        "participant": {"": NO_COLUMN, FILE_NAME: EACH_FILE},
        "rule": dict(RULE_NAMES.items()),
        "missing": {"": NA_IS_SYLLABLE, "NA": NA_IS_MISSING},
        "all_pairs": {True: ALL_PAIRS},
        "ignore_mishearing": {True: UNCORRECTED},
    },
    percentages=["min_accuracy"],
)


class _FlagsWithLabels:
    """Spells options as flags, and remembers what the page calls each."""

    def __init__(self, fields: FieldNames) -> None:
        self._fields = fields
        # A message may come from another process, which remembers in its own copy.
        self._label_of = {as_flag(name, None): fields(name, None) for name in fields.labels}

    def __call__(self, name: str, value: object) -> str:
        flag = as_flag(name, value)
        self._label_of[flag] = self._fields(name, value)
        return flag

    def relabelled(self, message: str) -> str:
        flags = "|".join(map(re.escape, sorted(self._label_of, key=len, reverse=True)))
        return re.sub(rf"(?<![\w'-])({flags})(?![\w-])", lambda flag: self._label_of[flag[0]], message)


@contextmanager
def speaking_of(fields: FieldNames) -> Iterator[None]:
    """For work whose notes and errors are all for the page."""
    try:
        with options_spelled(fields):
            yield
    except OutOfLimitsError as error:
        raise OptionError(fields.reworded(error), error.option) from error


@contextmanager
def making_files(fields: FieldNames) -> Iterator[Callable[[str], str]]:
    """For work whose files must equal the command line's, and so speak of flags.

    Its errors are for the page, and get labels and units. A message passed to the function yielded gets labels.
    """
    spelling = _FlagsWithLabels(fields)
    try:
        with options_spelled(spelling):
            yield spelling.relabelled
    except McGurkError as error:
        raise McGurkError(spelling.relabelled(fields.reworded(error)), error.option) from error

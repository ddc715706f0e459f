"""The labels of the fields, by which the page's messages name the library's options.

www/app.js makes a link of each label that stands in curly quotation marks.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from mcgurk.reading.options import DECLARED, FILE_NAME, ROLES
from mcgurk.scoring.rules import RULES
from mcgurk.support.errors import McGurkError
from mcgurk.support.remedies import as_flag, options_spelled
from mcgurk.support.wording import capitalised


@dataclass(frozen=True)
class FieldNames:
    """One view's spelling of options. `labels` is by option, and a menu's `choices` by option and value."""

    labels: Mapping[str, str]
    choices: Mapping[str, Mapping[object, str]] = field(default_factory=dict)

    def __call__(self, name: str, value: object) -> str:
        if name not in self.labels:
            return f"the command line's {as_flag(name, value)}"
        if value is None:
            return f"“{self.labels[name]}”"
        return f"“{self.labels[name]}” set to ‘{self.choices.get(name, {}).get(value, value)}’"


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
        "reference": "Reference group",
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
)

PARAMETER_NAMES = {"fusion": "Mean fusion", "threshold": "Threshold", "noise": "Sensory noise"}
TEST_NAMES = {"hierarchical": "Hierarchical model, beside raw rates", "raw-rate": "Raw rates only (quick)"}
_EFFECT_LABELS = {
    "fusion": "Difference, in percentage points",
    "threshold": "Difference in threshold",
    "noise": "Ratio of the groups' noise",
}


def plan_fields(parameter: str) -> FieldNames:
    """The size of the effect is labelled in the units of the parameter."""
    labels = {
        "parameter": "The groups differ in",
        "effect": _EFFECT_LABELS[parameter],
        "people": "People in both groups together",
        "power": "Power wanted (%)",
        "stimuli": "Stimuli",
        "trials": "Trials of each",
        "source": "People and stimuli",
        "test": "Test",
        "level": "Significance level",
        "studies": "Precision",
    }
    return FieldNames(labels, {"parameter": dict(PARAMETER_NAMES.items()), "test": dict(TEST_NAMES.items())})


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
def making_files(fields: FieldNames) -> Iterator[Callable[[str], str]]:
    """For work whose files must equal the command line's, and so speak of flags.

    Its errors are for the page, and get labels. So does any message that is passed to the function yielded.
    """
    spelling = _FlagsWithLabels(fields)
    try:
        with options_spelled(spelling):
            yield spelling.relabelled
    except McGurkError as error:
        raise McGurkError(spelling.relabelled(str(error)), error.option) from error

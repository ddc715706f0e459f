"""The user's own names for variables, levels and stimuli, in figures and the manuscript."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import folded, quantities
from mcgurk.data.one_sense import SENSE_VARIABLES
from mcgurk.data.variables import MAX_CATEGORIES, as_categories, as_variable
from mcgurk.support.errors import OptionError, listing
from mcgurk.support.remedies import option

_KEYWORD = "labels"
# The stimuli are treated as the levels of a variable that no column can be. Before a colon it is spelled out.
_STIMULI = ""
_STIMULUS_PREFIX = "stimulus"
_MOST_VARIABLES_LISTED = 12

Levels = Mapping[str, Sequence[str]]


class _Nameable(NamedTuple):
    """A variable itself, when `level` is None, or one of its levels."""

    variable: str
    level: str | None = None

    @property
    def key(self) -> str:
        """The key that means this and nothing else."""
        return self.variable if self.level is None else f"{self.variable or _STIMULUS_PREFIX}:{self.level}"


@dataclass(frozen=True)
class Labels:
    """What to call variables, levels and stimuli. `Labels()` leaves each its name; `Labels.of` makes others.

    Attributes
    ----------
    variables, stimuli : mapping
        From the data's own spelling to the label.
    levels : mapping
        The same for every level of each variable that has a labelled one.
    """

    variables: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    stimuli: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, labels: "GivenLabels") -> "Labels":
        """Checks that each key is one thing in the data: a variable, a level, 'variable:level' or a stimulus."""
        if labels is None or isinstance(labels, Labels):
            return labels or cls()
        in_use, others = _levels_in(data)
        chosen = []
        for key, label in _entries(labels):
            named = _named_by(key, in_use, others)
            if named is None:
                raise _unknown(key, in_use, others)
            chosen.append((named, label))
        return _gathered(chosen, {**others, **in_use})

    @classmethod
    def among(
        cls, labels: "GivenLabels", levels: Levels | None = None, stimuli: Iterable[str] = ()
    ) -> "Labels":
        """For one figure's variables and stimuli. Other keys are passed over, so that one mapping serves all."""
        if labels is None or isinstance(labels, Labels):
            return labels or cls()
        shown = {name: list(dict.fromkeys(each)) for name, each in (levels or {}).items()}
        shown[_STIMULI] = list(dict.fromkeys(stimuli))
        chosen = [(named, label) for key, label in _entries(labels) if (named := _named_by(key, shown, {}))]
        return _gathered(chosen, shown)

    def variable(self, name: str) -> str:
        return self.variables.get(name, name)

    def level(self, variable: str, level: object) -> str:
        name = f"{level:.15g}" if isinstance(level, float) else str(level)
        labels = self.levels.get(variable, {})
        if name in labels:
            return labels[name]
        # A level goes by its commonest spelling, which can be another in a part of the data.
        return next((labels[each] for each in labels if each.casefold() == name.casefold()), name)

    def stimulus(self, name: str) -> str:
        return self.stimuli.get(name, name)


GivenLabels = Labels | Mapping[Any, str] | None


def _entries(labels: Mapping[Any, str]) -> list[tuple[str, str]]:
    if not isinstance(labels, Mapping):
        raise OptionError(
            f"{option(_KEYWORD)} must pair each name in the data with its label, as in {{'CI': 'Implant users'}}.",
            _KEYWORD,
        )
    for key, label in labels.items():
        if not isinstance(label, str) or not label.strip():
            raise OptionError(
                f"The label for '{key}' has no text. Give it some, or leave it out of {option(_KEYWORD)}.",
                _KEYWORD,
            )
    return [(str(key).strip(), " ".join(label.split())) for key, label in labels.items()]


def _levels_in(data: Dataset) -> tuple[Levels, Levels]:
    """The levels of the conditions, named categories and stimuli; then of whatever else could be a variable."""
    in_use: dict[str, Sequence[str]] = {**data.levels}
    others: dict[str, Sequence[str]] = {}
    for table, is_named in [
        (data.participant_variables, True),
        (data.stimulus_variables, True),
        (data.unnamed_participant_columns, False),
        (data.unnamed_stimulus_columns, False),
    ]:
        for name, column in table.items():
            levels = list(as_categories(column).cat.categories) if column.nunique() <= MAX_CATEGORIES else []
            # A column that repeats the stimuli's ids would make each of them ambiguous.
            is_plain = as_variable(column).dtype == "category" and not set(levels) <= set(data.stimulus_ids)
            if name not in in_use:
                (in_use if is_named and is_plain else others).setdefault(str(name), levels)
    if len(data.controls):
        others = {name: () for name in SENSE_VARIABLES if name in data.sense_variables} | others
    return in_use | {_STIMULI: data.stimulus_ids}, others


def _named_by(key: str, in_use: Levels, others: Levels) -> _Nameable | None:
    """The closest spelling wins. Then a variable does, since a level can also be written after its variable."""
    everything = {**others, **in_use}
    variables = [_Nameable(name) for name in everything if name != _STIMULI]
    for alike in (str.__eq__, _same_letters, _same_number):
        for found in (
            [each for each in variables if alike(key, each.variable)],
            _levels_called(key, in_use, alike),
            _levels_called(key, others, alike),
        ):
            if len(found) > 1:
                raise OptionError(
                    f"In {option(_KEYWORD)}, '{key}' could mean more than one thing. Write one of "
                    f"{listing(each.key for each in found)}.",
                    _KEYWORD,
                )
            if found:
                return found[0]
    return None


def _levels_called(key: str, levels: Levels, alike: Callable[[str, str], bool]) -> list[_Nameable]:
    # A variable's name and a level may have colons of their own.
    halves = [(key[:place], key[place + 1 :].strip()) for place, letter in enumerate(key) if letter == ":"]
    found = []
    for variable, names in levels.items():
        wanted = [key, *(end for start, end in halves if _same_letters(start, variable or _STIMULUS_PREFIX))]
        found += [_Nameable(variable, name) for name in names if any(alike(each, name) for each in wanted)]
    return found


def _same_letters(key: str, name: str) -> bool:
    return folded(key) == folded(name)


def _same_number(key: str, name: str) -> bool:
    """As '-100.0' is to '−100 ms'."""
    if not key[-1:].isdigit():
        return False
    wanted, found = quantities([key]), quantities([name])
    return wanted is not None and found is not None and wanted[0] == found[0]


def _unknown(key: str, in_use: Levels, others: Levels) -> OptionError:
    used = [f"'{name}', with the levels {listing(each)}" for name, each in in_use.items() if name != _STIMULI]
    choices = [*used[:_MOST_VARIABLES_LISTED], f"the stimuli {listing(in_use[_STIMULI])}"]
    if others:
        choices.append(f"the columns {listing(others, _MOST_VARIABLES_LISTED)}")
    return OptionError(
        f"In {option(_KEYWORD)}, '{key}' is not a variable, a level or a stimulus of these data. They have "
        f"{'; '.join(choices)}.",
        _KEYWORD,
    )


def _gathered(chosen: Sequence[tuple[_Nameable, str]], known: Levels) -> Labels:
    labels: dict[_Nameable, str] = {}
    for named, label in chosen:
        if labels.setdefault(named, label) != label:
            raise OptionError(
                f"In {option(_KEYWORD)}, '{named.key}' has two labels: {listing([labels[named], label])}. Keep one.",
                _KEYWORD,
            )
    levels = {}
    for variable in dict.fromkeys(named.variable for named in labels if named.level is not None):
        levels[variable] = {name: labels.get(_Nameable(variable, name), name) for name in known[variable]}
        _require_distinct(variable, levels[variable])
    stimuli = levels.pop(_STIMULI, {})
    variables = {named.variable: label for named, label in labels.items() if named.level is None}
    return Labels(variables, levels, stimuli)


def _require_distinct(variable: str, labels: Mapping[str, str]) -> None:
    owners: dict[str, str] = {}
    for name, label in labels.items():
        if owners.setdefault(label, name) != name:
            kind = "stimuli" if variable == _STIMULI else f"levels of '{variable}'"
            raise OptionError(
                f"With {option(_KEYWORD)}, the {kind} '{owners[label]}' and '{name}' would both be called "
                f"'{label}'. Give each of {listing(labels)} a label of its own.",
                _KEYWORD,
            )

"""Notes: what a result tells its reader beside the numbers.

Each kind of note is one function that words it, marked with `@note`. Code that acts on a note goes by its `code`,
`severity` or `fields`, and never by its text or its place in a list.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from functools import wraps
from types import MappingProxyType
from typing import Any, ParamSpec, Self

Fields = ParamSpec("Fields")


class Severity(IntEnum):
    """How much a note matters. They compare in this order.

    Attributes
    ----------
    INFO
        Says what was done, or concerns single values.
    CAUTION
        Limits what a result can be taken to show.
    WARNING
        A result may be wrong.
    """

    INFO = 1
    CAUTION = 2
    WARNING = 3


INFO, CAUTION, WARNING = Severity


class Note(str):
    """A sentence or two for the reader, which a program can also act on. It is a string.

    Parameters
    ----------
    text : str
        The wording, which may change from release to release.
    code : str
        The kind of note, such as ``"not_converged"``.
    severity : Severity
        How much it matters.
    fields : mapping
        The names and numbers that the text speaks of.

    Examples
    --------
    >>> notes = mcgurk.fit(mcgurk.example_data()).notes
    >>> serious = [note for note in notes if note.severity >= mcgurk.Severity.CAUTION]
    """

    code: str
    severity: Severity
    fields: Mapping[str, Any]

    def __new__(cls, text: str, code: str, severity: Severity, fields: Mapping[str, Any]) -> Self:
        self = super().__new__(cls, text)
        self.code = code
        self.severity = severity
        self.fields = MappingProxyType(dict(fields))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Note, (str(self), self.code, self.severity, dict(self.fields))


def note(severity: Severity) -> Callable[[Callable[Fields, str]], Callable[Fields, Note]]:
    """Makes a function that words a note return a `Note`: its name is the code, and its arguments the fields."""

    def decorate(word: Callable[Fields, str]) -> Callable[Fields, Note]:
        signature = inspect.signature(word)
        code = word.__name__.lstrip("_")

        @wraps(word)
        def make(*args: Fields.args, **kwargs: Fields.kwargs) -> Note:
            return Note(word(*args, **kwargs), code, severity, signature.bind(*args, **kwargs).arguments)

        return make

    return decorate


def as_routine(told: Note) -> Note:
    """The same note as mere information, for a case in which it limits nothing."""
    return Note(told, told.code, INFO, told.fields)


def at_least(severity: Severity, notes: Iterable[Note]) -> list[Note]:
    return [each for each in notes if each.severity >= severity]


def below(severity: Severity, notes: Iterable[Note]) -> list[Note]:
    return [each for each in notes if each.severity < severity]

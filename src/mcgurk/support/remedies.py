"""How a message names an option: as the keyword, flag or field that this user can change.

The library spells options as keywords. The command line and the app each set their own spelling around their work,
much as a program sets its locale, so a message is worded once for all three.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mcgurk.support.shell import typed_line

# Takes an option's keyword, and a value for it or None. It must pickle, since worker processes use it too.
Spelling = Callable[[str, object], str]


def as_keyword(name: str, value: object) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


def as_flag(name: str, value: object) -> str:
    flag = "--" + name.replace("_", "-")
    if value is None or value is True:
        return flag
    return typed_line([flag, str(value)])


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_keyword)


def option(name: str, value: object = None) -> str:
    """The option with this keyword, and the `value` to give it if there is one, for use in a message."""
    return _spelling.get()(name, value)


def current_spelling() -> Spelling:
    return _spelling.get()


@contextmanager
def options_spelled(spelling: Spelling) -> Iterator[None]:
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)

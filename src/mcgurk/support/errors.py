"""The errors that the package raises on purpose. A message gives the finding, its place and the remedy."""

from collections.abc import Iterable
from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

from mcgurk.support.remedies import option


class McGurkError(Exception):
    """The base of the errors that mcgurk raises on purpose.

    Parameters
    ----------
    message : str
        The finding, its place and the remedy.
    option : str, optional
        The keyword of the argument that would settle the matter. It is kept as the attribute `option`.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class DataError(McGurkError):
    """A file or table is malformed, ambiguous or past a limit.

    Parameters
    ----------
    message, option
        As for `McGurkError`.
    """


class OptionError(McGurkError):
    """An argument has a value that cannot be used.

    Parameters
    ----------
    message, option
        As for `McGurkError`.
    """


class NotEstimableError(McGurkError):
    """The data are valid, but cannot answer the question.

    Parameters
    ----------
    message, option
        As for `McGurkError`.
    """


class OutputError(McGurkError):
    """Results cannot be written, or writing them would destroy something.

    Parameters
    ----------
    message, option
        As for `McGurkError`.
    """


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quoted names for a message, cut short when there are many."""
    names = [f"'{name if len(name) <= 80 else name[:77] + '...'}'" for name in map(str, items)]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def require_choice(name: str, value: object, choices: Iterable[str]) -> None:
    allowed = list(choices)
    if value not in allowed:
        raise OptionError(f"Unknown {name} '{value}'. Choose from {listing(allowed)}.", name)


class Limits(NamedTuple):
    """The numbers that an option takes. With `ends`, the limits themselves are among them."""

    low: float
    high: float
    ends: bool = False
    whole: bool = False

    def __str__(self) -> str:
        if self.whole:
            return f"a whole number from {self.low:,} to {self.high:,}"
        if self.ends:
            return f"a number from {self.low:g} to {self.high:.3g}"
        return f"a number above {self.low:g}" + (f" and below {self.high:g}" if isfinite(self.high) else "")

    def require(self, name: str, value: Any) -> None:
        is_number = isinstance(value, Integral if self.whole else Real) and not isinstance(value, bool)
        if is_number and (self.low < value < self.high or (self.ends and value in (self.low, self.high))):
            return
        error = OutOfLimitsError(f"{option(name)} must be {self}, not {value!r}.", name)
        error.limits = self
        error.value = value
        raise error


class OutOfLimitsError(OptionError):
    """Keeps the numbers, so that the app can give them in the unit of its field."""

    limits: Limits
    value: Any


def require_count(name: str, value: object, least: int, most: int) -> None:
    Limits(least, most, ends=True, whole=True).require(name, value)


def require_between(name: str, value: object, low: float, high: float, *, ends: bool = False) -> None:
    Limits(low, high, ends).require(name, value)


def require_seed(seed: object) -> None:
    require_count("seed", seed, 0, 2**63 - 1)

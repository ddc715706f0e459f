"""The errors that the package raises on purpose. A message gives the finding, its place and the remedy."""

from collections.abc import Iterable
from numbers import Integral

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


def require_count(name: str, value: object, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise OptionError(
            f"{option(name)} must be a whole number from {least:,} to {most:,}, not {value!r}.", name
        )


def require_seed(seed: object) -> None:
    require_count("seed", seed, 0, 2**63 - 1)

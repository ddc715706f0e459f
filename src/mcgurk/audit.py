"""The account of how files became counts."""

from dataclasses import dataclass

from mcgurk.results import Result


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Result):
    notes: tuple[str, ...] = ()

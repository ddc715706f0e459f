"""What experiment platforms add to a plain table: rows of labels, and rows that are not trials.

A platform whose exports differ only in their columns' names, as PsychoPy's do, needs no file here.
"""

from mcgurk.reading.platforms import gorilla, qualtrics, sosci
from mcgurk.reading.table import TextTable
from mcgurk.support.arrays import Mask


def survey_header(names: list[str], below: list[list[str]]) -> tuple[list[str], int]:
    """The columns' names, and how many of the two rows below them are labels and not people."""
    if not below:
        return names, 0
    label_rows = qualtrics.label_rows(names, below) or sosci.label_rows(names, below)
    return qualtrics.column_names(names, below), label_rows


def bookkeeping(table: TextTable) -> Mask:
    """The rows that the platform wrote for its own ends."""
    return gorilla.other_events(table) | qualtrics.tests_and_spam(table)

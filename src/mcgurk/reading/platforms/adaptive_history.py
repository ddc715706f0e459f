"""`AdaptiveTest.history`: a row for each trial, with the answer beside the score that the test gave it."""

from mcgurk.reading.columns.numbers import numbers
from mcgurk.reading.files.header import UNNAMED
from mcgurk.reading.table import TextTable

_COLUMNS = ["participant", "stimulus", "response", "fused"]


def is_adaptive_history(table: TextTable) -> bool:
    """pandas may have added its index."""
    if [name for name in table.names if not UNNAMED.fullmatch(name)] != _COLUMNS:
        return False
    scores = numbers(table["fused"].present())
    return bool(((scores >= 0) & (scores <= 1)).all())

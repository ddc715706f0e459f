"""SoSci Survey: an optional row of labels below the header."""

import re

from mcgurk.reading.table import name_key


def label_rows(names: list[str], below: list[list[str]]) -> int:
    """In a row of data, CASE is a number."""
    first_row = {name_key(name): cell for name, cell in zip(names, below[0], strict=True)}
    is_sosci = {"case", "questnnr"} <= first_row.keys()
    return 1 if is_sosci and not re.match("[0-9]", first_row["case"]) else 0

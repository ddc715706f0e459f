"""Gorilla: a row for every screen and event, of which only the responses are trials."""

import numpy as np

from mcgurk.reading.table import TextTable, name_key
from mcgurk.support.arrays import Mask

# The column that says what kind of event a row is, in Task Builder 1 and in Task Builder 2.
_KIND_COLUMNS = {"zonetype", "responsetype"}


def other_events(table: TextTable) -> Mask:
    names = {name_key(name): name for name in table.names}
    rows = np.zeros(len(table), bool)
    if "eventindex" in names:
        for key in names.keys() & _KIND_COLUMNS:
            rows |= table[names[key]].test(lambda kind: not kind.lower().startswith("response"))
    return rows

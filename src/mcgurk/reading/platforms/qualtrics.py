"""Qualtrics: up to three rows of header, and responses that are previews, tests or spam."""

import re

import numpy as np

from mcgurk.reading.table import TextTable, name_key
from mcgurk.support.arrays import Mask

_OWN_COLUMNS = {"startdate", "enddate", "responseid", "recordeddate", "ipaddress", "durationinseconds"}
_IMPORT_ID = ('{"ImportId"', "{'ImportId'")
# The code in Status is a sum, in which a preview is 1, a test 2 and spam 8. Its label has the same words.
_NOT_PARTICIPANT_BITS = 1 | 2 | 8
_NOT_PARTICIPANT_WORDS = {"preview", "test", "spam"}


def column_names(names: list[str], below: list[list[str]]) -> list[str]:
    """The legacy format calls its own columns V1, V2 and so on, and names them in the second row."""
    if not _is_legacy(names, below):
        return names
    labels = dict(zip(names, below[0], strict=True))
    return [labels[name] if re.fullmatch("V[0-9]+", name) else name for name in names]


def label_rows(names: list[str], below: list[list[str]]) -> int:
    """How many rows below the header hold the questions' texts and import ids."""
    has_import_ids = [any(cell.startswith(_IMPORT_ID) for cell in row) for row in below]
    if _is_legacy(names, below):
        return 2 if any(has_import_ids) else 1
    if any(has_import_ids):
        return has_import_ids.index(True) + 1
    labels = {name_key(name): name_key(label) for name, label in zip(names, below[0], strict=True)}
    return 1 if any(labels.get(key) == key for key in _OWN_COLUMNS) else 0


def status_columns(table: TextTable) -> list[str]:
    names = {name_key(name): name for name in table.names}
    return [names[key] for key in ("status", "distributionchannel") if key in names and "responseid" in names]


def tests_and_spam(table: TextTable) -> Mask:
    rows = np.zeros(len(table), bool)
    for name in status_columns(table):
        rows |= table[name].test(_is_no_participant)
    return rows


def _is_no_participant(status: str) -> bool:
    if re.fullmatch("[0-9]{1,3}", status):
        return bool(int(status) & _NOT_PARTICIPANT_BITS)
    return not _NOT_PARTICIPANT_WORDS.isdisjoint(status.lower().split())


def _is_legacy(names: list[str], below: list[list[str]]) -> bool:
    return dict(zip(names, below[0], strict=True)).get("V1") == "ResponseID"

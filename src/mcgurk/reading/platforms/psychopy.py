"""PsychoPy: a column for each keyboard and mouse, and lists of all the keys that were pressed."""

import re

from mcgurk.reading.platforms.keyboard import ENDING_KEYS, typed
from mcgurk.reading.table import Column, TextTable, name_key

_OWN_COLUMN = re.compile("psychopyversion|.*thisn")
_DEVICE = re.compile(r".+([. _](keys|clicked.name)|\.(text|response))", re.IGNORECASE)
_LISTED_KEY = re.compile(r"""['"]([^'"]+)['"]""")


def devices(table: TextTable) -> list[str]:
    """The columns that hold what was pressed, clicked or typed."""
    if not any(_OWN_COLUMN.fullmatch(name_key(name)) for name in table.names):
        return []
    return list(filter(_DEVICE.fullmatch, table.names))


def typed_answers(table: TextTable) -> dict[str, Column]:
    """Lists of keys are typing if one ends in Return, or if most have several letters. Else they are choices."""
    columns = {}
    for name in (name for name in table.names if name.lower().endswith("keys") and _DEVICE.fullmatch(name)):
        column = table[name]
        lists = {cell: _LISTED_KEY.findall(cell) for cell in column.present() if cell.startswith("[")}
        several = {cell: keys for cell, keys in lists.items() if len(set(keys)) > 1}
        spelled = {cell for cell, keys in several.items() if typed(keys).isalpha()}
        ended = any(keys[-1] in ENDING_KEYS and typed(keys) for keys in several.values())
        if ended or 2 * column.test(spelled.__contains__).sum() > column.test(lists.__contains__).sum():
            texts = [typed(lists[cell]) if cell in lists else cell for cell in column.values]
            columns[name] = Column.of(texts)[column.codes]
    return columns

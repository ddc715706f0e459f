"""Columns that say who someone is: ids of several columns, and people's names, which must not become ids."""

import re
from dataclasses import replace
from itertools import chain
from string import digits

from mcgurk.reading.columns.names import PERSONAL, candidates, is_summary, usual_ranks
from mcgurk.reading.options import FILE_NAME, Options
from mcgurk.reading.table import VALUES_TO_JUDGE, Column, TextTable, join, name_key, without_suffix
from mcgurk.scoring.syllables import pair_in_name
from mcgurk.support.errors import DataError
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.remedies import option

_EMAIL = r"\S{1,64}@\S+\.\w+"
_IPV4 = r"([0-9]{1,3}\.){3}[0-9]{1,3}"
_IPV6 = r"([0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}"
_ADDRESS = re.compile(f"{_EMAIL}|{_IPV4}|{_IPV6}")
_SHORTEST_NAME = 3  # fewer letters are initials


def with_joined_ids(table: TextTable, options: Options) -> TextTable:
    """With a column of ids such as "asd-1", if the participant is given as several columns that the table has."""
    name = options.participant or ""
    parts = [part.strip() for part in name.split(",")]
    if len(parts) == 1 or name in table.cells:
        return table
    whole = replace(table, rows=slice(None))
    columns = []
    for part in parts:
        if found := table.find(part):
            columns.append(whole[found])
        elif part == FILE_NAME:
            columns.append(whole.files.map(without_suffix))
        else:
            return table
    ids = join(lambda *cells: "-".join(cells) if all(cells) else "", *columns)
    origins = tuple(replace(origin, columns=(*origin.columns, name)) for origin in table.origins)
    return replace(table, cells={**table.cells, name: ids.texts()}, origins=origins)


def is_personal(table: TextTable, name: str) -> bool:
    """Whether a column holds people's names or addresses."""
    values = table[name].present()
    has_addresses = any(map(_ADDRESS.fullmatch, values))
    return bool(PERSONAL.fullmatch(name_key(name))) or has_addresses or are_names(values)


def are_names(values: list[str]) -> bool:
    """Codes have a number, are initials, or differ only in a letter or two ("Control A", "Control B")."""
    values = [value for value in values[:VALUES_TO_JUDGE] if not is_summary(value)]
    names = [_words(value) for value in values if _is_name(value)]
    varied = len({words[0] for words in names}) > len(names) / 2
    spelled_out = all(len(words[-1]) >= _SHORTEST_NAME for words in names)
    return bool(names) and len(names) >= len(values) / 2 and (varied or spelled_out)


def _words(value: str) -> list[str]:
    return re.findall(r"[^\s,._-]+", value)


def _is_name(value: str) -> bool:
    words = _words(value)
    if not words or not words[0][0].isalpha() or "participant" in usual_ranks(words[0].rstrip(digits)):
        return False
    letters = "".join(words)
    if any(map(str.isdigit, letters)):
        return " " in value and all(_is_capitalised(word.rstrip(digits)) for word in words)
    if letters.lower() == letters.upper():  # a script without capitals
        return len(letters) > 1
    if len(words) == 1:
        return _is_capitalised(letters) and not pair_in_name(value)
    is_plain = all(word.islower() or word.isupper() or word[:2].istitle() for word in words)
    return is_plain and (max(map(len, words)) > _SHORTEST_NAME or all(map(str.istitle, words)))


def _is_capitalised(word: str) -> bool:
    return len(word) >= _SHORTEST_NAME and word[0].isupper() and word[1:_SHORTEST_NAME].islower()


def column_of_names(table: TextTable, *others: str) -> str | None:
    """A column that would be the ids, by its header or as one of `others`, if it did not hold names."""
    usual = chain(*candidates("participant", table.names), others)
    return next((name for name in usual if are_names(table[name].present())), None)


def numbered(names: Column) -> Column:
    """1, 2, 3 in the order of the alphabet, so that the order of the rows changes nothing."""
    order = sorted({name.casefold() for name in names.present()})
    place = {name: str(number) for number, name in enumerate(order, start=1)}
    return names.map(lambda name: place.get(name.casefold(), ""))


def in_place_of_names(table: TextTable, name: str, options: Options, notes: list[Note]) -> Column:
    if options.participants is not None:  # which could not be matched to numbers
        raise DataError(
            f"{table.title}: '{name}' seems to hold people's names, which would be the ids in all results. If they "
            f"may be, use {option('participant', name)}.",
            "participant",
        )
    notes.append(_names_are_numbered(name))
    return numbered(table[name])


@note(INFO)
def _names_are_numbered(column: str) -> str:
    return (
        f"'{column}' seems to hold people's names, so they are numbered in alphabetical order. To use it as it is, "
        f"name it with {option('participant')}."
    )

"""The tables of participants, of stimuli and of answers."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from mcgurk.reading.columns.names import candidates
from mcgurk.reading.columns.numbers import numbers
from mcgurk.reading.files.formats import cell_text
from mcgurk.reading.files.header import UNNAMED
from mcgurk.reading.files.loading import load_one
from mcgurk.reading.options import Options
from mcgurk.reading.platforms import bids
from mcgurk.reading.table import Column, TextTable, combinations
from mcgurk.scoring.rules import CATEGORIES
from mcgurk.scoring.scorer import plain
from mcgurk.scoring.syllables import stem, stimulus_syllables
from mcgurk.support.arrays import Indices
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note

_NO_ROW = -1


def side_table(options: Options, keyword: str) -> TextTable | None:
    source = getattr(options, keyword)
    return None if source is None else load_one(source, options, keyword)


def joined(side: TextTable, ids: Column, role: str, data_name: str | None, notes: list[Note]) -> TextTable:
    """The side table's row for each of `ids`, without its id column. An id that it lacks has empty cells."""
    keyword = "participants" if role == "participant" else "stimuli"
    usual = [name for names in candidates(role, side.names) for name in names]
    shortened = stem if role == "stimulus" else bids.without_prefix
    likeliest = side.find(data_name or "") or next(iter(usual), side.names[0])
    key = _column_of_ids(side, likeliest, ids, shortened)
    side = side.take(side[key].test(bool))
    listed = side[key].in_one_case()
    others = [name for name in side.names if name != key and not UNNAMED.fullmatch(name)]
    distinct = combinations(listed.codes, *(side[name].codes for name in others))[1]
    row_of: dict[str, int] = {}
    for row in distinct:
        if row_of.setdefault(listed.at(row).casefold(), row) != row:
            side.refuse(
                row, f"'{listed.at(row)}' is listed twice, with different values. Keep one row.", keyword
            )

    ids = ids.compact()
    rows = _rows_of(ids.values, row_of, shortened)
    lacking = [name for name, row in zip(ids.values, rows, strict=True) if row == _NO_ROW and name]
    unused = [listed.at(row) for row in np.setdiff1d(distinct, rows)]
    if (rows == _NO_ROW).all():
        raise DataError(
            f"No {role} of the data is in {side.title}: its column '{key}' has {listing(unused, 4)}, and "
            f"the data have {listing(lacking, 4)}. Make the ids match, in a column called '{role}'.",
            keyword,
        )
    if lacking:
        notes.append(_ids_not_in_table(side.title, lacking))
    if unused:
        notes.append(_ids_not_in_data(side.title, role, unused))

    rows[rows == _NO_ROW] = len(side)  # an added, empty row
    cells = {
        name: np.append(np.asarray(side.cells[name][side.rows]), np.array([""], object)) for name in others
    }
    file, line, place = (np.append(each[side.rows], 0) for each in (side.file, side.line, side.place))
    return TextTable(cells, side.origins, file, line, place, rows[ids.codes])


def _column_of_ids(side: TextTable, likeliest: str, ids: Column, shortened: Callable[[str], str]) -> str:
    """If the likeliest column has none of the ids, the one that has most. Numbers may match by chance."""
    wanted = {shortened(name.casefold()) for name in ids.present()}

    def listed(name: str) -> set[str]:
        return {shortened(value.casefold()) for value in side[name].present()}

    if wanted & listed(likeliest) or not np.isnan(numbers(wanted)).all():
        return likeliest
    return max([likeliest, *side.names], key=lambda name: len(wanted & listed(name)))


def _rows_of(ids: list[str], row_of: dict[str, int], shortened: Callable[[str], str]) -> Indices:
    """Failing an exact match, "AbaVga" matches "movies/AbaVga.mp4", and "01" matches "sub-01", if only one does."""
    by_short: dict[str, int] = {}
    for name, row in row_of.items():
        by_short[shortened(name)] = _NO_ROW if shortened(name) in by_short else row
    names = map(str.casefold, ids)
    return np.array([row_of.get(name, by_short.get(shortened(name), _NO_ROW)) for name in names], np.intp)


@note(CAUTION)
def _ids_not_in_table(table: str, ids: Sequence[str]) -> str:
    return f"{table} has no row for {listing(ids)}, so their variables are empty. Check the ids."


@note(INFO)
def _ids_not_in_data(table: str, role: str, ids: Sequence[str]) -> str:
    return f"{table} lists {listing(ids)}, which match no {role} in the data. Check the ids."


def answer_meanings(options: Options) -> dict[str, str]:
    """From a mapping, or from a table of answers and then their meanings."""
    if isinstance(options.answers, Mapping):
        return {cell_text(answer): cell_text(meaning) for answer, meaning in options.answers.items()}
    table = side_table(options, "answers")
    if table is None:
        return {}
    answer = next(iter(candidates("response", table.names)[0]), table.names[0])
    others = [name for name in table.names if name != answer]
    if not others:
        raise DataError(f"{table.title} needs two columns, 'answer' and 'meaning'.", "answers")
    meaning = next(filter(None, map(table.find, ("meaning", "category", "syllable"))), others[0])
    pairs = [(table[answer].at(row), table[meaning].at(row)) for row in range(len(table))]
    found: dict[str, str] = {}
    if stimulus_syllables(meaning) or plain(meaning) in CATEGORIES:
        found[plain(answer)] = plain(meaning)  # there is no header
    for row, (typed, meant) in enumerate(pairs):
        if meant and found.setdefault(plain(typed), plain(meant)) != plain(meant):
            table.refuse(row, f"'{typed}' is given a second meaning. Keep one.", "answers")
    return found

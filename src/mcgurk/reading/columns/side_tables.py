"""The tables of participants, of stimuli and of answers."""

from collections.abc import Mapping

import numpy as np

from mcgurk.reading.columns.names import candidates
from mcgurk.reading.files.formats import cell_text
from mcgurk.reading.files.header import UNNAMED
from mcgurk.reading.files.loading import load_one
from mcgurk.reading.options import Options
from mcgurk.reading.platforms import bids
from mcgurk.reading.table import Column, TextTable, combinations
from mcgurk.scoring.rules import CATEGORIES
from mcgurk.scoring.scorer import plain
from mcgurk.scoring.syllables import stem, stimulus_syllables
from mcgurk.support.errors import DataError, listing


def side_table(options: Options, option: str) -> TextTable | None:
    source = getattr(options, option)
    return None if source is None else load_one(source, options, option)


def joined(side: TextTable, ids: Column, role: str, data_name: str | None, notes: list[str]) -> TextTable:
    """The side table's row for each of `ids`, without its id column. An id that it lacks has empty cells."""
    option = "participants" if role == "participant" else "stimuli"
    usual = [name for names in candidates(role, side.names) for name in names]
    key = side.find(data_name or "") or next(iter(usual), side.names[0])
    side = side.take(side[key].test(bool))
    own, others = side[key].in_one_case(), [n for n in side.names if n != key and not UNNAMED.fullmatch(n)]
    distinct = combinations(own.codes, *(side[name].codes for name in others))[1]
    row_of: dict[str, int] = {}
    for row in distinct:
        if row_of.setdefault(own.at(row).casefold(), row) != row:
            side.refuse(row, f"'{own.at(row)}' is listed twice, with different values. Keep one row.", option)
    # Failing an exact match, "AbaVga" matches "movies/AbaVga.mp4", and "01" matches BIDS's "sub-01".
    short = stem if role == "stimulus" else bids.without_prefix
    by_short: dict[str, int] = {}
    for name, row in row_of.items():
        by_short[short(name)] = -1 if short(name) in by_short else row
    ids = ids.compact()
    rows = np.array(
        [row_of.get(n, by_short.get(short(n), -1)) for n in map(str.casefold, ids.values)], np.intp
    )
    lacking = [name for name, row in zip(ids.values, rows, strict=True) if row < 0 and name]
    unused = [own.at(row) for row in np.setdiff1d(distinct, rows)]
    if (rows < 0).all():
        raise DataError(
            f"No {role} of the data is in {side.title}: its column '{key}' has {listing(unused, 4)}, and "
            f"the data have {listing(lacking, 4)}. Make the ids match, in a column called '{role}'.",
            option,
        )
    if lacking:
        notes.append(
            f"{side.title} has no row for {listing(lacking)}, so their variables are empty. Check the ids."
        )
    if unused:
        notes.append(
            f"{side.title} lists {listing(unused)}, which match no {role} in the data. Check the ids."
        )
    rows[rows < 0] = len(side)  # an added, empty row
    cells = {
        name: np.append(np.asarray(side.cells[name][side.rows]), np.array([""], object)) for name in others
    }
    numbers = [np.append(each[side.rows], 0) for each in (side.file, side.line, side.place)]
    return TextTable(cells, side.origins, numbers[0], numbers[1], numbers[2], rows[ids.codes])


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

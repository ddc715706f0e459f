"""The layout with a column of counts for each answer: each count becomes a record of so many trials."""

from dataclasses import replace

import numpy as np

from mcgurk.data.cells import ANSWERS
from mcgurk.data.dataset import MAX_TRIALS_PER_CELL
from mcgurk.reading.columns.tallies import answers_counted
from mcgurk.reading.layouts.records import Records, constant
from mcgurk.reading.layouts.scored import (
    Amounts,
    are_uneven,
    as_exact_counts,
    numbers_in,
    refuse_any,
    trials_of,
)
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column
from mcgurk.support.arrays import Array
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option

_ROUNDING = 1e-6
_MOST_OF_PROPORTIONS = 1.05  # the sum of some that were rounded


def by_answer(records: Records, options: Options) -> Records:
    """A record for each count, row by row."""
    answers = answers_counted(records.roles)
    written = _counts(records, options)
    counts = np.nan_to_num(written)
    total = counts.sum(axis=1)
    if total.max() < _MOST_OF_PROPORTIONS and (counts % 1).any():
        raise DataError(
            f"{records.table.title}: {listing(answers)} add up to 1 at most, so they look like proportions. Give "
            f"counts, or name the column of fusions with {option('fused')}.",
            "fused",
        )
    for column, name in zip(counts.T, answers, strict=True):
        wrong = are_uneven(column) | (column > MAX_TRIALS_PER_CELL)
        refuse_any(_of_column(records, name), wrong, "is not a count of answers. Correct it.")
    trials = trials_of(records, options, total == 0)
    if trials is None:
        _require_no_gaps(records, written)
    elif (differs := (total > 0) & (abs(total - trials) > _ROUNDING)).any():
        row = differs.argmax()
        records.table.refuse(
            row,
            f"{listing(answers)} add up to {total[row]:g}, but there are {trials[row]:g} trials. If the rest went "
            f"unanswered, use {option('trials', '')}. Otherwise correct the row, or add a column for other answers.",
            "trials",
        )
    column = np.tile(np.arange(len(answers)), len(records))
    return replace(
        records.take(np.repeat(np.arange(len(records)), len(answers))),
        value=Column.of(list(answers.values()))[column],
        header=Column(column, list(answers)),
        times=counts.ravel(),
    )


def _require_no_gaps(records: Records, counts: Array) -> None:
    """An empty cell is 0 in a table that never writes 0, or where the stimulus never has that answer."""
    empty = np.isnan(counts)
    if not (counts == 0).any():
        return
    stimulus = records.stimulus.codes
    for gaps, name in zip(empty.T, answers_counted(records.roles), strict=True):
        offered = np.bincount(stimulus, ~gaps)[stimulus] > 0
        if (lost := gaps & offered & ~empty.all(axis=1)).any():
            records.table.refuse(
                lost.argmax(),
                f"'{name}' has no count, though the table writes 0 elsewhere. Fill it in, or empty the row's "
                "other counts too.",
            )


def with_categories(amounts: Amounts, records: Records, options: Options, notes: list[Note]) -> Amounts:
    """Counts that are already scored may have the four categories beside them, as `mcgurk score` writes them."""
    answers = answers_counted(records.roles)
    if not answers or amounts.trials is None:
        return amounts
    counts = np.nan_to_num(_counts(records, options)) @ (
        np.array(list(answers.values()))[:, None] == np.array(ANSWERS)
    )
    if "fusion" not in answers.values():
        counts[:, ANSWERS.index("fusion")] = amounts.fused
    answered = ~np.isnan(amounts.fused) & (amounts.trials > 0)
    if (differs := answered & (abs(counts.sum(axis=1) - amounts.trials) > _ROUNDING)).any():
        notes.append(_categories_do_not_add_up(list(answers), records.table.locate(differs.argmax())))
        return amounts
    return replace(amounts, answers=counts)


@note(CAUTION)
def _categories_do_not_add_up(columns: list[str], place: str) -> str:
    return (
        f"The counts of the categories ({listing(columns)}) do not add up to the trials at {place}, so only the "
        "fusions are used."
    )


def _counts(records: Records, options: Options) -> Array:
    """Rows × columns. NaN is an empty cell."""
    columns = [numbers_in(_of_column(records, name), options) for name in answers_counted(records.roles)]
    return as_exact_counts(np.column_stack(columns))


def _of_column(records: Records, name: str) -> Records:
    return replace(records, value=records.table[name], header=constant(name, len(records)))

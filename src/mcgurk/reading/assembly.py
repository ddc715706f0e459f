"""Adding records up into a Dataset: its cells, its variables and its stimuli's syllables."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from mcgurk.data.cells import Cells
from mcgurk.data.dataset import MAX_CELLS, Dataset, Spoken, require_size
from mcgurk.reading.columns.describing import SIMULATED, variable_tables
from mcgurk.reading.columns.presented import Presented
from mcgurk.reading.controls import ControlTrials
from mcgurk.reading.copies import check_repeats
from mcgurk.reading.layouts.answered import DECIMALS
from mcgurk.reading.layouts.records import TALLIES, Records
from mcgurk.reading.options import Options
from mcgurk.reading.outcomes import ScoredRecords
from mcgurk.reading.table import Column, TextTable, combinations, first_repeat
from mcgurk.scoring.rules import Pair, spoken
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import DataError
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option

MAX_LEVELS = 1_000
MAX_LEVEL_COMBINATIONS = 1_000_000_000


def assemble(
    records: Records, presented: Presented, outcomes: ScoredRecords, options: Options, notes: list[Note]
) -> Dataset:
    """The data of the people who are kept, with those of the excluded as a part of their own."""
    controls = outcomes.scores and ControlTrials(records, presented, outcomes.scores)

    def dataset(chosen: Mask, notes: list[Note]) -> Dataset:
        data = _fitted_part(records, presented, outcomes, np.flatnonzero(chosen), options, notes)
        tables: dict[str, Any] = controls.tables(data.participant_ids) if controls else {}
        return replace(data, **tables)

    data = dataset(outcomes.used, notes)
    if outcomes.of_excluded is None or not outcomes.of_excluded.any():
        return data
    try:
        return replace(data, excluded_part=dataset(outcomes.of_excluded, []))
    except DataError as error:  # a fault in rows that are not fitted is no reason to stop
        notes.append(_excluded_rows_unusable(str(error)))
        return data


@note(CAUTION)
def _excluded_rows_unusable(fault: str) -> str:
    return f"Exclusions cannot be given by group, nor results with everyone kept. {fault}"


def _fitted_part(
    records: Records,
    presented: Presented,
    outcomes: ScoredRecords,
    rows: Indices,
    options: Options,
    notes: list[Note],
) -> Dataset:
    keys = [records.person, records.stimulus, *records.levels.values()]
    cell, firsts = combinations(*(key.codes[rows] for key in keys))
    firsts = rows[firsts]  # the first record of each cell
    person = records.person[firsts].compact()
    stimulus = records.stimulus[firsts].compact()
    require_size(len(person.values), len(stimulus.values))
    levels = _levels(records, firsts)
    syllables = _syllables(records, presented, rows)
    if len(firsts) > MAX_CELLS:
        raise DataError(
            f"The data have {len(firsts):,} cells of participant, stimulus and condition; the limit is "
            f"{MAX_CELLS:,}. Check {option('condition')}.",
            "condition",
        )
    if records.layout in ("matrix", "counts"):
        check_repeats(records, cell, rows, notes)
    elif records.layout == TALLIES:
        check_repeats(records, combinations(cell, records.header.codes[rows])[0], rows, notes)
    level = np.array([each.codes for each in levels.values()], np.intp).reshape(len(levels), len(firsts)).T
    data = Dataset(
        tuple(person.values),
        tuple(stimulus.values),
        Cells(person.codes, stimulus.codes, level, *_sums(outcomes, cell, rows)),
        {name: tuple(each.values) for name, each in levels.items()},
        syllables=syllables,
        simulated=any(map(_says_simulated, records.tables)),
        **variable_tables(records, rows, options),
    )
    return data.checked().in_order()


def _levels(records: Records, rows: Indices) -> dict[str, Column]:
    """Each condition's level in the records at `rows`."""
    levels = {name: level[rows].compact() for name, level in records.levels.items()}
    for name, level in levels.items():
        if "" in level.values:
            records.table.refuse(
                rows[level.test("".__eq__).argmax()],
                f"the condition '{name}' is empty, or marked as missing. Fill it in, or drop such rows with "
                f"{option('where')}.",
                "condition",
            )
    sizes = {name: len(level.values) for name, level in levels.items()}
    limits = [(f"'{name}' has {size:,} levels", size, MAX_LEVELS) for name, size in sizes.items()]
    crossed = prod(sizes.values())
    limits.append((f"The conditions' levels combine in {crossed:,} ways", crossed, MAX_LEVEL_COMBINATIONS))
    for finding, count, limit in limits:
        if count > limit:
            raise DataError(f"{finding}; the limit is {limit:,}. Check {option('condition')}.", "condition")
    return levels


def _sums(outcomes: ScoredRecords, cell: Indices, rows: Indices) -> tuple[Array, Array | None, Array | None]:
    """Each cell's rate, trials and answers."""
    amounts = outcomes.amounts
    scores = outcomes.scores
    fused = np.bincount(cell, amounts.fused[rows])
    if amounts.trials is None:
        return fused / np.bincount(cell), None, None
    trials = np.bincount(cell, amounts.trials[rows]).astype(float).round(DECIMALS)
    rate = fused.round(DECIMALS) / trials
    if amounts.answers is not None:
        answers = np.column_stack([np.bincount(cell, each) for each in amounts.answers[rows].T])
        return rate, trials, answers.astype(float).round(DECIMALS)
    if scores is None or scores.vague[rows].any():
        return rate, trials, None
    return rate, trials, scores.counts(cell, rows)


def _syllables(records: Records, presented: Presented, rows: Indices) -> dict[str, Spoken]:
    examples = presented.examples[np.flatnonzero(np.bincount(presented.kind[rows]))]
    _require_one_pair_each(records, presented, examples)
    pairs: dict[str, list[Pair]] = {}
    for row in examples:
        pairs.setdefault(records.stimulus.at(row), []).append(presented.pair_at(row))
    return {name: spoken(each) for name, each in pairs.items() if all(pair.is_known for pair in each)}


def _require_one_pair_each(records: Records, presented: Presented, rows: Indices) -> None:
    sides = [(pair.heard, pair.seen) for pair in presented.pairs]
    consonants = Column.of([" + ".join(side.letters or side.consonant for side in each) for each in sides])
    consonants = consonants[presented.pair[rows]]
    stimulus = records.stimulus[rows]
    distinct = combinations(stimulus.codes, consonants.codes)[1]
    if repeat := first_repeat(stimulus.codes[distinct]):
        here, earlier = distinct[list(repeat)]
        records.table.refuse(
            rows[here],
            f"the stimulus '{stimulus.at(here)}' is {consonants.at(here)} here, but {consonants.at(earlier)} "
            f"at {records.table.locate(rows[earlier])}. Give each pair of syllables its own name.",
            "stimulus",
        )


def _says_simulated(table: TextTable) -> bool:
    name = table.find(SIMULATED)
    return name is not None and any(
        value.casefold() in ("yes", "true", "1") for value in table[name].present()
    )

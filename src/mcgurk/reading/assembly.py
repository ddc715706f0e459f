"""Adding records up into a Dataset: its cells, its control trials and its stimuli's syllables."""

from dataclasses import replace
from math import prod

import numpy as np
import pandas as pd

from mcgurk.data.cells import ANSWERS, Cells
from mcgurk.data.dataset import LEVEL_OF, MAX_CELLS, Dataset, Spoken, require_size
from mcgurk.data.labels import in_order
from mcgurk.reading.columns.describing import SIMULATED, variable_tables
from mcgurk.reading.columns.presented import Presented
from mcgurk.reading.copies import check_repeats
from mcgurk.reading.layouts.answered import Scores
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.outcomes import Scoring
from mcgurk.reading.table import Column, TextTable, combinations, first_repeat
from mcgurk.scoring.rules import Pair, spoken
from mcgurk.scoring.syllables import written
from mcgurk.scoring.trial_types import AUDITORY_ONLY, CONGRUENT, VISUAL_ONLY
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import DataError
from mcgurk.support.notes import Note
from mcgurk.support.remedies import option

MAX_LEVELS = 1_000
MAX_LEVEL_COMBINATIONS = 1_000_000_000
# Sums are rounded to this many decimals, so that the order of the rows cannot change a sum of thirds.
_DECIMALS = 9
_MODALITY_OF_CONTROL = {CONGRUENT: "congruent", AUDITORY_ONLY: "auditory", VISUAL_ONLY: "visual"}


def assemble(
    records: Records, presented: Presented, outcomes: Scoring, options: Options, notes: list[Note]
) -> Dataset:
    rows = np.flatnonzero(outcomes.used)
    person = records.person[rows].compact()
    stimulus = records.stimulus[rows].compact()
    require_size(len(person.values), len(stimulus.values))
    levels = _levels(records, rows)
    syllables = _syllables(records, presented, rows)

    keys = [person.codes, stimulus.codes, *(level.codes for level in levels.values())]
    cell, firsts = combinations(*keys)
    if len(firsts) > MAX_CELLS:
        raise DataError(
            f"The data have {len(firsts):,} cells of participant, stimulus and condition; the limit is "
            f"{MAX_CELLS:,}. Check {option('condition')}.",
            "condition",
        )
    if records.layout in ("matrix", "counts"):
        check_repeats(records, cell, rows, notes)
    key = np.array([codes[firsts] for codes in keys])
    data = Dataset(
        tuple(person.values),
        tuple(stimulus.values),
        Cells(key[0], key[1], key[2:].T, *_sums(outcomes, cell, rows)),
        {name: tuple(level.values) for name, level in levels.items()},
        syllables=syllables,
        simulated=any(map(_says_simulated, records.tables)),
        **variable_tables(records, rows, options),
    )
    data = data.checked().in_order()
    if outcomes.scores is None:
        return data
    return replace(data, controls=_controls(records, presented, outcomes.scores, data.participant_ids))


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


def _sums(outcomes: Scoring, cell: Indices, rows: Indices) -> tuple[Array, Array | None, Array | None]:
    """Each cell's rate, trials and answers."""
    amounts = outcomes.amounts
    scores = outcomes.scores
    fused = np.bincount(cell, amounts.fused[rows])
    if amounts.trials is None:
        return fused / np.bincount(cell), None, None
    trials = np.bincount(cell, amounts.trials[rows]).astype(float)
    rate = fused.round(_DECIMALS) / trials
    if scores is None or scores.vague[rows].any():
        return rate, trials, None
    return rate, trials, _answer_counts(scores, cell, rows)


def _answer_counts(scores: Scores, cell: Indices, rows: Indices) -> Array:
    counts = [np.bincount(cell, scores.share(answer, rows=rows)) for answer in ANSWERS]
    return np.column_stack(counts).astype(float).round(_DECIMALS)


def _syllables(records: Records, presented: Presented, rows: Indices) -> dict[str, Spoken]:
    rows = rows[combinations(records.stimulus.codes[rows], presented.pair[rows])[1]]
    _require_one_pair_each(records, presented, rows)
    pairs: dict[str, list[Pair]] = {}
    for row in rows:
        pairs.setdefault(records.stimulus.at(row), []).append(presented.pairs[presented.pair[row]])
    return {name: spoken(each) for name, each in pairs.items() if all(pair.is_known for pair in each)}


def _require_one_pair_each(records: Records, presented: Presented, rows: Indices) -> None:
    consonants = Column.of([f"{pair.heard.consonant} + {pair.seen.consonant}" for pair in presented.pairs])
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


def _controls(
    records: Records, presented: Presented, scores: Scores, people: tuple[str, ...]
) -> pd.DataFrame:
    """The congruent and unisensory trials of `people`, in their order."""
    place = {name: position for position, name in enumerate(people)}
    person = np.array([place.get(name, -1) for name in records.person.values])[records.person.codes]
    wanted = presented.use.test(_MODALITY_OF_CONTROL.__contains__) & scores.scored & (person >= 0)
    rows = np.flatnonzero(_without_vague_stimuli(wanted, records, presented, scores))
    if not len(rows):
        return pd.DataFrame()
    labels = {
        "stimulus": records.stimulus[rows],
        "modality": presented.use[rows].map(lambda use: _MODALITY_OF_CONTROL.get(use, "")),
        "sound": Column.of([written(pair.auditory) for pair in presented.pairs])[presented.pair[rows]],
        **{LEVEL_OF + name: level[rows] for name, level in records.levels.items()},
    }
    labels = {"participant": Column(person[rows], list(people))} | {
        name: _in_order(column.compact()) for name, column in labels.items()
    }
    cell, firsts = combinations(*(column.codes for column in labels.values()))
    order = np.lexsort([column.codes[firsts] for column in reversed(labels.values())])
    table = pd.DataFrame({name: column[firsts[order]].texts() for name, column in labels.items()})
    table[list(ANSWERS)] = _answer_counts(scores, cell, rows)[order]
    return table.assign(trials=np.bincount(cell)[order].astype(float))


def _without_vague_stimuli(rows: Mask, records: Records, presented: Presented, scores: Scores) -> Mask:
    """Leaving out just the answers that cannot be told apart would bias the rest, so their stimulus goes."""
    if not (vague := rows & scores.vague).any():
        return rows
    kind = combinations(records.stimulus.codes, presented.use.codes)[0]
    return rows & ~np.isin(kind, kind[vague])


def _in_order(column: Column) -> Column:
    values = in_order(column.values)
    place = {value: position for position, value in enumerate(values)}
    return Column(np.array([place[value] for value in column.values])[column.codes], values)


def _says_simulated(table: TextTable) -> bool:
    name = table.find(SIMULATED)
    return name is not None and any(
        value.casefold() in ("yes", "true", "1") for value in table[name].present()
    )

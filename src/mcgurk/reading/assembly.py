"""Adding records up into a Dataset: its cells, its control trials and its stimuli's syllables."""

from dataclasses import replace
from math import prod

import numpy as np
import pandas as pd

from mcgurk.data.cells import ANSWERS, Cells
from mcgurk.data.dataset import LEVEL_OF, MAX_CELLS, Dataset, Spoken, require_size
from mcgurk.data.labels import in_order, natural_key
from mcgurk.reading.columns.describing import SIMULATED, variable_tables
from mcgurk.reading.columns.presented import Presented
from mcgurk.reading.copies import check_repeats
from mcgurk.reading.layouts.answered import Scores
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.outcomes import ScoredRecords
from mcgurk.reading.table import Column, TextTable, combinations, first_repeat
from mcgurk.scoring.rules import CATEGORIES, Pair, spoken
from mcgurk.scoring.syllables import written
from mcgurk.scoring.trial_types import AUDITORY_ONLY, CONGRUENT, VISUAL_ONLY
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import DataError
from mcgurk.support.notes import Note
from mcgurk.support.remedies import option

MAX_LEVELS = 1_000
MAX_LEVEL_COMBINATIONS = 1_000_000_000
# Sums are rounded to this many decimals, so that the order of the rows cannot change a sum of thirds.
_DECIMALS = 9
_MODALITY_OF_CONTROL = {CONGRUENT: "congruent", AUDITORY_ONLY: "auditory", VISUAL_ONLY: "visual"}


def assemble(
    records: Records, presented: Presented, outcomes: ScoredRecords, options: Options, notes: list[Note]
) -> Dataset:
    rows = np.flatnonzero(outcomes.used)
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


def _sums(outcomes: ScoredRecords, cell: Indices, rows: Indices) -> tuple[Array, Array | None, Array | None]:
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
    """Cells × `ANSWERS`. Most trials go whole to one answer, so all are counted so, and the rest corrected."""
    shares = scores.table[:, [CATEGORIES.index(answer) for answer in ANSWERS]]
    code = scores.code[rows]
    largest = shares.argmax(axis=1)
    size = (cell.max() + 1) * len(ANSWERS)
    whole = np.bincount(cell * len(ANSWERS) + largest[code], minlength=size)
    counts = whole.reshape(-1, len(ANSWERS)).astype(float)
    split = np.flatnonzero((shares.max(axis=1) < 1)[code])
    correction = shares - np.eye(len(ANSWERS))[largest]
    np.add.at(counts, cell[split], correction[code[split]])
    return counts.round(_DECIMALS)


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


def _controls(
    records: Records, presented: Presented, scores: Scores, people: tuple[str, ...]
) -> pd.DataFrame:
    """The congruent and unisensory trials of `people`, in their order."""
    rows = np.flatnonzero(presented.use.test(_MODALITY_OF_CONTROL.__contains__) & scores.scored)
    place = {name: position for position, name in enumerate(people)}
    person = np.array([place.get(name, -1) for name in records.person.values])[records.person.codes[rows]]
    controls, control_of_kind = _distinct_controls(records, presented)
    control = control_of_kind[presented.kind[rows]]
    fused = np.where(presented.where(AUDITORY_ONLY)[rows], scores.as_mcgurk[scores.code[rows]], np.nan)
    # Leaving out just the answers that cannot be told apart would bias the rest, so their whole control is vague.
    is_vague = np.bincount(control[scores.vague[rows]], minlength=len(controls)) > 0
    kept = np.flatnonzero((person >= 0) & ~(is_vague[control] & np.isnan(fused)))
    if not len(kept):
        return pd.DataFrame()

    rows = rows[kept]
    levels = {LEVEL_OF + name: _in_order(level[rows].compact()) for name, level in records.levels.items()}
    keys = [person[kept], control[kept], *(level.codes for level in levels.values())]
    cell, firsts = combinations(*keys)
    order = np.lexsort([codes[firsts] for codes in reversed(keys)])
    firsts = firsts[order]
    answers = _answer_counts(scores, cell, rows)[order]
    answers[np.ix_(is_vague[keys[1][firsts]], np.array(ANSWERS) != "fusion")] = np.nan
    columns = {
        "participant": pd.Series(people).array.take(keys[0][firsts]),
        **{name: labels.array.take(keys[1][firsts]) for name, labels in controls.items()},
        **{name: level[firsts].texts() for name, level in levels.items()},
        **dict(zip(ANSWERS, answers.T, strict=True)),
        "fused": np.bincount(cell, fused[kept])[order].round(_DECIMALS),
        "trials": np.bincount(cell)[order].astype(float),
    }
    return pd.DataFrame(columns)


def _distinct_controls(records: Records, presented: Presented) -> tuple[pd.DataFrame, Indices]:
    """A table of stimulus, modality and sound, in order, and the row in it of each kind of record."""
    each = [
        (
            records.stimulus.at(row),
            _MODALITY_OF_CONTROL.get(presented.use.at(row), ""),
            written(presented.pair_at(row).auditory),
        )
        for row in presented.examples
    ]
    distinct = sorted(set(each), key=lambda labels: tuple(map(natural_key, labels)))
    place = {labels: position for position, labels in enumerate(distinct)}
    table = pd.DataFrame(distinct, columns=["stimulus", "modality", "sound"])
    return table, np.array([place[labels] for labels in each])


def _in_order(column: Column) -> Column:
    values = in_order(column.values)
    place = {value: position for position, value in enumerate(values)}
    return Column(np.array([place[value] for value in column.values])[column.codes], values)


def _says_simulated(table: TextTable) -> bool:
    name = table.find(SIMULATED)
    return name is not None and any(
        value.casefold() in ("yes", "true", "1") for value in table[name].present()
    )

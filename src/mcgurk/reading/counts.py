"""Records that are already scored: counts, proportions, percentages, or 0 and 1."""

import re
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from mcgurk.dataset import MAX_TRIALS_PER_CELL
from mcgurk.errors import OptionError
from mcgurk.reading.names import RATE, usual_ranks
from mcgurk.reading.numbers import is_blank, maybe_thousands, number, numbers
from mcgurk.reading.options import Options
from mcgurk.reading.records import Records, constant
from mcgurk.reading.table import Codes, Column, Flags, combinations, name_key

Numbers = NDArray[np.float64]
_PERCENT = re.compile("%|percent|pct", re.IGNORECASE)
_TALLY = re.compile(r"(n|num|p|prop|count)[_. A-Z].*|.*(count|rate|mean)|auditory|visual|other|\(column 1\)")


@dataclass(frozen=True)
class Amounts:
    """For each record. `fused` is NaN where there is no answer; with no `trials` it is a proportion."""

    fused: Numbers
    trials: Numbers | None
    description: str


def are_single_trials(records: Records, options: Options) -> bool:
    """Whether a fused column with no number of trials marks each trial 0 or 1 (or a half, for two syllables)."""
    name = records.roles["fused"]
    if options.trials or "trials" in records.roles or RATE.fullmatch(name_key(name)) or _PERCENT.search(name):
        return False
    cells = [cell for cell in records.value.present() if not is_blank(cell, options.missing)]
    values = set(numbers(cells, truth=True))
    repeats = len(combinations(records.person.codes, records.stimulus.codes)[1]) < len(records)
    return values <= ({0, 0.5, 1} if repeats else {0, 1}) and not any("%" in cell for cell in cells)


def amounts_of(records: Records, options: Options) -> Amounts:
    values = _numbers(records, records.value, records.header, options, truth=not records.wide)
    if records.layout == "trials":
        return Amounts(
            values, np.ones(len(values)), f"Each trial is scored as in '{records.roles['fused']}'."
        )
    trials = _trials(records, options, np.isnan(values))
    marked = records.value.test(lambda cell: cell.endswith(("%", "％")))
    in_header = records.header.test((lambda name: "%" in name[-2:]) if records.wide else _PERCENT.search)
    if (values[in_header & ~marked] > 1).any():
        marked |= in_header
    values = np.where(marked, values / 100, values)
    if (values[marked] > 1).any():
        _refuse(records, marked & (values > 1), "is more than 100%. Correct it.")
    if _are_proportions(records, values, trials, bool(marked.any())):
        if (values > 1).any():
            other = (
                "; if the column is not a stimulus, name it with --participant or --variables" * records.wide
            )
            _refuse(
                records,
                values > 1,
                "is more than 1. Are these counts or percent? For counts, give the number of trials with "
                f"--trials; for percent, write % in the cells or in the column's name{other}.",
                "trials",
            )
        kind = "percentages" if marked.any() else "proportions, since none exceeds 1"
        known = "" if trials is not None else " The number of trials is not known."
        return Amounts(
            values if trials is None else values * trials, trials, f"The values are {kind}.{known}"
        )
    assert trials is not None
    if (over := values > trials).any():
        other = " If the column is not a stimulus, name it with --participant or --variables." * records.wide
        _refuse(
            records,
            over,
            f"is more than the {trials[over.argmax()]:g} trials. Correct it or --trials.{other}",
        )
    return Amounts(values, trials, "The values are counts of fused trials.")


def _are_proportions(records: Records, values: Numbers, trials: Numbers | None, percent: bool) -> bool:
    if trials is None or percent or (not records.wide and RATE.fullmatch(name_key(records.roles["fused"]))):
        return True
    # Syllables share a trial in halves, thirds or quarters, so a count has no other fraction.
    uneven = np.abs(values * 12 - np.round(values * 12)) > 0.05
    if records.wide:
        if (values > 1).any() and uneven.any():
            _refuse(
                records,
                values > 1,
                f"is a count, but '{records.value.at(int(uneven.argmax()))}' elsewhere is not. Use one "
                "kind of number; if the column is not a stimulus, name it with --participant or --variables.",
            )
        return not (values > 1).any()
    has_rate = any(RATE.fullmatch(name_key(name)) for name in records.table.names)
    fractions = (values % 0.5 > 0) if "trials" in records.roles else (values % 1 > 0)
    return not (values > 1).any() and bool(fractions.any()) and not has_rate


def _trials(records: Records, options: Options, empty: Flags) -> Numbers | None:
    rule = f"a whole number of trials up to {MAX_TRIALS_PER_CELL:,}"
    if name := records.roles.get("trials"):
        column, header = records.table[name], constant(name, len(records))
        trials = _numbers(records, column, header, options)
        if (wrong := ~empty & ~((trials % 1 == 0) & (trials <= MAX_TRIALS_PER_CELL))).any():
            row = int(wrong.argmax())
            records.table.refuse(row, f"'{column.at(row)}' in the column '{name}' is not {rule}. Correct it.")
        return trials
    if options.trials is None:
        return None
    count = number(options.trials)
    if count % 1 or not 1 <= count <= MAX_TRIALS_PER_CELL or maybe_thousands([options.trials]):
        raise OptionError(
            f"--trials is a column, or {rule} in plain digits, not '{options.trials}'.", "trials"
        )
    return np.full(len(records), count)


def _numbers(
    records: Records, column: Column, header: Column, options: Options, *, truth: bool = False
) -> Numbers:
    blank = column.test(lambda cell: is_blank(cell, options.missing))
    values = np.where(blank, np.nan, numbers(column.values, truth=truth)[column.codes])
    doubtful = maybe_thousands(column.present()) if (values > 1).any() else None
    problems = [
        (
            np.isnan(values) & ~blank,
            "is not a number. Correct it, or pass it to --missing if it means no data.",
        ),
        (values < 0, "is negative. Correct it, or pass it to --missing if it means no data."),
        (
            column.test(lambda cell: cell == doubtful),
            "could be thousands or a decimal. Write it without the comma.",
        ),
    ]
    for wrong, problem in problems:
        if wrong.any():
            row = int(wrong.argmax())
            records.table.refuse(row, f"'{column.at(row)}' in the column '{header.at(row)}' {problem}")
    return values


def _refuse(records: Records, wrong: Flags, problem: str, option: str | None = None) -> NoReturn:
    row = int(wrong.argmax())
    records.table.refuse(
        row, f"'{records.value.at(row)}' in the column '{records.header.at(row)}' {problem}", option
    )


def check_repeats(records: Records, cell: Codes, rows: Codes, notes: list[str]) -> None:
    """Two of `rows` for one person and stimulus are pooled only when a column, such as a block, tells them apart."""
    if np.bincount(cell).max() == 1:
        return
    table, telling = records.table, []
    joint, firsts = combinations(cell)
    repeated = np.bincount(joint)[joint] > 1
    rows, joint, distinct = rows[repeated], joint[repeated], int((np.bincount(joint) > 1).sum())
    for name in table.names:
        tally = name in records.roles.values() or _TALLY.fullmatch(name) or "fused" in usual_ranks(name)
        if tally or name in records.header.values:
            continue
        codes = table[name].in_one_case().codes[rows]
        finer, firsts = combinations(joint, codes)
        # A column that differs on every row of the table only numbers the rows.
        if len(firsts) > distinct and len(table[name].present()) < max(len(table.line), 3):
            joint, distinct = finer, len(firsts)
            telling.append(name)
    joint, firsts = combinations(joint)
    if len(firsts) < len(rows):
        again = int(np.argmax(firsts[joint] != np.arange(len(rows))))
        row, earlier = rows[again], rows[firsts[joint[again]]]
        table.refuse(
            row,
            f"participant '{records.person.at(row)}' has the stimulus '{records.stimulus.at(row)}' again, "
            f"after {table.locate(earlier)}, and no column tells the two apart. Remove one, or add them up.",
        )
    notes.append(
        f"Rows for the same person and stimulus differ in '{telling[0]}', and are pooled. To keep them "
        "apart pass --condition, and to keep only some pass --where."
    )

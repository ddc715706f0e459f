"""Records that are already scored: counts, proportions, percentages, or 0 and 1."""

import re
from dataclasses import dataclass, replace

import numpy as np

from mcgurk.data.dataset import MAX_TRIALS_PER_CELL
from mcgurk.reading.columns.names import RATE
from mcgurk.reading.columns.numbers import is_blank, maybe_thousands, number, numbers, numbers_by_row
from mcgurk.reading.layouts.records import Records, constant
from mcgurk.reading.options import Options
from mcgurk.reading.platforms.adaptive_history import is_adaptive_history
from mcgurk.reading.table import name_key
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import DataError, OptionError
from mcgurk.support.remedies import option

_PERCENT = re.compile("%|percent|pct", re.IGNORECASE)
# Syllables share a trial in halves, thirds or quarters, so a count is a whole number of twelfths.
_PARTS_OF_A_TRIAL = 12
_ROUNDING_OF_PARTS = 0.05


@dataclass(frozen=True)
class Amounts:
    """For each record. `fused` is NaN where there is no answer; with no `trials` it is a proportion."""

    fused: Array
    trials: Array | None
    description: str
    # Records × `ANSWERS`, where they stand beside counts that are already scored.
    answers: Array | None = None


def are_single_trials(records: Records, options: Options) -> bool:
    """Whether a fused column with no number of trials marks each trial 0, 1 or a half."""
    name = records.roles["fused"]
    if options.trials or "trials" in records.roles or RATE.fullmatch(name_key(name)) or _PERCENT.search(name):
        return False
    if is_adaptive_history(records.table):
        return True
    cells = [cell for cell in records.value.present() if not is_blank(cell, options.missing)]
    values = set(numbers(cells, truth=True))
    repeats = records.count_cells() < len(records)
    return values <= ({0, 0.5, 1} if repeats else {0, 1}) and not any("%" in cell for cell in cells)


def amounts_of(records: Records, options: Options) -> Amounts:
    values = numbers_in(records, options, truth=not records.wide)
    if records.layout == "trials":
        return Amounts(values, np.ones(len(values)), f"Trials are scored as in '{records.roles['fused']}'.")
    trials = trials_of(records, options, np.isnan(values))
    if trials is not None and (trials > 1).any() and _marks_trials(records, values):
        raise DataError(
            f"{records.table.title}: each row looks like one trial, marked 0 or 1, and yet there is a number "
            f"of trials. Leave out {option('trials')}, or use {option('trials', '')} if it is a column.",
            "trials",
        )
    percent = records.value.test(lambda cell: cell.endswith(("%", "％")))
    in_header = records.header.test((lambda name: "%" in name[-2:]) if records.wide else _PERCENT.search)
    if (values[in_header & ~percent] > 1).any():
        percent |= in_header
    values = np.where(percent, values / 100, values)
    refuse_any(records, percent & (values > 1), "is more than 100%. Correct it.")
    if trials is not None and not percent.any() and _are_counts(records, values):
        over = values > trials
        refuse_any(records, over, f"is more than the {trials[over.argmax()]:g} trials. Correct one of them.")
        return Amounts(values, trials, "The values are counts of fused trials.")
    refuse_any(
        records,
        values > 1,
        "is more than 1. Are these counts or percent? For counts, give the number of trials with "
        f"{option('trials')}; for percent, write % in the cells or in the column's name.",
        "trials",
    )
    kind = "percentages" if percent.any() else "proportions, since none exceeds 1"
    if trials is None:
        return Amounts(values, None, f"The values are {kind}. The number of trials is not known.")
    return Amounts(values * trials, trials, f"The values are {kind}.")


def _marks_trials(records: Records, values: Array) -> bool:
    if records.wide or not np.isin(values[~np.isnan(values)], (0, 1)).all():
        return False
    return len(records) > 2 * records.count_cells()


def are_uneven(values: Array) -> Mask:
    """Which numbers cannot be counts of trials."""
    parts = values * _PARTS_OF_A_TRIAL
    return np.abs(parts - np.round(parts)) > _ROUNDING_OF_PARTS


def as_exact_counts(values: Array) -> Array:
    """With 0.333 as a third again."""
    return np.where(are_uneven(values), values, np.round(values * _PARTS_OF_A_TRIAL) / _PARTS_OF_A_TRIAL)


def _are_counts(records: Records, values: Array) -> bool:
    """Or else proportions, given that the number of trials is known."""
    large = values > 1
    if records.wide:
        uneven = are_uneven(values)
        other = records.value.at(uneven.argmax())
        refuse_any(
            records, large & uneven.any(), f"is a count, but '{other}' is not. Use one kind of number."
        )
        return bool(large.any())
    rates = [name for name in records.table.names if RATE.fullmatch(name_key(name))]
    if rates:
        return records.roles["fused"] not in rates
    return bool(large.any() or not (values % (0.5 if "trials" in records.roles else 1) > 0).any())


def trials_of(records: Records, options: Options, empty: Mask) -> Array | None:
    rule = f"a whole number of trials in plain digits, up to {MAX_TRIALS_PER_CELL}"
    if name := records.roles.get("trials"):
        column = replace(
            records, layout="counts", value=records.table[name], header=constant(name, len(records))
        )
        trials = numbers_in(column, options)
        whole = (trials % 1 == 0) & (trials <= MAX_TRIALS_PER_CELL)
        thousands = column.value.test(re.compile(r"[1-9][0-9]?\.000").fullmatch)
        refuse_any(column, ~empty & (thousands | ~whole), f"is not {rule}. Correct it.")
        return trials
    if not options.trials:
        return None
    count = number(options.trials)
    if count % 1 or not 1 <= count <= MAX_TRIALS_PER_CELL or maybe_thousands([options.trials]):
        raise OptionError(f"{option('trials')} is a column, or {rule}, not '{options.trials}'.", "trials")
    return np.full(len(records), count)


def numbers_in(records: Records, options: Options, *, truth: bool = False) -> Array:
    column = records.value
    blank = column.test(lambda cell: is_blank(cell, options.missing))
    values = np.where(blank, np.nan, numbers_by_row(column, truth=truth))
    remedy = f"Correct it, or list it in {option('missing')} if it means no data."
    refuse_any(records, np.isnan(values) & ~blank, f"is not a number. {remedy}")
    refuse_any(records, values < 0, f"is negative. {remedy}")
    if (values > 1).any() and (doubtful := maybe_thousands(column.present())):
        refuse_any(
            records, column.test(doubtful.__eq__), "could be thousands or a decimal. Leave out the comma."
        )
    return values


def refuse_any(records: Records, wrong: Mask, problem: str, keyword: str | None = None) -> None:
    if wrong.any():
        row = wrong.argmax()
        if records.wide:
            problem += f" If the column is no stimulus, name it with {option('participant')} or {option('variables')}."
        cell = f"'{records.value.at(row)}' in the column '{records.header.at(row)}'"
        records.table.refuse(row, f"{cell} {problem}", keyword)

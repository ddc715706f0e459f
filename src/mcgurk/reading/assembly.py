"""Adding records up into a Dataset, with its variables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.dataset import ITEM, Dataset, require_size
from mcgurk.reading.copies import check_repeats
from mcgurk.reading.counts import Amounts
from mcgurk.reading.design import Design
from mcgurk.reading.names import usual_ranks
from mcgurk.reading.records import Records
from mcgurk.reading.table import Codes, Column, Table, combinations, first_repeat, name_key
from mcgurk.reading.variables import constant_columns, note_stray_text, require_constant
from mcgurk.support.errors import OptionError

SIMULATED = "simulated"


def assemble(
    records: Records,
    design: Design,
    amounts: Amounts,
    rows: Codes,
    levels: dict[str, Column],
    notes: list[str],
) -> Dataset:
    """Of the records at `rows`. With a condition column, `levels` has each one's item and condition."""
    person, stimulus = records.person[rows].compact(), records.stimulus[rows].compact()
    shape = len(person.values), len(stimulus.values)
    require_size(*shape)
    if design.is_mixed:
        _require_one_pair_each(records, design, rows)
    cell = person.codes * shape[1] + stimulus.codes
    if records.layout in ("matrix", "counts"):
        check_repeats(records, cell, rows, notes)
    fused = np.bincount(cell, amounts.fused[rows], shape[0] * shape[1]).reshape(shape)
    weights = None if amounts.trials is None else amounts.trials[rows]
    trials = np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)
    if amounts.trials is not None:
        fused = fused.round(9)  # so that the order of the rows cannot change a sum of thirds
    return Dataset.from_matrix(
        fused / np.where(trials > 0, trials, np.nan),
        None if amounts.trials is None else trials,
        participant_ids=person.values,
        stimulus_ids=stimulus.values,
        simulated=any(_says_simulated(table) for table in records.tables),
        **_variables(records, rows, levels),
    )


def with_named_variables(
    data: Dataset, records: Records, rows: Codes, names: Iterable[str], notes: list[str]
) -> Dataset:
    for name in names:
        try:
            data = data.with_variables([name])
        except OptionError:
            require_constant(records, name, rows)
            raise
    for variables in (data.participant_variables, data.stimulus_variables):
        note_stray_text(variables.drop(columns=[ITEM, "condition"], errors="ignore"), notes)
    return data


def _says_simulated(table: Table) -> bool:
    name = table.find(SIMULATED)
    return name is not None and any(
        value.casefold() in ("yes", "true", "1") for value in table[name].present()
    )


def _require_one_pair_each(records: Records, design: Design, rows: Codes) -> None:
    spoken = Column.of([f"{pair.heard.consonant} + {pair.seen.consonant}" for pair in design.pairs])[
        design.pair
    ]
    rows = rows[combinations(records.stimulus.codes[rows], spoken.codes[rows])[1]]
    if repeat := first_repeat(records.stimulus.codes[rows]):
        row, earlier = rows[list(repeat)]
        records.table.refuse(
            row,
            f"the stimulus '{records.stimulus.at(row)}' is {spoken.at(row)} here, but {spoken.at(earlier)} "
            f"at {records.table.locate(earlier)}. Give each pair its own name, or split it with --condition.",
            "stimulus",
        )


def _variables(records: Records, rows: Codes, levels: dict[str, Column]) -> dict[str, Any]:
    def constants(table: Table | None, ids: Column, skip: set[str]) -> pd.DataFrame:
        if table is None:
            return pd.DataFrame()
        names = [name for name in table.names if name not in skip and name_key(name) != SIMULATED]
        return constant_columns(table, names, ids, rows)

    about = records.about_stimuli
    is_map = about is not None and records.layout == "survey"
    keys = (
        {n for n in about.names if usual_ranks(n).keys() & {"column", "stimulus"}}
        if about and is_map
        else set()
    )
    people, stimuli = (
        constants(records.about_people, records.person, set()),
        constants(about, records.stimulus, keys),
    )
    if levels:
        firsts = rows[combinations(records.stimulus.codes[rows])[1]]
        stimuli = stimuli.reindex([records.stimulus.at(row) for row in firsts])
        for name in (ITEM, "condition"):
            stimuli[name] = np.array([levels[name].at(row) for row in firsts], dtype=object)
    numbers_and_ids = ("participant", "stimulus", "response", "fused", "trials")
    taken = {name for role, name in records.roles.items() if role in numbers_and_ids}
    taken |= {*records.header.values, *people.columns, *stimuli.columns}
    of_stimuli = {name for role, name in records.roles.items() if role in ("auditory", "visual", "expected")}
    unnamed = constants(records.table, records.person, taken | of_stimuli)
    return {
        "participant_variables": people,
        "stimulus_variables": stimuli,
        "unnamed_participant_columns": unnamed,
        "unnamed_stimulus_columns": constants(
            None if records.wide else records.table, records.stimulus, taken | {*unnamed}
        ),
    }

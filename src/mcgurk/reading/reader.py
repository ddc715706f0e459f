"""`read`: files to a Dataset, in the order that decides which trials are fitted."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from mcgurk.data.audit import Audit
from mcgurk.data.dataset import Dataset
from mcgurk.reading import accounts
from mcgurk.reading.assembly import assemble
from mcgurk.reading.columns.describing import with_conditions, with_named_variables
from mcgurk.reading.columns.presented import CONGRUENT, FITTED, NOT_MCGURK, UNKNOWN, Presented, presented_in
from mcgurk.reading.columns.side_tables import answer_meanings
from mcgurk.reading.files.loading import load
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import MIN_ACCURACY, Options
from mcgurk.reading.outcomes import of_answers, of_numbers
from mcgurk.reading.selection import select
from mcgurk.scoring.scorer import Scorer
from mcgurk.support.errors import DataError, listing
from mcgurk.support.output import PathLike

Source: TypeAlias = PathLike | Iterable[PathLike] | pd.DataFrame
Values = str | int | Iterable[str | int]


def read(
    source: Source,
    *,
    participant: str | None = None,
    stimulus: str | None = None,
    response: str | None = None,
    auditory: str | None = None,
    visual: str | None = None,
    modality: str | None = None,
    fused: str | None = None,
    trials: str | int | None = None,
    condition: str | Iterable[str] | None = None,
    variables: str | Iterable[str] = (),
    where: Mapping[str, Values] | str | Iterable[str] = (),
    rule: str = "fusion",
    fusion: Values = (),
    missing: Values = (),
    min_accuracy: float | str = MIN_ACCURACY,
    all_pairs: bool = False,
    participants: PathLike | pd.DataFrame | None = None,
    stimuli: PathLike | pd.DataFrame | None = None,
    answers: PathLike | pd.DataFrame | Mapping[Any, str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Reads a matrix, counts, trials or a survey from a path, several paths, a folder or a DataFrame.

    `participant` to `fused` name columns whose names are not usual ones; `trials` is a column or a number.
    `condition` names columns that vary within people. `variables` names
    columns to keep; `participants` and `stimuli` are tables of more. `where` keeps rows: {"block": [1, 2]}
    or "block=1,2". `rule`, `fusion`, `answers` and `missing` say what answers mean, `min_accuracy` excludes
    people on congruent trials, and `all_pairs` fits every incongruent pair. The result's `audit` accounts
    for every row.
    """
    options = Options.of(**{name: value for name, value in locals().items() if name != "source"})
    notes: list[str] = []
    selection = select(load(source, options, notes), options, notes)
    records = selection.records
    scorer = None
    if "fused" not in records.roles and records.layout != "matrix":
        scorer = Scorer(options.rule, options.fusion, options.missing, answer_meanings(options))
    presented = presented_in(records, options, needs_syllables=scorer is not None and scorer.needs_syllables)
    if not (fitted := presented.where(FITTED)).any():
        _nothing_to_fit(records, presented)
    records = with_conditions(records, options)
    controls = accounts.control_table(records, presented, notes)
    if scorer is None:
        outcomes = of_numbers(records, presented, options, notes)
    else:
        outcomes = of_answers(selection, records, presented, scorer, options, notes)
    if not len(rows := np.flatnonzero(outcomes.used)):
        raise DataError(" ".join([f"{records.table.title}: no answers are left to fit.", *notes]))
    data = assemble(records, presented, outcomes, options, notes)
    data = with_named_variables(data, records, rows, options, notes)

    accounted = data.participant_ids + outcomes.details.get("excluded", ())
    no_data = accounts.without_data(selection.everyone, accounted, notes)
    fates = {"congruent": presented.where(CONGRUENT), "control": ~fitted, **outcomes.fates}
    audit = Audit(
        notes=tuple(notes),
        layout=records.layout,
        files=len(records.table.origins),
        scoring=outcomes.amounts.description,
        columns=accounts.column_roles(records, presented, data),
        rows=accounts.fate_table(selection.dropped, **fates, used=outcomes.used, unanswered=fitted),
        controls=controls,
        no_data=no_data,
        **outcomes.details,
    )
    saved = options.changed() | ({"rule": options.rule} if scorer and not options.fusion else {})
    return replace(data, reading_options=saved, audit=audit)


def _nothing_to_fit(records: Records, presented: Presented) -> NoReturn:
    uses, title = presented.use.present(), records.table.title
    if NOT_MCGURK in uses:
        raise DataError(
            f"{title}: no stimulus is a McGurk pair (auditory b or p with visual g or k). Check that "
            "--auditory and --visual are not swapped. To fit other pairs, pass --all-pairs or --rule "
            "non-auditory.",
            "all_pairs",
        )
    if UNKNOWN in uses:
        names = records.stimulus[presented.where(UNKNOWN)].present()
        raise DataError(
            f"{title}: the syllables of {listing(names, 4)} are not known, so the answers "
            f"({listing(records.value.present(), 5)}) cannot be scored. Give the syllables with --auditory "
            "and --visual or in a --stimuli table, or say which answer is a fusion with --fusion.",
            "fusion",
        )
    raise DataError(
        f"{title}: there is nothing to fit, as every stimulus is {' or '.join(uses)}. Check --where."
    )

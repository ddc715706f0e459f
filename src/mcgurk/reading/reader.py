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
from mcgurk.reading.columns.factors import note_pooled_factors
from mcgurk.reading.columns.labelled import (
    SAID_CONGRUENT,
    SAID_NO_MCGURK,
    labelled_controls,
)
from mcgurk.reading.columns.presented import Presented, presented_in
from mcgurk.reading.columns.side_tables import answer_meanings
from mcgurk.reading.columns.tallies import counts_categories
from mcgurk.reading.files.loading import load
from mcgurk.reading.layouts.records import TALLIES, Records
from mcgurk.reading.layouts.tallied import by_answer
from mcgurk.reading.options import Options
from mcgurk.reading.outcomes import of_answers, of_numbers
from mcgurk.reading.practice import require_no_unmarked_practice
from mcgurk.reading.selection import select
from mcgurk.scoring.rules import MIN_ACCURACY
from mcgurk.scoring.scorer import Scorer, needs_syllables
from mcgurk.scoring.trial_types import CONGRUENT, FITTED, NOT_MCGURK, UNKNOWN
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import Note
from mcgurk.support.output import PathLike
from mcgurk.support.remedies import option

Input: TypeAlias = PathLike | Iterable[PathLike] | pd.DataFrame
Values = str | int | Iterable[str | int]


def read(
    source: Input,
    *,
    participant: str | Iterable[str] | None = None,
    stimulus: str | None = None,
    response: str | None = None,
    auditory: str | None = None,
    visual: str | None = None,
    modality: str | None = None,
    fused: str | None = None,
    trials: str | int | None = None,
    condition: str | Iterable[str] | None = (),
    variables: str | Iterable[str] = (),
    where: Mapping[str, Values] | str | Iterable[str] = (),
    rule: str = "fusion",
    fusion: Values = (),
    missing: Values = (),
    min_accuracy: float | str = MIN_ACCURACY,
    all_pairs: bool = False,
    ignore_mishearing: bool = False,
    participants: PathLike | pd.DataFrame | None = None,
    stimuli: PathLike | pd.DataFrame | None = None,
    answers: PathLike | pd.DataFrame | Mapping[Any, str] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Reads trials, counts of fusions or of each answer, a matrix or a survey, and scores the answers.

    The layout and the columns' roles are recognised from usual names. Name a column where they are not, or give an
    empty name to say that no column has the role.

    Parameters
    ----------
    source : path, list of paths or DataFrame
        A CSV, Excel, JSON or SPSS file, several of them, or a folder.
    participant : str or list of str, optional
        The column of ids, or ``"filename"`` if each file is one person. Several, such as a group and a
        number within it, are joined into one id.
    stimulus : str, optional
        The column of stimulus names. Without one, each pair of syllables is a stimulus.
    response : str, optional
        The column of typed or chosen answers.
    auditory, visual : str, optional
        The columns of the syllables that were heard and seen.
    modality : str, optional
        The column that says audiovisual, auditory or visual.
    fused : str, optional
        The column of fusion counts, proportions, or 0 and 1, in data that are already scored.
    trials : str or int, optional
        The column with the number of trials behind each count, or that number.
    condition : str or list of str, optional
        Columns that vary within people, such as a visit or a level of noise. They may be in the stimulus table.
    variables : str or list of str, optional
        Columns to keep as variables. Each is constant within participants, or within stimuli.
    where : mapping, str or list of str, optional
        The rows to keep: ``{"block": [1, 2]}`` or ``"block=1,2"``. ``"block!=0"`` drops rows.
    rule : {"fusion", "expected-fusion", "non-auditory", "neither"}, default "fusion"
        What counts as fused, and which pairs of syllables are fitted.
    fusion : str, int or list, optional
        The answers that are fusions, such as a button's number.
    missing : str, int or list, optional
        Codes for a missing answer, count, variable or condition. With ``""``, only empty answers are missing.
    min_accuracy : float or str, default 0.9
        People below this accuracy on congruent trials are excluded. 0 keeps everyone.
    all_pairs : bool, default False
        Whether to fit every incongruent pair, and not only those of the rule.
    ignore_mishearing : bool, default False
        Whether to leave the hierarchical model uncorrected for answers to the sound alone.
    participants : path or DataFrame, optional
        A table of ids and participant variables.
    stimuli : path or DataFrame, optional
        A table of the stimuli's syllables and variables. For a survey, it says which column is which stimulus.
    answers : path, DataFrame or mapping, optional
        Answers and their meanings: a syllable, a category, "unanswered" or "unscored".
    sheet : str or int, optional
        The name or number of a workbook's sheet.
    encoding : str, optional
        The text encoding, such as ``"cp1251"``, if it is not recognised.

    Returns
    -------
    Dataset
        Its `audit` accounts for every row and column of the input.

    Raises
    ------
    DataError
        If the input is malformed, ambiguous or past a limit. The message names the place and the remedy.
    OptionError
        If an option names something that the data lack, or contradicts another.

    Examples
    --------
    >>> trials = pd.DataFrame({"id": "p1", "stimulus": "AbaVga", "visit": [1, 1, 2], "response": ["ba", "da", "da"]})
    >>> mcgurk.read(trials, condition="visit").counts["rate"].tolist()
    [0.5, 1.0]
    """
    options = Options.of(**{name: value for name, value in locals().items() if name != "source"})
    notes: list[Note] = []
    selection = select(load(source, options, notes), options, notes)
    records = (
        by_answer(selection.records, options) if selection.records.layout == TALLIES else selection.records
    )
    is_scored = "fused" in records.roles or records.layout == "matrix"
    meanings = {} if is_scored else answer_meanings(options)
    unaided = (
        not is_scored and needs_syllables(options.fusion, meanings) and not counts_categories(records.roles)
    )
    presented = presented_in(records, options, needs_syllables=unaided)
    scorer = (
        None
        if is_scored
        else Scorer(options.rule, options.fusion, options.missing, meanings, presented.pairs)
    )
    if not (fitted := presented.where(FITTED)).any():
        _nothing_to_fit(records, presented)
    records = with_conditions(records, options)
    controls = accounts.control_table(records, presented, notes)
    if labelled := controls.stimulus[controls.reason.isin([SAID_CONGRUENT, SAID_NO_MCGURK])].tolist():
        notes.append(labelled_controls(labelled))
    require_no_unmarked_practice(records, fitted, options)
    note_pooled_factors(records, fitted, notes)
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
    fates = {
        "congruent": presented.where(CONGRUENT),
        "control": ~fitted,
        **outcomes.fates,
        "used": outcomes.used,
    }
    audit = Audit(
        notes=tuple(accounts.with_exclusions_by_group(notes, data, options)),
        layout=records.layout,
        files=len(records.table.origins),
        scoring=outcomes.amounts.description,
        columns=accounts.column_roles(records, presented, data, options, notes),
        rows=accounts.fate_table(selection.dropped, records, **fates, unanswered=fitted),
        controls=controls,
        no_data=no_data,
        **outcomes.details,
    )
    saved = options.changed() | ({"rule": options.rule} if scorer and not options.fusion else {})
    return replace(data, reading_options=saved, audit=audit)


def _nothing_to_fit(records: Records, presented: Presented) -> NoReturn:
    uses = presented.use.present()
    title = records.table.title
    if NOT_MCGURK in uses:
        names = records.stimulus[presented.where(NOT_MCGURK)].present()
        raise DataError(
            f"{title}: no stimulus is a McGurk pair (auditory b or p with visual g or k): there are "
            f"{listing(names, 4)}. Check that {option('auditory')} and {option('visual')} are not swapped. "
            f"To fit other pairs, use "
            f"{option('all_pairs', True)} or {option('rule', 'non-auditory')}, or give each its own fusion in the "
            f"{option('stimuli')} table and use {option('rule', 'expected-fusion')}.",
            "all_pairs",
        )
    if UNKNOWN in uses:
        names = records.stimulus[presented.where(UNKNOWN)].present()
        raise DataError(
            f"{title}: the syllables of {listing(names, 4)} are not known, so the answers "
            f"({listing(records.value.present(), 5)}) cannot be scored. Give the syllables with "
            f"{option('auditory')} and {option('visual')} or in a {option('stimuli')} table, or say which answer "
            f"is a fusion with {option('fusion')}.",
            "fusion",
        )
    raise DataError(
        f"{title}: there is nothing to fit, as every stimulus is {' or '.join(uses)}. Check {option('where')}."
    )

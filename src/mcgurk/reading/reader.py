"""`read`: files to a Dataset, in the order that decides which trials are fitted."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from mcgurk.audit import Audit
from mcgurk.dataset import CONDITION, ITEM, Dataset
from mcgurk.errors import DataError, listing
from mcgurk.output import PathLike
from mcgurk.reading import accounts
from mcgurk.reading.assembly import assemble, with_named_variables
from mcgurk.reading.counts import amounts_of
from mcgurk.reading.design import CONGRUENT, FITTED, NOT_MCGURK, UNKNOWN, Design, design_of
from mcgurk.reading.files import load
from mcgurk.reading.options import MIN_ACCURACY, Options
from mcgurk.reading.records import Records
from mcgurk.reading.selection import Selection, select
from mcgurk.reading.side_tables import answer_meanings
from mcgurk.reading.table import Column, Flags, join
from mcgurk.reading.trials import Scores, score
from mcgurk.reading.variables import label
from mcgurk.scoring.answers import UNSCORED, Scorer
from mcgurk.scoring.exclusion import accuracy_table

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
    condition: str | None = None,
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
    `condition` makes each stimulus under each of a column's levels a stimulus of its own. `variables` names
    columns to keep; `participants` and `stimuli` are tables of more. `where` keeps rows: {"block": [1, 2]}
    or "block=1,2". `rule`, `fusion`, `answers` and `missing` say what answers mean, `min_accuracy` excludes
    people on congruent trials, and `all_pairs` fits every incongruent pair. The result's `audit` accounts
    for every row.
    """
    options = Options.of(**{name: value for name, value in locals().items() if name != "source"})
    notes: list[str] = []
    selection = select(load(source, options, notes), options, notes)
    records = selection.records
    is_typed = records.layout == "survey" or "response" in records.roles
    scorer = (
        Scorer(options.rule, options.fusion, options.missing, answer_meanings(options)) if is_typed else None
    )
    design = design_of(records, options, needs_syllables=scorer is not None and scorer.needs_syllables)
    if FITTED not in design.use.present():
        _nothing_to_fit(records, design)
    fitted = design.use.test(FITTED.__eq__)
    records, levels = _by_condition(records, options, fitted)
    details: dict[str, Any] = {"controls": accounts.control_table(records, design, notes)}
    kept, unscored = np.ones(len(records), bool), np.zeros(len(records), bool)
    if scorer is None:
        _note_already_scored(records, options, notes)
        amounts = amounts_of(records, options)
        answered = ~np.isnan(amounts.fused) & (True if amounts.trials is None else amounts.trials > 0)
    else:
        scores = score(records, design, scorer)
        amounts, answered, unscored = (
            scores.amounts(scorer),
            scores.scored,
            scores.category.test(UNSCORED.__eq__),
        )
        kept = _exclude(selection, design, scores, scorer, options, details, notes)
    used = fitted & kept & answered
    if not used.any():
        raise DataError(f"{records.table.title}: no answers are left to fit. {' '.join(notes)}".strip())
    if scorer is not None:
        details |= accounts.answer_tables(records, design, scores, used, kept, notes)
    rows = np.flatnonzero(used)
    data = assemble(records, design, amounts, rows, levels, notes)
    data = with_named_variables(data, records, rows, options.variables, notes)
    no_data = accounts.without_data(
        selection.everyone, data.participant_ids + details.get("excluded", ()), notes
    )
    fates = {"congruent": design.use.test(CONGRUENT.__eq__), "control": ~fitted, "excluded": ~kept}
    audit = Audit(
        notes=tuple(notes),
        layout=records.layout,
        files=len(records.table.origins),
        scoring=amounts.description,
        columns=accounts.column_roles(records, data),
        rows=accounts.fate_table(
            selection.dropped, **fates, unscored=unscored, unanswered=~answered, used=used
        ),
        no_data=no_data,
        **details,
    )
    saved = options.changed() | ({"rule": options.rule} if scorer and not options.fusion else {})
    return replace(data, condition=records.roles.get("condition"), reading_options=saved, audit=audit)


def _by_condition(records: Records, options: Options, fitted: Flags) -> tuple[Records, dict[str, Column]]:
    if options.condition is None:
        return records, {}
    name, level = records.column(options.condition, "condition")
    level = level.map(label).in_one_case()
    if (lacking := fitted & ~level.test(bool) & records.value.test(bool)).any():
        records.table.refuse(
            lacking.argmax(),
            f"the condition '{name}' is empty. Fill it in, or drop such rows with --where.",
            "condition",
        )
    stimulus = join(lambda item, each: f"{item} | {each}" if each else item, records.stimulus, level)
    levels = {ITEM: records.stimulus, CONDITION: level}
    return replace(records, stimulus=stimulus, roles=records.roles | {"condition": name}), levels


def _exclude(
    selection: Selection,
    design: Design,
    scores: Scores,
    scorer: Scorer,
    options: Options,
    details: dict[str, Any],
    notes: list[str],
) -> Flags:
    """The records of the people who are kept. Adds the figures on accuracy to `details`."""
    person = selection.records.person.compact()
    congruent = design.use.test(CONGRUENT.__eq__)
    rows = congruent & scores.scored
    codes_only = scorer.coded and not scores.share("auditory")[rows].any()
    if not rows.any() or codes_only:
        if options.min_accuracy:
            if rows.any():
                why = "the answers are codes. Give each code's syllable with --answers"
            elif not congruent.any() and options.where and selection.filtered_congruent():
                why = "--where removed the congruent trials. Keep them in the filter: they are never fitted"
            else:
                why = "there are no answered congruent trials" + " (--where removed none)" * bool(
                    options.where
                )
            notes.append(f"Exclusion on congruent accuracy could not run, because {why}.")
        return np.ones(len(rows), bool)
    codes, people = person.codes[rows], len(person.values)
    correct = np.bincount(codes, scores.share("auditory")[rows], people)
    accuracy = accuracy_table(
        person.values, correct, np.bincount(codes, minlength=people), options.min_accuracy
    )
    kept = ~accuracy.excluded.to_numpy()[person.codes]
    if not kept.any():
        raise DataError(
            "Everyone is excluded: the best accuracy on congruent trials is "
            f"{accuracy.accuracy.max():.0%}. Check the answer and syllable columns, or lower --min-accuracy.",
            "min_accuracy",
        )
    details |= accounts.accuracy_figures(accuracy, float(scores.share("fusion")[rows & kept].sum()), notes)
    return kept


def _nothing_to_fit(records: Records, design: Design) -> NoReturn:
    uses, title = design.use.present(), records.table.title
    if NOT_MCGURK in uses:
        raise DataError(
            f"{title}: no stimulus is a McGurk pair (auditory b or p with visual g or k). Check that "
            "--auditory and --visual are not swapped. To fit other pairs, pass --all-pairs or --rule "
            "non-auditory.",
            "all_pairs",
        )
    if UNKNOWN in uses:
        names = records.stimulus[design.use.test(UNKNOWN.__eq__)].present()
        raise DataError(
            f"{title}: the syllables of {listing(names, 4)} are not known, so the answers "
            f"({listing(records.value.present(), 5)}) cannot be scored. Give the syllables with --auditory "
            "and --visual or in a --stimuli table, or say which answer is a fusion with --fusion.",
            "fusion",
        )
    raise DataError(
        f"{title}: there is nothing to fit, as every stimulus is {' or '.join(uses)}. Check --where."
    )


def _note_already_scored(records: Records, options: Options, notes: list[str]) -> None:
    if records.layout == "trials" and options.min_accuracy:
        notes.append("Exclusion on congruent accuracy could not run, because the trials are already scored.")
    scoring = ("rule", "fusion", "answers", "min_accuracy")
    if unused := [f"--{name.replace('_', '-')}" for name in options.changed() if name in scoring]:
        notes.append(
            f"These data are already scored, so {' and '.join(unused)} changed no score and excluded nobody."
        )

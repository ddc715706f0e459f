"""The tables and notes of the audit."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.audit import FATES
from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import natural_key
from mcgurk.reading.columns.presented import AUDITORY_ONLY, CONGRUENT, FITTED, NOT_MCGURK, UNKNOWN, Presented
from mcgurk.reading.layouts.answered import Scores
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import MIN_ACCURACY
from mcgurk.reading.table import Column, combinations
from mcgurk.scoring.exclusion import below
from mcgurk.scoring.rules import CATEGORIES
from mcgurk.scoring.scorer import UNSCORED
from mcgurk.support.arrays import Mask
from mcgurk.support.errors import listing

_CONTROL_NOTES = {
    UNKNOWN: "The syllables of {} are not known, so they are controls. To fit them, list them in --stimuli.",
    NOT_MCGURK: "{} are incongruent but not McGurk pairs, so they are controls. --all-pairs fits them.",
}


def fate_table(dropped: Counter[str], **fates: Mask) -> pd.DataFrame:
    """A record has the first of `fates` that holds for it."""
    counts, settled = dropped.copy(), np.zeros(1, bool)
    for fate, rows in fates.items():
        counts[fate] += int((rows & ~settled).sum())
        settled = settled | rows
    return pd.DataFrame({"fate": FATES, "count": [counts[fate] for fate in FATES]})


def without_data(everyone: list[str], accounted: Iterable[str], notes: list[str]) -> tuple[str, ...]:
    known = set(map(str.casefold, accounted))
    names = sorted((name for name in everyone if name.casefold() not in known), key=natural_key)
    if names:
        notes.append(f"There are no data to fit for {listing(names)}.")
    return tuple(names)


def tally(rows: Mask | slice, **columns: Column) -> pd.DataFrame:
    """How many of these rows have each combination of values, commonest first."""
    chosen = {name: column[rows] for name, column in columns.items()}
    joint, firsts = combinations(*(column.codes for column in chosen.values()))
    table = {
        name: np.array(column.values, dtype=object)[column.codes[firsts]] for name, column in chosen.items()
    }
    counted = pd.DataFrame({**table, "count": np.bincount(joint)})
    return counted.sort_values(
        ["count", *columns], ascending=[False] + [True] * len(columns), ignore_index=True
    )


def in_id_order(table: pd.DataFrame) -> pd.DataFrame:
    ids = table.iloc[:, 0].tolist()
    return table.iloc[sorted(range(len(ids)), key=lambda row: natural_key(ids[row]))].reset_index(drop=True)


def column_roles(records: Records, presented: Presented, data: Dataset) -> pd.DataFrame:
    roles = dict.fromkeys(records.table.names, "not used")
    for table, role in [
        (data.unnamed_stimulus_columns, "not used; constant within stimulus"),
        (data.unnamed_participant_columns, "not used; constant within participant"),
        (data.stimulus_variables, "stimulus variable"),
        (data.participant_variables, "participant variable"),
    ]:
        roles |= {name: role for name in table.columns if name in roles}
    if records.wide:
        roles |= dict.fromkeys(
            records.header.values, "stimulus" if records.layout == "matrix" else "response"
        )
    roles |= {name: role for role, name in records.roles.items() if name in roles}
    roles |= {name: "condition" for name in records.levels if name in roles}
    for side, kind, variables in [
        (records.about_people, "participant", data.participant_variables),
        (records.about_stimuli, "stimulus", data.stimulus_variables),
    ]:
        for name in side.names if side is not None else ():
            parts = [
                role for role, column in presented.side_roles.items() if column == name and kind == "stimulus"
            ]
            parts += [f"{kind} variable"] * (name in variables)
            parts += ["condition"] * (name in records.levels)
            roles[f"{name} ({kind} table)"] = "; ".join(parts) or "not used"
    return pd.DataFrame({"column": list(roles), "role": list(roles.values())})


def control_table(records: Records, presented: Presented, notes: list[str]) -> pd.DataFrame:
    rows = presented.use.test(lambda use: use not in (FITTED, CONGRUENT))
    controls = in_id_order(tally(rows, stimulus=records.stimulus, reason=presented.use))
    for reason, note in _CONTROL_NOTES.items():
        if names := [name[:60] for name in controls.stimulus[controls.reason == reason]]:
            notes.append(note.format(listing(names, 4)))
    return controls


def answer_tables(
    records: Records, presented: Presented, scores: Scores, used: Mask, kept: Mask, notes: list[str]
) -> dict[str, Any]:
    """`used` are the records that are fitted, and `kept` those of the people who were not excluded."""
    kinds = presented.use.map(lambda use: use if use in (FITTED, CONGRUENT) else "control")
    answers = tally(slice(None), answer=scores.answer, trial_type=kinds, category=scores.category)
    unscored = answers[(answers.category == UNSCORED) & (answers.trial_type != "control")]
    if len(unscored):
        notes.append(
            f"Unscored, because they are not syllables: {unscored['count'].sum():,} answers in all, such as "
            f"{listing(dict.fromkeys(text[:30] for text in unscored.answer), 5)}. They are neither fused "
            "nor trials. To score them, give their meanings with --answers."
        )
    alone = presented.where(AUDITORY_ONLY) & scores.scored & kept
    alone &= np.array([bool(pair.auditory) for pair in presented.pairs])[presented.pair]
    return {
        "answers": answers,
        "shares": _shares(records.stimulus, scores, used),
        "misheard": _misheard(records, presented, scores, alone, notes) if alone.any() else pd.DataFrame(),
    }


def _shares(stimulus: Column, scores: Scores, rows: Mask) -> pd.DataFrame:
    owner, code = stimulus.codes[rows], scores.code[rows]
    joint, firsts = combinations(owner, code)
    sums = pd.DataFrame(scores.table[code[firsts]], columns=CATEGORIES).assign(trials=1)
    sums = sums.mul(np.bincount(joint), axis=0).groupby(owner[firsts]).sum()
    names = [stimulus.values[position] for position in sums.index]
    shares = {name: sums[name] / sums.trials for name in CATEGORIES}
    return in_id_order(pd.DataFrame({"stimulus": names, "trials": sums.trials, **shares}))


def _misheard(
    records: Records, presented: Presented, scores: Scores, rows: Mask, notes: list[str]
) -> pd.DataFrame:
    sound = records.stimulus
    if "stimulus" not in records.roles and not records.wide:  # with no face, pairs that share a sound are one
        sound = Column.of(["A" + "".join(map("".join, pair.auditory)) for pair in presented.pairs])[
            presented.pair
        ]
    table = _shares(sound, scores, rows).rename(columns={"auditory": "accuracy"})
    table = table.loc[below(table.accuracy.to_numpy(), MIN_ACCURACY), ["stimulus", "trials", "accuracy"]]
    errors = tally(rows & (scores.share("auditory") < 1), stimulus=sound, heard_as=scores.answer)
    if len(table):
        notes.append(
            f"Without the face, people hear {listing(table.stimulus)} correctly on under "
            f"{MIN_ACCURACY:.0%} of trials. Some of what counts as fusion for these sounds may be "
            "mishearing; see the audit's table."
        )
    return table.merge(errors.drop_duplicates("stimulus").drop(columns="count"), on="stimulus")


def accuracy_figures(accuracy: pd.DataFrame, fusions: float, notes: list[str]) -> dict[str, Any]:
    # The excluded come first. Length before letters puts p2 before p10, at little cost for many people.
    order = accuracy.assign(kept=~accuracy.excluded, length=accuracy.participant.str.len())
    accuracy = accuracy.loc[order.sort_values(["kept", "length", "participant"]).index].reset_index(drop=True)
    excluded, unchecked = accuracy[accuracy.excluded], accuracy.participant[accuracy.trials == 0]
    if len(excluded):
        notes.append(
            f"{len(excluded):,} of {len(accuracy):,} people are excluded for {excluded.reason.iloc[0]}: "
            f"{listing(excluded.participant)}. --min-accuracy sets the limit."
        )
    if len(unchecked):
        notes.append(f"{listing(unchecked)} answered no congruent trial, and are kept unchecked.")
    kept = accuracy[~accuracy.excluded]
    return {
        "accuracy": accuracy,
        "excluded": tuple(excluded.participant),
        "congruent_trials": int(kept.trials.sum()),
        "congruent_fusions": round(fusions, 2),
        "accuracy_mean": float(kept.accuracy.mean()),
        "accuracy_sem": float(kept.accuracy.sem()),
        "accuracy_range": (float(kept.accuracy.min()), float(kept.accuracy.max())),
    }

"""The tables and notes of the audit."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.audit import FATES
from mcgurk.data.dataset import Dataset
from mcgurk.data.excluded import by_group, exclusions_by, makes_groups
from mcgurk.data.labels import natural_key
from mcgurk.reading.columns.names import is_summary
from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.columns.presented import Presented
from mcgurk.reading.layouts.answered import Scores, shortened
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.platforms import bookkeeping_columns
from mcgurk.reading.table import Column, combinations, find_name
from mcgurk.scoring.exclusion import falls_short, people_excluded
from mcgurk.scoring.rules import CATEGORIES, MIN_ACCURACY
from mcgurk.scoring.scorer import UNSCORED
from mcgurk.scoring.syllables import written
from mcgurk.scoring.trial_types import AUDITORY_ONLY, CONGRUENT, FITTED, NOT_MCGURK, UNKNOWN
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import listing
from mcgurk.support.notes import CAUTION, INFO, Note, as_routine, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import counted, fine_percent

_SHOWN = 4  # examples in a note
_ROUTINE_UNSCORED = 0.05  # of one person's trials
# Notes on a column that was put to use, and that use.
_ROLES_IN_NOTES = {"practice_left_out": "tells which rows are practice", "talkers_kept_apart": "talker"}


def fate_table(dropped: Counter[str], records: Records, **fates: Mask) -> pd.DataFrame:
    """A record has the first of `fates` that holds for it, and a row of counts the first that holds for any."""
    if records.times is not None:
        fates = {
            fate: np.asarray(each.reshape(-1, len(records.header.values)).any(axis=1))
            for fate, each in fates.items()
        }
    counts = dropped.copy()
    settled = np.zeros(1, bool)
    for fate, rows in fates.items():
        counts[fate] += int(np.count_nonzero(rows & ~settled))
        settled = settled | rows
    return pd.DataFrame({"fate": FATES, "count": [counts[fate] for fate in FATES]})


def without_data(everyone: list[str], accounted: Iterable[str], notes: list[Note]) -> tuple[str, ...]:
    known = set(map(str.casefold, accounted))
    others = (name for name in everyone if name.casefold() not in known)
    names = sorted((name for name in others if not is_summary(name)), key=natural_key)
    if names:
        notes.append(_people_without_data(names))
    return tuple(names)


@note(INFO)
def _people_without_data(participants: Sequence[str]) -> str:
    return f"There are no data to fit for {listing(participants)}."


def with_exclusions_by_group(notes: list[Note], data: Dataset, options: Options) -> list[Note]:
    """The note on exclusion gains the groups of each variable that was named and that could make groups."""
    if data.excluded_part is None:
        return notes
    named = dict.fromkeys(find_name(name, data.participant_variables.columns) for name in options.variables)
    groups = [name for name in named if name and makes_groups(data, name)]
    losses = {
        group: each
        for name in groups
        for group, each in by_group(exclusions_by(data, [name]), [name]).items()
    }
    return [
        people_excluded(**each.fields, by_group=losses) if losses and each.code == "people_excluded" else each
        for each in notes
    ]


def tally(rows: Mask | Indices, times: Array | Indices | None = None, **columns: Column) -> pd.DataFrame:
    """How many of these rows have each combination of values, commonest first. Each row counts so many `times`."""
    chosen = {name: column[rows] for name, column in columns.items()}
    joint, firsts = combinations(*(column.codes for column in chosen.values()))
    table = pd.DataFrame({name: column[firsts].texts() for name, column in chosen.items()})
    table = table.assign(count=np.bincount(joint, times).round().astype(np.int64)).sort_values(list(columns))
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def in_id_order(table: pd.DataFrame) -> pd.DataFrame:
    ids = table.iloc[:, 0].tolist()
    return table.iloc[sorted(range(len(ids)), key=lambda row: natural_key(ids[row]))].reset_index(drop=True)


def column_roles(
    records: Records, presented: Presented, data: Dataset, options: Options, notes: list[Note]
) -> pd.DataFrame:
    roles = dict.fromkeys(records.table.names, "not used")
    for table, ids, kind in [
        (data.unnamed_stimulus_columns, records.stimulus, "stimulus"),
        (data.unnamed_participant_columns, records.person, "participant"),
    ]:
        constant = (name for name in table.columns if name in roles and _is_constant(records, name, ids))
        roles |= dict.fromkeys(constant, f"not used; constant within {kind}")
    roles |= dict.fromkeys(bookkeeping_columns(records.table), "tells which rows are trials")
    for each in notes:
        if each.code in _ROLES_IN_NOTES and each.fields["column"] in roles:
            roles[each.fields["column"]] = _ROLES_IN_NOTES[each.code]
    if presented.labelled_by in roles:
        roles[presented.labelled_by] = "tells which rows are controls"
    filters = [each.column for each in options.where]
    roles |= {name: "filter" for name in map(records.table.find, filters) if name}
    for table, role in [
        (data.stimulus_variables, "stimulus variable"),
        (data.participant_variables, "participant variable"),
    ]:
        roles |= {name: role for name in table.columns if name in roles}
    if records.wide:
        of_matrix = "participant" if "stimulus" in records.roles else "stimulus"
        roles |= dict.fromkeys(records.header.values, of_matrix if records.layout == "matrix" else "response")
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
            if name in variables:
                parts.append(f"{kind} variable")
            if name in records.levels:
                parts.append("condition")
            if any(find_name(each, [name]) and not records.table.find(each) for each in filters):
                parts.append("filter")
            roles[f"{name} ({kind} table)"] = "; ".join(parts) or "not used"
    return pd.DataFrame({"column": list(roles), "role": list(roles.values())})


def _is_constant(records: Records, name: str, ids: Column) -> bool:
    """On all the rows, fitted or not. A value that each id has only once, as of a single trial, shows nothing."""
    if records.wide:
        return True
    column = records.table[name]
    owners, codes = ids.codes, column.in_one_case().codes
    if (empty := column.test(is_blank)).any():
        owners, codes = owners[~empty], codes[~empty]
    value = np.full(len(ids.values), -1)
    value[owners] = codes
    return len(owners) > int((value >= 0).sum()) and np.array_equal(value[owners], codes)


def control_table(records: Records, presented: Presented, notes: list[Note]) -> pd.DataFrame:
    rows = presented.use.test(lambda use: use not in (FITTED, CONGRUENT))
    controls = in_id_order(tally(rows, stimulus=records.stimulus, reason=presented.use))
    for reason, noted in [(UNKNOWN, _syllables_unknown), (NOT_MCGURK, _not_mcgurk_pairs)]:
        if names := controls.stimulus[controls.reason == reason].tolist():
            notes.append(noted(names))
    return controls


@note(CAUTION)
def _syllables_unknown(stimuli: Sequence[str]) -> str:
    return (
        f"The syllables of {listing(stimuli, _SHOWN)} are not known, so they are controls. To fit them, list "
        f"them in the {option('stimuli')} table."
    )


@note(INFO)
def _not_mcgurk_pairs(stimuli: Sequence[str]) -> str:
    return (
        f"{listing(stimuli, _SHOWN)} are incongruent but not McGurk pairs, so they are controls. To fit them, "
        f"use {option('all_pairs', True)}."
    )


def answer_tables(
    records: Records, presented: Presented, scores: Scores, used: Mask, kept: Mask, notes: list[Note]
) -> dict[str, Any]:
    """`used` are the records that are fitted, and `kept` those of the people who were not excluded."""
    answers = _distinct_answers(presented, scores)
    unscored = answers[(answers.category == UNSCORED) & (answers.trial_type != "control")]
    if len(unscored):
        notes.append(_note_on_unscored(unscored, records, presented, scores, kept))
    alone = presented.where(AUDITORY_ONLY) & scores.scored & kept
    if alone.any():  # where some answers are codes, nothing is known of accuracy
        alone &= np.array([bool(pair.auditory) for pair in presented.pairs])[presented.pair]
        alone &= ~np.isin(presented.kind, presented.kind[alone & scores.vague])
    return {
        "answers": answers,
        "shares": _shares(records.stimulus, scores, used),
        "misheard": _misheard(records, presented, scores, alone, notes) if alone.any() else pd.DataFrame(),
    }


def _note_on_unscored(
    unscored: pd.DataFrame, records: Records, presented: Presented, scores: Scores, kept: Mask
) -> Note:
    """A few stray answers are routine. They are a caution once they take a fair share of somebody's trials."""
    fitted = presented.where(FITTED)
    counted_in = fitted | presented.where(CONGRUENT)
    rows = np.flatnonzero(counted_in & scores.category.test(UNSCORED.__eq__))
    lost = np.ones(len(rows)) if scores.times is None else scores.times[rows]
    person = records.person
    trials = np.bincount(person.codes.compress(counted_in), scores.times_at(counted_in))
    matters = (np.bincount(person.codes[rows], lost, len(trials)) > _ROUTINE_UNSCORED * trials).any()
    told = _answers_unscored(
        int(unscored["count"].sum()),
        list(dict.fromkeys(unscored.answer)),
        round(lost[fitted[rows] & kept[rows]].sum()),
    )
    return told if matters else as_routine(told)


@note(CAUTION)
def _answers_unscored(count: int, answers: Sequence[str], fitted: int) -> str:
    """`fitted` are those on trials that would have been fitted, which the summary counts."""
    examples = listing(dict.fromkeys(map(shortened, answers)), 5)
    rest = f", and {count - fitted:,} on congruent trials or from excluded people" if count > fitted else ""
    return (
        f"Unscored, because they are not syllables: {counted(fitted, 'answer')} on trials to be fitted{rest}. Such "
        f"answers, like {examples}, are neither fused nor trials. To score them, give their meanings with "
        f"{option('answers')}."
    )


def _distinct_answers(presented: Presented, scores: Scores) -> pd.DataFrame:
    uses = presented.use.values
    place = scores.code * len(uses)
    place += presented.use.codes
    times = np.bincount(place, scores.times)
    found = np.flatnonzero(times)
    code, use = np.divmod(found, len(uses))
    examples = scores.examples[code]
    return tally(
        np.arange(len(found)),
        times[found],
        answer=scores.answer[examples],
        trial_type=Column(use, uses).map(lambda use: use if use in (FITTED, CONGRUENT) else "control"),
        category=scores.category[examples],
    )


def _shares(stimulus: Column, scores: Scores, rows: Mask) -> pd.DataFrame:
    # A trial can be shared out in only a few ways, so it is enough to count each stimulus's trials of each way.
    ways, way = np.unique(scores.table, axis=0, return_inverse=True)
    chosen = np.flatnonzero(rows)
    place = stimulus.codes[chosen] * len(ways) + way.ravel()[scores.code[chosen]]
    times = np.bincount(place, scores.times_at(chosen), len(stimulus.values) * len(ways)).reshape(
        -1, len(ways)
    )
    trials = times.sum(axis=1)
    seen = trials > 0
    table = pd.DataFrame(
        {
            "stimulus": np.array(stimulus.values, dtype=object)[seen],
            "trials": trials[seen].round().astype(np.int64),
        }
    )
    table[list(CATEGORIES)] = times[seen] @ ways / trials[seen, None]
    return in_id_order(table)


def _misheard(
    records: Records, presented: Presented, scores: Scores, alone: Mask, notes: list[Note]
) -> pd.DataFrame:
    sound = records.stimulus
    if "stimulus" not in records.roles and not records.wide:  # with no face, pairs that share a sound are one
        sound = Column.of(["A" + written(pair.auditory) for pair in presented.pairs])[presented.pair]
    table = _shares(sound, scores, alone).rename(columns={"auditory": "accuracy"})
    table = table.loc[
        falls_short(table.accuracy.to_numpy(), MIN_ACCURACY), ["stimulus", "trials", "accuracy"]
    ]
    if table.empty:
        return table.assign(heard_as="")
    rows = np.flatnonzero(alone & sound.test(set(table.stimulus).__contains__))
    joint, firsts = combinations(sound.codes[rows], scores.code[rows])
    errors: dict[str, Counter[str]] = {name: Counter() for name in table.stimulus}
    fitted = {}
    for row, times in zip(rows[firsts], np.bincount(joint, scores.times_at(rows)), strict=True):
        played = presented.pair_at(row).heard.text
        said = scores.said[scores.code[row]]
        for answer in said:
            errors[sound.at(row)][answer] += 0 if answer == played else times / len(said)
        if not np.isnan(scores.as_mcgurk[scores.code[row]]):
            fitted[sound.at(row)] = played
    table["heard_as"] = [max(sorted(errors[name]), key=errors[name].__getitem__) for name in table.stimulus]
    table = table.reset_index(drop=True)
    if fitted:
        listed = table.assign(sound=table.stimulus.map(fitted)).dropna().to_dict("records")
        notes.append(_sounds_misheard([each["stimulus"] for each in listed], listed))
    return table


@note(CAUTION)
def _sounds_misheard(stimuli: Sequence[str], sounds: Sequence[Mapping[Any, Any]]) -> str:
    clauses = [
        f"'{each['sound']}' in '{each['stimulus']}' on {fine_percent(each['accuracy'])}"
        + ("" if each["heard_as"] in CATEGORIES else f" (most often taken for '{each['heard_as']}')")
        for each in sounds[:_SHOWN]
    ]
    more = f"; and {len(stimuli) - _SHOWN:,} more" if len(stimuli) > _SHOWN else ""
    return (
        f"Without the face, people hear some fitted sounds correctly on under {MIN_ACCURACY:.0%} of trials: "
        f"{'; '.join(clauses)}{more}. Some of the observed fusion for these sounds may be mishearing."
    )

"""Gorilla: a row for every screen and event, of which only the responses are trials."""

import numpy as np

from mcgurk.reading.table import Column, TextTable, combinations, first_repeat, name_key
from mcgurk.scoring.syllables import stimulus_syllables
from mcgurk.support.arrays import Mask
from mcgurk.support.remedies import option

# The column that says what kind of event a row is, in Task Builder 1 and in Task Builder 2.
_KIND_COLUMNS = {"zonetype", "responsetype"}
# The columns that tell one trial from another, and one response from another within a trial.
_TRIAL_COLUMNS = (
    "participantprivateid",
    "participantpublicid",
    "treenodekey",
    "repeatkey",
    "display",
    "trialnumber",
)
_SOURCE_COLUMNS = ("screen", "screenname", "screennumber", "attempt", "objectname", "zonename")


def kind_columns(table: TextTable) -> list[str]:
    names = {name_key(name): name for name in table.names}
    return [names[key] for key in names.keys() & _KIND_COLUMNS] if "eventindex" in names else []


def other_events(table: TextTable) -> Mask:
    rows = np.zeros(len(table), bool)
    for name in kind_columns(table):
        rows |= table[name].test(lambda kind: not kind.lower().startswith("response"))
    return rows


def one_response_each(table: TextTable, stimulus: Column, answer: Column) -> Column:
    """Each row's stimulus, which is emptied on clicks that only lead on. Two real responses are refused."""
    names = {name_key(name): name for name in table.names}
    sources = [names[key] for key in _SOURCE_COLUMNS if key in names]
    if not ({"eventindex", "trialnumber"} <= names.keys() and sources and stimulus.present()):
        return stimulus
    rows = np.flatnonzero(stimulus.test(bool))
    keys = [table.files, stimulus, *(table[names[key]] for key in _TRIAL_COLUMNS if key in names)]
    trial = combinations(*(key.codes[rows] for key in keys))[0]
    source = combinations(*(table[name].codes[rows] for name in sources))[0]
    in_trials = np.bincount(source[combinations(trial, source)[1]])
    clicks = np.zeros(len(rows), bool)
    if in_trials.sum() > trial.max() + 1:
        for each in np.flatnonzero(in_trials > (trial.max() + 1) / 2):
            clicks |= (source == each) & _only_leads_on(answer[rows[source == each]])
    if clicks.all():
        clicks[:] = False
    left = np.flatnonzero(~clicks)
    left = left[combinations(trial[left], source[left])[1]]
    if repeat := first_repeat(trial[left]):
        row, earlier = rows[left[list(repeat)]]
        name = next(name for name in sources if table[name].at(row) != table[name].at(earlier))
        first = table[name].at(earlier)
        table.refuse(
            row,
            f"this trial has a second response: '{name}' is '{table[name].at(row)}' here, and '{first}' "
            f"before. Keep the one that says what was heard, as with {option('where', f'{name}={first}')}.",
            "where",
        )
    return stimulus.emptied(np.isin(np.arange(len(table)), rows[clicks]))


def _only_leads_on(answer: Column) -> bool:
    """Always the same word, which is no syllable, number or letter."""
    word, *others = answer.present() or [""]
    return not others and len(word) != 1 and not word.isdecimal() and not stimulus_syllables(word)

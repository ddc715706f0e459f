"""jsPsych: a row for each screen, so that a clip and its answer may be on different rows."""

import json
import re

import numpy as np
import pandas as pd

from mcgurk.reading.columns.names import usual_ranks
from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.platforms.keyboard import only_go_on
from mcgurk.reading.table import Column, TextTable, combinations
from mcgurk.scoring.syllables import stem
from mcgurk.support.arrays import Indices, Mask

# How the names of plugins start, and words in the names of those that take a rating.
_CLIPS = ("video-", "audio-")
_SCREENS = ("survey", "html-", "image-", "canvas-")
_RATINGS = ("slider", "likert")
_FIRST_BUTTON = "0"
_MOST_TIME_OUTS = 0.5  # as a share of the answers to a question
# What plugins record of their own accord, and leave empty on other plugins' rows.
_OWN_COLUMNS = {"rt", "stimulus", "response", "responses", "rt_key_duration", "question_order"}
# How well a kind of screen suits being the question.
_NEVER_ANSWERED, _SELDOM_OR_ALIKE, _ASKS = range(3)


def plugin_columns(table: TextTable) -> list[str]:
    return ["trial_type"] if {"trial_type", "trial_index"} <= table.cells.keys() else []


def buttons(table: TextTable, answers: list[str]) -> set[str]:
    """Buttons are numbered from 0, so all those below one that was pressed were there, even if nobody chose them."""
    if not plugin_columns(table) or not any("button" in name for name in table["trial_type"].present()):
        return set()
    return set(
        map(str, range(max((int(each) for each in answers if re.fullmatch("[0-9]{1,2}", each)), default=0)))
    )


def clips_with_answers(table: TextTable, stimulus: Column, answer: Column) -> tuple[Column, Column]:
    """Each row's stimulus and answer. A clip that takes no answer has that of the question after it."""
    if not plugin_columns(table):
        return stimulus, answer
    plugin = table["trial_type"]
    is_clip = plugin.test(lambda name: name.startswith(_CLIPS)) & stimulus.test(bool)
    if not is_clip.any():
        return stimulus, answer
    is_screen = plugin.test(lambda name: name.startswith(_SCREENS))
    may_ask = is_screen & ~plugin.test(lambda name: any(word in name for word in _RATINGS))
    clip_before = _clip_before(table, is_clip)
    screens = np.flatnonzero(may_ask & (clip_before >= 0))
    questions = np.concatenate(
        [
            _questions(plugin, answer, np.flatnonzero(is_clip & (plugin.codes == code)), screens, clip_before)
            for code in np.unique(plugin.codes[is_clip])
        ]
    )
    clips = clip_before[questions]
    answers = answer.codes.copy()
    answers[clips] = answers[questions]

    # The trial is the row that has the experimenter's own columns, such as the syllables.
    moved = _described(table, questions) > _described(table, clips)
    clips, questions = clips[moved], questions[moved]
    stems = stimulus.map(stem).codes
    names = stimulus.codes.copy()
    names[questions] = names[np.where(stems[questions] == stems[clips], questions, clips)]
    is_screen[questions] = False
    is_screen[clips] = True
    return Column(names, stimulus.values).emptied(is_screen), Column(answers, answer.values)


def with_usual_field(stimulus: Column, answer: Column) -> Column:
    """Where most trials' forms have one field, such as {"Q0": "da"}, it is the answer in those with more too."""
    forms = {cell: fields for cell in answer.values if (fields := _fields(cell))}
    if all(len(fields) == 1 for fields in forms.values()):
        return answer
    only_field = {cell: next(iter(fields)) for cell, fields in forms.items() if len(fields) == 1}
    alone = answer[stimulus.test(bool)].map(lambda cell: only_field.get(cell, ""))
    usual = alone.values[alone.counts.argmax()]
    if not usual:
        return answer
    return answer.map(
        lambda cell: json.dumps({usual: forms[cell][usual]}) if usual in forms.get(cell, ()) else cell
    )


def _fields(cell: str) -> dict[str, object]:
    try:
        return json.loads(cell) if cell.startswith('{"') else {}
    except (ValueError, RecursionError):
        return {}


def _clip_before(table: TextTable, is_clip: Mask) -> Indices:
    """For each row, the last clip up to it, or -1 if a filter has dropped that clip or the run has none yet."""
    starts = Column.of(table.cells["trial_type"]).test(lambda name: name.startswith(_CLIPS))
    starts |= Column.of(table.cells["trial_index"]).test("0".__eq__)
    starts[1:] |= np.diff(table.file) != 0
    stretch = np.cumsum(starts)[table.rows]
    clip = np.full(stretch.max() + 1, -1)
    clip[stretch[is_clip]] = np.flatnonzero(is_clip)
    return clip[stretch]


def _questions(
    plugin: Column, answer: Column, clips: Indices, screens: Indices, clip_before: Indices
) -> Indices:
    """Of the screens that follow these clips of one plugin, those that hold the clips' answers."""
    screens = screens[np.isin(clip_before[screens], clips)]
    if not len(screens):
        return screens
    # A kind of screen is a plugin at one place after the clip, such as the second html-keyboard-response.
    place = pd.Series(screens).groupby([clip_before[screens], plugin.codes[screens]]).cumcount().to_numpy()
    kind = combinations(plugin.codes[screens], place)[0]
    suits = np.array([_suits(answer[screens[kind == each]]) for each in range(kind.max() + 1)])[kind]
    is_typed = plugin[screens].test("survey-text".__eq__)
    suits[is_typed & (place == 0) & (suits != _NEVER_ANSWERED)] = _ASKS
    given = _given(answer[clips])
    if not given or only_go_on(given):
        wanted = suits > _NEVER_ANSWERED
    elif given == {_FIRST_BUTTON} and len(np.unique(clip_before[screens[suits == _ASKS]])) > len(clips) / 2:
        wanted = suits == _ASKS  # the clip's one button is Continue
    else:
        # The clips take the answers, so one without is a time-out, unless it is typed straight afterwards.
        wanted = is_typed & (screens == clip_before[screens] + 1) & answer.test(is_blank)[screens - 1]
    best_first = screens[wanted][np.argsort(-suits[wanted], kind="stable")]
    return best_first[np.unique(clip_before[best_first], return_index=True)[1]]


def _given(answer: Column) -> set[str]:
    """A table that went through pandas or R may have button 0 as 0.0."""
    return {each.removesuffix(".0") for each in answer.present() if not is_blank(each)}


def _suits(answer: Column) -> int:
    given = _given(answer)
    if only_go_on(given):
        return _NEVER_ANSWERED
    return (
        _ASKS
        if given != {_FIRST_BUTTON} and answer.test(is_blank).mean() < _MOST_TIME_OUTS
        else _SELDOM_OR_ALIKE
    )


def _described(table: TextTable, rows: Indices) -> Indices:
    """How many of the experimenter's columns each row fills. Syllables outweigh all the others."""
    count = np.zeros(len(rows), np.intp)
    for name in table.cells.keys() - _OWN_COLUMNS:
        weight = len(table.cells) if usual_ranks(name).keys() & {"auditory", "visual"} else 1
        count += weight * ~table.sample(name, rows).test(is_blank)
    return count

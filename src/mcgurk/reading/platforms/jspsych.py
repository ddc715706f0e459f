"""jsPsych: a row for each screen, so that a clip and its answer may be on different rows."""

import numpy as np

from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.table import Column, TextTable

# How the names of plugins start.
_CLIPS = ("video-", "audio-")
_QUESTIONS = ("survey", "html-")


def trials_of_screens(table: TextTable, stimulus: Column, answer: Column) -> tuple[Column, Column]:
    """Each row's stimulus and answer. A question straight after a clip holds that clip's answer."""
    if not {"trial_type", "trial_index"} <= table.cells.keys():
        return stimulus, answer
    plugin = table["trial_type"]
    clip = plugin.test(lambda name: name.startswith(_CLIPS)) & stimulus.test(bool)
    if not clip.any():
        return stimulus, answer
    question = plugin.test(lambda name: name.startswith(_QUESTIONS))
    follows = np.diff(table.place[table.rows]) == 1
    asked = np.flatnonzero((clip & answer.test(is_blank))[:-1] & question[1:] & follows)
    codes = answer.codes.copy()
    codes[asked] = codes[asked + 1]
    return stimulus.emptied(question), Column(codes, answer.values)

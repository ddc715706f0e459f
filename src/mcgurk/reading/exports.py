"""What experiment platforms add to a plain table: rows of labels, and rows that are not trials."""

import re

import numpy as np

from mcgurk.reading.numbers import is_blank
from mcgurk.reading.table import Column, Flags, Table, name_key

_QUALTRICS = {"startdate", "enddate", "responseid", "recordeddate", "ipaddress", "durationinseconds"}


def survey_header(names: list[str], below: list[list[str]]) -> tuple[list[str], int]:
    """The columns' names, and how many of the two rows below them are labels and not people."""
    if not below:
        return names, 0
    imports = [any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row) for row in below]
    labels = dict(zip(names, below[0], strict=True))
    if labels.get("V1") == "ResponseID":  # Qualtrics' legacy format names its own columns in the second row
        return [labels[name] if re.fullmatch("V[0-9]+", name) else name for name in names], 1 + any(imports)
    if any(imports):
        return names, imports.index(True) + 1
    keys = {name_key(name): cell for name, cell in labels.items()}
    qualtrics = any(name_key(keys[key]) == key for key in _QUALTRICS & keys.keys())
    sosci = {"case", "questnnr"} <= keys.keys() and not re.match("[0-9]", keys["case"])
    return names, int(qualtrics or sosci)


def bookkeeping(table: Table) -> Flags:
    """Gorilla's rows for screens and events other than a response, and Qualtrics' previews and spam."""
    keys = {name_key(name): name for name in table.names}
    rows = np.zeros(len(table), bool)
    if "eventindex" in keys:
        for key in keys.keys() & {"zonetype", "responsetype"}:
            rows |= table[keys[key]].test(lambda kind: not kind.lower().startswith("response"))
    if {"responseid", "status"} <= keys.keys():
        tests = {"survey preview", "survey test", "spam", "1", "2", "8"}
        rows |= table[keys["status"]].test(lambda status: status.lower() in tests)
    return rows


def trials_of_screens(table: Table, stimulus: Column, answer: Column) -> tuple[Column, Column]:
    """jsPsych writes a row for each screen. A question straight after a clip holds that clip's answer."""
    if not {"trial_type", "trial_index"} <= table.cells.keys():
        return stimulus, answer
    plugin = table["trial_type"]
    clip = plugin.test(lambda name: name.startswith(("video-", "audio-"))) & stimulus.test(bool)
    if not clip.any():
        return stimulus, answer
    question = plugin.test(lambda name: name.startswith(("survey", "html-")))
    follows = np.diff(table.place[table.rows]) == 1
    asked = np.flatnonzero((clip & answer.test(is_blank))[:-1] & question[1:] & follows)
    codes = answer.codes.copy()
    codes[asked] = codes[asked + 1]
    return stimulus.emptied(question), Column(codes, answer.values)

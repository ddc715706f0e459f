"""BIDS: a folder in which the files' names tell what they hold, and whose they are."""

import re
from pathlib import Path

from mcgurk.reading.table import TextTable

FOLDERS_WITHOUT_TRIALS = ("derivatives", "sourcedata")
_SUBJECT = re.compile(r"(?<![A-Za-z0-9])sub-[A-Za-z0-9]+")


def holds_trials(file: Path) -> bool:
    return file.name.endswith(("_events.tsv", "_beh.tsv"))


def subject_in(file_name: str) -> str | None:
    found = _SUBJECT.search(file_name)
    return found[0] if found else None


def without_prefix(participant: str) -> str:
    return participant.removeprefix("sub-")


def stimulus_columns(table: TextTable) -> list[str]:
    """The column that tells a table of events' stimuli apart when it has no stim_file."""
    return ["trial_type"] if {"trial_type", "onset"} <= table.cells.keys() else []

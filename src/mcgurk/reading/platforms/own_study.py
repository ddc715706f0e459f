"""The studies that `build_experiment` makes: their folder, and their rows from the lab or from JATOS.

A run is one file in the lab, or one study result on JATOS. A sitting is one person's way through a study. It takes
several runs if they started again online, and its trials come in the same order each time.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from mcgurk.reading.columns.numbers import numbers_by_row
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column, TextTable
from mcgurk.support.arrays import Mask
from mcgurk.support.errors import DataError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.output import STUDY_FILE
from mcgurk.support.remedies import option
from mcgurk.support.wording import counted

STUDY_FORMAT = "mcgurk-study"
DATA_FOLDER = "data"
DISPARITIES_FILE = "calibration/disparities.csv"
SESSION = "session"
# A rate from a few trials would weigh as much in the means as one from them all.
_LEAST_SHARE_ANSWERED = 0.5
_STUDY = "mcgurk_study"
_RUN = "jatos_run"
_NEEDED = ("participant", "trial_number", "timestamp", "planned", "sharing", "response", _STUDY)
# The lab's files, and JATOS's exports as text or as an archive.
_ANSWER_FILES = (".csv", ".txt", ".zip", ".jrzip")
_PLACE_OF_ANSWERS = re.compile(f"{DATA_FOLDER}|jatos_results.*|study_result_[0-9]+")


def is_study_folder(folder: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        return bool(json.loads((folder / STUDY_FILE).read_bytes()).get("format") == STUDY_FORMAT)
    return False


def own_calibration(files: Sequence[str]) -> Path | None:
    """The disparities that a short or adaptive study was built with, if its folder is all that is being read."""
    if len(files) != 1 or not is_study_folder(folder := Path(files[0])):
        return None
    return folder / DISPARITIES_FILE if (folder / DISPARITIES_FILE).is_file() else None


def answer_files(folder: Path, files: list[Path]) -> list[Path]:
    """Of the `files` in a study's folder: those under data, and exports of JATOS under the names that it gives."""
    found = [
        file
        for file in files
        if file.suffix.lower() in _ANSWER_FILES
        and _PLACE_OF_ANSWERS.fullmatch(file.relative_to(folder).parts[0])
    ]
    if not found:
        raise DataError(
            f"The study in '{folder}' has no answers yet. Run it with mcgurk collect, or put JATOS's export in "
            f"'{folder / DATA_FOLDER}'."
        )
    return found


def wrote(table: TextTable) -> bool:
    """Whether every row is from such a study."""
    return table.cells.keys() >= set(_NEEDED) and bool(table[_STUDY].test(bool).all())


def rows_left_out(table: TextTable, options: Options) -> Mask:
    """Trials that were answered before, sittings that were soon given up, and repeats that nothing keeps apart."""
    if not wrote(table):
        return np.zeros(len(table), bool)
    trials = _trials(table)
    left_out = trials["repeated"] | trials["given_up"]
    return (left_out if _keeps_repeats(options) else left_out | trials["later"]).to_numpy()


def _keeps_repeats(options: Options) -> bool:
    named = [*(each.column for each in options.where), *(options.participant or "").split(",")]
    return bool(options.condition) or SESSION in (name.strip().casefold() for name in named)


def bookkeeping_columns(table: TextTable) -> list[str]:
    return (
        [name for name in ("planned", "sharing", _STUDY, _RUN) if name in table.cells] if wrote(table) else []
    )


def amended_columns(table: TextTable, options: Options, notes: list[Note]) -> dict[str, Column]:
    """The answers, and each row's session if anyone has several. Notes say what the runs were like."""
    if not wrote(table):
        return {}
    trials = _trials(table)
    kept = trials[~trials["repeated"]]
    if len(kept) < len(trials):
        again = trials[trials["repeated"]]
        notes.append(_trials_arrived_twice(len(again), again["participant"].unique().tolist()))
    if len(given_up := kept[kept["given_up"]]):
        notes.append(_sittings_given_up(given_up["participant"].unique().tolist()))
    kept = kept[~kept["given_up"]]
    sittings = kept.groupby(["person", "sitting"]).agg(
        participant=("participant", "first"), answered=("trial", "size"), planned=("planned", "first")
    )
    if len(short := sittings[sittings["answered"] < sittings["planned"]]):
        notes.append(_sittings_not_finished(short["participant"].unique().tolist()))
    sharing = set(table["sharing"].present())
    if "adaptive" in sharing:
        notes.append(_clips_chosen_adaptively())
    elif "short" in sharing:
        notes.append(_short_test_has_a_calibration())
    # A typed NA is the syllable, since the page takes no empty answer.
    columns = {"response": table["response"].map(lambda answer: "na" if answer == "NA" else answer)}
    if len(later := kept[kept["later"]]) and not _keeps_repeats(options):
        notes.append(_ids_with_several_sittings(later["participant"].unique().tolist()))
    if (trials["sitting"] > 1).any() and SESSION not in table.cells:
        columns[SESSION] = Column.of(trials["sitting"].astype(str).tolist())
    return columns


def _trials(table: TextTable) -> pd.DataFrame:
    """For each row, its person's sitting, counted from 1, and whether it is `repeated`, `given_up` or `later`."""
    trials = pd.DataFrame(
        {
            "participant": table["participant"].texts(),
            "person": table["participant"].in_one_case().codes,
            "study": table[_STUDY].codes,
            "online": table[_RUN].texts() if _RUN in table.cells else "",
            "trial": table["trial_number"].codes,
            "time": table["timestamp"].texts(),
            "planned": numbers_by_row(table["planned"]),
        }
    )
    # A run in the lab starts with its trial 1, also where files have been pasted into one. A copy has the same time.
    is_start = table["trial_number"].test("1".__eq__)
    in_file = trials.assign(file=table.files.codes).sort_values("time", kind="stable")
    starts = in_file["time"].where(is_start[in_file.index])
    began = starts.groupby([in_file["person"], in_file["study"], in_file["file"]]).ffill().fillna("")
    trials["run"] = trials["online"].where(trials["online"] != "", began)
    trials = trials.sort_values("time", kind="stable")

    sitting = np.ones(len(trials), np.intp)
    has_several = trials.groupby("person")[["study", "run"]].transform("nunique").max(axis=1) > 1
    for _, own in trials[has_several].groupby("person"):
        number = 0
        unfinished_online = None  # the study that a further run would go on with
        answered: set[int] = set()
        for (study, _), run in own.groupby(["study", "run"], sort=False):
            is_online = bool(run["online"].iloc[0])
            if not (is_online and study == unfinished_online):
                number += 1
                answered = set()
            answered |= set(run["trial"])
            sitting[run.index] = number
            unfinished_online = study if is_online and len(answered) < run["planned"].iloc[0] else None
    trials["sitting"] = sitting[trials.index]
    trials["repeated"] = trials.duplicated(["person", "sitting", "trial"])
    answered_in_all = trials.groupby(["person", "sitting"])["trial"].transform("nunique")
    given_up = answered_in_all < _LEAST_SHARE_ANSWERED * trials["planned"]
    trials["given_up"] = given_up & (not given_up.all())  # a try-out alone can still be looked at
    first = trials["sitting"].mask(trials["given_up"]).groupby(trials["person"]).transform("min")
    trials["later"] = trials["sitting"] > first
    return trials.sort_index()


@note(INFO)
def _trials_arrived_twice(trials: int, ids: Sequence[str]) -> str:
    return (
        f"Skipped {counted(trials, 'answer')} of {listing(ids)} to trials that already had one, as after a bad "
        "connection or a new start. The first answer to each trial counts."
    )


@note(CAUTION)
def _sittings_given_up(ids: Sequence[str]) -> str:
    return f"{listing(ids)} stopped before half of the trials, and those answers are left out."


@note(CAUTION)
def _sittings_not_finished(ids: Sequence[str]) -> str:
    return (
        f"{listing(ids)} did not finish the study. The trials that they answered are kept. To leave someone out, "
        f"use {option('where', f'participant!={ids[0]}')}."
    )


@note(CAUTION)
def _ids_with_several_sittings(ids: Sequence[str]) -> str:
    return (
        f"{listing(ids)} took part more than once, and only the first sitting counts. An added column '{SESSION}' "
        f"numbers the sittings by time, so {option('condition', SESSION)} compares them. "
        "If an id stands for two people, analyse their files apart."
    )


@note(CAUTION)
def _clips_chosen_adaptively() -> str:
    return (
        "An adaptive test chose each person's clips from their answers, so raw rates of fusion do not compare "
        "people or clips, and checks of the model against those rates can mislead. Go by the thresholds."
    )


@note(INFO)
def _short_test_has_a_calibration() -> str:
    return (
        f"These are answers to a short test. With the saved fit that it was built from as {option('calibration')}, "
        "even one person's estimates have intervals."
    )

"""Which column plays which role, and so which layout a table has."""

import re
from collections.abc import Callable
from itertools import chain
from typing import NoReturn

import numpy as np

from mcgurk.reading.columns.names import PERSONAL, candidates
from mcgurk.reading.columns.numbers import is_blank, number, numbers
from mcgurk.reading.files.header import repeats_of
from mcgurk.reading.options import Options
from mcgurk.reading.platforms import bids
from mcgurk.reading.table import TextTable, name_key
from mcgurk.scoring.scorer import unwrap
from mcgurk.scoring.syllables import stem, stimulus_syllables
from mcgurk.support.errors import DataError, listing

Roles = dict[str, str]  # role to column
ROLES = ("participant", "stimulus", "response", "auditory", "visual", "modality", "fused", "trials")
FILE_NAME = "filename"  # as --participant, takes ids from the files' names

_ADDRESS = re.compile(
    r"\S{1,64}@\S+\.\w+|([0-9]{1,3}\.){3}[0-9]{1,3}|([0-9a-fA-F]{0,4}:){3,7}[0-9a-fA-F]{1,4}"
)
_MODALITIES = {
    "audiovisual": "(av|va$|audi(o|tory)vi(sual|deo)|bimodal|both|multisensory|(in)?congruent|mcgurk).*",
    "auditory": "(unimodal)?(a|ao|aud|audio|auditory|sound)(only|alone)?",
    "visual": "(unimodal)?(v|vo|vis|visual|video|lipreading)(only|alone)?",
}


def modality_of(cell: str) -> str | None:
    """Empty when the cell says nothing, and None when it is not understood."""
    if is_blank(cell):
        return ""
    return next((kind for kind, words in _MODALITIES.items() if re.fullmatch(words, name_key(cell))), None)


def is_absent(cell: str) -> bool:
    """Whether a cell for a syllable says that there was none."""
    return cell != "na" and (
        is_blank(cell) or cell.casefold() in ("static", "still", "silent", "silence", "blank")
    )


def is_personal(table: TextTable, name: str) -> bool:
    return bool(PERSONAL.fullmatch(name_key(name))) or any(map(_ADDRESS.fullmatch, table[name].present()))


def guess(table: TextTable, role: str, taken: list[str]) -> str | None:
    """The column with a usual name for this role and with values that suit it."""
    for rank, names in enumerate(candidates(role, (name for name in table.names if name not in taken))):
        suited = [name for name in names if _suits(table, name, role, rank)]
        suited = [name for name in suited if name_key(name) == role] or suited
        suited += repeats_of(suited, table.names)
        if role == "response" and rank == 0 and [name_key(name) for name in suited] == ["answer"]:
            # Beside a key press, "answer" is as likely to be the right answer.
            suited += [n for n in chain(*candidates(role, table.names)[1:]) if table[n].present()]
        if len(suited) > 1:
            ask(table, role, f"{listing(suited)} could each be the {role} column")
        if suited:
            return suited[0]
    return None


def ask(table: TextTable, role: str, finding: str = "", other_way: str = "") -> NoReturn:
    finding = finding or f"no column is clearly the {role}"
    columns = f"The columns are {listing(table.names, 40)}."
    raise DataError(f"{table.title}: {finding}. Name it with --{role}{other_way}. {columns}", role)


def _suits(table: TextTable, name: str, role: str, rank: int) -> bool:
    values = [value for value in table[name].present() if not is_blank(value)]

    def mostly(holds: Callable[[str], object]) -> bool:
        return 2 * sum(bool(holds(value)) for value in values[:200]) >= len(values[:200]) > 0

    if role == "participant":
        return bool(table[name].present()) and not is_personal(table, name)
    if role in ("auditory", "visual"):
        return mostly(lambda value: is_absent(value) or stimulus_syllables(unwrap(value)))
    if role == "expected":
        return mostly(lambda value: stimulus_syllables(re.split("[ ,;/|]", value.strip("/"))[0]))
    if role == "modality":
        kinds = set(map(modality_of, values[:200]))
        if rank == 0:  # values that differ and are not understood must be asked about
            return len(values) > 1 or mostly(modality_of)
        return None not in kinds and "audiovisual" in kinds and len(kinds) > 1
    if role in ("fused", "trials"):
        return mostly(lambda value: not np.isnan(number(value, truth=role == "fused")))
    return bool(values) or rank == 0


def named_roles(table: TextTable, options: Options) -> Roles:
    """The columns that the options name. An empty name says that no column has the role."""
    names = {role: getattr(options, role) for role in ROLES}
    if names["participant"] == FILE_NAME and FILE_NAME not in table.cells:
        del names["participant"]
    if not np.isnan(number(names["trials"] or "")):
        del names["trials"]
    return {role: table.require(name, role) for role, name in names.items() if name}


def fill_roles(table: TextTable, options: Options, roles: Roles, wanted: tuple[str, ...]) -> None:
    """Adds to `roles` those of `wanted` that a usual name settles."""
    for role in wanted:
        if getattr(options, role, None) is None and role not in roles:
            taken = [
                *roles.values(),
                *[table.find(c) or "" for c in options.condition] * (role == "modality"),
            ]
            if name := guess(table, role, taken):
                roles[role] = name


def fill_long_roles(table: TextTable, options: Options, roles: Roles) -> bool:
    """Finds the roles of a table with a row per trial or count. False if it has a row per person instead."""
    fill_roles(table, options, roles, ("stimulus", "auditory", "visual"))
    if "visual" not in roles and not options.auditory and name_key(roles.get("auditory", "")) == "sound":
        del roles["auditory"]  # on its own, it may as well be what was heard
    if "stimulus" not in roles:
        _stimulus_by_another_name(table, options, roles)
    has_stimulus = "stimulus" in roles or {"auditory", "visual"} <= roles.keys()
    if not has_stimulus:
        if _has_answers(table) or roles.keys() & {"response", "fused"}:
            ask(table, "stimulus", other_way=", or its syllables with --auditory and --visual")
        return False
    fill_roles(table, options, roles, ("modality",))
    if not options.response and not options.fusion and options.answers is None:
        fill_roles(table, options, roles, ("fused",))
    if not options.fused:
        if "fused" not in roles:
            fill_roles(table, options, roles, ("response",))
        elif typed := [n for n in chain(*candidates("response", table.names)) if n != roles["fused"]]:
            finding = f"both '{typed[0]}' and '{roles['fused']}' could be what to score"
            ask(table, "response", finding, " or --fused")
    if "fused" in roles:
        fill_roles(table, options, roles, ("trials",))
    elif "response" not in roles:
        ask(table, "response", other_way=", or a column of fusion counts with --fused")
    elif options.trials:
        raise DataError("--trials goes with counts. These rows are single trials, so leave it out.", "trials")
    return True


def _has_answers(table: TextTable) -> bool:
    sure, *likely = candidates("response", table.names)
    typed = (name for name in chain(*likely) if np.isnan(numbers(table[name].present())).any())
    return (
        bool(sure) or any(typed) or any(re.fullmatch("fused|.*resp.*keys", name_key(n)) for n in table.names)
    )


def _stimulus_by_another_name(table: TextTable, options: Options, roles: Roles) -> None:
    """A column called "video" that holds files and not syllables, or BIDS's trial_type."""
    if {"auditory", "visual"} <= roles.keys():
        return
    for name in chain(*candidates("visual", table.names), bids.stimulus_columns(table)):
        values = table[name].present()
        is_file = any(stem(unwrap(value)) != value for value in values)
        if (
            name != options.visual
            and (is_file or name not in roles.values())
            and np.isnan(numbers(values)).any()
        ):
            if roles.get("visual") == name:
                del roles["visual"]
            roles["stimulus"] = name
            return

"""Between the form and the library: what the menus offer, and what their values ask for."""

import json
from itertools import chain, product
from typing import Any

import pandas as pd
from shiny import Inputs

from mcgurk.app.field_names import EACH_FILE, NO_COLUMN
from mcgurk.app.form import FILTERS
from mcgurk.app.inspection import Inspection
from mcgurk.app.request import FormRequest
from mcgurk.app.uploads import DATA, Uploads
from mcgurk.app.widgets import Menus, named, short, typed
from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import natural_key
from mcgurk.reading.columns.names import AGE, TRAIT, candidates
from mcgurk.reading.options import FILE_NAME, ROLES, Filter
from mcgurk.reading.table import name_key

# No column's name starts with a space.
_NONE = " none"
_NUMBER = " number"
_EXTRAS = {
    "participant": {FILE_NAME: EACH_FILE},
    "trials": {_NUMBER: "The same for all…"},
}
_MOST_TICKS = 1_000
_MOST_CODES = 40
_MOST_GROUPS = 20


def request_of(input: Inputs, uploads: Uploads, meanings: dict[str, str]) -> FormRequest:
    options: dict[str, Any] = {name: input[name]() for name in (*ROLES, "condition", "sheet", "encoding")}
    if options["trials"] == _NUMBER:
        options["trials"] = str(input.trials_each() or 0)
    options = {name: "" if value == _NONE else value for name, value in options.items() if value}
    codes = [code.strip() for code in input.missing().split(",") if code.strip()]
    options |= {
        "rule": input.rule(),
        "fusion": list(input.fusion()),
        "missing": {"syllable": [""], "missing": ["NA"]}.get(input.na(), []) + codes,
        "min_accuracy": typed(input, "min_accuracy"),
        "all_pairs": bool(input.all_pairs()),
        "ignore_mishearing": bool(input.ignore_mishearing()),
        "where": [text for number in range(FILTERS) if (text := _filter(input, number))],
        "variables": list(input.variables()),
        "answers": meanings or None,
    }
    options |= {slot: path for slot in ("participants", "stimuli") for path in uploads.paths(slot)}
    by = input.by() or None
    comparison = {
        "by": by,
        "reference": (by and input.reference()) or None,
        "covariates": list(input.covariates()),
    }
    calibration = next(iter(uploads.paths("calibration")), None)
    return FormRequest(uploads.paths(DATA), uploads.version, options, comparison, calibration)


def filtered_columns(input: Inputs) -> list[str]:
    return [column for number in range(FILTERS) if (column := input[f"filter{number}"]())]


def _filter(input: Inputs, number: int) -> str | None:
    """A tick names its column too, so that it never carries over to another."""
    column = input[f"filter{number}"]()
    ticked = map(json.loads, input[f"filter{number}_values"]())
    values = tuple(value for own, value in ticked if own == column)
    return str(Filter(column, values, input[f"filter{number}_keeps"]() == "keep")) if values else None


def fill_menus(menus: Menus, found: Inspection) -> None:
    """What cannot be known because of an error stays as it was, so that choices survive it."""
    if found.sheets is not None:
        menus.offer("sheet", {"": "Automatic", **named(found.sheets)})
    if found.preview is None:
        return
    columns = named(found.preview.columns)
    every_column = named(found.columns)
    for role in ROLES:
        guess = None if menus.chosen(role) else found.preview.roles.get(role)
        automatic = f"{short(guess)} (found)" if guess else "Automatic"
        pairs = _pairs_of_id_columns(found.preview.columns) if role == "participant" else {}
        menus.offer(role, {"": automatic, _NONE: NO_COLUMN, **_EXTRAS.get(role, {}), **columns, **pairs})
    menus.offer("condition", {"": "No condition", **every_column})
    menus.offer_ticks("variables", columns)
    for number in range(FILTERS):
        menus.offer(f"filter{number}", {"": "No filter", **every_column})
        _fill_filter(menus, f"filter{number}", found)
    answers = [answer for answer, _, _ in found.answers[:_MOST_CODES] if answer]
    menus.offer_ticks("fusion", named(sorted(answers, key=natural_key)))
    if found.data is not None:
        _fill_variables(menus, found.data)


def _pairs_of_id_columns(columns: tuple[str, ...]) -> dict[str, str]:
    """For ids that start again in each group or file."""
    ids = list(chain(*candidates("participant", columns))) or columns[:1]
    traits = [name for name in columns if TRAIT.fullmatch(name_key(name)) or AGE.fullmatch(name_key(name))]
    pairs = product([*traits, FILE_NAME], ids)
    return {f"{first},{second}": f"{short(first)},{short(second)}" for first, second in pairs}


def _fill_filter(menus: Menus, name: str, found: Inspection) -> None:
    if (column := menus.chosen(name)) in found.values:
        values = found.values[column][:_MOST_TICKS]
        labels = {json.dumps([column, value]): short(value) or "(empty)" for value in values}
        menus.offer_ticks(f"{name}_values", labels, keep=lambda tick: json.loads(tick)[0] == column)


def _fill_variables(menus: Menus, data: Dataset) -> None:
    by = menus.chosen("by")
    people = _columns(data.unnamed_participant_columns, data.participant_variables)
    stimuli = _columns(data.unnamed_stimulus_columns, data.stimulus_variables)
    groups = [name for name, values in people.items() if name == by or 2 <= values.nunique() <= _MOST_GROUPS]
    levels = people[by].dropna().unique()[:_MOST_GROUPS] if by in people else ()
    labels = [level if isinstance(level, str) else f"{level:g}" for level in levels]
    menus.offer("by", {"": "No groups", **named(sorted(groups, key=natural_key))})
    menus.offer("reference", {"": "Automatic", **named(sorted(labels, key=natural_key))})
    menus.offer_ticks(
        "covariates", named(sorted({*people, *stimuli, *data.sense_variables}, key=natural_key))
    )


def _columns(*tables: pd.DataFrame) -> dict[str, pd.Series]:
    return {str(name): values for table in tables for name, values in table.items()}

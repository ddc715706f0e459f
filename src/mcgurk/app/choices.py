"""Between the form and the library: what the menus offer, and what their values ask for."""

import json
from functools import partial
from itertools import chain, product
from typing import Any

import pandas as pd
from shiny import Inputs

from mcgurk.app.field_names import EACH_FILE, NO_COLUMN
from mcgurk.app.form import CONDITION_MENUS, FILTERS, GROUP_MENUS, NO_FACTOR
from mcgurk.app.inspection import Inspection
from mcgurk.app.own_names import levels_of
from mcgurk.app.request import FormRequest
from mcgurk.app.uploads import DATA, Uploads
from mcgurk.app.widgets import Menus, named, short, typed
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import MAX_GROUPS
from mcgurk.data.labels import natural_key, usual_reference
from mcgurk.data.one_sense import SENSE_VARIABLES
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
_NEVER_CONDITIONS = ("participant", "response", "fused", "trials")
_MOST_TICKS = 1_000
_MOST_CODES = 40


def request_of(
    input: Inputs, uploads: Uploads, example: str, meanings: dict[str, str], labels: dict[str, str]
) -> FormRequest:
    options: dict[str, Any] = {name: input[name]() for name in (*ROLES, "sheet", "encoding")}
    if options["trials"] == _NUMBER:
        options["trials"] = str(input.trials_each() or 0)
    options = {name: "" if value == _NONE else value for name, value in options.items() if value}
    codes = [code.strip() for code in input.missing().split(",") if code.strip()]
    options |= {
        "condition": _columns_chosen(input, CONDITION_MENUS),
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
    return FormRequest(
        files=uploads.paths(DATA),
        example=example,
        version=uploads.version,
        options=options,
        by=_columns_chosen(input, GROUP_MENUS),
        reference=_references(input),
        covariates=tuple(input.covariates()),
        labels=labels,
        calibration=next(iter(uploads.paths("calibration")), None),
    )


def _columns_chosen(input: Inputs, menus: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column for name in menus if (column := input[name]())))


def _references(input: Inputs) -> tuple[str, ...]:
    chosen = ((input[name](), input[f"{name}_reference"]()) for name in (*GROUP_MENUS, *CONDITION_MENUS))
    return tuple(reference for column, reference in chosen if _is_level_of(column, reference))


def _is_level_of(column: str, reference: str) -> bool:
    """A reference names its column too, so that it never carries over to another."""
    return bool(column) and reference.startswith(f"{column}=")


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
    taken = [found.preview.roles.get(role) for role in _NEVER_CONDITIONS]
    for name in CONDITION_MENUS:
        menus.offer(name, {"": NO_FACTOR, **named([each for each in found.columns if each not in taken])})
    menus.offer_ticks("variables", columns)
    for number in range(FILTERS):
        menus.offer(f"filter{number}", {"": "No filter", **every_column})
        _fill_filter(menus, f"filter{number}", found)
    answers = [answer for answer, _, _ in found.answers[:_MOST_CODES] if answer]
    menus.offer_ticks("fusion", named(sorted(answers, key=natural_key)))
    if found.data is None:
        _drop_absent_variables(menus, found.columns)
    else:
        _fill_variables(menus, found.data)
    for name in (*GROUP_MENUS, *CONDITION_MENUS):
        _fill_reference(menus, name, found)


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
    people = _columns(data.unnamed_participant_columns, data.participant_variables)
    stimuli = _columns(data.unnamed_stimulus_columns, data.stimulus_variables)
    usable = {column for column, values in people.items() if 2 <= values.nunique() <= MAX_GROUPS}
    for name in GROUP_MENUS:
        groups = usable | ({menus.chosen(name)} & {*people, *data.conditions})
        menus.offer(name, {"": NO_FACTOR, **named(sorted(groups, key=natural_key))})
    menus.offer_ticks(
        "covariates", named(sorted({*people, *stimuli, *data.sense_variables}, key=natural_key))
    )


def _drop_absent_variables(menus: Menus, columns: list[str]) -> None:
    """Until the files can be read, their header is all that tells."""

    def remaining(name: str) -> dict[str, str]:
        return named([each for each in menus.offered(name) if each in (*columns, *SENSE_VARIABLES)])

    for name in GROUP_MENUS:
        menus.offer(name, {"": NO_FACTOR, **remaining(name)})
    menus.offer_ticks("covariates", remaining("covariates"))


def _fill_reference(menus: Menus, name: str, found: Inspection) -> None:
    column = menus.chosen(name)
    if column and found.data is None:
        return
    levels = levels_of(found.data, column)[:_MOST_TICKS] if found.data is not None else ()
    choices = {f"{column}={level}": short(level) for level in levels} if len(levels) > 1 else {}
    automatic = f"{short(usual_reference(levels))} (automatic)" if choices else "Automatic"
    menus.offer(
        f"{name}_reference",
        {"": automatic, **choices},
        partial(_is_level_of, column),
        f"Reference for {short(column)}",
    )


def _columns(*tables: pd.DataFrame) -> dict[str, pd.Series]:
    return {str(name): values for table in tables for name, values in table.items()}

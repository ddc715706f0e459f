"""Everything that the form needs to know about the files, whether or not they can be read yet."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from mcgurk.app.field_names import ANALYSE, speaking_of
from mcgurk.app.outlook import Outlook, outlook_of
from mcgurk.app.own_names import Nameable, nameables
from mcgurk.app.processes import attempt
from mcgurk.app.request import FormRequest
from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import natural_key
from mcgurk.planning.example import example_tables
from mcgurk.reading.columns.side_tables import side_table
from mcgurk.reading.columns.tallies import answers_counted
from mcgurk.reading.options import Options
from mcgurk.reading.preview import Preview, distinct_values, preview
from mcgurk.support.errors import McGurkError
from mcgurk.support.remedies import options_spelled


@dataclass
class Inspection:
    """Either `outlook` or `problem` is there. Without `data` the files cannot be read, and without `preview` opened."""

    data: Dataset | None = None
    outlook: Outlook | None = None
    problem: McGurkError | None = None
    nameables: list[Nameable] = field(default_factory=list)
    preview: Preview | None = None
    sheets: list[str] | None = None  # None when the file cannot be opened
    columns: list[str] = field(default_factory=list)  # with those of the side tables
    values: dict[str, list[str]] = field(default_factory=dict)  # of the columns that filters use
    answers: list[tuple[str, int, str]] = field(default_factory=list)  # answer, count, how it is scored


def inspect(asked: tuple[FormRequest, list[str]]) -> Inspection:
    """Of a request, and the columns that its filters use."""
    with options_spelled(ANALYSE):
        return _inspect(*asked)


def _inspect(request: FormRequest, filtered: list[str]) -> Inspection:
    found, request = _understood(request)
    tables = {} if request.files else example_tables(request.example)
    source = request.files or tables.pop("trials")
    opening = {name: request.options.get(name) for name in ("sheet", "encoding")}
    options = tables | request.options
    sides: dict[str, list[str]] = {}
    for option in ("stimuli", "participants"):
        with suppress(McGurkError):
            side = side_table(Options.of(**opening, **{option: options.get(option)}), option)
            sides |= {name: side[name].present() for name in side.names} if side is not None else {}
    with suppress(McGurkError):
        found.preview = _preview(source, options, opening)
        found.columns = list(dict.fromkeys([*found.preview.columns, *sides]))
        for name in set(filtered) & set(found.columns):
            own = name in found.preview.columns
            values = distinct_values(source, name, **opening)["value"] if own else sides[name]
            found.values[name] = sorted(values, key=natural_key)
        found.answers = _answers(found, source, opening)
    if found.preview is not None or (found.problem is not None and found.problem.option == "sheet"):
        found.sheets = _sheets(request.files[0]) if request.files else []
    return found


def _understood(request: FormRequest) -> tuple[Inspection, FormRequest]:
    """The data and their design as far as they can be had, and the request as it applies to them."""
    outcome = attempt(speaking_of(ANALYSE)(request.read))
    if isinstance(outcome, McGurkError):
        found = Inspection(problem=outcome)
        if outcome.option in ("by", "covariates", "variables"):  # the menus need the data, to offer others
            with suppress(McGurkError):
                found.data, request = request.without_variables().read()
        return found, request
    data, request = outcome
    found = Inspection(data, nameables=nameables(data, request.by, request.covariates))
    outlook = attempt(outlook_of, data, request)
    if isinstance(outlook, McGurkError):
        found.problem = McGurkError(str(outlook), outlook.option or ("by" if request.by else None))
    else:
        found.outlook = outlook
    return found, request


def _preview(source: Any, options: dict[str, Any], opening: dict[str, Any]) -> Preview:
    try:
        return preview(source, **options)
    except McGurkError:  # options that contradict each other must not hide the rows
        return preview(source, **opening)


def _sheets(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file).sheet_names
    except (CalamineError, OSError):
        return []


def _answers(found: Inspection, source: Any, opening: dict[str, Any]) -> list[tuple[str, int, str]]:
    """Commonest first. Until the data can be read, nothing says how they are scored."""
    if found.data is not None and found.data.audit is not None:
        counts: dict[str, int] = {}
        categories: dict[str, dict[str, None]] = {}
        for answer, _, category, count in found.data.audit.answers.itertuples(index=False):
            counts[answer] = counts.get(answer, 0) + count
            categories.setdefault(answer, {})[category] = None
        order = sorted(counts, key=lambda answer: (-counts[answer], answer))
        return [(answer, counts[answer], ", ".join(categories[answer])) for answer in order]
    if found.preview is not None and "response" in found.preview.roles and found.preview.layout != "survey":
        listed = distinct_values(source, found.preview.roles["response"], **opening)
        return [(answer, count, "") for answer, count in listed.itertuples(index=False)]
    if found.preview is not None and (counted := answers_counted(found.preview.roles)):
        return [(answer, 0, "") for answer in counted.values()]
    if found.preview is not None and found.preview.layout == "survey":
        cells = pd.Series(found.preview.rows.to_numpy().ravel()).value_counts()
        return [(str(answer), 0, "") for answer in cells.index]
    return []

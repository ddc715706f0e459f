"""The panel beside the form: what will be analysed, and what will not."""

from collections.abc import Iterable

from shiny.ui import Tag, TagChild, TagList, tags

from mcgurk.app.inspection import Inspection
from mcgurk.app.outlook import Outlook
from mcgurk.app.widgets import short, table
from mcgurk.data.audit import Audit
from mcgurk.data.dataset import Dataset
from mcgurk.support.notes import CAUTION
from mcgurk.support.wording import fine_percent

_LONGEST_LEVEL = 24
_FATES = {
    "used": "fitted",
    "control": "control trials",
    "filtered": "filtered out",
    "excluded": "of excluded people",
}


def overview(found: Inspection) -> TagChild:
    if found.data is None or (audit := found.data.audit) is None:
        return None
    notes = [*audit.notes, *(found.outlook.notes if found.outlook else ())]
    pressing = [each for each in notes if each.severity >= CAUTION or each.code == "people_excluded"]
    return TagList(
        tags.p("Simulated data", class_="role warm") if found.data.simulated else None,
        _figures(found.data, audit),
        _design(found.outlook, len(found.data.stimulus_ids)) if found.outlook else None,
        _section("Will not be tested", found.outlook.untested if found.outlook else ()),
        _section("Check before you run", pressing, "caution"),
        _fates(audit),
        tags.p(audit.scoring, class_="hint"),
        *_paragraphs(each for each in notes if each not in pressing),
    )


def _figures(data: Dataset, audit: Audit) -> Tag:
    people = len(data.participant_ids)
    stimuli = len(data.stimulus_ids)
    figures = {
        "participant" if people == 1 else "participants": people,
        "stimulus" if stimuli == 1 else "stimuli": stimuli,
    }
    figures |= {"excluded": len(audit.excluded)} if audit.excluded else {}
    return tags.div(
        *(tags.div(tags.b(f"{n:,}"), f" {name} ") for name, n in figures.items()), class_="figures"
    )


def _design(outlook: Outlook, stimuli: int) -> TagList:
    """The cells' numbers of stimuli are given where some cell has fewer than all."""
    cells = outlook.cells
    columns = {"People": [f"{cell.people:,}" for cell in cells]}
    if any(cell.stimuli < stimuli for cell in cells):
        columns["Stimuli"] = [f"{cell.stimuli:,}" for cell in cells]
    columns["Fusion"] = [fine_percent(cell.fusion) for cell in cells]
    rows = zip((_crossed(cell.levels) or "everyone" for cell in cells), *columns.values(), strict=True)
    return TagList(
        tags.p(outlook.comparison, class_="compared"),
        table([_crossed(outlook.factors), *columns], rows, class_="counts design"),
    )


def _crossed(names: Iterable[str]) -> str:
    return " · ".join(short(name, _LONGEST_LEVEL) for name in names)


def _fates(audit: Audit) -> Tag:
    unit = "cells" if audit.layout in ("matrix", "survey") else "rows"
    rows = (
        [_FATES.get(fate, fate), f"{count:,}"] for fate, count in audit.rows.itertuples(index=False) if count
    )
    return table([f"Your {unit}", ""], rows, class_="counts")


def _section(title: str, texts: Iterable[str], class_: str = "untested") -> Tag | None:
    paragraphs = _paragraphs(texts)
    return tags.div(tags.h3(title), *paragraphs, class_=class_) if paragraphs else None


def _paragraphs(texts: Iterable[str]) -> list[Tag]:
    return [tags.p(text, class_="note") for text in texts]

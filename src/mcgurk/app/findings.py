"""What the Analyse view says about the files, before they are analysed."""

from shiny.ui import Tag, TagChild, TagList, tags

from mcgurk.app.field_names import ANALYSE
from mcgurk.app.inspection import Inspection
from mcgurk.app.own_names import Nameable
from mcgurk.app.uploads import DATA, SIDES, Uploads
from mcgurk.app.widgets import short, table
from mcgurk.planning.example import CLINICAL, STANDARD
from mcgurk.scoring.rules import CATEGORIES
from mcgurk.scoring.scorer import UNANSWERED, UNSCORED, plain
from mcgurk.support.errors import listing

_MOST_ROWS = 5
_MOST_COLUMNS = 200
_MOST_ANSWERS = 300
_LONGEST_CELL = 40
_EXAMPLES = {STANDARD: "The simulated example", CLINICAL: "The simulated clinical study"}
_LAYOUTS = {
    "trials": "Each row is one trial.",
    "counts": "Each row holds one person's fusions on one stimulus.",
    "answer counts": "Each row holds one person's count of each answer to one stimulus.",
    "matrix": "Each row is a person, and each column a stimulus.",
    "survey": "Each row is a person, and each column a trial.",
}
_MEANINGS = {
    "Category": [*CATEGORIES, UNANSWERED, UNSCORED],
    "Syllable": [
        start + "a" for start in ["b", "p", "m", "f", "v", "d", "t", "th", "n", "l", "s", "g", "k", "h", ""]
    ],
}


def file_names(uploads: Uploads, example: str) -> TagList:
    names = uploads.names.get(DATA) or [_EXAMPLES[example]]
    return TagList(
        tags.strong(names[0] if len(names) == 1 else f"{len(names):,} files: {listing(names, 2)}"),
        *(
            tags.span(f"{slot}: {name}", class_="role")
            for slot in SIDES
            for name in uploads.names.get(slot, ())
        ),
    )


def layout(found: Inspection) -> str:
    if found.preview is None:
        return "The first rows appear here once the file can be opened."
    audit = found.data and found.data.audit
    kind = _LAYOUTS.get((audit.layout if audit else found.preview.layout) or "", "")
    return f"{kind} Check the labels; the columns in use come first."


def first_rows(found: Inspection) -> Tag | None:
    if found.preview is None:
        return None
    roles = {name: role for role, name in found.preview.roles.items()}
    if found.data is not None and found.data.audit is not None:
        roles = dict(found.data.audit.columns.itertuples(index=False))
    roles = {name: role for name, role in roles.items() if not role.startswith("not used")}
    names = sorted(found.preview.columns, key=lambda name: name not in roles)[:_MOST_COLUMNS]
    rows = found.preview.rows[names].head(_MOST_ROWS)
    heads = [TagList(_role(roles.get(name)), short(name, _LONGEST_CELL)) for name in rows.columns]
    return table(
        heads, ([short(cell, _LONGEST_CELL) for cell in row] for row in rows.itertuples(index=False))
    )


def _role(role: str | None) -> Tag:
    if role is None:
        return tags.span("not used", class_="role idle")
    return tags.span(ANALYSE.labels.get(role, role).lower(), class_="role")


def answers_title(found: Inspection, meanings: dict[str, str]) -> TagList:
    unscored = sum(UNSCORED in category for _, _, category in found.answers)
    return TagList(
        ANALYSE.labels["answers"],
        tags.span(f"{len(found.answers):,} distinct", class_="role") if found.answers else None,
        tags.span(f"{unscored:,} unscored", class_="role warm") if unscored else None,
        tags.span(f"{len(meanings):,} reclassified", class_="role") if meanings else None,
    )


def answer_table(found: Inspection, meanings: dict[str, str], search: str) -> TagChild:
    wanted = plain(search)
    absent = sorted(meanings.keys() - {plain(answer) for answer, _, _ in found.answers})
    listed = [*((answer, 0, "not in these data") for answer in absent), *found.answers]
    matches = [each for each in listed if wanted in plain(each[0]) or wanted == each[2]]
    rows = [
        [
            short(answer) or tags.i("empty"),
            f"{count:,}" if count else "",
            tags.span(category, class_="role warm") if category == UNSCORED else category,
            _meaning_menu(answer, meanings.get(plain(answer), "")) if answer else "",
        ]
        for answer, count, category in matches[:_MOST_ANSWERS]
    ]
    rest = len(matches) - len(rows)
    more = tags.p(f"Search to reach the other {rest:,}.", class_="hint") if rest else None
    return TagList(
        table(["Answer", "Times", "Scored as (it depends on the stimulus)", "Treat it as"], rows), more
    )


def _meaning_menu(answer: str, chosen: str) -> Tag:
    """app.js adds the other choices, from `meaning_choices`, when the menu is first used."""
    return tags.select(
        tags.option(chosen or "as typed", value=chosen),
        data_answer=answer,
        aria_label=f"Meaning of {answer}",
        class_="form-select form-select-sm changed" if chosen else "form-select form-select-sm",
    )


def meaning_choices() -> Tag:
    groups = (tags.optgroup(*map(tags.option, each), label=title) for title, each in _MEANINGS.items())
    return tags.template(tags.option("as typed", value=""), *groups, id="meanings")


def label_table(nameables: list[Nameable], labels: dict[str, str]) -> TagChild:
    def box(each: Nameable) -> Tag:
        return tags.input(
            type="text",
            value=labels.get(each.key, ""),
            data_label=each.key,
            data_shiny_no_bind_input=True,
            aria_label=f"Name for {each.key}",
            class_="form-control form-control-sm",
        )

    rows = (
        (TagList(short(each.name), tags.span(short(each.kind), class_="hint")), box(each))
        for each in nameables
    )
    return table(["In your data", "Call it"], rows) if nameables else None

"""The Analyse view's form: five steps, from the files to the groups."""

from collections.abc import Mapping

from shiny import ui
from shiny.ui import Tag, TagChild, tags

from mcgurk.app.field_names import ALL_PAIRS, ANALYSE, NA_IS_MISSING, NA_IS_SYLLABLE, RULE_NAMES, UNCORRECTED
from mcgurk.app.uploads import DATA, LIMIT, MOST_BYTES, TOO_MUCH
from mcgurk.app.widgets import button, field, fold, grid, menu, number, ticks
from mcgurk.planning.example import CLINICAL, STANDARD
from mcgurk.reading.options import ROLES
from mcgurk.scoring.rules import MIN_ACCURACY

FILTERS = 6
GROUP_MENUS = ("by", "by2", "by3")
CONDITION_MENUS = ("condition", "condition2", "condition3")
NO_FACTOR = "None"
_LABELS = ANALYSE.labels
_NA = {"": "Decide from the data", "syllable": NA_IS_SYLLABLE, "missing": NA_IS_MISSING}
_ENCODINGS = {
    "": "Automatic",
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic (Windows)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "cp932": "Japanese (Shift-JIS)",
    "euc-jp": "Japanese (EUC)",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
}


def steps() -> list[Tag]:
    return [
        _step(1, "Your data", *_data()),
        _step(2, "Columns", *_columns()),
        _step(3, "Answers", *_answers()),
        _step(4, "Who and what to keep", *_selection()),
        _step(5, "Groups and conditions", *_groups()),
    ]


def _step(number: int, title: str, *content: TagChild) -> Tag:
    heading = tags.h2(tags.span(number), title)
    return tags.section(heading, *content, class_="panel" if number == 1 else "panel later")


def _menu(name: str, choices: Mapping[str, str], hint: str = "") -> Tag:
    return menu(name, _LABELS[name], choices, hint)


def chooser(slot: str, *label: TagChild, class_: str, store: str = "", too_much: str = TOO_MUCH) -> Tag:
    """`store` names the uploads of another view."""
    control = tags.input(
        type="file",
        id=f"{store}upload_{slot}",
        multiple=slot == DATA,
        data_shiny_no_bind_input=True,
        data_store=store,
        data_slot=slot,
        data_most=MOST_BYTES,
        data_too_much=too_much,
        class_="visually-hidden",
    )
    return tags.label(control, *label, class_=class_)


def _side(slot: str, hint: str) -> Tag:
    chosen = tags.div(chooser(slot, "Choose a file", class_="btn btn-sm"), ui.output_ui(f"{slot}_file"))
    return field(slot, tags.span(_LABELS[slot], class_="control-label"), chosen, hint=hint, class_="side")


def _data() -> list[Tag]:
    empty = tags.span(
        tags.strong("Drop your files here, or ", tags.u("choose them")),
        tags.span("One file, or one for each person: CSV, Excel, JSON or SPSS"),
        tags.span(f"Up to {LIMIT}. They never leave this computer."),
        class_="empty",
    )
    filled = tags.span(
        ui.output_ui("data_files", inline=True),
        tags.span(tags.u("Choose other files"), f" and keep your choices. Up to {LIMIT}."),
        class_="later",
    )
    return [
        button("start_over", "Start over", class_="btn-link later corner"),
        field(DATA, chooser(DATA, empty, filled, class_="drop")),
        tags.p(
            "No data at hand?",
            button("example", "Load the simulated example", STANDARD),
            button("example", "Or a simulated clinical study", CLINICAL),
            class_="empty offer",
        ),
        tags.div(
            tags.div(_menu("sheet", {"": "Automatic"}), class_="if-workbook"),
            fold(
                "Add tables of participants or stimuli",
                grid(
                    _side("participants", "A row for each person: id, group, age and so on."),
                    _side("stimuli", "A row for each stimulus, or for each column of a survey."),
                    _side("calibration", "Known disparities, or a saved fit, to fix the scale."),
                    columns=3,
                ),
            ),
            fold("Letters look wrong?", grid(_menu("encoding", _ENCODINGS))),
            class_="later",
        ),
    ]


def _columns() -> list[Tag]:
    menus = {role: _menu(role, {"": "Automatic"}) for role in ROLES}
    menus["trials"].append(ui.input_numeric("trials_each", "Trials of each stimulus", 10, min=1))
    return [
        ui.output_ui("layout", class_="lead"),
        tags.div(ui.output_ui("rows"), class_="scroll rows"),
        fold("Correct the columns", grid(*menus.values(), columns=4)),
    ]


def _answers() -> list[Tag]:
    search = ui.input_text("search", None, placeholder="Find an answer, or type “unscored”")
    return [
        tags.p("These data are already scored, so there are no answers to review.", class_="lead if-scored"),
        tags.div(
            _menu("rule", RULE_NAMES),
            fold(
                ui.output_ui("answers_title", inline=True),
                field(
                    "answers",
                    search,
                    tags.div(ui.output_ui("answers"), class_="scroll answers"),
                    data_title=_LABELS["answers"],
                ),
            ),
            fold(
                "Answers are button numbers or keys?",
                field(
                    "fusion",
                    ticks("fusion", _LABELS["fusion"]),
                    hint="Tick the fusion. Or give each code its syllable in the list of answers above, which "
                    "also lets accuracy be checked.",
                ),
            ),
            class_="unless-scored",
        ),
        fold(
            _LABELS["missing"],
            field(
                "missing",
                grid(
                    ui.input_select("na", "What “NA” means", _NA),
                    ui.input_text(
                        "missing", "Other codes for a missing value", placeholder="such as 999, -1"
                    ),
                ),
                hint="When NA is a syllable, only empty cells and your own codes are missing.",
                data_title=_LABELS["missing"],
            ),
        ),
    ]


def _filter(number: int) -> Tag:
    return tags.div(
        ui.input_select(f"filter{number}", "And" if number else _LABELS["where"], {"": "No filter"}),
        ui.input_select(
            f"filter{number}_keeps",
            "Rows with a ticked value",
            {"keep": "Keep only these", "drop": "Drop these"},
        ),
        ticks(f"filter{number}_values", None),
        class_="filter",
    )


def _selection() -> list[Tag]:
    hint = "People below this are excluded. 0 keeps everyone."
    pairs = {"": "Those that the rule fits", "all": ALL_PAIRS}
    return [
        grid(
            number("min_accuracy", _LABELS["min_accuracy"], round(100 * MIN_ACCURACY), hint, min=0, max=100),
            _menu("all_pairs", pairs, "Congruent trials are never fitted."),
            _menu(
                "ignore_mishearing",
                {"": "Correct for it", "ignore": UNCORRECTED},
                "Applies if there are trials with the sound alone.",
            ),
        ),
        field("where", *map(_filter, range(FILTERS))),
    ]


def _factors(names: tuple[str, ...], hint: str) -> Tag:
    """Each menu appears once the one before it is in use."""
    first, *others = names
    menus = [ui.input_select(first, _LABELS[first], {"": NO_FACTOR})]
    menus += [ui.input_select(name, "and", {"": NO_FACTOR}) for name in others]
    return field(first, grid(*menus, columns=3), hint=hint, class_="factors")


def _groups() -> list[Tag]:
    references = (
        ui.input_select(f"{name}_reference", "", {"": "Automatic"})
        for name in (*GROUP_MENUS, *CONDITION_MENUS)
    )
    return [
        _factors(GROUP_MENUS, "Each person is in one group, such as patients or controls."),
        _factors(
            CONDITION_MENUS, "Each person is tested at several levels, such as before and after training."
        ),
        field(
            "reference",
            grid(*references, columns=3),
            hint="The other levels are compared with the reference.",
            class_="references",
            data_title=_LABELS["reference"],
        ),
        fold(
            _LABELS["labels"],
            field(
                "labels",
                tags.div(ui.output_ui("labels"), class_="scroll labels"),
                hint="Leave a box empty to keep the name in your data.",
                data_title=_LABELS["labels"],
            ),
        ),
        fold(
            "Other variables, such as age",
            field(
                "covariates",
                ticks("covariates", _LABELS["covariates"]),
                hint="Predictors that describe people also adjust the comparison of groups. With none "
                "ticked, every kept variable is tried as a predictor, and nothing is adjusted.",
            ),
            field(
                "variables",
                ticks("variables", _LABELS["variables"]),
                hint="Each has one value for each person, or for each stimulus. Columns that you choose "
                "nowhere stay out of the results.",
            ),
        ),
    ]

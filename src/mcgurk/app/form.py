"""The Analyse view's form: five steps, from the files to the groups."""

from shiny import ui
from shiny.ui import Tag, TagChild, tags

from mcgurk.app.uploads import DATA, LIMIT, MOST_BYTES, TOO_MUCH
from mcgurk.app.widgets import button, field, fold, grid, menu, ticks
from mcgurk.reading.options import MIN_ACCURACY
from mcgurk.scoring.rules import RULES

FILTERS = 6
ROLE_NAMES = {
    "participant": "Participant",
    "stimulus": "Stimulus",
    "response": "Answer",
    "modality": "Modality",
    "auditory": "Syllable heard",
    "visual": "Syllable seen",
    "fused": "Fused (already scored)",
    "trials": "Number of trials",
}
_RULES = {rule: f"{what[0].upper()}{what[1:]} ({rule})" for rule, (what, _) in RULES.items()}
_RULES["fusion"] = "An answer that starts with d, t or th (fusion)"
_NA = {
    "": "Decide from the data",
    "syllable": 'A syllable (--missing "")',
    "missing": "No answer (--missing NA)",
}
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
    return tags.section(tags.h2(tags.span(number), title), *content, class_="panel" + " later" * (number > 1))


def _chooser(slot: str, *label: TagChild, class_: str) -> Tag:
    chooser = tags.input(
        type="file",
        id=f"upload_{slot}",
        multiple=slot == DATA,
        data_shiny_no_bind_input=True,
        data_slot=slot,
        data_most=MOST_BYTES,
        data_too_much=TOO_MUCH,
        class_="visually-hidden",
    )
    return tags.label(chooser, *label, class_=class_)


def _side(slot: str, title: str, hint: str) -> Tag:
    chosen = tags.div(_chooser(slot, "Choose a file", class_="btn btn-sm"), ui.output_ui(f"{slot}_file"))
    return field(slot, tags.span(title, class_="control-label"), chosen, hint=hint, class_="side")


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
        field(DATA, _chooser(DATA, empty, filled, class_="drop")),
        tags.p("No data at hand?", button("load", "Load the simulated example"), class_="empty offer"),
        tags.div(
            tags.div(menu("sheet", "Sheet", {"": "Automatic"}), class_="if-workbook"),
            fold(
                "Add tables of participants or stimuli",
                grid(
                    _side("participants", "Participants", "A row for each person: id, group, age and so on."),
                    _side("stimuli", "Stimuli", "A row for each stimulus, or for each column of a survey."),
                    _side(
                        "calibration", "Calibration", "Known disparities, or a saved fit, to fix the scale."
                    ),
                    columns=3,
                ),
            ),
            fold("Letters look wrong?", grid(menu("encoding", "Text encoding", _ENCODINGS))),
            class_="later",
        ),
    ]


def _columns() -> list[Tag]:
    menus = [menu(role, label, {"": "Automatic"}) for role, label in ROLE_NAMES.items()]
    menus[-1].append(ui.input_numeric("trials_each", "Trials of each stimulus", 10, min=1))
    return [
        ui.output_ui("layout", class_="lead"),
        tags.div(ui.output_ui("rows"), class_="scroll rows"),
        fold("Correct the columns", grid(*menus, columns=4)),
    ]


def _answers() -> list[Tag]:
    search = ui.input_text("search", None, placeholder="Find an answer, or type “unscored”")
    return [
        tags.p("These data are already scored, so there are no answers to review.", class_="lead if-scored"),
        tags.div(
            menu("rule", "What counts as fused", _RULES),
            fold(
                ui.output_ui("answers_title", inline=True),
                field(
                    "answers",
                    search,
                    tags.div(ui.output_ui("answers"), class_="scroll answers"),
                    data_title="The list of answers",
                ),
            ),
            fold(
                "Answers are button numbers or keys?",
                field(
                    "fusion",
                    ticks("fusion", "The answers that are fusions"),
                    hint="Tick the fusion. Or give each code its syllable in the list of answers above, which "
                    "also lets accuracy be checked.",
                ),
            ),
            class_="unless-scored",
        ),
        fold(
            "Missing values",
            field(
                "missing",
                grid(
                    ui.input_select("na", "What “NA” means", _NA),
                    ui.input_text("missing", "Other codes for no answer", placeholder="such as 999, -1"),
                ),
                hint="When NA is a syllable, only empty cells and your own codes are missing.",
                data_title="Missing values",
            ),
        ),
    ]


def _filter(number: int) -> Tag:
    return tags.div(
        ui.input_select(f"filter{number}", "And" if number else "Filter rows by", {"": "No filter"}),
        ui.input_select(
            f"filter{number}_keeps",
            "Rows with a ticked value",
            {"keep": "Keep only these", "drop": "Drop these"},
        ),
        ticks(f"filter{number}_values", None),
        class_="filter",
    )


def _selection() -> list[Tag]:
    least = ui.input_numeric(
        "min_accuracy", "Least accuracy on congruent trials (%)", round(100 * MIN_ACCURACY), min=0, max=100
    )
    pairs = {"": "Those that the rule fits", "all": "Every incongruent pair"}
    return [
        grid(
            field("min_accuracy", least, hint="People below this are excluded. 0 keeps everyone."),
            menu("all_pairs", "Pairs of syllables to fit", pairs, "Congruent trials are never fitted."),
        ),
        field("where", *map(_filter, range(FILTERS))),
    ]


def _groups() -> list[Tag]:
    return [
        grid(
            menu("by", "Compare groups by", {"": "No groups"}, "Each person is in one group."),
            menu("reference", "Reference group", {"": "Automatic"}, "The others are compared with it."),
            menu(
                "condition",
                "Condition",
                {"": "No condition"},
                "It varies within each person.",
            ),
            columns=3,
        ),
        fold(
            "Other variables, such as age",
            field(
                "covariates",
                ticks("covariates", "Predictors"),
                hint="Predictors that describe people also adjust the comparison of groups. With none "
                "ticked, every kept variable is tried as a predictor, and nothing is adjusted.",
            ),
            field(
                "variables",
                ticks("variables", "Columns to keep as variables"),
                hint="Each has one value for each person, or for each stimulus. Columns that you choose "
                "nowhere stay out of the results.",
            ),
        ),
    ]

"""The Experiment view's form: three steps, from the clips to what a participant reads."""

from typing import Any

from shiny import ui
from shiny.ui import Tag, TagChild, tags

from mcgurk.app.build_fields import BUILD
from mcgurk.app.form import chooser
from mcgurk.app.uploads import DATA, MOST_BYTES
from mcgurk.app.widgets import field, fold, grid, menu, number

STORE = "build_"  # starts the names of this view's inputs, and of its uploads
FROM_FILE, FROM_ANALYSIS = "file", "analysis"
_LABELS = BUILD.labels
_CALIBRATIONS = {"": "None: every clip equally often", FROM_FILE: "A file", FROM_ANALYSIS: "My last analysis"}
_KINDS = {"": "Short: the same clips for all", "adaptive": "Adaptive: in the lab only"}
_LANGUAGES = {"en": "English", "ja": "Japanese"}
_ANSWERS = {"": "Typed, as in the 2024 paper", "buttons": "Chosen from buttons"}
_TOO_MUCH = f"Add up to {MOST_BYTES // 10**6} MB at a time. You can add the other clips afterwards."


def steps() -> list[Tag]:
    titles = {"Your clips": _clips(), "Trials": _trials(), "What a participant sees": _screens()}
    return [
        tags.section(tags.h2(tags.span(place), title), *content, class_="panel")
        for place, (title, content) in enumerate(titles.items(), start=1)
    ]


def _chooser(slot: str, *label: TagChild, class_: str) -> Tag:
    return chooser(slot, *label, class_=class_, store=STORE, too_much=_TOO_MUCH)


def _one_file(slot: str) -> Tag:
    button = _chooser(slot, "Choose a file", class_="btn btn-sm")
    return tags.div(button, ui.output_ui(f"{STORE}{slot}_file"), class_="one-file")


def _menu(name: str, choices: dict[str, str], hint: str = "") -> Tag:
    return menu(STORE + name, _LABELS[name], choices, hint, option=name)


def _count(name: str, start: Any, hint: str = "", least: int = 0) -> Tag:
    return number(STORE + name, _LABELS[name], start, hint, option=name, min=least)


def _text(name: str, hint: str, **options: Any) -> Tag:
    return field(name, ui.input_text(STORE + name, _LABELS[name], **options), hint=hint)


def _clips() -> list[Tag]:
    invitation = tags.span(
        tags.strong("Drop video clips here, or ", tags.u("choose them")),
        tags.span("MP4 or WebM, named by their syllables: AbaVga_2.mp4 is auditory ba with visual ga."),
        tags.span("Add congruent clips too, such as AbaVba.mp4. They show who is attending."),
    )
    table = field(
        "stimuli",
        tags.span(_LABELS["stimuli"], class_="control-label"),
        _one_file("stimuli"),
        hint="CSV or Excel, with a row for each clip and the columns stimulus, auditory and visual.",
        class_="side",
    )
    return [
        field(
            "clips",
            _chooser(DATA, invitation, class_="drop"),
            ui.output_ui(f"{STORE}clips"),
            data_title=_LABELS["clips"],
        ),
        fold(
            "Clips are named in another way?",
            grid(
                table, _text("syllables", "The auditory syllable, then the visual one.", placeholder="ba, ga")
            ),
        ),
    ]


def _trials() -> list[Tag]:
    calibration = field(
        "calibration",
        ui.input_select(f"{STORE}calibration", _LABELS["calibration"], _CALIBRATIONS),
        _one_file("calibration"),
        hint="An earlier fit of these clips, or a table of their disparities, gives a shorter test.",
    )
    return [
        grid(
            calibration,
            _count("repetitions", 10, "The 2024 paper had 10.", least=1).add_class("unless-calibrated"),
            _count("trials", 28, least=2).add_class("if-calibrated"),
            _menu("adaptive", _KINDS).add_class("if-calibrated"),
        ),
        fold(
            "Congruent, one-sense and practice trials",
            grid(
                _count("congruent", None, "If empty, about 3 for every 5 McGurk trials, and at least 20."),
                _count("practice", 3),
                _count("auditory_only", 0, "They let the analysis correct for mishearing."),
                _count("visual_only", 0, "They measure lipreading."),
            ),
        ),
    ]


def _screens() -> list[Tag]:
    language = _menu("language", _LANGUAGES)
    language.append(
        tags.p(
            "A language model wrote the Japanese texts. Have a fluent speaker check them.",
            class_="hint if-japanese",
        )
    )
    consent = ui.input_text_area(f"{STORE}consent", _LABELS["consent"], rows=5, width="100%")
    return [
        grid(language, menu(f"{STORE}answers", "Answers", _ANSWERS)),
        _text("buttons", "Every clip's sound must be among them.", value="ba, da, ga, other"),
        field("consent", consent, hint="Paste your lab's own. People read it first, and agree or decline."),
        fold(
            "Size of the clips, and Prolific",
            grid(
                _count("width", 640, least=160),
                _text("completion_url", "Where JATOS sends those who finish.", placeholder="https://"),
            ),
        ),
    ]

"""The Experiment view: clips in, a study for the lab or for JATOS out."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from shiny import Inputs, Session, reactive, req, ui
from shiny.ui import Tag, TagChild, TagList, tags
from starlette.responses import FileResponse

from mcgurk.app import build_form, build_work
from mcgurk.app.build_form import FROM_ANALYSIS, FROM_FILE, STORE
from mcgurk.app.build_work import STUDY, Built, StudyRequest, items_typed
from mcgurk.app.clip_uploads import ClipUploads
from mcgurk.app.processes import Worker
from mcgurk.app.tasks import Job, job_controls
from mcgurk.app.uploads import DATA
from mcgurk.app.widgets import button, output, problems, short, shown, table, typed
from mcgurk.data.labels import natural_key
from mcgurk.support.results import records
from mcgurk.support.wording import counted

VIEW = "experiment"
_KINDS = {"mcgurk": "McGurk", "congruent": "Congruent"}
_ONE_SENSE = {"auditory_only": "Sound alone", "visual_only": "Face alone"}
_WITH_CALIBRATION = (
    "When you analyse the answers, add the same calibration under Analyse. If it was your last analysis, download "
    "those results now: the calibration is their file hierarchical/fit.json, or else least-squares/fit.json."
)


def view() -> Tag:
    status = tags.aside(
        tags.h2("Build an experiment"),
        tags.p(
            "From your clips, mcgurk makes a study that runs in a browser, in the lab or online. It has a consent "
            "page, a sound check, practice and the test, and Analyse reads its answers as they are."
        ),
        tags.p("The first build on a computer needs the internet. Your clips stay here.", class_="hint"),
        tags.div(class_="problems"),
        job_controls(VIEW, "Build the study"),
        class_="panel",
    )
    return tags.div(
        ui.head_content(tags.link(rel="stylesheet", href="www/build.css")),
        tags.div(tags.div(*build_form.steps()), status, class_="split"),
        tags.section(ui.output_ui("study"), class_="panel result"),
        id=VIEW,
        class_="view",
    )


def server(session: Session, uploads: ClipUploads, analysis: Job) -> None:
    input = session.input
    version = reactive.Value(uploads.version)

    def names(slot: str) -> list[str]:
        version()
        return uploads.names.get(slot, [])

    def one_path(slot: str) -> Path | None:
        return next(iter(uploads.paths(slot)), None)

    @reactive.effect
    @reactive.event(input[f"{STORE}load"])
    def load() -> None:
        version.set(uploads.version)

    @reactive.effect
    @reactive.event(input[f"{STORE}remove"])
    def remove() -> None:
        _, slot = input[f"{STORE}remove"]()
        uploads.remove(slot)
        version.set(uploads.version)

    @reactive.effect
    @reactive.event(input[f"{STORE}discard"])
    def discard() -> None:
        _, name = input[f"{STORE}discard"]()
        uploads.discard(name)
        version.set(uploads.version)

    calibration_files: list[str] = []

    @reactive.effect
    def use_new_calibration() -> None:
        """One that came with the clips would otherwise lie hidden and unused."""
        nonlocal calibration_files
        if (files := names("calibration")) and files != calibration_files:
            ui.update_select(f"{STORE}calibration", selected=FROM_FILE)
        calibration_files = files

    @reactive.calc
    def request() -> StudyRequest:
        source = input[f"{STORE}calibration"]()
        options = _options(input) | {"stimuli": one_path("stimuli"), "calibration": None}
        if source == FROM_ANALYSIS:
            options["calibration"] = analysis.result() and analysis.result().fit
        elif source == FROM_FILE:
            options["calibration"] = one_path("calibration")
        consent = input[f"{STORE}consent"]()
        return StudyRequest(uploads.folder, uploads.paths(DATA), version(), consent, bool(source), options)

    latest: Built | None = None

    async def build(worker: Worker, wanted: StudyRequest) -> Any:
        nonlocal latest
        outcome = await worker.run(build_work.build, wanted)
        if isinstance(outcome, Built):
            if latest is not None:
                shutil.rmtree(latest.folder, ignore_errors=True)
            latest = outcome
        return outcome

    job = Job(VIEW, session, uploads.folder, request, build)

    def one_file(slot: str) -> TagChild:
        remove = button(f"{STORE}remove", "Remove", slot, "btn-link btn-sm")
        return TagList(tags.span(names(slot)[0]), remove) if names(slot) else None

    for slot in ("stimuli", "calibration"):
        output(f"{STORE}{slot}_file", partial(one_file, slot))
    output(f"{STORE}clips", lambda: _clip_list(names(DATA), names("stimuli")))
    output("study", lambda: _study(session, req(job.result())))
    shown(VIEW, "uploaded", lambda: bool(request().consent.strip() or any(uploads.names.values())))
    problems(VIEW, job.problem)


def _options(input: Inputs) -> dict[str, Any]:
    """Those that the fields in sight give, apart from the files."""

    def chosen(name: str) -> Any:
        return input[STORE + name]()

    counts = ["auditory_only", "visual_only", "practice", "width"]
    counts.append("trials" if chosen("calibration") else "repetitions")
    options: dict[str, Any] = {name: typed(input, STORE + name) for name in counts}
    options |= {
        "syllables": items_typed(chosen("syllables")) or None,
        "congruent": chosen("congruent"),
        "adaptive": bool(chosen("calibration") and chosen("adaptive")),
        "language": chosen("language"),
        "completion_url": chosen("completion_url").strip() or None,
    }
    if chosen("answers"):
        # As one text, so that no buttons at all are refused, and not taken for typed answers.
        options["buttons"] = ",".join(items_typed(chosen("buttons")))
    return options


def _clip_list(clips: list[str], tables: list[str]) -> TagChild:
    if not clips:
        return None
    with_table = f", with syllables from {tables[0]}" if tables else ""
    return TagList(
        tags.p(
            f"{counted(len(clips), 'file')}{with_table}. ",
            button(f"{STORE}remove", "Remove all", DATA, "btn-link"),
            class_="hint",
        ),
        tags.ul(*map(_clip, sorted(clips, key=natural_key)), class_="clips"),
    )


def _clip(name: str) -> Tag:
    remove = button(f"{STORE}discard", "×", name, "btn-link")
    remove.attrs["aria-label"] = f"Remove {name}"
    return tags.li(short(name), remove)


def _study(session: Session, built: Built) -> TagList:
    jatos = _link(session, built.jatos, "JATOS archive", "btn") if built.jatos else None
    return TagList(
        tags.div(
            tags.h2("Your study"),
            tags.p("Your choices have changed. Build the study again.", class_="outdated"),
            jatos,
            _link(session, built.study, "Download the study (zip)", "btn btn-primary"),
            class_="bar",
        ),
        tags.p(built.summary, class_="answer"),
        *(tags.p(note, class_="note") for note in built.notes),
        tags.p(
            "Check the syllables: the answers are scored by them. The time is a guess, so time a pilot.",
            class_="hint",
        ),
        tags.div(_clip_table(built), class_="scroll"),
        tags.div(_in_the_lab(), _online(built), class_="ways"),
        tags.p(_WITH_CALIBRATION, class_="note") if built.is_calibrated else None,
    )


def _link(session: Session, path: Path, label: str, class_: str) -> Tag:
    address = session.dynamic_route(path.stem, lambda _: FileResponse(path, media_type="application/zip"))
    return tags.a(label, href=address, download=f"mcgurk-{path.name}", class_=class_)


def _clip_table(built: Built) -> Tag:
    stimuli = built.stimuli
    one_sense = {name: head for name, head in _ONE_SENSE.items() if stimuli[name].any()}
    rows = (
        [
            *(clip.stimulus, _KINDS[clip.kind], clip.auditory, clip.visual, clip.audiovisual),
            *(getattr(clip, name) for name in one_sense),
        ]
        for clip in records(stimuli)
    )
    return table(["Clip", "Kind", "Sound", "Face", "Trials", *one_sense.values()], rows)


def _way(title: str, *steps: TagChild) -> Tag:
    return tags.div(tags.h3(title), tags.ol(*map(tags.li, steps)))


def _in_the_lab() -> Tag:
    return _way(
        "To run it in the lab",
        f"Unpack the zip in a new place, on a computer that has mcgurk. It holds the folder “{STUDY}”.",
        [
            "Open a terminal there, as you do for this app, and run ",
            tags.code(f"mcgurk collect {STUDY}"),
            ".",
        ],
        "The study opens in the browser. Type the participant's id, and hand over. Reload for the next person.",
        f"Each person's answers are saved in {STUDY}/data. Back up those files, and drop them on Analyse.",
        f"To reword the instructions, edit {STUDY}/texts.txt in Notepad or another plain editor.",
    )


def _online(built: Built) -> Tag:
    title = "To run it online"
    if built.jatos is None:
        reason = (
            "An adaptive test cannot run online. Choose a short one for that."
            if built.is_adaptive
            else "Add your consent text, and build the study again. You then get an archive for a JATOS server."
        )
        return tags.div(tags.h3(title), tags.p(reason))
    return _way(
        title,
        "Import the JATOS archive on a JATOS server.",
        "Make a study link. For Prolific, use a General Single link, and have Prolific add its URL parameters.",
        "Take the study once yourself, before anyone else does.",
        "Export the results from JATOS, and drop that file on Analyse.",
    )

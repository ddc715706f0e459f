"""The Analyse view: files in, a report and a zip out."""

from functools import partial
from typing import Any

from shiny import Session, reactive, req, ui
from shiny.ui import Tag, TagChild, TagList, tags

from mcgurk.app import findings, form, jobs
from mcgurk.app.choices import fill_menus, filtered_columns, request_of
from mcgurk.app.inspection import Inspection, inspect
from mcgurk.app.overview import overview
from mcgurk.app.processes import Worker
from mcgurk.app.request import FormRequest
from mcgurk.app.shelf import SANDBOX, Shelf
from mcgurk.app.tasks import Job, following, job_controls, steady
from mcgurk.app.uploads import SIDES, Uploads
from mcgurk.app.widgets import Menus, button, download, fold, output, problems, shown
from mcgurk.planning.example import STANDARD
from mcgurk.report.file_names import MANUSCRIPT, REPORT, SCORES
from mcgurk.scoring.scorer import plain
from mcgurk.support.errors import McGurkError

VIEW = "analyse"
_DOCUMENTS = {MANUSCRIPT: "Manuscript (Word)", SCORES: "Each person's scores (CSV)"}


def view() -> Tag:
    status = tags.aside(
        tags.h2("What will be analysed"),
        tags.div(tags.div(class_="problems"), ui.output_ui("summary"), class_="status"),
        job_controls(VIEW, "Run the analysis"),
        class_="panel later",
    )
    return tags.div(
        tags.header(
            tags.h1("From raw trials to a report"),
            tags.p("Fit the Noisy Encoding of Disparity model to your McGurk data, and compare groups."),
            class_="empty",
        ),
        tags.div(tags.div(*form.steps()), status, class_="split"),
        tags.section(ui.output_ui("report"), class_="panel result"),
        findings.meaning_choices(),
        id=VIEW,
        class_="view",
    )


def server(session: Session, uploads: Uploads, shelf: Shelf, started: Worker | None) -> Job:
    input = session.input
    menus = Menus(session)
    meanings: reactive.Value[dict[str, str]] = reactive.Value({})
    labels: reactive.Value[dict[str, str]] = reactive.Value({})
    example = reactive.Value(STANDARD)
    version: reactive.Value[int | None] = reactive.Value(None)  # of the uploads; None until there are data

    @reactive.effect
    @reactive.event(input.load)
    def load() -> None:
        """After an upload."""
        if uploads.data_version > (version() or 0) and input.encoding():
            # An encoding describes one set of files. Applied to others, it would garble them unnoticed.
            input.encoding.freeze()
            ui.update_select("encoding", selected="")
        version.set(uploads.version)

    @reactive.effect
    @reactive.event(input.example)
    def load_example() -> None:
        example.set(input.example()[1])
        version.set(uploads.version)

    @reactive.effect
    @reactive.event(input.remove)
    def remove() -> None:
        _, slot = input.remove()
        uploads.remove(slot)
        version.set(uploads.version)

    @reactive.effect
    @reactive.event(input.meaning)
    def reclassify() -> None:
        _, answer, meaning = input.meaning()
        meanings.set(_updated(meanings(), plain(answer), meaning))

    @reactive.effect
    @reactive.event(input.label)
    def relabel() -> None:
        _, key, label = input.label()
        labels.set(_updated(labels(), key, label.strip()))

    @reactive.calc
    def request() -> FormRequest | None:
        return None if version() is None else request_of(input, uploads, example(), meanings(), labels())

    inspected = following(lambda: request() and (request(), filtered_columns(input)), inspect)

    @reactive.calc
    def found() -> Inspection:
        outcome = inspected()[1]
        return Inspection(problem=outcome) if isinstance(outcome, McGurkError) else outcome or Inspection()

    def up_to_date(wanted: FormRequest | None) -> bool:
        asked = inspected()[0]
        return asked is not None and asked[0] == wanted

    async def analyse(worker: Worker, wanted: FormRequest) -> Any:
        return await worker.run(jobs.analyse, wanted)

    job = Job(VIEW, session, uploads.folder, request, analyse, started)
    job.worker.prepare()

    @reactive.effect
    def offer() -> None:
        fill_menus(menus, found())

    nameables = steady(lambda: found().nameables)

    def label_table() -> TagChild:
        """Drawn again only for other names, so that the keyboard keeps its place."""
        with reactive.isolate():
            given = labels()
        return findings.label_table(nameables(), given)

    def side_file(slot: str) -> TagChild:
        version()
        names = uploads.names.get(slot)
        return names and TagList(tags.span(names[0]), button("remove", "Remove", slot, "btn-link btn-sm"))

    for slot in SIDES:
        output(f"{slot}_file", partial(side_file, slot))
    output("data_files", lambda: None if version() is None else findings.file_names(uploads, example()))
    output("layout", lambda: findings.layout(found()))
    output("rows", lambda: findings.first_rows(found()))
    output("answers_title", lambda: findings.answers_title(found(), meanings()))
    output("answers", lambda: findings.answer_table(found(), meanings(), input.search()))
    output("labels", label_table)
    output("summary", lambda: overview(found()))
    _show_report(session, job, shelf)
    shown(VIEW, "loaded", lambda: version() is not None)
    shown(VIEW, "uploaded", lambda: version() is not None and any(uploads.names.values()))
    shown(VIEW, "reading", lambda: not up_to_date(request()))
    shown(VIEW, "workbook", lambda: len(found().sheets or ()) > 1 or bool(input.sheet()))
    shown(VIEW, "scored", lambda: _is_scored(found(), request()))
    shown(VIEW, "blocked", lambda: found().problem is not None)
    problems(VIEW, lambda: found().problem or job.problem())
    return job


def _updated(entries: dict[str, str], key: str, value: str) -> dict[str, str]:
    """An empty value removes the entry."""
    return {name: each for name, each in (entries | {key: value}).items() if each}


def _is_scored(found: Inspection, request: FormRequest | None) -> bool:
    """Choices about answers stay in sight while any of them is in force."""
    if found.data is None or request is None or found.answers:
        return False
    return request.options["rule"] == "fusion" and not any(map(request.options.get, ("answers", "fusion")))


def _show_report(session: Session, job: Job, shelf: Shelf) -> None:
    address = ""

    def report() -> TagList:
        nonlocal address
        result = req(job.result())
        shelf.remove(address)
        address = shelf.add(result.files)
        return _report(session, result, address)

    output("report", report)
    session.on_ended(lambda: shelf.remove(address))


def _report(session: Session, result: jobs.Analysed, address: str) -> TagList:
    return TagList(
        tags.div(
            tags.h2("Report"),
            tags.p("Your choices have changed since this report. Run the analysis again.", class_="outdated"),
            tags.a("Open in a new tab", href=address + REPORT, target="_blank", class_="btn"),
            *(
                tags.a(label, href=address + name, download=name, class_="btn")
                for name, label in _DOCUMENTS.items()
            ),
            download(session, "results", result.archive),
            class_="bar",
        ),
        fold("The command that repeats it", tags.pre(result.command, id="command")),
        tags.iframe(src=address + REPORT, sandbox=SANDBOX, title="Report"),
    )

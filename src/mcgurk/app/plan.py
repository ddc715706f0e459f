"""The Plan view: a power curve from a few fields."""

from pathlib import Path
from typing import Any

from shiny import Session, reactive, req, ui
from shiny.ui import Tag, TagList, tags

from mcgurk.app import jobs
from mcgurk.app.field_names import PARAMETER_NAMES, TEST_NAMES, plan_fields
from mcgurk.app.processes import Worker
from mcgurk.app.tasks import Job, job_controls
from mcgurk.app.widgets import (
    Menus,
    download,
    field,
    fold,
    grid,
    menu,
    output,
    picture,
    problems,
    table,
    typed,
)

VIEW = "plan"
_QUESTIONS = {
    "power": "What power will my study have?",
    "people": "How many people do I need?",
    "effect": "How small an effect can I find?",
}
# The size of a usual effect on each parameter, and the step of its field.
_EFFECTS = {"fusion": (15, 1), "threshold": (0.25, 0.05), "noise": (2, 0.1)}
_SOURCES = {"2015": "Like those of the 2015 paper", "2024": "Like those of the 2024 paper"}
_OWN = "own"
_STUDIES = {"200": "Rough: 200 simulated studies", "": "Fine: as many as it takes (slower)"}


def view() -> Tag:
    labels = plan_fields("fusion").labels
    usual, step = _EFFECTS["fusion"]

    def choice(name: str, choices: dict[str, str]) -> Tag:
        return menu(f"plan_{name}", labels[name], choices, option=name)

    def number(name: str, start: float, **limits: Any) -> Tag:
        return field(name, ui.input_numeric(f"plan_{name}", labels[name], start, **limits))

    controls = tags.div(
        tags.h2("A study of two groups"),
        menu("plan_question", "Your question", _QUESTIONS),
        choice("parameter", PARAMETER_NAMES),
        number("effect", usual, step=step),
        number("people", 80, min=2),
        number("power", 80, min=1, max=99),
        grid(number("stimuli", 14, min=1), number("trials", 10, min=1)),
        fold(
            "Population, test and precision",
            choice("source", _SOURCES),
            choice("test", TEST_NAMES),
            number("level", 0.05, step=0.01),
            choice("studies", _STUDIES),
        ),
        tags.div(class_="problems"),
        job_controls(VIEW, "Draw the power curve"),
        class_="panel",
    )
    waiting = tags.div(
        tags.h2("The power curve appears here"),
        tags.p(
            "mcgurk simulates many studies like yours, tests each one, and counts how many find the effect."
        ),
        class_="panel awaited",
    )
    result = tags.section(ui.output_ui("curve"), class_="panel result")
    return tags.div(
        tags.div(controls, tags.div(waiting, result), class_="split reversed"), id=VIEW, class_="view"
    )


def server(session: Session, folder: Path, analysis: Job) -> None:
    input = session.input
    menus = Menus(session)

    @reactive.effect
    def offer() -> None:
        req(analysis.result())
        own = {_OWN: "Like those of my last analysis"} if analysis.result().fit else {}
        menus.offer("plan_source", _SOURCES | own)

    @reactive.effect
    @reactive.event(input.plan_parameter, ignore_init=True)
    def change_units() -> None:
        usual, step = _EFFECTS[input.plan_parameter()]
        label = plan_fields(input.plan_parameter()).labels["effect"]
        ui.update_numeric("plan_effect", label=label, value=usual, step=step)

    @reactive.calc
    def wanted() -> dict[str, Any]:
        numbers = ("effect", "people", "power", "stimuli", "trials", "level")
        options: dict[str, Any] = {name: typed(input, f"plan_{name}") for name in numbers}
        del options[input.plan_question()]
        return options | {
            "source": req(analysis.result().fit) if input.plan_source() == _OWN else input.plan_source(),
            "parameter": input.plan_parameter(),
            "test": input.plan_test(),
            "studies": int(input.plan_studies() or 0) or None,
        }

    async def plan(worker: Worker, options: dict[str, Any]) -> Any:
        return await worker.run(jobs.plan, options)

    job = Job(VIEW, session, folder, wanted, plan)
    output("curve", lambda: _result(session, req(job.result())))
    problems(VIEW, job.problem)


def _result(session: Session, result: jobs.Planned) -> TagList:
    points = result.curves[["value", "test", "power", "power_se"]].itertuples(index=False)
    rows = ([f"{people:,}", test, f"{power:.1%} ± {error:.1%}"] for people, test, power, error in points)
    return TagList(
        tags.div(
            tags.h2("Power"),
            tags.p("The fields have changed. Draw the curve again.", class_="outdated"),
            download(session, "power", lambda: result.archive),
            class_="bar",
        ),
        tags.p(result.answer, class_="answer"),
        picture(result.png, "Power against the number of people"),
        tags.p(
            f"{result.design} ± and the whiskers are one standard error of the simulation.", class_="hint"
        ),
        *(tags.p(note, class_="note") for note in result.notes),
        fold("The curve as numbers", table(["People in all", "Test", "Power"], rows)),
    )

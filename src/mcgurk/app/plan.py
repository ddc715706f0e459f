"""The Plan view: a power curve from a few fields."""

from pathlib import Path
from typing import Any

import numpy as np
from shiny import Session, reactive, req, ui
from shiny.ui import Tag, TagList, tags

from mcgurk.app import plan_work
from mcgurk.app.plan_fields import PAPER_NAMES, PARAMETER_NAMES, TERM_NAMES, TEST_NAMES, plan_fields
from mcgurk.app.processes import Worker
from mcgurk.app.tasks import Job, job_controls
from mcgurk.app.widgets import (
    Menus,
    download,
    fold,
    grid,
    menu,
    number,
    output,
    picture,
    problems,
    table,
    typed,
)
from mcgurk.data.clips import by_clip
from mcgurk.data.dataset import Dataset
from mcgurk.model.fitted import Fit
from mcgurk.planning.sources import PAPER_LIKE

VIEW = "plan"
_QUESTIONS = {
    "power": "What power will my study have?",
    "people": "How many people do I need?",
    "effect": "How small an effect can I find?",
}
_DESIGNS = {"": "Two groups, tested once", "visits": "Two groups, each at two visits"}
_VISITS = {"groups": {"group": ["A", "B"]}, "conditions": {"visit": ["pre", "post"]}}
# The size of a usual effect on each parameter, and the step of its field.
_EFFECTS = {"fusion": (15, 1), "threshold": (0.25, 0.05), "noise": (2, 0.1)}
_OWN = "own"
_PAPERS_TRIALS = 10
_STUDIES = {"200": "Rough: 200 simulated studies", "": "Fine: as many as it takes (slower)"}


def view() -> Tag:
    waiting = tags.div(
        tags.h2("The power curve appears here"),
        tags.p(
            "mcgurk simulates many studies like yours, tests each one, and counts how many find the effect."
        ),
        class_="panel awaited",
    )
    result = tags.section(ui.output_ui("curve"), class_="panel result")
    return tags.div(
        ui.head_content(tags.link(rel="stylesheet", href="www/plan.css")),
        tags.div(_controls(), tags.div(waiting, result), class_="split reversed"),
        id=VIEW,
        class_="view",
    )


def _controls() -> Tag:
    labels = plan_fields("fusion").labels
    usual, step = _EFFECTS["fusion"]
    stimuli, trials = _size_of("2015")

    def choice(name: str, choices: dict[str, str]) -> Tag:
        return menu(f"plan_{name}", labels[name], choices, option=name)

    def amount(name: str, start: Any, hint: str = "", **arrows: Any) -> Tag:
        return number(f"plan_{name}", labels[name], start, hint, option=name, **arrows)

    return tags.div(
        tags.h2("A study to plan"),
        menu("plan_question", "Your question", _QUESTIONS),
        choice("conditions", _DESIGNS),
        choice("term", TERM_NAMES).add_class("of-visits"),
        choice("parameter", PARAMETER_NAMES),
        amount("effect", usual, step=step),
        amount("people", 80, min=6),
        amount("power", 80, min=10, max=99),
        amount("dropout", 0, min=0, max=70).add_class("of-visits"),
        choice("source", PAPER_NAMES),
        grid(amount("stimuli", stimuli, min=1), amount("trials", trials, min=1)),
        fold(
            "Test and precision",
            choice("test", TEST_NAMES),
            amount("level", 0.05, step=0.01),
            amount(
                "change_sd",
                None,
                "The less people change by themselves, the more power. If empty, it is 0.15 where thresholds have "
                "an SD of 0.4.",
                min=0,
                step=0.05,
            ).add_class("of-visits"),
            choice("studies", _STUDIES),
        ),
        tags.div(class_="problems"),
        job_controls(VIEW, "Draw the power curve"),
        class_="panel",
    )


def server(session: Session, folder: Path, analysis: Job) -> None:
    input = session.input
    menus = Menus(session)

    @reactive.effect
    def offer() -> None:
        req(analysis.result())
        menus.offer("plan_source", PAPER_NAMES | {_OWN: "Like those of my last analysis"})

    @reactive.calc
    def source() -> Any:
        if input.plan_source() != _OWN:
            return input.plan_source()
        last = req(analysis.result())
        return last.fit or last.data

    @reactive.effect
    @reactive.event(source, ignore_init=True)
    def follow_source() -> None:
        stimuli, trials = _size_of(source())
        ui.update_numeric("plan_stimuli", value=stimuli)
        ui.update_numeric("plan_trials", value=trials)

    @reactive.effect
    @reactive.event(input.plan_parameter, ignore_init=True)
    def change_units() -> None:
        usual, step = _EFFECTS[input.plan_parameter()]
        label = plan_fields(input.plan_parameter()).labels["effect"]
        ui.update_numeric("plan_effect", label=label, value=usual, step=step)

    @reactive.calc
    def wanted() -> dict[str, Any]:
        numbers = ("effect", "people", "power", "stimuli", "trials", "level")
        options: dict[str, Any] = {
            name: typed(input, f"plan_{name}") for name in numbers if name != input.plan_question()
        }
        if input.plan_conditions():
            options |= _VISITS | {
                "term": input.plan_term(),
                "dropout": typed(input, "plan_dropout"),
                "change_sd": input.plan_change_sd(),
            }
        return options | {
            "source": source(),
            "parameter": input.plan_parameter(),
            "test": input.plan_test(),
            "studies": int(input.plan_studies() or 0) or None,
        }

    async def plan(worker: Worker, options: dict[str, Any]) -> Any:
        return await worker.run(plan_work.plan, options)

    job = Job(VIEW, session, folder, wanted, plan)
    output("curve", lambda: _result(session, req(job.result())))
    problems(VIEW, job.problem)


def _size_of(source: str | Fit | Dataset) -> tuple[int, int | None]:
    """The stimuli that a typical person had, and the trials of each in one condition, if those are known."""
    if isinstance(source, str):
        return len(PAPER_LIKE[source].disparities), _PAPERS_TRIALS
    data = by_clip(source.data if isinstance(source, Fit) else source)
    trials = data.cells.trials
    stimuli = round(np.median(data.observed.sum(axis=1)))
    return stimuli, None if trials is None else max(round(trials.mean()), 1)


def _result(session: Session, result: plan_work.Planned) -> TagList:
    points = result.curves[["value", "test", "power", "power_se", "studies"]].itertuples(index=False)
    rows = (
        [f"{people:,}", test, f"{power:.1%} ± {error:.1%}", f"{studies:,}"]
        for people, test, power, error, studies in points
    )
    return TagList(
        tags.div(
            tags.h2("Power"),
            tags.p("The fields have changed. Draw the curve again.", class_="outdated"),
            download(session, "power", lambda: result.archive),
            class_="bar",
        ),
        tags.p(result.answer, class_="answer"),
        picture(result.png, "Power against the number of people"),
        tags.p(result.design, class_="hint"),
        tags.p(
            "± and the whiskers are one standard error of the simulation. The upright dashes mark your study. The "
            "other points rest on fewer studies, so chance can put the curve to either side of the answer.",
            class_="hint",
        ),
        *(tags.p(note, class_="note") for note in result.notes),
        fold("The curve as numbers", table(["People in all", "Test", "Power", "Simulated studies"], rows)),
    )

"""Work that leaves the page free: quick work follows the inputs, and long work waits for its button."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from shiny import Session, reactive, ui
from shiny.ui import Tag, tags

from mcgurk.app.processes import JobStep, Worker, attempt
from mcgurk.app.widgets import button, output, shown
from mcgurk.support.errors import McGurkError

_SECONDS_BETWEEN_UPDATES = 0.4


def following(wanted: Callable[[], Any], work: Callable[[Any], Any]) -> reactive.Value[tuple[Any, Any]]:
    """The latest (input, outcome) of `work`, done in a thread. Inputs that pass meanwhile are skipped."""
    latest: reactive.Value[tuple[Any, Any]] = reactive.Value((None, None))

    @reactive.extended_task
    async def task(given: Any) -> tuple[Any, Any]:
        return given, await asyncio.to_thread(attempt, work, given)

    @reactive.effect
    def catch_up() -> None:
        if task.status() == "running":
            return
        done = task.result() if task.status() == "success" else (None, None)
        latest.set(done)
        if wanted() is not None and wanted() != done[0]:
            task(wanted())

    return latest


def job_controls(name: str, label: str) -> Tag:
    return tags.div(
        button(f"{name}_start", label, class_="btn-primary start"),
        tags.div(
            ui.output_ui(f"{name}_progress"),
            button(f"{name}_cancel", "Cancel", class_="btn-sm"),
            class_="running",
        ),
        class_="job",
    )


class Job:
    """Serves `job_controls`. `result` is the last good one, and `stale` tells whether the choices have moved on."""

    def __init__(
        self,
        name: str,
        session: Session,
        folder: Path,
        wanted: Callable[[], Any],
        work: Callable[[Worker, Any], Awaitable[Any]],
    ) -> None:
        self.worker = Worker(folder)
        self.result: reactive.Value[Any] = reactive.Value(None)
        self._wanted = wanted
        self._began = 0.0
        self._made_for: reactive.Value[Any] = reactive.Value(None)

        @reactive.extended_task
        async def task(given: Any) -> tuple[Any, Any]:
            return given, await work(self.worker, given)

        self._task = task
        session.on_ended(task.cancel)
        session.on_ended(self.worker.stop)

        @reactive.effect
        @reactive.event(session.input[f"{name}_start"])
        def start() -> None:
            if task.status() != "running" and wanted() is not None:
                self._began = time.monotonic()
                self.worker.step = JobStep()
                task(wanted())

        @reactive.effect
        @reactive.event(session.input[f"{name}_cancel"])
        def cancel() -> None:
            task.cancel()

        @reactive.effect(priority=1)
        def keep() -> None:
            if task.status() == "success":
                given, outcome = task.result()
                if not isinstance(outcome, McGurkError):
                    self._made_for.set(given)
                    self.result.set(outcome)

        output(f"{name}_progress", self._progress)
        shown(name, "running", lambda: task.status() == "running")
        shown(name, "done", lambda: self.result() is not None)
        shown(name, "stale", self.stale)

    def stale(self) -> bool:
        return self.result() is not None and self._made_for() != self._wanted()

    def problem(self) -> McGurkError | None:
        """Why the present choices failed, if they did."""
        if self._task.status() != "success":
            return None
        given, outcome = self._task.result()
        return outcome if isinstance(outcome, McGurkError) and given == self._wanted() else None

    def _progress(self) -> Tag | None:
        if self._task.status() != "running":
            return None
        reactive.invalidate_later(_SECONDS_BETWEEN_UPDATES)
        task, done, total = self.worker.step
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        return tags.div(
            tags.b(task if done < total or not total else "Working"),
            tags.span(f"{minutes}:{seconds:02}"),
            tags.progress(max=total or 1, value=done, aria_label=task),
            class_="step",
        )

"""Work that leaves the page free: quick work follows the inputs, and long work waits for its button."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from shiny import Session, reactive, ui
from shiny.ui import Tag, tags

from mcgurk.app.processes import JobStep, Worker, attempt
from mcgurk.app.widgets import RefusedRunError, button, output, shown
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


def steady(value: Callable[[], Any]) -> Callable[[], Any]:
    """The same value, but what depends on it is left alone for as long as it stays equal."""
    held: reactive.Value[Any] = reactive.Value(None)

    @reactive.effect(priority=1)
    def update() -> None:
        new = value()
        with reactive.isolate():
            if new != held():
                held.set(new)

    return held


def job_controls(name: str, label: str) -> Tag:
    """Cancel has a line of its own, so that a double click cannot both start and cancel."""
    return tags.div(
        button(f"{name}_start", label, class_="btn-primary start"),
        tags.div(ui.output_ui(f"{name}_progress"), class_="running"),
        tags.div(
            button(f"{name}_cancel", "Cancel", class_="btn-link cancel"),
            tags.span("Cancelled. Your choices are kept.", class_="cancelled"),
            class_="under",
            aria_live="polite",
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
        worker: Worker | None = None,
    ) -> None:
        self.worker = worker or Worker(folder)
        self.result: reactive.Value[Any] = reactive.Value(None)
        self._wanted = wanted
        self._began = 0.0
        self._made_for: reactive.Value[Any] = reactive.Value(None)
        self._refusal: reactive.Value[RefusedRunError | None] = reactive.Value(None)
        self._refused_at: Any = None  # the choices when it came

        @reactive.extended_task
        async def task(given: Any) -> tuple[Any, Any]:
            return given, await work(self.worker, given)

        self._task = task
        self._is_open = True
        session.on_ended(self._close)

        @reactive.effect
        @reactive.event(session.input[f"{name}_start"])
        def start() -> None:
            if task.status() != "running" and wanted() is not None:
                self._began = time.monotonic()
                self.worker.step = JobStep()
                self._refusal.set(None)
                task(wanted())

        @reactive.effect
        @reactive.event(session.input[f"{name}_cancel"])
        def cancel() -> None:
            task.cancel()

        @reactive.effect(priority=1)
        @reactive.event(task.status)
        def keep() -> None:
            if task.status() == "success":
                self._keep(*task.result())
            elif task.status() == "cancelled" and self._is_open:
                self.worker.prepare()  # cancelling ended its process

        output(f"{name}_progress", self._progress)
        shown(name, "running", lambda: task.status() == "running")
        shown(name, "cancelled", lambda: task.status() == "cancelled")
        shown(name, "done", lambda: self.result() is not None)
        shown(name, "stale", self.stale)

    def stale(self) -> bool:
        return self.result() is not None and self._made_for() != self._wanted()

    def problem(self) -> McGurkError | None:
        """Why the last run failed, until a choice is changed in answer."""
        refusal = self._refusal()
        return refusal if refusal is not None and self._refused_at == self._wanted() else None

    def _close(self) -> None:
        self._is_open = False
        self._task.cancel()
        self.worker.stop()

    def _keep(self, given: Any, outcome: Any) -> None:
        if not isinstance(outcome, McGurkError):
            self._made_for.set(given)
            self.result.set(outcome)
            return
        self._refused_at = self._wanted()
        since = "" if given == self._refused_at else " You have changed your choices since this run began."
        self._refusal.set(RefusedRunError(f"{outcome}{since}", outcome.option))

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

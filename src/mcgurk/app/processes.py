"""Long work in a process of its own, which shares no settings with other tabs and can be stopped at once."""

import asyncio
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from mcgurk.support.errors import McGurkError
from mcgurk.workflow.workers import import_for_good, workers_starting

# What a worker can be sent beside a job.
_IMPORT = "import"
_START_WORKERS = "start workers"


class JobStep(NamedTuple):
    task: str = "Starting"
    done: int = 0
    total: int = 0


def attempt(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """The outcome, or the error to show in its place. No failure may take the user's choices with it."""
    try:
        return work(*arguments, **keywords)
    except McGurkError as error:
        return McGurkError(str(error), error.option)
    except MemoryError:
        return McGurkError("The computer ran out of memory. Close other programs, and try again.")
    except Exception as error:
        traceback.print_exc()
        return McGurkError(f"mcgurk met a fault of its own: {error!r}. The details are in the terminal.")


class Worker:
    """Runs one job at a time, and stays for the next. `folder` takes its temporary files."""

    def __init__(self, folder: Path) -> None:
        self.step = JobStep()
        self._folder = folder
        self._process: Any = None

    def start(self) -> None:
        if self._process is None or not self._process.is_alive():
            self.stop()
            spawn = multiprocessing.get_context("spawn")
            self._pipe, theirs = spawn.Pipe()
            with theirs:
                self._process = spawn.Process(target=_work, args=(theirs, self._folder, gc.get_threshold()))
                self._process.start()

    def preload(self) -> None:
        """Has it import the library, ahead of the first job."""
        self.start()
        self._pipe.send(_IMPORT)

    def prepare(self) -> None:
        """Has it start its own workers too."""
        self.start()
        self._pipe.send(_START_WORKERS)
        self.preload()

    def stop(self) -> None:
        if self._process is not None:
            _end(self._process)
            self._process = None

    async def run(self, job: Callable[..., Any], *arguments: Any) -> Any:
        """`job(*arguments, progress=)`, as `attempt` returns it. Cancelling ends the process."""
        self.start()
        self.step = JobStep()
        # A thread of its own, as the shared ones are few and this one waits for minutes.
        thread = ThreadPoolExecutor(1)
        try:
            return await asyncio.wrap_future(thread.submit(self._converse, self._pipe, job, arguments))
        except asyncio.CancelledError:
            self.stop()
            raise
        finally:
            thread.shutdown(wait=False)

    def _converse(self, pipe: Any, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            pipe.send((job, arguments))
            while isinstance(message := pipe.recv(), JobStep):
                self.step = message
        except (EOFError, OSError):
            return McGurkError("The work stopped unexpectedly, perhaps for lack of memory. Try again.")
        return message


def stop_all() -> None:
    for process in multiprocessing.active_children():
        _end(process)


def _end(process: Any) -> None:
    _signal_family(process.pid)
    process.terminate()  # in case it is too young to lead a group
    process.join()


def _signal_family(leader: int) -> None:
    """A worker has workers of its own."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with suppress(OSError):
            os.killpg(leader, signal.SIGTERM)


def _work(pipe: Any, folder: Path, thresholds: tuple[int, int, int]) -> None:
    """`thresholds` are the server's for collecting garbage, which a new process does not inherit."""
    if sys.platform != "win32":
        os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # joblib's janitor outlives a stopped worker to tidy up, and would report that as a leak.
    os.environ |= {"JOBLIB_TEMP_FOLDER": str(folder), "PYTHONWARNINGS": "ignore:resource_tracker"}
    threading.Thread(target=_end_with_server, daemon=True).start()
    gc.set_threshold(*thresholds)
    with suppress(EOFError, OSError), ExitStack() as background:
        while True:
            message = pipe.recv()
            if message == _START_WORKERS:
                background.enter_context(workers_starting(-1))
            elif message == _IMPORT:
                import_for_good("mcgurk.workflow.running")
                import_for_good("mcgurk.app.jobs")
            else:
                job, arguments = message
                pipe.send(attempt(job, *arguments, progress=lambda *step: pipe.send(JobStep(*step))))


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        _signal_family(os.getpid())

"""Repeated work through joblib, with the same numbers on any number of workers."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from mcgurk.support.errors import require_count
from mcgurk.support.remedies import Spelling, current_spelling, options_spelled

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Called with a task's name, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]

MAX_JOBS = 1024


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """Our matrices are too small to gain from threads, and sums split among threads round differently."""
    return _thread_pools().limit(limits=1, user_api="blas")


def run_all(
    function: Callable[[Item], Outcome],
    items: Sequence[Item],
    *,
    task: str,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Outcome]:
    """`jobs=None` leaves the choice to `joblib.parallel_config` (one worker by default); -1 is every core."""
    import joblib

    if jobs not in (None, -1):
        require_count("jobs", jobs, 1, MAX_JOBS)
    outcomes = []
    work = (joblib.delayed(_spelled)(current_spelling(), function, item) for item in items)
    # Ctrl-C reaches the workers too. They leave it to this process, which ends them, and so print no tracebacks.
    quiet = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    for outcome in joblib.Parallel(n_jobs=jobs, return_as="generator", **quiet)(work):
        outcomes.append(outcome)
        if progress:
            progress(task, len(outcomes), len(items))
    return outcomes


@contextmanager
def meanwhile(work: Callable[[], Outcome], jobs: int | None) -> Iterator[Callable[[], Outcome]]:
    """Does `work` in a thread while this one waits for workers, or later if there are none. Call for its outcome."""
    import joblib

    if joblib.effective_n_jobs(jobs) == 1:
        yield work
        return
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(copy_context().run, work).result


def _spelled(spelling: Spelling, function: Callable[[Item], Outcome], item: Item) -> Outcome:
    """A worker names options as the process that sent it the work does."""
    with options_spelled(spelling):
        return function(item)

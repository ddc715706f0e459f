"""Starting worker processes early. Importing our libraries takes each about as long as a small study's fits."""

import gc
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

import joblib

from mcgurk.support.parallel import MAX_JOBS, run_all

_WORKERS_NICENESS = 10


@contextmanager
def workers_starting(jobs: int) -> Iterator[None]:
    """Meanwhile this process can import and read. joblib keeps the workers for the calls that follow."""
    count = joblib.cpu_count() if jobs == -1 else jobs
    with ThreadPoolExecutor(1) as background:
        if 1 < count <= MAX_JOBS:
            background.submit(
                run_all, _prepare_worker, ["mcgurk.papers.reduced"] * count, task="Workers", jobs=jobs
            )
        yield


def _prepare_worker(module: str) -> None:
    # The report waits on the process that draws and writes it, so workers give way to that one.
    if sys.platform != "win32":
        os.nice(_WORKERS_NICENESS)
    import_for_good(module)


def import_for_good(module: str) -> None:
    """Modules stay, so the collector need never look through them."""
    gc.disable()
    import_module(module)
    gc.freeze()
    gc.enable()

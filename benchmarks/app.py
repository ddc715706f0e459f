"""Upload to report in the app, beside the analyze command. Run: python benchmarks/app.py [--seed N].

It needs Chromium on PATH, and the `test` extra.
"""

import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import TimeoutError
from timing import REAL_SETS, first_seed, print_table, run_measured

import mcgurk
from mcgurk.planning.example import example_tables
from mcgurk.reading.options import command_words

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/app")]
from browser import chromium
from driving import finish, opened, start, started

RUNS = 3  # of each input. The one with the median ratio is shown.
# Milliseconds from a change in a field to the server's new output.
ROUND_TRIP = """() => new Promise((resolve) => {
  const began = performance.now();
  $("#answers").one("shiny:value", () => resolve(performance.now() - began));
  Shiny.setInputValue("search", String(began));
})"""


class AppTimes(NamedTuple):
    """Seconds, and megabytes as sampled twice a second."""

    start_up: float  # from the command to a working page
    upload_to_report: float
    command: float  # `mcgurk analyze` on the same file
    median_response: float  # while the analysis runs
    worst_response: float
    server_megabytes: float
    all_megabytes: float  # with its workers

    @property
    def ratio(self):
        return self.upload_to_report / self.command


def time_app(path, *, rule=None, min_accuracy=None):
    """One run of each, both started cold. The file is uploaded as soon as the page works."""
    options = {"rule": rule, "min_accuracy": min_accuracy}
    with tempfile.TemporaryDirectory() as folder:
        words = ["analyze", path, *command_words(options), "--out", Path(folder, "results")]
        command = run_measured([sys.executable, "-m", "mcgurk", *words])
        with chromium() as browser:
            launched = time.perf_counter()
            with started(folder) as server, opened(browser, server) as page:
                began = time.perf_counter()
                page.set_input_files("#upload_files", path)
                if rule is not None:
                    page.select_option("#rule", rule)
                if min_accuracy is not None:
                    page.fill("#min_accuracy", f"{100 * min_accuracy:g}")
                start(page)
                responses, memory = [], []
                while True:
                    responses.append(page.evaluate(ROUND_TRIP) / 1000)
                    memory.append(_megabytes(psutil.Process(server.process.pid)))
                    if _has_ended(page):
                        break
                finish(page)
                seconds = time.perf_counter() - began
    peaks = map(max, zip(*memory, strict=True))
    return AppTimes(
        began - launched, seconds, command.seconds, statistics.median(responses), max(responses), *peaks
    )


def _has_ended(page):
    """Waits for up to half a second, and no longer than the run does."""
    with suppress(TimeoutError):
        page.wait_for_selector("#analyse:not(.is-running)", timeout=500)
        return True
    return False


def _megabytes(server):
    sizes = []
    for process in [server, *server.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            sizes.append(process.memory_info().rss / 2**20)
    return sizes[0], sum(sizes)


def _inputs(folder, seed):
    mcgurk.simulate(people=12, stimuli=6, seed=seed).data.counts.to_csv(folder / "small.csv", index=False)
    yield "12 × 6 counts, simulated", folder / "small.csv", {}
    tables = example_tables()
    tables["trials"].merge(tables["stimuli"]).to_csv(folder / "example.csv", index=False)
    yield "the example's trials, simulated", folder / "example.csv", {}
    if "Politzer-Ahles" in REAL_SETS:
        yield "Politzer-Ahles", *REAL_SETS["Politzer-Ahles"]


def _row(name, path, options):
    runs = sorted((time_app(path, **options) for _ in range(RUNS)), key=lambda each: each.ratio)
    times = runs[RUNS // 2]
    return [
        name,
        f"{times.command:.1f} s",
        f"{times.upload_to_report:.1f} s",
        f"{times.ratio:.2f}",
        f"{1000 * times.median_response:.0f} ms ({1000 * times.worst_response:.0f} ms)",
        f"{times.start_up:.1f} s",
        f"{times.server_megabytes:.0f} MB ({times.all_megabytes:.0f} MB)",
    ]


if __name__ == "__main__":
    heads = [
        "input",
        "analyze",
        "app",
        "ratio",
        "response (worst)",
        "start-up",
        "server (with workers)",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(heads, (_row(*each) for each in _inputs(Path(scratch), first_seed())))

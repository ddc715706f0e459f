"""From an answer to the next trial being ready to play, in a built study. Run: python benchmarks/trials.py.

It needs ffmpeg, Chromium and Firefox on PATH, and the `test` extra. The clips are generated, 640 × 480 and 0.3 s long.
"""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from timing import print_table

import mcgurk

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from browser import BROWSERS, driver, launch, visit
from experiment.jatos_stand_in import jatos_server
from experiment.lab import Person, collecting, make_clip, reach, wait_for

TRIALS = 28
TARGET_MILLISECONDS = 100
# From the key that sends an answer to the frame that shows the next Play button, whose clip is decoded by then.
TIME_TRIALS = """() => {
  window.delays = [];
  let answered = null;
  addEventListener("keydown", (event) => event.target.id === "typed" && (answered = event.timeStamp), true);
  new MutationObserver(() => {
    if (answered === null || document.querySelector("#typed") || !document.querySelector("#play")) return;
    const began = answered;
    answered = null;
    requestAnimationFrame(() => delays.push(performance.now() - began));
  }).observe(document.body, { childList: true, subtree: true });
}"""


@contextmanager
def in_the_lab(browser, built):
    with collecting(built.folder) as server, visit(browser, server.address) as seen:
        Person(browser.browser_type.name, 0).arrive(seen.page)
        yield seen


@contextmanager
def online(browser, built):
    with jatos_server() as jatos:
        jatos.import_study(built.archive)
        with visit(browser, jatos.link) as seen:
            yield seen


def measured(seen):
    page = seen.page
    reach(page, "#screen-trial")
    before = len(seen.requests)
    page.evaluate(TIME_TRIALS)
    for trial in range(TRIALS):
        reach(page, "#screen-trial #play:not([hidden])")
        page.keyboard.press("Enter")
        wait_for(page, "#typed")
        page.keyboard.insert_text("だ" if trial % 2 else "ba")
        page.keyboard.press("Enter")
    delays = np.array(page.evaluate("delays"))
    loaded_late = sum("/media/" in address for address in seen.requests[before:])
    within = f"{(delays <= TARGET_MILLISECONDS).sum()} of {len(delays)}"
    return [f"{np.median(delays):.0f}", f"{delays.max():.0f}", within, loaded_late]


def rows(root):
    calibration = mcgurk.fit(mcgurk.simulate(seed=0).data, "hierarchical")
    for name in calibration.disparities:
        make_clip(root / "clips" / f"{name}.mp4", size="640x480", seconds=0.3)
    options = {"calibration": calibration, "trials": TRIALS, "congruent": 0, "practice": 0}
    (consent := root / "consent.txt").write_text("This is a benchmark.")
    fixed = mcgurk.build_experiment(root / "clips", root / "fixed", consent=consent, **options)
    adaptive = mcgurk.build_experiment(root / "clips", root / "adaptive", adaptive=True, **options)
    routes = {
        "lab": (in_the_lab, fixed),
        "lab, adaptive": (in_the_lab, adaptive),
        "stand-in for JATOS": (online, fixed),
    }
    with driver() as playwright:
        for name in BROWSERS:
            with launch(playwright, name) as browser:
                for route, (opened, built) in routes.items():
                    with opened(browser, built) as seen:
                        yield [f"{name}, {route}", *measured(seen)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        header = [
            "median (ms)",
            "slowest (ms)",
            f"within {TARGET_MILLISECONDS} ms",
            "clips loaded after the start",
        ]
        print_table(["answer to next trial", *header], list(rows(Path(folder))))

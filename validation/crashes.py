"""Kills the browser and the server at every trial of a study, just as an answer is sent.

Run: python validation/crashes.py. It needs ffmpeg, Chromium and Firefox on PATH, and the `test` extra.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from studies import print_table

import mcgurk

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from browser import BROWSERS, driver
from experiment.lab import Person, collecting, counts_in, doomed, make_clips

REPETITIONS = 3
# Seconds. An answer takes about this long to be saved, so a kill may come before, during or after that.
LONGEST_DELAY = 0.02


def saved_trials(study):
    return [
        row for file in study.glob("data/*.csv") if file.stat().st_size for row in pd.read_csv(file).stimulus
    ]


def crashing_session(browser_type, study, rng):
    person = Person(browser_type.name, threshold=0.7)
    built = mcgurk.build_experiment(
        study.with_name("clips"), study, repetitions=REPETITIONS, congruent=0, practice=0
    )
    kills = asked_again = lost = 0
    with collecting(study) as server:
        while len(person.given) < built.trials["McGurk"]:
            with doomed(browser_type) as browser:
                page = browser.new_page()
                page.goto(server.address)
                person.arrive(page)
                person.answer(page)
                time.sleep(rng.uniform(0, LONGEST_DELAY))
                server.kill()
                went_on = page.query_selector("#play:not([hidden]), #screen-finished") is not None
            kills += 1
            if len(saved_trials(study)) < len(person.given):
                person.given.pop()
                asked_again += 1
                lost += went_on
            server.start()
    twice = len(saved_trials(study)) - len(person.given)
    is_exact = counts_in(mcgurk.read(study).counts) == person.counts()
    return [browser_type.name, len(person.given), kills, asked_again, lost, twice, is_exact]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, driver() as playwright:
        make_clips(Path(folder, "clips"))
        rng = np.random.default_rng(0)
        print_table(
            [
                "browser",
                "trials",
                "kills of both",
                "unconfirmed, asked again",
                "lost",
                "counted twice",
                "counts exact",
            ],
            [crashing_session(getattr(playwright, name), Path(folder, name), rng) for name in BROWSERS],
        )

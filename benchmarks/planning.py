"""1,000 simulated studies beside two fits by the SciPy baseline, and an adaptive trial beside a 60 Hz frame.

Run: python benchmarks/planning.py [--seed N]. Everything runs on one core.
"""

import time

import numpy as np
from baselines.least_squares import published_in_scipy
from timing import first_seed, print_table

import mcgurk

FRAME_MS = 1000 / 60


def seconds_of(job):
    """On the clock, and of the processor, which a busy machine disturbs less."""
    began = np.array([time.perf_counter(), time.process_time()])
    job()
    return np.array([time.perf_counter(), time.process_time()]) - began


def studies(seed):
    rates = [mcgurk.simulate(seed=seed + offset).data.rates for offset in (0, 1)]
    baseline = seconds_of(lambda: [published_in_scipy(each) for each in rates])
    ours = seconds_of(lambda: mcgurk.power(people=80, effect=0.25, studies=1000, seed=seed, jobs=1))
    rows = {
        "1,000 studies of 40 + 40 people × 14 stimuli, hierarchical test": ours,
        "two SciPy fits of 165 × 14": baseline,
        "ratio (target: at most 1)": ours / baseline,
    }
    print_table(
        ["one core", "seconds", "processor seconds"],
        ([name, *(f"{value:.2f}" for value in values)] for name, values in rows.items()),
    )


def adaptive_trials(seed):
    calibration, rng = (
        mcgurk.fit(mcgurk.simulate(seed=seed).data, "hierarchical"),
        np.random.default_rng(seed),
    )
    times = []
    for chance in np.linspace(0, 1, 20):
        test = mcgurk.AdaptiveTest(calibration)
        while not test.finished:
            answer = "da" if rng.random() < chance else "ba"
            began = time.perf_counter()
            stimulus = test.next_stimulus()
            chosen = time.perf_counter()
            test.record(stimulus, answer)
            times.append([chosen - began, time.perf_counter() - began])
    names = [f"next_stimulus (target: under {FRAME_MS / 10:.2f})", f"with record (a frame is {FRAME_MS:.1f})"]
    spread = 1000 * np.percentile(times, [50, 99, 100], axis=0).T
    print_table(
        [f"milliseconds, {len(times)} trials", "median", "99th percentile", "longest"],
        ([name, *(f"{value:.2f}" for value in row)] for name, row in zip(names, spread, strict=True)),
    )


if __name__ == "__main__":
    first = first_seed()
    adaptive_trials(first)
    studies(first)

"""1,000 simulated studies beside two fits by the SciPy baseline, and an adaptive trial beside a 60 Hz frame.

Run: python benchmarks/planning.py [--seed N]. Everything runs on one core.
"""

import time

import numpy as np
from baselines.least_squares import published_in_scipy
from threadpoolctl import threadpool_limits
from timing import first_seed, print_table

import mcgurk

FRAME_MS = 1000 / 60


def clocks():
    """Time on the wall, and of the processor, which a busy machine disturbs less."""
    return np.array([time.perf_counter(), time.process_time()])


def seconds_of(job):
    began = clocks()
    job()
    return clocks() - began


def studies(seed):
    rates = [mcgurk.simulate(seed=seed + offset).data.rates for offset in (0, 1)]
    baseline = seconds_of(lambda: [published_in_scipy(each) for each in rates])
    ours = seconds_of(lambda: mcgurk.power(people=80, effect=0.25, studies=1000, seed=seed, jobs=1))
    visits = {"people": 60, "stimuli": 6, "conditions": {"visit": ["pre", "post"]}, "term": "group:visit"}
    rows = {
        "1,000 studies of 40 + 40 people × 14 stimuli, hierarchical test": ours,
        "two SciPy fits of 165 × 14": baseline,
        "ratio": ours / baseline,
        "2,000 of those studies, raw-rate test": seconds_of(
            lambda: mcgurk.power(people=80, effect=0.25, test="raw-rate", studies=2000, seed=seed, jobs=1)
        ),
        "200 studies of 30 + 30 people × 2 visits × 6 stimuli, hierarchical test": seconds_of(
            lambda: mcgurk.power(effect=0.2, studies=200, seed=seed, jobs=1, **visits)
        ),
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
            began = clocks()
            stimulus = test.next_stimulus()
            chosen = clocks()
            test.record(stimulus, answer)
            times.append([*(chosen - began), *(clocks() - began)])
    steps = ["next_stimulus", f"with record (a frame is {FRAME_MS:.1f})"]
    names = [step + clock for step in steps for clock in ("", ", processor time")]
    spread = 1000 * np.percentile(times, [50, 99, 100], axis=0).T
    print_table(
        [f"milliseconds, {len(times)} trials", "median", "99th percentile", "longest"],
        ([name, *(f"{value:.2f}" for value in row)] for name, row in zip(names, spread, strict=True)),
    )


if __name__ == "__main__":
    first = first_seed()
    adaptive_trials(first)
    # Threads only slow the baseline's tiny problems, and would count as its processor time.
    with threadpool_limits(1):
        studies(first)

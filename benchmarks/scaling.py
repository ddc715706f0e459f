"""Time and peak memory of both estimators as people are added. Run: python benchmarks/scaling.py [--seed N]."""

import sys

from timing import first_seed, print_table, run_measured

SIZES = [(165, 14), (1_650, 14), (16_500, 14), (1_000, 50), (10_000, 50)]
FIT = """
import time, mcgurk
mcgurk.fit(mcgurk.simulate(people=10).data, {method!r})
data = mcgurk.simulate(people={people}, stimuli={stimuli}, seed={seed}).data
began = time.perf_counter()
mcgurk.fit(data, {method!r}).participants
print(time.perf_counter() - began)
"""


def measure(**settings):
    finished = run_measured([sys.executable, "-c", FIT.format(**settings)])
    return f"{float(finished.output):.2f} s, {finished.megabytes:.0f} MB"


if __name__ == "__main__":
    seed, methods = first_seed(), ["least-squares", "hierarchical"]
    print_table(
        ["simulated", *methods],
        (
            [
                f"{people:,} × {stimuli}",
                *(measure(method=m, people=people, stimuli=stimuli, seed=seed) for m in methods),
            ]
            for people, stimuli in SIZES
        ),
    )

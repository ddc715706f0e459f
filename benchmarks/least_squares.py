"""The least-squares fit beside the published procedure (in R, in SciPy and our own) and a joint L-BFGS-B.

Run: python benchmarks/least_squares.py [--seed N]. It takes about seven minutes.
"""

import numpy as np
from baselines.least_squares import joint_lbfgsb, published_in_r, published_in_scipy, start_disparities
from timing import first_seed, median_seconds, print_table, real_sets

import mcgurk

SIZES = [
    ("2015", 20, 6, 5),
    ("2024", 20, 6, 2),
    ("2015", 40, 12, 4),
    ("2024", 80, 15, 4),
    ("2015", 165, 14, 5),
]
NAMES = ["published", "R", "SciPy", "L-BFGS-B"]


def measure(data):
    """Seconds and squared errors of the default and then of each of NAMES, and the disparities' relative SD."""
    results = []
    for method in ("least-squares", "published"):
        seconds = median_seconds(lambda method=method: mcgurk.fit(data, method).participants, repeats=15)
        results.append((seconds, mcgurk.fit(data, method).squared_error))
    rates = np.array(data.rates)
    results += [
        baseline(rates) or (np.nan, np.nan) for baseline in (published_in_r, published_in_scipy, joint_lbfgsb)
    ]
    return np.array(results).T, mcgurk.fit(data, "least-squares").disparity.std() / start_disparities(
        rates
    ).std()


def main():
    seeds = iter(range(first_seed(), 2**62))
    sets = {
        f"simulated, like {source}, {people} × {stimuli} ({count} studies)": [
            mcgurk.simulate(source, people=people, stimuli=stimuli, seed=next(seeds)).data
            for _ in range(count)
        ]
        for source, people, stimuli, count in SIZES
    } | {name: [data] for name, data in real_sets().items()}
    times, errors = [], []
    for name, studies in sets.items():
        results, spreads = zip(*map(measure, studies), strict=True)
        seconds, error = np.array(results).transpose(1, 0, 2)
        median = np.median(seconds, axis=0)
        times.append([name, f"{median[0]:.3f} s", *(f"{s:.2f} s ({s / median[0]:.0f}×)" for s in median[1:])])
        worst = (error[:, :1] / error[:, 1:]).max(axis=0)
        errors.append(
            [name, *(f"{ratio:.3f}" for ratio in worst), f"{min(spreads):.2f} to {max(spreads):.2f}"]
        )
    print_table(["median time", "default", *NAMES], times)
    print_table(
        ["default's squared error over that of (worst study)", *NAMES, "SD over start values'"], errors
    )


if __name__ == "__main__":
    main()

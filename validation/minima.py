"""Whether least-squares values that are not flagged stay the same from seed to seed, and how many are flagged."""

from dataclasses import replace
from functools import partial

import numpy as np
from studies import print_table, repeat, study_count

import mcgurk

SEEDS = range(6)
LEAST_AGREEMENT = 0.99
FIRST_STUDY = 1000  # the flag's limits were chosen on studies with lower seeds
# Each parameter on the scale on which it is compared, and the distance within which values agree.
AGREEMENT = {"threshold": (np.positive, 0.05), "noise": (np.log, np.log(3))}
DESIGNS = {
    "like 2015": partial(mcgurk.simulate, "2015"),
    "like 2024": partial(mcgurk.simulate, "2024"),
    "like 2015, 40 × 8": partial(mcgurk.simulate, "2015", people=40, stimuli=8),
    "like 2024, 40 × 8": partial(mcgurk.simulate, "2024", people=40, stimuli=8),
}


def fractions(fits, parameter):
    """The numerator and denominator of: flagged; agreeing with the unflagged; agreeing with any other seed."""
    link, within = AGREEMENT[parameter]
    values = link([getattr(fit, parameter) for fit in fits])
    unflagged = np.array([getattr(fit, f"{parameter}_measured") for fit in fits])
    span = np.where(unflagged, values, -np.inf).max(axis=0) - np.where(unflagged, values, np.inf).min(axis=0)
    # A value that is unflagged at one seed alone has nothing to agree with.
    compared = unflagged & (unflagged.sum(axis=0) > 1)
    close_seeds = (np.abs(values[:, None] - values) <= within).sum(axis=1) - 1
    return [
        [(~unflagged).sum(), unflagged.size],
        [(compared & (span <= within)).sum(), compared.sum()],
        [close_seeds[unflagged].sum(), unflagged.sum() * (len(fits) - 1)],
    ]


def measure(data):
    """Parameters × (without, with the flags for minima) × `fractions`."""
    fits = [mcgurk.fit(data, "least-squares", seed=seed) for seed in SEEDS]
    without = [replace(fit, rivals=None) for fit in fits]
    return [[fractions(each, parameter) for each in (without, fits)] for parameter in AGREEMENT]


def simulated(design, seed):
    return measure(DESIGNS[design](seed=seed).data)


if __name__ == "__main__":
    count = study_count(40)
    counts = {"the example": np.array(measure(mcgurk.example_data()))}
    counts |= {
        design: repeat(partial(simulated, design), count, FIRST_STUDY).sum(axis=0) for design in DESIGNS
    }
    shares = {name: each[..., 0] / each[..., 1] for name, each in counts.items()}
    for index, parameter in enumerate(AGREEMENT):
        header = [
            f"{parameter}, {count} studies each; without → with the flag",
            "flagged",
            "unflagged values of a person all agree",
            "an unflagged value agrees with another seed's, flagged or not",
        ]
        rows = [
            [name, *(f"{without:.1%} → {flagged:.1%}" for without, flagged in each[index].T)]
            for name, each in shares.items()
        ]
        print_table(header, rows)
    met = all(shares[name][0, 1, 1] >= LEAST_AGREEMENT for name in ("the example", "like 2015", "like 2024"))
    raise SystemExit(0 if met else f"Fewer than {LEAST_AGREEMENT:.0%} of the unflagged thresholds agree.")

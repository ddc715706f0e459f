"""`compare` on group × visit beside lme4's glmer, and what correcting for mishearing costs.

Run: python benchmarks/mixed.py [--seed N]. glmer needs R with lme4, and is skipped without them.
"""

from functools import partial

import numpy as np
from baselines.hierarchical import mixed_glmer_seconds
from timing import first_seed, median_seconds, print_table

import mcgurk

from designs import Group, stimuli, study  # isort: skip (`timing` puts it on the path)


def group_by_visit(people, seed):
    return study([Group(people, shifts=(0, 0)), Group(people, shifts=(0, 0.2))], stimuli(6), seed)


def ours(data):
    return median_seconds(partial(mcgurk.compare, data, "group"), repeats=3)


def beside_glmer(seed):
    data = group_by_visit(30, seed)
    return ours(data), *(mixed_glmer_seconds(data) or (np.nan, np.nan))


def with_and_without_correction(people, count, seed):
    groups = [Group(people // 2, mishearing=shape) for shape in [(1, 60), (4, 7)]]
    data = study(groups, stimuli(count), seed)
    return [median_seconds(partial(mcgurk.fit, each), repeats=3) for each in (data, data.uncorrected())]


if __name__ == "__main__":
    first = first_seed()
    seeds = range(first, first + 7)
    own, *peers = np.median(list(map(beside_glmer, seeds)), axis=0)
    print_table(
        ["median of 7 simulated studies", "compare", "glmer, random intercepts", "glmer, random slopes"],
        [
            [
                "30 + 30 × 2 visits × 6",
                f"{own:.3f} s",
                *(f"{each:.2f} s ({each / own:.0f}×)" for each in peers),
            ]
        ],
    )
    sizes = {
        people: np.median([ours(group_by_visit(people, seed)) for seed in seeds[:3]])
        for people in (30, 300, 3000)
    }
    print_table(
        ["people in each group", *map(str, sizes)],
        [["compare", *(f"{each:.3f} s" for each in sizes.values())]],
    )
    rows = []
    for people, count in [(48, 6), (164, 14), (1650, 14)]:
        corrected, plain = np.median(
            [with_and_without_correction(people, count, seed) for seed in seeds], axis=0
        )
        rows.append(
            [f"{people:,} × {count}", f"{plain:.3f} s", f"{corrected:.3f} s ({corrected / plain:.1f}×)"]
        )
    print_table(["fit, half the people mishearing", "uncorrected", "corrected"], rows)

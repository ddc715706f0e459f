"""The adaptive test, with no clip twice in a row: how well it tracks thresholds, and what it shows at the extremes.

Run: python validation/adaptive.py [--studies N].
"""

from itertools import groupby

from planning import SHORT, short_tests
from studies import print_table, study_count

import mcgurk


def clips_shown(source, fuses):
    test = mcgurk.AdaptiveTest(mcgurk.fit(mcgurk.simulate(source, seed=0).data, "hierarchical"), trials=SHORT)
    while not test.finished:
        test.record(test.next_stimulus(), fuses)
    shown = test.history["stimulus"]
    longest_run = max(len(list(run)) for _, run in groupby(shown))
    person = "always fuses" if fuses else "never fuses"
    return [f"{source}-like, {person}", shown.nunique(), shown.value_counts().max(), longest_run]


if __name__ == "__main__":
    short_tests(study_count(1000))
    print_table(
        [f"{SHORT} adaptive trials", "different clips", "most of one clip", "longest run of one clip"],
        [clips_shown(source, fuses) for source in ("2015", "2024") for fuses in (False, True)],
    )

"""False positives of a test of the groups on each person's values. Run: python validation/scores.py [--studies N].

It sets the report's scores beside the comparison's own values, which are drawn towards each person's group.
"""

from functools import partial

import numpy as np
from designs import Group, stimuli, study
from scipy.stats import ttest_ind
from studies import percent, print_table, repeat, study_count

from mcgurk.inference.comparison import evidence_for
from mcgurk.inference.scores import Misfits, person_scores

FIRST_SEED = 300_000
PEOPLE = 24
CASES = {
    "no difference": [Group(PEOPLE)] * 2,
    "logistic model": [Group(PEOPLE, logistic=True)] * 2,
    "SDs of thresholds 0.3 and 0.6": [Group(PEOPLE, {"threshold_sd": sd}) for sd in (0.3, 0.6)],
    "one group has 10% lapses": [Group(PEOPLE), Group(PEOPLE, {"lapse": 0.1})],
    "one group mishears": [Group(PEOPLE, mishearing=beta) for beta in [(1, 60), (4, 7)]],
}


def significant(groups, seed):
    data = study(groups, stimuli(6), seed).with_variables(["group"])
    evidence = evidence_for(data, "group", None, None, None)
    found = []
    for table in (
        person_scores(data, evidence, None, Misfits()).participants,
        evidence.model.fit().participants,
    ):
        first = table["group"] == "a"
        for values in (table["threshold"], np.log(table.get("noise", np.nan * table["threshold"]))):
            found.append(ttest_ind(values[first], values[~first], equal_var=False).pvalue < 0.05)
    return found


if __name__ == "__main__":
    count = study_count(400)
    rows = (
        [name, *map(percent, repeat(partial(significant, groups), count, FIRST_SEED).T)]
        for name, groups in CASES.items()
    )
    header = ["scores: threshold", "noise", "the comparison's values: threshold", "noise"]
    print_table([f"simulated, {PEOPLE} + {PEOPLE}, 6 stimuli", *header], rows)

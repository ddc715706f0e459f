"""The hierarchical fit at 165 × 14 beside MCMC on the same model and lme4's glmer on a simpler one.

Run: python benchmarks/hierarchical.py [--seed N]. MCMC needs the extra `benchmark` (here, or in the environment
whose interpreter MCMC_PYTHON names), and glmer needs R with lme4. What is absent is skipped.
"""

import numpy as np
from baselines.hierarchical import glmer_seconds, mcmc
from timing import first_seed, median_seconds, print_table

import mcgurk


def measure(seed):
    data = mcgurk.simulate(seed=seed).data
    ours = median_seconds(lambda: mcgurk.fit(data, "hierarchical").participants, repeats=15)
    sampled = mcmc(data.fused, data.trials)
    return ours, sampled["seconds"] if sampled else np.nan, glmer_seconds(data.fused, data.trials) or np.nan


if __name__ == "__main__":
    first = first_seed()
    ours, *peers = np.median([measure(seed) for seed in range(first, first + 5)], axis=0)
    print_table(
        ["median of 5 simulated studies", "hierarchical", "nutpie, 2 × 1,000 draws", "glmer"],
        [["165 × 14", f"{ours:.3f} s", *(f"{seconds:.2f} s ({seconds / ours:.0f}×)" for seconds in peers)]],
    )

"""The hierarchical model, with the same priors, sampled by PyMC with nutpie (the extra `benchmark`).

Usage: python mcmc.py COUNTS.npz RESULT.npz [DRAWS]. It needs no mcgurk, so it can have an environment of its own.
"""

import sys
import time

import numpy as np
import nutpie
import pymc as pm


def build(fused, trials):
    person, stimulus = np.nonzero(trials)
    people, stimuli = trials.shape
    with pm.Model() as model:
        disparity = pm.Normal("disparity", 0.7, 2, shape=stimuli)
        dispersion = pm.math.exp(pm.Normal("log_dispersion", np.log(0.1), 2.5))
        mean = pm.Normal("mean_log_noise", np.log(0.3), 1.5)
        sd = pm.math.exp(pm.Normal("log_sd_log_noise", np.log(0.5), 0.7))
        correlation = pm.math.tanh(pm.Normal("atanh_correlation", 0, 0.7))
        first, second = (pm.Normal(name, shape=people) for name in ("first", "second"))
        threshold = pm.Deterministic("threshold", 0.7 + 0.4 * first)
        mixed = correlation * first + pm.math.sqrt(1 - correlation**2) * second
        log_noise = pm.Deterministic("log_noise", mean + sd * mixed)
        margin = (threshold[person] - disparity[stimulus]) / pm.math.exp(log_noise)[person]
        rate = pm.math.invprobit(pm.math.clip(margin, -7, 7))
        pm.BetaBinomial(
            "fused",
            n=trials[person, stimulus].astype(int),
            alpha=rate / dispersion,
            beta=(1 - rate) / dispersion,
            observed=fused[person, stimulus].astype(int),
        )
    return model


if __name__ == "__main__":
    counts, draws = np.load(sys.argv[1]), int(sys.argv[3]) if len(sys.argv) > 3 else 1000
    compiled = nutpie.compile_pymc_model(build(counts["fused"], counts["trials"]))
    began = time.perf_counter()
    trace = nutpie.sample(compiled, draws=draws, chains=2, cores=2, seed=1, progress_bar=False)
    seconds = time.perf_counter() - began
    names = ["threshold", "log_noise", "disparity", "log_dispersion", "mean_log_noise", "log_sd_log_noise"]
    np.savez(
        sys.argv[2], seconds=seconds, **{name: np.concatenate(trace.posterior[name].values) for name in names}
    )

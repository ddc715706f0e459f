"""Least-squares baselines. Each takes a people × stimuli matrix of rates and returns (seconds, squared error)."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri

POSITION, NOISE = (0, 2), (0.001, 1)


def start_disparities(rates):
    return np.exp(1 - np.nanmean(rates, axis=0)) - 1


def start_people(rates, disparity):
    threshold = disparity.mean() + 0.4 * ndtri(np.clip(np.nanmean(rates, axis=1), 0.02, 0.98))
    return np.column_stack([np.clip(threshold, *POSITION), np.full(len(rates), 0.3)])


def errors_and_slopes(threshold, noise, disparity, rate):
    """Each cell's squared error, and its derivatives by threshold and by noise."""
    z = (threshold - disparity) / noise
    residual = ndtr(z) - rate
    slope = 2 * residual * np.exp(-z * z / 2) / (np.sqrt(2 * np.pi) * noise)
    return residual**2, slope, -slope * z


def published_in_scipy(rates):
    """The 2015 schedule with L-BFGS-B, warm starts and analytic gradients."""

    def person_error(person, disparity, rate):
        error, by_threshold, by_noise = errors_and_slopes(*person, disparity, rate)
        return error.sum(), np.array([by_threshold.sum(), by_noise.sum()])

    def stimulus_error(disparity, people, rate):
        error, by_threshold, _ = errors_and_slopes(*people.T, disparity, rate)
        return error.sum(), -by_threshold.sum()

    def search(error, start, bounds, *arguments):
        return minimize(error, start, arguments, method="L-BFGS-B", jac=True, bounds=bounds)

    began = time.perf_counter()
    rng, seen, best = np.random.default_rng(1), ~np.isnan(rates), np.inf
    for _ in range(48):
        disparity = np.clip(start_disparities(rates) + rng.normal(0, 0.05, rates.shape[1]), *POSITION)
        people = start_people(rates, disparity)
        for _ in range(10):
            for i, row in enumerate(seen):
                people[i] = search(
                    person_error, people[i], [POSITION, NOISE], disparity[row], rates[i, row]
                ).x
            total = 0.0
            for s, column in enumerate(seen.T):
                found = search(stimulus_error, disparity[[s]], [POSITION], people[column], rates[column, s])
                disparity[s] = found.x[0]
                total += found.fun
        best = min(best, total)
    return time.perf_counter() - began, best


def joint_lbfgsb(rates):
    """All parameters in one L-BFGS-B run, from the published start values."""
    began = time.perf_counter()
    people, stimuli = rates.shape
    seen, filled = ~np.isnan(rates), np.nan_to_num(rates)

    def total_error(x):
        parts = errors_and_slopes(x[:people, None], x[people : 2 * people, None], x[2 * people :], filled)
        error, by_threshold, by_noise = (part * seen for part in parts)
        return error.sum(), np.concatenate([by_threshold.sum(1), by_noise.sum(1), -by_threshold.sum(0)])

    disparity = start_disparities(rates)
    start = np.concatenate([*start_people(rates, disparity).T, disparity])
    bounds = [POSITION] * people + [NOISE] * people + [POSITION] * stimuli
    found = minimize(total_error, start, method="L-BFGS-B", jac=True, bounds=bounds)
    return time.perf_counter() - began, found.fun


def run_r(script, table, **saving):
    """The numbers that an R script prints. Its own clock leaves out R's start-up."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        np.savetxt(path, table, delimiter=",", **saving)
        command = ["Rscript", str(Path(__file__).with_name(script)), str(path)]
        return tuple(map(float, subprocess.run(command, capture_output=True, check=True).stdout.split()))


def published_in_r(rates):
    if not shutil.which("Rscript"):
        return None
    return run_r("published.R", rates)

"""What the validation scripts share: simulated studies, repetition, and tables with Monte Carlo error."""

import argparse
from pathlib import Path

import numpy as np

import mcgurk
from mcgurk.model.sampling import draw_people, draw_rates
from mcgurk.planning.sources import PAPER_LIKE
from mcgurk.support.parallel import run_all

PAPER = PAPER_LIKE["2015"]
REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_RECIPES = {
    "Gau": (REAL_DATA / "gau-2016/trials.csv", {"where": "trial_type=2", "rule": "expected-fusion"}),
    "Lindborg": (REAL_DATA / "lindborg-2021/counts.csv", {"fused": "n_D", "trials": "n_trials"}),
    "Politzer-Ahles": (
        REAL_DATA / "politzer-ahles-2019/trials.csv",
        {"rule": "non-auditory", "min_accuracy": 0},
    ),
}
# Each one's file and reading options, if it is beside the checkout.
REAL_SETS = {name: recipe for name, recipe in _RECIPES.items() if recipe[0].exists()}


def real_sets():
    return {name: mcgurk.read(path, **options) for name, (path, options) in REAL_SETS.items()}


def study_count(default):
    parser = argparse.ArgumentParser()
    parser.add_argument("--studies", type=int, default=default)
    return parser.parse_args().studies


def repeat(function, count, first_seed=0):
    """A row of `function(seed)` for each study."""
    return np.array(run_all(function, range(first_seed, first_seed + count), task="", jobs=-1), dtype=float)


def spread_disparities(population, count):
    return np.quantile(list(population.disparities.values()), np.linspace(0, 1, count))


def answer(population, people, disparity, trials, rng):
    """Fusion rates of `people` (thresholds and noise, or a number to draw), NaN where there are no trials."""
    threshold, noise = draw_people(population, people, rng) if np.isscalar(people) else people
    rates = draw_rates(population, threshold, noise, disparity, rng)
    trials = np.broadcast_to(trials, rates.shape)
    return rng.binomial(trials, rates) / np.where(trials > 0, trials, np.nan)


def as_dataset(rates, trials=10, **details):
    return mcgurk.Dataset.from_matrix(rates, trials, simulated=True, **details)


def with_error(values, scale=1.0, digits=3):
    """The mean over studies ± its Monte Carlo standard error."""
    values = scale * values[np.isfinite(values)]
    return f"{values.mean():.{digits}f} ± {values.std(ddof=1) / np.sqrt(len(values)):.{digits}f}"


def percent(values):
    return with_error(np.asarray(values, dtype=float), 100, 1)


def print_table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)

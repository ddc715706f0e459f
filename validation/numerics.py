"""The hierarchical fit beside itself on a doubled grid, and beside MCMC on the same model."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from studies import PAPER, print_table, real_sets

import mcgurk
from mcgurk.model.hierarchical.maximising import estimate_population
from mcgurk.model.hierarchical.nodes import Grid
from mcgurk.model.hierarchical_fit import fit_hierarchical
from mcgurk.support.statistics import TAILS, Z_95

sys.path.append(str(Path(__file__).resolve().parents[1] / "benchmarks"))
from baselines.hierarchical import mcmc


def grid_moves(data):
    """The largest moves, in standard errors, when both spacings are halved and the grid reaches further."""
    usual = mcgurk.fit(data, "hierarchical")
    columns = len(estimate_population(usual.counts).at.nodes.grid.columns)
    fine = fit_hierarchical(data, {}, None, 0, Grid.of(21, round(2.5 * (columns - 1)) + 1, reach=5))
    se = np.sqrt(np.abs(fine.shared.covariance.diagonal()))
    moves = [np.abs(usual.shared.values - fine.shared.values)[se > 1e-9] / se[se > 1e-9]]
    for name in ("threshold_posterior", "log_noise_posterior"):
        first, second = getattr(usual, name), getattr(fine, name)
        moves.append(np.abs(first.mean - second.mean) / ((second.high - second.low) / (2 * Z_95)))
    return [move.max() for move in moves]


def grid_rows():
    binomial = replace(PAPER, dispersion=0)
    designs = {
        "like 2015, 165 × 14": ("2015", {}),
        "like 2024, 80 × 15": ("2024", {}),
        "20 × 6": ("2015", {"people": 20, "stimuli": 6}),
        "1,650 × 14": ("2015", {"people": 1650}),
        "little noise, 80 × 5": (replace(PAPER, dispersion=0.05, noise_median=0.1), {"stimuli": 5}),
        "80 × 100": (PAPER, {"stimuli": 100}),
        "binomial, 2,000 trials, 80 × 5": (binomial, {"stimuli": 5, "trials": 2000}),
        "binomial, 2,000 trials, 80 × 100": (binomial, {"stimuli": 100, "trials": 2000}),
    }
    for name, (source, options) in designs.items():
        moves = [grid_moves(mcgurk.simulate(source, seed=seed, **options).data) for seed in range(3)]
        yield [f"simulated, {name}", *(f"{move:.3f}" for move in np.max(moves, axis=0))]
    for name, data in real_sets().items():
        yield [name, *(f"{move:.3f}" for move in grid_moves(data))]


def sampler_rows(fit, draws):
    people, stimuli = fit.participants, fit.stimuli
    for name, table, column, link in [
        ("threshold", people, "threshold", np.positive),
        ("log_noise", people, "noise", np.log),
        ("disparity", stimuli, "disparity", np.positive),
    ]:
        ours, low, high = (link(table[column + end].to_numpy()) for end in ("", "_low", "_high"))
        theirs = draws[name]
        gap = np.abs(ours - theirs.mean(axis=0)) / theirs.std(axis=0)
        width = (high - low) / np.diff(np.quantile(theirs, TAILS, axis=0), axis=0)[0]
        r = np.corrcoef(ours, theirs.mean(axis=0))[0, 1]
        yield [name, f"{r:.4f}", f"{np.median(gap):.2f}", f"{gap.max():.2f}", f"{np.median(width):.2f}"]


if __name__ == "__main__":
    print_table(["largest move in SE", "shared parameters", "thresholds", "log noise"], grid_rows())
    data = mcgurk.simulate().data
    if draws := mcmc(data.fused, data.trials, draws=4000):
        header = [
            "against MCMC, simulated 165 × 14",
            "r",
            "median gap in SD",
            "largest gap",
            "ratio of widths",
        ]
        print_table(header, sampler_rows(mcgurk.fit(data, "hierarchical"), draws))

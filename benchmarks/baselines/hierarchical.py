"""Peers of the hierarchical fit. Each takes people × stimuli counts and returns None if it is not installed."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from baselines.least_squares import run_r

# PyMC pins versions of its own, so it may live in another environment.
MCMC_PYTHON = os.environ.get("MCMC_PYTHON", sys.executable)


def _succeeds(*command):
    return shutil.which(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


def glmer_seconds(fused, trials):
    if not _succeeds("Rscript", "-e", "library(lme4)"):
        return None
    cells = np.nonzero(trials)
    return run_r("glmer.R", np.column_stack([*cells, fused[cells], trials[cells]]), fmt="%d")[0]


def mcmc(fused, trials, draws=1000):
    """The sampler's seconds, compiling not counted, and its draws."""
    if not _succeeds(MCMC_PYTHON, "-c", "import pymc, nutpie"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        counts, result = Path(folder, "counts.npz"), Path(folder, "result.npz")
        np.savez(counts, fused=fused, trials=trials)
        script = Path(__file__).with_name("mcmc.py")
        subprocess.run(
            [MCMC_PYTHON, "-P", script, counts, result, str(draws)], check=True, capture_output=True
        )
        with np.load(result) as arrays:
            return dict(arrays)


def mixed_glmer_seconds(data):
    """Of a Dataset with a group and one condition: with random intercepts, and with random slopes."""
    if not _succeeds("Rscript", "-e", "library(lme4)"):
        return None
    cells = data.cells
    group = data.participants["group"].factorize()[0][cells.person]
    table = np.column_stack([cells.person, group, cells.level, cells.stimulus, cells.fused, cells.trials])
    return run_r("mixed.R", table, fmt="%d")

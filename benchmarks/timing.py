"""What the benchmarks share. Peak memory needs Linux or macOS."""

import argparse
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).resolve().parents[1] / "validation"))
from studies import REAL_SETS, print_table, real_sets

__all__ = ["REAL_SETS", "first_seed", "median_seconds", "print_table", "real_sets", "run_measured"]

# Linux counts memory in kilobytes, and macOS in bytes.
PEAK_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


def first_seed():
    """A fresh seed unless one is given, so that nothing can be tuned to the benchmark."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    seed = parser.parse_known_args()[0].seed
    print(f"Seed {seed}")
    return seed


def median_seconds(job, repeats):
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


class Finished(NamedTuple):
    seconds: float
    megabytes: float  # the peak of its largest process
    output: str


def run_measured(command):
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, status
        output.seek(0), errors.seek(0)
        if status:
            raise RuntimeError(f"{command} failed: {errors.read().decode()}")
        return Finished(seconds, usage.ru_maxrss / PEAK_PER_MEGABYTE, output.read().decode())

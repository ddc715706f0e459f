"""What the benchmarks share. Peak memory needs Linux or macOS."""

import argparse
import secrets
import statistics
import subprocess
import sys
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


# A process inherits the peak memory of the one that starts it, so a small one starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(f"\\n{time.perf_counter() - began} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}", end="")
sys.exit(status)
"""


def run_measured(command):
    finished = subprocess.run([sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True)
    if finished.returncode:
        raise RuntimeError(f"{command} failed: {finished.stderr.decode()}")
    output, _, measures = finished.stdout.decode().rpartition("\n")
    seconds, peak = map(float, measures.split())
    return Finished(seconds, peak / PEAK_PER_MEGABYTE, output)

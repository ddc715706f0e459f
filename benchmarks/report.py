"""The whole report beside an earlier commit's. Run in a clone: python benchmarks/report.py [--seed N] [--large].

`--large` adds 10,000 × 50, on one core, which takes the earlier commit about eight minutes.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import first_seed, print_table

import mcgurk

EARLIER = "497d6a8"
ROOT = Path(__file__).resolve().parents[1]
REPEATS = 5
# Prints the wall and the processor seconds of each run. A first one, which starts the workers, can be left out.
IN_LIBRARY = """
import sys, time, mcgurk
file, jobs, runs = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
data = mcgurk.read(file, variables=["group"])
for _ in range(runs):
    began = time.perf_counter(), time.process_time()
    mcgurk.analyze(data, by="group", jobs=jobs)
    print(time.perf_counter() - began[0], time.process_time() - began[1])
"""


def python(source, *words):
    environment = {**os.environ, "PYTHONPATH": str(source)}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def as_command(source, file):
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        python(source, "-m", "mcgurk", "analyze", file, "--by", "group", "--out", out)
        return time.perf_counter() - began


def in_library(jobs):
    return lambda source, file: float(python(source, "-c", IN_LIBRARY, file, jobs, 2).split()[-2])


def processor_time(source, file):
    return float(python(source, "-c", IN_LIBRARY, file, 1, 1).split()[-1])


def row(size, way, measure, sources, file, repeats):
    """The two take turns, so that a change in the machine's speed touches both."""
    turns = [[measure(source, file) for source in sources] for _ in range(repeats)]
    earlier, now = map(statistics.median, zip(*turns, strict=True))
    return [size, way, f"{earlier:.2f} s", f"{now:.2f} s", f"{now / earlier:.2f}"]


def main(folder, seed):
    archive = subprocess.run(["git", "archive", EARLIER, "src"], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    sources = [folder / "src", ROOT / "src"]
    for source in sources:
        compileall.compile_dir(source, quiet=1)
    ways = [
        ("command", as_command, REPEATS),
        ("library, every core", in_library(-1), 1),
        ("library, one core", in_library(1), 1),
    ]
    sizes = {(20, 6): ways, (165, 14): ways}
    if "--large" in sys.argv:
        sizes[10_000, 50] = [("library, processor time", processor_time, 1)]
    rows = []
    for (people, stimuli), chosen in sizes.items():
        file = folder / f"{people}.csv"
        study = mcgurk.simulate(people=people, stimuli=stimuli, noise_effect=1.5, design="paper", seed=seed)
        study.trials.to_csv(file, index=False)
        size = f"{people:,} × {stimuli}"
        rows += [row(size, way, measure, sources, file, repeats) for way, measure, repeats in chosen]
    print_table(["`analyze`", "through", EARLIER, "now", "ratio"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), first_seed())

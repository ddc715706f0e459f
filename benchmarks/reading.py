"""Times reading and scoring a million simulated trials, beside pandas.read_csv loading them as text.

Run: python benchmarks/reading.py [TRIALS]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from timing import PEAK_PER_MEGABYTE

import mcgurk
from mcgurk.planning.example import example_tables

REPEATS = 3


def trials_of(count: int) -> pd.DataFrame:
    """The example study, repeated with new people, and with the other columns of a usual log."""
    tables, rng = example_tables(), np.random.default_rng(0)
    trials = tables["trials"].merge(tables["stimuli"]).merge(tables["participants"])
    copy, row = np.divmod(np.arange(count), len(trials))
    trials = trials.iloc[row].reset_index(drop=True)
    trials["participant"] += "_" + pd.Series(copy).astype(str)
    return trials.assign(rt=rng.gamma(4, 0.3, count).round(4))


def write_inputs(folder: Path, count: int) -> None:
    trials = trials_of(count)
    names = "A" + trials.auditory + "V" + trials.visual + "_" + trials.stimulus
    short = trials.assign(stimulus=names)[["participant", "stimulus", "response"]]
    short.to_csv(folder / "3 columns.csv", index=False)
    short.sample(frac=1, random_state=0).to_csv(folder / "3 columns, shuffled.csv", index=False)
    trials.to_csv(folder / "13 columns.csv", index=False)
    (folder / "a file for each person").mkdir()
    for person, rows in trials.groupby("participant"):
        rows.to_csv(folder / "a file for each person" / f"{person}.csv", index=False)


def load_as_text(path: Path) -> pd.DataFrame:
    if path.is_dir():
        return pd.concat([load_as_text(file) for file in path.iterdir()])
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def measure(path: Path) -> None:
    mcgurk.read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / PEAK_PER_MEGABYTE
    seconds = np.zeros((REPEATS, 2))
    for repeat, side in np.ndindex(seconds.shape):
        start = time.process_time()
        (load_as_text, mcgurk.read)[side](path)
        seconds[repeat, side] = time.process_time() - start
    plain, ours = np.median(seconds, axis=0)
    print(f"| {path.stem} | {plain:.2f} s | {ours:.2f} s | {ours / plain:.1f} | {peak:.0f} MB |", flush=True)


def main(count: int) -> None:
    print(f"{count:,} simulated trials; CPU time.\n")
    print("| input | read_csv | mcgurk.read | ratio | peak memory |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        # Each step has a process of its own, so that the peak of memory is that of reading alone.
        subprocess.run([sys.executable, __file__, "write", folder, str(count)], check=True)
        for path in sorted(Path(folder).iterdir()):
            subprocess.run([sys.executable, __file__, "measure", path], check=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", folder, count]:
            write_inputs(Path(folder), int(count))
        case ["measure", path]:
            measure(Path(path))
        case arguments:
            main(int(arguments[0]) if arguments else 1_000_000)

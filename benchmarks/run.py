"""Runs every benchmark in turn, which takes about 25 minutes. Run: python benchmarks/run.py."""

import subprocess
import sys
from pathlib import Path

for name in (
    "least_squares",
    "hierarchical",
    "mixed",
    "scaling",
    "reading",
    "planning",
    "report",
    "trials",
    "features",
):
    print(f"\n## {name}.py", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)

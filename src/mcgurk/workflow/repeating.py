"""The command, or the Python, that repeats a run. Reports get shared, so neither names a folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Names
from mcgurk.reading.options import Options, command_words, commas_protected
from mcgurk.support.output import PathLike
from mcgurk.support.shell import typed_line

WRITING_CLINICAL = "mcgurk example --clinical --out ."


def as_list(names: Names) -> list[str]:
    return [names] if names and isinstance(names, str) else list(names or ())


def command_line(
    files: Sequence[PathLike],
    options: Mapping[str, Any],
    *,
    seed: int = 0,
    covariates: Sequence[str] = (),
    labels: Mapping[str, str] = {},
    calibration: PathLike | None = None,
    by: Names = None,
    reference: Names = None,
) -> str:
    """`options` are `read`'s. No files means the bundled example, and DATA_FOLDER stands for a folder."""
    names = ["DATA_FOLDER" if Path(file).is_dir() else Path(file).name for file in files]
    names = [f"./{name}" if name.startswith("-") else name for name in names]
    words = ["mcgurk", "analyze", *(names or ["--example"])]
    reading = Options.of(**options).changed()
    if "variables" in reading:
        reading["variables"] = list(map(commas_protected, reading["variables"]))
    words += command_words(reading)
    for flag, values in [("--by", by), ("--reference", reference)]:
        words += [word for value in as_list(values) for word in (flag, value)]
    words += ["--covariates", ",".join(map(commas_protected, covariates))] if covariates else []
    words += [word for name, label in labels.items() for word in ("--label", f"{name}={label}")]
    words += ["--calibration", Path(calibration).name] if calibration else []
    words += ["--seed", str(seed), "--out", "results"]
    return typed_line(words)


def python_call(data: Dataset, *, seed: int, calibrated: bool, **choices: object) -> str:
    """A Dataset does not know its files, so words in capitals stand for them."""
    reading = ["FILE", *(f"{name}={value!r}" for name, value in data.reading_options.items())]
    analysing = ["data", 'out="results"', f"seed={seed}"]
    analysing += [f"{name}={value!r}" for name, value in choices.items() if value or value == 0]
    analysing += ["calibration=CALIBRATION"] if calibrated else []
    lines = [f"data = mcgurk.read({', '.join(reading)})"] if data.audit else []
    return "\n".join([*lines, f"mcgurk.analyze({', '.join(analysing)})"])

"""Small studies to upload, and checks on what comes back."""

import io
import shlex
from contextlib import chdir

import pandas as pd
from support import run

from mcgurk.planning.example import example_tables


def small_study(first=0):
    """Eight simulated people on four stimuli, who answer in kana and in letters."""
    tables = example_tables()
    stimuli = tables["stimuli"].iloc[[9, 11, 13, 14]]
    return tables["trials"].merge(stimuli).merge(tables["participants"].iloc[first : first + 8])


def assert_the_command_repeats(files, folder, but=()):
    """Every table, estimate and figure, and the report itself."""
    with chdir(folder):
        for line in files.pop("command.txt").decode().partition("\n\n")[2].splitlines():
            program, *words = shlex.split(line)
            assert (program, run(*words).exit_code) == ("mcgurk", 0)
    written = {
        path.relative_to(folder / "results").as_posix(): path for path in folder.glob("results/**/*.*")
    }
    assert set(written) - {".mcgurk-files.json"} == set(files)
    assert [
        name
        for name in files
        if written[name].read_bytes() != files[name] and name not in ("results.xlsx", *but)
    ] == []
    return words


def table_of(files, name):
    return pd.read_csv(io.BytesIO(files[name]), dtype={"participant": str})

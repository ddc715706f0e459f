"""The results folder: its file names and contents, and whether a place can take them."""

import json
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

from mcgurk.model.saving import fit_files
from mcgurk.plot.drawing import Chart, render
from mcgurk.report.analyses import Analyses
from mcgurk.report.page import page
from mcgurk.report.parts import Chapter, Table, cautions_in, findings_in, parts_of, sections_in
from mcgurk.report.workbook import workbook
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import OutputError
from mcgurk.support.output import MANIFEST, PathLike, check_folder
from mcgurk.support.parallel import Progress, run_all

PAGE = "report.html"
WORKBOOK = "results.xlsx"
TABLES = "tables"
FIGURES = "figures"
COMPARISON_FIT = "comparison/fit.json"
_ESTIMATORS = ("least-squares", "hierarchical")
_ESTIMATOR_FILES = ("participants.csv", "stimuli.csv", "fit.json")


def report_files(
    study: Analyses, chapters: Sequence[Chapter], *, jobs: int | None, progress: Progress | None
) -> dict[str, bytes]:
    simulated = study.data.simulated
    sections = sections_in(chapters)
    charts = parts_of(sections, Chart)
    tables = parts_of(sections, Table)
    about = [
        ("Data", study.data.describe()),
        *(("Finding", sentence) for sentence in findings_in(sections)),
        *(("Caution", sentence) for sentence in cautions_in(sections)),
        *(("Least squares only", sentence) for chapter in chapters for sentence in chapter.notes),
        ("Command", study.command),
    ]
    # The estimates, which have no CSV of their own here, are what people open the workbook for.
    sheets = sorted((table for table in tables if table.sheet), key=lambda table: table.csv)
    tasks: list[Callable[[], Any]] = [
        partial(workbook, sheets, about, simulated=simulated),
        *(partial(render, chart) for chart in charts),
    ]
    made = run_all(call, tasks, task="Figures", jobs=jobs, progress=progress)
    pictures = {chart.name: picture for chart, picture in zip(charts, made[1:], strict=True)}
    files = {PAGE: page(study.data, chapters, pictures), WORKBOOK: made[0]}
    for fit in study.fits:
        files |= {f"{fit.method}/{name}": content for name, content in fit_files(fit).items()}
    if study.comparison and study.comparison.fit:
        files[COMPARISON_FIT] = study.comparison.fit.to_json()
    for table in tables:
        if table.csv:
            files[f"{TABLES}/{table.name}.csv"] = csv_bytes(table.exported, simulated=simulated)
    for name, picture in pictures.items():
        files |= {f"{FIGURES}/{name}.pdf": picture.pdf, f"{FIGURES}/{name}.png": picture.png}
    return files


def require_usable(folder: PathLike, inputs: Sequence[PathLike]) -> None:
    """Finds out before the long work that its results could not be saved.

    Which tables and figures there will be is not yet known, so those of the last run stand in for them.
    """
    root = Path(folder)
    names = [PAGE, WORKBOOK, *(f"{method}/{name}" for method in _ESTIMATORS for name in _ESTIMATOR_FILES)]
    with suppress(OSError, ValueError, TypeError):
        names += [
            name
            for name in json.loads((root / MANIFEST).read_bytes())
            if name.startswith((TABLES, FIGURES, COMPARISON_FIT))
        ]
    check_folder(root, names, inputs)
    for subfolder in (TABLES, FIGURES, *_ESTIMATORS):
        check_folder(root / subfolder, [])
    try:
        tempfile.TemporaryFile(
            dir=next(path for path in (root, *root.absolute().parents) if path.exists())
        ).close()
    except OSError as error:
        raise OutputError(
            f"Cannot write in '{root}': {error.strerror}. Choose another folder.", "out"
        ) from error

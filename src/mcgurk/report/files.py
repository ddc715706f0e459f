"""The results folder, as file names and contents."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import call
from typing import Any

from mcgurk.model.saving import fit_files
from mcgurk.plot.drawing import Chart, render
from mcgurk.report.analyses import Analyses
from mcgurk.report.page import page
from mcgurk.report.parts import Chapter, Table, headlines, parts_of, sections_in
from mcgurk.report.workbook import workbook
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.parallel import Progress, run_all

PAGE, WORKBOOK, TABLES, FIGURES = "report.html", "results.xlsx", "tables", "figures"


def report_files(
    study: Analyses, chapters: Sequence[Chapter], *, jobs: int | None, progress: Progress | None
) -> dict[str, bytes]:
    simulated, sections = study.data.simulated, sections_in(chapters)
    charts, tables = parts_of(sections, Chart), parts_of(sections, Table)
    about = [
        ("Data", study.data.describe()),
        *(("Finding", sentence) for sentence in headlines(sections, "findings")),
        *(("Caution", sentence) for sentence in headlines(sections, "cautions")),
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
    for table in tables:
        if table.csv:
            files[f"{TABLES}/{table.name}.csv"] = csv_bytes(table.exported, simulated=simulated)
    for name, picture in pictures.items():
        files |= {f"{FIGURES}/{name}.pdf": picture.pdf, f"{FIGURES}/{name}.png": picture.png}
    return files

"""The results folder, as file names and contents."""

from collections.abc import Sequence

from mcgurk.csv_text import csv_bytes
from mcgurk.estimation.saving import fit_files
from mcgurk.parallel import Progress, run_all
from mcgurk.report.analyses import Analyses
from mcgurk.report.drawing import render
from mcgurk.report.page import page
from mcgurk.report.parts import Chart, Section, Table, parts_of
from mcgurk.report.workbook import workbook

PAGE, WORKBOOK, TABLES, FIGURES = "report.html", "results.xlsx", "tables", "figures"


def report_files(
    study: Analyses, sections: Sequence[Section], *, jobs: int | None, progress: Progress | None
) -> dict[str, bytes]:
    simulated = study.data.simulated
    charts, tables = parts_of(sections, Chart), parts_of(sections, Table)
    drawn = run_all(render, charts, task="Figures", jobs=jobs, progress=progress)
    pictures = {chart.name: picture for chart, picture in zip(charts, drawn, strict=True)}
    about = [
        ("Data", study.data.describe()),
        *(("Finding", sentence) for section in sections for sentence in section.findings),
        *(("Caution", sentence) for section in sections for sentence in section.cautions),
        ("Command", study.command),
    ]
    # The estimates, which have no CSV of their own here, are what people open the workbook for.
    sheets = sorted((table for table in tables if table.sheet), key=lambda table: table.csv)
    files = {
        PAGE: page(study.data, sections, pictures),
        WORKBOOK: workbook(sheets, about, simulated=simulated),
    }
    for fit in study.fits:
        files |= {f"{fit.method}/{name}": content for name, content in fit_files(fit).items()}
    for table in tables:
        if table.csv:
            files[f"{TABLES}/{table.name}.csv"] = csv_bytes(table.exported, simulated=simulated)
    for name, picture in pictures.items():
        files |= {f"{FIGURES}/{name}.pdf": picture.pdf, f"{FIGURES}/{name}.png": picture.png}
    return files

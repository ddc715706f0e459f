"""The results folder: its pages, figures and documents, and whether a place can take them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mcgurk.plot.drawing import Chart, Picture, render
from mcgurk.report.analyses import Analyses
from mcgurk.report.exports import COMPARISON_FIT, data_files, hold_out_files
from mcgurk.report.file_names import ABOUT_SCORES, MANUSCRIPT, PAPERS, REPORT, SCORES, WORKBOOK
from mcgurk.report.manuscript.word_file import manuscript
from mcgurk.report.page import html_of
from mcgurk.report.papers_page import papers_page
from mcgurk.report.papers_page.estimates_section import ESTIMATES
from mcgurk.report.parts import Page, Table
from mcgurk.report.sections import report_page
from mcgurk.report.workbook import workbook
from mcgurk.support.output import MANIFEST, PathLike, check_folder, require_writable

TABLES = "tables"
FIGURES = "figures"
_ESTIMATORS = ("least-squares", "hierarchical")
_ESTIMATOR_FILES = ("participants.csv", "stimuli.csv", "fit.json")


class FirstFiles(NamedTuple):
    """What does not wait for the hold-outs: most of the figures, by name, and most of the tables."""

    pictures: dict[str, Picture]
    files: dict[str, bytes]


def first_files(study: Analyses) -> FirstFiles:
    charts = [*report_page(study).parts(Chart), *papers_page(study).parts(Chart)]
    return FirstFiles({chart.name: render(chart) for chart in charts}, data_files(study))


def report_files(study: Analyses, report: Page, papers: Page, first: FirstFiles) -> dict[str, bytes]:
    charts = [*report.parts(Chart), *papers.parts(Chart)]
    pictures = {chart.name: first.pictures.get(chart.name) or render(chart) for chart in charts}
    about = [
        ("Data", study.data.describe()),
        *(("Finding", sentence) for sentence in report.findings),
        *(("Caution", sentence) for sentence in report.cautions),
        *(("Scores", sentence) for sentence in study.scores.suitability),
        ("Command", study.command),
    ]
    estimates = [part for section in papers.sections if section.key == ESTIMATES for part in section.parts]
    sheets = [*report.parts(Table), *(part for part in estimates if isinstance(part, Table))]
    files = {
        REPORT: html_of(report, study.data, pictures),
        PAPERS: html_of(papers, study.data, pictures),
        MANUSCRIPT: manuscript(study, pictures),
        WORKBOOK: workbook(sheets, about, simulated=study.data.simulated),
        **first.files,
        **hold_out_files(study),
    }
    for name, picture in pictures.items():
        files |= {f"{FIGURES}/{name}.pdf": picture.pdf, f"{FIGURES}/{name}.png": picture.png}
    return files


def require_usable(folder: PathLike, inputs: Sequence[PathLike]) -> None:
    """Finds out before the long work that its results could not be saved.

    Which tables and figures there will be is not yet known, so those of the last run stand in for them.
    """
    root = Path(folder)
    names = [REPORT, PAPERS, MANUSCRIPT, WORKBOOK, SCORES, ABOUT_SCORES]
    names += [f"{method}/{name}" for method in _ESTIMATORS for name in _ESTIMATOR_FILES]
    with suppress(OSError, ValueError, TypeError):
        names += [
            name
            for name in json.loads((root / MANIFEST).read_bytes())
            if name.startswith((TABLES, FIGURES, COMPARISON_FIT))
        ]
    check_folder(root, names, inputs)
    for subfolder in (TABLES, FIGURES, *_ESTIMATORS):
        check_folder(root / subfolder, [])
    require_writable(root)

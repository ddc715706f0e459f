"""The long work, as a worker process runs it. Only what the page needs is sent back."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

import mcgurk
from mcgurk.app.field_names import ANALYSE, making_files, plan_fields
from mcgurk.app.request import FormRequest
from mcgurk.model.fitted import Fit
from mcgurk.support.parallel import Progress

_REPEATING = """\
To repeat this analysis, open a terminal in the folder that holds your data files, and run:

{command}
"""


@dataclass(frozen=True)
class Analysed:
    files: Mapping[str, bytes]
    command: str
    fit: Fit | None

    def archive(self) -> bytes:
        return _zipped(self.files)


@dataclass(frozen=True)
class Planned:
    answer: str
    design: str
    notes: tuple[str, ...]
    curves: pd.DataFrame
    png: bytes
    archive: bytes


def analyse(request: FormRequest, *, progress: Progress) -> Analysed:
    from mcgurk.model.calibration import read_calibration
    from mcgurk.workflow.repeating import command_line

    command = command_line(
        request.files, request.reading(), calibration=request.calibration, **request.comparison
    )
    progress("Fitting the model", 0, 0)
    with making_files(ANALYSE):
        report = mcgurk.analyze(
            request.read(),  # afresh, since the notes that the page shows speak of its fields
            calibration=None if request.calibration is None else read_calibration(request.calibration),
            jobs=-1,
            progress=progress,
            command=command,
            **request.comparison,
        )
    files = {**report.files, "command.txt": _REPEATING.format(command=command).encode()}
    return Analysed(files, command, report.main_fit)


def plan(options: dict[str, Any], *, progress: Progress) -> Planned:
    from mcgurk.plot.drawing import Chart, panels, render
    from mcgurk.plot.planning import power_curve

    fields = plan_fields(options["parameter"])
    with making_files(fields) as relabelled:
        result = mcgurk.power(**fields.in_library_units(options), curves="people", jobs=-1, progress=progress)
        files = result.files() | {"power.txt": result.text().encode()}

    def draw() -> Any:
        figure, (ax,) = panels([0.55, 5.0, 0.15], [0.3, 2.1, 0.55])
        power_curve(result, ax=ax)
        return figure

    drawn = render(Chart(name="power", title="Power", caption="", draw=draw))
    files |= {"power.png": drawn.png, "power.pdf": drawn.pdf}
    design = f"Simulated studies of {result.design}. Two-sided level {result.level:g}."
    notes = tuple(map(relabelled, result.notes))
    return Planned(relabelled(result.answer), design, notes, result.curves, drawn.png, _zipped(files))


def _zipped(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return archive.getvalue()

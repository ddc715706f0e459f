"""The long work, as a worker process runs it. Only what the page needs is sent back."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass

import mcgurk
from mcgurk.app.field_names import ANALYSE, making_files
from mcgurk.app.request import FormRequest
from mcgurk.data.dataset import Dataset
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
    data: Dataset

    def archive(self) -> bytes:
        return zipped(self.files)


def analyse(request: FormRequest, *, progress: Progress) -> Analysed:
    progress("Fitting the model", 0, 0)
    with making_files(ANALYSE):
        data, request = request.read()  # afresh, since the notes that the page shows speak of its fields
        command = request.command()
        report = mcgurk.analyze(
            data,
            calibration=request.read_calibration(),
            jobs=-1,
            progress=progress,
            command=command,
            **request.comparison(),
        )
    files = {**report.files, "command.txt": _REPEATING.format(command=command).encode()}
    return Analysed(files, command, report.main_fit, report.data)


def zipped(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return archive.getvalue()

"""What the user has asked for, in the library's terms."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcgurk.dataset import Dataset
from mcgurk.example import example_data
from mcgurk.reading.reader import read


@dataclass(frozen=True)
class Request:
    """No `files` means the example. `version` tells a file from an earlier one of the same name."""

    files: tuple[Path, ...]
    version: int
    options: dict[str, Any]  # of `read`
    comparison: dict[str, Any]  # by, reference and covariates, of `analyze`
    calibration: Path | None = None

    def read(self) -> Dataset:
        used = [self.comparison["by"], *self.comparison["covariates"]]
        options = {**self.options}
        options["variables"] = [*options["variables"], *filter(None, used)]
        return read(self.files, **options) if self.files else example_data(**options)

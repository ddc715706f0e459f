"""What the user has asked for, in the library's terms."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from mcgurk.app.field_names import ANALYSE
from mcgurk.data.dataset import Dataset
from mcgurk.planning.example import example_data
from mcgurk.reading.columns.describing import NoSuchVariableError
from mcgurk.reading.reader import read
from mcgurk.support.errors import require_between


@dataclass(frozen=True)
class FormRequest:
    """No `files` means the example. `version` tells a file from an earlier one of the same name."""

    files: tuple[Path, ...]
    version: int
    options: dict[str, Any]  # of `read`, in the units of their fields
    comparison: dict[str, Any]  # by, reference and covariates, of `analyze`
    calibration: Path | None = None

    def reading(self) -> dict[str, Any]:
        """The options as `read` takes them."""
        options = ANALYSE.in_library_units(self.options)
        # `read` would take a share above 1 for a percentage.
        require_between("min_accuracy", options.get("min_accuracy", 0), 0, 1, ends=True)
        return options

    def read(self) -> Dataset:
        by = self.comparison["by"]
        fields = {"variables": self.options["variables"], "by": [by] if by else []}
        fields["covariates"] = self.comparison["covariates"]
        options: dict[str, Any] = {**self.reading(), "variables": list(chain(*fields.values()))}
        try:
            return read(self.files, **options) if self.files else example_data(**options)
        except NoSuchVariableError as error:
            # To `read` they are all variables. On the page, the error belongs where its column was chosen.
            error.option = next((field for field, names in fields.items() if error.name in names), None)
            raise

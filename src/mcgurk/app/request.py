"""What the user has asked for, in the library's terms."""

from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from mcgurk.app.field_names import ANALYSE
from mcgurk.app.own_names import nameables
from mcgurk.data.dataset import Dataset
from mcgurk.model.calibration import Calibration, read_calibration
from mcgurk.planning.example import CLINICAL, STANDARD, example_data
from mcgurk.reading.columns.describing import NoSuchVariableError
from mcgurk.reading.reader import read
from mcgurk.support.errors import McGurkError, require_between
from mcgurk.workflow.repeating import WRITING_CLINICAL, command_line

_WITHOUT_MEANINGS: dict[str, Any] = {"answers": None, "fusion": []}


@dataclass(frozen=True)
class FormRequest:
    """No `files` means the `example`. `version` tells a file from an earlier one of the same name."""

    files: tuple[Path, ...] = ()
    example: str = STANDARD
    version: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # of `read`, in the units of their fields
    by: tuple[str, ...] = ()
    reference: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)
    calibration: Path | None = None

    def reading(self) -> dict[str, Any]:
        """The options as `read` takes them."""
        options = ANALYSE.in_library_units(self.options)
        # `read` would take a share above 1 for a percentage.
        require_between("min_accuracy", options.get("min_accuracy", 0), 0, 1, ends=True)
        return options

    def comparison(self) -> dict[str, Any]:
        """The keywords that `analyze` and its command have in common."""
        return {name: getattr(self, name) for name in ("by", "reference", "covariates", "labels")}

    def without_variables(self) -> "FormRequest":
        return replace(self, options=self.options | {"variables": []}, by=(), covariates=())

    def read(self) -> tuple[Dataset, "FormRequest"]:
        """The data, and the request less what earlier files left and these have no use for."""
        try:
            data = self._data()
        except McGurkError:
            # Any meaning tells `read` to look for answers, and so bars a table of scores.
            plain = replace(self, options=self.options | _WITHOUT_MEANINGS)
            if any(map(self.options.get, _WITHOUT_MEANINGS)) and plain._is_of_scores():
                return plain.read()
            raise
        keys = {each.key for each in nameables(data, self.by, self.covariates)}
        return data, replace(self, labels={key: text for key, text in self.labels.items() if key in keys})

    def _is_of_scores(self) -> bool:
        try:
            audit = self.without_variables()._data().audit
        except McGurkError:
            return False
        return audit is not None and audit.answers.empty

    def _data(self) -> Dataset:
        fields = {
            "variables": self.options.get("variables", ()),
            "by": self.by,
            "covariates": self.covariates,
        }
        options: dict[str, Any] = self.reading() | {"variables": list(chain(*fields.values()))}
        try:
            return read(self.files, **options) if self.files else example_data(self.example, **options)
        except NoSuchVariableError as error:
            # To `read` they are all variables. On the page, the error belongs where its column was chosen.
            error.option = next((name for name, chosen in fields.items() if error.name in chosen), None)
            raise

    def read_calibration(self) -> Calibration | None:
        try:
            return None if self.calibration is None else read_calibration(self.calibration)
        except McGurkError as error:
            error.option = "calibration"
            raise

    def command(self) -> str:
        """That repeats the analysis. The clinical example has no flag in `analyze`, so its files are written first."""
        keywords = {"calibration": self.calibration, **self.comparison()}
        if self.files or self.example != CLINICAL:
            return command_line(self.files, self.reading(), **keywords)
        tables = {name: f"{name}.csv" for name in ("participants", "stimuli")}
        return f"{WRITING_CLINICAL}\n{command_line(['trials.csv'], tables | self.reading(), **keywords)}"

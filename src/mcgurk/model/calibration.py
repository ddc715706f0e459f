"""Calibrations: a fit, or disparities alone, that fix the scale for new data."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mcgurk.model.fitted import MAX_DISPARITY, Fit, checked_disparities
from mcgurk.model.group_fit import GroupFit
from mcgurk.support.output import PathLike

Calibration = Fit | GroupFit | Mapping[str, float]


def disparities_of(calibration: Calibration, stimuli: Sequence[str] = ()) -> dict[str, float]:
    """In the calibration's order. A name that differs from one of `stimuli` only in letter case is spelled so."""
    given = (
        calibration.disparities
        if isinstance(calibration, Fit | GroupFit)
        else checked_disparities(calibration)
    )
    spelling = {name.casefold(): name for name in stimuli if name not in given}
    exact = set(stimuli)
    return {
        name if name in exact else spelling.pop(name.casefold(), name): value for name, value in given.items()
    }


def read_calibration(path: PathLike) -> Fit | Mapping[str, float]:
    """A saved fit (.json), or any table with the columns stimulus and disparity."""
    from mcgurk.model.saving import load
    from mcgurk.reading.columns.names import is_summary
    from mcgurk.reading.columns.numbers import number
    from mcgurk.reading.files.loading import load_one
    from mcgurk.reading.options import Options

    if Path(path).suffix.lower() == ".json":
        saved = load(path)
        return saved.disparities if isinstance(saved, GroupFit) else saved
    table = load_one(path, Options.of(), "calibration")
    names, values = (table[table.require(column, "calibration")] for column in ("stimulus", "disparity"))
    disparities: dict[str, float] = {}
    for row in range(len(table)):
        name = names.at(row)
        value = number(values.at(row))
        if is_summary(name, whole=True):
            continue
        if not name or not abs(value) <= MAX_DISPARITY:
            table.refuse(
                row, f"'{name}' and '{values.at(row)}' are not a stimulus and its disparity.", "calibration"
            )
        if disparities.setdefault(name, value) != value:
            table.refuse(row, f"'{name}' is given a second disparity. Keep one.", "calibration")
    return disparities

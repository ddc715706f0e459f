"""Calibrations: a fit, or disparities alone, that fix the scale for new data."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from mcgurk.model.fitted import MAX_DISPARITY, Fit, checked_disparities
from mcgurk.model.group_fit import GroupFit
from mcgurk.scoring.syllables import stem
from mcgurk.support.output import PathLike

Calibration = Fit | GroupFit | Mapping[str, float]


def disparities_of(calibration: Calibration, stimuli: Sequence[str] = ()) -> dict[str, float]:
    """In the calibration's order. A name is spelled as the one of `stimuli` that it matches.

    Failing an exact match, letter case is ignored, and then a file's folder and extension, if only one name of
    each side is then the same.
    """
    given = (
        calibration.disparities
        if isinstance(calibration, Fit | GroupFit)
        else checked_disparities(calibration)
    )
    for form in (str.casefold, lambda name: stem(name).casefold()):
        ours = _by_form(given.keys() - set(stimuli), form)
        theirs = _by_form(set(stimuli) - given.keys(), form)
        spelling = {ours[key]: theirs[key] for key in ours.keys() & theirs.keys()}
        given = {spelling.get(name, name): value for name, value in given.items()}
    return dict(given)


def _by_form(names: Iterable[str], form: Callable[[str], str]) -> dict[str, str]:
    """Those names whose form no other has."""
    forms = {name: form(name) for name in names}
    times = Counter(forms.values())
    return {key: name for name, key in forms.items() if times[key] == 1}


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

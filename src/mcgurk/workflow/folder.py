"""Finding out before the long work that its results could not be saved."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mcgurk.report.files import FIGURES, PAGE, TABLES, WORKBOOK
from mcgurk.support.errors import OutputError
from mcgurk.support.output import MANIFEST, PathLike, check_folder

_ESTIMATORS = ("least-squares", "hierarchical")
_ESTIMATOR_FILES = ("participants.csv", "stimuli.csv", "fit.json")


def require_usable(folder: PathLike, inputs: Sequence[PathLike]) -> None:
    """Which tables and figures there will be is not yet known, so those of the last run stand in for them."""
    root = Path(folder)
    names = [PAGE, WORKBOOK, *(f"{method}/{name}" for method in _ESTIMATORS for name in _ESTIMATOR_FILES)]
    with suppress(OSError, ValueError, TypeError):
        names += [
            name for name in json.loads((root / MANIFEST).read_bytes()) if name.startswith((TABLES, FIGURES))
        ]
    check_folder(root, names, inputs)
    for subfolder in (TABLES, FIGURES, *_ESTIMATORS):
        check_folder(root / subfolder, [])
    try:
        tempfile.TemporaryFile(
            dir=next(path for path in (root, *root.absolute().parents) if path.exists())
        ).close()
    except OSError as error:
        raise OutputError(
            f"Cannot write in '{root}': {error.strerror}. Choose another folder.", "out"
        ) from error

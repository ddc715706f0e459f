"""The Experiment view's files. Clips add up, so that a converted or forgotten one can follow the others."""

import shutil
from pathlib import Path

from starlette.datastructures import UploadFile

from mcgurk.app.uploads import DATA, Uploads, safe_name
from mcgurk.support.errors import DataError, listing

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
# Twice what a study takes, since each clip may be here before and after its conversion.
_MOST_MEGABYTES = 1_000
_MOST_FILES = 1_000


class ClipUploads(Uploads):
    """The slot DATA holds the clips."""

    def store(self, slot: str, files: list[UploadFile]) -> None:
        if slot != DATA:
            return super().store(slot, files)
        slots: dict[str, list[UploadFile]] = {}
        for file in files:
            slots.setdefault(_slot_of(Path(safe_name(file.filename or ""))), []).append(file)
        clips = slots.pop(DATA, [])
        for tables in slots.values():
            if len(tables) > 1:
                names = listing(table.filename for table in tables)
                raise DataError(
                    f"{names} are tables, and only one can be used. Add the clips with one of them."
                )
        self._add(clips)
        for side, tables in slots.items():
            super().store(side, tables)
        return None

    def discard(self, name: str) -> None:
        self._keep(self.names | {DATA: [each for each in self.names.get(DATA, []) if each != name]})

    def _add(self, files: list[UploadFile]) -> None:
        """A clip replaces an earlier one of its name."""
        named = {safe_name(file.filename or ""): file for file in files}
        new = {name.casefold() for name in named}
        if len(new) < len(files):
            raise DataError("Two of these clips have the same name. Rename one, and choose them again.")
        kept = [path for path in self.paths(DATA) if path.name.casefold() not in new]
        size = sum(path.stat().st_size for path in kept) + sum(file.size or 0 for file in files)
        if size > _MOST_MEGABYTES * 10**6 or len(kept) + len(files) > _MOST_FILES:
            raise DataError(
                f"The app holds up to {_MOST_FILES:,} clips and {_MOST_MEGABYTES:,} MB. Remove some clips first."
            )
        self._keep(self.names | {DATA: [path.name for path in kept]})
        for name, file in named.items():
            with (self.folder / name).open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
        self._keep(self.names | {DATA: [*self.names[DATA], *named]})


def _slot_of(name: Path) -> str:
    """A table or a saved fit that comes with the clips goes to its own field."""
    if name.suffix.lower() == ".json":
        return "calibration"
    if name.suffix.lower() in _TABLES:
        return "calibration" if name.stem.casefold() == "calibration" else "stimuli"
    return DATA

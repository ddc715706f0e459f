"""A browser tab's files: received within a limit, kept under their own names, and removed with the tab."""

import asyncio
import re
import shutil
import tempfile
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse

from mcgurk.support.errors import DataError, McGurkError

MOST_BYTES = 200_000_000
MOST_FILES = 5_000
LIMIT = f"{MOST_BYTES // 10**6} MB and {MOST_FILES:,} files"
TOO_MUCH = (
    f"The app takes up to {LIMIT} at a time. Save only the rows and columns that the analysis needs, or use "
    "the command mcgurk analyze, which takes more."
)
DATA = "files"
SIDES = ("participants", "stimuli", "calibration")

_LONGEST_NAME = 240  # bytes
_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]|[. ]$|^(?=[-~]|(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)


def safe_name(name: str) -> str:
    """The file's own name, unless a file system or a command line would take it for something else."""
    name = _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1]) or "_"
    if len(name.encode()) > _LONGEST_NAME:
        raise DataError(f"The name '{name[:60]}...' is too long. Give the file a shorter one.")
    return name


class Uploads:
    """One folder, as the command that repeats a run expects. `names` has the files of DATA and of each of SIDES."""

    def __init__(self, root: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=root))
        self.names: dict[str, list[str]] = {}
        self.version = 0
        self.data_version = 0  # the version at which the data last changed
        self.turn = asyncio.Lock()

    def paths(self, slot: str) -> tuple[Path, ...]:
        return tuple(self.folder / name for name in self.names.get(slot, ()))

    def remove(self, slot: str) -> None:
        self._keep({**self.names, slot: []})

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def store(self, slot: str, files: list[UploadFile]) -> None:
        """Replaces the slot's files."""
        named = {safe_name(file.filename or ""): file for file in files}
        if len({name.casefold() for name in named}) < len(files):
            raise DataError("Two of these files have the same name. Rename one, and choose them again.")
        slots = self._sorted_into_slots(sorted(named)) if slot == DATA else {slot: list(named)[:1]}
        if DATA not in slots:
            for side, (name,) in slots.items():
                self._require_unclaimed(side, name, named[name])
        with tempfile.TemporaryDirectory(dir=self.folder) as stage:
            for name, file in named.items():
                with Path(stage, name).open("wb") as copy:
                    shutil.copyfileobj(file.file, copy)
            for name in named:
                Path(stage, name).replace(self.folder / name)
        self._keep(self.names | slots)
        if DATA in slots:
            self.data_version = self.version

    def _sorted_into_slots(self, names: list[str]) -> dict[str, list[str]]:
        """participants.csv and stimuli.csv are the side tables, whether they come with the data, before or after."""
        earlier = self.names.get(DATA, [])
        sides = _side_tables(names)
        if data := [name for name in names if [name] not in sides.values()]:
            return {**_side_tables(earlier), **sides, DATA: data}
        if len(earlier) > len(_side_tables(earlier)):
            return sides
        # With nothing else to go with, they may be the data.
        return {DATA: sorted({*earlier, *names})}

    def _require_unclaimed(self, slot: str, name: str, file: UploadFile) -> None:
        """One workbook may serve twice, but two files cannot share a name."""
        others = (path for each in self.names if each != slot for path in self.paths(each))
        for path in others:
            if path.name.casefold() == name.casefold() and path.read_bytes() != file.file.read():
                raise DataError(f"Another file called '{name}' is already in use here. Rename this one.")
            file.file.seek(0)

    def _keep(self, names: dict[str, list[str]]) -> None:
        self.names = names
        self.version += 1
        # In any letter case, since some file systems keep the old spelling of a name.
        wanted = {name.casefold() for listed in names.values() for name in listed}
        for path in self.folder.iterdir():
            if path.is_file() and path.name.casefold() not in wanted:
                path.unlink()


def _side_tables(names: list[str]) -> dict[str, list[str]]:
    return {stem: [name] for name in names if (stem := Path(name).stem.casefold()) in SIDES}


async def receive(request: Request, tabs: dict[str, Uploads]) -> JSONResponse:
    """The size is checked before any of the body is read, and the server reads no more than was declared."""
    uploads = tabs.get(request.path_params["tab"])
    slot = request.path_params["slot"]
    if uploads is None or slot not in (DATA, *SIDES):
        return _refusal("This page has lost its link to the app. Reload it.", 404)
    size = request.headers.get("content-length", "")
    if "transfer-encoding" in request.headers or not size.isdigit() or int(size) > MOST_BYTES:
        return _refusal(TOO_MUCH, 413)
    try:
        async with uploads.turn, request.form(max_files=MOST_FILES if slot == DATA else 1) as form:
            if not (files := [file for file in form.getlist("file") if isinstance(file, UploadFile)]):
                return _refusal("No file arrived. Choose it again.", 400)
            await asyncio.to_thread(uploads.store, slot, files)
    except McGurkError as error:
        return _refusal(str(error), 400)
    except HTTPException:
        return _refusal(TOO_MUCH if slot == DATA else "Choose one file here.", 413)
    except (OSError, ClientDisconnect):
        return _refusal("The files could not be stored. Check that the disk has room, and try again.", 507)
    return JSONResponse({})


def _refusal(message: str, status: int) -> JSONResponse:
    return JSONResponse({"problem": message}, status)

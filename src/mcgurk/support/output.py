"""Writing results: all or nothing, and never over a file that this package did not write.

A kill cannot be caught, so the order of the steps has to be safe by itself: the old files leave, then the manifest
changes, then the new files arrive. At every moment the manifest covers each file of ours, and a later run knows them.
"""

import hashlib
import json
import os
import re
import secrets
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mcgurk.support.errors import OutputError, listing
from mcgurk.support.remedies import option

# Lists what we wrote into a folder, with checksums, so that a file the user has edited counts as theirs.
MANIFEST = ".mcgurk-files.json"
# Marks the folder of a built study, which only another build may replace.
STUDY_FILE = "study.json"
# Begins the name of whatever holds content on its way in or out.
_HIDDEN = ".mcgurk-"
_STAGE = re.escape(_HIDDEN) + r"\w{8}"
_STAGED = r"(old|new)-\w+"
# Windows' code for a file that another program holds, as Excel and Word hold what they show.
_HELD_OPEN = 32
# Windows refuses longer paths unless an administrator has allowed them.
_LONGEST_WINDOWS_PATH = 259
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]

PathLike = str | os.PathLike[str]


def write_file(path: PathLike, content: bytes) -> None:
    """Replaces one file atomically, and removes what a killed attempt at the same file left beside it."""
    target = Path(path)
    prefix = f"{_HIDDEN}{_checksum(os.fsencode(target.name))[:16]}-"
    with _reported(target), _stop_deferred():
        for leftover in list(target.parent.glob(f"{prefix}*")):
            with suppress(OSError):
                leftover.unlink()
        staged = target.parent / (prefix + secrets.token_hex(4))
        try:
            _write_through(staged, content)
            staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)


def write_folder(folder: PathLike, files: Mapping[str, bytes], inputs: Iterable[PathLike] = ()) -> None:
    """Writes `files` (relative path to content), and removes what the previous run left there.

    Files named in `inputs` are never replaced or removed, even if an earlier run wrote them.
    """
    root = Path(folder)
    with _reported(root), _stop_deferred():
        replaceable = check_folder(root, files, inputs)
        created = [path for path in (root, *root.parents) if not path.exists()]
        root.mkdir(parents=True, exist_ok=True)
        try:
            for leftover in list(root.iterdir()):
                if re.fullmatch(_STAGE, leftover.name) and not leftover.is_symlink():
                    _discard(leftover)
            _swap(root, files, replaceable)
        except BaseException:
            for path in created:
                with suppress(OSError):
                    path.rmdir()
            raise


def check_folder(folder: PathLike, names: Iterable[str], inputs: Iterable[PathLike] = ()) -> set[str]:
    """Refuses a folder where writing `names` would destroy something. Returns the files that may go."""
    root = Path(folder)
    with _reported(root):
        if root.exists() and not root.is_dir():
            raise OutputError(f"'{root}' is a file. Name a folder for the results.", "out")
        names = list(names)
        if STUDY_FILE in _listed(root) and STUDY_FILE not in names:
            raise OutputError(
                f"Nothing was written: '{root}' holds a study, which this would replace. Choose another folder with "
                f"{option('out')}.",
                "out",
            )
        protected = {Path(path).resolve() for path in inputs}
        ours = {name for name in _unchanged_files(root) if (root / name).resolve() not in protected}
        in_the_way = [name for name in names if name not in ours and os.path.lexists(root / name)]
        for name in sorted(ours):
            (root / name).rename(root / name)  # changes nothing, but fails if the file could not be moved
    if in_the_way:
        raise OutputError(
            f"Nothing was written: '{root}' holds {listing(in_the_way)}, which is an input, was changed, or was "
            f"not written by mcgurk. Choose another folder with {option('out')}, or move it away.",
            "out",
        )
    return ours


def require_writable(folder: PathLike) -> None:
    """Tries the folder, or the one in which it would be made."""
    root = Path(folder)
    with _reported(root):
        # Not tempfile: on Windows it answers a refusal by trying other names, without end.
        existing = next((path for path in (root, *root.absolute().parents) if path.exists()), root)
        trial = existing / (_HIDDEN + secrets.token_hex(4))
        trial.mkdir()
        trial.rmdir()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _listed(root: Path) -> dict[str, str]:
    """The manifest's names and checksums, without any that lead out of the folder."""
    try:
        checksums = dict(json.loads((root / MANIFEST).read_bytes()))
        inside = root.resolve()
        return {name: each for name, each in checksums.items() if inside in (root / name).resolve().parents}
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _unchanged_files(root: Path) -> list[str]:
    return [
        name
        for name, checksum in _listed(root).items()
        if (path := root / name).is_file() and _checksum(path.read_bytes()) == checksum
    ]


def _swap(root: Path, files: Mapping[str, bytes], replaceable: set[str]) -> None:
    """Everything is on disk before anything old moves, and a failure moves it all back."""
    manifest = json.dumps({name: _checksum(content) for name, content in files.items()}, indent=1)
    old_names = list(_listed(root))
    # Not mkdtemp: on Windows its folder is private to its owner, and files that move out of it may stay so.
    stage = root / (_HIDDEN + secrets.token_hex(4))
    begun: list[tuple[Path, Path]] = []

    def move(source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        begun.append((source, target))
        source.replace(target)

    arriving = {MANIFEST: manifest.encode(), **files}
    try:
        stage.mkdir()
        for number, content in enumerate(arriving.values()):
            _write_through(stage / f"new-{number}", content)
        for number, name in enumerate(sorted(replaceable)):
            move(root / name, stage / f"old-{number}")
        _remove_empty_folders(root, old_names)
        if (root / MANIFEST).exists():
            move(root / MANIFEST, stage / "old-manifest")
        for number, name in enumerate(arriving):
            move(stage / f"new-{number}", root / name)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                source.parent.mkdir(parents=True, exist_ok=True)
                target.replace(source)
        _remove_empty_folders(root, files)
        _discard(stage)
        raise
    _discard(stage)


def _discard(stage: Path) -> None:
    """Removes only what we put there. What another program holds open is left for the next run."""
    with suppress(OSError):
        for path in list(stage.iterdir()):
            if re.fullmatch(_STAGED, path.name):
                with suppress(OSError):
                    path.unlink()
        stage.rmdir()


def _remove_empty_folders(root: Path, names: Iterable[str]) -> None:
    subfolders = {parent for name in names for parent in Path(name).parents[:-1]}
    for subfolder in sorted(subfolders, reverse=True):
        with suppress(OSError):
            (root / subfolder).rmdir()  # succeeds only when empty


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _stop_deferred() -> Iterator[None]:
    """A signal that would end the process at once does so after the block. Only the main thread may arrange that."""
    is_main = threading.current_thread() is threading.main_thread()
    deferred = [each for each in _STOP_SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    received: list[int] = []
    try:
        for each in deferred:
            signal.signal(each, lambda number, _: received.append(number))
        yield
    finally:
        for each in deferred:
            signal.signal(each, signal.SIG_DFL)
        for number in received:
            signal.raise_signal(number)


@contextmanager
def _reported(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write '{target}': {_cause_and_remedy(error)}", "out") from error


def _cause_and_remedy(error: OSError) -> str:
    paths = [Path(name).absolute() for name in (error.filename, error.filename2) if name]
    shown = [
        path.name for path in paths if not (path.name.startswith(_HIDDEN) or re.fullmatch(_STAGED, path.name))
    ]
    if shown and getattr(error, "winerror", None) == _HELD_OPEN:
        return (
            f"{shown[0]} is open in another program, such as Excel or Word. Earlier results are untouched. "
            "Close it, and try again."
        )
    if os.name == "nt" and any(len(str(path)) > _LONGEST_WINDOWS_PATH for path in paths):
        remedy = f"Windows may refuse paths over {_LONGEST_WINDOWS_PATH} characters, so choose a shorter one."
    else:
        remedy = "Check that the place exists, is writable and has room, and that no other program has its files open."
    return f"{error.strerror or error}. Earlier results are untouched. {remedy}"

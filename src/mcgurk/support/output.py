"""Writing results: all or nothing, and never over a file that this package did not write."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mcgurk.support.errors import OutputError, listing
from mcgurk.support.remedies import option

# Lists what we wrote into a folder, with checksums, so that a file the user has edited counts as theirs.
MANIFEST = ".mcgurk-files.json"

PathLike = str | os.PathLike[str]


def write_file(path: PathLike, content: bytes) -> None:
    """Replaces one file atomically."""
    target = Path(path)
    with _reported(target), tempfile.TemporaryDirectory(prefix=".mcgurk-", dir=target.parent) as stage:
        _write_through(Path(stage, "new"), content)
        Path(stage, "new").replace(target)


def write_folder(folder: PathLike, files: Mapping[str, bytes], inputs: Iterable[PathLike] = ()) -> None:
    """Writes `files` (relative path to content), and removes what the previous run left there.

    Files named in `inputs` are never replaced or removed, even if an earlier run wrote them.
    """
    root = Path(folder)
    with _reported(root):
        replaceable = check_folder(root, files, inputs)
        manifest = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        created = [path for path in (root, *root.parents) if not path.exists()]
        root.mkdir(parents=True, exist_ok=True)
        try:
            _swap(root, {**files, MANIFEST: json.dumps(manifest, indent=1).encode()}, replaceable)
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
        protected = {Path(path).resolve() for path in inputs}
        ours = {name for name in _unchanged_files(root) if (root / name).resolve() not in protected}
        in_the_way = [name for name in names if name not in ours and os.path.lexists(root / name)]
    if in_the_way:
        raise OutputError(
            f"Nothing was written: '{root}' holds {listing(in_the_way)}, which is an input, was changed, or was "
            f"not written by mcgurk. Choose another folder with {option('out')}, or move it away.",
            "out",
        )
    return ours


def _unchanged_files(root: Path) -> list[str]:
    try:
        checksums = dict(json.loads((root / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return []
    return [
        name
        for name, checksum in checksums.items()
        if (path := root / name).is_file()
        and path.resolve().is_relative_to(root.resolve())
        and hashlib.sha256(path.read_bytes()).hexdigest() == checksum
    ]


def _swap(root: Path, files: Mapping[str, bytes], replaceable: set[str]) -> None:
    """Everything is on disk before anything old moves, and a failure moves it all back."""
    stage = Path(tempfile.mkdtemp(prefix=".mcgurk-", dir=root))
    old = [name for name in (*replaceable, MANIFEST) if (root / name).exists()]
    moves = [(root / name, stage / f"old-{i}") for i, name in enumerate(old)]
    moves += [(stage / f"new-{i}", root / name) for i, name in enumerate(files)]
    begun = []
    try:
        for i, content in enumerate(files.values()):
            _write_through(stage / f"new-{i}", content)
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        shutil.rmtree(stage)
        raise
    else:
        shutil.rmtree(stage)
    finally:
        subfolders = {parent for name in (*old, *files) for parent in Path(name).parents[:-1]}
        for subfolder in sorted(subfolders, reverse=True):
            with suppress(OSError):
                (root / subfolder).rmdir()  # succeeds only when empty


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _reported(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write '{target}': {error.strerror or error}. Earlier results are untouched. Check that the "
            "place exists, is writable and has room, and that no other program has its files open.",
            "out",
        ) from error

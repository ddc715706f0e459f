"""Reading and writing versioned JSON, and saying plainly what is wrong with a file.

A struct's annotations check each value's type and range. What they cannot say, such as that two lists are of one
length, is checked with `require` when the struct is turned into the object that it stands for.
"""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from mcgurk.support.errors import DataError, McGurkError, OutputError
from mcgurk.support.output import PathLike, write_file

# Far beyond any estimate, and yet safe to compute with. NaN is within no bounds.
LARGEST = 1e9
Number = Annotated[float, msgspec.Meta(ge=-LARGEST, le=LARGEST)]
NonNegative = Annotated[float, msgspec.Meta(ge=0, le=LARGEST)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Position = Annotated[int, msgspec.Meta(ge=0, le=int(LARGEST))]
Ids = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]


class Saved(msgspec.Struct, forbid_unknown_fields=True):
    """The base of every part of a file. A misspelt key must not pass for one that was left out."""


class Document(Saved):
    """The keys with which every file starts."""

    format: str
    format_version: int
    package_version: str


@dataclass(frozen=True)
class DocumentKind:
    """`parse` turns JSON into dicts and lists."""

    name: str
    newest: int
    parse: Callable[[bytes], Any] = msgspec.json.decode

    def read(self, path: PathLike, formats: Mapping[int, Any]) -> Any:
        """The file as the struct that `formats` gives for its version."""
        parsed = self._parsed(path)
        with damage_reported(path):
            version = parsed.get("format_version")
            if not isinstance(version, int) or version not in formats:
                raise ValueError(f"there is no format {version!r}")
            return msgspec.convert(parsed, formats[version])

    def write(self, path: PathLike, content: bytes) -> None:
        """Replaces an empty file or an earlier document of this kind, and nothing else."""
        target = Path(path)
        if target.is_file() and target.stat().st_size:
            try:
                self._parsed(target)
            except DataError as error:
                raise OutputError(
                    f"'{target}' exists and is not a {self.name} file that this release can read, so it is left as "
                    "it is. Choose another name."
                ) from error
        write_file(target, content)

    def _parsed(self, path: PathLike) -> dict[str, Any]:
        try:
            parsed = self.parse(Path(path).read_bytes().removeprefix(BOM_UTF8))
        except OSError as error:
            raise DataError(f"Cannot read '{path}': {error.strerror}.") from error
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise DataError(
                f"'{path}' is not a {self.name} file, or is cut short or damaged ({error}). Save it again."
            ) from error
        if not isinstance(parsed, dict) or parsed.get("format") != self.name:
            raise DataError(f"'{path}' is not a {self.name} file.")
        version = parsed.get("format_version")
        if isinstance(version, int) and version > self.newest:
            raise DataError(
                f"'{path}' has format {version}, from mcgurk {parsed.get('package_version')}; this release reads "
                f"up to format {self.newest}. Upgrade mcgurk to open it."
            )
        return parsed


@contextmanager
def damage_reported(path: PathLike) -> Iterator[None]:
    """Turns what a file's contents fail into a DataError that names the file."""
    try:
        yield
    except (ValueError, msgspec.ValidationError, McGurkError) as error:
        finding = str(error).rstrip(".")
        raise DataError(f"'{path}' is damaged: {finding}. Use a copy that was not edited.") from error


def require(holds: object, finding: str) -> None:
    if not holds:
        raise ValueError(finding)


def require_length(count: int, of_what: str, lists: Mapping[str, Sized | None]) -> None:
    for name, values in lists.items():
        if values is not None:
            require(len(values) == count, f"'{name}' has {len(values):,} entries for {count:,} {of_what}")


def require_distinct(name: str, ids: tuple[str, ...]) -> None:
    require(len(set(ids)) == len(ids), f"'{name}' has the same name twice")

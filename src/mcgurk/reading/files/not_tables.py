"""Files that are no table, named for what they are, with what to export instead."""

import io
import mimetypes
import re
import zipfile
from contextlib import suppress
from pathlib import PurePath

from mcgurk.support.errors import DataError

_FROM_SOURCE = (
    "Use the file that it was made from, or type the numbers into a spreadsheet, and save that as CSV."
)
_PICTURE = f"a picture, not a table. {_FROM_SOURCE}"
_DOCUMENT = f"a document, not a table. {_FROM_SOURCE}"
_RECORDING = "a sound or video file, not a table. Give the file of answers that the experiment saved."
_ZIP = "a zip archive. Unpack it, and give the folder or the files in it."
_PACKED = "a compressed archive. Unpack it, and give the folder or the files in it."
_MATLAB = "a MATLAB file. In MATLAB, put the trials in a table and save it as CSV with writetable."
_R = "an R data file. In R, save the table with write.csv."
_FROM_E_PRIME = (
    "Open the .edat file in E-DataAid (join several with E-Merge), and export it as tab-separated text."
)
_E_PRIME = f"an E-Prime data file. {_FROM_E_PRIME}"

# By how the content starts, whatever the file is called.
_BINARY = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0|RIFF....WEBP|....ftyp(heic|avif)": _PICTURE,
    rb"%PDF-": f"a PDF, not a table. {_FROM_SOURCE}",
    rb"\{\\rtf": _DOCUMENT,
    rb"\0...ftyp|RIFF....(WAVE|AVI )|OggS\0|\x1aE\xdf\xa3": _RECORDING,
    rb"MATLAB [0-9.]+ MAT-file": _MATLAB,
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ": _PACKED,
}
_TEXT = {
    rb"(?i)\s*<(!doctype html|html|table|\?xml)\b": (
        "a web page or XML, whatever its name says. Open it in a spreadsheet program, and save it as CSV."
    ),
    rb"\s*\*\*\* Header Start \*\*\*": f"a raw E-Prime log, not a table. {_FROM_E_PRIME}",
    rb"Scenario -[^\n]*\nLogfile written": (
        "a Presentation log, which lists events and not trials. Make a table with a row for each trial "
        "(participant, stimulus, response), and save it as CSV."
    ),
    rb"[0-9]+\.[0-9]{4} \t(DATA|EXP|INFO|WARNING|DEBUG|ERROR) \t": (
        "a PsychoPy log, not a table. Give the .csv file that PsychoPy saved beside it."
    ),
}
# Formats that start as others do.
_SUFFIXES = {
    r"\.(edat|emrg)[23]?": _E_PRIME,
    r"\.(rds|rdata|rda)": _R,
    r"\.psydat": "PsychoPy's own data file. Give the .csv file that PsychoPy saved beside it.",
    r"\.(docx?|pptx?|odt|odp|pages)": _DOCUMENT,
    r"\.numbers": "a Numbers spreadsheet. In Numbers, export it as CSV or Excel.",
}
# One of these is in every workbook that is a zip archive: xlsx, xlsb and ods.
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def require_no_other_format(content: bytes, name: str) -> None:
    _refuse(name, _by_suffix(name) or _by_start(content, _BINARY))
    if content.startswith(b"PK\x03\x04"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
            if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                _refuse(name, _ZIP)


def require_no_log(text: bytes, name: str) -> None:
    _refuse(name, _by_start(text, _TEXT))


def what_it_is(name: str) -> str:
    """A sentence on a file that is no table, from its name alone. Empty if the name does not tell."""
    media = (mimetypes.guess_type(name)[0] or "").partition("/")[0]
    usual = {".mat": _MATLAB, ".zip": _ZIP, ".jrzip": _ZIP, ".pdf": _DOCUMENT}
    kind = _by_suffix(name) or usual.get(PurePath(name).suffix.lower())
    kind = kind or {"image": _PICTURE, "audio": _RECORDING, "video": _RECORDING}.get(media)
    return f"{name} is {kind}" if kind else ""


def _by_suffix(name: str) -> str | None:
    suffix = PurePath(name).suffix.lower()
    return next((kind for pattern, kind in _SUFFIXES.items() if re.fullmatch(pattern, suffix)), None)


def _by_start(content: bytes, kinds: dict[bytes, str]) -> str | None:
    return next((kind for start, kind in kinds.items() if re.match(start, content, re.DOTALL)), None)


def _refuse(name: str, kind: str | None) -> None:
    if kind:
        raise DataError(f"{name} is {kind}")

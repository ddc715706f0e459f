"""A file's bytes to UTF-8."""

import codecs
import re
from collections import deque
from collections.abc import Sequence

from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

_OTHER_ENCODINGS = ["utf_16", "utf_32", "cp932", "cp1252"]
_KNOWN_AS = {"cp932": "Shift-JIS", "cp1252": "Windows-1252", "utf-16": "UTF-16", "utf-32": "UTF-32"}
# Past the library's scale of 0 to 1, so that its measures for prose reject no table.
_ACCEPT_ANY = 9
# Lines that are the same in every encoding, and would drown the few that tell.
_ASCII_LINES = re.compile(rb"^[\t -~]*\r?\n", re.MULTILINE)
# Bytes that are checked at once. A large file takes three times as long whole.
_PIECE = 2**16


def as_utf8(content: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """The text, and the encoding that it had."""
    unreadable = DataError(
        f"{name} is not text in {encoding or 'a known encoding'}. "
        f"Save it as CSV in UTF-8, or name its encoding with {option('encoding')}.",
        "encoding",
    )
    try:
        text = content
        if encoding or not _is_utf8(content):
            encoding = codecs.lookup(encoding or _guess(content)).name
            text = content.decode(encoding).encode()
    except LookupError:
        raise OptionError(f"Unknown encoding '{encoding}'. Try utf-8, cp1252 or cp932.", "encoding") from None
    except ValueError:
        raise unreadable from None
    if b"\0" in text:
        raise unreadable
    return text.removeprefix(codecs.BOM_UTF8), (encoding or "utf-8").removesuffix("-sig")


def _is_utf8(content: bytes) -> bool:
    """Valid UTF-8 is never left to a guess."""
    pieces = (content[start : start + _PIECE] for start in range(0, len(content), _PIECE))
    try:
        deque(codecs.iterdecode(pieces, "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        return False
    return True


def _guess(content: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(
        _ASCII_LINES.sub(b"", content),
        cp_isolation=_OTHER_ENCODINGS,
        threshold=_ACCEPT_ANY,
        language_threshold=_ACCEPT_ANY,
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else "utf-8"


def encoding_notes(encodings: dict[str, str], *, named: bool) -> list[Note]:
    """A note for each encoding of these files that is not UTF-8. Unicode's others mark themselves."""
    return [
        (_encoding_known if named or encoding.startswith("utf") else _encoding_guessed)(
            [file for file, each in encodings.items() if each == encoding], encoding
        )
        for encoding in dict.fromkeys(encodings.values())
        if encoding != "utf-8"
    ]


@note(INFO)
def _encoding_known(files: Sequence[str], encoding: str) -> str:
    return f"The text encoding of {listing(files, 3)} was read as {_KNOWN_AS.get(encoding, encoding)}."


@note(CAUTION)
def _encoding_guessed(files: Sequence[str], encoding: str) -> str:
    return (
        f"The text encoding of {listing(files, 3)} is not UTF-8, and was guessed to be {_KNOWN_AS[encoding]}. "
        f"If ids or answers look garbled, name the right one with {option('encoding')}."
    )

"""A file's bytes to UTF-8."""

import codecs
from collections.abc import Sequence

from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

_ALREADY_UTF8 = ("ascii", "utf_8")
_ENCODINGS = [*_ALREADY_UTF8, "utf_16", "utf_32", "cp932", "cp1252"]
_KNOWN_AS = {"cp932": "Shift-JIS", "cp1252": "Windows-1252", "utf-16": "UTF-16", "utf-32": "UTF-32"}
# Past the library's scale of 0 to 1, so that its measures for prose reject no table.
_ACCEPT_ANY = 9
# Pieces this short are seldom judged a mess for mixing alphabets, as a table's cells do.
_PIECES = 8
_PIECE_LENGTH = 16


def as_utf8(content: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """The text, and the encoding that it had."""
    unreadable = DataError(
        f"{name} is not text in {encoding or 'a known encoding'}. "
        f"Save it as CSV in UTF-8, or name its encoding with {option('encoding')}.",
        "encoding",
    )
    try:
        guessed = None if encoding else _guess(content)
        encoding = codecs.lookup(encoding or guessed or "utf-8").name
        text = content if guessed in _ALREADY_UTF8 else content.decode(encoding).encode()
    except LookupError:
        raise OptionError(f"Unknown encoding '{encoding}'. Try utf-8, cp1252 or cp932.", "encoding") from None
    except ValueError:
        raise unreadable from None
    if b"\0" in text:
        raise unreadable
    encoding = "utf-8" if encoding == "ascii" else encoding.removesuffix("-sig")
    return text.removeprefix(codecs.BOM_UTF8), encoding


def _guess(content: bytes) -> str | None:
    from charset_normalizer import from_bytes

    match = from_bytes(
        content,
        steps=_PIECES,
        chunk_size=_PIECE_LENGTH,
        cp_isolation=_ENCODINGS,
        threshold=_ACCEPT_ANY,
        language_threshold=_ACCEPT_ANY,
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else None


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

"""A file's bytes to UTF-8."""

import codecs
import re

from charset_normalizer import CharsetMatch, from_bytes

from mcgurk.support.errors import DataError, OptionError
from mcgurk.support.remedies import option

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp932", "cp1252"]
# Past the library's scale of 0 to 1, so that its measures for prose reject no table.
_ACCEPT_ANY = 9
_JAPANESE = re.compile(r"[ぁ-ヺ！-～]|[一-龠]{2}|[ｶ-ﾎ][ﾞﾟ]|\bﾀ\b")


def as_utf8(content: bytes, name: str, encoding: str | None) -> bytes:
    unreadable = DataError(
        f"{name} is not text in {encoding or 'a known encoding'}. "
        f"Save it as CSV in UTF-8, or name its encoding with {option('encoding')}.",
        "encoding",
    )
    try:
        if encoding is None:
            matches = from_bytes(
                content,
                cp_isolation=_ENCODINGS,
                threshold=_ACCEPT_ANY,
                language_threshold=_ACCEPT_ANY,
                preemptive_behaviour=False,
            )
            encoding = max(matches, key=_likelihood).encoding
        content = content if encoding == "utf_8" else content.decode(encoding).encode()
    except LookupError:
        raise OptionError(f"Unknown encoding '{encoding}'. Try utf-8, cp1252 or cp932.", "encoding") from None
    except ValueError:
        raise unreadable from None
    if b"\0" in content:
        raise unreadable
    return content.removeprefix(codecs.BOM_UTF8)


def _likelihood(match: CharsetMatch) -> int:
    """The library's own ranking is made for prose, and takes a few kana among ids for Western text."""
    if match.encoding == "cp932":
        return 2 if _JAPANESE.search(str(match)) else 0
    return 1 if match.encoding == "cp1252" else 3

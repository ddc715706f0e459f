"""Commands for a user to type, quoted so that bash, PowerShell and cmd all read them alike."""

import os
import re
import shlex
from collections.abc import Iterable

_NEEDS_NO_QUOTES = re.compile(r"--[a-z-]+=?|[\w./][\w./:=+-]*", re.ASCII)
# What bash or PowerShell still acts on between double quotes.
_LIVE_IN_QUOTES = re.compile(r'[$`"“”„]|!(?!=)|\\(\\|$)')


def typed_line(words: Iterable[str]) -> str:
    """Windows PowerShell drops an empty word, so a flag with an empty value is `--flag=`."""
    return "".join(f" {_quoted(word)}" if word else "=" for word in words).lstrip()


def _quoted(word: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    if not _LIVE_IN_QUOTES.search(word):
        return f'"{word}"'
    if os.name != "nt":
        return shlex.quote(word)
    if not re.search('[$`"“”„]', word):
        return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'
    # No quoting of these suits both of Windows' shells, and PowerShell is its default.
    return "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"

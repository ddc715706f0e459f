"""OpenSesame: a quotation mark within a cell has a backslash before it, where CSV doubles it."""

import csv
import io
from collections import deque


def as_standard_csv(text: bytes) -> bytes:
    """Text that is valid as it stands is left alone: there a backslash is part of a path, or of JSON."""
    if not text.startswith(b'"') or b'\\"' not in text or _is_valid(text):
        return text
    doubled = text.replace(b'\\"', b'""')
    return doubled if _is_valid(doubled) else text


def _is_valid(text: bytes) -> bool:
    try:
        deque(csv.reader(io.StringIO(text.decode(errors="replace")), strict=True), maxlen=0)
    except csv.Error:
        return False
    return True

"""The file of all that a participant reads: plain text under headings such as [en: consent]."""

import re
from collections.abc import Mapping
from pathlib import Path

from mcgurk.reading.files.encoding import as_utf8
from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option

TEXTS_FILE = "texts.txt"
_HEADING = re.compile(
    r"^[ \t]*\[ *([a-z]{2,3}(?:-[a-z]+)?) *: *([a-z_]+) *\][ \t]*$", re.MULTILINE | re.IGNORECASE
)
_FALLBACK = "en"
_CONSENT = "consent"


def usual_texts() -> str:
    return (Path(__file__).with_name("templates") / TEXTS_FILE).read_text(encoding="utf-8")


def read_text(path: Path) -> str:
    """In whichever encoding an editor saved it."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read '{path}': {error.strerror}.") from None
    try:
        text = as_utf8(content, path.name, None)[0].decode()
    except DataError:
        text = None
    if text is None or text.startswith(("{\\rtf", "%PDF")):
        raise DataError(f"'{path}' is not plain text. Save it as a .txt file in UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def texts_in(file: str, language: str, notes: list[Note]) -> dict[str, str]:
    """Each text by its name. One that the lab's file lacks is the usual one."""
    own, usual = _sections(file), _sections(usual_texts())
    if unknown := [name for texts in own.values() for name in texts if name not in usual[_FALLBACK]]:
        raise DataError(
            f"{TEXTS_FILE} has a heading for {listing(unknown)}, and there is no such text. Check it."
        )
    if language not in own | usual:
        raise OptionError(
            f"There are texts in {listing(own | usual)}, and none in '{language}'. To add a language, build the "
            f"study in one of those, translate its {TEXTS_FILE} under headings such as [{language}: consent], and "
            "build again.",
            "language",
        )
    texts = usual.get(language, {}) | own.get(language, {})
    if untranslated := [name for name, text in usual[_FALLBACK].items() if text and name not in texts]:
        notes.append(_texts_left_in_english(language, untranslated))
    texts = usual[_FALLBACK] | texts
    if not has_consent(texts):
        notes.append(_consent_not_written(language))
    return texts


def has_consent(texts: Mapping[str, str]) -> bool:
    return not _is_placeholder(texts[_CONSENT])


def with_consent(file: str, language: str, consent: str) -> str:
    """The file with this consent in place of the placeholder. One that the lab has written is never replaced."""
    consent = consent.strip()
    if not consent or _HEADING.search(consent):
        raise OptionError("The consent must be some plain text, with no heading like [en: title].", "consent")
    present = _sections(file).get(language, {}).get(_CONSENT)
    if present == consent:
        return file
    if present is None:
        return f"{file.rstrip()}\n\n[{language}: {_CONSENT}]\n{consent}\n"
    if not _is_placeholder(present):
        raise OptionError(
            f"The study's {TEXTS_FILE} already has another consent, which is left as it is. Change it there, and "
            f"leave out {option('consent')}.",
            "consent",
        )
    start, end = _spans(file)[language, _CONSENT]
    return f"{file[:start]}\n{consent}\n\n{file[end:]}"


def _is_placeholder(consent: str) -> bool:
    return not consent or consent in (texts[_CONSENT] for texts in _sections(usual_texts()).values())


def _spans(file: str) -> dict[tuple[str, str], tuple[int, int]]:
    """Where the text under each heading starts and ends, by its language and name."""
    headings = list(_HEADING.finditer(file))
    ends = [heading.start() for heading in headings[1:]] + [len(file)]
    spans = {}
    for heading, end in zip(headings, ends, strict=False):
        key = (heading[1].lower(), heading[2].lower())
        if key in spans:
            raise DataError(f"{TEXTS_FILE} has the heading {heading[0].strip()} twice. Keep one.")
        spans[key] = (heading.end(), end)
    return spans


def _sections(file: str) -> dict[str, dict[str, str]]:
    sections: dict[str, dict[str, str]] = {}
    for (language, name), (start, end) in _spans(file).items():
        sections.setdefault(language, {})[name] = file[start:end].strip()
    return sections


@note(CAUTION)
def _consent_not_written(language: str) -> str:
    return (
        f"The consent is still a placeholder. Put your lab's own under [{language}: consent] in the study's "
        f"{TEXTS_FILE} before anyone takes part. A study for JATOS is made only when you then build it again."
    )


@note(CAUTION)
def _texts_left_in_english(language: str, names: list[str]) -> str:
    return f"{TEXTS_FILE} has no text in '{language}' for {listing(names)}, so English is shown there."

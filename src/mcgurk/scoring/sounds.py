"""Sounds in any language, and words: syllables that keep their own letters where those could matter."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from mcgurk.scoring.syllables import (
    Syllable,
    Syllables,
    is_remark,
    stem,
    stimulus_syllables,
    syllable,
    syllables_of,
    written,
)

_LONGEST_SOUND = 60
# Transliteration loses nothing of kana, nor of the phonetic letters for th and ng.
_SAFE = re.compile("[a-zðŋ\u3040-\u30ff]+")
_VOWELS = "aeiou"


@lru_cache(maxsize=50_000)
def sound_of(cell: str) -> Syllables | None:
    """What a stimulus says or shows: syllables such as "ba" or "ła", or else one word. None if it has no letters."""
    words = _words(stem(cell))
    if syllables := stimulus_syllables(cell):
        source = next((word for word in words if stimulus_syllables(word) == syllables), "")
        return _with_letters(syllables, [source])
    text = " ".join(dict.fromkeys(words))
    return (_word(text),) if 0 < len(text) <= _LONGEST_SOUND else None


def is_word(sound: Syllables) -> bool:
    return any(each.letters and not each.vowel for each in sound)


class Vocabulary:
    """The sounds of a study's stimuli and of their fusions. What differs among them is not folded in an answer."""

    def __init__(self, sounds: Iterable[Syllable] = ()) -> None:
        self._sounds = {each.text: each for each in sounds}
        self.onsets = set(map(onset_of, self._sounds.values()))
        self.has_words = is_word(tuple(self._sounds.values()))
        self.has_letters = any(each.letters for each in self._sounds.values())

    def __contains__(self, sound: Syllable) -> bool:
        return sound.text in self._sounds

    def read(self, answer: str, *, any_word: bool) -> Syllables | None:
        """None for a remark. With `any_word`, a single word is none, whatever its shape."""
        if not self.has_letters:
            return syllables_of(answer)
        words = [] if re.search(r"\d|\w['’]\w", answer) else _words(answer)
        for parts in ([" ".join(words)], words):
            if parts and all(part in self._sounds for part in parts):
                return tuple(self._sounds[part] for part in parts)
        syllables = syllables_of(answer)
        if any_word and len(set(words)) == 1 and not stimulus_syllables(answer) and not is_remark(words[0]):
            return (_word(words[0]),)
        return syllables and _with_letters(syllables, words)

    def likeness(self, answer: Syllable, sounds: Iterable[Syllable]) -> int:
        """To the nearest: 3 for the same text, 2 for the same opening letters, 1 for the same consonant, else 0."""
        return max(
            (self._likeness(answer, each) for each in sounds if each.consonant or each.letters), default=0
        )

    def _likeness(self, answer: Syllable, sound: Syllable) -> int:
        if answer.text == sound.text:
            return 3
        are_whole = all(each.letters or each.vowel for each in (answer, sound))
        if are_whole and (answer.letters or sound.letters) and answer in self and sound in self:
            return 0
        onsets = {onset_of(answer), onset_of(sound)}
        if len(onsets) == 1:
            return 2 if any(onsets) else 0
        return int(answer.consonant == sound.consonant != "" and not onsets <= self.onsets)


def sound_key(text: str) -> str:
    """The same for two texts exactly when they are one sound, as "baba" and "ba" are. Empty for an unknown sound."""
    return written((sound_of(text) or ())[-1:])


def onset_of(sound: Syllable) -> str:
    """The letters before the vowel, as they were written."""
    if not sound.letters:
        return sound.consonant
    letters = unicodedata.normalize("NFD", sound.letters)
    return letters[: next((place for place, each in enumerate(letters) if _is_vowel(each)), None)]


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    return "".join(each if unicodedata.category(each)[0] in "LM" else " " for each in text).split()


def transliterated(text: str) -> str:
    if text.isascii():
        return text
    from anyascii import anyascii

    # A kanji has several readings, so any one would be a guess.
    return "".join(
        "?" if unicodedata.name(each, "").startswith("CJK") else anyascii(each) for each in text
    ).lower()


def _is_vowel(letter: str) -> bool:
    return transliterated(letter).startswith(tuple(_VOWELS))


def _word(text: str) -> Syllable:
    """Spelling does not tell whether two words rhyme, as bait and gate do, so a word has no vowel."""
    onset, vowel = re.findall(f"([b-df-hj-np-tv-z]*)([{_VOWELS}]?)", transliterated(text))[0]
    return Syllable(syllable(onset, vowel).consonant, "", text)


def _with_letters(syllables: Syllables, words: list[str]) -> Syllables:
    """Each syllable keeps the letters that it was written with, unless they are its usual ones."""
    pieces = [piece for word in words for piece in _pieces(word)]
    if len(pieces) != len(syllables):
        return syllables
    return tuple(
        each if _is_usual(piece, each) else each._replace(letters=piece)
        for each, piece in zip(syllables, pieces, strict=True)
    )


def _is_usual(piece: str, sound: Syllable) -> bool:
    return piece.startswith(sound.text) if piece.isascii() else bool(_SAFE.fullmatch(piece))


def _pieces(word: str) -> list[str]:
    """Split after each run of vowels. Closing consonants stay with the last piece."""
    letters = unicodedata.normalize("NFD", word)
    shape = "".join(
        "v" if _is_vowel(each) else "m" if unicodedata.combining(each) else "c" for each in letters
    )
    found = re.finditer("[cm]*v[vm]*(?:[cm]*$)?|[cm]+$", shape)
    return [unicodedata.normalize("NFC", letters[piece.start() : piece.end()]) for piece in found]

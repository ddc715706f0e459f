"""Whether typed text could be an attempt at a stimulus, and not a remark, a menu's letter or garbled text."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from mcgurk.scoring.rules import ANY_FUSION, Pair
from mcgurk.scoring.sounds import transliterated
from mcgurk.scoring.syllables import Syllables, in_latin

_VOWELS = frozenset("aeiou")
# How writers of English spell a vowel without starting with its own letter.
_ENGLISH = {"uh": "a", "ay": "e", "ai": "e", "ee": "i", "ea": "i", "oo": "u", "ou": "u", "ew": "u", "aw": "o"}
_USUAL_VOWEL = "a"
_PIECE = re.compile("([^aeiou]*)([aeiou]+)((?:[^aeiou]+$)?)")
_LONG = re.compile("r*h*")  # dar, dah
_OPEN = re.compile("[rwy]?h*|r+")
_CONSONANT = re.compile(r"(.)\1*h?|ng")
# A mouth that closes after the vowel can pass for a stop, a nasal or f, but not for a hiss or an l.
_CLOSING = re.compile(r"[hr]?(ng|ck|([pbtdkcgmnf])\2?)")
_PUNCTUATION = frozenset(" .,;:!?-~/()[]'\"‐–“”‘’«»。、・〜")
# Consonants that start a syllable with no plain letter in it: "ðə", "đá".
_PHONETIC = "ðŋθđĐłŁ"
_FIRST_EMOJI = "\U0001f300"
_FLORIN = "ƒ"  # a letter to Unicode, and the first byte of every katakana to Windows-1252

# How the Latin, Cyrillic and Greek alphabets start, and those of these letters that name no consonant of their own.
_MENU = frozenset("abcdef" + "абвгде" + "αβγδεζ")
_ONLY_IN_A_MENU = frozenset("ace" + "ае" + "αε")
_MOST_SLIPS = 0.05


class _Piece(NamedTuple):
    """One syllable, as it was spelled."""

    onset: str
    vowel: str
    ending: str  # only the last syllable of a word has one

    @property
    def is_simple(self) -> bool:
        """One consonant at most, and a vowel."""
        return bool(_OPEN.fullmatch(self.ending) and (not self.onset or _CONSONANT.fullmatch(self.onset)))

    @property
    def could_be(self) -> frozenset[str]:
        """The vowels of the stimuli that it could be an attempt at."""
        vowel = _single(self.vowel)
        if not _OPEN.fullmatch(self.ending):
            is_closed = _CLOSING.fullmatch(self.ending) or self.ending == self.onset
            return frozenset(vowel if is_closed and len(vowel) == 1 else "")
        if len(vowel) > 2:
            return frozenset()
        after_glide = vowel[1:] if vowel[0] in "iu" else ""
        return frozenset(vowel[0] + after_glide + _ENGLISH.get((self.vowel + self.ending)[:2], ""))


def is_attempt(answer: str, syllables: Syllables, pair: Pair, onsets: Collection[str]) -> bool:
    """`syllables` are what the answer reads as, and `onsets` how the study's stimuli begin."""
    if is_garbled(answer):
        return False
    if pair.has_word and len(syllables) == 1 and syllables[0].letters:
        return any(_is_like(syllables[0].letters, each.text) for each in pair.sounds)
    shape = _shape(answer)
    if letters := shape.consonants:
        is_one = _CONSONANT.fullmatch(letters)
        if not answer.isascii():  # garbled text is often one stray letter
            return bool(is_one) and (syllables[0].consonant in ANY_FUSION or syllables[0].consonant in onsets)
        return bool(is_one) or letters in onsets or all(each in onsets for each in letters)
    if pair.vowels:
        return not shape.vowels.isdisjoint(pair.vowels)
    return _USUAL_VOWEL in shape.vowels or (shape.is_simple and bool(shape.vowels))


class _Shape(NamedTuple):
    vowels: frozenset[str] = frozenset()  # of the stimuli that the answer could be an attempt at
    is_simple: bool = False
    consonants: str = ""  # of an answer without a vowel


@lru_cache(maxsize=50_000)
def _shape(answer: str) -> _Shape:
    words = (in_latin(answer) or "").split()
    if re.fullmatch(r"[b-df-hj-np-tv-z]{1,2} [aeiou]h?", answer.casefold()):
        words = ["".join(words)]  # a slip of the space bar
    if not words or any(map(_VOWELS.isdisjoint, words)):
        return _Shape(consonants=words[0] if len(set(words)) == 1 else "")
    pieces = [_Piece(*found) for word in words for found in _PIECE.findall(word)]
    is_simple = all(each.is_simple for each in pieces)
    # One bare syllable is an attempt even with another vowel. Garbled text is too often that by chance.
    is_bare = is_simple and len(pieces) == 1 and len(pieces[0].vowel + pieces[0].ending.rstrip("h")) == 1
    if is_bare and answer.isascii():
        return _Shape(_VOWELS, is_simple)
    # Different syllables in a row, if they are closed as well, are a word or a phrase.
    is_mixed = len({each.onset for each in pieces} - {""}) > 1 and not re.fullmatch(
        r"(.+)\1+", "".join(words)
    )
    if is_mixed and not all(_LONG.fullmatch(each.ending) for each in pieces):
        return _Shape()
    return _Shape(frozenset.intersection(*(each.could_be for each in pieces)), is_simple)


def _single(letters: str) -> str:
    return re.sub(r"(.)\1+", r"\1", letters)


def _is_like(word: str, stimulus: str) -> bool:
    """It has no more syllables than the stimulus, and shares its first vowel or its ending."""
    typed, spoken = _outline(word), _outline(stimulus)
    is_same_script = _scripts(word) == _scripts(stimulus)
    if not spoken.vowels:  # as in Chinese or Arabic, where the writing tells no vowel
        return is_same_script and len(word) <= len(stimulus)
    if not typed.vowels or not (is_same_script or word.isascii()):
        return False
    is_alike = typed.vowels[0][0] == spoken.vowels[0][0] or typed.ending == spoken.ending
    return is_alike and len(typed.vowels) <= len(spoken.vowels)


class _Outline(NamedTuple):
    vowels: list[str]
    ending: str


@lru_cache(maxsize=50_000)
def _outline(word: str) -> _Outline:
    # Letters that are silent, or part of the vowel: gate, night, cow.
    sounded = re.sub("(?<=[aeiou])(gh|w|h$)|(?<=[aeiouy][^aeiouy])e$", "", transliterated(word))
    *parts, ending = re.split("((?:[aeiou]|(?<=.)y)+)", sounded)
    return _Outline(parts[1::2], _single(ending.replace("c", "k")))


@lru_cache(maxsize=50_000)
def is_garbled(text: str) -> bool:
    """Text in the wrong encoding mixes symbols, alphabets and capitals as no typist does."""
    if text.isascii():
        return False
    if not all(map(_is_typed, text)) or unicodedata.category(text[0]) == "Mn":
        return True
    if any(first.islower() and second.isupper() for first, second in pairwise(text)):
        return True
    letters = "".join(filter(str.isalpha, unicodedata.normalize("NFKC", text)))
    scripts = _scripts(letters)
    if len(scripts) > 1:
        return True
    if any(map(str.isascii, letters)):
        return False
    if scripts == {"LATIN"}:
        return letters[0] not in _PHONETIC  # nothing but accented letters
    is_run_of_vowels = _VOWELS.issuperset(transliterated(letters)) and len(set(letters.casefold())) > 1
    return is_run_of_vowels and scripts != {"CJK"}


def _is_typed(character: str) -> bool:
    if unicodedata.category(character)[0] in "LM":
        return character != _FLORIN
    return _PUNCTUATION.issuperset(unicodedata.normalize("NFKC", character)) or character >= _FIRST_EMOJI


def _scripts(text: str) -> set[str]:
    """Kana and kanji are one script, and the phonetic alphabet has a Greek letter or two."""
    alike = {"HIRAGANA": "CJK", "KATAKANA": "CJK"}
    letters = [each for each in text if each.isalpha() and unicodedata.category(each) != "Lm"]
    names = {"LATIN" if each == "θ" else unicodedata.name(each, "?").split()[0] for each in letters}
    return {alike.get(name, name) for name in names}


def without_menu_letter(answer: str) -> str:
    """The choice in a label such as "b) da"."""
    return re.sub(r"^\(?[a-fA-F](?:\) *|[.:] +)(?=\w\w)", "", answer)


def are_menu_letters(times: Mapping[str, int]) -> bool:
    """Whether answers, each given so many times, are the a, b, c and d of a menu. Its b and d are no consonants."""
    letters = [(answer.casefold().strip("().: "), count) for answer, count in times.items()]
    slips = _MOST_SLIPS * sum(times.values())
    outside = sum(count for letter, count in letters if letter not in _MENU)
    telling = sum(count for letter, count in letters if letter in _ONLY_IN_A_MENU)
    return outside <= slips < telling

"""The syllables in a typed answer, in a cell that describes a stimulus, or in a stimulus's name."""

import re
import unicodedata
from typing import NamedTuple


class Syllable(NamedTuple):
    consonant: str  # the initial one; empty in "a"
    vowel: str  # empty in a forced choice such as "D", and in a word
    letters: str = ""  # as written, where the other two would blur it: "ła", "bait"

    @property
    def text(self) -> str:
        return self.letters or self.consonant + self.vowel


Syllables = tuple[Syllable, ...]

_LONGEST_ANSWER = 60
_LONGEST_NAME = 300
_MOST_SYLLABLES = 4
# Typed or logged for another reason, though their shape could pass for a syllable or a word of a study.
_WORDS = re.compile(
    r"\b(no|not|non|dont|cant|yes|what|huh|hm|um|uh|eh|ok|dk|idk|skip|pass|miss|blank|test|same|both|true|false|null"
    r"|left|right|up|down|enter|shift|esc|wakaran|nada|nan|nil|none|x+)\b"
)
# Marks that lengthen a sound, and letters that transliteration would blur.
_SOUNDS = str.maketrans({"っ": "", "ッ": "", "ー": "", "ð": "th", "ː": "", "ˈ": ""})
_SPELLINGS = {"ph": "f", "c": "k", "q": "k"}

_ONSET = r"(?:th|sh|ch|ng|[b-df-hj-np-tv-z])"
_RHYMES = "|".join(rf"{vowel}?(?:{_ONSET}{vowel}{{1,2}}){{1,3}}" for vowel in "aeiou")
_SPOKEN = rf"(?:{_RHYMES}|{_ONSET})"
# In "Vhi_Alo" the letters are levels of noise.
_NAMED = rf"(?!(?:hi|lo|no)(?![a-z])){_SPOKEN}"
_GAP = "[-_ .=+]{0,3}"
_SOUND = rf"(?:auditory|audio|aud|a){_GAP}(?P<a>{_NAMED})"
_FACE = rf"(?:visual|video|vis|vid|v){_GAP}(?P<v>{_NAMED})"
# A word starts and ends where the letters do, or at a capital within camelCase.
_HUMP = "(?-i:(?<=[a-z])(?=[A-Z]))"
_START = f"(?:(?<![a-z])|{_HUMP})"
_END = f"(?:(?![a-z])|{_HUMP})"
_PAIR_NAMES = [
    rf"(?i){_START}{first}{_GAP}{second}{_END}" for first, second in [(_SOUND, _FACE), (_FACE, _SOUND)]
]
_SINGLE_NAME = rf"(?i)(?:{_SOUND}|{_FACE})(?:[-_ ]?only)?[-_ 0-9]*"


def syllables_of(answer: str) -> Syllables | None:
    """None when the answer is something else: a remark, a number, a kanji."""
    latin = in_latin(answer) if len(answer) <= _LONGEST_ANSWER else None
    if not latin or _WORDS.search(latin):
        return None
    found: list[Syllable] = []
    for word in latin.split():
        *parts, ending = re.split(r"([aeiou]+)", word)
        onsets = parts[::2] or [ending]
        vowels = parts[1::2] or [""]
        # Within a word, the first of two consonants may close the syllable before: "dah-dah", "ban-da".
        # In "nganga" and "anga" it does not.
        closing = r"^(?!ng)[hrnmwy](?=.)" if onsets[0] in ("ng", "") else r"^[hrnmwy](?=.)"
        onsets[1:] = [re.sub(closing, "", onset) for onset in onsets[1:]]
        if any(len(re.sub(r"(.)\1+|(?<=[tsc])h", r"\1", run)) > 2 for run in (*onsets, ending)):
            return None
        found += map(syllable, onsets, vowels)
    # Repeated syllables rhyme, and the words of a remark seldom do.
    rhymes = len({syllable.vowel for syllable in found} - {""}) <= 1
    return tuple(found) if rhymes and len(found) <= _MOST_SYLLABLES else None


def stimulus_syllables(cell: str) -> Syllables | None:
    """Of a cell such as "ba", "B", "/aba/" or "sounds/ba_2.wav". Stricter than `syllables_of`."""
    words = (in_latin(re.sub("[0-9]", " ", stem(cell))) or "").split() if len(cell) < _LONGEST_NAME else []
    spoken = [word for word in words if re.fullmatch(_SPOKEN + "h?", word)]
    if len(words) > 1:
        spoken = [word for word in spoken if len(word) > 1]
    return syllables_of(spoken[0]) if len(set(spoken)) == 1 else None


def written(syllables: Syllables) -> str:
    """Text that `sounds.sound_of` reads as these syllables."""
    text = "".join(each.text for each in syllables)
    # "no" is a remark or a word, and "noh" a syllable.
    return text + "h" if is_remark(text) and not syllables[-1].letters else text


def is_remark(word: str) -> bool:
    return bool(_WORDS.fullmatch(word))


def pair_in_name(name: str) -> tuple[str, str] | None:
    """The auditory and visual syllable in a name such as "AbaVga_2.mp4" or "V_Ge_A_Be"."""
    name = unicodedata.normalize("NFKC", name)
    match = next(filter(None, (re.search(pattern, name[-_LONGEST_NAME:]) for pattern in _PAIR_NAMES)), None)
    is_pair = match and syllables_of(match["a"]) and syllables_of(match["v"])
    return (match["a"], match["v"]) if match and is_pair else None


def single_in_name(name: str) -> tuple[str, str] | None:
    """As `pair_in_name`, for "A_ba.wav" or "Vga", with one of the two empty."""
    match = re.fullmatch(_SINGLE_NAME, stem(name))
    return (match["a"] or "", match["v"] or "") if match else None


def stem(name: str) -> str:
    """A media file's name without its folder and extension; any other name as it is."""
    base, dot, extension = name.replace("\\", "/").rpartition("/")[2].rpartition(".")
    return base if dot and re.fullmatch("[A-Za-z][A-Za-z0-9]{2,3}", extension) else name


def in_latin(text: str) -> str | None:
    """Its words in the letters a to z, or None if it cannot be syllables."""
    text = unicodedata.normalize("NFKC", text).casefold()
    # Digits, a word like "didn't", or another alphabet read in the wrong encoding.
    if re.search(r"\d|\w['’]\w|[à-ÿ]{2}", text):
        return None
    if not text.isascii():
        from anyascii import anyascii

        text = text.translate(_SOUNDS)
        # A kanji has several readings, so any one would be a guess.
        if any(unicodedata.name(character, "").startswith("CJK") for character in text):
            return None
        text = anyascii("".join(c if unicodedata.category(c)[0] in "LM" else " " for c in text)).lower()
    return " ".join(re.findall("[a-z]+", text))


def syllable(onset: str, vowel: str) -> Syllable:
    consonant = onset[:2] if onset[:2] in ("th", "sh", "ch", "ph", "ng") else onset[:1]
    if onset == "c" and vowel[:1] in ("e", "i"):
        consonant = "s"
    return Syllable(_SPELLINGS.get(consonant, consonant), re.sub(r"(.)\1+", r"\1", vowel))

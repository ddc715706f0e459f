"""What one logged answer means: unanswered, unscored, or shares of the four categories."""

import ast
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

from mcgurk.scoring.attempts import are_menu_letters, is_attempt, without_menu_letter
from mcgurk.scoring.rules import CATEGORIES, RULES, Pair, Shares, parts_of
from mcgurk.scoring.sounds import Vocabulary, is_word, sound_of
from mcgurk.scoring.syllables import Syllable, Syllables, is_remark, stimulus_syllables
from mcgurk.support.errors import OptionError, listing

UNANSWERED = "unanswered"
UNSCORED = "unscored"
Meaning = str | Syllables  # one of those two, a category, or syllables

# What programs write for "nothing here". R's NA is apart, as it is also a syllable.
NOTHING = frozenset(
    {"", "none", "null", "n/a", "#n/a", "<na>", "nan", "undefined", "-", "–", "—", ".", "-9", "-99"}
    | {
        "timeout",
        "no response",
        "#null!",
        "no_response",
        "noresponse",
        "no answer",
        "nr",
        "not answered",
        "nicht beantwortet",
    }
)
_OPTED_OUT = "[na] "  # how SoSci Survey's labels for its negative codes begin, in any language
_MEANINGS = {word: word for word in (*CATEGORIES, UNANSWERED, UNSCORED)}
_MEANINGS |= {"fused": "fusion", "missing": UNANSWERED, "audio": "auditory"}
_NAMED_KEY = re.compile(
    r"\{.+\}|(arrow)?(left|right|up|down)|space|return|enter|comma|period|slash|semicolon"
)
_LONGEST_WRAPPED = 1000
_UNKNOWN = Pair()


class _Reading(NamedTuple):
    meaning: Meaning
    spelling: str = ""  # the text, if the meaning rests on nothing but its letters


def plain(text: str) -> str:
    """The form in which values are compared: any letter case or width, and 2.0 as 2."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", text)


def unwrap(cell: str, *, first: bool = False) -> str:
    """The value inside jsPsych's {"Q0":"da"} or PsychoPy's ['d']. Several stay wrapped, unless `first`."""
    if not cell.startswith(("[", "{")) or len(cell) > _LONGEST_WRAPPED:
        return cell
    try:
        inside = ast.literal_eval(cell) if re.match(r".u?'", cell) and "\\" not in cell else json.loads(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return cell
    values = inside.values() if isinstance(inside, dict) else inside
    texts = [text for value in values if value is not None and (text := unwrap(str(value).strip()))]
    if not all(text.isprintable() for text in texts):
        texts = [" ".join(text.encode(errors="replace").decode().split()) for text in texts]
    return cell if len(set(texts)) > 1 and not first else "".join(texts[:1])


def needs_syllables(fusion: Collection[str], table: Mapping[str, str]) -> bool:
    """False when the user has said outright which answers are fusions."""
    meanings = {_MEANINGS.get(plain(meaning)) for meaning in table.values()}
    return not (fusion or ("fusion" in meanings and None not in meanings))


class Scorer:
    """Scores answers by a rule, or by the values of `fusion`. The user's `table` of meanings comes first.

    `pairs` are what the study's stimuli say and show.
    """

    def __init__(
        self,
        rule: str,
        fusion: Iterable[str] = (),
        missing: Iterable[str] = (),
        table: Mapping[str, str] = {},
        pairs: Iterable[Pair] = (),
    ) -> None:
        self.rule = rule
        self.fusion = {plain(value) for value in fusion}
        self.missing = set(missing)
        self._nothing = {plain(value) for value in self.missing - {"NA"}} | {""}
        if "" not in self.missing:
            self._nothing |= NOTHING
        sounds = [sound for pair in pairs for sound in pair.sounds]
        of_stimuli = Vocabulary(sounds)
        self._onsets = of_stimuli.onsets
        spoken = [_named_sound(value, may_be_word=of_stimuli.has_words) for value in self.fusion]
        # When the fusion is "da", the other answers are syllables too. When it is "2" or "j", they are codes.
        self.coded = not all(spoken)
        fusions = [syllables[-1] for syllables in spoken if syllables]
        self.vocabulary = Vocabulary([*sounds, *fusions] if of_stimuli.has_letters else ())
        self._fusions = {
            each if self.vocabulary.has_letters else each._replace(letters="") for each in fusions
        }
        self.table = {
            plain(unwrap(answer)): self._given(answer, meaning) for answer, meaning in table.items()
        }
        self._maps_keys = any(re.fullmatch("[a-z]", answer) for answer in self.table)

    def _given(self, answer: str, meaning: str) -> Meaning:
        found = _MEANINGS.get(plain(meaning)) or self.vocabulary.read(
            meaning, any_word=self.vocabulary.has_words
        )
        if not found:
            raise OptionError(
                f"The table of answers gives '{answer}' the meaning '{meaning}'. A meaning is a syllable such "
                f"as da, or one of {listing([*CATEGORIES, UNANSWERED, UNSCORED])}.",
                "answers",
            )
        return found

    @property
    def na_is_settled(self) -> bool:
        return bool(self.missing & {"", "NA"}) or "na" in self.table

    @property
    def fused_categories(self) -> tuple[str, ...]:
        return RULES[self.rule][1]

    def fused(self, shares: Shares) -> float:
        """The share of a trial that the rule counts as fused."""
        return min(sum(shares[CATEGORIES.index(category)] for category in self.fused_categories), 1.0)

    def describe(self, not_fused: Iterable[str] = ()) -> str:
        """`not_fused` are the other answers that were given, which matter when the user has named the fusions."""
        if not self.fusion:
            return f"Counted as fused: {RULES[self.rule][0]} (rule {self.rule})."
        others = listing(sorted(not_fused))
        rest = f"; as not fused: {others}" if others else ""
        return f"Counted as fused: {listing(sorted(self.fusion))}{rest}."

    def meanings(self, answers: Sequence[str], pairs: Sequence[Pair], times: Iterable[int]) -> list[Meaning]:
        """Of all a study's answers, each given to its pair so many times. Only together do they show a menu."""
        read = cache(self._read)
        readings = [read(answer, pair.has_word) for answer, pair in zip(answers, pairs, strict=True)]
        found = list(map(self._checked, readings, pairs))
        scored: Counter[str] = Counter()
        for reading, meaning, count in zip(readings, found, times, strict=True):
            if meaning not in (UNANSWERED, UNSCORED):
                scored[reading.spelling] += count
        if are_menu_letters(scored):
            return [UNSCORED if each.spelling else each.meaning for each in readings]
        return found

    def meaning(self, answer: str, pair: Pair = _UNKNOWN) -> Meaning:
        """Of one answer to that stimulus."""
        return self._checked(self._read(answer, pair.has_word), pair)

    def _checked(self, reading: _Reading, pair: Pair) -> Meaning:
        meaning, spelling = reading
        if isinstance(meaning, str) or not spelling or is_attempt(spelling, meaning, pair, self._onsets):
            return meaning
        return UNSCORED

    def _read(self, answer: str, to_word: bool) -> _Reading:
        if known := self._known(answer, to_word):
            return _Reading(known)
        spelling = without_menu_letter(answer)
        syllables = self.vocabulary.read(plain(spelling), any_word=to_word)
        if not syllables:
            return _Reading(UNSCORED)
        is_of_study = all(each.letters and each in self.vocabulary for each in syllables)
        return _Reading(syllables, "" if is_of_study else spelling)

    def _known(self, answer: str, to_word: bool) -> Meaning | None:
        """What the options and the conventions of programs say that it means."""
        text = plain(answer)
        if answer == "NA" and ("NA" in self.missing or not self.na_is_settled):
            return UNANSWERED
        if text in self.table:
            given = self.table[text]
            return "fusion" if text in self.fusion else given
        if text in self.fusion:
            return "fusion" if self.coded else self.vocabulary.read(text, any_word=to_word) or "fusion"
        if (
            text in self._nothing
            or text == UNANSWERED
            or (text.startswith(_OPTED_OUT) and "" not in self.missing)
        ):
            return UNANSWERED
        if re.match(r"[\[{].*,", text):
            return UNSCORED  # several different keys or answers
        if text in CATEGORIES and (text != "fusion" or not self.fusion):
            return text
        if self.coded:
            return "other" if self._could_be_code(text) else UNSCORED
        if self._maps_keys and re.fullmatch("[a-z]", text):
            return UNSCORED  # a stray key, not a consonant
        return None

    def _could_be_code(self, text: str) -> bool:
        """Among buttons and keys, words such as "too slow" are what the program logged in place of one."""
        are_keys = all(len(code) == 1 or code.isdecimal() for code in self.fusion)
        if are_keys and len(text) > 1 and not re.search(r"\d", text):
            return bool(_NAMED_KEY.fullmatch(text) or (stimulus_syllables(text) and " " not in text))
        return bool(re.search(r"\w", text))

    def is_bare_code(self, answer: str) -> bool:
        """Whether all that is known of an answer is that it is not the code for a fusion."""
        text = plain(answer)
        return (
            self.coded
            and text not in self.table
            and text not in CATEGORIES
            and self.meaning(answer) == "other"
        )

    def said(self, meaning: Meaning, pair: Pair) -> list[str]:
        """An answer to one sense alone, with an entry for each syllable. No typing is kept but the study's words."""
        sound = pair.heard if pair.auditory else pair.seen
        if isinstance(meaning, str):
            sense = "auditory" if pair.auditory else "visual"
            return [sound.text if meaning == sense else meaning if meaning == "fusion" else "other"]

        def text(part: Syllable) -> str:
            if pair.category(part, frozenset(), self.vocabulary) != "other":
                return sound.text
            if part in self.vocabulary:
                return part.text
            folded = part.consonant + sound.vowel
            return "other" if is_word((part, sound)) or folded in (sound.text, "") else folded

        return list(map(text, parts_of(meaning)))

    def _is_named(self, part: Syllable) -> bool:
        folded = part if part in self.vocabulary or not part.vowel else part._replace(letters="")
        return any(each.text in (part.text, folded.text) for each in self._fusions)

    def shares(self, meaning: Meaning, pair: Pair) -> Shares:
        """All zero for an answer that is unanswered or unscored."""
        if isinstance(meaning, str):
            return tuple(float(meaning == category) for category in CATEGORIES)
        if not self.fusion:
            return pair.shares(meaning, pair.fusions(self.rule), self.vocabulary)
        # The user has named whole syllables, so "do" is not "da", and they outrank the stimulus's own.
        outranks = pair.is_known and not pair.congruent
        meaning = parts_of(meaning)
        named = [self._is_named(each) for each in meaning]
        if outranks and all(named):
            return self.shares("fusion", pair)
        return pair.shares(meaning, frozenset(compress(meaning, named)), self.vocabulary)


def category_of(meaning: Meaning, shares: Shares) -> str:
    """For the audit: "fusion", "auditory + fusion", "unscored" and so on."""
    return meaning if isinstance(meaning, str) else " + ".join(compress(CATEGORIES, shares))


def _named_sound(value: str, *, may_be_word: bool) -> Syllables | None:
    """The sound that a value of `fusion` names. None for a code, such as 2, j or yes."""
    syllables = stimulus_syllables(value) if value.isalpha() else None
    if syllables:
        return sound_of(value) if syllables[-1].vowel else None
    is_code = re.search(r"[\d_]", value) or is_remark(value) or value in _MEANINGS
    return sound_of(value) if may_be_word and not is_code else None

"""The four scoring rules: which stimuli each fits, and what it counts as fused."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from mcgurk.scoring.sounds import Vocabulary, is_word, onset_of, sound_of, transliterated
from mcgurk.scoring.syllables import Syllable, Syllables, written

if TYPE_CHECKING:
    from mcgurk.data.dataset import Spoken

CATEGORIES = ("auditory", "visual", "fusion", "other")
Shares = tuple[float, ...]  # one for each category

# Each rule's description, and the categories that it counts as fused.
RULES = {
    "fusion": ("d, t or th", ("fusion",)),
    "expected-fusion": ("the stimulus's own fusion", ("fusion",)),
    "non-auditory": ("anything but the auditory consonant", ("visual", "fusion", "other")),
    "neither": ("anything but the auditory or visual consonant", ("fusion", "other")),
}
# The accuracy on congruent trials below which a person is excluded, by default.
MIN_ACCURACY = 0.9

ANY_FUSION = ("d", "t", "th")
_EXPECTED = {"b": ("d", "th"), "p": ("t",), "m": ("n",)}
_SILENT = Syllable("-", "")


def fusion_name(rule: str) -> str:
    """What a sentence calls the share that the rule counts as fused."""
    return {
        "non-auditory": "the share of non-auditory answers",
        "neither": "the share of answers that match neither sense",
    }.get(rule, "fusion")


def restated_by_fusion(rule: str) -> str | None:
    """The category whose share tells nothing more, once the fused share under this rule is known."""
    return {"non-auditory": "auditory", "neither": "other"}.get(rule)


@dataclass(frozen=True)
class Pair:
    """What a stimulus says and shows. A side is empty when it is absent or unknown."""

    auditory: Syllables = ()
    visual: Syllables = ()
    own_fusion: frozenset[Syllable] = frozenset()

    @property
    def is_known(self) -> bool:
        return bool(self.auditory and self.visual)

    @property
    def heard(self) -> Syllable:
        return self.auditory[-1] if self.auditory else _SILENT

    @property
    def seen(self) -> Syllable:
        return self.visual[-1] if self.visual else _SILENT

    @property
    def sounds(self) -> Syllables:
        return (*self.auditory, *self.visual, *sorted(self.own_fusion))

    @cached_property
    def has_word(self) -> bool:
        return is_word(self.auditory + self.visual)

    @cached_property
    def vowels(self) -> frozenset[str]:
        """The letters of each sound's first vowel. Empty where only the consonants are known."""
        found = (re.search("[aeiou]+", each.vowel or transliterated(each.letters)) for each in self.sounds)
        return frozenset("".join(each[0] for each in found if each))

    @property
    def same_vowel(self) -> bool:
        return len({self.heard.vowel, self.seen.vowel} - {""}) <= 1

    @property
    def congruent(self) -> bool:
        heard, seen = self.heard, self.seen
        if heard.letters or seen.letters:
            return heard.text in (seen.text, onset_of(seen)) or seen.text == onset_of(heard)
        return (
            bool(self.auditory) and _consonants(self.auditory) == _consonants(self.visual) and self.same_vowel
        )

    def is_fitted(self, rule: str) -> bool:
        """Whether the rule fits this pair, given that it is incongruent."""
        if rule in ("non-auditory", "neither") or (rule == "expected-fusion" and self.own_fusion):
            return True
        lips = ("b", "p", "m") if rule == "expected-fusion" else ("b", "p")
        return self.heard.consonant in lips and self.seen.consonant in ("g", "k", "ng") and self.same_vowel

    def fusions(self, rule: str) -> frozenset[Syllable]:
        if rule == "expected-fusion" and self.own_fusion:
            return self.own_fusion
        usual = _EXPECTED.get(self.heard.consonant, ANY_FUSION) if rule == "expected-fusion" else ANY_FUSION
        return frozenset(Syllable(consonant, "") for consonant in usual)

    def category(self, part: Syllable, fusions: frozenset[Syllable], vocabulary: Vocabulary) -> str:
        """Of one syllable of an answer: whichever it is most like. The stimulus's own sounds come first."""
        classes = {"auditory": self.auditory, "visual": self.visual, "fusion": fusions}
        if not vocabulary.has_letters:
            return next(
                (name for name, each in classes.items() if part.consonant in _consonants(each)), "other"
            )
        likeness = {name: vocabulary.likeness(part, sounds) for name, sounds in classes.items()}
        best = max(likeness, key=likeness.__getitem__)
        # An answer that only begins as both map and mat do is neither.
        is_torn = likeness["auditory"] == likeness["visual"] == likeness[best] and not self.congruent
        has_letters = self.heard.letters or self.seen.letters
        return "other" if not likeness[best] or (is_torn and has_letters) else best

    def shares(self, answer: Syllables, fusions: frozenset[Syllable], vocabulary: Vocabulary) -> Shares:
        """Each syllable has an equal share of the trial."""
        found = [self.category(part, fusions, vocabulary) for part in parts_of(answer)]
        return tuple(found.count(category) / len(found) for category in CATEGORIES)


def parts_of(answer: Syllables) -> Syllables:
    """The syllables that share a trial. Beside a consonant, a lone vowel is none: "ada" is "da"."""
    return tuple(each for each in answer if each.consonant) or answer


def own_fusions(cell: str) -> frozenset[Syllable]:
    """Of a cell such as "da, tha", which lists a stimulus's expected fusions. Plain syllables lose their vowel."""
    sounds = [sound[-1] for sound in map(sound_of, re.split(r"[ ,;/|]+", cell)) if sound]
    return frozenset(each if each.letters else Syllable(each.consonant, "") for each in sounds)


def spoken(pairs: Sequence[Pair]) -> "Spoken":
    """What the descriptions of one stimulus agree on, as text. They have the same consonants."""
    from mcgurk.data.dataset import Spoken  # the command line's help lists the rules, and must load quickly

    def agreed(sides: set[Syllables]) -> Syllables:
        first = min(sides)
        return first if len(sides) == 1 or first[-1].letters else (Syllable(first[-1].consonant, ""),)

    auditory = agreed({pair.auditory for pair in pairs})
    visual = agreed({pair.visual for pair in pairs})
    fusions = sorted(frozenset.intersection(*(pair.own_fusion for pair in pairs)))
    expected = " ".join(written((each._replace(vowel=auditory[-1].vowel),)) for each in fusions)
    return Spoken(written(auditory), written(visual), expected)


def _consonants(syllables: Iterable[Syllable]) -> set[str]:
    return {syllable.consonant for syllable in syllables} - {""}


def counts_more_than_fusions(rule: str) -> bool:
    return RULES[rule][1] != ("fusion",)

"""The four scoring rules: which stimuli each fits, and what it counts as fused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcgurk.scoring.syllables import Syllable, Syllables, stimulus_syllables, written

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

_ANY_FUSION = frozenset({"d", "t", "th"})
_EXPECTED = {"b": frozenset({"d", "th"}), "p": frozenset({"t"}), "m": frozenset({"n"})}
_SILENT = Syllable("-", "")


@dataclass(frozen=True)
class Pair:
    """What a stimulus says and shows. A side is empty when it is absent or unknown."""

    auditory: Syllables = ()
    visual: Syllables = ()
    own_fusion: frozenset[str] = frozenset()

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
    def same_vowel(self) -> bool:
        return len({self.heard.vowel, self.seen.vowel} - {""}) <= 1

    @property
    def congruent(self) -> bool:
        return (
            bool(self.auditory) and _consonants(self.auditory) == _consonants(self.visual) and self.same_vowel
        )

    def is_fitted(self, rule: str) -> bool:
        """Whether the rule fits this pair, given that it is incongruent."""
        if rule in ("non-auditory", "neither") or (rule == "expected-fusion" and self.own_fusion):
            return True
        lips = ("b", "p", "m") if rule == "expected-fusion" else ("b", "p")
        return self.heard.consonant in lips and self.seen.consonant in ("g", "k") and self.same_vowel

    def fusions(self, rule: str) -> frozenset[str]:
        if rule != "expected-fusion":
            return _ANY_FUSION
        return self.own_fusion or _EXPECTED.get(self.heard.consonant, _ANY_FUSION)

    def shares(self, answer: Syllables, fusions: frozenset[str]) -> Shares:
        """Each syllable has an equal share of the trial. The stimulus's own consonants come first."""
        consonants = [syllable.consonant for syllable in answer]
        if any(side and not side[0].consonant for side in (self.auditory, self.visual)):
            # The stimulus is like "aba", so the opening vowel of "ada" is no syllable of its own.
            consonants = [consonant for consonant in consonants if consonant] or consonants
        classes = [_consonants(self.auditory), _consonants(self.visual), fusions, set(consonants)]
        found = [next(i for i, members in enumerate(classes) if c in members) for c in consonants]
        return tuple(found.count(i) / len(found) for i in range(len(CATEGORIES)))


def own_fusions(cell: str) -> frozenset[str]:
    """The consonants of a cell such as "da, tha", which lists a stimulus's expected fusions."""
    each = map(stimulus_syllables, re.split(r"[ ,;/|]+", cell))
    return frozenset(syllables[-1].consonant for syllables in each if syllables)


def spoken(pairs: Sequence[Pair]) -> "Spoken":
    """What the descriptions of one stimulus agree on, as text. They have the same consonants."""
    from mcgurk.data.dataset import Spoken  # the command line's help lists the rules, and must load quickly

    def agreed(sides: set[Syllables]) -> Syllables:
        first = min(sides)
        return first if len(sides) == 1 else (Syllable(first[-1].consonant, ""),)

    auditory = agreed({pair.auditory for pair in pairs})
    visual = agreed({pair.visual for pair in pairs})
    fusions = sorted(frozenset.intersection(*(pair.own_fusion for pair in pairs)))
    expected = " ".join(written((Syllable(consonant, auditory[-1].vowel),)) for consonant in fusions)
    return Spoken(written(auditory), written(visual), expected)


def _consonants(syllables: Syllables) -> set[str]:
    return {syllable.consonant for syllable in syllables} - {""}

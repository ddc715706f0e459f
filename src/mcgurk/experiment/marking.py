"""What a calibration's stimuli say and show, and so how a typed answer to one is scored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mcgurk.data.dataset import Dataset, Spoken
from mcgurk.planning.perception import AUDITORY, VISUAL
from mcgurk.scoring.rules import RULES, Pair, own_fusions
from mcgurk.scoring.scorer import Scorer, needs_syllables, plain, unwrap
from mcgurk.scoring.sounds import sound_of
from mcgurk.scoring.syllables import pair_in_name
from mcgurk.support.errors import OptionError, listing, require_choice
from mcgurk.support.remedies import option

# An auditory and a visual syllable, for the stimuli that lack them; or such a pair for each stimulus.
GivenSyllables = Sequence[str] | Mapping[str, Sequence[str]] | None


def pair_of(spoken: Spoken) -> Pair:
    auditory = sound_of(spoken.auditory) or ()
    visual = sound_of(spoken.visual) or ()
    return Pair(auditory, visual, own_fusions(spoken.expected))


def spoken_in(
    names: Iterable[str], data: Dataset | None, given: GivenSyllables, *, simulated: bool
) -> dict[str, Spoken]:
    """Of those stimuli whose syllables are known: from `given`, the data, or their names."""
    each = {str(name): _checked(pair) for name, pair in given.items()} if isinstance(given, Mapping) else {}
    rest = Spoken(AUDITORY, VISUAL) if simulated else None
    if given is not None and not isinstance(given, Mapping):
        rest = _checked(given)
    of_data = {} if data is None else data.syllables
    found = {}
    for name in names:
        if known := each.get(name) or of_data.get(name) or pair_in_name(name) or rest:
            expected = of_data[name].expected if name in of_data else ""
            found[name] = Spoken(known[0], known[1], expected)
    return found


def unknown_syllables(names: Iterable[str], consequence: str) -> OptionError:
    return OptionError(
        f"The syllables of {listing(names)} are not known, so {consequence}. Give them with "
        f"{option('syllables')}, such as ba and ga, or read the calibration's data with a table ({option('stimuli')}) "
        "that has the columns auditory and visual.",
        "syllables",
    )


@dataclass(frozen=True)
class Marking:
    """The calibration's way of scoring. `answers` is a file's name when its table is not at hand."""

    spoken: Mapping[str, Spoken]
    rule: str
    fusion: Sequence[str]
    missing: Sequence[str]
    answers: Mapping[str, str] | str

    @classmethod
    def of(cls, spoken: Mapping[str, Sequence[str]], options: Mapping[str, Any]) -> "Marking":
        rule = options.get("rule", "fusion")
        answers = options.get("answers", {})
        require_choice("rule", rule, RULES)
        return cls(
            {name: Spoken(*sides) for name, sides in spoken.items()},
            rule,
            list(options.get("fusion", ())),
            list(options.get("missing", ())),
            answers if isinstance(answers, str) else {str(key): str(value) for key, value in answers.items()},
        )

    @cached_property
    def _scorer(self) -> Scorer:
        table = {} if isinstance(self.answers, str) else self.answers
        return Scorer(self.rule, self.fusion, self.missing, table, map(pair_of, self.spoken.values()))

    def warm_up(self) -> None:
        """Loads now what the first answers would load between two trials."""
        pair_of(Spoken(AUDITORY, VISUAL))
        for answer in ("da-da", "だダ", "да", "dá", "['d']", "?"):
            self._scorer.meaning(unwrap(answer))

    def _table(self) -> Mapping[str, str]:
        if isinstance(self.answers, str):
            raise OptionError(
                f"The calibration was scored with the table of answers '{self.answers}', which a fit does not "
                f"keep. Give it again with {option('answers')}, as a mapping of answer to meaning, or record "
                "True and False.",
                "answers",
            )
        return self.answers

    def button(self, number: int) -> str | None:
        """The answer that this number stands for, or None where answers are not numbered."""
        codes = [plain(unwrap(answer)) for answer in (*self._table(), *self.fusion)]
        numbered = [code for code in codes if code.isdecimal()]
        if not numbered:
            return None
        # Where the fusion alone is named, every other number is some other button.
        if str(number) not in numbered and not self._scorer.coded:
            raise OptionError(
                f"The answers are numbered {listing(numbered)}, and {number} is none of them. Record one of those, "
                "or True or False for a fusion or none.",
                "fused",
            )
        return str(number)

    def score(self, stimulus: str, answer: str) -> float | None:
        """The fused share of the trial, or None if it is unanswered or unscored."""
        table = self._table()
        if stimulus not in self.spoken and needs_syllables(self.fusion, table):
            raise unknown_syllables([stimulus], "a typed answer cannot be scored")
        pair = pair_of(self.spoken[stimulus]) if stimulus in self.spoken else Pair()
        # In lower case, since a typed NA is a syllable and not R's missing value.
        meaning = self._scorer.meaning(unwrap(answer.strip()).lower(), pair)
        shares = self._scorer.shares(meaning, pair)
        return self._scorer.fused(shares) if any(shares) else None


def _checked(pair: object) -> Spoken:
    sides = list(pair) if isinstance(pair, Sequence) and not isinstance(pair, str) else []
    if len(sides) != 2 or not all(isinstance(side, str) and sound_of(side) for side in sides):
        raise OptionError(
            f"Syllables are an auditory and a visual one, such as ba and ga, not {pair!r}.", "syllables"
        )
    return Spoken(*sides)

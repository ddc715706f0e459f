"""What a calibration's stimuli say and show, and so how a typed answer to one is scored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from mcgurk.data.dataset import Dataset
from mcgurk.planning.simulation import AUDITORY, VISUAL
from mcgurk.reading.columns.names import candidates
from mcgurk.scoring.rules import CATEGORIES, RULES, Pair
from mcgurk.scoring.scorer import Scorer, unwrap
from mcgurk.scoring.syllables import pair_in_name, stimulus_syllables
from mcgurk.support.errors import OptionError, listing, require_choice

# An auditory and a visual syllable, for the stimuli that lack them; or such a pair for each stimulus.
GivenSyllables = Sequence[str] | Mapping[str, Sequence[str]] | None


class SpokenText(NamedTuple):
    auditory: str
    visual: str
    expected: str = ""  # its own fusions, if the stimulus table gives them

    def pair(self) -> Pair:
        fusions = map(stimulus_syllables, re.split(r"[ ,;/|]+", self.expected))
        auditory, visual = (stimulus_syllables(side) or () for side in self[:2])
        return Pair(auditory, visual, frozenset(found[-1].consonant for found in fusions if found))


def spoken_in(
    names: Iterable[str], data: Dataset | None, given: GivenSyllables, *, simulated: bool
) -> dict[str, SpokenText]:
    """Of those stimuli whose syllables are known: from `given`, the data's columns, or their names."""
    each = {str(name): _checked(pair) for name, pair in given.items()} if isinstance(given, Mapping) else {}
    rest = SpokenText(AUDITORY, VISUAL) if simulated else None
    if given is not None and not isinstance(given, Mapping):
        rest = _checked(given)
    auditory, visual, expected = (_column(data, role) for role in SpokenText._fields)
    found = {}
    for name in names:
        listed = (auditory[name], visual[name]) if name in auditory and name in visual else None
        if known := each.get(name) or listed or pair_in_name(name) or rest:
            found[name] = SpokenText(known[0], known[1], expected.get(name, ""))
    return found


def unknown_syllables(names: Iterable[str], consequence: str) -> OptionError:
    return OptionError(
        f"The syllables of {listing(names)} are not known, so {consequence}. Give them with syllables, such as "
        "ba and ga, or fit the calibration with a --stimuli table that has the columns auditory and visual.",
        "syllables",
    )


@dataclass(frozen=True)
class Scoring:
    """The calibration's way of scoring. `answers` is a file's name when its table is not at hand."""

    spoken: Mapping[str, SpokenText]
    rule: str
    fusion: Sequence[str]
    missing: Sequence[str]
    answers: Mapping[str, str] | str

    @classmethod
    def of(cls, spoken: Mapping[str, Sequence[str]], options: Mapping[str, Any]) -> "Scoring":
        rule, answers = options.get("rule", "fusion"), options.get("answers", {})
        require_choice("rule", rule, RULES)
        return cls(
            {name: SpokenText(*sides) for name, sides in spoken.items()},
            rule,
            list(options.get("fusion", ())),
            list(options.get("missing", ())),
            answers if isinstance(answers, str) else {str(key): str(value) for key, value in answers.items()},
        )

    @cached_property
    def _scorer(self) -> Scorer:
        table = {} if isinstance(self.answers, str) else self.answers
        return Scorer(self.rule, self.fusion, self.missing, table)

    def warm_up(self) -> None:
        """Loads now what the first answers would load between two trials."""
        SpokenText(AUDITORY, VISUAL).pair()
        for answer in ("da-da", "だダ", "да", "dá", "['d']", "?"):
            self._scorer.meaning(unwrap(answer))

    def score(self, stimulus: str, answer: str) -> float | None:
        """The fused share of the trial, or None if it is unanswered or unscored."""
        if isinstance(self.answers, str):
            raise OptionError(
                f"The calibration was scored with the table of answers '{self.answers}', which a fit does not "
                "keep. Give it again as answers={answer: meaning}, or record scores.",
                "answers",
            )
        if stimulus not in self.spoken and self._scorer.needs_syllables:
            raise unknown_syllables([stimulus], "a typed answer cannot be scored")
        pair = self.spoken[stimulus].pair() if stimulus in self.spoken else Pair()
        # In lower case, since a typed NA is a syllable and not R's missing value.
        shares = self._scorer.shares(self._scorer.meaning(unwrap(answer.strip()).lower()), pair)
        fused = sum(shares[CATEGORIES.index(category)] for category in RULES[self.rule][1])
        return min(fused, 1.0) if any(shares) else None


def _checked(pair: object) -> SpokenText:
    sides = list(pair) if isinstance(pair, Sequence) and not isinstance(pair, str) else []
    if len(sides) != 2 or not all(isinstance(side, str) and stimulus_syllables(side) for side in sides):
        raise OptionError(
            f"Syllables are an auditory and a visual one, such as ba and ga, not {pair!r}.", "syllables"
        )
    return SpokenText(*sides)


def _column(data: Dataset | None, role: str) -> dict[str, str]:
    """Stimulus to its cell, in the column that `read` would take for this role."""
    if data is None:
        return {}
    for table in (data.unnamed_stimulus_columns, data.stimulus_variables):
        chosen = data.reading_options.get(role)
        named = [name for name in table.columns if chosen and name.casefold() == chosen.casefold()]
        usual = [] if chosen == "" else [name for rank in candidates(role, table.columns) for name in rank]
        for name in named + usual:
            cells = {
                str(stimulus): cell
                for stimulus, cell in table[name].items()
                if isinstance(cell, str) and (role == "expected" or stimulus_syllables(cell))
            }
            if cells:
                return cells
    return {}

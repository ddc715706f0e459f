"""What a figure calls the answers that were counted: not fusion, if the rule counts more than d, t or th."""

from typing import NamedTuple

from mcgurk.data.dataset import Dataset
from mcgurk.model.fitted import Fit
from mcgurk.support.results import Analysis


class RuleWords(NamedTuple):
    """As in: 'a fusion answer', 'mean fusion', 'from least to most fusion'."""

    adjective: str
    rate: str
    rising: str

    @property
    def axis(self) -> str:
        return f"{self.adjective.capitalize()} (%)"


_FUSION = RuleWords("fusion", "fusion", "from least to most fusion")
WIDE_ADJECTIVES = {"non-auditory": "non-auditory", "neither": "neither-sense"}


def rule_words(rule: str) -> RuleWords:
    if adjective := WIDE_ADJECTIVES.get(rule):
        return RuleWords(adjective, f"{adjective} rate", f"from fewest to most {adjective} answers")
    return _FUSION


def rule_of(source: Dataset | Fit | Analysis) -> str:
    return (source.data if isinstance(source, Fit) else source).rule


def words_for(source: Dataset | Fit | Analysis) -> RuleWords:
    return rule_words(rule_of(source))

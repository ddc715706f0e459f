"""How a paper names things and writes statistics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mcgurk.data.design import Factor
from mcgurk.data.labels import quantities
from mcgurk.data.naming import Labels
from mcgurk.plot.rule_words import rule_words
from mcgurk.report.analyses import Analyses
from mcgurk.support.wording import capitalised, count, joined, number, p_value

_NAMES_NOTHING = {"yes", "no", "true", "false"}


def without_zero(figure: str) -> str:
    """For a statistic that cannot exceed one."""
    return re.sub(r"(?<!\d)0\.", ".", figure)


def apa_p(value: float) -> str:
    return without_zero(p_value(value))


def p_is(value: float) -> str:
    written = apa_p(value)
    return f"p {written}" if written.startswith("<") else f"p = {written}"


def f_test(test: Any) -> str:
    size = without_zero(number(test.partial_eta_squared))
    return f"F({count(test.df1)}, {count(test.df2)}) = {number(test.f)}, {p_is(test.p_value)}, partial η² = {size}"


def in_quotes(answers: Sequence[str], word: str = "and") -> str:
    return joined([f"“{answer}”" for answer in answers], word)


@dataclass(frozen=True)
class Prose:
    """Variables and levels go by the user's labels, or else by their own names with spaces for underscores."""

    labels: Labels
    factors: Mapping[str, Factor]
    rule: str

    @classmethod
    def of(cls, study: Analyses) -> "Prose":
        given = study.labels
        factors = {factor.name: factor for factor in study.publication.factors} if study.publication else {}
        names = [*factors, *study.data.conditions, *study.data.participant_variables]
        variables = {name: name.replace("_", " ") for name in names} | {**given.variables}
        return cls(Labels(variables, given.levels, given.stimuli), factors, study.data.rule)

    @property
    def counted(self) -> str:
        """The adjective for the responses that the study counts."""
        return rule_words(self.rule).adjective

    def measure(self, parameter: str) -> str:
        """As a heading."""
        if parameter in ("threshold", "noise"):
            return {"threshold": "Threshold", "noise": "Sensory noise"}[parameter]
        return capitalised(self.counted if parameter == "fusion" else parameter)

    def subject(self, parameter: str) -> str:
        """As the subject of a sentence."""
        of_model = {"threshold": "the disparity threshold", "noise": "sensory noise"}
        return of_model.get(parameter) or f"the rate of {self.measure(parameter).lower()} responses"

    def variable(self, name: str) -> str:
        return self.labels.variables.get(name) or name.replace("_", " ")

    def variables(self, names: Sequence[str], word: str = "and") -> str:
        return joined(list(map(self.variable, names)), word)

    def level(self, variable: str, level: str) -> str:
        """Such as "the control group", "the quiet condition" or, where the level alone says nothing, "Group A"."""
        label = self.labels.level(variable, level)
        if len(label) == 1 or quantities([label]) is not None:
            return f"{capitalised(self.variable(variable))} {label}"
        factor = self.factors.get(variable)
        elsewhere = {
            self.labels.level(name, each)
            for name, other in self.factors.items()
            if name != variable
            for each in other.levels
        }
        kind = "condition" if factor and factor.within else "group"
        if label.casefold() in _NAMES_NOTHING or label in elsewhere:
            return f"the {self.variable(variable)} “{label}” {kind}"
        return f"the {label}" if label.casefold().endswith(kind) else f"the {label} {kind}"

    def place(self, levels: Mapping[str, str]) -> str:
        return " in ".join(self.level(*each) for each in levels.items())

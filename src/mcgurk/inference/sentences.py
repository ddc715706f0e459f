"""A comparison in sentences. Every number in them is read from the result's own tables.

Each term gets a sentence on the answers, and then one on threshold and noise. Only the second speaks of a shift, and
it never says "fusion": a threshold can rise while fusion falls, when noise changes too.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcgurk.data.contrasts import LINEAR, QUADRATIC, Term, describe_place, margin
from mcgurk.data.design import Factor, StudyDesign
from mcgurk.inference.evidence import Effect, Evidence, Overall
from mcgurk.inference.explanations import EQUAL_SHIFTS, MISHEARING, SPREAD, Explanation
from mcgurk.inference.units import shown_difference, shown_slope
from mcgurk.scoring.rules import fusion_name
from mcgurk.support.arrays import Array
from mcgurk.support.statistics import holm
from mcgurk.support.wording import (
    LEVEL,
    capitalised,
    count,
    fine_percent,
    joined,
    number,
    p_phrase,
    quoted,
)

_SUBJECTS = {
    "auditory": "the share of auditory answers",
    "visual": "the share of visual answers",
    "other": "the share of other answers",
    "threshold": "the threshold",
    "noise": "noise",
}
_MOST_LISTED = 4


def subject_of(parameter: str, rule: str) -> str:
    """What the sentences call a parameter. Under a wide scoring rule, "fusion" is named by what was counted."""
    return fusion_name(rule) if parameter == "fusion" else _SUBJECTS[parameter]


def slope_clause(
    subject: str, parameter: str, covariate: str, estimate: float, low: float, high: float, p_value: float
) -> str:
    """Such as: the threshold rose with 'age' (0.034 a unit, 95% CI 0.020 to 0.048; p < 0.001)."""
    unit = {"threshold": "", "noise": " in its logarithm"}.get(parameter, " points")
    value, low_end, high_end = (shown_slope(parameter, each) for each in (estimate, low, high))
    verdict = "did not go reliably" if p_value >= LEVEL else "rose" if estimate > 0 else "fell"
    figures = f"{value}{unit} a unit, 95% CI {low_end} to {high_end}; {p_phrase(p_value)}"
    return f"{subject} {verdict} with '{covariate}' ({figures})"


@dataclass(frozen=True)
class Narrator:
    """`effects` include the simple ones, and each of `means` has an entry for each cell of the design."""

    evidence: Evidence
    effects: Sequence[Effect]
    overall: Sequence[Overall]
    means: Mapping[str, Array]
    explanations: Mapping[str, Explanation]

    @property
    def design(self) -> StudyDesign:
        return self.evidence.design

    def findings(self, term: Term, provisos: Mapping[str, str]) -> Iterator[str]:
        """`provisos` follow the sentences of the covariates that they concern."""
        if not self.evidence.can_compare(term):
            yield from self._rates_alone(term)
        elif not term.factors:
            yield from self._covariate(term)
            if term.name in provisos:
                yield str(provisos[term.name])
        elif term.joint is not None:
            yield from self._answers(term)
            yield from self._why(term)
        elif len(term.factors) == len(self.design.factors):
            yield from self._what_remains(term)

    @cached_property
    def _effect_rows(self) -> dict[tuple[str, str, str], list[Effect]]:
        rows = defaultdict(list)
        for row in self.effects:
            rows[row.term, row.within, row.parameter].append(row)
        return rows

    @cached_property
    def _overall_rows(self) -> dict[tuple[str, str], Overall]:
        return {(row.term, row.parameter): row for row in self.overall}

    def _subject(self, parameter: str) -> str:
        names = [each.name for each in self.design.factors] + [each.name for each in self.design.covariates]
        if parameter == "noise" and any("noise" in name.lower() for name in names):
            return "sensory noise"  # not the noise that was played
        return subject_of(parameter, self.design.data.rule)

    def _rows(self, term: Term, parameter: str) -> list[Effect]:
        return self._effect_rows[term.name, describe_place(self.design, term.at), parameter]

    def _overall(self, term: Term, parameter: str) -> Overall | None:
        return self._overall_rows.get((term.name, parameter))

    def _mean(self, share: str, at: Mapping[int, int]) -> float:
        return float(margin(self.design, at) @ self.means[share])

    @property
    def _observed_fusion(self) -> Array:
        """Of each cell, before any adjustment."""
        return self.means.get("fusion_observed", self.means["fusion"])

    def _is_pairwise(self, term: Term) -> bool:
        return all(len(self.design.factors[position].levels) == 2 for position in term.factors)

    def _opening(self, term: Term, *, of_answers: bool) -> str:
        """Such as: "Averaged over 'visit' and adjusted for 'age', "."""
        design = self.design
        others = [
            factor.name
            for position, factor in enumerate(design.factors)
            if position not in {*term.factors, *term.at}
        ]
        covariates = [each.name for each in design.covariates if each.name != term.name]
        clauses = [f"within {describe_place(design, term.at)}"] if term.at else []
        if others and term.factors:
            clauses.append(f"averaged over {quoted(others)}")
        if adjusted := covariates if term.factors else [*others, *covariates]:
            clauses.append(f"adjusted for {quoted(adjusted)}")
        if of_answers and self.evidence.on_common_stimuli:
            clauses.append("on common stimuli")
        return f"{joined(clauses)}, " if clauses else ""

    # Did the answers change?

    def _answers(self, term: Term) -> Iterator[str]:
        for share in self.evidence.reported_shares(term):
            if len(term.factors) > 1:
                sentence = self._interaction(term, share)
            elif self._is_pairwise(term):
                sentence = self._pair(term, self._rows(term, share)[0])
            else:
                sentence = self._many_levels(term, share)
            yield capitalised(self._opening(term, of_answers=True) + sentence)

    def _pair(self, term: Term, row: Effect) -> str:
        (position,) = term.factors
        factor = self.design.factors[position]
        rate, reference_rate = (
            fine_percent(self._mean(row.parameter, {**term.at, position: factor.levels.index(level)}))
            for level in (row.level, row.reference)
        )
        sides = f"{factor.name} '{row.level}'", f"{factor.name} '{row.reference}'"
        verdict = (
            f"was {_direction(row)} for {sides[0]} than for {sides[1]}"
            if _is_reliable(row)
            else f"did not differ reliably between {sides[0]} and {sides[1]}"
        )
        figures = f"{rate} against {reference_rate} ({_test(row, 'difference')})"
        return f"{self._subject(row.parameter)} {verdict}: {figures}."

    def _many_levels(self, term: Term, share: str) -> str:
        (position,) = term.factors
        factor, test = self.design.factors[position], self._overall_rows[term.name, share]
        rates = [self._mean(share, {position: level}) for level in range(len(factor.levels))]
        lowest, highest = (
            f"{fine_percent(rates[level])} for '{factor.levels[level]}'"
            for level in (np.argmin(rates), np.argmax(rates))
        )
        verdict = "differed" if test.p_value < LEVEL else "did not differ reliably"
        sentences = [
            f"{self._subject(share)} {verdict} among the {len(rates)} levels of '{factor.name}' ({_f_test(test)}), and "
            f"ran from {lowest} to {highest}."
        ]
        clear = [row for row in self._rows(term, share) if _is_reliable(row) and test.p_value < LEVEL]
        sentences += [_trend(row, factor) for row in clear if not row.reference]
        paired = [row for row in clear if row.reference]
        if paired and factor.quantities is None:
            pairs = [f"{_direction(row)} for '{row.level}' than for '{row.reference}'" for row in paired]
            sentences.append(f"Pair by pair, it was {joined(pairs[:_MOST_LISTED])}.")
            if len(pairs) > _MOST_LISTED:
                sentences.append(f"In all, {len(pairs)} pairs differed.")
        return " ".join(sentences)

    def _interaction(self, term: Term, share: str) -> str:
        *others, last = (self.design.factors[position] for position in term.factors)
        test = self._overall_rows[term.name, share]
        reliable = test.p_value < LEVEL
        figures = (
            _test(self._rows(term, share)[0], "difference of differences")
            if self._is_pairwise(term)
            else _f_test(test)
        )
        verdict = "depended on" if reliable else "did not depend reliably on"
        sentence = f"the effect of '{last.name}' on {self._subject(share)} {verdict} {_together(others)} ({figures})."
        return f"{sentence} {self._simple_effects(term, share)}".rstrip() if reliable else sentence

    def _simple_effects(self, term: Term, share: str) -> str:
        """Of the last factor that has two levels, at each level of the others."""
        focus = max((p for p in term.factors if len(self.design.factors[p].levels) == 2), default=None)
        if focus is None:
            return ""
        rest = set(term.factors) - {focus}
        simple = [
            each for each in self.evidence.simple_terms if each.factors == (focus,) and set(each.at) == rest
        ]
        rows = [(each, row) for each in simple for row in self._rows(each, share)]
        factor = self.design.factors[focus]
        level, reference = 1 - factor.reference, factor.reference
        shown = (
            rows if len(rows) <= _MOST_LISTED else [(each, row) for each, row in rows if _is_reliable(row)]
        )
        clauses = [
            f"{fine_percent(self._mean(share, {**each.at, focus: level}))} against "
            f"{fine_percent(self._mean(share, {**each.at, focus: reference}))} within {row.within} "
            f"({p_phrase(row.p_holm)})"
            for each, row in shown
        ]
        pair = f"{factor.name} '{factor.levels[level]}' against '{factor.levels[reference]}'"
        if len(rows) <= _MOST_LISTED:
            return f"For {pair} it was {joined(clauses)}, by Holm's p."
        if not shown:
            return f"Taken one by one, {pair} differed reliably at none of the {len(rows)} levels."
        where = f"{len(shown)} of the {len(rows)} levels"
        return f"For {pair} it differed reliably at {where}, by Holm's p: {_some(clauses)}."

    def _what_remains(self, term: Term) -> Iterator[str]:
        """With empty cells, the simple effects are all that can be tested."""
        simple = [each for each in self.evidence.simple_terms if len(each.at) == len(term.factors) - 1]
        rows = [(each, row) for each in simple for row in self._rows(each, "fusion") if row.reference]
        if not rows:
            rates = [
                f"{fine_percent(rate)} for {self.design.describe_cell(cell)}"
                for cell, rate in enumerate(self._observed_fusion)
            ]
            yield (
                f"The levels of {quoted([factor.name for factor in self.design.factors])} change together, so "
                f"none can be tested alone. As observed, {self._subject('fusion')} was {_some(rates)}."
            )
        for each, row in sorted(rows, key=lambda pair: pair[1].p_holm)[:_MOST_LISTED]:
            yield capitalised(self._opening(each, of_answers=True) + self._pair(each, row))

    def _rates_alone(self, term: Term) -> Iterator[str]:
        if len(term.factors) == 1:
            (position,) = term.factors
            factor = self.design.factors[position]
            rates = [
                f"{fine_percent(float(margin(self.design, {position: code}) @ self._observed_fusion))} for '{level}'"
                for code, level in enumerate(factor.levels)
            ]
            yield (
                f"As observed, {self._subject('fusion')} was {_some(rates)}. These levels of "
                f"'{factor.name}' saw different stimuli, so they cannot be compared."
            )

    def _covariate(self, term: Term) -> Iterator[str]:
        opening = self._opening(term, of_answers=False)
        for parameters in (self.evidence.reported_shares(term), self.evidence.quotable):
            clauses = [clause for parameter in parameters if (clause := self._slope(term, parameter))]
            if clauses:
                held = "" if "fusion" in parameters else self._assumptions
                sentence = capitalised(f"{opening}{held}{', and '.join(clauses)}.")
                yield sentence + self._doubt_among_covariates(term, parameters)

    def _doubt_among_covariates(self, term: Term, parameters: Sequence[str]) -> str:
        """With several covariates, one may well pass by chance. The family is every test of these parameters."""
        covariates = {each.name for each in self.design.covariates}
        if len(covariates) == 1:
            return ""
        family = [row for row in self.effects if row.term in covariates and row.parameter in parameters]
        adjusted = holm(np.array([row.p_value for row in family]))
        surviving = {(row.term, row.parameter) for row, p in zip(family, adjusted, strict=True) if p < LEVEL}
        doubtful = [
            self._subject(name)
            for name in parameters
            if (test := self._overall(term, name))
            and test.p_value < LEVEL
            and (term.name, name) not in surviving
        ]
        if not doubtful:
            return ""
        return (
            f" For {joined(doubtful)} that may be chance: it does not survive Holm's correction for the "
            f"{len(family)} such tests of the covariates."
        )

    def _slope(self, term: Term, parameter: str) -> str:
        test = self._overall(term, parameter)
        if test is None:
            return ""
        rows = self._rows(term, parameter)
        subject = self._subject(parameter)
        if not rows[0].level:
            row = rows[0]
            return slope_clause(subject, parameter, term.name, row.estimate, row.low, row.high, row.p_value)
        clear = [
            f"{_direction(row)} for {term.name} '{row.level}' than for '{row.reference}' ({_test(row, 'difference')})"
            for row in rows
            if _is_reliable(row)
        ]
        if test.p_value >= LEVEL:
            return f"{subject} did not go reliably with '{term.name}' ({_f_test(test)})"
        return (
            f"{subject} was {_some(clear)}"
            if clear
            else f"{subject} went with '{term.name}' ({_f_test(test)})"
        )

    # Why?

    @property
    def _assumptions(self) -> str:
        clauses = [] if "noise" in self.evidence.quotable else ["with noise held equal"]
        if self.evidence.require_model().misheard is not None:
            clauses.append("allowing for mishearing")
        return f"{joined(clauses)}, " if clauses else ""

    def _why(self, term: Term) -> Iterator[str]:
        tests = {name: test for name in self.evidence.quotable if (test := self._overall(term, name))}
        if not tests:
            return
        # What is reliable comes first.
        order = sorted(tests, key=lambda name: tests[name].p_value >= LEVEL)
        clauses = [self._explanation(term, name, tests[name]) for name in order]
        sentence = f"In the model, {self._assumptions}{', and '.join(clauses)}."
        other = self.explanations.get(term.name)
        if other is None:
            yield sentence
        elif other.explanation == EQUAL_SHIFTS:
            yield f"{_equal_shifts(other)} {sentence}"
        else:
            yield f"{sentence} {self._other_explanation(term, other)}"

    def _other_explanation(self, term: Term, row: Explanation) -> str:
        level = f"{self.design.factors[term.factors[0]].name} '{term.contrasts[0].level}'"
        if row.explanation == MISHEARING:
            return (
                "Mishearing would give most of the difference in the answers: the sound alone got such an answer "
                f"{fine_percent(row.value)} of the time for {level}, against {fine_percent(row.reference_value)}."
            )
        if row.explanation == SPREAD:
            return (
                f"Thresholds were {'more' if row.value > 1 else 'less'} spread out for {level} (ratio of SDs "
                f"{number(row.value)}, {p_phrase(row.p_value)}), which by itself moves the mean."
            )
        return "So it cannot tell why the answers changed."

    def _explanation(self, term: Term, parameter: str, test: Overall) -> str:
        reliable, subject = test.p_value < LEVEL, self._subject(parameter)
        *others, last = (self.design.factors[position] for position in term.factors)
        row = self._rows(term, parameter)[0] if self._is_pairwise(term) else None
        if others:
            change = "shift of threshold" if parameter == "threshold" else "change of noise"
            verdict = "depended on" if reliable else "did not depend reliably on"
            figures = _test(row, "difference") if row else _f_test(test)
            return f"the {change} with '{last.name}' {verdict} {_together(others)} ({figures})"
        if row and reliable:
            return f"{subject} was {_direction(row)} for {last.name} '{row.level}' ({_test(row, 'shift')})"
        figures = _test(row, "difference") if row else _f_test(test)
        return (
            f"{subject} {'differed' if reliable else 'did not differ reliably'} by '{last.name}' ({figures})"
        )


def _equal_shifts(row: Explanation) -> str:
    size = (
        ""
        if np.isnan(row.value)
        else f" Alone, they would give {shown_difference('fusion', row.value)} points."
    )
    return (
        "Equal shifts of threshold would give most of this interaction, since a shift changes the answers less near "
        f"the floor or the ceiling.{size}"
    )


def _together(factors: Sequence[Factor]) -> str:
    names = quoted([factor.name for factor in factors])
    return f"{names} together" if len(factors) > 1 else names


def _is_reliable(row: Effect) -> bool:
    return bool(row.p_holm < LEVEL)


def _direction(row: Effect) -> str:
    return "higher" if row.estimate > 0 else "lower"


def _test(row: Effect, kind: str) -> str:
    """Such as: difference 13.8 points, 95% CI 7.5 to 20.1; t(39) = 4.42, p < 0.001."""
    value, low, high = (shown_difference(row.parameter, each) for each in (row.estimate, row.low, row.high))
    sizes = {"noise": f"ratio {value}", "threshold": f"{kind} {value}"}
    size = sizes.get(row.parameter, f"{kind} {value} points")
    p = p_phrase(row.p_value) if row.p_holm == row.p_value else f"Holm's {p_phrase(row.p_holm)}"
    return f"{size}, 95% CI {low} to {high}; t({count(row.df)}) = {number(row.estimate / row.se)}, {p}"


def _f_test(test: Overall) -> str:
    return f"F({count(test.df1)}, {count(test.df2)}) = {number(test.f)}, {p_phrase(test.p_value)}"


def _trend(row: Effect, factor: Factor) -> str:
    shapes = {LINEAR: ("downward", "upward"), QUADRATIC: ("an arch", "a trough")}
    trend = factor.trend
    apart = [level for at, level in enumerate(factor.levels) if at not in trend]
    start = f"Without '{apart[0]}', its" if apart else "Its"
    return (
        f"{start} {row.level} trend was {shapes[row.level][bool(row.estimate > 0)]} ({_test(row, 'size')})."
    )


def _some(clauses: Sequence[str]) -> str:
    if len(clauses) <= _MOST_LISTED:
        return joined(clauses)
    return f"{', '.join(clauses[: _MOST_LISTED - 1])}, and {len(clauses) - _MOST_LISTED + 1} more"

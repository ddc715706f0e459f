"""A comparison's terms as paragraphs. Every number is read from the tables that the manuscript prints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from mcgurk.data.contrasts import LINEAR, QUADRATIC
from mcgurk.data.labels import quantities
from mcgurk.inference.comparison import Comparison
from mcgurk.inference.explanations import EQUAL_SHIFTS, MISHEARING, SPREAD
from mcgurk.inference.publication import PublicationTables
from mcgurk.model.constants import PARAMETERS
from mcgurk.report.effect_rows import ends_of
from mcgurk.report.manuscript.prose import Prose, f_test, p_is
from mcgurk.support.results import records
from mcgurk.support.wording import LEVEL, capitalised, count, fine_percent, joined, number

# With more contrasts than this, the text leaves them to the table.
_MOST_TOLD = 4
_TRENDS = {LINEAR: ("downward", "upward"), QUADRATIC: ("arch-shaped", "U-shaped")}


@dataclass(frozen=True)
class EffectProse:
    comparison: Comparison
    tables: PublicationTables
    prose: Prose

    def paragraphs(self) -> list[str]:
        return [text for term in self.tables.variables if (text := " ".join(self._term(term)))]

    def of_groups(self) -> list[str]:
        """Just the main measures of the terms that involve a group."""
        terms = [
            term for term, names in self.tables.variables.items() if set(names) & set(self.comparison.by)
        ]
        return [sentence for term in terms for sentence in self._term(term, other_shares=False)]

    @cached_property
    def _contrasts(self) -> list[Any]:
        return records(self.tables.contrasts)

    @cached_property
    def _overall(self) -> dict[tuple[str, str], Any]:
        return {(row.term, row.parameter): row for row in records(self.tables.overall)}

    @cached_property
    def _means(self) -> dict[tuple[str, ...], dict[str, Any]]:
        table = self.tables.means
        levels = table.iloc[:, : len(self.tables.factors)].to_numpy().tolist()
        return dict(zip(map(tuple, levels), table.to_dict("records"), strict=True))

    def _rows(self, term: str, parameter: str) -> list[Any]:
        return [
            row for row in self._contrasts if (row.term, row.within, row.parameter) == (term, "", parameter)
        ]

    def _term(self, term: str, *, other_shares: bool = True) -> Iterator[str]:
        model = self.comparison.fit
        shares = self.tables.reported[term] if other_shares else ("fusion",)
        tested = [
            each
            for each in (*shares, *(PARAMETERS if model and model.converged else ()))
            if (term, each) in self._overall
        ]
        if not tested and len(self.tables.variables[term]) == len(self.tables.factors):
            yield from self._what_remains()
        for parameter in tested:
            if parameter == "threshold":
                held = "" if model and model.shows_noise else ", with noise held equal"
                opening = f"In the model{held}, "
            else:
                opening = self._averaged(term) if parameter == "fusion" else ""
            yield capitalised(opening + self._sentences(term, parameter))
        yield from self._explanation(term)

    def _averaged(self, term: str) -> str:
        own = self.tables.variables[term]
        is_factor = own[0] in self.prose.factors
        others = [name for name in self.prose.factors if name not in own]
        covariates = [name for name in self.comparison.covariates if name not in own]
        clauses = [f"averaged over {self.prose.variables(others)}"] if others and is_factor else []
        if adjusted := covariates if is_factor else [*others, *covariates]:
            clauses.append(f"adjusted for {self.prose.variables(adjusted)}")
        return f"{joined(clauses)}, " if clauses else ""

    def _sentences(self, term: str, parameter: str) -> str:
        rows, test = self._rows(term, parameter), self._overall[term, parameter]
        if len(self.tables.variables[term]) > 1:
            return self._interaction(test, rows)
        if len(rows) > 1:
            return self._many_levels(test, rows)
        return self._pair(rows[0]) if rows[0].level else self._slope(rows[0])

    def _described(self, share: str, at: Mapping[str, str]) -> str:
        """A level's mean and SD, in brackets. Nothing for threshold and noise, nor for a covariate's category."""
        if share in PARAMETERS or not at.keys() <= self.prose.factors.keys():
            return ""
        row = self._means[tuple(at.get(name, "") for name in self.prose.factors)]
        mean = "adjusted M" if f"{share}_observed" in row else "M"
        return f" ({mean} = {fine_percent(row[share])}, SD = {number(100 * row[f'{share}_sd'], 1)})"

    def _pair(self, row: Any) -> str:
        (name,), at = self.tables.variables[row.term], self.tables.places[row.within]
        level, reference = (
            self.prose.level(name, each) + self._described(row.parameter, {**at, name: each})
            for each in (row.level, row.reference)
        )
        verdict = (
            f"was {'higher' if row.estimate > 0 else 'lower'} in {level} than in {reference}"
            if row.p_holm < LEVEL
            else f"did not differ significantly between {level} and {reference}"
        )
        within = f"in {self.prose.place(at)}, " if at else ""
        return f"{within}{self.prose.subject(row.parameter)} {verdict}, {_statistics(row, 'difference')}."

    def _slope(self, row: Any) -> str:
        verdict = "rose with" if row.estimate > 0 else "fell with"
        verdict = verdict if row.p_holm < LEVEL else "was not significantly related to"
        subject, covariate = self.prose.subject(row.parameter), self.prose.variable(row.term)
        return f"{subject} {verdict} {covariate}, {_statistics(row, 'b')}."

    def _many_levels(self, test: Any, rows: Sequence[Any]) -> str:
        verdict = "differed" if test.p_value < LEVEL else "did not differ significantly"
        sentences = [
            f"{self.prose.subject(test.parameter)} {verdict} by {self.prose.variable(test.term)}, {f_test(test)}."
        ]
        clear = [row for row in rows if row.p_holm < LEVEL and test.p_value < LEVEL]
        trends = [row for row in clear if not row.reference]
        levels = {level for row in rows if row.reference for level in (row.level, row.reference)}
        words = [level for level in levels if quantities([level]) is None]
        over = " over the numeric levels" if words else ""
        for row in trends:
            shape = _TRENDS[row.level][bool(row.estimate > 0)]
            sentences.append(
                f"There was a significant {shape} {row.level} trend{over}, {_statistics(row, 'estimate')}."
            )
        pairs = [row for row in clear if row.reference]
        if (words or not trends) and len(pairs) <= _MOST_TOLD and test.parameter == "fusion":
            sentences += [capitalised(self._pair(row)) for row in pairs]
        return " ".join(sentences)

    def _interaction(self, test: Any, rows: Sequence[Any]) -> str:
        names = self.tables.variables[test.term]
        title = " × ".join(capitalised(self.prose.variable(name)) for name in names)
        figures = _statistics(rows[0], "difference of differences") if len(rows) == 1 else f_test(test)
        verdict = "significant" if test.p_value < LEVEL else "not significant"
        sentences = [
            f"the {title} interaction was {verdict} for {self.prose.subject(test.parameter)}, {figures}."
        ]
        if test.p_value < LEVEL:
            simple = [
                row
                for row in self._contrasts
                if (row.term, row.parameter) == (names[-1], test.parameter)
                and tuple(self.tables.places[row.within]) == names[:-1]
            ]
            if len(simple) <= _MOST_TOLD:
                sentences += [capitalised(self._pair(row)) for row in simple if row.reference]
        return " ".join(sentences)

    def _what_remains(self) -> Iterator[str]:
        """With empty cells, the simple effects are all that can be tested."""
        held = len(self.tables.factors) - 1
        rows = [row for row in self._contrasts if row.parameter == "fusion" and row.reference]
        rows = [row for row in rows if row.within and len(self.tables.places[row.within]) == held]
        if len(rows) <= _MOST_TOLD:
            yield from (capitalised(self._pair(row)) for row in rows)

    def _explanation(self, term: str) -> Iterator[str]:
        for row in records(self.comparison.explanations):
            if row.term != term:
                continue
            if row.explanation == EQUAL_SHIFTS:
                yield (
                    "Equal shifts of threshold would produce most of the interaction in the rates, since a shift "
                    "changes responses less near the floor or the ceiling."
                )
                continue
            contrast = self._rows(term, "fusion")[0]
            level, reference = (self.prose.level(term, each) for each in (contrast.level, contrast.reference))
            if row.explanation == MISHEARING:
                yield (
                    "Mishearing would account for most of the difference in the rates: the sound alone drew such a "
                    f"response on {fine_percent(row.value)} of trials in {level} and "
                    f"{fine_percent(row.reference_value)} in {reference}."
                )
            elif row.explanation == SPREAD:
                yield (
                    f"Thresholds were {'more' if row.value > 1 else 'less'} variable in {level} (ratio of standard "
                    f"deviations = {number(row.value)}, {p_is(row.p_value)}), which by itself moves the mean rate."
                )
            else:
                yield "The model therefore did not identify the source of the difference in the rates."


def _statistics(row: Any, name: str) -> str:
    """Such as: difference = 13.8 percentage points, 95% CI [7.5, 20.1], t(39) = 4.42, p < .001, d = 0.61."""
    estimate, low, high = ends_of(row)
    if row.parameter not in PARAMETERS:
        estimate += " percentage points"
    elif row.parameter == "noise" and row.level:
        name = "ratio of ratios" if name == "difference of differences" else "ratio"
    elif row.parameter == "noise":
        estimate += " log units"
    p = p_is(row.p_value) if row.p_holm == row.p_value else f"Holm-adjusted {p_is(row.p_holm)}"
    size = "" if pd.isna(row.effect_size) else f", {'d' if row.level else 'β'} = {number(row.effect_size)}"
    return f"{name} = {estimate}, 95% CI [{low}, {high}], t({count(row.df)}) = {number(row.t)}, {p}{size}"

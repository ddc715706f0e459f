"""The tables of means and tests, written out. The page and the manuscript both take their cells from here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mcgurk.data.contrasts import LINEAR, QUADRATIC
from mcgurk.data.naming import Labels
from mcgurk.inference.publication import PublicationTables
from mcgurk.inference.units import shown_difference, shown_slope
from mcgurk.support.results import records
from mcgurk.support.wording import count, fine_percent, number

ALL_LEVELS = "All"


@dataclass(frozen=True)
class EffectRows:
    """`measure` names a parameter, and `p_value` writes one."""

    tables: PublicationTables
    labels: Labels
    measure: Callable[[str], str]
    p_value: Callable[[float], str]

    def term(self, name: str) -> str:
        return " × ".join(map(self.labels.variable, self.tables.variables[name]))

    def place(self, within: str) -> str:
        return ", ".join(self.labels.level(*each) for each in self.tables.places[within].items())

    def levels_of(self, term: str, joined: str) -> list[str]:
        """An interaction's level names one of each factor, joined by colons, which a level may have too."""
        *others, _ = self.tables.variables[term]
        levels = {factor.name: factor.levels for factor in self.tables.factors}
        found = []
        for name in others:
            starts = (
                each for each in (*levels[name], LINEAR, QUADRATIC, "") if joined.startswith(f"{each}:")
            )
            found.append(max(starts, key=len))
            joined = joined[len(found[-1]) + 1 :]
        return [*found, joined]

    def contrast(self, row: Any) -> str:
        """Such as: (patient vs control) × (post vs pre)."""
        if not row.level:
            return "per unit"
        variables = self.tables.variables[row.term]
        sides = zip(
            variables,
            self.levels_of(row.term, row.level),
            self.levels_of(row.term, row.reference),
            strict=True,
        )
        parts = [
            f"{self.labels.level(name, level)} vs {self.labels.level(name, reference)}"
            if reference
            else f"{level} trend"
            for name, level, reference in sides
        ]
        return parts[0] if len(parts) == 1 else " × ".join(f"({part})" for part in parts)

    def contrasts(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Of some of the contrasts. A column that would say nothing is left out."""
        cells = []
        for row in records(rows):
            estimate, low, high = ends_of(row)
            cells.append(
                {
                    "term": self.term(row.term),
                    "within": self.place(row.within),
                    "contrast": self.contrast(row),
                    "measure": self.measure(row.parameter),
                    "estimate": estimate,
                    "interval": f"[{low}, {high}]",
                    "t": number(row.t),
                    "df": count(row.df),
                    "p_value": self.p_value(row.p_value),
                    "p_holm": self.p_value(row.p_holm),
                    "effect_size": number(row.effect_size),
                }
            )
        idle = {"within": rows["within"].eq("").all(), "p_holm": rows["p_holm"].equals(rows["p_value"])}
        return pd.DataFrame(cells).drop(columns=[name for name in idle if idle[name]], errors="ignore")

    def main_contrasts(self, parameters: Collection[str]) -> pd.DataFrame:
        table = self.tables.contrasts
        return table[table["within"].eq("") & table["parameter"].isin(parameters)]

    def simple_contrasts(self, parameters: Collection[str]) -> pd.DataFrame:
        table = self.tables.contrasts
        return table[table["within"].ne("") & table["parameter"].isin(parameters)]

    def needed_overall(self, parameters: Collection[str]) -> pd.DataFrame:
        """The F tests that are more than the square of a t: of several contrasts, or of a covariate's categories."""
        overall, contrasts = self.tables.overall, self.main_contrasts(["fusion"])
        factors = {factor.name for factor in self.tables.factors}
        of_factors = contrasts["term"].map(lambda term: self.tables.variables[term][0]).isin(factors)
        terms = contrasts["term"][contrasts["term"].duplicated() | (contrasts["level"].ne("") & ~of_factors)]
        return overall[overall["term"].isin(terms) & overall["parameter"].isin(parameters)]

    def overall(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "term": self.term(row.term),
                "measure": self.measure(row.parameter),
                "f": number(row.f),
                "df1": count(row.df1),
                "df2": count(row.df2),
                "p_value": self.p_value(row.p_value),
                "partial_eta_squared": number(row.partial_eta_squared),
            }
            for row in records(rows)
        )

    def means(self, other_shares: Collection[str]) -> pd.DataFrame:
        """Its first columns are the factors', by position, since their names could be anything."""
        table = self.tables.means
        cells: dict[Any, Any] = {
            position: [
                self.labels.level(factor.name, level) if level else ALL_LEVELS
                for level in table.iloc[:, position]
            ]
            for position, factor in enumerate(self.tables.factors)
        }
        ends = zip(table["fusion_low"], table["fusion_high"], strict=True)
        cells |= {
            "people": table["people"].map(count),
            "fusion": table["fusion"].map(fine_percent),
            "interval": [f"[{number(100 * low, 1)}, {number(100 * high, 1)}]" for low, high in ends],
            **(
                {"observed": table["fusion_observed"].map(fine_percent)} if "fusion_observed" in table else {}
            ),
            "sd": [number(100 * sd, 1) for sd in table["fusion_sd"]],
        }
        for share in other_shares:
            pairs = zip(table[share], table[f"{share}_sd"], strict=True)
            cells[share] = [f"{fine_percent(mean)} ({number(100 * sd, 1)})" for mean, sd in pairs]
        return pd.DataFrame(cells)


def ends_of(row: Any) -> tuple[str, ...]:
    """A contrast's estimate, low and high."""
    write = shown_difference if row.level else shown_slope
    return tuple(write(row.parameter, value) for value in (row.estimate, row.low, row.high))


def other_shares(tables: PublicationTables) -> list[str]:
    """Those beside fusion that somebody gave."""
    means = tables.means
    return [share for share in ("auditory", "visual", "other") if share in means and means[share].any()]

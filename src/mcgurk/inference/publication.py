"""A comparison as a paper gives it: means with SDs at every margin, and tests with effect sizes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from mcgurk.data.contrasts import Term, describe_place, margin
from mcgurk.data.design import Factor, StudyDesign
from mcgurk.data.labels import labelled
from mcgurk.inference.comparison import Comparison
from mcgurk.inference.evidence import SHARES, Evidence
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.results import Analysis, Block

# Answers that vary less than this between people are all the same, and give no effect size.
_NO_SPREAD = 1e-9


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PublicationTables(Analysis):
    """The tables behind the report's findings and the manuscript. Intervals are 95%.

    Attributes
    ----------
    means : DataFrame
        A row for each cell of the design, and then for each margin, where a factor that is averaged over has an empty
        level: people, and each share with _low, _high and _sd (between people). An adjusted share also has _observed.
    contrasts : DataFrame
        The comparison's effects, and then its simple effects, which have a `within`. Beside their columns are t, and
        effect_size: the estimate over the SD between people (the root of the mean of the squared SDs of the
        means compared), and for a numeric covariate that of one SD of it.
    overall : DataFrame
        The comparison's overall tests, with partial_eta_squared, which is F df₁ / (F df₁ + df₂).
    factors : tuple
        Each has a name, levels, the position of its reference, and whether it is within people.
    variables : mapping
        The variables of each term.
    places : mapping
        For each `within`, the level of each factor that it holds.
    reported : mapping
        For each term, the shares that the findings speak of.
    """

    title = "Means and tests"

    means: pd.DataFrame
    contrasts: pd.DataFrame
    overall: pd.DataFrame
    factors: tuple[Factor, ...]
    variables: Mapping[str, tuple[str, ...]]
    places: Mapping[str, Mapping[str, str]]
    reported: Mapping[str, tuple[str, ...]]

    def body(self) -> list[Block]:
        return [self.means, self.contrasts, self.overall]


def publication_tables(evidence: Evidence, comparison: Comparison) -> PublicationTables:
    design, overall = evidence.design, comparison.overall
    terms, simple_terms = evidence.terms, evidence.simple_terms
    explained = overall["f"] * overall["df1"]
    return PublicationTables(
        estimator=comparison.estimator,
        simulated=comparison.simulated,
        means=_means(evidence),
        contrasts=_contrasts(evidence, comparison, [*terms, *simple_terms]),
        overall=overall.assign(partial_eta_squared=explained / (explained + overall["df2"])),
        factors=design.factors,
        variables={
            term.name: tuple(design.factors[each].name for each in term.factors) or (term.name,)
            for term in terms
        },
        places={
            describe_place(design, term.at): _levels_at(design, term.at) for term in [*terms, *simple_terms]
        },
        reported={term.name: evidence.reported_shares(term) for term in terms},
    )


def _levels_at(design: StudyDesign, at: Mapping[int, int]) -> dict[str, str]:
    return {design.factors[each].name: design.factors[each].levels[level] for each, level in at.items()}


def _means(evidence: Evidence) -> pd.DataFrame:
    design = evidence.design
    positions = range(len(design.factors))
    held = [each for size in reversed(positions) for each in combinations(positions, size + 1)] or [()]
    places = [
        dict(zip(factors, levels, strict=True))
        for factors in held
        for levels in dict.fromkeys(map(tuple, design.cells[:, list(factors)].tolist()))
    ]
    weights = np.array([margin(design, place) for place in places])
    columns = evidence.means(weights)
    for share, observed in evidence.observed.items():
        people = [_of_each_person(design, observed, cells > 0) for cells in weights]
        columns[f"{share}_sd"] = np.array([each.std(ddof=1) for each in people])
    names = [factor.name for factor in design.factors]
    levels = [[_levels_at(design, place).get(name, "") for name in names] for place in places]
    table = pd.DataFrame({"people": list(map(len, people)), **columns})
    return labelled(pd.DataFrame(levels, columns=names), table)


def _of_each_person(design: StudyDesign, values: Array, cells: Mask) -> Array:
    """Their mean over these cells, for those who are in any."""
    rows = cells[design.cell]
    counts = np.bincount(design.person[rows])
    return np.bincount(design.person[rows], values[rows])[counts > 0] / counts[counts > 0]


def _contrasts(evidence: Evidence, comparison: Comparison, terms: list[Term]) -> pd.DataFrame:
    design = evidence.design
    simple = comparison.simple_effects
    effects = comparison.effects.assign(within="")[simple.columns]
    table = pd.concat([effects, simple], ignore_index=True) if len(simple) else effects
    weights = {
        (term.name, describe_place(design, term.at), contrast.level, contrast.reference): (
            term,
            contrast.weights,
        )
        for term in terms
        for contrast in term.contrasts
    }
    steps = {each.name: each.usual_change for each in design.covariates}

    @cache
    def variance(share: str, cells: tuple[int, ...]) -> float:
        chosen = np.isin(np.arange(len(design.cells)), cells)
        return float(_of_each_person(design, evidence.observed[share], chosen).var(ddof=1))

    def unit(name: str, within: str, level: str, reference: str, parameter: str) -> float:
        if parameter in SHARES:
            compared = _means_compared(design, *weights[name, within, level, reference])
            sd = np.sqrt(np.mean([variance(parameter, cells) for cells in compared]))
        else:
            sd = evidence.total_sd(parameter) if name in steps else evidence.require_model().spread(parameter)
        return sd / steps.get(name, 1.0) if sd > _NO_SPREAD else np.nan

    keys = table[["term", "within", "level", "reference", "parameter"]].to_numpy().tolist()
    units = np.array([unit(*key) for key in keys], dtype=float)
    return table.assign(t=table["estimate"] / table["se"], effect_size=table["estimate"] / units)


def _means_compared(design: StudyDesign, term: Term, weights: Array) -> list[tuple[int, ...]]:
    """The cells behind each mean that a contrast takes. A covariate's slope takes every cell by itself."""
    if not term.factors:
        return [(cell,) for cell in range(len(design.cells))]
    by_levels = defaultdict(list)
    for cell in np.flatnonzero(np.abs(weights[: len(design.cells)]) > _NO_SPREAD).tolist():
        by_levels[tuple(design.cells[cell, list(term.factors)].tolist())].append(cell)
    return list(map(tuple, by_levels.values()))

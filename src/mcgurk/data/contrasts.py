"""The terms of a design, and the contrasts that test each, as weights on the design matrix's coefficients."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np

from mcgurk.data.design import Factor, StudyDesign, describe_levels
from mcgurk.data.variables import FEWEST_IN_GROUP
from mcgurk.support.arrays import Array

LINEAR, QUADRATIC = "linear", "quadratic"
# An interaction with more contrasts than this sets levels against the reference only.
_MOST_CONTRASTS = 36


class Contrast(NamedTuple):
    """`level` less `reference`; in an interaction, a difference of such differences. A trend has no reference."""

    level: str
    reference: str
    weights: Array
    is_trend: bool = False


class Term(NamedTuple):
    """`factors` are positions in the design, none for a covariate. `at` holds other factors at one level each.

    `joint` has orthonormal rows that are all zero when the term has no effect; it is None if that takes an empty cell.
    """

    name: str
    factors: tuple[int, ...]
    contrasts: list[Contrast]
    joint: Array | None
    at: Mapping[int, int] = {}


def terms_of(design: StudyDesign, *, all_pairs: bool = False) -> list[Term]:
    """Main effects, interactions, then covariates. Numeric levels meet only the reference, unless `all_pairs`."""
    return [
        *(_term(design, factors, {}, all_pairs) for factors in _subsets(design)),
        *_covariate_terms(design),
    ]


def simple_terms_of(design: StudyDesign) -> list[Term]:
    """For each interaction, each of its factors at each combination of the others' levels."""
    terms = []
    for factors in _subsets(design):
        for focus in factors if len(factors) > 1 else ():
            others = [position for position in factors if position != focus]
            for levels in product(*(range(len(design.factors[position].levels)) for position in others)):
                terms.append(_term(design, (focus,), dict(zip(others, levels, strict=True)), False))
    return [term for term in terms if term.contrasts]


def describe_place(design: StudyDesign, at: Mapping[int, int]) -> str:
    return describe_levels([design.factors[position] for position in at], at.values())


def margin(design: StudyDesign, at: Mapping[int, int]) -> Array:
    """Weights on the cells: the plain mean of those with these levels."""
    chosen = (design.cells[:, list(at)] == list(at.values())).all(axis=1)
    return chosen / chosen.sum()


def _subsets(design: StudyDesign) -> Iterator[tuple[int, ...]]:
    positions = range(len(design.factors))
    for size in positions:
        yield from combinations(positions, size + 1)


def _term(design: StudyDesign, factors: tuple[int, ...], at: Mapping[int, int], all_pairs: bool) -> Term:
    chosen = [design.factors[position] for position in factors]
    choices = [_contrasts(factor, all_pairs or factor.quantities is None) for factor in chosen]
    if len(factors) > 1 and prod(map(len, choices)) > _MOST_CONTRASTS:
        choices = [_contrasts(factor, False) for factor in chosen]
    contrasts = []
    for parts in product(*choices):
        weights = _on_coefficients(design, factors, [part.weights[None] for part in parts], at)
        if weights is not None:
            level = ":".join(part.level for part in parts)
            contrasts.append(
                Contrast(
                    level,
                    ":".join(part.reference for part in parts),
                    weights[0],
                    any(part.is_trend for part in parts),
                )
            )
    joint = _on_coefficients(design, factors, [deviations(len(factor.levels)) for factor in chosen], at)
    return Term(":".join(factor.name for factor in chosen), factors, contrasts, joint, at)


def _contrasts(factor: Factor, all_pairs: bool) -> list[Contrast]:
    """As weights on the factor's own levels."""
    unit = np.eye(len(factor.levels))
    contrasts = [
        Contrast(factor.levels[second], factor.levels[first], unit[second] - unit[first])
        for first, second in combinations(factor.reference_first, 2)
        if all_pairs or first == factor.reference
    ]
    if not (trend := factor.trend):
        return contrasts
    values, means = np.array(list(trend.values())), unit[list(trend)]
    # On levels that run from −1 to 1, twice the slope is the fitted rise from the first to the last, and the
    # coefficient of the square is how far the fitted ends lie above the middle.
    scaled = 2 * (values - values.min()) / np.ptp(values) - 1
    rise = 2 * np.polyfit(scaled, means, 1)[0]
    bend = np.polyfit(scaled, means, 2)[0]
    return [*contrasts, Contrast(LINEAR, "", rise, True), Contrast(QUADRATIC, "", bend, True)]


@cache
def deviations(levels: int) -> Array:
    """Orthonormal contrasts among this many levels."""
    return np.linalg.qr(np.ones((levels, 1)), mode="complete")[0][:, 1:].T


def _on_coefficients(
    design: StudyDesign, factors: Sequence[int], contrasts: Sequence[Array], at: Mapping[int, int]
) -> Array | None:
    """The products of these factors' contrasts, averaged over the factors that are not held `at` a level."""
    own = dict(zip(factors, contrasts, strict=True))
    weights = np.ones((1, len(design.cells)))
    totals = []
    for position, factor in enumerate(design.factors):
        count = len(factor.levels)
        other = np.eye(count)[[at[position]]] if position in at else np.full((1, count), 1 / count)
        rows = own.get(position, other)
        weights = (weights[:, None] * rows[:, design.cells[:, position]]).reshape(-1, len(design.cells))
        totals.append(np.abs(rows).sum(axis=1))
    # Weight that is missing has fallen on a cell with nobody in it.
    if (np.abs(weights).sum(axis=1) < reduce(np.multiply.outer, totals).ravel() - 1e-9).any():
        return None
    return design.on_cells(weights)


def _covariate_terms(design: StudyDesign) -> Iterator[Term]:
    """Each slope per unit of its covariate, averaged over the conditions. A tiny category is not tested."""
    conditions = design.condition.max() + 1
    per_unit = np.repeat(np.diag(1 / design.covariate_columns.std(axis=0)), conditions, axis=1) / conditions
    slopes = iter(np.hstack([np.zeros((len(per_unit), len(design.cells))), per_unit]))
    for covariate in design.covariates:
        sizes = covariate.columns.sum(axis=0)
        own = [Contrast(level, covariate.reference, next(slopes)) for level in covariate.levels or [""]]
        if covariate.levels:
            own = [contrast for contrast, size in zip(own, sizes, strict=True) if size >= FEWEST_IN_GROUP]
        joint = np.linalg.qr(np.array([each.weights for each in own]).T)[0].T if own else None
        yield Term(covariate.name, (), own, joint)

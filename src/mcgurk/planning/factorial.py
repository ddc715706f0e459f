"""The groups, conditions and covariate of a proposed study, and the term that its effect is on.

A factor's first level is its baseline. Each level lies at a place x, from 0 for the first to 1 for the last, and an
effect on a term moves a cell of the design by

    effect × Π x    over the term's factors.

So an effect on group:visit is in the last group at the last visit alone, and is the difference of differences.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import TypeAlias

import numpy as np
import pandas as pd

from mcgurk.data.contrasts import deviations
from mcgurk.data.design import MAX_DESIGN_CELLS, MAX_GROUPS
from mcgurk.data.labels import quantities
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError, listing, require_choice
from mcgurk.support.remedies import option

GROUP, COVARIATE = PREDICTORS = ("group", "covariate")
_USUAL_GROUPS = ("A", "B")
# The columns of simulated tables, after which no factor can be named.
_TAKEN_NAMES = {
    *("participant", "stimulus", "fused", "trials", "rate", "simulated", COVARIATE),
    *("trial", "auditory", "visual", "response"),
}

Factors: TypeAlias = Mapping[str, Iterable[str | float]] | None
Levels: TypeAlias = dict[str, tuple[str, ...]]
TermNames: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Factorial:
    """A cell is a group in a condition, and cells run through the conditions of each group in turn.

    As in `compare`, a group is a combination of the levels of `between`, and a condition one of `within`.
    """

    between: Levels
    within: Levels
    term: TermNames

    @property
    def levels(self) -> Levels:
        return self.between | self.within

    @property
    def groups(self) -> int:
        return prod(map(len, self.between.values()))

    @property
    def conditions(self) -> int:
        return prod(map(len, self.within.values()))

    @property
    def has_covariate(self) -> bool:
        return self.term == (COVARIATE,)

    @property
    def term_name(self) -> str:
        return ":".join(self.term)

    @property
    def is_repeated(self) -> bool:
        """Whether the term compares people with themselves."""
        return any(name in self.within for name in self.term)

    @cached_property
    def cell_labels(self) -> list[tuple[str, ...]]:
        return list(product(*self.levels.values()))

    def labels(self, cells: Sequence[int] | np.ndarray) -> pd.DataFrame:
        """The levels of these cells, with a column for each factor."""
        every_cell = np.array(self.cell_labels, dtype=object)
        return pd.DataFrame(dict(zip(self.levels, every_cell[cells].T, strict=True)), index=range(len(cells)))

    def term_named(self, text: str, keyword: str) -> TermNames:
        """Its factors in the design's order, so that 'Visit:group' is group:visit."""
        known = {name.casefold(): name for name in self.levels}
        wanted = _parts(text)
        if not wanted <= known.keys():
            raise OptionError(
                f"'{text}' is not a term of this design, whose factors are {listing(self.levels) or 'none'}. A term "
                f"is a factor, or several joined by ':'. Name factors with {option('groups')} and "
                f"{option('conditions')}.",
                keyword,
            )
        return tuple(name for folded, name in known.items() if folded in wanted)

    def pattern(self, term: TermNames) -> Array:
        """How far an effect of 1 on a term moves each cell.

        `compare` averages a term over the other factors. So an interaction that includes the tested term is centred
        over its further factors, and leaves that average alone.
        """
        includes_tested = set(self.term) < set(term)
        rows = []
        for name, levels in self.levels.items():
            places = _places(levels) if name in term else np.ones(len(levels))
            is_further = includes_tested and name in term and name not in self.term
            rows.append(places - places.mean() if is_further else places)
        return _product(rows).ravel()

    @cached_property
    def from_baseline(self) -> Array:
        """Contrasts × cells: each of the term's levels less the first, averaged over the other factors."""
        against_first = {
            name: (unit := np.eye(len(levels)))[1:] - unit[0] for name, levels in self.levels.items()
        }
        return self._crossed(against_first)

    @property
    def effect_weights(self) -> Array:
        """The contrast of the cells that the effect is stated for: the last level less the first."""
        return self.from_baseline[-1]

    @cached_property
    def joint(self) -> Array:
        """Orthogonal contrasts of the cells that are all zero when the term has no effect."""
        return self._crossed({name: deviations(len(levels)) for name, levels in self.levels.items()})

    def _crossed(self, contrasts: Mapping[str, Array]) -> Array:
        rows = [
            contrasts[name] if name in self.term else np.full((1, len(levels)), 1 / len(levels))
            for name, levels in self.levels.items()
        ]
        return _product(rows)

    def describe_place(self, term: TermNames) -> str:
        """Where an effect on this term lies, such as: in group B at visit post."""
        if term == (COVARIATE,):
            return "for each SD of the covariate"
        place = "in " + " at ".join(f"{name} {self.levels[name][-1]}" for name in term)
        if any(len(self.levels[name]) > 2 for name in term):
            return f"{place}, in steps from the first level"
        return f"{place} alone" if len(term) > 1 else place


NO_FACTORS = Factorial({}, {}, ())


def factorial(
    groups: Factors,
    conditions: Factors,
    term: str | None,
    predictor: str,
    *,
    other_terms: Iterable[str] = (),
    needs_groups: bool = False,
) -> Factorial:
    """From the arguments of `simulate` and `power`. The default term is the interaction of all the factors.

    There are groups A and B if none are named but some are needed: by a term, or for want of anything else to test.
    """
    require_choice("predictor", predictor, PREDICTORS)
    between = _checked(groups, "groups", MAX_GROUPS)
    within = _checked(conditions, "conditions", MAX_DESIGN_CELLS)
    is_mentioned = any(GROUP in _parts(text) for text in [term, *other_terms])
    is_needed = is_mentioned or (predictor == GROUP and (needs_groups or not within))
    if is_needed and not between and GROUP not in map(str.casefold, within):
        between = {GROUP: _USUAL_GROUPS}

    names = [*between, *within]
    if len(set(map(str.casefold, names))) < len(names):
        raise OptionError(
            f"Each factor needs a name of its own, and they are {listing(names)}.", "conditions"
        )
    whole = Factorial(between, within, tuple(names))
    if (cells := whole.groups * whole.conditions) > MAX_DESIGN_CELLS:
        raise OptionError(
            f"{listing(names)} make {cells:,} combinations; the limit is {MAX_DESIGN_CELLS}.", "conditions"
        )
    if predictor == COVARIATE:
        if term is not None and _parts(term) != {COVARIATE}:
            raise OptionError(
                f"With {option('predictor', COVARIATE)} the effect is on the covariate, so leave out "
                f"{option('term')}.",
                "term",
            )
        return Factorial(between, within, (COVARIATE,))
    return whole if term is None else Factorial(between, within, whole.term_named(term, "term"))


def _product(rows: Iterable[Array]) -> Array:
    """Weights on the cells, from weights on each factor's levels."""
    weights: Array = np.ones((1, 1))
    for each in rows:
        weights = np.asarray(np.kron(weights, each), dtype=float)
    return weights


def _parts(term: object) -> set[str]:
    return {part.strip().casefold() for part in str(term).split(":")}


def _places(levels: Sequence[str]) -> Array:
    """From 0 to 1: in proportion to numeric levels, and otherwise in equal steps."""
    values = quantities(levels)
    if values is None:
        return np.linspace(0, 1, len(levels))
    return np.asarray((values - values[0]) / (values[-1] - values[0]))


def _checked(factors: Factors, keyword: str, most_levels: int) -> Levels:
    if factors is None:
        return {}
    if not isinstance(factors, Mapping) or not all(
        isinstance(levels, Iterable) and not isinstance(levels, str) for levels in factors.values()
    ):
        raise OptionError(
            f"{option(keyword)} maps each factor to a list of its levels, as in {{'visit': ['pre', 'post']}}.",
            keyword,
        )
    checked = {
        str(name).strip(): tuple(str(level).strip() for level in levels) for name, levels in factors.items()
    }
    for name, levels in checked.items():
        if not name or ":" in name or name.casefold() in _TAKEN_NAMES:
            raise OptionError(
                f"A factor cannot be called '{name}': it needs a name that has no ':' and is not a column of the "
                "simulated data already.",
                keyword,
            )
        distinct = {level.casefold() for level in levels if level}
        if len(distinct) < len(levels) or not 2 <= len(levels) <= most_levels:
            raise OptionError(
                f"'{name}' needs 2 to {most_levels} different levels, and has {listing(levels) or 'none'}.",
                keyword,
            )
    return checked

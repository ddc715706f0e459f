"""Why the answers changed, where neither threshold nor noise did so reliably."""

from collections.abc import Mapping, Sequence
from math import exp, nan
from typing import NamedTuple

from mcgurk.data.contrasts import Term, margin
from mcgurk.inference.evidence import Evidence, Overall
from mcgurk.model.constants import PARAMETERS
from mcgurk.support.wording import LEVEL

MISHEARING = "mishearing"
SPREAD = "spread"
EQUAL_SHIFTS = "equal shifts"
UNKNOWN = "unknown"
# Something explains a difference when by itself it would give at least this share of it.
_MOSTLY = 0.5


class Explanation(NamedTuple):
    """`value` is, by the kind of explanation:

    mishearing     the level's rate of fusion answers to the sound alone, beside the reference's
    spread         the ratio of the level's SD of thresholds to the reference's, with its p-value
    equal shifts   the difference of differences in fusion that they would give, if every factor has two levels
    """

    explanation: str
    value: float = nan
    reference_value: float = nan
    p_value: float = nan


def explanations(evidence: Evidence, overall: Sequence[Overall]) -> dict[str, Explanation]:
    """By the name of the term."""
    p_values = {(row.term, row.parameter): row.p_value for row in overall}
    return {
        term.name: found
        for term in evidence.terms
        if _is_unexplained(evidence, term, p_values) and (found := _explanation(evidence, term))
    }


def _is_unexplained(evidence: Evidence, term: Term, p_values: Mapping[tuple[str, str], float]) -> bool:
    of_model = [p_values[term.name, name] for name in PARAMETERS if (term.name, name) in p_values]
    if not (term.factors and of_model and evidence.require_model().converged):
        return False
    return p_values[term.name, "fusion"] < LEVEL <= min(of_model)


def _explanation(evidence: Evidence, term: Term) -> Explanation | None:
    if len(term.factors) > 1:
        return _equal_shifts(evidence, term)
    if len(term.contrasts) > 1:
        return None
    return _mishearing(evidence, term) or _spread(evidence, term) or Explanation(UNKNOWN)


def _mishearing(evidence: Evidence, term: Term) -> Explanation | None:
    design, misheard = evidence.design, evidence.require_model().misheard
    if misheard is None:
        return None
    (position,) = term.factors
    reference = design.factors[position].reference
    of_level, of_reference = (margin(design, {position: level}) for level in (1 - reference, reference))
    by_cell = design.cell_means(misheard)
    rate, reference_rate = of_level @ by_cell, of_reference @ by_cell
    fusion = evidence.coefficients("fusion").values[: len(design.cells)]
    expected = (1 - of_reference @ fusion) * (rate - reference_rate) / (1 - reference_rate + 1e-9)
    if expected / ((of_level - of_reference) @ fusion) < _MOSTLY:
        return None
    return Explanation(MISHEARING, float(rate), float(reference_rate))


def _spread(evidence: Evidence, term: Term) -> Explanation | None:
    """People moved apart or together."""
    model = evidence.require_model()
    if not model.own_spreads:
        return None
    test = evidence.design.sandwich.tests(model.log_spreads(), term.contrasts[0].weights[None])
    if test.p_value.item() >= LEVEL:
        return None
    return Explanation(SPREAD, exp(test.estimate.item()), p_value=test.p_value.item())


def _equal_shifts(evidence: Evidence, term: Term) -> Explanation | None:
    """A shift changes the answers less near the floor or the ceiling, which by itself gives an interaction."""
    assert term.joint is not None
    cells = len(evidence.design.cells)
    observed = term.joint @ evidence.coefficients("fusion").values
    expected = evidence.from_equal_shifts(term)
    if (term.joint[:, :cells] @ expected) @ observed < _MOSTLY * observed @ observed:
        return None
    is_pairwise = len(term.contrasts) == 1
    return Explanation(
        EQUAL_SHIFTS, float(term.contrasts[0].weights[:cells] @ expected) if is_pairwise else nan
    )

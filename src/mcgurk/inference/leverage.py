"""People whose covariate is so extreme that a slope rests on them, and the result without them."""

from collections.abc import Mapping, Sequence

import numpy as np

from mcgurk.data.contrasts import terms_of
from mcgurk.data.design_setup import study_design
from mcgurk.inference.evidence import Evidence
from mcgurk.inference.sentences import slope_clause, subject_of
from mcgurk.support.arrays import Mask
from mcgurk.support.errors import NotEstimableError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.wording import joined, percent

# Leverage is great when a person has this share of the weight in a slope, and this many times the average.
_GREAT_SHARE = 0.4
_TIMES_THE_AVERAGE = 5


def leverage_notes(evidence: Evidence) -> list[Note]:
    design, notes = evidence.design, []
    quantities = {covariate.name for covariate in design.covariates if not covariate.levels}
    for term in evidence.terms:
        if term.factors or term.name not in quantities:
            continue
        weight = np.bincount(design.person, (term.contrasts[0].weights @ design.sandwich.solver) ** 2)
        share = weight / weight.sum()
        extreme = share > max(_GREAT_SHARE, _TIMES_THE_AVERAGE / len(share))
        if extreme.any():
            ids = np.array(design.data.participant_ids, dtype=object)[extreme].tolist()
            without = _slopes_without(evidence, term.name, extreme)
            notes.append(
                great_leverage(term.name, ids, float(share[extreme].sum()), without, design.data.rule)
            )
    return notes


def _slopes_without(evidence: Evidence, covariate: str, people: Mask) -> dict[str, dict[str, float]]:
    design = evidence.design
    by = [factor.name for factor in design.factors if not factor.within]
    try:
        rest = study_design(design.data.select(~people), by, [each.name for each in design.covariates])
    except NotEstimableError:
        return {}
    terms = [term for term in terms_of(rest) if term.name == covariate and not term.factors]
    without = Evidence(rest, evidence.calibration)
    return {
        row.parameter: {"estimate": row.estimate, "low": row.low, "high": row.high, "p_value": row.p_value}
        for row in without.effects(terms, ["fusion", *without.quotable])
    }


@note(CAUTION)
def great_leverage(
    covariate: str,
    participants: Sequence[str],
    share: float,
    without: Mapping[str, Mapping[str, float]],
    rule: str,
) -> str:
    slopes = [
        slope_clause(subject_of(parameter, rule), parameter, covariate, **test)
        for parameter, test in without.items()
    ]
    rest = joined(slopes) if slopes else "it cannot be tested"
    return (
        f"The '{covariate}' of {listing(participants)} is so far from the others' that it has {percent(share)} of "
        f"the weight in the slope. Check that value. Without them, {rest}."
    )

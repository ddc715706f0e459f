"""The two tests that `compare` runs on a term, for simulated studies. Both are the term's overall test."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mcgurk.data.contrasts import terms_of
from mcgurk.inference.comparison import evidence_for
from mcgurk.planning.factorial import COVARIATE
from mcgurk.planning.study import Draw, Study
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.sandwich import Sandwich


class Outcome(NamedTuple):
    """The estimate is of the last level less the first, or of the covariate's slope."""

    estimate: float
    p_value: float
    converged: bool = True


_UNTESTED = Outcome(np.nan, np.nan, converged=False)


def hierarchical_test(study: Study, draw: Draw, parameter: str) -> Outcome:
    """Of "threshold" or "noise"."""
    factors = study.factors
    covariates = [COVARIATE] if factors.has_covariate else None
    with suppress(NotEstimableError, np.linalg.LinAlgError):
        evidence = evidence_for(study.dataset(draw), list(factors.between), covariates, None, None)
        design = evidence.design
        term = next(term for term in terms_of(design) if term.name == factors.term_name)
        if parameter in evidence.parameters and (test := evidence.joint_test(term, parameter)):
            if factors.has_covariate:
                weights = term.contrasts[0].weights
            else:
                # The design has put the levels in an order of its own.
                cells = [factors.cell_labels.index(tuple(labels)) for labels in design.labels.to_numpy()]
                weights = factors.effect_weights[cells]
            estimate = weights @ evidence.coefficients(parameter).values
            return Outcome(float(estimate), test.p_value, evidence.require_model().converged)
    return _UNTESTED


def raw_rate_tests(study: Study, draws: Iterable[Draw]) -> list[Outcome]:
    """The test of `Evidence.plain("fusion")`. As in `compare`, people who dropped out are left out.

    A Dataset and a design would cost many times as much as drawing the study, so this goes from the counts.
    """
    factors = study.factors
    rows = study.stays.repeat(factors.conditions)
    per_trial = 1 / np.array(study.repetitions) / study.stimuli_each
    parts = ((draw.fused @ per_trial, draw.trials.sum(where=rows[:, None]), draw.covariate) for draw in draws)
    means, trials, covariates = map(np.array, zip(*parts, strict=True))
    means = means[:, rows]
    steps = rows.sum() / trials

    group = study.group[study.stays]
    person = np.arange(len(group)).repeat(factors.conditions)
    cells = np.eye(len(factors.cell_labels))[study.cell[rows]]
    if factors.has_covariate:
        # Beside the cells' means there is a slope in each condition, and the test is of their average.
        slopes = np.kron(covariates[:, study.stays, None], np.eye(factors.conditions))
        matrices = np.dstack([np.broadcast_to(cells, (len(means), *cells.shape)), slopes])
        contrast = np.repeat([0, 1 / factors.conditions], [cells.shape[1], factors.conditions])
        return _outcomes(*Sandwich(matrices, person, group).test_each(means, steps, contrast))

    sandwich = Sandwich(cells, person, group)
    if len(factors.joint) == 1:
        return _outcomes(*sandwich.test_each(means, steps, factors.effect_weights))
    return [
        Outcome(
            float(factors.effect_weights @ found.values),
            sandwich.joint_test(found, factors.joint, repeated=factors.is_repeated).p_value,
        )
        for found in map(sandwich.regress, means, steps)
    ]


def _outcomes(estimates: Array, p_values: Array) -> list[Outcome]:
    return list(map(Outcome, estimates.tolist(), p_values.tolist()))

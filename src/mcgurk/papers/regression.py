"""Predictors of threshold and noise, estimated inside the hierarchical model, beside the stepwise route."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Names
from mcgurk.data.matrices import contrast_label
from mcgurk.inference.comparison import Comparison, comparison_of, evidence_for
from mcgurk.inference.evidence import Effect, Evidence
from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import PARAMETERS
from mcgurk.model.fitting import fit, require_dataset
from mcgurk.papers.stepwise import Stepwise, stepwise
from mcgurk.support.errors import McGurkError, NotEstimableError
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block, Result, table_of
from mcgurk.support.statistics import holm


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CovariateEffects(Analysis):
    """The covariates' effects on threshold and noise, out of a comparison.

    Attributes
    ----------
    effects : DataFrame
        parameter, variable, term, estimate (per unit of the variable, the others held; for noise, of its natural
        logarithm), low, high (95%), p_value, se, df, effect_size (SDs between people, per SD of a number or between
        two categories), p_holm (adjusted for all these tests).
    participants : int
    comparison : Comparison
        The whole of it, with the tests of the answers themselves.
    """

    title = "Covariates inside the model"

    participants: int
    effects: pd.DataFrame
    comparison: Comparison

    def body(self) -> list[Block]:
        return [
            *self.comparison.findings,
            f"{self.participants:,} participants. Effects are per unit of each variable; for noise, on its logarithm.",
            self.effects.drop(columns=["variable", "se", "df"]),
        ]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Regression(Result):
    """A route that the data cannot support is None, and `notes` gives the reason.

    Attributes
    ----------
    hierarchical : CovariateEffects or None
    stepwise : Stepwise or None
    effects : DataFrame
        Those of the hierarchical route.
    notes : tuple of Note
    """

    hierarchical: CovariateEffects | None
    stepwise: Stepwise | None
    notes: tuple[Note, ...]

    @property
    def effects(self) -> pd.DataFrame:
        if self.hierarchical is None:
            raise NotEstimableError(" ".join(self.notes))
        return self.hierarchical.effects

    def blocks(self) -> list[Block]:
        routes = [route for route in (self.hierarchical, self.stepwise) if route is not None]
        return [*(block for route in routes for block in route.blocks()), *self.notes]


def regress(
    data: Dataset, covariates: Names = None, *, calibration: Calibration | None = None, seed: int = 0
) -> Regression:
    """Finds what goes with threshold, noise and disparity: by `compare`, and by the 2024 paper's stepwise search.

    Parameters
    ----------
    data : Dataset
    covariates : str or sequence of str, optional
        Participant or stimulus variables; by default all the named ones. Those of stimuli go to the stepwise
        route only.
    calibration : Fit or mapping, optional
        Fixes the disparities.
    seed : int, default 0
        Of the least-squares fit behind the stepwise route.

    Returns
    -------
    Regression

    Examples
    --------
    >>> mcgurk.regress(mcgurk.example_data(), ["age", "english"]).effects
    """
    require_dataset(data)
    names = None if covariates is None else _names(data, covariates)
    inside = outside = None
    notes = []
    try:
        inside = covariate_effects(data, names, calibration=calibration)
    except McGurkError as error:
        notes.append(no_covariates_in_model(str(error)))
    try:
        outside = stepwise(fit(data, "least-squares", seed=seed, calibration=calibration), covariates=names)
    except NotEstimableError as error:
        if inside is None:
            raise
        notes.append(no_stepwise_search(str(error)))
    return Regression(hierarchical=inside, stepwise=outside, notes=tuple(notes))


def _names(data: Dataset, covariates: str | Iterable[str]) -> list[str]:
    return [
        data.variable_name(name) for name in ([covariates] if isinstance(covariates, str) else covariates)
    ]


def covariate_effects(
    data: Dataset,
    covariates: Names = None,
    *,
    calibration: Calibration | None = None,
    held: Collection[str] = (),
) -> CovariateEffects:
    """All the participant variables among `covariates` enter at once, with no selection.

    Those that are only `held` constant are not among the tests that Holm's correction counts.
    """
    names = list(data.participant_variables) if covariates is None else _names(data, covariates)
    of_people = data.with_variables(names).participant_variables
    names = [name for name in names if name in of_people]
    if not names:
        raise NotEstimableError(
            f"There are no participant variables. Name them with {option('covariates')}, or give a table with "
            f"{option('participants')}.",
            "covariates",
        )
    evidence = evidence_for(data, None, names, None, calibration)
    if not evidence.design.covariates:
        raise NotEstimableError(" ".join(evidence.design.notes), "covariates")
    effects = _effects(evidence, held)
    comparison = comparison_of(evidence)
    return CovariateEffects(
        estimator="hierarchical",
        simulated=data.simulated,
        notes=comparison.notes,
        participants=len(evidence.design.group),
        effects=effects,
        comparison=comparison,
    )


def _effects(evidence: Evidence, held: Collection[str]) -> pd.DataFrame:
    evidence.require_model()
    design = evidence.design
    tests = table_of(
        evidence.effects([term for term in evidence.terms if not term.factors], PARAMETERS), Effect
    )
    tests = tests.sort_values("parameter", ascending=False, kind="stable", ignore_index=True)
    steps = {each.name: each.usual_change for each in design.covariates}
    tested = tests["p_value"][~tests["term"].isin(held)]
    columns = {
        "parameter": tests["parameter"],
        "variable": tests["term"],
        "term": list(map(contrast_label, tests["term"], tests["level"], tests["reference"])),
        **tests[["estimate", "low", "high", "p_value", "se", "df"]],
        "effect_size": tests["estimate"]
        * tests["term"].map(steps)
        / tests["parameter"].map(evidence.total_sd),
        "p_holm": pd.Series(holm(tested.to_numpy(float)), tested.index),
    }
    return pd.DataFrame(columns)


@note(CAUTION)
def no_covariates_in_model(reason: str) -> str:
    return f"No covariates were estimated inside the model. {reason}"


@note(CAUTION)
def no_stepwise_search(reason: str) -> str:
    return f"There is no stepwise search. {reason}"

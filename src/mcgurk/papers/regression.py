"""Predictors of threshold and noise, estimated inside the hierarchical model, beside the stepwise route."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.data.variables import predictors
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitting import fit, require_dataset
from mcgurk.model.hierarchical import effects
from mcgurk.papers.stepwise import MAX_VARIABLES, Stepwise, stepwise
from mcgurk.support.errors import McGurkError, NotEstimableError
from mcgurk.support.results import Analysis, Block, Result
from mcgurk.support.statistics import holm


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CovariateEffects(Analysis):
    """effects: parameter, variable, term, estimate (per unit of the variable, the others held; for noise, of its
    natural logarithm), low, high (95%), p_value, se, df, effect_size (SDs between people, per SD of a number or
    between two categories), p_holm (adjusted for all these tests).
    """

    title = "Covariates inside the model"

    participants: int
    effects: pd.DataFrame

    def body(self) -> list[Block]:
        return [
            f"{self.participants:,} participants. Effects are per unit of each variable; for noise, on its logarithm.",
            self.effects.drop(columns=["variable", "se", "df"]),
        ]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Regression(Result):
    """A route that the data cannot support is None, and `notes` gives the reason."""

    hierarchical: CovariateEffects | None
    stepwise: Stepwise | None
    notes: tuple[str, ...]

    @property
    def effects(self) -> pd.DataFrame:
        """Those of the hierarchical route."""
        if self.hierarchical is None:
            raise NotEstimableError(self.notes[0])
        return self.hierarchical.effects

    def blocks(self) -> list[Block]:
        routes = [route for route in (self.hierarchical, self.stepwise) if route is not None]
        return [*(block for route in routes for block in route.blocks()), *self.notes]


def regress(
    data: Dataset,
    covariates: Iterable[str] | None = None,
    *,
    calibration: Calibration | None = None,
    seed: int = 0,
) -> Regression:
    """`covariates` are participant or stimulus variables; by default, all the named ones."""
    require_dataset(data)
    names = None if covariates is None else _names(data, covariates)
    fitted, notes = fit(data, seed=seed, calibration=calibration), []
    inside = outside = None
    try:
        inside = covariate_effects(data, names, calibration=calibration)
    except McGurkError as error:
        notes.append(f"No covariates were estimated inside the model. {error}")
    try:
        outside = stepwise(fitted, covariates=names)
    except NotEstimableError as error:
        if inside is None:
            raise
        notes.append(f"There is no stepwise search. {error}")
    return Regression(hierarchical=inside, stepwise=outside, notes=tuple(notes))


def _names(data: Dataset, covariates: Iterable[str]) -> list[str]:
    return [
        data.variable_name(name) for name in ([covariates] if isinstance(covariates, str) else covariates)
    ]


def covariate_effects(
    data: Dataset, covariates: Iterable[str] | None = None, *, calibration: Calibration | None = None
) -> CovariateEffects:
    """All the participant variables among `covariates` enter at once, with no selection."""
    table = data.participant_variables
    if covariates is not None:
        names = _names(data, covariates)
        table = data.with_variables(names).participant_variables.filter(items=names)
    if not 0 < len(table.columns) <= MAX_VARIABLES:
        raise NotEstimableError(
            f"It takes 1 to {MAX_VARIABLES} participant variables, and there are {len(table.columns):,}. Name them "
            "with --covariates, or give a table with --participants.",
            "covariates",
        )
    usable = predictors(table, "participants")
    if not usable.columns:
        raise NotEstimableError(" ".join(usable.notes), "covariates")
    columns = np.hstack(list(usable.columns.values()))
    terms = [(name, label) for name, labels in usable.labels.items() for label in labels]
    spreads = columns.std(axis=0)
    standardised = (columns - columns.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    found = effects.estimate_with(
        data.select(usable.rows), standardised, np.zeros(len(columns), np.intp), calibration
    )
    rows = []
    for parameter in effects.PARAMETERS:
        slopes = found.values[effects.coefficients_of(found.model.layout, parameter)][1:]
        total_sd = np.hypot(effects.population_sd(found, parameter), (standardised @ slopes).std())
        for (name, label), unit, spread in zip(terms, np.eye(len(terms) + 1)[1:], spreads, strict=True):
            test = effects.coefficient_test(found, parameter, unit / spread)
            size = test.estimate * (spread if label == name else 1) / total_sd
            rows.append(
                {
                    "parameter": parameter,
                    "variable": name,
                    "term": label,
                    **test._asdict(),
                    "effect_size": size,
                }
            )
    return CovariateEffects(
        estimator="hierarchical",
        simulated=data.simulated,
        notes=usable.notes if found.converged else (*usable.notes, effects.NOT_CONVERGED),
        participants=len(columns),
        effects=pd.DataFrame(rows).assign(p_holm=lambda table: holm(table["p_value"].to_numpy())),
    )

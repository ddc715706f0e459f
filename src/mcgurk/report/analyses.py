"""Everything that a report is written from."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.data.naming import Labels
from mcgurk.diagnostics.checks import ModelChecks
from mcgurk.diagnostics.holdout import CrossValidation
from mcgurk.inference.comparison import Comparison
from mcgurk.inference.conditions import ConditionComparison
from mcgurk.inference.groups import GroupComparison
from mcgurk.inference.publication import PublicationTables
from mcgurk.inference.reliability import Reliability
from mcgurk.inference.scores import PersonScores
from mcgurk.inference.senses import Senses
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.papers.consistency import RankConsistency
from mcgurk.papers.descriptives import Descriptives
from mcgurk.papers.fit_error import FitError
from mcgurk.papers.reduced import ReducedModels
from mcgurk.papers.regression import CovariateEffects
from mcgurk.papers.stepwise import Stepwise
from mcgurk.papers.variability import NoiseCorrelates
from mcgurk.support.results import Result

# Titles in `left_out`.
FITS = "Fitting each person, and all that rests on it"
HIERARCHICAL = "The hierarchical model"
CONDITIONS = "Comparing conditions"
COVARIATES = "Covariates inside the model"
RANDOM_CELL = "Holding out random cells"
LEAVE_ONE_OUT = "Holding out each cell in turn"
REDUCED = "Reduced models"
VARIABILITY = "Noise and variability"
PREDICTORS = "Predictors"
CONSISTENCY = "Consistency of ranks"
OF_THE_PAPERS = (RANDOM_CELL, LEAVE_ONE_OUT, REDUCED, VARIABILITY, PREDICTORS, CONSISTENCY)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Analyses(Result):
    """An analysis that the data cannot support is None, and `left_out` has its title and the reason.

    `fit`, and the results down to `stepwise`, are the papers' analysis by least squares; `fit` is None for a single
    stimulus, or sets of people with none in common. `groups` and `conditions` are views of `comparison`.
    `publication` has its tables as a paper gives them, and `scores` each person's values on its scale. `senses` is
    None without unisensory trials. The rest are the hierarchical model's.
    `estimator_difference` is its held-out squared error less that of least squares, in the
    columns of `CrossValidation.comparisons`, with the relative `change`. `population_given` says that a calibration
    supplied the population. `command` is the command line, or the Python, that repeats the run.
    """

    data: Dataset
    descriptives: Descriptives
    scores: PersonScores
    senses: Senses | None = None
    fit: Fit | None = None
    fit_error: FitError | None = None
    consistency: RankConsistency | None = None
    noise_correlates: NoiseCorrelates | None = None
    random_cell: CrossValidation | None = None
    leave_one_out: CrossValidation | None = None
    reduced_models: ReducedModels | None = None
    stepwise: Stepwise | None = None
    comparison: Comparison | None = None
    publication: PublicationTables | None = None
    publication_with_everyone: PublicationTables | None = None
    hierarchical: HierarchicalFit | None = None
    groups: GroupComparison | None = None
    conditions: ConditionComparison | None = None
    covariates: CovariateEffects | None = None
    reliability: Reliability | None = None
    checks: ModelChecks | None = None
    hierarchical_random_cell: CrossValidation | None = None
    estimator_difference: pd.DataFrame | None = None
    population_given: bool = False
    labels: Labels
    left_out: Mapping[str, str]
    seed: int
    command: str

    @property
    def fits(self) -> list[Fit]:
        """Each gets a folder named after its method."""
        return [fit for fit in (self.fit, self.hierarchical) if fit]

    @property
    def exploratory_tests(self) -> pd.DataFrame:
        """The effects of the participant variables that the comparison does not test, with t."""
        if self.covariates is None or (self.comparison and self.comparison.covariates):
            return pd.DataFrame()
        rows = self.covariates.effects.dropna(subset="p_holm")
        return rows.assign(t=rows["estimate"] / rows["se"])

    @property
    def reports_a_model(self) -> bool:
        """With one stimulus and no comparison, only the exploratory tests do."""
        return self.scores.fit is not None or len(self.exploratory_tests) > 0

    @property
    def corrected_for_mishearing(self) -> bool:
        models = [self.hierarchical, self.comparison.fit if self.comparison else None]
        of_covariates = self.covariates.notes if self.covariates else ()
        return any(model and model.misheard is not None for model in models) or any(
            note.code == "corrected_for_mishearing" for note in of_covariates
        )

    @property
    def main_fit(self) -> Fit | None:
        """Of each person over all conditions, by the better estimator that the data allow."""
        return self.hierarchical or self.fit

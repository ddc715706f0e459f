"""Everything that a report is written from."""

from collections.abc import Mapping
from dataclasses import dataclass

from mcgurk.analysis.consistency import RankConsistency
from mcgurk.analysis.descriptives import Descriptives
from mcgurk.analysis.fit_error import FitError
from mcgurk.analysis.holdout import CrossValidation
from mcgurk.analysis.reduced import ReducedModels
from mcgurk.analysis.stepwise import Stepwise
from mcgurk.analysis.variability import NoiseCorrelates
from mcgurk.dataset import Dataset
from mcgurk.estimation.result import Fit
from mcgurk.results import Result


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Analyses(Result):
    """An analysis that the data cannot support is None, and `left_out` has its title and the reason.

    `command` is the command line, or the Python, that repeats the run.
    """

    data: Dataset
    fit: Fit
    descriptives: Descriptives
    fit_error: FitError
    consistency: RankConsistency | None
    noise_correlates: NoiseCorrelates | None
    random_cell: CrossValidation | None
    leave_one_out: CrossValidation | None
    reduced_models: ReducedModels | None
    stepwise: Stepwise | None
    left_out: Mapping[str, str]
    seed: int
    command: str

    @property
    def fits(self) -> list[Fit]:
        """Each gets a folder named after its method."""
        return [self.fit]

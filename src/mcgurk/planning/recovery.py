"""How well a proposed design will measure each person's threshold and noise."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import FEWEST_PEOPLE, MEAN_THRESHOLD, SD_THRESHOLD
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import fit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.planning.effect_sizes import with_perception
from mcgurk.planning.replicates import study_seeds
from mcgurk.planning.sources import Source, opened, population_of
from mcgurk.planning.study import COMPLETE, PAPER, Draw, Stimuli, Study, Trials, plan
from mcgurk.support.arrays import Array
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import NotEstimableError, OptionError, require_choice, require_count, require_seed
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.parallel import Progress, run_all
from mcgurk.support.results import Block, Result

MAX_PEOPLE = 2_000
MAX_STUDIES = 10_000
_LEAST_RANGE = 1e-12
_MEASURES = ["correlation", "rmse", "coverage", "interval_width", "measured"]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Recovery(Result):
    """What `recovery` finds.

    Attributes
    ----------
    design : str
        The study, in words.
    summary : DataFrame
        method, parameter (noise is on the log scale), and means over studies, each with its Monte Carlo error as
        _se: correlation (with the truth), rmse, coverage and interval_width (of 95% intervals), measured (the share
        of people whom no flag marks as unmeasured). Then studies, failed and not_converged.
    notes : tuple of Note

    Examples
    --------
    >>> mcgurk.recovery(people=30, stimuli=6, studies=4).summary
    """

    design: str
    summary: pd.DataFrame
    notes: tuple[Note, ...]

    def files(self) -> dict[str, bytes]:
        return {"recovery.csv": csv_bytes(self.summary.assign(design=self.design), simulated=True)}

    def blocks(self) -> list[Block]:
        shown = self.summary.drop(columns=[f"{name}_se" for name in _MEASURES[1:]])
        legend = (
            "Estimates against true values, for noise of its logarithm. Errors and 95% intervals are in the "
            "source's unit. Least squares and raw rates have scales of their own, so they get no errors."
        )
        return [f"Simulated studies of {self.design}.", shown, legend, *self.notes]


def recovery(
    source: Source = "2015",
    *,
    people: int = 80,
    stimuli: Stimuli = None,
    trials: Trials = 10,
    design: str = COMPLETE,
    seen: int | None = None,
    calibrated: bool = False,
    studies: int = 40,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Recovery:
    """Shows how well a design measures each person, by simulating it and fitting it with both estimators.

    Parameters
    ----------
    source, stimuli, trials, seen
        As for `simulate`.
    people : int, default 80
    design : {"complete", "paper"}, default "complete"
        As for `simulate`.
    calibrated : bool, default False
        Whether people are scored on the source as a calibration, as those of a short test would be.
    studies : int, default 40
        How many to simulate.
    seed, jobs, progress
        As for `power`.

    Returns
    -------
    Recovery

    Examples
    --------
    >>> mcgurk.recovery(people=40, stimuli=6, trials=4, studies=4)
    """
    require_count("people", people, FEWEST_PEOPLE, MAX_PEOPLE)
    require_count("studies", studies, 2, MAX_STUDIES)
    require_choice("design", design, (COMPLETE, PAPER))
    require_seed(seed)
    source = opened(source)
    population, notes = population_of(source)
    paper = source if isinstance(source, str) else None
    study = plan(population, people, stimuli, trials, design=design, paper=paper, seen=seen)
    study = with_perception(study)
    if not (population.threshold_sd and population.log_noise_sd):
        raise OptionError("These people do not differ in threshold or in noise: there is nothing to recover.")
    calibration: Calibration | None = study.population.disparities if calibrated else None
    if calibrated and isinstance(source, HierarchicalFit):
        if not study.population.disparities.items() <= population.disparities.items():
            raise OptionError("A calibration knows only its own stimuli, so choose them by name.", "stimuli")
        calibration = source
    if study.stimuli_each < 2 and not isinstance(calibration, HierarchicalFit):
        raise NotEstimableError(
            "One stimulus cannot tell threshold from noise. Give each person at least two.", "stimuli"
        )
    work = partial(_recovered, study, calibration)
    done = run_all(work, study_seeds(seed, 0, studies), task="Fitting studies", jobs=jobs, progress=progress)
    summary = _summary(pd.DataFrame([row for rows in done for row in rows]), studies)
    if summary["failed"].any():
        notes += (studies_not_fitted(),)
    described = f"{study.describe()}, scored on the calibration" if calibrated else study.describe()
    return Recovery(design=described, summary=summary, notes=notes)


def _summary(rows: pd.DataFrame, studies: int) -> pd.DataFrame:
    keys, counts = ["method", "parameter"], ["failed", "not_converged"]
    groups = rows.reindex(columns=[*keys, *counts, *_MEASURES]).groupby(keys, sort=False)
    summary = groups[_MEASURES].mean().join(groups[_MEASURES].sem().add_suffix("_se"))
    summary = summary[[name + end for name in _MEASURES for end in ("", "_se")]]
    return summary.assign(studies=studies).join(groups[counts].sum().astype(int)).reset_index()


def _recovered(study: Study, calibration: Calibration | None, seed: int) -> list[dict[str, Any]]:
    draw = study.draw(seed)
    data = study.dataset(draw)
    rows = []
    for method in ("hierarchical", "least-squares"):
        try:
            measures = _measures(fit(data, method, calibration=calibration), study, draw)
        except NotEstimableError:
            measures = {parameter: {"failed": 1} for parameter in ("threshold", "noise")}
        rows += [{"method": method, "parameter": name, **values} for name, values in measures.items()]
    raw = _correlation(np.nanmean(draw.rates, axis=1), draw.threshold)
    return [*rows, {"method": "raw rate", "parameter": "threshold", "correlation": raw}]


def _measures(fitted: Fit, study: Study, draw: Draw) -> dict[str, dict[str, float]]:
    truths = {"threshold": draw.threshold, "noise": np.log(draw.noise)}
    estimates = {"threshold": fitted.threshold, "noise": np.log(fitted.noise)}
    found = {
        name: {
            "correlation": _correlation(estimates[name], truth),
            "measured": getattr(fitted, f"{name}_measured").mean(),
            "not_converged": int(not fitted.converged),
        }
        for name, truth in truths.items()
    }
    if isinstance(fitted, HierarchicalFit):
        # A fit with no calibration has its own scale, on which the population's mean and SD are fixed.
        people = study.population
        stretch = 1.0 if fitted.calibration else people.threshold_sd / SD_THRESHOLD
        origin = 0.0 if fitted.calibration else people.threshold_mean - stretch * MEAN_THRESHOLD
        summaries = {
            "threshold": origin + stretch * np.array(fitted.threshold_posterior[:3]),
            "noise": np.log(stretch) + np.array(fitted.log_noise_posterior[:3]),
        }
        for name, (mean, low, high) in summaries.items():
            found[name] |= {
                "rmse": np.sqrt(np.mean((mean - truths[name]) ** 2)),
                "coverage": np.mean((low <= truths[name]) & (truths[name] <= high)),
                "interval_width": np.mean(high - low),
            }
    return found


def _correlation(estimate: Array, truth: Array) -> float:
    """Estimates that are all alike track nothing."""
    return float(np.corrcoef(estimate, truth)[0, 1]) if np.ptp(estimate) > _LEAST_RANGE else 0.0


@note(CAUTION)
def studies_not_fitted() -> str:
    return "Some studies could not be fitted (see failed). The means are of the others, so they flatter."

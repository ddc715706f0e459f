"""Many simulated studies, each put to the tests that `compare` and `regress` run."""

from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt

import numpy as np
import pandas as pd

from mcgurk.inference.groups import estimate_groups, typical_members
from mcgurk.model.constants import SD_THRESHOLD
from mcgurk.model.hierarchical.effects import coefficient_test, estimate_with
from mcgurk.planning.effect_sizes import fusion_effect
from mcgurk.planning.study import Draw, Study
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.parallel import Progress, run_all
from mcgurk.support.statistics import Test, welch

HIERARCHICAL, RAW_RATE = TESTS = ("hierarchical", "raw-rate")
MAX_STUDIES = 100_000
# People in one task: a fraction of a second's work, so that progress shows and Ctrl-C is prompt.
_PEOPLE_IN_TASK = {HIERARCHICAL: 600, RAW_RATE: 50_000}

Row = tuple[str, int, float, float, bool]


def study_seeds(seed: int, stream: int, count: int) -> list[int]:
    """Studies in one stream share their random numbers across designs; streams are independent."""
    return np.random.default_rng([seed, stream]).integers(2**63, size=count).tolist()


@dataclass(frozen=True)
class Runner:
    """The hierarchical test brings the raw-rate test along, which costs next to nothing."""

    parameter: str
    test: str
    level: float
    seed: int
    jobs: int | None
    progress: Progress | None

    def run(self, study: Study, count: int, task: str, stream: int = 0) -> pd.DataFrame:
        """test, seed, estimate, p_value (empty if the study could not be tested), converged."""
        seeds = study_seeds(self.seed, stream, count)
        size = ceil(_PEOPLE_IN_TASK[self.test] / study.people)
        batches = [seeds[first : first + size] for first in range(0, count, size)]
        work = partial(_test_all, study, self.parameter, self.test)
        done = run_all(work, batches, task=task, jobs=self.jobs, progress=self.progress)
        rows = [row for batch in done for row in batch]
        return pd.DataFrame(rows, columns=["test", "seed", "estimate", "p_value", "converged"])

    def summary(self, study: Study, outcomes: pd.DataFrame) -> pd.DataFrame:
        """A row for each test. A study that could not be tested found nothing, and stays in the count."""
        rows = []
        for test, runs in outcomes.groupby("test"):
            truth = self._truth(study, str(test))
            found = runs["estimate"][runs["p_value"] < self.level].to_numpy() / truth
            power, judged = len(found) / len(runs), len(found) if np.isfinite(truth) else 0
            wrong = float(np.mean(found < 0)) if judged else np.nan
            rows.append(
                {
                    "test": test,
                    "power": power,
                    "power_se": share_error(power, len(runs)),
                    "inflation": np.abs(found).mean() if judged else np.nan,
                    "inflation_se": np.abs(found).std(ddof=1) / sqrt(judged) if judged > 1 else np.nan,
                    "wrong_sign": wrong,
                    "wrong_sign_se": share_error(wrong, judged) if judged else np.nan,
                    "studies": len(runs),
                    "failed": int(runs["p_value"].isna().sum()),
                    "not_converged": int((runs["p_value"].notna() & ~runs["converged"]).sum()),
                }
            )
        return pd.DataFrame(rows)

    def _truth(self, study: Study, test: str) -> float:
        """What the test estimates, on its own scale; NaN when there is no effect to inflate."""
        if test == RAW_RATE:
            truth = fusion_effect(study)
        elif self.parameter == "noise":
            truth = study.log_noise_shift
        else:
            truth = study.threshold_shift * SD_THRESHOLD / (study.population.threshold_sd or np.nan)
        return truth if abs(truth) > 1e-9 else np.nan


def share_error(share: float, count: int) -> float:
    """The Monte Carlo error of a share. Half an event is added to each side, so that it is never zero."""
    tempered = (share * count + 0.5) / (count + 1)
    return sqrt(tempered * (1 - tempered) / count)


def _test_all(study: Study, parameter: str, test: str, seeds: list[int]) -> list[Row]:
    rows: list[Row] = []
    for seed in seeds:
        draw = study.draw(seed)
        if test == HIERARCHICAL:
            try:
                found, converged = _hierarchical(
                    study, draw, "noise" if parameter == "noise" else "threshold"
                )
                rows.append((HIERARCHICAL, seed, found.estimate, found.p_value, converged))
            except (NotEstimableError, np.linalg.LinAlgError):
                rows.append((HIERARCHICAL, seed, np.nan, np.nan, False))
        raw = _raw_rate(study, draw)
        rows.append((RAW_RATE, seed, raw.estimate, raw.p_value, True))
    return rows


def _hierarchical(study: Study, draw: Draw, parameter: str) -> tuple[Test, bool]:
    data, values = study.dataset(draw), draw.predictor
    if study.predictor == "group":
        found = estimate_groups(data, values.astype(np.intp))
        reference, other = typical_members(found)
        contrast = other - reference
    else:
        standardised = (values - values.mean()) / values.std()
        found = estimate_with(data, standardised[:, None], np.zeros(len(values), np.intp), None)
        contrast = np.array([0, 1 / values.std()])
    return coefficient_test(found, parameter, contrast), found.converged


def _raw_rate(study: Study, draw: Draw) -> Test:
    means = np.nanmean(draw.rates, axis=1)
    if study.predictor == "group":
        return welch(means[draw.predictor == 0], means[draw.predictor == 1])
    return _slope_test(draw.predictor, means)


def _slope_test(x: Array, y: Array) -> Test:
    x, y, df = x - x.mean(), y - y.mean(), len(x) - 2
    slope = x @ y / (x @ x)
    return Test.of(slope, np.sqrt(((y - slope * x) ** 2).sum() / df / (x @ x)), df)

"""Many simulated studies, each put to the tests that `compare` and `regress` run."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt

import numpy as np
import pandas as pd

from mcgurk.data.contrasts import Term, terms_of
from mcgurk.data.design import study_design
from mcgurk.inference.evidence import Evidence
from mcgurk.model.constants import SD_THRESHOLD
from mcgurk.planning.effect_sizes import fusion_effect
from mcgurk.planning.study import Study
from mcgurk.support.parallel import Progress, run_all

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
    design = None
    for seed in seeds:
        draw = study.draw(seed)
        if design is None or test == HIERARCHICAL or study.predictor == "covariate":
            by, covariates = ("group", None) if study.predictor == "group" else (None, "covariate")
            design = study_design(study.dataset(draw), by, covariates)
            (term,) = terms_of(design)
        if test == HIERARCHICAL:
            tested = "noise" if parameter == "noise" else "threshold"
            rows.append((HIERARCHICAL, seed, *_hierarchical(Evidence(design), term, tested)))
        means = design.sandwich.regress(np.nanmean(draw.rates, axis=1), study.people / draw.trials.sum())
        raw = design.sandwich.tests(means, term.contrasts[0].weights[None])
        rows.append((RAW_RATE, seed, raw.estimate.item(), raw.p_value.item(), True))
    return rows


def _hierarchical(evidence: Evidence, term: Term, parameter: str) -> tuple[float, float, bool]:
    with suppress(np.linalg.LinAlgError):
        if parameter in evidence.parameters and (found := evidence.joint_test(term, parameter)):
            estimate = float(term.contrasts[0].weights @ evidence.coefficients(parameter).values)
            return estimate, found.p_value, evidence.require_model().converged
    return np.nan, np.nan, False

"""Many simulated studies, each put to the tests that `compare` runs, and the sizes of study that allow that."""

from dataclasses import dataclass
from functools import partial
from itertools import count as counting_from
from math import ceil, sqrt

import numpy as np
import pandas as pd

from mcgurk.data.design import MAX_MATRIX_ENTRIES
from mcgurk.data.variables import FEWEST_IN_GROUP
from mcgurk.model.constants import FEWEST_PEOPLE, SD_THRESHOLD
from mcgurk.planning.effect_sizes import NOISE, THRESHOLD, raw_effect_of_background, true_raw_effect
from mcgurk.planning.study import Study
from mcgurk.planning.study_tests import hierarchical_test, raw_rate_tests
from mcgurk.support.parallel import Progress, one_thread, run_all

HIERARCHICAL, RAW_RATE = TESTS = ("hierarchical", "raw-rate")
MAX_STUDIES = 100_000
FEWEST_STIMULI_FOR_NOISE = 3
# A row is a person in a condition.
_MOST_ROWS = {HIERARCHICAL: 2_000, RAW_RATE: 20_000}
# A fraction of a second's work, so that progress shows and Ctrl-C is prompt.
_ROWS_IN_TASK = {HIERARCHICAL: 600, RAW_RATE: 50_000}
# By default, studies are as many as have this many rows in all, within these limits.
_USUAL_ROWS = {HIERARCHICAL: 80_000, RAW_RATE: 1_500_000}
_USUAL_STUDIES = {HIERARCHICAL: (200, 1000), RAW_RATE: (500, 2000)}
_NO_EFFECT = 1e-9

Row = tuple[str, int, float, float, bool]


def fewest_people(study: Study) -> int:
    """For enough to stay in each group, and in all for the model."""
    factors = study.factors
    in_all = max(2 * FEWEST_IN_GROUP, factors.groups - 1 + factors.has_covariate + FEWEST_PEOPLE)

    def are_enough(people: int) -> bool:
        sizes = study.group_sizes(people)
        staying = sizes - study.dropouts(sizes)
        return bool(staying.min() >= FEWEST_IN_GROUP and staying.sum() >= in_all)

    return next(filter(are_enough, counting_from(in_all)))


def most_people(study: Study, test: str) -> int:
    factors = study.factors
    coefficients = (factors.groups + factors.has_covariate) * factors.conditions
    rows = min(_MOST_ROWS[test], MAX_MATRIX_ENTRIES // coefficients)
    return min(rows // factors.conditions, study.most_people)


def usual_studies(study: Study, test: str) -> int:
    """Fewer for large studies, so that an answer takes about as long."""
    least, most = _USUAL_STUDIES[test]
    return min(max(round(_USUAL_ROWS[test] // study.rows, -2), least), most)


def shows_noise(study: Study) -> bool:
    return min(study.stimuli_each, len(np.unique(study.disparity))) >= FEWEST_STIMULI_FOR_NOISE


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
        size = ceil(_ROWS_IN_TASK[self.test] / study.rows)
        batches = [seeds[first : first + size] for first in range(0, count, size)]
        work = partial(_test_all, study, self.parameter, self.test)
        done = run_all(work, batches, task=task, jobs=self.jobs, progress=self.progress)
        rows = [row for batch in done for row in batch]
        return pd.DataFrame(rows, columns=["test", "seed", "estimate", "p_value", "converged"])

    def summary(self, study: Study, outcomes: pd.DataFrame) -> pd.DataFrame:
        """A row for each test. A study that could not be tested found nothing, and stays in the count."""
        return pd.DataFrame(
            self._summary_of(study, str(test), runs) for test, runs in outcomes.groupby("test")
        )

    def _summary_of(self, study: Study, test: str, runs: pd.DataFrame) -> dict[str, object]:
        significant = runs["estimate"][runs["p_value"] < self.level].to_numpy()
        power = len(significant) / len(runs)
        row = {"test": test, "power": power, "power_se": share_error(power, len(runs))}
        row |= dict.fromkeys(["inflation", "inflation_se", "wrong_sign", "wrong_sign_se"], np.nan)
        truth = self._truth(study, test)
        if abs(truth) > _NO_EFFECT and len(significant):
            ratios = significant / truth
            wrong = float(np.mean(ratios < 0))
            row |= {"wrong_sign": wrong, "wrong_sign_se": share_error(wrong, len(ratios))}
            # Stimuli that cannot show noise leave the model's unit open, so its estimates have no true size.
            if test == RAW_RATE or shows_noise(study):
                sizes = pd.Series(np.abs(ratios))
                row |= {"inflation": sizes.mean(), "inflation_se": sizes.sem()}
        return row | {
            "studies": len(runs),
            "failed": int(runs["p_value"].isna().sum()),
            "not_converged": int((runs["p_value"].notna() & ~runs["converged"]).sum()),
        }

    def _truth(self, study: Study, test: str) -> float:
        """What the test estimates, on its own scale; NaN where that is not the effect alone."""
        if test == RAW_RATE:
            return np.nan if raw_effect_of_background(study) else true_raw_effect(study)
        if self.parameter == NOISE:
            return study.log_noise_shift
        return study.threshold_shift * SD_THRESHOLD / (study.population.threshold_sd or np.nan)


def share_error(share: float, count: int) -> float:
    """The Monte Carlo error of a share. Half an event is added to each side, so that it is never zero."""
    tempered = (share * count + 0.5) / (count + 1)
    return sqrt(tempered * (1 - tempered) / count)


def _test_all(study: Study, parameter: str, test: str, seeds: list[int]) -> list[Row]:
    with one_thread():
        if test == RAW_RATE:
            outcomes = raw_rate_tests(study, map(study.draw, seeds))
            return [(RAW_RATE, seed, *outcome) for seed, outcome in zip(seeds, outcomes, strict=True)]
        draws = list(map(study.draw, seeds))
        rows: list[Row] = []
        for seed, draw, raw in zip(seeds, draws, raw_rate_tests(study, draws), strict=True):
            found = hierarchical_test(study, draw, NOISE if parameter == NOISE else THRESHOLD)
            rows += [(HIERARCHICAL, seed, *found), (RAW_RATE, seed, *raw)]
        return rows

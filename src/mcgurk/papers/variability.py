"""Whether fitted noise follows how variable a person's answers are, rather than how often they fuse."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model.fitted import Fit, require_fits
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import INFO, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import spearman

LEAST_PEOPLE = 4
# A person's variability must rest on at least this share of their stimuli.
_LEAST_SHARE_REPEATED = 0.5


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NoiseCorrelates(Analysis):
    """participants: participant, noise, noise_measured, variability, mean_fusion, for the people who
        had repeated trials of at least half their stimuli.

    correlations: measure ("variability", "mean_fusion"), people ("all", as in the paper; then "noise
        measured" when that is a smaller set of at least four), n, spearman, p_value.
    unit: of variability: "trials", or "proportion" when the data have no trial counts.
    """

    title = "Noise against variability and mean fusion"

    participants: pd.DataFrame
    correlations: pd.DataFrame
    unit: str

    def body(self) -> list[Block]:
        return [self.correlations]


def noise_correlates(fit: Fit) -> NoiseCorrelates:
    """Rank correlations of noise with a person's mean binomial SD, and with their mean fusion.

    Parameters
    ----------
    fit : Fit
        Of at least four participants with repeated trials.

    Returns
    -------
    NoiseCorrelates

    Examples
    --------
    >>> mcgurk.noise_correlates(mcgurk.fit(mcgurk.example_data(), "least-squares")).correlations
    """
    require_fits(fit)
    data = fit.data
    if len(data.rates) < LEAST_PEOPLE:
        raise NotEstimableError(
            f"Correlating noise with behaviour takes at least {LEAST_PEOPLE} participants; there are "
            f"{len(data.rates)}."
        )
    repeated = _repeated(data)
    included = repeated.sum(axis=1) >= _LEAST_SHARE_REPEATED * data.observed.sum(axis=1)
    if included.sum() < LEAST_PEOPLE:
        raise NotEstimableError(
            f"A single trial cannot show variability. Correlating it with noise takes at least {LEAST_PEOPLE} "
            f"participants with repeated trials of half their stimuli or more; these data have {included.sum()}."
        )
    spread = binomial_sd(data.rates, 1.0 if data.trials is None else data.trials)
    people = pd.DataFrame(
        {
            "participant": np.array(data.participant_ids, dtype=object)[included],
            "noise": fit.noise[included],
            "noise_measured": fit.noise_measured[included],
            "variability": spread[included].mean(axis=1, where=repeated[included]),
            "mean_fusion": np.nanmean(data.rates[included], axis=1),
        }
    )
    if not people["variability"].any():
        raise NotEstimableError(
            "Every fusion rate is 0 or 1, so there is no variability to correlate with noise. It takes "
            "repeated trials of each stimulus, with answers that differ."
        )
    correlations = correlations_with_noise(people)
    if correlations["spearman"].isna().all():
        raise NotEstimableError(
            "Everyone has the same fitted noise, so it cannot be correlated with anything."
        )
    notes = [variability_in_proportions()] if data.trials is None else []
    if not included.all():
        notes.append(people_without_repeats(int((~included).sum()), len(included)))
    if unmeasured := int((~people["noise_measured"]).sum()):
        notes.append(correlations_include_unmeasured(unmeasured, len(people)))
    return NoiseCorrelates(
        estimator=fit.method,
        simulated=data.simulated,
        rule=data.rule,
        notes=tuple(notes),
        participants=people,
        correlations=correlations,
        unit="proportion" if data.trials is None else "trials",
    )


def _repeated(data: Dataset) -> Mask:
    """The cells that can show variability. One trial cannot, even when part credit puts its rate between 0 and 1."""
    return data.observed if data.trials is None else data.trials >= 2


def binomial_sd(rates: Array, trials: Array | float) -> Array:
    """Of the number of fusions in so many trials."""
    return np.sqrt(trials * rates * (1 - rates))


def correlations_with_noise(people: pd.DataFrame) -> pd.DataFrame:
    sets = {"all": people}
    if LEAST_PEOPLE <= people["noise_measured"].sum() < len(people):
        sets["noise measured"] = people[people["noise_measured"]]
    return pd.DataFrame(
        [
            (measure, name, len(table), *spearman(table["noise"].to_numpy(), table[measure].to_numpy()))
            for name, table in sets.items()
            for measure in ("variability", "mean_fusion")
        ],
        columns=["measure", "people", "n", "spearman", "p_value"],
    )


@note(INFO)
def variability_in_proportions() -> str:
    return (
        "The data have no trial counts, so variability is in proportions. The correlations are the "
        f"same if every cell has the same number of trials; otherwise give {option('trials')}."
    )


@note(INFO)
def people_without_repeats(count: int, people: int) -> str:
    return (
        f"{count:,} of {people:,} participants are left out of these correlations: they had a single trial of most "
        "of their stimuli, which cannot show variability."
    )


@note(INFO)
def correlations_include_unmeasured(count: int, people: int) -> str:
    return (
        f"As in the 2015 paper, 'all' includes the {count:,} of {people:,} participants whose noise is not "
        "measured. Their values are largely arbitrary: trust a correlation that holds without them."
    )

"""Whether fitted noise follows how variable a person's answers are, rather than how often they fuse."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.model.fitted import Fit, require_fits
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import INFO, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import spearman

LEAST_PEOPLE = 4


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NoiseCorrelates(Analysis):
    """participants: participant, noise, noise_measured, variability, mean_fusion.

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
        Of at least four participants.

    Returns
    -------
    NoiseCorrelates

    Examples
    --------
    >>> mcgurk.noise_correlates(mcgurk.fit(mcgurk.example_data(), "least-squares")).correlations
    """
    require_fits(fit)
    data = fit.data
    trials = 1.0 if data.trials is None else data.trials
    people = pd.DataFrame(
        {
            "participant": data.participant_ids,
            "noise": fit.noise,
            "noise_measured": fit.noise_measured,
            "variability": np.nanmean(binomial_sd(data.rates, trials), axis=1),
            "mean_fusion": np.nanmean(data.rates, axis=1),
        }
    )
    if len(people) < LEAST_PEOPLE:
        raise NotEstimableError(
            f"Correlating noise with behaviour takes at least {LEAST_PEOPLE} participants; there are "
            f"{len(people)}."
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
    if unmeasured := int((~fit.noise_measured).sum()):
        notes.append(correlations_include_unmeasured(unmeasured, len(people)))
    return NoiseCorrelates(
        estimator=fit.method,
        simulated=data.simulated,
        notes=tuple(notes),
        participants=people,
        correlations=correlations,
        unit="proportion" if data.trials is None else "trials",
    )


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
def correlations_include_unmeasured(count: int, people: int) -> str:
    return (
        f"As in the 2015 paper, 'all' includes the {count:,} of {people:,} participants whose noise is not "
        "measured. Their values are largely arbitrary: trust a correlation that holds without them."
    )

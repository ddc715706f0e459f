"""How reliably threshold and noise order people: from the model, by halves of the stimuli, and between visits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.clips import by_clip, clip_names
from mcgurk.data.dataset import Dataset
from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import FEWEST_PEOPLE, PARAMETERS
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import as_hierarchical
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.shared import Counts
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import NotEstimableError, listing, require_seed
from mcgurk.support.notes import CAUTION, INFO, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import Z_95, pearson

SPLITS = 6
_SIMULATED_PEOPLE = 800
ADEQUATE = 0.7  # the usual least for ranking individuals
Row = tuple[str, str, float, float, float, int]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Reliability(Analysis):
    """estimates: parameter, method ("model", "stimulus halves", "visits"), reliability, low, high (95%),
    participants. Noise is taken on the log scale.
    """

    title = "Reliability"

    estimates: pd.DataFrame

    def body(self) -> list[Block]:
        return [self.estimates]


def reliability(
    data: Dataset | Fit,
    *,
    retest: Dataset | None = None,
    calibration: Calibration | None = None,
    seed: int = 0,
) -> Reliability:
    """Estimates the share of the variance of people's thresholds and noise that is real.

    Parameters
    ----------
    data : Dataset or Fit
        A clip counts as one stimulus in all its conditions.
    retest : Dataset, optional
        A second visit of the same people.
    calibration : Fit or mapping, optional
        Fixes the scale, in place of a fit's own.
    seed : int, default 0
        Of the splits into halves.

    Returns
    -------
    Reliability

    Examples
    --------
    >>> mcgurk.reliability(mcgurk.example_data()).estimates
    """
    require_seed(seed)
    fitted = as_hierarchical(data, calibration)
    clips = by_clip(fitted.data)
    if clips is not fitted.data and not fitted.calibration:
        fitted = as_hierarchical(clips)
    people = len(fitted.threshold)
    if people < FEWEST_PEOPLE:
        raise NotEstimableError(
            f"Reliability takes at least {FEWEST_PEOPLE} participants; there are {people}."
        )
    rows = _from_model(fitted)
    notes = [low_reliability(parameter, value) for parameter, _, value, *_ in rows if value < ADEQUATE]
    halves = _by_halves(fitted, np.random.default_rng(seed))
    rows += halves
    if not halves:
        notes.append(too_few_stimuli_for_halves())
    if retest is not None:
        rows += _between_visits(fitted, as_hierarchical(retest, calibration))
        notes.append(visits_share_reactions())
    table = pd.DataFrame(rows, columns=["parameter", "method", "reliability", "low", "high", "participants"])
    table = table.sort_values("parameter", ascending=False, kind="stable", ignore_index=True)
    return Reliability(
        estimator="hierarchical", simulated=fitted.data.simulated, notes=tuple(notes), estimates=table
    )


def split_visits(data: Dataset) -> tuple[Dataset, Dataset]:
    """The two visits of data that were read with the visit's column as `condition`."""
    ((name, visits),) = data.levels.items()
    if len(visits) != 2:
        raise NotEstimableError(
            f"It takes two visits, and '{name}' has {len(visits)}: {listing(visits)}. Keep two with {option('where')}.",
            "visit",
        )
    first, second = (data.with_cells(data.cells.level[:, 0] == visit) for visit in range(2))
    return first, second


def _from_model(fit: HierarchicalFit) -> list[Row]:
    """The variance of the posterior means, as a share of that plus the mean posterior variance."""
    rows, people = [], len(fit.threshold)
    log_sd_variances = [
        fit.shared.standard_error(name).item() ** 2 for name in ("log_sd_threshold", "log_sd_log_noise")
    ]
    for name, posterior, log_sd_variance in zip(
        PARAMETERS, (fit.threshold_posterior, fit.log_noise_posterior), log_sd_variances, strict=True
    ):
        odds = posterior.mean.var(ddof=1) / (posterior.sd**2).mean()
        # The odds are the population's variance over the error's. Where the scale fixes the first, the
        # sampling error of a variance stands in.
        half = Z_95 * np.sqrt(max(4 * log_sd_variance, 2 / (people - 1) * (1 + 1 / max(odds, 0.1)) ** 2))
        value, low, high = 1 - 1 / (1 + odds * np.exp([0, -half, half]))
        rows.append((name, "model", value, low, high, people))
    return rows


def _by_halves(fit: HierarchicalFit, rng: np.random.Generator) -> list[Row]:
    """Halves of the trials would share each person's own reaction to each stimulus, and so agree too well."""
    shared = fit.shared
    item = pd.factorize(np.array(clip_names(fit.data), dtype=object))[0]
    rank = np.argsort(np.argsort(np.bincount(item, fit.disparity) / np.bincount(item)))[item]
    rank = np.pad(rank, (0, len(shared.stimuli) - len(rank)))
    # Neighbours in disparity go to opposite halves, so that the halves are alike.
    halves = [(rank + rng.integers(0, 2, len(rank))[rank // 2]) % 2 == 0 for _ in range(SPLITS)]
    seen = fit.counts.trials > 0
    splits = [(half, (seen[:, half].sum(axis=1) >= 2) & (seen[:, ~half].sum(axis=1) >= 2)) for half in halves]
    splits = [(half, np.flatnonzero(both)) for half, both in splits if both.sum() >= FEWEST_PEOPLE]
    if not splits:
        return []
    observed = np.mean([_half_correlations(fit, half, fit.counts.part(who)) for half, who in splits], axis=0)
    people, rows = round(np.mean([len(who) for _, who in splits])), []
    for name, r, step_up in zip(PARAMETERS, observed, _step_up(fit, *splits[0], rng), strict=True):
        half = np.maximum(_with_interval(r, people), 0)
        value, low, high = step_up * half / (1 + (step_up - 1) * half)
        rows.append((name, "stimulus halves", value, low, high, people))
    return rows


def _step_up(fit: HierarchicalFit, half: Mask, who: Indices, rng: np.random.Generator) -> Array:
    """The length factor of the Spearman–Brown formula, found on simulated people whose true values are known.

    The usual factor of 2 assumes that everyone is measured equally well, and overstates noise's reliability.
    """
    threshold, noise, counts = fit.shared.draw_counts(fit.counts, rng.choice(who, _SIMULATED_PEOPLE), rng)
    estimates = fit.shared.posterior_means(counts)
    whole = np.array(list(map(pearson, estimates, (threshold, np.log(noise))))) ** 2
    whole, part = np.clip([whole, _half_correlations(fit, half, counts)], 0.01, 1 - 1e-9)
    return np.minimum(whole / (1 - whole) * (1 - part) / part, 2)


def _half_correlations(fit: HierarchicalFit, half: Mask, counts: Counts) -> Array:
    scores = [fit.shared.posterior_means(counts, side) for side in (half, ~half)]
    return np.nan_to_num(list(map(pearson, *scores)))


def _between_visits(first: HierarchicalFit, second: HierarchicalFit) -> list[Row]:
    _, before, after = np.intersect1d(
        first.data.participant_ids, second.data.participant_ids, return_indices=True
    )
    if len(before) < FEWEST_PEOPLE:
        raise NotEstimableError(
            f"The two visits have {len(before)} participant ids in common, and it takes {FEWEST_PEOPLE}. Check that "
            "the ids are spelled alike.",
            "retest",
        )
    rows = []
    for name, link in zip(PARAMETERS, (np.positive, np.log), strict=True):
        r = pearson(link(getattr(first, name))[before], link(getattr(second, name))[after])
        value, low, high = _with_interval(r, len(before))
        rows.append((name, "visits", value, low, high, len(before)))
    return rows


def _with_interval(r: float, people: int) -> Array:
    return np.tanh(
        np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)) + Z_95 / np.sqrt(people - 3) * np.array([0, -1, 1])
    )


def by_the_model(result: Reliability) -> pd.Series:
    """Each parameter's reliability, as the report and the manuscript quote it."""
    return result.estimates.query("method == 'model'").set_index("parameter")["reliability"]


@note(CAUTION)
def low_reliability(parameter: str, reliability: float) -> str:
    return (
        f"The reliability of {parameter} is {reliability:.2f}: too low to rank individuals. Tests inside the model "
        "allow for that; more stimuli of varied strength would raise it."
    )


@note(INFO)
def too_few_stimuli_for_halves() -> str:
    return f"Reliability by halves of the stimuli takes {FEWEST_PEOPLE} participants with at least 4 stimuli each."


@note(INFO)
def visits_share_reactions() -> str:
    return (
        "Agreement between visits includes each person's own reaction to each stimulus, if the stimuli are the "
        "same. It shows stability, and can exceed what other stimuli would give."
    )

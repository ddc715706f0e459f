"""Does the hierarchical model describe the data? Observed answers beside those that the fitted model simulates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model.equation import fusion_matrix, with_lapses, with_mishearing
from mcgurk.model.fitting import as_hierarchical
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.sampling import draw_fusions
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import listing, require_seed
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.parallel import one_thread
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import TAILS

DRAWS = 200
LEVEL = 0.01
# Up to this share of people fit badly by chance, which is no reason to doubt the study.
_FEW_MISFITS = 0.05
_LEAST_VARIANCE = 0.02
_BINS = 11
_CELLS_AT_ONCE = 40_000  # so that they stay in the cache
_NOTABLE_GAP = 0.03


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ModelChecks(Analysis):
    """participants, stimuli: the id, misfit (the error over the simulated error; 1 is as expected), p_value (how
        often the simulated error was as large), fits_badly (p_value ≤ 0.01).
    spread: rate (to the nearest tenth), observed (the share of cells), simulated, low, high (95% of simulations).
    median_own_data: for threshold and for noise, the share of the uncertainty that the median person's answers removed.
    """

    title = "Model checks"

    participants: pd.DataFrame
    stimuli: pd.DataFrame
    spread: pd.DataFrame
    median_own_data: Mapping[str, float]

    def body(self) -> list[Block]:
        people, stimuli = (table[table.pop("fits_badly")] for table in (self.participants, self.stimuli))
        blocks: list[Block] = ["Participants who fit badly:", people, "Stimuli that fit badly:", stimuli]
        return [*blocks, "Share of cells at each rate, observed and simulated:", self.spread]


def check_model(fit: Dataset | HierarchicalFit, *, seed: int = 0) -> ModelChecks:
    """Posterior predictive checks: each draw of a person's threshold and noise answers their own trials again.

    Parameters
    ----------
    fit : HierarchicalFit or Dataset
        Data are fitted first.
    seed : int, default 0
        Of the simulations.

    Returns
    -------
    ModelChecks

    Examples
    --------
    >>> mcgurk.check_model(mcgurk.example_data()).stimuli
    """
    require_seed(seed)
    fit = as_hierarchical(fit)
    rng = np.random.default_rng(seed)
    data = fit.data
    population = fit.shared.population()
    people, stimuli = data.rates.shape
    # First the observed answers, then the simulated ones.
    by_person, by_stimulus = np.zeros((2, DRAWS, people)), np.zeros((2, DRAWS, stimuli))
    histogram = np.zeros((DRAWS, _BINS))
    with one_thread():
        for batch in fit.shared.posterior_draws(fit.counts, DRAWS, rng):
            trials = np.ceil(fit.counts.trials[batch.people, :stimuli])
            misheard = None if fit.misheard is None else fit.misheard[batch.people]
            observed = np.nan_to_num(data.rates[batch.people])
            at_once = max(1, _CELLS_AT_ONCE // trials.size)
            for first in range(0, DRAWS, at_once):
                draws = slice(first, first + at_once)
                fusion = fusion_matrix(batch.threshold[draws], batch.noise[draws], fit.disparity)
                probability = with_mishearing(fusion, misheard)
                simulated = draw_fusions(population, probability, trials, rng) / np.maximum(trials, 1)
                expected = with_lapses(probability, population.lapse)
                weight = _weights(expected, trials, population.dispersion)
                for side, rates in enumerate([observed, simulated]):
                    errors = weight * (rates - expected) ** 2
                    by_person[side, draws, batch.people] = np.einsum("dps->dp", errors)
                    by_stimulus[side, draws] += np.einsum("dps->ds", errors)
                histogram[draws] += _histograms(simulated, trials > 0)
    cells = data.observed.sum()
    low, high = np.quantile(histogram / cells, TAILS, axis=0)
    spread = pd.DataFrame(
        {
            "rate": np.linspace(0, 1, _BINS),
            "observed": _histograms(data.rates[None], data.observed)[0] / cells,
            "simulated": histogram.mean(axis=0) / cells,
            "low": low,
            "high": high,
        }
    )
    tables = (
        _misfit("participant", data.participant_ids, by_person),
        _misfit("stimulus", data.stimulus_ids, by_stimulus),
    )
    return ModelChecks(
        estimator="hierarchical",
        simulated=data.simulated,
        rule=data.rule,
        notes=tuple(_notes(*tables, spread)),
        participants=tables[0],
        stimuli=tables[1],
        spread=spread,
        median_own_data={
            "threshold": float(np.median(fit.threshold_posterior.own_data)),
            "noise": float(np.median(fit.log_noise_posterior.own_data)),
        },
    )


def _weights(expected: Array, trials: Array, dispersion: float) -> Array:
    """One over each rate's variance, which has a floor so that one stray answer does not outweigh the rest."""
    trials_worth = trials * (1 + dispersion) / (1 + trials * dispersion)
    return trials_worth / (expected * (1 - expected) + _LEAST_VARIANCE)


def _histograms(rates: Array, seen: Mask) -> Array:
    """Draws × bins, from draws × people × stimuli."""
    bins = np.rint(rates.reshape(len(rates), -1).compress(seen.ravel(), axis=1) * (_BINS - 1)).astype(np.intp)
    bins += _BINS * np.arange(len(rates))[:, None]
    return np.bincount(bins.ravel(), minlength=_BINS * len(rates)).reshape(-1, _BINS).astype(float)


def _misfit(unit: str, ids: tuple[str, ...], errors: Array) -> pd.DataFrame:
    observed, simulated = errors
    p_value = ((simulated >= observed - 1e-12).sum(axis=0) + 1) / (DRAWS + 1)
    misfit = (observed.mean(axis=0) + 1e-9) / (simulated.mean(axis=0) + 1e-9)
    return pd.DataFrame({unit: ids, "misfit": misfit, "p_value": p_value, "fits_badly": p_value <= LEVEL})


def _notes(people: pd.DataFrame, stimuli: pd.DataFrame, spread: pd.DataFrame) -> Iterator[Note]:
    if bad := people["participant"][people["fits_badly"]].tolist():
        few = len(people) > 1 and len(bad) <= max(_FEW_MISFITS * len(people), 1)
        yield (people_fit_badly if few else many_people_fit_badly)(bad, len(people))
    if bad := stimuli["stimulus"][stimuli["fits_badly"]].tolist():
        yield stimuli_fit_badly(bad, len(stimuli))
    beyond = np.maximum(spread["low"] - spread["observed"], spread["observed"] - spread["high"])
    if beyond.max() > _NOTABLE_GAP:
        yield spread_of_rates_missed(*spread[["rate", "observed", "simulated"]].to_numpy()[beyond.argmax()])


@note(INFO)
def people_fit_badly(participants: Sequence[str], total: int) -> str:
    return (
        f"{len(participants):,} of {total:,} participants fit the model badly ({listing(participants)}): "
        "their answers do not follow the stimuli's order of strength. Look at their curves, and for a misread task."
    )


@note(CAUTION)
def many_people_fit_badly(participants: Sequence[str], total: int) -> str:
    return people_fit_badly(participants, total)


@note(CAUTION)
def stimuli_fit_badly(stimuli: Sequence[str], total: int) -> str:
    return (
        f"{len(stimuli):,} of {total:,} stimuli fit the model badly ({listing(stimuli)}): they "
        "rank people differently from the others. Repeat the analysis without them to see whether it holds."
    )


@note(CAUTION)
def spread_of_rates_missed(rate: float, observed: float, simulated: float) -> str:
    return (
        f"The model misses the spread of rates: {observed:.0%} of cells are near {rate:.1f}, "
        f"where it expects {simulated:.0%}. Treat the intervals as approximate."
    )

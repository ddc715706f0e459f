"""Whether people keep their order from stimulus to stimulus, and stimuli from person to person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model.fitting import require_dataset
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError, require_count, require_seed
from mcgurk.support.notes import CAUTION, note
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import DECIMALS, mean_and_sem, mid_ranks, ratio, standardised
from mcgurk.support.wording import LEVEL

_CELLS_AT_ONCE = 200_000
_LARGE_STUDY_CELLS = 50_000
_SHUFFLES = 999
_SHUFFLES_OF_LARGE_STUDY = 199
# With fewer, no p-value could reach 0.05.
_FEWEST_SHUFFLES = 19
_MOST_SHUFFLES = 1_000_000
_COLUMNS = ["ranking_of", "n", "left_out", "mean", "sem", "null_mean", "null_sd", "p_value", "shuffles"]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RankConsistency(Analysis):
    """summary: ranking_of ("participants", ranked by each stimulus; "stimuli", ranked by each participant), n
        (rankings used), left_out (constant ones), mean and sem of their Spearman correlations with the
        overall ranking, null_mean, null_sd, p_value (one-sided), shuffles. A row is absent when nothing can
        be ranked.
    stimuli: stimulus, spearman: its ranking of the participants against the overall one; NaN when constant.
    participants: participant, spearman: their ranking of the stimuli against the overall one.
    null: ranking_of, shuffle, mean: the mean correlation in each shuffle.
    """

    title = "Rank consistency"

    summary: pd.DataFrame
    stimuli: pd.DataFrame
    participants: pd.DataFrame
    null: pd.DataFrame
    seed: int

    def body(self) -> list[Block]:
        return [self.summary]


def rank_consistency(data: Dataset, *, shuffles: int | None = None, seed: int = 0) -> RankConsistency:
    """Tests whether people and stimuli keep their order, against shuffled data.

    Parameters
    ----------
    data : Dataset
    shuffles : int, optional
        999 by default, and 199 past 50,000 cells. The least p-value is 1 / (shuffles + 1).
    seed : int, default 0
        Of the shuffles.

    Returns
    -------
    RankConsistency

    Examples
    --------
    >>> mcgurk.rank_consistency(mcgurk.example_data()).summary
    """
    require_dataset(data)
    if shuffles is None:
        shuffles = _SHUFFLES if data.rates.size <= _LARGE_STUDY_CELLS else _SHUFFLES_OF_LARGE_STUDY
    require_count("shuffles", shuffles, _FEWEST_SHUFFLES, _MOST_SHUFFLES)
    require_seed(seed)
    if min(data.rates.shape) < 2:
        raise NotEstimableError("Comparing rankings takes at least two participants and two stimuli.")
    rng = np.random.default_rng(seed)
    rows = []
    nulls = []
    notes = []
    correlations = {}
    for ranked, rates in [("participants", data.rates.T), ("stimuli", data.rates)]:
        rankings = _Rankings(rates)
        each = correlations[ranked] = rankings.correlations(rankings.unshuffled(1))[0]
        used = int((~np.isnan(each)).sum())
        if not used:
            notes.append(cannot_be_ranked(ranked))
            continue
        mean, sem = map(float, mean_and_sem(each, 0))
        null = rankings.shuffled_means(shuffles, rng)
        p_value = ((null >= mean - 1e-12).sum() + 1) / (shuffles + 1)
        rows.append((ranked, used, len(each) - used, mean, sem, null.mean(), null.std(), p_value, shuffles))
        nulls.append(pd.DataFrame({"ranking_of": ranked, "shuffle": np.arange(shuffles) + 1, "mean": null}))
        if p_value > LEVEL:
            notes.append(order_not_consistent(ranked, float(p_value)))
    if not rows:
        raise NotEstimableError(" ".join(notes))
    return RankConsistency(
        estimator=None,
        simulated=data.simulated,
        notes=tuple(notes),
        summary=pd.DataFrame(rows, columns=_COLUMNS),
        stimuli=pd.DataFrame({"stimulus": data.stimulus_ids, "spearman": correlations["participants"]}),
        participants=pd.DataFrame({"participant": data.participant_ids, "spearman": correlations["stimuli"]}),
        null=pd.concat(nulls, ignore_index=True),
        seed=seed,
    )


class _Rankings:
    """Each row of a matrix ranks the columns that it has. A shuffle moves rates and ranks within rows."""

    def __init__(self, rates: Array) -> None:
        seen = ~np.isnan(rates)
        self.values = np.nan_to_num(rates)
        scores = standardised(mid_ranks(rates))
        self.constant = np.isnan(scores).all(axis=1)
        self.scores = np.nan_to_num(scores)
        self.column_counts = seen.sum(axis=0)
        # Rows that have the same columns share one overall ranking; rows of one length shuffle together.
        patterns, pattern_of = np.unique(np.packbits(seen, axis=1), axis=0, return_inverse=True)
        self.patterns = np.unpackbits(patterns, axis=1, count=seen.shape[1]).astype(float)
        self.pattern_of = pattern_of.ravel()
        lengths = seen.sum(axis=1)
        self.blocks = [
            np.flatnonzero(seen & (lengths == length)[:, None]).reshape(-1, length)
            for length in np.unique(lengths)
        ]

    def unshuffled(self, count: int) -> Indices:
        """(count, rows, columns): the cell from which each takes its rate."""
        return np.tile(np.arange(self.values.size).reshape(self.values.shape), (count, 1, 1))

    def shuffled_means(self, shuffles: int, rng: np.random.Generator) -> Array:
        at_once = max(1, _CELLS_AT_ONCE // self.values.size)
        means = []
        for done in range(0, shuffles, at_once):
            orders = self.unshuffled(min(at_once, shuffles - done))
            if self.blocks[0].size == self.values.size:
                rng.permuted(orders, axis=2, out=orders)
            else:
                for block in self.blocks:
                    shuffled = rng.permuted(np.broadcast_to(block, (len(orders), *block.shape)), axis=2)
                    orders.reshape(len(orders), -1)[:, block] = shuffled
            each = self.correlations(orders)
            means.append(np.nansum(each, axis=1) / np.maximum((~np.isnan(each)).sum(axis=1), 1))
        return np.concatenate(means)

    def correlations(self, orders: Indices) -> Array:
        """(orders, rows) Spearman correlations with the column means, after each reordering of the cells."""
        means = np.einsum("orc->oc", self.values.take(orders)) / self.column_counts
        overall = self._centred_ranks(np.round(means, DECIMALS))
        length = np.sqrt(np.einsum("opc,opc->op", overall, overall))
        products = np.einsum("orc,orc->or", self.scores.take(orders), overall.take(self.pattern_of, axis=1))
        return np.where(self.constant, np.nan, ratio(products, length[:, self.pattern_of]))

    def _centred_ranks(self, means: Array) -> Array:
        """(orders, patterns, columns): mid-ranks among each pattern's columns, from one sort; 0 elsewhere."""
        count, columns = means.shape
        ranked = np.argsort(means, axis=1)
        places = (ranked + columns * np.arange(count)[:, None]).ravel()
        starts_tie = np.diff(means.take(places).reshape(count, columns), axis=1, prepend=np.nan) != 0
        tie = starts_tie.cumsum() - 1
        # With the orders end to end, a tie lies above the members counted before its start, and below the rest.
        members = self.patterns.take(ranked.ravel(), axis=1)
        counted = np.pad(members.cumsum(axis=1), [(0, 0), (1, 0)])
        at_edges = counted.take(np.append(np.flatnonzero(starts_tie), len(places)), axis=1)
        ranks = np.empty_like(members)
        ranks[:, places] = (at_edges[:, :-1] + at_edges[:, 1:]).take(tie, axis=1)
        middle = self.patterns.sum(axis=1)[:, None] * (2 * np.arange(count) + 1)
        centred = ranks.reshape(-1, count, columns) - middle[..., None]
        return (centred * self.patterns[:, None]).transpose(1, 0, 2)


@note(CAUTION)
def cannot_be_ranked(ranked: str) -> str:
    return f"The {ranked} cannot be ranked: their rates, or their means, do not differ."


@note(CAUTION)
def order_not_consistent(ranked: str, p_value: float) -> str:
    return (
        f"The order of the {ranked} is no more consistent than in shuffled data (p = {p_value:.2f}). The model "
        f"assumes such an order, so do not rely on the fitted differences between {ranked}."
    )

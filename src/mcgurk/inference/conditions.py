"""Does a condition that varies within participants shift the stimuli's disparities?"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from mcgurk.data.dataset import ITEM, Dataset
from mcgurk.data.labels import natural_key
from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import FEWEST_PEOPLE
from mcgurk.model.fitting import require_dataset
from mcgurk.model.hierarchical.effects import (
    NOT_CONVERGED,
    estimate_with,
    population_slopes,
    prior_covariance,
    reference_first,
)
from mcgurk.model.hierarchical.maximising import estimate
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError, OptionError, listing
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import Z_95, Test, holm

MAX_CONDITIONS = 20


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ConditionComparison(Analysis):
    """effects: condition, reference, items, participants (those in both), estimate (the mean shift of disparity
        from the reference to the condition: above 0 is less fusion), low, high (95%), p_value, se, df, p_holm,
        fusion_difference and raw_p_value (people's mean rates, by a paired t-test), direction.
    conditions: condition, observed (the share of trials fused), trials.
    stimuli: item, condition, disparity, disparity_low, disparity_high, observed.
    """

    title = "Condition comparison"

    condition: str
    effects: pd.DataFrame
    conditions: pd.DataFrame
    stimuli: pd.DataFrame

    def body(self) -> list[Block]:
        return [
            f"Mean shift of disparity by '{self.condition}': condition less reference.",
            self.effects.drop(columns=["se", "df", "direction", *["p_holm"] * (len(self.effects) == 1)]),
            "\n".join(self.effects["direction"]),
            self.conditions,
            self.stimuli,
        ]


def compare_conditions(
    data: Dataset, *, reference: str | None = None, calibration: Calibration | None = None
) -> ConditionComparison:
    """For data read with `condition=`. The test allows for people differing in their own shifts."""
    require_dataset(data)
    names, positions = condition_table(data, reference)
    pairs = {(a, b): positions[[a, b]].dropna().to_numpy(dtype=np.intp).T for a, b in combinations(names, 2)}
    observed = data.observed
    in_both = {pair: (observed[:, a] & observed[:, b]).any(axis=1).sum() for pair, (a, b) in pairs.items()}
    pairs = {pair: columns for pair, columns in pairs.items() if in_both[pair] >= FEWEST_PEOPLE}
    if not pairs:
        raise NotEstimableError(
            f"Fewer than {FEWEST_PEOPLE} participants saw one stimulus under two levels of '{data.conditions}'. If "
            "each person had one level, compare them as groups with --by.",
            "condition",
        )
    people = len(data.participant_ids)
    found = estimate_with(data, np.empty((people, 0)), np.zeros(people, np.intp), calibration)
    disparity, converged, rows = found.values[found.model.layout.disparity], found.converged, []
    for (first, second), columns in pairs.items():
        shift, raw, settled = _mean_shift(found.model.counts, columns, disparity[columns].mean(axis=0))
        converged &= settled
        rows.append(
            {"condition": second, "reference": first, "items": columns.shape[1]}
            | {"participants": in_both[first, second], **shift._asdict()}
            | {"fusion_difference": raw.estimate, "raw_p_value": raw.p_value}
        )
    table = pd.DataFrame(rows)
    table["p_holm"] = holm(table["p_value"].to_numpy())
    table["direction"] = [
        f"There is {'less' if row.estimate > 0 else 'more'} fusion with {data.conditions} = {row.condition} than "
        f"with {row.reference}{'' if row.p_holm < 0.05 else ', but not significantly'}."
        for row in table.itertuples()
    ]
    return ConditionComparison(
        estimator="hierarchical",
        simulated=data.simulated,
        notes=() if converged else (NOT_CONVERGED,),
        condition=str(data.conditions),
        effects=table,
        conditions=_condition_means(data, found, names),
        stimuli=_stimuli(data, found),
    )


def condition_table(data: Dataset, reference: str | None = None) -> tuple[list[str], pd.DataFrame]:
    """The conditions, the reference first; and each item's column of the data in each, NaN if it has none."""
    if data.conditions is None:
        raise OptionError("These data have no conditions. Name their column with --condition.", "condition")
    stimuli = data.stimulus_variables[[ITEM, "condition"]].assign(position=range(len(data.stimulus_ids)))
    names = sorted(stimuli["condition"].unique(), key=natural_key)
    if not 2 <= len(names) <= MAX_CONDITIONS:
        raise NotEstimableError(
            f"It takes 2 to {MAX_CONDITIONS} levels, and '{data.conditions}' has {len(names)}: {listing(names)}.",
            "condition",
        )
    names = reference_first(names, reference, data.conditions)
    return names, stimuli.pivot(index=ITEM, columns="condition", values="position")


def _mean_shift(counts: Counts, columns: Indices, disparity: Array) -> tuple[Test, Test, bool]:
    """The shift between two rows of `columns`, the paired test of raw rates, and whether the fit converged.

    If people shift by different amounts, thresholds spread out, and that alone moves mean fusion towards a half.
    So each condition gets its own spread of thresholds, and the shift is what is still needed to match the
    change in people's rates. Its error comes from each person's pull on all this, over both conditions.
    """
    paired = counts.trials[:, columns].min(axis=1) > 0
    people, items = paired.any(axis=1), paired.any(axis=0)
    paired, columns, disparity = paired[people][:, items], columns[:, items], disparity[items]
    fused, trials = (
        part[people][:, columns].transpose(1, 0, 2) * paired for part in (counts.fused, counts.trials)
    )
    count, weight = len(paired), paired / paired.sum(axis=1, keepdims=True)
    changes = (np.diff(fused / np.maximum(trials, 1e-9), axis=0)[0] * weight).sum(axis=1)

    side = np.repeat([0, 1], count)
    layout = Layout(len(disparity), np.column_stack([np.ones(2 * count), side]), side, groups=2)
    found = estimate(
        Counts(np.concatenate(fused), np.concatenate(trials)), layout, disparity, same_noise=True
    )
    sides = found.model.layout.of_people(np.array([0, count]))

    def predicted_change(values: Array) -> Array:
        return np.diff(sides.mean_fusion(values, disparity) @ weight.mean(axis=0))[0]

    # A lower threshold is the same as a higher disparity.
    as_shift = -np.eye(sides.size)[sides.threshold.start + 1]
    slopes = population_slopes(predicted_change, found)
    change_per_shift = slopes @ as_shift
    shift = as_shift @ found.values + (changes.mean() - predicted_change(found.values)) / change_per_shift
    row = as_shift - slopes / change_per_shift
    pull = (found.at.scores @ (row @ found.step.response)).reshape(2, count).sum(axis=0)
    pull += changes / count / change_per_shift
    se = np.sqrt(pull.var(ddof=1) * count + prior_covariance(found, row))
    raw = Test.of(changes.mean(), changes.std(ddof=1) / np.sqrt(count), count - 1)
    return Test.of(shift, se, count - 1), raw, found.converged


def _condition_means(data: Dataset, found: Estimate, names: list[str]) -> pd.DataFrame:
    counts = found.model.counts
    totals = pd.DataFrame({"fused": counts.fused.sum(axis=0), "trials": counts.trials.sum(axis=0)})
    totals = totals.groupby(data.stimulus_variables["condition"].to_numpy()).sum().loc[names]
    observed, trials = (totals["fused"] / totals["trials"]).to_numpy(), totals["trials"].to_numpy()
    return pd.DataFrame({"condition": names, "observed": observed, "trials": trials.round().astype(int)})


def _stimuli(data: Dataset, found: Estimate) -> pd.DataFrame:
    part = found.model.layout.disparity
    disparity, half = found.values[part], Z_95 * np.sqrt(found.step.covariance.diagonal()[part])
    return data.stimuli[[ITEM, "condition"]].assign(
        disparity=disparity,
        disparity_low=disparity - half,
        disparity_high=disparity + half,
        observed=np.nanmean(data.rates, axis=0),
    )

"""One condition, out of a comparison, put as a change in the stimuli: a lower threshold is a higher disparity."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.data.contrasts import Term, margin
from mcgurk.data.dataset import ITEM, Dataset
from mcgurk.data.design import References
from mcgurk.inference.caveats import caveats_of
from mcgurk.inference.comparison import evidence_for, main_effect
from mcgurk.inference.evidence import Effect, Evidence
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitting import require_dataset
from mcgurk.scoring.rules import fusion_name
from mcgurk.support.errors import NotEstimableError, OptionError
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block, table_of
from mcgurk.support.wording import LEVEL, capitalised


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ConditionComparison(Analysis):
    """Intervals are 95%.

    Attributes
    ----------
    effects : DataFrame
        condition, reference, items, participants; estimate (the shift of disparity from the reference to the
        condition, which is minus that of threshold), low, high, p_value, se, df, p_holm; fusion_difference and
        raw_p_value (of people's mean rates); direction (a sentence on those rates).
    conditions : DataFrame
        condition, observed (the share of trials fused), trials, mean_fusion (of people, as tested).
    stimuli : DataFrame
        item, condition, disparity (the item's own, plus the condition's shift), disparity_low, disparity_high,
        observed.
    """

    title = "Condition comparison"

    condition: str
    effects: pd.DataFrame
    conditions: pd.DataFrame
    stimuli: pd.DataFrame

    def body(self) -> list[Block]:
        hidden = ["se", "df", "direction"] if len(self.effects) > 1 else ["se", "df", "direction", "p_holm"]
        return [
            f"Mean shift of disparity by '{self.condition}': condition less reference.",
            self.effects.drop(columns=hidden),
            "\n".join(self.effects["direction"]),
            self.conditions,
            self.stimuli,
        ]


def compare_conditions(
    data: Dataset, *, reference: References = None, calibration: Calibration | None = None
) -> ConditionComparison:
    """Gives `compare`'s test of threshold for every pair of a condition's levels, as a shift of disparity.

    Parameters
    ----------
    data : Dataset
        Read with `condition`. Of several conditions, the first is tested, averaged over the others.
    reference, calibration
        As for `compare`.

    Returns
    -------
    ConditionComparison

    Examples
    --------
    >>> mcgurk.compare_conditions(mcgurk.read("trials.csv", condition="visit")).effects
    """
    require_dataset(data)
    if not data.conditions:
        raise OptionError(
            f"These data have no conditions. Name their column with {option('condition')}.", "condition"
        )
    return conditions_of(evidence_for(data, None, None, reference, calibration))


def conditions_of(evidence: Evidence) -> ConditionComparison:
    """Of the design's first within-person factor, averaged over any other factors."""
    design = evidence.design
    position = next((position for position, factor in enumerate(design.factors) if factor.within), None)
    if position is None:
        raise NotEstimableError(
            "Nobody was tested at two levels of any condition. Different people at each level are groups, which "
            "compare tests.",
            "condition",
        )
    factor = design.factors[position]
    term = main_effect(evidence, factor.name)
    model = evidence.require_model()
    cells = design.data.cells
    rates, trials = design.by_row(cells.rate, np.nan), design.by_row(cells.trials)

    means, stimuli = [], []
    for level in factor.reference_first:
        name, weights = factor.levels[level], margin(design, {position: level})
        rows = design.cells[design.cell, position] == level
        fusion = weights @ design.cell_means(evidence.observed["fusion"])
        observed = np.nansum(rates[rows] * trials[rows]) / trials[rows].sum()
        means.append((name, observed, round(trials[rows].sum()), fusion))
        disparity, low, high = model.disparity_less_shift(
            weights - margin(design, {position: factor.reference})
        )
        columns = {"disparity": disparity, "disparity_low": low, "disparity_high": high}
        by_stimulus = pd.DataFrame(rates[rows]).mean().to_numpy()
        stimuli.append(
            pd.DataFrame(
                {ITEM: design.data.stimulus_ids, "condition": name, **columns, "observed": by_stimulus}
            )
        )
    return ConditionComparison(
        estimator="hierarchical",
        simulated=design.data.simulated,
        rule=design.data.rule,
        notes=(*design.notes, *caveats_of(evidence, [term])),
        condition=factor.name,
        effects=_shifts(evidence, term),
        conditions=pd.DataFrame(means, columns=["condition", "observed", "trials", "mean_fusion"]),
        stimuli=pd.concat(stimuli).sort_index(kind="stable").dropna(ignore_index=True),
    )


def _shifts(evidence: Evidence, term: Term) -> pd.DataFrame:
    """A shift that the data cannot determine is empty, and its row still has the test of the rates."""
    pair = ["level", "reference"]
    fusion = table_of(evidence.effects([term], ["fusion"]), Effect).set_index(pair)
    threshold = (
        table_of(evidence.effects([term], ["threshold"]), Effect).set_index(pair).reindex(fusion.index)
    )
    people, items = evidence.design.data.rates.shape
    subject = capitalised(fusion_name(evidence.design.data.rule))
    columns = {
        "items": items,
        "participants": people,
        "estimate": -threshold["estimate"],
        "low": -threshold["high"],
        "high": -threshold["low"],
        **threshold[["p_value", "se", "df", "p_holm"]],
        "fusion_difference": fusion["estimate"],
        "raw_p_value": fusion["p_value"],
        "direction": [
            f"{subject} is {'higher' if estimate > 0 else 'lower'} with {term.name} = {level} than with {reference}."
            if p_holm < LEVEL
            else f"{subject} with {term.name} = {level} does not differ significantly from that with {reference}."
            for (level, reference), estimate, p_holm in fusion[["estimate", "p_holm"]].itertuples()
        ],
    }
    return pd.DataFrame(columns).rename_axis(["condition", "reference"]).reset_index()

"""One table of people and one of stimuli, on the scale of the study's tests.

The comparison's own estimates draw each person towards their group, so any test of the groups on them would count that
pull as evidence. These are drawn towards the whole sample, by a model that is told nothing of the design.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcgurk.data.cells import ANSWERS
from mcgurk.data.clips import by_clip
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import combinations_of
from mcgurk.data.fixed_conditions import as_participant_variables, fixed_conditions
from mcgurk.data.labels import labelled
from mcgurk.data.variables import category_codes, participant_variables
from mcgurk.inference.evidence import Evidence
from mcgurk.model import flags as flag
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import fit_hierarchical
from mcgurk.model.mishearing import misheard_rates
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import mean_and_sem

FITS_BADLY = "fits badly"
LIKE_GUESSING = "answers like guesses"
NOT_COMPARED = "not in the comparison"
_POOLED = "Each row takes a person's answers over all the conditions."
_ESTIMATES = ["misheard", *(name + end for name in ("threshold", "noise") for end in ("", "_low", "_high"))]


class Misfits(NamedTuple):
    """The ids of those that the model fits badly."""

    participants: Sequence[str] = ()
    stimuli: Sequence[str] = ()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PersonScores(Analysis):
    """Each person's values, to plot or to take to other software. Intervals are 95%.

    Attributes
    ----------
    participants : DataFrame
        A row for each person and condition: participant, the conditions, the named variables, trials, the mean
        shares of the answers, misheard, threshold and noise with _low and _high, and flags. What the data do not give
        has no column.
    stimuli : DataFrame
        stimulus, participants, fusion and fusion_sd (over them), disparity with _low and _high, and flags.
    suitability : tuple of str
        Which analyses the values suit.
    fit : Fit or None
        Behind the values. Its participants are the rows of `participants`.
    conditions : tuple of str
        Those that have rows of their own.
    """

    title = "Scores"

    participants: pd.DataFrame
    stimuli: pd.DataFrame
    suitability: tuple[str, ...]
    fit: Fit | None
    conditions: tuple[str, ...]

    @property
    def parameters(self) -> list[str]:
        """Those of threshold and noise that have a column."""
        return [name for name in ("threshold", "noise") if name in self.participants]

    def body(self) -> list[Block]:
        return [*self.suitability, self.participants, self.stimuli]


def person_scores(
    data: Dataset, evidence: Evidence | None, fitted: Fit | None, misfits: Misfits
) -> PersonScores:
    """From the comparison's model, or else from `fitted`."""
    model = evidence.model if evidence else None
    pooled = [_POOLED] if fitted and not model and data.levels else []
    if pooled:
        data = replace(data, cells=data.cells.merged(data.cells.stimulus, data.cells.level[:, :0]), levels={})
    else:
        data = by_clip(as_participant_variables(data, fixed_conditions(data)))
    firsts, row = combinations_of(np.column_stack([data.cells.person, data.cells.level]))
    ids = pd.Index(data.participant_ids)[data.cells.person[firsts]]
    levels = {
        name: pd.Index(each)[codes]
        for (name, each), codes in zip(data.levels.items(), data.cells.level[firsts].T, strict=True)
    }
    flags = {FITS_BADLY: ids.isin(misfits.participants)}
    if evidence:
        compared = pd.Index(evidence.design.data.participant_ids)
        flags[NOT_COMPARED] = ~ids.isin(compared)
    if evidence and model:
        flags[LIKE_GUESSING] = ids.isin(compared[model.guessers])
        by = [factor.name for factor in evidence.design.factors if not factor.within]
        names = [" · ".join(each) for each in zip(ids, *levels.values(), strict=True)]
        fitted = fit_hierarchical(
            _by_row(data, row, names, by), model.calibration, model.as_one_population(), 0
        )

    table = pd.DataFrame({"participant": ids, **_observed(data, row)})
    if fitted:
        table = table.join(fitted.participants.filter(_ESTIMATES))
        flags = {**fitted.flags, **flags}
    if model and not model.shows_noise:
        table = table.drop(columns=["noise", "noise_low", "noise_high"])
        del flags[flag.NOISE_UNDETERMINED]
    variables = data.participant_variables.reindex(ids).drop(columns=list(levels), errors="ignore")
    table = labelled(variables, table.assign(flags=flag.as_text(flags)), after=1)
    return PersonScores(
        estimator=fitted.method if fitted else None,
        simulated=data.simulated,
        participants=labelled(pd.DataFrame(levels), table, after=1),
        stimuli=_stimuli(data, fitted, misfits.stimuli),
        suitability=(*pooled, *_suitability(data, fitted, shows_noise="noise" in table)),
        fit=fitted,
        conditions=data.conditions,
    )


def _by_row(data: Dataset, row: Indices, names: list[str], by: list[str]) -> Dataset:
    """With each person's conditions as people of their own. Mishearing still goes by their group, as it must."""
    variables = participant_variables(data, by, "by")
    # One is added so that people without a group are one more.
    levels = [category_codes(variables[name])[0] + 1 for name in by]
    misheard = misheard_rates(data, combinations_of(np.column_stack(levels))[1] if by else None)
    cells = replace(data.cells, person=row, level=data.cells.level[:, :0], misheard=misheard)
    return Dataset(
        tuple(names), data.stimulus_ids, cells, simulated=data.simulated, reading_options=data.reading_options
    )


def _observed(data: Dataset, row: Indices) -> dict[str, np.ndarray]:
    cells, stimuli = data.cells, np.bincount(row)
    columns = {} if cells.trials is None else {"trials": np.bincount(row, cells.trials)}
    shares = {"fusion": cells.rate}
    if cells.answers is not None and cells.trials is not None:
        shares = dict(zip(ANSWERS, cells.answers.T / cells.trials, strict=True)) | shares
    return columns | {name: np.bincount(row, values) / stimuli for name, values in shares.items()}


def _stimuli(data: Dataset, fitted: Fit | None, misfits: Sequence[str]) -> pd.DataFrame:
    people = data.observed.sum(axis=0)
    mean, sem = mean_and_sem(data.rates, 0)
    columns = {"participants": people, "fusion": mean, "fusion_sd": sem * np.sqrt(people)}
    table = pd.DataFrame({"stimulus": data.stimulus_ids, **columns})
    flags: dict[str, Mask] = flag.response_flags(data.rates.T)
    # One stimulus has nothing to be stronger or weaker than.
    if fitted and (len(table) > 1 or fitted.calibration):
        table = table.merge(fitted.stimuli.drop(columns="flags"), "left")
    return table.assign(flags=flag.as_text(flags | {FITS_BADLY: table["stimulus"].isin(misfits).to_numpy()}))


def _suitability(data: Dataset, fitted: Fit | None, *, shows_noise: bool) -> tuple[str, ...]:
    observed = (
        "The shares of the answers are as observed, and suit any analysis."
        if data.observed.all()
        else "The shares of the answers are as observed. Not everyone saw the same stimuli, so compare them only "
        "between people who did."
    )
    if fitted is None:
        return (observed,)
    values = "Threshold and noise" if shows_noise else "Thresholds"
    log = " Take the logarithm of noise first." if shows_noise else ""
    scale = (
        "They can be set beside any others that rest on the same calibration."
        if fitted.calibration
        else "Their scale is this study's own, so they cannot be set beside another study's."
    )
    if fitted.method != "hierarchical":
        return (
            observed,
            f"{values} are fitted to each person alone, and have no intervals. They suit description, and tests "
            "of ranks. A flagged value was not measured, so its size means little.",
            scale,
        )
    return (
        observed,
        f"{values} suit plots, and correlations with other measures of the same people.{log} Keep the flagged "
        "rows: leaving them out would drop the most extreme people.",
        "They do not suit testing or measuring how groups or conditions differ: use the report's tests. Each is drawn "
        "towards the middle of the whole sample, so differences come out too small."
        + (
            " A person's lapses of attention pass for noise here, in a correlation too."
            if shows_noise
            else ""
        ),
        scale,
    )

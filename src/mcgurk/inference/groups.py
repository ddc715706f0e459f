"""One variable's groups, out of a comparison: their thresholds and noise, their curves, and a check of the stimuli."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from mcgurk.data.contrasts import margin
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Names, References
from mcgurk.inference.caveats import caveats_of
from mcgurk.inference.comparison import evidence_for, main_effect
from mcgurk.inference.evidence import Effect, Evidence, Overall
from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import PARAMETERS
from mcgurk.model.fitting import fit, require_dataset
from mcgurk.model.group_model import GroupModel
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError, OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block, table_of
from mcgurk.support.statistics import holm, t_p_value, welch
from mcgurk.support.wording import LEVEL

_POINTS_ON_A_CURVE = 81
# The curves run beyond the stimuli by this share of their range, and at least by this much.
_ROOM, _LEAST_ROOM = 0.25, 0.2


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupComparison(Analysis):
    """Intervals are 95%. A difference is `group` less `reference`; for noise it is of the natural logarithm.

    Where the stimuli cannot show noise, it has no rows in `effects` and `overall`, and is the same in all `groups`.

    Attributes
    ----------
    effects : DataFrame
        parameter, group, reference, estimate, low, high, p_value, p_holm (over the pairs), effect_size (in pooled
        SDs between people), ratio, ratio_low, ratio_high (of noise), direction, se, df.
    overall : DataFrame
        parameter, f, df1, df2, p_value: that all groups are alike.
    groups : DataFrame
        group, n, observed (mean fusion), threshold and noise (of the typical member, each with _low and _high),
        threshold_sd, log_noise_sd.
    curves : DataFrame
        group, disparity, predicted, low, high: average fusion.
    crossings : DataFrame
        group, reference, disparity, fusion, more_fusion_below (at lower disparities), among_stimuli.
    stimuli : DataFrame
        group, stimulus, disparity, observed (the group's mean fusion).
    invariance : DataFrame
        stimulus, group, shift (its disparity there less that in the other groups), se, p_value, p_holm, differs.
    other_tests : DataFrame
        test ("raw rate", "two-step"), parameter, group, reference, estimate, low, high, p_value, se, df, estimator:
        Welch's test of mean fusion, and of the least-squares values. Neither is adjusted for covariates.
    """

    title = "Group comparison"

    by: str
    covariates: tuple[str, ...]
    effects: pd.DataFrame
    overall: pd.DataFrame
    groups: pd.DataFrame
    curves: pd.DataFrame
    crossings: pd.DataFrame
    stimuli: pd.DataFrame
    invariance: pd.DataFrame
    other_tests: pd.DataFrame

    def body(self) -> list[Block]:
        adjusted = f", adjusted for {listing(self.covariates)}" if self.covariates else ""
        several = len(self.groups) > 2
        hidden = ["se", "df", "direction"] if several else ["se", "df", "direction", "p_holm"]
        return [
            f"By '{self.by}'{adjusted}. Differences are group less reference; for noise, of its logarithm.",
            self.effects.drop(columns=hidden),
            "\n".join(self.effects["direction"]),
            *(["Do any groups differ?", self.overall] if several else []),
            self.groups,
            *(["The groups' fusion curves cross at:", self.crossings] if len(self.crossings) else []),
            "For reference only (these mislead when groups saw different stimuli):",
            self.other_tests.drop(columns=["se", "df"]),
        ]


def compare_groups(
    data: Dataset,
    by: str,
    *,
    covariates: Names = None,
    reference: References = None,
    calibration: Calibration | None = None,
    seed: int = 0,
) -> GroupComparison:
    """Gives `compare`'s tests of threshold and noise for one variable's groups, with their curves.

    Parameters
    ----------
    data : Dataset
        If it has conditions, the groups are averaged over them.
    by : str
        The participant variable that names the groups.
    covariates, reference, calibration
        As for `compare`.
    seed : int, default 0
        Of the least-squares fit behind the two-step test.

    Returns
    -------
    GroupComparison

    Examples
    --------
    >>> mcgurk.compare_groups(mcgurk.example_data(), "group").crossings
    """
    require_dataset(data)
    if not by:
        raise OptionError(f"Name the variable that gives the groups with {option('by')}.", "by")
    return groups_of(evidence_for(data, by, covariates, reference, calibration), seed)


def groups_of(evidence: Evidence, seed: int) -> GroupComparison:
    """Of the design's first factor, averaged over any others."""
    design, factor = evidence.design, evidence.design.factors[0]
    term = main_effect(evidence, factor.name)
    model = evidence.require_model()
    order = factor.reference_first
    names = [factor.levels[level] for level in order]
    weights = np.array([margin(design, {0: level}) for level in order])
    group_of_row = np.argsort(order)[design.cells[design.cell, 0]]
    group = np.empty(len(design.group), np.intp)
    group[design.person] = group_of_row

    invariance = _invariance(model, group_of_row, names)
    curves, crossings = _curves(model, weights, names)
    notes = [*design.notes, *caveats_of(evidence, [term])]
    if unlike := invariance["stimulus"][invariance["differs"]].unique().tolist():
        notes.append(stimuli_differ_between_groups(unlike))
    elif invariance.empty:
        notes.append(invariance_untested())
    observed = pd.DataFrame(design.data.rates).groupby(group).mean().to_numpy()
    stimuli = {
        "group": np.repeat(np.array(names, dtype=object), observed.shape[1]),
        "stimulus": design.data.stimulus_ids * len(names),
        "disparity": np.tile(model.disparity, len(names)),
        "observed": observed.ravel(),
    }
    effects = evidence.effects([term], PARAMETERS)
    overall = [row for row in evidence.overall([term], effects) if row.parameter in PARAMETERS]
    return GroupComparison(
        estimator="hierarchical",
        simulated=design.data.simulated,
        rule=design.data.rule,
        notes=tuple(notes),
        by=factor.name,
        covariates=tuple(covariate.name for covariate in design.covariates),
        effects=_effects(effects, model),
        overall=table_of(overall, Overall).drop(columns="term"),
        groups=_groups(evidence, weights, names, np.bincount(group)),
        curves=curves,
        crossings=crossings,
        stimuli=pd.DataFrame(stimuli),
        invariance=invariance,
        other_tests=_other_tests(evidence, group, names, seed),
    )


def _effects(effects: Sequence[Effect], model: GroupModel) -> pd.DataFrame:
    rows = [
        (
            row.parameter,
            row.level,
            row.reference,
            row.estimate,
            row.low,
            row.high,
            row.p_value,
            row.p_holm,
            row.estimate / model.spread(row.parameter),
            *(np.exp([row.estimate, row.low, row.high]) if row.parameter == "noise" else [np.nan] * 3),
            f"{row.parameter.capitalize()} is {'higher' if row.estimate > 0 else 'lower'} in {row.level} than in "
            f"{row.reference}{'' if row.p_holm < LEVEL else ', but not significantly'}.",
            row.se,
            row.df,
        )
        for row in effects
    ]
    tests = ["parameter", "group", "reference", "estimate", "low", "high", "p_value", "p_holm"]
    sizes = ["effect_size", "ratio", "ratio_low", "ratio_high"]
    return pd.DataFrame(rows, columns=[*tests, *sizes, "direction", "se", "df"])


def _groups(evidence: Evidence, weights: Array, names: list[str], sizes: Indices) -> pd.DataFrame:
    model = evidence.require_model()
    observed = weights @ evidence.design.cell_means(evidence.observed["fusion"])
    endings = ("", "_low", "_high")
    threshold, noise = (
        model.typical("mean_threshold", weights),
        np.exp(model.typical("mean_log_noise", weights)),
    )
    return pd.DataFrame(
        {
            "group": names,
            "n": sizes,
            "observed": observed,
            **{f"threshold{ending}": each for ending, each in zip(endings, threshold, strict=True)},
            **{f"noise{ending}": each for ending, each in zip(endings, noise, strict=True)},
            "threshold_sd": np.exp(model.typical("log_sd_threshold", weights).estimate),
            "log_noise_sd": np.exp(model.typical("log_sd_log_noise", weights).estimate),
        }
    )


def _curves(model: GroupModel, weights: Array, names: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    tested = model.disparity
    room = max(_ROOM * np.ptp(tested), _LEAST_ROOM)
    disparity = np.linspace(tested.min() - room, tested.max() + room, _POINTS_ON_A_CURVE)
    predicted, low, high = model.curves(weights, disparity)
    curves = {
        "group": np.repeat(np.array(names, dtype=object), len(disparity)),
        "disparity": np.tile(disparity, len(names)),
        "predicted": predicted.ravel(),
        "low": low.ravel(),
        "high": high.ravel(),
    }
    crossings = []
    for first, second in combinations(range(len(names)), 2) if model.shows_noise else ():
        gap = predicted[second] - predicted[first]
        for at in np.flatnonzero(gap[:-1] * gap[1:] < 0):
            place = disparity[at] + gap[at] / (gap[at] - gap[at + 1]) * (disparity[1] - disparity[0])
            fusion = np.interp(place, disparity, predicted[first])
            more_below = names[second if gap[at] > 0 else first]
            among_stimuli = bool(tested.min() <= place <= tested.max())
            crossings.append((names[second], names[first], place, fusion, more_below, among_stimuli))
    columns = ["group", "reference", "disparity", "fusion", "more_fusion_below", "among_stimuli"]
    return pd.DataFrame(curves), pd.DataFrame(crossings, columns=columns)


def _invariance(model: GroupModel, group_of_row: Indices, names: list[str]) -> pd.DataFrame:
    data = model.design.data
    tested, shift, se = model.stimulus_shifts(group_of_row)
    columns = {
        "stimulus": [*data.stimulus_ids] * len(tested),
        "group": np.array(names, dtype=object)[tested].repeat(len(data.stimulus_ids)),
        "shift": shift.ravel(),
        "se": se.ravel(),
    }
    table = pd.DataFrame(columns).dropna(ignore_index=True)
    p_values = t_p_value((table["shift"] / table["se"]).to_numpy(), len(data.participant_ids) - len(names))
    return table.assign(p_value=p_values, p_holm=holm(p_values), differs=holm(p_values) < LEVEL)


def _other_tests(evidence: Evidence, group: Indices, names: list[str], seed: int) -> pd.DataFrame:
    design = evidence.design
    mean_fusion = np.bincount(design.person, evidence.observed["fusion"]) / np.bincount(design.person)
    measures = [("raw rate", "observed rates", "mean fusion", mean_fusion)]
    if evidence.require_model().shows_noise:
        try:
            fitted = fit(design.data, "least-squares", seed=seed, calibration=evidence.calibration)
            measures += [("two-step", fitted.method, name, getattr(fitted, name)) for name in PARAMETERS]
        except NotEstimableError:
            pass  # the model can link stimuli through groups, where least squares needs a person who saw both
    return pd.DataFrame(
        {"test": test, "parameter": parameter, "group": names[second], "reference": names[first]}
        | welch(values[group == first], values[group == second])._asdict()
        | {"estimator": estimator}
        for test, estimator, parameter, values in measures
        for first, second in combinations(range(len(names)), 2)
    )


@note(CAUTION)
def stimuli_differ_between_groups(stimuli: Sequence[str]) -> str:
    return (
        f"Not all stimuli behave alike in the groups: {listing(stimuli)}. Part of a group difference may belong "
        f"to these; repeat the comparison without them ({option('where')}) to see whether it holds."
    )


@note(INFO)
def invariance_untested() -> str:
    return "The groups share too few stimuli to check that these behave alike in them."

"""Do groups differ in threshold or in noise? All groups are fitted at once, on one scale."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.inference.group_curves import group_curves
from mcgurk.inference.grouping import groups_of
from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import PARAMETERS
from mcgurk.model.fitting import fit, require_dataset
from mcgurk.model.hierarchical import effects
from mcgurk.model.hierarchical.effects import coefficient_test
from mcgurk.model.hierarchical.invariance import stimulus_invariance
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import listing
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import Z_95, holm, welch

_FEW_IN_GROUP = 8


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupComparison(Analysis):
    """Intervals are 95%. A difference is `group` less `reference`; for noise it is of the natural logarithm.

    effects: parameter, group, reference, estimate, low, high, p_value, p_holm (over the pairs), effect_size (in
        pooled SDs between people), ratio, ratio_low, ratio_high (of noise), se, df, direction.
    overall: parameter, f, df1, df2, p_value: that all groups are alike.
    groups: group, n, observed (mean fusion), threshold and noise (of the typical member, each with _low and
        _high), threshold_sd, log_noise_sd.
    curves: group, disparity, predicted, low, high: average fusion.
    crossings: group, reference, disparity, fusion, more_fusion_below (at lower disparities), among_stimuli.
    stimuli: group, stimulus, disparity, observed (the group's mean fusion).
    invariance: stimulus, group, shift, se, p_value, p_holm, differs.
    other_tests: test ("raw rate", "two-step"), parameter, group, reference, estimate, low, high, p_value, se,
        df, estimator: Welch's test of mean fusion, and of the least-squares values. Neither is adjusted for covariates.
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
        shown = self.effects.drop(columns=["se", "df", "direction", *["p_holm"] * (not several)])
        return [
            f"By '{self.by}'{adjusted}. Differences are group less reference; for noise, of its logarithm.",
            shown,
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
    covariates: Iterable[str] = (),
    reference: str | None = None,
    calibration: Calibration | None = None,
    seed: int = 0,
) -> GroupComparison:
    """`reference` is the group that others are set against, by default the first in alphabetical order.

    A calibration fixes the disparities only: the groups' populations are what is being asked about.
    """
    require_dataset(data)
    by = data.variable_name(by)
    data, names, index, adjusters, notes = groups_of(data, by, covariates, reference)
    found = estimate_groups(data, index, adjusters.values(), calibration)
    typical = typical_members(found)
    pairs = list(combinations(range(len(names)), 2))
    invariance = stimulus_invariance(found, data.stimulus_ids, names)
    curves, crossings = group_curves(found, typical, names)
    overall = [
        {"parameter": name, **effects.joint_test(found, name, typical[1:] - typical[0])}
        for name in PARAMETERS
    ]
    observed = pd.DataFrame(data.rates).groupby(index).mean().to_numpy()
    return GroupComparison(
        estimator="hierarchical",
        simulated=data.simulated,
        notes=(*notes, *_cautions(found, names, invariance)),
        by=by,
        covariates=tuple(adjusters),
        effects=pd.concat([_effects(found, name, names, pairs) for name in PARAMETERS], ignore_index=True),
        overall=pd.DataFrame(overall),
        groups=_group_table(data, found, names),
        curves=curves,
        crossings=crossings,
        stimuli=pd.DataFrame(
            {
                "group": np.repeat(np.array(names, dtype=object), observed.shape[1]),
                "stimulus": data.stimulus_ids * len(names),
                "disparity": np.tile(found.values[: observed.shape[1]], len(names)),
                "observed": observed.ravel(),
            }
        ),
        invariance=invariance,
        other_tests=_other_tests(data, index, names, pairs, calibration, seed),
    )


def estimate_groups(
    data: Dataset, index: Indices, covariates: Iterable[Array] = (), calibration: Calibration | None = None
) -> Estimate:
    """`index` is each person's group, from 0, the reference."""
    standardised = [(columns - columns.mean(axis=0)) / columns.std(axis=0) for columns in covariates]
    design = np.hstack([np.eye(index.max() + 1)[index, 1:], *standardised])
    return effects.estimate_with(data, design, index, calibration)


def typical_members(found: Estimate) -> Array:
    """Each group's row of the design, at the covariates' overall means."""
    layout = found.model.layout
    rows = np.eye(layout.groups, layout.design.shape[1])
    rows[:, 0] = 1
    return rows


def _effects(found: Estimate, parameter: str, names: list[str], pairs: list[tuple[int, int]]) -> pd.DataFrame:
    typical = typical_members(found)
    tests = pd.DataFrame([coefficient_test(found, parameter, typical[b] - typical[a]) for a, b in pairs])
    table = pd.DataFrame(
        {
            "parameter": parameter,
            "group": [names[b] for _, b in pairs],
            "reference": [names[a] for a, _ in pairs],
        }
    ).join(tests.drop(columns=["se", "df"]))
    table["p_holm"] = holm(tests["p_value"].to_numpy())
    table["effect_size"] = tests["estimate"] / effects.population_sd(found, parameter)
    ratios = np.exp(tests[["estimate", "low", "high"]].to_numpy())
    table[["ratio", "ratio_low", "ratio_high"]] = ratios if parameter == "noise" else np.nan
    table["direction"] = [
        f"{parameter.capitalize()} is {'higher' if row.estimate > 0 else 'lower'} in {row.group} than in "
        f"{row.reference}{'' if row.p_holm < 0.05 else ', but not significantly'}."
        for row in table.itertuples()
    ]
    return table.join(tests[["se", "df"]])


def _group_table(data: Dataset, found: Estimate, names: list[str]) -> pd.DataFrame:
    layout = found.model.layout
    sizes = np.bincount(layout.group)
    observed = np.bincount(layout.group, np.nanmean(data.rates, axis=1)) / sizes
    table = pd.DataFrame({"group": names, "n": sizes, "observed": observed})
    for parameter, unlink in zip(PARAMETERS, (np.positive, np.exp), strict=True):
        ends = [_level(found, parameter, row) for row in typical_members(found)]
        table[[parameter, f"{parameter}_low", f"{parameter}_high"]] = unlink(ends)
    table["threshold_sd"] = np.exp(found.values[layout.log_sd_threshold])
    table["log_noise_sd"] = np.exp(found.values[layout.log_sd_log_noise])
    return table


def _level(found: Estimate, parameter: str, member: Array) -> Array:
    part = effects.coefficients_of(found.model.layout, parameter)
    se = np.sqrt(abs(member @ found.step.covariance[part, part] @ member))
    return member @ found.values[part] + Z_95 * se * np.array([0, -1, 1])


def _other_tests(
    data: Dataset,
    index: Indices,
    names: list[str],
    pairs: list[tuple[int, int]],
    calibration: Calibration | None,
    seed: int,
) -> pd.DataFrame:
    fitted = fit(data, seed=seed, calibration=calibration)
    measures = [("raw rate", "observed rates", "mean fusion", np.nanmean(data.rates, axis=1))]
    measures += [("two-step", fitted.method, name, getattr(fitted, name)) for name in PARAMETERS]
    return pd.DataFrame(
        {"test": test, "parameter": parameter, "group": names[b], "reference": names[a]}
        | welch(values[index == a], values[index == b])._asdict()
        | {"estimator": estimator}
        for test, estimator, parameter, values in measures
        for a, b in pairs
    )


def _cautions(found: Estimate, names: list[str], invariance: pd.DataFrame) -> list[str]:
    notes = [] if found.converged else [effects.NOT_CONVERGED]
    if unlike := list(invariance["stimulus"][invariance["differs"]].unique()):
        notes.append(
            f"Not all stimuli behave alike in the groups: {listing(unlike)}. Part of a group difference may belong "
            "to these; repeat the comparison without them (--where) to see whether it holds."
        )
    if invariance.empty:
        notes.append("The groups share too few stimuli to check that these behave alike in them.")
    sizes = np.bincount(found.model.layout.group)
    if few := [name for name, size in zip(names, sizes, strict=True) if size < _FEW_IN_GROUP]:
        notes.append(
            f"{listing(few)} has fewer than {_FEW_IN_GROUP} participants, so only a very large difference could "
            "show, and the test's error rate has not been checked at that size."
        )
    return notes

"""Tests of what participant variables do to threshold and noise, inside the hierarchical model."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.special import expit, fdtrc, stdtr

from mcgurk.data.dataset import Dataset
from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import FEWEST_PEOPLE
from mcgurk.model.fitting import known_disparities
from mcgurk.model.hierarchical.maximising import counts_of, estimate
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.linking import require_one_scale
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError, OptionError, listing
from mcgurk.support.statistics import TAILS, Test

PARAMETERS = ("threshold", "noise")
_DELTA = 1e-5
NOT_CONVERGED = (
    "The hierarchical fit did not converge, so these intervals and p-values may be wrong. The data probably say "
    "too little about some parameter: use fewer variables, or more people or stimuli."
)


def participant_variables(data: Dataset, names: str | Iterable[str], option: str) -> pd.DataFrame:
    given = list(dict.fromkeys(map(data.variable_name, [names] if isinstance(names, str) else names)))
    table = data.with_variables(given).participant_variables
    for name in given:
        if name not in table:
            raise OptionError(
                f"'{name}' describes stimuli, not participants. For a column that changes within a person, use "
                "--condition.",
                option,
            )
    return table.reindex(index=list(data.participant_ids), columns=given)


def reference_first(names: list[str], reference: str | None, variable: str) -> list[str]:
    if reference is None:
        return names
    chosen = [name for name in names if name.casefold() == str(reference).strip().casefold()]
    if not chosen:
        raise OptionError(f"'{reference}' is not a level of '{variable}': {listing(names)}.", "reference")
    return list(dict.fromkeys(chosen + names))


def estimate_with(
    data: Dataset, predictors: Array, group: Indices, calibration: Calibration | None
) -> Estimate:
    """Both means are linear in `predictors` (people × columns, of about unit size); each group has its own SDs."""
    counts, known = counts_of(data), known_disparities(data, calibration)
    require_one_scale(data, known)
    if len(group) < (needed := predictors.shape[1] + FEWEST_PEOPLE):
        raise NotEstimableError(
            f"These variables take at least {needed} participants; there are {len(group)}."
        )
    design = np.column_stack([np.ones(len(group)), predictors])
    return estimate(counts, Layout(len(data.stimulus_ids), design, group, groups=int(group.max()) + 1), known)


def coefficients_of(layout: Layout, parameter: str) -> slice:
    return layout.threshold if parameter == "threshold" else layout.log_noise


def population_sd(found: Estimate, parameter: str) -> float:
    """Of threshold or of log noise, pooled over groups."""
    layout = found.model.layout
    log_sds = found.values[layout.log_sd_threshold if parameter == "threshold" else layout.log_sd_log_noise]
    return float(np.sqrt(np.exp(2 * log_sds)[layout.group].mean()))


def population_slopes(function: Callable[[Array], Array], found: Estimate) -> Array:
    """Derivatives, along a last axis, of a function of the parameters other than disparities."""
    layout, here = found.model.layout, function(found.values)
    slopes = np.zeros((*np.shape(here), layout.size))
    for index in range(layout.stimuli, layout.size):
        slopes[..., index] = (
            function(found.values + _DELTA * (np.arange(layout.size) == index)) - here
        ) / _DELTA
    return slopes


def prior_covariance(found: Estimate, rows: Array) -> Array:
    """Where the data say little the priors hold the estimates, and people's pulls alone understate our doubt."""
    held = rows @ found.step.covariance
    return (held * found.model.prior_precision) @ held.T


def coefficient_test(found: Estimate, parameter: str, contrast: Array) -> Test:
    """Of a linear combination of one parameter's coefficients; noise is on the log scale."""
    rows, df, leverage = _on_design(found, parameter, contrast[None])
    if parameter == "threshold":
        return _threshold_test(found, rows[0], df, leverage)
    return Test.of(float(rows[0] @ found.values), np.sqrt(_sandwich(found, rows, leverage)[0, 0]), df)


def joint_test(found: Estimate, parameter: str, contrasts: Array) -> dict[str, float]:
    """That several contrasts (rows) are all zero, by Hotelling's approximation."""
    rows, df, leverage = _on_design(found, parameter, contrasts)
    value, count = rows @ found.values, len(rows)
    if parameter == "threshold":
        rows = rows - np.outer(value, _log_spread_gradient(found))
    df2 = max(df - count + 1, 1.0)
    f = (
        float(value @ np.linalg.solve(_sandwich(found, rows, leverage), value))
        / count
        * df2
        / (df2 + count - 1)
    )
    return {"f": f, "df1": count, "df2": df2, "p_value": float(fdtrc(count, df2, f))}


def _threshold_test(found: Estimate, row: Array, df: float, leverage: Array) -> Test:
    """Of a difference between thresholds, `row @ parameters`.

    When stimuli are alike, the scale's unit is poorly known, and that would hide a clear difference. So the test
    is of the difference over the spread of encoded margins, which the data always show, and only the interval
    takes on the unit's uncertainty.
    """
    value, unit_row = float(row @ found.values), _log_spread_gradient(found)
    test = Test.of(value, np.sqrt(_sandwich(found, (row - value * unit_row)[None], leverage)[0, 0]), df)
    nodes, weight = np.polynomial.hermite_e.hermegauss(11)
    units = np.exp(np.sqrt(abs(unit_row @ found.step.covariance @ unit_row)) * nodes)
    # Ends on a grid that holds zero, so that the interval excludes it just when the test is significant.
    ends = np.sort(np.append(np.outer([test.low, test.high], np.geomspace(0.1, 10, 185)), 0))
    below = stdtr(df, (ends[:, None] / units - value) / test.se) @ weight / weight.sum()
    low, high = np.interp(TAILS, below, ends).tolist()
    return test._replace(low=low, high=high)


def _log_spread_gradient(found: Estimate) -> Array:
    """Of log √(typical noise² + SD of thresholds²)."""
    layout = found.model.layout
    log_noise, log_sd = np.zeros(layout.size), layout.scale_readings[1]
    log_noise[layout.log_noise] = layout.design.mean(axis=0)
    share = expit(2 * (log_noise - log_sd) @ found.values)
    return share * log_noise + (1 - share) * log_sd


def _on_design(found: Estimate, parameter: str, contrasts: Array) -> tuple[Array, float, Array]:
    """The contrasts as rows over all parameters, their Satterthwaite degrees of freedom, and people's leverage."""
    layout, count = found.model.layout, len(contrasts)
    rows = np.zeros((count, layout.size))
    rows[:, coefficients_of(layout, parameter)] = contrasts
    solver = np.linalg.pinv(layout.design)
    leverage = np.minimum(np.einsum("pk,kp->p", layout.design, solver), 0.99)
    shares = (np.linalg.qr((contrasts @ solver).T)[0] ** 2).sum(axis=1)
    return rows, float(count * (count + 1) / 2 / (shares**2 / (1 - leverage)).sum()), leverage


def _sandwich(found: Estimate, rows: Array, leverage: Array) -> Array:
    """Covariance from each person's pull on the estimates, which holds when people differ more than modelled."""
    design = found.model.layout.design
    pull = found.at.scores @ (rows @ found.step.response).T
    pull = (pull - design @ np.linalg.lstsq(design, pull)[0]) / np.sqrt(1 - leverage)[:, None]
    return pull.T @ pull + prior_covariance(found, rows)

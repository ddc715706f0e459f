"""The 2024 paper's search for predictors: backward stepwise regression by BIC on the fitted values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from mcgurk.data.clips import clip_names
from mcgurk.data.variables import FEWEST_IN_GROUP, MAX_VARIABLES, Predictors, as_variable, predictors
from mcgurk.model.fitted import Fit, require_fits
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import TAILS, t_p_value

_LEAST_RESIDUAL_DF = 2
# Under such a name, even numbers are labels and no quantity.
_NAMES_OF_LABELS = re.compile(
    r"(id|item|clip|token|file|stimulus|stim|participant|subject|subj|person)([\W_]?(id|code|no|nr|number|name))?",
    re.IGNORECASE,
)

Rows = list[dict[str, Any]]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Stepwise(Analysis):
    """Each table starts with parameter ("threshold", "noise", "disparity"), if it has a regression.

    models: n, selected (the variables kept, joined by ", "; "" for none), r_squared, f, df1, df2, p_value.
    coefficients: of the selected model: variable, term ("intercept", "age", "sex: m vs f"), b, se, low, high
        (95%), t, p_value.
    tests: of every variable, kept or dropped: variable, kept, beside ("selected": the other selected
        variables; "all": all the others; "none"), b (NaN for more than two categories), r_squared_change, f,
        df1, df2, p_value.
    steps: step (0 is the full model), dropped, bic (as R's `step` prints it).
    """

    title = "Stepwise regression by BIC"

    models: pd.DataFrame
    coefficients: pd.DataFrame
    tests: pd.DataFrame
    steps: pd.DataFrame

    def body(self) -> list[Block]:
        tests = self.tests
        dropped = tests[~tests["kept"] & (tests["beside"] == "selected")].drop(columns=["kept", "beside"])
        return [
            self.models.replace({"selected": {"": "(none)"}}),
            self.coefficients.drop(columns="variable"),
            "Dropped variables, each added back to the selected model:",
            dropped,
        ]


def stepwise(fit: Fit, *, covariates: Iterable[str] | None = None) -> Stepwise:
    """Regresses threshold and noise on participant variables, and disparity on stimulus variables.

    Parameters
    ----------
    fit : Fit
    covariates : str or iterable of str, optional
        The variables to try; by default all the named ones.

    Returns
    -------
    Stepwise

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data(), "least-squares")
    >>> mcgurk.stepwise(fit, covariates=["age", "voiced"]).models
    """
    require_fits(fit)
    data = fit.data
    people, stimuli = data.participant_variables, data.stimulus_variables
    if covariates is not None:
        given = [covariates] if isinstance(covariates, str) else covariates
        names = list(dict.fromkeys(map(data.variable_name, given)))
        data = data.with_variables(names)
        people = data.participant_variables.filter(items=names)
        stimuli = data.stimulus_variables.filter(items=[name for name in names if name not in people])
    if people.columns.empty and stimuli.columns.empty:
        raise NotEstimableError(
            f"There are no participant or stimulus variables to regress on. Name columns with {option('covariates')}, "
            f"or give a table with {option('participants')} or {option('stimuli')}.",
            "covariates",
        )
    tables: dict[str, Rows] = {"models": [], "coefficients": [], "tests": [], "steps": []}
    notes: list[Note] = []
    for unit, table, members, outcomes in [
        ("participants", people, data.participant_ids, {"threshold": fit.threshold, "noise": fit.noise}),
        ("stimuli", stimuli, clip_names(data), {"disparity": fit.disparity}),
    ]:
        if table.columns.empty:
            continue
        if len(table.columns) > MAX_VARIABLES:
            notes.append(too_many_variables_to_search(unit, len(table.columns)))
            continue
        usable = _screened(table, members, unit)
        notes += usable.notes
        for parameter, values in outcomes.items() if usable.columns else ():
            try:
                found = _Regression(values[usable.rows], usable, unit).tables()
            except NotEstimableError as error:
                notes.append(no_regression(parameter, str(error)))
                continue
            for name, rows in found.items():
                tables[name] += [{"parameter": parameter, **row} for row in rows]
            notes += _unmeasured(fit, parameter, usable)
    if not tables["models"]:
        raise NotEstimableError(" ".join(["No regression is possible.", *notes]), "covariates")
    notes.append(p_values_after_selection())
    frames = {name: pd.DataFrame(rows) for name, rows in tables.items()}
    return Stepwise(estimator=fit.method, simulated=data.simulated, notes=tuple(notes), **frames)


def _screened(table: pd.DataFrame, members: Sequence[str], unit: str) -> Predictors:
    """Also leaves out the variables that only tell the `members`, one for each row, from each other."""
    labels = [str(name) for name, column in table.items() if _is_label(column, members)]
    usable = predictors(table.drop(columns=labels), unit)
    return replace(usable, notes=(*(variable_only_names(name, unit) for name in labels), *usable.notes))


def _is_label(column: pd.Series, members: Sequence[str]) -> bool:
    """A category for nearly every member explains any outcome. The files of one clip are one member."""
    if _NAMES_OF_LABELS.fullmatch(str(column.name).strip()):
        return True
    variable = as_variable(column)
    if pd.api.types.is_numeric_dtype(variable):
        return False
    categories = variable.nunique()
    of_member = pd.DataFrame({"member": members, "category": variable.to_numpy()}).dropna().drop_duplicates()
    names_clips = categories == len(of_member) < variable.count()
    # A category for most rows is left to `predictors`, which also looks for mistyped numbers.
    too_small = max(len(of_member) / FEWEST_IN_GROUP, 2) < categories <= variable.count() / 2
    return bool(too_small or (names_clips and categories > 1))


def _unmeasured(fit: Fit, parameter: str, usable: Predictors) -> list[Note]:
    if parameter == "disparity":
        return []
    count = int((usable.rows & ~getattr(fit, f"{parameter}_measured")).sum())
    return [regression_includes_unmeasured(parameter, count, int(usable.rows.sum()))] if count else []


class _Regression:
    """Least squares of one outcome on any subset of the variables.

    It is in NumPy because importing statsmodels would take longer than the whole search.
    """

    def __init__(self, outcome: Array, usable: Predictors, unit: str) -> None:
        self.count = len(outcome)
        self.labels = usable.labels
        self.names = list(usable.columns)
        self.owners = np.array([name for name in self.names for _ in self.labels[name]], dtype=object)
        if self.count < (needed := len(self.owners) + 1 + _LEAST_RESIDUAL_DF):
            raise NotEstimableError(
                f"these variables take at least {needed} {unit}, and there are {self.count}. Choose fewer "
                f"with {option('covariates')}."
            )
        if np.ptp(outcome) < 1e-9:
            raise NotEstimableError(f"it is the same for all {unit}.")
        columns = np.column_stack([*usable.columns.values(), outcome])
        self.means, self.spreads = columns.mean(axis=0), columns.std(axis=0)
        # The triangular factor gives every subset's fit, at a cost that does not grow with the rows.
        self.factor = np.asarray(np.linalg.qr((columns - self.means) / self.spreads, mode="r"))

    def solve(self, names: Sequence[str]) -> tuple[Array, float, int]:
        """Standardised slopes, the share of variance left, and the residual degrees of freedom."""
        columns = self.factor[:, :-1][:, np.isin(self.owners, names)]
        outcome = self.factor[:, -1]
        slopes = np.linalg.lstsq(columns, outcome)[0]
        left = max(float(((outcome - columns @ slopes) ** 2).sum()) / self.count, 1e-20)
        return slopes, left, self.count - 1 - len(slopes)

    def bic(self, names: Sequence[str]) -> float:
        _, left, df = self.solve(names)
        return float(
            self.count * np.log(left * self.spreads[-1] ** 2) + (self.count - df) * np.log(self.count)
        )

    def tables(self) -> dict[str, Rows]:
        kept = self.names
        steps: Rows = [{"step": 0, "dropped": "", "bic": self.bic(kept)}]
        while kept:
            bic, weakest = min(((self.bic(_without(kept, name)), name) for name in kept), key=lambda x: x[0])
            if bic >= steps[-1]["bic"]:
                break
            kept = _without(kept, weakest)
            steps.append({"step": len(steps), "dropped": weakest, "bic": bic})
        r_squared, test = self._f_test([], kept)
        return {
            "models": [{"n": self.count, "selected": ", ".join(kept), "r_squared": r_squared, **test}],
            "coefficients": self._coefficients(kept),
            "tests": [
                {"variable": name, "kept": name in kept, "beside": beside, **self._test(name, others)}
                for beside, others in [("selected", kept), ("all", self.names), ("none", [])]
                for name in self.names
            ],
            "steps": steps,
        }

    def _f_test(self, smaller: Sequence[str], larger: Sequence[str]) -> tuple[float, dict[str, float]]:
        (_, before, df_before), (_, after, df2) = self.solve(smaller), self.solve(larger)
        gain = max(before - after, 0.0)
        df1 = df_before - df2
        f = gain / df1 / (after / df2) if df1 else np.nan
        return gain, {"f": f, "df1": df1, "df2": df2, "p_value": float(fdtrc(df1, df2, f))}

    def _test(self, name: str, others: Sequence[str]) -> dict[str, float]:
        gain, test = self._f_test(_without(others, name), [*others, name])
        slopes = [row["b"] for row in self._coefficients([*others, name])[1:] if row["variable"] == name]
        return {"b": slopes[0] if len(slopes) == 1 else np.nan, "r_squared_change": gain, **test}

    def _coefficients(self, names: Sequence[str]) -> Rows:
        chosen = np.flatnonzero(np.isin(self.owners, names))
        slopes, left, df = self.solve(names)
        # Maps the standardised slopes to the intercept and slopes in the variables' own units.
        to_units = np.vstack([-self.means[chosen], np.eye(len(chosen))]) / self.spreads[chosen]
        b = to_units @ slopes * self.spreads[-1]
        variance = ((to_units @ np.linalg.pinv(self.factor[:, chosen])) ** 2).sum(axis=1)
        b[0] = b[0] + self.means[-1]
        variance[0] = variance[0] + 1 / self.count
        se = np.sqrt(variance * left * self.count / df) * self.spreads[-1]
        reach = stdtrit(df, TAILS[1]) * se
        t = b / se
        terms = [label for name in self.names if name in names for label in self.labels[name]]
        columns = {"variable": ["", *self.owners[chosen]], "term": ["intercept", *terms], "b": b, "se": se}
        columns |= {"low": b - reach, "high": b + reach, "t": t, "p_value": t_p_value(t, df)}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _without(names: Sequence[str], name: str) -> list[str]:
    return [other for other in names if other != name]


@note(CAUTION)
def too_many_variables_to_search(unit: str, variables: int) -> str:
    return (
        f"The {unit} have {variables:,} variables; a stepwise search takes at most {MAX_VARIABLES}. Choose some with "
        f"{option('covariates')}."
    )


@note(INFO)
def variable_only_names(name: str, unit: str) -> str:
    return f"'{name}' is left out: it does little more than name the {unit}, so it would seem to explain anything."


@note(INFO)
def no_regression(parameter: str, reason: str) -> str:
    return f"There is no regression of {parameter}: {reason}"


@note(INFO)
def p_values_after_selection() -> str:
    return (
        "The same data chose the variables and tested them, so these p-values are too small. Report them as "
        "exploratory."
    )


@note(CAUTION)
def regression_includes_unmeasured(parameter: str, count: int, people: int) -> str:
    return (
        f"As in the 2024 paper, the regression of {parameter} includes everyone, though it is not measured "
        f"for {count:,} of {people:,} participants. Their values can hide an effect or make one."
    )

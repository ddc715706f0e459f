"""Numbers and lists as they stand in sentences and tables."""

from collections.abc import Sequence
from math import floor, log10
from numbers import Integral, Real
from typing import Any

import pandas as pd

NOTHING = "–"
# A p-value below this is called reliable.
LEVEL = 0.05


def number(value: Any, digits: int = 2) -> str:
    """Words that stand in for a number, such as 'not measured', pass through."""
    if isinstance(value, str):
        return value.replace("-", "−")
    if pd.isna(value):
        return NOTHING
    return f"{value:z,.{digits}f}".replace("-", "−").replace("inf", "∞")


def precise(value: Any) -> str:
    return number(value, 3)


def significant(value: Any) -> str:
    """For values of unknown size, such as regression slopes."""
    return precise(value) if not 0 < abs(value) < 0.01 else number(value, 1 - floor(log10(abs(value))))


def count(value: Any) -> str:
    return number(value, 1).removesuffix(".0")


def percent(value: float, digits: int = 0) -> str:
    return NOTHING if pd.isna(value) else f"{number(100 * value, digits)}%"


def fine_percent(value: float) -> str:
    return percent(value, 1)


def points(value: float, unit: str = " percentage points") -> str:
    """A difference between two proportions."""
    return number(100 * value, 1) + unit


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else precise(value)


def p_phrase(value: float) -> str:
    return f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}"


def interval(low: float, high: float) -> str:
    return f"95% CI {number(low)} to {number(high)}"


def evidence(low: float, high: float, p: float) -> str:
    return f"{interval(low, high)}, {p_phrase(p)}"


def text(value: Any) -> str:
    return "" if pd.isna(value) else str(value)


def words(value: str) -> str:
    """One of our own codes, such as 'mean_fusion', as a label."""
    return capitalised(value.replace("_", " "))


def anything(value: Any) -> str:
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return count(value)
    if isinstance(value, Real):
        return count(value) if float(value).is_integer() else precise(value)
    return text(value)


def counted(amount: float, one: str, many: str | None = None) -> str:
    return f"{count(amount)} {one if amount == 1 else many or one + 's'}"


def joined(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def quoted(names: Sequence[str], word: str = "and") -> str:
    return joined([f"'{name}'" for name in names], word)


def capitalised(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def estimator_name(method: str) -> str:
    return {"least-squares": "least squares", "hierarchical": "hierarchical model"}.get(method, method)


def estimator_phrase(method: str) -> str:
    """As the subject of a sentence."""
    return {"hierarchical": "the hierarchical model", "published": "the published fit"}.get(
        method, estimator_name(method)
    )


def model_name(model: str) -> str:
    """An estimator or a baseline, for a table or an axis."""
    baselines = {
        "person_mean": "Each person's mean",
        "stimulus_mean": "Each stimulus's mean",
        "shared_noise": "NED, shared noise",
    }
    return baselines.get(model, f"NED, {estimator_name(model)}")

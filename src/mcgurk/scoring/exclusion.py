"""Excluding people on their accuracy with congruent syllables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def below(accuracy: NDArray[np.float64], least: float) -> NDArray[np.bool_]:
    # The margin keeps a person who is exactly at the limit, whatever the rounding of thirds.
    return accuracy < least - 1e-9


def accuracy_table(
    people: Sequence[str], correct: NDArray[Any], trials: NDArray[np.intp], least: float
) -> pd.DataFrame:
    """A row for each person. Nobody is excluded without an answered congruent trial."""
    accuracy = correct / np.where(trials > 0, trials, np.nan)
    excluded = below(accuracy, least)
    reason = np.where(trials > 0, "", "no answered congruent trial, so not checked")
    return pd.DataFrame(
        {
            "participant": people,
            "trials": trials,
            "accuracy": accuracy,
            "excluded": excluded,
            "reason": np.where(excluded, f"congruent accuracy below {100 * least:.4g}%", reason),
        }
    )

"""The front door to the estimators."""

from collections.abc import Mapping

import numpy as np

from mcgurk.dataset import Dataset
from mcgurk.errors import NotEstimableError, OptionError, listing, require_choice, require_seed
from mcgurk.estimation.least_squares.solver import solve
from mcgurk.estimation.linking import require_one_scale
from mcgurk.estimation.result import Fit, checked_disparities

METHODS = ("least-squares", "published", "hierarchical")

Calibration = Fit | Mapping[str, float]


def fit(
    data: Dataset, method: str = "least-squares", *, seed: int = 0, calibration: Calibration | None = None
) -> Fit:
    """Fits the model. `calibration`, a fit or a mapping of stimulus to disparity, fixes those disparities."""
    require_choice("method", method, METHODS)
    require_seed(seed)
    disparities = {}
    known = None
    if calibration is not None:
        disparities = (
            calibration.disparities if isinstance(calibration, Fit) else checked_disparities(calibration)
        )
        known = np.array([disparities.get(name, np.nan) for name in data.stimulus_ids])
    require_one_scale(data, known)
    solution = solve(data.rates, known=known, seed=seed, published=method == "published")
    return Fit(data=data, method=method, seed=seed, calibration=disparities, **solution._asdict())

"""The front door to the estimators."""

from dataclasses import replace
from typing import cast

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.model.calibration import Calibration, disparities_of
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit, fit_hierarchical
from mcgurk.model.least_squares_solver import solve
from mcgurk.model.linking import require_one_scale
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError, require_choice, require_seed

METHODS = ("least-squares", "published", "hierarchical")


def fit(
    data: Dataset, method: str = "least-squares", *, seed: int = 0, calibration: Calibration | None = None
) -> Fit:
    """Fits the model. `calibration`, a fit or a mapping of stimulus to disparity, fixes those disparities."""
    require_choice("method", method, METHODS)
    require_seed(seed)
    require_dataset(data)
    disparities = {} if calibration is None else disparities_of(calibration, data.stimulus_ids)
    given = (
        calibration.shared if method == "hierarchical" and isinstance(calibration, HierarchicalFit) else None
    )
    given = given and replace(given, stimuli=tuple(disparities))
    known = known_disparities(data, calibration)
    # A known population supplies the unit, so one known stimulus is then anchor enough.
    require_one_scale(data, known, anchors_needed=1 if given else 2)
    if method == "hierarchical":
        return fit_hierarchical(data, disparities, given, seed)
    solution = solve(data.rates, known=known, seed=seed, published=method == "published")
    return Fit(data=data, method=method, seed=seed, calibration=disparities, **solution._asdict())


def as_hierarchical(source: Dataset | Fit, calibration: Calibration | None = None) -> HierarchicalFit:
    """The fit itself if it is one, and otherwise the hierarchical fit of the data."""
    if isinstance(source, HierarchicalFit):
        return source
    if isinstance(source, Fit):
        return as_hierarchical(source.data, calibration or source.calibration or None)
    return cast(HierarchicalFit, fit(source, "hierarchical", calibration=calibration))


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise OptionError(
            f"Expected a Dataset, not a {type(data).__name__}. Pass it through mcgurk.read first."
        )


def known_disparities(data: Dataset, calibration: Calibration | None) -> Array | None:
    """The calibration's disparity for each stimulus of the data, NaN where it has none."""
    if calibration is None:
        return None
    disparities = disparities_of(calibration, data.stimulus_ids)
    return np.array([disparities.get(name, np.nan) for name in data.stimulus_ids])

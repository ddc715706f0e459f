"""The front door to the estimators."""

from dataclasses import replace
from typing import cast, get_args

import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.model.calibration import Calibration, disparities_of
from mcgurk.model.choosing import Method, Reason, default_method
from mcgurk.model.fitted import Fit
from mcgurk.model.hierarchical_fit import HierarchicalFit, fit_hierarchical
from mcgurk.model.least_squares_solver import solve
from mcgurk.model.linking import require_one_scale
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError, require_choice, require_seed

METHODS: tuple[str, ...] = get_args(Method)


def fit(
    data: Dataset, method: str | None = None, *, seed: int = 0, calibration: Calibration | None = None
) -> Fit:
    """Estimates each person's threshold and noise, and each stimulus's disparity.

    Parameters
    ----------
    data : Dataset
        If it has conditions, each person's answers to a stimulus are added up over them.
    method : {"hierarchical", "least-squares", "published"}, optional
        By default hierarchical wherever the data allow it, and otherwise least squares. The hierarchical model
        needs the numbers of trials, and either five people and two stimuli or a hierarchical `calibration`.
    seed : int, default 0
        Seeds the search of the two least-squares methods.
    calibration : Fit or mapping, optional
        A fit, or a mapping of stimulus to disparity. It fixes those disparities, and so the scale.

    Returns
    -------
    Fit
        A `HierarchicalFit` if the method is hierarchical. Its `method` and `reason` say which was used and why.

    Raises
    ------
    NotEstimableError
        If the design puts people on no common scale, or the data are too few for the `method` that was named.
    OptionError
        If the hierarchical method is named for data that lack the numbers of trials.

    Examples
    --------
    >>> data = mcgurk.example_data()
    >>> mcgurk.fit(data).method
    'hierarchical'
    >>> as_in_the_papers = mcgurk.fit(data, "least-squares")
    """
    require_seed(seed)
    require_dataset(data)
    population = calibration.shared if isinstance(calibration, HierarchicalFit) else None
    reason: Reason = "asked"
    if method is None:
        method, reason = default_method(data, population_given=population is not None)
    require_choice("method", method, METHODS)

    disparities = {} if calibration is None else disparities_of(calibration, data.stimulus_ids)
    known = known_disparities(data, calibration)
    if method == "hierarchical":
        # A known population supplies the unit, so one known stimulus is then anchor enough.
        require_one_scale(data, known, anchors_needed=2 if population is None else 1)
        given = None if population is None else replace(population, stimuli=tuple(disparities))
        return replace(fit_hierarchical(data, disparities, given, seed), reason=reason)
    require_one_scale(data, known)
    solution = solve(data.rates, known=known, seed=seed, published=method == "published")
    return Fit(
        data=data, method=method, reason=reason, seed=seed, calibration=disparities, **solution._asdict()
    )


def as_hierarchical(source: Dataset | Fit, calibration: Calibration | None = None) -> HierarchicalFit:
    """The hierarchical fit of the data. A `calibration` takes the place of a fit's own."""
    if isinstance(source, HierarchicalFit) and calibration is None:
        return source
    if isinstance(source, Fit):
        own = source.calibration or None
        return as_hierarchical(source.data, own if calibration is None else calibration)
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

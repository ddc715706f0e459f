"""Opening a saved fit, and the files of a fit's folder."""

from typing import Any

import msgspec
import numpy as np

from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Factor
from mcgurk.model.fitted import Fit, checked_disparities
from mcgurk.model.group_fit import GroupFit
from mcgurk.model.hierarchical.intervals import Summary
from mcgurk.model.hierarchical.parameters import PRIORS
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.least_squares.rivals import Disagreement
from mcgurk.model.saved.documents import damage_reported, require, require_distinct, require_length
from mcgurk.model.saved.fit_format import FIT, FitDocument, SavedDisagreement, SavedPosterior
from mcgurk.model.saved.format_1 import MatrixData
from mcgurk.model.saved.saved_data import SavedData
from mcgurk.model.saved.saved_parameters import NamedParameters, ParameterVector
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import listing
from mcgurk.support.output import PathLike

_FORMATS = {1: FitDocument[MatrixData, ParameterVector], 2: FitDocument[SavedData, NamedParameters]}


def fit_files(fit: Fit) -> dict[str, bytes]:
    """What an estimator's output folder holds. The tables carry the named variables too."""
    data = fit.data
    observed = data.observed
    errors = np.where(observed, fit.predicted - data.rates, np.nan)
    people = fit.participants.assign(
        observed_mean=np.nanmean(data.rates, axis=1),
        predicted_mean=np.mean(fit.predicted, axis=1, where=observed),
        rmse=np.sqrt(np.nanmean(errors**2, axis=1)),
    )
    tables = {
        "participants.csv": people.merge(
            data.participants, "left", "participant", suffixes=("", "_variable")
        ),
        "stimuli.csv": fit.stimuli.merge(data.stimuli, "left", "stimulus", suffixes=("", "_variable")),
    }
    files = {name: csv_bytes(table, simulated=data.simulated) for name, table in tables.items()}
    return files | {"fit.json": fit.to_json()}


def load(path: PathLike) -> Fit | GroupFit:
    """Opens a fit that `Fit.save` or a command wrote, in this release or an earlier one.

    Parameters
    ----------
    path : str or path
        The file, such as the fit.json of an output folder.

    Returns
    -------
    Fit or GroupFit
        Of the class that was saved. Its data have no `audit` and no unnamed columns.

    Raises
    ------
    DataError
        If the file is not a saved fit, is damaged, or comes from a newer release.

    Examples
    --------
    >>> mcgurk.fit(mcgurk.example_data()).save("fit.json")
    >>> mcgurk.load("fit.json").method
    'hierarchical'
    """
    document = FIT.read(path, _FORMATS)
    with damage_reported(path):
        data = document.data.dataset()
        return _fit_of(document, data) if document.groups is None else _group_fit_of(document, data)


def _group_fit_of(document: FitDocument[Any, Any], data: Dataset) -> GroupFit:
    saved = document.groups
    assert saved is not None
    require(
        document.estimates is None and document.hierarchical is None, "it has 'groups' beside other estimates"
    )
    factors = tuple(Factor(*msgspec.structs.astuple(factor)) for factor in saved.factors)
    sizes = [len(factor.levels) for factor in factors]
    people, cells, rows = len(data.participant_ids), len(saved.cells), len(saved.participant)
    require_distinct("factors", tuple(factor.name for factor in factors))
    require_length(rows, "rows", {"cell": saved.cell, "misheard": saved.misheard})
    for levels in [*saved.cells, [factor.reference for factor in factors]]:
        require(
            len(levels) == len(sizes) and np.less(levels, sizes).all(), "a cell or a reference is no level"
        )
    require(set(saved.cell) == set(range(cells)) and cells, "'cell' does not match 'cells'")
    require(max(saved.participant) < people, "a row has no participant")
    parameters, covariance = saved.shared.arrays()
    require(saved.shared.stimuli == data.stimulus_ids, "the parameters' stimuli are not those of the data")
    names = [name for name in PRIORS if name in parameters or name != "logit_guessers"]
    require(list(parameters) == names, f"the parameters must be {listing(names)}")
    require_length(len(data.stimulus_ids), "stimuli", {"disparity": saved.shared.named["disparity"]})
    for name in parameters.keys() - {"disparity"}:
        require(len(parameters[name]) == 1 or len(parameters[name]) >= cells, f"'{name}' has too few values")
    return GroupFit(
        data=data,
        factors=factors,
        covariates=tuple(saved.covariates),
        cells=np.array(saved.cells, np.intp),
        person=np.array(saved.participant),
        cell=np.array(saved.cell),
        parameters=parameters,
        covariance=covariance,
        shows_noise=saved.shows_noise,
        misheard=None if saved.misheard is None else np.array(saved.misheard),
        threshold_posterior=_summary(saved.threshold_posterior, rows),
        log_noise_posterior=_summary(saved.log_noise_posterior, rows),
        calibration=document.settings.calibration,
        converged=saved.converged,
        version=document.package_version,
    )


def _fit_of(document: FitDocument[Any, Any], data: Dataset) -> Fit:
    settings, estimates, hierarchical = document.settings, document.estimates, document.hierarchical
    if estimates is None:
        raise ValueError("it has no 'estimates'")
    people, stimuli = len(data.participant_ids), len(data.stimulus_ids)
    require_length(people, "participants", {"threshold": estimates.threshold, "noise": estimates.noise})
    require_length(stimuli, "stimuli", {"disparity": estimates.disparity})
    require(
        (hierarchical is not None) == (settings.method == "hierarchical"),
        f"'hierarchical' does not go with the method '{settings.method}'",
    )
    calibration = checked_disparities(settings.calibration) if settings.calibration else {}
    common: dict[str, Any] = {
        "data": data,
        "method": settings.method,
        "reason": settings.reason,
        "seed": settings.seed,
        "calibration": calibration,
        "version": document.package_version,
        "converged": estimates.converged,
        "threshold": np.array(estimates.threshold),
        "noise": np.array(estimates.noise),
        "disparity": np.array(estimates.disparity),
    }
    if hierarchical is None:
        return Fit(**common, rivals=_disagreement(estimates.disagreement, people, stimuli))

    require(data.cells.trials is not None, "a hierarchical fit has no 'trials'")
    shared = hierarchical.shared.shared()
    require(
        shared.stimuli == tuple(dict.fromkeys([*data.stimulus_ids, *calibration])),
        "the shared parameters' stimuli are not those of the data and the calibration",
    )
    misheard = None if hierarchical.misheard is None else np.array(hierarchical.misheard)
    require(
        misheard is None or misheard.shape == (people, stimuli), "'misheard' is not participants × stimuli"
    )
    return HierarchicalFit(
        **common,
        misheard=misheard,
        shared=shared,
        threshold_posterior=_summary(hierarchical.threshold_posterior, people),
        log_noise_posterior=_summary(hierarchical.log_noise_posterior, people),
    )


def _disagreement(saved: SavedDisagreement | None, people: int, stimuli: int) -> Disagreement | None:
    if saved is None:
        return None
    require_length(people, "participants", {"threshold": saved.threshold, "log_noise": saved.log_noise})
    require_length(stimuli, "stimuli", {"disparity": saved.disparity})
    return Disagreement(np.array(saved.threshold), np.array(saved.log_noise), np.array(saved.disparity))


def _summary(saved: SavedPosterior[float], people: int) -> Summary:
    lists = msgspec.structs.asdict(saved)
    require_length(people, "participants", lists)
    summary = Summary(**{name: np.array(values) for name, values in lists.items()})
    require((summary.low <= summary.high).all(), "an interval's 'low' is above its 'high'")
    return summary

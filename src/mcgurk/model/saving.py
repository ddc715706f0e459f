"""Saved fits: versioned JSON with the data, the settings and the estimates."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model.fitted import Fit, checked_disparities
from mcgurk.model.fitting import METHODS
from mcgurk.model.hierarchical.intervals import Summary
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.shared import Shared
from mcgurk.support.arrays import Array
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import DataError, McGurkError, OutputError, require_choice
from mcgurk.support.output import PathLike, write_file

FORMAT_NAME, FORMAT = "mcgurk-fit", 1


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
    return files | {"fit.json": to_json(fit)}


def to_json(fit: Fit) -> bytes:
    return json.dumps(to_document(fit), allow_nan=False).encode("ascii")


def save(fit: Fit, path: PathLike) -> None:
    write_document(path, to_json(fit), FORMAT_NAME)


def write_document(path: PathLike, content: bytes, format_name: str) -> None:
    """Replaces an empty file or an earlier document of this kind, and nothing else."""
    target = Path(path)
    if target.is_file() and target.stat().st_size:
        try:
            read_document(target, format_name, FORMAT)
        except DataError as error:
            raise OutputError(
                f"'{target}' exists and is not a {format_name} file that this release can read, so it is left as "
                "it is. Choose another name."
            ) from error
    write_file(target, content)


def read_document(path: PathLike, format_name: str, newest: int) -> dict[str, Any]:
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise DataError(f"Cannot read '{path}': {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"'{path}' is not a {format_name} file, or is cut short. Save it again.") from error
    if not isinstance(document, dict) or document.get("format") != format_name:
        raise DataError(f"'{path}' is not a {format_name} file.")
    version = document.get("format_version")
    if isinstance(version, int) and version > newest:
        raise DataError(
            f"'{path}' has format {version}, from mcgurk {document.get('package_version')}; this release reads "
            f"up to format {newest}. Upgrade mcgurk to open it."
        )
    return document


def load(path: PathLike) -> Fit:
    """Opens a fit that `Fit.save` or a command wrote."""
    document = read_document(path, FORMAT_NAME, FORMAT)
    try:
        return from_document(document)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, McGurkError) as error:
        raise DataError(
            f"'{path}' is damaged ({type(error).__name__}: {error}). Fit the data again."
        ) from error


def to_document(fit: Fit) -> dict[str, Any]:
    data = fit.data
    return {
        "format": FORMAT_NAME,
        "format_version": FORMAT,
        "package_version": fit.version,
        "settings": {"method": fit.method, "seed": int(fit.seed), "calibration": dict(fit.calibration)},
        "data": {
            "simulated": data.simulated,
            "participants": data.participant_ids,
            "stimuli": data.stimulus_ids,
            "rates": _with_nulls(data.rates),
            "trials": None if data.trials is None else data.trials.tolist(),
            "participant_variables": _columns(data.participant_variables),
            "stimulus_variables": _columns(data.stimulus_variables),
            "condition": None,
            "reading_options": dict(data.reading_options),
        },
        "estimates": {
            "converged": bool(fit.converged),
            **{name: getattr(fit, name).tolist() for name in ("threshold", "noise", "disparity")},
        },
        "hierarchical": _hierarchical_part(fit) if isinstance(fit, HierarchicalFit) else None,
    }


def _hierarchical_part(fit: HierarchicalFit) -> dict[str, Any]:
    def lists(summary: Summary) -> dict[str, list[float]]:
        return {name: values.tolist() for name, values in summary._asdict().items()}

    return {
        "shared": shared_to_document(fit.shared),
        "threshold_posterior": lists(fit.threshold_posterior),
        "log_noise_posterior": lists(fit.log_noise_posterior),
    }


def shared_to_document(shared: Shared) -> dict[str, Any]:
    return {
        "stimuli": shared.stimuli,
        "lapses": shared.lapses,
        "values": shared.values.tolist(),
        "covariance": shared.covariance.tolist(),
    }


def shared_from_document(stored: dict[str, Any]) -> Shared:
    stimuli, lapses = tuple(stored["stimuli"]), bool(stored["lapses"])
    size = Layout.plain(1, len(stimuli), lapses).size
    return Shared(
        stimuli, lapses, _numbers(stored["values"], size), _numbers(stored["covariance"], size, size)
    )


def from_document(document: dict[str, Any]) -> Fit:
    stored, settings, estimates = document["data"], document["settings"], document["estimates"]
    people, stimuli = stored["participants"], stored["stimuli"]
    data = Dataset.from_matrix(
        stored["rates"],
        stored["trials"],
        participant_ids=people,
        stimulus_ids=stimuli,
        participant_variables=pd.DataFrame(stored["participant_variables"], index=people),
        stimulus_variables=pd.DataFrame(stored["stimulus_variables"], index=stimuli),
        simulated=stored["simulated"],
        reading_options=stored["reading_options"],
    )
    if (tuple(people), tuple(stimuli)) != (data.participant_ids, data.stimulus_ids):
        # The estimates follow the stored order, which `Dataset.select` may have chosen.
        rows, columns = pd.Index(data.participant_ids), pd.Index(data.stimulus_ids)
        data = data.select(
            [rows.get_loc(name) for name in people], [columns.get_loc(name) for name in stimuli]
        )
    require_choice("method", settings["method"], METHODS)
    common: dict[str, Any] = {
        "data": data,
        "method": settings["method"],
        "seed": settings["seed"],
        "calibration": checked_disparities(settings["calibration"]) if settings["calibration"] else {},
        "version": document["package_version"],
        "converged": estimates["converged"],
        "threshold": _numbers(estimates["threshold"], len(people)),
        "noise": _numbers(estimates["noise"], len(people)),
        "disparity": _numbers(estimates["disparity"], len(stimuli)),
    }
    if settings["method"] != "hierarchical":
        return Fit(**common)
    part = document["hierarchical"]
    for name in ("threshold_posterior", "log_noise_posterior"):
        common[name] = Summary(*(_numbers(part[name][field], len(people)) for field in Summary._fields))
    return HierarchicalFit(**common, shared=shared_from_document(part["shared"]))


def _numbers(values: Any, *shape: int) -> Array:
    array = np.array(values, dtype=float).reshape(shape)
    if not np.isfinite(array).all():
        raise ValueError("an estimate is missing")
    return array


def _with_nulls(values: Any) -> list[Any]:
    return np.where(pd.isna(values), np.array(None), np.asarray(values, dtype=object)).tolist()


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {name: _with_nulls(column.to_numpy(dtype=object)) for name, column in table.items()}

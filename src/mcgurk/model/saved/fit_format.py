"""The file of a fit. Its formats differ in how they hold the data and the shared parameters."""

from typing import Annotated, Any, Generic, TypeVar

import msgspec
import numpy as np

from mcgurk.model.choosing import Method, Reason
from mcgurk.model.saved.documents import (
    LARGEST,
    Document,
    DocumentKind,
    Ids,
    NonNegative,
    Number,
    Position,
    Saved,
    Share,
)
from mcgurk.model.saved.saved_parameters import NamedParameters

FIT = DocumentKind("mcgurk-fit", newest=2)

Data = TypeVar("Data")
Parameters = TypeVar("Parameters")
Noise = Annotated[float, msgspec.Meta(ge=1 / LARGEST, le=LARGEST)]
LogNoise = Annotated[float, msgspec.Meta(ge=-500, le=500)]  # its exponential is a number
Value = TypeVar("Value")


class SavedSettings(Saved):
    method: Method
    seed: Annotated[int, msgspec.Meta(ge=0)]
    calibration: dict[str, Number]
    reason: Reason = "asked"  # format 1 did not record it


class SavedDisagreement(Saved):
    threshold: list[NonNegative]
    log_noise: list[NonNegative]
    disparity: list[NonNegative]


class SavedEstimates(Saved):
    converged: bool
    threshold: list[Number]
    noise: list[Noise]
    disparity: list[Number]
    disagreement: SavedDisagreement | None = None


class SavedPosterior(Saved, Generic[Value]):
    mean: list[Value]
    low: list[Value]
    high: list[Value]
    sd: list[NonNegative]
    own_data: list[Number]


class SavedHierarchical(Saved, Generic[Parameters], omit_defaults=True):
    shared: Parameters
    threshold_posterior: SavedPosterior[Number]
    log_noise_posterior: SavedPosterior[LogNoise]
    misheard: list[list[Share]] | None = None


class SavedFactor(Saved):
    name: str
    levels: Ids
    reference: Position
    within: bool


class SavedGroups(Saved):
    """`participant`, `cell` and the posteriors have an entry for each person in each condition."""

    converged: bool
    factors: list[SavedFactor]
    covariates: list[str]
    cells: list[list[Position]]
    participant: list[Position]
    cell: list[Position]
    shows_noise: bool
    misheard: list[Share] | None
    shared: NamedParameters
    threshold_posterior: SavedPosterior[Number]
    log_noise_posterior: SavedPosterior[LogNoise]


class FitDocument(Document, Generic[Data, Parameters]):
    """A fit has `estimates`, and `hierarchical` if that is its method. A model with groups has `groups` instead."""

    settings: SavedSettings
    data: Data
    estimates: SavedEstimates | None = None
    hierarchical: SavedHierarchical[Parameters] | None = None
    groups: SavedGroups | None = None

    def json(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=_plain)


def as_lists(arrays: Any) -> dict[str, Any]:
    """The fields of a named tuple of arrays."""
    return {name: values.tolist() for name, values in arrays._asdict().items()}


def _plain(value: object) -> object:
    """A variable may hold anything that pandas can. A date, for one, is saved as text."""
    return value.item() if isinstance(value, np.generic) else str(value)

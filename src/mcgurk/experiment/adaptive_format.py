"""The file of an adaptive test."""

import json
from typing import NamedTuple

import msgspec

from mcgurk.data.dataset import Spoken
from mcgurk.model.saved.documents import Document, DocumentKind, Ids, Saved, Share
from mcgurk.model.saved.saved_parameters import ParameterVector

# The standard library's JSON keeps whatever was typed, even if it is not valid Unicode.
ADAPTIVE_TEST = DocumentKind("mcgurk-adaptive-test", newest=1, parse=json.loads)


class AnsweredTrial(NamedTuple):
    stimulus: str
    response: str | None  # as typed, if it was
    fused: Share | None


class AdaptiveSettings(Saved):
    trials: int
    precision: float | None
    stimuli: Ids
    participant: str | None


class SavedMarking(Saved):
    spoken: dict[str, Spoken]
    rule: str
    fusion: list[str]
    missing: list[str]
    answers: dict[str, str] | str


class AdaptiveDocument(Document):
    settings: AdaptiveSettings
    calibration: ParameterVector
    scoring: SavedMarking
    history: list[AnsweredTrial]

    def json(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self), allow_nan=False).encode("ascii")

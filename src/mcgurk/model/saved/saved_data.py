"""A Dataset in a saved file: its cells, controls, confusions, syllables and named variables, and no other column."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd

from mcgurk.data.cells import ANSWERS, Cells
from mcgurk.data.dataset import Dataset, Spoken
from mcgurk.data.one_sense import LEVEL_OF
from mcgurk.model.saved.documents import (
    Ids,
    NonNegative,
    Position,
    Saved,
    Share,
    require,
    require_distinct,
    require_length,
)
from mcgurk.scoring.rules import RULES
from mcgurk.support.arrays import Array, Indices

# Whole counts stay integers, which are read several times as fast.
Count = Position | NonNegative
Variables = dict[str, list[str | int | float | bool | None]]
ReadingOptions = dict[str, str | int | float | bool | list[str] | dict[str, str]]
# Counts of answers are sums of shares, each rounded.
_ROUNDING = 1e-6
_FUSION = ANSWERS.index("fusion")


class ScoringOptions(msgspec.Struct):
    """Those of the reading options by which an adaptive test scores its answers."""

    rule: str = "fusion"
    fusion: list[str] = msgspec.field(default_factory=list)
    missing: list[str] = msgspec.field(default_factory=list)
    answers: dict[str, str] | str = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        require(self.rule in RULES, f"there is no scoring rule '{self.rule}'")


class SavedAnswers(Saved):
    auditory: list[Count]
    fusion: list[Count]
    visual: list[Count]
    other: list[Count]

    @classmethod
    def of(cls, answers: Array) -> "SavedAnswers":
        return cls(**dict(zip(ANSWERS, map(_counts, answers.T), strict=True)))

    def array(self, rows: int) -> Array:
        columns = {name: getattr(self, name) for name in ANSWERS}
        require_length(rows, "rows", columns)
        return np.column_stack([_floats(column) for column in columns.values()])


class SavedCells(Saved):
    """Columns of the table of cells, which runs by participant, then stimulus, then level."""

    per_participant: list[Position]  # how many cells each one has
    stimulus: list[Position]
    levels: dict[str, list[Position]]
    answers: SavedAnswers | None
    # Each of these is given only where those before it do not give it exactly.
    trials: list[Count] | None  # else the sum of the answers; unknown if there are none
    fused: list[Count] | None  # else the fusion answers
    rate: list[Share] | None  # else fused / trials

    @classmethod
    def of(cls, data: Dataset) -> "SavedCells":
        cells = data.cells
        keys = [cells.person, cells.stimulus, *cells.level.T]
        sizes = [len(each) for each in (data.participant_ids, data.stimulus_ids, *data.levels.values())]
        cells = cells.take(np.argsort(np.ravel_multi_index(keys, sizes), kind="stable"))
        answers, trials, fused = cells.answers, cells.trials, cells.fused
        rate_needed = fused is None or trials is None or not np.array_equal(fused / trials, cells.rate)
        if answers is not None and trials is not None and np.array_equal(answers.sum(axis=1), trials):
            trials = None
        if rate_needed or (
            answers is not None and fused is not None and np.array_equal(answers[:, _FUSION], fused)
        ):
            fused = None
        return cls(
            per_participant=np.bincount(cells.person).tolist(),
            stimulus=cells.stimulus.tolist(),
            levels=dict(zip(data.conditions, cells.level.T.tolist(), strict=True)),
            answers=None if answers is None else SavedAnswers.of(answers),
            trials=None if trials is None else _counts(trials),
            fused=None if fused is None else _counts(fused),
            rate=cells.rate.tolist() if rate_needed else None,
        )

    def cells(self, participants: Ids, stimuli: Ids, levels: Mapping[str, Ids]) -> Cells:
        require(self.levels.keys() == levels.keys(), "'cells' and 'conditions' name different conditions")
        require_length(len(participants), "participants", {"per_participant": self.per_participant})
        count = sum(self.per_participant)
        columns = {"stimulus": self.stimulus, "trials": self.trials, "fused": self.fused, "rate": self.rate}
        require_length(count, "cells", columns)
        require_length(count, "cells", self.levels)

        keys = [
            _each_used(
                "participant", np.repeat(np.arange(len(participants)), self.per_participant), participants
            ),
            _each_used("stimulus", self.stimulus, stimuli),
            *(_each_used(name, self.levels[name], each) for name, each in levels.items()),
        ]
        place = np.ravel_multi_index(keys, [len(each) for each in (participants, stimuli, *levels.values())])
        require((np.diff(place) > 0).all(), "a cell is repeated or out of order")
        level = np.array(keys[2:], np.intp).reshape(len(levels), count).T
        return Cells(keys[0], keys[1], level, *self._amounts(count))

    def _amounts(self, count: int) -> tuple[Array, Array | None, Array | None]:
        """The rates, trials and answers."""
        answers = trials = fused = None
        if self.answers is not None:
            answers = self.answers.array(count)
            trials = answers.sum(axis=1)
            fused = answers[:, _FUSION]
        if self.trials is not None:
            trials = _floats(self.trials)
            _require_total(answers, trials)
        if self.fused is not None:
            fused = _floats(self.fused)
        require(trials is None or trials.all(), "a cell has no trials")
        if self.rate is not None:
            require(self.fused is None, "'cells' has both 'fused' and 'rate'")
            return _floats(self.rate), trials, answers
        if fused is None or trials is None:
            raise ValueError("'cells' has neither counts nor rates")
        return fused / trials, trials, answers


class SavedLabels(Saved):
    """A column of text: its distinct names, and each row's position among them."""

    names: list[str]
    rows: list[Position]

    @classmethod
    def of(cls, column: pd.Series) -> "SavedLabels":
        rows, names = pd.factorize(column, use_na_sentinel=False)
        return cls(["" if pd.isna(name) else str(name) for name in names], rows.tolist())

    def column(self, name: str) -> Any:
        return np.array(self.names, dtype=object)[_each_used(name, self.rows, self.names)]


class SavedControls(Saved):
    labels: dict[str, SavedLabels]
    answers: dict[str, list[Count | None]]
    fused: list[Count | None]
    trials: list[Count]

    @classmethod
    def of(cls, data: Dataset) -> "SavedControls":
        controls = data.controls
        return cls(
            {
                name: SavedLabels.of(controls[name])
                for name in _label_columns(data.levels)
                if name in controls
            },
            {name: _known_counts(controls[name]) for name in ANSWERS},
            _known_counts(controls.reindex(columns=["fused"])["fused"]),
            _counts(controls["trials"].to_numpy(float)),
        )

    def table(self, participants: Ids, levels: Mapping[str, Ids]) -> pd.DataFrame:
        names = [name for name in _label_columns(levels) if name in self.labels]
        known = len(names) == len(self.labels) and {"participant", "modality"} <= self.labels.keys()
        require(known, "'controls' has the wrong columns")
        require_length(len(self.trials), "controls", {name: each.rows for name, each in self.labels.items()})
        require(
            set(self.labels["participant"].names) <= set(participants),
            "'controls' has an unknown participant",
        )
        msgspec.convert(self.labels["modality"].names, list[Literal["congruent", "auditory", "visual"]])
        trials = _floats(self.trials)
        table = pd.DataFrame({name: self.labels[name].column(name) for name in names})
        require(self.answers.keys() == set(ANSWERS), "'controls' has the wrong answers")
        require_length(len(trials), "controls", self.answers | {"fused": self.fused})
        answers = np.array([self.answers[name] for name in ANSWERS], float).T
        fused = np.array(self.fused, float)
        known = ~np.isnan(answers).any(axis=1)
        _require_total(answers[known], trials[known])
        largest = np.fmax(fused, np.nansum(answers, axis=1))
        require((largest < trials + _ROUNDING).all(), "a count in 'controls' is more than its 'trials'")
        table[list(ANSWERS)] = answers
        return table.assign(fused=fused, trials=trials)


class SavedConfusions(Saved):
    labels: dict[str, SavedLabels]
    counts: list[Count]

    @classmethod
    def of(cls, data: Dataset) -> "SavedConfusions":
        table = data.confusions
        labels = {name: SavedLabels.of(table[name]) for name in _confusion_columns(data.levels)}
        return cls(labels, _counts(table["count"].to_numpy(float)))

    def table(self, participants: Ids, levels: Mapping[str, Ids]) -> pd.DataFrame:
        names = _confusion_columns(levels)
        require(self.labels.keys() == set(names), "'confusions' has the wrong columns")
        require_length(
            len(self.counts), "confusions", {name: each.rows for name, each in self.labels.items()}
        )
        known = set(self.labels["participant"].names) <= set(participants)
        require(known, "'confusions' has an unknown participant")
        msgspec.convert(self.labels["modality"].names, list[Literal["auditory", "visual"]])
        table = pd.DataFrame({name: self.labels[name].column(name) for name in names})
        return table.assign(count=_floats(self.counts))


class SavedDescription(Saved):
    """What every format says of the data, beside their numbers."""

    simulated: bool
    participants: Ids
    stimuli: Ids
    participant_variables: Variables
    stimulus_variables: Variables
    reading_options: ReadingOptions

    def described(self, cells: Cells, **rest: Any) -> Dataset:
        require_distinct("participants", self.participants)
        require_distinct("stimuli", self.stimuli)
        msgspec.convert(self.reading_options, ScoringOptions)
        return Dataset(
            self.participants,
            self.stimuli,
            cells,
            participant_variables=_table(self.participant_variables, self.participants, "participants"),
            stimulus_variables=_table(self.stimulus_variables, self.stimuli, "stimuli"),
            simulated=self.simulated,
            reading_options=self.reading_options,
            **rest,
        ).checked()


class SavedSyllables(Saved):
    auditory: str
    visual: str
    expected: str


class SavedData(SavedDescription):
    conditions: dict[str, Ids]
    syllables: dict[str, SavedSyllables]
    cells: SavedCells
    controls: SavedControls | None
    confusions: SavedConfusions | None

    @classmethod
    def of(cls, data: Dataset) -> "SavedData":
        return cls(
            simulated=bool(data.simulated),
            participants=data.participant_ids,
            stimuli=data.stimulus_ids,
            participant_variables=_columns(data.participant_variables),
            stimulus_variables=_columns(data.stimulus_variables),
            reading_options={name: each for name, each in data.reading_options.items() if each is not None},
            conditions=dict(data.levels),
            syllables={name: SavedSyllables(*Spoken(*each)) for name, each in data.syllables.items()},
            cells=SavedCells.of(data),
            controls=SavedControls.of(data) if len(data.controls) else None,
            confusions=SavedConfusions.of(data) if len(data.confusions) else None,
        )

    def dataset(self) -> Dataset:
        for name, levels in self.conditions.items():
            require_distinct(name, levels)
        require(self.syllables.keys() <= set(self.stimuli), "'syllables' has an unknown stimulus")
        saved = {"controls": self.controls, "confusions": self.confusions}
        return self.described(
            self.cells.cells(self.participants, self.stimuli, self.conditions),
            levels=self.conditions,
            syllables={name: Spoken(*msgspec.structs.astuple(each)) for name, each in self.syllables.items()},
            **{name: each.table(self.participants, self.conditions) for name, each in saved.items() if each},
        )


def _label_columns(levels: Mapping[str, Any]) -> list[str]:
    return ["participant", "stimulus", "modality", "sound", *(LEVEL_OF + name for name in levels)]


def _confusion_columns(levels: Mapping[str, Any]) -> list[str]:
    return ["participant", "modality", "presented", "answer", *(LEVEL_OF + name for name in levels)]


def _require_total(answers: Array | None, trials: Array) -> None:
    if answers is not None:
        require((abs(answers.sum(axis=1) - trials) < _ROUNDING).all(), "'answers' do not add up to 'trials'")


def _counts(values: Array) -> list[float]:
    """As integers where all are whole, which halves their size."""
    whole = values.astype(np.int64)
    return (whole if np.array_equal(whole, values) else values).tolist()


def _known_counts(column: pd.Series) -> list[float | None]:
    values = column.to_numpy(float)
    counts = np.full(len(values), None)
    known = ~np.isnan(values)
    counts[known] = _counts(values[known])
    return list(counts)


def _floats(values: Any) -> Array:
    return np.fromiter(values, float, len(values))


def _each_used(name: str, positions: Any, labels: Sequence[str]) -> Indices:
    """Positions among `labels`, which must all occur."""
    array = np.asarray(positions, np.intp)
    require(array.max(initial=-1) < len(labels), f"a position in '{name}' is past the last of its names")
    require(np.bincount(array, minlength=len(labels)).all(), f"a name in '{name}' has no row")
    return array


def _columns(table: pd.DataFrame) -> Variables:
    return {
        str(name): [
            None if absent else value for value, absent in zip(column.tolist(), column.isna(), strict=True)
        ]
        for name, column in table.items()
    }


def _table(columns: Variables, ids: Ids, of_what: str) -> pd.DataFrame:
    require_length(len(ids), of_what, columns)
    return pd.DataFrame(columns, index=list(ids)) if columns else pd.DataFrame()

"""The trials that are never fitted, added up: the Dataset's `controls` and `confusions`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcgurk.data.cells import ANSWERS
from mcgurk.data.labels import in_order, natural_key
from mcgurk.data.one_sense import LEVEL_OF
from mcgurk.reading.columns.presented import Presented
from mcgurk.reading.layouts.answered import DECIMALS, Scores
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.table import Column, combinations
from mcgurk.scoring.syllables import written
from mcgurk.scoring.trial_types import AUDITORY_ONLY, CONGRUENT, VISUAL_ONLY
from mcgurk.support.arrays import Array, Indices, Mask

_MODALITY_OF_CONTROL = {CONGRUENT: "congruent", AUDITORY_ONLY: "auditory", VISUAL_ONLY: "visual"}


@dataclass(frozen=True)
class ControlTrials:
    """The congruent and unisensory records that were scored."""

    records: Records
    presented: Presented
    scores: Scores

    @cached_property
    def _rows(self) -> Indices:
        return np.flatnonzero(self.presented.use.test(_MODALITY_OF_CONTROL.__contains__) & self.scores.scored)

    @cached_property
    def _kinds(self) -> tuple[pd.DataFrame, Indices]:
        """A table of stimulus, modality and sound, and the row in it of each kind of record."""
        presented = self.presented
        each = [
            (
                self.records.stimulus.at(row),
                _MODALITY_OF_CONTROL.get(presented.use.at(row), ""),
                written(presented.pair_at(row).auditory),
            )
            for row in presented.examples
        ]
        return _distinct(each, ["stimulus", "modality", "sound"])

    @cached_property
    def _is_vague(self) -> Mask:
        """Leaving out just the answers that cannot be told apart would bias the rest, so a whole control is vague."""
        labels, of_kind = self._kinds
        vague = self._rows[self.scores.vague[self._rows]]
        return np.bincount(of_kind[self.presented.kind[vague]], minlength=len(labels)) > 0

    def tables(self, people: tuple[str, ...]) -> dict[str, pd.DataFrame]:
        """Of these people, in their order."""
        place = {name: position for position, name in enumerate(people)}
        person = self.records.person
        places = np.array([place.get(name, -1) for name in person.values])
        rows = self._rows[(places >= 0)[person.codes[self._rows]]]
        who = Column(places[person.codes[rows]], list(people))
        control = self._kinds[1][self.presented.kind[rows]]
        alone = self.presented.where(AUDITORY_ONLY)[rows]
        fused = np.where(alone, self.scores.as_mcgurk[self.scores.code[rows]], np.nan)
        vague = self._is_vague[control]
        kept = np.flatnonzero(~(vague & np.isnan(fused)))
        one_sense = np.flatnonzero(~vague & ~self.presented.where(CONGRUENT)[rows])
        return {
            "controls": self._controls(rows[kept], who[kept], control[kept], fused[kept]),
            "confusions": self._confusions(rows[one_sense], who[one_sense]),
        }

    def _controls(self, rows: Indices, who: Column, control: Indices, fused: Array) -> pd.DataFrame:
        if not len(rows):
            return pd.DataFrame()
        table, cell, firsts = self._cells(rows, who, self._kinds[0], control)
        answers = self.scores.counts(cell, rows)
        answers[np.ix_(self._is_vague[control[firsts]], np.array(ANSWERS) != "fusion")] = np.nan
        times = self.scores.times_at(rows)
        return table.assign(
            **dict(zip(ANSWERS, answers.T, strict=True)),
            fused=np.bincount(cell, fused if times is None else fused * times).round(DECIMALS),
            trials=np.bincount(cell, times).astype(float).round(DECIMALS),
        )

    def _confusions(self, rows: Indices, who: Column) -> pd.DataFrame:
        """Each syllable of an answer has an equal share of its trial."""
        scores = self.scores
        each = []
        for code, answers in scores.said.items():
            pair = self.presented.pair_at(scores.examples[code])
            sound = ("auditory", pair.heard.text) if pair.auditory else ("visual", pair.seen.text)
            each += [(*sound, answer) for answer in answers]
        parts = np.zeros(len(scores.examples), np.intp)
        parts[list(scores.said)] = list(map(len, scores.said.values()))
        times = scores.times_at(rows)
        sizes = parts[scores.code[rows]] * (1 if times is None else times > 0)
        if not sizes.any():
            return pd.DataFrame()
        record = np.repeat(np.arange(len(rows)), sizes)
        within = np.arange(len(record)) - (np.cumsum(sizes) - sizes)[record]
        labels, label_of_part = _distinct(each, ["modality", "presented", "answer"])
        label = label_of_part[(np.cumsum(parts) - parts)[scores.code[rows[record]]] + within]
        table, cell, _ = self._cells(rows[record], who[record], labels, label)
        shares = (1 if times is None else times[record]) / sizes[record]
        return table.assign(count=np.bincount(cell, shares).round(DECIMALS))

    def _cells(
        self, rows: Indices, who: Column, labels: pd.DataFrame, label: Indices
    ) -> tuple[pd.DataFrame, Indices, Indices]:
        """A sorted table of person, label and levels; each record's row in it; and each row's first record."""
        levels = {
            LEVEL_OF + name: _in_order(each[rows].compact()) for name, each in self.records.levels.items()
        }
        keys = [who.codes, label, *(level.codes for level in levels.values())]
        cell, firsts = combinations(*keys)
        order = np.lexsort([codes[firsts] for codes in reversed(keys)])
        firsts = firsts[order]
        position = np.empty_like(order)
        position[order] = np.arange(len(order))
        columns = {
            "participant": pd.Series(who.values).array.take(who.codes[firsts]),
            **{name: texts.array.take(label[firsts]) for name, texts in labels.items()},
            **{name: level[firsts].texts() for name, level in levels.items()},
        }
        return pd.DataFrame(columns), position[cell], firsts


def _distinct(each: list[tuple[str, str, str]], columns: list[str]) -> tuple[pd.DataFrame, Indices]:
    """A sorted table of the distinct labels, and the row in it of `each`."""
    distinct = sorted(set(each), key=lambda labels: tuple(map(natural_key, labels)))
    place = {labels: position for position, labels in enumerate(distinct)}
    return pd.DataFrame(distinct, columns=columns), np.array([place[labels] for labels in each])


def _in_order(column: Column) -> Column:
    values = in_order(column.values)
    place = {value: position for position, value in enumerate(values)}
    return Column(np.array([place[value] for value in column.values])[column.codes], values)

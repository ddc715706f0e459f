"""`senses`: hearing and lipreading, from the trials with the sound alone and with the face alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Names
from mcgurk.data.labels import in_order, labelled
from mcgurk.data.one_sense import LEVEL_OF, one_sense_counts
from mcgurk.data.variables import as_categories, participant_variables
from mcgurk.model.fitting import require_dataset
from mcgurk.scoring.exclusion import falls_short
from mcgurk.scoring.rules import MIN_ACCURACY
from mcgurk.scoring.sounds import sound_key
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import TAILS, Z_95
from mcgurk.support.wording import joined, percent

# Keeps a group's column apart from the tables' own, as `LEVEL_OF` does a condition's.
_GROUP_OF = "group of "
_SUMS = ["trials", "correct", "scored", "fused", "of_fitted"]
_MOST_SOUNDS_LISTED = 4


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Senses(Analysis):
    """What `senses` finds. The modality is "auditory" for the sound alone, and "visual" for the face alone.

    Attributes
    ----------
    participants : DataFrame
        participant, the groups, modality, the conditions, trials, accuracy, and mishearing: the share of answers to
        fitted sounds alone that count as fused. Accuracy is NaN where the answers are codes.
    means : DataFrame
        The groups, modality, the conditions, people, and the mean of their accuracy and mishearing, each with the
        _low and _high ends of its 95% interval.
    confusions : DataFrame
        The groups, modality, the conditions, presented, answer, count, and share (of the trials with what was
        presented). Answers are syllables or the study's own words, or else "fusion" or "other".
    participant_confusions : DataFrame
        The same for each participant.
    by, conditions : tuple of str
        The variables in those tables. A trial that has no level of a condition has an empty one.
    notes : tuple of Note
        One for each group that often mishears a sound that is fitted.
    """

    title = "Hearing and lipreading"

    participants: pd.DataFrame
    means: pd.DataFrame
    confusions: pd.DataFrame
    participant_confusions: pd.DataFrame
    by: tuple[str, ...]
    conditions: tuple[str, ...]

    def body(self) -> list[Block]:
        confusions = ["Confusions:", self.confusions] if len(self.confusions) else []
        return ["Means:", self.means.dropna(axis="columns", how="all"), *confusions]


def senses(data: Dataset, by: Names = None) -> Senses:
    """Measures hearing and lipreading: accuracy and confusions with the sound alone and with the face alone.

    Parameters
    ----------
    data : Dataset
        With auditory-only or visual-only trials. The conditions are those that it was read with.
    by : str or sequence of str, optional
        Participant variables that name groups.

    Returns
    -------
    Senses

    Raises
    ------
    NotEstimableError
        If the data have no such trials.

    Examples
    --------
    >>> trials = pd.DataFrame({"id": "p1", "stimulus": ["AbaVga", "Aba", "Aba"], "response": ["da", "ba", "da"]})
    >>> mcgurk.senses(mcgurk.read(trials)).participants["accuracy"].tolist()
    [0.5]
    """
    require_dataset(data)
    study = _OneSense.of(data, by)
    if study.trials.empty:
        raise NotEstimableError(
            "These data have no auditory-only or visual-only trials that can be scored. Such trials have an empty "
            f"syllable, or are marked in the column that {option('modality')} names."
        )
    keys = [*study.group_keys, "modality", *study.level_keys]
    people = _summed(study.trials, ["participant", *keys], _SUMS)
    people["accuracy"] = people["correct"] / people["scored"]
    people["mishearing"] = people["fused"] / people["of_fitted"]
    return Senses(
        estimator=None,
        simulated=data.simulated,
        rule=data.rule,
        notes=tuple(study.notes()),
        participants=_named(people[["participant", *keys, "trials", "accuracy", "mishearing"]]),
        means=_named(_means(people, keys)),
        confusions=_named(_shares(study.confusions, keys)),
        participant_confusions=_named(_shares(study.confusions, ["participant", *keys])),
        by=tuple(study.groups.columns),
        conditions=data.conditions,
    )


def hearing_notes(data: Dataset, by: Names) -> list[Note]:
    """The notes of `senses`, and none for data without such trials."""
    controls = data.controls
    return list(_OneSense.of(data, by).notes()) if len(controls) and controls["fused"].notna().any() else []


@dataclass(frozen=True)
class _OneSense:
    """The unisensory trials, with each person's groups beside them. Their labels sort in the data's own order."""

    data: Dataset
    groups: pd.DataFrame

    @classmethod
    def of(cls, data: Dataset, by: Names) -> "_OneSense":
        variables = participant_variables(data, by or (), "by")
        groups = {name: as_categories(column) for name, column in variables.items()}
        return cls(data, pd.DataFrame(groups, index=variables.index))

    @property
    def group_keys(self) -> list[str]:
        return [_GROUP_OF + name for name in self.groups.columns]

    @property
    def level_keys(self) -> list[str]:
        return [LEVEL_OF + name for name in self.data.conditions]

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self._with_groups(one_sense_counts(self.data.controls, self.data.conditions))

    @cached_property
    def confusions(self) -> pd.DataFrame:
        columns = ["participant", "modality", *self.level_keys, "presented", "answer", "count"]
        return self._with_groups(self.data.confusions.reindex(columns=columns))

    def _with_groups(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.astype({"participant": object}).join(
            self.groups.add_prefix(_GROUP_OF), on="participant"
        )
        orders = {key: in_order(table[key].unique()) for key in self.level_keys}
        orders["participant"] = list(self.data.participant_ids)
        return table.astype({key: pd.CategoricalDtype(order) for key, order in orders.items()})

    def notes(self) -> Iterator[Note]:
        fitted = self.trials[self.trials["fused"].notna()]
        fitted = fitted.assign(
            sound=fitted["sound"].map({each: sound_key(each) for each in set(fitted["sound"])})
        )
        groups: Any = fitted.groupby(self.group_keys, observed=True) if self.group_keys else [((), fitted)]
        for levels, theirs in groups:
            found = [each for _, rows in theirs.groupby("sound") if (each := self._misheard(rows))]
            if found:
                yield _group_mishears(dict(zip(self.groups.columns, levels, strict=True)), found)

    def _misheard(self, rows: pd.DataFrame) -> dict[str, Any] | None:
        """Of one group and sound: over all the conditions, or else in the worst if that is beyond chance."""
        within: dict[str, str] = {}
        overall, _ = _accuracy(rows[_SUMS].sum(min_count=1).to_frame().T)
        if not falls_short(overall, MIN_ACCURACY).item():
            if not self.level_keys:
                return None
            each = _summed(rows, self.level_keys, _SUMS)
            upper = _wilson(*_accuracy(each))[1]
            if upper.min() >= MIN_ACCURACY:
                return None
            within = {key: each[key][upper.argmin()] for key in self.level_keys}
        sound = rows["sound"].iloc[0]
        confusions = self.confusions
        wrong = (confusions["modality"] == "auditory") & (confusions["presented"] == sound)
        wrong &= confusions["participant"].isin(rows["participant"]) & (confusions["answer"] != sound)
        for key, level in within.items():
            rows = rows[rows[key] == level]
            wrong &= confusions[key].astype(str) == level
        errors = confusions[wrong].groupby("answer")["count"].sum()
        sums = rows[_SUMS].sum(min_count=1)
        return {
            "sound": sound,
            "within": {key.removeprefix(LEVEL_OF): level for key, level in within.items() if level},
            "accuracy": sums["correct"] / sums["scored"],
            "fused": sums["fused"] / sums["of_fitted"],
            "heard_as": errors.idxmax() if len(errors) else "",
        }


@note(CAUTION)
def _group_mishears(group: Mapping[str, str], sounds: Sequence[Mapping[str, Any]]) -> str:
    who = f"people of {_described(group)}" if group else "people"
    clauses = [_how_misheard(**each) for each in sounds[:_MOST_SOUNDS_LISTED]]
    if more := len(sounds) - len(clauses):
        clauses.append(f"often misheard {more} more")
    may_inflate = any(each["fused"] for each in sounds)
    consequence = " Some of their observed fusion may be mishearing." if may_inflate else ""
    return f"Without the face, {who} {joined(clauses)}.{consequence}"


def _how_misheard(sound: str, within: Mapping[str, str], accuracy: float, fused: float, heard_as: str) -> str:
    named = f"'{sound}'" if sound else "the sound of the fitted stimuli"
    place = f" within {_described(within)}" if within else ""
    if np.isnan(accuracy):
        return f"gave a fused answer to {named} on {percent(fused)} of trials{place}"
    mistake = (
        f"it was most often taken for '{heard_as}', and " if heard_as not in ("", "fusion", "other") else ""
    )
    return (
        f"heard {named} correctly on {percent(accuracy)} of trials{place} ({mistake}{percent(fused)} of answers "
        "count as fused)"
    )


def _described(levels: Mapping[str, str]) -> str:
    return ", ".join(f"{name} '{level}'" for name, level in levels.items())


def _accuracy(sums: pd.DataFrame) -> tuple[Array, Array]:
    """With its trials. Where the answers are codes, it is at most the share that is not fused."""
    accuracy = (sums["correct"] / sums["scored"]).fillna(1 - sums["fused"] / sums["of_fitted"])
    return accuracy.to_numpy(float), sums["scored"].fillna(sums["of_fitted"]).to_numpy(float)


def _summed(table: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    return table.groupby(keys, observed=True, dropna=False)[columns].sum(min_count=1).reset_index()


def _means(people: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Each interval is Student's over people, widened to Wilson's over trials, as when nobody makes a mistake."""
    groups = people.groupby(keys, observed=True)
    table = groups.size().to_frame("people")
    for measure, trials in [("accuracy", "scored"), ("mishearing", "of_fitted")]:
        mean = groups[measure].mean().to_numpy()
        half = stdtrit(groups[measure].count().to_numpy() - 1, TAILS[1]) * groups[measure].sem().to_numpy()
        low, high = _wilson(mean, groups[trials].sum(min_count=1).to_numpy())
        table[measure] = mean
        table[f"{measure}_low"] = np.minimum(mean - half, low).clip(0, 1)
        table[f"{measure}_high"] = np.maximum(mean + half, high).clip(0, 1)
    return table.reset_index()


def _wilson(share: Array, trials: Array) -> tuple[Array, Array]:
    centre = (share * trials + Z_95**2 / 2) / (trials + Z_95**2)
    half = Z_95 * np.sqrt(share * (1 - share) * trials + Z_95**2 / 4) / (trials + Z_95**2)
    return centre - half, centre + half


def _shares(confusions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    table = _summed(confusions, [*keys, "presented", "answer"], ["count"])
    if "participant" not in keys:
        table = table.dropna(subset=keys).reset_index(drop=True)  # people who have no group
    trials = table.groupby([*keys, "presented"], observed=True, dropna=False)["count"].transform("sum")
    return table.assign(share=table["count"] / trials)


def _named(table: pd.DataFrame) -> pd.DataFrame:
    """With the groups and the conditions under their own names, and as plain text."""
    table = table.astype(dict.fromkeys(table.select_dtypes("category"), object))
    for prefix in (_GROUP_OF, LEVEL_OF):
        keys = [name for name in table.columns if name.startswith(prefix)]
        if keys:
            labels = table[keys].set_axis([key.removeprefix(prefix) for key in keys], axis="columns")
            table = labelled(labels, table.drop(columns=keys), after=list(table.columns).index(keys[0]))
    return table

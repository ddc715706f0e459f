"""The account of how files became counts."""

from dataclasses import dataclass, field
from math import nan

import pandas as pd

from mcgurk.support.results import Block, Result

FATES = ("used", "congruent", "control", "filtered", "unanswered", "unscored", "excluded", "skipped")
TITLES = {
    "columns": "How each column was understood",
    "rows": "What became of the input",
    "answers": "Answers",
    "shares": "Shares of each category, by stimulus",
    "accuracy": "Accuracy on congruent trials",
    "controls": "Controls, which are not fitted",
    "misheard": "Misheard without the face",
}


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Result):
    """How the input was understood. A table that does not apply to the input is empty.

    columns    column, role: every column of the input
    rows       fate, count: every row (every cell, in the matrix and survey layouts) has one of `FATES`
    answers    answer, trial_type, category, count: each distinct answer
    shares     stimulus, trials, auditory, visual, fusion, other: of the trials that are fitted
    accuracy   participant, trials, accuracy, excluded, reason: on congruent trials
    controls   stimulus, reason, count: what was kept out of the fit
    misheard   stimulus, trials, accuracy, heard_as: below 90% correct without the face

    `layout` is matrix, counts, trials or survey; `scoring` says what counted as fused; `no_data` lists people
    with nothing to fit. The congruent figures describe the people kept, and are NaN when there are none.
    """

    notes: tuple[str, ...] = ()
    layout: str = ""
    files: int = 0
    scoring: str = ""
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    answers: pd.DataFrame = field(default_factory=pd.DataFrame)
    shares: pd.DataFrame = field(default_factory=pd.DataFrame)
    accuracy: pd.DataFrame = field(default_factory=pd.DataFrame)
    controls: pd.DataFrame = field(default_factory=pd.DataFrame)
    misheard: pd.DataFrame = field(default_factory=pd.DataFrame)
    excluded: tuple[str, ...] = ()
    no_data: tuple[str, ...] = ()
    congruent_trials: int = 0
    congruent_fusions: float = 0.0
    accuracy_mean: float = nan
    accuracy_sem: float = nan
    accuracy_range: tuple[float, float] = (nan, nan)

    @property
    def summary(self) -> str:
        fates = [(fate, count) for fate, count in self.rows.itertuples(index=False) if count]
        total = sum(count for _, count in fates)
        unit = "cell" if self.layout in ("matrix", "survey") else "row"
        files = f" from {self.files:,} files" if self.files > 1 else ""
        text = (
            f"Read {total:,} {unit}{'s' * (total != 1)}{files} in the {self.layout} layout: "
            f"{', '.join(f'{count:,} {fate}' for fate, count in fates)}. {self.scoring}"
        )
        if self.congruent_trials:
            low, high = self.accuracy_range
            sem = "" if pd.isna(self.accuracy_sem) else f"SEM {self.accuracy_sem:.1%}, "
            text += (
                f" Congruent accuracy of those kept was {self.accuracy_mean:.1%} ({sem}range {low:.1%} to "
                f"{high:.1%}), with fusion answers on {self.congruent_fusions:,.10g} of "
                f"{self.congruent_trials:,} congruent trials."
            )
        return text

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that apply to this input, by attribute."""
        return {name: table for name in TITLES if not (table := getattr(self, name)).empty}

    def blocks(self) -> list[Block]:
        titled = [block for name, table in self.tables().items() for block in (TITLES[name], table)]
        return [self.summary, *self.notes, *titled]

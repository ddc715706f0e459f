"""The account of how files became counts."""

from dataclasses import dataclass, field
from math import nan

import pandas as pd

from mcgurk.support.notes import Note
from mcgurk.support.results import Block, Result
from mcgurk.support.wording import counted

FATES = ("used", "congruent", "control", "filtered", "unanswered", "unscored", "excluded", "skipped")
TITLES = {
    "columns": "How each column was understood",
    "rows": "What became of the input",
    "answers": "Answers",
    "reclassified": "Answers that were given a meaning",
    "shares": "Shares of each category, by stimulus",
    "accuracy": "Accuracy on congruent trials",
    "controls": "Controls, which are not fitted",
    "misheard": "Misheard without the face",
}


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Result):
    """How the input was understood. It is the `audit` of a Dataset that was read.

    A table that does not apply to the input is empty.

    Attributes
    ----------
    summary : str
        One paragraph on what was read, and how it was scored.
    notes : tuple of Note
        Anything that needs the reader's attention.
    layout : {"trials", "counts", "answer counts", "matrix", "survey"}
        The layout of the input.
    files : int
        How many files had rows.
    scoring : str
        What counted as fused.
    fusion_category : str
        What the summary calls the category of fusion: "d, t or th" under a rule that counts other answers too.
    columns : DataFrame
        column, role: every column of the input.
    rows : DataFrame
        fate, count: every row (every cell, in a matrix or a survey) is used, congruent, control, filtered,
        unanswered, unscored, excluded or skipped.
    answers : DataFrame
        answer, trial_type, category, count: each distinct answer.
    shares : DataFrame
        stimulus, trials, auditory, visual, fusion, other: of the trials that are fitted, over all conditions.
    accuracy : DataFrame
        participant, trials, accuracy, excluded, reason: on congruent trials.
    controls : DataFrame
        stimulus, reason, count: what was kept out of the fit.
    misheard : DataFrame
        stimulus, trials, accuracy, heard_as: sounds that are under 90% correct without the face.
    reclassified : DataFrame
        answer, meaning, count: the answers to which the user gave a meaning.
    excluded, no_data : tuple of str
        The people who were excluded, and those with nothing to fit.
    congruent_trials, congruent_fusions : number
        The congruent trials of the people kept, and the fusion answers on them.
    accuracy_mean, accuracy_sem, accuracy_range : float, float, tuple of float
        The congruent accuracy of the people kept; NaN when there are no such trials.

    Examples
    --------
    >>> audit = mcgurk.example_data().audit
    >>> len(audit.excluded)
    5
    """

    notes: tuple[Note, ...] = ()
    layout: str = ""
    files: int = 0
    scoring: str = ""
    fusion_category: str = "fusion"
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    answers: pd.DataFrame = field(default_factory=pd.DataFrame)
    shares: pd.DataFrame = field(default_factory=pd.DataFrame)
    accuracy: pd.DataFrame = field(default_factory=pd.DataFrame)
    controls: pd.DataFrame = field(default_factory=pd.DataFrame)
    misheard: pd.DataFrame = field(default_factory=pd.DataFrame)
    reclassified: pd.DataFrame = field(default_factory=pd.DataFrame)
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
            f"Read {counted(total, unit)}{files} in the {self.layout} layout: "
            f"{', '.join(f'{count:,} {fate}' for fate, count in fates)}. {self.scoring}"
        )
        if self.congruent_trials:
            low, high = self.accuracy_range
            sem = "" if pd.isna(self.accuracy_sem) else f"SEM {self.accuracy_sem:.1%}, "
            text += (
                f" Congruent accuracy of those kept was {self.accuracy_mean:.1%} ({sem}range {low:.1%} to "
                f"{high:.1%}), with {self.fusion_category} answers on {self.congruent_fusions:,.10g} of "
                f"{self.congruent_trials:,} congruent trials."
            )
        return text

    def tables(self) -> dict[str, pd.DataFrame]:
        """Collects the tables that apply to this input.

        Returns
        -------
        dict of DataFrame
            By the name of the attribute.
        """
        return {name: table for name in TITLES if not (table := getattr(self, name)).empty}

    def blocks(self) -> list[Block]:
        titled = [block for name, table in self.tables().items() for block in (TITLES[name], table)]
        return [self.summary, *self.notes, *titled]

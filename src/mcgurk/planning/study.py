"""A proposed study: who is tested, on what, and how often. Drawing one gives counts and the truth."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcgurk.data.dataset import MAX_CELLS, MAX_PARTICIPANTS, MAX_STIMULI, MAX_TRIALS_PER_CELL, Dataset
from mcgurk.data.labels import labelled
from mcgurk.model.sampling import Population, draw_rates
from mcgurk.planning.factorial import COVARIATE, NO_FACTORS, Factorial, TermNames
from mcgurk.planning.perception import FACE_ALONE, SOUND_ALONE, Perception, SenseDraw
from mcgurk.reading.reader import read
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import (
    DataError,
    OptionError,
    listing,
    require_between,
    require_choice,
    require_count,
)
from mcgurk.support.remedies import option
from mcgurk.support.wording import counted, percent

COMPLETE, BY_GROUP, PAPER = DESIGNS = ("complete", "by-group", "paper")
EQUAL_SHARE = 0.5
FEWEST_STIMULI_BY_GROUP = 4
# The SD of a person's change between conditions, over the SD between people: 0.15 where that is 0.4.
_USUAL_CHANGE = 0.375
# Beyond this, `compare` would take the gaps for the design and not for dropouts.
_MOST_DROPOUT = 0.7
# In the 2015 paper, only this share of the people saw the stimuli in these positions.
_GAPS_OF_2015 = [(66 / 165, [1, 4, 6, 7]), (88 / 165, [5])]
_STREAM_OF_SENSES = 2
_ROUNDING = 1e-9

Stimuli = int | Iterable[str] | None
Trials = int | Mapping[str, int]


class Draw(NamedTuple):
    """A row is a person in a condition, and rows run through the conditions of each person in turn."""

    threshold: Array  # of each row
    noise: Array
    covariate: Array | None  # of each person
    fused: Indices  # rows × stimuli
    trials: Indices
    senses: SenseDraw | None = None

    @property
    def rates(self) -> Array:
        """NaN where unseen."""
        return self.fused / np.where(self.trials > 0, self.trials, np.nan)


@dataclass(frozen=True)
class Study:
    """In every cell of the design, people are those of `population` with their means shifted.

    gaps            whether it has the 2015 paper's unseen cells
    share           of the people who are in the second of two groups
    change_sd       the SD of people's changes in threshold between two conditions; None is the usual one
    dropout         the share of each group who have only the first level of the first condition
    background      differences in threshold on terms other than the tested one
    perception      None for a study that has only fused and not fused answers to McGurk stimuli
    *_shift         the effect on the tested term
    """

    population: Population
    repetitions: tuple[int, ...]
    people: int
    factors: Factorial = NO_FACTORS
    design: str = COMPLETE
    gaps: bool = False
    seen: int | None = None
    share: float = EQUAL_SHARE
    change_sd: float | None = None
    dropout: float = 0.0
    background: Mapping[TermNames, float] = field(default_factory=dict)
    perception: Perception | None = None
    threshold_shift: float = 0.0
    log_noise_shift: float = 0.0

    def __post_init__(self) -> None:
        stimuli, factors = len(self.repetitions), self.factors
        require_count("people", self.people, 1, self.most_people)
        require_choice("design", self.design, DESIGNS)
        require_between("share", self.share, 0, 1)
        if self.share != EQUAL_SHARE and factors.groups != 2:
            reason = "More than two are of equal size." if factors.between else "This design has none."
            raise OptionError(f"{option('share')} is for two groups. {reason}", "share")
        if self.design == BY_GROUP and (factors.groups != 2 or stimuli < FEWEST_STIMULI_BY_GROUP):
            raise OptionError(
                f"{option('design', BY_GROUP)} takes two groups and at least {FEWEST_STIMULI_BY_GROUP} stimuli.",
                "design",
            )
        if self.seen is not None:
            require_count("seen", self.seen, 1, stimuli)
        require_between("dropout", self.dropout, 0, _MOST_DROPOUT, ends=True)
        if self.change_sd is not None:
            # At this limit, a person's conditions are as unrelated as different people.
            require_between("change_sd", self.change_sd, 0, sqrt(2) * self.population.threshold_sd, ends=True)
        if not factors.within and (self.dropout or self.change_sd is not None):
            keyword = "dropout" if self.dropout else "change_sd"
            raise OptionError(
                f"{option(keyword)} is for people who are tested more than once. Name their conditions with "
                f"{option('conditions')}.",
                keyword,
            )

    @property
    def most_people(self) -> int:
        return min(MAX_PARTICIPANTS, MAX_CELLS // (len(self.repetitions) * self.factors.conditions))

    @property
    def rows(self) -> int:
        return self.people * self.factors.conditions

    @property
    def stimuli_each(self) -> int:
        """How many stimuli a person sees."""
        offered = len(self.repetitions) - self._withheld
        return min(self.seen or offered, offered)

    @property
    def _withheld(self) -> int:
        """How many stimuli a group is not shown: the strongest for the first group, the weakest for the second."""
        return len(self.repetitions) // 3 if self.design == BY_GROUP else 0

    @cached_property
    def disparity(self) -> Array:
        return np.array(list(self.population.disparities.values()), dtype=float)

    @property
    def stability(self) -> float:
        """The correlation r of a person's values in two conditions. Their change has the variance 2 (1 − r) SD²."""
        spread = self.population.threshold_sd
        change = self.change_sd / spread if self.change_sd is not None and spread else _USUAL_CHANGE
        return max(1 - change**2 / 2, 0)

    def group_sizes(self, people: int | None = None) -> Indices:
        """In this study, or in one like it with so many `people`."""
        people, groups = people or self.people, self.factors.groups
        if groups == 2:
            second = int(people * self.share + _ROUNDING)
            return np.array([people - second, second])
        return people // groups + (np.arange(groups) < people % groups)

    def dropouts(self, sizes: Indices) -> Indices:
        return np.floor(sizes * self.dropout + 0.5).astype(np.intp)

    @cached_property
    def group(self) -> Indices:
        """Of each person. Groups alternate, so that gaps in the design fall on all alike."""
        if self.factors.groups == 2:
            return _evenly(int(self.group_sizes()[1]), self.people).astype(np.intp)
        return np.arange(self.people) % self.factors.groups

    @cached_property
    def stays(self) -> Mask:
        """Who does not drop out."""
        sizes = self.group_sizes()
        stays = np.ones(self.people, bool)
        for group in np.flatnonzero(lost := self.dropouts(sizes)):
            stays[self.group == group] = ~_evenly(lost[group], sizes[group])
        return stays

    @cached_property
    def cell(self) -> Indices:
        """Of each row."""
        conditions = self.factors.conditions
        return (conditions * self.group[:, None] + np.arange(conditions)).ravel()

    @cached_property
    def background_shifts(self) -> Array:
        """Of each cell's mean threshold."""
        none = np.zeros(len(self.factors.cell_labels))
        return sum((size * self.factors.pattern(term) for term, size in self.background.items()), none)

    @property
    def mishearing(self) -> Array:
        """Each cell's mean rate."""
        rates = self.perception.mishearing if self.perception else np.zeros(self.factors.groups)
        return np.repeat(rates, self.factors.conditions)

    @cached_property
    def _pattern_and_background(self) -> tuple[Array, Array]:
        return self.factors.pattern(self.factors.term)[self.cell], self.background_shifts[self.cell]

    def draw(self, seed: int) -> Draw:
        """The order of the random draws must stay, so that a seed keeps giving the same study."""
        rng = np.random.default_rng(seed)
        threshold, noise = self._people(rng)
        pattern, background = self._pattern_and_background
        covariate = None
        if self.factors.has_covariate:
            covariate = rng.standard_normal(self.people)
            pattern = covariate.repeat(self.factors.conditions)
        if self.threshold_shift or self.background:
            threshold = threshold + self.threshold_shift * pattern + background
        if self.log_noise_shift:
            noise = noise * np.exp(self.log_noise_shift * pattern)
        trials = self._planned_trials if self.seen is None else self._by_row(self._chosen(self.seen, rng))
        if self.perception is None:
            fused = rng.binomial(trials, draw_rates(self.population, threshold, noise, self.disparity, rng))
            return Draw(threshold, noise, covariate, fused, trials)
        # A stream of their own, so that a seed gives the same thresholds and noise with or without them.
        own_rng = np.random.default_rng([seed, _STREAM_OF_SENSES])
        traits = self.perception.draw_traits(self.group, own_rng)
        misheard = traits.mishearing.repeat(self.factors.conditions)[:, None]
        rates = draw_rates(self.population, threshold, noise, self.disparity, rng, misheard)
        fused = rng.binomial(trials, rates)
        senses = self.perception.draw_counts(traits, fused, trials, self.population.lapse, own_rng)
        return Draw(threshold, noise, covariate, fused, trials, senses)

    def _people(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """A row's standard scores are √r × the person's + √(1 − r) × its own, so each condition has the same SDs."""
        scores = rng.standard_normal((2, self.people))
        if self.factors.within:
            lasting = sqrt(self.stability) * scores.repeat(self.factors.conditions, axis=1)
            scores = lasting + sqrt(1 - self.stability) * rng.standard_normal(lasting.shape)
        return self.population.people_at(scores[0], scores[1])

    @cached_property
    def _offered(self) -> Indices:
        """People × stimuli: the trials, before any stimuli are chosen at random."""
        trials = np.tile(self.repetitions, (self.people, 1))
        for share, stimuli in _GAPS_OF_2015 if self.gaps else ():
            trials[round(self.people * share) :, stimuli] = 0
        if self.design == BY_GROUP:
            order = np.argsort(self.disparity)
            trials[np.ix_(self.group == 0, order[: self._withheld])] = 0
            trials[np.ix_(self.group == 1, order[-self._withheld :])] = 0
        return trials

    @cached_property
    def _planned_trials(self) -> Indices:
        return self._by_row(self._offered)

    def _chosen(self, count: int, rng: np.random.Generator) -> Indices:
        offered = self._offered
        places = (rng.random(offered.shape) + (offered == 0)).argsort(axis=1).argsort(axis=1)
        return np.where(places < count, offered, 0)

    def _by_row(self, trials: Indices) -> Indices:
        """A person has the same stimuli in every condition that they come to."""
        if not self.factors.within:
            return trials
        conditions = self.factors.conditions
        first_levels = next(iter(self.factors.within.values()))
        comes = self.stays[:, None] | (np.arange(conditions) < conditions // len(first_levels))
        return trials.repeat(conditions, axis=0) * comes.reshape(-1, 1)

    def _variables(self, draw: Draw) -> pd.DataFrame:
        """Of each person."""
        variables = self.factors.labels(self.group * self.factors.conditions)[list(self.factors.between)]
        return variables if draw.covariate is None else variables.assign(**{COVARIATE: draw.covariate})

    def tallies(self, draw: Draw) -> pd.DataFrame | None:
        """participant, stimulus, the conditions, the syllables and the counts of each answer, if those were drawn."""
        if draw.senses is None:
            return None
        table = draw.senses.tallies(list(self.population.disparities), draw.fused, draw.trials)
        row = table.index.to_numpy()
        ids = np.array(participant_ids(self.people), dtype=object)
        table.insert(0, "participant", ids[row // self.factors.conditions])
        conditions = self.factors.labels(self.cell[row])[list(self.factors.within)]
        return labelled(conditions, table.reset_index(drop=True), after=2)

    def dataset(self, draw: Draw) -> Dataset:
        def by_condition(rows: Array | Indices) -> Array:
            shape = self.people, *map(len, self.factors.within.values()), len(self.repetitions)
            return np.moveaxis(rows.reshape(shape), -1, 1).astype(float)

        variables = self._variables(draw)
        if (tallies := self.tallies(draw)) is not None:
            data = _read_back(tallies, list(self.factors.within))
            variables = variables.set_axis(participant_ids(self.people))
            return replace(
                data,
                participant_variables=pd.DataFrame() if variables.columns.empty else variables,
                simulated=True,
                reading_options={"rule": data.rule},
                audit=None,
            )
        return Dataset.from_matrix(
            by_condition(draw.rates),
            by_condition(draw.trials),
            participant_ids=participant_ids(self.people),
            stimulus_ids=list(self.population.disparities),
            levels=self.factors.within,
            participant_variables=pd.DataFrame() if variables.columns.empty else variables,
            simulated=True,
        )

    def truth(self, draw: Draw) -> pd.DataFrame:
        """participant, threshold, noise, any traits, and the variables: a row for each person in each condition."""
        person = np.arange(self.people).repeat(self.factors.conditions)
        ids = np.array(participant_ids(self.people), dtype=object)[person]
        table = pd.DataFrame({"participant": ids, "threshold": draw.threshold, "noise": draw.noise})
        if draw.senses is not None:
            table = table.assign(
                **{name: each[person] for name, each in draw.senses.traits._asdict().items()}
            )
        table = labelled(self.factors.labels(self.cell), table, after=len(table.columns))
        return table if draw.covariate is None else table.assign(covariate=draw.covariate[person])

    def describe(self) -> str:
        people = f"{self.people:,} people"
        if self.factors.between:
            people += f" ({' + '.join(f'{size:,}' for size in self.group_sizes())})"
        parts = [people, counted(len(self.repetitions), "stimulus", "stimuli")]
        if self.seen is not None:
            parts.append(f"of which each person sees {'up to ' if self.gaps else ''}{self.stimuli_each}")
        if self.design == BY_GROUP:
            parts.append(f"the groups sharing the middle {len(self.repetitions) - 2 * self._withheld}")
        if self.gaps:
            parts.append("with the 2015 paper's gaps")
        least, most = min(self.repetitions), max(self.repetitions)
        times = counted(most, "trial") if least == most else f"{least:,} to {most:,} trials"
        parts.append(f"{times} of each")
        if self.factors.within:
            within = self.factors.within.items()
            parts[-1] += " at " + " and ".join(f"{len(levels)} levels of {name}" for name, levels in within)
            change = self.population.threshold_sd * sqrt(2 * (1 - self.stability))
            parts.append(f"people's changes in threshold having an SD of {change:.2g}")
        if self.dropout:
            parts.append(f"{percent(self.dropout)} dropping out")
        if self.perception:
            parts.append(self.perception.describe())
        return ", ".join(parts)


def plan(
    population: Population,
    people: int,
    stimuli: Stimuli,
    trials: Trials,
    *,
    factors: Factorial = NO_FACTORS,
    design: str = COMPLETE,
    paper: str | None = None,
    seen: int | None = None,
    share: float = EQUAL_SHARE,
    change_sd: float | None = None,
    dropout: float = 0.0,
) -> Study:
    """From the arguments that `simulate`, `power` and `recovery` share. `paper` names a paper-like source."""
    if isinstance(trials, Mapping):
        if stimuli is not None:
            raise OptionError(
                f"These trials already name their stimuli, so leave out {option('stimuli')}.", "stimuli"
            )
        chosen = named(population, trials, "trials")
        repetitions = tuple(trials.values())
    else:
        if isinstance(stimuli, str) and not stimuli:
            require_count("stimuli", stimuli, 1, MAX_STIMULI)  # a blank is a missing number, and no name
        if isinstance(stimuli, Iterable):
            chosen = named(population, stimuli, "stimuli")
        else:
            chosen = _spread(population, stimuli, to_the_ends=design == PAPER)
        repetitions = (trials,) * len(chosen)
    for count in repetitions:
        require_count("trials", count, 1, MAX_TRIALS_PER_CELL)
    return Study(
        replace(population, disparities=chosen),
        repetitions,
        people,
        factors=factors,
        design=design,
        gaps=design == PAPER and paper == "2015" and list(chosen) == list(population.disparities),
        seen=seen,
        share=share,
        change_sd=change_sd,
        dropout=dropout,
    )


def _read_back(tallies: pd.DataFrame, conditions: list[str]) -> Dataset:
    """The reader is the one place that turns answers into controls and confusions."""
    try:
        data = read(tallies, modality="", condition=conditions)
    except DataError as error:
        raise OptionError(
            f"The simulated counts could not be read as data. If a name in {option('conditions')} means something "
            f"else there, as 'answer' or 'NA' does, choose another. {error}",
            "conditions",
        ) from error
    if lost := set(tallies["stimulus"].unique()) - {SOUND_ALONE, FACE_ALONE, *data.stimulus_ids}:
        raise OptionError(
            f"In data, {listing(sorted(lost))} would not be taken for McGurk stimuli. Rename them."
        )
    return data


def named(population: Population, names: Iterable[str], keyword: str) -> dict[str, float]:
    wanted = [names] if isinstance(names, str) else list(map(str, names))
    known = population.disparities
    unknown = [name for name in wanted if name not in known]
    if unknown or not wanted:
        finding = f"The source has no stimulus {listing(unknown)}" if unknown else "No stimulus is named"
        raise OptionError(f"{finding}. It has {listing(known, 20)}.", keyword)
    return {name: known[name] for name in wanted}


def participant_ids(count: int) -> list[str]:
    return [f"p{i}" for i in range(1, count + 1)]


def _evenly(chosen: int, total: int) -> Mask:
    return np.diff(np.arange(total + 1) * chosen // total) > 0


def _spread(population: Population, count: int | None, *, to_the_ends: bool) -> dict[str, float]:
    """Each stands for an equal slice of the source's stimuli, so that a few are typical ones, not extremes."""
    if count is not None:
        require_count("stimuli", count, 1, MAX_STIMULI)
    if count is None or count == len(population.disparities):
        return dict(population.disparities)
    places = np.linspace(1, 0, count) if to_the_ends and count > 1 else 1 - (np.arange(count) + 0.5) / count
    values = np.quantile(list(population.disparities.values()), places)
    return {f"s{i}": value for i, value in enumerate(values.tolist(), start=1)}

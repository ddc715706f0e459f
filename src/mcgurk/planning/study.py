"""A proposed study: who is tested, on what, and how often. Drawing one gives counts and the truth."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import isfinite
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcgurk.data.dataset import MAX_CELLS, MAX_PARTICIPANTS, MAX_STIMULI, MAX_TRIALS_PER_CELL, Dataset
from mcgurk.model.sampling import Population, draw_people, draw_rates
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import OptionError, listing, require_choice, require_count

DESIGNS = ("complete", "by-group", "paper")
PREDICTORS = ("group", "covariate")
GROUPS = ("A", "B")

Stimuli = int | Iterable[str] | None
Trials = int | Mapping[str, int]


class Draw(NamedTuple):
    threshold: Array
    noise: Array
    predictor: Array  # 0 or 1 for groups
    rates: Array  # NaN where unseen
    trials: Indices


@dataclass(frozen=True)
class Study:
    """The shifts are of group B, or for each SD of the covariate. `gaps` is the 2015 paper's design."""

    population: Population
    repetitions: tuple[int, ...]
    people: int
    design: str = "complete"
    gaps: bool = False
    seen: int | None = None
    predictor: str | None = None
    share: float = 0.5
    threshold_shift: float = 0.0
    log_noise_shift: float = 0.0

    def __post_init__(self) -> None:
        stimuli = len(self.repetitions)
        require_count("people", self.people, 1, min(MAX_PARTICIPANTS, MAX_CELLS // stimuli))
        require_choice("design", self.design, DESIGNS)
        require_between("share", self.share, 0, 1)
        if self.predictor is not None:
            require_choice("predictor", self.predictor, PREDICTORS)
        if self.design == "by-group" and (self.predictor != "group" or stimuli < 4):
            raise OptionError("The design 'by-group' takes two groups and at least 4 stimuli.", "design")
        if self.seen is not None:
            require_count("seen", self.seen, 1, stimuli)

    @property
    def disparity(self) -> Array:
        return np.array(list(self.population.disparities.values()), dtype=float)

    @property
    def group_sizes(self) -> tuple[int, int]:
        second = int(self.people * self.share + 1e-9)
        return self.people - second, second

    def draw(self, seed: int) -> Draw:
        rng = np.random.default_rng(seed)
        threshold, noise = draw_people(self.population, self.people, rng)
        predictor = self._predictor(rng)
        threshold = threshold + self.threshold_shift * predictor
        noise = noise * np.exp(self.log_noise_shift * predictor)
        trials = self._trials(predictor, rng)
        fused = rng.binomial(trials, draw_rates(self.population, threshold, noise, self.disparity, rng))
        return Draw(threshold, noise, predictor, fused / np.where(trials > 0, trials, np.nan), trials)

    def dataset(self, draw: Draw) -> Dataset:
        ids = participant_ids(self.people)
        return Dataset.from_matrix(
            draw.rates,
            draw.trials,
            participant_ids=ids,
            stimulus_ids=list(self.population.disparities),
            participant_variables=pd.DataFrame(self.variables(draw), index=ids if self.predictor else None),
            simulated=True,
        )

    def variables(self, draw: Draw) -> dict[str, Array]:
        if self.predictor == "group":
            return {"group": np.array(GROUPS, dtype=object)[draw.predictor.astype(np.intp)]}
        return {"covariate": draw.predictor} if self.predictor else {}

    def describe(self) -> str:
        sizes = " ({:,} + {:,})".format(*self.group_sizes) if self.predictor == "group" else ""
        count, least, most = len(self.repetitions), min(self.repetitions), max(self.repetitions)
        gaps = [
            f", of which each person sees {self.seen}" * (self.seen is not None),
            ", the groups sharing the middle third" * (self.design == "by-group"),
            ", with the 2015 paper's gaps" * self.gaps,
        ]
        times = f"{most:,}" if least == most else f"{least:,} to {most:,}"
        return (
            f"{self.people:,} people{sizes}, {count:,} {'stimulus' if count == 1 else 'stimuli'}{''.join(gaps)}, "
            f"{times} trial{'s' * (most > 1)} of each"
        )

    def _predictor(self, rng: np.random.Generator) -> Array:
        if self.predictor == "covariate":
            return rng.standard_normal(self.people)
        # Groups alternate, so that gaps in the design fall on both alike.
        second = self.group_sizes[1] if self.predictor else 0
        return np.diff(np.arange(self.people + 1) * second // self.people).astype(float)

    def _trials(self, predictor: Array, rng: np.random.Generator) -> Indices:
        trials = np.tile(self.repetitions, (self.people, 1))
        if self.gaps:
            trials[round(self.people * 66 / 165) :, [1, 4, 6, 7]] = 0
            trials[round(self.people * 88 / 165) :, 5] = 0
        if self.design == "by-group":
            order, third = np.argsort(self.disparity), len(self.repetitions) // 3
            trials[np.ix_(predictor == 0, order[:third])] = 0
            trials[np.ix_(predictor == 1, order[-third:])] = 0
        if self.seen is not None:
            places = (rng.random(trials.shape) + (trials == 0)).argsort(axis=1).argsort(axis=1)
            trials[places >= self.seen] = 0
        return trials


def plan(
    population: Population,
    people: int,
    stimuli: Stimuli,
    trials: Trials,
    *,
    design: str = "complete",
    paper: str | None = None,
    seen: int | None = None,
    predictor: str | None = None,
    share: float = 0.5,
) -> Study:
    """From the arguments that `simulate`, `power` and `recovery` share. `paper` names a paper-like source."""
    if isinstance(trials, Mapping):
        if stimuli is not None:
            raise OptionError("These trials already name their stimuli, so leave out stimuli.", "stimuli")
        chosen, repetitions = named(population, trials, "trials"), tuple(trials.values())
    else:
        if isinstance(stimuli, Iterable):
            chosen = named(population, stimuli, "stimuli")
        else:
            chosen = _spread(population, stimuli, to_the_ends=design == "paper")
        repetitions = (trials,) * len(chosen)
    for count in repetitions:
        require_count("trials", count, 1, MAX_TRIALS_PER_CELL)
    gaps = design == "paper" and paper == "2015" and list(chosen) == list(population.disparities)
    return Study(
        replace(population, disparities=chosen), repetitions, people, design, gaps, seen, predictor, share
    )


def named(population: Population, names: Iterable[str], option: str) -> dict[str, float]:
    wanted, known = [names] if isinstance(names, str) else list(map(str, names)), population.disparities
    unknown = [name for name in wanted if name not in known]
    if unknown or not wanted:
        finding = f"The source has no stimulus {listing(unknown)}" if unknown else "No stimulus is named"
        raise OptionError(f"{finding}. It has {listing(known, 20)}.", option)
    return {name: known[name] for name in wanted}


def participant_ids(count: int) -> list[str]:
    return [f"p{i}" for i in range(1, count + 1)]


def require_between(option: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        upper = f" and below {high:g}" if isfinite(high) else ""
        raise OptionError(f"{option} must be a number above {low:g}{upper}, not {value!r}.", option)


def _spread(population: Population, count: int | None, *, to_the_ends: bool) -> dict[str, float]:
    """Each stands for an equal slice of the source's stimuli, so that a few are typical ones, not extremes."""
    if count is not None:
        require_count("stimuli", count, 1, MAX_STIMULI)
    if count is None or count == len(population.disparities):
        return dict(population.disparities)
    places = np.linspace(1, 0, count) if to_the_ends else 1 - (np.arange(count) + 0.5) / count
    values = np.quantile(list(population.disparities.values()), places)
    return {f"s{i}": value for i, value in enumerate(values.tolist(), start=1)}

"""A fixed short test: the most informative stimuli and repetitions, as lists that experiment software loads."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import ceil, sqrt

import numpy as np
import pandas as pd

from mcgurk.data.dataset import MAX_STIMULI, Dataset, Spoken
from mcgurk.experiment.allocation import RateMoments, allocate
from mcgurk.experiment.marking import GivenSyllables, pair_of, spoken_in, unknown_syllables
from mcgurk.experiment.ordering import interleaved
from mcgurk.model.fitted import Fit
from mcgurk.model.group_fit import GroupFit
from mcgurk.model.sampling import Population
from mcgurk.planning.sources import Source, opened, population_of
from mcgurk.planning.study import Stimuli, named
from mcgurk.scoring.syllables import pair_in_name
from mcgurk.support.csv_text import csv_bytes, guard
from mcgurk.support.errors import OptionError, listing, require_count, require_seed
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.output import PathLike, write_folder
from mcgurk.support.parallel import one_thread
from mcgurk.support.remedies import option
from mcgurk.support.results import Block, Result
from mcgurk.support.wording import counted, percent

MAX_TRIALS = 2_000
MAX_LISTS = 1_000
MAX_ROWS = 500_000
MAX_CANDIDATES = 200
# The 2024 paper mixed 90 congruent trials of these syllables with 150 McGurk trials.
_CONGRUENT_PER_TRIAL = 3 / 5
# The usual rule on accuracy forgives a slip for each full ten trials, and attentive people do slip twice.
_TRIALS_PER_SLIP = 10
_FEWEST_CONGRUENT = 20
_CONGRUENT = {f"A{syllable}V{syllable}": syllable for syllable in ("ba", "ga", "da", "pa", "ka", "ta")}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Schedule(Result):
    """stimuli: stimulus, kind ("mcgurk" or "congruent"), auditory, visual, disparity, repetitions.
    lists: list, trial_number, stimulus, auditory_syllable, visual_syllable.
    `correlation` is the least to expect between estimated and true thresholds, if the calibration holds.
    """

    stimuli: pd.DataFrame
    lists: pd.DataFrame
    correlation: float
    notes: tuple[Note, ...]

    @property
    def repetitions(self) -> dict[str, int]:
        """Of the McGurk stimuli: the `trials` of `simulate`, `power` and `recovery`."""
        chosen = self.stimuli.query("kind == 'mcgurk'")
        return dict(zip(chosen["stimulus"], chosen["repetitions"].tolist(), strict=True))

    def files(self) -> dict[str, bytes]:
        """Each list as a PsychoPy conditions file and as jsPsych timeline variables, and the stimuli."""
        files = {"stimuli.csv": csv_bytes(self.stimuli)}
        lists = self.lists
        digits = len(str(lists["list"].max()))
        for number, rows in lists.groupby("list"):
            name = f"list-{number:0{digits}}"
            table = rows.drop(columns="list")
            files[f"{name}.csv"] = csv_bytes(table)
            files[f"{name}.json"] = json.dumps(table.to_dict("records"), indent=1).encode("ascii")
        return files

    def save(self, folder: PathLike) -> None:
        write_folder(folder, self.files())

    def blocks(self) -> list[Block]:
        trials = sum(self.repetitions.values())
        congruent = counted(self.stimuli["repetitions"].sum() - trials, "congruent trial")
        heading = (
            f"{trials:,} McGurk trials and {congruent} in each list. If people and stimuli are as the calibration "
            f"describes them, estimated thresholds should correlate with true ones at about {self.correlation:.2f}."
        )
        return [heading, self.stimuli, *self.notes]


def schedule(
    calibration: Source,
    *,
    trials: int = 28,
    stimuli: Stimuli = None,
    congruent: int | None = None,
    congruent_stimuli: Iterable[str] | Mapping[str, str | None] | None = None,
    syllables: GivenSyllables = None,
    lists: int = 1,
    seed: int = 0,
) -> Schedule:
    """Designs a fixed short test: the stimuli and repetitions that say most about thresholds, in random orders.

    Parameters
    ----------
    calibration : Fit, path, Dataset, Population, mapping or {"2015", "2024"}
        The stimuli to choose from and the people to expect, as for `simulate`.
    trials : int, default 28
        The budget of McGurk trials.
    stimuli : int or iterable of str, optional
        The most stimuli to use, or the names of those to choose from.
    congruent : int, optional
        The congruent trials to mix in: by default 3 for every 5 McGurk trials, rounded up to a ten, and at least 20.
    congruent_stimuli : iterable of str, or mapping, optional
        Names such as "AbaVba_2", or each name with its syllable. By default ba, ga, da, pa, ka and ta.
    syllables : pair of str, or mapping, optional
        The auditory and visual syllable of the stimuli that lack them, or such a pair for each stimulus.
    lists : int, default 1
        How many lists to make. They differ only in their order.
    seed : int, default 0
        Seeds the orders.

    Returns
    -------
    Schedule
        With `stimuli`, `lists`, `repetitions`, `correlation` and `notes`. Its `save` writes the lists for PsychoPy
        and jsPsych.

    Examples
    --------
    >>> plan = mcgurk.schedule("2024", trials=30, lists=4)
    >>> sum(plan.repetitions.values())
    30
    """
    require_count("trials", trials, 2, MAX_TRIALS)
    congruent = usual_congruent_trials(trials) if congruent is None else congruent
    require_count("congruent", congruent, 0, MAX_TRIALS)
    require_count("lists", lists, 1, min(MAX_LISTS, MAX_ROWS // (trials + congruent)))
    require_seed(seed)
    source = opened(calibration)
    population, notes_on_source = population_of(source, "calibration")
    if isinstance(stimuli, Iterable):
        population = replace(population, disparities=named(population, stimuli, "stimuli"))
        stimuli = None
    chosen, correlation = _best_repetitions(population, trials, MAX_STIMULI if stimuli is None else stimuli)

    data = _data_behind(source)
    simulated = isinstance(source, str) if data is None else data.simulated
    spoken = spoken_in(chosen, data, syllables, simulated=simulated)
    if unknown := [name for name in chosen if name not in spoken]:
        raise unknown_syllables(unknown, "answers to the lists could not be scored")
    controls = _controls(congruent_stimuli, chosen)
    shares = {name: len(range(place, congruent, len(controls))) for place, name in enumerate(controls)}
    shares = {name: count for name, count in shares.items() if count}
    spoken |= controls

    rows = [
        (name, "mcgurk", *spoken[name][:2], population.disparities[name], chosen[name]) for name in chosen
    ]
    rows += [(name, "congruent", *spoken[name][:2], np.nan, shares[name]) for name in shares]
    table = pd.DataFrame(rows, columns=["stimulus", "kind", "auditory", "visual", "disparity", "repetitions"])
    orders = [interleaved(chosen, shares, np.random.default_rng([seed, number])) for number in range(lists)]

    notes = [each for each in notes_on_source if each.code != "source_mishears"]
    if population.mishearing:
        notes.append(_schedule_assumes_good_hearing(population.mishearing))
    if simulated:
        notes.append(_schedule_of_simulated_stimuli())
    if congruent and congruent_stimuli is None:
        notes.append(_congruent_stimuli_named_by_syllables())
    if at_risk := _names_at_risk([*chosen, *shares]):
        notes.append(_psychopy_may_change_names(at_risk))
    return Schedule(stimuli=table, lists=_lists(orders, spoken), correlation=correlation, notes=tuple(notes))


def usual_congruent_trials(mcgurk_trials: int) -> int:
    tens = ceil(round(_CONGRUENT_PER_TRIAL * mcgurk_trials) / _TRIALS_PER_SLIP)
    return max(tens * _TRIALS_PER_SLIP, _FEWEST_CONGRUENT)


def _data_behind(source: Source) -> Dataset | None:
    if isinstance(source, Fit | GroupFit):
        return source.data
    return source if isinstance(source, Dataset) else None


def _best_repetitions(population: Population, trials: int, most_stimuli: int) -> tuple[dict[str, int], float]:
    """Of the stimuli that are used, and the correlation of estimated with true thresholds that they promise."""
    require_count("stimuli", most_stimuli, 1, MAX_STIMULI)
    if len(population.disparities) > MAX_CANDIDATES:
        raise OptionError(
            f"A schedule chooses among up to {MAX_CANDIDATES} stimuli, and the calibration has "
            f"{len(population.disparities):,}. Name those to choose from.",
            "stimuli",
        )
    with one_thread():
        moments = RateMoments.of(population)
        counts = allocate(moments, trials, most_stimuli)
    explained, _ = moments.gains(counts)
    chosen = {name: int(count) for name, count in zip(population.disparities, counts, strict=True) if count}
    return chosen, sqrt(explained)


def _lists(orders: list[list[str]], spoken: Mapping[str, Spoken]) -> pd.DataFrame:
    # In a PsychoPy script `visual` is a module and `trial` a routine, so no column may take those names.
    table = pd.DataFrame(
        [
            (number, place, name, spoken[name].auditory, spoken[name].visual)
            for number, order in enumerate(orders, start=1)
            for place, name in enumerate(order, start=1)
        ],
        columns=["list", "trial_number", "stimulus", "auditory_syllable", "visual_syllable"],
    )
    if any(each.expected for each in spoken.values()):
        table["expected_fusion"] = [spoken[name].expected for name in table["stimulus"]]
    return table


def _controls(
    given: Iterable[str] | Mapping[str, str | None] | None, taken: Iterable[str]
) -> dict[str, Spoken]:
    given = _CONGRUENT if given is None else [given] if isinstance(given, str) else given
    controls = {}
    for name, syllable in (given if isinstance(given, Mapping) else dict.fromkeys(given)).items():
        sides = (str(syllable), str(syllable)) if syllable else pair_in_name(str(name))
        controls[str(name)] = Spoken(*sides or ("", ""))
    wrong = [name for name, spoken in controls.items() if name in taken or not pair_of(spoken).congruent]
    if wrong or not controls:
        raise OptionError(
            f"Not a congruent stimulus with a known syllable: {listing(wrong) or 'an empty list'}. Use names such "
            "as AbaVba_2, or give each name its syllable.",
            "congruent_stimuli",
        )
    return controls


def _names_at_risk(names: list[str]) -> list[str]:
    """Those that look like a number or a formula."""
    as_numbers = pd.to_numeric(pd.Series(names).str.replace(",", "."), errors="coerce").notna()
    return [name for name, number in zip(names, as_numbers, strict=True) if number or guard(name) != name]


@note(CAUTION)
def _schedule_of_simulated_stimuli() -> str:
    return "The calibration is simulated, so these stimuli stand for no real videos."


@note(CAUTION)
def _schedule_assumes_good_hearing(rate: float) -> str:
    return (
        f"The calibration's people gave fusion answers to the sound alone ({percent(rate)} on average). A test of "
        "people like them needs auditory-only trials too, and is less precise than for people who hear it correctly."
    )


@note(INFO)
def _congruent_stimuli_named_by_syllables() -> str:
    return (
        "The congruent stimuli are named by their syllables. Name your videos so, or give their own names with "
        f"{option('congruent_stimuli')}."
    )


@note(CAUTION)
def _psychopy_may_change_names(names: list[str]) -> str:
    return (
        f"PsychoPy may not keep the names {listing(names)} as they are: it reads numbers as numbers, and a name "
        "like a formula has an apostrophe before it in the CSV. Names that start with a letter are safe."
    )

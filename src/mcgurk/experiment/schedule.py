"""A fixed short test: the most informative stimuli and repetitions, as lists that experiment software loads."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
import pandas as pd

from mcgurk.data.dataset import MAX_STIMULI
from mcgurk.experiment.allocation import RateMoments, allocate
from mcgurk.experiment.marking import GivenSyllables, SpokenText, spoken_in, unknown_syllables
from mcgurk.experiment.ordering import interleaved
from mcgurk.model.fitted import Fit
from mcgurk.planning.sources import Source, opened, population_of
from mcgurk.planning.study import Stimuli, named
from mcgurk.scoring.syllables import pair_in_name
from mcgurk.support.csv_text import csv_bytes, guard
from mcgurk.support.errors import OptionError, listing, require_count, require_seed
from mcgurk.support.output import PathLike, write_folder
from mcgurk.support.parallel import one_thread
from mcgurk.support.results import Block, Result

MAX_TRIALS, MAX_LISTS, MAX_ROWS, MAX_CANDIDATES = 2_000, 1_000, 500_000, 200
# The 2024 paper mixed 90 congruent trials of these syllables with 150 McGurk trials.
_CONGRUENT_PER_TRIAL = 0.6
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
    notes: tuple[str, ...]

    @property
    def repetitions(self) -> dict[str, int]:
        """Of the McGurk stimuli: the `trials` of `simulate`, `power` and `recovery`."""
        chosen = self.stimuli.query("kind == 'mcgurk'")
        return dict(zip(chosen["stimulus"], chosen["repetitions"].tolist(), strict=True))

    def files(self) -> dict[str, bytes]:
        """Each list as a PsychoPy conditions file and as jsPsych timeline variables, and the stimuli."""
        files, lists = {"stimuli.csv": csv_bytes(self.stimuli)}, self.lists
        digits = len(str(lists["list"].max()))
        for number, rows in lists.groupby("list"):
            name, table = f"list-{number:0{digits}}", rows.drop(columns="list")
            files[f"{name}.csv"] = csv_bytes(table)
            files[f"{name}.json"] = json.dumps(table.to_dict("records"), indent=1).encode("ascii")
        return files

    def save(self, folder: PathLike) -> None:
        write_folder(folder, self.files())

    def blocks(self) -> list[Block]:
        trials, total = sum(self.repetitions.values()), self.stimuli["repetitions"].sum()
        heading = (
            f"{trials:,} McGurk trials and {total - trials:,} congruent trials in each list. Estimated thresholds "
            f"should correlate with true ones at {self.correlation:.2f} or more."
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
    """Spends a budget of McGurk `trials`, and mixes in `congruent` more (by default 3 for every 5).

    `stimuli` names those to choose from, or is the most to use. `congruent_stimuli` are names such as "AbaVba_2",
    or a mapping of name to syllable. `syllables` supplies those that the calibration lacks. The `lists` differ
    only in their order.
    """
    require_count("trials", trials, 2, MAX_TRIALS)
    congruent = round(_CONGRUENT_PER_TRIAL * trials) if congruent is None else congruent
    require_count("congruent", congruent, 0, MAX_TRIALS)
    require_count("lists", lists, 1, min(MAX_LISTS, MAX_ROWS // (trials + congruent)))
    require_seed(seed)
    source = opened(calibration)
    population, notes = population_of(source)
    if isinstance(stimuli, Iterable):
        population, stimuli = replace(population, disparities=named(population, stimuli, "stimuli")), None
    most = MAX_STIMULI if stimuli is None else stimuli
    require_count("stimuli", most, 1, MAX_STIMULI)
    if len(population.disparities) > MAX_CANDIDATES:
        raise OptionError(
            f"A schedule chooses among up to {MAX_CANDIDATES} stimuli, and the calibration has "
            f"{len(population.disparities):,}. Name those to choose from.",
            "stimuli",
        )
    with one_thread():
        moments = RateMoments.of(population)
        counts = allocate(moments, trials, most)
    chosen = {name: int(count) for name, count in zip(population.disparities, counts, strict=True) if count}

    data = source.data if isinstance(source, Fit) else None
    simulated = data.simulated if data else isinstance(source, str)
    spoken = spoken_in(chosen, data, syllables, simulated=simulated)
    if unknown := [name for name in chosen if name not in spoken]:
        raise unknown_syllables(unknown, "answers to the lists could not be scored")
    controls = _controls(congruent_stimuli, chosen)
    shares = {name: len(range(place, congruent, len(controls))) for place, name in enumerate(controls)}
    shares = {name: count for name, count in shares.items() if count}
    spoken |= controls
    table = pd.DataFrame(
        [
            (
                name,
                kind,
                *spoken[name][:2],
                population.disparities[name] if kind == "mcgurk" else np.nan,
                count,
            )
            for kind, part in [("mcgurk", chosen), ("congruent", shares)]
            for name, count in part.items()
        ],
        columns=["stimulus", "kind", "auditory", "visual", "disparity", "repetitions"],
    )
    orders = [interleaved(chosen, shares, np.random.default_rng([seed, number])) for number in range(lists)]
    # In a PsychoPy script `visual` is a module and `trial` a routine, so no column may take those names.
    rows = pd.DataFrame(
        [
            (number, place, name, *spoken[name][:2])
            for number, order in enumerate(orders, start=1)
            for place, name in enumerate(order, start=1)
        ],
        columns=["list", "trial_number", "stimulus", "auditory_syllable", "visual_syllable"],
    )
    if any(spoken[name].expected for name in chosen):
        rows["expected_fusion"] = [spoken[name].expected for name in rows["stimulus"]]
    cautions = _cautions(list(table["stimulus"]), simulated, bool(congruent) and congruent_stimuli is None)
    return Schedule(
        stimuli=table, lists=rows, correlation=sqrt(moments.gains(counts)[0]), notes=(*notes, *cautions)
    )


def _controls(
    given: Iterable[str] | Mapping[str, str | None] | None, taken: Iterable[str]
) -> dict[str, SpokenText]:
    given = _CONGRUENT if given is None else [given] if isinstance(given, str) else given
    controls = {}
    for name, syllable in (given if isinstance(given, Mapping) else dict.fromkeys(given)).items():
        sides = (str(syllable), str(syllable)) if syllable else pair_in_name(str(name))
        controls[str(name)] = SpokenText(*sides or ("", ""))
    wrong = [name for name, spoken in controls.items() if name in taken or not spoken.pair().congruent]
    if wrong or not controls:
        raise OptionError(
            f"Not a congruent stimulus with a known syllable: {listing(wrong) or 'an empty list'}. Use names such "
            "as AbaVba_2, or give each name its syllable.",
            "congruent_stimuli",
        )
    return controls


def _cautions(names: list[str], simulated: bool, default_controls: bool) -> list[str]:
    notes = []
    if simulated:
        notes.append("The calibration is simulated, so these stimuli stand for no real videos.")
    if default_controls:
        notes.append(
            "The congruent stimuli are named by their syllables. Name your videos so, or give their own names."
        )
    as_numbers = pd.to_numeric(pd.Series(names).str.replace(",", "."), errors="coerce").notna()
    if changed := [
        name for name, number in zip(names, as_numbers, strict=True) if number or guard(name) != name
    ]:
        notes.append(
            f"PsychoPy may not keep the names {listing(changed)} as they are: it reads numbers as numbers, and a "
            "name like a formula has an apostrophe before it in the CSV. Names that start with a letter are safe."
        )
    return notes

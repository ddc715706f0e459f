"""The power of a planned study, or the people or the effect that a wanted power takes."""

from dataclasses import dataclass, replace
from numbers import Integral

import pandas as pd

from mcgurk.planning import effect_sizes as effects
from mcgurk.planning.effect_sizes import FUSION, NOISE, THRESHOLD, Background, ByGroup
from mcgurk.planning.factorial import GROUP, Factors, factorial
from mcgurk.planning.power_cautions import cautions_on, why_raw_rates_mislead
from mcgurk.planning.power_curves import Curves, curve_points, curve_table
from mcgurk.planning.replicates import (
    FEWEST_STIMULI_FOR_NOISE,
    HIERARCHICAL,
    MAX_STUDIES,
    RAW_RATE,
    TESTS,
    Runner,
    fewest_people,
    most_people,
    shows_noise,
    usual_studies,
)
from mcgurk.planning.solving import DECREASE, INCREASE, Search, Solution
from mcgurk.planning.sources import Source, population_of
from mcgurk.planning.study import (
    BY_GROUP,
    COMPLETE,
    EQUAL_SHARE,
    Stimuli,
    Study,
    Trials,
    plan,
)
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import (
    NotEstimableError,
    OptionError,
    require_between,
    require_choice,
    require_count,
    require_seed,
)
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.parallel import Progress
from mcgurk.support.remedies import option
from mcgurk.support.results import Block, Result, records
from mcgurk.support.wording import percent

USUAL_POWER = 0.8
_FEWEST_STUDIES = 10
_MOST_LEVEL = 0.5
_SHARE_LIMITS = (0.01, 0.99)
_EFFECT_COLUMNS = ["direction", "effect", "error", "power", "power_se"]
# Each follows "an increase" or "a decrease".
_SIZES = {
    THRESHOLD: "of {} in threshold",
    NOISE: "in noise (a ratio of {})",
    FUSION: "of {} points of mean fusion",
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Power(Result):
    """What `power` finds. Errors are one Monte Carlo standard error.

    Attributes
    ----------
    answer : str
        The finding, as a sentence.
    solved : {"people", "effect", "power"}
        Which of these was found.
    people : int
        In all, with any who drop out.
    effect : float
        Where both directions were sought, this and the other attributes are of the increase, if one was found.
    effects : DataFrame
        direction ("increase" or "decrease"), effect, error, power, power_se: a row for each direction that was
        sought, with no numbers where none was found. It has no rows if the effect was given.
    power : float
        The share of the studies that `test` found significant, as measured.
    error : float
        Of what was found.
    wanted : float or None
        The power that was asked for.
    parameter, term, test : str
    level : float
    raw_rate_is_power : bool
        False where the raw-rate test would find the term even if it had no effect. A note then says why.
    design : str
        The study, in words.
    summary : DataFrame
        test, power, inflation (the mean size of significant estimates over the truth), wrong_sign (their share with
        the wrong sign), each with _se; studies, failed (counted as not significant), not_converged.
    curves : DataFrame
        over ("people", "stimuli" or "trials"), value, test, power, power_se, studies, failed, not_converged.
    studies : DataFrame
        test, seed (with which `simulate` draws that study), estimate, p_value, converged.
    notes : tuple of Note

    Examples
    --------
    >>> mcgurk.power(effect=0.2, people=80, test="raw-rate").summary
    """

    solved: str
    people: int
    effect: float
    effects: pd.DataFrame
    power: float
    error: float
    wanted: float | None
    parameter: str
    term: str
    test: str
    level: float
    raw_rate_is_power: bool
    design: str
    answer: str
    summary: pd.DataFrame
    curves: pd.DataFrame
    studies: pd.DataFrame
    notes: tuple[Note, ...]

    def files(self) -> dict[str, bytes]:
        names = ("parameter", "effect", "people", "level", "design", "term", "raw_rate_is_power")
        settings = {name: getattr(self, name) for name in names}
        tables = {
            "power.csv": self.summary.assign(**settings),
            "effects.csv": self.effects,
            "curves.csv": self.curves,
        }
        return {name: csv_bytes(table, simulated=True) for name, table in tables.items() if len(table)}

    def blocks(self) -> list[Block]:
        legend = (
            "Among significant studies, inflation is the estimate's mean size over the truth, and wrong_sign the "
            "share that point the wrong way. ± and _se are one Monte Carlo standard error."
        )
        curves: list[Block] = ["Power as one part of the design changes:", self.curves]
        heading = f"{self.answer}\nSimulated studies of {self.design}. Two-sided level {self.level:g}."
        both: list[Block] = [self.effects] if len(self.effects) > 1 else []
        return [heading, *both, self.summary, legend, *(curves if len(self.curves) else []), *self.notes]


def power(
    source: Source = "2015",
    *,
    parameter: str = THRESHOLD,
    effect: float | None = None,
    people: int | None = None,
    power: float | None = None,
    test: str = HIERARCHICAL,
    groups: Factors = None,
    conditions: Factors = None,
    term: str | None = None,
    background: Background = None,
    change_sd: float | None = None,
    dropout: float = 0.0,
    predictor: str = GROUP,
    stimuli: Stimuli = None,
    trials: Trials = 10,
    share: float = EQUAL_SHARE,
    design: str = COMPLETE,
    seen: int | None = None,
    mishearing: ByGroup = None,
    unisensory_trials: int | None = None,
    level: float = 0.05,
    lower: bool | None = None,
    curves: Curves = False,
    studies: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Power:
    """Finds one of a study's people, effect and power from the other two, by simulating `compare`'s tests.

    Parameters
    ----------
    source
        As for `simulate`.
    parameter : {"threshold", "noise", "fusion"}, default "threshold"
        What the effect is on. Threshold brings about an effect on fusion, and is what the model then tests.
    effect : float, optional
        On `term`: a difference in threshold, a ratio of noise, or percentage points of mean fusion.
    people : int, optional
        In all, with any who drop out.
    power : float, optional
        The power wanted. It is 0.8 if only one of `people` and `effect` is given.
    test : {"hierarchical", "raw-rate"}, default "hierarchical"
        The model's test of the term, which also reports the other, or the far quicker test of people's mean fusion.
    groups, conditions, term, background, change_sd, dropout, predictor, stimuli, trials, share, seen
        As for `simulate`. By default there are two groups, and their difference is tested.
    design : {"complete", "by-group"}, default "complete"
        As for `simulate`.
    mishearing, unisensory_trials
        As for `simulate`. The hierarchical test is corrected by the auditory-only trials, so it needs some.
    level : float, default 0.05
        Of the two-sided test.
    lower : bool, optional
        True seeks only an effect that lowers the parameter, and False only one that raises it. By default both are
        sought.
    curves : bool, str, sequence of str or mapping, default False
        Power over some or all of "people", "stimuli" and "trials", or a mapping of those to their values.
    studies : int, optional
        How many to simulate. By default 200 to 2,000, by their size and the test.
    seed : int, default 0
    jobs : int, optional
        Worker processes; -1 is one for each core. The numbers are the same.
    progress : callable, optional
        Called with a task's name, the steps done and the steps in all.

    Returns
    -------
    Power

    Raises
    ------
    NotEstimableError
        If the power is out of reach, or the test cannot answer for this design.

    Examples
    --------
    >>> visits = {"visit": ["pre", "post"]}
    >>> mcgurk.power(conditions=visits, term="group:visit", effect=0.2, test="raw-rate").people
    """
    require_choice("parameter", parameter, effects.PARAMETERS)
    require_choice("test", test, TESTS)
    require_choice("design", design, (COMPLETE, BY_GROUP))
    require_between("level", level, 0, _MOST_LEVEL)
    require_between("share", share, *_SHARE_LIMITS)
    require_seed(seed)
    if studies is not None:
        require_count("studies", studies, _FEWEST_STUDIES, MAX_STUDIES)
    solved = _unknown(people, effect, power)
    wanted = None if solved == "power" else USUAL_POWER if power is None else power

    population, notes = population_of(source)
    factors = factorial(
        groups,
        conditions,
        term,
        predictor,
        other_terms=effects.background_terms(background),
        needs_groups=design == BY_GROUP or share != EQUAL_SHARE or effects.names_groups(mishearing),
    )
    study = plan(
        population,
        1,
        stimuli,
        trials,
        factors=factors,
        design=design,
        seen=seen,
        share=share,
        change_sd=change_sd,
        dropout=dropout,
    )
    study = _with_people(study, people, test)
    study = effects.with_background(study, background)
    study = effects.with_perception(study, mishearing, None, unisensory_trials)
    if effect is not None:
        study = effects.with_effect(study, parameter, effect)
    runner = Runner(parameter, test, level, seed, jobs, progress)
    _require_testable(study, runner)
    curve_points(study, population, curves, test)  # so that a mistake in them shows before the long part

    directions: dict[str, Solution | None] = {}
    if wanted is None:
        outcomes = runner.run(study, studies or usual_studies(study, test), "Simulating studies")
        found = Solution(study, outcomes, 0.0)
    else:
        require_between("power", wanted, level, 1)
        _require_solvable(study, runner, solved)
        search = Search(study, runner, solved, wanted, studies)
        if solved == "people":
            found = search.solve()
        else:
            directions = search.solve_each(_directions(lower))
            found = next(filter(None, directions.values()))
    study = found.study
    solutions = list(filter(None, directions.values())) or [found]
    notes += tuple(each for solution in solutions for each in solution.notes)
    summary = runner.summary(study, found.outcomes)
    own = summary.set_index("test").loc[test]
    table = curve_table(curve_points(study, population, curves, test), study, summary, runner)
    result = Power(
        solved=solved,
        people=study.people,
        effect=effects.effect_of(study, parameter) if effect is None else effect,
        effects=_effect_table(directions, runner),
        power=float(own["power"]),
        error=float(own["power_se"]) if wanted is None else found.error,
        wanted=wanted,
        parameter=parameter,
        term=factors.term_name,
        test=test,
        level=level,
        raw_rate_is_power=why_raw_rates_mislead(study) is None,
        design=f"{study.describe()}; {effects.describe_effect(study, parameter)}",
        answer="",
        summary=summary,
        curves=table,
        studies=found.outcomes,
        notes=(*notes, *cautions_on(study, parameter, summary, table)),
    )
    notes = (*result.notes, *_notes_on_solving(result, found))
    return replace(result, answer=_answer(result, study), notes=notes)


def _directions(lower: bool | None) -> list[str]:
    if lower is None:
        return [INCREASE, DECREASE]
    return [DECREASE if lower else INCREASE]


def _effect_table(directions: dict[str, Solution | None], runner: Runner) -> pd.DataFrame:
    rows = []
    for direction, found in directions.items():
        row: dict[str, object] = {"direction": direction}
        if found is not None:
            own = runner.summary(found.study, found.outcomes).set_index("test").loc[runner.test]
            row |= {"effect": effects.effect_of(found.study, runner.parameter), "error": found.error}
            row |= {"power": own["power"], "power_se": own["power_se"]}
        rows.append(row)
    return pd.DataFrame(rows, columns=_EFFECT_COLUMNS)


def _unknown(people: int | None, effect: float | None, power: float | None) -> str:
    if people is None and effect is None:
        raise OptionError(
            f"Give {option('people')}, {option('effect')} or both: there is nothing to start from.", "effect"
        )
    if people is None or effect is None:
        return "people" if people is None else "effect"
    if power is not None:
        raise OptionError(
            f"Leave out one of {option('people')}, {option('effect')} and {option('power')}: that is the one to be "
            "found.",
            "power",
        )
    return "power"


def _with_people(study: Study, people: int | None, test: str) -> Study:
    """With the fewest, if their number is to be found."""
    least, most = fewest_people(study), most_people(study, test)
    if people is None:
        people = least
    if isinstance(people, Integral) and people < least:
        raise NotEstimableError(
            f"Too few people: {people}, where this test needs at least {least} in all.", "people"
        )
    if isinstance(people, Integral) and people > most:
        raise OptionError(
            f"The {test} test of this design is simulated for up to {most:,} people, not {people:,}.",
            "people",
        )
    require_count("people", people, least, most)
    return replace(study, people=people)


def _require_testable(study: Study, runner: Runner) -> None:
    if runner.test == HIERARCHICAL and runner.parameter == NOISE and not shows_noise(study):
        raise NotEstimableError(
            f"A test of noise takes at least {FEWEST_STIMULI_FOR_NOISE} stimuli of different strength for each "
            f"person. Plan for more {option('stimuli')}.",
            "stimuli",
        )
    if (
        runner.test == HIERARCHICAL
        and study.perception
        and not study.perception.trials
        and study.mishearing.any()
    ):
        raise NotEstimableError(
            "Without auditory-only trials, the model takes mishearing for a difference in threshold and noise, so its "
            f"share of significant studies is not power. Plan for some {option('unisensory_trials')}.",
            "unisensory_trials",
        )


def _require_solvable(study: Study, runner: Runner, solved: str) -> None:
    if solved == "people" and effects.shift_of(study, runner.parameter) == 0:
        raise NotEstimableError(
            "With no effect, power is the test's level however many people there are. Give an effect (for noise, "
            "a ratio other than 1).",
            "effect",
        )
    if runner.test == RAW_RATE and (reason := why_raw_rates_mislead(study)):
        raise NotEstimableError(
            f"{reason} So there is nothing to solve for. Use {option('test', HIERARCHICAL)}.", "test"
        )


def _answer(result: Power, study: Study) -> str:
    # Where there is only one term, it goes without saying.
    test = f"{result.test} test"
    if len(study.factors.levels) + study.factors.has_covariate > 1:
        test += f" of {result.term}"
    if result.wanted is None:
        share = f"{result.power:.1%} ± {result.error:.1%}"
        if result.test == RAW_RATE and not result.raw_rate_is_power:
            return f"The {test} is significant in {share} of the studies, but that is not its power: see the note."
        return f"The {test} has a power of {share}."
    goal = f"For a power of {100 * result.wanted:g}%, the {test} needs"
    if result.solved == "people":
        before = ", before any drop out" if study.dropout else ""
        return f"{goal} {result.people:,} ± {max(result.error, 1):,.0f} people in all{before}."
    each = " for each SD of the covariate" if study.factors.has_covariate else ""
    found, lacking = [], ""
    for row in records(result.effects):
        if pd.isna(row.effect):
            lacking = f" No {row.direction}, however large, was found to give that power."
        else:
            size = _SIZES[result.parameter].format(f"{abs(row.effect):.3g} ± {row.error:.2g}")
            found.append(f"{'an' if row.direction == INCREASE else 'a'} {row.direction} {size}")
    return f"{goal} {', or '.join(found)}{each}.{lacking}"


def _notes_on_solving(result: Power, found: Solution) -> list[Note]:
    """Why the tables and curves may seem to differ from the answer."""
    notes = []
    if result.effects["effect"].count() > 1:
        notes.append(details_are_of_the_increase())
    is_explained = any(each.code == "more_power_than_asked" for each in found.notes)
    if result.wanted is not None and not is_explained and percent(result.power) != percent(result.wanted):
        own = result.summary.set_index("test").loc[result.test]
        notes.append(power_measured_again(result.wanted, result.power, own["power_se"], own["studies"]))
    return notes


@note(INFO)
def details_are_of_the_increase() -> str:
    return "The design that is described, the power of each test and any curves are for the increase."


@note(INFO)
def power_measured_again(wanted: float, measured: float, error: float, studies: int) -> str:
    return (
        f"The answer was checked on {studies:,.0f} new studies, which had a power of {measured:.1%} ± {error:.1%}. "
        f"That is what the table and any curves show, and it is within chance of {100 * wanted:g}%. For closer "
        f"agreement, simulate more studies ({option('studies')})."
    )

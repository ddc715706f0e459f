"""The power of a planned study, or the people or the effect that a wanted power takes."""

from dataclasses import dataclass, replace

import pandas as pd

from mcgurk.planning import effect_sizes as effects
from mcgurk.planning.power_curves import Curves, curve_points, curve_table
from mcgurk.planning.replicates import HIERARCHICAL, MAX_STUDIES, RAW_RATE, TESTS, Runner
from mcgurk.planning.solving import Search, Solution, fewest_people, most_people, usual_studies
from mcgurk.planning.sources import Source, population_of
from mcgurk.planning.study import PREDICTORS, Stimuli, Study, Trials, plan, require_between
from mcgurk.support.csv_text import csv_bytes
from mcgurk.support.errors import NotEstimableError, OptionError, require_choice, require_count, require_seed
from mcgurk.support.parallel import Progress
from mcgurk.support.results import Block, Result

USUAL_POWER = 0.8


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Power(Result):
    """`solved` names which of `people`, `effect` and `power` was found, and `error` is its Monte Carlo error.
    `power` is always as measured, for `test`; `wanted` is the power asked for. Errors are one standard error.

    summary: test, power, inflation (the mean size of significant estimates over the truth), wrong_sign (their
        share with the wrong sign), each with _se; studies, failed (counted as not significant), not_converged.
    curves: over ("people", "stimuli" or "trials"), value, test, power, power_se, studies, failed, not_converged.
    studies: test, seed (with which `simulate` draws that study), estimate, p_value, converged.
    """

    solved: str
    people: int
    effect: float
    power: float
    error: float
    wanted: float | None
    parameter: str
    test: str
    level: float
    design: str
    answer: str
    summary: pd.DataFrame
    curves: pd.DataFrame
    studies: pd.DataFrame
    notes: tuple[str, ...]

    def files(self) -> dict[str, bytes]:
        settings = {
            name: getattr(self, name) for name in ("parameter", "effect", "people", "level", "design")
        }
        tables = {"power.csv": self.summary.assign(**settings), "curves.csv": self.curves}
        return {name: csv_bytes(table, simulated=True) for name, table in tables.items() if len(table)}

    def blocks(self) -> list[Block]:
        legend = (
            "Among significant studies, inflation is the estimate's mean size over the truth, and wrong_sign the "
            "share that point the wrong way. ± and _se are one Monte Carlo standard error."
        )
        curves: list[Block] = ["Power as one part of the design changes:", self.curves]
        heading = f"{self.answer}\nSimulated studies of {self.design}. Two-sided level {self.level:g}."
        return [heading, self.summary, legend, *(curves if len(self.curves) else []), *self.notes]


def power(
    source: Source = "2015",
    *,
    parameter: str = "threshold",
    effect: float | None = None,
    people: int | None = None,
    power: float | None = None,
    test: str = HIERARCHICAL,
    predictor: str = "group",
    stimuli: Stimuli = None,
    trials: Trials = 10,
    share: float = 0.5,
    design: str = "complete",
    seen: int | None = None,
    level: float = 0.05,
    lower: bool = False,
    curves: Curves = False,
    studies: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Power:
    """Give two of `people` (in all), `effect` and `power`, and it finds the third. `power` is 0.8 unless given.

    `effect` is a difference in "threshold", a ratio of "noise", or points of mean "fusion", as `parameter` says.
    `lower` seeks an effect that lowers it. `test` is "hierarchical", which also reports the other, or "raw-rate".
    `curves` is True, some of "people", "stimuli" and "trials", or a mapping of those to their values.
    The design's arguments are those of `simulate`.
    """
    require_choice("parameter", parameter, effects.PARAMETERS)
    require_choice("test", test, TESTS)
    require_choice("predictor", predictor, PREDICTORS)
    require_choice("design", design, ("complete", "by-group"))
    require_between("level", level, 0, 0.5)
    require_between("share", share, 0.01, 0.99)
    require_seed(seed)
    if studies is not None:
        require_count("studies", studies, 10, MAX_STUDIES)
    solved = _unknown(people, effect, power)
    wanted = None if solved == "power" else USUAL_POWER if power is None else power
    population, notes = population_of(source)
    size = fewest_people(predictor, share) if people is None else people
    study = plan(
        population, size, stimuli, trials, design=design, seen=seen, predictor=predictor, share=share
    )
    if effect is not None:
        study = effects.with_effect(study, parameter, effect)
    _require_testable(study, test)
    curve_points(study, population, curves, test)  # so that a mistake in them shows before the long part
    runner = Runner(parameter, test, level, seed, jobs, progress)
    if wanted is None:
        outcomes = runner.run(study, studies or usual_studies(study, test), "Simulating studies")
        found = Solution(study, outcomes, 0.0, ())
    else:
        require_between("power", wanted, level, 1)
        _require_solvable(study, runner, solved)
        found = Search(study, runner, solved, wanted, studies, -1 if lower else 1).solve()
    study = found.study
    summary = runner.summary(study, found.outcomes)
    own = summary.set_index("test").loc[test]
    table = curve_table(curve_points(study, population, curves, test), study, summary, runner)
    result = Power(
        solved=solved,
        people=study.people,
        effect=effects.effect_of(study, parameter) if effect is None else effect,
        power=float(own["power"]),
        error=float(own["power_se"]) if wanted is None else found.error,
        wanted=wanted,
        parameter=parameter,
        test=test,
        level=level,
        design=f"{study.describe()}; {effects.describe_effect(study, parameter)}",
        answer="",
        summary=summary,
        curves=table,
        studies=found.outcomes,
        notes=(*notes, *found.notes, *_cautions(study, parameter, summary, table)),
    )
    return replace(result, answer=_answer(result, study))


def _unknown(people: int | None, effect: float | None, power: float | None) -> str:
    if people is None and effect is None:
        raise OptionError("Give people, an effect or both: there is nothing to start from.", "effect")
    if people is None or effect is None:
        return "people" if people is None else "effect"
    if power is not None:
        raise OptionError("Leave out one of people, effect and power: that is the one to be found.", "power")
    return "power"


def _require_testable(study: Study, test: str) -> None:
    least, most = fewest_people(study.predictor, study.share), most_people(study, test)
    if study.people < least:
        raise NotEstimableError(
            f"Too few people: {study.people}, where this test needs at least {least} in all.", "people"
        )
    if study.people > most:
        raise OptionError(
            f"The {test} test is simulated for up to {most:,} people, not {study.people:,}.", "people"
        )
    if test == HIERARCHICAL and (study.seen or len(study.repetitions)) < 2:
        raise NotEstimableError(
            "One stimulus cannot tell threshold from noise. Give each person at least two, or use the test "
            f"'{RAW_RATE}'.",
            "stimuli",
        )


def _require_solvable(study: Study, runner: Runner, solved: str) -> None:
    if solved == "people" and effects.shift_of(study, runner.parameter) == 0:
        raise NotEstimableError(
            "With no effect, power is the test's level however many people there are. Give an effect (for noise, "
            "a ratio other than 1).",
            "effect",
        )
    if runner.test == RAW_RATE and study.design == "by-group":
        raise NotEstimableError(
            "When groups see different stimuli, raw rates differ with no effect at all, so there is nothing to "
            f"solve for. Use the test '{HIERARCHICAL}'.",
            "test",
        )


def _answer(result: Power, study: Study) -> str:
    if result.wanted is None:
        return f"The {result.test} test has a power of {result.power:.1%} ± {result.error:.1%}."
    goal = f"For a power of {100 * result.wanted:g}%, the {result.test} test needs"
    if result.solved == "people":
        return f"{goal} {result.people:,} ± {max(result.error, 1):,.0f} people in all."
    unit = {"threshold": "in threshold", "noise": "as a ratio of noise", "fusion": "points of mean fusion"}
    each = " for each SD of the covariate" * (study.predictor == "covariate")
    return f"{goal} an effect of {result.effect:.3g} ± {result.error:.2g} {unit[result.parameter]}{each}."


def _cautions(study: Study, parameter: str, summary: pd.DataFrame, curves: pd.DataFrame) -> list[str]:
    notes = [
        f"Of {row.studies:,} studies, the {row.test} test could not be run on {row.failed:,}, which count as not "
        f"significant, and did not converge on {row.not_converged:,}, whose p-values count as they stand. Where "
        "these are many, plan for more people, stimuli or trials."
        for row in summary.itertuples()
        if row.failed or row.not_converged
    ]
    if curves["failed"].sum():
        notes.append(
            "Some studies on the curves could not be tested (see failed); they count as not significant."
        )
    if study.design == "by-group":
        notes.append(
            "The groups see different stimuli, so the raw-rate test finds a difference even where there is none. "
            "Its share of significant studies is not power."
        )
    elif parameter == "noise":
        notes.append(
            "The raw-rate test does not test noise. It sees only the change in mean fusion that noise brings, "
            f"here {100 * effects.fusion_effect(study):+.1f} points, and its inflation and sign refer to that."
        )
    return notes

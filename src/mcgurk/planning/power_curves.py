"""Power as one part of the design changes and the people's true difference stays."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from mcgurk.model.sampling import Population
from mcgurk.planning.effect_sizes import NOISE
from mcgurk.planning.replicates import HIERARCHICAL, RAW_RATE, Runner, fewest_people, most_people, shows_noise
from mcgurk.planning.study import BY_GROUP, FEWEST_STIMULI_BY_GROUP, Study, plan
from mcgurk.support.errors import OptionError, require_choice, require_count

AXES = ("people", "stimuli", "trials")
COLUMNS = ["over", "value", "test", "power", "power_se", "studies", "failed", "not_converged"]
_MOST_POINTS = 30
_FEWEST_STUDIES = 100
_USUAL_TRIALS = (1, 2, 5, 10, 20)
# Of these, the first few are taken that differ from the study's own number by more than this share.
_USUAL_STIMULI = (1, 2, 4, 8, 16, 24)
_MOST_USUAL_STIMULI = 5
_LEAST_GAP = 0.2
# As multiples of the study's own.
_USUAL_PEOPLE = {HIERARCHICAL: (0.25, 0.5, 0.75, 1.5), RAW_RATE: (0.125, 0.25, 0.5, 0.75, 1.25, 1.5, 2)}

Curves = bool | str | Iterable[str] | Mapping[str, Iterable[int] | None]
Points = dict[tuple[str, int], Study]


def curve_points(study: Study, source: Population, curves: Curves, test: str) -> Points:
    """The design at each point. The study itself is on every curve where it has a place."""
    if isinstance(curves, bool | None):
        curves = AXES if curves else ()
    if not isinstance(curves, Mapping):
        curves = dict.fromkeys([curves] if isinstance(curves, str) else curves)
    points: Points = {}
    for over, given in curves.items():
        require_choice("curves", over, AXES)
        if given is not None and not isinstance(given, Iterable):
            raise OptionError(f"A curve takes a list of values, as in {{'{over}': [10, 20, 40]}}.", "curves")
        values = _usual_values(study, over, test) if given is None else list(given)
        if len(values) > _MOST_POINTS:
            raise OptionError(f"A curve takes up to {_MOST_POINTS} points, not {len(values):,}.", "curves")
        own = _own_value(study, over)
        changed = {value: _changed(study, source, over, value, test) for value in values if value != own}
        changed |= {} if own is None else {own: study}
        points |= {(over, value): changed[value] for value in sorted(changed)}
    return points


def curve_table(points: Points, study: Study, summary: pd.DataFrame, runner: Runner) -> pd.DataFrame:
    """Other points get a quarter of the studies. `summary` is of `study`."""
    studies = int(summary["studies"].iloc[0])
    count = min(studies, max(studies // 4, _FEWEST_STUDIES))
    tables = []
    for (over, value), point in points.items():
        table = summary
        if point is not study:
            # Stimuli that are too few to show noise still have a rate.
            only_raw = runner.parameter == NOISE and not shows_noise(point)
            able = replace(runner, test=RAW_RATE) if only_raw else runner
            table = able.summary(point, able.run(point, count, f"Curve over {over}"))
        tables.append(table.assign(over=over, value=value)[COLUMNS])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def _own_value(study: Study, over: str) -> int | None:
    if over == "trials":
        return study.repetitions[0] if len(set(study.repetitions)) == 1 else None
    return study.people if over == "people" else len(study.repetitions)


def _usual_values(study: Study, over: str, test: str) -> list[int]:
    if over == "trials":
        return list(_USUAL_TRIALS)
    if over == "stimuli":
        least = max(study.seen or 1, FEWEST_STIMULI_BY_GROUP if study.design == BY_GROUP else 1)
        own = len(study.repetitions)
        values = [count for count in _USUAL_STIMULI if count >= least and abs(count / own - 1) > _LEAST_GAP]
        return values[:_MOST_USUAL_STIMULI]
    least, most = fewest_people(study), most_people(study, test)
    step = max(study.factors.groups, 2)
    return [min(max(step * round(study.people * times / step), least), most) for times in _USUAL_PEOPLE[test]]


def _changed(study: Study, source: Population, over: str, value: int, test: str) -> Study:
    if over == "people":
        require_count("people", value, fewest_people(study), most_people(study, test))
        return replace(study, people=value)
    if over == "trials":
        other = plan(study.population, study.people, None, value)
    else:
        other = plan(source, study.people, value, round(sum(study.repetitions) / len(study.repetitions)))
    return replace(study, population=other.population, repetitions=other.repetitions)

"""Power as one part of the design changes and the people's true difference stays."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from mcgurk.model.sampling import Population
from mcgurk.planning.replicates import HIERARCHICAL, RAW_RATE, Runner
from mcgurk.planning.solving import fewest_people, most_people
from mcgurk.planning.study import Study, plan
from mcgurk.support.errors import OptionError, require_choice, require_count

AXES = ("people", "stimuli", "trials")
COLUMNS = ["over", "value", "test", "power", "power_se", "studies", "failed", "not_converged"]
_MOST_POINTS, _FEWEST_STUDIES = 30, 100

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
            # One stimulus cannot tell threshold from noise, but it has a rate.
            able = replace(runner, test=RAW_RATE) if len(point.repetitions) == 1 else runner
            table = able.summary(point, able.run(point, count, f"Curve over {over}"))
        tables.append(table.assign(over=over, value=value)[COLUMNS])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def _own_value(study: Study, over: str) -> int | None:
    if over == "trials":
        return study.repetitions[0] if len(set(study.repetitions)) == 1 else None
    return study.people if over == "people" else len(study.repetitions)


def _usual_values(study: Study, over: str, test: str) -> list[int]:
    if over == "trials":
        return [1, 2, 5, 10, 20]
    if over == "stimuli":
        least = max(study.seen or 1, 4 if study.design == "by-group" else 1)
        values = [count for count in (1, 2, 4, 8, 16, 24) if count >= least]
        return [count for count in values if abs(count / len(study.repetitions) - 1) > 0.2][:5]
    shares = (0.25, 0.5, 0.75, 1.5) if test == HIERARCHICAL else (0.125, 0.25, 0.5, 0.75, 1.25, 1.5, 2)
    least, most = fewest_people(study.predictor, study.share), most_people(study, test)
    return [min(max(2 * round(study.people * share / 2), least), most) for share in shares]


def _changed(study: Study, source: Population, over: str, value: int, test: str) -> Study:
    if over == "people":
        require_count("people", value, fewest_people(study.predictor, study.share), most_people(study, test))
        return replace(study, people=value)
    if over == "trials":
        other = plan(study.population, study.people, None, value)
    else:
        other = plan(source, study.people, value, round(sum(study.repetitions) / len(study.repetitions)))
    return replace(study, population=other.population, repetitions=other.repetitions)

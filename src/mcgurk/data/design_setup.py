"""From a Dataset and the variables that were named to its design: who is tested, and against which levels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mcgurk.data.clips import by_clip
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import (
    MAX_DESIGN_CELLS,
    MAX_GROUPS,
    Factor,
    Names,
    References,
    StudyDesign,
    combinations_of,
    describe_levels,
)
from mcgurk.data.design_checks import covariate_notes, require_testable
from mcgurk.data.labels import folded, usual_reference
from mcgurk.data.variables import (
    FEWEST_IN_GROUP,
    MAX_VARIABLES,
    category_codes,
    names_of_participant_variables,
    predictors,
)
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import NotEstimableError, OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import counted, quoted

# With fewer than this share of people in every condition, the gaps are taken for the design and not for dropouts.
_LEAST_COMPLETE = 0.25


def study_design(
    data: Dataset, by: Names = None, covariates: Names = None, reference: References = None
) -> StudyDesign:
    """The groups that `by` names, crossed with the data's conditions. People who cannot be tested are left out."""
    by = names_of_participant_variables(data, by or (), "by")
    others = [
        name
        for name in names_of_participant_variables(data, covariates or (), "covariates")
        if name not in by
    ]
    if len(others) > MAX_VARIABLES:
        raise NotEstimableError(
            f"It takes up to {MAX_VARIABLES} participant variables, and there are {len(others):,}. Choose some with "
            f"{option('covariates')}.",
            "covariates",
        )
    files = len(data.stimulus_ids)
    data = by_clip(data.with_variables([*by, *others]))
    variables = data.participant_variables.reindex(list(data.participant_ids))
    between, groups = _groups(variables, by)
    lacking = (groups < 0).sum(axis=0).tolist()
    notes = [no_group(name, people) for name, people in zip(by, lacking, strict=True) if people]
    notes += [one_level(name, levels[0]) for name, levels in data.levels.items() if len(levels) == 1]
    if len(data.stimulus_ids) < files:
        notes.append(files_paired(files, len(data.stimulus_ids)))

    kept = np.asarray((groups >= 0).all(axis=1))
    everyone = _arranged(_part(data, kept), between, groups[kept])
    complete = _complete(everyone)
    gaps_are_planned = _too_few_complete(everyone, complete)
    tested = complete | gaps_are_planned
    usable = predictors(variables[others][kept][tested], "participants") if others else None
    if usable:
        tested[tested] = usable.rows
    design = (
        everyone if tested.all() else _arranged(_part(everyone.data, tested), between, groups[kept][tested])
    )
    design = replace(
        design,
        factors=_with_references(design.factors, reference),
        covariates=tuple(usable.variables.values()) if usable else (),
    )
    require_testable(design)
    if gaps_are_planned:
        notes.append(few_complete(int(complete.sum()), len(complete), _conditions(everyone)))
    elif not complete.all():
        notes.append(_note_on_dropouts(everyone, complete, int(tested.sum())))
    notes += [*(usable.notes if usable else ()), *covariate_notes(design)]
    return replace(design, notes=tuple(notes))


def _part(data: Dataset, people: Mask) -> Dataset:
    if not people.any():
        raise NotEstimableError("No participant has all the variables that were named. Choose fewer.", "by")
    return data if people.all() else data.select(people)


def _groups(variables: pd.DataFrame, by: Sequence[str]) -> tuple[list[Factor], Indices]:
    """The between-person factors; and people × those factors, each person's level or else −1."""
    factors = []
    groups = np.empty((len(variables), len(by)), np.intp)
    for position, name in enumerate(by):
        groups[:, position], levels = category_codes(variables[name])
        if not 2 <= len(levels) <= MAX_GROUPS:
            raise NotEstimableError(
                f"A comparison takes 2 to {MAX_GROUPS} groups, and '{name}' has {len(levels)}: {listing(levels)}. "
                f"For a quantity such as age, use regress or {option('covariates')}.",
                "by",
            )
        factors.append(Factor(name, tuple(levels), 0, False))
    return factors, groups


def _arranged(data: Dataset, between: Sequence[Factor], groups: Indices) -> StudyDesign:
    varying = [len(levels) > 1 for levels in data.levels.values()]
    within = [Factor(name, levels, 0, True) for name, levels in data.levels.items() if len(levels) > 1]
    factors = (*between, *within)
    keys = np.column_stack([data.cells.person, data.cells.level[:, varying]])
    firsts, row = combinations_of(keys)
    person = keys[firsts, 0]
    levels = np.column_stack([groups[person], keys[firsts, 1:]])
    firsts, cell = combinations_of(levels)
    if len(firsts) > MAX_DESIGN_CELLS:
        raise NotEstimableError(
            f"{quoted([factor.name for factor in factors])} make {len(firsts):,} combinations; the limit is "
            f"{MAX_DESIGN_CELLS}. Use fewer groups or conditions, or keep some levels with {option('where')}.",
            "condition",
        )
    return StudyDesign(data, tuple(factors), (), levels[firsts], person, cell, row)


def _group_of_cell(design: StudyDesign) -> Indices:
    group = np.empty(len(design.cells), np.intp)
    group[design.cell] = design.group[design.person]
    return group


def _conditions(design: StudyDesign) -> list[str]:
    return [factor.name for factor in design.factors if factor.within]


def _complete(design: StudyDesign) -> Mask:
    """Who has every condition of their group. A change in their mean is a change in people, not in who came."""
    return np.bincount(design.person) == np.bincount(_group_of_cell(design))[design.group]


def _too_few_complete(design: StudyDesign, complete: Mask) -> bool:
    least = np.maximum(FEWEST_IN_GROUP, _LEAST_COMPLETE * np.bincount(design.group))
    return not complete.all() and bool((np.bincount(design.group, complete) < least).any())


def _note_on_dropouts(design: StudyDesign, complete: Mask, tested: int) -> Note:
    between = [factor for factor in design.factors if not factor.within]
    levels = np.empty((design.group.max() + 1, len(between)), np.intp)
    levels[_group_of_cell(design)] = design.cells[:, : len(between)]
    lost = np.bincount(design.group[~complete], minlength=len(levels)).tolist()
    by_group = {
        describe_levels(between, levels[group]): (lost[group], size)
        for group, size in enumerate(np.bincount(design.group).tolist())
        if between
    }
    ids = np.array(design.data.participant_ids, dtype=object)[~complete].tolist()
    return dropouts(ids, len(complete), _conditions(design), by_group, tested)


def _with_references(factors: Sequence[Factor], given: References) -> tuple[Factor, ...]:
    """A level alone belongs to the first factor that has it. 'visit=pre' names the factor too."""
    chosen = {factor.name: factor.levels.index(usual_reference(factor.levels)) for factor in factors}
    if isinstance(given, Mapping):
        given = [f"{name}={level}" for name, level in given.items()]
    if given is None or isinstance(given, str) or not isinstance(given, Iterable):
        given = [] if given is None else [str(given)]
    for wanted in given:
        matches = (
            (factor.name, position)
            for factor in factors
            for position, level in enumerate(factor.levels)
            if folded(wanted) in (folded(level), folded(f"{factor.name}={level}"))
        )
        match = next(matches, None)
        if match is None:
            known = "; or of ".join(f"'{factor.name}': {listing(factor.levels)}" for factor in factors)
            raise OptionError(
                f"'{wanted}' is not a level of {known or 'any group or condition'}.", "reference"
            )
        chosen.update([match])
    return tuple(factor._replace(reference=chosen[factor.name]) for factor in factors)


@note(INFO)
def no_group(name: str, people: int) -> str:
    return f"{counted(people, 'participant has', 'participants have')} no '{name}', and cannot be compared."


@note(INFO)
def files_paired(files: int, clips: int) -> str:
    return f"The stimulus table pairs {files:,} files as {counted(clips, 'clip')} under different conditions."


@note(CAUTION)
def one_level(name: str, level: str) -> str:
    return f"'{name}' has only one level, '{level}', so there is nothing to compare it with."


@note(CAUTION)
def dropouts(
    participants: Sequence[str],
    total: int,
    conditions: Sequence[str],
    by_group: Mapping[str, tuple[int, int]],
    tested: int,
) -> str:
    counts = [f"{lost:,} of {size:,} in {group}" for group, (lost, size) in by_group.items()]
    split = f" ({'; '.join(counts)})" if counts else ""
    verb = "lacks" if len(participants) == 1 else "lack"
    # Some of the others may lack a covariate.
    rest = f"the other {tested:,}" if tested == total - len(participants) else f"{tested:,} of the others"
    return (
        f"{len(participants):,} of {total:,} participants {verb} some level of {quoted(conditions, 'or')}{split}: "
        f"{listing(participants, 4)}. The means and tests describe {rest}."
    )


@note(CAUTION)
def few_complete(complete: int, total: int, conditions: Sequence[str]) -> str:
    return (
        f"Only {complete:,} of {total:,} participants have every level of {quoted(conditions)}, so each mean "
        "describes whoever was tested there. That is sound if the gaps were planned. If people dropped out, a "
        f"difference may reflect who stayed: keep the levels that they share with {option('where')}."
    )

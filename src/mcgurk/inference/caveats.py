"""What a reader should know about a comparison: what was not tested and why, and what limits the rest."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from mcgurk.data.clips import fusion_range
from mcgurk.data.contrasts import Term, describe_place, margin
from mcgurk.data.dataset import ITEM
from mcgurk.data.variables import FEWEST_IN_GROUP
from mcgurk.inference.evidence import Evidence
from mcgurk.model.group_model import GroupModel
from mcgurk.model.mishearing import corrected_for_mishearing
from mcgurk.scoring.rules import RULES, counts_more_than_fusions
from mcgurk.support.errors import listing
from mcgurk.support.notes import CAUTION, INFO, WARNING, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import LEVEL, counted, joined, percent, quoted

_FEW_IN_GROUP = 8
_MOST_NAMED = 4
# With fewer trials than this, having no fusion says little about a person.
_FEWEST_TRIALS_OF_NEVER = 10


def caveats_of(evidence: Evidence, terms: Sequence[Term]) -> Iterator[Note]:
    design, model = evidence.design, evidence.model
    confounded = [design.factors[position] for position in sorted(design.confounded)]
    if evidence.on_common_stimuli:
        yield put_on_common_stimuli([factor.name for factor in confounded])
    elif confounded:
        yield levels_saw_different_stimuli(
            [factor.name for factor in confounded], any(f.within for f in confounded)
        )
    if model is None:
        yield no_model(str(evidence.model_or_reason))
    else:
        yield from _of_model(evidence, model)
    if untested := [term.name for term in terms if term.factors and term.joint is None]:
        yield empty_cells(untested)
    if len(evidence.observed) == 1:
        yield only_fusion_known()
    rule = design.data.rule
    if rule in RULES and counts_more_than_fusions(rule):
        yield fusion_includes_other_answers(rule)
    if (few := np.flatnonzero(design.sizes < _FEW_IN_GROUP)).size:
        yield few_in_group([design.describe_cell(cell) or "the sample" for cell in few.tolist()])
    for covariate in design.covariates:
        sizes = covariate.columns.sum(axis=0)
        if tiny := [
            level for level, size in zip(covariate.levels, sizes, strict=False) if size < FEWEST_IN_GROUP
        ]:
            yield tiny_categories(covariate.name, tiny)


def _of_model(evidence: Evidence, model: GroupModel) -> Iterator[Note]:
    design = evidence.design
    if not model.converged:
        yield comparison_not_converged(evidence.on_common_stimuli)
    if model.too_few_stimuli:
        yield too_few_stimuli_for_noise()
    elif not model.shows_noise:
        yield stimuli_too_alike_for_noise(*fusion_range(design.data))
    unmeasured = [design.describe_cell(cell) for cell in np.flatnonzero(model.unmeasured_cells).tolist()]
    unmeasured += [
        f"{covariate.name} '{level}'"
        for covariate in design.covariates
        if covariate.levels
        for level in compress(
            (covariate.reference, *covariate.levels), model.unmeasured_categories(covariate)
        )
    ]
    if unmeasured:
        yield cells_without_variation(unmeasured)
    if model.misheard is not None:
        yield corrected_for_mishearing(float(model.misheard.mean()))
    if model.guessers.any():
        yield answers_like_guesses(
            np.array(design.data.participant_ids, dtype=object)[model.guessers].tolist()
        )
    yield from _never_fusers(evidence)


def _never_fusers(evidence: Evidence) -> Iterator[Note]:
    """Where the groups differ reliably in the share of people with no fusion in any condition."""
    design, trials = evidence.design, evidence.design.data.trials
    if trials is None or np.median(trials.sum(axis=1)) < _FEWEST_TRIALS_OF_NEVER:
        return
    never = np.bincount(design.person, evidence.observed["fusion"]) == 0
    if not never.any():
        return
    found = design.sandwich.regress(never[design.person].astype(float), step=1)
    for position, factor in enumerate(design.factors):
        places = [{position: level} for level in range(len(factor.levels))]
        weights = np.array([margin(design, place) for place in places])
        contrasts = design.on_cells(np.linalg.qr((weights[1:] - weights[0]).T)[0].T)
        if not factor.within and design.sandwich.joint_test(found, contrasts, repeated=False).p_value < LEVEL:
            shares = (weights @ design.cell_means(never[design.person])).tolist()
            yield never_fusers_differ(
                dict(zip((describe_place(design, p) for p in places), shares, strict=True))
            )


def _some(places: Sequence[str]) -> str:
    more = f"; and {len(places) - _MOST_NAMED:,} more" if len(places) > _MOST_NAMED else ""
    return "; ".join(places[:_MOST_NAMED]) + more


@note(INFO)
def put_on_common_stimuli(factors: Sequence[str]) -> str:
    return (
        f"The levels of {quoted(factors)} saw partly different stimuli, so the model put their fusion on all the "
        "stimuli; the table of means also has the observed rates. It cannot do that for the other answers, which "
        "are not tested."
    )


@note(CAUTION)
def levels_saw_different_stimuli(factors: Sequence[str], within: bool) -> str:
    remedy = (
        f"If each level has its own file of the same clip, pair the files by a column '{ITEM}' in the "
        f"{option('stimuli')} table."
        if within
        else f"Test them on some of the same stimuli, or give {option('calibration')}."
    )
    return (
        f"The levels of {quoted(factors)} cannot be compared: they saw different stimuli, which the model could not "
        f"put on one scale, so a difference may belong to the stimuli. Their observed rates are given. {remedy}"
    )


@note(CAUTION)
def no_model(reason: str) -> str:
    return f"Threshold and noise were not compared. {reason}"


@note(WARNING)
def comparison_not_converged(on_common_stimuli: bool) -> str:
    results = (
        "threshold and noise, and for fusion on common stimuli,"
        if on_common_stimuli
        else "threshold and noise"
    )
    return (
        f"The model of this comparison did not converge, so its intervals and p-values for {results} may be wrong. "
        "The data probably say too little about some parameter: use fewer variables, or more people or stimuli."
    )


_NOISE_HELD_EQUAL = (
    "Noise is held equal and not tested, so a change of noise could pass for a shift of threshold."
)


@note(CAUTION)
def too_few_stimuli_for_noise() -> str:
    return f"It takes three stimuli for each person to tell noise from threshold. {_NOISE_HELD_EQUAL}"


@note(CAUTION)
def stimuli_too_alike_for_noise(weakest: float, strongest: float) -> str:
    return (
        f"With mean fusion from only {percent(weakest)} to {percent(strongest)}, the stimuli are too alike to tell "
        f"noise from threshold. {_NOISE_HELD_EQUAL}"
    )


@note(CAUTION)
def cells_without_variation(cells: Sequence[str]) -> str:
    return (
        f"No trial was fused, or every trial, for {_some(cells)}. That gives only a limit for the threshold, so "
        "threshold and noise are not tested where they take those answers."
    )


@note(CAUTION)
def answers_like_guesses(participants: Sequence[str]) -> str:
    return (
        f"{counted(len(participants), 'participant')} ({listing(participants)}) fused strong and weak stimuli at "
        "about one chance rate, as guessing would give. Their answers count in the means and their tests, but "
        "hardly for threshold and noise."
    )


@note(CAUTION)
def never_fusers_differ(shares: Mapping[str, float]) -> str:
    listed = joined([f"{percent(share)} of {group}" for group, share in shares.items()])
    return (
        f"The share of people who never fused differs: {listed}. The model takes them for people with low "
        "thresholds, so a difference in threshold may belong to them and not to everyone."
    )


@note(CAUTION)
def empty_cells(terms: Sequence[str]) -> str:
    return (
        f"Some combinations of levels were not tested, so there is no overall test of {listing(terms)}. The simple "
        "effects compare the combinations that were."
    )


@note(INFO)
def only_fusion_known() -> str:
    return "The data tell only fused from not fused, so auditory, visual and other answers are not compared."


@note(INFO)
def fusion_includes_other_answers(rule: str) -> str:
    return (
        f"Under the rule '{rule}', fusion here counts {RULES[rule][0]}, so it overlaps with the other shares."
    )


@note(CAUTION)
def few_in_group(cells: Sequence[str]) -> str:
    return (
        f"There are fewer than {_FEW_IN_GROUP} participants in {_some(cells)}, so only a very large difference "
        "could show, and the tests' error rates have not been checked at that size."
    )


@note(INFO)
def tiny_categories(covariate: str, levels: Sequence[str]) -> str:
    return (
        f"Fewer than {FEWEST_IN_GROUP} participants have {covariate} {listing(levels)}, which is not tested."
    )

"""Which estimator a fit uses when none is asked for, and how the fit says why."""

from typing import Literal

from mcgurk.data.dataset import Dataset
from mcgurk.model.constants import FEWEST_PEOPLE
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option

Method = Literal["least-squares", "published", "hierarchical"]
Reason = Literal["asked", "data_allow", "no_trials", "one_stimulus", "few_people", "one_answer"]

# Each follows the method's name in a fit's heading.
BECAUSE: dict[Reason, str] = {
    "data_allow": "the data allow it",
    "no_trials": "the numbers of trials are not known",
    "one_stimulus": "there is only one stimulus",
    "few_people": f"there are fewer than {FEWEST_PEOPLE} participants",
    "one_answer": "every trial was fused, or none was",
}


def default_method(data: Dataset, *, population_given: bool) -> tuple[Method, Reason]:
    """Hierarchical wherever that can be fitted. A hierarchical calibration gives the population."""
    rates = data.cells.rate
    if data.cells.trials is None:
        return "least-squares", "no_trials"
    if population_given:
        return "hierarchical", "data_allow"
    if len(data.stimulus_ids) == 1:
        return "least-squares", "one_stimulus"
    if len(data.participant_ids) < FEWEST_PEOPLE:
        return "least-squares", "few_people"
    if rates.max() == 0 or rates.min() == 1:
        return "least-squares", "one_answer"
    return "hierarchical", "data_allow"


def notes_on_choice(reason: Reason) -> list[Note]:
    if reason == "asked":
        return []
    return [_hierarchical_by_default() if reason == "data_allow" else _least_squares_by_default(reason)]


@note(INFO)
def _hierarchical_by_default() -> str:
    return (
        "The fit is hierarchical, as it is by default wherever the data allow. For the papers' estimator, use "
        f"{option('method', 'least-squares')}."
    )


@note(CAUTION)
def _least_squares_by_default(reason: Reason) -> str:
    if reason == "no_trials":
        remedy = f"give them with {option('trials')}"
    elif reason == "one_answer":
        remedy = "check the scoring rule"
    else:
        remedy = f"give a hierarchical fit of a larger study as {option('calibration')}"
    return (
        f"The fit is by least squares, because {BECAUSE[reason]}. It has no intervals, and its values are less "
        f"steady than a hierarchical fit's. For one of those, {remedy}."
    )

"""The design as the analysis will understand it, and what it will leave untested. It takes a moment, not a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mcgurk.app.request import FormRequest
from mcgurk.data.contrasts import terms_of
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import StudyDesign
from mcgurk.data.fixed_conditions import fixed_conditions
from mcgurk.data.naming import Labels
from mcgurk.data.variables import participant_variables
from mcgurk.inference.caveats import caveats_of
from mcgurk.inference.comparison import notes_on_exclusions
from mcgurk.inference.evidence import Evidence
from mcgurk.model.calibration import Calibration
from mcgurk.model.choosing import BECAUSE, default_method
from mcgurk.model.fitting import known_disparities
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.linking import require_one_scale
from mcgurk.report.analyses import FITS, HIERARCHICAL
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.parallel import one_thread
from mcgurk.support.remedies import option
from mcgurk.support.wording import quoted
from mcgurk.workflow.analysing import Request, evidence_of

# The codes of the notes that say what is not tested.
_UNTESTED = {
    "cells_without_variation",
    "empty_cells",
    "levels_saw_different_stimuli",
    "one_level",
    "only_fusion_known",
    "put_on_common_stimuli",
    "stimuli_too_alike_for_noise",
    "tiny_categories",
    "too_few_stimuli_for_noise",
}
# The other caveats are findings, which belong in the report.
_ABOUT_THE_DESIGN = {"few_in_group"}


class DesignCell(NamedTuple):
    levels: tuple[str, ...]
    people: int
    stimuli: int
    fusion: float  # the mean of people's observed shares


@dataclass
class Outlook:
    comparison: str
    cells: list[DesignCell]
    factors: list[str] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def outlook_of(data: Dataset, request: FormRequest) -> Outlook:
    """Refuses what `analyze` would refuse at its start."""
    participant_variables(data, request.by, "by")
    calibration = request.read_calibration()
    labels = Labels.of(data, request.labels)
    asked = Request(
        0, calibration, list(request.by), request.reference, list(request.covariates), labels, None, None
    )
    evidence = evidence_of(data, asked)
    outlook = _pooled(data) if evidence is None else _compared(evidence)
    if fixed := fixed_conditions(data):
        outlook.notes.insert(0, _conditions_are_groups(fixed))
    left_out = asked.left_out | _fits_left_out(data, calibration)
    outlook.untested += [f"{title}. {reason}" for title, reason in left_out.items()]
    return outlook


def _pooled(data: Dataset) -> Outlook:
    person = data.cells.person
    fusion = np.mean(np.bincount(person, data.cells.rate) / np.bincount(person))
    everyone = DesignCell((), len(data.participant_ids), len(data.stimulus_ids), float(fusion))
    return Outlook("No groups or conditions are compared.", [everyone])


def _compared(evidence: Evidence) -> Outlook:
    design = evidence.design
    cells = map(
        DesignCell,
        design.labels.itertuples(index=False, name=None) if design.factors else [()],
        design.sizes.tolist(),
        np.count_nonzero(design.cell_means(design.seen), axis=1).tolist(),
        design.cell_means(evidence.observed["fusion"]).tolist(),
    )
    with one_thread():
        caveats = list(caveats_of(evidence, terms_of(design)))
    notes = [*notes_on_exclusions(evidence), *design.notes]
    notes += [each for each in caveats if each.code in _UNTESTED | _ABOUT_THE_DESIGN]
    untested: list[str] = [each for each in notes if each.code in _UNTESTED]
    if evidence.model is None:
        untested.insert(0, f"Differences in threshold and noise. {evidence.model_or_reason}")
    others = [each for each in notes if each.code not in _UNTESTED]
    return Outlook(_in_words(design), list(cells), [each.name for each in design.factors], untested, others)


def _in_words(design: StudyDesign) -> str:
    parts = [
        f"{quoted(names)} {place} people"
        for place, within in [("between", False), ("within", True)]
        if (names := [factor.name for factor in design.factors if factor.within == within])
    ]
    covariates = [each.name for each in design.covariates]
    if not parts:
        return f"Tests {quoted(covariates)}."
    adjusted = f", adjusted for {quoted(covariates)}" if covariates else ""
    return f"Compares {', and '.join(parts)}{adjusted}."


def _fits_left_out(data: Dataset, calibration: Calibration | None) -> dict[str, str]:
    try:
        require_one_scale(data, known_disparities(data, calibration))
    except NotEstimableError as error:
        if calibration is not None or len(data.participant_ids) == 1:
            raise
        return {FITS: str(error)}
    method, reason = default_method(data, population_given=isinstance(calibration, HierarchicalFit))
    if method == "hierarchical":
        return {}
    remedy = f" Give them with {option('trials')}." if reason == "no_trials" else ""
    return {HIERARCHICAL: f"It cannot be fitted, because {BECAUSE[reason]}.{remedy}"}


@note(INFO)
def _conditions_are_groups(columns: Sequence[str]) -> str:
    return f"Nobody has more than one level of {quoted(columns, 'or')}, so the levels are compared as groups of people."

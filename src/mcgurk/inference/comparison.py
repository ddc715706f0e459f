"""`compare`: groups, conditions and covariates, in any design."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from mcgurk.data.contrasts import Term, terms_of
from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Names, References, StudyDesign, table_with_levels
from mcgurk.data.design_setup import study_design
from mcgurk.data.excluded import by_group, exclusions_by, with_everyone
from mcgurk.data.fixed_conditions import as_participant_variables, fixed_conditions
from mcgurk.data.variables import names_of_participant_variables
from mcgurk.inference.caveats import caveats_of
from mcgurk.inference.evidence import Effect, Evidence, Overall
from mcgurk.inference.exclusions import (
    Losses,
    are_lopsided,
    changed_verdicts,
    exclusion_notes,
    findings_both_ways,
    lopsided_opening,
    too_few_left,
)
from mcgurk.inference.explanations import Explanation, explanations
from mcgurk.inference.leverage import leverage_notes
from mcgurk.inference.senses import hearing_notes
from mcgurk.inference.sentences import Narrator, subject_of
from mcgurk.model.calibration import Calibration
from mcgurk.model.fitting import require_dataset
from mcgurk.model.group_fit import GroupFit
from mcgurk.scoring.rules import MIN_ACCURACY
from mcgurk.support.errors import NotEstimableError, OptionError
from mcgurk.support.notes import Note
from mcgurk.support.parallel import one_thread
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block, table_of
from mcgurk.support.wording import LEVEL


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Analysis):
    """What `compare` finds. Intervals are 95%.

    The parameters are fusion, auditory, visual and other (differences of proportions), threshold, and noise (a
    difference of natural logarithms). One that the data cannot determine has no row, and a note says why.

    Attributes
    ----------
    findings : tuple of str
        For each term, whether the answers changed, and then why.
    effects : DataFrame
        term, level, reference, parameter, estimate, low, high, se, df, p_value, p_holm (over the term's rows for
        that parameter). An interaction is a difference of differences. The level "linear" is the fitted rise from
        the first level to the last, and "quadratic" how far the fitted ends lie above the middle. A covariate's
        estimate is for one unit of it.
    overall : DataFrame
        term, parameter, f, df1, df2, p_value: the test that the term has no effect at all.
    simple_effects : DataFrame
        As `effects`, for one factor `within` each level of the factors that it may interact with.
    explanations : DataFrame
        term, explanation, value, reference_value, p_value: for a reliable change of fusion with none of threshold or
        noise. For "mishearing" the values are the two levels' rates of it; for "spread", the ratio of their SDs of
        thresholds; for "equal shifts", the interaction in fusion that those would give. Else it is "unknown".
    means : DataFrame
        A row for each cell of the design: its levels, people, each share with _low and _high, and never_fused (the
        share of its people with no fusion). Shares that are adjusted, for covariates or for different stimuli, also
        have _observed.
    participants : DataFrame
        A row for each person and condition: their shares, and threshold and noise with _low and _high.
    fit : GroupFit or None
        The model, which can be saved. None when the data allow none.
    exclusions : DataFrame
        The groups, tested, excluded, share: whom the rule on congruent accuracy removed. Empty if it removed nobody.
    with_everyone : Comparison or None
        The same comparison with nobody excluded, when the exclusions are lopsided.
    by, conditions, covariates : tuple of str
        The variables in the comparison.
    references : mapping
        Each factor's reference level.
    on_common_stimuli : bool
        Whether the cells saw different stimuli, so that the model put their fusion on common ones.
    notes : tuple of Note
    """

    title = "Comparison"

    findings: tuple[str, ...]
    effects: pd.DataFrame
    overall: pd.DataFrame
    simple_effects: pd.DataFrame
    explanations: pd.DataFrame
    means: pd.DataFrame
    participants: pd.DataFrame
    fit: GroupFit | None
    by: tuple[str, ...]
    conditions: tuple[str, ...]
    covariates: tuple[str, ...]
    references: Mapping[str, str]
    on_common_stimuli: bool
    exclusions: pd.DataFrame = field(default_factory=pd.DataFrame)
    with_everyone: "Comparison | None" = None

    def body(self) -> list[Block]:
        overall, effects = self.overall, self.effects
        blocks: list[Block] = [*self.findings, "Means:", self.means]
        if effects.duplicated(["term", "parameter"]).any() and len(overall):
            blocks += ["Overall tests:", overall]
        if len(effects):
            blocks += [
                "Effects are level less reference; for noise, of its logarithm.",
                effects.drop(columns="se"),
            ]
        if self.needs_simple_effects:
            blocks += ["Simple effects:", self.simple_effects.drop(columns="se")]
        if len(self.exclusions):
            blocks += ["Exclusions:", self.exclusions]
        return blocks

    @property
    def needs_simple_effects(self) -> bool:
        """Whether an interaction is reliable, or cannot be tested, so that main effects do not tell the story."""
        overall = self.overall
        interactions = overall[~overall["term"].isin([*self.by, *self.conditions, *self.covariates])]
        untested = interactions.empty
        return bool(len(self.simple_effects) and (untested or (interactions["p_value"] < LEVEL).any()))

    def csv_files(self, prefix: str) -> dict[str, bytes]:
        # Of the excluded people, only what describes their groups is written.
        everyone = self.with_everyone and replace(self.with_everyone, participants=pd.DataFrame())
        return super().csv_files(prefix) | (everyone.csv_files(f"{prefix}-with-everyone") if everyone else {})

    def files(self, prefix: str) -> dict[str, bytes]:
        return super().files(prefix) | ({f"{prefix}-fit.json": self.fit.to_json()} if self.fit else {})


@dataclass(frozen=True, kw_only=True)
class _EvidenceAfterExclusions(Evidence):
    """`design_with_everyone` is the same design had nobody been excluded, where that is needed and can be tested."""

    exclusions: pd.DataFrame
    losses: Losses
    design_with_everyone: StudyDesign | None

    @cached_property
    def with_everyone(self) -> Evidence | None:
        return Evidence(self.design_with_everyone, self.calibration) if self.design_with_everyone else None


def compare(
    data: Dataset,
    by: Names = None,
    *,
    covariates: Names = None,
    reference: References = None,
    calibration: Calibration | None = None,
) -> Comparison:
    """Tests groups, conditions, their interactions and covariates: whether the answers changed, and why.

    The first question is answered by people's mean shares of each kind of answer, and the second by threshold and
    noise in the hierarchical model. The conditions are those that the data were read with.

    Parameters
    ----------
    data : Dataset
    by : str or sequence of str, optional
        Participant variables that name groups.
    covariates : str or sequence of str, optional
        Participant variables to adjust for. Each is tested too.
    reference : str, sequence of str or mapping, optional
        The level that a factor's others are compared with: "pre", "visit=pre" or ``{"visit": "pre"}``. By default it
        is zero among numbers, a word such as control or pre, or else the first.
    calibration : Fit or mapping, optional
        Fixes the disparities, which lets groups be compared that share no stimulus.

    Returns
    -------
    Comparison

    Raises
    ------
    NotEstimableError
        If a cell of the design has fewer than three people, or the covariates reproduce the groups.

    Examples
    --------
    >>> result = mcgurk.compare(mcgurk.example_data(), by="group", covariates=["age"])
    >>> print(*result.findings, sep="\\n")
    """
    return comparison_of(evidence_for(data, by, covariates, reference, calibration))


def evidence_for(
    data: Dataset, by: Names, covariates: Names, reference: References, calibration: Calibration | None
) -> Evidence:
    require_dataset(data)
    if not (by or covariates or data.conditions):
        raise OptionError(
            f"There is nothing to compare. Name groups with {option('by')}, variables with {option('covariates')}, "
            f"or conditions with {option('condition')} when the data are read.",
            "by",
        )
    if isinstance(covariates, Iterator):  # they may be needed twice
        covariates = list(covariates)
    fixed = fixed_conditions(data)
    data = as_participant_variables(data, fixed)
    groups = list(dict.fromkeys([*names_of_participant_variables(data, by or (), "by"), *fixed]))
    exclusions = exclusions_by(data, groups) if data.excluded_part and groups else None
    losses = {} if exclusions is None else by_group(exclusions, groups)

    def design_with_everyone() -> StudyDesign | None:
        try:
            return study_design(with_everyone(data), groups, covariates, reference)
        except (NotEstimableError, OptionError):
            return None

    try:
        design = study_design(data, groups, covariates, reference)
    except (NotEstimableError, OptionError) as error:
        if losses and design_with_everyone():
            raise too_few_left(losses, _least_accuracy(data)) from error
        raise
    if not (design.factors or design.covariates):
        raise NotEstimableError(" ".join(design.notes), "covariates" if covariates else "condition")
    if exclusions is None or not losses:
        return Evidence(design, calibration)
    everyone = design_with_everyone() if are_lopsided(losses) else None
    return _EvidenceAfterExclusions(
        design, calibration, exclusions=exclusions, losses=losses, design_with_everyone=everyone
    )


def comparison_of(evidence: Evidence) -> Comparison:
    comparison, on_groups = _compared(evidence)
    if not isinstance(evidence, _EvidenceAfterExclusions):
        return comparison
    losses = evidence.losses
    least = _least_accuracy(evidence.design.data)
    findings = list(comparison.findings)
    everyone = None
    if are_lopsided(losses):
        beside: list[str] = []
        changed: list[str] = []
        if evidence.with_everyone:
            everyone, beside = _compared(evidence.with_everyone)
            terms = [term.name for term in evidence.terms if _concerns_groups(evidence.design, term)]
            changed = changed_verdicts(comparison.effects, everyone.effects, terms)
        unsteady = [subject_of(name, comparison.rule) for name in changed]
        findings = [
            lopsided_opening(losses, least, unsteady),
            *findings_both_ways(findings, on_groups, beside),
        ]
    return replace(
        comparison,
        findings=tuple(findings),
        notes=(*notes_on_exclusions(evidence), *comparison.notes),
        exclusions=evidence.exclusions,
        with_everyone=everyone,
    )


def notes_on_exclusions(evidence: Evidence) -> list[Note]:
    if not isinstance(evidence, _EvidenceAfterExclusions):
        return []
    return exclusion_notes(evidence.losses, _least_accuracy(evidence.design.data))


def _least_accuracy(data: Dataset) -> float:
    return float(data.reading_options.get("min_accuracy", MIN_ACCURACY))


def _compared(evidence: Evidence) -> tuple[Comparison, list[str]]:
    """Without regard to exclusions. Beside it are those of its findings that concern the groups."""
    design, model = evidence.design, evidence.model
    terms = evidence.terms
    with one_thread():
        tested = evidence.effects([*terms, *evidence.simple_terms])
        effects = [row for row in tested if not row.within]
        overall = evidence.overall(terms, effects)
        means = _means(evidence)
        explained = explanations(evidence, overall)
        fit = model.fit() if model else None
    extreme = leverage_notes(evidence)
    narrator = Narrator(evidence, tested, overall, means, explained)
    by = tuple(factor.name for factor in design.factors if not factor.within)
    provisos = {each.fields["covariate"]: each for each in extreme}
    sentences = [list(narrator.findings(term, provisos)) for term in terms]
    on_groups = [
        sentence
        for term, own in zip(terms, sentences, strict=True)
        if _concerns_groups(design, term)
        for sentence in own
    ]
    comparison = Comparison(
        estimator="hierarchical" if model else None,
        simulated=design.data.simulated,
        rule=design.data.rule,
        notes=(*design.notes, *caveats_of(evidence, terms), *extreme, *hearing_notes(design.data, by)),
        findings=tuple(chain(*sentences)),
        effects=_without_place(effects),
        overall=table_of(overall, Overall),
        simple_effects=table_of([row for row in tested if row.within], Effect),
        explanations=pd.DataFrame(
            [(term, *found) for term, found in explained.items()], columns=["term", *Explanation._fields]
        ),
        means=table_with_levels(design.factors, design.cells, means),
        participants=_participants(evidence, fit),
        fit=fit,
        by=by,
        conditions=tuple(factor.name for factor in design.factors if factor.within),
        covariates=tuple(covariate.name for covariate in design.covariates),
        references={factor.name: factor.levels[factor.reference] for factor in design.factors},
        on_common_stimuli=evidence.on_common_stimuli,
    )
    return comparison, on_groups


def _concerns_groups(design: StudyDesign, term: Term) -> bool:
    return any(not design.factors[position].within for position in term.factors)


def main_effect(evidence: Evidence, name: str) -> Term:
    """Of a factor, with every pair of its levels, where the model can test it."""
    evidence.require_model()
    term = next((term for term in terms_of(evidence.design, all_pairs=True) if term.name == name), None)
    if term is None or term.joint is None:
        raise NotEstimableError(
            f"'{name}' has no effect that holds over the whole design, since it has one level or some of its "
            "combinations with the other factors were not tested. Use compare, which tests what can be tested."
        )
    return term._replace(contrasts=[contrast for contrast in term.contrasts if not contrast.is_trend])


def _without_place(effects: list[Effect]) -> pd.DataFrame:
    table = table_of(effects, Effect)
    del table["within"]
    return table


def _means(evidence: Evidence) -> dict[str, Any]:
    design = evidence.design
    never = design.cell_means(evidence.observed["fusion"] == 0)
    return {"people": design.sizes, **evidence.means(np.eye(len(design.cells))), "never_fused": never}


def _participants(evidence: Evidence, fit: GroupFit | None) -> pd.DataFrame:
    design = evidence.design
    ids = np.array(design.data.participant_ids, dtype=object)[design.person]
    columns = {"participant": ids, **evidence.observed, **(fit.estimates if fit else {})}
    return table_with_levels(design.factors, design.cells[design.cell], columns, after=1)

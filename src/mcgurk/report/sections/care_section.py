"""How far the model can be trusted here: its predictions, its reliability and its fit, and what was left out."""

from collections.abc import Iterator

from mcgurk.diagnostics.checks import DRAWS, LEVEL, ModelChecks
from mcgurk.diagnostics.holdout import WORSE, CrossValidation
from mcgurk.diagnostics.predictors import SHARED_NOISE
from mcgurk.inference.reliability import ADEQUATE, Reliability, by_the_model
from mcgurk.plot.check_plots import METHOD_NAMES
from mcgurk.report.analyses import CONDITIONS, FITS, HIERARCHICAL, OF_THE_PAPERS, Analyses
from mcgurk.report.held_out import errors_table, finding_on
from mcgurk.report.parts import Column, Items, Part, Section, Table, table_file
from mcgurk.report.shared_columns import PARAMETER, with_interval
from mcgurk.support.notes import CAUTION, Note, at_least, below, note
from mcgurk.support.wording import capitalised, counted, joined, number, p_phrase, percent

_CONSEQUENCES = {
    FITS: "The report has no hold-outs, reliability or checks of the model, and none of the papers' analyses.",
    HIERARCHICAL: "Participants' values are from least squares, and have no intervals.",
    CONDITIONS: "The conditions were not compared.",
}
_RELIABILITY: dict[str, Column] = {
    **PARAMETER,
    "method": ("Found from", lambda method: capitalised(METHOD_NAMES[method])),
    **with_interval("reliability", "Reliability", number),
}


def section(study: Analyses) -> Section | None:
    parts: list[Part] = []
    findings = []
    if held_out := _held_out(study):
        findings.append(finding_on(held_out))
        caption = (
            "Predictions of answers that were hidden from the fit, one stimulus of each person at a time."
        )
        parts.append(errors_table("held-out", caption, [held_out], folded=True))
    if study.reliability:
        findings.append(_reliability(study.reliability, study.scores.parameters))
        parts.append(_reliability_table(study.reliability, study.scores.parameters))
    # Where there is a comparison, that is the study's question, and these are not among its findings.
    told_here = findings if study.comparison else []
    pooled = (
        ["These checks take each person's answers over all conditions."]
        if study.data.conditions and parts
        else []
    )
    misfits = [_misfits(study.checks)] if study.checks else []
    notes = list(_notes(study))
    left_out = [
        f"{title}: left out. {why}" for title, why in _left_out(study).items() if not _is_missed(title, study)
    ]
    lines = [*told_here, *misfits, *pooled, *below(CAUTION, notes), *left_out]
    cautions = at_least(CAUTION, notes)
    if not (lines or parts or cautions):
        return None
    parts = [Items(lines if lines or parts else cautions), *parts]
    return Section("care", "What to be careful of", parts, [] if told_here else findings, cautions)


def _held_out(study: Analyses) -> CrossValidation | None:
    """Of the estimator that gives the scores."""
    if study.scores.estimator == "hierarchical":
        return study.hierarchical_random_cell
    return study.random_cell or study.leave_one_out


def _left_out(study: Analyses) -> dict[str, str]:
    return {title: reason for title, reason in study.left_out.items() if title not in OF_THE_PAPERS}


def _is_missed(title: str, study: Analyses) -> bool:
    """Whether its absence is a caution. The comparison's model can stand in for a fit of each person."""
    has_stand_in = title != CONDITIONS and study.scores.estimator == "hierarchical"
    return title in _CONSEQUENCES and not has_stand_in


def _notes(study: Analyses) -> Iterator[Note]:
    for title, reason in _left_out(study).items():
        if _is_missed(title, study):
            yield analysis_left_out(title, reason)
    if study.fit and study.random_cell is None and study.leave_one_out is None:
        yield nothing_held_out()
    for result in (_held_out(study), study.reliability, study.checks):
        yield from (
            each for each in (result.notes if result else ()) if _matters(each, study.scores.parameters)
        )
    if study.consistency:
        yield from at_least(CAUTION, study.consistency.notes)
    if (contrast := study.estimator_difference) is not None and contrast["verdict"][0] == WORSE:
        yield hierarchical_predicts_worse(contrast["p_value"][0])


def _matters(each: Note, parameters: list[str]) -> bool:
    """Few studies can show that people's own noise helps prediction, and its reliability says what that implies."""
    if each.fields.get("baseline") == SHARED_NOISE:
        return "noise" in parameters and each.code == "baseline_not_beaten"
    return each.fields.get("parameter") in (None, *parameters)


def _reliability(result: Reliability, parameters: list[str]) -> str:
    values = by_the_model(result)
    figures = joined([f"{number(values[name])} for {name}" for name in parameters])
    return f"Individuals were measured with a reliability of {figures}."


def _reliability_table(result: Reliability, parameters: list[str]) -> Table:
    rows = result.estimates[result.estimates["parameter"].isin(parameters)]
    caption = (
        f"Reliability: the share of the differences between people's estimates that is real. {ADEQUATE} is the usual "
        "least for ranking individuals."
    )
    name = "reliability-estimates"
    return Table(name, caption, rows, _RELIABILITY, file=table_file(name), folded=True)


def _misfits(result: ModelChecks) -> str:
    people, stimuli = result.participants["fits_badly"], result.stimuli["fits_badly"]
    return (
        f"Against {DRAWS} simulations of the fitted model, {people.sum():,} of {counted(len(people), 'participant')} "
        f"and {stimuli.sum():,} of {counted(len(stimuli), 'stimulus', 'stimuli')} fitted badly; chance alone would "
        f"flag about {percent(LEVEL)}."
    )


@note(CAUTION)
def analysis_left_out(analysis: str, reason: str) -> str:
    return f"{_CONSEQUENCES[analysis]} {reason}"


@note(CAUTION)
def nothing_held_out() -> str:
    return "No cell could be held out, so nothing here shows that the model predicts these answers."


@note(CAUTION)
def hierarchical_predicts_worse(p_value: float) -> str:
    return (
        f"The hierarchical model predicts worse than least squares ({p_phrase(p_value)}). People may differ in ways "
        "that one normal population misses: look at their curves."
    )

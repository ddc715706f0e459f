"""The results section."""

from collections.abc import Iterator, Sequence
from typing import Any

from mcgurk.diagnostics.holdout import BETTER
from mcgurk.diagnostics.predictors import PERSON_MEAN, STIMULUS_MEAN
from mcgurk.inference.reliability import by_the_model
from mcgurk.inference.senses import Senses
from mcgurk.plot.sense_plots import MEASURES, measured, places
from mcgurk.report.analyses import Analyses
from mcgurk.report.manuscript.displays import Display
from mcgurk.report.manuscript.effect_prose import EffectProse
from mcgurk.report.manuscript.limitations import limits
from mcgurk.report.manuscript.prose import Prose, p_is, without_zero
from mcgurk.support.results import records
from mcgurk.support.wording import LEVEL, count, counted, fine_percent, joined, number

_MOST_LISTED = 6
_SENSES = {"hearing": "auditory-only", "lipreading": "visual-only"}
_BASELINES = {PERSON_MEAN: "each participant's mean", STIMULUS_MEAN: "each stimulus's mean"}


def results_of(study: Analyses, displays: Sequence[Display]) -> list[str]:
    prose = Prose.of(study)
    comparison, tables = study.comparison, study.publication
    pointers = [f"{each.label} {each.pointer}." for each in displays]
    paragraphs = [" ".join([*_rates(study, prose), *pointers]), " ".join(_senses(study.senses, prose))]
    if comparison and tables:
        paragraphs += EffectProse(comparison, tables, prose).paragraphs()
        if comparison.with_everyone and study.publication_with_everyone:
            repeated = EffectProse(
                comparison.with_everyone, study.publication_with_everyone, prose
            ).of_groups()
            paragraphs.append(
                " ".join(["With nobody excluded, the results for the groups were as follows.", *repeated])
            )
    told = (comparison, study.groups, study.checks, study.scores.fit)
    notes = [note for result in told if result for note in result.notes]
    paragraphs += [" ".join(_exploration(study, prose)), " ".join([*_adequacy(study), *limits(notes, prose)])]
    return [text for text in paragraphs if text]


def _rates(study: Analyses, prose: Prose) -> Iterator[str]:
    people, *_ = records(study.descriptives.summary)
    spread = (
        f" on average (SD = {number(100 * people.sd, 1)}, range {_range(people)})" if people.n > 1 else ""
    )
    who = "Participants" if people.n > 1 else "The participant"
    yield f"{who} gave {prose.counted} responses on {fine_percent(people.mean)} of trials{spread}."
    rates = study.scores.stimuli["fusion"]
    if len(rates) > 1:
        yield f"Across stimuli the rate ranged from {fine_percent(rates.min())} to {fine_percent(rates.max())}."


def _range(row: Any) -> str:
    return f"{fine_percent(row.min)} to {fine_percent(row.max)}"


def _senses(result: Senses | None, prose: Prose) -> Iterator[str]:
    for measure, trials in _SENSES.items():
        means = measured(result, result.means, measure) if result else None
        if result is None or means is None or means.empty:
            continue
        names = [*result.by, *result.conditions]
        figures = []
        for accuracy, place in zip(means[MEASURES[measure].column], places(result, means), strict=True):
            where = prose.place({name: level for name, level in zip(names, place, strict=True) if level})
            figures.append(fine_percent(accuracy) + (f" in {where}" if where else ""))
        ends = f"between {fine_percent(means['accuracy'].min())} and {fine_percent(means['accuracy'].max())}"
        yield f"Mean accuracy on {trials} trials was {joined(figures) if len(figures) <= _MOST_LISTED else ends}."


def _exploration(study: Analyses, prose: Prose) -> Iterator[str]:
    tests = study.exploratory_tests
    if tests.empty:
        return
    clear = records(tests[tests["p_holm"] < LEVEL])
    if not clear:
        subjects = joined([prose.subject(name) for name in tests["parameter"].unique()], "or")
        names = prose.variables(tests["variable"].unique().tolist(), "or")
        yield f"The exploratory model found no significant relation of {subjects} to {names}."
    for row in clear:
        name = prose.variable(row.variable)
        if row.term != row.variable:
            name += f" ({row.term.removeprefix(f'{row.variable}: ')})"
        verb = (
            ("rose with" if row.estimate > 0 else "fell with") if row.term == row.variable else "differed by"
        )
        yield (
            f"In the exploratory model, {prose.subject(row.parameter)} {verb} {name}, t({count(row.df)}) = "
            f"{number(row.t)}, Holm-adjusted {p_is(row.p_holm)}, standardised effect = {number(row.effect_size)}."
        )
    for note in study.covariates.notes if study.covariates else ():
        if note.code == "great_leverage":
            people = counted(len(note.fields["participants"]), "participant")
            covariate = prose.variable(note.fields["covariate"])
            yield f"The slope for {covariate} rested largely on {people} with an extreme value."


def _adequacy(study: Analyses) -> Iterator[str]:
    if study.reliability:
        values = by_the_model(study.reliability)
        figures = joined(
            [f"{without_zero(number(values[name]))} for {name}" for name in study.scores.parameters]
        )
        yield f"The reliability of individual estimates was {figures}."
    if checks := study.checks:
        people, stimuli = (int(table["fits_badly"].sum()) for table in (checks.participants, checks.stimuli))
        poorly = [counted(people, "participant")] if people else []
        poorly += [counted(stimuli, "stimulus", "stimuli")] if stimuli else []
        yield (
            f"Posterior predictive checks showed a poor fit for {joined(poorly)}; none was removed."
            if poorly
            else "Posterior predictive checks showed a poor fit for no participant or stimulus."
        )
    if held_out := study.hierarchical_random_cell:
        verdicts = held_out.comparisons.set_index("baseline")["verdict"]
        unbeaten = [name for baseline, name in _BASELINES.items() if verdicts[baseline] != BETTER]
        outcome = "did not predict significantly better" if unbeaten else "predicted significantly better"
        rivals = joined(unbeaten, "or") if unbeaten else joined(list(_BASELINES.values()))
        yield f"When one stimulus of each participant was held out, the model {outcome} than {rivals}."

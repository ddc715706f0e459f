"""Where a share of significant studies is not quite power: untested studies, and raw rates that mislead."""

import pandas as pd

from mcgurk.planning.effect_sizes import NOISE, raw_effect_of_background, true_raw_effect
from mcgurk.planning.study import BY_GROUP, Study
from mcgurk.support.notes import CAUTION, INFO, Note, note


def cautions_on(study: Study, parameter: str, summary: pd.DataFrame, curves: pd.DataFrame) -> list[Note]:
    counts = summary[["test", "studies", "failed", "not_converged"]].to_numpy().tolist()
    notes = [studies_not_tested(*row) for row in counts if any(row[2:])]
    if curves["failed"].sum():
        notes.append(curves_not_tested())
    if reason := why_raw_rates_mislead(study):
        notes.append(reason)
    elif parameter == NOISE:
        notes.append(raw_rates_ignore_noise(100 * true_raw_effect(study)))
    return notes


def why_raw_rates_mislead(study: Study) -> Note | None:
    """Why the raw-rate test would find the term where it has no effect."""
    factors = study.factors
    if study.design == BY_GROUP and any(name in factors.between for name in factors.term):
        return raw_rates_on_different_stimuli()
    if contrast := raw_effect_of_background(study):
        if study.mishearing.any():
            return raw_rates_show_mishearing(factors.term_name, 100 * contrast, bool(study.background))
        return raw_rates_show_background(factors.term_name, 100 * contrast)
    return None


@note(CAUTION)
def studies_not_tested(test: str, studies: int, failed: int, not_converged: int) -> str:
    return (
        f"Of {studies:,} studies, the {test} test could not be run on {failed:,}, which count as not significant, "
        f"and did not converge on {not_converged:,}, whose p-values count as they stand. Where these are many, plan "
        "for more people, stimuli or trials."
    )


@note(CAUTION)
def curves_not_tested() -> str:
    return "Some studies on the curves could not be tested (see failed); they count as not significant."


@note(CAUTION)
def raw_rates_on_different_stimuli() -> str:
    return (
        "The groups see different stimuli, so the raw-rate test can find a difference where there is none. Its share "
        "of significant studies is not power."
    )


@note(CAUTION)
def raw_rates_show_background(term: str, points: float) -> str:
    return (
        f"With no effect on {term} at all, the background gives it {points:+.1f} points of mean fusion, because equal "
        "shifts of threshold move fusion less near its floor or ceiling. The raw-rate test finds that too, and its "
        "share of significant studies is not power."
    )


@note(CAUTION)
def raw_rates_show_mishearing(term: str, points: float, with_background: bool) -> str:
    cause = "mishearing and the background give" if with_background else "mishearing gives"
    return (
        f"With no effect on {term} at all, {cause} it {points:+.1f} points of mean fusion. Raw rates are not "
        "corrected, so the raw-rate test finds that too, and its share of significant studies is not power."
    )


@note(INFO)
def raw_rates_ignore_noise(points: float) -> str:
    return (
        "The raw-rate test does not test noise. It sees only the change in mean fusion that noise brings, here "
        f"{points:+.1f} points, and its inflation and sign refer to that."
    )

"""The report's cautions that a paper's reader needs too, reworded from their facts."""

from collections.abc import Iterable, Iterator

from mcgurk.inference.units import shown_slope
from mcgurk.report.manuscript.prose import Prose, p_is
from mcgurk.support.notes import Note
from mcgurk.support.wording import counted, joined, percent

_PLAIN = {
    "fit_not_converged": "The model did not converge, so its estimates are approximate.",
    "no_model": "Threshold and noise could not be compared with these data.",
    "too_few_stimuli_for_noise": "With so few stimuli, a change in noise could appear as a shift of threshold.",
    "stimuli_too_alike_for_noise": (
        "The stimuli were of similar strength, so a change in noise could appear as a shift of threshold."
    ),
    "cells_without_variation": (
        "In some cells of the design the responses did not vary, so contrasts of threshold and noise that involve "
        "them were not tested."
    ),
    "never_fusers_differ": (
        "The groups differed in the share of participants who never gave such a response, so a difference in "
        "threshold may belong to those participants alone."
    ),
    "empty_cells": "Some combinations of levels were not tested, so only the simple effects could be tested there.",
    "few_in_group": "Some cells of the design were small, so only very large differences could have been detected.",
    "spread_of_rates_missed": "The model did not reproduce the spread of rates, so its intervals are approximate.",
}


def limits(notes: Iterable[Note], prose: Prose) -> list[str]:
    return list(dict.fromkeys(sentence for note in notes for sentence in _worded(note, prose)))


def _worded(note: Note, prose: Prose) -> Iterator[str]:
    fields = note.fields
    match note.code:
        case code if code in _PLAIN:
            yield _PLAIN[code]
        case "comparison_not_converged":
            rates = ", and the rates on common stimuli are approximate" if fields["on_common_stimuli"] else ""
            yield f"The model did not converge, so its tests of threshold and noise are not reported{rates}."
        case "levels_saw_different_stimuli":
            yield f"The levels of {prose.variables(fields['factors'])} had different stimuli and were not compared."
        case "covariates_predict_groups":
            yield (
                f"Group membership was closely related to {prose.variables(fields['covariates'])}, so the adjusted "
                "comparison rests on the effects being linear."
            )
        case "answers_like_guesses":
            yield (
                f"The responses of {counted(len(fields['participants']), 'participant')} resembled guessing; they "
                "count fully in the rates, but little in the model's tests."
            )
        case "stimuli_differ_between_groups":
            stimuli = counted(len(fields["stimuli"]), "stimulus", "stimuli")
            yield (
                f"The groups differed in the relative strength of {stimuli}, "
                "so part of a group difference may be specific to the stimuli."
            )
        case "great_leverage":
            slopes = [
                f"{shown_slope(parameter, test['estimate'])} for {prose.subject(parameter)} ({p_is(test['p_value'])})"
                for parameter, test in fields["without"].items()
            ]
            without = f"; without them the slope was {joined(slopes)}" if slopes else ""
            yield (
                f"An extreme value of {prose.variable(fields['covariate'])} gave "
                f"{counted(len(fields['participants']), 'participant')} {percent(fields['share'])} of the weight in "
                f"its slope{without}."
            )

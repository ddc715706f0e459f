"""What a trial is for: fitted, congruent, or a control of some kind."""

from dataclasses import replace

from mcgurk.scoring.rules import Pair

FITTED = "fitted"
CONGRUENT = "congruent"
# The reasons for being a control.
AUDITORY_ONLY = "auditory only"
VISUAL_ONLY = "visual only"
UNKNOWN = "syllables unknown"
NOT_MCGURK = "not a McGurk pair"


def as_presented(pair: Pair, modality: str) -> Pair:
    """A clip that was played without its sound, or without its picture, often keeps the name of the whole."""
    if modality == "auditory":
        return replace(pair, visual=())
    if modality == "visual":
        return replace(pair, auditory=())
    return pair


def trial_type(pair: Pair, modality: str, rule: str, *, all_pairs: bool, needs_syllables: bool) -> str:
    """`needs_syllables` says that fusions cannot be told from other answers without the stimulus's own."""
    if modality == "auditory":
        return AUDITORY_ONLY
    if modality == "visual":
        return VISUAL_ONLY
    if not pair.is_known:
        return UNKNOWN if needs_syllables else FITTED
    if pair.congruent:
        return CONGRUENT
    return FITTED if all_pairs or pair.is_fitted(rule) else NOT_MCGURK

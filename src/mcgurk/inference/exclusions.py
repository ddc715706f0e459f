"""Whether the accuracy rule picked on a group, and what a comparison then says."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import gammaln

from mcgurk.model.constants import PARAMETERS
from mcgurk.scoring.exclusion import in_groups, reason_for
from mcgurk.support.errors import NotEstimableError
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import LEVEL, joined

# Each group's excluded and tested people.
Losses = Mapping[str, tuple[int, int]]

_FEWEST_LOST = 2
_WIDE_GAP = 0.2


def are_lopsided(losses: Losses) -> bool:
    """Whether some group lost two people or more, and a larger share than the other groups together.

    The share must be larger by 20 points, or else beyond chance: by Fisher's exact test, one-sided, at 0.05 divided
    by the number of groups.
    """
    all_lost, everyone = (sum(each) for each in zip((0, 0), *losses.values(), strict=True))
    for lost, tested in losses.values():
        if lost < _FEWEST_LOST or tested == everyone:
            continue
        gap = lost / tested - (all_lost - lost) / (everyone - tested)
        if round(gap, 9) >= _WIDE_GAP or _chance_of_losing(lost, tested, all_lost, everyone) < LEVEL / len(
            losses
        ):
            return True
    return False


def _chance_of_losing(lost: int, tested: int, all_lost: int, everyone: int) -> float:
    """That a group loses this many or more: the hypergeometric tail, since scipy.stats is slow to import."""

    def log_ways(among: int, chosen: int | np.ndarray) -> np.ndarray:
        return np.asarray(gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1))

    more = np.arange(lost, min(tested, all_lost) + 1)
    ways = log_ways(tested, more) + log_ways(everyone - tested, all_lost - more)
    return float(np.exp(ways - log_ways(everyone, all_lost)).sum())


def exclusion_notes(losses: Losses, least: float) -> list[Note]:
    if not any(lost for lost, _ in losses.values()):
        return []
    return [(_exclusions_lopsided if are_lopsided(losses) else _exclusions_by_group)(losses, least)]


@note(INFO)
def _exclusions_by_group(by_group: Losses, least: float) -> str:
    return f"Excluded for {reason_for(least)}: {in_groups(by_group)}."


@note(CAUTION)
def _exclusions_lopsided(by_group: Losses, least: float) -> str:
    return (
        f"Excluded for {reason_for(least)}: {in_groups(by_group)}. With losses this uneven, those who are left may "
        f"not stand for their group. To keep everyone, read the data with {option('min_accuracy', 0)}."
    )


def lopsided_opening(losses: Losses, least: float, unsteady: Sequence[str]) -> str:
    """`unsteady` names the measures on which the groups' verdict is another with everyone kept."""
    opening = f"The exclusions are lopsided: {reason_for(least)} removed {in_groups(losses)}."
    if not unsteady:
        return opening
    return f"{opening} The verdict on {joined(unsteady)} depends on whether they are kept, so it is not firm."


def findings_both_ways(
    findings: Sequence[str], on_groups: Sequence[str], with_everyone: Sequence[str]
) -> list[str]:
    """The `findings`, with those `on_groups` limited to who passed, and followed by theirs with everyone kept."""

    def opened(words: str, sentence: str) -> str:
        return f"{words}, {sentence[0].lower()}{sentence[1:]}"

    after = findings.index(on_groups[-1]) + 1 if on_groups else len(findings)
    return [
        *(opened("Among those who passed", each) if each in on_groups else each for each in findings[:after]),
        *(opened("With everyone kept", each) for each in with_everyone),
        *findings[after:],
    ]


def changed_verdicts(passed: pd.DataFrame, everyone: pd.DataFrame, terms: Collection[str]) -> list[str]:
    """Of fusion, threshold and noise, those with an effect of `terms` that is reliable, one way, in just one table."""

    def verdicts(effects: pd.DataFrame) -> pd.Series:
        rows = effects[effects["term"].isin(terms)].set_index(["parameter", "term", "level", "reference"])
        return rows["estimate"].map(np.sign) * (rows["p_holm"] < LEVEL)

    changed = (verdicts(passed) - verdicts(everyone)).abs() > 0
    names = changed.index.get_level_values("parameter")[changed]
    return [name for name in ("fusion", *PARAMETERS) if name in names]


def too_few_left(losses: Losses, least: float) -> NotEstimableError:
    return NotEstimableError(
        f"Too few people are left to compare, because {reason_for(least)} excluded {in_groups(losses)}. Lower "
        f"{option('min_accuracy')}; at 0 it keeps everyone.",
        "min_accuracy",
    )

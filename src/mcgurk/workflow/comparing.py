"""A comparison, and its views of groups and of conditions. All come from one model, so they cannot disagree."""

from contextlib import suppress
from typing import NamedTuple

from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Names
from mcgurk.inference.comparison import Comparison, comparison_of
from mcgurk.inference.conditions import ConditionComparison, conditions_of
from mcgurk.inference.evidence import Evidence
from mcgurk.inference.groups import GroupComparison, groups_of
from mcgurk.inference.senses import Senses, senses
from mcgurk.support.errors import NotEstimableError


class ComparisonWithViews(NamedTuple):
    """A view is None without its kind of factor, without a model, or where some combinations were not tested."""

    comparison: Comparison
    groups: GroupComparison | None
    conditions: ConditionComparison | None


def compare_with_views(evidence: Evidence, seed: int) -> ComparisonWithViews:
    comparison = comparison_of(evidence)
    groups = conditions = None
    # Whatever rules out a view, the comparison's own notes say.
    if comparison.fit and comparison.by:
        with suppress(NotEstimableError):
            groups = groups_of(evidence, seed)
    if comparison.fit and comparison.conditions:
        with suppress(NotEstimableError):
            conditions = conditions_of(evidence)
    return ComparisonWithViews(comparison, groups, conditions)


def senses_if_tested(data: Dataset, by: Names) -> Senses | None:
    """Most studies have no unisensory trials, so their absence needs no remark."""
    if data.controls.empty:
        return None
    try:
        return senses(data, by)
    except NotEstimableError:
        return None

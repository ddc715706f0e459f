"""How many were excluded, in each group where the study has groups."""

from mcgurk.inference.exclusions import Losses
from mcgurk.report.analyses import Analyses
from mcgurk.scoring.exclusion import in_groups

_WITH_GROUPS = ("exclusions_by_group", "exclusions_lopsided", "people_excluded")


def losses_of(study: Analyses) -> Losses:
    """Of the groups that were compared, or else of those that were named on reading."""
    notes = [note for result in (study.comparison, study.data.audit) if result for note in result.notes]
    return next((note.fields.get("by_group", {}) for note in notes if note.code in _WITH_GROUPS), {})


def by_group_clause(losses: Losses) -> str:
    """To end a sentence that counts the exclusions."""
    return f": {in_groups(losses)}" if losses else ""

"""From the files to the counts: what was read, what was left out, and why."""

from collections.abc import Mapping
from functools import partial

from matplotlib.figure import Figure

from mcgurk.data.audit import TITLES, Audit
from mcgurk.data.dataset import Dataset
from mcgurk.data.naming import Labels
from mcgurk.inference.exclusions import Losses
from mcgurk.plot.answers import answer_shares, category_heading, category_name
from mcgurk.plot.drawing import Chart, panels, room_for
from mcgurk.report.analyses import Analyses
from mcgurk.report.exclusion_counts import by_group_clause, losses_of
from mcgurk.report.parts import Column, Items, Part, Section, Table, table_file
from mcgurk.scoring.exclusion import people_excluded
from mcgurk.scoring.rules import CATEGORIES
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import anything, count, counted, fine_percent, percent, text

# Exclusion is a caution, and not just a finding, from this share of the sample.
MANY_EXCLUDED = 0.2
_ALSO_ON_TOP = "people_without_data"

_ACCURACY: dict[str, Column] = {
    "participant": ("Participant", text),
    "trials": ("Trials", count),
    "accuracy": ("Accuracy", fine_percent),
    "excluded": ("Excluded", anything),
    "reason": ("Reason", text),
}


def section(study: Analyses) -> Section:
    data = study.data
    audit = study.data.audit
    if audit is None:
        sentence = (
            "These data carry no account of how they were read and scored, or of who was excluded: they were built "
            "from a matrix, loaded from a saved fit, or selected from a larger sample."
        )
        return Section("audit", "From answers to counts", [sentence])
    losses = losses_of(study)
    notes = [
        people_excluded(**{**each.fields, "by_group": losses}) if each.code == "people_excluded" else each
        for each in audit.notes
    ]
    parts: list[Part] = [audit.summary, Items([each for each in notes if not belongs_on_top(each)])]
    if audit.excluded:
        rows = audit.accuracy.query("excluded")
        view = {name: column for name, column in _ACCURACY.items() if name != "excluded"}
        parts.append(Table("excluded", "Who was excluded, and why.", rows, view))
    # Coded answers are only ever fusion or not, which the later figures show.
    if not audit.shares.empty and audit.shares["auditory"].any():
        caption = "Shares of the fitted trials, with stimuli in order of their auditory answers."
        parts.append(
            Chart("answers", "What people reported hearing", caption, partial(_answers, data, study.labels))
        )
    views = _views(data.rule)
    parts += [
        Table(
            f"audit-{name}",
            f"{TITLES[name]}.",
            rows,
            views.get(name),
            file=table_file(f"audit-{name}"),
            folded=True,
        )
        for name, rows in audit.tables().items()
    ]
    return Section("audit", "From answers to counts", parts, *_headlines(audit, losses))


def belongs_on_top(each: Note) -> bool:
    """Whether a note of the audit is one of the report's cautions."""
    return each.severity >= CAUTION or each.code == _ALSO_ON_TOP


def _views(rule: str) -> dict[str, Mapping[str, Column]]:
    category = partial(category_name, rule=rule)
    of_stimulus: dict[str, Column] = {"stimulus": ("Stimulus", text), "trials": ("Trials", count)}
    return {
        "answers": {
            "answer": ("Answer", text),
            "trial_type": ("Trial type", text),
            "category": ("Category", category),
            "count": ("Count", count),
        },
        "shares": of_stimulus | {name: (category_heading(name, rule), fine_percent) for name in CATEGORIES},
        "accuracy": _ACCURACY,
        "misheard": {
            **of_stimulus,
            "accuracy": ("Accuracy", fine_percent),
            "heard_as": ("Most often misheard as", category),
        },
    }


def _headlines(audit: Audit, losses: Losses) -> tuple[list[str], list[Note]]:
    cautions = list(filter(belongs_on_top, audit.notes))
    if not audit.excluded:
        return [], cautions
    reason = audit.accuracy.query("excluded")["reason"].iloc[0]
    exclusion = len(audit.excluded), len(audit.accuracy), reason, losses
    if len(audit.excluded) < MANY_EXCLUDED * len(audit.accuracy):
        return [_exclusion(*exclusion)], cautions
    return [], [many_excluded(*exclusion), *cautions]


def _exclusion(excluded: int, tested: int, reason: str, by_group: Losses) -> str:
    verb = "was" if excluded == 1 else "were"
    return f"{excluded:,} of {counted(tested, 'participant')} {verb} excluded for {reason}{by_group_clause(by_group)}."


@note(CAUTION)
def many_excluded(excluded: int, tested: int, reason: str, by_group: Losses) -> str:
    return (
        f"{_exclusion(excluded, tested, reason, by_group)} That is {percent(excluded / tested)} of the sample, and "
        "every result describes only those who remain. If the congruent trials were meant to be hard, "
        f"lower {option('min_accuracy')}."
    )


def _answers(data: Dataset, labels: Labels) -> Figure:
    width, depth = room_for(list(map(labels.stimulus, data.stimulus_ids)))
    figure, (ax,) = panels([0.55, width, 0.15], [0.25, 1.6, depth + 0.2])
    answer_shares(data, ax=ax, labels=labels)
    return figure

"""From the files to the counts: what was read, what was left out, and why."""

from collections.abc import Mapping
from functools import partial

from matplotlib.figure import Figure

from mcgurk.data.audit import TITLES, Audit
from mcgurk.data.dataset import Dataset
from mcgurk.plot.answers import answer_shares
from mcgurk.plot.drawing import Chart, panels, room_for
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import LAST, Column, Items, Part, Section, Table
from mcgurk.scoring.rules import CATEGORIES
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option
from mcgurk.support.wording import anything, count, counted, fine_percent, percent, text

# Exclusion is a caution, and not just a finding, from this share of the sample.
MANY_EXCLUDED = 0.2
_ALSO_ON_TOP = "people_without_data"

_VIEWS: dict[str, Mapping[str, Column]] = {
    "shares": {
        "stimulus": ("Stimulus", text),
        "trials": ("Trials", count),
        **{category: (category.capitalize(), fine_percent) for category in CATEGORIES},
    },
    "accuracy": {
        "participant": ("Participant", text),
        "trials": ("Trials", count),
        "accuracy": ("Accuracy", fine_percent),
        "excluded": ("Excluded", anything),
        "reason": ("Reason", text),
    },
    "misheard": {
        "stimulus": ("Stimulus", text),
        "trials": ("Trials", count),
        "accuracy": ("Accuracy", fine_percent),
        "heard_as": ("Most often misheard as", text),
    },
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
    parts: list[Part] = [audit.summary, Items(audit.notes)]
    if audit.excluded:
        rows = audit.accuracy.query("excluded")
        view = {name: column for name, column in _VIEWS["accuracy"].items() if name != "excluded"}
        parts.append(Table("excluded", "Who was excluded, and why.", rows, view, csv=False, sheet=False))
    # Coded answers are only ever fusion or not, which the later figures show.
    if not audit.shares.empty and audit.shares["auditory"].any():
        caption = "Shares of the fitted trials, with stimuli in order of their auditory answers."
        parts.append(Chart("answers", "What people reported hearing", caption, partial(_answers, data)))
    parts += [
        Table(f"audit-{name}", f"{TITLES[name]}.", rows, _VIEWS.get(name), folded=name != "misheard")
        for name, rows in audit.tables().items()
    ]
    return Section("audit", "From answers to counts", parts, *_headlines(audit), rank=LAST)


def _headlines(audit: Audit) -> tuple[list[str], list[Note]]:
    cautions = [each for each in audit.notes if each.severity >= CAUTION or each.code == _ALSO_ON_TOP]
    if not audit.excluded:
        return [], cautions
    exclusion = len(audit.excluded), len(audit.accuracy), audit.accuracy.query("excluded")["reason"].iloc[0]
    if len(audit.excluded) < MANY_EXCLUDED * len(audit.accuracy):
        return [_exclusion(*exclusion)], cautions
    return [], [many_excluded(*exclusion), *cautions]


def _exclusion(excluded: int, tested: int, reason: str) -> str:
    verb = "was" if excluded == 1 else "were"
    return f"{excluded:,} of {counted(tested, 'participant')} {verb} excluded for {reason}."


@note(CAUTION)
def many_excluded(excluded: int, tested: int, reason: str) -> str:
    return (
        f"{_exclusion(excluded, tested, reason)} That is {percent(excluded / tested)} of the sample, and every result "
        f"describes only those who remain. If the congruent trials were meant to be hard, lower "
        f"{option('min_accuracy')}."
    )


def _answers(data: Dataset) -> Figure:
    width, depth = room_for(data.stimulus_ids)
    figure, (ax,) = panels([0.55, width, 0.15], [0.25, 1.6, depth + 0.2])
    answer_shares(data, ax=ax)
    return figure

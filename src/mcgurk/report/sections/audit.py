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
from mcgurk.support.wording import anything, count, counted, fine_percent, percent, text

# Exclusion is a caution, and not just a finding, from this share of the sample.
MANY_EXCLUDED = 0.2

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
    data, audit = study.data, study.data.audit
    if audit is None:
        sentence = "The data came as a ready table of rates, so there is no account of reading or scoring."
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


def _headlines(audit: Audit) -> tuple[list[str], list[str]]:
    findings: list[str] = []
    cautions = []
    if audit.excluded:
        excluded, tested = len(audit.excluded), len(audit.accuracy)
        reason = audit.accuracy.query("excluded")["reason"].iloc[0]
        sentence = (
            f"{excluded:,} of {counted(tested, 'participant')} {'was' if excluded == 1 else 'were'} excluded"
        )
        if excluded / tested < MANY_EXCLUDED:
            findings.append(f"{sentence} for {reason}.")
        else:
            cautions.append(
                f"{sentence} for {reason}. That is {percent(excluded / tested)} of the sample, and every "
                "result describes only those who remain. If the congruent trials were meant to be hard, "
                "lower --min-accuracy."
            )
    if misheard := len(audit.misheard):
        cautions.append(
            f"{counted(misheard, 'sound is', 'sounds are')} often misheard even without the face, so some "
            "of what counts as fusion may be mishearing."
        )
    if audit.no_data:
        cautions.append(
            f"{counted(len(audit.no_data), 'participant has', 'participants have')} no data to fit."
        )
    return findings, cautions


def _answers(data: Dataset) -> Figure:
    width, depth = room_for(data.stimulus_ids)
    figure, (ax,) = panels([0.55, width, 0.15], [0.25, 1.6, depth + 0.2])
    answer_shares(data, ax=ax)
    return figure

"""The data before any model."""

from functools import partial

from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Part, Section, Table, table_of
from mcgurk.report.sections import four_answers
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import count, counted, fine_percent, percent, plus_minus, text, words

_SPREAD: dict[str, Column] = {
    name: (heading, fine_percent)
    for name, heading in {"mean": "Mean", "sem": "SEM", "sd": "SD", "min": "Lowest", "max": "Highest"}.items()
}


def section(study: Analyses) -> Section:
    result, data = study.descriptives, study.data
    summary = result.summary.set_index("measure")
    people, stimuli = summary.loc["fusion by participant"], summary.loc["fusion by stimulus"]
    ranges = [
        f" {who} ranged from {percent(row['min'])} to {percent(row['max'])}."
        for who, row in [("Participants", people), ("Stimuli", stimuli)]
        if row["min"] < row["max"]
    ]
    finding = f"The illusion was reported on {percent(people['mean'])} of trials on average.{''.join(ranges)}"
    prose = f"Mean fusion was {plus_minus(people['mean'], people['sem'])}"
    if people["n"] > 1:
        prose += (
            f" (SEM across participants). Of {counted(people['n'], 'participant')}, {result.all_or_none:,} "
            f"answered all-or-none to every stimulus; {result.never_fused:,} never fused and "
            f"{result.always_fused:,} always did"
        )
    table = partial(table_of, result, "descriptives")
    by_category: dict[str, Column] = {
        "variable": ("Variable", text),
        "category": ("Category", text),
        "stimuli": ("Stimuli", count),
        "mean": _SPREAD["mean"],
        "sem": _SPREAD["sem"],
    }
    parts: list[Part] = [
        " ".join([f"{prose}.", *below(CAUTION, result.notes)]),
        table("summary", "Observed rates.", {"measure": ("Measure", words), "n": ("n", count), **_SPREAD}),
        table("categories", "Fusion by kind of stimulus, with the SEM across participants.", by_category),
        table("stimuli", "Observed fusion for each stimulus, across participants.", {}),
        table("participants", "Observed fusion for each participant, across stimuli.", {}),
        *four_answers.of_participants(data, study.comparison.by if study.comparison else ()),
        Table("counts", "The data that were fitted.", data.counts.dropna(axis="columns", how="all"), {}),
    ]
    return Section("fusion", "How often people fused", parts, [finding], at_least(CAUTION, result.notes))

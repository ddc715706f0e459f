"""Whether people and stimuli keep their order, as the model assumes."""

from functools import partial

from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, table_of
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import count, joined, number, p_value, words

_VIEW: dict[str, Column] = {
    "ranking_of": ("Order of", words),
    "n": ("Rankings", count),
    "left_out": ("Constant, left out", count),
    "mean": ("Mean ρ", number),
    "sem": ("SEM", number),
    "null_mean": ("Shuffled", number),
    "p_value": ("p", p_value),
    "shuffles": ("Shuffles", count),
}
_ACROSS = {"participants": "from stimulus to stimulus", "stimuli": "from person to person"}


def section(study: Analyses) -> Section | None:
    result = study.consistency
    if result is None:
        return None
    clauses = [
        f"{row.ranking_of} kept their order {_ACROSS[row.ranking_of]} (ρ = {number(row.mean)})"
        for row in result.summary.query("p_value <= 0.05").itertuples()
    ]
    table = partial(table_of, result, "consistency")
    parts: list[Part] = [
        "The model assumes that someone who fuses one stimulus more than other people do also fuses the "
        "rest more, and that a stimulus that is strong for one person is strong for all. Each stimulus's "
        "ranking of the participants was correlated with the overall ranking, and the converse. Shuffled "
        "data correlate above zero too, since each ranking is part of the overall one. This test uses the "
        "observed rates alone.",
        Items(below(CAUTION, result.notes)),
        table("summary", "Spearman correlations with the overall ranking, and in shuffled data.", _VIEW),
    ]
    findings = [f"More than by chance, {joined(clauses)}."] if clauses else []
    return Section("consistency", "Consistency of ranks", parts, findings, at_least(CAUTION, result.notes))

"""What fitted noise goes with."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.papers.variability import NoiseCorrelates
from mcgurk.plot.drawing import Chart, letter, panels
from mcgurk.plot.rule_words import words_for
from mcgurk.plot.scatter import noise_against_fusion, noise_against_variability
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Part, Section, table_of
from mcgurk.support.wording import count, number, p_phrase, p_value, words

_VIEW: dict[str, Column] = {
    "measure": ("Noise against", words),
    "people": ("Participants", words),
    "n": ("n", count),
    "spearman": ("Spearman ρ", number),
    "p_value": ("p", p_value),
}


def section(study: Analyses) -> Section | None:
    result = study.noise_correlates
    if result is None:
        return None
    variability, fusion = (
        f"ρ = {number(row.spearman)} ({p_phrase(row.p_value)})"
        for row in result.correlations.query("people == 'all'").itertuples()
    )
    prose = (
        "If noise is something apart from how readily a person fuses, it should follow how variable their "
        f"answers are, and not their mean. Across all participants, its correlation was {variability} with "
        f"variability and {fusion} with mean fusion."
    )
    caption = (
        "Each mark is a participant. Variability is the binomial SD of their answers, averaged over stimuli."
    )
    table = partial(table_of, result, "noise")
    parts: list[Part] = [
        " ".join([prose, *result.notes]),
        Chart("noise", result.title, caption, partial(_scatters, result)),
        table("correlations", "Rank correlations of noise.", _VIEW),
    ]
    return Section("noise", "Noise and variability", parts)


def _scatters(result: NoiseCorrelates) -> Figure:
    figure, axes = panels([0.6, 2.8, 0.65, 2.8, 0.15], [0.25, 1.9, 0.6])
    noise_against_variability(result, ax=axes[0])
    noise_against_fusion(result, ax=axes[1])
    letter(axes, ["Variability", f"Mean {words_for(result).rate}"])
    return figure

"""The study's groups and conditions: their means, and the tests of every term."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.inference.comparison import Comparison
from mcgurk.plot.answers import tells_answers_apart
from mcgurk.plot.design_plots import design_layout, design_means
from mcgurk.plot.drawing import WIDTH, Chart, panels
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import ASKED, Column, Items, Part, Section, Table, table_of
from mcgurk.report.sections import four_answers
from mcgurk.report.sections.shared_columns import F_TEST, HOLM, PARAMETER, P, with_interval
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import count, fine_percent, percent, precise, significant, text

_TERM: dict[str, Column] = {"term": ("Term", text)}
# The comparison puts this note among its findings, straight after the one that it limits.
_AMONG_FINDINGS = "great_leverage"
_FUSION: dict[str, Column] = {
    "people": ("People", count),
    **with_interval("fusion", "Fusion", fine_percent, prefixed=True),
    "fusion_observed": ("As observed", fine_percent),
    "never_fused": ("Never fused", percent),
}
_OTHER_SHARES: dict[str, Column] = {
    share: (share.capitalize(), fine_percent) for share in ("auditory", "visual", "other")
}


def section(study: Analyses) -> Section | None:
    result = study.comparison
    if result is None:
        return None
    table = partial(table_of, result, "comparison")
    effect: dict[str, Column] = {
        "level": ("Level", text),
        "reference": ("Against", lambda levels: levels.strip(":")),  # a trend has no reference
        **PARAMETER,
        **with_interval("estimate", "Effect", significant if result.covariates else precise),
        **P,
        **HOLM,
    }
    simple = {**_TERM, "within": ("Within", text), **effect}
    parts: list[Part] = [
        _introduction(result),
        Items(below(CAUTION, result.notes)),
        Chart(
            "design", "Fusion in each part of the design", _figure_caption(result), partial(_figure, result)
        ),
        table("means", _means_caption(result), _means_view(result, _FUSION)),
        *four_answers.of_design(result, study.data.rule, _levels_view(result, result.means.columns)),
        table("overall", "Tests that a term has no effect at all.", {**_TERM, **PARAMETER, **F_TEST}),
        table("effects", _effects_caption(result), {**_TERM, **effect}),
        table(
            "simple_effects",
            "Simple effects: one factor at each level of the others, in the same units.",
            simple if result.needs_simple_effects else {},
        ),
        table(
            "participants",
            "Each participant's values" + (" in each condition." if result.conditions else "."),
            _people_view(result),
            folded=True,
        ),
        *_exclusion_tables(result, effect),
    ]
    kinds = [kind for kind, names in [("groups", result.by), ("conditions", result.conditions)] if names]
    title = f"Do the {' and '.join(kinds)} differ?" if kinds else "The comparison"
    cautions = [note for note in at_least(CAUTION, result.notes) if note.code != _AMONG_FINDINGS]
    return Section("design", title, parts, result.findings, cautions, result.estimator, ASKED)


def _exclusion_tables(result: Comparison, effect: dict[str, Column]) -> list[Table]:
    """Whom each group lost and, where that was lopsided, the comparison with nobody excluded."""
    if result.exclusions.empty:
        return []
    *groups, tested, excluded, share = result.exclusions.columns
    view: dict[str, Column] = {column: (name, text) for column, name in zip(groups, result.by, strict=False)}
    view |= {tested: ("Tested", count), excluded: ("Excluded", count), share: ("Share", percent)}
    everyone = result.with_everyone
    caption = "Exclusions for congruent accuracy."
    tables = [table_of(result, "comparison", "exclusions", caption, view, folded=everyone is None)]
    if everyone:
        # Their names are too long for a sheet's.
        table = partial(table_of, everyone, "comparison-with-everyone", sheet=False)
        shares = _FUSION | _OTHER_SHARES if tells_answers_apart(everyone) else _FUSION
        tables += [
            table(
                "means",
                f"With nobody excluded. {_means_caption(everyone)}",
                _means_view(everyone, shares),
            ),
            table("overall", "With nobody excluded: the overall tests.", {}),
            table("effects", "With nobody excluded: the effects.", {**_TERM, **effect}),
            table("simple_effects", "With nobody excluded: the simple effects.", {}),
        ]
    return tables


def _introduction(result: Comparison) -> str:
    sentences = ["Whether the answers differ is tested on people's mean shares of each kind of answer."]
    if result.fit:
        sentences.append(
            "Why they differ is tested in the model, where a higher threshold means more fusion of every stimulus."
        )
        if result.fit.shows_noise:
            sentences.append(
                "Higher noise means a flatter curve: less fusion of strong stimuli and more fusion of weak ones."
            )
    sentences.append(
        "Where no reliable difference was found, the interval shows how large one could still be."
    )
    return " ".join(sentences)


def _adjustment(result: Comparison) -> str:
    """What sets the means apart from the plain ones, if anything does."""
    ways = {
        "adjusted for the covariates": bool(result.covariates),
        "put on common stimuli": result.on_common_stimuli,
    }
    return " and ".join(way for way, applies in ways.items() if applies)


def _figure_caption(result: Comparison) -> str:
    caption = "Large marks are means, with 95% intervals, and each faint point is a participant."
    if adjustment := _adjustment(result):
        caption += f" The means are {adjustment}; the points are as observed."
    if result.conditions:
        caption += " Intervals can overlap although a change within people is clear."
    return caption


def _means_caption(result: Comparison) -> str:
    adjusted = ", adjusted for the covariates" if result.covariates else ""
    common = " It is put on common stimuli." if result.on_common_stimuli else ""
    return f"Participants' mean fusion{adjusted}.{common}"


def _effects_caption(result: Comparison) -> str:
    sentences = ["Each level less the one that it is set against. For answers, 0.1 is 10 percentage points."]
    if result.fit and result.fit.shows_noise:
        sentences.append("For noise the difference is of the natural logarithm, so 0.69 is a ratio of 2.")
    if len(result.by) + len(result.conditions) > 1:
        sentences.append("An interaction is a difference of differences.")
    if result.effects["level"].str.contains("quadratic").any():
        sentences.append(
            "A linear trend is the fitted rise from the first level to the last, and a quadratic one how far the "
            "ends lie above the middle."
        )
    if result.covariates:
        sentences.append("A numeric covariate's effect is for one unit of it.")
    return " ".join(sentences)


def _levels_view(result: Comparison, columns: pd.Index) -> dict[str, Column]:
    """`columns` start with the factors', which may have been renamed."""
    names = [*result.by, *result.conditions]
    return {column: (name, text) for column, name in zip(columns, names, strict=False)}


def _means_view(result: Comparison, view: dict[str, Column]) -> dict[str, Column]:
    columns = result.means.columns
    return _levels_view(result, columns) | {name: view[name] for name in view if name in columns}


def _people_view(result: Comparison) -> dict[str, Column]:
    columns = result.participants.columns
    view: dict[str, Column] = {"fusion": ("Fusion", fine_percent)}
    view |= _OTHER_SHARES if tells_answers_apart(result) else {}
    if "misheard" in columns:
        view["misheard"] = ("Misheard", fine_percent)
    if result.fit:
        view |= with_interval("threshold", "Threshold", prefixed=True)
        view |= with_interval("noise", "Noise", prefixed=True) if result.fit.shows_noise else {}
    return {"participant": ("Participant", text), **_levels_view(result, columns[1:]), **view}


def _figure(result: Comparison) -> Figure:
    layout = design_layout(result)
    whole = WIDTH - 0.75
    width = whole if layout.columns > 1 else min(2.4 + 0.6 * len(layout.along.levels), whole)
    width = whole if layout.has_legend and len(layout.colours.levels) > 2 else width
    foot = layout.foot_inches(width / layout.columns - 0.2)
    row = (2.2 if layout.rows == 1 else 1.4) + layout.title_inches + foot
    figure, (ax,) = panels(
        [0.6, width, 0.15], [0.12 + layout.legend_inches, layout.rows * row - foot, foot + 0.3]
    )
    design_means(result, ax=ax)
    return figure

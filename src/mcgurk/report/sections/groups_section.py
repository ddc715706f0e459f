"""One variable's groups in the comparison's model: their curves, and whether the stimuli behave alike."""

from functools import partial
from typing import Any

from matplotlib.figure import Figure

from mcgurk.inference.comparison import Comparison
from mcgurk.inference.groups import GroupComparison
from mcgurk.plot.drawing import Chart, letter, panels, room_beside
from mcgurk.plot.group_plots import group_curves, group_differences, group_encoding
from mcgurk.plot.style import SERIES
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import ASKED, Column, Items, Part, Section, Table, table_of
from mcgurk.report.sections.shared_columns import HOLM, PARAMETER, P, with_interval
from mcgurk.support.notes import CAUTION, at_least
from mcgurk.support.remedies import option
from mcgurk.support.wording import (
    LEVEL,
    anything,
    count,
    counted,
    estimator_name,
    fine_percent,
    number,
    percent,
    precise,
    quoted,
    text,
    words,
)

_MOST_CROSSINGS = 3
# The encoding figure takes the stimuli nearest to these rates, since at the very ends every group looks the same.
_STRONG_RATE = 0.85
_WEAK_RATE = 0.15
_PAIR: dict[str, Column] = {"group": ("Group", text), "reference": ("Against", text)}
_GROUPS: dict[str, Column] = {
    "group": ("Group", text),
    "n": ("n", count),
    "observed": ("Observed fusion", fine_percent),
    **with_interval("threshold", "Threshold", prefixed=True),
}
_INVARIANCE: dict[str, Column] = {
    "stimulus": ("Stimulus", text),
    "group": ("In group", text),
    "shift": ("Shift of disparity", precise),
    "se": ("SE", precise),
    **P,
    **HOLM,
    "differs": ("Differs", anything),
}
_OTHER_TESTS: dict[str, Column] = {
    "estimator": ("From", lambda method: words(estimator_name(method))),
    "parameter": ("Measure", words),
    **_PAIR,
    **with_interval("estimate", "Difference"),
    **P,
}


def section(study: Analyses) -> Section | None:
    result, comparison = study.groups, study.comparison
    if result is None or comparison is None:
        return None
    shows_noise = bool(comparison.fit and comparison.fit.shows_noise)
    table = partial(table_of, result, "groups")
    own_notes = [note for note in result.notes if note not in comparison.notes]
    effects = {
        **PARAMETER,
        **_PAIR,
        **with_interval("estimate", "Difference"),
        "effect_size": ("Effect size", number),
        **P,
        **(HOLM if len(result.groups) > 2 else {}),
    }
    members = _GROUPS | (with_interval("noise", "Noise", prefixed=True) if shows_noise else {})
    parts: list[Part] = [
        _introduction(result, comparison),
        *_crossings(result),
        *_charts(result, shows_noise=shows_noise),
        table("effects", "The differences of every pair, with effect sizes in SDs between people.", effects),
        table("overall", "Tests that all the groups are alike.", {}),
        table("groups", "The typical member of each group.", members),
        _invariance(result),
        Items(own_notes if len(result.stimuli["stimulus"].unique()) > 1 else []),
        table(
            "invariance",
            "Each stimulus's disparity in one group less that in the others. Above zero, it is weaker there.",
            _INVARIANCE,
            folded=not result.invariance["differs"].any(),
        ),
        Table(
            "groups-other-tests",
            "Welch's t-tests of each person's raw fusion"
            + (", and the papers' two-step tests of the least-squares values" if shows_noise else "")
            + ". They are for reference only: they allow for no other variable, and mislead when the groups saw "
            "different stimuli.",
            result.other_tests,
            _OTHER_TESTS,
            folded=True,
        ),
        table("curves", "Each group's average fusion across disparity.", {}),
        table("crossings", "Where the groups' curves cross.", {}),
        table("stimuli", "Each group's observed fusion of each stimulus.", {}),
    ]
    cautions = at_least(CAUTION, own_notes)
    return Section("groups", "The groups in the model", parts, (), cautions, result.estimator, ASKED)


def _introduction(result: GroupComparison, comparison: Comparison) -> str:
    others = [name for name in (*comparison.by, *comparison.conditions) if name != result.by]
    averaged = f", averaged over {quoted(others)}" if others else ""
    adjustment = (
        f"They are adjusted for {quoted(result.covariates)}."
        if result.covariates
        else f"They are not adjusted for covariates; name any with {option('covariates')}."
    )
    scale = "the calibration's" if comparison.fit and comparison.fit.calibration else "its own"
    return (
        f"These are the groups of '{result.by}'{averaged}, in the model of the comparison. {adjustment} The groups "
        f"share the stimuli's disparities, and the model's scale is {scale}."
    )


def _crossings(result: GroupComparison) -> list[str]:
    """Curves that cross among the stimuli, once for each pair of groups whose noise differs reliably."""
    pair = ["group", "reference"]
    effects, crossings = result.effects, result.crossings
    differing = effects[(effects["parameter"] == "noise") & (effects["p_holm"] < LEVEL)]
    clear = set(differing[pair].itertuples(index=False, name=None))
    rows: list[Any] = list(
        crossings[crossings["among_stimuli"].astype(bool)].drop_duplicates(pair).itertuples()
    )
    return [
        f"The curves of '{row.group}' and '{row.reference}' cross at a disparity of {number(row.disparity)} "
        f"({percent(row.fusion)} fusion): '{row.more_fusion_below}' fuses stronger stimuli more, and "
        f"'{row.reference if row.more_fusion_below == row.group else row.group}' weaker ones, so a study with one "
        "stimulus could find either result."
        for row in rows
        if (row.group, row.reference) in clear
    ][:_MOST_CROSSINGS]


def _invariance(result: GroupComparison) -> str:
    tests = result.invariance
    premise = "The comparison assumes that each stimulus is equally strong for every group."
    if tests.empty or tests["differs"].any():
        return premise  # a note says the rest
    tested = counted(tests["stimulus"].nunique(), "stimulus", "stimuli")
    return f"{premise} Of the {tested} that could be tested, none departed reliably from this."


def _charts(result: GroupComparison, *, shows_noise: bool) -> list[Chart]:
    """A curve's slope and an encoding's width are noise, so without it only the thresholds are drawn."""
    reference = result.groups["group"][0]
    if reference not in set(result.effects["reference"]):
        return []
    against = (
        f"Estimates and 95% intervals against the reference group, '{reference}', which is the dashed line."
    )
    if not shows_noise:
        return [
            Chart("groups", "The groups' thresholds", against, partial(_thresholds, result), result.estimator)
        ]
    curves = (
        "(A) Each group's average fusion in the model, with a 95% band, and its observed mean for each "
        f"stimulus (marks). A crossing means little unless noise differs. (B, C) {against}"
    )
    stimuli = _strong_and_weak(result)
    which = "each group" if len(result.groups) <= len(SERIES) else "the first six groups"
    encoding = (
        f"The typical member of {which} on '{stimuli[0]}' (A) and '{stimuli[1]}' (B), as in Figure 4 of the "
        "2015 paper. A curve shows the disparities that they encode; the shaded share, below their dashed "
        "threshold, is fused."
    )
    return [
        Chart("groups", "The groups compared", curves, partial(_compared, result), result.estimator),
        Chart(
            "groups-encoding",
            "How the groups encode a strong and a weak stimulus",
            encoding,
            partial(_encodings, result, stimuli),
            result.estimator,
        ),
    ]


def _thresholds(result: GroupComparison) -> Figure:
    others = result.groups["group"].tolist()[1:]
    height = max(0.62, 0.2 * len(others))
    figure, (ax,) = panels([room_beside(others, height) + 0.2, 3.2, 0.3], [0.3, height, 0.65])
    group_differences(result, parameter="threshold", ax=ax)
    letter([ax], ["Threshold"])
    return figure


def _compared(result: GroupComparison) -> Figure:
    others = result.groups["group"].tolist()[1:]
    height = max(0.62, 0.13 * len(others))
    gap = room_beside(others, height) + 0.2
    side = 1.75
    figure, (curves, threshold, lower, noise) = panels(
        [0.55, 6.3 - gap - side, gap, side, 0.15], [0.3, height, 1.0, height, 0.65]
    )
    curves.set_position(curves.get_position().union([curves.get_position(), lower.get_position()]))
    lower.remove()
    group_curves(result, ax=curves)
    group_differences(result, parameter="threshold", ax=threshold)
    group_differences(result, parameter="noise", ax=noise)
    letter([curves, threshold, noise], ["Fusion", "Threshold", "Noise"])
    return figure


def _strong_and_weak(result: GroupComparison) -> list[str]:
    means = result.stimuli.groupby("stimulus")["observed"].mean()
    strong = (means - _STRONG_RATE).abs().idxmin()
    weak = (means.drop(strong) - _WEAK_RATE).abs().idxmin() if len(means) > 1 else strong
    return means[[strong, weak]].sort_values(ascending=False).index.tolist()


def _encodings(result: GroupComparison, stimuli: list[str]) -> Figure:
    figure, axes = panels([0.2, 3.15, 0.3, 3.15, 0.2], [0.25, 1.3 + 0.17 * min(len(result.groups), 6), 0.6])
    for ax, stimulus in zip(axes, stimuli, strict=True):
        group_encoding(result, stimulus=stimulus, ax=ax)
    letter(axes, ["Strong stimulus", "Weak stimulus"])
    return figure

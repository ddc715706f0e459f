"""Whether groups differ in threshold or in noise."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.inference.groups import GroupComparison
from mcgurk.plot.drawing import Chart, letter, panels, room_beside
from mcgurk.plot.groups import group_curves, group_differences, group_encoding
from mcgurk.plot.style import SERIES
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import ASKED, Column, Part, Section, Table, table_of
from mcgurk.report.sections import group_sentences as say
from mcgurk.report.sections.columns import F_TEST, HOLM, PARAMETER, P, with_interval
from mcgurk.support.wording import anything, count, estimator_name, fine_percent, number, precise, text, words

_PAIR: dict[str, Column] = {"group": ("Group", text), "reference": ("Against", text)}
_GROUPS: dict[str, Column] = {
    "group": ("Group", text),
    "n": ("n", count),
    "observed": ("Observed fusion", fine_percent),
    **with_interval("threshold", "Threshold", prefixed=True),
    **with_interval("noise", "Noise", prefixed=True),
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
    result = study.groups
    if result is None:
        return None
    several, table = len(result.groups) > 2, partial(table_of, result, "groups")
    effects = {
        **PARAMETER,
        **_PAIR,
        **with_interval("estimate", "Difference"),
        "effect_size": ("Effect size", number),
        **P,
        **(HOLM if several else {}),
    }
    curves = (
        "(A) Each group's average fusion in the model, with a 95% band, and its observed mean for each "
        "stimulus (marks). A crossing means little unless noise differs. "
        "(B, C) Estimates and 95% intervals against the reference group, "
        f"'{result.groups['group'][0]}', which is the dashed line."
    )
    stimuli = _strong_and_weak(result)
    which = "each group" if len(result.groups) <= len(SERIES) else "the first six groups"
    encoding = (
        f"The typical member of {which} on '{stimuli[0]}' (A) and '{stimuli[1]}' (B), as in Figure 4 of the "
        "2015 paper. A curve shows the disparities that they encode; the shaded share, below their dashed "
        "threshold, is fused."
    )
    other = result.other_tests
    parts: list[Part] = [
        say.design(result, calibrated=bool(study.fit.calibration)),
        say.outcome(result),
        Chart("groups", "The groups compared", curves, partial(_compared, result), result.estimator),
        table(
            "effects",
            "Each group less the one that it is set against. For noise the difference is of the natural "
            "logarithm. The effect size is in SDs between people.",
            effects,
        ),
        table("overall", "Tests that all the groups are alike.", {**PARAMETER, **F_TEST} if several else {}),
        table("groups", "The typical member of each group.", _GROUPS),
        Chart(
            "groups-encoding",
            "How the groups encode a strong and a weak stimulus",
            encoding,
            partial(_encodings, result, stimuli),
            result.estimator,
        ),
        say.invariance(result),
        table(
            "invariance",
            "Each stimulus's disparity in one group less that in the others. Above zero, it is weaker there.",
            _INVARIANCE,
            folded=not result.invariance["differs"].any(),
        ),
        "For reference, two simpler tests follow: of each person's raw fusion rate, and the papers' two-step "
        "test of the least-squares values. Neither is adjusted for covariates, and both mislead when the "
        "groups saw different stimuli. Where they disagree with the model's tests, go by the model's.",
        Table("groups-other-tests", "Welch's t-tests, for reference only.", other, _OTHER_TESTS),
        table("curves", "Each group's average fusion across disparity.", {}),
        table("crossings", "Where the groups' curves cross.", {}),
        table("stimuli", "Each group's observed fusion of each stimulus.", {}),
    ]
    return Section(
        "groups", "Do the groups differ?", parts, say.findings(result), result.notes, result.estimator, ASKED
    )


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
    """Those nearest to 85% and 15% fusion, since at the very ends every group looks the same."""
    means = result.stimuli.groupby("stimulus")["observed"].mean()
    strong = (means - 0.85).abs().idxmin()
    weak = (means.drop(strong) - 0.15).abs().idxmin() if len(means) > 1 else strong
    return means[[strong, weak]].sort_values(ascending=False).index.tolist()


def _encodings(result: GroupComparison, stimuli: list[str]) -> Figure:
    figure, axes = panels([0.2, 3.15, 0.3, 3.15, 0.2], [0.25, 1.3 + 0.17 * min(len(result.groups), 6), 0.6])
    for ax, stimulus in zip(axes, stimuli, strict=True):
        group_encoding(result, stimulus=stimulus, ax=ax)
    letter(axes, ["Strong stimulus", "Weak stimulus"])
    return figure

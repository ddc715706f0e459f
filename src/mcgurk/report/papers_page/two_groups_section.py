"""The groups as the papers compare them: by their encodings, and by tests of each person's fitted values."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.inference.groups import GroupComparison
from mcgurk.plot.drawing import Chart, letter, panels
from mcgurk.plot.group_plots import group_encoding
from mcgurk.plot.style import SERIES
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Part, Section, table_of
from mcgurk.report.shared_columns import P, with_interval
from mcgurk.support.wording import estimator_name, text, words

# The figure takes the stimuli nearest to these rates, since at the very ends every group looks the same.
_STRONG_RATE = 0.85
_WEAK_RATE = 0.15
_TESTS: dict[str, Column] = {
    "estimator": ("From", lambda method: words(estimator_name(method))),
    "parameter": ("Measure", words),
    "group": ("Group", text),
    "reference": ("Against", text),
    **with_interval("estimate", "Difference"),
    **P,
}


def section(study: Analyses) -> Section | None:
    result = study.groups
    if result is None:
        return None
    caption = "Welch's t-tests of each person's raw fusion and, where noise can be told, of their least-squares values."
    parts: list[Part] = [
        "The papers test groups on each person's values. Those tests allow for no other variable, nor for how well "
        "each person was measured, and they mislead when the groups saw different stimuli. Report the main page's.",
        table_of(result, "groups", "other_tests", caption, _TESTS),
    ]
    if "noise" in set(result.effects["parameter"]):
        stimuli = _strong_and_weak(result)
        which = "each group" if len(result.groups) <= len(SERIES) else "the first six groups"
        caption = (
            f"The typical member of {which} on '{stimuli[0]}' (A) and '{stimuli[1]}' (B), as in Figure 4 of the 2015 "
            "paper. A curve shows the disparities that they encode; the shaded share, below their dashed threshold, "
            "is fused. This figure alone is from the main page's model, and on its scale."
        )
        draw = partial(_encodings, result, stimuli, study.labels)
        parts.append(
            Chart("groups-encoding", "How the groups encode a strong and a weak stimulus", caption, draw)
        )
    return Section("groups", "The groups", parts)


def _strong_and_weak(result: GroupComparison) -> list[str]:
    means = result.stimuli.groupby("stimulus")["observed"].mean()
    # The disparity of a stimulus that nobody fuses, or everybody, is only a limit.
    measured = means[(means > 0) & (means < 1)]
    means = measured if len(measured) > 1 else means
    strong = (means - _STRONG_RATE).abs().idxmin()
    weak = (means.drop(strong) - _WEAK_RATE).abs().idxmin()
    return means[[strong, weak]].sort_values(ascending=False).index.tolist()


def _encodings(result: GroupComparison, stimuli: list[str], labels: Labels) -> Figure:
    figure, axes = panels([0.2, 3.15, 0.3, 3.15, 0.2], [0.25, 1.3 + 0.17 * min(len(result.groups), 6), 0.6])
    for ax, stimulus in zip(axes, stimuli, strict=True):
        group_encoding(result, stimulus=stimulus, ax=ax, labels=labels)
    letter(axes, ["Strong stimulus", "Weak stimulus"])
    return figure

"""The first variable's groups in the comparison's model: their curves, and whether the stimuli behave alike."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.inference.comparison import Comparison
from mcgurk.inference.groups import GroupComparison
from mcgurk.plot.drawing import Chart, letter, panels, room_beside
from mcgurk.plot.group_plots import group_curves, group_differences
from mcgurk.plot.lettering import level_names
from mcgurk.plot.rule_words import words_for
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Part, table_of
from mcgurk.report.shared_columns import HOLM, P
from mcgurk.support.notes import Note
from mcgurk.support.results import records
from mcgurk.support.wording import LEVEL, anything, capitalised, counted, number, quoted, text

GROUPS = "groups"
_MOST_CROSSINGS = 3
_INVARIANCE: dict[str, Column] = {
    "stimulus": ("Stimulus", text),
    "group": ("In group", text),
    "shift": ("Shift of disparity", number),
    "se": ("SE", number),
    **P,
    **HOLM,
    "differs": ("Differs", anything),
}


def own_notes(study: Analyses) -> list[Note]:
    result, comparison = study.groups, study.comparison
    if result is None or comparison is None or result.stimuli["stimulus"].nunique() == 1:
        return []
    return [note for note in result.notes if note not in comparison.notes]


def parts(study: Analyses) -> list[Part]:
    result, comparison = study.groups, study.comparison
    if result is None or comparison is None:
        return []
    found: list[Part] = [*_charts(result, comparison, study.labels), *_crossings(result)]
    tests = result.invariance
    if tests["differs"].any():
        caption = (
            "Each stimulus's disparity in one group less that in the others. Above zero, it is weaker there."
        )
        found.append(table_of(result, "groups", "invariance", caption, _INVARIANCE))
    elif len(tests):
        tested = counted(tests["stimulus"].nunique(), "stimulus", "stimuli")
        found.append(
            f"The model assumes that a stimulus is equally strong for every group. Of the {tested} that could be "
            "tested, none departed reliably from this."
        )
    return found


def _crossings(result: GroupComparison) -> list[str]:
    """Curves that cross among the stimuli, once for each pair of groups whose noise differs reliably."""
    pair = ["group", "reference"]
    effects, crossings = result.effects, result.crossings
    differing = effects[(effects["parameter"] == "noise") & (effects["p_holm"] < LEVEL)]
    clear = set(differing[pair].itertuples(index=False, name=None))
    rows = records(crossings[crossings["among_stimuli"].astype(bool)].drop_duplicates(pair))
    return [
        f"The curves of '{row.group}' and '{row.reference}' cross: '{row.more_fusion_below}' fuses the stronger "
        f"stimuli more, and '{row.reference if row.more_fusion_below == row.group else row.group}' the weaker ones, "
        "so a study with one stimulus could find either result."
        for row in rows
        if (row.group, row.reference) in clear
    ][:_MOST_CROSSINGS]


def _charts(result: GroupComparison, comparison: Comparison, labels: Labels) -> list[Chart]:
    """A curve's slope is noise, so where that is held equal there is nothing to draw."""
    reference, effects = result.groups["group"][0], result.effects
    if reference not in set(effects["reference"][effects["parameter"] == "noise"]):
        return []
    others = [name for name in (*comparison.by, *comparison.conditions) if name != result.by]
    averaged = f", averaged over {quoted(others)}" if others else ""
    caption = (
        f"(A) Each group's fusion in the model{averaged}, with a 95% band, and its observed mean for each stimulus "
        f"(marks). (B, C) Estimates and 95% intervals against '{reference}', which is the dashed line."
    )
    return [Chart(GROUPS, "The groups in the model", caption, partial(_compared, result, labels))]


def _compared(result: GroupComparison, labels: Labels) -> Figure:
    others = level_names(result.by, result.groups["group"][1:].tolist(), labels)
    height = max(0.62, 0.13 * len(others))
    gap = room_beside(others, height) + 0.2
    side = 1.75
    figure, (curves, threshold, lower, noise) = panels(
        [0.55, 6.3 - gap - side, gap, side, 0.15], [0.3, height, 1.0, height, 0.65]
    )
    curves.set_position(curves.get_position().union([curves.get_position(), lower.get_position()]))
    lower.remove()
    group_curves(result, ax=curves, labels=labels)
    group_differences(result, parameter="threshold", ax=threshold, labels=labels)
    group_differences(result, parameter="noise", ax=noise, labels=labels)
    letter([curves, threshold, noise], [capitalised(words_for(result).rate), "Threshold", "Noise"])
    return figure

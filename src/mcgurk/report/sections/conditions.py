"""Whether a condition that varies within participants changes fusion."""

from functools import partial
from typing import Any

from matplotlib.figure import Figure

from mcgurk.data.dataset import ITEM
from mcgurk.inference.conditions import ConditionComparison
from mcgurk.plot.drawing import Chart, panels, room_for
from mcgurk.plot.effects import condition_disparities
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import ASKED, Column, Part, Section, table_of
from mcgurk.report.sections.columns import HOLM, P, with_interval
from mcgurk.support.wording import LEVEL, count, evidence, fine_percent, number, p_value, text

_MOST_FINDINGS = 3
_MEANS: dict[str, Column] = {
    "condition": ("Condition", text),
    "observed": ("Observed fusion", fine_percent),
    "trials": ("Trials", count),
}
_STIMULI: dict[str, Column] = {
    ITEM: ("Stimulus", text),
    "condition": ("Condition", text),
    **with_interval("disparity", "Disparity", prefixed=True),
    "observed": _MEANS["observed"],
}


def section(study: Analyses) -> Section | None:
    result = study.conditions
    if result is None:
        return None
    effects, table = result.effects, partial(table_of, result, "conditions")
    view: dict[str, Column] = {
        "condition": ("Condition", text),
        "reference": ("Against", text),
        "participants": ("n", count),
        **with_interval("estimate", "Shift"),
        **P,
        **(HOLM if len(effects) > 1 else {}),
        "fusion_difference": ("Raw change", fine_percent),
        "raw_p_value": ("Raw p", p_value),
    }
    caption = (
        "Estimates and 95% intervals; higher is less fusion. The intervals include doubt that the conditions "
        "share, so they can overlap although the mean shift is clear."
    )
    parts: list[Part] = [
        f"Each stimulus has its own disparity at each level of '{result.condition}'. The test is of the mean "
        "shift in disparity, and allows for people differing in how far they shift. A shift above zero makes "
        "the stimuli weaker, which is less fusion. Elsewhere in this report, a stimulus under each condition "
        "counts as a stimulus of its own.",
        Chart("conditions", "Disparity in each condition", caption, partial(_dots, result), result.estimator),
        table(
            "effects",
            "Mean shift of disparity. For reference, the last two columns are the change in people's raw "
            "fusion rates and its paired t-test.",
            view,
        ),
        table("conditions", "Observed fusion in each condition.", _MEANS),
        table("stimuli", "Each stimulus in each condition.", _STIMULI, folded=True),
    ]
    title = "Do the conditions differ?"
    return Section("conditions", title, parts, _findings(result), result.notes, result.estimator, ASKED)


def _findings(result: ConditionComparison) -> list[str]:
    effects = result.effects.sort_values("p_value")
    if len(effects) == 1:
        return [f"{_pair(result.condition, next(effects.itertuples()), '')}."]
    clear = effects[effects["p_holm"] < LEVEL]
    if len(clear) and len(clear) <= _MOST_FINDINGS:
        return [f"{_pair(result.condition, row, ' after correction')}." for row in clear.itertuples()]
    return [
        f"Fusion differed reliably in {len(clear) or 'none'} of the {len(effects)} pairs of levels of "
        f"'{result.condition}' (hierarchical model, corrected for the number of pairs)."
    ]


def _pair(variable: str, row: Any, corrected: str) -> str:
    levels = f"when '{variable}' was '{row.condition}' than when it was '{row.reference}'"
    verdict = (
        f"There was {'less' if row.estimate > 0 else 'more'} fusion {levels}"
        if row.p_holm < LEVEL
        else f"Fusion was not reliably {'lower' if row.estimate > 0 else 'higher'} {levels}"
    )
    test = evidence(row.low, row.high, row.p_holm)
    return f"{verdict} (shift in disparity {number(row.estimate)}, {test}{corrected}; hierarchical model)"


def _dots(result: ConditionComparison) -> Figure:
    width, depth = room_for(result.stimuli[ITEM].unique().tolist())
    figure, (ax,) = panels([0.6, width - 0.05, 0.15], [0.2, 1.9, depth + 0.4])
    condition_disparities(result, ax=ax)
    return figure

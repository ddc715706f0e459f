"""One condition in the comparison's model, put as a change in the stimuli."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.data.dataset import ITEM
from mcgurk.inference.conditions import ConditionComparison
from mcgurk.plot.drawing import Chart, panels, room_for
from mcgurk.plot.effect_plots import condition_disparities
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import ASKED, Column, Part, Section, table_of
from mcgurk.report.sections.shared_columns import HOLM, P, with_interval
from mcgurk.support.wording import count, fine_percent, quoted, text

_MEANS: dict[str, Column] = {
    "condition": ("Condition", text),
    "observed": ("Trials fused", fine_percent),
    "trials": ("Trials", count),
}
_STIMULI: dict[str, Column] = {
    ITEM: ("Stimulus", text),
    "condition": ("Condition", text),
    **with_interval("disparity", "Disparity", prefixed=True),
    "observed": ("Observed fusion", fine_percent),
}


def section(study: Analyses) -> Section | None:
    result, comparison = study.conditions, study.comparison
    if result is None or comparison is None:
        return None
    table = partial(table_of, result, "conditions")
    view: dict[str, Column] = {
        "condition": ("Condition", text),
        "reference": ("Against", text),
        **with_interval("estimate", "Shift"),
        **P,
        **(HOLM if len(result.effects) > 1 else {}),
    }
    others = [name for name in (*comparison.by, *comparison.conditions) if name != result.condition]
    averaged = f", averaged over {quoted(others)}," if others else ""
    caption = (
        "Estimates and 95% intervals; higher is weaker. The model shifts all stimuli alike. The intervals include "
        "doubt that the conditions share, so they can overlap although the shift is clear."
    )
    parts: list[Part] = [
        f"Here the effect of '{result.condition}'{averaged} is put as a change in the stimuli. A fall in everyone's "
        "threshold is the same as a rise in every disparity, so these are the comparison's shifts of threshold with "
        "the opposite sign.",
        Chart("conditions", "Disparity in each condition", caption, partial(_dots, result), result.estimator),
        table("effects", "The shift of disparity between every pair of levels.", view),
        table(
            "conditions", "The share of all trials that were fused in each condition.", _MEANS, folded=True
        ),
        table("stimuli", "Each stimulus in each condition.", _STIMULI, folded=True),
    ]
    return Section("conditions", "The conditions in the model", parts, estimator=result.estimator, rank=ASKED)


def _dots(result: ConditionComparison) -> Figure:
    width, depth = room_for(result.stimuli[ITEM].unique().tolist())
    figure, (ax,) = panels([0.6, width - 0.05, 0.15], [0.2, 1.9, depth + 0.4])
    condition_disparities(result, ax=ax)
    return figure

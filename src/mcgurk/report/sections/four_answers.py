"""The shares of all four kinds of answer, which add up to one under any rule."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.data.cells import ANSWERS
from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import labelled
from mcgurk.inference.comparison import Comparison
from mcgurk.plot.answers import (
    category_heading,
    category_name,
    cell_names,
    design_answers,
    four_shares,
    tells_answers_apart,
)
from mcgurk.plot.drawing import Chart, panels, room_beside
from mcgurk.plot.lettering import LONGEST_TERM_EMS
from mcgurk.report.parts import Column, Part, Table
from mcgurk.support.wording import count, fine_percent, quoted

_ORDER = ("auditory", "fusion", "visual", "other")
# In inches: a bar with its gap, and all the bars.
_BAR = 0.24
_TALLEST = 7.5


def of_design(result: Comparison, rule: str, levels: Mapping[str, Column]) -> list[Part]:
    """`levels` are the columns that name a cell of the design."""
    if not tells_answers_apart(result):
        return []
    rows = result.means[[*levels, "people"]].join(_named(four_shares(result.means), rule))
    view: dict[str, Column] = {**levels, "people": ("People", count)}
    view |= {_column(each, rule): (category_heading(each, rule), fine_percent) for each in _ORDER}
    caption = "Participants' mean shares of each kind of answer"
    caption += ", adjusted for the covariates." if result.covariates else "."
    if result.on_common_stimuli:
        caption += " They are not put on common stimuli."
    bars = f"{caption} The bars are by {quoted([*result.by, *result.conditions])}." if levels else caption
    return [
        Chart("design-answers", "All four answers", bars, partial(_figure, result)),
        Table("answers-means", caption, rows, view),
    ]


def of_participants(data: Dataset, by: tuple[str, ...]) -> list[Part]:
    """For the folder. It has everyone who was fitted, whether or not they could be compared."""
    cells = data.cells
    if cells.answers is None or cells.trials is None:
        return []
    each_cell = pd.DataFrame(cells.answers / cells.trials[:, None], columns=list(ANSWERS))
    means = each_cell.groupby([cells.person, *cells.level.T]).mean()
    person, *codes = (means.index.get_level_values(place) for place in range(means.index.nlevels))
    people = data.participant_variables
    labels = {name: people[name].array[person] for name in by if name in people and name not in data.levels}
    labels |= {
        name: pd.Index(levels)[each] for (name, levels), each in zip(data.levels.items(), codes, strict=True)
    }
    rows = _named(four_shares(means.reset_index(drop=True)), data.rule)
    rows.insert(0, "participant", pd.Index(data.participant_ids)[person])
    caption = "Each participant's mean share of each kind of answer."
    return [Table("answers-participants", caption, labelled(pd.DataFrame(labels), rows, after=1), {})]


def _column(category: str, rule: str) -> str:
    return category_name(category, rule).replace(",", "").replace(" ", "_")


def _named(shares: pd.DataFrame, rule: str) -> pd.DataFrame:
    return shares[list(_ORDER)].rename(columns=partial(_column, rule=rule))


def _figure(result: Comparison) -> Figure:
    names = cell_names(result)
    height = min(_BAR * len(names) + 0.05, _TALLEST)
    figure, (ax,) = panels([room_beside(names, height, LONGEST_TERM_EMS), 4.2, 0.2], [0.28, height, 0.55])
    design_answers(result, ax=ax)
    return figure

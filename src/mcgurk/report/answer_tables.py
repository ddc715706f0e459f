"""The shares of all four kinds of answer, which add up to one under any rule."""

from functools import partial

import pandas as pd

from mcgurk.data.cells import ANSWERS
from mcgurk.data.dataset import Dataset
from mcgurk.data.labels import labelled
from mcgurk.inference.comparison import Comparison
from mcgurk.plot.answers import category_name, four_shares, tells_answers_apart

_ORDER = ("auditory", "fusion", "visual", "other")


def of_design(result: Comparison, rule: str) -> pd.DataFrame:
    if not tells_answers_apart(result):
        return pd.DataFrame()
    levels_and_people = result.means.iloc[:, : len(result.by) + len(result.conditions) + 1]
    return levels_and_people.join(_named(four_shares(result.means), rule))


def of_participants(data: Dataset, by: tuple[str, ...]) -> pd.DataFrame:
    """It has everyone who was fitted, whether or not they could be compared."""
    cells = data.cells
    if cells.answers is None or cells.trials is None:
        return pd.DataFrame()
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
    return labelled(pd.DataFrame(labels), rows, after=1)


def _column(category: str, rule: str) -> str:
    return category_name(category, rule).replace(",", "").replace(" ", "_")


def _named(shares: pd.DataFrame, rule: str) -> pd.DataFrame:
    return shares[list(_ORDER)].rename(columns=partial(_column, rule=rule))

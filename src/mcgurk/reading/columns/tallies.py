"""Columns that each count one answer or one category, such as n_ba, n_da, n_ga or resp_A, resp_F, resp_V.

They are a family: columns of numbers whose names are the same but for the first or the last word, their label.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from mcgurk.reading.columns.names import TRIAL_DETAIL, usual_ranks
from mcgurk.reading.columns.numbers import is_blank, numbers
from mcgurk.reading.table import VALUES_TO_JUDGE, TextTable
from mcgurk.scoring.scorer import UNANSWERED
from mcgurk.scoring.syllables import stimulus_syllables
from mcgurk.support.errors import DataError, listing

# Among the roles, such a column's is this and its label.
COUNT_OF = "count of "

_COUNTING = re.compile(
    "(n|no|nr|num|number|of|counts?|freq|total|resp|responses?|ans|answers?|said|heard|chose)+"
)
_NOT_COUNTING = re.compile("%|(^| )(p|prop|proportion|rate|mean|perc|percent|percentage|pct|rt|time|sd)( |$)")
_CATEGORY_WORDS = {
    "auditory": "a|aud|audio|auditory",
    "visual": "v|vis|video|visual",
    "fusion": "f|fus|fused|fusions?|mcgurk|illusion",
    "other": "o|c|others?|comb|combinations?",
    UNANSWERED: "miss|missed|missing|none|noresp|timeouts?|unanswered",
}
_NO_ANSWER = re.compile("all|sum|valid|answered|responses|answers|incorrect|wrong|errors?")


class Family(NamedTuple):
    affix: str
    columns: dict[str, str]  # by label


def tally_roles(table: TextTable, taken: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The roles of the table's family, if it has one. `known` are answers that the stimuli or the options name."""
    families = [
        members
        for family in _families([name for name in table.names if name not in taken])
        if (members := _members(table, family, known)).columns
    ]
    chosen = [family for family in families if _is_counting(family.affix)] or families
    if len(chosen) > 1:
        first, second = (listing(family.columns.values(), 3) for family in chosen[:2])
        raise DataError(
            f"{table.title}: {first} could be the counts of answers, and so could {second}. Keep one set."
        )
    return {COUNT_OF + label: name for family in chosen for label, name in family.columns.items()}


def answers_counted(roles: Mapping[str, str]) -> dict[str, str]:
    """Each such column, with the answer or the category that it counts."""
    labels = {name: role.removeprefix(COUNT_OF) for role, name in roles.items() if role.startswith(COUNT_OF)}
    by_category = _are_categories(labels.values())
    return {
        name: (_category(label) if by_category or len(label) > 1 else None) or label
        for name, label in labels.items()
    }


def counts_categories(roles: Mapping[str, str]) -> bool:
    return not {"auditory", "fusion", "visual"}.isdisjoint(answers_counted(roles).values())


def _families(names: list[str]) -> Iterator[Family]:
    found: dict[tuple[str, int], dict[str, str]] = {}
    for name in names:
        spaced = re.sub("(?<=[a-z])(?=[A-Z0-9])", " ", unicodedata.normalize("NFKC", name))
        words = re.sub("no[ _-]resp(onse)?", "noresp", spaced.casefold()).replace("%", " % ")
        parts = [part for part in re.split(r"""[\s_.,:;#()\[\]/'"-]+""", words) if part]
        for end in {0, len(parts) - 1} if parts else ():
            affix = " ".join(parts[:end] + parts[end + 1 :])
            found.setdefault((affix, end), {}).setdefault(parts[end], name)
    for (affix, _), columns in found.items():
        if len(columns) > 1 and not _NOT_COUNTING.search(affix):
            yield Family(affix, columns)


def _members(table: TextTable, family: Family, known: Collection[str]) -> Family:
    """Those of its columns that count answers: none, unless their labels leave no doubt."""
    labels = [
        label for label in family.columns if _category(label) or not _is_bookkeeping(label, family.affix)
    ]
    sure = [label for label in labels if label in known or _category(label) or stimulus_syllables(label)]
    is_counting = _is_counting(family.affix)
    if not sure:
        return Family(family.affix, {})
    # After a word such as "n", a label is an answer whatever it looks like.
    columns = {label: family.columns[label] for label in (labels if is_counting else sure)}
    columns = {label: name for label, name in columns.items() if _holds_numbers(table, name)}
    sounds = [label for label in columns if label in sure and not (len(label) > 1 and _category(label))]
    syllables = [label for label in sounds if len(label) > 1]
    is_clear = (
        _are_categories(columns)
        or len(syllables) > 1
        or len(sounds) > (1 if is_counting else 2)
        or (is_counting and len(columns) > 1 and any(label in known for label in columns))
    )
    return Family(family.affix, columns if is_clear else {})


def _is_counting(affix: str) -> bool:
    return bool(_COUNTING.fullmatch(affix.replace(" ", "")))


def _is_bookkeeping(label: str, affix: str) -> bool:
    if label == "n" and affix:
        return False  # the consonant
    return bool(usual_ranks(label) or TRIAL_DETAIL.fullmatch(label) or _NO_ANSWER.fullmatch(label))


def _category(label: str) -> str | None:
    return next((name for name, words in _CATEGORY_WORDS.items() if re.fullmatch(words, label)), None)


def _are_categories(labels: Collection[str]) -> bool:
    """A, F and V are categories together. Among B and D, the letters F and V are consonants."""
    found = set(map(_category, labels))
    has_consonants = any(len(label) == 1 and not _category(label) for label in labels)
    return "auditory" in found and ("fusion" in found or {"visual", "other"} <= found) and not has_consonants


def _holds_numbers(table: TextTable, name: str) -> bool:
    values = [value for value in table[name].present() if not is_blank(value)][:VALUES_TO_JUDGE]
    return np.isnan(numbers(values)).sum() <= len(values) / 2 and bool(values or not table[name].present())

"""A comparison of groups in plain sentences."""

from typing import Any

from mcgurk.inference.groups import GroupComparison
from mcgurk.support.errors import listing
from mcgurk.support.wording import (
    LEVEL,
    capitalised,
    count,
    evidence,
    joined,
    number,
    p_phrase,
    percent,
    quoted,
)

_MOST_PAIRS = 3


def findings(result: GroupComparison) -> list[str]:
    """One for each parameter, the clearer difference first."""
    source = "hierarchical model" + (
        f", adjusted for {quoted(result.covariates)}" if result.covariates else ""
    )
    if len(result.groups) == 2:
        return [f"{_pair(row, source)}." for row in result.effects.sort_values("p_value").itertuples()]
    sentences = []
    for overall in result.overall.sort_values("p_value").itertuples():
        verdict = "differed" if overall.p_value < LEVEL else "did not differ reliably"
        pairs = [_direction(row) for row in _clear_pairs(result, str(overall.parameter))]
        listed = (
            joined(pairs)
            if len(pairs) <= _MOST_PAIRS
            else f"{pairs[0]}, and {len(pairs) - 1} other pairs differed"
        )
        sentences.append(
            f"{capitalised(str(overall.parameter))} {verdict} among the {len(result.groups)} groups of "
            f"'{result.by}' ({p_phrase(overall.p_value)}; {source})."
            + (f" Pair by pair, it was {listed}." if pairs else "")
        )
    return sentences


def _clear_pairs(result: GroupComparison, parameter: str) -> list[Any]:
    effects = result.effects.sort_values("p_value")
    return list(effects[(effects["parameter"] == parameter) & (effects["p_holm"] < LEVEL)].itertuples())


def _direction(row: Any, kind: str = "") -> str:
    return (
        f"{'higher' if row.estimate > 0 else 'lower'} in {kind}'{row.group}' than in {kind}'{row.reference}'"
    )


def _pair(row: Any, source: str) -> str:
    name, value, low, high = (
        ("ratio", row.ratio, row.ratio_low, row.ratio_high)
        if row.parameter == "noise"
        else ("difference", row.estimate, row.low, row.high)
    )
    verdict = (
        f"was {_direction(row, 'group ')}"
        if row.p_value < LEVEL
        else f"did not differ reliably between groups '{row.group}' and '{row.reference}'"
    )
    test = evidence(low, high, row.p_value)
    return f"{capitalised(row.parameter)} {verdict} ({name} {number(value)}, {test}; {source})"


def design(result: GroupComparison, *, calibrated: bool) -> str:
    groups = result.groups
    sizes = joined(
        [f"'{name}' (n = {count(n)})" for name, n in zip(groups["group"], groups["n"], strict=True)]
    )
    return (
        f"The column '{result.by}' names the groups {sizes}. They were fitted together, so that they "
        "share the stimuli's disparities and can be compared even if they saw different stimuli. "
        + (
            f"The comparison is adjusted for {quoted(result.covariates)}. "
            if result.covariates
            else "It is not adjusted for other variables; name any with --covariates. "
        )
        + (
            ""
            if calibrated
            else f"This fit has its own scale, on which the mean threshold of '{groups['group'][0]}' is fixed at 0.7."
        )
    )


def outcome(result: GroupComparison) -> str:
    effects = result.effects
    sentences = [
        "A higher threshold means more fusion of every stimulus. Higher noise means a flatter curve: less "
        "fusion of strong stimuli and more of weak ones."
    ]
    clear = {(row.group, row.reference) for row in _clear_pairs(result, "noise")}
    if len(effects) == 2:
        sentences.insert(0, " ".join(effects.sort_values("p_value")["direction"]))
    crossing: Any
    for crossing in result.crossings.itertuples():
        pair = (crossing.group, crossing.reference)
        if crossing.among_stimuli and pair in clear and len(sentences) <= _MOST_PAIRS:
            clear.remove(pair)
            other = pair[pair[0] == crossing.more_fusion_below]
            sentences.append(
                f"The curves of '{pair[0]}' and '{pair[1]}' cross at a disparity of {number(crossing.disparity)} "
                f"({percent(crossing.fusion)} fusion): '{crossing.more_fusion_below}' fuses stronger stimuli more, "
                f"and '{other}' weaker ones, so a study with one stimulus could find either result."
            )
    if (effects["p_holm"] >= LEVEL).any():
        sentences.append(
            "Where no reliable difference was found, the interval shows how large one could still be."
        )
    return " ".join(sentences)


def invariance(result: GroupComparison) -> str:
    tests, premise = (
        result.invariance,
        "The comparison assumes that each stimulus is equally strong for every group.",
    )
    if tests.empty:
        return f"{premise} The groups share too few stimuli to check this."
    tested, unlike = tests["stimulus"].nunique(), tests["stimulus"][tests["differs"]].unique()
    if not len(unlike):
        return f"{premise} None of the {tested:,} stimuli that could be tested departed from this."
    return (
        f"{premise} Of the {tested:,} stimuli that could be tested, this did not hold for {listing(unlike)}."
    )

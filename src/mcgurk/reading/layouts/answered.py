"""Scoring the answers of trial records, once for each distinct answer and pair of syllables."""

import re
from dataclasses import dataclass

import numpy as np

from mcgurk.reading.columns.presented import AMBIGUOUS_NA, FITTED, Presented
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.layouts.scored import Amounts
from mcgurk.reading.table import Column, combinations
from mcgurk.scoring.rules import CATEGORIES, RULES
from mcgurk.scoring.scorer import UNANSWERED, Scorer, plain, unwrap
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import DataError, listing


@dataclass(frozen=True)
class Scores:
    """Each record has the shares `table[code]`, which are all zero unless it is `scored`.

    Of a `vague` record the input tells whether it is a fusion, but not whether it is auditory, visual or other.
    """

    answer: Column
    category: Column
    code: Indices
    table: Array
    scored: Mask
    vague: Mask

    def share(self, *categories: str, rows: Mask | Indices | slice = slice(None)) -> Array:
        return self.table[:, [CATEGORIES.index(each) for each in categories]].sum(axis=1)[self.code[rows]]

    def amounts(self, scorer: Scorer) -> Amounts:
        what, categories = RULES[scorer.rule]
        how = f"{what} (rule {scorer.rule})"
        if scorer.fusion:
            others = self.answer[self.scored & (self.share("fusion") == 0)].present()
            how = listing(sorted(scorer.fusion)) + f"; as not fused: {listing(sorted(others))}" * bool(others)
        fused = np.where(self.scored, self.share(*categories), np.nan)
        return Amounts(fused, np.ones(len(fused)), f"Counted as fused: {how}.")


def score(records: Records, presented: Presented, scorer: Scorer) -> Scores:
    answer = records.value.map(unwrap)
    if not scorer.na_is_settled and "NA" in answer.present():
        _check_na(records, answer)
    meanings = [
        scorer.meaning(text) if n else UNANSWERED
        for text, n in zip(answer.values, answer.counts, strict=True)
    ]
    code, firsts = combinations(answer.codes, presented.pair)
    each = [meanings[position] for position in answer.codes[firsts]]
    table = np.array(
        [scorer.shares(m, presented.pairs[p]) for m, p in zip(each, presented.pair[firsts], strict=True)]
    )
    labels = [
        meaning
        if isinstance(meaning, str)
        else " + ".join(c for c, s in zip(CATEGORIES, shares, strict=True) if s)
        for meaning, shares in zip(each, table, strict=True)
    ]
    scored = (table.sum(axis=1) > 0)[code]
    vague = answer.test(scorer.is_bare_code) if scorer.coded else np.zeros(len(code), bool)
    is_syllables = np.array([not isinstance(meaning, str) for meaning in each])
    vague |= is_syllables[code] & ~presented.has_syllables
    if "other" in each and not table[:, [CATEGORIES.index("auditory"), CATEGORIES.index("visual")]].any():
        vague |= scored  # beside only "fusion", the word "other" may cover both
    scores = Scores(answer, Column.of(labels)[code], code, table, scored, vague)
    _check_understood(records, scores, presented.where(FITTED), scorer)
    return scores


def _check_na(records: Records, answer: Column) -> None:
    """NA is R's missing value, unless the study or that very person types in capitals."""
    na = answer.test("NA".__eq__)
    capitals = answer.test(lambda text: text.isupper() and re.search("[AEIOU]", text) and text != "N/A") & ~na
    others = answer.test(bool) & ~na
    lean = np.bincount(records.person.codes, 2.0 * capitals - others)
    doubtful = na & ((lean.sum() > 0) | (lean[records.person.codes] > 0))
    if doubtful.any():
        records.table.refuse(doubtful.argmax(), f"the answer {AMBIGUOUS_NA}", "missing")


def _check_understood(records: Records, scores: Scores, fitted: Mask, scorer: Scorer) -> None:
    """Button numbers and key presses mean nothing until the user says what they stand for."""
    answered = fitted & scores.category.test(UNANSWERED.__ne__)
    given = scores.answer[answered]
    values = given.present()
    if not values:
        return
    where = f"{records.table.title}: the answers are {listing(sorted(values))}"
    if scorer.fusion:
        if not scorer.fusion & set(map(plain, scores.answer.present())) and not scores.share("fusion").any():
            raise DataError(
                f"{where}, and none is {listing(sorted(scorer.fusion))}. Check --fusion.", "fusion"
            )
        return
    unscored = ~scores.scored[answered]
    # A code that the user's table lacks is a gap in the table, unless it is as rare as a slip of the finger.
    code, most = ("(num_?)?[0-9]+|[a-z]", 0.1) if scorer.table else ("(num_?)?[0-9]+", 0.5)
    buttons = unscored & given.test(lambda a: re.fullmatch(code, plain(a)) and plain(a) not in scorer.table)
    keys = all(len(value) == 1 and value.isascii() for value in values) and not scorer.table
    keys = (
        keys
        and not scores.share("auditory", rows=answered).any()
        and scores.share("other", rows=answered).mean() > 0.25
    )
    if unscored.all() or buttons.mean() >= most or keys:
        raise DataError(
            f"{where}, which are not syllables. What do they mean? Pass the one for a fusion to --fusion, "
            "or give each its meaning with --answers."
            + " If they look garbled, pass --encoding."
            * (not where.isascii()),
            "fusion",
        )

"""Scoring the answers of trial records, once for each distinct answer and pair of syllables."""

import re
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from mcgurk.data.cells import ANSWERS
from mcgurk.reading.columns.presented import Presented, ambiguous_na
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.layouts.scored import Amounts
from mcgurk.reading.platforms import jspsych
from mcgurk.reading.table import Column, combinations
from mcgurk.scoring.rules import CATEGORIES, Pair
from mcgurk.scoring.scorer import UNANSWERED, UNSCORED, Meaning, Scorer, category_of, plain, unwrap
from mcgurk.scoring.trial_types import CONGRUENT, FITTED
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import DataError, listing
from mcgurk.support.remedies import option

# Sums are rounded to this many decimals, so that the order of the rows cannot change a sum of thirds.
DECIMALS = 9
_BUTTON = "(num_?)?[0-9]+"
# Shares of the answers, from which on they are taken for codes that nobody has explained.
_MOST_BUTTONS = 0.5
_MOST_SLIPS = 0.1
_MOST_UNRELATED = 0.25
_EXAMPLES = 4
_LONGEST_EXAMPLE = 30
_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm azertyuiop qwertzuiop yxcvbnm"
_FEWEST_NEIGHBOURS = 3


@dataclass(frozen=True)
class Scores:
    """Each record has the shares `table[code]`, which are all zero unless it is `scored`.

    Of a `vague` record the input tells whether it is a fusion, but not whether it is auditory, visual or other.
    `as_mcgurk[code]` is the share that would count as fused had the answer been given to the fitted stimuli with
    the record's sound. It is NaN if there are none. `said[code]` has the syllables of an answer to one sense alone.
    A record is one trial, unless `times` says how many.
    """

    answer: Column
    category: Column
    code: Indices
    examples: Indices  # a record with each code
    table: Array
    scored: Mask
    vague: Mask
    as_mcgurk: Array
    said: dict[int, list[str]]
    times: Array | None

    def times_at(self, rows: Mask | Indices | slice) -> Array | None:
        return None if self.times is None else self.times[rows]

    def count(self, rows: Mask | Indices) -> float:
        """How many trials these records are."""
        if self.times is not None:
            return float(self.times[rows].sum())
        return int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)

    def trials_of(self, *categories: str, rows: Mask | Indices | slice = slice(None)) -> Array:
        share = self.share(*categories, rows=rows)
        return share if self.times is None else share * self.times[rows]

    def counts(self, cell: Indices, rows: Indices) -> Array:
        """Cells × `ANSWERS`. Most trials go whole to one answer, so all are counted so, and the rest corrected."""
        shares = self.table[:, [CATEGORIES.index(answer) for answer in ANSWERS]]
        code = self.code[rows]
        times = self.times_at(rows)
        largest = shares.argmax(axis=1)
        size = (cell.max() + 1) * len(ANSWERS)
        whole = np.bincount(cell * len(ANSWERS) + largest[code], times, size)
        counts = whole.reshape(-1, len(ANSWERS)).astype(float)
        split = np.flatnonzero((shares.max(axis=1) < 1)[code])
        correction = (shares - np.eye(len(ANSWERS))[largest])[code[split]]
        np.add.at(counts, cell[split], correction if times is None else correction * times[split, None])
        return counts.round(DECIMALS)

    def share(self, *categories: str, rows: Mask | Indices | slice = slice(None)) -> Array:
        return self.table[:, [CATEGORIES.index(each) for each in categories]].sum(axis=1)[self.code[rows]]

    def amounts(self, scorer: Scorer) -> Amounts:
        not_fused = self.answer[self.scored & (self.share("fusion") == 0)].present() if scorer.fusion else []
        fused = self.trials_of(*scorer.fused_categories)
        fused[~self.scored] = np.nan
        trials = np.broadcast_to(1.0, len(fused)) if self.times is None else self.times
        return Amounts(fused, trials, scorer.describe(not_fused))


def score(records: Records, presented: Presented, scorer: Scorer) -> Scores:
    answer = records.value.map(unwrap)
    if not scorer.na_is_settled and "NA" in answer.present():
        _check_na(records, answer)
    code, firsts = combinations(answer.codes, presented.pair)
    pairs = [presented.pairs[position] for position in presented.pair[firsts]]
    meanings = scorer.meanings([answer.at(row) for row in firsts], pairs, np.bincount(code).tolist())
    shares = list(map(scorer.shares, meanings, pairs))
    category = Column.of(list(map(category_of, meanings, shares)))
    table = np.array(shares)
    scored = (table.sum(axis=1) > 0)[code]
    if records.times is not None:  # a row of zeros has no trial
        counted = (records.times * scored).reshape(-1, len(records.header.values))
        scored &= np.repeat(counted.any(axis=1), counted.shape[1])

    vague = presented.lacks_syllables()
    if vague.any():
        vague &= np.array([not isinstance(meaning, str) for meaning in meanings])[code]
    if scorer.coded:
        vague |= answer.test(scorer.is_bare_code)
    if "other" in meanings and not table[:, [CATEGORIES.index("auditory"), CATEGORIES.index("visual")]].any():
        vague |= scored  # beside only "fusion", the word "other" may cover both
    as_mcgurk = _fused_as_mcgurk(meanings, pairs, presented, scorer)
    said = {
        position: scorer.said(meaning, pair)
        for position, (meaning, pair) in enumerate(zip(meanings, pairs, strict=True))
        if bool(pair.auditory) != bool(pair.visual) and any(shares[position])
    }
    scores = Scores(
        answer, category[code], code, firsts, table, scored, vague, as_mcgurk, said, records.times
    )
    _check_understood(records, scores, presented.where(FITTED), scorer)
    _require_mostly_scored(records, presented, scores, scorer)
    return scores


def _fused_as_mcgurk(
    meanings: list[Meaning], pairs: list[Pair], presented: Presented, scorer: Scorer
) -> Array:
    """For each answer to a sound alone. Where that sound has several faces, each pair of syllables weighs the same."""
    fitted: dict[str, set[Pair]] = {}
    for row in presented.examples[presented.where(FITTED)[presented.examples]]:
        fitted.setdefault(presented.pair_at(row).heard.text, set()).add(presented.pair_at(row))
    fused = np.full(len(pairs), np.nan)
    for code, (meaning, pair) in enumerate(zip(meanings, pairs, strict=True)):
        if not pair.visual and pair.heard.text in fitted:
            fused[code] = fmean(
                scorer.fused(scorer.shares(meaning, each)) for each in fitted[pair.heard.text]
            )
    return fused


def _check_na(records: Records, answer: Column) -> None:
    """NA is R's missing value, unless the study or that very person types in capitals."""
    na = answer.test("NA".__eq__)
    capitals = answer.test(lambda text: text.isupper() and re.search("[AEIOU]", text) and text != "N/A") & ~na
    others = answer.test(bool) & ~na
    # Positive where more than half of a person's other answers are in capitals.
    lean = np.bincount(records.person.codes, 2.0 * capitals - others)
    doubtful = na & ((lean.sum() > 0) | (lean[records.person.codes] > 0))
    if doubtful.any():
        records.table.refuse(doubtful.argmax(), f"the answer {ambiguous_na()}", "missing")


class _Given:
    """The distinct answers that were given on some rows, with how often each was."""

    def __init__(self, scores: Scores, rows: Mask) -> None:
        times = np.bincount(scores.code[rows], scores.times_at(rows), len(scores.examples))
        chosen = (times > 0) & scores.category[scores.examples].test(UNANSWERED.__ne__)
        examples = scores.examples[chosen]
        self.answer = scores.answer[examples]
        self.unscored = ~scores.table[chosen].any(axis=1)
        self.share = partial(scores.share, rows=examples)
        self._times = times[chosen]

    def mean(self, values: Array | Mask) -> float:
        return float(np.average(values, weights=self._times))


def _check_understood(records: Records, scores: Scores, fitted: Mask, scorer: Scorer) -> None:
    """Button numbers and key presses mean nothing until the user says what they stand for."""
    given = _Given(scores, fitted)
    values = given.answer.present()
    if not values:
        return
    finding = f"{records.table.title}: the answers are {listing(sorted(values))}"
    if scorer.fusion:
        possible = {*map(plain, scores.answer.present()), *jspsych.buttons(records.table, values)}
        if not scorer.fusion & possible and not scores.share("fusion").any():
            raise DataError(
                f"{finding}, and none is {listing(sorted(scorer.fusion))}. Check {option('fusion')}.",
                "fusion",
            )
        negative = [value for value in values if re.fullmatch("-[0-9]+", value)]
        unlisted = [value for value in negative if value not in scorer.table and value not in scorer.fusion]
        if unlisted and sum(map(str.isdecimal, values)) > 1:
            raise DataError(
                f"{finding}, and {unlisted[0]} may mean no answer. If so, use {option('missing', unlisted[0])}. If "
                f"not, give it a meaning with {option('answers')}.",
                "missing",
            )
        return
    if given.unscored.all() or _are_codes(given, scorer) or _are_keys(given, scorer):
        garbled = f" If they look garbled, the likely cause is the text encoding: name it with {option('encoding')}."
        garbled = "" if all(map(str.isascii, values)) else garbled
        raise DataError(
            f"{finding}, which are not syllables. What do they mean? Name the one for a fusion with "
            f"{option('fusion')}, or give each its meaning with {option('answers')}.{garbled}",
            "fusion",
        )


def _require_mostly_scored(records: Records, presented: Presented, scores: Scores, scorer: Scorer) -> None:
    """Refuses the input if most answers to fitted and congruent stimuli are unscored."""
    judged = presented.where(FITTED) | presented.where(CONGRUENT)
    rows = np.flatnonzero(judged & scores.category.test(UNSCORED.__eq__))
    rows = rows[
        scores.answer[rows].test(lambda text: plain(text) not in scorer.table)
    ]  # unless the user said so
    answer = scores.answer[rows]
    is_ascii = answer.test(str.isascii)
    # A remark that is typed once comes of no fault in the input, as a label or garbled text does.
    recurs = np.bincount(answer.codes, scores.times_at(rows))[answer.codes] > 1
    lost = rows[recurs | ~is_ascii]
    scored = judged & scores.scored
    where = records.table.title
    if scores.count(lost) <= scores.count(scored):
        # One file may be in another encoding. One person who is often unsure is no reason to stop.
        lost = rows[~is_ascii]
        files = records.table.files
        if len(files.values) == 1 or not len(lost):
            return
        garbled, fine = (
            np.bincount(files.codes[each], scores.times_at(each), len(files.values))
            for each in (lost, scored)
        )
        if not (garbled > fine).any():
            return
        file = (garbled > fine).argmax()
        where = files.values[file]
        lost = lost[files.codes[lost] == file]
    answers = scores.answer[lost].present()
    examples = listing(map(shortened, answers), _EXAMPLES)
    raise DataError(
        f"{where}: most answers cannot be scored, such as {examples}. If they look garbled, the likely "
        f"cause is the text encoding: name it with {option('encoding')}, or save the file as CSV in UTF-8. If not, "
        f"check {option('response')}, give their meanings with {option('answers')}, or list them in "
        f"{option('missing')}.",
        "answers" if all(map(str.isascii, answers)) else "encoding",
    )


def shortened(answer: str) -> str:
    """As an example in a message."""
    return answer[:_LONGEST_EXAMPLE]


def _are_codes(given: _Given, scorer: Scorer) -> bool:
    """A code that the user's table lacks is a gap in the table, unless it is as rare as a slip of the finger."""
    code = f"{_BUTTON}|[a-z]" if scorer.table else _BUTTON
    unlisted = given.answer.test(
        lambda text: re.fullmatch(code, plain(text)) and plain(text) not in scorer.table
    )
    return given.mean(given.unscored & unlisted) >= (_MOST_SLIPS if scorer.table else _MOST_BUTTONS)


def _are_keys(given: _Given, scorer: Scorer) -> bool:
    """Single letters that are neighbours on a keyboard, or never the auditory consonant and often an unrelated one."""
    if scorer.table or not all(len(text) == 1 and text.isascii() for text in given.answer.present()):
        return False
    letters = set(map(str.lower, given.answer.present()))
    stretches = (set(_KEYBOARD[start:][: len(letters)]) for start in range(len(_KEYBOARD)))
    if len(letters) >= _FEWEST_NEIGHBOURS and letters in stretches:
        return True
    return not given.share("auditory").any() and given.mean(given.share("other")) > _MOST_UNRELATED

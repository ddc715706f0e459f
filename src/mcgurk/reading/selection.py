"""From a table to the records that the filters keep, and that have a stimulus."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgurk.reading.columns.factors import by_talker
from mcgurk.reading.columns.id_columns import with_joined_ids
from mcgurk.reading.columns.names import is_summary
from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.columns.presented import presented_in
from mcgurk.reading.columns.side_tables import joined, side_table
from mcgurk.reading.columns.summaries import subtotals
from mcgurk.reading.copies import require_no_copies
from mcgurk.reading.identity import with_one_person_each
from mcgurk.reading.layouts.long import long_records
from mcgurk.reading.layouts.recognising import records_of
from mcgurk.reading.layouts.records import TALLIES, Records
from mcgurk.reading.options import Filter, Options
from mcgurk.reading.platforms import bookkeeping, bookkeeping_columns, own_study
from mcgurk.reading.practice import without_practice
from mcgurk.reading.reused_ids import require_ids_not_reused
from mcgurk.reading.table import Column, TextTable
from mcgurk.reading.trial_numbers import require_each_trial_once
from mcgurk.scoring.scorer import plain, unwrap
from mcgurk.scoring.syllables import stimulus_syllables
from mcgurk.scoring.trial_types import CONGRUENT
from mcgurk.support.arrays import Mask
from mcgurk.support.errors import DataError, McGurkError, listing
from mcgurk.support.notes import INFO, Note, note
from mcgurk.support.remedies import option


@dataclass(frozen=True)
class Selection:
    records: Records
    dropped: Counter[str]  # records that are filtered or skipped
    everyone: list[str]  # also people with no record left
    filtered_congruent: Callable[[], bool]  # whether the filter removed congruent trials


def select(table: TextTable, options: Options, notes: list[Note]) -> Selection:
    table = with_joined_ids(table, options)
    people = side_table(options, "participants")
    people = None if people is None else with_joined_ids(people, options)
    stimuli = side_table(options, "stimuli")
    own = {each: name for each in options.where if (name := table.find(each.column))}
    wanted = _wanted({each: table[name] for each, name in own.items()}, len(table))
    kept = wanted & ~bookkeeping(table, options)
    kept = kept if kept.any() else wanted  # such as a survey that has only been previewed
    whole = records_of(table if kept.all() else table.take(kept), options, stimuli, {}, notes)
    whole = with_one_person_each(whole, options, notes)
    # The rows of our own studies say exactly which trial they are, so nothing is guessed from their order.
    may_repeat = not own_study.wrote(table)
    if may_repeat:
        require_no_copies(whole)
    _require_stimulus_on_each_trial(whole)
    records = _with_side_tables(_trials_only(whole, options, notes), people, stimuli, notes)
    records = joined_records = by_talker(without_practice(records, options, notes), options, notes)
    everyone = whole.person.in_one_case()
    # Filters on a side table's columns have had to wait for the ids.
    if later := {each: records.column(each.column, "where")[1] for each in options.where if each not in own}:
        records = records.take(_wanted(later, len(records)))
        everyone = records.person
    if may_repeat:
        require_ids_not_reused(records, options)
        require_each_trial_once(records, options, notes)
    cells_per_row = len(whole.header.values)
    dropped = Counter(
        filtered=int((~wanted).sum()) * cells_per_row + len(joined_records) - len(records),
        skipped=int((wanted & ~kept).sum()) * cells_per_row + len(whole) - len(joined_records),
    )

    def filtered_congruent() -> bool:
        try:
            before = joined_records
            if own and not whole.wide:
                before = _with_side_tables(
                    long_records(table, options, {**whole.roles}, []), None, stimuli, []
                )
            return CONGRUENT in presented_in(before, options, needs_syllables=False).use.present()
        except McGurkError:
            return False  # the filter is there to drop rows that make no sense

    return Selection(records, dropped, everyone.present(), filtered_congruent)


def _wanted(filters: dict[Filter, Column], rows: int) -> Mask:
    wanted = np.ones(rows, bool)
    for each, column in filters.items():
        column = column.map(lambda cell: plain(unwrap(cell)))
        values = set(map(plain, each.values))
        present = set(column.compact().values)
        if absent := [value for value in each.values if plain(value) not in present]:
            held = listing(sorted(present), 20)
            raise DataError(
                f"No row has {listing(absent)} in '{each.column}', which holds {held}. Check {option('where')}.",
                "where",
            )
        wanted &= column.test(values.__contains__) == each.keeps
    if not wanted.any():
        raise DataError(
            f"No row is left after the filter {listing(filters)}. Loosen {option('where')}.", "where"
        )
    return wanted


def _require_stimulus_on_each_trial(records: Records) -> None:
    """Some people write a stimulus only where it changes. The trials below it would be lost."""
    named = records.stimulus.test(bool)
    if records.layout != "trials" or named.all() or bookkeeping_columns(records.table):
        return
    codes = records.value.codes
    is_answer = np.isin(codes, codes[named]) & records.value.test(bool)
    is_answer |= records.value.test(stimulus_syllables)
    continued = (named & is_answer)[:-1] & (~named & is_answer)[1:]
    if continued.sum() > max(named.sum() / 2, 1):
        records.table.refuse(
            continued.argmax() + 1,
            f"there is an answer but no stimulus, as below most stimuli. Fill it in on every row, or leave out such "
            f"rows with {option('where')}.",
        )


def _trials_only(records: Records, options: Options, notes: list[Note]) -> Records:
    """Without rows such as instructions and totals, and with one spelling of each id."""
    table = records.table
    nobody = ~records.person.test(bool)
    empty = records.value.test(lambda cell: is_blank(cell, options.missing))
    skipped = ~records.stimulus.test(bool) | (nobody & empty)
    if records.layout in ("counts", TALLIES):
        totals = records.person.test(is_summary) | records.stimulus.test(lambda s: is_summary(s, whole=True))
        if records.layout == "counts" and "trials" in records.roles:
            trials = table[records.roles["trials"]]
            totals |= subtotals(records.stimulus, records.person, records.value, trials)
            totals |= subtotals(records.person, records.stimulus, records.value, trials)
        if (lost := skipped & ~nobody & ~empty & ~totals).any():
            table.refuse(lost.argmax(), "there is a count but no stimulus. Fill it in on every row.")
        if totals.any():
            notes.append(_totals_left_out(table.locate(totals.argmax())))
        skipped |= totals
    if (nobody := nobody & ~skipped).any():
        table.refuse(nobody.argmax(), "there are data but no participant. Fill in the id, or remove the row.")
    if skipped.all():
        raise DataError(f"{table.title}: no row has a stimulus. Check {option('stimulus')}.", "stimulus")
    records = records.take(~skipped) if skipped.any() else records
    return replace(
        records, person=_one_spelling(records.person, notes), stimulus=_one_spelling(records.stimulus, notes)
    )


def _one_spelling(ids: Column, notes: list[Note]) -> Column:
    written = ids.compact()
    ids = written.in_one_case()
    if merged := sorted(set(written.values) - set(ids.values)):
        # In the wrong encoding, two different characters may come out as the two cases of one letter.
        guessed = [each.fields["files"] for each in notes if each.code == "encoding_guessed"]
        if guessed and (doubtful := [name for name in merged if not name.isascii()]):
            raise DataError(
                f"The text encoding of {listing(guessed[0], 3)} had to be guessed, so {listing(doubtful, 3)} may "
                f"differ from other ids in more than letter case. Name it with {option('encoding')}.",
                "encoding",
            )
        notes.append(_ids_differ_in_case(merged))
    return ids


def _with_side_tables(
    records: Records, people: TextTable | None, stimuli: TextTable | None, notes: list[Note]
) -> Records:
    if people is not None:
        about = joined(people, records.person, "participant", records.roles.get("participant"), notes)
        records = replace(records, about_people=about)
    if stimuli is not None and records.about_stimuli is None:
        about = joined(stimuli, records.stimulus, "stimulus", records.roles.get("stimulus"), notes)
        records = replace(records, about_stimuli=about)
    return records


@note(INFO)
def _totals_left_out(first: str) -> str:
    return f"Rows of totals or means are left out, the first at {first}."


@note(INFO)
def _ids_differ_in_case(ids: Sequence[str]) -> str:
    return f"{listing(ids)} differ from other ids only in letter case, and are taken as the same."

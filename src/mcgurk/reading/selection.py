"""From a table to the records that `--where` keeps and that have a stimulus."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mcgurk.errors import DataError, McGurkError, listing
from mcgurk.reading.counts import are_single_trials
from mcgurk.reading.design import CONGRUENT, design_of
from mcgurk.reading.exports import bookkeeping
from mcgurk.reading.long import long_records
from mcgurk.reading.names import SUMMARY
from mcgurk.reading.numbers import is_blank
from mcgurk.reading.options import Filter, Options
from mcgurk.reading.records import Records
from mcgurk.reading.roles import Roles, fill_long_roles, fill_roles, named_roles
from mcgurk.reading.side_tables import joined, side_table
from mcgurk.reading.table import Column, Flags, Table
from mcgurk.reading.wide import matrix_records, survey_key, survey_records
from mcgurk.scoring.answers import plain, unwrap


@dataclass(frozen=True)
class Selection:
    """`dropped` counts the records that are filtered or skipped. `everyone` includes people with no record left."""

    records: Records
    dropped: Counter[str]
    everyone: list[str]
    filtered_congruent: Callable[[], bool]


def records_of(
    table: Table, options: Options, stimuli: Table | None, roles: Roles, notes: list[str]
) -> Records:
    """Recognises the layout. `roles` gains each role as it is found, so it is of use even after an error."""
    roles |= named_roles(table, options)
    key = None if roles.keys() & {"response", "fused", "stimulus"} else survey_key(table, options, stimuli)
    if stimuli is not None and key:
        return survey_records(table, options, roles, stimuli, key, notes)
    if not fill_long_roles(table, options, roles):
        for role in ("auditory", "visual"):
            roles.pop(role, None)
        return matrix_records(table, options, roles, notes)
    if options.rule == "expected-fusion":
        fill_roles(table, options, roles, ("expected",))
    records = long_records(table, options, roles, notes)
    return (
        replace(records, layout="trials")
        if "fused" in roles and are_single_trials(records, options)
        else records
    )


def select(table: Table, options: Options, notes: list[str]) -> Selection:
    people, stimuli = side_table(options, "participants"), side_table(options, "stimuli")
    own = {each: name for each in options.where if (name := table.find(each.column))}
    wanted = _wanted({each: table[name] for each, name in own.items()}, len(table))
    idle = wanted & bookkeeping(table)
    if idle.sum() == wanted.sum():
        idle[:] = False
    kept = wanted & ~idle
    records = records_of(table if kept.all() else table.take(kept), options, stimuli, {}, notes)
    cells_per_row = len(records.header.values)
    dropped = Counter(filtered=int((~wanted).sum()) * cells_per_row, skipped=int(idle.sum()) * cells_per_row)
    everyone = records.person
    records = _identified(records, options, dropped, notes)
    records = _with_side_tables(records, people, stimuli, notes)
    before = records
    if others := [each for each in options.where if each not in own]:
        later = _wanted({each: records.column(each.column, "where")[1] for each in others}, len(records))
        dropped["filtered"] += int((~later).sum())
        records = records.take(later)
        everyone = records.person

    def filtered_congruent() -> bool:
        try:
            whole = before
            if own and not records.wide:
                whole = _with_side_tables(
                    long_records(table, options, dict(records.roles), []), None, stimuli, []
                )
            return CONGRUENT in design_of(whole, options, needs_syllables=False).use.present()
        except McGurkError:
            return False  # the filter is there to drop rows that make no sense

    has_cells = records.wide or len(table.origins) > 1
    listed = (everyone.in_one_case() if has_cells else records.person).present()
    return Selection(records, dropped, listed, filtered_congruent)


def _wanted(filters: dict[Filter, Column], rows: int) -> Flags:
    wanted = np.ones(rows, bool)
    for each, column in filters.items():
        column = column.map(lambda cell: plain(unwrap(cell)))
        values = {plain(value) for value in each.values}
        present = set(column.compact().values)
        if absent := [value for value in each.values if plain(value) not in present]:
            raise DataError(
                f"--where {each}: no row has {listing(absent)}. The column holds "
                f"{listing(sorted(present), 20)}.",
                "where",
            )
        wanted &= column.test(values.__contains__) == each.keeps
    if not wanted.any():
        raise DataError(
            f"No row is left after --where {' and '.join(map(str, filters))}. Loosen it.", "where"
        )
    return wanted


def _identified(records: Records, options: Options, dropped: Counter[str], notes: list[str]) -> Records:
    """Without rows that are no trial, such as instructions and totals, and with one spelling of each id."""
    nobody = ~records.person.test(bool)
    skipped = ~records.stimulus.test(bool) | (
        nobody & records.value.test(lambda cell: is_blank(cell, options.missing))
    )
    if records.layout == "counts":
        lost = skipped & ~nobody & ~records.value.test(is_blank)
        totals = records.person.test(lambda name: SUMMARY.search(name.casefold()))
        totals |= records.stimulus.test(lambda name: SUMMARY.fullmatch(name.casefold()))
        if (lost := lost & ~totals).any():
            records.table.refuse(
                int(lost.argmax()), "there is a count but no stimulus. Fill it in on every row."
            )
        if totals.any():
            notes.append(
                "Rows of totals or means are left out, the first at "
                f"{records.table.locate(int(totals.argmax()))}."
            )
        skipped |= totals
    if (nobody := nobody & ~skipped).any():
        records.table.refuse(
            int(nobody.argmax()),
            "there are data but no participant. Fill in the id on every row, or remove the row.",
        )
    if skipped.all():
        raise DataError(f"{records.table.title}: no row has a stimulus. Check --stimulus.", "stimulus")
    dropped["skipped"] += int(skipped.sum())
    records = records.take(~skipped) if skipped.any() else records
    ids = {}
    for role, column in [("person", records.person.compact()), ("stimulus", records.stimulus.compact())]:
        ids[role] = column.in_one_case()
        if merged := sorted(set(column.values) - set(ids[role].values)):
            notes.append(
                f"{listing(merged)} differ from other ids only in letter case, and are taken as the same "
                f"{role}."
            )
    return replace(records, person=ids["person"], stimulus=ids["stimulus"])


def _with_side_tables(
    records: Records, people: Table | None, stimuli: Table | None, notes: list[str]
) -> Records:
    if people is not None:
        about = joined(people, records.person, "participant", records.roles.get("participant"), notes)
        records = replace(records, about_people=about)
    if stimuli is not None and records.about_stimuli is None:
        about = joined(stimuli, records.stimulus, "stimulus", records.roles.get("stimulus"), notes)
        records = replace(records, about_stimuli=about)
    return records

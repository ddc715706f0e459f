"""What each record presented, and so whether it is fitted, congruent or a control."""

import re
from dataclasses import dataclass

import numpy as np

from mcgurk.reading.columns.roles import Roles, guess, is_absent, modality_of
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column, Row, TextTable, combinations
from mcgurk.scoring.rules import Pair, own_fusions
from mcgurk.scoring.scorer import unwrap
from mcgurk.scoring.syllables import Syllables, pair_in_name, single_in_name, stimulus_syllables
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError

FITTED, CONGRUENT = "fitted", "congruent"
AUDITORY_ONLY, VISUAL_ONLY = "auditory only", "visual only"
UNKNOWN, NOT_MCGURK = "syllables unknown", "not a McGurk pair"
AMBIGUOUS_NA = (
    "'NA' stands among upper-case syllables, so it could be the syllable or a missing value. Pass "
    '--missing NA if it is missing, or --missing "" if it is the syllable and only empty cells are missing.'
)
_SIDES = ("auditory", "visual")
_DESCRIBING = (*_SIDES, "modality", "expected")
_MOST_KINDS = 20_000


@dataclass(frozen=True)
class Presented:
    """Each record presented `pairs[pair]`. Its `use` is FITTED, CONGRUENT, or why it is a control."""

    pair: Indices
    pairs: list[Pair]
    use: Column
    side_roles: Roles  # the columns of the stimulus table that describe it

    def where(self, use: str) -> Mask:
        return self.use.test(use.__eq__)

    @property
    def has_syllables(self) -> Mask:
        """The records whose syllables are known for every sense that was presented."""
        heard = np.array([bool(pair.auditory) for pair in self.pairs])[self.pair]
        seen = np.array([bool(pair.visual) for pair in self.pairs])[self.pair]
        return (heard | self.where(VISUAL_ONLY)) & (seen | self.where(AUDITORY_ONLY))


def presented_in(records: Records, options: Options, *, needs_syllables: bool) -> Presented:
    """Syllables come from the data's columns, then from the stimulus table, then from the stimulus's name."""
    about, side_roles = records.about_stimuli, {}
    if about is not None:
        wanted = [role for role in _DESCRIBING if getattr(options, role, None) != ""]
        side_roles = {role: name for role in wanted if (name := guess(about, role, []))}
    sources = [_described(records.table, records.roles, options), _described(about, side_roles, options)]
    columns = [column for source in sources for column in source.values()]
    kind, firsts = combinations(records.stimulus.codes, *(column.codes for column in columns))
    if len(firsts) > _MOST_KINDS:
        finding = f"The data have {len(firsts):,} stimuli and controls; the limit is {_MOST_KINDS:,}."
        raise DataError(f"{finding} Check --stimulus.", "stimulus")
    named = {name: pair_in_name(name) for name in records.stimulus.present()}
    if records.layout in ("trials", "survey") and any(named.values()):
        named = {name: pair or single_in_name(name) for name, pair in named.items()}
    pairs, uses = [], []
    for row in firsts:
        in_name = dict(zip(_SIDES, named.get(records.stimulus.at(row)) or (), strict=False))
        own, listed = ({role: column.at(row) for role, column in source.items()} for source in sources)
        # Two empty cells say nothing, while one says that the stimulus lacked that side.
        said = in_name | _stated(listed, alone=False) | _stated(own, alone=True)
        pair, modality = _presented(said, records, row)
        pairs.append(pair)
        uses.append(_use(pair, modality, records, options, needs_syllables))
    distinct = {pair: code for code, pair in enumerate(dict.fromkeys(pairs))}
    codes = np.array([distinct[pair] for pair in pairs], np.intp)
    return Presented(codes[kind], list(distinct), Column.of(uses)[kind], side_roles)


def _stated(cells: dict[str, str], *, alone: bool) -> dict[str, str]:
    """`alone` lets an empty cell count when its table has no column for the other side."""
    sides = [cells[side] for side in _SIDES if side in cells]
    counts = any(sides) or (alone and len(sides) == 1)
    return {role: cell for role, cell in cells.items() if cell or (counts and role in _SIDES)}


def _presented(said: dict[str, str], records: Records, row: Row) -> tuple[Pair, str]:
    """The pair of syllables, and the modality where it is known."""
    auditory, visual = (_syllables(said.get(side, ""), records, row) for side in _SIDES)
    modality = modality_of(said.get("modality", ""))
    if modality is None:
        records.table.refuse(
            row,
            f"the modality '{said['modality']}' is not audiovisual, auditory or visual. Keep only the "
            'audiovisual rows with --where, or pass --modality "" if the column means something else.',
            "modality",
        )
    if modality not in _SIDES and said.keys() >= set(_SIDES) and bool(auditory) != bool(visual):
        modality = "auditory" if auditory else "visual"
    # A clip that was played without its sound, or without its picture, often keeps the name of the whole.
    heard = () if modality == "visual" else auditory
    seen = () if modality == "auditory" else visual
    return Pair(heard, seen, own_fusions(said.get("expected", ""))), modality


def _use(pair: Pair, modality: str, records: Records, options: Options, needs_syllables: bool) -> str:
    if modality in _SIDES:
        return f"{modality} only"
    if not pair.is_known:
        return UNKNOWN if needs_syllables else FITTED
    if pair.congruent:
        return CONGRUENT
    chosen_already = records.layout in ("matrix", "counts")
    return FITTED if chosen_already or options.all_pairs or pair.is_fitted(options.rule) else NOT_MCGURK


def _described(table: TextTable | None, roles: Roles, options: Options) -> dict[str, Column]:
    """A table's columns that describe the stimulus, with every way of writing "none" made empty."""
    if table is None:
        return {}
    columns = {role: table[roles[role]] for role in _DESCRIBING if role in roles}
    for role in columns.keys() & _SIDES:
        columns[role] = _syllable_cells(table, columns[role], options)
    return columns


def _syllable_cells(table: TextTable, column: Column, options: Options) -> Column:
    values = column.present()
    spoken = "NA" in values and any(re.fullmatch("[A-Z]+[AEIOU]", value) for value in set(values) - {"NA"})
    if spoken and not {"", "NA"} & set(options.missing):
        table.refuse(column.test("NA".__eq__).argmax(), AMBIGUOUS_NA, "missing")
    kept = "NA" if spoken and "NA" not in options.missing else None
    return column.map(lambda cell: "" if cell != kept and is_absent(cell) else unwrap(cell))


def _syllables(cell: str, records: Records, row: Row) -> Syllables:
    found = stimulus_syllables(cell) if cell else ()
    if found is None:
        records.table.refuse(
            row,
            f"'{cell}' is given as a syllable of the stimulus '{records.stimulus.at(row)}', and is not "
            "one. Write it like ba or B, leave it empty, or drop such rows with --where.",
        )
    return found

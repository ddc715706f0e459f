"""What each record presented, and so whether it is fitted, congruent or a control."""

import re
from dataclasses import dataclass, field

import numpy as np

from mcgurk.reading.columns.labelled import labels_of
from mcgurk.reading.columns.names import is_absent, modality_of
from mcgurk.reading.columns.roles import Roles, fill_word_roles, guess, guess_by_word
from mcgurk.reading.columns.tallies import counts_categories
from mcgurk.reading.layouts.records import TALLIES, Records
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column, Row, TextTable, combinations
from mcgurk.scoring.rules import Pair, own_fusions
from mcgurk.scoring.scorer import unwrap
from mcgurk.scoring.sounds import sound_of
from mcgurk.scoring.syllables import Syllables, pair_in_name, single_in_name
from mcgurk.scoring.trial_types import AUDITORY_ONLY, FITTED, UNKNOWN, VISUAL_ONLY, as_presented, trial_type
from mcgurk.support.arrays import Indices, Mask
from mcgurk.support.errors import DataError
from mcgurk.support.remedies import option

_SIDES = ("auditory", "visual")
_DESCRIBING = (*_SIDES, "modality", "expected")
_MOST_KINDS = 20_000


@dataclass(frozen=True)
class Presented:
    """Each record presented `pairs[pair]`. Its `use` is FITTED, CONGRUENT, or why it is a control.

    Records of one `kind` have the same stimulus, described in the same way. `examples` has a record of each.
    """

    kind: Indices
    examples: Indices
    pair: Indices
    pairs: list[Pair]
    use: Column
    side_roles: Roles  # the columns of the stimulus table that describe it
    labelled_by: str | None  # the column that marks congruent or unisensory trials
    _rows_by_use: dict[str, Mask] = field(default_factory=dict)

    def where(self, use: str) -> Mask:
        if use not in self._rows_by_use:
            self._rows_by_use[use] = self.use.test(use.__eq__)
            self._rows_by_use[use].flags.writeable = False
        return self._rows_by_use[use]

    def pair_at(self, row: Row) -> Pair:
        return self.pairs[self.pair[row]]

    def lacks_syllables(self) -> Mask:
        """The records for which the syllable of a sense that was presented is not known."""
        if all(pair.is_known for pair in self.pairs):
            return np.zeros(len(self.pair), bool)
        no_sound = np.array([not pair.auditory for pair in self.pairs])[self.pair]
        no_face = np.array([not pair.visual for pair in self.pairs])[self.pair]
        return (no_sound & ~self.where(VISUAL_ONLY)) | (no_face & ~self.where(AUDITORY_ONLY))


def presented_in(records: Records, options: Options, *, needs_syllables: bool) -> Presented:
    """Syllables come from the data's columns, then from the stimulus table, then from the stimulus's name."""
    side_roles = _side_roles(records, options)
    own = _described(records.table, records.roles, options)
    listed = _described(records.about_stimuli, side_roles, options)
    labels, labelled_by = labels_of(records, options)
    described = [records.stimulus, *own.values(), *listed.values(), *([] if labels is None else [labels])]
    kind, firsts = combinations(*(each.codes for each in described))
    if len(firsts) > _MOST_KINDS:
        finding = f"The data have {len(firsts):,} stimuli and controls; the limit is {_MOST_KINDS:,}."
        raise DataError(f"{finding} Check {option('stimulus')}.", "stimulus")
    named = _syllables_in_names(records)
    # Whoever scored the answers has already chosen the stimuli.
    all_pairs = (
        options.all_pairs or records.layout in ("matrix", "counts") or counts_categories(records.roles)
    )
    pairs = []
    uses = []
    for row in firsts:
        said = dict(zip(_SIDES, named.get(records.stimulus.at(row)) or (), strict=False))
        said |= _stated(listed, row, alone=False)
        said |= _stated(own, row, alone=True)
        pair, modality = _pair_and_modality(said, records, row)
        label = "" if labels is None else labels.at(row)
        if label in _SIDES and not modality:
            modality = label
        pairs.append(as_presented(pair, modality))
        use = trial_type(pair, modality, options.rule, all_pairs=all_pairs, needs_syllables=needs_syllables)
        # Syllables say more than a label does.
        is_labelled = label not in ("", *_SIDES) and use in (FITTED, UNKNOWN) and not pair.is_known
        uses.append(label if is_labelled else use)
    distinct = {pair: code for code, pair in enumerate(dict.fromkeys(pairs))}
    codes = np.array([distinct[pair] for pair in pairs], np.intp)
    return Presented(
        kind, firsts, codes[kind], list(distinct), Column.of(uses)[kind], side_roles, labelled_by
    )


def ambiguous_na() -> str:
    return (
        "'NA' stands among upper-case syllables, so it could be the syllable or a missing value. Use "
        f"{option('missing', 'NA')} if it is missing, or {option('missing', '')} if it is the syllable and only "
        "empty cells are missing."
    )


def _side_roles(records: Records, options: Options) -> Roles:
    if (stimuli := records.about_stimuli) is None:
        return {}
    wanted = [role for role in _DESCRIBING if getattr(options, role, None) != ""]
    roles = {role: name for role in wanted if (name := guess(stimuli, role))}
    for side in [side for side in _SIDES if side in wanted and side not in roles]:
        if name := guess_by_word(stimuli, side):
            roles[side] = name
    fill_word_roles(stimuli, options, roles, records.value.present)
    return roles


def _syllables_in_names(records: Records) -> dict[str, tuple[str, str] | None]:
    """A name such as "Aba" is a sound alone only among names such as "AbaVga"."""
    named = {name: pair_in_name(name) for name in records.stimulus.present()}
    if records.layout in ("trials", "survey", TALLIES) and any(named.values()):
        return {name: pair or single_in_name(name) for name, pair in named.items()}
    return named


def _stated(columns: dict[str, Column], row: Row, *, alone: bool) -> dict[str, str]:
    """Two empty cells say nothing, while one says that the stimulus lacked that side.

    `alone` lets an empty cell count when its table has no column for the other side.
    """
    cells = {role: column.at(row) for role, column in columns.items()}
    sides = [cells[side] for side in _SIDES if side in cells]
    counts = any(sides) or (alone and len(sides) == 1)
    return {role: cell for role, cell in cells.items() if cell or (counts and role in _SIDES)}


def _pair_and_modality(said: dict[str, str], records: Records, row: Row) -> tuple[Pair, str]:
    """The modality is empty where it is not known."""
    auditory, visual = (_syllables(said.get(side, ""), records, row) for side in _SIDES)
    modality = modality_of(said.get("modality", ""))
    if modality is None:
        records.table.refuse(
            row,
            f"the modality '{said['modality']}' is not audiovisual, auditory or visual. Keep only the "
            f"audiovisual rows with {option('where')}, or use {option('modality', '')} if the column means "
            "something else.",
            "modality",
        )
    if modality not in _SIDES and said.keys() >= set(_SIDES) and bool(auditory) != bool(visual):
        modality = "auditory" if auditory else "visual"
    return Pair(auditory, visual, own_fusions(said.get("expected", ""))), modality


def _described(table: TextTable | None, roles: Roles, options: Options) -> dict[str, Column]:
    """A table's columns that describe the stimulus, with every way of writing "none" made empty."""
    if table is None:
        return {}
    columns = {role: table[roles[role]] for role in _DESCRIBING if role in roles}
    if "expected" in columns:
        columns["expected"] = columns["expected"].map(lambda cell: "" if is_absent(cell) else cell)
    for role in columns.keys() & _SIDES:
        columns[role] = _syllable_cells(table, columns[role], options)
    return columns


def _syllable_cells(table: TextTable, column: Column, options: Options) -> Column:
    values = column.present()
    spoken = "NA" in values and any(re.fullmatch("[A-Z]+[AEIOU]", value) for value in set(values) - {"NA"})
    if spoken and not {"", "NA"} & set(options.missing):
        table.refuse(column.test("NA".__eq__).argmax(), ambiguous_na(), "missing")
    kept = "NA" if spoken and "NA" not in options.missing else None
    return column.map(lambda cell: "" if cell != kept and is_absent(cell) else unwrap(cell))


def _syllables(cell: str, records: Records, row: Row) -> Syllables:
    found = sound_of(cell) if cell else ()
    if found is None:
        records.table.refuse(
            row,
            f"'{cell}' is given as a syllable of the stimulus '{records.stimulus.at(row)}', and is not "
            f"one. Write it in letters, like ba, B or bait, leave it empty, or drop such rows with {option('where')}.",
        )
    return found

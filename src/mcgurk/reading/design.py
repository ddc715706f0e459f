"""What each record presented, and so whether it is fitted, congruent or a control."""

import re
from dataclasses import dataclass

import numpy as np

from mcgurk.errors import DataError
from mcgurk.reading.options import Options
from mcgurk.reading.records import Records
from mcgurk.reading.roles import guess, is_absent, modality_of
from mcgurk.reading.table import Codes, Column, Table, combinations
from mcgurk.scoring.answers import unwrap
from mcgurk.scoring.rules import Pair
from mcgurk.scoring.syllables import Syllables, pair_in_name, single_in_name, stimulus_syllables

FITTED, CONGRUENT, AUDITORY_ONLY = "fitted", "congruent", "auditory only"
UNKNOWN, NOT_MCGURK = "syllables unknown", "not a McGurk pair"
AMBIGUOUS_NA = (
    "'NA' stands among upper-case syllables, so it could be the syllable or a missing value. Pass "
    "--missing NA if it "
    'is missing, or --missing "" if it is the syllable and only empty cells are missing.'
)
_MOST_KINDS = 20_000


@dataclass(frozen=True)
class Design:
    """Each record presented `pairs[pair]`. Its `use` is FITTED, CONGRUENT, or why it is a control."""

    pair: Codes
    pairs: list[Pair]
    use: Column
    is_mixed: bool  # some stimulus is described in more than one way


def design_of(records: Records, options: Options, *, needs_syllables: bool) -> Design:
    """Syllables come from the data's columns, then from the stimulus table, then from the stimulus's name."""
    sources = [
        _described(records.table, records.roles, options),
        _described(records.about_stimuli, None, options),
    ]
    columns = [column for source in sources for column in source.values()]
    kind, firsts = combinations(records.stimulus.codes, *(column.codes for column in columns))
    if len(firsts) > _MOST_KINDS:
        raise DataError(
            f"The data have {len(firsts):,} stimuli and controls; the limit is {_MOST_KINDS:,}. Check "
            "--stimulus.",
            "stimulus",
        )
    named = {name: pair_in_name(name) for name in records.stimulus.present()}
    if records.layout in ("trials", "survey") and any(named.values()):
        named = {name: pair or single_in_name(name) for name, pair in named.items()}
    pairs, uses = [], []
    for row in firsts:
        cells = [{role: column.at(row) for role, column in source.items()} for source in sources]
        in_name = named.get(records.stimulus.at(row)) or ("", "")
        # An empty cell means "none" only where there is a column for it.
        stated = next((c for c in cells if c.get("auditory") or c.get("visual")), {})
        sides = [
            stated.get(role, cells[1].get(role, fallback))
            for role, fallback in zip(("auditory", "visual"), in_name, strict=True)
        ]
        complete = not stated or {"auditory", "visual"} <= stated.keys() or all(sides)
        own = re.split(r"[ ,;/|]+(?:or )?", cells[0].get("expected") or cells[1].get("expected", ""))
        fusions = frozenset(found[-1].consonant for found in map(stimulus_syllables, own) if found)
        pair = Pair(_syllables(sides[0], records, row), _syllables(sides[1], records, row), fusions)
        cell = cells[0].get("modality") or cells[1].get("modality", "")
        if (modality := modality_of(cell)) is None:
            records.table.refuse(
                row,
                f"the modality '{cell}' is not audiovisual, auditory or visual. Keep only the audiovisual "
                "rows "
                'with --where, or pass --modality "" if the column means something else.',
                "modality",
            )
        if modality != "audiovisual" and complete and bool(pair.auditory) != bool(pair.visual):
            modality = modality or ("auditory" if pair.auditory else "visual")
        pairs.append(pair)
        uses.append(_use(pair, modality, records, options, needs_syllables))
    distinct = {pair: code for code, pair in enumerate(dict.fromkeys(pairs))}
    codes = np.array([distinct[pair] for pair in pairs], np.intp)
    is_mixed = len(set(records.stimulus.codes[firsts])) < len(firsts)
    return Design(codes[kind], list(distinct), Column.of(uses)[kind], is_mixed)


def _use(pair: Pair, modality: str, records: Records, options: Options, needs_syllables: bool) -> str:
    if modality in ("auditory", "visual"):
        return f"{modality} only"
    if not (pair.auditory and pair.visual):
        enough = not needs_syllables or (pair.auditory and options.rule == "non-auditory")
        return FITTED if enough else UNKNOWN
    if pair.congruent:
        return CONGRUENT
    chosen_already = records.layout in ("matrix", "counts")
    return FITTED if chosen_already or options.all_pairs or pair.is_fitted(options.rule) else NOT_MCGURK


def _described(table: Table | None, roles: dict[str, str] | None, options: Options) -> dict[str, Column]:
    """A table's columns that describe the stimulus, with every way of writing "none" made empty."""
    if table is None:
        return {}
    wanted = ("auditory", "visual", "modality", "expected")
    unwanted = {role for role in wanted if getattr(options, role, None) == ""}
    names = {r: guess(table, r, []) if roles is None else roles.get(r) for r in wanted if r not in unwanted}
    columns = {role: table[name] for role, name in names.items() if name}
    for role in columns.keys() & {"auditory", "visual"}:
        columns[role] = _syllable_cells(table, columns[role], options)
    return columns


def _syllable_cells(table: Table, column: Column, options: Options) -> Column:
    values = column.present()
    spoken = "NA" in values and any(re.fullmatch("[A-Z]+[AEIOU]", value) for value in set(values) - {"NA"})
    if spoken and not {"", "NA"} & set(options.missing):
        table.refuse(column.test("NA".__eq__).argmax(), AMBIGUOUS_NA, "missing")
    kept = "NA" if spoken and "NA" not in options.missing else None
    return column.map(lambda cell: "" if cell != kept and is_absent(cell) else unwrap(cell))


def _syllables(cell: str, records: Records, row: int) -> Syllables:
    found = stimulus_syllables(cell) if cell else ()
    if found is None:
        records.table.refuse(
            row,
            f"'{cell}' is given as a syllable of the stimulus '{records.stimulus.at(row)}', and is not "
            "one. Write it like ba or B, leave it empty, or drop such rows with --where.",
        )
    return found

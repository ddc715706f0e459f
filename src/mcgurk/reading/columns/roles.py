"""Which column plays which role, and so whether a row is a trial, a count or a person.

A role goes to the column that its option names; an empty name says that no column has it. Otherwise it goes to the
column with the most usual name for it (`names.USUAL`) whose values suit it. Where two columns have an equal claim,
or a role that is needed has none, the user is asked.
"""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from typing import NoReturn

import numpy as np

from mcgurk.reading.columns.id_columns import is_personal
from mcgurk.reading.columns.names import (
    CLIP,
    PERSON_VARIABLE,
    TIMING,
    TRIAL_DETAIL,
    candidates,
    is_absent,
    modality_of,
    usual_ranks,
    words_of,
)
from mcgurk.reading.columns.numbers import is_blank, number, numbers, numbers_by_row
from mcgurk.reading.columns.side_tables import answer_meanings
from mcgurk.reading.columns.tallies import counts_categories, tally_roles
from mcgurk.reading.files.header import repeats_of
from mcgurk.reading.options import FILE_NAME, ROLES, Options
from mcgurk.reading.platforms import bids
from mcgurk.reading.platforms.adaptive_history import is_adaptive_history
from mcgurk.reading.table import VALUES_TO_JUDGE, TextTable, combinations, is_constant_within, name_key
from mcgurk.scoring.scorer import plain, unwrap
from mcgurk.scoring.sounds import is_word, sound_key, sound_of
from mcgurk.scoring.syllables import is_remark, stem, stimulus_syllables
from mcgurk.support.errors import DataError, listing
from mcgurk.support.remedies import option

Roles = dict[str, str]  # role to column

# The rank of a name that says its role outright, such as "response". Likelier names have lower ranks.
_OUTRIGHT = 0
# Of a column's distinct values, this share must suit the role.
_SHARE_TO_SUIT = 0.5

_NAME_OF_FLAG = re.compile("(is)?(mcgurk|illusion)|isfusion")
# Names that only a table of trials has, whatever their values.
_NAME_OF_OUTCOME = re.compile("fused|.*resp.*keys")


def named_roles(table: TextTable, options: Options) -> Roles:
    """The columns that the options name."""
    names = {role: getattr(options, role) for role in ROLES}
    if names["participant"] == FILE_NAME and FILE_NAME not in table.cells:
        del names["participant"]
    if not np.isnan(number(names["trials"] or "")):  # a number of trials, and no column
        del names["trials"]
    return {role: table.require(name, role) for role, name in names.items() if name}


def fill_long_roles(table: TextTable, options: Options, roles: Roles) -> bool:
    """Adds the roles of a table with a row per trial or count. False if it has a row per person instead."""
    _fill_stimulus_roles(table, options, roles)
    if "stimulus" not in roles and not _has_both_syllables(roles):
        has_tallies = roles.keys() & {"auditory", "visual"} and _tallies(table, options, roles)
        if roles.keys() & {"response", "fused"} or has_tallies or _has_answers(table):
            if options.stimulus == "" or _is_of_one_clip(table, options, roles):
                _fill_outcome_roles(table, options, roles)
                return True
            other_way = f", or its syllables with {option('auditory')} and {option('visual')}"
            ask(table, "stimulus", other_way=other_way)
        return False
    fill_roles(table, options, roles, "modality")
    _fill_outcome_roles(table, options, roles)
    return True


def fill_roles(table: TextTable, options: Options, roles: Roles, *wanted: str) -> None:
    """Adds those of the `wanted` roles that the options leave open, and that a usual name settles."""
    for role in wanted:
        if role in roles or getattr(options, role, None) is not None:
            continue
        taken: set[str | None] = set(roles.values())
        if role == "modality":  # a condition with levels such as "AV" and "A" is the user's to compare
            taken |= set(map(table.find, options.condition))
        if name := guess(table, role, taken):
            roles[role] = name


def fill_word_roles(
    table: TextTable, options: Options, roles: Roles, answers: Callable[[], Iterable[str]]
) -> None:
    """Adds columns of sounds that are not plain syllables.

    Under a name such as "audio", words may as well be "clear" and "noisy". They are sounds if people answer with them.
    """

    def sounds_in(name: str | None) -> set[str]:
        cells = table[name].present()[:VALUES_TO_JUDGE] if name else []
        return {sound_key(unwrap(cell)) for cell in cells if not is_absent(cell)}

    def usual(role: str) -> str | None:
        free = [name for name in table.names if name not in roles.values()]
        names = chain(*candidates(role, free)) if getattr(options, role, None) is None else ()
        return roles.get(role) or next((name for name in names if all(sounds_in(name) or [""])), None)

    if not _has_both_syllables(roles):
        auditory, visual = usual("auditory"), usual("visual")
        if not (auditory and visual):
            return
        said = chain(answers(), answer_meanings(options).values())
        sounds = {sound for sound in sounds_in(auditory) | sounds_in(visual) if not is_remark(sound)}
        if sounds.isdisjoint(sound_key(unwrap(answer)) for answer in said):
            return
        roles |= {"auditory": auditory, "visual": visual}
    has_words = any(is_word(sound_of(sound) or ()) for sound in sounds_in(roles["auditory"]))
    if has_words and options.rule == "expected-fusion" and (expected := usual("expected")):
        roles["expected"] = expected


def guess(table: TextTable, role: str, taken: Collection[str | None] = ()) -> str | None:
    """Of the columns that are not `taken`, the one with the most usual name whose values suit the role."""
    free = [name for name in table.names if name not in taken]
    for rank, names in enumerate(candidates(role, free)):
        suited = [name for name in names if _suits(table, name, role, rank)]
        if not suited:
            continue
        best = [name for name in suited if name_key(name) == role] or suited
        rivals = _rivals(table, role, best)
        if len(best) > 1 or rivals:
            ask(table, role, f"{listing([*best, *rivals])} could each be the {role} column")
        return best[0]
    return None


def guess_by_word(table: TextTable, role: str) -> str | None:
    """The only column that suits the role and has a usual name for it among its words, as "Audio component" has."""
    names = [name for name in table.names if any(role in usual_ranks(word) for word in words_of(name))]
    suited = [name for name in names if _suits(table, name, role, _OUTRIGHT)]
    return suited[0] if len(suited) == 1 else None


def ask(table: TextTable, role: str, finding: str = "", other_way: str = "") -> NoReturn:
    finding = finding or f"no column is clearly the {role}"
    raise DataError(
        f"{table.title}: {finding}. Name it with {option(role)}{other_way}. The columns are {table.listed}.",
        role,
    )


# What was presented


def _fill_stimulus_roles(table: TextTable, options: Options, roles: Roles) -> None:
    fill_roles(table, options, roles, "stimulus", "auditory", "visual")
    # With no visual column beside it, a column called "sound" may as well be what the person heard.
    guessed_sound = not options.auditory and name_key(roles.get("auditory", "")) == "sound"
    if guessed_sound and "visual" not in roles:
        del roles["auditory"]
    fill_word_roles(table, options, roles, lambda: _likely_answers(table, roles))
    if "stimulus" in roles:
        return
    if _has_both_syllables(roles):
        if options.stimulus is None and (name := _column_of_clips(table, roles)):
            roles["stimulus"] = name
    elif name := _stimulus_by_another_name(table, options, roles):
        if roles.get("visual") == name:
            del roles["visual"]
        roles["stimulus"] = name


def _column_of_clips(table: TextTable, roles: Roles) -> str | None:
    """A column of any name whose video files tell apart stimuli of the same syllables, as two talkers' do."""
    for name in (name for name in table.names if name not in roles.values()):
        files = [cell for cell in table.sample(name, slice(VALUES_TO_JUDGE)).present() if not is_blank(cell)]
        if not files or not all(CLIP.search(unwrap(cell, first=True)) for cell in files):
            continue
        clip = table[name]
        shown = ~clip.test(is_blank)
        pair = combinations(table[roles["auditory"]].codes[shown], table[roles["visual"]].codes[shown])[0]
        if is_constant_within(pair, clip.codes[shown]) and not is_constant_within(clip.codes[shown], pair):
            return name
    return None


def _is_of_one_clip(table: TextTable, options: Options, roles: Roles) -> bool:
    """Whether answers that need no syllables stand beside no column that could tell stimuli apart."""
    if not (options.fusion or options.answers is not None or "fused" in roles or guess(table, "fused")):
        return False
    ids = roles.get("participant") or guess(table, "participant")
    known = {ids, roles.get("response"), roles.get("fused"), *map(table.find, options.condition)}
    for name in table.names:
        key = name_key(name)
        has_role = usual_ranks(name).keys() & {"response", "fused", "trials"}
        is_detail = any(each.fullmatch(key) for each in (TRIAL_DETAIL, TIMING, PERSON_VARIABLE))
        if name in known or has_role or (is_detail and key != "condition") or len(table[name].present()) < 2:
            continue
        repeats = ids and len(table[ids].present()) < len(table)
        if not (ids and repeats and is_constant_within(table[name].codes, table[ids].codes)):
            return False
    return True


def _likely_answers(table: TextTable, roles: Roles) -> list[str]:
    names = [roles["response"]] if "response" in roles else chain(*candidates("response", table.names))
    in_headers = [word for name in table.names for word in re.split("[ _.]", name)[1:]]  # as in n_bait
    return [answer for name in names for answer in table[name].present()] or in_headers


def _has_both_syllables(roles: Roles) -> bool:
    return "auditory" in roles and "visual" in roles


def _stimulus_by_another_name(table: TextTable, options: Options, roles: Roles) -> str | None:
    """A column such as "video" that holds files or names, and not syllables; or BIDS's trial_type."""
    for name in chain(*candidates("visual", table.names), bids.stimulus_columns(table)):
        if name == options.visual or not _holds_text(table, name):
            continue
        holds_files = any(stem(unwrap(value)) != value for value in table[name].present())
        if holds_files or name not in roles.values():
            return name
    return None


# What was answered


def _fill_outcome_roles(table: TextTable, options: Options, roles: Roles) -> None:
    """Either the answers, or else fusions that are already scored, with their trials."""
    options_ask_for_answers = options.response or options.fusion or options.answers is not None
    tallies = _tallies(table, options, roles)
    if tallies and "fused" not in roles:
        scored = (
            None
            if options_ask_for_answers or options.fused == ""
            else guess(table, "fused", tallies.values())
        )
        if not scored and _tallies_are_whole(table, options, roles, tallies):
            roles |= tallies
            fill_roles(table, options, roles, "trials")
            return
        roles |= {"fused": scored} if scored else {}
    if not options_ask_for_answers:
        fill_roles(table, options, roles, "fused")
        if not options.fused and "fused" in roles and _describes_design(table, roles):
            del roles["fused"]
    if "fused" in roles:
        roles |= {role: name for role, name in tallies.items() if counts_categories(tallies)}
        if not options.fused and not is_adaptive_history(table):
            _require_no_answers_beside(table, roles["fused"], tallies.values())
        fill_roles(table, options, roles, "trials")
        return
    fill_roles(table, options, roles, "response")
    if "response" not in roles:
        ask(table, "response", other_way=f", or a column of fusion counts with {option('fused')}")
    if options.trials:
        raise DataError(
            f"{option('trials')} goes with counts. These rows are single trials, so leave it out.", "trials"
        )


def _describes_design(table: TextTable, roles: Roles) -> bool:
    """Whether a column such as is_mcgurk says which stimuli were meant to fuse: nobody ever departs from it."""
    if not _NAME_OF_FLAG.fullmatch(name_key(roles["fused"])):
        return False
    column = table[roles["fused"]]
    shown = [
        table[roles[role]].codes for role in ("stimulus", "auditory", "visual", "modality") if role in roles
    ]
    flags = numbers((value for value in column.present() if not is_blank(value)), truth=True)
    if not shown or not set(flags) <= {0, 1}:
        return False
    stimulus, firsts = combinations(*shown)
    filled = column.test(bool)
    return len(firsts) < len(table) and is_constant_within(column.codes[filled], stimulus[filled])


def _tallies(table: TextTable, options: Options, roles: Roles) -> Roles:
    """Columns that each count one answer. Beside a column of answers there are none."""
    outright, *likely = candidates("response", table.names)
    if "response" in roles or outright or any(_holds_text(table, name) for name in chain(*likely)):
        return {}
    known = {*options.fusion, *answer_meanings(options)}
    for side in roles.keys() & {"auditory", "visual"}:
        known |= {sound_key(unwrap(cell)) for cell in table[roles[side]].present()[:VALUES_TO_JUDGE]}
    taken = [name for role, name in roles.items() if role != "fused"]
    try:
        return tally_roles(table, taken, set(map(plain, known)))
    except DataError:
        if options.fused or guess(table, "fused"):
            return {}
        raise


def _tallies_are_whole(table: TextTable, options: Options, roles: Roles, tallies: Roles) -> bool:
    """False if the fusions have a usual name and the categories leave some trials out. They are then plain counts."""
    if not any(chain(*candidates("fused", tallies.values()))):
        return True
    name = roles.get("trials") or (guess(table, "trials") if options.trials is None else None)
    trials = numbers_by_row(table[name]) if name else number(options.trials or "")
    counts = [numbers_by_row(table[each]) for each in tallies.values()]
    return not (np.round(np.nansum(counts, axis=0)) < trials).any()


def _require_no_answers_beside(table: TextTable, fused: str, tallies: Collection[str]) -> None:
    answers = [name for name in chain(*candidates("response", table.names)) if name not in (fused, *tallies)]
    if answers:
        finding = f"both '{answers[0]}' and '{fused}' could be what to score"
        ask(table, "response", finding, f" or {option('fused')}")


def _has_answers(table: TextTable) -> bool:
    """Whether a table without a stimulus column is still one of trials, and so no matrix."""
    outright, *likely = candidates("response", table.names)
    if outright or any(_holds_text(table, name) for name in chain(*likely)):
        return True
    return any(_NAME_OF_OUTCOME.fullmatch(name_key(name)) for name in table.names)


# Whether a column's values suit a role


def _rivals(table: TextTable, role: str, best: list[str]) -> list[str]:
    """Other columns with as good a claim as the `best`."""
    rivals = repeats_of(best, table.names)
    # Beside a key press, a column called "answer" is as likely to hold the right answer.
    if role == "response" and not rivals and [name_key(name) for name in best] == ["answer"]:
        _, *likely = candidates(role, table.names)
        return [name for name in chain(*likely) if table[name].present()]
    return rivals


def _suits(table: TextTable, name: str, role: str, rank: int) -> bool:
    if role == "participant":
        return bool(table[name].present()) and not is_personal(table, name)
    values = [value for value in table[name].present() if not is_blank(value)][:VALUES_TO_JUDGE]
    match role:
        case "auditory" | "visual":
            return _mostly(values, lambda value: is_absent(value) or stimulus_syllables(unwrap(value)))
        case "expected":
            return _mostly(values, _starts_with_syllable)
        case "modality":
            return _suits_modality(values, rank)
        case "fused":
            return _mostly(values, lambda value: not np.isnan(number(value, truth=True)))
        case "trials":
            return _mostly(values, lambda value: not np.isnan(number(value)))
    return bool(values) or rank == _OUTRIGHT


def _suits_modality(values: list[str], rank: int) -> bool:
    if rank == _OUTRIGHT:
        # Values that differ take the role even if they are not understood, so that they are asked about.
        return len(values) > 1 or _mostly(values, modality_of)
    # A name such as "condition" could mean anything, so the values must leave no doubt.
    modalities = set(map(modality_of, values))
    return None not in modalities and "audiovisual" in modalities and len(modalities) > 1


def _starts_with_syllable(cell: str) -> bool:
    first_word = re.split("[ ,;/|]", cell.strip("/"))[0]
    return bool(stimulus_syllables(first_word))


def _mostly(values: list[str], holds: Callable[[str], object]) -> bool:
    suited = sum(bool(holds(value)) for value in values)
    return bool(values) and suited >= _SHARE_TO_SUIT * len(values)


def _holds_text(table: TextTable, name: str) -> bool:
    return bool(np.isnan(numbers(table[name].present())).any())

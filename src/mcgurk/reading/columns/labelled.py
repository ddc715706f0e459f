"""Rows that the data themselves label as congruent, or as of one sense alone."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from mcgurk.reading.columns.names import OUTCOME, TIMING, modality_of, usual_ranks, words_of
from mcgurk.reading.columns.numbers import is_blank, number
from mcgurk.reading.layouts.records import Records
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column, combinations, is_constant_within, name_key
from mcgurk.scoring.syllables import single_in_name
from mcgurk.support.errors import listing
from mcgurk.support.notes import INFO, note
from mcgurk.support.remedies import option

# Reasons for being a control.
SAID_CONGRUENT = "labelled congruent"
SAID_NO_MCGURK = "labelled as no McGurk stimulus"

_NEGATIONS = {"no", "non", "not", "in", "pre", "post", "before", "after", "end"}
_CONGRUENT = re.compile("(av)?([ck]ong|[ck]ongr|[ck]ongruente?)|avc(on)?|一致")
_BOTH_SENSES = re.compile("av|audi(o|tory)vi(su[ae]l+e?|deo)|bimodal")
_ILLUSORY = re.compile(f"(av)?(in[ck](on(g.*)?)?|mcg.*|fusion|illus.*)|av[im]?|{_BOTH_SENSES.pattern}|不一致")
_MCGURK = re.compile("mcgurk|in[ck]ongruente?|mismatch(ed|ing)?|不一致")
_SHORT_FOR_MCGURK = re.compile("m(?=.)c?g?u?r?k?")
_SENSE_FIRST = re.compile("audio|auditory|visual", re.IGNORECASE)
_ONE_SENSE = re.compile("(a|aud|audio|auditory|v|vis|video|visual)(only|alone)|ao|vo")
_NAME_OF_KIND = re.compile("(trial|stim|stimulus|av)?(congruen(t|ce|cy)|kind|category)")
_MOST_LABELS = 30
_ROWS_TO_JUDGE = 1000


def says(pattern: re.Pattern[str], label: str) -> bool:
    """Whether the label has such a word, and none such as "non" that would deny it."""
    words = words_of(label)
    return any(map(pattern.fullmatch, [*words, "".join(words)])) and _NEGATIONS.isdisjoint(words)


def labels_of(records: Records, options: Options) -> tuple[Column | None, str | None]:
    """For each record: "auditory", "visual", a reason for being a control, or nothing. And the column that says so."""
    if options.modality == "":
        return None, None
    conditions = set(map(name_key, options.condition))
    for name, column in label_columns(records, _may_mark_kinds):
        # A context may be congruent too, and an answer auditory. Neither goes with the stimulus.
        is_usual = "modality" in usual_ranks(name) or _NAME_OF_KIND.fullmatch(name_key(name))
        if name_key(name) in conditions or not (
            is_usual
            or is_constant_within(column.codes, records.stimulus.codes)
            or _are_senses(column, records)
        ):
            continue
        kinds = _kinds(name, column.present())
        if is_constant_within(column.codes, records.stimulus.codes):
            kinds = _beside_mcgurk(column.present()) | kinds
        labels = Column.of([kinds.get(label, "") for label in column.values])[column.codes]
        if "" in labels.compact().values and labels.present():
            return labels, name
    of_stimuli = set(map(_kind_of_stimulus, records.stimulus.present()))
    is_mixed = "" in of_stimuli and len(of_stimuli) > 1
    return (records.stimulus.map(_kind_of_stimulus) if is_mixed else None), None


def _are_senses(column: Column, records: Records) -> bool:
    """Whether all its labels are modalities, and they are not a coding of the answers."""
    labels = column.present()
    if not (all(map(modality_of, labels)) and any(map(_is_only_audiovisual, labels))):
        return False
    return not is_constant_within(column.codes, combinations(records.stimulus.codes, records.value.codes)[0])


def _kind_of_stimulus(name: str) -> str:
    """A name such as "audio_ba" has one sense and its syllable, and nothing else."""
    sense = _SENSE_FIRST.match(name)
    return (modality_of(sense[0]) or "") if sense and single_in_name(name) else kind_in_name(name)


def kind_in_name(stimulus: str) -> str:
    if says(_CONGRUENT, stimulus) and not says(re.compile("in[ck]on.*|mcgurk"), stimulus):
        return SAID_CONGRUENT
    words = words_of(stimulus)
    within = [part for part in [*words, *map("".join, pairwise(words))] if part.endswith(("only", "alone"))]
    sense = next(filter(_ONE_SENSE.fullmatch, ["".join(words), *within]), "")
    return modality_of(sense) or ""


def _may_mark_kinds(name: str, labels: list[str]) -> bool:
    return any(_kinds(name, labels).values()) or bool(_beside_mcgurk(labels))


def _beside_mcgurk(labels: list[str]) -> dict[str, str]:
    """Where some stimuli are of the type "McGurk" or "incongruent", those of any other type are not.

    A shorter name for them, such as MG, settles only that the type "AV" is not.
    """
    if not any(map(_names_the_illusion, labels)):
        return {}
    others = list(filter(_is_only_audiovisual, labels))
    if any(_MCGURK.fullmatch(name_key(label)) for label in labels):
        others += [
            label
            for label in labels
            if not (is_blank(label) or says(_MCGURK, label) or says(_ILLUSORY, label))
        ]
    return dict.fromkeys(others, SAID_NO_MCGURK)


def _names_the_illusion(label: str) -> bool:
    key = name_key(label)
    is_named = any(each.fullmatch(key) for each in (_MCGURK, _SHORT_FOR_MCGURK, _ILLUSORY))
    return is_named and not _is_only_audiovisual(label)


def _is_only_audiovisual(label: str) -> bool:
    return bool(_BOTH_SENSES.fullmatch(name_key(label)))


def _kinds(name: str, labels: list[str]) -> dict[str, str]:
    flag = name_key(name).removeprefix("is")
    truth = {label: number(label, truth=True) for label in labels}
    if set(truth.values()) == {0, 1}:
        if _CONGRUENT.fullmatch(flag):
            return {label: SAID_CONGRUENT for label in labels if truth[label]}
        if re.fullmatch("(mcgurk|incongruent|illusion)(trial|stim|stimulus)?", flag):
            return {label: SAID_NO_MCGURK for label in labels if not truth[label]}
    kinds = {label: kind for label in labels if (kind := kind_in_name(label))}
    keys = set(map(name_key, labels))
    if any(map(_ILLUSORY.fullmatch, keys)) or keys == {"i", "c"}:  # beside these, short labels are clear
        kinds |= {
            label: sense
            for label in labels
            for sense in ("auditory", "visual")
            if modality_of(label) == sense
        }
        kinds |= {label: SAID_CONGRUENT for label in labels if name_key(label) in ("c", "con")}
    return kinds


def label_columns(
    records: Records, may_mark: Callable[[str, list[str]], bool]
) -> Iterator[tuple[str, Column]]:
    """Columns of the data and of the stimulus table whose values, in a sample of the rows, pass `may_mark`."""
    step = max(len(records) // _ROWS_TO_JUDGE, 1)
    rows = np.union1d(np.arange(min(len(records), _ROWS_TO_JUDGE)), np.arange(0, len(records), step))
    taken = {name for role, name in records.roles.items() if role != "modality"}
    tables = [] if records.wide else [records.table]
    tables += [] if records.about_stimuli is None else [records.about_stimuli]
    for table in tables:
        for name in table.names:
            if name in taken or OUTCOME.fullmatch(name_key(name)) or TIMING.fullmatch(name_key(name)):
                continue
            labels = table.sample(name, rows).present()
            if may_mark(name, labels if len(labels) <= _MOST_LABELS else []):
                yield name, table[name]


@note(INFO)
def labelled_controls(stimuli: list[str]) -> str:
    return (
        f"The data label {listing(stimuli, 4)} as congruent or as no McGurk stimulus, so those trials are controls. "
        f"To ignore such labels, use {option('modality', '')}."
    )

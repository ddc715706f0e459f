"""From the people who were tested to the counts: every choice that moved a number."""

from collections.abc import Iterator

import numpy as np

from mcgurk.data.audit import Audit
from mcgurk.data.dataset import Dataset
from mcgurk.reading.options import Filter
from mcgurk.report.analyses import Analyses
from mcgurk.report.manuscript.prose import Prose, in_quotes
from mcgurk.scoring.rules import MIN_ACCURACY
from mcgurk.scoring.trial_types import FITTED, NOT_MCGURK, UNKNOWN
from mcgurk.support.notes import Note
from mcgurk.support.results import records
from mcgurk.support.wording import count, counted, fine_percent, joined

_MOST_LISTED = 8
_RULES = {
    "fusion": "A response was scored as a fusion when its consonant was /d/, /t/ or “th”.",
    "expected-fusion": (
        "A response was scored as a fusion when it was the fusion expected of that stimulus (unless specified for it, "
        "/d/ or “th” for auditory /b/, /t/ for /p/ and /n/ for /m/)."
    ),
    "non-auditory": "A response was scored as non-auditory when its consonant was not the auditory one.",
    "neither": (
        "A response was scored as a neither-sense response when its consonant was neither the auditory nor the "
        "visual one."
    ),
}


def participants(study: Analyses, prose: Prose) -> list[str]:
    data = study.data
    people = counted(len(data.participant_ids), "participant")
    sentences = [
        f"The data are simulated, for {people}." if data.simulated else f"We analysed data from {people}."
    ]
    sentences += _exclusions(study, prose)
    if data.audit:
        sentences += _sittings(data.audit)
    if data.audit and data.audit.no_data:
        sentences.append(f"A further {counted(len(data.audit.no_data), 'participant')} had no usable trials.")
    sentences += _who_was_compared(study, prose)
    return [" ".join(sentences)]


def _exclusions(study: Analyses, prose: Prose) -> Iterator[str]:
    audit = study.data.audit
    least = study.data.reading_options.get("min_accuracy", MIN_ACCURACY)
    if audit is None:
        yield "No exclusion for accuracy was made in this analysis."
        return
    if audit.accuracy.empty:
        yield "No exclusion for accuracy could be made, since no scored responses to congruent trials were analysed."
        return
    limit = f"accuracy on congruent trials below {100 * least:.4g}%"
    if not least:
        yield "No participant was excluded for accuracy on congruent trials."
    elif not audit.excluded:
        yield f"The criterion for exclusion was {limit}, and no participant met it."
    else:
        verb = "was" if len(audit.excluded) == 1 else "were"
        yield (
            f"Of {count(len(audit.accuracy))} who were tested, {count(len(audit.excluded))} {verb} excluded for "
            f"{limit}{_by_group(study, prose)}."
        )
    if least and (unchecked := int((audit.accuracy["trials"] == 0).sum())):
        yield f"The criterion could not be applied to {count(unchecked)} who answered no congruent trial."
    mean, low, high = map(fine_percent, (audit.accuracy_mean, *audit.accuracy_range))
    yield f"Among those analysed, mean congruent accuracy was {mean} (range {low} to {high})."
    if study.comparison and study.comparison.with_everyone:
        yield "Because the groups lost unequal shares, we repeated the comparison with nobody excluded."


def _sittings(audit: Audit) -> Iterator[str]:
    wording = {
        "sittings_given_up": "We left out the sessions of {} who stopped before half of the trials.",
        "sittings_not_finished": "We kept the trials of {} who did not complete the session.",
        "ids_with_several_sittings": "For {} who took part more than once, only the first session was analysed.",
    }
    for note in audit.notes:
        if note.code in wording:
            yield wording[note.code].format(counted(len(note.fields["ids"]), "participant"))
    if _noted(audit, "clips_chosen_adaptively"):
        yield (
            "Each McGurk stimulus was chosen adaptively from the participant's earlier responses, so observed rates "
            "are over different stimuli for different participants."
        )


def _by_group(study: Analyses, prose: Prose) -> str:
    if study.comparison is None or study.comparison.exclusions.empty:
        return ""
    by = study.comparison.by
    clauses = [
        f"{excluded:,} of {tested:,} in {prose.place(dict(zip(by, map(str, levels), strict=True)))}"
        for *levels, tested, excluded, _ in study.comparison.exclusions.to_numpy(object).tolist()
    ]
    return f" ({joined(clauses)})"


def _who_was_compared(study: Analyses, prose: Prose) -> Iterator[str]:
    comparison, tables = study.comparison, study.publication
    if comparison is None or tables is None:
        return
    for note in comparison.notes:
        fields = note.fields
        if note.code == "no_group":
            yield _left_out(fields["people"], f"{prose.variable(fields['name'])} was not recorded")
        elif note.code == "dropouts":
            yield _left_out(len(fields["participants"]), "they were not tested in every condition")
        elif note.code == "rows_lack_variables":
            yield _left_out(fields["lacking"], f"{prose.variables(fields['names'], 'or')} was not recorded")
        elif note.code == "few_complete":
            yield (
                f"Only {count(fields['complete'])} were tested in every condition, so each mean describes those who "
                "were tested in that condition."
            )
    means = tables.means
    for position, factor in enumerate(tables.factors):
        alone = means[
            means.iloc[:, : len(tables.factors)].ne("").sum(axis=1).eq(1) & means.iloc[:, position].ne("")
        ]
        if not factor.within:
            sizes = zip(alone.iloc[:, position], alone["people"], strict=True)
            groups = [f"{size:,} in {prose.level(factor.name, level)}" for level, size in sizes]
            yield f"The comparison had {joined(groups)}."


def _left_out(people: int, because: str) -> str:
    return f"The comparison left out {counted(people, 'participant')} because {because}."


def stimuli(study: Analyses, prose: Prose) -> list[str]:
    data = study.data
    clips = len(study.scores.stimuli)
    sentences = [
        f"The analysis covered {counted(clips, 'incongruent stimulus', 'incongruent stimuli')}{_syllables(data)}."
    ]
    for name, levels in data.levels.items():
        named = [prose.labels.level(name, level) for level in levels]
        listed = f" ({joined(named)})" if len(named) <= _MOST_LISTED else ""
        sentences.append(f"The factor {prose.variable(name)} had {counted(len(levels), 'level')}{listed}.")
    if clips < len(data.stimulus_ids):
        sentences.append("The versions of a stimulus in different conditions were treated as one stimulus.")
    if (trials := data.cells.trials) is not None:
        each = count(trials[0]) if np.ptp(trials) == 0 else f"a median of {count(np.median(trials))}"
        where = " in each condition" if data.conditions else ""
        sentences.append(
            f"There were {counted(trials.sum(), 'scored trial')} in all, {each} for each participant and "
            f"stimulus{where}."
        )
    if not data.observed.all():
        sentences.append(
            "Not every participant was tested on every stimulus; those data were treated as missing."
        )
    if data.audit:
        sentences += _trials_left_out(data, data.audit, prose)
    return [" ".join(sentences)]


def _syllables(data: Dataset) -> str:
    pairs = sorted({(each.auditory, each.visual) for each in data.syllables.values()})
    if not pairs or len(data.syllables) < len(data.stimulus_ids):
        return ""
    if len(pairs) > _MOST_LISTED:
        return f", with {len(pairs)} pairings of auditory and visual syllables"
    return f" ({joined([f'auditory “{heard}” with visual “{seen}”' for heard, seen in pairs])})"


def _trials_left_out(data: Dataset, audit: Audit, prose: Prose) -> Iterator[str]:
    for text in data.reading_options.get("where", ()):
        chosen = Filter.parse(text)
        values = in_quotes([prose.labels.level(chosen.column, value) for value in chosen.values], "or")
        clause = f"in which {prose.variable(chosen.column)} was {values}"
        yield f"Only trials {clause} were analysed." if chosen.keeps else f"Trials {clause} were left out."
    if _noted(audit, "practice_left_out"):
        yield "Practice trials were left out."
    controls = audit.controls
    if len(controls) and (
        others := controls["stimulus"][controls["reason"].isin([UNKNOWN, NOT_MCGURK])].nunique()
    ):
        yield f"We left out {counted(others, 'other stimulus', 'other stimuli')} not identified as a McGurk pairing."
    if data.reading_options.get("all_pairs"):
        yield "Every incongruent pairing was analysed, and not only the classic McGurk pairings."
    if pooled := _noted(audit, "factors_pooled"):
        yield f"Trials were pooled over {prose.variables(pooled.fields['columns'])}."


def _noted(audit: Audit, code: str) -> Note | None:
    return next((note for note in audit.notes if note.code == code), None)


def scoring(study: Analyses, prose: Prose) -> list[str]:
    data, audit = study.data, study.data.audit
    if audit is None or audit.answers.empty:
        given = "proportions" if data.trials is None else "counts"
        sentences = [
            f"Responses had been scored beforehand, and were analysed as {given} of {prose.counted} responses."
        ]
    else:
        sentences = [_rule(data), *_reclassified(audit), *_part_credit(audit)]
    if audit:
        sentences += _not_scored(audit)
    if codes := [code for code in data.reading_options.get("missing", ()) if code]:
        sentences.append(f"Values recorded as {in_quotes(codes, 'or')} were treated as missing.")
    return [" ".join(sentences)]


def _rule(data: Dataset) -> str:
    if codes := data.reading_options.get("fusion"):
        return f"A response was scored as a fusion when it was {in_quotes(codes, 'or')}."
    return _RULES[data.rule]


def _reclassified(audit: Audit) -> Iterator[str]:
    rows = records(audit.reclassified)
    meanings = {"unanswered": "no response", "unscored": "unscorable"}
    clauses = [
        f"“{row.answer}” as {meanings.get(row.meaning, f'“{row.meaning}”')}" for row in rows[:_MOST_LISTED]
    ]
    if len(rows) > _MOST_LISTED:
        clauses.append(f"{len(rows) - _MOST_LISTED:,} others")
    if rows:
        total = counted(sum(row.count for row in rows), "response")
        yield f"Before that rule was applied, we classified {joined(clauses)} ({total} in all)."


def _part_credit(audit: Audit) -> Iterator[str]:
    answers = audit.answers
    split = answers["count"][
        answers["trial_type"].eq(FITTED) & answers["category"].str.contains("+", regex=False)
    ]
    if split.sum():
        yield (
            "When the syllables of a response fell in different categories, each took an equal share of the trial "
            f"({counted(split.sum(), 'response')})."
        )


def _not_scored(audit: Audit) -> Iterator[str]:
    fates = dict(audit.rows.to_numpy(object).tolist())
    # In tables of counts a row is not a trial, and an empty one is not a response that was withheld.
    if audit.layout not in ("trials", "survey"):
        return
    kinds = {"unanswered": "with no response", "unscored": "whose response was not an attempt at a syllable"}
    clauses = [f"{counted(fates[fate], 'trial')} {kind}" for fate, kind in kinds.items() if fates.get(fate)]
    yield f"We left out {joined(clauses)}." if clauses else "No response was missing or unscorable."

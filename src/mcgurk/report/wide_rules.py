"""Under a rule that counts more than d, t or th, the report names what was counted and never says "fusion".

The sections and the analyses' notes are all worded for fusion. They are reworded here, by one glossary.
Users' own words are left alone: they are quoted.
"""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mcgurk.data.dataset import Dataset
from mcgurk.plot.drawing import Chart
from mcgurk.plot.rule_words import WIDE_ADJECTIVES
from mcgurk.report.parts import Column, Items, Page, Part, Section, Table
from mcgurk.scoring.rules import RULES
from mcgurk.support.notes import Note
from mcgurk.support.wording import capitalised, words

# Each pattern's replacement, in which {} is the rule's adjective. Of those that start at one place, the first wins.
_GLOSSARY = {
    r"the illusion was reported": "a {} answer was given",
    r"reports the illusion": "gives a {} answer",
    r"(?<=P\()fusion( answer)?": "{} answer",
    r"chance of fusion": "chance of a {} answer",
    r"least to most fusion": "fewest to most {} answers",
    r"more fusion of": "more {} answers to",
    r"less fusion of": "fewer {} answers to",
    r"more fusion": "more {} answers",
    r"less fusion": "fewer {} answers",
    r"fusion of": "{} rate for",
    r"fusion(?= here)": "the {} rate",
    r"fusions": "{} answers",
    r"fusion(?= (answers?|rates?|curves?)\b| \(%\)$)|(?<=% )fusion": "{}",
    r"fusion": "{} rate",
    r"(?<=^never )fused|(?<=^always )fused|(?<=^trials )fused|fused(?= answer)": "{}",
    r"(?<=\bis )fused|(?<=\bas )fused|(?<=\bwas )fused|(?<=\bwere )fused": "{}",
    r"(?<=only )fused|(?<=not )fused|(?<=neither )fused": "{}",
    r"(?<=never )fused|(?<=always )fused": "gave a {} answer",
    r"fused(?= )": "gave {} answers to",
    r"fused": "gave {} answers",
    r"fuses(?= )": "gives {} answers to",
    r"fuses": "gives {} answers",
    r"fuse": "give {} answers to",
}
_QUOTED = r"(?<!\w)'.*?'(?!\w)"
_PHRASE = re.compile(
    "|".join(
        [_QUOTED, *(rf"(?<![\w/-])(?P<p{i}>{pattern})(?![\w/-])" for i, pattern in enumerate(_GLOSSARY))]
    ),
    re.IGNORECASE,
)
_REPLACEMENTS = {f"p{i}": replacement for i, replacement in enumerate(_GLOSSARY.values())}


def what_was_counted(rule: str) -> str:
    """Defines the adjective for the top of the page. It is empty where that page speaks of fusion."""
    return f"A {WIDE_ADJECTIVES[rule]} answer is {RULES[rule][0]}." if rule in WIDE_ADJECTIVES else ""


def reworded(text: str, rule: str, variables: Collection[str] = ()) -> str:
    """`variables` are the user's names, which stand unquoted before a level, as in: group 'A'."""
    if rule not in WIDE_ADJECTIVES:
        return text

    theirs = [
        range(*found.span())
        for name in variables
        if _PHRASE.search(name)
        for found in re.finditer(f"{re.escape(name)} '", text)
    ]

    def replacement(match: re.Match[str]) -> str:
        if match.lastgroup is None or any(match.start() in span for span in theirs):
            return match[0]
        phrase = _REPLACEMENTS[match.lastgroup].format(WIDE_ADJECTIVES[rule])
        return capitalised(phrase) if match[0][0].isupper() else phrase

    return _PHRASE.sub(replacement, text)


def in_words_of_rule(page: Page, data: Dataset) -> Page:
    if data.rule not in WIDE_ADJECTIVES:
        return page
    rewording = _Rewording(data.rule, {*data.conditions, *data.participant_variables.columns})
    return replace(page, sections=list(map(rewording.section, page.sections)))


@dataclass(frozen=True)
class _Rewording:
    """`variables` are the user's names of groups, conditions and covariates."""

    rule: str
    variables: Collection[str]

    def text(self, text: str) -> str:
        return self.note(text) if isinstance(text, Note) else reworded(text, self.rule, self.variables)

    def note(self, note: Note) -> Note:
        return Note(reworded(note, self.rule, self.variables), note.code, note.severity, note.fields)

    def notes(self, notes: Iterable[Note]) -> list[Note]:
        return list(map(self.note, notes))

    def section(self, section: Section) -> Section:
        return replace(
            section,
            title=self.text(section.title),
            parts=list(map(self.part, section.parts)),
            findings=list(map(self.text, section.findings)),
            cautions=self.notes(section.cautions),
        )

    def part(self, part: Part) -> Part:
        match part:
            case str():
                return self.text(part)
            case Items():
                return Items(list(map(self.text, part.lines)))
            case Chart():
                return replace(part, title=self.text(part.title), caption=self.text(part.caption))
            case Table():
                view = {name: self.column(name, column) for name, column in part.columns.items()}
                return replace(part, caption=self.text(part.caption), view=view)
        return part

    def column(self, name: str, column: Column) -> Column:
        heading, write = column
        if heading in self.variables:
            return column
        holds_our_words = write is words or name == "flags"
        return self.text(heading), partial(_reworded_cell, write, self.rule) if holds_our_words else write


def _reworded_cell(write: Callable[[Any], str], rule: str, value: Any) -> str:
    return reworded(write(value), rule)

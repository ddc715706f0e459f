"""The usual names of columns, and usual words in them, as `name_key` spells them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from mcgurk.reading.columns.numbers import is_blank
from mcgurk.reading.table import name_key

_ID = "(id|code|no|nr|num|number)?"
_FILE = "(file|filename|name|path|id)?"
_FUSED = "(fused|fusions?|mcgurk|illusion)(responses?)?"
_RATE = "(p|prop|proportion|rate|mean|percent|percentage|pct)"
# Of a role's patterns, an earlier one wins.
USUAL = {
    "participant": [
        "participantprivateid",
        f"(participant|subject|subj){_ID}",
        f"(sub|ppt|pp|person|listener|observer|child|proband|vp|teilnehmer|sujet){_ID}|id|pid|sid|参加者|被験者",
        "case|responseid",
        "runid",
        "prolific(p?id)|workerid|participantpublicid",
    ],
    "stimulus": [
        f"(stimulus|stimuli|stim){_ID}|刺激",
        f"(stimulus|stim|movie|clip){_FILE}",
        f"(item|token){_ID}",
    ],
    "response": [
        "responses?|answers?|回答|反応",
        "resp|percept|heard|choice|typed|antwort|r[eé]ponse|respuesta",
        "(?!correct|expected|practi).*(resp|response|answer)(text|keys?|label)?|textbox[0-9]*text|keypress",
    ],
    "auditory": [
        "(auditory|audio|aud)(syllable|syl|word|consonant|stim|stimulus|token)?",
        f"(audio|sound){_FILE}",
    ],
    "visual": [
        "(visual|video|vis|vid)(syllable|syl|word|consonant|stim|stimulus|token)?",
        f"(video|face){_FILE}",
    ],
    "modality": ["modality", "condition|cond|mode|type|trialtype|stimtype"],
    "fused": [
        f"(n|num|is)?{_FUSED}(count|n)?",
        f"{_RATE}{_FUSED}|({_FUSED})?(prop|proportion|rate|percent|pct)",
    ],
    "trials": ["(n|num|numberof|total)?trials|trialcount", "n|total|ntotal"],
    "expected": ["(expected|own)fusion|fusion(percept|syllable)?|expected"],
    "column": ["(survey)?columns?|columnname", "question|variable"],
}
RATE = re.compile(USUAL["fused"][1])
PERSONAL = re.compile(
    r".*(e?mail(address)?|ipaddr(ess)?|phone)|ip"
    "|(recipient|participant|subject|subj|child|student|patient|your)?s?(first|last|full|user|sur|given|family|vor|nach)?name"
    "|(pr[eé])?nom|nombre|nome|naam|имя|фио|氏名|お?名前|姓名|이름"
)
_OF_PERSON = "(participant|subject|subj|child|listener)?"
# What does not change within a person.
TRAIT = re.compile(
    f"{_OF_PERSON}(sex[eo]?|gender|geschlecht|性[別别]|(age)?(group|grp)(id|name)?|gruppe|groupe|grupo|群|diagnosis|dx|cohort)"
)
AGE = re.compile(f"{_OF_PERSON}([aâ]ge(in)?(years|yrs|months)?|alter|edad|年[齢龄])")
# Nobody moves from one of these to another in a study, as they may from "control" to "training".
KIND_OF_PEOPLE = re.compile(
    r"asd|asc|autis\w*|adhd|dld|sli|dyslexi\w+|schizo\w+|td|nt|neurotypical|nh|hc|healthy|patients?"
    r"|child(ren)?|adults?|young(er)?|older|elderly|(non.?)?(musician|native)s?|(mono|bi)linguals?"
)
TALKER = re.compile(f"(talker|speaker|actor|sprecher(in)?|locuteur|hablante|話者)({_ID}|name)")
OCCASION = re.compile(f"(session|sess|ses|visit|wave|day|timepoint|phase|sitzung){_ID}")
BEFORE_OR_AFTER = re.compile(r"(pre|post)(test|training|\b|_)|before|after|retest", re.IGNORECASE)
FACTOR = re.compile("noise|snr|soa|asynchron|(?<!se)cond|context|blocktype|^time$")
BLOCK = re.compile(
    f"(block|run|rep|repetition|repeat|cycle|part|list|round){_ID}|.*this(repn|trialn|index)|order"
)
TRIAL_NUMBER = re.compile(f"(trial|durchgang|essai|試行)({_ID}|n|index|idx)|.*thisn|counttrial")
TIMING = re.compile(
    "(.*(resp|response|key|reaction))?(rt|latency)(ms|s|sec)?|.+time(ms|s)?|timestamp|timeelapsed|onset"
)
OUTCOME = re.compile(".*(resp|answer|correct|corr$|accura|confiden|rating|keys$|keycode).*|acc|key|button")
CLIP = re.compile(r"\.(mp4|m4v|avi|mov|mpe?g|webm|wmv|mkv|ogv)$", re.IGNORECASE)
# Not stimuli, although they may hold numbers.
PERSON_VARIABLE = re.compile(
    "age(years|months|group)?|sex|gender|(is)?(fe)?male|(age)?group|[fvp]?s?iq|education|hand(edness)?|site|cohort"
    "|diagnosis|asd|patient|musician|bilingual|native"
    "|session|block|run|order|condition|version|date|time|timestamp|duration|rt|accuracy|excluded?|included?"
)
# Not participants, although their values repeat.
TRIAL_DETAIL = re.compile(
    "(trial|block|run|rep|repetition|session)s?(type|index|number|no|nr|n)?|.*(rt|time|keys)|onset|duration"
    "|correct|acc|accuracy|simulated|.*(this(repn|trialn|n|index)|started|stopped|ran)"
)
_SUMMARY = "means?|averages?|avg|totals?|median|overall|stdev|mittelwert|summe|gesamt|平均|合計"
_SUMMARY_WORD = re.compile(rf"(?<![^\W_])({_SUMMARY})(?![^\W_])|^sum$")
# Also people's initials and names, so in a row these count only after a summary.
STATISTIC = re.compile("sd|se|sem|std|min|max|n|count|all|variance|standard(deviation|error)")
_MODALITIES = {
    "audiovisual": "(av|va$|audi(o|tory)vi(sual|deo)|bimodal|both|multisensory|(in)?congruent|mcgurk).*",
    "auditory": "(unimodal)?(a|ao|aud|audio|auditory|sound)(only|alone)?",
    "visual": "(unimodal)?(v|vo|vis|visual|video|lipreading)(only|alone)?",
}
_NO_SYLLABLE = ("static", "still", "silent", "silence", "blank")
_LONGEST_NAME = 100


def words_of(label: str) -> list[str]:
    """ "PracList_2" has the words prac and list."""
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z]{3})(?=[A-Z])", " ", label[:_LONGEST_NAME]).casefold())


def modality_of(cell: str) -> str | None:
    """Empty when the cell says nothing, and None when it is not understood."""
    if is_blank(cell):
        return ""
    return next((kind for kind, words in _MODALITIES.items() if re.fullmatch(words, name_key(cell))), None)


def is_absent(cell: str) -> bool:
    """Whether a cell for a syllable says that there was none."""
    return cell != "na" and (is_blank(cell) or cell.casefold() in _NO_SYLLABLE)


def is_summary(label: str, *, whole: bool = False) -> bool:
    """Whether a label such as "Mean fusion" has a word for a summary, or is wholly one."""
    return bool((_SUMMARY_WORD.fullmatch if whole else _SUMMARY_WORD.search)(label.casefold()))


@lru_cache(maxsize=50_000)
def usual_ranks(name: str) -> dict[str, int]:
    """The roles for which this is a usual name, each with the rank of its pattern."""
    key = name_key(name[:_LONGEST_NAME])
    return {
        role: rank
        for role, patterns in USUAL.items()
        for rank, pattern in reversed(list(enumerate(patterns)))
        if re.fullmatch(pattern, key)
    }


def candidates(role: str, names: Iterable[str]) -> list[list[str]]:
    """The names that are usual for a role, in groups from the likeliest."""
    ranks = {name: usual_ranks(name).get(role) for name in names}
    return [[name for name in ranks if ranks[name] == rank] for rank in range(len(USUAL[role]))]

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcgurk
from mcgurk.data.dataset import Spoken
from mcgurk.experiment.marking import Marking
from mcgurk.scoring.sounds import sound_key, sound_of
from mcgurk.scoring.syllables import written

CASES = [
    (
        "bait",
        "gate",
        {"fusion": "date"},
        "date:fusion Date.:fusion bate:auditory gate:visual day:other dog:unscored",
    ),
    ("bait", "gate", {}, "date:fusion dait:fusion bait:auditory gait:visual fate:other idk:unscored"),
    ("map", "mack", {"fusion": "mat", "all_pairs": True}, "mat:fusion map:auditory mack:visual mad:other"),
    ("pia", "kia", {}, "tia:fusion pia:auditory kia:visual pa:auditory fia:other"),
    ("ła", "la", {"rule": "neither"}, "ła:auditory Ła:auditory la:visual ra:other"),
    ("sa", "sza", {"rule": "neither"}, "sa:auditory sza:visual szu:visual su:auditory"),
    ("ka", "ca", {"rule": "neither"}, "ka:auditory ca:visual"),
    ("टा", "ता", {"rule": "neither"}, "टा:auditory ता:visual"),
    ("ба", "га", {}, "да:fusion da:fusion ба:auditory ba:auditory га:visual"),
    ("pa", "ca", {}, "ta:fusion ka:visual ca:visual"),
    ("爸", "嘎", {"fusion": "大", "all_pairs": True}, "大:fusion 爸:auditory 嘎:visual 妈:other"),
    ("ma", "nga", {"rule": "expected-fusion"}, "na:fusion nga:visual ŋa:visual nganga:visual ma:auditory"),
    ("ma", "nga", {"rule": "neither"}, "na:other nga:visual"),
]


@pytest.mark.parametrize(("auditory", "visual", "options", "classes"), CASES)
def test_answers_to_any_sound_in_reading_and_in_a_test(auditory, visual, options, classes):
    classes = dict(each.split(":") for each in classes.split())
    trials = pd.DataFrame({"id": list(classes), "auditory": auditory, "visual": visual})
    trials = trials.assign(id=[f"p{number}" for number in range(len(classes))], response=list(classes))
    data = mcgurk.read(trials, **options)
    assert dict(data.audit.answers[["answer", "category"]].to_numpy()) == classes
    (stimulus,) = data.stimulus_ids
    assert data.syllables[stimulus] == Spoken(auditory, visual)
    marking = Marking.of(data.syllables, data.reading_options)
    rates = dict(zip(data.participant_ids, data.rates[:, 0], strict=True))
    assert [marking.score(stimulus, answer) for answer in classes] == [rates.get(each) for each in trials.id]


def test_words_are_congruent_only_with_themselves(parse, cells):
    rows = "a,bait,gate,date\na,bait,gate,bait\na,gate,gate,gate\na,bait,bait,bait\na,bat,bait,bat\n"
    data = parse("participant,auditory,visual,response\n" + rows, fusion="date")
    assert cells(data) == {("a", "AbaitVgate"): (1, 2)}
    assert (data.audit.congruent_trials, data.audit.accuracy_mean) == (2, 1)


def test_letters_are_folded_unless_the_stimuli_differ_in_them(parse):
    text = "id,auditory,visual,response\na,ba,ga,ba\na,ła,ła,la\n"
    assert parse(text).audit.accuracy_mean == 1
    assert parse(text + "a,la,la,ła\na,la,la,la\na,ła,ła,ła\n", min_accuracy=0).audit.accuracy_mean == 0.5


def test_the_stimulus_table_gives_words_and_their_fusions(parse):
    stimuli = pd.DataFrame({"stimulus": ["s"], "auditory": "mail", "visual": "deal", "fusion": "nail"})
    text = "id,stimulus,response\na,s,nail\na,s,mail\na,s,Nale\na,s,deal\n"
    data = parse(text, stimuli=stimuli, rule="expected-fusion")
    assert data.answers.iloc[0, 2:].tolist() == [1, 2, 1, 0, 4]
    assert data.syllables == {"s": Spoken("mail", "deal", "nail")}


def test_a_table_of_answers_may_give_words(parse):
    text = "id,auditory,visual,response\na,bait,gate,1\na,bait,gate,2\na,bait,gate,3\n"
    assert parse(text, answers={1: "bait", 2: "date", 3: "gate"}).answers.iloc[0, 2:].tolist() == [
        1,
        1,
        1,
        0,
        3,
    ]


def test_words_that_nobody_answers_with_are_no_sounds(parse):
    data = parse("id,stimulus,audio,video,response\na,AbaVga,clear,blurred,da\n")
    assert data.syllables == {"AbaVga": Spoken("ba", "ga")}


def test_a_schedule_takes_words():
    plan = mcgurk.schedule("2024", trials=10, syllables=("bait", "gate"), congruent_stimuli={"c": "gate"})
    assert set(map(tuple, plan.stimuli[["auditory", "visual"]].to_numpy())) == {
        ("bait", "gate"),
        ("gate", "gate"),
    }


@given(st.text("abnglłszáicч даば爸", min_size=1, max_size=6))
def test_a_written_sound_reads_back(text):
    if sound := sound_of(text):
        assert sound_key(written(sound)) == sound_key(text)

"""Only what could be an attempt at the stimulus is scored."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcgurk
from mcgurk.scoring.rules import Pair
from mcgurk.scoring.scorer import Scorer, category_of
from mcgurk.scoring.sounds import sound_of

REMARKS = (
    "too soft,too low,sorry,otro,n.a.,d/k,deaf,this,Text,talk,done,dog,too fast,bad day,tbd,k.A.,das,zu leise,"
    "pas,trop bas,nada,non so,nie wiem,tidak,tamam,нет,тихо,몰라,なし,không"
)


def classes(answers, auditory="ba", visual="ga"):
    pair = Pair(sound_of(auditory), sound_of(visual))
    scorer = Scorer("fusion", pairs=[pair])
    meanings = [scorer.meaning(answer, pair) for answer in answers]
    return [category_of(meaning, scorer.shares(meaning, pair)) for meaning in meanings]


def read(typed, stimulus="AbaVga", **options):
    return mcgurk.read(pd.DataFrame({"id": "p", "stimulus": stimulus, "response": list(typed)}), **options)


def totals(data):
    return data.fused.sum(), data.trials.sum()


@pytest.mark.parametrize("sounds", [("ba", "ga"), ("b", "g")])
@pytest.mark.parametrize("remark", REMARKS.split(","))
def test_remarks_are_unscored(remark, sounds):
    assert classes([remark], *sounds) == ["unscored"]


@pytest.mark.parametrize(
    ("auditory", "visual", "answers"),
    [
        ("ba", "ga", "dar,duh,the,do,dan,darb,tang,dwa,tao,dadad,th a,D.,b) da,/ða/,θa,đá,다,δα,दा,ดา,д,da…"),
        ("ba", "ga", "ada,ah da,a-da,da-ah,あだ,ада"),
        ("b", "g", "da,dab,dee,doo,didi,idi"),
        ("bi", "gi", "di,dee,thee,dip,디"),
        ("bu", "gu", "du,doo,dew"),
        ("be", "ge", "de,day,they,dé"),
        ("bait", "gate", "date,dait,day,dot"),
        ("bye", "guy", "die,thigh"),
    ],
)
def test_attempts_are_scored(auditory, visual, answers):
    answers = answers.split(",")
    assert dict(zip(answers, classes(answers, auditory, visual), strict=True)) == dict.fromkeys(
        answers, "fusion"
    )


def test_an_attempt_at_a_word_resembles_it():
    assert set(classes(["deaf", "this", "Text", "sorry", "too soft", "tbd"], "bait", "gate")) == {"unscored"}


def test_each_stimulus_has_its_own_vowel():
    assert totals(read(["dip", "dip"], ["AbaVga", "AbiVgi"])) == (1, 1)


def test_two_consonants_are_an_answer_if_they_are_the_studys():
    assert classes(["bg", "tv"]) == ["auditory", "unscored"]


def test_the_users_own_meanings_are_not_judged():
    assert totals(read(["deaf", "1", "ba"], answers={"deaf": "da", "1": "deaf"})) == (2, 3)
    assert totals(read(["doo", "ba"], fusion="doo")) == (1, 2)


@given(
    st.lists(st.sampled_from(["ba", "ga", "da", "tha", "la"]), min_size=1, max_size=3),
    st.sampled_from(["a", "ah ", "a-"]),
)
def test_a_leading_vowel_changes_nothing(syllables, vowel):
    plain, led = classes(["".join(syllables), vowel + "".join(syllables)])
    assert plain == led != "unscored"


def test_a_leading_vowel_costs_no_accuracy():
    data = read(["ada", "ah da", "aba", "aba"], ["AbaVga"] * 3 + ["AbaVba"])
    assert (totals(data), data.audit.accuracy_mean) == ((2, 3), 1)
    assert totals(read(["ada", "aba"], fusion="da")) == (1, 2)


@pytest.mark.parametrize(
    "letters", ["abcd", "ABC", "ab", "bcd", "абвг", ["a)", "b)", "d)"], "abcd" * 10 + "t"]
)
def test_menu_letters_are_asked_about(letters):
    with pytest.raises(mcgurk.DataError, match=r"fusion=.*answers="):
        read(letters)


def test_menu_letters_can_be_explained():
    assert totals(read("abcd", answers={"a": "ba", "b": "ga", "c": "da", "d": "other"})) == (1, 4)
    assert totals(read("abcd", fusion="c")) == (1, 4)


@pytest.mark.parametrize("letters", ["bd", "bdg", "bdga", "bdf", "bd" * 20 + "c"])
def test_consonants_are_no_menu(letters):
    assert totals(read(letters)) == (letters.count("d"), len(letters))


@pytest.mark.parametrize(
    ("answers", "right"),
    [
        ("다 바 가", "cp949"), ("だ ば が ダ バ ガ タ パ カ", "cp932"), ("да ба га Да ДА", "cp1251"),
        ("大 巴", "gbk"), ("ดา บา", "cp874"), ("δα γα", "cp1253"), ("다 だ ダ да ба ða dá", "utf_8"),
    ],
)  # fmt: skip
def test_text_in_the_wrong_encoding_is_unscored(answers, right):
    for wrong in {"cp1252", "cp1250", "cp932", "mac_roman"} - {right}:
        garbled = set(answers.encode(right).decode(wrong, errors="replace").split(" "))
        assert set(classes(garbled)) == {"unscored"}, wrong

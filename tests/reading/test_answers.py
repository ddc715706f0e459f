"""Typed, wrapped, missing and coded answers."""

import pytest

from mcgurk import DataError, OptionError


def score(data):
    return data.fused.item(), data.trials.item()


@pytest.mark.parametrize(
    "answer", ["da", "DA", " da ", "dah", "da.", "tha", "ta", "だ", "ダ", "ﾀﾞ", "ｄａ", "だー", "да"]
)
def test_spellings_of_a_fusion(answered, answer):
    assert score(answered(answer)) == (1, 1)


@pytest.mark.parametrize(
    ("answer", "fused"),
    [("dada", 1), ("da da da", 1), ("だだ", 1), ("bada", 0.5), ("ba-da", 0.5), ("ばだ", 0.5)],
)
def test_double_syllables(answered, answer, fused):
    assert score(answered(answer)) == (fused, 1)


def test_ca_is_auditory_ka(answered):
    assert answered("ca", name="AkaVpa", rule="non-auditory").audit.shares.auditory.item() == 1


def test_an_empty_answer_is_no_trial(answered, fates):
    data = answered("da", "", "ba")
    assert score(data) == (1, 2)
    assert fates(data) == {"used": 2, "unanswered": 1}


@pytest.mark.parametrize("options", [{}, {"fusion": "da"}, {"fusion": "d"}])
def test_words_for_no_answer(answered, fates, options):
    data = answered(options.get("fusion", "da"), "none", "None", "null", "n/a", **options)
    assert fates(data) == {"used": 1, "unanswered": 4}


def test_na_is_a_syllable(answered):
    assert answered("na", "da").audit.shares.other.item() == 0.5
    assert score(answered("na", "NA", "da", missing="NA")) == (1, 2)


def test_capital_na_among_lower_case_is_unanswered(answered, fates):
    assert fates(answered("da", "NA", "ba")) == {"used": 2, "unanswered": 1}


def test_capital_na_among_capitals_is_ambiguous(answered):
    with pytest.raises(DataError, match=r"row 3.*missing='NA'.*missing=''") as error:
        answered("DA", "NA", "BA")
    assert error.value.option == "missing"
    assert score(answered("DA", "NA", "BA", missing="NA")) == (1, 2)
    assert score(answered("DA", "NA", "BA", "", missing="")) == (1, 3)


def test_one_person_who_types_capitals_makes_na_ambiguous(parse):
    with pytest.raises(DataError, match="missing="):
        parse("id,stimulus,response\n" + "1,AbaVga,da\n" * 9 + "2,AbaVga,DA\n2,AbaVga,NA\n")


def test_unscored_answers_are_listed_and_can_be_reclassified(answered, write):
    typed = ["da", "ba", "ba", "?", "?", "didn't hear", "打"]
    data = answered(*typed)
    assert score(data) == (1, 3)
    listed = data.audit.answers.query("category == 'unscored'")
    assert dict(zip(listed.answer, listed["count"], strict=True)) == {"?": 2, "didn't hear": 1, "打": 1}
    table = write("answer,meaning\n打,da\n?,other\nDidn't hear,unanswered\n", "answers.csv")
    assert score(answered(*typed, answers=table)) == (2, 6)


def test_wrapped_answers(answered, fates):
    data = answered('{"Q0":"da"}', "['d']", '{"Q0":"\\u3060"}', '{"Q0":""}', "[]", "['b', 'd']")
    assert score(data) == (3, 3)
    assert fates(data) == {"used": 3, "unanswered": 2, "unscored": 1}


@pytest.mark.parametrize("name", ["AbaVga", "clip1"])
@pytest.mark.parametrize("codes", [("0", "1", "2"), ("f", "j", "j"), ("left", "right", "left")])
def test_buttons_and_keys_are_asked_about(answered, codes, name):
    with pytest.raises(DataError, match="fusion=") as error:
        answered(*codes, name=name)
    assert error.value.option == "fusion"


def test_coded_answers(answered):
    assert score(answered("0", "1", "2", "2.0", "", fusion=2, name="clip")) == (2, 4)
    assert score(answered("0", "1", "2", fusion=[1, 2])) == (2, 3)
    assert score(answered("0", "1", "2", answers={0: "ba", 1: "ga", 2: "da"})) == (1, 3)
    assert score(answered(*"fj" * 9, "t", answers={"f": "ba", "j": "da"})) == (9, 18)
    assert score(answered("1", "2", name="clip", answers={1: "auditory", 2: "fusion"})) == (1, 2)
    with pytest.raises(DataError, match="none is '7'"):
        answered("0", "1", fusion=7)


def test_a_table_of_answers_needs_no_header(answered, write):
    assert score(answered("1", "2", "2", answers=write("1,ba\n2,da\n", "keys.csv"))) == (2, 3)


def test_bad_tables_of_answers(answered, write):
    with pytest.raises(OptionError, match="meaning 'illusory percept'"):
        answered("1", answers={"1": "illusory percept"})
    with pytest.raises(DataError, match=r"keys\.csv, row 3.*second meaning"):
        answered("1", answers=write("answer,meaning\n1,da\n1,ba\n", "keys.csv"))


def test_typed_answers_are_not_scored_without_syllables(answered):
    with pytest.raises(DataError, match=r"syllables of 'clip' are not known.*stimuli=.*fusion="):
        answered("da", "ba", name="clip")


@pytest.mark.parametrize(
    ("rule", "fused"), [("fusion", 3), ("expected-fusion", 2), ("non-auditory", 5), ("neither", 4)]
)
def test_rules(answered, rule, fused):
    data = answered("ba", "ga", "da", "tha", "ta", "la", rule=rule)
    assert score(data) == (fused, 6)
    assert data.reading_options == {"rule": rule}


def test_fusion_values_are_whole_answers(answered):
    assert score(answered("da", "dah", "do", "bada", "ta", fusion="da")) == (2.5, 5)
    assert score(answered("mix", "match", "miss", fusion="mix", name="clip")) == (1, 3)
    assert score(answered("ba", "a", fusion="ba")) == (1, 2)


def test_a_button_called_other(answered):
    assert score(answered("da", "Other")) == (1, 2)


def test_a_gap_in_the_table_of_answers(answered):
    with pytest.raises(DataError, match="answers="):
        answered("1", "2", "2", "2", answers={2: "da"})
    assert score(answered("1", "2", answers={1: "unscored", 2: "da"})) == (1, 1)

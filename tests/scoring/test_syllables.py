import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mcgurk.scoring.rules import RULES, Pair
from mcgurk.scoring.scorer import Scorer, unwrap
from mcgurk.scoring.syllables import pair_in_name, stimulus_syllables, syllables_of, written


def pair(auditory, visual):
    return Pair(stimulus_syllables(auditory), stimulus_syllables(visual))


def shares(answer, auditory="ba", visual="ga", rule="fusion"):
    scorer = Scorer(rule)
    return scorer.shares(scorer.meaning(unwrap(answer)), pair(auditory, visual))


@pytest.mark.parametrize(
    ("answer", "consonants"),
    [
        ("dahdah", "d d"), ("BLAHBLAH", "b b"), ("CARCARCAR", "k k k"), ("ba / da", "b d"), ("/ða/", "th"),
        ("다", "d"), ("だっ", "d"), ("だぁ", "d"), ("ぱた", "p t"), ("pha", "f"), ("ce", "s"), ("TH", "th"),
        ("da?", "d"), ("daaaa", "d"), ("dá", "d"), ("da 😀", "d"), ("Дада", "d d"),
    ],
)  # fmt: skip
def test_initial_consonants(answer, consonants):
    assert [syllable.consonant for syllable in syllables_of(answer)] == consonants.split()


@pytest.mark.parametrize(
    "remark",
    ["no idea", "nothing", "not sure", "dont know", "idk", "unclear", "わからない", "ba or da", "space",
     "return", "left", "da2", "äà", "...", "da" * 50, "VIDEO STARTED"],
)  # fmt: skip
def test_remarks_are_not_syllables(remark):
    assert syllables_of(remark) is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("AbaVga", ("ba", "ga")), ("V_Ge_A_Be", ("Be", "Ge")), ("clips/t1_ApaVka_02.mp4", ("pa", "ka")),
        ("audio-ba_video-ga", ("ba", "ga")), ("ABAVGA", ("BA", "GA")), ("AbabaVgaga", ("baba", "gaga")),
        ("talkerAbaVga", ("ba", "ga")), ("AbVk", ("b", "k")), ("AvaVba", ("va", "ba")),
        ("synch_Vhi_Ahi", None), ("visualFileIdx", None), ("ba_redu_face", None), ("mcgurk1", None),
    ],
)  # fmt: skip
def test_syllables_in_names(name, expected):
    assert pair_in_name(name) == expected


def test_shares_of_the_four_categories():
    assert shares("bagadaha") == (0.25, 0.25, 0.25, 0.25)
    assert shares("a") == (0, 0, 0, 1)
    assert shares("da", "da", "ga") == (1, 0, 0, 0)
    assert shares("ada", "aba", "aga") == (0, 0, 1, 0)


@pytest.mark.parametrize(
    ("auditory", "visual", "fusions"), [("ba", "ga", "da tha"), ("pa", "ka", "ta"), ("ma", "ka", "na")]
)
def test_expected_fusions(auditory, visual, fusions):
    fused = [a for a in ["da", "tha", "ta", "na"] if shares(a, auditory, visual, "expected-fusion")[2]]
    assert fused == fusions.split()


@given(st.text(max_size=12) | st.text("bdgaeth[]{}\"':, だー", max_size=12), st.sampled_from(list(RULES)))
def test_any_answer_is_one_whole_trial_or_none(answer, rule):
    assert round(sum(shares(answer, rule=rule)), 9) in (0, 1)


@given(st.lists(st.sampled_from("bgdth"), min_size=1, max_size=4), st.sampled_from(["", " ", "-", ", "]))
def test_each_syllable_has_an_equal_share(consonants, gap):
    answer = gap.join(consonant + "a" for consonant in consonants)
    expected = tuple(sum(c in group for c in consonants) / len(consonants) for group in ["b", "g", "dt", "h"])
    assert shares(answer) == shares(answer.upper()) == expected


@given(st.from_regex(r"a?((th|sh|ng|[bcdnqx])[aeiou]{1,2}){1,3}h?|[a-z]|th", fullmatch=True))
@example("noo")
def test_written_syllables_read_back(cell):
    if syllables := stimulus_syllables(cell):
        assert stimulus_syllables(written(syllables)) == syllables
